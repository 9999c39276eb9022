//! What a browser needs behind `compileShader`, in the shape of ANGLE's validator.
//! `docs/hosting/browser.md` maps each call.
//!
//! ```
//! use chamfer::browser::{Output, Validator};
//! use chamfer::{Options, Spec, Stage};
//!
//! let resources = Options::default();
//! let mut validator = Validator::new(Spec::WebGl1, Stage::Vertex, Output::Glsl(330), resources)?;
//! let shader = validator.compile(&["uniform vec4 at;", "void main() { gl_Position = at; }"])?;
//! assert!(shader.object_code.starts_with("#version 330"));
//! assert_eq!(shader.uniform_name_map()["at"], "_uat");
//!
//! let errors = validator.compile(&["void main() { nothing; }"]).unwrap_err();
//! assert!(errors.info_log().starts_with("ERROR: 0:1: "));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::borrow::Cow;
use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::interface::path_stem;
use crate::{
    Code, Options, Reflection, Report, Source, Spec, Stage, Target, Translation, Translator,
};

#[cfg(doctest)]
#[doc = include_str!("../docs/hosting/browser.md")]
struct Manual;

/// The language that the driver accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// ESSL, of the source's version.
    Essl,
    /// The lowest desktop GLSL that can express the shader, for a compatibility context.
    GlslCompatibility,
    /// This version of desktop GLSL, such as 330.
    Glsl(u16),
}

/// Checks and translates the shaders of one stage for one context. Keep it: it reuses its memory.
pub struct Validator {
    stage: Stage,
    translator: Translator,
}

/// A shader that a [`Validator`] has accepted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// What to give the driver.
    pub object_code: String,
    /// Its warnings, for `getShaderInfoLog`.
    pub info_log: String,
    /// Its attributes, varyings, uniforms and blocks.
    pub reflection: Reflection,
}

impl Validator {
    /// A validator for WebGL's `spec`.
    ///
    /// `resources` gives the device's limits, the extensions that the page has enabled, a hash for
    /// names, the driver and any passes. Since the driver links, each shader is held to the uniform
    /// limits alone. `#include` is rejected.
    ///
    /// # Errors
    /// If WebGL lacks `spec` or `stage`, or [`Translator::new`] rejects the rest.
    pub fn new(spec: Spec, stage: Stage, output: Output, mut resources: Options) -> Result<Self> {
        if !spec.is_webgl() || !matches!(stage, Stage::Vertex | Stage::Fragment) {
            let message = "a validator is for WebGL's vertex and fragment shaders";
            return Err(Diagnostic::error(Span::NONE, message).with_code(codes::USAGE));
        }
        let (target, target_version) = match output {
            Output::Essl => (Target::Essl, None),
            Output::GlslCompatibility => (Target::Glsl, None),
            Output::Glsl(number) => (Target::Glsl, Some(number)),
        };
        resources.enable.push("check-uniform-packing".into());
        let options =
            Options { spec: Some(spec), target, target_version, includer: None, ..resources };
        Ok(Self { stage, translator: Translator::new(options)? })
    }

    /// Translates the shader that `strings` make together.
    ///
    /// # Errors
    /// If it is rejected. [`Report::info_log`] is the text for the page.
    pub fn compile(&mut self, strings: &[&str]) -> Result<Compiled, Report> {
        let text = match strings {
            [only] => Cow::Borrowed(*only),
            _ => Cow::Owned(strings.concat()),
        };
        let Translation { mut outputs, reflection, warnings } =
            self.translator.translate(&[Source::new(self.stage, &text)])?;
        let Code::Text(object_code) = outputs.swap_remove(0).code else {
            unreachable!("GLSL is text")
        };
        Ok(Compiled { object_code, info_log: warnings.info_log(), reflection })
    }
}

impl Compiled {
    /// The driver's name for each uniform outside blocks: as it is declared (`lights`), and leaf by
    /// leaf (`lights[0].color`).
    pub fn uniform_name_map(&self) -> HashMap<&str, &str> {
        let uniforms = &self.reflection.uniforms;
        let mut names = HashMap::new();
        for leaf in uniforms {
            names.insert(path_stem(&leaf.name), path_stem(&leaf.output_name));
        }
        for leaf in uniforms {
            names.insert(leaf.name.as_str(), leaf.output_name.as_str());
        }
        names
    }

    /// How many vectors the statically used varyings occupy on a driver that does not pack them.
    pub fn unpacked_varying_vectors(&self) -> usize {
        let used = self.reflection.varyings.iter().filter(|varying| varying.static_use);
        used.map(|varying| varying.ty.columns() as usize * varying.array_size as usize).sum()
    }
}
