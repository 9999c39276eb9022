//! Where a part of the language exists.

use std::ops::Range;

use super::{Api, Extension, Profile, Stage, StageSet, Version};

/// The versions, extensions, stages and API that have something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Availability {
    /// The versions of ESSL that have it without an extension.
    pub es: Range<u16>,
    /// The versions of GLSL that have it without an extension. The compatibility profile ignores
    /// the end.
    pub gl: Range<u16>,
    /// Extensions of which any one supplies it.
    pub extensions: &'static [Extension],
    /// The stages that have it.
    pub stages: StageSet,
    /// The only API that has it, if it is not in both.
    pub api: Option<Api>,
}

impl Availability {
    /// Stands for a version that never comes.
    pub const NO_VERSION: u16 = u16::MAX;
    /// Everywhere.
    pub const ALWAYS: Self = Self::since(100, 110);
    /// Nowhere.
    pub const NEVER: Self = Self::since(Self::NO_VERSION, Self::NO_VERSION);

    /// From ESSL `es` and from GLSL `gl` on.
    pub const fn since(es: u16, gl: u16) -> Self {
        Self {
            es: es..Self::NO_VERSION,
            gl: gl..Self::NO_VERSION,
            extensions: &[],
            stages: StageSet::ALL,
            api: None,
        }
    }

    /// Removed in ESSL `es` and in GLSL `gl`.
    #[must_use]
    pub const fn until(self, es: u16, gl: u16) -> Self {
        Self { es: self.es.start..es, gl: self.gl.start..gl, ..self }
    }

    /// Also with any of `extensions`.
    #[must_use]
    pub const fn or(self, extensions: &'static [Extension]) -> Self {
        Self { extensions, ..self }
    }

    /// Only in `stages`.
    #[must_use]
    pub const fn in_stages(self, stages: &[Stage]) -> Self {
        Self { stages: StageSet::of(stages), ..self }
    }

    /// Only for `api`.
    #[must_use]
    pub const fn only(self, api: Api) -> Self {
        Self { api: Some(api), ..self }
    }

    /// Whether `stage` has it in some version.
    #[inline]
    pub fn suits_stage(&self, stage: Stage) -> bool {
        self.stages.contains(stage)
    }

    /// Whether `stage` and `api` have it in some version.
    #[inline]
    pub fn suits(&self, stage: Stage, api: Api) -> bool {
        self.suits_stage(stage) && self.api.is_none_or(|only| only == api)
    }

    /// Whether `version` has it without an extension.
    #[inline]
    pub fn is_core_in(&self, version: Version) -> bool {
        match version.profile {
            Profile::Es => self.es.contains(&version.number),
            Profile::Core => self.gl.contains(&version.number),
            Profile::Compatibility => self.gl.start <= version.number,
        }
    }

    /// The first version of the same language as `like` that has it without an extension.
    pub fn first_version(&self, like: Version) -> Option<Version> {
        let versions = if like.is_es() { &self.es } else { &self.gl };
        (!versions.is_empty()).then_some(Version { number: versions.start, ..like })
    }

    /// The extensions that would supply it to `version`.
    pub fn extensions_for(&self, version: Version) -> impl Iterator<Item = Extension> {
        self.extensions
            .iter()
            .copied()
            .filter(move |extension| extension.availability().is_core_in(version))
    }

    /// What a shader of `version` would need in order to have it, as advice.
    pub fn advice(&self, version: Version) -> Option<String> {
        let later = self.first_version(version).filter(|first| first.number > version.number);
        let extension = self.extensions_for(version).next();
        match (later, extension) {
            (Some(later), Some(extension)) => {
                Some(format!("it needs {later}, or `#extension {extension} : enable`"))
            }
            (Some(later), None) => Some(format!("it needs {later}")),
            (None, Some(extension)) => Some(format!("it needs `#extension {extension} : enable`")),
            (None, None) => None,
        }
    }
}
