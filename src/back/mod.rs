//! The writers. Each reads the tree and never changes it.

mod addressed;
pub(crate) mod glsl;
pub(crate) mod hlsl;
pub(crate) mod minify;
pub(crate) mod msl;
mod speculation;
pub mod spirv;
pub(crate) mod text;
pub mod wgsl;

pub(crate) use text::Precedence;
