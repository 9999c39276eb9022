//! Transform feedback.

use spirv::{Capability, Decoration};

use super::Emitter;
use super::module::{Decorated, Id};
use super::variable::Definition;
use crate::interface::is_captured;
use crate::tree::{NodeId, VariableId};

/// A variable of which some part is captured.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CapturedVariable {
    pointer: Id,
    buffer: u32,
    stride: u32,
}

impl Emitter<'_> {
    /// Says where each output that has an `xfb_offset` goes.
    pub(super) fn decorate_captures(&mut self) {
        let shader = self.shader;
        if !shader.variable_ids().any(|variable| is_captured(shader, &shader[variable], &[])) {
            return;
        }
        let mut variables = Vec::new();
        for capture in self.layouts.captures(shader) {
            let Some((pointer, target)) = self.capture_target(capture.output, capture.member)
            else {
                continue;
            };
            self.module.decorate_target(target, Decoration::Offset, &[capture.offset]);
            variables.push(CapturedVariable {
                pointer,
                buffer: capture.buffer,
                stride: capture.stride,
            });
        }
        tiny_sort::unstable::sort(&mut variables);
        variables.dedup();
        for CapturedVariable { pointer, buffer, stride } in variables {
            self.module.require(Capability::TransformFeedback);
            self.module.decorate(pointer, Decoration::XfbBuffer, &[buffer]);
            self.module.decorate(pointer, Decoration::XfbStride, &[stride]);
        }
    }

    /// The variable that holds a captured output or its `member`, and what gets the offset.
    fn capture_target(
        &mut self,
        output: VariableId,
        member: Option<u32>,
    ) -> Option<(Id, Decorated)> {
        let shader = self.shader;
        match (self.definition(output, NodeId::NONE), member) {
            (Definition::PerVertexMember { block, index }, _) => {
                Some((block.pointer, Decorated::Member(block.ty, index)))
            }
            (Definition::Memory { pointer, .. }, None) => {
                Some((pointer, Decorated::Whole(pointer)))
            }
            (Definition::Memory { pointer, .. }, Some(index)) => {
                let block = self.ty(shader.types.innermost(shader[output].ty));
                Some((pointer, Decorated::Member(block, index)))
            }
            _ => None,
        }
    }
}
