//! The entry point and its execution modes.

use spirv::{BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel, Op as Opcode};

use super::Emitter;
use super::capability::{TWOFOLD, newer};
use super::module::Id;
use super::variable::Definition;
use super::version::{has_late_stage, has_nv_rays};
use crate::diagnostic::Span;
use crate::dialect::{Extension, Extensions, Stage, ray_stages};
use crate::tree::{
    Builtin, BuiltinVariable, HintKind, Known, Layout, LayoutGroup, LayoutKey, Shader, Storage,
};

fn execution_model(stage: Stage) -> (ExecutionModel, Capability) {
    match stage {
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::TessEvaluation => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        Stage::Task => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
        Stage::RayGen => (ExecutionModel::RayGenerationKHR, Capability::RayTracingKHR),
        Stage::AnyHit => (ExecutionModel::AnyHitKHR, Capability::RayTracingKHR),
        Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, Capability::RayTracingKHR),
        Stage::Miss => (ExecutionModel::MissKHR, Capability::RayTracingKHR),
        Stage::Intersection => (ExecutionModel::IntersectionKHR, Capability::RayTracingKHR),
        Stage::Callable => (ExecutionModel::CallableKHR, Capability::RayTracingKHR),
    }
}

/// The mode that `key` sets in `layout(...) in;` or `layout(...) out;`.
fn execution_mode(key: LayoutKey, storage: Storage) -> Option<Mode> {
    use LayoutKey::*;
    Some(match key {
        Points if storage == Storage::In => Mode::InputPoints,
        Points => Mode::OutputPoints,
        Lines if storage == Storage::Out => Mode::OutputLinesEXT,
        Triangles if storage == Storage::Out => Mode::OutputTrianglesEXT,
        MaxPrimitives => Mode::OutputPrimitivesEXT,
        DerivativeGroupQuads | DerivativeGroupQuadsNV => Mode::DerivativeGroupQuadsKHR,
        DerivativeGroupLinear | DerivativeGroupLinearNV => Mode::DerivativeGroupLinearKHR,
        QuadDerivatives => Mode::QuadDerivativesKHR,
        FullQuads => Mode::RequireFullQuadsKHR,
        NonCoherentColorRead => Mode::NonCoherentColorAttachmentReadEXT,
        NonCoherentDepthRead => Mode::NonCoherentDepthAttachmentReadEXT,
        NonCoherentStencilRead => Mode::NonCoherentStencilAttachmentReadEXT,
        Lines => Mode::InputLines,
        LinesAdjacency => Mode::InputLinesAdjacency,
        Triangles => Mode::Triangles,
        TrianglesAdjacency => Mode::InputTrianglesAdjacency,
        LineStrip => Mode::OutputLineStrip,
        TriangleStrip => Mode::OutputTriangleStrip,
        Vertices | MaxVertices => Mode::OutputVertices,
        Invocations => Mode::Invocations,
        Quads => Mode::Quads,
        Isolines => Mode::Isolines,
        EqualSpacing => Mode::SpacingEqual,
        FractionalEvenSpacing => Mode::SpacingFractionalEven,
        FractionalOddSpacing => Mode::SpacingFractionalOdd,
        Cw => Mode::VertexOrderCw,
        Ccw => Mode::VertexOrderCcw,
        PointMode => Mode::PointMode,
        EarlyFragmentTests => Mode::EarlyFragmentTests,
        DepthGreater => Mode::DepthGreater,
        DepthLess => Mode::DepthLess,
        DepthUnchanged => Mode::DepthUnchanged,
        PostDepthCoverage => Mode::PostDepthCoverage,
        PixelInterlockOrdered => Mode::PixelInterlockOrderedEXT,
        PixelInterlockUnordered => Mode::PixelInterlockUnorderedEXT,
        SampleInterlockOrdered => Mode::SampleInterlockOrderedEXT,
        SampleInterlockUnordered => Mode::SampleInterlockUnorderedEXT,
        _ => return None,
    })
}

fn capability(mode: Mode) -> Option<Capability> {
    match mode {
        Mode::DerivativeGroupQuadsKHR => Some(Capability::ComputeDerivativeGroupQuadsKHR),
        Mode::DerivativeGroupLinearKHR => Some(Capability::ComputeDerivativeGroupLinearKHR),
        Mode::QuadDerivativesKHR | Mode::RequireFullQuadsKHR => Some(Capability::QuadControlKHR),
        Mode::NonCoherentColorAttachmentReadEXT => Some(Capability::TileImageColorReadAccessEXT),
        Mode::NonCoherentDepthAttachmentReadEXT => Some(Capability::TileImageDepthReadAccessEXT),
        Mode::NonCoherentStencilAttachmentReadEXT => {
            Some(Capability::TileImageStencilReadAccessEXT)
        }
        Mode::Shader64BitIndexingEXT => Some(Capability::Shader64BitIndexingEXT),
        Mode::PostDepthCoverage => Some(Capability::SampleMaskPostDepthCoverage),
        Mode::PixelInterlockOrderedEXT | Mode::PixelInterlockUnorderedEXT => {
            Some(Capability::FragmentShaderPixelInterlockEXT)
        }
        Mode::SampleInterlockOrderedEXT | Mode::SampleInterlockUnorderedEXT => {
            Some(Capability::FragmentShaderSampleInterlockEXT)
        }
        _ => None,
    }
}

/// A layout that Vulkan needs and `shader` lacks. The front end cannot ask for these, because
/// OpenGL lets another shader of the same stage state them.
fn missing_layout(shader: &Shader) -> Option<&'static str> {
    let input = &shader.properties.input;
    let output = &shader.properties.output;
    let has_primitive = |layout: &Layout| layout.choice(LayoutGroup::Primitive).is_some();
    match shader.stage() {
        Stage::TessControl if !output.has(LayoutKey::Vertices) => {
            Some("`layout(vertices = ...) out;`")
        }
        Stage::TessEvaluation | Stage::Geometry if !has_primitive(input) => {
            Some("a `layout(...) in;` with its primitive")
        }
        Stage::Geometry if !has_primitive(output) || !output.has(LayoutKey::MaxVertices) => {
            Some("a `layout(...) out;` with its primitive and `max_vertices`")
        }
        Stage::Mesh
            if !has_primitive(output)
                || !output.has(LayoutKey::MaxVertices)
                || !output.has(LayoutKey::MaxPrimitives) =>
        {
            Some("a `layout(...) out;` with its primitive, `max_vertices` and `max_primitives`")
        }
        Stage::TessControl | Stage::TessEvaluation | Stage::Geometry | Stage::Mesh => None,
        Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::Task | ray_stages!() => None,
    }
}

impl Emitter<'_> {
    pub(super) fn entry_point(&mut self, main: Id) {
        let shader = self.shader;
        self.span = Span::NONE;
        let (model, capability) = execution_model(shader.stage());
        let is_nv = capability == Capability::RayTracingKHR && has_nv_rays(shader);
        self.module.require(if is_nv { Capability::RayTracingNV } else { capability });
        if has_late_stage(shader) {
            self.require_spirv_1_4(Span::NONE, &shader.stage().a_shader());
        }
        let head = [model as u32, main];
        let interface = &self.module.interface;
        self.module.entry_point.push_text(Opcode::EntryPoint, &head, self.entry_name, interface);

        self.layout_modes(main, &shader.properties.input, Storage::In);
        self.layout_modes(main, &shader.properties.output, Storage::Out);
        if let Some(missing) = missing_layout(shader) {
            self.reject(Span::NONE, &format!("a {} shader needs {missing}", shader.stage()));
        }
        self.implied_modes(main);
        if shader.dialect.extensions != Extensions::NONE {
            self.extension_modes(main);
        }
        if shader.properties.has_pragma("use_variable_pointers") {
            self.module.require(Capability::VariablePointers);
        }
        if self.module.has(Capability::TransformFeedback) {
            self.mode(main, Mode::Xfb, &[]);
        }
        for twofold in &TWOFOLD {
            if self.module.has(twofold.capability) {
                self.module.require_extension(twofold.extension_for(shader.dialect.extensions));
            }
        }
    }

    /// Writes the modes and capabilities that only shaders with extensions can have.
    fn extension_modes(&mut self, main: Id) {
        let shader = self.shader;
        let properties = &shader.properties;
        self.intrinsic_modes(main);
        let has_hint = |kind| shader.function_ids().any(|it| shader.function_has_hint(it, kind));
        if has_hint(HintKind::SubgroupUniformControlFlow) {
            self.module.require_extension("SPV_KHR_subgroup_uniform_control_flow");
            self.mode(main, Mode::SubgroupUniformControlFlowKHR, &[]);
        }
        if has_hint(HintKind::MaximallyReconverges) {
            self.module.require_extension("SPV_KHR_maximal_reconvergence");
            self.mode(main, Mode::MaximallyReconvergesKHR, &[]);
        }
        if has_hint(HintKind::Shader64BitIndexing) || properties.has_pragma("shader_64bit_indexing")
        {
            self.mode(main, Mode::Shader64BitIndexingEXT, &[]);
        }
        if properties.output.has(LayoutKey::PrimitiveCulling) {
            self.module.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
        // A constant has been folded by now, but the host's device must know what it means.
        let has_rays =
            self.module.has(Capability::RayTracingKHR) || self.module.has(Capability::RayQueryKHR);
        for (builtin, variable) in shader.builtins() {
            if shader[variable].known != Known::Nothing
                && (has_rays
                    || builtin != BuiltinVariable::RayFlagsSkipAABBEXT
                        && builtin != BuiltinVariable::RayFlagsSkipTrianglesEXT)
                && let Some(form) = builtin.spirv_form(&shader.dialect)
            {
                self.require_declared(form, shader[variable].span);
            }
        }
        if shader.dialect.extensions.contains(Extension::EXT_opacity_micromap_ray_query_mode) {
            self.opacity_micromap_mode(main);
        }
    }

    fn opacity_micromap_mode(&mut self, main: Id) {
        /// `OpacityMicromapIdKHR`, which the `spirv` crate does not have.
        const MODE: u32 = 6031;
        let variable = self.shader.find_builtin(BuiltinVariable::EnableOpacityMicromapEXT);
        let is_enabled = match variable.map(|it| self.definition(it, Shader::ROOT)) {
            Some(Definition::Constant(id)) => id,
            _ => self.boolean(false),
        };
        self.module.require_number(newer::OPACITY_MICROMAP_MODE);
        self.module.entry_point.push(Opcode::ExecutionModeId, &[main, MODE, is_enabled]);
    }

    fn mode(&mut self, main: Id, mode: Mode, operands: &[u32]) {
        self.module.entry_point.push_joined(Opcode::ExecutionMode, &[main, mode as u32], operands);
        if let Some(capability) = capability(mode) {
            self.module.require(capability);
        }
    }

    fn layout_modes(&mut self, main: Id, layout: &Layout, storage: Storage) {
        for (key, number) in layout.iter() {
            let Some(mode) = execution_mode(key, storage) else { continue };
            if key.group() == LayoutGroup::Number {
                // OpenGL accepts `max_vertices = 0`, and Vulkan does not.
                self.mode(main, mode, &[number.max(1)]);
            } else {
                self.mode(main, mode, &[]);
            }
        }
    }

    /// Writes the modes that GLSL implies, and SPIR-V must state.
    fn implied_modes(&mut self, main: Id) {
        let properties = &self.shader.properties;
        let input = &properties.input;
        match self.shader.stage() {
            Stage::Vertex | Stage::TessControl | ray_stages!() => {}
            Stage::TessEvaluation => {
                if input.choice(LayoutKey::EqualSpacing.group()).is_none() {
                    self.mode(main, Mode::SpacingEqual, &[]);
                }
                if input.choice(LayoutKey::Ccw.group()).is_none() {
                    self.mode(main, Mode::VertexOrderCcw, &[]);
                }
            }
            Stage::Geometry => {
                if !input.has(LayoutKey::Invocations) {
                    self.mode(main, Mode::Invocations, &[1]);
                }
            }
            Stage::Fragment => self.fragment_modes(main),
            Stage::Compute | Stage::Task | Stage::Mesh => {
                // This constant overrides the mode, so it is needed even if nothing reads it.
                if properties.work_group_ids().iter().any(Option::is_some) {
                    self.work_group_size();
                }
                match self.tables.work_group_size {
                    Some(sizes) => {
                        let head = [main, Mode::LocalSizeId as u32];
                        self.module.entry_point.push_joined(Opcode::ExecutionModeId, &head, &sizes);
                    }
                    None => self.mode(main, Mode::LocalSize, &properties.work_group_size()),
                }
            }
        }
    }

    fn fragment_modes(&mut self, main: Id) {
        let shader = self.shader;
        let input = &shader.properties.input;
        for mode in self.window_modes() {
            self.mode(main, mode, &[]);
        }
        if self.shader.properties.implies_early_tests() {
            self.mode(main, Mode::EarlyFragmentTests, &[]);
        }
        if shader.may_contain(Builtin::BeginInvocationInterlockARB)
            && input.choice(LayoutGroup::Interlock).is_none()
        {
            self.mode(main, Mode::PixelInterlockOrderedEXT, &[]);
        }
        if self.find_builtin(BuiltIn::FragStencilRefEXT).is_some() {
            self.mode(main, Mode::StencilRefReplacingEXT, &[]);
        }
        if self.find_builtin(BuiltIn::FragDepth).is_some()
            && let Some(depth) = shader.find_builtin(BuiltinVariable::FragDepth)
        {
            self.mode(main, Mode::DepthReplacing, &[]);
            self.layout_modes(main, &shader[depth].layout, Storage::Out);
        }
    }
}
