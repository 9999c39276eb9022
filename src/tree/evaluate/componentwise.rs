//! Operations that make each component of the result from the same components of their operands.
//!
//! Finding the rule is a step of its own, so that the interpreter takes it once for each node.

use super::number::{convert, float, integer};
use super::{Outcome, function, operator};
use crate::tree::{Op, Scalar, Type, Value};

/// What is computed from one component of each operand. An operand that is not there repeats the
/// first. A `bool` is 0 or 1.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Floats(fn(&mut Scope, [f64; 3]) -> f64),
    /// The type holds both the signed and the unsigned integers.
    Integers(fn(&mut Scope, [i128; 3]) -> i128),
    /// The constructor of a scalar.
    Conversion,
}

/// The [`Rule`] for floats if `$is_float`, and otherwise the one for integers, with one body.
macro_rules! for_either {
    ($is_float:expr, $body:expr) => {
        if $is_float { Rule::Floats($body) } else { Rule::Integers($body) }
    };
}
pub(super) use for_either;

/// What a rule knows besides its operands, and where it says that a result is undefined.
pub(crate) struct Scope {
    /// The type of the result.
    pub(super) scalar: Scalar,
    pub outcome: Outcome,
}

impl Scope {
    #[inline]
    pub(super) fn undefined_if(&mut self, condition: bool, reason: &'static str) {
        self.outcome.undefine_if(condition, reason);
    }

    /// `value` as a component of the result (GLSL 4.60, 5.4.1).
    pub(super) fn converted(&mut self, value: Value) -> Value {
        let converted = convert(value, self.scalar);
        if let Value::Float(x) = value
            && self.scalar.is_integer()
        {
            self.undefined_if(
                x < 0.0 && self.scalar.is_unsigned(),
                "converting a negative number to an unsigned type",
            );
            let is_lost = x.is_nan() || integer(converted) != x as i128;
            self.undefined_if(is_lost, "converting a number that the integer type cannot hold");
        }
        converted
    }
}

/// One such operation, on operands of known types.
#[derive(Clone, Copy)]
pub(crate) struct Componentwise {
    rule: Rule,
    scalar: Scalar,
}

impl Componentwise {
    /// What `op` does with `operands`, if it goes component by component and has no `out`
    /// parameter.
    pub fn of(op: Op, result: Type, operands: &[Type]) -> Option<Self> {
        let scalar = result.scalar()?;
        let is_float = scalar.is_float() || operands.first()?.scalar()?.is_float();
        let rule = match (op, operands) {
            (Op::Unary(op), [_]) => operator::unary(op, is_float)?,
            (Op::Binary(op), &[left, right]) => operator::binary(op, left, right, is_float)?,
            (Op::Construct, [only]) if only.is_numeric() && !result.is_matrix() => Rule::Conversion,
            (Op::Builtin(overload), [_, ..]) => {
                function::rule(overload.function(), operands, is_float)?
            }
            _ => return None,
        };
        Some(Self { rule, scalar })
    }

    /// The scope for the components of one result.
    #[inline]
    pub fn scope(&self) -> Scope {
        Scope { scalar: self.scalar, outcome: Outcome::Defined }
    }

    /// One component of the result. `operand` gives that of the operand at a position below 3.
    #[inline(always)]
    pub fn apply(
        &self,
        scope: &mut Scope,
        operand: impl Fn(usize) -> Option<Value>,
    ) -> Option<Value> {
        Some(match self.rule {
            Rule::Floats(rule) => {
                let numbers = [float(operand(0)?), float(operand(1)?), float(operand(2)?)];
                convert(Value::Float(rule(scope, numbers)), self.scalar)
            }
            Rule::Integers(rule) => {
                let numbers = [integer(operand(0)?), integer(operand(1)?), integer(operand(2)?)];
                convert(Value::Uint(rule(scope, numbers) as u64), self.scalar)
            }
            Rule::Conversion => scope.converted(operand(0)?),
        })
    }
}
