//! The parts of a shader that only some versions have, and the ways to spell each.

use std::ops::Range;

use crate::dialect::{Api, Availability, Extension, Feature, Stage};
use crate::tree::{Builtin, BuiltinVariable, LayoutKey, Name, Overload, Shader};

/// Something that a shader may need of its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Construct {
    /// A rule or a form of syntax.
    Feature(Feature),
    /// A keyword or a type.
    Word(Name),
    /// A built-in function.
    Function(Overload),
    /// A built-in variable.
    Variable(BuiltinVariable),
    /// A member of `gl_in` or `gl_out`.
    Member(BuiltinVariable),
    /// A layout qualifier.
    Layout(LayoutKey),
    /// What only a writer has to ask about, with what a message calls it.
    Other(&'static str, &'static Availability),
}

/// Where `overload` exists in compilers, which for a few is less than in the specification.
#[inline]
pub(super) fn trusted_availability(overload: Overload) -> &'static Availability {
    const NO: u16 = Availability::NO_VERSION;
    const VERTEX_LOD: Availability =
        Availability::since(100, NO).until(300, NO).in_stages(&[Stage::Vertex]);
    const VERTEX_LOD_3D: Availability =
        Availability::NEVER.or(&[Extension::OES_texture_3D]).in_stages(&[Stage::Vertex]);
    match overload.availability() {
        // glslang has it from GLSL 1.50 on, not 1.40.
        _ if overload.function() == Builtin::Inverse => &const { Availability::since(300, 150) },
        // With the extension, Mesa knows only its first spelling, `textureQueryLOD`.
        Availability { extensions: [Extension::ARB_texture_query_lod], .. }
            if is_spelled_as_in_core(overload) =>
        {
            &Availability::NEVER
        }
        // Below GLSL 1.30 glslang wants `ARB_shader_texture_lod` for `texture2DLod` and its like,
        // even in a vertex shader.
        Availability { gl: Range { end: 130, .. }, es, extensions, .. } => {
            match (es.is_empty(), extensions) {
                (false, _) => &VERTEX_LOD,
                (true, []) => &Availability::NEVER,
                (true, _) => &VERTEX_LOD_3D,
            }
        }
        availability => availability,
    }
}

fn is_spelled_as_in_core(overload: Overload) -> bool {
    overload.function().overloads().next().is_some_and(|modern| modern.name() == overload.name())
}

/// Where `feature` exists in compilers.
#[inline]
fn trusted_feature(feature: Feature) -> &'static Availability {
    match feature {
        // Mesa does not count `ARB_separate_shader_objects`.
        Feature::InterfaceLocations => {
            &const { Availability::since(300, 330).or(&[Extension::ARB_explicit_attrib_location]) }
        }
        _ => feature.availability(),
    }
}

impl Construct {
    /// Calls `visit` with each way for OpenGL's `stage` to have it, and for a built-in with the
    /// name that it then has. The modern spelling comes first.
    #[inline]
    pub(super) fn for_each_spelling(
        self,
        stage: Stage,
        mut visit: impl FnMut(Name, &'static Availability),
    ) {
        // A control shader has the members of the next stage's outputs, but not those outputs.
        let stage = if let (Self::Member(_), Stage::TessControl) = (self, stage) {
            Stage::TessEvaluation
        } else {
            stage
        };
        let mut visit = |name, availability: &'static Availability| {
            if availability.suits(stage, Api::OpenGl) {
                visit(name, availability);
            }
        };
        match self {
            Self::Feature(feature) => visit(Name::EMPTY, trusted_feature(feature)),
            Self::Word(name) => {
                name.word().into_iter().for_each(|word| visit(name, word.availability()))
            }
            Self::Layout(key) => visit(Name::EMPTY, key.availability()),
            Self::Other(_, availability) => visit(Name::EMPTY, availability),
            Self::Variable(builtin) | Self::Member(builtin) => {
                builtin.spellings().for_each(|(name, it)| visit(name, it))
            }
            Self::Function(own) => {
                let alike = own
                    .function()
                    .overloads()
                    .filter(|it| it.takes(own.parameters().iter().map(|it| it.ty)));
                alike.for_each(|it| visit(it.name(), trusted_availability(it)));
            }
        }
    }

    /// What a message calls it.
    pub(super) fn describe(self, shader: &Shader) -> String {
        match self {
            Self::Feature(feature) => feature.description().to_owned(),
            Self::Word(name) => format!("`{}`", &shader[name]),
            Self::Function(it) => {
                format!(
                    "`{}({})`",
                    &shader[it.name()],
                    shader.type_list(it.parameters().iter().map(|it| it.ty))
                )
            }
            Self::Variable(builtin) | Self::Member(builtin) => format!("`{}`", builtin.name()),
            Self::Layout(key) => format!("`layout({})`", key.name()),
            Self::Other(description, _) => description.to_owned(),
        }
    }
}
