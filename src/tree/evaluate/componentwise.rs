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
pub(super) struct Scope {
    /// The type of the result.
    pub scalar: Scalar,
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

    /// Fills `result`. `operand` gives a component of the operand at a position below 3.
    ///
    /// `None` if an operand has no value.
    #[inline(always)]
    pub fn apply<C: Component>(
        &self,
        operand: impl Fn(usize, usize) -> Option<C>,
        result: &mut [C],
    ) -> Option<Outcome> {
        // Each common type gets a loop of its own, in which converting to it takes no branch.
        match (self.rule, self.scalar) {
            (rule @ Rule::Floats(_), Scalar::Float) => each(rule, Scalar::Float, operand, result),
            (rule @ Rule::Floats(_), Scalar::Bool) => each(rule, Scalar::Bool, operand, result),
            (rule @ Rule::Integers(_), Scalar::Int) => each(rule, Scalar::Int, operand, result),
            (rule @ Rule::Integers(_), Scalar::Uint) => each(rule, Scalar::Uint, operand, result),
            (rule @ Rule::Integers(_), Scalar::Bool) => each(rule, Scalar::Bool, operand, result),
            (rule, scalar) => each_of_any_type(rule, scalar, operand, result),
        }
    }
}

#[inline(never)]
fn each_of_any_type<C: Component>(
    rule: Rule,
    scalar: Scalar,
    operand: impl Fn(usize, usize) -> Option<C>,
    result: &mut [C],
) -> Option<Outcome> {
    each(rule, scalar, operand, result)
}

#[inline(always)]
fn each<C: Component>(
    rule: Rule,
    scalar: Scalar,
    operand: impl Fn(usize, usize) -> Option<C>,
    result: &mut [C],
) -> Option<Outcome> {
    let mut scope = Scope { scalar, outcome: Outcome::Defined };
    for (index, component) in result.iter_mut().enumerate() {
        let [x, y, z] = [operand(0, index)?, operand(1, index)?, operand(2, index)?];
        *component = C::of(match rule {
            Rule::Floats(rule) => {
                let number = rule(&mut scope, [x.float()?, y.float()?, z.float()?]);
                convert(Value::Float(number), scalar)
            }
            Rule::Integers(rule) => {
                let number = rule(&mut scope, [x.integer()?, y.integer()?, z.integer()?]);
                convert(Value::Uint(number as u64), scalar)
            }
            Rule::Conversion => scope.converted(x.value()?),
        });
    }
    Some(scope.outcome)
}

/// What stands for a component: a [`Value`], or something that may have one.
pub(crate) trait Component: Copy {
    fn of(value: Value) -> Self;

    fn value(self) -> Option<Value>;

    #[inline(always)]
    fn float(self) -> Option<f64> {
        self.value().map(float)
    }

    #[inline(always)]
    fn integer(self) -> Option<i128> {
        self.value().map(integer)
    }
}

impl Component for Value {
    fn of(value: Value) -> Self {
        value
    }

    fn value(self) -> Option<Value> {
        Some(self)
    }
}
