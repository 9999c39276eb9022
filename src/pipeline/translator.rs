//! The way in: from sources to checked, reflected or translated programs.

use super::body::each_shader;
use super::edits::review_parsed;
use super::observer::observed;
use super::program::{self, Finished};
use super::reader::{Reader, link_stages};
use super::schedule::{Schedule, position_of};
use super::writers::TargetWriter;
use super::{Context, Options, Pass, Step, Translation, api};
use crate::diagnostic::{Report, Result, codes};
use crate::front::{Frontend, Source};
use crate::interface::{self, Naming, Reflection};
use crate::tree::Shader;

/// Translates programs under one set of [`Options`]. It keeps its memory, so make one for each
/// thread and use it again.
pub struct Translator {
    options: Options,
    reader: Reader,
    schedule: Schedule,
    writer: TargetWriter,
    /// As many as the largest program so far had stages.
    shaders: Vec<Shader>,
}

impl Translator {
    /// A translator for `options`.
    ///
    /// # Errors
    /// If they name a pass or a version that does not exist, or order the passes so that one lacks
    /// what it needs.
    pub fn new(options: Options) -> Result<Self> {
        Self::with_options(options).map_err(|error| error.or_code(codes::OPTION))
    }

    fn with_options(options: Options) -> Result<Self> {
        let schedule = Schedule::new(&options)?;
        options.check_target_version()?;
        options.check_profile()?;
        options.check_entry_point()?;
        options.check_binding_model()?;
        let reader = Reader::new(&options);
        let writer = TargetWriter::new(&options, &schedule)?;
        Ok(Self { options, reader, schedule, writer, shaders: Vec::new() })
    }

    /// The options that it was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Replaces [`Options::defines`]. For the permutations of a shader, this is much cheaper than a
    /// translator each.
    pub fn set_defines(&mut self, defines: Vec<(String, String)>) {
        self.reader.options.defines.clone_from(&defines);
        self.options.defines = defines;
    }

    /// Every pass in order, and whether it is on.
    pub fn passes(&self) -> impl Iterator<Item = (&Pass, bool)> {
        self.schedule.all().iter().map(|pass| (pass, pass.is_on(&self.options)))
    }

    /// Whether the pass called `name` is on.
    ///
    /// # Errors
    /// If there is none.
    pub fn is_on(&self, name: &str) -> Result<bool> {
        position_of(self.schedule.all(), name)?;
        Ok(self.schedule.is_on(name))
    }

    /// The text of one shader with its includes read and its macros expanded, and the warnings.
    ///
    /// # Errors
    /// If the preprocessor rejects it.
    pub fn preprocess(&self, source: Source<'_>) -> Result<(String, Report), Report> {
        Frontend::preprocess(source, &self.reader.options)
    }

    /// The tree of one shader, before any pass. Its warnings are in [`Shader::warnings`].
    ///
    /// # Errors
    /// If the shader is rejected.
    pub fn parse(&mut self, source: Source<'_>) -> Result<Shader, Report> {
        let mut shader = Shader::default();
        self.reader.read(source, &mut shader, &self.options)?;
        Ok(shader)
    }

    /// Whose GLSL the stages of a program are. One that is rejected does not tell.
    pub(crate) fn source_api(&mut self, sources: &[Source<'_>]) -> Option<crate::dialect::Api> {
        let shaders: Vec<Shader> = sources.iter().filter_map(|&it| self.parse(it).ok()).collect();
        let first = shaders.first()?;
        api::inferred(&shaders, &self.options).or(Some(first.dialect.api))
    }

    /// Checks the stages of one program, and links them if there are several. Returns the warnings.
    ///
    /// # Errors
    /// If they are rejected.
    pub fn check(&mut self, sources: &[Source<'_>]) -> Result<Report, Report> {
        let count = self.read(sources)?;
        self.check_stages(count)
    }

    /// Checks the first `count` of the translator's own shaders.
    fn check_stages(&mut self, count: usize) -> Result<Report, Report> {
        let mut unused = Reflection::default();
        let mut context = Context::new(&self.options, &self.schedule, &mut unused);
        program::check(&mut self.shaders[..count], &mut context)
    }

    /// The interface as the source declares it, and the warnings. The target plays no part: for the
    /// names and bindings of an output, see [`Translation::reflection`].
    ///
    /// # Errors
    /// If the shaders are rejected.
    pub fn reflect(&mut self, sources: &[Source<'_>]) -> Result<(Reflection, Report), Report> {
        let count = self.read(sources)?;
        let warnings = self.check_stages(count)?;
        let prefix = self.schedule.is_on("prefix-names");
        let hash = if self.schedule.is_on("hash-names") { self.options.hash_names } else { None };
        let naming = Naming { prefix, hash, ..Naming::default() };
        match interface::reflect(&self.shaders[..count], &naming) {
            Ok(reflection) => Ok((reflection, warnings)),
            Err(errors) => Err(warnings.and(errors.or_code(codes::LIMIT))),
        }
    }

    /// Translates the stages of one program, or one shader alone. Several sources of one stage are
    /// [linked](crate::tree_util::link_shaders) into one output.
    ///
    /// # Errors
    /// If they are rejected, or the target cannot express them.
    pub fn translate(&mut self, sources: &[Source<'_>]) -> Result<Translation, Report> {
        let count = self.read(sources)?;
        let shaders = &mut self.shaders[..count];
        translate_trees(shaders, &self.options, &self.schedule, &mut self.writer)
    }

    /// Translates shaders from [`parse`](Self::parse), which you may have changed. The passes
    /// change them further.
    ///
    /// # Errors
    /// If an edit has left an ill-formed tree or a name that GLSL does not allow, or as for
    /// [`translate`](Self::translate).
    pub fn translate_parsed(&mut self, shaders: &mut [Shader]) -> Result<Translation, Report> {
        each_shader(shaders, &mut review_parsed)?;
        if let Some(api) = api::inferred(shaders, &self.options) {
            for shader in &mut *shaders {
                shader.dialect.api = api;
            }
        }
        translate_trees(shaders, &self.options, &self.schedule, &mut self.writer)
    }

    /// Translates a program to naga's IR, which wgpu accepts. The modules are read from the WGSL
    /// for wgpu, whichever of WGSL, HLSL and MSL the target is.
    ///
    /// # Errors
    /// If the shaders are rejected, or the target cannot express them or is another.
    #[cfg(feature = "naga")]
    pub fn translate_to_naga(
        &mut self,
        sources: &[Source<'_>],
    ) -> Result<super::NagaTranslation, Report> {
        let count = self.read(sources)?;
        let shaders = &mut self.shaders[..count];
        super::naga::translate(shaders, &self.options)
    }

    /// Parses `sources` into the first of the translator's own shaders, one for each stage.
    /// Returns how many those are.
    fn read(&mut self, sources: &[Source<'_>]) -> Result<usize, Report> {
        if self.shaders.len() < sources.len() {
            self.shaders.resize_with(sources.len(), Shader::default);
        }
        let shaders = &mut self.shaders[..sources.len()];
        observed(self.options.observer.as_deref(), Step::Parse, shaders, |shaders| {
            self.reader.read_program(sources, shaders, &self.options)
        })?;
        link_stages(shaders)
    }
}

fn translate_trees(
    shaders: &mut [Shader],
    options: &Options,
    schedule: &Schedule,
    writer: &mut TargetWriter,
) -> Result<Translation, Report> {
    let Finished { written: outputs, reflection, warnings } =
        program::finish(shaders, options, schedule, |shaders, naming, reflection| {
            writer.write(shaders, options, naming, reflection)
        })?;
    Ok(Translation { outputs, reflection, warnings })
}
