//! What a version can express, and which version a program needs.

use hashbrown::HashMap;

use super::Construct;
use super::construct::trusted_availability;
use super::survey::survey;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{
    Api, Availability, Extension, Extensions, Feature, OutputUse, Profile, Stage, Version,
};
use crate::tree::{BuiltinVariable, LayoutKey, Name, Overload, Shader};

/// How a target comes by a construct, the best way first.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Supply {
    Core,
    Extension(Extension),
    Compatibility,
}

/// The OpenGL version that one shader is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlslTarget {
    /// The version.
    pub version: Version,
    stage: Stage,
    /// What the source has enabled.
    enabled: Extensions,
    /// Whether the version is the source's, or a later one of its language.
    is_source_or_later: bool,
}

impl GlslTarget {
    /// `version` as a target for `shader`.
    pub fn new(shader: &Shader, version: Version) -> Self {
        let source = shader.dialect.version;
        let is_source_or_later =
            version.is_es() == source.is_es() && version.number >= source.number;
        Self {
            version,
            stage: shader.stage(),
            enabled: shader.dialect.extensions,
            is_source_or_later,
        }
    }

    /// Whether the version has something without an extension.
    #[inline]
    pub fn has_in_core(&self, availability: &Availability) -> bool {
        availability.is_core_in(self.version) && availability.suits(self.stage, Api::OpenGl)
    }

    /// Whether `overload` is in the core, and is not an old spelling of what the target has a new
    /// one for.
    #[inline]
    pub fn has_as_spelled(&self, overload: Overload) -> bool {
        let availability = trusted_availability(overload);
        self.has_in_core(availability)
            && (availability.gl.end == Availability::NO_VERSION || !self.version.at_least(300, 130))
    }

    /// Whether `construct` needs no other profile, and no extension but those that the source
    /// relies on anyway.
    pub fn has(&self, construct: Construct) -> bool {
        match self.choose(construct) {
            Some((_, Supply::Core)) => true,
            Some((_, Supply::Extension(extension))) => self.enabled.contains(extension),
            Some((_, Supply::Compatibility)) | None => false,
        }
    }

    /// Whether there is any way to write `construct`.
    pub fn can_have(&self, construct: Construct) -> bool {
        self.choose(construct).is_some()
    }

    /// The best spelling of `construct`.
    fn choose(&self, construct: Construct) -> Option<(Name, Supply)> {
        let mut best: Option<(Name, Supply)> = None;
        construct.for_each_spelling(self.stage, |name, availability| {
            let found = self.supply(availability).map(|supply| (name, supply));
            best = best.into_iter().chain(found).min_by_key(|&(_, supply)| self.cost(supply));
        });
        best
    }

    fn supply(&self, availability: &Availability) -> Option<Supply> {
        if availability.is_core_in(self.version) {
            return Some(Supply::Core);
        }
        let has_profiles = self.version.at_least(Availability::NO_VERSION, 150);
        let is_removed = has_profiles
            && availability.is_core_in(Version { profile: Profile::Compatibility, ..self.version });
        let extensions = self
            .usable_extensions(availability)
            .filter(|&it| self.can_enable(it))
            .map(Supply::Extension);
        extensions
            .chain(is_removed.then_some(Supply::Compatibility))
            .min_by_key(|&supply| self.cost(supply))
    }

    /// The extensions with `availability` that the output may rely on, in the versions that have
    /// them.
    fn usable_extensions(&self, availability: &Availability) -> impl Iterator<Item = Extension> {
        availability.extensions.iter().copied().filter(|&extension| {
            match extension.output_use(self.version) {
                OutputUse::Freely => true,
                OutputUse::IfSourceDoes => self.enabled.contains(extension),
                OutputUse::Never => false,
            }
        })
    }

    /// Below the versions of its specification, an extension serves only a source that has relied
    /// on it there.
    fn can_enable(&self, extension: Extension) -> bool {
        if self.is_source_or_later && self.enabled.contains(extension) {
            return extension.is_offered_by_drivers(self.version);
        }
        extension.availability().is_core_in(self.version)
    }

    fn cost(&self, supply: Supply) -> u8 {
        match supply {
            Supply::Core => 0,
            // It is WebGL's name, which no driver knows.
            Supply::Extension(Extension::ANGLE_clip_cull_distance) => 3,
            Supply::Extension(extension) => 2 - u8::from(self.enabled.contains(extension)),
            Supply::Compatibility => 4,
        }
    }

    /// The lowest version of this language that has `construct`: in its core if any has, or else by
    /// an extension.
    fn first_version(&self, construct: Construct) -> Option<Version> {
        let mut core = Availability::NO_VERSION;
        let mut extended = Availability::NO_VERSION;
        let first = |it: &Availability| {
            it.first_version(self.version).map_or(Availability::NO_VERSION, |it| it.number)
        };
        construct.for_each_spelling(self.stage, |_, availability| {
            let extensions = self.usable_extensions(availability);
            core = core.min(first(availability));
            extended = extensions.map(|it| first(it.availability())).fold(extended, u16::min);
        });
        let number =
            [core, extended].into_iter().find(|&number| number != Availability::NO_VERSION)?;
        Some(Version { number, ..self.version })
    }

    /// The error for a construct that cannot be written.
    #[cold]
    fn refuse(&self, shader: &Shader, construct: Construct, span: Span) -> Diagnostic {
        let (language, other) = if self.version.is_es() {
            ("ESSL", Version::gl(110))
        } else {
            ("GLSL", Version::es(100))
        };
        let advice = match (
            self.first_version(construct),
            Self { version: other, ..*self }.first_version(construct),
        ) {
            (Some(first), _) if first.number > self.version.number => {
                format!("the lowest version that has it is {first}")
            }
            (Some(_), _) if self.version.is_es() => {
                format!("it was removed before {}", self.version)
            }
            (Some(_), _) => format!("the lowest later version that has it is {}", Version::gl(150)),
            (None, Some(first)) => {
                format!("no version of {language} has it: the lowest version that does is {first}")
            }
            (None, None) => "no version of OpenGL has it: write SPIR-V instead".to_owned(),
        };
        let message =
            format!("{} cannot be written in {}", construct.describe(shader), self.version);
        Diagnostic::error(span, message).with_note(advice)
    }
}

/// The version to write the stages of a program in, in ESSL if `is_es` or else in GLSL.
///
/// It is the source's own if that is in the same language, and otherwise the lowest that has all
/// that the source uses.
pub fn lowest_version<'a>(shaders: impl IntoIterator<Item = &'a Shader>, is_es: bool) -> Version {
    let oldest = if is_es { Version::es(100) } else { Version::gl(110) };
    let of_one = |shader: &Shader| {
        if shader.dialect.version.is_es() == is_es {
            return shader.dialect.version;
        }
        // Stages of one generation stay in one, even if they are translated apart and one of them
        // is trivial.
        let modern = Feature::InOut
            .availability()
            .first_version(oldest)
            .filter(|_| shader.dialect.has(Feature::InOut));
        let target = GlslTarget::new(shader, modern.unwrap_or(oldest));
        let mut number = target.version.number;
        let mut seen = Vec::new();
        survey(shader, &target, &mut |construct, _| {
            // Desktop GLSL has a second colour only as a declared output.
            let construct = match construct {
                Construct::Variable(
                    BuiltinVariable::SecondaryFragColorEXT | BuiltinVariable::SecondaryFragDataEXT,
                ) => Construct::Layout(LayoutKey::Index),
                _ => construct,
            };
            if !seen.contains(&construct) {
                seen.push(construct);
                number = target
                    .first_version(construct)
                    .map_or(number, |first| first.number.max(number));
            }
        });
        Version { number, ..oldest }
    };
    let versions = shaders.into_iter().map(of_one);
    versions
        .max_by_key(|version| (version.number, version.profile == Profile::Compatibility))
        .unwrap_or(oldest)
}

/// How one shader spells what is not plainly in its target, and what it must switch on for that.
#[derive(Debug, Default)]
pub struct Spellings {
    chosen: Vec<(Construct, Name)>,
    /// The choices for earlier shaders. A lookup has over a hundred overloads to choose from.
    known: HashMap<(GlslTarget, Overload), Option<(Name, Supply)>>,
    pub extensions: Extensions,
    pub needs_compatibility: bool,
}

impl Spellings {
    /// Chooses for all that `shader` holds.
    pub fn settle(&mut self, shader: &Shader, version: Version) -> Result<()> {
        const MOST_KNOWN: usize = 1024;
        self.chosen.clear();
        if self.known.len() > MOST_KNOWN {
            self.known.clear();
        }
        (self.extensions, self.needs_compatibility) =
            (Extensions::NONE, version.profile == Profile::Compatibility);
        let target = GlslTarget::new(shader, version);
        let mut refused = Vec::new();
        survey(shader, &target, &mut |construct, span| {
            if self.find(construct).is_some() {
                return;
            }
            let choice = match construct {
                Construct::Function(it) => {
                    *self.known.entry((target, it)).or_insert_with(|| target.choose(construct))
                }
                _ => target.choose(construct),
            };
            let Some((name, supply)) = choice else { return refused.push((construct, span)) };
            self.chosen.push((construct, name));
            match supply {
                Supply::Core => {}
                Supply::Extension(extension) => self.extensions.insert(extension),
                Supply::Compatibility => self.needs_compatibility = true,
            }
        });
        let first = refused.into_iter().min_by_key(|(_, span)| span.start);
        first.map_or(Ok(()), |(construct, span)| Err(target.refuse(shader, construct, span)))
    }

    /// Whether inputs and outputs are spelled `in` and `out`. A `location` cannot stand on the
    /// older keywords.
    pub fn has_in_out(&self, version: Version) -> bool {
        Feature::InOut.availability().is_core_in(version)
            || self.extensions.contains(Extension::ARB_explicit_attrib_location)
            || self.extensions.contains(Extension::ARB_separate_shader_objects)
    }

    #[inline]
    fn find(&self, construct: Construct) -> Option<Name> {
        self.chosen.iter().find(|(other, _)| *other == construct).map(|&(_, name)| name)
    }

    #[inline]
    pub fn function(&self, overload: Overload) -> Name {
        self.find(Construct::Function(overload)).unwrap_or_else(|| overload.name())
    }

    #[inline]
    pub fn variable(&self, builtin: BuiltinVariable) -> Option<Name> {
        self.find(Construct::Variable(builtin))
    }
}
