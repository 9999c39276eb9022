//! One thread of a build.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::collector::{News, Outcome, Status};
use super::index::Entry;
use super::plan::{Job, Setup};
use super::root::Root;
use super::stems::{self, Siblings};
use super::store::{Access, Artifact};
use crate::cli::files::require_regular;
use crate::cli::include::Folders;
use crate::cli::options::{Input, sources};
use crate::cli::{Failure, Result};
use crate::diagnostic::{Diagnostic, Span};
use crate::{Options, Output, Reflection, Report, Stage, Translation, Translator};

pub struct Worker<'a> {
    root: &'a Root<'a>,
    access: Access<'a>,
    reflects: bool,
    /// What the last job needed and gave. The next mostly has the same.
    tools: Option<Tools<'a>>,
    texts: Option<Texts<'a>>,
    reflection: Option<(Reflection, Vec<u8>)>,
    /// Every path that a job has depended on.
    pub inputs: BTreeSet<PathBuf>,
}

struct Tools<'a> {
    setup: &'a Setup,
    translator: Translator,
    folders: Arc<Folders>,
}

/// The stages of a program, or the files of a stem.
struct Texts<'a> {
    paths: &'a [(Stage, PathBuf)],
    files: Vec<Input>,
    hash: u128,
    /// For a stem, by the name of the target.
    surveys: BTreeMap<&'a str, Survey>,
}

/// The paths that `#include`s have tried, by their names in the index.
type Includes = BTreeMap<String, PathBuf>;

/// What the jobs of a stem share.
struct Survey {
    /// Those of all its files.
    includes: Includes,
    api: SourceApi,
}

enum SourceApi {
    /// The linked program.
    OpenGl(Box<std::result::Result<Translation, Report>>),
    /// The includes of each stage.
    Vulkan(BTreeMap<Stage, Includes>),
}

/// What a job has come to, before any file is written.
struct Done {
    status: Status,
    entry: Entry,
    warnings: Report,
    files: Vec<Artifact>,
}

impl<'a> Worker<'a> {
    pub fn new(root: &'a Root<'a>, access: Access<'a>, reflects: bool) -> Self {
        Self {
            root,
            access,
            reflects,
            tools: None,
            texts: None,
            reflection: None,
            inputs: BTreeSet::new(),
        }
    }

    /// Does each job, unless what an earlier run made of it still holds.
    pub fn run(&mut self, batch: Vec<(Option<Entry>, Job<'a>)>) -> Vec<Outcome> {
        let results =
            Vec::from_iter(batch.iter().map(|(earlier, job)| self.attempt(job, earlier.as_ref())));
        batch
            .into_iter()
            .zip(results)
            .map(|((earlier, job), result)| self.finish(&job, earlier, result))
            .collect()
    }

    /// Writes the files of a job. If it has failed, the `earlier` ones stay.
    fn finish(&mut self, job: &Job<'_>, earlier: Option<Entry>, result: Result<Done>) -> Outcome {
        let stored = result.and_then(|done| {
            done.files.iter().try_for_each(|file| self.access.put(file)).map(|()| done)
        });
        let stale =
            || earlier.map(|entry| Entry { digest: None, ..entry }.line()).unwrap_or_default();
        let (status, line, report) = match stored {
            Ok(done) => (done.status, done.entry.line(), done.warnings),
            Err(Failure::Refused(report)) => (Status::Refused, stale(), report),
            Err(Failure::Call(report)) => (Status::Broken, stale(), report),
        };
        let news = (!report.is_empty())
            .then(|| News::new(report, self.access.store.is_by_hash.then(|| job.to_string())));
        Outcome { status, line, news }
    }

    fn attempt(&mut self, job: &Job<'a>, earlier: Option<&Entry>) -> Result<Done> {
        let paths = job.program.sources();
        let texts = self.texts.take().filter(|texts| std::ptr::eq(texts.paths, paths));
        let mut texts = texts.map_or_else(|| self.read(paths), Ok)?;
        let tools = self.tools.take().filter(|tools| std::ptr::eq(tools.setup, job.target));
        let mut tools = tools.map_or_else(|| Tools::new(job.target), Ok)?;
        let result = match earlier.filter(|entry| self.still_holds(job, entry, &tools, &texts)) {
            Some(entry) => Ok(Done::unchanged(entry.clone())),
            None if job.program.stem().is_some() => {
                self.build_in_stem(job, earlier, &mut tools, &mut texts)
            }
            None => self.build(job, &mut tools, &texts.files, texts.hash),
        };
        self.tools = Some(tools);
        self.texts = Some(texts);
        result
    }

    fn read(&mut self, paths: &'a [(Stage, PathBuf)]) -> Result<Texts<'a>> {
        let mut files = Vec::new();
        for (stage, path) in paths {
            let path = self.root.folder.join(path);
            require_regular(&path).map_err(|error| Failure::cannot("read", &path, &error))?;
            files.push(Input::read(&path, *stage)?);
        }
        Ok(Texts { paths, hash: self.hash_of(&files), files, surveys: BTreeMap::new() })
    }

    fn hash_of(&self, files: &[Input]) -> u128 {
        let mut hasher = Xxh3Default::new();
        files.iter().for_each(|file| {
            (self.root.relative(&file.path), file.source().text).hash(&mut hasher)
        });
        hasher.digest128()
    }

    fn still_holds(
        &mut self,
        job: &Job<'_>,
        entry: &Entry,
        tools: &Tools<'_>,
        texts: &Texts<'_>,
    ) -> bool {
        let includes = self.note(&entry.includes);
        let digest = tools.digest(texts.hash, &includes, &self.stored_hashes(entry));
        let compared = if job.program.stem().is_some() { &digest[HALF..] } else { &digest };
        entry.digest.as_ref().is_some_and(|earlier| earlier.ends_with(compared))
    }

    fn stored_hashes(&mut self, entry: &Entry) -> Vec<Option<u128>> {
        entry.files().map(|name| self.access.hash(name)).collect()
    }

    /// The paths of `includes`, which become inputs.
    fn note<'n>(&mut self, includes: impl IntoIterator<Item = &'n String>) -> Vec<PathBuf> {
        let paths = Vec::from_iter(includes.into_iter().map(|name| self.root.folder.join(name)));
        for path in &paths {
            if self.inputs.insert(path.clone()) {
                self.access.store.protect(path);
            }
        }
        paths
    }

    /// The includes since the last call.
    fn take_includes(&mut self, tools: &Tools<'_>) -> Includes {
        let tried = tools.folders.take_tried().into_iter();
        let includes = Includes::from_iter(tried.map(|path| (self.root.relative(&path), path)));
        self.note(includes.keys());
        includes
    }

    /// Translates `files`, which have the hash `texts`, as one program.
    fn build(
        &mut self,
        job: &Job<'_>,
        tools: &mut Tools<'_>,
        files: &[Input],
        texts: u128,
    ) -> Result<Done> {
        tools.translator.set_defines(job.all_defines());
        let translation = tools.translator.translate(&sources(files));
        let includes = self.take_includes(tools);
        let Translation { outputs, reflection, mut warnings } = translation?;
        if matches!(job.program.siblings, Siblings::Ambiguous) {
            if stems::is_opengl(&mut tools.translator, &sources(files)) {
                warnings.append(not_linked(&files[0]).into());
            }
            tools.folders.take_tried();
        }
        let mut done = self.built(job, &outputs, reflection, warnings);
        done.entry.digest = Some(tools.digest(texts, includes.values(), &done.hashes()));
        done.entry.includes = includes.into_keys().collect();
        Ok(done)
    }

    /// Builds one file of a stem.
    ///
    /// The second half of its digest covers the whole stem, since any sibling can decide whether it
    /// is linked. The first half covers what it was made from, so that a Vulkan shader is not
    /// translated again for a sibling's sake.
    fn build_in_stem(
        &mut self,
        job: &Job<'a>,
        earlier: Option<&Entry>,
        tools: &mut Tools<'_>,
        texts: &mut Texts<'a>,
    ) -> Result<Done> {
        let survey = texts
            .surveys
            .entry(&job.target.name)
            .or_insert_with(|| self.survey(job, tools, &texts.files));
        let (stage, _) = job.program.stages[0];
        let mut done = match &survey.api {
            SourceApi::OpenGl(linked) => {
                let linked = linked.as_ref().as_ref().map_err(Report::clone)?;
                let output = linked.outputs.iter().filter(|output| output.stage == stage);
                self.built(
                    job,
                    output,
                    stems::reflection_of(stage, &linked.reflection),
                    linked.warnings.clone(),
                )
            }
            SourceApi::Vulkan(includes) => {
                let file = texts
                    .files
                    .iter()
                    .find(|file| file.stage == stage)
                    .expect("a file is in its own stem");
                let files = std::slice::from_ref(file);
                let text = self.hash_of(files);
                let still_holds = |entry: &&Entry| {
                    let digest =
                        tools.digest(text, includes[&stage].values(), &self.stored_hashes(entry));
                    entry
                        .digest
                        .as_ref()
                        .is_some_and(|earlier| earlier.starts_with(&digest[..HALF]))
                };
                match earlier.filter(still_holds) {
                    Some(entry) => Done::unchanged(entry.clone()),
                    None => self.build(job, tools, files, text)?,
                }
            }
        };
        let outputs =
            if done.files.is_empty() { self.stored_hashes(&done.entry) } else { done.hashes() };
        let of_stem = tools.digest(texts.hash, survey.includes.values(), &outputs);
        let own = done.entry.digest.as_ref().unwrap_or(&of_stem);
        done.entry.digest = Some(format!("{}{}", &own[..HALF], &of_stem[HALF..]));
        done.entry.includes = survey.includes.keys().cloned().collect();
        Ok(done)
    }

    /// Finds out whose GLSL the `files` of a stem are, and links them if it is OpenGL's.
    fn survey(&mut self, job: &Job<'_>, tools: &mut Tools<'_>, files: &[Input]) -> Survey {
        tools.translator.set_defines(job.all_defines());
        let sources = sources(files);
        if stems::is_opengl(&mut tools.translator, &sources) {
            let linked = tools
                .translator
                .translate(&sources)
                .map_err(|errors| errors.with_note(&why_linked(files)));
            return Survey {
                includes: self.take_includes(tools),
                api: SourceApi::OpenGl(linked.into()),
            };
        }
        let includes = self.take_includes(tools);
        let mut by_stage = BTreeMap::new();
        for file in files {
            if !includes.is_empty() {
                // Only the paths that it tries matter here. An error comes again when the file is
                // translated.
                let _ = tools.translator.preprocess(file.source());
            }
            by_stage.insert(file.stage, self.take_includes(tools));
        }
        Survey { includes, api: SourceApi::Vulkan(by_stage) }
    }

    /// The files and the entry for a translation. The entry still lacks its includes and its
    /// digest.
    fn built<'o>(
        &mut self,
        job: &Job<'_>,
        outputs: impl IntoIterator<Item = &'o Output>,
        reflection: Reflection,
        warnings: Report,
    ) -> Done {
        let store = self.access.store;
        let program = &job.program.name;
        let mut entry = Entry {
            program: program.clone(),
            target: job.target.name.clone(),
            defines: job.defines.clone(),
            ..Entry::default()
        };
        let mut files = Vec::new();
        for output in outputs {
            let file = store.artifact(
                program,
                job.target.options.target.extension(),
                output.code.to_bytes().into(),
            );
            entry.stages.insert(output.stage, file.name.clone());
            files.push(file);
        }
        if self.reflects {
            let file =
                store.artifact(program, "json", json(reflection, &mut self.reflection).into());
            entry.reflection = Some(file.name.clone());
            files.push(file);
        }
        Done { status: Status::Built, entry, warnings, files }
    }
}

impl Done {
    fn unchanged(entry: Entry) -> Self {
        Self { status: Status::Unchanged, entry, warnings: Report::default(), files: Vec::new() }
    }

    fn hashes(&self) -> Vec<Option<u128>> {
        self.files.iter().map(|file| Some(file.hash)).collect()
    }
}

/// Half the digits of a digest.
const HALF: usize = 16;

impl<'a> Tools<'a> {
    fn new(setup: &'a Setup) -> Result<Self> {
        let folders = setup.folders.recording();
        let translator =
            Translator::new(Options { includer: Some(folders.clone()), ..setup.options.clone() });
        Ok(Self {
            setup,
            translator: translator.map_err(|error| Failure::Call(error.into()))?,
            folders,
        })
    }

    /// A hash of all that goes into a job and comes out. `None` stands for a file that is not
    /// there.
    fn digest<'p>(
        &self,
        texts: u128,
        includes: impl IntoIterator<Item = &'p PathBuf>,
        outputs: &[Option<u128>],
    ) -> String {
        let includes = includes.into_iter().map(|path| self.folders.hash(path));
        let hashes = [Some(self.setup.fingerprint), Some(texts)].into_iter().chain(includes);
        let bytes =
            hashes.chain(outputs.iter().copied()).flat_map(|hash| hash.unwrap_or(1).to_le_bytes());
        format!("{:032x}", xxh3_128(&Vec::from_iter(bytes)))
    }
}

fn why_linked(files: &[Input]) -> String {
    let paths = Vec::from_iter(files.iter().map(|file| file.path.display().to_string()));
    format!("{} are linked, as OpenGL shaders of one name", paths.join(" and "))
}

fn not_linked(file: &Input) -> Diagnostic {
    let path = file.path.display();
    let message = format!(
        "{path} is not linked with the other stages of its name, since one of them has several files"
    );
    Diagnostic::warning(Span::NONE, message)
        .with_note("its locations and uniforms may not agree with theirs: name the programs in a `chamfer.toml`")
}

/// Most permutations have the same reflection as the `last`, and comparing is far quicker than
/// writing.
fn json(reflection: Reflection, last: &mut Option<(Reflection, Vec<u8>)>) -> &[u8] {
    last.take_if(|(last, _)| *last != reflection);
    let write = || {
        serde_json::to_vec(&reflection)
            .map(|bytes| (reflection, bytes))
            .expect("every type has a keyword")
    };
    &last.get_or_insert_with(write).1
}
