//! A pass: a transform with a name, a place in the order, and the rule for when it is on.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::body::{Body, ContextFn, ProgramFn, ShaderFn, VersionFn, each_shader};
use super::guarantee::Term;
use super::lean::IS_LEAN;
use super::{Context, Guarantee, Options, Switch};
use crate::diagnostic::{Report, Result};
use crate::tree::{Contents, Shader};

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
        formatter.write_str(match self {
            Self::FrontEnd => "front end",
            Self::Shader => "each shader",
            Self::Program => "whole program",
            Self::BackEnd => "back end",
        })
    }
}

/// A pass of your own, and its place by the name of another. That one need not be on.
#[derive(Clone)]
pub enum Insertion {
    /// Just before it.
    Before(&'static str, Pass),
    /// Just after it.
    After(&'static str, Pass),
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
    /// What it needs, guarantees and breaks.
    pub(super) contract: Cow<'static, [Term]>,
    pub(super) is_on_by_default: fn(&Options) -> bool,
    /// Whether OpenGL could not run its result, or not through the reflected names.
    pub(super) is_lowering: bool,
    /// It has nothing to do in a program that holds none of these. Most say nothing.
    pub(super) subjects: Option<Contents>,
    pub(super) body: Body,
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
        Self::on_program(phase, name, summary, move |shaders, context| {
            each_shader(shaders, &mut |shader| run(shader, context))
        })
    }

    /// A pass that sees all stages at once, in their order.
    pub fn on_program(
        phase: Phase,
        name: &'static str,
        summary: &'static str,
        run: impl Fn(&mut [Shader], &mut Context<'_>) -> Result<(), Report> + Send + Sync + 'static,
    ) -> Self {
        Self { phase, ..Self::with_body(name, summary, Body::Custom(Arc::new(run))) }
    }

    /// Makes it on by default only for some options.
    #[must_use]
    pub const fn when(mut self, is_on_by_default: fn(&Options) -> bool) -> Self {
        self.is_on_by_default = is_on_by_default;
        self
    }

    /// Says that it works only where `guarantee` holds. An order that does not give it that is an
    /// error.
    #[must_use]
    pub fn needs(self, guarantee: Guarantee) -> Self {
        self.with_term(Term::Needs(guarantee))
    }

    /// Says that `guarantee` holds after it. Later passes must keep it, or say that they break it.
    #[must_use]
    pub fn guarantees(self, guarantee: Guarantee) -> Self {
        self.with_term(Term::Guarantees(guarantee))
    }

    /// Says that `guarantee` may not hold after it.
    #[must_use]
    pub fn breaks(self, guarantee: Guarantee) -> Self {
        self.with_term(Term::Breaks(guarantee))
    }

    /// Says that it changes what a shader computes on purpose, and how: "clamps the depth".
    #[must_use]
    pub const fn changes_meaning(mut self, how: &'static str) -> Self {
        self.change_of_meaning = Some(how);
        self
    }

    fn with_term(mut self, term: Term) -> Self {
        self.contract.to_mut().push(term);
        self
    }

    pub(super) fn is_on(&self, options: &Options) -> bool {
        !options.disables(self.name)
            && (options.enables(self.name) || (self.is_on_by_default)(options))
    }

    /// Whether it does anything for the target of `options`, if it is on.
    pub(super) fn suits_target(&self, options: &Options) -> bool {
        !self.is_lowering || options.capabilities().has_bind_groups
    }
}

/// The rows of chamfer's own tables. They are constants, and get their phase from their table.
impl Pass {
    const fn with_body(name: &'static str, summary: &'static str, body: Body) -> Self {
        Self {
            name,
            summary,
            phase: Phase::BackEnd,
            change_of_meaning: None,
            contract: Cow::Borrowed(&[]),
            is_on_by_default: |_| true,
            is_lowering: false,
            subjects: None,
            body,
        }
    }

    pub(super) const fn plain(name: &'static str, summary: &'static str, run: ShaderFn) -> Self {
        Self::with_body(name, summary, Body::EachShader(run))
    }

    pub(super) const fn each(name: &'static str, summary: &'static str, run: ContextFn) -> Self {
        Self::with_body(name, summary, Body::EachShaderInContext(run))
    }

    pub(super) const fn program(name: &'static str, summary: &'static str, run: ProgramFn) -> Self {
        Self::with_body(name, summary, Body::Program(run))
    }

    /// A pass for GLSL and ESSL, which looks for itself whether the version needs it.
    pub(super) const fn for_version(
        name: &'static str,
        summary: &'static str,
        run: VersionFn,
    ) -> Self {
        Self::with_body(name, summary, Body::ForVersion(run))
            .when(Options::writes_glsl)
            .contract(&[Term::Needs(Guarantee::VERSION_CHOSEN)])
    }

    /// A pass that adjusts each vertex as the last stage before rasterisation finishes it.
    pub(super) const fn for_vertices(
        name: &'static str,
        summary: &'static str,
        run: ShaderFn,
    ) -> Self {
        Self::with_body(name, summary, Body::LastVertexStage(run))
            .off()
            .changes_meaning("adjusts each finished vertex")
    }

    /// Gives `switch` a name, by which options and profiles set it as they do a pass.
    pub(super) const fn switch(name: &'static str, summary: &'static str, switch: Switch) -> Self {
        Self::with_body(name, summary, Body::Switch(switch)).off()
    }

    /// Leaves it off until an option or a driver's profile turns it on.
    pub(super) const fn off(self) -> Self {
        self.when(|_| false)
    }

    /// Leaves its code out of the [lean build](super::lean).
    pub(super) const fn unless_lean(mut self) -> Self {
        if IS_LEAN {
            std::mem::forget(std::mem::replace(&mut self.body, Body::Omitted));
        }
        self
    }

    /// Marks it as a part of the lowering, which is on for the targets with bind groups.
    pub(super) const fn lowering(mut self) -> Self {
        self.is_lowering = true;
        self.when(|options| options.capabilities().has_bind_groups)
    }

    /// Spares it the programs that hold none of `subjects`, where it must have nothing to do.
    pub(super) const fn only_for(mut self, subjects: &[Contents]) -> Self {
        let mut all = Contents::empty();
        let mut rest = subjects;
        while let [first, others @ ..] = rest {
            all = all.union(*first);
            rest = others;
        }
        self.subjects = Some(all);
        self
    }

    pub(super) const fn contract(mut self, terms: &'static [Term]) -> Self {
        // An assignment would drop the old value, which a `const fn` cannot do.
        std::mem::forget(std::mem::replace(&mut self.contract, Cow::Borrowed(terms)));
        self
    }
}
