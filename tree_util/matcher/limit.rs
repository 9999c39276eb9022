//! The words that limit a hole, and those that a condition can ask of the shader.

use super::term::{Binding, Slot};
use crate::dialect::Stage;
use crate::tree::{
    Meaning, Name, NodeId, Precision, Scalar, Shader, Type, Value, has_side_effects,
};

/// `int|uint` or `!const`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Limit {
    pub is_negated: bool,
    pub choices: Vec<Test>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Test {
    Type(Type),
    /// The type that a hole has, or takes here.
    TypeIn(Slot),
    /// By its place in [`CLASSES`].
    Class(usize),
}

impl Test {
    /// Whether it asks of an expression only its type.
    pub fn is_of_type(self) -> bool {
        match self {
            Self::Type(_) => true,
            Self::TypeIn(_) => false,
            Self::Class(class) => !["const", "pure", "variable", "lowp", "mediump", "highp"]
                .contains(&CLASSES[class].0),
        }
    }
}

impl Limit {
    /// Whether it is just the class called `name`, or if `is_negated`, just its negation.
    pub fn is_class(&self, name: &str, is_negated: bool) -> bool {
        self.is_negated == is_negated
            && matches!(self.choices[..], [Test::Class(class)] if CLASSES[class].0 == name)
    }
}

macro_rules! types {
    ($ty:ident => $test:expr) => {
        |shader, node| {
            let $ty = shader.ty(node);
            $test
        }
    };
}

fn is_generic(ty: Type, scalar: Scalar) -> bool {
    ty.scalar() == Some(scalar) && !ty.is_matrix()
}

type Class = fn(&Shader, NodeId) -> bool;

/// The families have the names that the specification gives them in section 8.
pub(super) const CLASSES: &[(&str, Class)] = &[
    ("const", |shader, node| shader.constant(node).is_some()),
    ("pure", |shader, node| !has_side_effects(shader, node)),
    ("variable", |shader, node| shader.symbol(node).is_some()),
    ("lowp", |shader, node| shader.precision(node) == Precision::Low),
    ("mediump", |shader, node| shader.precision(node) == Precision::Medium),
    ("highp", |shader, node| shader.precision(node) == Precision::High),
    ("scalar", types!(ty => ty.is_scalar())),
    ("vector", types!(ty => ty.is_vector())),
    ("matrix", types!(ty => ty.is_matrix())),
    ("array", types!(ty => ty.is_array())),
    ("struct", types!(ty => ty.is_struct())),
    ("opaque", types!(ty => ty.is_opaque())),
    ("genType", types!(ty => is_generic(ty, Scalar::Float))),
    ("genFType", types!(ty => is_generic(ty, Scalar::Float))),
    ("genDType", types!(ty => is_generic(ty, Scalar::Double))),
    ("genIType", types!(ty => is_generic(ty, Scalar::Int))),
    ("genUType", types!(ty => is_generic(ty, Scalar::Uint))),
    ("genBType", types!(ty => is_generic(ty, Scalar::Bool))),
    ("vec", types!(ty => ty.is_vector() && is_generic(ty, Scalar::Float))),
    ("dvec", types!(ty => ty.is_vector() && is_generic(ty, Scalar::Double))),
    ("ivec", types!(ty => ty.is_vector() && is_generic(ty, Scalar::Int))),
    ("uvec", types!(ty => ty.is_vector() && is_generic(ty, Scalar::Uint))),
    ("bvec", types!(ty => ty.is_vector() && is_generic(ty, Scalar::Bool))),
    ("mat", types!(ty => ty.is_matrix() && ty.scalar() == Some(Scalar::Float))),
    ("dmat", types!(ty => ty.is_matrix() && ty.scalar() == Some(Scalar::Double))),
];

fn is_in(shader: &Shader, stage: Stage) -> Value {
    Value::Bool(shader.stage() == stage)
}

type Fact = fn(&Shader) -> Value;

pub(super) const FACTS: &[(&str, Type, Fact)] = &[
    ("vertex", Type::BOOL, |shader| is_in(shader, Stage::Vertex)),
    ("tess_control", Type::BOOL, |shader| is_in(shader, Stage::TessControl)),
    ("tess_evaluation", Type::BOOL, |shader| is_in(shader, Stage::TessEvaluation)),
    ("geometry", Type::BOOL, |shader| is_in(shader, Stage::Geometry)),
    ("fragment", Type::BOOL, |shader| is_in(shader, Stage::Fragment)),
    ("compute", Type::BOOL, |shader| is_in(shader, Stage::Compute)),
    ("es", Type::BOOL, |shader| Value::Bool(shader.dialect.version.is_es())),
    ("version", Type::INT, |shader| Value::Int(shader.dialect.version.number.into())),
];

/// The type whose keyword `name` is.
pub(super) fn type_called(name: Name) -> Option<Type> {
    if let Meaning::Type(ty) = name.word()?.meaning() { Some(ty) } else { None }
}

/// Whether `node` is within all `limits`. Free holes for types take its type.
#[inline]
pub(super) fn is_within(
    limits: &[Limit],
    shader: &Shader,
    node: NodeId,
    bindings: &mut [Binding],
) -> bool {
    let mut passes = |test: &Test| match *test {
        Test::Type(ty) => shader.ty(node) == ty,
        Test::TypeIn(slot) => bind_type(&mut bindings[slot], shader, node),
        Test::Class(class) => CLASSES[class].1(shader, node),
    };
    limits.iter().all(|limit| limit.choices.iter().any(&mut passes) != limit.is_negated)
}

/// Whether `node` has the type in `binding`, which is left with the highest precision that it has
/// met.
pub(super) fn bind_type(binding: &mut Binding, shader: &Shader, node: NodeId) -> bool {
    let precision = match *binding {
        Binding::Free => Precision::None,
        Binding::Type(ty, precision) if ty == shader.ty(node) => precision,
        _ => return false,
    };
    *binding = Binding::Type(shader.ty(node), precision.max(shader.precision(node)));
    true
}
