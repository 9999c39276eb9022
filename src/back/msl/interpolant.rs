//! The inputs that `interpolateAt*` reads. Each is an `interpolant`, which has no value until a
//! method says where.

use std::collections::BTreeSet;

use super::{Need, Printer};
use crate::back::text::Precedence;
use crate::target::builtins::INTERPOLATIONS;
use crate::tree::{
    Builtin, NodeId, Qualifiers, Scalar, Shader, Storage, Variable, VariableId, whole_selection,
};

/// A `flat` input is the same everywhere, and needs no method.
pub(super) fn interpolants(shader: &Shader) -> BTreeSet<VariableId> {
    let calls = INTERPOLATIONS.into_iter().flat_map(|function| shader.find(function));
    let inputs = calls.filter_map(|call| shader.root_variable(shader.children(call)[0]));
    let varies = |input: &Variable| {
        input.storage == Storage::In
            && input.builtin.is_none()
            && !input.qualifiers.contains(Qualifiers::FLAT)
    };
    inputs.filter(|&id| varies(&shader[id])).collect()
}

impl Printer<'_> {
    pub(super) fn interpolant_type(&mut self, input: &Variable) {
        self.require_version(23, input.span, "`interpolateAt*`");
        let is_linear = input.qualifiers.contains(Qualifiers::NOPERSPECTIVE);
        self.put("interpolant<");
        self.type_name(input.ty);
        self.put_all(&[", interpolation::", if is_linear { "no_" } else { "" }, "perspective>"]);
    }

    /// Writes `call` as its first argument. The input in that gets the method.
    pub(super) fn interpolation(&mut self, call: NodeId, context: Precedence) {
        let shader = self.shader;
        let [value] = shader.operands(call);
        let input = shader.root_variable(value).map(|id| &shader[id]);
        if input.is_none_or(|it| it.storage != Storage::In || it.builtin.is_some()) {
            self.refuse(shader.span(call), "way to interpolate this");
        }
        self.expression(value, context);
    }

    /// Writes what follows the name of the interpolant `input` at `node`.
    pub(super) fn interpolant_method(&mut self, input: &Variable, node: NodeId) {
        let shader = self.shader;
        let value = whole_selection(shader, node);
        let call = shader.parent(value).filter(|_| shader.position(value) == 0);
        let arguments = call.map_or(&[][..], |call| shader.children(call));
        self.put(".interpolate_at_");
        match (call.and_then(|call| shader.called_builtin(call)), arguments) {
            (Some(Builtin::InterpolateAtCentroid), _) => self.put("centroid("),
            (Some(Builtin::InterpolateAtSample), &[_, sample]) => {
                self.put("sample(");
                self.argument_of(sample, Scalar::Uint);
            }
            // Metal measures from the corner of the pixel.
            (Some(Builtin::InterpolateAtOffset), &[_, offset]) => {
                self.put("offset(0.5f + ");
                let ty = shader.ty(offset).with_scalar(Scalar::Float);
                self.operand_as(offset, ty, Precedence::PREFIX);
            }
            _ if input.qualifiers.contains(Qualifiers::SAMPLE) => {
                self.needed(Need::SampleIndex, "sample(cf_2SampleID");
            }
            _ if input.qualifiers.contains(Qualifiers::CENTROID) => self.put("centroid("),
            _ => self.put("center("),
        }
        self.put(")");
    }
}
