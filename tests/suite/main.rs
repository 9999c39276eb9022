//! The tests that need only Rust. They are modules of one binary, to keep link time down.

mod analysis;
mod browser;
mod build;
mod command;
mod emulation;
mod files;
mod front;
mod glslc;
mod interpreter;
mod layers;
mod linking;
mod lowering;
mod matcher;
#[cfg(feature = "naga")]
mod naga;
mod normalize;
mod optimize;
mod pipeline;
mod profiles;
mod programs;
mod reflection;
mod retarget;
mod rules;
mod safety;
mod soundness;
mod spirv;
mod tree_util;
mod workarounds;
mod writer;
