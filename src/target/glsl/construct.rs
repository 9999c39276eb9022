//! The parts of a shader that only some versions have, and the ways to spell each.

use crate::dialect::{Api, Availability, Extension, Feature, Stage};
use crate::tree::{Builtin, BuiltinVariable, LayoutKey, Name, Overload, Shader, Type};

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
    /// A member of `gl_in`, `gl_out` or a mesh shader's blocks.
    Member(BuiltinVariable),
    /// A layout qualifier.
    Layout(LayoutKey),
    /// Anything else, with its description for messages.
    Other(&'static str, &'static Availability),
}

/// Where `overload` exists in compilers. For a few, that is less than the specification says.
#[inline]
pub(super) fn trusted_availability(overload: Overload) -> &'static Availability {
    // glslang has it from GLSL 1.50 on, not 1.40.
    if overload.function() == Builtin::Inverse {
        return &const { Availability::since(300, 150) };
    }
    let specified = overload.availability();
    // With the extension, Mesa knows only its first spelling, `textureQueryLOD`.
    if matches!(specified.extensions, [Extension::ARB_texture_query_lod])
        && is_spelled_as_in_core(overload)
    {
        return &Availability::NEVER;
    }
    if specified.gl.end == 130 { trusted_vertex_lod(specified) } else { specified }
}

/// Below GLSL 1.30, glslang needs `ARB_shader_texture_lod` for `texture2DLod` and its like, even in
/// a vertex shader. So only what `specified` says of ESSL holds.
fn trusted_vertex_lod(specified: &Availability) -> &'static Availability {
    const NO: u16 = Availability::NO_VERSION;
    const VERTEX: &[Stage] = &[Stage::Vertex];
    if !specified.es.is_empty() {
        &const { Availability::since(100, NO).until(300, NO).in_stages(VERTEX) }
    } else if specified.extensions.is_empty() {
        &Availability::NEVER
    } else {
        &const { Availability::NEVER.or(&[Extension::OES_texture_3D]).in_stages(VERTEX) }
    }
}

fn is_spelled_as_in_core(overload: Overload) -> bool {
    overload.function().overloads().next().is_some_and(|modern| modern.name() == overload.name())
}

/// Where `feature` exists in compilers.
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
    /// Calls `visit` with each spelling that `stage` has in OpenGL, the modern one first. The name
    /// is empty unless this is a word or a built-in.
    pub(super) fn for_each_spelling(
        self,
        mut stage: Stage,
        mut visit: impl FnMut(Name, &'static Availability),
    ) {
        // A control shader has the members of the next stage's outputs, but not those outputs.
        if matches!(self, Self::Member(_)) && stage == Stage::TessControl {
            stage = Stage::TessEvaluation;
        }
        let mut offer = |name, availability: &'static Availability| {
            if availability.suits(stage, Api::OpenGl) {
                visit(name, availability);
            }
        };
        match self {
            Self::Feature(feature) => offer(Name::EMPTY, trusted_feature(feature)),
            Self::Word(name) => {
                if let Some(word) = name.word() {
                    offer(name, word.availability());
                }
            }
            Self::Layout(key) => offer(Name::EMPTY, key.availability()),
            Self::Other(_, availability) => offer(Name::EMPTY, availability),
            Self::Member(builtin) if stage == Stage::Mesh => {
                if let Some(availability) = builtin.availability_in_mesh() {
                    offer(Name::EMPTY, availability);
                }
            }
            Self::Variable(builtin) | Self::Member(builtin) => {
                for (name, availability) in builtin.spellings() {
                    offer(name, availability);
                }
            }
            Self::Function(called) => {
                for overload in called.function().overloads() {
                    if overload.accepts(parameter_types(called)) {
                        offer(overload.name(), trusted_availability(overload));
                    }
                }
            }
        }
    }

    /// What a message calls it.
    pub(super) fn describe(self, shader: &Shader) -> String {
        match self {
            Self::Feature(feature) => feature.description().to_owned(),
            Self::Word(name) => format!("`{}`", &shader[name]),
            Self::Function(overload) => {
                let parameters = shader.type_list(parameter_types(overload));
                format!("`{}({parameters})`", &shader[overload.name()])
            }
            Self::Variable(builtin) | Self::Member(builtin) => format!("`{}`", builtin.name()),
            Self::Layout(key) => format!("`layout({})`", key.name()),
            Self::Other(description, _) => description.to_owned(),
        }
    }
}

fn parameter_types(overload: Overload) -> impl Iterator<Item = Type> {
    overload.parameters().iter().map(|parameter| parameter.ty)
}
