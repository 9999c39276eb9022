//! The inputs and outputs: their attributes, and the structs `Inputs` and `Outputs`.

use std::ops::Range;

use super::{Need, Printer};
use crate::back::text::{Precedence, Usage, is_sample_mask, port_type};
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Known, LayoutKey, NodeId, Qualifiers, Scalar, Storage, Value, Variable,
    VariableId,
};

/// The attribute of a built-in, and the version that has it on every platform.
pub(super) fn attribute(builtin: BuiltinVariable, stage: Stage) -> Option<(&'static str, u16)> {
    use BuiltinVariable::*;
    Some(match builtin {
        Position | FragCoord => ("position", 21),
        PointSize => ("point_size", 21),
        PointCoord => ("point_coord", 21),
        ClipDistance => ("clip_distance", 21),
        VertexIndex => ("vertex_id", 21),
        InstanceIndex => ("instance_id", 21),
        Layer => ("render_target_array_index", 21),
        ViewportIndex => ("viewport_array_index", 21),
        ViewIndex => ("amplification_id", 23),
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

/// The name and the attribute of the copy of a clip distance that a fragment function can read.
pub(super) fn clip_varying(plane: u32) -> [String; 2] {
    [format!("gl_ClipDistance_{plane}"), format!("user(clip{plane})")]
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
            (SamplePosition, _) => {
                self.needed(Need::SampleIndex, "get_sample_position(cf_2SampleID)")
            }
            // Metal has no groups of devices, and shades each pixel by itself.
            (DeviceIndex | ShadingRateEXT, _) => {
                self.constant(variable.ty, &[Value::Int(0)], context)
            }
            (FragSizeEXT | FragInvocationCountEXT, _) => {
                let ones = &[Value::Int(1); 2][..variable.ty.rows() as usize];
                self.constant(variable.ty, ones, context);
            }
            (PrimitiveShadingRateEXT, _) => {
                self.warn_of_shading_rate(shader.span(node));
                self.needed(Need::Variable(id), name);
            }
            _ if shader.stage() == Stage::Mesh && variable.storage == Storage::Out => {
                self.needed(Need::Variable(id), name);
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

    pub(super) fn warn_of_shading_rate(&mut self, span: Span) {
        self.warn(span, "MSL has no shading rate for a primitive, so each pixel is shaded");
    }

    /// How many clip distances a vertex function writes, or a fragment function reads.
    pub(super) fn clip_planes(&self, storage: Storage) -> u32 {
        let shader = self.shader;
        let is_used = |&id: &VariableId| match storage {
            Storage::In => {
                shader[id].storage == storage && self.language.usages.has(id, Usage::NAMED)
            }
            _ => self.language.outputs.contains(&id),
        };
        let distances = shader.find_builtin(BuiltinVariable::ClipDistance).filter(is_used);
        distances.and_then(|id| shader.types.array_length(shader[id].ty)).unwrap_or(0)
    }

    fn clip_varyings(&mut self, storage: Storage) {
        for plane in 0..self.clip_planes(storage) {
            let [name, attribute] = clip_varying(plane);
            self.put_all(&["    float ", &name, " [[", &attribute, "]];\n"]);
        }
    }

    /// Whether a position with these qualifiers must be the same in each shader that computes it.
    pub(super) fn is_exact(&self, qualifiers: Qualifiers) -> bool {
        qualifiers.intersects(Qualifiers::INVARIANT | Qualifiers::PRECISE)
            || self.shader.properties.invariant_all
    }

    /// Whether the code writes the built-in output straight into `out`. One that has another type
    /// there is a variable, which is copied as the entry point returns.
    pub(super) fn is_member_of_outputs(&self, variable: &Variable) -> bool {
        variable.storage == Storage::Out
            && port_type(variable) == variable.ty
            && !variable.ty.is_array()
            && !self.is_ignored(variable)
    }

    /// Whether `output` is only a variable. After early tests, a depth has no effect in GLSL, and
    /// is an error in MSL.
    pub(super) fn is_ignored(&self, output: &Variable) -> bool {
        output.builtin == Some(BuiltinVariable::FragDepth) && self.shader.properties.tests_early()
            || output.builtin == Some(BuiltinVariable::PrimitiveShadingRateEXT)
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
        let more = match builtin {
            BuiltinVariable::Position if self.is_exact(variable.qualifiers) => ", invariant",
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
    fn located_inputs(&self) -> Vec<VariableId> {
        let is_used = |&id: &VariableId| {
            self.shader[id].storage == Storage::In && self.language.usages.has(id, Usage::NAMED)
        };
        self.shader.globals().map(|(id, _)| id).filter(is_used).collect()
    }

    pub(super) fn has_inputs(&self) -> bool {
        !self.located_inputs().is_empty() || self.clip_planes(Storage::In) > 0
    }

    pub(super) fn has_outputs(&self) -> bool {
        self.shader.stage() == Stage::Vertex || self.returned_outputs().next().is_some()
    }

    /// Defines the structs that the entry point takes and returns.
    pub(super) fn interface(&mut self) -> Range<usize> {
        let shader = self.shader;
        let start = self.out.len();
        self.mesh_structs();
        if self.has_inputs() {
            self.put("\nstruct Inputs {\n");
            self.located_inputs().into_iter().for_each(|id| self.member(id));
            self.clip_varyings(Storage::In);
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
            self.clip_varyings(Storage::Out);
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
            let is_interpolant = this.language.interpolants.contains(&id);
            match is_interpolant {
                true => this.interpolant_type(variable),
                false => this.type_name(this.shader.types.innermost(port_type(variable))),
            }
            this.put(" ");
            this.global_name(id);
            match variable.builtin {
                Some(_) => this.builtin_attribute(variable),
                None => this.location_attribute(variable, is_interpolant),
            }
        });
        if let Some(length) = length {
            self.put(&format!(" [{length}]"));
        }
        self.put(";\n");
    }

    /// Reports what MSL cannot pass on as the input or output `variable` asks.
    pub(super) fn check_port(&mut self, variable: &Variable) {
        let has = |qualifier: Qualifiers| variable.qualifiers.contains(qualifier);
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
    }

    fn location_attribute(&mut self, variable: &Variable, is_interpolant: bool) {
        self.check_port(variable);
        let location = variable.layout.get(LayoutKey::Location).unwrap_or(0);
        let attribute = match (self.shader.stage(), variable.storage) {
            (Stage::Vertex, Storage::In) => {
                if location > 30 {
                    self.refuse(variable.span, "more than 31 vertex attributes");
                }
                format!("attribute({location})")
            }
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
            _ if is_interpolant => format!("user(locn{location})"),
            _ => format!("user(locn{location}){}", interpolation(variable)),
        };
        self.put_all(&[" [[", &attribute, "]]"]);
    }
}

fn interpolation(input: &Variable) -> &'static str {
    let has = |qualifier: Qualifiers| input.qualifiers.contains(qualifier);
    match (has(Qualifiers::SAMPLE), has(Qualifiers::CENTROID), has(Qualifiers::NOPERSPECTIVE)) {
        _ if has(Qualifiers::FLAT) || has(Qualifiers::PER_PRIMITIVE) || !input.ty.is_float() => {
            ", flat"
        }
        (true, _, false) => ", sample_perspective",
        (true, _, true) => ", sample_no_perspective",
        (_, true, false) => ", centroid_perspective",
        (_, true, true) => ", centroid_no_perspective",
        (_, _, true) => ", center_no_perspective",
        _ => "",
    }
}
