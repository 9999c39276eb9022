//! Geometry shaders.

use super::Printer;
use super::entry_point::{NEVER, chosen};
use crate::tree::{Builtin, LayoutKey, NodeId};

impl Printer<'_> {
    /// The keyword for the input primitive of a geometry shader, and its number of vertices.
    pub(super) fn input_primitive(&self) -> (&'static str, u32) {
        let choices = [
            (LayoutKey::Points, ("point", 1)),
            (LayoutKey::Lines, ("line", 2)),
            (LayoutKey::LinesAdjacency, ("lineadj", 4)),
            (LayoutKey::TrianglesAdjacency, ("triangleadj", 6)),
        ];
        chosen(&self.shader.properties.input, &choices).unwrap_or(("triangle", 3))
    }

    pub(super) fn geometry_attributes(&mut self) {
        let properties = &self.shader.properties;
        let vertices = properties.output.get(LayoutKey::MaxVertices).unwrap_or(1);
        self.put(&format!("[maxvertexcount({})]\n", vertices.max(1)));
        if let Some(count) = properties.input.get(LayoutKey::Invocations) {
            self.put(&format!("[instance({count})]\n"));
        }
    }

    pub(super) fn stream_parameter(&mut self) {
        let streams = [(LayoutKey::Points, "PointStream"), (LayoutKey::LineStrip, "LineStream")];
        let stream = chosen(&self.shader.properties.output, &streams).unwrap_or("TriangleStream");
        self.put_all(&["inout ", stream, "<Outputs> stream"]);
    }

    /// Gives a shader that emits nothing the store to its outputs that DXC demands.
    pub(super) fn emit_in_vain(&mut self) {
        let emits = [Builtin::EmitVertex.into(), Builtin::EmitStreamVertex.into()];
        let shader = self.shader;
        let mut emitters =
            shader.find_any(&emits).into_iter().filter_map(|it| shader.enclosing_function(it));
        // Only the functions that `main` reaches have been written, and so take the stream.
        let may_emit =
            emitters.any(|it| shader[it].is_main() || self.language.takes_context[it.index()]);
        if !self.is_for_fxc() && !may_emit {
            self.line(|this| this.put_all(&[NEVER, "stream.Append(output);"]));
        }
    }

    /// Writes a call that emits a vertex or ends a primitive.
    pub(super) fn stream_function(&mut self, function: Builtin, call: NodeId) {
        let shader = self.shader;
        if shader.children(call).first().is_some_and(|&it| shader.integer(it) != Some(0)) {
            self.refuse_for_now(shader.span(call), "several streams");
        }
        self.in_context("stream");
        if matches!(function, Builtin::EmitVertex | Builtin::EmitStreamVertex) {
            self.put_all(&[".Append(", self.finished_outputs(), ")"]);
        } else {
            self.put(".RestartStrip()");
        }
    }
}
