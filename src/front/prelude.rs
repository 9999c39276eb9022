//! Declarations that an engine gives all of its shaders.

use std::sync::Arc;

use crate::dialect::Stage;

/// GLSL that is read before each shader: the uniforms, functions and macros that an engine
/// provides.
///
/// A shader's own declaration of a name wins, and what the shader does not use is left out. The
/// prelude's `#version` is that of a shader that states none, and its `main` that of a shader that
/// defines none. It sees a macro for the stage, such as `GL_FRAGMENT_SHADER`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prelude {
    /// What diagnostics call it.
    pub name: Arc<str>,
    /// Its text.
    pub text: Arc<str>,
    /// The stage of a file whose name does not tell.
    pub stage: Option<Stage>,
    /// Whether the engine's shaders count on variables that start as zero.
    pub zeroes_variables: bool,
}

impl Prelude {
    /// The prelude in `text`, which diagnostics call `name`.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), stage: None, zeroes_variables: false }
    }

    /// Shadertoy's uniforms, and a `main` that calls `mainImage`. As Shadertoy runs on WebGL, its
    /// variables start as zero.
    pub fn shadertoy() -> Self {
        let text = include_str!("../../shaders/preludes/shadertoy.glsl");
        let plain = Self::new("<shadertoy>", text);
        Self { stage: Some(Stage::Fragment), zeroes_variables: true, ..plain }
    }
}
