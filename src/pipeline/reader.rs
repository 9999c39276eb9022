//! Parses the stages of a program as the GLSL of one API.

use super::{Options, api};
use crate::diagnostic::{Report, Result, Severity, codes, fill_codes};
use crate::dialect::Api;
use crate::front::{self, Frontend, Source};
use crate::interface;
use crate::tree::Shader;
use crate::tree_util::{check_names, link_shaders};

pub(super) struct Reader {
    pub options: front::Options,
    front_end: Frontend,
}

impl Reader {
    pub fn new(options: &Options) -> Self {
        Self { options: options.for_front_end(), front_end: Frontend::default() }
    }

    /// Parses each of `sources` into one of `shaders`, and reports the errors of all.
    pub fn read_program(
        &mut self,
        sources: &[Source<'_>],
        shaders: &mut [Shader],
        options: &Options,
    ) -> Result<(), Report> {
        let mut all_errors = Report::default();
        for (&source, shader) in sources.iter().zip(&mut *shaders) {
            if let Err(errors) = self.read(source, shader, options) {
                all_errors.append(errors);
            }
        }
        if !all_errors.is_empty() {
            return Err(all_errors);
        }
        let Some(api) = api::inferred(shaders, options) else { return Ok(()) };
        for (&source, shader) in sources.iter().zip(shaders) {
            if shader.dialect.api != api
                && let Ok(reread) = self.read_as(api, source)
            {
                *shader = reread;
            }
        }
        Ok(())
    }

    /// Parses one stage. What is Vulkan's GLSL only by default is read as OpenGL's if that gives
    /// fewer errors.
    pub fn read(
        &mut self,
        source: Source<'_>,
        shader: &mut Shader,
        options: &Options,
    ) -> Result<(), Report> {
        let Err(errors) = parse_and_check(&mut self.front_end, source, &self.options, shader)
        else {
            return Ok(());
        };
        if !api::is_vulkan_by_default(shader, options) {
            return Err(errors);
        }
        match self.read_as(Api::OpenGl, source) {
            Ok(reread) => {
                *shader = reread;
                Ok(())
            }
            Err(others) if error_count(&others) < error_count(&errors) => Err(others),
            Err(_) => Err(errors),
        }
    }

    #[cold]
    fn read_as(&mut self, api: Api, source: Source<'_>) -> Result<Shader, Report> {
        let options = front::Options { api: Some(api), ..self.options.clone() };
        let mut shader = Shader::default();
        parse_and_check(&mut self.front_end, source, &options, &mut shader)?;
        Ok(shader)
    }
}

/// Links the shaders of each stage into the first of them, and moves those to the front. Returns
/// how many they are.
pub(super) fn link_stages(shaders: &mut [Shader]) -> Result<usize, Report> {
    let mut count = 0;
    for next in 0..shaders.len() {
        let (earlier, later) = shaders.split_at_mut(next);
        match earlier[..count].iter_mut().find(|it| it.stage() == later[0].stage()) {
            Some(first) => {
                let linked = link_and_check(first, &later[0]);
                linked.map_err(|error| first.report(error.or_code(codes::LINK)))?;
            }
            None => {
                if count != next {
                    shaders.swap(count, next);
                }
                count += 1;
            }
        }
    }
    Ok(count)
}

#[cold]
fn link_and_check(shader: &mut Shader, other: &Shader) -> Result<()> {
    link_shaders(shader, other)?;
    check_names(shader)?;
    let mut findings = interface::check(shader).into_iter();
    findings.find(|finding| finding.severity() == Severity::Error).map_or(Ok(()), Err)
}

fn error_count(report: &Report) -> usize {
    report.iter().filter(|(diagnostic, _)| diagnostic.severity() == Severity::Error).count()
}

/// Runs the front end, and checks the rules of one shader that need layouts.
fn parse_and_check(
    front_end: &mut Frontend,
    source: Source<'_>,
    options: &front::Options,
    shader: &mut Shader,
) -> Result<(), Report> {
    front_end.parse(source, options, shader)?;
    let mut findings = interface::check(shader);
    fill_codes(&mut findings, codes::LAYOUT);
    let is_rejected = findings.iter().any(|finding| finding.severity() == Severity::Error);
    // These warnings are of a device's limits, which glslang leaves to the driver.
    if is_rejected || !options.like_glslang {
        shader.warnings.extend(findings);
    }
    if is_rejected {
        return Err(Report::new(&shader.sources, shader.warnings.drain(..)));
    }
    Ok(())
}
