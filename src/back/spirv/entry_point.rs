//! The entry point and its execution modes.

use spirv::{BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel, Op as Opcode};

use super::Emitter;
use super::module::Id;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{Builtin, BuiltinVariable, Layout, LayoutGroup, LayoutKey, Shader, Storage};

fn execution_model(stage: Stage) -> (ExecutionModel, Capability) {
    match stage {
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::TessEvaluation => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
    }
}

/// The mode that `key` sets in `layout(...) in;` or `layout(...) out;`.
fn execution_mode(key: LayoutKey, storage: Storage) -> Option<Mode> {
    use LayoutKey::*;
    Some(match key {
        Points if storage == Storage::In => Mode::InputPoints,
        Points => Mode::OutputPoints,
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
        Stage::TessControl | Stage::TessEvaluation | Stage::Geometry => None,
        Stage::Vertex | Stage::Fragment | Stage::Compute => None,
    }
}

impl Emitter<'_> {
    pub(super) fn entry_point(&mut self, main: Id) {
        let shader = self.shader;
        self.span = Span::NONE;
        let (model, capability) = execution_model(shader.stage());
        self.module.require(capability);
        let head = [model as u32, main];
        let interface = &self.module.interface;
        self.module.entry_point.push_text(Opcode::EntryPoint, &head, "main", interface);

        self.layout_modes(main, &shader.properties.input, Storage::In);
        self.layout_modes(main, &shader.properties.output, Storage::Out);
        if let Some(missing) = missing_layout(shader) {
            self.reject(Span::NONE, &format!("a {} shader needs {missing}", shader.stage()));
        }
        self.implied_modes(main);
        if self.module.has(Capability::TransformFeedback) {
            self.mode(main, Mode::Xfb, &[]);
        }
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
            Stage::Vertex | Stage::TessControl => {}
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
            Stage::Compute => {
                self.mode(main, Mode::LocalSize, &properties.work_group_size());
                // This constant overrides the mode, so it is needed even if nothing reads it.
                if properties.work_group_ids().iter().any(Option::is_some) {
                    self.work_group_size();
                }
            }
        }
    }

    fn fragment_modes(&mut self, main: Id) {
        let shader = self.shader;
        let input = &shader.properties.input;
        self.mode(main, Mode::OriginUpperLeft, &[]);
        if input.has(LayoutKey::PostDepthCoverage) && !input.has(LayoutKey::EarlyFragmentTests) {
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
