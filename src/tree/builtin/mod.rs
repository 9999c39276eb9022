//! The language's own words, functions and variables.
//!
//! They are declared in `shaders/builtins`, from which the build script makes static tables.
//! Nothing is set up when a process or a shader starts.

mod function;
mod generic;
mod hash;
mod lookup;
mod spirv_form;
mod tables;
#[cfg(test)]
mod tests;
mod variable;
mod word;

pub use function::{BuiltinParameter, Effect, Overload, PrecisionRule, Requirement};
pub(crate) use hash::{SLOT_COUNT, first_slot};
pub(crate) use lookup::{DepthReference, LookupKind, TextureLookup};
pub(crate) use spirv_form::SpirvForm;
pub(super) use tables::WORD_COUNT;
pub use tables::{Builtin, BuiltinVariable, Keyword};
use word::word_text;
pub use word::{Meaning, Word};
pub(super) use word::{find_word, word_range};
