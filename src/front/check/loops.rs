//! Loops, and the form that ESSL 1.00's Appendix A demands of them.

use super::{Checker, Checkpoint, error};
use crate::diagnostic::{Diagnostic, Span};
use crate::tree::{LoopKind, NodeId, Op, StaticUse, Storage, Type, VariableId, counted_loop};

/// What must be undone after the body of a `for` loop.
pub(in crate::front) struct OpenFor {
    /// The index, if the loop has the form of Appendix A.
    index: Option<VariableId>,
    /// How many loop indices there were outside it.
    outer_indices: usize,
}

impl Checker<'_> {
    /// Whether loops and indices are held to Appendix A.
    #[inline]
    pub(super) fn follows_appendix_a(&self) -> bool {
        self.dialect().is_webgl() && self.dialect().version.number == 100
    }

    /// Whether `node` is made of constants and loop indices alone.
    pub(super) fn is_loop_constant(&self, node: NodeId) -> bool {
        self.shader.descendants(node).all(|part| match self.shader.op(part) {
            Op::Symbol(variable) => {
                self.shader.constant(part).is_some() || self.loop_indices.contains(&variable)
            }
            Op::Call(_) => false,
            _ => true,
        })
    }

    pub fn check_loop_kind(&mut self, kind: LoopKind, keyword: Span) {
        if kind != LoopKind::For && self.follows_appendix_a() {
            self.report(error(keyword, "in WebGL's ESSL 1.00, only `for` loops are allowed"));
        }
    }

    /// Checks the start, condition and step of a `for` loop, which were read since `before`.
    pub fn enter_for(
        &mut self,
        header: Option<[NodeId; 3]>,
        keyword: Span,
        before: Checkpoint,
    ) -> OpenFor {
        let mut open = OpenFor { index: None, outer_indices: self.loop_indices.len() };
        if self.dialect().version.number != 100 {
            return open;
        }
        if let Some(header) = header
            && !self.has_errors_since(before)
        {
            match counted_loop(self.shader, header) {
                Ok(counted) => open.index = Some(counted.index),
                Err((part, fault)) if self.follows_appendix_a() => {
                    let span = part.present().map_or(keyword, |part| self.shader.span(part));
                    let note = "WebGL holds ESSL 1.00 to its Appendix A";
                    self.report(Diagnostic::error(span, fault).with_note(note));
                }
                Err(_) => {}
            }
        }
        // The body of a rejected loop may still use the variable of its header as an index.
        if self.follows_appendix_a()
            && let Some(index) = open.index.or_else(|| self.first_local_since(before))
        {
            self.loop_indices.push(index);
        }
        if let Some(index) = open.index {
            self.shader[index].static_use -= StaticUse::WRITTEN;
        }
        open
    }

    #[cold]
    fn first_local_since(&self, checkpoint: Checkpoint) -> Option<VariableId> {
        self.variables_since(checkpoint).find(|&id| self.shader[id].storage == Storage::Local)
    }

    /// Marks the loop's index as one, unless the body has written it.
    pub fn leave_for(&mut self, open: OpenFor) {
        self.loop_indices.truncate(open.outer_indices);
        if let Some(index) = open.index {
            let uses = &mut self.shader[index].static_use;
            uses.set(StaticUse::LOOP_INDEX, !uses.contains(StaticUse::WRITTEN));
            *uses |= StaticUse::WRITTEN;
        }
    }

    /// Pushes a loop. The declarations above `mark` go into a block with it.
    pub fn push_loop(&mut self, kind: LoopKind, parts: [NodeId; 4], span: Span, mark: usize) {
        let has_declarations = self.mark() > mark;
        self.push_statement(Op::Loop(kind), span, &parts);
        if has_declarations {
            let block = self.collect(Op::Block, Type::VOID, span, mark);
            self.stack.push(block);
        }
    }
}
