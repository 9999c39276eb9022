//! The writers. Each reads the tree and never changes it.

mod addressed;
pub(crate) mod glsl;
pub(crate) mod hlsl;
pub(crate) mod minify;
#[cfg(feature = "naga")]
pub(crate) mod naga;
mod speculation;
pub mod spirv;
mod text;
pub mod wgsl;
