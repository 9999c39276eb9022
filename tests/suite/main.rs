//! The tests that need only Rust. They are modules of one binary, to keep link time down.

mod analysis;
mod browser;
mod build;
mod command;
mod conventions;
mod edits;
mod emulation;
mod files;
mod front;
mod glslc;
mod interpreter;
mod layers;
mod linking;
mod lowering;
mod matcher;
mod memory;
#[cfg(feature = "naga")]
mod naga;
mod normalize;
mod optimize;
mod overwriting;
mod pipeline;
mod profiles;
mod programs;
mod reflection;
mod retarget;
mod rules;
mod safety;
mod soundness;
mod spirv;
mod stems;
mod tree_util;
mod untrusted;
mod watching;
mod workarounds;
mod writer;
