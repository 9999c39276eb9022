//! What each operator and built-in function computes. Whatever runs GLSL on the host asks here.
//!
//! Integers wrap to their type's width. A floating-point result is worked out in double precision
//! and then rounded to its type, which is at least as exact as the specification asks of a GPU.

mod aggregate;
mod algebra;
mod bits;
mod componentwise;
mod format;
mod function;
mod number;
mod operator;
#[cfg(test)]
mod tests;

pub(crate) use componentwise::{Component, Componentwise};
pub use number::{convert, float};
pub(crate) use number::{decode, encode};

use super::{Op, Type, Types, UnaryOp, Value};

/// An operand of an operation.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    /// Its type.
    pub ty: Type,
    /// Its components.
    pub values: &'a [Value],
}

impl Operand<'_> {
    /// The component at `index`. A scalar stands for a vector of any size.
    #[inline]
    fn at(&self, index: usize) -> Option<Value> {
        self.values.get(if self.ty.is_scalar() { 0 } else { index }).copied()
    }
}

/// Whether the specification defines a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It does.
    Defined,
    /// It does not, for this reason. The result is what GPUs most plausibly give.
    Undefined(&'static str),
}

impl Outcome {
    /// Keeps the first `reason` that applies.
    #[inline]
    fn undefine_if(&mut self, condition: bool, reason: &'static str) {
        if condition && matches!(self, Self::Defined) {
            *self = Self::Undefined(reason);
        }
    }
}

/// Appends to `out` the components of what `op` makes of `operands`, which is of type `result`.
///
/// A built-in function's `out` parameters need no operands. Their values follow those of the
/// result. For an `op` that needs more than its operands' values, nothing is appended and the
/// answer is `None`.
///
/// ```
/// use chamfer::tree::evaluate::{Operand, Outcome, operation};
/// use chamfer::tree::{BinaryOp, Op, Type, Types, Value};
///
/// let left = Operand { ty: Type::IVEC2, values: &[Value::Int(7), Value::Int(-7)] };
/// let right = Operand { ty: Type::INT, values: &[Value::Int(2)] };
/// let mut out = Vec::new();
/// let divide = Op::Binary(BinaryOp::Divide);
/// let outcome = operation(&Types::default(), divide, Type::IVEC2, &[left, right], &mut out);
/// assert_eq!(outcome, Some(Outcome::Defined));
/// assert_eq!(out, [Value::Int(3), Value::Int(-3)]);
/// ```
pub fn operation(
    types: &Types,
    op: Op,
    result: Type,
    operands: &[Operand],
    out: &mut Vec<Value>,
) -> Option<Outcome> {
    let is_template = |ty: Type| !ty.is_numeric() && types.innermost(ty).template().is_some();
    if is_template(result) || operands.iter().any(|operand| is_template(operand.ty)) {
        return None;
    }
    let start = out.len();
    let mut evaluation = Evaluation { result, operands, out, outcome: Outcome::Defined };
    let outcome = evaluation.run(types, op).map(|()| evaluation.outcome);
    if outcome.is_none() {
        out.truncate(start);
    }
    outcome
}

/// One operation in progress. A step returns `None` if the operands do not suit the operation.
struct Evaluation<'a> {
    result: Type,
    operands: &'a [Operand<'a>],
    out: &'a mut Vec<Value>,
    outcome: Outcome,
}

impl Evaluation<'_> {
    fn run(&mut self, types: &Types, op: Op) -> Option<()> {
        if let Some(componentwise) = self.find_componentwise(op) {
            return self.apply(componentwise);
        }
        match (op, self.operands) {
            (Op::Unary(UnaryOp::Plus | UnaryOp::Nonuniform), [only]) => self.copy(only.values),
            (Op::Binary(op), &[left, right]) => self.binary(op, left, right),
            (Op::Ternary, [condition, then, otherwise]) => {
                let chosen = if condition.at(0)? == Value::Bool(true) { then } else { otherwise };
                self.copy(chosen.values)
            }
            (Op::Comma, [.., last]) => self.copy(last.values),
            (Op::Swizzle(swizzle), [base]) => {
                for component in swizzle.iter() {
                    self.out.push(base.at(component.into())?);
                }
                Some(())
            }
            (Op::Index, &[base, index]) => self.index(types, base, index.at(0)?.integer()?),
            (Op::Field(field), &[base]) => self.field(types, base, field as usize),
            (Op::Length, [base]) => {
                let (_, length) = types.element(base.ty)?;
                self.push(Value::Int(length.get()?.into()))
            }
            (Op::Construct, _) => self.construct(),
            (Op::Builtin(overload), _) => self.call(overload.function()),
            _ => None,
        }
    }

    fn find_componentwise(&self, op: Op) -> Option<Componentwise> {
        let mut types = [Type::VOID; 3];
        let types = types.get_mut(..self.operands.len())?;
        for (ty, operand) in types.iter_mut().zip(self.operands) {
            *ty = operand.ty;
        }
        Componentwise::of(op, self.result, types)
    }

    fn apply(&mut self, componentwise: Componentwise) -> Option<()> {
        let operands = self.operands;
        let start = self.out.len();
        self.out.resize(start + self.result.components() as usize, Value::Bool(false));
        let operand = |position, index| operands.get(position).unwrap_or(&operands[0]).at(index);
        self.outcome = componentwise.apply(operand, &mut self.out[start..])?;
        Some(())
    }

    #[inline]
    fn undefined_if(&mut self, condition: bool, reason: &'static str) {
        self.outcome.undefine_if(condition, reason);
    }

    #[inline]
    fn copy(&mut self, values: &[Value]) -> Option<()> {
        self.out.extend_from_slice(values);
        Some(())
    }

    /// Appends `value`, wrapped or rounded to the result's type.
    #[inline(always)]
    fn push(&mut self, value: Value) -> Option<()> {
        self.out.push(convert(value, self.result.scalar()?));
        Some(())
    }

    /// Makes each component of the result from the same components of the first `N` operands.
    ///
    /// `compute` is a `dyn` so that some thirty operations share a few copies of this loop.
    fn each<const N: usize>(
        &mut self,
        compute: &dyn Fn(&mut Self, [Value; N]) -> Value,
    ) -> Option<()> {
        let operands = self.operands.first_chunk::<N>()?;
        for index in 0..self.result.components() as usize {
            let mut arguments = [Value::Bool(false); N];
            for position in 0..N {
                arguments[position] = operands[position].at(index)?;
            }
            let value = compute(self, arguments);
            self.push(value)?;
        }
        Some(())
    }

    /// [`each`](Self::each) for floating-point numbers.
    fn floats<const N: usize>(
        &mut self,
        compute: &dyn Fn(&mut Self, [f64; N]) -> f64,
    ) -> Option<()> {
        self.each(&|this, values| Value::Float(compute(this, values.map(number::float))))
    }

    /// [`each`](Self::each) for integers, in a type that holds both the signed and the unsigned
    /// ones.
    fn integers<const N: usize>(
        &mut self,
        compute: &dyn Fn(&mut Self, [i128; N]) -> i128,
    ) -> Option<()> {
        self.each(&|this, values| Value::Uint(compute(this, values.map(number::integer)) as u64))
    }

    /// The width of the first operand's components.
    fn width(&self) -> Option<u32> {
        Some(self.operands.first()?.ty.scalar()?.bits())
    }
}
