//! Mesh shaders, and the task shaders that HLSL calls amplification shaders.

use super::Printer;
use super::entry_point::NEVER;
use super::types::Lengths;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::tree::{Builtin, LayoutKey, NodeId, Op, Shader, Storage, Type, VariableId};

impl Printer<'_> {
    /// Its name, and the indices of one primitive.
    pub(super) fn mesh_topology(&mut self) -> (&'static str, u32) {
        let layout = &self.shader.properties.output;
        if layout.has(LayoutKey::Points) {
            self.refuse(Span::NONE, "meshes of points");
        }
        if layout.has(LayoutKey::Lines) { ("line", 2) } else { ("triangle", 3) }
    }

    /// Writes the parameters for what a mesh shader writes and is given.
    pub(super) fn mesh_parameters(&mut self, is_of_main: bool) {
        let output = &self.shader.properties.output;
        let [vertices, primitives] = [LayoutKey::MaxVertices, LayoutKey::MaxPrimitives]
            .map(|key| output.get(key).unwrap_or(1).max(1));
        let (_, corners) = self.mesh_topology();
        let kind = |of_main: &'static str| if is_of_main { of_main } else { "inout" };
        self.put(&format!("{} Outputs output[{vertices}], ", kind("out vertices")));
        self.put(&format!("{} uint{corners} cf_2indices[{primitives}]", kind("out indices")));
        if !self.language.signatures.primitive.is_empty() {
            self.put(&format!(", {} Primitive primitive[{primitives}]", kind("out primitives")));
        }
        if self.payload_variable().is_some() {
            self.put(if is_of_main { ", in payload " } else { ", " });
            self.payload_declarator();
        }
    }

    pub(super) fn mesh_arguments(&mut self) {
        self.put("output, cf_2indices");
        if !self.language.signatures.primitive.is_empty() {
            self.put(", primitive");
        }
        if self.payload_variable().is_some() {
            self.put(", ");
            self.payload_name();
        }
    }

    pub(super) fn require_output_counts(&mut self) {
        let shader = self.shader;
        let [call] = shader.find(Builtin::SetMeshOutputsEXT)[..] else {
            let message = "Direct3D needs exactly one call of `SetMeshOutputsEXT` in a mesh shader";
            return self.fail(Diagnostic::error(Span::NONE, message));
        };
        if let Some(output) = output_without(shader, call) {
            let message = "Direct3D needs each invocation to call `SetMeshOutputsEXT` before it \
                           writes an output";
            let error = Diagnostic::error(shader.span(output), message);
            self.fail(error.with_label(shader.span(call), "the call is here"));
        }
    }

    /// Writes the statement `call`, and then the stores that DXC demands.
    pub(super) fn set_output_counts(&mut self, call: NodeId) {
        self.call("SetMeshOutputCounts", self.shader.children(call));
        self.put_all(&["; ", NEVER]);
        self.in_context("output[0] = (Outputs)0");
        if !self.language.signatures.primitive.is_empty() {
            self.put(", primitive[0] = (Primitive)0");
        }
    }

    /// HLSL dispatches in exactly one place, which is after the source's `main`.
    pub(super) fn task_entry_point(&mut self) {
        self.stage_attributes();
        self.head("main", "void");
        self.put("    cf_2main();\n");
        self.put("    DispatchMesh(cf_2groups.x, cf_2groups.y, cf_2groups.z, ");
        self.payload_name();
        self.put(");\n}\n");
    }

    pub(super) fn emit_mesh_tasks(&mut self, call: NodeId) {
        let shader = self.shader;
        let is_statement = shader.is_in_block(call);
        let is_in_main = shader.enclosing_function(call).is_some_and(|it| shader[it].is_main());
        if !is_statement || !is_in_main {
            let what = "`EmitMeshTasksEXT`, other than as a statement of `main`,";
            self.refuse_for_now(shader.span(call), what);
        }
        self.call("cf_2groups = uint3", shader.children(call));
        self.put("; return");
    }

    /// The variable that a task shader hands to its mesh shaders.
    pub(super) fn payload_variable(&self) -> Option<VariableId> {
        let mut globals = self.shader.globals().map(|(id, _)| id);
        globals.find(|&id| matches!(self.shader[id].storage, Storage::Extended(_)))
    }

    /// Writes the type and the name of the payload, which must be a struct.
    pub(super) fn payload_declarator(&mut self) {
        match self.payload_variable().map(|id| self.shader[id].ty).filter(|ty| ty.is_struct()) {
            Some(ty) => self.type_name(ty),
            None => self.put("Payload"),
        }
        self.put(" ");
        self.payload_name();
    }

    pub(super) fn payload_name(&mut self) {
        match self.payload_variable() {
            Some(id) => self.symbol(self.symbols.variable(id)),
            None => self.put("cf_2payload"),
        }
    }

    pub(super) fn payload(&mut self) {
        let is_task = self.shader.stage() == Stage::Task;
        let ty = self.payload_variable().map(|id| self.shader[id].ty);
        if let Some(ty) = ty.or(is_task.then_some(Type::UINT)).filter(|ty| !ty.is_struct()) {
            self.put("struct Payload {\n    ");
            self.type_name(ty);
            self.put(" value");
            self.dimensions(ty, Lengths::Default);
            self.put(";\n};\n");
        }
        if is_task {
            self.put("groupshared ");
            self.payload_declarator();
            self.put(";\nstatic uint3 cf_2groups;\n");
        }
    }
}

/// A use of an output, in the function of `call`, that comes before it or outside the branch that
/// holds it.
fn output_without(shader: &Shader, call: NodeId) -> Option<NodeId> {
    let is_plain_block = |block| shader.parent(block).is_some_and(|it| shader.op(it) == Op::Block);
    let branch =
        shader.ancestors(call).find(|&it| shader.op(it) == Op::Block && !is_plain_block(it))?;
    let body = shader.body(shader.enclosing_function(call)?)?;
    let mut is_set = false;
    shader.descendants(body).find(|&node| {
        is_set |= node == call;
        shader.symbol(node).is_some_and(|id| shader[id].storage == Storage::Out)
            && !(is_set && shader.ancestors(node).any(|it| it == branch))
    })
}
