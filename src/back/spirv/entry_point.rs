//! The entry point and its execution modes.

use spirv::{BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel, Op as Opcode};

use super::Emitter;
use super::module::Id;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{Builtin, BuiltinVariable, LayoutGroup, LayoutKey, Storage};

/// The mode that `key` sets in `layout(...) in;` or `layout(...) out;`, with its capability.
fn mode(key: LayoutKey, storage: Storage) -> Option<(Mode, Option<Capability>)> {
    use {Capability::*, LayoutKey::*};
    let mode = match key {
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
        PostDepthCoverage => {
            return Some((Mode::PostDepthCoverage, Some(SampleMaskPostDepthCoverage)));
        }
        PixelInterlockOrdered => {
            return Some((Mode::PixelInterlockOrderedEXT, Some(FragmentShaderPixelInterlockEXT)));
        }
        PixelInterlockUnordered => {
            return Some((Mode::PixelInterlockUnorderedEXT, Some(FragmentShaderPixelInterlockEXT)));
        }
        SampleInterlockOrdered => {
            return Some((Mode::SampleInterlockOrderedEXT, Some(FragmentShaderSampleInterlockEXT)));
        }
        SampleInterlockUnordered => {
            return Some((
                Mode::SampleInterlockUnorderedEXT,
                Some(FragmentShaderSampleInterlockEXT),
            ));
        }
        _ => return None,
    };
    Some((mode, None))
}

impl Emitter<'_> {
    pub(super) fn entry_point(&mut self, main: Id) {
        self.span = Span::NONE;
        let (model, capability) = match self.shader.stage() {
            Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
            Stage::TessControl => (ExecutionModel::TessellationControl, Capability::Tessellation),
            Stage::TessEvaluation => {
                (ExecutionModel::TessellationEvaluation, Capability::Tessellation)
            }
            Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
            Stage::Fragment => (ExecutionModel::Fragment, Capability::Shader),
            Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        };
        self.module.require(capability);
        self.module.entry_point.push_text(
            Opcode::EntryPoint,
            &[model as u32, main],
            "main",
            &self.module.interface,
        );
        let properties = &self.shader.properties;
        for (layout, storage) in
            [(&properties.input, Storage::In), (&properties.output, Storage::Out)]
        {
            layout.iter().for_each(|(key, number)| self.layout_mode(main, key, storage, number));
        }
        self.require_layouts();
        self.default_modes(main);
        if self.module.has(Capability::TransformFeedback) {
            self.mode(main, Mode::Xfb, &[]);
        }
    }

    fn mode(&mut self, main: Id, mode: Mode, operands: &[u32]) {
        self.module.entry_point.push_list(Opcode::ExecutionMode, [main, mode as u32], operands);
    }

    fn layout_mode(&mut self, main: Id, key: LayoutKey, storage: Storage, number: u32) {
        if let Some((mode, capability)) = mode(key, storage) {
            // OpenGL takes `max_vertices = 0`, and Vulkan does not.
            self.mode(
                main,
                mode,
                (key.group() == LayoutGroup::Number).then_some(number.max(1)).as_slice(),
            );
            capability.inspect(|&capability| self.module.require(capability));
        }
    }

    /// OpenGL lets another shader of the same stage state these, so the front end cannot ask for
    /// them.
    fn require_layouts(&mut self) {
        let input = &self.shader.properties.input;
        let output = &self.shader.properties.output;
        let missing = match self.shader.stage() {
            Stage::TessControl if !output.has(LayoutKey::Vertices) => {
                "`layout(vertices = ...) out;`"
            }
            Stage::TessEvaluation | Stage::Geometry
                if input.choice(LayoutGroup::Primitive).is_none() =>
            {
                "a `layout(...) in;` with its primitive"
            }
            Stage::Geometry
                if output.choice(LayoutGroup::Primitive).is_none()
                    || !output.has(LayoutKey::MaxVertices) =>
            {
                "a `layout(...) out;` with its primitive and `max_vertices`"
            }
            _ => return,
        };
        self.refuse(Span::NONE, format!("a {} shader needs {missing}", self.shader.stage()));
    }

    /// The modes that GLSL implies.
    fn default_modes(&mut self, main: Id) {
        use LayoutKey::*;
        let input = &self.shader.properties.input;
        match self.shader.stage() {
            Stage::Geometry if !input.has(Invocations) => self.mode(main, Mode::Invocations, &[1]),
            Stage::TessEvaluation => {
                for default in [EqualSpacing, Ccw]
                    .into_iter()
                    .filter(|key| input.choice(key.group()).is_none())
                {
                    self.layout_mode(main, default, Storage::In, 0);
                }
            }
            Stage::Fragment => self.fragment_modes(main),
            Stage::Compute => {
                self.mode(main, Mode::LocalSize, &self.shader.properties.work_group_size());
                if self.shader.properties.work_group_ids() != [None; 3] {
                    self.work_group_size();
                }
            }
            _ => {}
        }
    }

    fn fragment_modes(&mut self, main: Id) {
        let shader = self.shader;
        let input = &self.shader.properties.input;
        self.mode(main, Mode::OriginUpperLeft, &[]);
        if input.has(LayoutKey::PostDepthCoverage) && !input.has(LayoutKey::EarlyFragmentTests) {
            self.mode(main, Mode::EarlyFragmentTests, &[]);
        }
        if shader.may_contain(Builtin::BeginInvocationInterlockARB)
            && input.choice(LayoutGroup::Interlock).is_none()
        {
            self.layout_mode(main, LayoutKey::PixelInterlockOrdered, Storage::In, 0);
        }
        if self.find_builtin(BuiltIn::FragStencilRefEXT).is_some() {
            self.mode(main, Mode::StencilRefReplacingEXT, &[]);
        }
        if let Some(depth) = self
            .find_builtin(BuiltIn::FragDepth)
            .and(shader.find_builtin(BuiltinVariable::FragDepth))
        {
            self.mode(main, Mode::DepthReplacing, &[]);
            shader[depth]
                .layout
                .iter()
                .for_each(|(key, _)| self.layout_mode(main, key, Storage::Out, 0));
        }
    }
}
