//! The tests that need only Rust. They are modules of one binary, to keep link time down.

mod browser;
mod build;
mod command;
mod emulation;
mod evaluation_order;
mod front;
mod glslc;
mod linking;
mod lowering;
mod matcher;
#[cfg(feature = "naga")]
mod naga;
mod normalize;
mod pipeline;
mod profiles;
mod reflection;
mod rules;
mod safety;
mod spirv;
mod tree_util;
mod workarounds;
