//! `main`, with the inputs that the shader uses as its parameters, and the outputs as its result.
//!
//! Each input and output is a scalar or a vector by now. The outputs are members of `out`. An input
//! that another function names is copied to a private variable.

use std::ops::Range;

use smallvec::SmallVec;

use super::extension::Extensions;
use super::{Printer, Usage};
use crate::back::text::{Precedence, Spelling, is_sample_mask, port_type};
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, FunctionId, Kind, Known, LayoutKey, Namespace, NodeId, Op, Qualifiers, Scalar,
    Shader, Storage, Variable, VariableId,
};

/// The name of a built-in input or output of `stage`, if WGSL has it.
fn builtin_name(builtin: BuiltinVariable, stage: Stage) -> Option<&'static str> {
    use BuiltinVariable::*;
    Some(match builtin {
        Position | FragCoord => "position",
        ClipDistance if stage == Stage::Vertex => "clip_distances",
        VertexIndex => "vertex_index",
        InstanceIndex => "instance_index",
        ViewIndex => "view_index",
        FragDepth => "frag_depth",
        FrontFacing => "front_facing",
        PrimitiveID => "primitive_index",
        SampleID => "sample_index",
        SampleMask | SampleMaskIn => "sample_mask",
        BaryCoordEXT => "barycentric",
        BaryCoordNoPerspEXT => "barycentric_no_perspective",
        NumWorkGroups => "num_workgroups",
        WorkGroupID => "workgroup_id",
        LocalInvocationID => "local_invocation_id",
        GlobalInvocationID => "global_invocation_id",
        LocalInvocationIndex => "local_invocation_index",
        SubgroupSize => "subgroup_size",
        SubgroupInvocationID => "subgroup_invocation_id",
        NumSubgroups => "num_subgroups",
        SubgroupID => "subgroup_id",
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn check_properties(&mut self, main: FunctionId) {
        let shader = self.shader;
        for (key, _) in shader.properties.input.iter() {
            if matches!(key, LayoutKey::EarlyFragmentTests | LayoutKey::PostDepthCoverage) {
                self.refuse(shader[main].span, &format!("`{}`", key.name()));
            }
        }
    }

    pub(super) fn builtin_variable(&mut self, id: VariableId, node: NodeId, context: Precedence) {
        let shader = self.shader;
        let variable = &shader[id];
        let Some(builtin) = variable.builtin else { return };
        match variable.known {
            Known::Specialized(_) if builtin == BuiltinVariable::WorkGroupSize => {
                self.call_with("vec3u", |this| this.list(0..3, Self::work_group_axis));
            }
            Known::Constant(values) | Known::Specialized(values) => {
                self.constant(variable.ty, shader.values(values, variable.ty), context);
            }
            Known::Nothing if builtin_name(builtin, shader.stage()).is_none() => {
                let what = format!("`{}` in {} shaders", builtin.name(), shader.stage());
                self.refuse(shader.span(node), &what);
            }
            Known::Nothing => {
                if variable.storage == Storage::Out && !is_sample_mask(variable) {
                    self.put("out.");
                }
                self.put(builtin.name());
            }
        }
    }

    fn has_outputs(&self) -> bool {
        self.shader.stage() == Stage::Vertex || !self.language.outputs.is_empty()
    }

    fn are_outputs_global(&self) -> bool {
        self.language.outputs.iter().any(|&id| self.language.usages.has(id, Usage::OUTSIDE_MAIN))
    }

    /// The inputs that have `usage`.
    fn inputs(&self, usage: Usage) -> SmallVec<[VariableId; 16]> {
        let shader = self.shader;
        let mut inputs = SmallVec::new();
        shader.builtins().map(|(_, id)| id).chain(shader.globals().map(|(id, _)| id)).for_each(
            |id| {
                if self.language.usages.has(id, usage)
                    && shader[id].storage == Storage::In
                    && shader[id].known == Known::Nothing
                {
                    inputs.push(id);
                }
            },
        );
        inputs
    }

    /// Returns the head of `main` and the rest. The rest is written first, to find the inputs.
    pub(super) fn entry_point(&mut self, body: NodeId) -> [Range<usize>; 2] {
        let shader = self.shader;
        let start = self.out.len();
        let scope = self.symbols.enter_scope();
        self.depth = 1;
        self.statements(shader.children(body));
        if self.has_outputs() && !shader.always_ends_in(body, |op| op == Op::Return) {
            self.line(Self::return_outputs);
        }
        self.put("}\n");
        self.symbols.leave_scope(scope);
        let rest = start..self.out.len();
        let head = self.section(Self::head_of_main);
        self.depth = 0;
        [head, rest]
    }

    pub(super) fn return_outputs(&mut self) {
        if self.language.outputs.iter().any(|&id| is_sample_mask(&self.shader[id])) {
            self.put("out.gl_SampleMask = u32(gl_SampleMask[0]); ");
        }
        self.put(if self.has_outputs() { "return out;" } else { "return;" });
    }

    fn head_of_main(&mut self) {
        let shader = self.shader;
        self.mark_main();
        match shader.stage() {
            Stage::Vertex => self.put("@vertex\n"),
            Stage::Fragment => self.put("@fragment\n"),
            _ => {
                self.put("@compute @workgroup_size(");
                self.list(0..3, |this, axis| match shader.properties.work_group_ids()[axis] {
                    Some(_) => this.work_group_axis(axis),
                    None => this.number(shader.properties.work_group_size()[axis]),
                });
                self.put(")\n");
            }
        }
        let inputs = self.inputs(Usage::NAMED);
        let has_lines = inputs.len() > usize::from(!self.has_marks);
        let mut copies = Vec::new();
        self.put("fn main(");
        for &id in &inputs {
            if has_lines {
                self.put("\n    ");
            }
            self.mark_variable(id);
            copies.extend(self.input_parameter(id).map(|parameter| (id, parameter)));
            if has_lines {
                self.put(",");
            }
        }
        self.put(if has_lines { "\n)" } else { ")" });
        self.put(if self.has_outputs() { " -> Outputs {\n" } else { " {\n" });
        if self.has_outputs() && !self.are_outputs_global() {
            self.put("    var out: Outputs;\n");
        }
        for (id, parameter) in copies {
            self.line(|this| this.copy_input(id, parameter));
        }
        for (id, declaration) in shader.globals() {
            if self.is_initialized_in_main(id, declaration)
                && self.language.usages.has(id, Usage::NAMED)
            {
                self.indent();
                self.symbol(self.symbols.variable(id));
                self.clause(" = ", shader.children(declaration)[0], ";\n");
            }
        }
    }

    /// Returns the name of the parameter, if it is not that of the input.
    fn input_parameter(&mut self, id: VariableId) -> Option<Spelling> {
        let shader = self.shader;
        let variable = &shader[id];
        let ty = port_type(variable);
        self.port_attributes(variable);
        let is_copied = ty != variable.ty || self.language.usages.has(id, Usage::OUTSIDE_MAIN);
        let parameter = is_copied.then(|| {
            let name = variable.builtin.map_or(&shader[variable.name], |builtin| builtin.name());
            self.symbols.with_suffix(shader, name, Namespace::Internal)
        });
        match parameter {
            Some(parameter) => {
                self.symbol(parameter);
                self.put(": ");
            }
            None => self.named("", id),
        }
        self.at(variable.span, |this| this.type_name(ty));
        parameter
    }

    fn copy_input(&mut self, id: VariableId, parameter: Spelling) {
        let variable = &self.shader[id];
        if !self.language.usages.has(id, Usage::OUTSIDE_MAIN) {
            self.put("let ");
        }
        match variable.builtin {
            Some(builtin) => self.put(builtin.name()),
            None => self.symbol(self.symbols.variable(id)),
        }
        self.put(" = ");
        if is_sample_mask(variable) {
            self.call_with("array", |this| this.call_with("i32", |this| this.symbol(parameter)));
        } else {
            self.converted_result(port_type(variable), variable.ty, |this| this.symbol(parameter));
        }
        self.put(";");
    }

    /// Declares the private variables that stand for inputs and outputs.
    pub(super) fn interface_globals(&mut self) {
        let shader = self.shader;
        let has_calls = shader.may_contain(Kind::Call);
        let mut variables =
            if has_calls { self.inputs(Usage::OUTSIDE_MAIN) } else { SmallVec::new() };
        let outputs = self.language.outputs.iter().copied();
        variables.extend(outputs.filter(|&id| is_sample_mask(&shader[id])));
        for id in variables {
            self.named("var<private> ", id);
            match is_sample_mask(&shader[id]) {
                true => self.put("array<i32, 1>"),
                false => self.type_name(shader[id].ty),
            }
            self.put(";\n");
        }
        if self.are_outputs_global() {
            self.put("var<private> out: Outputs;\n");
        }
    }

    pub(super) fn output_struct(&mut self) {
        let shader = self.shader;
        if !self.has_outputs() {
            return;
        }
        self.put("struct Outputs {\n");
        if shader.stage() == Stage::Vertex
            && shader.find_builtin(BuiltinVariable::Position).is_none()
        {
            self.put("    @builtin(position) gl_Position: vec4f,\n");
        }
        for position in 0..self.language.outputs.len() {
            let id = self.language.outputs[position];
            self.mark_variable(id);
            self.put("    ");
            self.port_attributes(&shader[id]);
            self.named("", id);
            self.at(shader[id].span, |this| this.type_name(port_type(&shader[id])));
            self.put(",\n");
        }
        self.put("}\n");
    }

    fn port_attributes(&mut self, variable: &Variable) {
        match variable.builtin {
            Some(builtin) => self.builtin_attributes(variable, builtin),
            None => self.location_attributes(variable),
        }
    }

    fn builtin_attributes(&mut self, variable: &Variable, builtin: BuiltinVariable) {
        use BuiltinVariable::*;
        let shader = self.shader;
        let name = builtin_name(builtin, shader.stage()).unwrap_or_default();
        self.put_all(&["@builtin(", name, ") "]);
        let is_exact = variable.qualifiers.intersects(Qualifiers::INVARIANT | Qualifiers::PRECISE)
            || shader.properties.invariant_all;
        if builtin != Position {
            self.warn_if_precise(variable.qualifiers, variable.span);
        }
        match builtin {
            Position if is_exact => self.put("@invariant "),
            ClipDistance => self.enable(Extensions::CLIP_DISTANCES),
            PrimitiveID => self.enable(Extensions::PRIMITIVE_INDEX),
            ViewIndex => self.needs_wgpu(Span::NONE, "multiview"),
            BaryCoordEXT | BaryCoordNoPerspEXT => self.needs_wgpu(Span::NONE, "barycentrics"),
            SubgroupSize | SubgroupInvocationID | NumSubgroups | SubgroupID => {
                self.enable_subgroups(Shader::ROOT);
            }
            _ => {}
        }
    }

    fn location_attributes(&mut self, variable: &Variable) {
        let span = variable.span;
        let has = |qualifier: Qualifiers| variable.qualifiers.contains(qualifier);
        let element = self.shader.types.innermost(variable.ty);
        if !matches!(
            element.scalar(),
            Some(Scalar::Float | Scalar::Int | Scalar::Uint | Scalar::Float16)
        ) {
            let name = self.shader.type_name(element);
            self.refuse(span, &format!("inputs or outputs of type `{name}`"));
        }
        match variable.layout.get(LayoutKey::Location) {
            Some(location) => self.attribute("location", location),
            None => self.refuse(span, "inputs or outputs without a location"),
        }
        self.blend_source(variable);
        if has(Qualifiers::INVARIANT) && variable.storage == Storage::Out {
            self.warn(span, "in WGSL only `gl_Position` can be `invariant`");
        }
        if (self.shader.stage() == Stage::Vertex) != (variable.storage == Storage::Out) {
            return;
        }
        let kind = if has(Qualifiers::NOPERSPECTIVE) { "linear" } else { "perspective" };
        if has(Qualifiers::PER_VERTEX) {
            self.enable(Extensions::PER_VERTEX);
            self.needs_wgpu(span, "`pervertexEXT`");
            self.put("@interpolate(per_vertex) ");
        } else if has(Qualifiers::FLAT) || !variable.ty.is_float() {
            self.put("@interpolate(flat) ");
        } else if has(Qualifiers::SAMPLE) || has(Qualifiers::CENTROID) {
            let sampling = if has(Qualifiers::SAMPLE) { "sample" } else { "centroid" };
            self.put_all(&["@interpolate(", kind, ", ", sampling, ") "]);
        } else if has(Qualifiers::NOPERSPECTIVE) {
            self.put("@interpolate(linear) ");
        }
    }

    /// With dual-source blending, there are two outputs and each says which source it is.
    fn blend_source(&mut self, variable: &Variable) {
        let shader = self.shader;
        let source = |output: &Variable| output.layout.get(LayoutKey::Index).unwrap_or(0);
        if variable.storage != Storage::Out || shader.stage() != Stage::Fragment {
            return;
        }
        let colors = self.language.outputs.iter().filter(|&&id| shader[id].builtin.is_none());
        if colors.clone().all(|&id| source(&shader[id]) == 0) {
            return;
        }
        if colors.count() != 2 || variable.layout.get(LayoutKey::Location) != Some(0) {
            self.refuse(variable.span, "dual-source blending other than of two colours at 0");
        }
        self.enable(Extensions::DUAL_SOURCE_BLENDING);
        self.attribute("blend_src", source(variable));
    }
}
