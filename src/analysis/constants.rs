//! Constant propagation.

use super::lattice::Flat;
use super::{Analysis, Operation};
use crate::tree::evaluate::{self, Operand, Outcome};
use crate::tree::{Effect, Op, Qualifiers, Shader, Value};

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
        let fields = shader
            .types
            .struct_ids()
            .flat_map(|id| &shader[id].fields)
            .map(|field| field.qualifiers);
        let mut qualifiers = (shader.variable_ids().map(|id| shader[id].qualifiers))
            .chain(shader.function_ids().map(|id| shader[id].qualifiers))
            .chain(fields);
        let is_strict =
            qualifiers.any(|it| it.intersects(Qualifiers::PRECISE | Qualifiers::INVARIANT));
        Self { shader, may_round: !is_strict && !shader.properties.invariant_all }
    }
}

/// What `operation` makes of the components of its operands.
pub(super) fn evaluated(
    shader: &Shader,
    operation: &Operation<'_>,
    mut values: &[Value],
) -> Option<(Vec<Value>, Outcome)> {
    let mut operands = [Operand { ty: operation.ty, values: &[] }; 4];
    let operands = operands.get_mut(..operation.operands.len())?;
    for (operand, &ty) in operands.iter_mut().zip(operation.operands) {
        *operand =
            Operand { ty, values: values.split_off(..shader.types.components(ty) as usize)? };
    }
    let mut result = Vec::new();
    let outcome =
        evaluate::operation(&shader.types, operation.op, operation.ty, operands, &mut result)?;
    Some((result, outcome))
}

impl Analysis for Constants<'_> {
    type Fact = Flat<Exact>;

    fn constant(&self, value: Value) -> Self::Fact {
        Flat::One(Exact(value))
    }

    #[inline]
    fn compute(
        &self,
        operation: &Operation<'_>,
        operands: &[Self::Fact],
        result: &mut [Self::Fact],
    ) {
        if operation.op == Op::Construct && operation.operands == [operation.ty] {
            return result.copy_from_slice(operands);
        }
        let is_impure = matches!(operation.op, Op::Builtin(overload) if overload.function().effect() != Effect::Pure);
        let rounds = operation.ty.is_float() && operation.op != Op::Construct;
        if operands.iter().any(|fact| fact.one().is_none())
            || is_impure
            || rounds && !self.may_round
        {
            return;
        }
        let values: Vec<Value> = operands.iter().filter_map(|&fact| self.value(fact)).collect();
        if let Some((values, Outcome::Defined)) = evaluated(self.shader, operation, &values) {
            let is_ordinary = |value: Value| !matches!(value, Value::Float(it) if it != 0.0 && !(it as f32).is_normal());
            let known = result.iter_mut().zip(values).filter(|&(_, value)| is_ordinary(value));
            known.for_each(|(fact, value)| *fact = self.constant(value));
        }
    }

    fn value(&self, fact: Self::Fact) -> Option<Value> {
        fact.one().map(|exact| exact.0)
    }
}
