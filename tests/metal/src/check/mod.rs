//! The rules of Metal that clang does not know.

mod attributes;
mod interface;
mod language;
mod slots;

pub use attributes::role_of;

use crate::syntax::Source;
use crate::{Result, Version};

pub fn check(source: &Source, version: Version) -> Result<()> {
    let checker = Checker { source, version };
    checker.language()?;
    checker.program_scope_slots()?;
    for function in &source.functions {
        checker.interface(function)?;
    }
    Ok(())
}

struct Checker<'a> {
    source: &'a Source<'a>,
    version: Version,
}

impl Checker<'_> {
    fn require_version(&self, at: usize, what: &str, since: Version) -> Result<()> {
        if self.version < since {
            return self.source.error(at, format!("{what} needs Metal {since}"));
        }
        Ok(())
    }
}
