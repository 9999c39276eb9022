//! What happens to a parsed program: checking, linking, rewriting and writing.

use super::body::each_shader;
use super::observer::observed;
use super::schedule::Schedule;
use super::{Context, Options, Step, api};
use crate::diagnostic::{Diagnostic, Report, Result, Span, codes};
use crate::dialect::Api;
use crate::interface::{self, Naming, Reflection};
use crate::tree::{CallGraph, Shader, verify};

/// What the passes and a writer have made of a program.
pub(super) struct Finished<T> {
    pub written: T,
    pub reflection: Reflection,
    pub warnings: Report,
}

/// Sorts the stages, runs the front end's passes, and links. Returns the warnings.
pub(super) fn check(shaders: &mut [Shader], context: &mut Context<'_>) -> Result<Report, Report> {
    sort_stages(shaders)?;
    let mut checked = context.schedule.run_checks(shaders, context);
    if checked.is_ok() && context.options.verify {
        checked = each_shader(shaders, &mut |shader| verify(shader));
    }
    let mut report = Report::default();
    take_warnings(shaders, &mut report);
    if let Err(errors) = checked {
        report.append(errors);
    } else if shaders.len() > 1 {
        let linked = observed(context.options.observer.as_deref(), Step::Link, shaders, link);
        report.append(linked.unwrap_or_else(|errors| errors.or_code(codes::LINK)));
    }
    if report.has_errors() { Err(report) } else { Ok(report) }
}

/// Checks `shaders`, runs the passes, and then `write`.
pub(super) fn finish<T>(
    shaders: &mut [Shader],
    options: &Options,
    schedule: &Schedule,
    write: impl FnOnce(&mut [Shader], Naming, &mut Reflection) -> Result<T, Report>,
) -> Result<Finished<T>, Report> {
    let mut reflection = Reflection::default();
    let mut context = Context::new(options, schedule, &mut reflection);
    let mut warnings = rewrite(shaders, &mut context)?;
    let naming = context.naming;
    let written = observed(options.observer.as_deref(), Step::Write, shaders, |shaders| {
        write(shaders, naming, &mut reflection)
    });
    take_warnings(shaders, &mut warnings);
    let warnings = warnings.or_code(codes::UNSUPPORTED);
    match written {
        Ok(written) => Ok(Finished { written, reflection, warnings }),
        Err(errors) => Err(warnings.and(errors.or_code(codes::UNSUPPORTED))),
    }
}

/// Checks `shaders`, and runs the passes. Returns the warnings.
fn rewrite(shaders: &mut [Shader], context: &mut Context<'_>) -> Result<Report, Report> {
    let mut warnings = check(shaders, context)?;
    api::warn_of_guess(shaders, context.options);
    context.source_api = shaders.first().map_or(Api::OpenGl, |shader| shader.dialect.api);
    let versions = shaders.iter().map(|shader| shader.dialect.version);
    context.naming.source = versions.min_by_key(|version| version.number);
    let ran = context.schedule.run_rewrites(shaders, context);
    take_warnings(shaders, &mut warnings);
    match ran {
        Ok(()) => Ok(warnings),
        Err(errors) => Err(warnings.and(errors)),
    }
}

/// Puts the stages into the order in which data flows.
fn sort_stages(shaders: &mut [Shader]) -> Result<()> {
    let flow_order = |shader: &Shader| shader.stage().flow_order();
    if !shaders.is_sorted_by_key(flow_order) {
        tiny_sort::unstable::sort_by_key(shaders, flow_order);
    }
    if let Some(pair) = shaders.windows(2).find(|pair| pair[0].stage() == pair[1].stage()) {
        let message = format!("a program has only one {} shader", pair[0].stage());
        let error = Diagnostic::error(Span::NONE, message).with_code(codes::LINK);
        return Err(error.with_note("join them with `link_shaders`"));
    }
    Ok(())
}

fn link(shaders: &mut [Shader]) -> Result<Report, Report> {
    each_shader(shaders, &mut |shader| {
        let has_bare_prototype = shader.function_ids().any(|id| shader[id].definition.is_none());
        if has_bare_prototype {
            CallGraph::new(shader).require_definitions(shader)?;
        }
        Ok(())
    })?;
    Ok(interface::link(shaders))
}

fn take_warnings(shaders: &mut [Shader], report: &mut Report) {
    for shader in shaders.iter_mut().filter(|shader| !shader.warnings.is_empty()) {
        report.add(&shader.sources, shader.warnings.drain(..));
    }
}
