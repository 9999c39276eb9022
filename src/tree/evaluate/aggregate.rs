//! Constructors, and selecting a part of a value (GLSL 4.60, 5.4 to 5.7).

use super::componentwise::Scope;
use super::{Evaluation, Operand};
use crate::tree::{ComponentSource, Types, Value};

impl Evaluation<'_> {
    /// An index out of range is clamped.
    pub(super) fn index(&mut self, types: &Types, base: Operand, index: i64) -> Option<()> {
        let size = usize::try_from(types.components(self.result)).ok()?;
        let last = base.values.len().checked_div(size)?.checked_sub(1)?;
        let clamped = index.clamp(0, last as i64);
        self.undefined_if(clamped != index, "an index out of range");
        self.copy(&base.values[clamped as usize * size..][..size])
    }

    pub(super) fn field(&mut self, types: &Types, base: Operand, field: usize) -> Option<()> {
        if !base.ty.is_struct() {
            return None;
        }
        let ty = types.fields(base.ty).get(field)?.ty;
        let start = usize::try_from(types.components_before(base.ty, field)).ok()?;
        let size = usize::try_from(types.components(ty)).ok()?;
        self.copy(base.values.get(start..)?.get(..size)?)
    }

    pub(super) fn construct(&mut self) -> Option<()> {
        let result = self.result;
        let operands = self.operands;
        if result.is_array() || result.is_struct() {
            return operands.iter().try_for_each(|operand| self.copy(operand.values));
        }
        if !operands.iter().all(|operand| operand.ty.is_numeric()) {
            return None;
        }
        let mut scope = Scope { scalar: result.scalar()?, outcome: self.outcome };
        for index in 0..result.components() {
            let types = operands.iter().map(|operand| operand.ty);
            let value = match ComponentSource::of(result, index, types)? {
                ComponentSource::Argument { position, component } => {
                    *operands[position].values.get(component as usize)?
                }
                ComponentSource::Zero => Value::Int(0),
                ComponentSource::One => Value::Int(1),
            };
            self.out.push(scope.converted(value));
        }
        self.outcome = scope.outcome;
        Some(())
    }
}
