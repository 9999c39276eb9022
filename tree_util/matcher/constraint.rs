//! The words that constrain a hole, and those that a condition can ask of the shader.

use super::term::{Binding, Slot};
use crate::dialect::{Stage, named_enum};
use crate::tree::{NodeId, Precision, Scalar, Shader, Type, Value, has_side_effects};

/// `int|uint` or `!const`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Constraint {
    pub is_negated: bool,
    pub choices: Vec<Test>,
}

/// One word of a constraint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Test {
    Type(Type),
    /// The type that a hole has, or gets here.
    TypeIn(Slot),
    Class(Class),
}

named_enum! {
    /// A kind of expression. The families of types have the names that the specification gives
    /// them in section 8.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(super) enum Class {
        Const => "const",
        Pure => "pure",
        Variable => "variable",
        Lowp => "lowp",
        Mediump => "mediump",
        Highp => "highp",
        Scalar => "scalar",
        Vector => "vector",
        Matrix => "matrix",
        Array => "array",
        Struct => "struct",
        Opaque => "opaque",
        GenType => "genType",
        GenFType => "genFType",
        GenDType => "genDType",
        GenIType => "genIType",
        GenUType => "genUType",
        GenBType => "genBType",
        Vec => "vec",
        Dvec => "dvec",
        Ivec => "ivec",
        Uvec => "uvec",
        Bvec => "bvec",
        Mat => "mat",
        Dmat => "dmat",
    }
}

impl Class {
    fn contains(self, shader: &Shader, node: NodeId) -> bool {
        let ty = shader.ty(node);
        let is_of = |scalar: Scalar| ty.scalar() == Some(scalar);
        match self {
            Self::Const => shader.constant(node).is_some(),
            Self::Pure => !has_side_effects(shader, node),
            Self::Variable => shader.symbol(node).is_some(),
            Self::Lowp => shader.precision(node) == Precision::Low,
            Self::Mediump => shader.precision(node) == Precision::Medium,
            Self::Highp => shader.precision(node) == Precision::High,
            Self::Scalar => ty.is_scalar(),
            Self::Vector => ty.is_vector(),
            Self::Matrix => ty.is_matrix(),
            Self::Array => ty.is_array(),
            Self::Struct => ty.is_struct(),
            Self::Opaque => ty.is_opaque(),
            Self::GenType | Self::GenFType => !ty.is_matrix() && is_of(Scalar::Float),
            Self::GenDType => !ty.is_matrix() && is_of(Scalar::Double),
            Self::GenIType => !ty.is_matrix() && is_of(Scalar::Int),
            Self::GenUType => !ty.is_matrix() && is_of(Scalar::Uint),
            Self::GenBType => !ty.is_matrix() && is_of(Scalar::Bool),
            Self::Vec => ty.is_vector() && is_of(Scalar::Float),
            Self::Dvec => ty.is_vector() && is_of(Scalar::Double),
            Self::Ivec => ty.is_vector() && is_of(Scalar::Int),
            Self::Uvec => ty.is_vector() && is_of(Scalar::Uint),
            Self::Bvec => ty.is_vector() && is_of(Scalar::Bool),
            Self::Mat => ty.is_matrix() && is_of(Scalar::Float),
            Self::Dmat => ty.is_matrix() && is_of(Scalar::Double),
        }
    }
}

impl Test {
    /// Whether the type of an expression alone decides it.
    pub fn is_of_type(self) -> bool {
        use Class::{Const, Highp, Lowp, Mediump, Pure, Variable};
        match self {
            Self::Type(_) => true,
            Self::TypeIn(_) => false,
            Self::Class(class) => {
                !matches!(class, Const | Pure | Variable | Lowp | Mediump | Highp)
            }
        }
    }

    fn passes(self, shader: &Shader, node: NodeId, bindings: &mut [Binding]) -> bool {
        match self {
            Self::Type(ty) => shader.ty(node) == ty,
            Self::TypeIn(slot) => bindings[slot].bind_type(shader, node),
            Self::Class(class) => class.contains(shader, node),
        }
    }
}

impl Constraint {
    /// Whether it is just `class`.
    pub fn demands(&self, class: Class) -> bool {
        !self.is_negated && self.choices == [Test::Class(class)]
    }

    /// Whether it is just `!class`.
    pub fn excludes(&self, class: Class) -> bool {
        self.is_negated && self.choices == [Test::Class(class)]
    }
}

/// Whether `node` meets all `constraints`. Free holes for types get its type.
#[inline]
pub(super) fn meets(
    constraints: &[Constraint],
    shader: &Shader,
    node: NodeId,
    bindings: &mut [Binding],
) -> bool {
    constraints.iter().all(|constraint| {
        let passes = constraint.choices.iter().any(|test| test.passes(shader, node, bindings));
        passes != constraint.is_negated
    })
}

/// What a condition can ask of the shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fact {
    IsStage(Stage),
    IsEs,
    Version,
}

impl Fact {
    pub fn all() -> Vec<Self> {
        let mut facts = vec![Self::IsEs, Self::Version];
        for stage in Stage::ALL {
            facts.push(Self::IsStage(stage));
        }
        facts
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::IsStage(Stage::Vertex) => "vertex",
            Self::IsStage(Stage::TessControl) => "tess_control",
            Self::IsStage(Stage::TessEvaluation) => "tess_evaluation",
            Self::IsStage(Stage::Geometry) => "geometry",
            Self::IsStage(Stage::Fragment) => "fragment",
            Self::IsStage(Stage::Task) => "task",
            Self::IsStage(Stage::Mesh) => "mesh",
            Self::IsStage(Stage::RayGen) => "ray_gen",
            Self::IsStage(Stage::AnyHit) => "any_hit",
            Self::IsStage(Stage::ClosestHit) => "closest_hit",
            Self::IsStage(Stage::Miss) => "miss",
            Self::IsStage(Stage::Intersection) => "intersection",
            Self::IsStage(Stage::Callable) => "callable",
            Self::IsStage(Stage::Compute) => "compute",
            Self::IsEs => "es",
            Self::Version => "version",
        }
    }

    pub fn value(self, shader: &Shader) -> (Type, Value) {
        let version = shader.dialect.version;
        match self {
            Self::IsStage(stage) => (Type::BOOL, Value::Bool(shader.stage() == stage)),
            Self::IsEs => (Type::BOOL, Value::Bool(version.is_es())),
            Self::Version => (Type::INT, Value::Int(version.number.into())),
        }
    }
}
