//! `main` in each stage: its attributes, its parameters, and what it does first and last.

use std::ops::Range;

use super::Printer;
use super::distances::{MOST_DISTANCES, packed_distance};
use super::interface::is_packed;
use super::signature::{Semantic, length_of};
use crate::back::text::Usage;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, FunctionId, Known, Layout, LayoutKey, NodeId, Op, Storage, VariableId,
};

/// A condition that never holds, though DXC cannot know that. DXC demands a store to every
/// component of every output, but not that the store is run.
pub(super) const NEVER: &str = "if (WaveGetLaneCount() == 0u) ";

/// An input that the system generates, and that is a parameter of its own.
struct Generated {
    ty: &'static str,
    semantic: &'static str,
    /// The lowest shader model that has it.
    model: u16,
}

fn generated(builtin: BuiltinVariable, stage: Stage) -> Option<Generated> {
    use BuiltinVariable::*;
    let (ty, semantic, model) = match builtin {
        VertexIndex => ("uint", "SV_VertexID", 50),
        InstanceIndex => ("uint", "SV_InstanceID", 50),
        PrimitiveID | PrimitiveIDIn => ("uint", "SV_PrimitiveID", 50),
        InvocationID if stage == Stage::Geometry => ("uint", "SV_GSInstanceID", 50),
        InvocationID => ("uint", "SV_OutputControlPointID", 50),
        TessCoord => ("float3", "SV_DomainLocation", 50),
        FrontFacing => ("bool", "SV_IsFrontFace", 50),
        SampleID | SamplePosition => ("uint", "SV_SampleIndex", 50),
        SampleMaskIn => ("uint", "SV_Coverage", 50),
        ViewIndex => ("uint", "SV_ViewID", 61),
        BaryCoordEXT => ("float3", "SV_Barycentrics0", 61),
        BaryCoordNoPerspEXT => ("noperspective float3", "SV_Barycentrics1", 61),
        ShadingRateEXT => ("uint", "SV_ShadingRate", 64),
        WorkGroupID => ("uint3", "SV_GroupID", 50),
        LocalInvocationID => ("uint3", "SV_GroupThreadID", 50),
        GlobalInvocationID => ("uint3", "SV_DispatchThreadID", 50),
        LocalInvocationIndex => ("uint", "SV_GroupIndex", 50),
        _ => return None,
    };
    Some(Generated { ty, semantic, model })
}

/// The word for the first of `choices` that `layout` has.
pub(super) fn chosen<T: Copy>(layout: &Layout, choices: &[(LayoutKey, T)]) -> Option<T> {
    choices.iter().find(|(key, _)| layout.has(*key)).map(|&(_, word)| word)
}

impl Printer<'_> {
    /// Whether `main` can give the built-in input a value.
    pub(super) fn can_be_read(&self, builtin: BuiltinVariable) -> bool {
        builtin == BuiltinVariable::FragCoord
            || generated(builtin, self.shader.stage()).is_some()
            || self.is_in_signature(builtin)
    }

    fn is_in_signature(&self, builtin: BuiltinVariable) -> bool {
        self.language.signatures.inputs.iter().any(|it| it.semantic == Semantic::Builtin(builtin))
    }

    /// Whether the built-in `id` is a parameter of `main` under its own name.
    fn is_plain_parameter(&self, id: VariableId) -> bool {
        let ty = self.shader[id].ty;
        self.shader.stage() == Stage::Compute
            && !ty.is_array()
            && !self.language.usages.has(id, Usage::OUTSIDE_MAIN)
    }

    /// Whether the built-in `id` needs a `static` variable.
    pub(super) fn is_static(&self, builtin: BuiltinVariable, id: VariableId) -> bool {
        let variable = &self.shader[id];
        let is_input = variable.storage == Storage::In && self.can_be_read(builtin);
        self.language.usages.has(id, Usage::NAMED)
            && variable.known == Known::Nothing
            && (is_packed(builtin) || is_input && !self.is_plain_parameter(id))
    }

    /// Writes the dimension of `input`, in a stage that has one.
    pub(super) fn vertex_dimension(&mut self) {
        match self.shader.stage() {
            Stage::Geometry => self.put(&format!("[{}]", self.input_primitive().1)),
            Stage::TessControl | Stage::TessEvaluation => {
                self.put("[");
                self.patch_size();
                self.put("]");
            }
            _ => {}
        }
    }

    /// Returns the head of `main` and the rest. The rest is written first, to find the inputs.
    pub(super) fn at_main(&mut self, main: FunctionId, body: NodeId) -> [Range<usize>; 2] {
        let shader = self.shader;
        let mut parts = [0..0, 0..0];
        self.at(shader[main].span, |this| {
            parts = match shader.stage() {
                Stage::TessControl => this.wrapped_main(body, Self::hull_entry_points),
                Stage::Task => this.wrapped_main(body, Self::task_entry_point),
                _ => this.inlined_main(body),
            };
        });
        parts
    }

    /// The source's `main` is a function of its own, which `entry_points` call.
    fn wrapped_main(&mut self, body: NodeId, entry_points: fn(&mut Self)) -> [Range<usize>; 2] {
        let inner = self.section(|this| {
            this.mark_main();
            this.put("void cf_2main() ");
            this.block(body);
            this.put("\n");
        });
        [inner, self.section(entry_points)]
    }

    fn inlined_main(&mut self, body: NodeId) -> [Range<usize>; 2] {
        let shader = self.shader;
        let start = self.out.len();
        let scope = self.symbols.enter_scope();
        self.language.usages.is_in_main = true;
        self.depth = 1;
        match shader.stage() {
            Stage::Geometry => self.emit_in_vain(),
            Stage::Mesh => self.require_output_counts(),
            _ => {}
        }
        self.statements(shader.children(body));
        if self.returns_outputs() && !shader.always_ends_in(body, |op| op == Op::Return) {
            self.line(Self::return_outputs);
        }
        self.put("}\n");
        self.depth = 0;
        self.symbols.leave_scope(scope);
        let rest = start..self.out.len();
        let head = self.section(|this| {
            this.mark_main();
            this.stage_attributes();
            this.head("main", if this.returns_outputs() { "Outputs" } else { "void" });
            if this.returns_outputs() && !this.are_outputs_static() {
                this.put("    Outputs output = (Outputs)0;\n");
            }
        });
        [head, rest]
    }

    fn returns_outputs(&self) -> bool {
        matches!(self.shader.stage(), Stage::Vertex | Stage::TessEvaluation | Stage::Fragment)
            && !self.language.signatures.outputs.is_empty()
    }

    pub(super) fn finished_outputs(&self) -> &'static str {
        if self.has_packed_outputs() { "cf_2finish()" } else { "output" }
    }

    pub(super) fn return_outputs(&mut self) {
        match self.returns_outputs() {
            true => self.put_all(&["return ", self.finished_outputs(), ";"]),
            false => self.put("return;"),
        }
    }

    pub(super) fn stage_attributes(&mut self) {
        let has_late_mask = self.shader.properties.input.has(LayoutKey::PostDepthCoverage);
        match self.shader.stage() {
            Stage::TessControl => self.hull_attributes(),
            Stage::TessEvaluation => self.put_all(&["[domain(\"", self.domain(), "\")]\n"]),
            Stage::Geometry => self.geometry_attributes(),
            Stage::Fragment if has_late_mask && self.shader.uses(BuiltinVariable::SampleMaskIn) => {
                self.refuse(Span::NONE, "`gl_SampleMaskIn` with `post_depth_coverage`");
            }
            Stage::Fragment if self.shader.properties.tests_early() => {
                self.put("[earlydepthstencil]\n");
            }
            stage if stage.has_work_groups() => self.work_group_attributes(),
            _ => {}
        }
        if let Some(count) = self.guessed_patch_size() {
            let message = format!(
                "HLSL needs the number of vertices of a patch: it is taken to be {count}, unless \
                 the macro `CF_PATCH_VERTICES` is defined"
            );
            self.warn(Span::NONE, &message);
        }
    }

    fn work_group_attributes(&mut self) {
        let properties = &self.shader.properties;
        if self.shader.stage() != Stage::Compute {
            self.require_model(65, Span::NONE, "mesh and amplification shaders");
        }
        if self.shader.stage() == Stage::Mesh {
            let (topology, _) = self.mesh_topology();
            self.put_all(&["[outputtopology(\"", topology, "\")]\n"]);
        }
        self.put("[numthreads(");
        self.list(0..3, |this, axis| match properties.work_group_ids()[axis] {
            Some(number) => this.put(&format!("CF_CONSTANT_{number}")),
            None => this.number(properties.work_group_size()[axis]),
        });
        self.put(")]\n");
    }

    /// Writes the stream of a geometry shader, or what a mesh shader writes and is given.
    pub(super) fn context_parameters(&mut self, is_of_main: bool) {
        match self.shader.stage() {
            Stage::Geometry => self.stream_parameter(),
            _ => self.mesh_parameters(is_of_main),
        }
    }

    pub(super) fn context_arguments(&mut self) {
        match self.shader.stage() {
            Stage::Geometry => self.put("stream"),
            _ => self.mesh_arguments(),
        }
    }

    /// Writes an entry point up to the end of the statements that fill the inputs.
    pub(super) fn head(&mut self, name: &str, result: &str) {
        let shader = self.shader;
        let stage = shader.stage();
        let is_patch_function = name != "main";
        let mut parameters = Vec::new();
        let input = if self.are_inputs_static() { "cf_2input" } else { "input" };
        let size = self.captured(Self::patch_size);
        let (primitive, vertices) = self.input_primitive();
        match stage {
            Stage::TessControl => parameters.push(format!("InputPatch<Inputs, {size}> {input}")),
            Stage::TessEvaluation => {
                parameters.push("Patch cf_2patch".to_owned());
                parameters.push(format!("const OutputPatch<Inputs, {size}> {input}"));
            }
            Stage::Geometry => parameters.push(format!("{primitive} Inputs {input}[{vertices}]")),
            _ if self.language.signatures.inputs.is_empty() => {}
            _ => parameters.push(format!("Inputs {input}")),
        }
        let mut statements = self.captured(Self::copy_inputs);
        for (builtin, id) in shader.builtins() {
            if shader[id].storage != Storage::In || !self.language.usages.has(id, Usage::NAMED) {
                continue;
            }
            if is_patch_function && builtin == BuiltinVariable::InvocationID {
                statements += "    gl_InvocationID = -1;\n";
            } else if let Some(generated) =
                generated(builtin, stage).filter(|_| !self.is_in_signature(builtin))
            {
                let parameter = self.generated_parameter(builtin, id, &generated, &mut statements);
                // The position of a sample comes from its number.
                if !parameters.contains(&parameter) {
                    parameters.push(parameter);
                }
            } else {
                statements += &self.read_from_signature(builtin, id);
            }
        }
        if matches!(stage, Stage::Geometry | Stage::Mesh) {
            parameters.push(self.captured(|this| this.context_parameters(true)));
        }
        self.put_all(&[result, " ", name, "(", &parameters.join(", "), ") {\n", &statements]);
    }

    fn copy_inputs(&mut self) {
        match self.shader.stage() {
            Stage::TessControl | Stage::TessEvaluation => {
                self.put("    for (int cf_2vertex = 0; cf_2vertex < ");
                self.patch_size();
                self.put("; cf_2vertex++) input[cf_2vertex] = cf_2input[cf_2vertex];\n");
            }
            _ if self.are_inputs_static() => self.put("    input = cf_2input;\n"),
            _ => {}
        }
        if self.shader.stage() == Stage::TessEvaluation {
            self.put("    patch = cf_2patch;\n");
            self.copy_levels(|packed, level| format!("    {level} = {packed};\n"));
        }
    }

    /// Returns the parameter for `builtin`, and adds the statement that converts it, if any.
    fn generated_parameter(
        &mut self,
        builtin: BuiltinVariable,
        id: VariableId,
        &Generated { mut ty, semantic, model }: &Generated,
        statements: &mut String,
    ) -> String {
        let name = builtin.name();
        self.require_model(model, Span::NONE, &format!("`{name}`"));
        if self.is_plain_parameter(id) {
            return format!("{ty} {name} : {semantic}");
        }
        let parameter = match builtin {
            BuiltinVariable::SamplePosition => "cf_2SampleID".to_owned(),
            _ => format!("cf_2{}", &name["gl_".len()..]),
        };
        // Direct3D's numbers leave out the first vertex and the first instance of the draw.
        let (target, value) = match builtin {
            BuiltinVariable::VertexIndex | BuiltinVariable::InstanceIndex
                if self.language.lacks_draw_parameters =>
            {
                ("", parameter.clone())
            }
            BuiltinVariable::VertexIndex => ("", format!("{parameter} + cf_2draw.x")),
            BuiltinVariable::InstanceIndex => ("", format!("{parameter} + cf_2draw.y")),
            BuiltinVariable::SampleMaskIn => ("[0]", parameter.clone()),
            BuiltinVariable::SamplePosition => {
                ("", format!("GetRenderTargetSamplePosition({parameter}) + 0.5f"))
            }
            BuiltinVariable::TessCoord if self.domain() != "tri" => {
                ty = "float2";
                ("", format!("float3({parameter}, 0.0f)"))
            }
            _ => ("", parameter.clone()),
        };
        self.language.uses_draw_parameters |= value.contains("cf_2draw");
        *statements += &format!("    {name}{target} = {value};\n");
        format!("{ty} {parameter} : {semantic}")
    }

    /// The statements that fill the built-in `id` of a fragment shader from `input`.
    fn read_from_signature(&self, builtin: BuiltinVariable, id: VariableId) -> String {
        let name = builtin.name();
        let port = self
            .language
            .signatures
            .inputs
            .iter()
            .find(|it| it.semantic == Semantic::Builtin(builtin));
        match (builtin, port) {
            // HLSL has w where GLSL has its reciprocal.
            (BuiltinVariable::FragCoord, _) => {
                "    gl_FragCoord = float4(input.gl_Position.xyz, 1.0f / input.gl_Position.w);\n"
                    .to_owned()
            }
            (_, Some(port)) if is_packed(builtin) => {
                let count =
                    port.length.min(length_of(self.shader, self.shader[id].ty)).min(MOST_DISTANCES);
                let copy = |index| {
                    format!("    {name}[{index}] = input.{};\n", packed_distance(builtin, index))
                };
                (0..count).map(copy).collect()
            }
            (_, Some(_)) => format!("    {name} = input.{name};\n"),
            _ => String::new(),
        }
    }
}
