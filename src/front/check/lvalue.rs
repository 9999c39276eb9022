//! What may be written, and what may be read.

use super::payload::is_received;
use super::{Checker, error, forbid};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, Direction, Holds, Kind, LayoutKey, NodeId, Op, Qualifiers, StaticUse,
    Storage, StructKind, VariableId, whole_selection,
};

impl Checker<'_> {
    /// Checks that `node` can be assigned to, and records that it is.
    pub(super) fn write_to(&mut self, node: NodeId) -> Result<()> {
        let span = self.shader.span(node);
        let mut part = node;
        let variable = loop {
            match self.shader.op(part) {
                Op::Symbol(variable) => break variable,
                Op::Swizzle(swizzle) => {
                    let message = "a swizzle that repeats a component cannot be assigned to";
                    forbid(swizzle.repeats(), span, message)?;
                }
                Op::Index => self.check_output_vertex(part)?,
                Op::Field(_) => {
                    let is_read_only = self.own_qualifiers(part).contains(Qualifiers::READONLY);
                    forbid(is_read_only, span, "this member is `readonly`")?;
                    // What a reference points at can be written, even if the reference cannot.
                    if self.shader.ty(self.shader.children(part)[0]).is_reference() {
                        return Ok(());
                    }
                }
                _ => return Err(error(span, "this cannot be assigned to")),
            }
            part = self.shader.children(part)[0];
        };
        if let Some(what) = self.why_read_only(variable) {
            let error = Diagnostic::error(span, format!("cannot assign to {what}"));
            return Err(error.with_label(self.shader[variable].span, "declared here"));
        }
        let is_opaque = self.holds(self.shader.ty(node), Holds::OPAQUE);
        forbid(is_opaque, span, "a sampler, image or atomic counter cannot be assigned to")?;
        if !self.is_snippet {
            self.shader[variable].static_use |= StaticUse::WRITTEN;
        }
        Ok(())
    }

    #[inline]
    fn why_read_only(&self, id: VariableId) -> Option<&'static str> {
        let variable = &self.shader[id];
        if self.loop_indices.contains(&id) {
            return Some("a loop's index in its body (ESSL 1.00, Appendix A)");
        }
        // This is valid GLSL, but some drivers crash on it.
        let is_parameter = matches!(variable.storage, Storage::Parameter(_));
        if is_parameter && self.context.options.harden && self.holds(variable.ty, Holds::OPAQUE) {
            return Some("a parameter that holds a sampler or image, in an untrusted shader");
        }
        if let Storage::Extended(storage) = variable.storage
            && is_received(storage, self.stage())
        {
            return Some("what an earlier stage has handed over");
        }
        if variable.storage == Storage::Buffer && variable.layout.has(LayoutKey::ShaderRecord) {
            return Some("a shader record");
        }
        if !variable.is_read_only() {
            return None;
        }
        Some(match variable.storage {
            Storage::In => "an input",
            Storage::Uniform => "a uniform",
            _ if variable.qualifiers.contains(Qualifiers::CONST) => "a constant",
            _ => "what is `readonly`",
        })
    }

    /// A tessellation control invocation may write only its own vertex.
    fn check_output_vertex(&self, element: NodeId) -> Result<()> {
        if self.stage() != Stage::TessControl {
            return Ok(());
        }
        let [base, index] = self.shader.operands(element);
        let variable = |node: NodeId| self.shader.symbol(node).map(|id| &self.shader[id]);
        let is_per_vertex = variable(base).is_some_and(|array| {
            array.storage == Storage::Out && array.is_per_vertex(self.stage())
        });
        let is_own = variable(index)
            .is_some_and(|index| index.builtin == Some(BuiltinVariable::InvocationID));
        let message = "a per-vertex output is written only at `gl_InvocationID`";
        forbid(is_per_vertex && !is_own, self.shader.span(index), message)
    }

    /// The qualifiers that `node` itself brings: a variable's, or a member's and those of
    /// its `buffer_reference` block.
    pub(super) fn own_qualifiers(&self, node: NodeId) -> Qualifiers {
        let mut qualifiers = Qualifiers::empty();
        match self.shader.op(node) {
            Op::Symbol(variable) => qualifiers = self.shader[variable].qualifiers,
            Op::Field(index) => {
                let base = self.shader.children(node)[0];
                if let Some(id) = self.shader.ty(base).struct_id() {
                    qualifiers = self.shader[id].fields[index as usize].qualifiers;
                    if let StructKind::Referent(of_block, _) = self.shader[id].kind {
                        qualifiers |= of_block;
                    }
                }
            }
            _ => {}
        }
        qualifiers
    }

    /// The memory qualifiers of what `node` names.
    pub(super) fn memory_qualifiers(&self, node: NodeId) -> Qualifiers {
        let mut qualifiers = Qualifiers::empty();
        for part in self.shader.selections(node) {
            qualifiers |= self.own_qualifiers(part);
        }
        qualifiers & Qualifiers::MEMORY
    }

    /// Reports each read of buffer memory that is `writeonly`. Only a finished tree says what is a
    /// read.
    pub(super) fn check_reads(&mut self) {
        if !self.has_write_only {
            return;
        }
        let mut updated = Vec::new();
        for field in self.shader.find(Kind::Field) {
            let whole = whole_selection(self.shader, field);
            if self.shader.ty(whole).is_opaque()
                || !self.memory_qualifiers(field).contains(Qualifiers::WRITEONLY)
            {
                continue;
            }
            let Some(user) = self.shader.parent(whole) else { continue };
            let fault = || error(self.shader.span(whole), "cannot read what is `writeonly`");
            match self.shader.direction(user, self.shader.position(whole)) {
                _ if self.only_measures(user) => {}
                Direction::Out => {}
                Direction::In if !self.is_unchecked_by_glslang(user) => {
                    self.context.log.report(fault());
                }
                // `InOut` is `+=`, an atomic function or an `inout` argument.
                Direction::In | Direction::InOut => {
                    let checked = self.context.forgive_as_glslang(fault());
                    self.report_failure(checked);
                    updated.push(field);
                }
            }
        }
        for field in updated {
            self.make_readable(field);
        }
    }

    fn only_measures(&self, user: NodeId) -> bool {
        match self.shader.op(user) {
            Op::Builtin(overload) => overload.function() == Builtin::Length64,
            op => op == Op::Length,
        }
    }

    /// glslang lets a built-in function read what is `writeonly`.
    fn is_unchecked_by_glslang(&self, reader: NodeId) -> bool {
        matches!(self.shader.op(reader), Op::Builtin(_))
    }

    /// Takes `writeonly` off all that `node` selects from, since a driver may rely on it.
    fn make_readable(&mut self, node: NodeId) {
        let parts: Vec<NodeId> = self.shader.selections(node).collect();
        for part in parts {
            match (self.shader.op(part), self.shader.children(part)) {
                (Op::Symbol(variable), _) => {
                    self.shader[variable].qualifiers -= Qualifiers::WRITEONLY;
                }
                (Op::Field(index), &[base]) => {
                    let Some(id) = self.shader.ty(base).struct_id() else { continue };
                    self.shader.types.edit_struct(id, |block| {
                        block.fields[index as usize].qualifiers -= Qualifiers::WRITEONLY;
                        if let StructKind::Referent(of_block, _) = &mut block.kind {
                            *of_block -= Qualifiers::WRITEONLY;
                        }
                    });
                }
                _ => {}
            }
        }
    }
}
