//! One shader: its tree and the tables that the tree refers to.

use std::ops::{Index, IndexMut};

use hashbrown::HashMap;

use super::node::Node;
use super::{
    Builtin, BuiltinVariable, ConstantId, Function, FunctionId, Hint, Key, Kind, Layout,
    LayoutGroup, LayoutKey, Name, Names, NodeId, Op, Precision, Qualifiers, Storage, Struct,
    StructId, Subtree, Type, Types, Value, Variable, VariableId,
};
use crate::diagnostic::{Diagnostic, Report, Sources, Span};
use crate::dialect::{Dialect, Limit, Limits, Stage, Version, ray_stages};

/// What a shader says of itself as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    /// `layout(...) in;`.
    pub input: Layout,
    /// `layout(...) out;`, but for `stream` and `xfb_buffer`, which each output has inherited.
    pub output: Layout,
    /// The stride of each transform feedback buffer that `layout(...) out;` gives one.
    pub feedback_strides: Vec<(u32, u32)>,
    /// `#pragma STDGL invariant(all)`.
    pub invariant_all: bool,
    /// The other pragmas, as tokens joined by spaces.
    pub pragmas: Vec<String>,
    /// The last default precision of `float` outside functions. It decides where no operand has a
    /// precision.
    pub float_precision: Precision,
    /// The same for `int`.
    pub int_precision: Precision,
    /// The planes of pixel local storage that the source declares. They stay when a pass replaces
    /// their variables.
    pub pixel_local_planes: Vec<PixelLocalPlane>,
    /// Whether `GL_EXT_YUV_target` is enabled in some part of the source.
    pub may_use_yuv: bool,
    /// An index or a size that is out of range at the defaults of the specialisation constants.
    pub(crate) index_past_default: Option<Span>,
    /// Whether a storage block states no packing, and so has that of the API.
    pub(crate) has_default_packing: bool,
}

/// A plane of `GL_ANGLE_shader_pixel_local_storage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PixelLocalPlane {
    /// Its number.
    pub binding: u32,
    /// One of [`FORMATS`](Self::FORMATS).
    pub format: LayoutKey,
    /// Whether the source lets overlapping fragments reach it in any order.
    pub noncoherent: bool,
}

impl PixelLocalPlane {
    /// The formats that a plane can have. Each takes four bytes.
    pub const FORMATS: [LayoutKey; 6] = {
        use LayoutKey::{R32f, R32i, R32ui, Rgba8, Rgba8i, Rgba8ui};
        [Rgba8, Rgba8i, Rgba8ui, R32f, R32i, R32ui]
    };
}

impl Properties {
    /// Whether the source has `#pragma name`.
    pub(crate) fn has_pragma(&self, name: &str) -> bool {
        self.pragmas.iter().any(|pragma| pragma == name)
    }

    /// Whether depth and stencil are tested before the shader runs, which `post_depth_coverage`
    /// implies.
    pub(crate) fn tests_early(&self) -> bool {
        self.input.has(LayoutKey::EarlyFragmentTests)
            || self.input.has(LayoutKey::PostDepthCoverage)
    }

    /// Whether it does so without saying `early_fragment_tests`.
    pub(crate) fn implies_early_tests(&self) -> bool {
        self.tests_early() && !self.input.has(LayoutKey::EarlyFragmentTests)
    }

    /// The size of a compute shader's work group, if nothing is specialised.
    pub fn work_group_size(&self) -> [u32; 3] {
        [LayoutKey::LocalSizeX, LayoutKey::LocalSizeY, LayoutKey::LocalSizeZ]
            .map(|key| self.input.get(key).unwrap_or(1))
    }

    /// For each axis of the work group, the `constant_id` by which the host can set its size.
    pub fn work_group_ids(&self) -> [Option<u32>; 3] {
        [LayoutKey::LocalSizeXId, LayoutKey::LocalSizeYId, LayoutKey::LocalSizeZId]
            .map(|key| self.input.get(key))
    }

    /// Which invocations of a work group are neighbours, if the shader says, in KHR's spelling.
    pub(crate) fn derivative_group(&self) -> Option<LayoutKey> {
        Some(match self.input.choice(LayoutGroup::DerivativeGroup)? {
            LayoutKey::DerivativeGroupQuadsNV => LayoutKey::DerivativeGroupQuads,
            LayoutKey::DerivativeGroupLinearNV => LayoutKey::DerivativeGroupLinear,
            key => key,
        })
    }
}

/// A typed tree with its symbols, types and constants. Ids index it: `shader[variable].ty`,
/// `&shader[name]`.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The language that the source is in. Passes may use more of GLSL than that; the target
    /// decides what is legal.
    pub dialect: Dialect,
    /// The limits that it was parsed under.
    pub limits: Limits,
    /// What it says of itself as a whole.
    pub properties: Properties,
    /// The text that spans point into.
    pub sources: Sources,
    /// What the front end and the passes have warned of.
    pub warnings: Vec<Diagnostic>,
    /// Its names.
    pub names: Names,
    /// Its arrays, structs and blocks.
    pub types: Types,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    /// The built-in variables that have been named so far.
    builtins: Vec<(BuiltinVariable, VariableId)>,
    values: Vec<Value>,
    /// The functions that snippets have made, by their text and holes, so that each is made once.
    pub(crate) helpers: HashMap<String, FunctionId>,
    /// The nodes that the parser has made, but no more than the source has bytes. It scales
    /// what passes may add.
    pub(crate) source_size: usize,
    pub(super) hints: HashMap<NodeId, Vec<Hint>>,
    pub(super) intrinsics: super::intrinsic::Intrinsics,
    pub(super) nodes: Vec<Node>,
    /// The children of all nodes.
    pub(super) links: Vec<NodeId>,
    /// For each [`Key`], the last node that was made with it.
    pub(super) latest: [NodeId; Key::COUNT],
    /// Each built-in function that a node was ever made to call.
    pub(super) called: Vec<Builtin>,
    /// The nodes that got their key later.
    pub(super) rekeyed: HashMap<Key, Vec<NodeId>>,
    /// How often a symbol has been handed out for a change, or a node has got another operation.
    pub(super) edits: usize,
}

/// The lengths of a shader's tables at some time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TableSizes {
    nodes: usize,
    variables: usize,
    functions: usize,
    structs: usize,
}

impl Default for Shader {
    fn default() -> Self {
        Self::new(Dialect::new(Stage::Vertex, Version::es(100)))
    }
}

impl Shader {
    /// The [`Op::Unit`] that everything hangs from.
    pub const ROOT: NodeId = NodeId(1);

    /// A shader with nothing in it.
    pub fn new(dialect: Dialect) -> Self {
        let mut shader = Self {
            dialect,
            limits: Limits::for_spec(dialect.spec),
            properties: Properties::default(),
            sources: Sources::default(),
            warnings: Vec::new(),
            names: Names::default(),
            types: Types::default(),
            variables: Vec::new(),
            functions: Vec::new(),
            builtins: Vec::new(),
            values: Vec::new(),
            helpers: HashMap::new(),
            source_size: 0,
            hints: HashMap::new(),
            intrinsics: Default::default(),
            nodes: Vec::new(),
            links: Vec::new(),
            latest: [NodeId::NONE; Key::COUNT],
            called: Vec::new(),
            rekeyed: HashMap::new(),
            edits: 0,
        };
        shader.clear();
        shader
    }

    /// Empties the shader, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.properties = Properties::default();
        self.sources.clear();
        self.warnings.clear();
        self.names.clear();
        self.types.clear();
        self.variables.clear();
        self.functions.clear();
        self.builtins.clear();
        self.values.clear();
        self.helpers.clear();
        self.source_size = 0;
        self.hints.clear();
        self.intrinsics.clear();
        self.nodes.clear();
        self.links.clear();
        self.latest[..Key::COUNT - Builtin::ALL.len()].fill(NodeId::NONE);
        // There are hundreds of built-in functions, and a shader calls few.
        for builtin in self.called.drain(..) {
            self.latest[Key::from(builtin).index()] = NodeId::NONE;
        }
        self.rekeyed.clear();
        self.edits = 0;
        self.add_node(Op::Empty, Type::VOID, Span::NONE, &[]);
        self.add_node(Op::Unit, Type::VOID, Span::NONE, &[]);
    }

    /// A number that grows with each new node or symbol, and each change of a symbol or an
    /// operation.
    #[inline]
    pub(crate) fn revision(&self) -> usize {
        self.edits + self.nodes.len() + self.variables.len() + self.functions.len()
    }

    /// Its stage.
    #[inline]
    pub fn stage(&self) -> Stage {
        self.dialect.stage
    }

    /// `diagnostic`, which points into this shader, ready to be shown.
    #[cold]
    pub fn report(&self, diagnostic: Diagnostic) -> Report {
        Report::new(&self.sources, [diagnostic])
    }

    /// Adds a variable to the table. It still needs a declaration in the tree.
    #[inline]
    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        let id = VariableId(self.variables.len() as u32);
        if let Some(builtin) = variable.builtin {
            self.builtins.push((builtin, id));
        }
        self.variables.push(variable);
        id
    }

    /// Adds a function to the table. It still needs a definition in the tree.
    pub fn add_function(&mut self, function: Function) -> FunctionId {
        self.functions.push(function);
        FunctionId(self.functions.len() as u32 - 1)
    }

    /// Every variable in the table, whether the tree still has it or not.
    pub fn variable_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = VariableId> + ExactSizeIterator + use<> {
        (0..self.variables.len() as u32).map(VariableId)
    }

    /// Every function in the table, whether the tree still has it or not.
    pub fn function_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = FunctionId> + ExactSizeIterator + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// Each variable that is declared outside functions, with its declaration, in order.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (VariableId, NodeId)> {
        self.children(Self::ROOT).iter().filter_map(|&node| match self.op(node) {
            Op::Declaration(variable) => Some((variable, node)),
            _ => None,
        })
    }

    /// Whether one of [`globals`](Self::globals) has an initialiser that is no constant expression.
    #[inline]
    pub(crate) fn is_computed(&self, (variable, declaration): (VariableId, NodeId)) -> bool {
        self.children(declaration).first().is_some_and(|&value| self.constant(value).is_none())
            && self[variable].storage == Storage::Global
            && self[variable].known == super::Known::Nothing
    }

    /// Each function that the tree defines, with its body.
    pub fn definitions(&self) -> impl DoubleEndedIterator<Item = (FunctionId, NodeId)> {
        self.children(Self::ROOT).iter().filter_map(|&node| match self.op(node) {
            Op::Function(function) => Some((function, self.children(node)[0])),
            _ => None,
        })
    }

    /// The block of a function that the tree defines.
    #[inline]
    pub fn body(&self, function: FunctionId) -> Option<NodeId> {
        let definition = self[function].definition.filter(|&node| self.parent(node).is_some())?;
        Some(self.children(definition)[0])
    }

    /// The built-in variables that the source or a pass has named.
    pub fn builtins(&self) -> impl Iterator<Item = (BuiltinVariable, VariableId)> {
        self.builtins.iter().copied()
    }

    /// The variable for `builtin`, if the source or a pass has named it.
    #[inline]
    pub fn find_builtin(&self, builtin: BuiltinVariable) -> Option<VariableId> {
        self.builtins().find(|&(other, _)| other == builtin).map(|(_, variable)| variable)
    }

    /// Whether the tree names `builtin`.
    pub fn uses(&self, builtin: BuiltinVariable) -> bool {
        let Some(variable) = self.find_builtin(builtin) else { return false };
        self.find_including_detached(Kind::Symbol)
            .any(|node| self.op(node) == Op::Symbol(variable) && self.is_attached(node))
    }

    /// How many vertices or primitives an input or output has, if that is known by now.
    pub(crate) fn stated_vertices(&self, variable: &Variable) -> Option<u32> {
        let storage = variable.storage;
        let properties = &self.properties;
        match self.stage() {
            Stage::Geometry => properties.input.choice(LayoutGroup::Primitive)?.input_vertices(),
            Stage::TessControl if storage == Storage::Out => {
                properties.output.get(LayoutKey::Vertices)
            }
            Stage::TessControl | Stage::TessEvaluation => {
                Some(self.limits[Limit::MaxPatchVertices] as u32)
            }
            Stage::Mesh => {
                let is_indices =
                    variable.builtin.is_some_and(|it| it != BuiltinVariable::MeshVerticesEXT);
                let is_per_primitive =
                    is_indices || variable.qualifiers.contains(Qualifiers::PER_PRIMITIVE);
                let key = if is_per_primitive {
                    LayoutKey::MaxPrimitives
                } else {
                    LayoutKey::MaxVertices
                };
                Some(properties.output.get(key)?.max(1))
            }
            Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::Task | ray_stages!() => None,
        }
    }

    /// Adds the components of a constant to the pool.
    #[inline]
    pub fn add_values(&mut self, values: &[Value]) -> ConstantId {
        let id = ConstantId(self.values.len() as u32);
        self.values.extend_from_slice(values);
        id
    }

    /// The components of the constant of type `ty` at `id`.
    #[inline]
    pub fn values(&self, id: ConstantId, ty: Type) -> &[Value] {
        &self.values[id.index()..][..self.types.components(ty) as usize]
    }

    /// How much the shader holds now.
    pub(crate) fn extent(&self) -> TableSizes {
        TableSizes {
            nodes: self.nodes.len(),
            variables: self.variables.len(),
            functions: self.functions.len(),
            structs: self.types.struct_ids().len(),
        }
    }

    /// Clears the spans of all that has been added since [`extent`](Self::extent) gave `before`.
    pub(crate) fn forget_spans(&mut self, before: TableSizes) {
        for node in &mut self.nodes[before.nodes..] {
            node.span = Span::NONE;
        }
        for variable in &mut self.variables[before.variables..] {
            variable.span = Span::NONE;
        }
        for function in &mut self.functions[before.functions..] {
            function.span = Span::NONE;
        }
        for id in self.types.struct_ids().skip(before.structs) {
            self.types.edit_struct(id, |definition| definition.span = Span::NONE);
        }
    }

    /// A constant of `ty` without a precision, as a literal is.
    ///
    /// # Panics
    /// If `ty` has another number of components.
    pub fn literal(&mut self, ty: Type, values: &[Value]) -> Subtree {
        self.folded(ty, values, Precision::None)
    }

    /// A constant of `ty` that keeps the `precision` of the expression that it stands for.
    ///
    /// # Panics
    /// If `ty` has another number of components.
    pub fn folded(&mut self, ty: Type, values: &[Value], precision: Precision) -> Subtree {
        assert_eq!(values.len() as u64, self.types.components(ty));
        let id = self.add_values(values);
        Subtree(self.add_node_with(Op::Constant(id), ty, precision, Span::NONE, &[]))
    }

    /// A use of `variable`.
    pub fn name(&mut self, variable: VariableId) -> Subtree {
        Subtree(self.add_node(Op::Symbol(variable), self[variable].ty, Span::NONE, &[]))
    }
}

macro_rules! tables {
    ($($id:ty => $table:ident: $entry:ty),*) => {$(
        impl Index<$id> for Shader {
            type Output = $entry;

            #[inline]
            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$id> for Shader {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                self.edits += 1;
                &mut self.$table[id.index()]
            }
        }
    )*};
}

tables!(VariableId => variables: Variable, FunctionId => functions: Function);

impl Index<StructId> for Shader {
    type Output = Struct;

    #[inline]
    fn index(&self, id: StructId) -> &Struct {
        &self.types[id]
    }
}

impl Index<Name> for Shader {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        &self.names[name]
    }
}
