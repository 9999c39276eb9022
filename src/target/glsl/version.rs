//! What a version can express, and which version a program needs.

use super::Construct;
use super::construct::trusted_availability;
use super::survey::survey;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{
    Api, Availability, Extension, Extensions, Feature, OutputUse, Profile, Stage, Version,
};
use crate::tree::{BuiltinVariable, LayoutKey, Name, Overload, Shader};

/// Where a target gets a construct from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Supply {
    Core,
    Extension(Extension),
    Compatibility,
}

/// One way to write a construct.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// The spelling, if the construct is a word or a built-in.
    pub name: Name,
    pub supply: Supply,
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

    /// Whether `overload` is in the core, and the target has no newer spelling for it.
    #[inline]
    pub fn has_as_spelled(&self, overload: Overload) -> bool {
        let availability = trusted_availability(overload);
        let is_old_spelling = availability.gl.end != Availability::NO_VERSION;
        self.has_in_core(availability) && !(is_old_spelling && self.version.at_least(300, 130))
    }

    /// Whether `construct` needs no other profile, and no extension that the source does not
    /// enable.
    pub fn has(&self, construct: Construct) -> bool {
        let Some(choice) = self.choose(construct) else { return false };
        match choice.supply {
            Supply::Core => true,
            Supply::Extension(extension) => self.enabled.contains(extension),
            Supply::Compatibility => false,
        }
    }

    /// [`has`](Self::has), for a feature.
    pub fn has_feature(&self, feature: Feature) -> bool {
        self.has(Construct::Feature(feature))
    }

    /// Whether there is any way to write `construct`.
    pub fn can_have(&self, construct: Construct) -> bool {
        self.choose(construct).is_some()
    }

    /// The cheapest way to write `construct`. Of equals, the modern spelling wins.
    pub(super) fn choose(&self, construct: Construct) -> Option<Choice> {
        let mut best: Option<Choice> = None;
        construct.for_each_spelling(self.stage, |name, availability| {
            if let Some(supply) = self.cheapest_supply(availability)
                && best.is_none_or(|best| self.cost(supply) < self.cost(best.supply))
            {
                best = Some(Choice { name, supply });
            }
        });
        best
    }

    fn cheapest_supply(&self, availability: &Availability) -> Option<Supply> {
        if availability.is_core_in(self.version) {
            return Some(Supply::Core);
        }
        let has_profiles = self.version.at_least(Availability::NO_VERSION, 150);
        let compatibility = Version { profile: Profile::Compatibility, ..self.version };
        let mut best = None;
        if has_profiles && availability.is_core_in(compatibility) {
            best = Some(Supply::Compatibility);
        }
        for &extension in availability.extensions {
            let supply = Supply::Extension(extension);
            if self.may_rely_on(extension)
                && self.can_enable(extension)
                && best.is_none_or(|best| self.cost(supply) < self.cost(best))
            {
                best = Some(supply);
            }
        }
        best
    }

    /// Whether the output may rely on `extension`, in the versions that have it.
    fn may_rely_on(&self, extension: Extension) -> bool {
        match extension.output_use(self.version) {
            OutputUse::Freely => true,
            OutputUse::IfSourceDoes => self.enabled.contains(extension),
            OutputUse::Never => false,
        }
    }

    /// Whether this version has `extension`. Below the versions that its specification names, it
    /// counts only if the source has relied on it there.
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
            Supply::Extension(extension) if self.enabled.contains(extension) => 1,
            Supply::Extension(_) => 2,
            Supply::Compatibility => 4,
        }
    }

    /// The lowest version of this language that has `construct` in its core. If none has, the
    /// lowest that has it through an extension.
    fn first_version(&self, construct: Construct) -> Option<Version> {
        const NO: u16 = Availability::NO_VERSION;
        let first_number = |availability: &Availability| {
            availability.first_version(self.version).map_or(NO, |first| first.number)
        };
        let mut in_core = NO;
        let mut by_extension = NO;
        construct.for_each_spelling(self.stage, |_, availability| {
            in_core = in_core.min(first_number(availability));
            for &extension in availability.extensions {
                if self.may_rely_on(extension) {
                    by_extension = by_extension.min(first_number(extension.availability()));
                }
            }
        });
        let number = if in_core == NO { by_extension } else { in_core };
        (number != NO).then_some(Version { number, ..self.version })
    }

    /// The error for a construct that cannot be written.
    #[cold]
    pub(super) fn unsupported(
        &self,
        shader: &Shader,
        construct: Construct,
        span: Span,
    ) -> Diagnostic {
        let description = construct.describe(shader);
        let message = format!("{description} cannot be written in {}", self.version);
        Diagnostic::error(span, message).with_note(self.advice(construct))
    }

    /// Says which version has `construct`, which this one lacks.
    fn advice(&self, construct: Construct) -> String {
        let is_es = self.version.is_es();
        if let Some(first) = self.first_version(construct) {
            return if first.number > self.version.number {
                format!("the lowest version that has it is {first}")
            } else if is_es {
                format!("it was removed before {}", self.version)
            } else {
                // That is the first version with a compatibility profile.
                format!("the lowest later version that has it is {}", Version::gl(150))
            };
        }
        let other_language = Self { version: oldest_version(!is_es), ..*self };
        let Some(first) = other_language.first_version(construct) else {
            return "no version of OpenGL has it: write SPIR-V instead".to_owned();
        };
        let language = if is_es { "ESSL" } else { "GLSL" };
        format!("no version of {language} has it: the lowest version that does is {first}")
    }
}

const fn oldest_version(is_es: bool) -> Version {
    if is_es { Version::es(100) } else { Version::gl(110) }
}

/// Checks that `shader` needs nothing in `version` that only the compatibility profile has.
///
/// # Errors
/// At the first such construct in the source.
pub fn require_core_profile(shader: &Shader, version: Version) -> Result<()> {
    let target = GlslTarget::new(shader, version);
    let mut first: Option<(Construct, Span)> = None;
    survey(shader, &target, &mut |construct, span| {
        if first.is_none_or(|(_, earlier)| span.start < earlier.start)
            && target.choose(construct).is_some_and(|it| it.supply == Supply::Compatibility)
        {
            first = Some((construct, span));
        }
    });
    let Some((construct, span)) = first else { return Ok(()) };
    let message = format!("{} needs the compatibility profile", construct.describe(shader));
    let error = Diagnostic::error(span, message);
    Err(match construct {
        Construct::Member(_) => error.with_note("translate the stages of the program together"),
        _ => error,
    })
}

/// The version to write the stages of a program in: one of ESSL if `is_es`, or else one of GLSL.
///
/// It is the source's own if that is in the same language, and otherwise the lowest that has all
/// that the source uses.
pub fn lowest_version<'a>(shaders: impl IntoIterator<Item = &'a Shader>, is_es: bool) -> Version {
    let rank = |version: Version| (version.number, version.profile == Profile::Compatibility);
    let mut highest = oldest_version(is_es);
    for shader in shaders {
        let version = lowest_version_of_stage(shader, is_es);
        if rank(version) >= rank(highest) {
            highest = version;
        }
    }
    highest
}

fn lowest_version_of_stage(shader: &Shader, is_es: bool) -> Version {
    if shader.dialect.version.is_es() == is_es {
        return shader.dialect.version;
    }
    let mut lowest = oldest_version(is_es);
    // A source with `in` and `out` keeps them however little it uses, so that it still links with
    // stages that are translated separately.
    if shader.dialect.has(Feature::InOut)
        && let Some(modern) = Feature::InOut.availability().first_version(lowest)
    {
        lowest = modern;
    }
    let target = GlslTarget::new(shader, lowest);
    let mut seen = Vec::new();
    survey(shader, &target, &mut |mut construct, _| {
        use BuiltinVariable::{SecondaryFragColorEXT, SecondaryFragDataEXT};
        // Desktop GLSL has a second colour only as a declared output.
        if matches!(construct, Construct::Variable(SecondaryFragColorEXT | SecondaryFragDataEXT)) {
            construct = Construct::Layout(LayoutKey::Index);
        }
        if seen.contains(&construct) {
            return;
        }
        seen.push(construct);
        if let Some(first) = target.first_version(construct) {
            lowest.number = lowest.number.max(first.number);
        }
    });
    lowest
}
