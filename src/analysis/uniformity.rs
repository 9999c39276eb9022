//! Uniformity: which values are the same in all invocations that run together.

use super::lattice::{Empty, Flat, Lattice};
use super::{Analysis, Operation};
use crate::tree::{BuiltinVariable, Effect, Op, Storage, Value, Variable};

/// Finds the values that are surely the same throughout a primitive or work group. Top may differ.
///
/// [`Facts::is_divergent`](super::Facts::is_divergent) then tells where control flow may not be
/// uniform.
#[derive(Clone, Copy, Debug)]
pub struct Uniformity;

impl Uniformity {
    /// The fact of a value that is the same for all.
    pub const UNIFORM: Flat<Empty> = Flat::One(Empty);
}

impl Analysis for Uniformity {
    type Fact = Flat<Empty>;

    fn constant(&self, _: Value) -> Self::Fact {
        Self::UNIFORM
    }

    fn input(&self, variable: &Variable) -> Self::Fact {
        if is_uniform_input(variable) { Self::UNIFORM } else { Flat::Top }
    }

    fn compute(
        &self,
        operation: &Operation<'_>,
        operands: &[Self::Fact],
        result: &mut [Self::Fact],
    ) {
        propagate_uniformity(Self::UNIFORM, operation, operands, result);
    }

    fn diverges(&self, fact: Self::Fact) -> bool {
        fact == Flat::Top
    }
}

pub(super) fn is_uniform_input(variable: &Variable) -> bool {
    use BuiltinVariable::*;
    variable.storage != Storage::In
        || matches!(variable.builtin, Some(WorkGroupID | NumWorkGroups | DrawID | FrontFacing))
}

/// Makes `result` as uniform as `operands` are, if `operation` depends on nothing else.
pub(super) fn propagate_uniformity<F: Lattice + Copy>(
    uniform: F,
    operation: &Operation<'_>,
    operands: &[F],
    result: &mut [F],
) {
    let depends_only_on_operands = match operation.op {
        Op::Builtin(overload) => match overload.function().effect() {
            Effect::Pure => true,
            // A lookup at uniform coordinates gives the same texel everywhere.
            Effect::Derivative => operation.operands.first().is_some_and(|ty| ty.is_opaque()),
            Effect::ReadsMemory | Effect::SideEffect => false,
        },
        _ => true,
    };
    if depends_only_on_operands {
        result.fill(operands.iter().fold(uniform, |all, operand| all.join(operand)));
    }
}
