//! One thread of a build.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::collector::{News, Outcome, Status};
use super::index::Entry;
use super::plan::{Job, Planned, Setup};
use super::root::Root;
use super::store::{Access, Artifact};
use crate::cli::include::Folders;
use crate::cli::options::{Input, sources};
use crate::cli::{Failure, Result};
use crate::{Options, Reflection, Report, Translation, Translator};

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

/// The stages of a program.
struct Texts<'a> {
    program: &'a Planned,
    files: Vec<Input>,
    hash: u128,
}

/// What a job has come to, before any file is written.
struct Done {
    status: Status,
    line: String,
    warnings: Report,
    files: Vec<Artifact>,
}

impl<'a> Worker<'a> {
    pub fn new(root: &'a Root<'a>, access: Access<'a>, reflects: bool) -> Self {
        Self { root, access, reflects, tools: None, texts: None, reflection: None, inputs: BTreeSet::new() }
    }

    /// Does each job, unless what an earlier run made of it still holds.
    pub fn run(&mut self, batch: Vec<(Option<Entry>, Job<'a>)>) -> Vec<Outcome> {
        let results = Vec::from_iter(batch.iter().map(|(earlier, job)| self.attempt(job, earlier.as_ref())));
        batch.into_iter().zip(results).map(|((earlier, job), result)| self.finish(&job, earlier, result)).collect()
    }

    /// Writes the files of a job. If it has failed, the `earlier` ones stay.
    fn finish(&mut self, job: &Job<'_>, earlier: Option<Entry>, result: Result<Done>) -> Outcome {
        let stored =
            result.and_then(|done| done.files.iter().try_for_each(|file| self.access.put(file)).map(|()| done));
        let stale = || earlier.map(|entry| Entry { digest: None, ..entry }.line()).unwrap_or_default();
        let (status, line, report) = match stored {
            Ok(done) => (done.status, done.line, done.warnings),
            Err(Failure::Refused(report)) => (Status::Refused, stale(), report),
            Err(Failure::Call(report)) => (Status::Broken, stale(), report),
        };
        let news =
            (!report.is_empty()).then(|| News::new(report, self.access.store.is_by_hash.then(|| job.to_string())));
        Outcome { status, line, news }
    }

    fn attempt(&mut self, job: &Job<'a>, earlier: Option<&Entry>) -> Result<Done> {
        let texts = self.texts.take().filter(|texts| std::ptr::eq(texts.program, job.program));
        let texts = texts.map_or_else(|| self.read(job.program), Ok)?;
        let tools = self.tools.take().filter(|tools| std::ptr::eq(tools.setup, job.target));
        let mut tools = tools.map_or_else(|| Tools::new(job.target), Ok)?;
        let result = match earlier.filter(|entry| self.still_holds(entry, &tools, &texts)) {
            Some(entry) => Ok(Done {
                status: Status::Unchanged,
                line: entry.line(),
                warnings: Report::default(),
                files: Vec::new(),
            }),
            None => self.build(job, &mut tools, &texts),
        };
        (self.tools, self.texts) = (Some(tools), Some(texts));
        result
    }

    fn read(&mut self, program: &'a Planned) -> Result<Texts<'a>> {
        let paths = program.stages.iter().map(|(stage, path)| (*stage, self.root.folder.join(path)));
        self.inputs.extend(paths.clone().map(|(_, path)| path));
        let files = paths.map(|(stage, path)| Input::read(&path, stage)).collect::<Result<Vec<_>>>()?;
        let mut hasher = Xxh3Default::new();
        files.iter().for_each(|file| (self.root.relative(&file.path), file.source().text).hash(&mut hasher));
        Ok(Texts { program, files, hash: hasher.digest128() })
    }

    fn still_holds(&mut self, entry: &Entry, tools: &Tools<'_>, texts: &Texts<'_>) -> bool {
        let outputs = Vec::from_iter(entry.files().map(|name| self.access.hash(name)));
        let includes = self.note(&entry.includes);
        entry.digest == Some(digest(tools, texts, &includes, &outputs))
    }

    /// The paths of `includes`, which become inputs.
    fn note(&mut self, includes: &[String]) -> Vec<PathBuf> {
        let paths = Vec::from_iter(includes.iter().map(|name| self.root.folder.join(name)));
        self.inputs.extend(paths.iter().cloned());
        paths
    }

    fn build(&mut self, job: &Job<'_>, tools: &mut Tools<'_>, texts: &Texts<'_>) -> Result<Done> {
        tools.translator.set_defines(job.all_defines());
        let translation = tools.translator.translate(&sources(&texts.files));
        let tried = tools.folders.take_tried().into_iter().map(|path| (self.root.relative(&path), path));
        let (includes, tried): (Vec<_>, Vec<_>) = BTreeMap::from_iter(tried).into_iter().unzip();
        self.note(&includes);
        let Translation { outputs, reflection, warnings } = translation?;

        let (store, program, extension) = (self.access.store, &job.program.name, job.target.options.target.extension());
        let code = outputs.iter().map(|output| store.artifact(program, extension, output.code.to_bytes().into()));
        let json =
            self.reflects.then(|| store.artifact(program, "json", json(reflection, &mut self.reflection).into()));
        let files = Vec::from_iter(code.chain(json));
        let entry = Entry {
            program: program.clone(),
            target: job.target.name.clone(),
            defines: job.defines.clone(),
            stages: outputs.iter().zip(&files).map(|(output, file)| (output.stage, file.name.clone())).collect(),
            reflection: files.get(outputs.len()).map(|file| file.name.clone()),
            includes,
            digest: Some(digest(tools, texts, &tried, &Vec::from_iter(files.iter().map(|file| Some(file.hash))))),
        };
        Ok(Done { status: Status::Built, line: entry.line(), warnings, files })
    }
}

impl<'a> Tools<'a> {
    fn new(setup: &'a Setup) -> Result<Self> {
        let folders = setup.folders.recording();
        let translator = Translator::new(Options { includer: Some(folders.clone()), ..setup.options.clone() });
        Ok(Self { setup, translator: translator.map_err(|error| Failure::Call(error.into()))?, folders })
    }
}

/// A hash of all that goes into a job and comes out. `None` stands for a file that is not there.
fn digest(tools: &Tools<'_>, texts: &Texts<'_>, includes: &[PathBuf], outputs: &[Option<u128>]) -> String {
    let includes = includes.iter().map(|path| tools.folders.hash(path));
    let hashes = [Some(tools.setup.fingerprint), Some(texts.hash)].into_iter().chain(includes);
    let bytes = hashes.chain(outputs.iter().copied()).flat_map(|hash| hash.unwrap_or(1).to_le_bytes());
    format!("{:032x}", xxh3_128(&Vec::from_iter(bytes)))
}

/// Most permutations have the same reflection as the `last`, and comparing is far quicker than writing.
fn json(reflection: Reflection, last: &mut Option<(Reflection, Vec<u8>)>) -> &[u8] {
    last.take_if(|(last, _)| *last != reflection);
    let write = || serde_json::to_vec(&reflection).map(|bytes| (reflection, bytes)).expect("every type has a keyword");
    &last.get_or_insert_with(write).1
}
