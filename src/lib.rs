//! A GLSL translator and tree rewriting toolkit.
//!
//! ```
//! use chamfer::{Options, Source, Spec, Stage, Target, Translator};
//!
//! let options = Options { spec: Some(Spec::WebGl1), target: Target::Glsl, ..Options::default() };
//! let source = Source::new(Stage::Vertex, "attribute vec4 p; void main() { gl_Position = p; }");
//! let translation = Translator::new(options)?.translate(&[source])?;
//! assert!(translation.text(Stage::Vertex).unwrap().contains("gl_Position = _up;"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To change shaders on the way, start at [`tree_util`].

pub mod analysis;
pub mod back;
pub mod browser;
#[cfg(feature = "build")]
mod build;
#[cfg(feature = "cli")]
pub mod cli;
pub mod diagnostic;
pub mod dialect;
pub mod files;
mod front;
pub mod interface;
pub mod pipeline;
pub mod rewrite;
pub mod run;
pub mod settings;
mod target;
pub mod testing;
pub mod transforms;
pub mod tree;
#[path = "../tree_util/mod.rs"]
pub mod tree_util;

#[cfg(feature = "build")]
pub use build::BuildScript;
pub use diagnostic::{Diagnostic, Report};
pub use dialect::{Api, Extension, Extensions, Limit, Limits, Spec, Stage};
pub use files::FileIncluder;
pub use front::{Included, Includer, Prelude, Source};
pub use interface::Reflection;
pub use pipeline::{Code, Options, Output, Target, Translation, Translator};
pub use rewrite::Rewriter;

/// The pages whose Rust examples belong to no one module.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/getting-started.md")]
#[doc = include_str!("../docs/translating/building.md")]
#[doc = include_str!("../docs/translating/languages.md")]
#[doc = include_str!("../docs/translating/preludes.md")]
#[doc = include_str!("../docs/hosting/limits.md")]
#[doc = include_str!("../docs/rewriting/composing.md")]
#[doc = include_str!("../docs/rewriting/patching.md")]
struct Manual;
