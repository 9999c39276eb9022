//! A pass: a transform with a name, a place in the order, and the rule for when it is on.

use std::fmt;
use std::sync::Arc;

use super::edits::review_pass;
use super::meaning::check_pass;
use super::{Guarantee, Options};
use crate::diagnostic::{Report, Result};
use crate::dialect::{Api, Version};
use crate::interface::{Naming, Reflection};
use crate::tree::Shader;
use crate::tree_util::check_names;

/// The four parts of the pipeline, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Checks of a freshly parsed shader. They are all that [`check`](super::Translator::check)
    /// runs before it links.
    FrontEnd,
    /// Rewrites of each shader alone.
    Shader,
    /// Rewrites that need all stages.
    Program,
    /// What the target needs.
    BackEnd,
}

impl fmt::Display for Phase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .write_str(["front end", "each shader", "whole program", "back end"][*self as usize])
    }
}

/// What a pass can know and say besides its shader.
#[non_exhaustive]
pub struct Context<'a> {
    /// The options of the translation.
    pub options: &'a Options,
    /// How names are written. Its `target` is the version to write, from the pass `choose-version`
    /// on.
    pub naming: Naming,
    /// The interface, from the pass `reflect` on. Later passes amend it.
    pub reflection: &'a mut Reflection,
    /// Whose GLSL the source is. The passes for GLSL output make every shader OpenGL's.
    pub(super) source_api: Api,
    pub(super) enabled: &'a [Pass],
}

impl Context<'_> {
    /// Whether the pass called `name` is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.enabled.iter().any(|pass| pass.name == name)
    }

    /// The version of GLSL or ESSL that is written, once it is chosen.
    pub fn version(&self) -> Option<Version> {
        self.naming.target
    }
}

type ShaderFunction = dyn Fn(&mut Shader, &mut Context<'_>) -> Result<()> + Send + Sync;
type ProgramFunction = dyn Fn(&mut [Shader], &mut Context<'_>) -> Result<(), Report> + Send + Sync;

#[derive(Clone)]
enum Work {
    EachShader(Arc<ShaderFunction>),
    Program(Arc<ProgramFunction>),
}

/// One step of the pipeline.
#[derive(Clone)]
pub struct Pass {
    /// What `--enable` and `--disable` call it.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Its part of the pipeline.
    pub phase: Phase,
    /// How it changes what a shader computes, if it does so on purpose.
    pub change_of_meaning: Option<&'static str>,
    pub(super) needs: Vec<Guarantee>,
    pub(super) guarantees: Vec<Guarantee>,
    pub(super) breaks: Vec<Guarantee>,
    pub(super) is_on_by_default: fn(&Options) -> bool,
    /// Whether it is the user's, so that its result is always checked.
    pub(super) is_inserted: bool,
    work: Work,
}

impl Pass {
    /// A pass that works on one shader at a time. It is on unless [`when`](Self::when) says
    /// otherwise.
    pub fn new(
        phase: Phase,
        name: &'static str,
        summary: &'static str,
        run: impl Fn(&mut Shader, &mut Context<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::with_work(phase, name, summary, Work::EachShader(Arc::new(run)))
    }

    /// A pass that sees all stages at once, in their order.
    pub fn on_program(
        phase: Phase,
        name: &'static str,
        summary: &'static str,
        run: impl Fn(&mut [Shader], &mut Context<'_>) -> Result<(), Report> + Send + Sync + 'static,
    ) -> Self {
        Self::with_work(phase, name, summary, Work::Program(Arc::new(run)))
    }

    fn with_work(phase: Phase, name: &'static str, summary: &'static str, work: Work) -> Self {
        let [needs, guarantees, breaks] = Default::default();
        Self {
            name,
            summary,
            phase,
            change_of_meaning: None,
            needs,
            guarantees,
            breaks,
            is_on_by_default: |_| true,
            is_inserted: false,
            work,
        }
    }

    /// Makes it on by default only for some options.
    #[must_use]
    pub fn when(self, is_on_by_default: fn(&Options) -> bool) -> Self {
        Self { is_on_by_default, ..self }
    }

    /// Says that it works only where `guarantee` stands. An order that does not give it that is an
    /// error.
    #[must_use]
    pub fn needs(mut self, guarantee: Guarantee) -> Self {
        self.needs.push(guarantee);
        self
    }

    /// Says that `guarantee` stands after it. Later passes must keep it, or say that they break it.
    #[must_use]
    pub fn guarantees(mut self, guarantee: Guarantee) -> Self {
        self.guarantees.push(guarantee);
        self
    }

    /// Says that `guarantee` may not stand after it.
    #[must_use]
    pub fn breaks(mut self, guarantee: Guarantee) -> Self {
        self.breaks.push(guarantee);
        self
    }

    /// Says that it changes what a shader computes on purpose, and how: "clamps the depth".
    #[must_use]
    pub fn changes_meaning(self, how: &'static str) -> Self {
        Self { change_of_meaning: Some(how), ..self }
    }

    #[inline]
    pub(super) fn run(
        &self,
        shaders: &mut [Shader],
        context: &mut Context<'_>,
    ) -> Result<(), Report> {
        if !context.options.check_meaning {
            return self.work(shaders, context);
        }
        let mut originals = Vec::from(&*shaders).into_iter();
        self.work(shaders, context)?;
        each_shader(shaders, |shader| {
            originals.next().map_or(Ok(()), |original| check_pass(self, &original, shader))
        })
    }

    #[inline]
    fn work(&self, shaders: &mut [Shader], context: &mut Context<'_>) -> Result<(), Report> {
        let had_valid_names =
            self.is_inserted && shaders.iter().all(|shader| check_names(shader).is_ok());
        match &self.work {
            Work::EachShader(run) => each_shader(shaders, |shader| run(shader, context))?,
            Work::Program(run) => run(shaders, context)?,
        }
        if self.is_inserted {
            each_shader(shaders, |shader| review_pass(self.name, shader, had_valid_names))?;
        }
        Ok(())
    }
}

/// Runs `work` on each shader, up to the first error.
#[inline]
pub(super) fn each_shader(
    shaders: &mut [Shader],
    mut work: impl FnMut(&mut Shader) -> Result<()>,
) -> Result<(), Report> {
    shaders.iter_mut().try_for_each(|shader| work(shader).map_err(|error| shader.report(error)))
}
