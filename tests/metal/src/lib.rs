//! A judge for the Metal Shading Language that needs clang, and nothing of Apple's.
//!
//! | Part | Its job |
//! |---|---|
//! | `syntax` | Finds the tokens and declarations of a source |
//! | `check` | Enforces the rules of Metal that clang does not know |
//! | `rewrite` | Turns the source into C++ for OpenCL, line for line |
//! | `clang` | Compiles that against the stand-in for `<metal_stdlib>` in `include` |
//! | `run` | Calls an entry point for each vertex, fragment or thread, with the C++ in `runtime` |

mod check;
mod clang;
mod rewrite;
mod run;
mod syntax;
mod version;

use std::fmt;

pub use run::{
    Address, Compare, Draw, Function, Level, Mesh, MipFilter, Outputs, Resources, Sampler, Words,
};
use syntax::Source;
pub use version::Version;

/// Why a source was refused, or did not run.
#[derive(Clone, PartialEq, Eq)]
pub struct Complaint(pub String);

impl fmt::Display for Complaint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Debug for Complaint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Complaint {}

/// A value, or a [`Complaint`].
pub type Result<T> = std::result::Result<T, Complaint>;

/// Whether `text` is valid in this version of Metal.
///
/// # Panics
///
/// If clang cannot be started: that is no verdict on the source.
pub fn check(text: &str, version: Version) -> Result<()> {
    let source = Source::parse(text)?;
    check::check(&source, version)?;
    clang::check(&source, version)
}
