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
        use BuiltinVariable::*;
        let is_common =
            matches!(variable.builtin, Some(WorkGroupID | NumWorkGroups | DrawID | FrontFacing));
        if variable.storage != Storage::In || is_common { Self::UNIFORM } else { Flat::Top }
    }

    fn compute(
        &self,
        operation: &Operation<'_>,
        operands: &[Self::Fact],
        result: &mut [Self::Fact],
    ) {
        let follows_operands = match operation.op {
            Op::Builtin(overload) => match overload.function().effect() {
                Effect::Pure => true,
                Effect::Derivative => operation.operands.first().is_some_and(|ty| ty.is_opaque()),
                Effect::ReadsMemory | Effect::SideEffect => false,
            },
            _ => true,
        };
        if follows_operands {
            result.fill(operands.iter().fold(Self::UNIFORM, |all, operand| all.join(operand)));
        }
    }

    fn diverges(&self, fact: Self::Fact) -> bool {
        fact == Flat::Top
    }
}
