//! Variables and functions. Passes compare their ids; only a writer makes their names.

use super::{
    BuiltinVariable, ConstantId, Layout, LayoutKey, Name, NodeId, Precision, Qualifiers, Storage,
    Type,
};
use crate::diagnostic::Span;
use crate::dialect::{Stage, ray_stages};

id! {
    /// A [`Variable`] of a shader: `shader[id]`.
    VariableId
}

id! {
    /// A [`Function`] of a shader: `shader[id]`.
    FunctionId
}

/// Who declared a symbol. Names of different namespaces never meet in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    /// The language.
    Builtin,
    /// The shader's author.
    User,
    /// A pass. The name is only a hint, except that an interface variable is the same in each stage
    /// by its name.
    Internal,
}

bitflags::bitflags! {
    /// What the source does with a variable, in live code or dead, for linking and reflection.
    ///
    /// An edit makes this stale, so a pass asks the tree. The pipeline brings it up to date after
    /// the user's edits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct StaticUse: u8 {
        /// An expression names it.
        const NAMED = 1;
        /// It is assigned, or passed as `out` or `inout`.
        const WRITTEN = 1 << 1;
        /// A built-in is declared again, to size or qualify it. `invariant x;` does not count.
        const REDECLARED = 1 << 2;
        /// The redeclaration is a member of an output `gl_PerVertex` without an instance name.
        const IN_PER_VERTEX = 1 << 3;
        /// A `.length()` of it has been folded, so the tree may not name it although the source
        /// does.
        const MEASURED = 1 << 4;
        /// It is an array that is declared without a size, and has the least that its indices need.
        const SIZED_BY_INDICES = 1 << 5;
        /// In ESSL 1.00, it is the index of a [counted loop](super::counted_loop) whose body never
        /// writes it.
        const LOOP_INDEX = 1 << 6;
    }
}

/// What is known of a variable's value before the shader runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    /// Nothing.
    Nothing,
    /// It is a constant expression with this value.
    Constant(ConstantId),
    /// It is a specialisation constant, or is computed from some, and has this value by default.
    Specialized(ConstantId),
}

/// A variable, a parameter, or the instance of an interface block.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// [`Name::EMPTY`] for a parameter or block instance without one.
    /// The members of such a block are still [`Op::Field`](super::Op::Field)s of this variable.
    pub name: Name,
    /// Who declared it.
    pub namespace: Namespace,
    /// Its type.
    pub ty: Type,
    /// Its precision, stated or by default.
    pub precision: Precision,
    /// Where it lives.
    pub storage: Storage,
    /// Its keywords.
    pub qualifiers: Qualifiers,
    /// Its layout. A block's includes the defaults that were in force.
    pub layout: Layout,
    /// Which built-in it is. A built-in has no declaration in the tree.
    pub builtin: Option<BuiltinVariable>,
    /// Its value, if it is constant.
    pub known: Known,
    /// What the source does with it.
    pub static_use: StaticUse,
    /// Its name in the source.
    pub span: Span,
}

impl Variable {
    /// A variable of the internal namespace, with no qualifiers.
    #[inline]
    pub fn internal(name: Name, ty: Type, precision: Precision, storage: Storage) -> Self {
        Self {
            name,
            namespace: Namespace::Internal,
            ty,
            precision,
            storage,
            qualifiers: Qualifiers::empty(),
            layout: Layout::default(),
            builtin: None,
            known: Known::Nothing,
            static_use: StaticUse::empty(),
            span: Span::NONE,
        }
    }

    /// Whether, in `stage`, its outermost dimension runs over the vertices of a primitive, or over
    /// the vertices or primitives of a mesh.
    pub fn is_per_vertex(&self, stage: Stage) -> bool {
        let is_arrayed_by_stage = match stage {
            Stage::TessControl => matches!(self.storage, Storage::In | Storage::Out),
            Stage::TessEvaluation | Stage::Geometry => self.storage == Storage::In,
            Stage::Mesh => self.storage == Storage::Out,
            Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::Task | ray_stages!() => false,
        };
        let is_arrayed = is_arrayed_by_stage || self.qualifiers.contains(Qualifiers::PER_VERTEX);
        // Outside mesh shaders, the only such built-ins are the blocks `gl_in` and `gl_out`.
        let can_be = stage == Stage::Mesh
            || matches!(self.builtin, None | Some(BuiltinVariable::In | BuiltinVariable::Out));
        is_arrayed && can_be && !self.qualifiers.contains(Qualifiers::PATCH)
    }

    /// Whether it is a block that gets its contents from a command or from the shader binding
    /// table, and so has no descriptor.
    pub fn is_unbound_block(&self) -> bool {
        self.layout.has(LayoutKey::PushConstant) || self.layout.has(LayoutKey::ShaderRecord)
    }

    /// Whether no statement may assign to it.
    pub fn is_read_only(&self) -> bool {
        matches!(self.storage, Storage::In | Storage::Uniform)
            || self.qualifiers.intersects(Qualifiers::CONST | Qualifiers::READONLY)
    }
}

/// A function's part in subroutines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Subroutine {
    /// It has none.
    #[default]
    No,
    /// It is the prototype that declares a subroutine type.
    Type,
    /// The host can select it for these subroutine types, by this index if one is given.
    Choice(Vec<FunctionId>, Option<u32>),
}

/// One overload of a function that is not built in.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Its name.
    pub name: Name,
    /// Who declared it.
    pub namespace: Namespace,
    /// What it returns.
    pub result: Type,
    /// The precision of what it returns.
    pub precision: Precision,
    /// `precise` or `nonuniformEXT` on what it returns.
    pub qualifiers: Qualifiers,
    /// Its parameters.
    pub parameters: Vec<VariableId>,
    /// Its [`Op::Function`](super::Op::Function) node, which a pass may have taken out of the tree
    /// since.
    pub definition: Option<NodeId>,
    /// Its part in subroutines.
    pub subroutine: Subroutine,
    /// Whether GLSL must define it before the globals, one of which hides a built-in function that
    /// it calls.
    pub precedes_globals: bool,
    /// Its name in the source.
    pub span: Span,
}

impl Function {
    /// A function of the internal namespace, not yet defined.
    pub fn internal(
        name: Name,
        result: Type,
        precision: Precision,
        parameters: Vec<VariableId>,
    ) -> Self {
        Self {
            name,
            namespace: Namespace::Internal,
            result,
            precision,
            qualifiers: Qualifiers::empty(),
            parameters,
            definition: None,
            subroutine: Subroutine::No,
            precedes_globals: false,
            span: Span::NONE,
        }
    }

    /// Whether this is the entry point.
    #[inline]
    pub fn is_main(&self) -> bool {
        self.name == Name::MAIN && self.namespace == Namespace::User
    }
}
