//! A GLSL translator and tree rewriting toolkit.

pub mod back;
pub mod diagnostic;
pub mod dialect;
pub mod interface;
pub mod tree;
