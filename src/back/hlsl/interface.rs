//! The inputs and outputs: their structs, and how the code names them.
//!
//! They are members of `input`, `output`, `patch` and `primitive`, which are arrays in the stages
//! that see several vertices. A built-in that has another type in HLSL is a `static` variable,
//! which `main` fills or packs.

use std::ops::Range;

use super::Printer;
use super::distances::{MOST_DISTANCES, packed_distance};
use super::signature::{Port, Semantic, length_of};
use super::types::Lengths;
use crate::back::text::{Precedence, Usage};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, Known, NodeId, Qualifiers, Scalar, Storage, Type, VariableId};

/// The semantic of a built-in in a signature, and the shader model that has it.
fn system_value(builtin: BuiltinVariable) -> (&'static str, u16) {
    use BuiltinVariable::*;
    match builtin {
        ClipDistance => ("SV_ClipDistance", 50),
        CullDistance => ("SV_CullDistance", 50),
        Layer => ("SV_RenderTargetArrayIndex", 50),
        ViewportIndex => ("SV_ViewportArrayIndex", 50),
        PrimitiveID => ("SV_PrimitiveID", 50),
        PrimitiveShadingRateEXT => ("SV_ShadingRate", 64),
        CullPrimitiveEXT => ("SV_CullPrimitive", 65),
        FragDepth => ("SV_Depth", 50),
        SampleMask => ("SV_Coverage", 50),
        FragStencilRefARB => ("SV_StencilRef", 50),
        _ => ("SV_Position", 50),
    }
}

/// Whether the output is an array in GLSL and not in HLSL.
pub(super) fn is_packed(builtin: BuiltinVariable) -> bool {
    use BuiltinVariable::*;
    matches!(builtin, ClipDistance | CullDistance | SampleMask | TessLevelOuter | TessLevelInner)
}

impl Printer<'_> {
    pub(super) fn builtin_variable(&mut self, id: VariableId, node: NodeId, context: Precedence) {
        use BuiltinVariable::*;
        let shader = self.shader;
        let variable = &shader[id];
        let Some(builtin) = variable.builtin else { return };
        let span = shader.span(node);
        match (builtin, variable.known) {
            (WorkGroupSize, Known::Specialized(_)) => {
                self.call_with("uint3", |this| this.list(0..3, Self::work_group_axis));
            }
            (_, Known::Constant(values) | Known::Specialized(values)) => {
                self.constant(variable.ty, shader.values(values, variable.ty), context);
            }
            (In, _) => self.put("input"),
            (Out, _) => self.put("output"),
            (MeshVerticesEXT, _) => self.in_context("output"),
            (MeshPrimitivesEXT, _) => self.in_context("primitive"),
            (PrimitiveLineIndicesEXT | PrimitiveTriangleIndicesEXT, _) => {
                self.in_context("cf_2indices")
            }
            (SubgroupSize | SubgroupInvocationID, _) => {
                self.require_model(60, span, "wave operations");
                self.put(if builtin == SubgroupSize {
                    "WaveGetLaneCount()"
                } else {
                    "WaveGetLaneIndex()"
                });
            }
            (HelperInvocation, _) => self.is_helper_lane(node),
            (PatchVerticesIn, _) => self.patch_size(),
            (NumWorkGroups, _) if self.language.lacks_draw_parameters => {
                let message = "SDL does not tell a shader of HLSL its `gl_NumWorkGroups`";
                let error = Diagnostic::error(self.shader.span(node), message);
                self.fail(error.with_note("pass the numbers in a uniform"));
            }
            (NumWorkGroups, _) => {
                self.language.uses_draw_parameters = true;
                self.put("cf_2draw");
            }
            _ if variable.storage == Storage::In && self.can_be_read(builtin)
                || is_packed(builtin) =>
            {
                self.put(builtin.name());
            }
            _ if self.language.signatures.outputs.iter().any(|it| it.variable == Some(id)) => {
                self.put_all(&["output.", builtin.name()]);
            }
            _ => self.refuse(span, &format!("`{}` in {} shaders", builtin.name(), shader.stage())),
        }
    }

    pub(super) fn in_context(&mut self, name: &str) {
        self.language.needs_context = true;
        self.put(name);
    }

    /// Writes an input, an output or the payload that the user has declared.
    pub(super) fn interface_variable(&mut self, id: VariableId, node: NodeId) {
        let variable = &self.shader[id];
        if self.is_member_of_each_vertex(id) {
            return self.refuse_for_now(self.shader.span(node), "this array as a whole");
        }
        let name = self.symbols.variable(id);
        match variable.storage {
            Storage::Extended(_) => {
                self.language.needs_context |= self.shader.stage() == Stage::Mesh;
                self.symbol(name);
                return self.put(if variable.ty.is_struct() { "" } else { ".value" });
            }
            _ if variable.qualifiers.contains(Qualifiers::PATCH) => self.put("patch."),
            Storage::In => self.put("input."),
            _ => self.put("output."),
        }
        self.symbol(name);
    }

    /// Whether `id` is an array whose elements are members of those of `input` or `output`.
    #[inline]
    pub(super) fn is_member_of_each_vertex(&self, id: VariableId) -> bool {
        let variable = &self.shader[id];
        variable.builtin.is_none() && variable.is_per_vertex(self.shader.stage())
    }

    /// Writes the element `vertex` of such an array.
    pub(super) fn of_vertex(&mut self, id: VariableId, vertex: NodeId, node: NodeId) {
        let variable = &self.shader[id];
        self.language.usages.name(id);
        match self.shader.stage() {
            Stage::Fragment => {
                self.require_model(61, variable.span, "`pervertexEXT`");
                self.require_input_itself(node);
                self.put("GetAttributeAtVertex(input.");
                self.symbol(self.symbols.variable(id));
                return self.clause(", ", vertex, ")");
            }
            Stage::Mesh if variable.qualifiers.contains(Qualifiers::PER_PRIMITIVE) => {
                self.in_context("primitive");
            }
            Stage::Mesh => self.in_context("output"),
            _ => self.put(if variable.storage == Storage::In { "input" } else { "output" }),
        }
        self.clause("[", vertex, "].");
        self.symbol(self.symbols.variable(id));
    }

    /// Fails if `place` is a part of a copy of an input. Only the input can be interpolated again.
    pub(super) fn require_input_itself(&mut self, place: NodeId) {
        let shader = self.shader;
        if shader.root_variable(place).is_none_or(|id| shader[id].storage != Storage::In) {
            self.refuse_for_now(shader.span(place), "this for a matrix, an array or a struct");
        }
    }

    /// Whether a function other than `main` names one of `ports`.
    pub(super) fn is_named_outside_main(&self, ports: &[Port]) -> bool {
        let usages = &self.language.usages;
        let mut variables = ports.iter().filter_map(|port| port.variable);
        variables.any(|id| usages.has(id, Usage::OUTSIDE_MAIN))
    }

    /// Whether `input` is a copy that all functions see.
    pub(super) fn are_inputs_static(&self) -> bool {
        let sees_vertices = matches!(
            self.shader.stage(),
            Stage::TessControl | Stage::TessEvaluation | Stage::Geometry
        );
        sees_vertices || self.is_named_outside_main(&self.language.signatures.inputs)
    }

    pub(super) fn are_outputs_static(&self) -> bool {
        matches!(self.shader.stage(), Stage::TessControl | Stage::Geometry)
            || self.is_named_outside_main(&self.language.signatures.outputs)
            || self.has_packed_outputs()
    }

    pub(super) fn has_packed_outputs(&self) -> bool {
        self.language.signatures.outputs.iter().any(|port| {
            port.variable.is_some()
                && matches!(port.semantic, Semantic::Builtin(it) if is_packed(it))
        })
    }

    /// Defines the structs, and the `static` variables that stand for inputs and outputs.
    pub(super) fn interface(&mut self) -> Range<usize> {
        let start = self.out.len();
        let signatures = std::mem::take(&mut self.language.signatures);
        self.signature("Inputs", &signatures.inputs, Storage::In);
        self.signature("Outputs", &signatures.outputs, Storage::Out);
        self.signature("Primitive", &signatures.primitive, Storage::Out);
        if matches!(self.shader.stage(), Stage::TessControl | Stage::TessEvaluation) {
            self.section(|this| this.patch_struct(&signatures.patch));
        }
        self.language.signatures = signatures;
        self.section(Self::payload);
        self.section(Self::statics);
        if self.has_packed_outputs() {
            self.section(Self::pack_outputs);
        }
        start..self.out.len()
    }

    fn signature(&mut self, name: &str, ports: &[Port], storage: Storage) {
        if !ports.is_empty() {
            self.section(|this| {
                this.put_all(&["struct ", name, " {\n"]);
                ports.iter().for_each(|port| this.port(port, storage));
                this.put("};\n");
            });
        }
    }

    pub(super) fn port(&mut self, port: &Port, storage: Storage) {
        port.variable.into_iter().for_each(|id| self.mark_variable(id));
        self.put("    ");
        let is_exact = port.qualifiers.intersects(Qualifiers::PRECISE | Qualifiers::INVARIANT);
        if is_exact && storage == Storage::Out && self.shader.stage() != Stage::Mesh {
            self.put("precise ");
        }
        let span = port.variable.map_or(Span::NONE, |id| self.shader[id].span);
        self.at(span, |this| match port.semantic {
            Semantic::Builtin(builtin) => this.builtin_port(builtin, port),
            Semantic::Location(location) => this.located_port(port, location, storage),
        });
        self.put(";\n");
    }

    fn builtin_port(&mut self, builtin: BuiltinVariable, &Port { ty, length: count, .. }: &Port) {
        let (semantic, model) = system_value(builtin);
        let name = builtin.name();
        self.require_model(model, Span::NONE, &format!("`{name}`"));
        match builtin {
            BuiltinVariable::ClipDistance | BuiltinVariable::CullDistance => {
                self.distance_members(name, semantic, count);
            }
            _ => {
                self.type_name(if ty == Type::INT || ty.is_array() { Type::UINT } else { ty });
                self.put_all(&[" ", name, " : ", semantic]);
            }
        }
    }

    fn located_port(&mut self, port: &Port, location: u32, storage: Storage) {
        let stage = self.shader.stage();
        let is_color = (stage, storage) == (Stage::Fragment, Storage::Out);
        let element = self.shader.types.innermost(port.ty);
        if element.scalar().is_some_and(|it| it.bits() == 64 || it == Scalar::Bool) {
            let name = self.shader.type_name(element);
            self.refuse(Span::NONE, &format!("inputs or outputs of type `{name}`"));
        } else if is_color && location > 7 {
            self.refuse(Span::NONE, "more than eight render targets");
        }
        let has = |qualifiers: Qualifiers| port.qualifiers.intersects(qualifiers);
        if !is_color && (stage, storage) != (Stage::Vertex, Storage::In) && !has(Qualifiers::PATCH)
        {
            let is_flat =
                has(Qualifiers::FLAT | Qualifiers::PER_VERTEX | Qualifiers::PER_PRIMITIVE)
                    || element.is_integer();
            let keywords = [
                (is_flat, "nointerpolation "),
                (!is_flat && has(Qualifiers::NOPERSPECTIVE), "noperspective "),
                (!is_flat && has(Qualifiers::CENTROID), "centroid "),
                (!is_flat && has(Qualifiers::SAMPLE), "sample "),
            ];
            keywords.iter().filter(|it| it.0).for_each(|it| self.put(it.1));
        }
        if element.is_matrix() {
            self.put("row_major ");
        }
        match port.variable {
            Some(id) => self.declarator(port.ty, self.symbols.variable(id), Lengths::Default),
            None => {
                self.type_name(port.ty);
                self.put(&format!(" cf_2unused_{location}"));
            }
        }
        self.put(if is_color { " : SV_Target" } else { " : TEXCOORD" });
        self.number(location);
    }

    fn statics(&mut self) {
        let shader = self.shader;
        let stage = shader.stage();
        if self.are_inputs_static() {
            self.put("static Inputs input");
            self.vertex_dimension();
            self.put(";\n");
        }
        if stage == Stage::TessControl {
            self.put(&format!("static Outputs output[{}];\n", self.output_vertices()));
        } else if stage != Stage::Mesh && self.are_outputs_static() {
            self.put("static Outputs output;\n");
        }
        if matches!(stage, Stage::TessControl | Stage::TessEvaluation) {
            self.put("static Patch patch;\n");
        }
        for (builtin, id) in shader.builtins() {
            if self.is_static(builtin, id) {
                self.put("static ");
                self.type_name(shader[id].ty);
                self.put_all(&[" ", builtin.name()]);
                if shader[id].ty.is_array() {
                    self.put(&format!("[{}]", length_of(shader, shader[id].ty)));
                }
                self.put(";\n");
            }
        }
    }

    /// Defines the function that completes `output` and returns it.
    fn pack_outputs(&mut self) {
        self.put("Outputs cf_2finish() {\n");
        for port in self.language.signatures.outputs.clone() {
            match port.semantic {
                Semantic::Builtin(BuiltinVariable::SampleMask) => {
                    self.put("    output.gl_SampleMask = gl_SampleMask[0];\n");
                }
                Semantic::Builtin(builtin) if is_packed(builtin) => {
                    for index in 0..port.length.min(MOST_DISTANCES) {
                        let (name, packed) = (builtin.name(), packed_distance(builtin, index));
                        self.put(&format!("    output.{packed} = {name}[{index}];\n"));
                    }
                }
                _ => {}
            }
        }
        self.put("    return output;\n}\n");
    }
}
