//! The kinds of work that a pass does, and how each is run.

use std::sync::Arc;

use super::edits::review_pass;
use super::lean::IS_LEAN;
use super::meaning::check_pass;
use super::{Context, Pass};
use crate::diagnostic::{Diagnostic, Report, Result, Span, fill_codes};
use crate::dialect::{Api, Stage, Version};
use crate::tree::Shader;
use crate::tree_util::check_names;

pub(super) type ShaderFn = fn(&mut Shader) -> Result<()>;
pub(super) type ContextFn = fn(&mut Shader, &mut Context<'_>) -> Result<()>;
pub(super) type VersionFn = fn(&mut Shader, Version) -> Result<()>;
pub(super) type ProgramFn = fn(&mut [Shader], &mut Context<'_>) -> Result<(), Report>;
type CustomFn = dyn Fn(&mut [Shader], &mut Context<'_>) -> Result<(), Report> + Send + Sync;

/// An option of a writer or of other passes. It is set by name, and nothing runs for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Switch {
    UnrolledInit,
    StayOnSpirv13,
    BranchForSelect,
    GuardSwitchStatements,
    NanClamp,
    OmitSourceText,
    PlsNativeFormats,
    PlsInterlock,
    AllowLateDisable,
}

#[derive(Clone)]
pub(super) enum Body {
    EachShader(ShaderFn),
    EachShaderInContext(ContextFn),
    /// Runs on each shader, if a version of GLSL or ESSL is written.
    ForVersion(VersionFn),
    /// Runs on the last stage before rasterisation.
    LastVertexStage(ShaderFn),
    Program(ProgramFn),
    /// The user's own, whose result is always verified.
    Custom(Arc<CustomFn>),
    Switch(Switch),
    /// Stands for a part of the lowering that is turned on for a target without one.
    WithoutEffect,
    /// The [lean build](super::lean) has left it out.
    Omitted,
}

impl Pass {
    /// Runs it, and checks that the shaders mean what they did if the options ask for that.
    pub(super) fn run_and_compare(
        &self,
        shaders: &mut [Shader],
        context: &mut Context<'_>,
    ) -> Result<(), Report> {
        if IS_LEAN || !context.options.check_meaning {
            return self.run(shaders, context);
        }
        let originals = shaders.to_vec();
        self.run(shaders, context)?;
        for (original, shader) in originals.iter().zip(shaders) {
            check_pass(self, original, shader).map_err(|error| shader.report(error))?;
        }
        Ok(())
    }

    /// Runs it, and gives its name to the diagnostics that have no code.
    #[inline(always)]
    pub(super) fn run(
        &self,
        shaders: &mut [Shader],
        context: &mut Context<'_>,
    ) -> Result<(), Report> {
        match self.body {
            Body::EachShader(run) => self.run_on_each(shaders, run),
            Body::EachShaderInContext(run) => self.run_on_each(shaders, |it| run(it, context)),
            Body::ForVersion(run) => match context.version() {
                Some(version) => self.run_on_each(shaders, |it| run(it, version)),
                None => Ok(()),
            },
            _ => {
                let ran = self.run_on_program(shaders, context);
                for shader in shaders {
                    fill_codes(&mut shader.warnings, self.name);
                }
                ran.map_err(|errors| errors.or_code(self.name))
            }
        }
    }

    #[inline(always)]
    fn run_on_each(
        &self,
        shaders: &mut [Shader],
        mut run: impl FnMut(&mut Shader) -> Result<()>,
    ) -> Result<(), Report> {
        each_shader(shaders, &mut |shader| {
            let ran = run(shader);
            fill_codes(&mut shader.warnings, self.name);
            ran.map_err(|error| error.or_code(self.name))
        })
    }

    #[inline(always)]
    fn run_on_program(
        &self,
        shaders: &mut [Shader],
        context: &mut Context<'_>,
    ) -> Result<(), Report> {
        match &self.body {
            Body::LastVertexStage(run) => self.run_on_last_vertex_stage(*run, shaders, context),
            Body::Program(run) => run(shaders, context),
            Body::Custom(run) => {
                let had_valid_names = shaders.iter().all(|shader| check_names(shader).is_ok());
                run(shaders, context)?;
                each_shader(shaders, &mut |shader| review_pass(self.name, shader, had_valid_names))
            }
            Body::WithoutEffect => {
                self.warn_of_no_effect(shaders);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn warn_of_no_effect(&self, shaders: &mut [Shader]) {
        if let Some(first) = shaders.first_mut() {
            let message = format!("`{}` does nothing for GLSL and ESSL", self.name);
            first.warnings.push(Diagnostic::warning(Span::NONE, message));
        }
    }

    fn run_on_last_vertex_stage(
        &self,
        run: ShaderFn,
        shaders: &mut [Shader],
        context: &Context<'_>,
    ) -> Result<(), Report> {
        let Some(last) = shaders.iter_mut().rfind(|it| it.stage().is_pre_rasterization()) else {
            return Ok(());
        };
        // An evaluation shader, which is translated separately, finishes these vertices.
        if last.stage() == Stage::TessControl {
            return Ok(());
        }
        // Vulkan's GLSL is written for Vulkan's conventions, unless the user asks for the pass.
        if last.dialect.api == Api::Vulkan && !context.options.enables(self.name) {
            return Ok(());
        }
        run(last).map_err(|error| last.report(error))
    }
}

/// Runs `work` on each shader, up to the first error.
#[inline]
pub(super) fn each_shader(
    shaders: &mut [Shader],
    work: &mut dyn FnMut(&mut Shader) -> Result<()>,
) -> Result<(), Report> {
    for shader in shaders {
        if let Err(error) = work(shader) {
            return Err(shader.report(error));
        }
    }
    Ok(())
}
