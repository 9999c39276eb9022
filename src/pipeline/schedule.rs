//! The passes of one translator: which there are, which are on, and running them.

use std::ops::Range;

use super::body::{Body, each_shader};
use super::guarantee::{check_guarantees, check_needs};
use super::lean::{self, IS_LEAN};
use super::observer::observed;
use super::survey::Survey;
use super::{Context, Insertion, Options, Pass, Phase, Step, Switch, passes};
use crate::diagnostic::{Diagnostic, Report, Result, Span, codes, did_you_mean};
use crate::tree::{Shader, verify};

pub(super) struct Schedule {
    /// chamfer's own passes and the user's, in order.
    all: Vec<Pass>,
    /// Those that run.
    enabled: Vec<Pass>,
    /// How many of `enabled` belong to the front end.
    check_count: usize,
    /// The switches that are set, with their names.
    switches: Vec<(&'static str, Switch)>,
}

impl Schedule {
    /// # Errors
    /// If `options` name a pass that does not exist, or put one where it lacks what it needs.
    pub fn new(options: &Options) -> Result<Self> {
        if IS_LEAN && (options.verify || options.check_meaning) {
            return Err(lean::lacks("the checks of passes"));
        }
        let mut all = passes::all();
        for insertion in &options.insertions {
            insert(&mut all, insertion)?;
        }
        for name in options.enable.iter().chain(&options.disable) {
            if !passes::RETIRED.contains(&name.as_str()) {
                position_of(&all, name)?;
            }
        }
        let mut enabled = Vec::new();
        let mut switches = Vec::new();
        for pass in all.iter().filter(|pass| pass.is_on(options)) {
            match pass.body {
                Body::Switch(switch) => switches.push((pass.name, switch)),
                Body::Omitted => return Err(lean::lacks(pass.name)),
                _ if pass.suits_target(options) => enabled.push(pass.clone()),
                _ => {
                    enabled.push(Pass { body: Body::WithoutEffect, subjects: None, ..pass.clone() })
                }
            }
        }
        check_phases(&enabled)?;
        check_needs(&enabled, &all)?;
        if options.verify {
            passes::check_order(&all)?;
        }
        let check_count = enabled.partition_point(|pass| pass.phase == Phase::FrontEnd);
        Ok(Self { all, enabled, check_count, switches })
    }

    pub fn all(&self) -> &[Pass] {
        &self.all
    }

    pub fn enabled(&self) -> &[Pass] {
        &self.enabled
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.enabled.iter().any(|pass| pass.name == name)
            || self.switches.iter().any(|&(other, _)| other == name)
    }

    pub fn is_set(&self, switch: Switch) -> bool {
        self.switches.iter().any(|&(_, other)| other == switch)
    }

    /// Runs the passes of the front end.
    pub fn run_checks(&self, shaders: &mut [Shader], context: &mut Context) -> Result<(), Report> {
        self.run(0..self.check_count, shaders, context)
    }

    /// Runs the passes of the other phases.
    pub fn run_rewrites(
        &self,
        shaders: &mut [Shader],
        context: &mut Context,
    ) -> Result<(), Report> {
        self.run(self.check_count..self.enabled.len(), shaders, context)
    }

    fn run(
        &self,
        positions: Range<usize>,
        shaders: &mut [Shader],
        context: &mut Context,
    ) -> Result<(), Report> {
        let options = context.options;
        if options.observer.is_some() || options.verify || options.check_meaning {
            return self.run_watched(positions, shaders, context);
        }
        let mut survey = Survey::default();
        for pass in &self.enabled[positions] {
            if survey.admits(pass, shaders) {
                pass.run(shaders, context)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn run_watched(
        &self,
        positions: Range<usize>,
        shaders: &mut [Shader],
        context: &mut Context,
    ) -> Result<(), Report> {
        let options = context.options;
        let mut survey = Survey::default();
        for position in positions {
            let pass = &self.enabled[position];
            // An observer may change the shaders.
            if options.observer.is_some() {
                survey = Survey::default();
            }
            let run = |shaders: &mut [Shader]| match survey.admits(pass, shaders) {
                true => pass.run_and_compare(shaders, context),
                false => Ok(()),
            };
            observed(options.observer.as_deref(), Step::Pass(pass), shaders, run)?;
            if !IS_LEAN && options.verify {
                each_shader(shaders, &mut |shader| self.verify_after(position, shader, context))?;
            }
        }
        Ok(())
    }

    fn verify_after(&self, position: usize, shader: &Shader, context: &Context) -> Result<()> {
        let done = &self.enabled[..=position];
        let verified = verify(shader).and_then(|()| check_guarantees(done, shader, context));
        verified.map_err(|error| {
            let name = self.enabled[position].name;
            error
                .with_note(format!("the verifier found this after the pass `{name}`"))
                .or_code(codes::ILL_FORMED)
        })
    }
}

/// Where in `passes` the one called `name` is.
pub(super) fn position_of(passes: &[Pass], name: &str) -> Result<usize> {
    if let Some(position) = passes.iter().position(|pass| pass.name == name) {
        return Ok(position);
    }
    let error = Diagnostic::error(Span::NONE, format!("there is no pass `{name}`"))
        .with_code(codes::OPTION);
    Err(match did_you_mean(name, passes.iter().map(|pass| pass.name)) {
        Some(suggestion) => error.with_note(suggestion),
        None => error,
    })
}

fn insert(passes: &mut Vec<Pass>, insertion: &Insertion) -> Result<()> {
    let (position, pass) = match insertion {
        Insertion::Before(other, pass) => (position_of(passes, other)?, pass),
        Insertion::After(other, pass) => (position_of(passes, other)? + 1, pass),
    };
    if passes.iter().any(|other| other.name == pass.name) {
        let message = format!("there is already a pass `{}`", pass.name);
        return Err(Diagnostic::error(Span::NONE, message));
    }
    passes.insert(position, pass.clone());
    Ok(())
}

fn check_phases(passes: &[Pass]) -> Result<()> {
    let Some([first, second]) = passes.windows(2).find(|pair| pair[0].phase > pair[1].phase) else {
        return Ok(());
    };
    let message = format!(
        "`{}` ({}) cannot run before `{}` ({})",
        first.name, first.phase, second.name, second.phase
    );
    Err(Diagnostic::error(Span::NONE, message))
}
