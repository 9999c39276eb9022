//! Chooses how to write each construct that is not plainly in the target's core.

use hashbrown::HashMap;

use super::survey::survey;
use super::version::{Choice, Supply};
use super::{Construct, GlslTarget};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Extension, Extensions, Feature, Profile, Version};
use crate::tree::{BuiltinVariable, Name, Overload, Shader};

/// The spellings that were chosen for one shader, and what it must enable for them.
#[derive(Debug, Default)]
pub struct Spellings {
    chosen: Vec<(Construct, Name)>,
    /// The choices for earlier shaders. A texture lookup has over a hundred overloads to search.
    cache: HashMap<(GlslTarget, Overload), Option<Choice>>,
    pub extensions: Extensions,
    pub needs_compatibility: bool,
}

impl Spellings {
    /// Chooses a spelling for each construct of `shader`.
    ///
    /// # Errors
    /// For the first construct in the source that `version` cannot express.
    pub fn choose_all(&mut self, shader: &Shader, version: Version) -> Result<()> {
        self.reset(version);
        let target = GlslTarget::new(shader, version);
        let mut first_unsupported: Option<(Construct, Span)> = None;
        survey(shader, &target, &mut |construct, span| {
            if self.find(construct).is_some() {
                return;
            }
            if let Some(choice) = self.choose(&target, construct) {
                self.record(construct, choice);
            } else if first_unsupported.is_none_or(|(_, first)| span.start < first.start) {
                first_unsupported = Some((construct, span));
            }
        });
        match first_unsupported {
            Some((construct, span)) => Err(target.unsupported(shader, construct, span)),
            None => Ok(()),
        }
    }

    fn reset(&mut self, version: Version) {
        const MAX_CACHED: usize = 1024;
        if self.cache.len() > MAX_CACHED {
            self.cache.clear();
        }
        self.chosen.clear();
        self.extensions = Extensions::NONE;
        self.needs_compatibility = version.profile == Profile::Compatibility;
    }

    fn choose(&mut self, target: &GlslTarget, construct: Construct) -> Option<Choice> {
        let Construct::Function(overload) = construct else { return target.choose(construct) };
        *self.cache.entry((*target, overload)).or_insert_with(|| target.choose(construct))
    }

    fn record(&mut self, construct: Construct, choice: Choice) {
        self.chosen.push((construct, choice.name));
        match choice.supply {
            Supply::Core => {}
            Supply::Extension(extension) => self.extensions.insert(extension),
            Supply::Compatibility => self.needs_compatibility = true,
        }
    }

    /// Whether inputs and outputs are spelled `in` and `out`. `attribute` and `varying` cannot have
    /// a `location`.
    pub fn has_in_out(&self, version: Version) -> bool {
        Feature::InOut.availability().is_core_in(version)
            || self.extensions.contains(Extension::ARB_explicit_attrib_location)
            || self.extensions.contains(Extension::ARB_separate_shader_objects)
    }

    #[inline]
    fn find(&self, construct: Construct) -> Option<Name> {
        self.chosen.iter().find(|(other, _)| *other == construct).map(|&(_, name)| name)
    }

    /// The name to call `overload` by.
    #[inline]
    pub fn function(&self, overload: Overload) -> Name {
        self.find(Construct::Function(overload)).unwrap_or_else(|| overload.name())
    }

    /// The name of `builtin`, if the survey has reported it.
    pub fn variable(&self, builtin: BuiltinVariable) -> Option<Name> {
        self.find(Construct::Variable(builtin))
    }
}
