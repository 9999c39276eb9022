//! Reads expressions with holes. Their types are known only where they match.

use super::instance::Builder;
use super::limit::{CLASSES, FACTS, Limit, Test, type_called};
use super::reader::{Part, Reader};
use super::term::{Form, Sort, Term, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::front::{Token, TokenKind, number};
use crate::tree::{BinaryOp, Name, Op, Swizzle, Type, UnaryOp, Value};

impl Reader<'_> {
    /// The term from `start` to here. An operation on constants is folded, as it is in the trees
    /// that it will meet.
    pub fn term(&mut self, form: Form, start: Span, operands: Vec<Term>) -> Result<Term> {
        let is_operation = match form {
            Form::Op(op) => op.is_expression(),
            Form::Builtin(function, _) => function.is_constant(),
            Form::Selection(_, swizzle) => swizzle.is_some(),
            _ => matches!(form, Form::Construct(TypeTerm::Known(_))),
        };
        let term = Term { form, operands, span: self.since(start) };
        if !is_operation
            || !term.operands.iter().all(|operand| matches!(operand.form, Form::Constant(..)))
        {
            return Ok(term);
        }
        let node = Builder::new(&mut self.scratch, &[]).build(&term)?;
        Ok(match self.scratch.constant(node) {
            Some(values) => Term {
                form: Form::Constant(self.scratch.ty(node), values.into()),
                operands: Vec::new(),
                ..term
            },
            None => term,
        })
    }

    /// Reads something that may hold its own kind.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Term>) -> Result<Term> {
        let depth = self.depth;
        self.deepen()?;
        let term = read(self)?;
        self.depth = depth;
        Ok(term)
    }

    fn enclosed(
        &mut self,
        awaits_colon: bool,
        read: impl FnOnce(&mut Self) -> Result<Term>,
    ) -> Result<Term> {
        let outer = std::mem::replace(&mut self.awaits_colon, awaits_colon);
        let term = read(self)?;
        self.awaits_colon = outer;
        Ok(term)
    }

    pub fn expression(&mut self) -> Result<Term> {
        let start = self.peek(0).span;
        let mut operands = vec![self.assignment()?];
        while self.accept(",") {
            operands.push(self.assignment()?);
        }
        if operands.len() == 1 {
            Ok(operands.remove(0))
        } else {
            self.term(Form::Op(Op::Comma), start, operands)
        }
    }

    pub fn assignment(&mut self) -> Result<Term> {
        self.nested(|this| {
            let start = this.peek(0).span;
            let first = this.operators(1)?;
            let (op, operands) = match this.peek(0).kind {
                TokenKind::Assign(op) if !this.at_arrow() => {
                    this.advance();
                    (Op::Assign(op), vec![first, this.assignment()?])
                }
                TokenKind::Question => {
                    this.advance();
                    let then = this.enclosed(true, Self::expression)?;
                    this.expect(":")?;
                    (Op::Ternary, vec![first, then, this.assignment()?])
                }
                _ => return Ok(first),
            };
            this.term(Form::Op(op), start, operands)
        })
    }

    /// Operands joined by operators whose precedence is at least `lowest`.
    fn operators(&mut self, lowest: u8) -> Result<Term> {
        let start = self.peek(0).span;
        let mut left = self.unary()?;
        while let TokenKind::Operator(op) = self.peek(0).kind
            && op.precedence() >= lowest
        {
            self.advance();
            self.deepen()?;
            let right = self.operators(op.precedence() + 1)?;
            left = self.term(Form::Op(Op::Binary(op)), start, vec![left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Term> {
        let start = self.peek(0).span;
        if let Some(op) = self.peek(0).kind.prefix_operator() {
            self.advance();
            let operand = self.nested(Self::unary)?;
            return self.term(Form::Op(Op::Unary(op)), start, vec![operand]);
        }
        let mut operands = vec![self.primary()?];
        while let Some(form) = self.postfix(&mut operands)? {
            self.deepen()?;
            operands = vec![self.term(form, start, operands)?];
        }
        Ok(operands.remove(0))
    }

    fn postfix(&mut self, operands: &mut Vec<Term>) -> Result<Option<Form>> {
        let op = if self.accept("++") {
            Op::Unary(UnaryOp::PostIncrement)
        } else if self.accept("--") {
            Op::Unary(UnaryOp::PostDecrement)
        } else if self.accept("[") {
            operands.push(self.enclosed(false, Self::expression)?);
            self.expect("]").map(|()| Op::Index)?
        } else if !self.accept(".") {
            return Ok(None);
        } else if !self.at(TokenKind::Identifier) {
            return Err(self.expected("a swizzle or a member"));
        } else {
            let name = self.word();
            let _ = self.advance();
            if name != "length" || !self.accept("(") {
                return Ok(Some(Form::Selection(
                    name.into(),
                    Swizzle::from_letters(name.as_bytes()),
                )));
            }
            self.expect(")").map(|()| Op::Length)?
        };
        Ok(Some(Form::Op(op)))
    }

    pub fn parenthesized(&mut self) -> Result<Term> {
        self.expect("(")?;
        let inner = self.enclosed(false, Self::expression)?;
        self.expect(")").map(|()| inner)
    }

    fn primary(&mut self) -> Result<Term> {
        let token = self.peek(0);
        let word = self.word();
        let form = match token.kind {
            TokenKind::OpenParenthesis => return self.parenthesized(),
            TokenKind::Hole | TokenKind::Identifier
                if self.peek(1).kind == TokenKind::OpenParenthesis =>
            {
                return self.call();
            }
            TokenKind::Hole => Form::Slot(self.hole(Sort::Expression)?, self.limits()?),
            TokenKind::Identifier => self.named()?,
            TokenKind::Number => {
                let number = number::parse(word).filter(|number| !number.overflows);
                let number = number.ok_or_else(|| {
                    Diagnostic::error(token.span, format!("`{word}` is not a number"))
                })?;
                self.advance();
                Form::Constant(Type::of(number.scalar), vec![number.value])
            }
            _ => return Err(self.expected("an expression")),
        };
        self.term(form, token.span, Vec::new())
    }

    fn named(&mut self) -> Result<Form> {
        let word = self.word();
        let token = self.advance();
        let facts = if self.part == Part::Condition { FACTS } else { &[] };
        let variables = |name: Name| name.word().into_iter().flat_map(|word| word.variables());
        if let Ok(value) = word.parse() {
            Ok(Form::Constant(Type::BOOL, vec![Value::Bool(value)]))
        } else if let Some(slot) = self.find_slot(word) {
            Ok(Form::Slot(slot, Vec::new()))
        } else if let Some(fact) = facts.iter().position(|fact| fact.0 == word) {
            Ok(Form::Fact(fact))
        } else if let Some((variable, _)) = variables(token.name()).next() {
            Ok(Form::Variable(variable))
        } else {
            let builtins = Name::words()
                .filter(|&name| variables(name).next().is_some())
                .map(|name| &self.scratch[name]);
            let advice = did_you_mean(word, builtins.chain(facts.iter().map(|fact| fact.0)));
            let advice = advice.unwrap_or_else(|| {
                format!("a rule sees none of a shader's names; a hole is written `${word}`")
            });
            Err(Diagnostic::error(token.span, format!("`{word}` is not a built-in variable"))
                .with_note(advice))
        }
    }

    fn call(&mut self) -> Result<Term> {
        let start = self.peek(0).span;
        let form = self.callee()?;
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.accept(")") {
            if !arguments.is_empty() && !self.accept(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.enclosed(false, Self::assignment)?);
        }
        if let Form::Builtin(function, _) = form
            && !function
                .overloads()
                .any(|it| it.is_variadic() || it.parameters().len() == arguments.len())
        {
            let message =
                format!("`{}` never takes {} arguments", function.name(), arguments.len());
            return Err(Diagnostic::error(
                self.since(start),
                message.replace(" 1 arguments", " 1 argument"),
            ));
        }
        self.term(form, start, arguments)
    }

    fn callee(&mut self) -> Result<Form> {
        if self.at(TokenKind::Hole) {
            return Ok(Form::Construct(TypeTerm::Slot(self.hole(Sort::Type)?)));
        }
        let word = self.word();
        let token = self.advance();
        // `texture2D` is a function, and in Vulkan's GLSL also a type that has no constructor.
        match (
            token.name().word().and_then(|word| word.overloads().next()),
            type_called(token.name()),
        ) {
            (Some(overload), _) => Ok(Form::Builtin(overload.function(), token.name())),
            (None, Some(ty)) => Ok(Form::Construct(TypeTerm::Known(ty))),
            (None, None) if self.part == Part::Replacement => Ok(Form::Helper(word.into())),
            (None, None) => {
                Err(self.unknown_function(word, token.span, "is not a built-in function", []))
            }
        }
    }

    pub fn unknown_function<'b>(
        &'b self,
        name: &str,
        span: Span,
        fault: &str,
        helpers: impl IntoIterator<Item = &'b str>,
    ) -> Diagnostic {
        let builtins =
            Name::words().filter(|name| name.word().is_some_and(|word| word.overloads().len() > 0));
        let advice = did_you_mean(name, builtins.map(|name| &self.scratch[name]).chain(helpers));
        advice
            .into_iter()
            .fold(Diagnostic::error(span, format!("`{name}` {fault}")), Diagnostic::with_note)
    }

    /// What may follow a hole: `: const int|uint`.
    fn limits(&mut self) -> Result<Vec<Limit>> {
        let mut limits = Vec::new();
        if self.awaits_colon || !self.at(TokenKind::Colon) {
            return Ok(limits);
        }
        let colon = self.advance().span;
        if self.part == Part::Replacement {
            return Err(Diagnostic::error(
                colon,
                "a hole is limited in the pattern, not in the replacement",
            ));
        }
        let goes_on = |this: &Self| {
            matches!(this.peek(0).kind, TokenKind::Not | TokenKind::Hole | TokenKind::Identifier)
                && this.word() != "if"
        };
        while limits.is_empty() || goes_on(self) {
            let is_negated = self.accept("!");
            let mut choices = vec![self.test()?];
            while self.at(TokenKind::Operator(BinaryOp::BitOr))
                && self.plain_test(self.peek(1)).is_some()
                && self.peek(2).kind != TokenKind::OpenParenthesis
            {
                self.advance();
                choices.push(self.test()?);
            }
            limits.push(Limit { is_negated, choices });
        }
        Ok(limits)
    }

    fn plain_test(&self, token: Token) -> Option<Test> {
        let class = || {
            CLASSES.iter().position(|class| class.0 == self.spelling(token.span)).map(Test::Class)
        };
        (token.kind == TokenKind::Identifier)
            .then(|| type_called(token.name()).map(Test::Type).or_else(class))?
    }

    fn test(&mut self) -> Result<Test> {
        if self.at(TokenKind::Hole) {
            return self.hole(Sort::Type).map(Test::TypeIn);
        }
        let Some(test) = self.plain_test(self.peek(0)) else {
            let types = Name::words()
                .filter(|&name| type_called(name).is_some())
                .map(|name| &self.scratch[name]);
            let advice =
                did_you_mean(self.word(), types.chain(CLASSES.iter().map(|class| class.0)));
            let error = self.expected("a type, a family of types, `const` or `pure`");
            return Err(advice.into_iter().fold(error, Diagnostic::with_note));
        };
        self.advance();
        Ok(test)
    }
}
