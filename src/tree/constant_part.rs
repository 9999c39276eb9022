//! The parts of a constant that hold an array. They stay selections, such as `noise.weights`, since
//! a folded one would be a copy of the table at each use.

use super::{ConstantId, Holds, NodeId, Op, Shader, Type};

impl Shader {
    /// Whether `op` with a result of type `ty` selects an array, or a struct that holds one.
    #[inline]
    pub(crate) fn selects_table(&self, op: Op, ty: Type) -> bool {
        matches!(op, Op::Field(_) | Op::Index)
            && !ty.is_numeric()
            && self.types.holds(ty).contains(Holds::ARRAY)
    }

    /// The member or element that `selection` names, within the values of the whole. `value_of`
    /// gives the value of an operand.
    #[cold]
    #[inline(never)]
    pub(crate) fn constant_part(
        &self,
        selection: NodeId,
        value_of: impl Fn(NodeId) -> Option<ConstantId>,
    ) -> Option<ConstantId> {
        let (&base, rest) = self.children(selection).split_first()?;
        let whole = value_of(base)?;
        let before = match (self.op(selection), rest) {
            (Op::Field(field), _) => self.types.components_before(self.ty(base), field as usize),
            (Op::Index, &[index]) => {
                let index = self.values(value_of(index)?, self.ty(index))[0].integer()?;
                let length = self.types.array_length(self.ty(base))?;
                let index = u32::try_from(index).ok().filter(|&index| index < length)?;
                u64::from(index) * self.types.components(self.ty(selection))
            }
            _ => return None,
        };
        Some(ConstantId(whole.0 + before as u32))
    }
}
