//! Where the intrinsics of `GL_EXT_spirv_intrinsics` may stand, and what their operands must be.

use super::{Checker, WrittenQualifiers, error, forbid};
use crate::diagnostic::{Result, Span};
use crate::tree::evaluate::encode;
use crate::tree::{
    FunctionId, Intrinsic, IntrinsicKind, IntrinsicOperand, Layout, NodeId, Qualifiers, Value,
    VariableId,
};

impl Checker<'_> {
    /// An opcode, a capability or another number of SPIR-V.
    pub fn intrinsic_number(&self, node: NodeId) -> Result<u32> {
        let number = self.constant_integer(node, "this number")?;
        u32::try_from(number)
            .map_err(|_| error(self.shader.span(node), "this value is out of range"))
    }

    /// Adds the constant `value` to the operands: as a literal, or if it `is_id` by its id.
    pub fn add_intrinsic_operand(
        &self,
        intrinsic: &mut Intrinsic,
        value: NodeId,
        is_id: bool,
    ) -> Result<()> {
        let span = self.shader.span(value);
        if is_id {
            forbid(self.known_value(value).is_none(), span, "this operand must be a constant")?;
            intrinsic.operands.push(IntrinsicOperand::Id(value));
            return Ok(());
        }
        let (Some(&[number]), Some(scalar)) =
            (self.shader.constant(value), self.shader.ty(value).scalar())
        else {
            return Err(error(span, "this operand must be a constant scalar"));
        };
        let bits =
            if let Value::Float(_) = number { encode(number, scalar) } else { number.bits() };
        for word in 0..scalar.bits().div_ceil(u32::BITS) {
            intrinsic.operands.push(IntrinsicOperand::Word((bits >> (word * u32::BITS)) as u32));
        }
        Ok(())
    }

    /// The first intrinsic of `kind` on the declaration that has `layout`.
    pub(super) fn find_intrinsic(
        &self,
        layout: &Layout,
        kind: IntrinsicKind,
    ) -> Option<&Intrinsic> {
        self.shader.intrinsics(layout).iter().find(|intrinsic| intrinsic.kind == kind)
    }

    /// Obeys the `spirv_instruction` among `written`, which stands on `function`.
    pub fn declare_instruction(
        &mut self,
        written: &WrittenQualifiers,
        function: FunctionId,
        is_definition: bool,
        span: Span,
    ) -> Result<()> {
        let message = "a function that is a SPIR-V instruction has no body";
        forbid(is_definition && self.shader.is_instruction(function), span, message)?;
        let instruction = match self.shader.intrinsics(&written.layout) {
            [] => {
                let is_literal = |&parameter: &VariableId| {
                    self.shader[parameter].qualifiers.contains(Qualifiers::LITERAL)
                };
                let has_literal = self.shader[function].parameters.iter().any(is_literal);
                return forbid(has_literal, span, "only an instruction takes a `spirv_literal`");
            }
            [only] if only.kind == IntrinsicKind::Instruction => only.clone(),
            _ => return Err(error(span, "a function takes one `spirv_instruction`, and no more")),
        };
        forbid(is_definition || self.shader[function].definition.is_some(), span, message)?;
        self.shader.set_instruction(function, instruction);
        Ok(())
    }
}
