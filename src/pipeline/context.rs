//! What a pass can know and say besides its shader.

use super::Options;
use super::schedule::Schedule;
use crate::dialect::{Api, Version};
use crate::interface::{Naming, Reflection};

/// What a pass can know and say besides its shader.
#[non_exhaustive]
pub struct Context<'a> {
    /// The options of the translation.
    pub options: &'a Options,
    /// How names are written. Its `target` is the version to write, from the pass `choose-version`
    /// on.
    pub naming: Naming,
    /// The interface, from the pass `reflect` on. Later passes amend it.
    pub reflection: &'a mut Reflection,
    /// Whose GLSL the source is. The passes for GLSL output make every shader OpenGL's.
    pub(super) source_api: Api,
    pub(super) schedule: &'a Schedule,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        options: &'a Options,
        schedule: &'a Schedule,
        reflection: &'a mut Reflection,
    ) -> Self {
        let naming = Naming { is_keyword: options.capabilities().is_keyword, ..Naming::default() };
        Self { options, naming, reflection, source_api: Api::OpenGl, schedule }
    }

    /// Whether the pass called `name` is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.schedule.is_on(name)
    }

    /// The version of GLSL or ESSL that is written, once it is chosen.
    pub fn version(&self) -> Option<Version> {
        self.naming.target
    }
}
