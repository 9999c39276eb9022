//! From the tree to a [`naga::Module`], and through naga's writers to WGSL, HLSL and MSL.
//!
//! [`Translator::translate_to_naga`](crate::Translator::translate_to_naga) runs the passes that
//! this needs, and then [`build`]. What is left for here is what naga's IR spells differently:
//! the order of evaluation, copies for `out` arguments, fall-through, mixed shapes, memory layout,
//! and inputs and outputs as an entry point's own.

mod builder;
mod builtin;
mod constant;
mod construct;
mod entry;
mod expression;
mod function;
mod invocation;
mod lookup;
mod memory;
mod operator;
mod place;
mod resource;
mod spare;
mod statement;
mod survey;
mod text;
mod texture;
mod types;
mod variable;

use std::fmt;

pub(crate) use naga::Module;
use naga::valid::Capabilities;
pub(crate) use {spare::Spare, text::Writer};

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Stage;
use crate::interface::Naming;
use crate::tree::{Shader, find_main};

/// The levels of structs and arrays that naga's writers, which recurse, are given.
const DEEPEST_TYPE: usize = 128;

/// The language that a module is meant to be written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Language {
    /// WGSL. Such a module also suits wgpu on any platform.
    #[default]
    Wgsl,
    /// HLSL.
    Hlsl,
    /// The Metal Shading Language.
    Msl,
}

impl Language {
    /// What naga can write in it.
    pub fn capabilities(self) -> Capabilities {
        match self {
            Self::Wgsl => naga::back::wgsl::supported_capabilities(),
            Self::Hlsl => naga::back::hlsl::supported_capabilities(),
            Self::Msl => naga::back::msl::supported_capabilities(),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(["WGSL", "HLSL", "MSL"][*self as usize])
    }
}

/// How to make a module.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    /// What it may use.
    pub language: Language,
    /// How names are written. naga's writers go on to avoid their own keywords.
    pub naming: Naming,
    /// Makes even the inputs that nothing reads arguments of the entry point. Direct3D links stages
    /// by their order.
    pub keeps_unused_inputs: bool,
    /// The size of the program's default block, of which a stage declares only a part. wgpu derives
    /// a layout only if every stage has the same.
    pub default_block_size: u32,
}

/// The module for a shader that the passes for a naga target have run on, and the warnings.
///
/// It has one entry point, `main`, and only what that uses. Its spans are offsets into the shader's
/// source.
///
/// # Errors
/// The first construct that naga's IR or the language cannot express.
pub(crate) fn build(
    shader: &Shader,
    options: &Options,
    spare: &mut Spare,
) -> Result<(Module, Vec<Diagnostic>)> {
    let (main, body) = find_main(shader)
        .ok_or_else(|| Diagnostic::error(Span::NONE, "the shader has no `main`"))?;
    if !matches!(shader.stage(), Stage::Vertex | Stage::Fragment | Stage::Compute) {
        let message = format!("{} has no {} shaders", options.language, shader.stage());
        return Err(Diagnostic::error(shader[main].span, message));
    }
    if let Some(id) = shader.types.find_deep_struct(DEEPEST_TYPE) {
        return Err(Diagnostic::error(
            shader[id].span,
            format!("{} has no types that nest so deeply", options.language),
        ));
    }
    let survey = survey::Survey::new(shader, main);
    let mut builder = builder::Builder::new(shader, options, &survey, spare);
    builder.warn_of_fixed_constants();
    survey
        .functions
        .iter()
        .filter(|&&function| function != main)
        .for_each(|&function| builder.function(function));
    builder.entry_point(body);
    builder.error.map_or(Ok((builder.module, builder.warnings)), Err)
}
