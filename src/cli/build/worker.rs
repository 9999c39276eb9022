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
use super::store::Door;
use crate::cli::include::Folders;
use crate::cli::options::{Input, sources};
use crate::cli::{Failure, Result};
use crate::{Options, Reflection, Report, Translation, Translator};

pub struct Worker<'a> {
    root: &'a Root<'a>,
    door: Door<'a>,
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

impl<'a> Worker<'a> {
    pub fn new(root: &'a Root<'a>, door: Door<'a>, reflects: bool) -> Self {
        Self { root, door, reflects, tools: None, texts: None, reflection: None, inputs: BTreeSet::new() }
    }

    /// Does `job`, unless what an `earlier` run made of it still holds.
    pub fn run(&mut self, job: &Job<'a>, earlier: Option<Entry>) -> Outcome {
        let (status, line, report) = self.attempt(job, earlier.as_ref()).unwrap_or_else(|failure| {
            let line = earlier.map(|entry| Entry { digest: None, ..entry }.line()).unwrap_or_default();
            match failure {
                Failure::Refused(report) => (Status::Refused, line, report),
                Failure::Call(report) => (Status::Broken, line, report),
            }
        });
        let news = (!report.is_empty()).then(|| News::new(report, self.door.store.is_by_hash.then(|| job.to_string())));
        Outcome { status, line, news }
    }

    /// The status, the line for the index, and the warnings.
    fn attempt(&mut self, job: &Job<'a>, earlier: Option<&Entry>) -> Result<(Status, String, Report)> {
        let texts = self.texts.take().filter(|texts| std::ptr::eq(texts.program, job.program));
        let texts = texts.map_or_else(|| self.read(job.program), Ok)?;
        let tools = self.tools.take().filter(|tools| std::ptr::eq(tools.setup, job.target));
        let mut tools = tools.map_or_else(|| Tools::new(job.target), Ok)?;
        let result = match earlier.filter(|entry| self.still_holds(entry, &tools, &texts)) {
            Some(entry) => Ok((Status::Unchanged, entry.line(), Report::default())),
            None => {
                self.build(job, &mut tools, &texts).map(|(entry, warnings)| (Status::Built, entry.line(), warnings))
            }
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
        let outputs = Vec::from_iter(entry.files().map(|name| self.door.hash(name)));
        let includes = self.note(&entry.includes);
        entry.digest == Some(digest(tools, texts, &includes, &outputs))
    }

    /// The paths of `includes`, which become inputs.
    fn note(&mut self, includes: &[String]) -> Vec<PathBuf> {
        let paths = Vec::from_iter(includes.iter().map(|name| self.root.folder.join(name)));
        self.inputs.extend(paths.iter().cloned());
        paths
    }

    fn build(&mut self, job: &Job<'_>, tools: &mut Tools<'_>, texts: &Texts<'_>) -> Result<(Entry, Report)> {
        tools.translator.set_defines(job.all_defines());
        let translation = tools.translator.translate(&sources(&texts.files));
        let tried = tools.folders.take_tried().into_iter().map(|path| (self.root.relative(&path), path));
        let (includes, tried): (Vec<_>, Vec<_>) = BTreeMap::from_iter(tried).into_iter().unzip();
        self.note(&includes);
        let Translation { outputs, reflection, warnings } = translation?;

        let (program, extension, mut hashes) = (&job.program.name, job.target.options.target.extension(), Vec::new());
        let mut put = |extension: &str, bytes: &[u8]| {
            self.door.put(program, extension, bytes).map(|(name, hash)| {
                hashes.push(Some(hash));
                name
            })
        };
        let stages = outputs.iter().map(|output| Ok((output.stage, put(extension, &output.code.to_bytes())?)));
        let stages = stages.collect::<Result<_>>()?;
        let reflection = self.reflects.then(|| put("json", json(reflection, &mut self.reflection))).transpose()?;
        let (target, defines) = (job.target.name.clone(), job.defines.clone());
        let digest = Some(digest(tools, texts, &tried, &hashes));
        Ok((Entry { program: program.clone(), target, defines, stages, reflection, includes, digest }, warnings))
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

/// Writing JSON takes half as long as translating a small shader, so that of the `last` reflection is kept.
fn json(reflection: Reflection, last: &mut Option<(Reflection, Vec<u8>)>) -> &[u8] {
    last.take_if(|(last, _)| *last != reflection);
    let write = || serde_json::to_vec(&reflection).map(|bytes| (reflection, bytes)).expect("every type has a keyword");
    &last.get_or_insert_with(write).1
}
