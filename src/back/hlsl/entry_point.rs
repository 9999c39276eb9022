//! `main` in each stage: its attributes, its parameters, and what it does first and last.

use std::ops::Range;

use super::Printer;
use super::interface::{is_packed, packed_distance};
use super::signature::{Semantic, length_of};
use crate::back::text::Usage;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, FunctionId, Known, Layout, LayoutKey, NodeId, Op, Shader, Storage,
    VariableId,
};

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
        SampleID => ("uint", "SV_SampleIndex", 50),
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
fn chosen<T: Copy>(layout: &Layout, choices: &[(LayoutKey, T)]) -> Option<T> {
    choices.iter().find(|(key, _)| layout.has(*key)).map(|&(_, word)| word)
}

impl<'a> Printer<'a> {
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

    /// The tessellation evaluation shader of the program, which decides how a patch is cut.
    fn evaluation_shader(&self) -> Option<&'a Shader> {
        let [_, next] = self.language.neighbors;
        [Some(self.shader), next]
            .into_iter()
            .flatten()
            .find(|it| it.stage() == Stage::TessEvaluation)
    }

    fn domain(&self) -> &'static str {
        let choices = [(LayoutKey::Quads, "quad"), (LayoutKey::Isolines, "isoline")];
        self.evaluation_shader()
            .and_then(|it| chosen(&it.properties.input, &choices))
            .unwrap_or("tri")
    }

    /// The numbers of outer and inner levels of the domain.
    pub(super) fn level_counts(&self) -> [u32; 2] {
        match self.domain() {
            "tri" => [3, 1],
            "quad" => [4, 2],
            _ => [2, 0],
        }
    }

    pub(super) fn output_vertices(&self) -> u32 {
        self.shader.properties.output.get(LayoutKey::Vertices).unwrap_or(1)
    }

    /// The size of the input patch, if only the host knows it. HLSL needs it, so it is a macro.
    pub(super) fn guessed_patch_size(&self) -> Option<u32> {
        let [previous, _] = self.language.neighbors;
        match self.shader.stage() {
            Stage::TessControl => Some(self.output_vertices()),
            Stage::TessEvaluation if previous.is_none_or(|it| it.stage() != Stage::TessControl) => {
                Some(self.level_counts()[0])
            }
            _ => None,
        }
    }

    pub(super) fn patch_size(&mut self) {
        let [previous, _] = self.language.neighbors;
        match previous.and_then(|it| it.properties.output.get(LayoutKey::Vertices)) {
            Some(count) => self.number(count),
            None => self.put("CF_PATCH_VERTICES"),
        }
    }

    /// The keyword for the input primitive of a geometry shader, and its number of vertices.
    fn input_primitive(&self) -> (&'static str, u32) {
        let choices = [
            (LayoutKey::Points, ("point", 1)),
            (LayoutKey::Lines, ("line", 2)),
            (LayoutKey::LinesAdjacency, ("lineadj", 4)),
            (LayoutKey::TrianglesAdjacency, ("triangleadj", 6)),
        ];
        chosen(&self.shader.properties.input, &choices).unwrap_or(("triangle", 3))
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
                Stage::TessControl | Stage::Task => this.wrapped_main(body),
                _ => this.inlined_main(body),
            };
        });
        parts
    }

    fn inlined_main(&mut self, body: NodeId) -> [Range<usize>; 2] {
        let shader = self.shader;
        let start = self.out.len();
        let scope = self.symbols.enter_scope();
        self.language.usages.is_in_main = true;
        self.depth = 1;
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

    /// A hull shader has two entry points, and a task shader dispatches in one place.
    fn wrapped_main(&mut self, body: NodeId) -> [Range<usize>; 2] {
        let inner = self.section(|this| {
            this.put("void cf_2main() ");
            this.block(body);
            this.put("\n");
        });
        let outer = self.section(|this| {
            if this.shader.stage() == Stage::TessControl {
                this.patch_function();
            }
            this.stage_attributes();
            if this.shader.stage() == Stage::TessControl {
                this.head("main", "Outputs");
                this.put("    cf_2main();\n    return output[gl_InvocationID];\n}\n");
            } else {
                this.head("main", "void");
                this.put("    cf_2main();\n");
                this.put("    DispatchMesh(cf_2groups.x, cf_2groups.y, cf_2groups.z, ");
                this.payload_name();
                this.put(");\n}\n");
            }
        });
        [inner, outer]
    }

    fn patch_function(&mut self) {
        let shader = self.shader;
        if let Some(id) = shader.find_builtin(BuiltinVariable::InvocationID) {
            self.language.usages.name(id);
        }
        self.head("cf_2patch", "Patch");
        self.put("    cf_2main();\n");
        self.copy_levels(|packed, level| format!("    {packed} = {level};\n"));
        self.put("    return patch;\n}\n\n");
    }

    /// Writes what `copy` makes of each level in `patch`, and of the same in GLSL's array.
    fn copy_levels(&mut self, copy: impl Fn(&str, &str) -> String) {
        let arrays = [
            ("outer", BuiltinVariable::TessLevelOuter),
            ("inner", BuiltinVariable::TessLevelInner),
        ];
        for ((member, builtin), count) in arrays.into_iter().zip(self.level_counts()) {
            let id = self.shader.find_builtin(builtin);
            for index in (0..count)
                .filter(|_| id.is_some_and(|id| self.language.usages.has(id, Usage::NAMED)))
            {
                let packed = format!("patch.cf_2{member}[{index}]");
                self.out.push_str(&copy(&packed, &format!("{}[{index}]", builtin.name())));
            }
        }
    }

    fn returns_outputs(&self) -> bool {
        matches!(self.shader.stage(), Stage::Vertex | Stage::TessEvaluation | Stage::Fragment)
            && !self.language.signatures.outputs.is_empty()
    }

    fn finished_outputs(&self) -> &'static str {
        if self.has_packed_outputs() { "cf_2finish()" } else { "output" }
    }

    pub(super) fn return_outputs(&mut self) {
        match self.returns_outputs() {
            true => self.put_all(&["return ", self.finished_outputs(), ";"]),
            false => self.put("return;"),
        }
    }

    fn stage_attributes(&mut self) {
        let properties = &self.shader.properties;
        match self.shader.stage() {
            Stage::TessControl => self.hull_attributes(),
            Stage::TessEvaluation => self.put_all(&["[domain(\"", self.domain(), "\")]\n"]),
            Stage::Geometry => {
                let vertices = properties.output.get(LayoutKey::MaxVertices).unwrap_or(1);
                self.put(&format!("[maxvertexcount({})]\n", vertices.max(1)));
                if let Some(count) = properties.input.get(LayoutKey::Invocations) {
                    self.put(&format!("[instance({count})]\n"));
                }
            }
            Stage::Fragment if properties.input.has(LayoutKey::PostDepthCoverage) => {
                self.refuse(Span::NONE, "`post_depth_coverage`");
            }
            Stage::Fragment if properties.input.has(LayoutKey::EarlyFragmentTests) => {
                self.put("[earlydepthstencil]\n");
            }
            stage if stage.has_work_groups() => {
                if stage != Stage::Compute {
                    self.require_model(65, Span::NONE, "mesh and amplification shaders");
                }
                if stage == Stage::Mesh {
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
            _ => {}
        }
        if let Some(count) = self.guessed_patch_size() {
            let message = format!(
                "HLSL needs the number of vertices of a patch: it is taken to be {count}, unless the \
                 macro `CF_PATCH_VERTICES` is defined"
            );
            self.warn(Span::NONE, &message);
        }
    }

    fn hull_attributes(&mut self) {
        let Some(evaluation) = self.evaluation_shader() else {
            let message = "a hull shader states the domain and the spacing of the next stage";
            let note = "translate it together with its tessellation evaluation shader";
            return self.fail(Diagnostic::error(Span::NONE, message).with_note(note));
        };
        let layout = &evaluation.properties.input;
        let spacings = [
            (LayoutKey::FractionalEvenSpacing, "fractional_even"),
            (LayoutKey::FractionalOddSpacing, "fractional_odd"),
        ];
        let topologies = [
            (LayoutKey::PointMode, "point"),
            (LayoutKey::Isolines, "line"),
            (LayoutKey::Cw, "triangle_cw"),
        ];
        self.put(&format!(
            "[domain(\"{}\")]\n[partitioning(\"{}\")]\n[outputtopology(\"{}\")]\n\
             [outputcontrolpoints({})]\n[patchconstantfunc(\"cf_2patch\")]\n",
            self.domain(),
            chosen(layout, &spacings).unwrap_or("integer"),
            chosen(layout, &topologies).unwrap_or("triangle_ccw"),
            self.output_vertices(),
        ));
    }

    /// Its name, and the indices of one primitive.
    fn mesh_topology(&mut self) -> (&'static str, u32) {
        let layout = &self.shader.properties.output;
        if layout.has(LayoutKey::Points) {
            self.refuse(Span::NONE, "meshes of points");
        }
        if layout.has(LayoutKey::Lines) { ("line", 2) } else { ("triangle", 3) }
    }

    /// Writes an entry point up to the end of the statements that fill the inputs.
    fn head(&mut self, name: &str, result: &str) {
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
                parameters.push(self.generated_parameter(builtin, id, &generated, &mut statements));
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
        let parameter = format!("cf_2{}", &name["gl_".len()..]);
        // Direct3D's numbers leave out the first vertex and the first instance of the draw.
        let (target, value) = match builtin {
            BuiltinVariable::VertexIndex => ("", format!("{parameter} + cf_2draw.x")),
            BuiltinVariable::InstanceIndex => ("", format!("{parameter} + cf_2draw.y")),
            BuiltinVariable::SampleMaskIn => ("[0]", parameter.clone()),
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
                let count = port.length.min(length_of(self.shader, self.shader[id].ty)).min(8);
                let copy = |index| {
                    format!("    {name}[{index}] = input.{};\n", packed_distance(builtin, index))
                };
                (0..count).map(copy).collect()
            }
            (_, Some(_)) => format!("    {name} = input.{name};\n"),
            _ => String::new(),
        }
    }

    /// Writes the stream of a geometry shader, or what a mesh shader writes and is given.
    pub(super) fn context_parameters(&mut self, is_of_main: bool) {
        let output = &self.shader.properties.output;
        if self.shader.stage() == Stage::Geometry {
            let streams =
                [(LayoutKey::Points, "PointStream"), (LayoutKey::LineStrip, "LineStream")];
            let stream = chosen(output, &streams).unwrap_or("TriangleStream");
            return self.put_all(&["inout ", stream, "<Outputs> stream"]);
        }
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

    pub(super) fn context_arguments(&mut self) {
        if self.shader.stage() == Stage::Geometry {
            return self.put("stream");
        }
        self.put("output, cf_2indices");
        if !self.language.signatures.primitive.is_empty() {
            self.put(", primitive");
        }
        if self.payload_variable().is_some() {
            self.put(", ");
            self.payload_name();
        }
    }

    /// Writes a function of geometry, mesh or task shaders.
    pub(super) fn stage_function(&mut self, function: Builtin, call: NodeId) {
        let shader = self.shader;
        let arguments = shader.children(call);
        match function {
            Builtin::EmitStreamVertex | Builtin::EndStreamPrimitive
                if shader.integer(arguments[0]) != Some(0) =>
            {
                let message = "chamfer does not yet write several streams in HLSL";
                self.fail(Diagnostic::error(shader.span(call), message));
            }
            Builtin::EmitVertex | Builtin::EmitStreamVertex => {
                self.in_context("stream");
                self.put_all(&[".Append(", self.finished_outputs(), ")"]);
            }
            Builtin::EndPrimitive | Builtin::EndStreamPrimitive => {
                self.in_context("stream.RestartStrip()")
            }
            Builtin::SetMeshOutputsEXT => self.call("SetMeshOutputCounts", arguments),
            Builtin::EmitMeshTasksEXT => {
                let is_statement = shader.parent(call).is_some_and(|it| shader.op(it) == Op::Block);
                if !is_statement
                    || shader.enclosing_function(call).is_none_or(|it| !shader[it].is_main())
                {
                    let message =
                        "chamfer writes `EmitMeshTasksEXT` in HLSL only as a statement of `main`";
                    self.fail(Diagnostic::error(shader.span(call), message));
                }
                self.call("cf_2groups = uint3", arguments);
                self.put("; return");
            }
            _ => self.refuse_function(call),
        }
    }
}
