//! What a user can ask of a translation.

use std::sync::Arc;

use super::{BindingModel, BindingShift, Bindings, Insertion, Observer};
use crate::back::{spirv, wgsl};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Extension, Extensions, Limit, Limits, Spec, Version};
use crate::front::{self, Includer, Prelude};
use crate::target::{Capabilities, HLSL_FOR_FXC, SPIRV_FOR_OPENGL, SPIRV_FOR_SDL, Target};
use crate::transforms::BuiltinNames;
use crate::tree_util::Rules;

/// How to translate. Start from `Options::default()`: later releases add fields.
#[derive(Clone, Default)]
pub struct Options {
    /// Holds the source to exactly these rules. WebGL implies [`harden`](Self::harden) and prefixed
    /// names. Without it, what desktop drivers forgive is accepted with a warning.
    pub spec: Option<Spec>,
    /// Whose GLSL the source is, when there is no `spec`. By default, Vulkan's for GLSL 4.50, ESSL
    /// 3.10 and later going to a target that is not GLSL, and otherwise OpenGL's with Vulkan's
    /// constructs accepted too.
    pub api: Option<Api>,
    /// Warns only where glslang does, and defines its macros for the stage, such as
    /// `GL_FRAGMENT_SHADER`. It is for a build that used glslang and fails on any warning.
    pub like_glslang: bool,
    /// Reads every source as this version, whatever its `#version` says.
    pub source_version: Option<Version>,
    /// The extensions that a WebGL page has enabled. Outside WebGL, all are offered.
    pub extensions: Extensions,
    /// Macros, each a name and its text.
    pub defines: Vec<(String, String)>,
    /// Text that is read right after each `#version`, and after `defines`.
    pub preamble: String,
    /// What the engine provides to each shader. It is read after `defines`, and before `preamble`.
    pub prelude: Option<Prelude>,
    /// Leaves out, with a warning, each function that has errors and that `main` never calls.
    pub skip_uncalled: bool,
    /// The limits, if not [those of the specification](Limits::for_spec).
    pub limits: Option<Limits>,
    /// What finds the files of `#include`.
    pub includer: Option<Arc<dyn Includer>>,
    /// The language to write.
    pub target: Target,
    /// The version to write: of GLSL or ESSL, or a shader model such as 62. By default the input's
    /// own, or the lowest that can express it.
    pub target_version: Option<u16>,
    /// Declares what the compatibility profile has built in, so that GLSL output is of the core
    /// profile or is an error. The version is then at least 3.30 by default.
    pub core_profile: bool,
    /// What to call the variables that are declared for built-ins. For GLSL and ESSL it needs
    /// [`core_profile`](Self::core_profile).
    pub builtin_names: BuiltinNames,
    /// Where resources are bound, for the targets that are not GLSL.
    pub bindings: Bindings,
    /// The API whose rules bind all resources, in the place of [`bindings`](Self::bindings).
    pub binding_model: Option<BindingModel>,
    /// What is added to the bindings of some kinds of resources.
    pub binding_shifts: Vec<BindingShift>,
    /// What a SPIR-V module calls its entry point, if not `main`.
    pub entry_point: Option<String>,
    /// The environment and the debug information, for SPIR-V.
    pub spirv: spirv::Options,
    /// What takes the WGSL.
    pub wgsl: wgsl::Environment,
    /// Copies the source's comments into a target that is text.
    pub comments: bool,
    /// Says in a target that is text where each line comes from: by `#line`, or in WGSL by a source
    /// map.
    pub source_lines: bool,
    /// Turns on the safety passes and the limits for untrusted shaders.
    pub harden: bool,
    /// Replaces each of the user's names with `webgl_` and this hash of it.
    pub hash_names: Option<fn(&str) -> u64>,
    /// Passes to turn on, by name.
    pub enable: Vec<String>,
    /// Passes to turn off, by name.
    pub disable: Vec<String>,
    /// Rewrite rules. Each set is applied in turn, so a later one sees what an earlier has made.
    pub rules: Vec<Rules>,
    /// Passes of your own.
    pub insertions: Vec<Insertion>,
    /// What watches each step.
    pub observer: Option<Arc<dyn Observer>>,
    /// Runs the verifier after every pass.
    pub verify: bool,
    /// Runs the shaders on the CPU before and after every pass, and fails if [a result
    /// changes](crate::analysis::check_meaning).
    pub check_meaning: bool,
    /// Warns of [likely mistakes](crate::analysis::lint).
    pub lint: bool,
    /// Turns on the optimising passes.
    pub optimize: bool,
    /// Shortens the names outside the interface, and takes the spaces out of GLSL, ESSL and WGSL.
    pub minify: bool,
    /// Uniforms to [fix](crate::transforms::optimize::fix_uniforms), each a name and its
    /// components.
    pub fixed_uniforms: Vec<(String, Vec<f64>)>,
    /// Specialisation constants to make plain ones, each a `constant_id` and its value.
    pub fixed_constants: Vec<(u32, f64)>,
    /// The varyings that transform feedback captures. They stay although the next stage does not
    /// read them, and the pass `feedback-to-buffers` stores them in this order.
    pub feedback_varyings: Vec<String>,
}

impl Options {
    /// Whether WebGL's rules apply.
    pub fn is_webgl(&self) -> bool {
        self.spec.is_some_and(Spec::is_webgl)
    }

    /// Whether shaders are untrusted.
    pub fn is_hardened(&self) -> bool {
        self.harden || self.is_webgl()
    }

    /// Whether a variable without an initialiser starts as zero.
    pub(super) fn zeroes_variables(&self) -> bool {
        self.is_hardened() || self.prelude.as_ref().is_some_and(|it| it.zeroes_variables)
    }

    pub(super) fn capabilities(&self) -> &'static Capabilities {
        match (self.target, self.target_version) {
            (Target::Hlsl, Some(..60)) => &HLSL_FOR_FXC,
            _ if self.writes_spirv_for_opengl() => &SPIRV_FOR_OPENGL,
            (Target::Spirv, _) if self.is_for_sdl_gpu() => &SPIRV_FOR_SDL,
            _ => self.target.capabilities(),
        }
    }

    pub(super) fn writes_spirv_for_opengl(&self) -> bool {
        self.target == Target::Spirv
            && self.spirv.environment == Some(spirv::Environment::OpenGl4_5)
    }

    pub(super) fn is_for_sdl_gpu(&self) -> bool {
        self.binding_model == Some(BindingModel::SdlGpu)
    }

    pub(super) fn writes_glsl(&self) -> bool {
        self.target.is_glsl()
    }

    /// Whether the user has named `pass` in `enable`, so that it is not just on by default.
    pub(super) fn enables(&self, pass: &str) -> bool {
        self.enable.iter().any(|name| name == pass)
    }

    pub(super) fn disables(&self, pass: &str) -> bool {
        self.disable.iter().any(|name| name == pass)
    }

    pub(super) fn requested_version(&self) -> Option<Version> {
        let number = self.target_version?;
        Some(if self.target == Target::Essl { Version::es(number) } else { Version::gl(number) })
    }

    pub(super) fn check_target_version(&self) -> Result<()> {
        let Some(version) = self.requested_version() else { return Ok(()) };
        let message = match (self.target, version.number) {
            (Target::Hlsl, 50 | 51 | 60..=68) => return Ok(()),
            (Target::Msl, 21..=24 | 30..=32) => return Ok(()),
            (Target::Msl, _) => "the versions of Metal are 21 to 24, and 30 to 32".to_owned(),
            (Target::Hlsl, _) => "the shader models are 50, 51, and 60 to 68".to_owned(),
            _ if !self.writes_glsl() => {
                format!("{} has no versions to choose from", self.capabilities().title)
            }
            _ if version.exists() => return Ok(()),
            _ => format!("there is no {version}"),
        };
        Err(Diagnostic::error(Span::NONE, message))
    }

    pub(super) fn check_profile(&self) -> Result<()> {
        let is_before_profiles = matches!(self.target_version, Some(..150));
        let message = if self.core_profile && self.target == Target::Glsl && is_before_profiles {
            "the core profile starts with GLSL 1.50"
        } else if !self.core_profile && self.writes_glsl() && !self.builtin_names.is_empty() {
            "in GLSL and ESSL, built-ins get other names only with `--core`"
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Span::NONE, message))
    }

    pub(super) fn check_entry_point(&self) -> Result<()> {
        let message = match &self.entry_point {
            Some(_) if self.target != Target::Spirv => "only SPIR-V can rename its entry point",
            Some(name) if name.is_empty() || name.contains('\0') => {
                "the name of an entry point can neither be empty nor hold a zero"
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::error(Span::NONE, message))
    }

    pub(super) fn check_binding_model(&self) -> Result<()> {
        let message = if !self.is_for_sdl_gpu() {
            return Ok(());
        } else if self.capabilities().sdl_gpu_format.is_none() {
            "SDL takes only SPIR-V for Vulkan, HLSL and MSL"
        } else if self.target == Target::Hlsl && self.target_version == Some(50) {
            "SDL needs the register spaces of shader model 5.1 or later"
        } else if self.bindings != Bindings::default() || !self.binding_shifts.is_empty() {
            "SDL decides all bindings, so `--bind`, `--group` and `--shift-binding` cannot"
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(Span::NONE, message))
    }

    pub(super) fn for_front_end(&self) -> front::Options {
        let mut limits = self.limits.clone().unwrap_or_else(|| Limits::for_spec(self.spec));
        if self.spec == Some(Spec::WebGl1) && !self.extensions.contains(Extension::EXT_draw_buffers)
        {
            limits[Limit::MaxDrawBuffers] = 1;
        }
        let is_on = |pass| self.enables(pass) && !self.disables(pass);
        let mut withheld = Extensions::NONE;
        if is_on("no-rectangle-textures") {
            withheld.insert(Extension::ARB_texture_rectangle);
        }
        front::Options {
            spec: self.spec,
            api: self.api,
            like_glslang: self.like_glslang,
            has_spirv_1_5: self.spirv.environment.is_some_and(|it| it.has_spirv_1_5()),
            version: self.source_version,
            prefers_vulkan: self.capabilities().conventions == Api::Vulkan,
            is_for_opengl_spirv: self.writes_spirv_for_opengl(),
            extensions: self.extensions,
            withheld,
            allows_late_disable: is_on("allow-late-disable"),
            defines: self.defines.clone(),
            preamble: self.preamble.clone(),
            prelude: self.prelude.clone(),
            skips_uncalled: self.skip_uncalled,
            fixed_constants: self.fixed_constants.clone(),
            limits,
            includer: self.includer.clone(),
            harden: self.is_hardened(),
            comments: self.comments,
            lint: (self.lint || self.enables("lint")) && !self.disables("lint"),
        }
    }
}
