//! Transform feedback.

use spirv::{Capability, Decoration};

use super::Emitter;
use super::variable::Binding;
use crate::interface::is_captured;
use crate::tree::NodeId;

impl Emitter<'_> {
    /// Says where each output goes that has an `xfb_offset`.
    pub(super) fn decorate_captures(&mut self) {
        let shader = self.shader;
        if !shader.variable_ids().any(|variable| is_captured(shader, &shader[variable], &[])) {
            return;
        }
        let mut variables = Vec::new();
        for captured in self.layouts.captures(shader) {
            let (id, part) = match (self.binding(captured.output, NodeId::NONE), captured.member) {
                (Binding::VertexMember { block, ty, index }, _) => (block, (ty, Some(index))),
                (Binding::Memory(id, ..), None) => (id, (id, None)),
                (Binding::Memory(id, ..), member) => {
                    (id, (self.ty(shader.types.innermost(shader[captured.output].ty)), member))
                }
                _ => continue,
            };
            self.module.decorate_part(part, Decoration::Offset, &[captured.offset]);
            variables.push((id, captured.buffer, captured.stride));
        }
        variables.sort_unstable();
        variables.dedup();
        for (id, buffer, stride) in variables {
            self.module.require(Capability::TransformFeedback);
            self.module.decorate(id, Decoration::XfbBuffer, &[buffer]);
            self.module.decorate(id, Decoration::XfbStride, &[stride]);
        }
    }
}
