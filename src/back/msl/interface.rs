//! The inputs and outputs: their attributes, and the structs `Inputs` and `Outputs`.

use std::ops::Range;

use super::{Need, Printer};
use crate::back::text::{Precedence, Usage, is_sample_mask, port_type};
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Known, LayoutKey, NodeId, Qualifiers, Scalar, Storage, Variable, VariableId,
};

/// The attribute of a built-in, and the version that has it on every platform.
fn attribute(builtin: BuiltinVariable, stage: Stage) -> Option<(&'static str, u16)> {
    use BuiltinVariable::*;
    Some(match builtin {
        Position | FragCoord => ("position", 21),
        PointSize => ("point_size", 21),
        PointCoord => ("point_coord", 21),
        ClipDistance if stage == Stage::Vertex => ("clip_distance", 21),
        VertexIndex => ("vertex_id", 21),
        InstanceIndex => ("instance_id", 21),
        Layer => ("render_target_array_index", 21),
        ViewportIndex => ("viewport_array_index", 21),
        FragDepth => ("depth(any)", 21),
        FragStencilRefARB => ("stencil", 21),
        FrontFacing => ("front_facing", 21),
        PrimitiveID => ("primitive_id", 23),
        SampleID => ("sample_id", 21),
        SampleMask | SampleMaskIn => ("sample_mask", 21),
        BaryCoordEXT => ("barycentric_coord, center_perspective", 23),
        BaryCoordNoPerspEXT => ("barycentric_coord, center_no_perspective", 23),
        NumWorkGroups => ("threadgroups_per_grid", 21),
        WorkGroupID => ("threadgroup_position_in_grid", 21),
        LocalInvocationID => ("thread_position_in_threadgroup", 21),
        GlobalInvocationID => ("thread_position_in_grid", 21),
        LocalInvocationIndex => ("thread_index_in_threadgroup", 21),
        SubgroupSize if stage != Stage::Vertex => ("threads_per_simdgroup", 22),
        SubgroupInvocationID if stage != Stage::Vertex => ("thread_index_in_simdgroup", 22),
        NumSubgroups => ("simdgroups_per_threadgroup", 22),
        SubgroupID => ("simdgroup_index_in_threadgroup", 22),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn builtin_variable(&mut self, id: VariableId, node: NodeId, context: Precedence) {
        use BuiltinVariable::*;
        let shader = self.shader;
        let variable = &shader[id];
        let Some(builtin) = variable.builtin else { return };
        let name = builtin.name();
        match (builtin, variable.known) {
            (WorkGroupSize, Known::Specialized(_)) => {
                self.call_with("uint3", |this| this.list(0..3, Self::work_group_axis));
            }
            (_, Known::Constant(values) | Known::Specialized(values)) => {
                self.constant(variable.ty, shader.values(values, variable.ty), context);
            }
            (HelperInvocation, _) => self.is_helper_thread(node),
            (ViewIndex | SamplePosition, _) => {
                self.not_yet(shader.span(node), &format!("`{name}`"))
            }
            _ if attribute(builtin, shader.stage()).is_none() => {
                self.refuse(shader.span(node), &format!("`{name}` in {} shaders", shader.stage()));
            }
            _ if self.is_member_of_outputs(variable) => {
                self.needed(Need::Outputs, "out.");
                self.put(name);
            }
            _ => self.needed(Need::Variable(id), name),
        }
    }

    /// Whether the code writes the built-in output straight into `out`. One that has another type
    /// there is a variable, which is copied as the entry point returns.
    pub(super) fn is_member_of_outputs(&self, variable: &Variable) -> bool {
        variable.storage == Storage::Out
            && port_type(variable) == variable.ty
            && !variable.ty.is_array()
            && !self.is_ignored(variable)
    }

    pub(super) fn tests_early(&self) -> bool {
        let input = &self.shader.properties.input;
        input.has(LayoutKey::EarlyFragmentTests) || input.has(LayoutKey::PostDepthCoverage)
    }

    /// After early tests, a depth has no effect in GLSL, and is an error in MSL.
    pub(super) fn is_ignored(&self, output: &Variable) -> bool {
        output.builtin == Some(BuiltinVariable::FragDepth) && self.tests_early()
    }

    fn returned_outputs(&self) -> impl Iterator<Item = VariableId> {
        self.language.outputs.iter().copied().filter(|&id| !self.is_ignored(&self.shader[id]))
    }

    /// Writes the attribute of a built-in input or output.
    pub(super) fn builtin_attribute(&mut self, variable: &Variable) {
        let shader = self.shader;
        let Some(builtin) = variable.builtin else { return };
        let (attribute, version) = attribute(builtin, shader.stage()).unwrap_or_default();
        self.require_version(version, Span::NONE, &format!("`{}`", builtin.name()));
        let is_exact = variable.qualifiers.intersects(Qualifiers::INVARIANT | Qualifiers::PRECISE)
            || shader.properties.invariant_all;
        let more = match builtin {
            BuiltinVariable::Position if is_exact => ", invariant",
            BuiltinVariable::SampleMaskIn
                if shader.properties.input.has(LayoutKey::PostDepthCoverage) =>
            {
                self.require_version(23, Span::NONE, "`post_depth_coverage`");
                ", post_depth_coverage"
            }
            BuiltinVariable::BaryCoordNoPerspEXT if shader.uses(BuiltinVariable::BaryCoordEXT) => {
                self.refuse(
                    Span::NONE,
                    "barycentrics both with and without perspective in one shader",
                );
                ""
            }
            _ => "",
        };
        self.put_all(&[" [[", attribute, more, "]]"]);
    }

    /// The inputs with a location that the text names.
    pub(super) fn located_inputs(&self) -> Vec<VariableId> {
        let is_used = |&id: &VariableId| {
            self.shader[id].storage == Storage::In && self.language.usages.has(id, Usage::NAMED)
        };
        self.shader.globals().map(|(id, _)| id).filter(is_used).collect()
    }

    pub(super) fn has_outputs(&self) -> bool {
        self.shader.stage() == Stage::Vertex || self.returned_outputs().next().is_some()
    }

    /// Defines the structs that the entry point takes and returns.
    pub(super) fn interface(&mut self) -> Range<usize> {
        let shader = self.shader;
        let start = self.out.len();
        let inputs = self.located_inputs();
        if !inputs.is_empty() {
            self.put("\nstruct Inputs {\n");
            inputs.into_iter().for_each(|id| self.member(id));
            self.put("};\n");
        }
        if self.has_outputs() {
            self.put("\nstruct Outputs {\n");
            if shader.stage() == Stage::Vertex
                && shader.find_builtin(BuiltinVariable::Position).is_none()
            {
                self.put("    float4 gl_Position [[position]];\n");
            }
            Vec::from_iter(self.returned_outputs()).into_iter().for_each(|id| self.member(id));
            self.put("};\n");
        }
        if self.language.own_needs.contains(&Need::Sizes) {
            self.section(Self::sizes_struct);
        }
        start..self.out.len()
    }

    fn member(&mut self, id: VariableId) {
        let variable = &self.shader[id];
        let length =
            self.shader.types.array_length(variable.ty).filter(|_| !is_sample_mask(variable));
        self.mark_variable(id);
        self.put("    ");
        self.at(variable.span, |this| {
            this.type_name(this.shader.types.innermost(port_type(variable)));
            this.put(" ");
            this.global_name(id);
            match variable.builtin {
                Some(_) => this.builtin_attribute(variable),
                None => this.location_attribute(variable),
            }
        });
        if let Some(length) = length {
            self.put(&format!(" [{length}]"));
        }
        self.put(";\n");
    }

    fn location_attribute(&mut self, variable: &Variable) {
        let has = |qualifier: Qualifiers| variable.qualifiers.contains(qualifier);
        let location = variable.layout.get(LayoutKey::Location).unwrap_or(0);
        if has(Qualifiers::PER_VERTEX) {
            return self.refuse(variable.span, "`pervertexEXT`");
        } else if variable.ty.scalar().is_some_and(|it| it.bits() == 64 || it == Scalar::Bool) {
            let name = self.shader.type_name(variable.ty);
            return self.refuse(variable.span, &format!("inputs or outputs of type `{name}`"));
        }
        if has(Qualifiers::INVARIANT) && variable.storage == Storage::Out {
            self.warn(variable.span, "in MSL only `gl_Position` can be `invariant`");
        }
        self.warn_if_precise(variable.qualifiers, variable.span);
        let attribute = match (self.shader.stage(), variable.storage) {
            (Stage::Vertex, Storage::In) => format!("attribute({location})"),
            (Stage::Vertex, _) => format!("user(locn{location})"),
            (_, Storage::Out) => {
                if location > 7 {
                    self.refuse(variable.span, "more than eight colour attachments");
                }
                match variable.layout.get(LayoutKey::Index) {
                    Some(index) => format!("color({location}), index({index})"),
                    None => format!("color({location})"),
                }
            }
            _ => format!("user(locn{location}){}", interpolation(variable)),
        };
        self.put_all(&[" [[", &attribute, "]]"]);
    }
}

fn interpolation(input: &Variable) -> &'static str {
    let has = |qualifier: Qualifiers| input.qualifiers.contains(qualifier);
    match (has(Qualifiers::SAMPLE), has(Qualifiers::CENTROID), has(Qualifiers::NOPERSPECTIVE)) {
        _ if has(Qualifiers::FLAT) || !input.ty.is_float() => ", flat",
        (true, _, false) => ", sample_perspective",
        (true, _, true) => ", sample_no_perspective",
        (_, true, false) => ", centroid_perspective",
        (_, true, true) => ", centroid_no_perspective",
        (_, _, true) => ", center_no_perspective",
        _ => "",
    }
}
