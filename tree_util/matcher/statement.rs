//! Reads statements with holes.

use super::limit::type_called;
use super::reader::{Part, Reader};
use super::term::{Form, Sort, Term, TypeTerm};
use crate::diagnostic::{Diagnostic, Result};
use crate::front::TokenKind;
use crate::tree::{Jump, LoopKind, Op, Precision};

const JUMPS: [Jump; 4] = [Jump::Break, Jump::Continue, Jump::Discard, Jump::Demote];

impl Reader<'_> {
    /// A pattern, and whether it is a statement. An expression with a `;` is one.
    pub fn pattern(&mut self) -> Result<(Term, bool)> {
        let word = self.word();
        if ["{", "if", "for", "while", "do", "switch", "return"].contains(&word)
            || JUMPS.map(Jump::keyword).contains(&word)
        {
            return Ok((self.statement()?, true));
        }
        Ok((self.expression()?, self.accept(";")))
    }

    pub fn statement(&mut self) -> Result<Term> {
        self.nested(|this| {
            let start = this.peek(0).span;
            let slots = this.slots.len();
            let Some((op, operands)) = this.compound()? else {
                let simple = this.simple_statement()?;
                this.expect(";")?;
                return if simple.form == Form::Op(Op::Empty) {
                    this.term(Form::Op(Op::Block), start, Vec::new())
                } else {
                    Ok(simple)
                };
            };
            this.slots[slots..]
                .iter_mut()
                .filter(|slot| slot.1 == Sort::Local)
                .for_each(|slot| slot.0 = "");
            this.term(Form::Op(op), start, operands)
        })
    }

    /// A statement that starts with a keyword or a brace.
    fn compound(&mut self) -> Result<Option<(Op, Vec<Term>)>> {
        let absent =
            Term { form: Form::Op(Op::Empty), operands: Vec::new(), span: self.peek(0).span };
        Ok(Some(if self.accept("{") {
            let mut statements = Vec::new();
            while !self.accept("}") {
                statements.push(self.statement()?);
            }
            (Op::Block, statements)
        } else if self.accept("if") {
            (Op::If, self.arms()?)
        } else if self.accept("switch") {
            (Op::Switch, vec![self.parenthesized()?, self.body()?])
        } else if self.accept("while") {
            (
                Op::Loop(LoopKind::While),
                vec![absent.clone(), self.parenthesized()?, absent, self.body()?],
            )
        } else if self.accept("do") {
            let body = self.body()?;
            let condition = self.expect("while").and_then(|()| self.parenthesized())?;
            self.expect(";")?;
            (Op::Loop(LoopKind::DoWhile), vec![absent.clone(), condition, absent, body])
        } else if self.accept("for") {
            let start = self.expect("(").and_then(|()| self.simple_statement())?;
            self.expect(";")?;
            let condition = if self.at(TokenKind::Semicolon) { absent } else { self.expression()? };
            let step = self.expect(";").and_then(|()| self.simple_statement())?;
            self.expect(")")?;
            (Op::Loop(LoopKind::For), vec![start, condition, step, self.body()?])
        } else if self.accept("return") {
            let value = (!self.at(TokenKind::Semicolon)).then(|| self.expression()).transpose()?;
            self.expect(";").map(|()| (Op::Return, Vec::from_iter(value)))?
        } else if let Some(jump) = JUMPS.into_iter().find(|jump| self.accept(jump.keyword())) {
            self.expect(";").map(|()| (Op::Jump(jump), Vec::new()))?
        } else {
            return Ok(None);
        }))
    }

    fn arms(&mut self) -> Result<Vec<Term>> {
        let mut parts = Vec::new();
        loop {
            parts.extend([self.parenthesized()?, self.body()?]);
            if !self.accept("else") {
                return Ok(parts);
            } else if !self.accept("if") {
                parts.push(self.body()?);
                return Ok(parts);
            }
            self.deepen()?;
        }
    }

    /// A block, or a hole for a whole one.
    fn body(&mut self) -> Result<Term> {
        let mut statement = self.statement()?;
        if statement.form != Form::Op(Op::Block) {
            statement =
                Term { form: Form::Op(Op::Block), span: statement.span, operands: vec![statement] };
        }
        let is_hole =
            |term: &Term| term.slot().is_some_and(|slot| self.slots[slot].1 == Sort::Statement);
        let is_lone_hole = matches!(&statement.operands[..], [only] if is_hole(only));
        Ok(if is_lone_hole { statement.operands.remove(0) } else { statement })
    }

    /// A hole, a declaration, an expression or nothing.
    fn simple_statement(&mut self) -> Result<Term> {
        let start = self.peek(0).span;
        let ends =
            |kind: TokenKind| matches!(kind, TokenKind::Semicolon | TokenKind::CloseParenthesis);
        if ends(self.peek(0).kind) {
            Ok(Term { form: Form::Op(Op::Empty), operands: Vec::new(), span: start })
        } else if self.at(TokenKind::Hole) && ends(self.peek(1).kind) {
            let slot = self.hole(Sort::Statement)?;
            self.term(Form::Slot(slot, Vec::new()), start, Vec::new())
        } else if self.at_declaration() {
            self.local()
        } else {
            self.expression()
        }
    }

    /// The precision that the current token states.
    fn precision(&self) -> Option<Precision> {
        [Precision::Low, Precision::Medium, Precision::High]
            .into_iter()
            .find(|it| it.keyword() == self.word())
    }

    /// Whether a type and a name are ahead.
    pub fn at_declaration(&self) -> bool {
        let skipped = usize::from(self.precision().is_some());
        let ty = self.peek(skipped);
        let name = self.peek(skipped + 1);
        (ty.kind == TokenKind::Hole
            || ty.kind == TokenKind::Identifier && type_called(ty.name()).is_some())
            && name.kind == TokenKind::Identifier
            && self.spelling(name.span) != "if"
    }

    /// A type, with the precision before it.
    pub fn type_term(&mut self) -> Result<(TypeTerm, Precision)> {
        let precision = self.precision().filter(|it| self.accept(it.keyword())).unwrap_or_default();
        if self.at(TokenKind::Hole) {
            return Ok((TypeTerm::Slot(self.hole(Sort::Type)?), precision));
        }
        let ty = self.at(TokenKind::Identifier).then(|| type_called(self.peek(0).name())).flatten();
        let ty = ty.ok_or_else(|| self.expected("a type"))?;
        self.advance();
        Ok((TypeTerm::Known(ty), precision))
    }

    fn local(&mut self) -> Result<Term> {
        let start = self.peek(0).span;
        if self.part == Part::Pattern {
            return Err(Diagnostic::error(start, "a pattern cannot declare a variable"));
        }
        let (ty, precision) = self.type_term()?;
        let name = self.advance();
        let value = self.accept("=").then(|| self.assignment()).transpose()?;
        let slot = self.add_slot(name, Sort::Local)?;
        self.term(Form::Local(slot, ty, precision), start, Vec::from_iter(value))
    }
}
