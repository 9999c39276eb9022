//! Reads expressions with holes. Their types are known only where they match.

use super::constraint::{Class, Constraint, Fact, Test};
use super::instance::Builder;
use super::reader::{Reader, RulePart};
use super::term::{SlotKind, Term, TermKind, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::{Token, TokenKind, error, number, with_advice};
use crate::tree::{BinaryOp, Builtin, Meaning, Op, Overload, Swizzle, Type, UnaryOp, Value, Word};

impl Reader<'_> {
    /// The term from `start` to here. An operation on constants is folded, as it is in the trees
    /// that it will meet.
    pub fn term(&mut self, kind: TermKind, start: Span, operands: Vec<Term>) -> Result<Term> {
        let is_operation = match kind {
            TermKind::Op(op) => op.is_expression(),
            TermKind::Builtin(function, _) => function.is_constant(),
            TermKind::Selection(_, Some(_)) | TermKind::Construct(TypeTerm::Known(_)) => true,
            _ => false,
        };
        let mut term = Term { kind, operands, span: self.since(start) };
        if is_operation && term.has_only_constant_operands() {
            let node = Builder::new(&mut self.scratch, &[]).build(&term)?;
            if let Some(values) = self.scratch.constant(node) {
                term.kind = TermKind::Constant(self.scratch.ty(node), values.into());
                term.operands.clear();
            }
        }
        Ok(term)
    }

    /// Reads something that may hold its own kind.
    pub fn nested(&mut self, read: fn(&mut Self) -> Result<Term>) -> Result<Term> {
        let depth = self.depth;
        self.deepen()?;
        let term = read(self)?;
        self.depth = depth;
        Ok(term)
    }

    /// Reads something between two marks, the second of which may be the `:` of `?:`.
    fn enclosed(
        &mut self,
        awaits_colon: bool,
        read: fn(&mut Self) -> Result<Term>,
    ) -> Result<Term> {
        let outer = std::mem::replace(&mut self.awaits_colon, awaits_colon);
        let term = read(self)?;
        self.awaits_colon = outer;
        Ok(term)
    }

    pub fn expression(&mut self) -> Result<Term> {
        let start = self.token().span;
        let first = self.assignment()?;
        if !self.at(TokenKind::Comma) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.accept(",") {
            operands.push(self.assignment()?);
        }
        self.term(TermKind::Op(Op::Comma), start, operands)
    }

    pub fn assignment(&mut self) -> Result<Term> {
        self.nested(Self::assignment_or_conditional)
    }

    fn assignment_or_conditional(&mut self) -> Result<Term> {
        let start = self.token().span;
        let first = self.operators(1)?;
        match self.token().kind {
            TokenKind::Assign(op) if !self.at_arrow() => {
                self.advance();
                let value = self.assignment()?;
                self.term(TermKind::Op(Op::Assign(op)), start, vec![first, value])
            }
            TokenKind::Question => {
                self.advance();
                let then = self.enclosed(true, Self::expression)?;
                self.expect(":")?;
                let otherwise = self.assignment()?;
                self.term(TermKind::Op(Op::Ternary), start, vec![first, then, otherwise])
            }
            _ => Ok(first),
        }
    }

    /// Operands joined by operators whose precedence is at least `lowest`.
    fn operators(&mut self, lowest: u8) -> Result<Term> {
        let start = self.token().span;
        let mut left = self.unary()?;
        while let Some(op) = self.token().kind.binary_operator(lowest) {
            self.advance();
            self.deepen()?;
            let right = self.operators(op.precedence() + 1)?;
            left = self.term(TermKind::Op(Op::Binary(op)), start, vec![left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Term> {
        let start = self.token().span;
        if let Some(op) = self.token().kind.prefix_operator() {
            self.advance();
            let operand = self.nested(Self::unary)?;
            return self.term(TermKind::Op(Op::Unary(op)), start, vec![operand]);
        }
        let mut term = self.primary()?;
        loop {
            let mut index = None;
            let kind = if self.accept("++") {
                TermKind::Op(Op::Unary(UnaryOp::PostIncrement))
            } else if self.accept("--") {
                TermKind::Op(Op::Unary(UnaryOp::PostDecrement))
            } else if self.accept("[") {
                index = Some(self.enclosed(false, Self::expression)?);
                self.expect("]")?;
                TermKind::Op(Op::Index)
            } else if self.accept(".") {
                self.selection()?
            } else {
                return Ok(term);
            };
            self.deepen()?;
            let mut operands = vec![term];
            operands.extend(index);
            term = self.term(kind, start, operands)?;
        }
    }

    /// What follows a `.`.
    fn selection(&mut self) -> Result<TermKind> {
        if !self.at(TokenKind::Identifier) {
            return Err(self.expected("a swizzle or a member"));
        }
        let name = self.word();
        self.advance();
        if name == "length" && self.accept("(") {
            self.expect(")")?;
            return Ok(TermKind::Op(Op::Length));
        }
        Ok(TermKind::Selection(name.into(), Swizzle::from_letters(name.as_bytes())))
    }

    pub fn parenthesized(&mut self) -> Result<Term> {
        self.expect("(")?;
        let inner = self.enclosed(false, Self::expression)?;
        self.expect(")")?;
        Ok(inner)
    }

    fn primary(&mut self) -> Result<Term> {
        let token = self.token();
        let is_called = self.peek(1).kind == TokenKind::OpenParenthesis;
        let kind = match token.kind {
            TokenKind::OpenParenthesis => return self.parenthesized(),
            TokenKind::Hole | TokenKind::Identifier if is_called => return self.call(),
            TokenKind::Hole => {
                TermKind::Slot(self.hole(SlotKind::Expression)?, self.constraints()?)
            }
            TokenKind::Identifier => self.named()?,
            TokenKind::Number => self.number()?,
            _ => return Err(self.expected("an expression")),
        };
        self.term(kind, token.span, Vec::new())
    }

    fn number(&mut self) -> Result<TermKind> {
        let text = self.word();
        let span = self.advance().span;
        match number::parse(text) {
            Some(number) if !number.overflows => {
                Ok(TermKind::Constant(Type::of(number.scalar), vec![number.value]))
            }
            _ => Err(number::not_a_number(text, span)),
        }
    }

    fn named(&mut self) -> Result<TermKind> {
        let name = self.word();
        let token = self.advance();
        if let Ok(value) = name.parse() {
            return Ok(TermKind::Constant(Type::BOOL, vec![Value::Bool(value)]));
        }
        if let Some(slot) = self.find_slot(name) {
            return Ok(TermKind::Slot(slot, Vec::new()));
        }
        let facts = if self.part == RulePart::Condition { Fact::all() } else { Vec::new() };
        if let Some(&fact) = facts.iter().find(|fact| fact.name() == name) {
            return Ok(TermKind::Fact(fact));
        }
        if let Some(word) = token.name().word()
            && let Some((variable, _)) = word.variables().next()
        {
            return Ok(TermKind::Variable(variable));
        }
        if self.sees_names && !name.starts_with("gl_") && token.as_type().is_none() {
            return Ok(TermKind::Named(name.into()));
        }
        let facts: Vec<&str> = facts.iter().map(|fact| fact.name()).collect();
        let advice = self.suggestion(name, |word| word.variables().next().is_some(), &facts);
        let advice = advice.unwrap_or_else(|| {
            format!(
                "a hole is written `${name}`; to name a shader's variable, start with `format 2;`"
            )
        });
        Err(error(token.span, &format!("`{name}` is not a built-in variable")).with_note(advice))
    }

    fn call(&mut self) -> Result<Term> {
        let start = self.token().span;
        let callee = self.callee()?;
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.accept(")") {
            if !arguments.is_empty() && !self.accept(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.enclosed(false, Self::assignment)?);
        }
        if let TermKind::Builtin(function, _) = callee {
            check_argument_count(function, arguments.len(), self.since(start))?;
        }
        self.term(callee, start, arguments)
    }

    fn callee(&mut self) -> Result<TermKind> {
        if self.at(TokenKind::Hole) {
            return Ok(TermKind::Construct(TypeTerm::Slot(self.hole(SlotKind::Type)?)));
        }
        let name = self.word();
        let token = self.advance();
        // Functions come first, since in Vulkan's GLSL `texture2D` is also a type.
        if let Some(overload) = token.name().word().and_then(|word| word.overloads().next()) {
            return Ok(TermKind::Builtin(overload.function(), token.name()));
        }
        if let Some(ty) = token.as_type() {
            return Ok(TermKind::Construct(TypeTerm::Known(ty)));
        }
        if self.part == RulePart::Replacement || self.sees_names {
            return Ok(TermKind::Helper(name.into()));
        }
        Err(self.unknown_function(name, token.span, "is not a built-in function", &[]))
    }

    pub fn unknown_function(
        &self,
        name: &str,
        span: Span,
        predicate: &str,
        helpers: &[&str],
    ) -> Diagnostic {
        let advice = self.suggestion(name, |word| word.overloads().len() > 0, helpers);
        with_advice(Diagnostic::error(span, format!("`{name}` {predicate}")), advice)
    }

    /// What may follow a hole: `: const int|uint`.
    fn constraints(&mut self) -> Result<Vec<Constraint>> {
        if self.awaits_colon || !self.at(TokenKind::Colon) {
            return Ok(Vec::new());
        }
        let colon = self.advance().span;
        if self.part == RulePart::Replacement {
            return Err(error(
                colon,
                "a hole is constrained in the pattern, not in the replacement",
            ));
        }
        let mut constraints = vec![self.constraint()?];
        while self.at_constraint() {
            constraints.push(self.constraint()?);
        }
        Ok(constraints)
    }

    fn at_constraint(&self) -> bool {
        match self.token().kind {
            TokenKind::Not | TokenKind::Hole => true,
            TokenKind::Identifier => self.word() != "if",
            _ => false,
        }
    }

    fn constraint(&mut self) -> Result<Constraint> {
        let is_negated = self.accept("!");
        let mut choices = vec![self.test()?];
        // Any other `|` is the operator, as in `$a: int | int($b)`.
        while self.at(TokenKind::Operator(BinaryOp::BitOr))
            && self.plain_test(self.peek(1)).is_some()
            && self.peek(2).kind != TokenKind::OpenParenthesis
        {
            self.advance();
            choices.push(self.test()?);
        }
        Ok(Constraint { is_negated, choices })
    }

    /// The test that `token` spells, unless that is a hole.
    fn plain_test(&self, token: Token) -> Option<Test> {
        match token.as_type() {
            Some(ty) => Some(Test::Type(ty)),
            None => Class::from_name(self.spelling(token.span)).map(Test::Class),
        }
    }

    fn test(&mut self) -> Result<Test> {
        if self.at(TokenKind::Hole) {
            return Ok(Test::TypeIn(self.hole(SlotKind::Type)?));
        }
        if let Some(test) = self.plain_test(self.token()) {
            self.advance();
            return Ok(test);
        }
        let is_type = |word: &Word| matches!(word.meaning(), Meaning::Type(_));
        let classes: Vec<&str> = Class::ALL.iter().map(|class| class.name()).collect();
        let error = self.expected("a type, a family of types, `const` or `pure`");
        Err(with_advice(error, self.suggestion(self.word(), is_type, &classes)))
    }
}

fn check_argument_count(function: Builtin, count: usize, span: Span) -> Result<()> {
    let accepts =
        |overload: Overload| overload.is_variadic() || overload.parameters().len() == count;
    if function.overloads().any(accepts) {
        return Ok(());
    }
    let noun = if count == 1 { "argument" } else { "arguments" };
    Err(Diagnostic::error(span, format!("`{}` never takes {count} {noun}", function.name())))
}
