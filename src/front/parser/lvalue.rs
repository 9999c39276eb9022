//! What may be written, and what may be read.

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Direction, Holds, Kind, NodeId, Op, Qualifiers, StaticUse, Storage,
    StructKind, VariableId,
};

impl Parser<'_> {
    /// Checks that `node` can be assigned to, and records that it is.
    pub(super) fn write_to(&mut self, node: NodeId) -> Result<()> {
        let span = self.shader.span(node);
        let mut part = node;
        let variable = loop {
            let op = self.shader.op(part);
            match op {
                Op::Symbol(variable) => break variable,
                Op::Swizzle(swizzle) => forbid(
                    swizzle.repeats(),
                    span,
                    "a swizzle that repeats a component cannot be assigned to",
                )?,
                Op::Index => self.check_output_vertex(part)?,
                Op::Field(_) => {
                    forbid(
                        self.own_memory_qualifiers(part).contains(Qualifiers::READONLY),
                        span,
                        "this member is `readonly`",
                    )?;
                    if self.shader.ty(self.shader.children(part)[0]).is_reference() {
                        return Ok(());
                    }
                }
                _ => return Err(Diagnostic::error(span, "this cannot be assigned to")),
            }
            part = self.shader.children(part)[0];
        };
        if let Some(what) = self.why_read_only(variable) {
            let error = Diagnostic::error(span, format!("cannot assign to {what}"));
            return Err(error.with_label(self.shader[variable].span, "declared here"));
        }
        let is_opaque = self.shader.types.holds(self.shader.ty(node)).contains(Holds::OPAQUE);
        forbid(is_opaque, span, "a sampler, image or atomic counter cannot be assigned to")?;
        if !self.is_snippet() {
            self.shader[variable].static_use |= StaticUse::WRITTEN;
        }
        Ok(())
    }

    #[inline]
    fn why_read_only(&self, id: VariableId) -> Option<&'static str> {
        let variable = &self.shader[id];
        match variable.storage {
            _ if self.buffers.loop_indices.contains(&id) => {
                Some("a loop's index in its body (ESSL 1.00, Appendix A)")
            }
            // This is valid GLSL, but some drivers crash on it.
            Storage::Parameter(_) if self.preprocessor.options.harden && self.holds_opaque(id) => {
                Some("a parameter that holds a sampler or image, in an untrusted shader")
            }
            _ if !variable.is_read_only() => None,
            Storage::In => Some("an input"),
            Storage::Uniform => Some("a uniform"),
            _ if variable.qualifiers.contains(Qualifiers::CONST) => Some("a constant"),
            _ => Some("what is `readonly`"),
        }
    }

    fn holds_opaque(&self, variable: VariableId) -> bool {
        self.shader.types.holds(self.shader[variable].ty).contains(Holds::OPAQUE)
    }

    /// A tessellation control invocation may write only its own vertex.
    fn check_output_vertex(&self, element: NodeId) -> Result<()> {
        if self.dialect().stage != Stage::TessControl {
            return Ok(());
        }
        let [base, index] = self.shader.operands(element);
        let is_per_vertex = self.shader.symbol(base).is_some_and(|it| {
            self.shader[it].storage == Storage::Out
                && self.shader[it].is_per_vertex(self.dialect().stage)
        });
        let is_own = self
            .shader
            .symbol(index)
            .is_some_and(|it| self.shader[it].builtin == Some(BuiltinVariable::InvocationID));
        forbid(
            is_per_vertex && !is_own,
            self.shader.span(index),
            "a per-vertex output is written only at `gl_InvocationID`",
        )
    }

    /// The memory qualifiers that `node` itself brings: a variable's, or a member's and those of
    /// its referent.
    fn own_memory_qualifiers(&self, node: NodeId) -> Qualifiers {
        Qualifiers::MEMORY
            & match self.shader.op(node) {
                Op::Symbol(variable) => self.shader[variable].qualifiers,
                Op::Field(index) => {
                    let Some(id) = self.shader.ty(self.shader.children(node)[0]).struct_id() else {
                        return Qualifiers::empty();
                    };
                    let own = self.shader[id].fields[index as usize].qualifiers;
                    if let StructKind::Referent(outer, _) = self.shader[id].kind {
                        own | outer
                    } else {
                        own
                    }
                }
                _ => Qualifiers::empty(),
            }
    }

    /// The memory qualifiers of what `node` names.
    pub(super) fn memory_qualifiers(&self, node: NodeId) -> Qualifiers {
        self.shader.selections(node).map(|part| self.own_memory_qualifiers(part)).collect()
    }

    /// Reports each read of buffer memory that is `writeonly`. Only a finished tree says what is a
    /// read.
    pub(super) fn check_reads(&mut self) {
        if !self.defaults.has_write_only {
            return;
        }
        for field in self.shader.find(Kind::Field) {
            let shader = &*self.shader;
            let is_selected = |it: &NodeId| {
                shader.position(*it) == 0
                    && shader.parent(*it).is_some_and(|up| shader.op(up).is_selection())
            };
            let Some(whole) =
                [field].into_iter().chain(shader.ancestors(field)).find(|it| !is_selected(it))
            else {
                continue;
            };
            let Some(user) = shader.parent(whole) else { continue };
            let is_read = shader.direction(user, shader.position(whole)) != Direction::Out
                && shader.op(user) != Op::Length;
            if is_read
                && !shader.ty(whole).is_opaque()
                && self.memory_qualifiers(field).contains(Qualifiers::WRITEONLY)
            {
                self.report(Diagnostic::error(
                    self.shader.span(whole),
                    "cannot read what is `writeonly`",
                ));
            }
        }
    }
}
