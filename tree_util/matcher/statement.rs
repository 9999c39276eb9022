//! Reads statements with holes.

use super::reader::{Reader, RulePart};
use super::term::{SlotKind, Term, TermKind, TypeTerm};
use crate::diagnostic::Result;
use crate::front::{Token, TokenKind, error};
use crate::tree::{Jump, LoopKind, Op, Precision};

impl Reader<'_> {
    /// A pattern, and whether it is a statement. An expression with a `;` is one.
    pub fn pattern(&mut self) -> Result<(Term, bool)> {
        if self.statement_op().is_some() {
            return Ok((self.statement()?, true));
        }
        let expression = self.expression()?;
        Ok((expression, self.accept(";")))
    }

    /// The statement that the current token starts, if that is a keyword or a brace.
    fn statement_op(&self) -> Option<Op> {
        Some(match self.word() {
            "{" => Op::Block,
            "if" => Op::If,
            "switch" => Op::Switch,
            "while" => Op::Loop(LoopKind::While),
            "do" => Op::Loop(LoopKind::DoWhile),
            "for" => Op::Loop(LoopKind::For),
            "return" => Op::Return,
            word => Op::Jump(*Jump::ALL.iter().find(|jump| jump.keyword() == word)?),
        })
    }

    pub fn statement(&mut self) -> Result<Term> {
        self.nested(Self::any_statement)
    }

    fn any_statement(&mut self) -> Result<Term> {
        let start = self.token().span;
        if self.accept(";") {
            return self.term(TermKind::Op(Op::Block), start, Vec::new());
        }
        let Some(op) = self.statement_op() else {
            let simple = self.simple_statement()?;
            self.expect(";")?;
            return Ok(simple);
        };
        self.advance();
        let outer_slots = self.slots.len();
        let operands = self.statement_operands(op, Term::absent(start))?;
        for slot in &mut self.slots[outer_slots..] {
            if slot.kind == SlotKind::Local {
                slot.name = "";
            }
        }
        self.term(TermKind::Op(op), start, operands)
    }

    /// The rest of a statement after its first token. `absent` stands for a part that a loop lacks.
    fn statement_operands(&mut self, op: Op, absent: Term) -> Result<Vec<Term>> {
        match op {
            Op::Block => {
                let mut statements = Vec::new();
                while !self.accept("}") {
                    statements.push(self.statement()?);
                }
                Ok(statements)
            }
            Op::If => self.arms(),
            Op::Switch => Ok(vec![self.parenthesized()?, self.body()?]),
            Op::Loop(kind) => self.loop_parts(kind, absent),
            Op::Return if !self.at(TokenKind::Semicolon) => {
                let value = self.expression()?;
                self.expect(";")?;
                Ok(vec![value])
            }
            _ => {
                self.expect(";")?;
                Ok(Vec::new())
            }
        }
    }

    /// The start, the condition, the step and the body.
    fn loop_parts(&mut self, kind: LoopKind, absent: Term) -> Result<Vec<Term>> {
        match kind {
            LoopKind::While => {
                Ok(vec![absent.clone(), self.parenthesized()?, absent, self.body()?])
            }
            LoopKind::DoWhile => {
                let body = self.body()?;
                self.expect("while")?;
                let condition = self.parenthesized()?;
                self.expect(";")?;
                Ok(vec![absent.clone(), condition, absent, body])
            }
            LoopKind::For => {
                self.expect("(")?;
                let start = self.simple_statement()?;
                self.expect(";")?;
                let condition =
                    if self.at(TokenKind::Semicolon) { absent } else { self.expression()? };
                self.expect(";")?;
                let step = self.simple_statement()?;
                self.expect(")")?;
                Ok(vec![start, condition, step, self.body()?])
            }
        }
    }

    /// Each condition of an `if` and its `else if`s with its body, and then any last `else`.
    fn arms(&mut self) -> Result<Vec<Term>> {
        let mut parts = Vec::new();
        loop {
            parts.push(self.parenthesized()?);
            parts.push(self.body()?);
            if !self.accept("else") {
                return Ok(parts);
            }
            if !self.accept("if") {
                parts.push(self.body()?);
                return Ok(parts);
            }
            self.deepen()?;
        }
    }

    /// A block, or a hole for a whole one.
    fn body(&mut self) -> Result<Term> {
        let mut block = self.statement()?;
        if !block.is(Op::Block) {
            block = Term { kind: TermKind::Op(Op::Block), span: block.span, operands: vec![block] };
        }
        if let [only] = &block.operands[..]
            && let Some(slot) = only.slot()
            && self.slots[slot].kind == SlotKind::Statement
        {
            return Ok(block.operands.remove(0));
        }
        Ok(block)
    }

    /// A hole, a declaration, an expression or nothing.
    fn simple_statement(&mut self) -> Result<Term> {
        let start = self.token().span;
        let is_end =
            |token: Token| matches!(token.kind, TokenKind::Semicolon | TokenKind::CloseParenthesis);
        if is_end(self.token()) {
            Ok(Term::absent(start))
        } else if self.at(TokenKind::Hole) && is_end(self.peek(1)) {
            let slot = self.hole(SlotKind::Statement)?;
            self.term(TermKind::Slot(slot, Vec::new()), start, Vec::new())
        } else if self.at_declaration() {
            self.local()
        } else {
            self.expression()
        }
    }

    /// The precision that the current token states.
    fn precision(&self) -> Option<Precision> {
        let precisions = [Precision::Low, Precision::Medium, Precision::High];
        precisions.into_iter().find(|precision| precision.keyword() == self.word())
    }

    /// Whether a type and a name are ahead.
    pub fn at_declaration(&self) -> bool {
        let skipped = usize::from(self.precision().is_some());
        let ty = self.peek(skipped);
        let name = self.peek(skipped + 1);
        let is_type = ty.kind == TokenKind::Hole || ty.as_type().is_some();
        is_type && name.kind == TokenKind::Identifier && self.spelling(name.span) != "if"
    }

    /// A type, with the precision before it.
    pub fn type_term(&mut self) -> Result<(TypeTerm, Precision)> {
        let precision = self.precision().unwrap_or_default();
        if precision != Precision::None {
            self.advance();
        }
        if self.at(TokenKind::Hole) {
            return Ok((TypeTerm::Slot(self.hole(SlotKind::Type)?), precision));
        }
        let Some(ty) = self.token().as_type() else { return Err(self.expected("a type")) };
        self.advance();
        Ok((TypeTerm::Known(ty), precision))
    }

    fn local(&mut self) -> Result<Term> {
        let start = self.token().span;
        if self.part == RulePart::Pattern {
            return Err(error(start, "a pattern cannot declare a variable"));
        }
        let (ty, precision) = self.type_term()?;
        let name = self.advance();
        let mut initializer = Vec::new();
        if self.accept("=") {
            initializer.push(self.assignment()?);
        }
        let slot = self.add_slot(name, SlotKind::Local)?;
        self.term(TermKind::Local(slot, ty, precision), start, initializer)
    }
}
