//! `#if` and its kin, and the integer expressions that they test.

use super::Preprocessor;
use super::directive::Directive;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Limit, Spec};
use crate::front::number;
use crate::front::token::{Flags, Token, TokenKind};
use crate::tree::{BinaryOp, Name, Shader};

/// An `#if` whose `#endif` has not come.
#[derive(Debug)]
pub(super) struct Open {
    pub span: Span,
    /// Whether no later branch can be taken.
    is_decided: bool,
    has_else: bool,
    /// Whether it stands in a branch that is not taken.
    is_skipped: bool,
}

impl Preprocessor<'_> {
    /// Obeys a conditional directive, and skips until some branch is taken.
    pub(super) fn conditional(
        &mut self,
        mut directive: Directive,
        mut span: Span,
        shader: &mut Shader,
    ) {
        let mut is_skipping = false;
        loop {
            match self.branch(directive, span, is_skipping, shader) {
                Ok(is_taken) => {
                    is_skipping = !is_taken;
                    self.finish_directive(Ok(()), shader);
                }
                Err(error) => self.finish_directive(Err(error), shader),
            }
            if !is_skipping || self.log.is_stopped {
                return;
            }
            let Some(next) = self.next_conditional() else {
                self.lexer.position = self.lexer.text.len();
                return;
            };
            (directive, span) = next;
            self.lexer.in_directive = true;
        }
    }

    fn next_conditional(&mut self) -> Option<(Directive, Span)> {
        use Directive::*;
        loop {
            self.lexer.skip_to_directive()?;
            let start = self.lexer.offset() - 1;
            let name = self.lexer.directive_name();
            if let Some(found @ (If | Ifdef | Ifndef | Elif | Else | Endif)) =
                Directive::from_name(&self.lexer.text[name])
            {
                return Some((found, Span { start, end: self.lexer.offset() }));
            }
        }
    }

    /// Whether the code after `directive` is read.
    fn branch(
        &mut self,
        directive: Directive,
        span: Span,
        is_skipping: bool,
        shader: &mut Shader,
    ) -> Result<bool> {
        let conditions = &mut self.buffers.conditions;
        if matches!(directive, Directive::If | Directive::Ifdef | Directive::Ifndef) {
            conditions.push(Open {
                span,
                is_decided: is_skipping,
                has_else: false,
                is_skipped: is_skipping,
            });
        }
        let Some(open) = conditions[self.includes.outer_conditions()..].last_mut() else {
            return Err(Diagnostic::error(span, "there is no `#if` for this"));
        };
        let was_decided = open.is_decided;
        let is_skipped = open.is_skipped;
        if open.has_else && directive != Directive::Endif && !is_skipped {
            return Err(Diagnostic::error(span, "this follows an `#else`")
                .with_label(open.span, "in this conditional"));
        }
        open.has_else |= directive == Directive::Else;
        let is_taken = match directive {
            Directive::Endif | Directive::Else => {
                if directive == Directive::Endif {
                    conditions.pop();
                }
                if !is_skipped {
                    self.forgive_rest_of_line(shader);
                }
                if directive == Directive::Endif {
                    return Ok(!is_skipped);
                }
                !was_decided
            }
            _ if was_decided => false,
            Directive::Ifdef | Directive::Ifndef => {
                let name = self.identifier("a macro's name", shader)?;
                self.forgive_rest_of_line(shader);
                self.is_defined(name, shader) == (directive == Directive::Ifdef)
            }
            _ => match self.constant_expression(shader)? {
                (value, next) if next.is_last() => value != 0,
                (_, next) => return Err(self.expected("an operator", next, &shader.names)),
            },
        };
        if let Some(open) = self.buffers.conditions.last_mut() {
            open.is_decided |= is_taken;
        }
        Ok(is_taken)
    }

    #[inline]
    fn forgive_rest_of_line(&mut self, shader: &mut Shader) {
        if matches!(self.lexer.text.as_bytes().get(self.lexer.position), Some(b'\n' | b'\r')) {
            return;
        }
        if let Err(fault) = self.end_of_directive(shader) {
            self.forgive(fault).unwrap_or_else(|error| self.log.report(error));
            while !self.next_unexpanded(shader).is_last() {}
        }
    }

    /// Reads an integer expression. Returns its value and the token after it.
    pub(super) fn constant_expression(&mut self, shader: &mut Shader) -> Result<(i32, Token)> {
        let token = self.next(shader);
        let mut evaluator =
            Evaluator { preprocessor: self, shader, token, is_live: true, depth: 0 };
        Ok((evaluator.binary(1)?, evaluator.token))
    }
}

struct Evaluator<'a, 'b> {
    preprocessor: &'a mut Preprocessor<'b>,
    shader: &'a mut Shader,
    token: Token,
    /// Whether no `&&` or `||` has cut this operand off. One that is cut off may be meaningless.
    is_live: bool,
    depth: usize,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next(self.shader))
    }

    fn expected(&self, wanted: &str, token: Token) -> Diagnostic {
        self.preprocessor.expected(wanted, token, &self.shader.names)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<i32>) -> Result<i32> {
        let limits = &self.preprocessor.options.limits;
        limits.check(
            self.depth + 1,
            Limit::MaxNesting,
            self.token.span,
            "this expression nests too deeply",
        )?;
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn binary(&mut self, lowest: u8) -> Result<i32> {
        let mut left = self.unary()?;
        while let TokenKind::Operator(op) = self.token.kind
            && op.precedence() >= lowest
            && op != BinaryOp::Xor
        {
            let span = self.advance().span;
            let was_live = self.is_live;
            self.is_live &= !op.short_circuits() || (left != 0) == (op == BinaryOp::And);
            let right = self.nested(|this| this.binary(op.precedence() + 1))?;
            self.is_live = was_live;
            left = match apply(op, left, right) {
                Err(fault) if self.is_live => return Err(Diagnostic::error(span, fault)),
                value => value.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<i32> {
        if self.token.kind == TokenKind::Identifier && self.token.name() == Name::DEFINED {
            return self.defined();
        }
        let token = self.advance();
        match token.kind {
            TokenKind::Number => {
                let number =
                    number::parse(self.preprocessor.number_text(token, &self.shader.names));
                let value = number
                    .filter(|number| !number.overflows)
                    .and_then(|number| number.value.integer());
                value
                    .map(|value| value as i32)
                    .ok_or_else(|| self.expected("a 32-bit integer", token))
            }
            TokenKind::Operator(BinaryOp::Add) => self.nested(Self::unary),
            TokenKind::Operator(BinaryOp::Subtract) => Ok(self.nested(Self::unary)?.wrapping_neg()),
            TokenKind::Not => Ok((self.nested(Self::unary)? == 0).into()),
            TokenKind::BitNot => Ok(!self.nested(Self::unary)?),
            TokenKind::OpenParenthesis => {
                let value = self.nested(|this| this.binary(1))?;
                let close = self.advance();
                if close.kind == TokenKind::CloseParenthesis {
                    Ok(value)
                } else {
                    Err(self.expected("`)`", close))
                }
            }
            TokenKind::Identifier => self.undefined_name(token),
            _ => Err(self.expected("an integer expression", token)),
        }
    }

    fn undefined_name(&mut self, token: Token) -> Result<i32> {
        if self.is_live && self.preprocessor.dialect.version.is_es() {
            let error = Diagnostic::error(
                token.span,
                format!("`{}` is not a macro", &self.shader[token.name()]),
            );
            self.preprocessor.forgive(
                error.with_note("in GLSL ES an undefined name is not 0: test it with `defined`"),
            )?;
        } else if self.is_live && &self.shader[token.name()] == "true" {
            self.warn_of_true(token.span);
        }
        Ok(0)
    }

    /// `false` needs no warning, since 0 is what its author meant. Builds that ask for Vulkan's
    /// GLSL get none at all: they replace glslang, which is silent here, and often use `-Werror`.
    fn warn_of_true(&mut self, span: Span) {
        let options = self.preprocessor.options;
        if options.api == Some(Api::Vulkan) || options.spec == Some(Spec::Vulkan) {
            return;
        }
        let warning =
            Diagnostic::warning(span, "`true` and `false` are both 0 in a preprocessor condition");
        self.preprocessor.log.report(warning.with_note("they are not macros: use 1 and 0"));
    }

    fn defined(&mut self) -> Result<i32> {
        if self.token.flags.contains(Flags::FROM_MACRO) && self.preprocessor.dialect.is_webgl() {
            return Err(Diagnostic::error(
                self.token.span,
                "in WebGL, `defined` may not come out of a macro",
            ));
        }
        let mut name = self.preprocessor.next_unexpanded(self.shader);
        if name.kind == TokenKind::OpenParenthesis {
            name = self.preprocessor.next_unexpanded(self.shader);
            let close = self.preprocessor.next_unexpanded(self.shader);
            if name.kind == TokenKind::Identifier && close.kind != TokenKind::CloseParenthesis {
                return Err(self.expected("`)`", close));
            }
        }
        if name.kind != TokenKind::Identifier {
            return Err(self.expected("a macro's name", name));
        }
        self.advance();
        Ok(self.preprocessor.is_defined(name, self.shader).into())
    }
}

/// The preprocessor's own arithmetic: that of C on 32 bits, where a test gives 0 or 1.
fn apply(op: BinaryOp, left: i32, right: i32) -> Result<i32, &'static str> {
    use BinaryOp::*;
    Ok(match op {
        Divide | Remainder if right == 0 => return Err("division by zero"),
        ShiftLeft | ShiftRight if !(0..32).contains(&right) => {
            return Err("this shift is out of range");
        }
        Multiply => left.wrapping_mul(right),
        Divide => left.wrapping_div(right),
        Remainder => left.wrapping_rem(right),
        Add => left.wrapping_add(right),
        Subtract => left.wrapping_sub(right),
        ShiftLeft => left << right,
        ShiftRight => left >> right,
        BitAnd => left & right,
        BitXor => left ^ right,
        BitOr => left | right,
        Less => (left < right).into(),
        Greater => (left > right).into(),
        LessEqual => (left <= right).into(),
        GreaterEqual => (left >= right).into(),
        Equal => (left == right).into(),
        NotEqual => (left != right).into(),
        And => (left != 0 && right != 0).into(),
        Xor => ((left != 0) != (right != 0)).into(),
        Or => (left != 0 || right != 0).into(),
    })
}
