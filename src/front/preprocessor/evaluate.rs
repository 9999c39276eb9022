//! The integer expressions of `#if` and `#line`.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::front::log::{error, forbid};
use crate::front::number;
use crate::front::token::{Flags, Token, TokenKind};
use crate::tree::{BinaryOp, Name};

impl Preprocessor<'_, '_> {
    /// Reads an integer expression. Returns its value and the token after it.
    pub(super) fn constant_expression(&mut self) -> Result<(i32, Token)> {
        let token = self.next();
        let preprocessor = Preprocessor::new(self.stream, self.context, self.shader);
        let mut evaluator = Evaluator { preprocessor, token, is_live: true, depth: 0 };
        let value = evaluator.binary(1)?;
        Ok((value, evaluator.token))
    }
}

struct Evaluator<'a, 'options> {
    preprocessor: Preprocessor<'a, 'options>,
    token: Token,
    /// Whether no `&&` or `||` has cut this operand off. One that is cut off may be meaningless.
    is_live: bool,
    depth: usize,
}

impl Evaluator<'_, '_> {
    /// Consumes the current token, and returns it.
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next())
    }

    /// [`binary`](Self::binary), one level deeper.
    fn nested(&mut self, lowest: u8) -> Result<i32> {
        let message = "this expression nests too deeply";
        self.preprocessor.check_limit(
            self.depth + 1,
            Limit::MaxNesting,
            self.token.span,
            message,
        )?;
        self.depth += 1;
        let value = self.binary(lowest);
        self.depth -= 1;
        value
    }

    /// Operands joined by operators whose precedence is at least `lowest`.
    fn binary(&mut self, lowest: u8) -> Result<i32> {
        let mut left = self.unary()?;
        while let Some(op) = self.token.kind.binary_operator(lowest)
            && op != BinaryOp::Xor
        {
            let span = self.advance().span;
            let was_live = self.is_live;
            match op {
                BinaryOp::And if left == 0 => self.is_live = false,
                BinaryOp::Or if left != 0 => self.is_live = false,
                _ => {}
            }
            let right = self.nested(op.precedence() + 1)?;
            self.is_live = was_live;
            if self.is_live {
                self.check_right_operand(op, right, span)?;
            }
            left = apply(op, left, right);
        }
        Ok(left)
    }

    fn check_right_operand(&mut self, op: BinaryOp, right: i32, span: Span) -> Result<()> {
        match op {
            BinaryOp::Divide | BinaryOp::Remainder => forbid(right == 0, span, "division by zero"),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight if !(0..32).contains(&right) => {
                let fault = error(span, "this shift is out of range");
                self.preprocessor.context.forgive_as_glslang(fault)
            }
            _ => Ok(()),
        }
    }

    fn unary(&mut self) -> Result<i32> {
        /// No binary operator has this precedence.
        const OPERAND: u8 = u8::MAX;
        if self.token.kind == TokenKind::Identifier && self.token.name() == Name::DEFINED {
            return self.defined();
        }
        let token = self.advance();
        match token.kind {
            TokenKind::Number => self.number(token),
            TokenKind::Identifier => self.undefined_name(token),
            TokenKind::Operator(BinaryOp::Add) => self.nested(OPERAND),
            TokenKind::Operator(BinaryOp::Subtract) => Ok(self.nested(OPERAND)?.wrapping_neg()),
            TokenKind::Not => Ok((self.nested(OPERAND)? == 0).into()),
            TokenKind::BitNot => Ok(!self.nested(OPERAND)?),
            TokenKind::OpenParenthesis => {
                let value = self.nested(1)?;
                let close = self.advance();
                if close.kind != TokenKind::CloseParenthesis {
                    return Err(self.preprocessor.expected("`)`", close));
                }
                Ok(value)
            }
            _ => Err(self.preprocessor.expected("an integer expression", token)),
        }
    }

    fn number(&self, token: Token) -> Result<i32> {
        if let Some(number) = number::parse(&self.preprocessor.spelling(token))
            && !number.overflows
            && !number.mixes_cases
            && let Some(value) = number.value.integer()
        {
            return Ok(value as i32);
        }
        Err(self.preprocessor.expected("a 32-bit integer", token))
    }

    fn undefined_name(&mut self, token: Token) -> Result<i32> {
        if !self.is_live {
            return Ok(0);
        }
        let Preprocessor { context, shader, .. } = &mut self.preprocessor;
        let name = &shader[token.name()];
        if context.dialect.version.is_es() {
            let fault = Diagnostic::error(token.span, format!("`{name}` is not a macro"));
            let note = "in GLSL ES an undefined name is not 0: test it with `defined`";
            context.forgive(fault.with_note(note))?;
            return Ok(0);
        }
        // `false` needs no warning, since 0 is what its author meant.
        if name == "true" {
            let message = "`true` and `false` are both 0 in a preprocessor condition";
            let warning = Diagnostic::warning(token.span, message);
            context.remark(warning.with_note("they are not macros: use 1 and 0"));
        }
        Ok(0)
    }

    fn defined(&mut self) -> Result<i32> {
        let preprocessor = &mut self.preprocessor;
        let is_forbidden =
            self.token.flags.contains(Flags::FROM_MACRO) && preprocessor.context.dialect.is_webgl();
        forbid(is_forbidden, self.token.span, "in WebGL, `defined` may not come out of a macro")?;
        let mut name = preprocessor.next_unexpanded();
        if name.kind == TokenKind::OpenParenthesis {
            name = preprocessor.next_unexpanded();
            let close = preprocessor.next_unexpanded();
            if name.kind == TokenKind::Identifier && close.kind != TokenKind::CloseParenthesis {
                return Err(preprocessor.expected("`)`", close));
            }
        }
        if name.kind != TokenKind::Identifier {
            return Err(preprocessor.expected("a macro's name", name));
        }
        self.advance();
        Ok(self.preprocessor.is_defined(name).into())
    }
}

/// The preprocessor's own arithmetic: that of C on 32 bits, where a test gives 0 or 1. What C
/// leaves undefined is as in glslang: a quotient that does not fit is 0, and a shift that is out of
/// range moves every bit out.
fn apply(op: BinaryOp, left: i32, right: i32) -> i32 {
    use BinaryOp::*;
    match op {
        Multiply => left.wrapping_mul(right),
        Divide => left.checked_div(right).unwrap_or(0),
        Remainder => left.checked_rem(right).unwrap_or(0),
        Add => left.wrapping_add(right),
        Subtract => left.wrapping_sub(right),
        ShiftLeft => left.unbounded_shl(right as u32),
        ShiftRight => left.unbounded_shr(right as u32),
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
    }
}
