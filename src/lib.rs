//! A GLSL translator and tree rewriting toolkit.

pub mod diagnostic;
pub mod dialect;
pub mod tree;
