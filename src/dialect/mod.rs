//! Which GLSL a shader is in, as data.
//!
//! Every keyword, type, built-in, layout qualifier and [`Feature`] has an [`Availability`]. The
//! front end holds it against the source's [`Dialect`], and the GLSL writer against the target's.

mod availability;
mod extension;
mod feature;
mod limits;
mod named;
mod stage;

use std::fmt;

pub use availability::Availability;
pub(crate) use extension::OutputUse;
pub use extension::{Extension, Extensions};
pub use feature::Feature;
pub use limits::{Limit, Limits};
pub(crate) use named::{listed_enum, named_enum};
pub(crate) use stage::ray_stages;
pub use stage::{Pipeline, Stage, StageSet};

/// What `#version` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// Such as 330.
    pub number: u16,
    /// ES, or a profile of desktop GLSL.
    pub profile: Profile,
}

/// The word after the number in `#version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    /// ESSL.
    Es,
    /// Desktop GLSL, without what the version has removed.
    Core,
    /// Desktop GLSL with the fixed-function built-ins.
    Compatibility,
}

impl Version {
    /// The versions of ESSL.
    pub const ES_NUMBERS: [u16; 4] = [100, 300, 310, 320];
    /// The versions of desktop GLSL.
    pub const GL_NUMBERS: [u16; 13] =
        [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];

    /// A version of ESSL.
    pub const fn es(number: u16) -> Self {
        Self { number, profile: Profile::Es }
    }

    /// A version of desktop GLSL.
    pub const fn gl(number: u16) -> Self {
        Self { number, profile: Profile::Core }
    }

    /// Whether this is ESSL.
    #[inline]
    pub const fn is_es(self) -> bool {
        matches!(self.profile, Profile::Es)
    }

    /// Whether this is at least ESSL `es`, or at least GLSL `gl`.
    #[inline]
    pub const fn at_least(self, es: u16, gl: u16) -> bool {
        self.number >= if self.is_es() { es } else { gl }
    }

    /// The version that a shader of this one gets in the core profile. That is at least GLSL 3.30,
    /// the first in which outputs have locations.
    pub(crate) fn for_core_profile(self) -> Self {
        if self.is_es() { self } else { Self::gl(self.number.max(330)) }
    }

    /// Whether a specification of this number exists.
    pub fn exists(self) -> bool {
        let numbers: &[u16] = if self.is_es() { &Self::ES_NUMBERS } else { &Self::GL_NUMBERS };
        numbers.contains(&self.number)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let language = if self.is_es() { "ESSL" } else { "GLSL" };
        write!(formatter, "{language} {}.{:02}", self.number / 100, self.number % 100)
    }
}

named_enum! {
    /// A specification to hold a shader to exactly.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Spec {
        /// ESSL 1.00 with WebGL 1's restrictions.
        WebGl1 => "webgl1",
        /// ESSL 1.00 and 3.00 with WebGL 2's restrictions.
        WebGl2 => "webgl2",
        /// ESSL 1.00 to 3.20.
        Gles => "gles",
        /// GLSL 1.10 to 4.60, and the ESSL that OpenGL accepts.
        Gl => "gl",
        /// `GL_KHR_vulkan_glsl`.
        Vulkan => "vulkan",
    }
}

impl Spec {
    /// Whether this is a version of WebGL.
    #[inline]
    pub const fn is_webgl(self) -> bool {
        matches!(self, Self::WebGl1 | Self::WebGl2)
    }
}

/// Whose GLSL a shader is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    /// OpenGL, OpenGL ES or WebGL.
    OpenGl,
    /// Vulkan.
    Vulkan,
}

/// The language of one shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// The stage.
    pub stage: Stage,
    /// The version.
    pub version: Version,
    /// Whose GLSL it is.
    pub api: Api,
    /// The rules that it is held to. Without them, what desktop drivers forgive is a warning.
    pub spec: Option<Spec>,
    /// What `#extension` has enabled.
    pub extensions: Extensions,
}

impl Dialect {
    /// OpenGL's `version`, with no extension.
    pub const fn new(stage: Stage, version: Version) -> Self {
        Self { stage, version, api: Api::OpenGl, spec: None, extensions: Extensions::NONE }
    }

    /// Whether something exists here, in the core language or through an enabled extension.
    #[inline]
    pub fn allows(&self, availability: &Availability) -> bool {
        availability.suits(self.stage, self.api)
            && (availability.is_core_in(self.version)
                || availability
                    .extensions
                    .iter()
                    .any(|&extension| self.extensions.contains(extension)))
    }

    /// Whether the language has `feature`.
    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.allows(feature.availability())
    }

    /// Whether WebGL's rules apply.
    #[inline]
    pub fn is_webgl(&self) -> bool {
        self.spec.is_some_and(Spec::is_webgl)
    }
}
