//! The writers. Each reads the tree and never changes it.

pub mod glsl;
pub(crate) mod minify;
#[cfg(feature = "naga")]
pub mod naga;
pub mod spirv;
