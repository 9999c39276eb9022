//! One thread of a build.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::Request;
use super::index::Entry;
use super::plan::{Job, Planned, Setup, relative};
use super::store::Store;
use crate::cli::include::Folders;
use crate::cli::options::Input;
use crate::cli::{Failure, Result};
use crate::{Options, Report, Translation, Translator};

pub enum Status {
    Built,
    Unchanged,
    Failed,
}

pub struct Outcome {
    pub status: Status,
    /// For the index. A job that has never succeeded has none.
    pub line: String,
    pub news: Option<News>,
}

/// Warnings or a failure.
pub struct News {
    pub result: Result<Report>,
    pub job: Option<String>,
    /// A fault in a source comes in every permutation, with the same hash.
    pub hash: u128,
}

pub struct Worker<'a> {
    request: &'a Request<'a>,
    store: &'a Store<'a>,
    /// In a folder of its own, since threads take turns to create files in one.
    staged: PathBuf,
    /// What the last job needed. The next mostly needs the same.
    tools: Option<Tools<'a>>,
    sources: Option<Sources<'a>>,
    /// Every path that a job has depended on.
    pub inputs: BTreeSet<PathBuf>,
}

struct Tools<'a> {
    setup: &'a Setup,
    translator: Translator,
    folders: Arc<Folders>,
}

struct Sources<'a> {
    program: &'a Planned,
    files: Vec<Input>,
    hash: u128,
}

impl<'a> Worker<'a> {
    pub fn new(request: &'a Request<'a>, store: &'a Store<'a>, number: usize) -> Self {
        let staged = store.staging().join(number.to_string()).join("file");
        Self { request, store, staged, tools: None, sources: None, inputs: BTreeSet::new() }
    }

    /// Does `job`, unless what an `earlier` run made of it still holds.
    pub fn run(&mut self, job: Job<'a>, earlier: Option<Entry>) -> Outcome {
        let built = match (self.prepare(&job), &earlier) {
            (Ok(()), Some(entry)) if self.still_holds(entry) => {
                return Outcome { status: Status::Unchanged, line: entry.line(), news: None };
            }
            (prepared, _) => prepared.and_then(|()| self.build(&job)),
        };
        let (status, entry, result) = match built {
            Ok((entry, warnings)) => (Status::Built, Some(entry), Ok(warnings)),
            Err(failure) => (Status::Failed, earlier.map(|entry| Entry { digest: None, ..entry }), Err(failure)),
        };
        let text = match &result {
            Ok(report) | Err(Failure::Refused(report) | Failure::BrokenFile(report)) => report.lines(),
            Err(Failure::Call(message)) => message.clone(),
        };
        let news = (!text.is_empty()).then(|| News {
            result,
            job: self.store.is_by_hash.then(|| describe(&job)),
            hash: xxh3_128(text.as_bytes()),
        });
        Outcome { status, line: entry.map(|entry| entry.line()).unwrap_or_default(), news }
    }

    fn prepare(&mut self, &Job { program, target: setup, .. }: &Job<'a>) -> Result {
        if !self.tools.as_ref().is_some_and(|tools| std::ptr::eq(tools.setup, setup)) {
            let folders = setup.folders.recording();
            let options = Options { includer: Some(folders.clone()), ..setup.options.clone() };
            self.tools = Some(Tools { setup, translator: Translator::new(options).map_err(Report::from)?, folders });
        }
        if !self.sources.as_ref().is_some_and(|sources| std::ptr::eq(sources.program, program)) {
            let paths = program.stages.iter().map(|(stage, path)| (*stage, self.request.folder.join(path)));
            self.inputs.extend(paths.clone().map(|(_, path)| path));
            let files = paths.map(|(stage, path)| Input::read(&path, stage)).collect::<Result<Vec<_>>>()?;
            let mut hasher = Xxh3Default::new();
            for ((_, path), file) in program.stages.iter().zip(&files) {
                (path.display().to_string(), file.source().text).hash(&mut hasher);
            }
            self.sources = Some(Sources { program, files, hash: hasher.digest128() });
        }
        Ok(())
    }

    fn still_holds(&mut self, entry: &Entry) -> bool {
        let outputs = Vec::from_iter(entry.files().map(|name| self.store.hash(name)));
        entry.digest == Some(self.digest(&entry.includes, &outputs))
    }

    fn digest(&mut self, includes: &[String], outputs: &[Option<u128>]) -> String {
        let (tools, sources) = self.tools.as_ref().zip(self.sources.as_ref()).expect("the job is prepared");
        let mut hashes = vec![Some(tools.setup.fingerprint), Some(sources.hash)];
        for path in includes.iter().map(|name| self.request.folder.join(name)) {
            hashes.push(tools.folders.hash(&path));
            self.inputs.insert(path);
        }
        let bytes = Vec::from_iter(hashes.iter().chain(outputs).flat_map(|hash| hash.unwrap_or(1).to_le_bytes()));
        format!("{:032x}", xxh3_128(&bytes))
    }

    fn build(&mut self, job: &Job<'_>) -> Result<(Entry, Report)> {
        let (tools, sources) = self.tools.as_mut().zip(self.sources.as_ref()).expect("the job is prepared");
        let common = job.target.options.defines.iter().filter(|(name, _)| !job.defines.contains_key(name)).cloned();
        let own = job.defines.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?)));
        tools.translator.set_defines(common.chain(own).collect());
        let translation = tools.translator.translate(&Vec::from_iter(sources.files.iter().map(Input::source)));
        let tried = tools.folders.take_tried();
        let includes = tried.iter().map(|path| relative(path, self.request.folder)).collect();
        self.inputs.extend(tried);
        let translation = translation?;
        Ok((self.store(job, &translation, includes)?, translation.warnings))
    }

    fn store(&mut self, job: &Job<'_>, translation: &Translation, includes: Vec<String>) -> Result<Entry> {
        let (program, extension, mut hashes) = (&job.program.name, job.target.options.target.extension(), Vec::new());
        let mut put = |extension: &str, bytes: &[u8]| {
            let (name, hash) = self.store.put(program, extension, bytes, &self.staged)?;
            hashes.push(Some(hash));
            Result::Ok(name)
        };
        let stages = translation.outputs.iter().map(|it| Ok((it.stage, put(extension, &it.code.to_bytes())?)));
        let stages = stages.collect::<Result<_>>()?;
        let reflection = (self.request.reflects || self.store.is_by_hash)
            .then(|| put("json", &serde_json::to_vec(&translation.reflection).expect("every type has a keyword")))
            .transpose()?;
        let (target, defines, digest) = (job.target.name.clone(), job.defines.clone(), self.digest(&includes, &hashes));
        Ok(Entry { program: program.clone(), target, defines, stages, reflection, includes, digest: Some(digest) })
    }
}

/// Such as "`mesh` for `web` with LIGHTS=2".
fn describe(job: &Job<'_>) -> String {
    let defines = job.defines.iter().filter_map(|(name, value)| Some(format!(" {name}={}", value.as_ref()?)));
    let defines = String::from_iter(defines);
    format!(
        "`{}` for `{}`{}{defines}",
        job.program.name,
        job.target.name,
        if defines.is_empty() { "" } else { " with" }
    )
}
