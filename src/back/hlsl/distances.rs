//! Clip and cull distances, which are arrays in GLSL, and one or two vectors in a signature.

use super::Printer;
use super::signature::length_of;
use crate::back::text::Precedence;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, NodeId, Op, Shader, Storage, has_side_effects};

/// What two registers hold.
pub(super) const MOST_DISTANCES: u32 = 8;

/// The component of a signature's member that holds the distance at `index`.
pub(super) fn packed_distance(builtin: BuiltinVariable, index: u32) -> String {
    let register = if index < 4 { "" } else { "1" };
    format!("{}{register}.{}", builtin.name(), ["x", "y", "z", "w"][index as usize % 4])
}

/// Which array of distances `node` selects from a vertex, if it does.
#[inline]
pub(super) fn distances_of_vertex(shader: &Shader, node: NodeId) -> Option<BuiltinVariable> {
    let (Op::Field(position), &[vertex]) = (shader.op(node), shader.children(node)) else {
        return None;
    };
    let builtin = shader.types.fields(shader.ty(vertex)).get(position as usize)?.builtin?;
    matches!(builtin, BuiltinVariable::ClipDistance | BuiltinVariable::CullDistance)
        .then_some(builtin)
}

impl Printer<'_> {
    /// Declares `count` distances in a signature, up to the last semicolon.
    pub(super) fn distance_members(&mut self, name: &str, semantic: &str, count: u32) {
        self.put(&format!("float{} {name} : {semantic}0", count.min(4)));
        if count > 4 {
            if matches!(self.shader.stage(), Stage::TessControl | Stage::TessEvaluation) {
                self.require_model(60, Span::NONE, "more than four distances in tessellation");
            }
            self.put(&format!(";\n    float{} {name}1 : {semantic}1", (count - 4).min(4)));
        }
    }

    /// Writes `element`, which is the likes of `gl_in[0].gl_ClipDistance[i]`.
    pub(super) fn distance_of_vertex(&mut self, builtin: BuiltinVariable, element: NodeId) {
        let shader = self.shader;
        let [array, index] = shader.operands(element);
        let [vertex] = shader.operands(array);
        let count = length_of(shader, shader.ty(array));
        let is_output =
            shader.root_variable(vertex).is_some_and(|it| shader[it].storage == Storage::Out);
        let member = |this: &mut Self, name: &str| {
            this.expression(vertex, Precedence::POSTFIX);
            this.put_all(&[".", name]);
        };
        if let Some(index) = shader.integer(index) {
            member(self, &packed_distance(builtin, index as u32));
        } else if count <= 4 {
            member(self, builtin.name());
            self.clause("[", index, "]");
        } else if is_output || has_side_effects(shader, vertex) {
            let what = "this computed index into more than four distances of a vertex";
            self.refuse_for_now(shader.span(element), what);
        } else {
            let rest = format!(
                "(float4 low, float{} high, int i) {{\n    \
                 float all[{count}] = {{low, high}};\n    return all[i];\n}}",
                (count - 4).min(4)
            );
            self.helper("distance", "float", &rest);
            self.put("(");
            member(self, builtin.name());
            self.put(", ");
            member(self, builtin.name());
            self.clause("1, ", index, ")");
        }
    }

    /// Writes `array`, which is all distances of a vertex. Only a copy to another vertex has the
    /// same type on both sides.
    pub(super) fn all_distances_of_vertex(&mut self, array: NodeId, context: Precedence) {
        let shader = self.shader;
        let is_copy = shader.parent(array).is_some_and(|user| {
            shader.op(user) == Op::Assign(None)
                && shader.children(user).iter().all(|&it| distances_of_vertex(shader, it).is_some())
        });
        if !is_copy || length_of(shader, shader.ty(array)) > 4 {
            self.refuse_for_now(shader.span(array), "the distances of a vertex as a whole");
        }
        self.common_expression(array, context);
    }
}
