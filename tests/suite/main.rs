//! The tests that need only Rust. They are modules of one binary, to keep link time down.

mod command;
mod emulation;
mod front;
mod linking;
mod matcher;
mod pipeline;
mod reflection;
mod rules;
mod tree_util;
mod workarounds;
