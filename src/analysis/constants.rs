//! Constant propagation.

use super::lattice::Flat;
use super::{Analysis, Operation};
use crate::tree::evaluate::{self, Operand, Outcome};
use crate::tree::{Effect, Op, Qualifiers, Shader, StructId, Value};

/// A value that equals another only bit for bit, so that -0 is not 0 and NaN is itself.
#[derive(Clone, Copy, Debug)]
pub struct Exact(pub Value);

impl PartialEq for Exact {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.bits() == other.0.bits()
            && std::mem::discriminant(&self.0) == std::mem::discriminant(&other.0)
    }
}

/// Finds the components that have the same value whenever they are evaluated.
///
/// What is undefined, infinite or NaN is not constant, since drivers differ on it.
#[derive(Clone, Copy, Debug)]
pub struct Constants<'a> {
    shader: &'a Shader,
    may_round: bool,
}

impl<'a> Constants<'a> {
    /// The rules for `shader`. If it has anything `precise` or `invariant`, floating-point
    /// arithmetic is left to the GPU.
    pub fn new(shader: &'a Shader) -> Self {
        Self { shader, may_round: !has_strict_arithmetic(shader) }
    }
}

fn has_strict_arithmetic(shader: &Shader) -> bool {
    let is_strict =
        |qualifiers: Qualifiers| qualifiers.intersects(Qualifiers::PRECISE | Qualifiers::INVARIANT);
    let has_strict_field =
        |id: StructId| shader[id].fields.iter().any(|it| is_strict(it.qualifiers));
    shader.properties.invariant_all
        || shader.variable_ids().any(|id| is_strict(shader[id].qualifiers))
        || shader.function_ids().any(|id| is_strict(shader[id].qualifiers))
        || shader.types.struct_ids().any(has_strict_field)
}

/// Whether all GPUs agree on `value`. They differ on subnormal numbers, infinities and NaN.
fn is_portable(value: Value) -> bool {
    match value {
        Value::Float(number) => number == 0.0 || (number as f32).is_normal(),
        _ => true,
    }
}

/// Appends to `result` what `operation` makes of the components of its operands.
pub(super) fn evaluated(
    shader: &Shader,
    operation: &Operation<'_>,
    mut values: &[Value],
    result: &mut Vec<Value>,
) -> Option<Outcome> {
    let mut operands = [Operand { ty: operation.ty, values: &[] }; 4];
    let operands = operands.get_mut(..operation.operands.len())?;
    for (operand, &ty) in operands.iter_mut().zip(operation.operands) {
        let size = shader.types.components(ty) as usize;
        *operand = Operand { ty, values: values.split_off(..size)? };
    }
    evaluate::operation(&shader.types, operation.op, operation.ty, operands, result)
}

impl Analysis for Constants<'_> {
    type Fact = Flat<Exact>;

    fn constant(&self, value: Value) -> Self::Fact {
        Flat::One(Exact(value))
    }

    fn compute(
        &self,
        operation: &Operation<'_>,
        operands: &[Self::Fact],
        result: &mut [Self::Fact],
    ) {
        if operation.op == Op::Construct && operation.operands == [operation.ty] {
            return result.copy_from_slice(operands);
        }
        if let Op::Builtin(overload) = operation.op
            && overload.function().effect() != Effect::Pure
        {
            return;
        }
        let rounds = operation.ty.is_float() && operation.op != Op::Construct;
        if rounds && !self.may_round || operands.iter().any(|fact| fact.one().is_none()) {
            return;
        }
        let values: Vec<Value> = operands.iter().filter_map(|&fact| self.value(fact)).collect();
        let mut computed = Vec::new();
        if evaluated(self.shader, operation, &values, &mut computed) == Some(Outcome::Defined) {
            for (fact, &value) in result.iter_mut().zip(&computed) {
                if is_portable(value) {
                    *fact = self.constant(value);
                }
            }
        }
    }

    fn value(&self, fact: Self::Fact) -> Option<Value> {
        fact.one().map(|exact| exact.0)
    }
}
