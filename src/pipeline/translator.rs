//! Runs the front end, the passes and a writer.

use super::api;
use super::edits::review_parsed;
use super::guarantee::{check_guarantees, check_order};
use super::insertion::{position_of, with_insertions};
use super::observer::observed;
use super::pass::each_shader;
use super::{Code, Context, Options, Output, Pass, Phase, Step, Target, Translation, passes};
use crate::back::{glsl, spirv};
use crate::diagnostic::{Diagnostic, Report, Result, Severity, Span};
use crate::dialect::{Api, Version};
use crate::front::{self, Frontend, Source};
use crate::interface::{self, Naming, Reflection};
use crate::transforms::optimize::squeeze;
use crate::tree::{CallGraph, Shader};

/// Translates programs under one set of [`Options`]. It keeps its memory, so make one a thread and
/// use it again.
pub struct Translator {
    options: Options,
    front_options: front::Options,
    passes: Vec<Pass>,
    enabled: Vec<Pass>,
    front_end: Frontend,
    /// As many as the largest program so far had stages.
    shaders: Vec<Shader>,
    glsl: glsl::Writer,
    spirv: spirv::Writer,
    #[cfg(feature = "naga")]
    naga: crate::back::naga::Writer,
}

impl Translator {
    /// A translator for `options`.
    ///
    /// # Errors
    /// If they name a pass or a version that does not exist, or order the passes so that one lacks
    /// what it needs.
    pub fn new(options: Options) -> Result<Self> {
        let passes = with_insertions(passes::all(), &options.insertions)?;
        check_options(&options, &passes)?;
        let enabled: Vec<Pass> =
            passes.iter().filter(|pass| is_on(pass, &options)).cloned().collect();
        check_order(&enabled, &passes)?;
        Ok(Self {
            front_options: options.for_front_end(),
            spirv: spirv::Writer::new(options.spirv, passes::spirv::workarounds(&enabled)),
            #[cfg(feature = "naga")]
            naga: super::naga::writer(&options, &enabled),
            options,
            passes,
            enabled,
            front_end: Frontend::default(),
            shaders: Vec::new(),
            glsl: glsl::Writer::default(),
        })
    }

    /// The options that it was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Replaces [`Options::defines`]. For the permutations of a shader, this is much cheaper than a
    /// translator each.
    pub fn set_defines(&mut self, defines: Vec<(String, String)>) {
        self.front_options.defines.clone_from(&defines);
        self.options.defines = defines;
    }

    /// The text of one shader with its includes read and its macros expanded, and the warnings.
    ///
    /// # Errors
    /// If the preprocessor refuses it.
    pub fn preprocess(&self, source: Source<'_>) -> Result<(String, Report), Report> {
        Frontend::preprocess(source, &self.front_options)
    }

    /// Every pass in order, and whether it is on.
    pub fn passes(&self) -> impl Iterator<Item = (&Pass, bool)> {
        self.passes.iter().map(|pass| (pass, is_on(pass, &self.options)))
    }

    /// Whether the pass called `name` is on.
    ///
    /// # Errors
    /// If there is none.
    pub fn is_on(&self, name: &str) -> Result<bool> {
        position_of(&self.passes, name).map(|_| self.enabled.iter().any(|pass| pass.name == name))
    }

    /// The tree of one shader, before any pass. Its warnings are in [`Shader::warnings`].
    ///
    /// # Errors
    /// If the shader is refused.
    pub fn parse(&mut self, source: Source<'_>) -> Result<Shader, Report> {
        let mut shader = Shader::default();
        self.parse_into(source, &mut shader).map(|()| shader)
    }

    /// Whose GLSL the stages of a program are. One that is refused does not tell.
    #[cfg(feature = "cli")]
    pub(crate) fn source_api(&mut self, sources: &[Source<'_>]) -> Option<Api> {
        let shaders: Vec<Shader> =
            sources.iter().filter_map(|&source| self.parse(source).ok()).collect();
        let first = shaders.first()?;
        api::inferred(&shaders, &self.options).or(Some(first.dialect.api))
    }

    /// Checks the stages of one program, and links them if there are several. Returns the warnings.
    ///
    /// # Errors
    /// If they are refused.
    pub fn check(&mut self, sources: &[Source<'_>]) -> Result<Report, Report> {
        self.with_shaders(sources, |this, shaders| {
            this.check_shaders(shaders, &mut this.context(&mut Reflection::default()))
        })
    }

    /// The interface as the source declares it, and the warnings. The target plays no part: for the
    /// names and bindings of an output, see [`Translation::reflection`].
    ///
    /// # Errors
    /// If the shaders are refused.
    pub fn reflect(&mut self, sources: &[Source<'_>]) -> Result<(Reflection, Report), Report> {
        self.with_shaders(sources, |this, shaders| {
            let warnings =
                this.check_shaders(shaders, &mut this.context(&mut Reflection::default()))?;
            let is_on = |name| this.enabled.iter().any(|pass| pass.name == name);
            let hash = this.options.hash_names.filter(|_| is_on("hash-names"));
            match interface::reflect(
                shaders,
                &Naming { prefix: is_on("prefix-names"), hash, ..Naming::default() },
            ) {
                Ok(reflection) => Ok((reflection, warnings)),
                Err(errors) => Err(warnings.and(errors)),
            }
        })
    }

    /// Translates the stages of one program, or one shader alone.
    ///
    /// # Errors
    /// If they are refused, or the target cannot express them.
    pub fn translate(&mut self, sources: &[Source<'_>]) -> Result<Translation, Report> {
        self.with_shaders(sources, Self::translate_trees)
    }

    /// Translates shaders from [`parse`](Self::parse), which you may have changed. The passes
    /// change them further.
    ///
    /// # Errors
    /// If an edit has left an ill-formed tree or a name that GLSL does not allow, or as for
    /// [`translate`](Self::translate).
    pub fn translate_parsed(&mut self, shaders: &mut [Shader]) -> Result<Translation, Report> {
        each_shader(shaders, review_parsed)?;
        if let Some(api) = api::inferred(shaders, &self.options) {
            shaders.iter_mut().for_each(|shader| shader.dialect.api = api);
        }
        self.translate_trees(shaders)
    }

    fn translate_trees(&mut self, shaders: &mut [Shader]) -> Result<Translation, Report> {
        let mut reflection = Reflection::default();
        let (mut outputs, warnings) = self.finish(shaders, &mut reflection, Self::write)?;
        if self.options.minify && self.options.target.is_squeezable() {
            for output in &mut outputs {
                if let Code::Text(text) = &mut output.code {
                    *text = squeeze(text);
                }
            }
        }
        Ok(Translation { outputs, reflection, warnings })
    }

    /// Translates a program to naga's IR, which wgpu takes without a detour through text.
    ///
    /// The target says which language the modules must suit. For wgpu, it is [`Target::Wgsl`].
    ///
    /// # Errors
    /// If the shaders are refused, or the target cannot express them or is not one that naga
    /// writes.
    #[cfg(feature = "naga")]
    pub fn translate_to_naga(
        &mut self,
        sources: &[Source<'_>],
    ) -> Result<super::NagaTranslation, Report> {
        if !self.options.target.is_naga() {
            return Err(Diagnostic::error(
                Span::NONE,
                "a naga module needs WGSL, HLSL or MSL as the target",
            )
            .into());
        }
        let mut reflection = Reflection::default();
        let (modules, warnings) = self.with_shaders(sources, |this, shaders| {
            this.finish(shaders, &mut reflection, |this, shaders, naming, reflection| {
                super::naga::modules(&mut this.naga, shaders, naming, reflection)
            })
        })?;
        Ok(super::NagaTranslation { modules, reflection, warnings })
    }

    /// Runs the passes, and then `write`. Returns what that gives, and the warnings.
    fn finish<T>(
        &mut self,
        shaders: &mut [Shader],
        reflection: &mut Reflection,
        write: impl FnOnce(&mut Self, &mut [Shader], Naming, &mut Reflection) -> Result<T, Report>,
    ) -> Result<(T, Report), Report> {
        let (naming, mut warnings) = self.rewrite(shaders, reflection)?;
        let observer = self.options.observer.clone();
        let written = observed(observer.as_deref(), Step::Write, shaders, |shaders| {
            write(self, shaders, naming, reflection)
        });
        take_warnings(shaders, &mut warnings);
        match written {
            Ok(written) => Ok((written, warnings)),
            Err(errors) => Err(warnings.and(errors)),
        }
    }

    /// Checks and links `shaders`, and runs the passes.
    fn rewrite(
        &self,
        shaders: &mut [Shader],
        reflection: &mut Reflection,
    ) -> Result<(Naming, Report), Report> {
        let mut context = self.context(reflection);
        let mut warnings = self.check_shaders(shaders, &mut context)?;
        api::warn_of_guess(shaders, &self.options);
        context.source_api = shaders.first().map_or(Api::OpenGl, |shader| shader.dialect.api);
        context.naming.source =
            shaders.iter().map(|shader| shader.dialect.version).min_by_key(|it| it.number);
        let ran = self.run_passes(self.first_rewrite()..self.enabled.len(), shaders, &mut context);
        take_warnings(shaders, &mut warnings);
        match ran {
            Ok(()) => Ok((context.naming, warnings)),
            Err(errors) => Err(warnings.and(errors)),
        }
    }

    fn context<'a>(&'a self, reflection: &'a mut Reflection) -> Context<'a> {
        Context {
            options: &self.options,
            naming: Naming::default(),
            reflection,
            source_api: Api::OpenGl,
            enabled: &self.enabled,
        }
    }

    fn first_rewrite(&self) -> usize {
        self.enabled.partition_point(|pass| pass.phase == Phase::FrontEnd)
    }

    /// Runs the enabled passes at `positions`.
    fn run_passes(
        &self,
        positions: std::ops::Range<usize>,
        shaders: &mut [Shader],
        context: &mut Context<'_>,
    ) -> Result<(), Report> {
        for position in positions {
            let pass = &self.enabled[position];
            observed(self.options.observer.as_deref(), Step::Pass(pass), shaders, |shaders| {
                pass.run(shaders, context)
            })?;
            if self.options.verify {
                each_shader(shaders, |shader| {
                    let verified = crate::tree::verify(shader)
                        .and_then(|()| check_guarantees(&self.enabled[..=position], shader));
                    verified.map_err(|error| {
                        error.with_note(format!(
                            "the verifier found this after the pass `{}`",
                            pass.name
                        ))
                    })
                })?;
            }
        }
        Ok(())
    }

    /// Parses `sources` into the translator's own shaders, and hands those to `work`.
    fn with_shaders<T>(
        &mut self,
        sources: &[Source<'_>],
        work: impl FnOnce(&mut Self, &mut [Shader]) -> Result<T, Report>,
    ) -> Result<T, Report> {
        let mut shaders = std::mem::take(&mut self.shaders);
        shaders.resize_with(shaders.len().max(sources.len()), Shader::default);
        let used = &mut shaders[..sources.len()];
        let observer = self.options.observer.clone();
        let parsed = observed(observer.as_deref(), Step::Parse, used, |shaders| {
            self.parse_program(sources, shaders)
        });
        let result = parsed.and_then(|()| work(self, used));
        self.shaders = shaders;
        result
    }

    fn parse_program(
        &mut self,
        sources: &[Source<'_>],
        shaders: &mut [Shader],
    ) -> Result<(), Report> {
        let mut errors = Report::default();
        for (&source, shader) in sources.iter().zip(&mut *shaders) {
            self.parse_into(source, shader).unwrap_or_else(|own| errors.append(own));
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let Some(api) = api::inferred(shaders, &self.options) else { return Ok(()) };
        for (&source, shader) in
            sources.iter().zip(shaders).filter(|(_, shader)| shader.dialect.api != api)
        {
            if let Ok(reread) = self.parse_as(api, source) {
                *shader = reread;
            }
        }
        Ok(())
    }

    /// What is Vulkan's GLSL only by default is read as OpenGL's if that gives fewer errors.
    fn parse_into(&mut self, source: Source<'_>, shader: &mut Shader) -> Result<(), Report> {
        let Err(errors) = parse_and_check(&mut self.front_end, source, &self.front_options, shader)
        else {
            return Ok(());
        };
        if !api::is_vulkan_by_default(shader, &self.options) {
            return Err(errors);
        }
        let count = |report: &Report| {
            report.iter().filter(|(it, _)| it.severity() == Severity::Error).count()
        };
        match self.parse_as(Api::OpenGl, source) {
            Ok(reread) => *shader = reread,
            Err(others) => {
                return Err(if count(&others) < count(&errors) { others } else { errors });
            }
        }
        Ok(())
    }

    #[cold]
    fn parse_as(&mut self, api: Api, source: Source<'_>) -> Result<Shader, Report> {
        let options = front::Options { api: Some(api), ..self.front_options.clone() };
        let mut shader = Shader::default();
        parse_and_check(&mut self.front_end, source, &options, &mut shader).map(|()| shader)
    }

    fn check_shaders(
        &self,
        shaders: &mut [Shader],
        context: &mut Context<'_>,
    ) -> Result<Report, Report> {
        shaders.sort_by_key(Shader::stage);
        if let Some(pair) = shaders.windows(2).find(|pair| pair[0].stage() == pair[1].stage()) {
            return Err(Diagnostic::error(
                Span::NONE,
                format!("a program has only one {} shader", pair[0].stage()),
            )
            .into());
        }
        let mut checked = self.run_passes(0..self.first_rewrite(), shaders, context);
        if self.options.verify {
            checked =
                checked.and_then(|()| each_shader(shaders, |shader| crate::tree::verify(shader)));
        }
        let mut report = Report::default();
        take_warnings(shaders, &mut report);
        let linked = checked.and_then(|()| match shaders.len() > 1 {
            true => observed(self.options.observer.as_deref(), Step::Link, shaders, link),
            false => Ok(Report::default()),
        });
        let report = report.and(linked.unwrap_or_else(|errors| errors));
        if report.has_errors() { Err(report) } else { Ok(report) }
    }

    #[cfg_attr(
        not(feature = "naga"),
        expect(unused_variables, reason = "only naga's writers amend the reflection")
    )]
    fn write(
        &mut self,
        shaders: &mut [Shader],
        naming: Naming,
        reflection: &mut Reflection,
    ) -> Result<Vec<Output>, Report> {
        match self.options.target {
            Target::Essl | Target::Glsl => write_each(shaders, |shader| {
                let mut text = String::new();
                self.glsl.write(
                    shader,
                    naming.target.unwrap_or(shader.dialect.version),
                    &naming,
                    &mut text,
                )?;
                Ok(Code::Text(text))
            }),
            Target::Spirv => {
                let mut outputs = write_each(shaders, |shader| {
                    self.spirv.write(shader, &naming).map(Code::Words)
                })?;
                spirv::agree_on_version(outputs.iter_mut().filter_map(|output| {
                    match &mut output.code {
                        Code::Words(words) => Some(words),
                        Code::Text(_) => None,
                    }
                }));
                Ok(outputs)
            }
            #[cfg(feature = "naga")]
            Target::Wgsl | Target::Hlsl | Target::Msl => {
                super::naga::write(&mut self.naga, shaders, naming, reflection)
            }
        }
    }
}

fn write_each(
    shaders: &mut [Shader],
    mut write: impl FnMut(&mut Shader) -> Result<Code>,
) -> Result<Vec<Output>, Report> {
    let mut outputs = Vec::with_capacity(shaders.len());
    each_shader(shaders, |shader| {
        write(shader).map(|code| outputs.push(Output { stage: shader.stage(), code }))
    })?;
    Ok(outputs)
}

fn is_on(pass: &Pass, options: &Options) -> bool {
    let is_in = |names: &[String]| names.iter().any(|name| name == pass.name);
    !is_in(&options.disable) && (is_in(&options.enable) || (pass.is_on_by_default)(options))
}

fn check_options(options: &Options, passes: &[Pass]) -> Result<()> {
    for name in options.enable.iter().chain(&options.disable) {
        position_of(passes, name)?;
    }
    let version = options.target_version.map(if options.target == Target::Essl {
        Version::es
    } else {
        Version::gl
    });
    match version {
        Some(_) if !options.target.is_glsl() => {
            Err(Diagnostic::error(Span::NONE, "only GLSL and ESSL take a target version"))
        }
        Some(version) if !version.exists() => {
            Err(Diagnostic::error(Span::NONE, format!("there is no {version}")))
        }
        _ => Ok(()),
    }
}

/// The front end, and the rules of one shader that need layouts.
fn parse_and_check(
    front_end: &mut Frontend,
    source: Source<'_>,
    options: &front::Options,
    shader: &mut Shader,
) -> Result<(), Report> {
    front_end.parse(source, options, shader)?;
    let findings = interface::check(shader);
    let is_refused = findings.iter().any(|finding| finding.severity() == Severity::Error);
    shader.warnings.extend(findings);
    if is_refused { Err(Report::new(&shader.sources, shader.warnings.drain(..))) } else { Ok(()) }
}

fn link(shaders: &mut [Shader]) -> Result<Report, Report> {
    each_shader(shaders, |shader| {
        let has_bare_prototype =
            shader.function_ids().any(|function| shader[function].definition.is_none());
        if has_bare_prototype { CallGraph::new(shader).require_definitions(shader) } else { Ok(()) }
    })?;
    Ok(interface::link(shaders))
}

fn take_warnings(shaders: &mut [Shader], report: &mut Report) {
    for shader in shaders {
        report.add(&shader.sources, shader.warnings.drain(..));
    }
}
