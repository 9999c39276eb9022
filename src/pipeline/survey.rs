//! Which passes have something to do.

use super::Pass;
use super::body::Body;
use crate::tree::{Contents, Shader};

/// What a program holds, from one pass to the next.
#[derive(Default)]
pub(super) struct Survey {
    /// The sum of the shaders' revisions, and their contents at that time.
    latest: Option<(usize, Contents)>,
    /// Whether no pass has run since that was last found to hold.
    is_current: bool,
}

impl Survey {
    /// Whether `pass` must run on `shaders`. If so, it is taken to run before the next call.
    #[inline(always)]
    pub fn admits(&mut self, pass: &Pass, shaders: &[Shader]) -> bool {
        if pass.subjects.is_some_and(|subjects| !self.contents(shaders).intersects(subjects)) {
            return false;
        }
        self.is_current = false;
        // The user's code can change what no revision counts, or exchange whole shaders.
        if let Body::Custom(_) = pass.body {
            self.latest = None;
        }
        true
    }

    #[inline]
    fn contents(&mut self, shaders: &[Shader]) -> Contents {
        match self.latest {
            Some((_, contents)) if self.is_current => contents,
            _ => self.refresh(shaders),
        }
    }

    #[inline(never)]
    fn refresh(&mut self, shaders: &[Shader]) -> Contents {
        let revision = shaders.iter().map(Shader::revision).sum();
        let contents = match self.latest {
            Some((surveyed, contents)) if surveyed == revision => contents,
            _ => shaders.iter().map(Shader::contents).collect(),
        };
        *self = Self { latest: Some((revision, contents)), is_current: true };
        contents
    }
}
