//! Building one file of a [stem](crate::build::stems).

use std::slice;

use super::digest::Digest;
use super::{Includes, Inputs, Product, Tools, Worker, digest_of};
use crate::build::job::Job;
use crate::build::queue::Task;
use crate::build::root::portable_name;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::files::failure::Result;
use crate::files::reading::{Input, sources};
use crate::{Api, Report, Stage, Translation};

/// What the jobs of a stem share, for one target.
pub struct Survey<'a> {
    target: &'a str,
    /// Those of all its files.
    includes: Includes,
    api: SourceApi,
}

enum SourceApi {
    /// The files are one program, and this is its translation.
    OpenGl(Box<std::result::Result<Translation, Report>>),
    /// The files stay apart, and these are the includes of each.
    Vulkan(Vec<Includes>),
}

impl<'a> Worker<'a> {
    pub(super) fn build_in_stem(
        &mut self,
        task: &Task<'a>,
        tools: &mut Tools<'_>,
        inputs: &mut Inputs<'a>,
    ) -> Result<Product> {
        let job = &task.job;
        let known = inputs.surveys.iter().position(|survey| survey.target == job.target.name);
        if known.is_none() {
            inputs.surveys.push(self.survey(job, tools, &inputs.files));
        }
        let survey = &inputs.surveys[known.unwrap_or(inputs.surveys.len() - 1)];

        let stage = job.program.stages[0].stage;
        let mut product = match &survey.api {
            SourceApi::OpenGl(linked) => match &**linked {
                Ok(program) => self.stage_of_program(job, stage, program),
                Err(errors) => return Err(errors.clone().into()),
            },
            SourceApi::Vulkan(includes) => {
                let own = inputs.files.iter().position(|file| file.stage == stage);
                let own = own.expect("a file is in its own stem");
                self.build_alone(task, tools, &inputs.files[own], &includes[own])?
            }
        };

        let outputs = if product.files.is_empty() {
            self.stored_hashes(&product.entry)
        } else {
            product.hashes()
        };
        let of_stem = tools.digest(inputs.hash, &tools.hashes(&survey.includes), &outputs);
        let own_half = digest_of(&product.entry).unwrap_or(of_stem).own_half;
        product.entry.digest = Some(Digest { own_half, ..of_stem }.to_string());
        product.entry.includes = survey.includes.keys().cloned().collect();
        Ok(product)
    }

    /// Finds out whose GLSL the `files` of a stem are, and links them if it is OpenGL's.
    fn survey(&mut self, job: &Job<'a>, tools: &mut Tools<'_>, files: &[Input]) -> Survey<'a> {
        let target = &job.target.name;
        tools.translator.set_defines(job.all_defines());
        if is_opengl(tools, files) {
            let linked = tools.translator.translate(&sources(files));
            let linked = linked.map_err(|errors| errors.with_note(&why_linked(files)));
            let includes = self.take_includes(tools);
            return Survey { target, includes, api: SourceApi::OpenGl(linked.into()) };
        }
        let includes = self.take_includes(tools);
        let mut includes_by_file = Vec::new();
        for file in files {
            if !includes.is_empty() {
                // Only the paths that it tries matter here. An error comes again when the file is
                // translated.
                let _ = tools.translator.preprocess(file.source());
            }
            includes_by_file.push(self.take_includes(tools));
        }
        Survey { target, includes, api: SourceApi::Vulkan(includes_by_file) }
    }

    fn stage_of_program(&mut self, job: &Job<'_>, stage: Stage, program: &Translation) -> Product {
        let output = program.outputs.iter().find(|output| output.stage == stage);
        let outputs = output.map_or(&[][..], slice::from_ref);
        let reflection = program.reflection.of_stage(stage);
        let mut product = self.product(job, outputs, reflection, program.warnings.clone());
        let others = job.program.sources().iter().filter(|file| file.stage != stage);
        product.entry.linked_with = others.map(|file| portable_name(&file.path)).collect();
        product
    }

    /// Translates a file that is not linked with its siblings, unless only they have changed.
    fn build_alone(
        &mut self,
        task: &Task<'_>,
        tools: &mut Tools<'_>,
        file: &Input,
        includes: &Includes,
    ) -> Result<Product> {
        let files = slice::from_ref(file);
        let source_hash = self.hash_of(files);
        if let Some(entry) = &task.earlier {
            let outputs = self.stored_hashes(entry);
            let digest = tools.digest(source_hash, &tools.hashes(includes), &outputs);
            if digest_of(entry).is_some_and(|earlier| earlier.own_half == digest.own_half) {
                return Ok(Product::unchanged(entry));
            }
        }
        self.build(&task.job, tools, files, source_hash)
    }
}

/// Warns that a file with ambiguous siblings is translated alone, if it is OpenGL's.
pub(super) fn warn_if_not_linked(tools: &mut Tools<'_>, files: &[Input], warnings: &mut Report) {
    if is_opengl(tools, files) {
        let message = format!(
            "{} is not linked with the other stages of its name, since one of them has several \
             files",
            files[0].path.display()
        );
        let note = "its locations and uniforms may not agree with theirs: name the programs in a \
                    `chamfer.toml`";
        let warning = Diagnostic::warning(Span::NONE, message).with_note(note);
        warnings.append(warning.with_code(codes::LINK).into());
    }
    // The file has been parsed again, and its includes must not count for the next job.
    tools.includer.take_tried();
}

fn is_opengl(tools: &mut Tools<'_>, files: &[Input]) -> bool {
    tools.translator.source_api(&sources(files)) == Some(Api::OpenGl)
}

fn why_linked(files: &[Input]) -> String {
    let paths: Vec<String> = files.iter().map(|file| file.path.display().to_string()).collect();
    format!("{} are linked, as OpenGL shaders of one name", paths.join(" and "))
}
