//! One thread of a build. It does each job, unless what an earlier run made of it is up to date.

mod digest;
mod stem;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::Xxh3Default;

use self::digest::Digest;
use self::stem::Survey;
use super::collector::{Collector, JobDiagnostics, Outcome, Status};
use super::index::Entry;
use super::job::{Job, ShaderFile, TargetSetup};
use super::locked;
use super::queue::{Queue, Task};
use super::root::Root;
use super::stems::Siblings;
use super::store::{Access, Artifact};
use crate::files::failure::{Failure, Result};
use crate::files::reading::{Input, require_regular, sources};
use crate::files::recording::RecordingIncluder;
use crate::{Options, Output, Reflection, Report, Translation, Translator};

pub struct Worker<'a> {
    root: &'a Root<'a>,
    access: Access<'a>,
    reflects: bool,
    /// What the last job needed and gave. The next mostly has the same.
    last_tools: Option<Tools<'a>>,
    last_inputs: Option<Inputs<'a>>,
    last_reflection: Option<(Reflection, Vec<u8>)>,
    /// Every path that a job's `#include`s have tried.
    included: BTreeSet<PathBuf>,
}

/// What translates for one target.
struct Tools<'a> {
    setup: &'a TargetSetup,
    translator: Translator,
    includer: Arc<RecordingIncluder>,
}

/// The stages of a program, or the files of a stem, once they have been read.
struct Inputs<'a> {
    shaders: &'a [ShaderFile],
    files: Vec<Input>,
    hash: u128,
    /// For a stem, what is known for each target.
    surveys: Vec<Survey<'a>>,
}

/// The paths that `#include`s have tried, by their names in the index.
type Includes = BTreeMap<String, PathBuf>;

/// What a job has produced, before any file is written.
struct Product {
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
            last_tools: None,
            last_inputs: None,
            last_reflection: None,
            included: BTreeSet::new(),
        }
    }

    /// Does jobs until none is left. Returns the paths that their `#include`s have tried.
    pub fn run(
        mut self,
        queue: &Mutex<Queue<'a>>,
        collector: &Mutex<Collector<'_>>,
    ) -> BTreeSet<PathBuf> {
        loop {
            let batch = locked(queue).take_batch();
            if batch.is_empty() {
                return self.included;
            }
            let outcomes = self.run_batch(batch);
            let mut collector = locked(collector);
            for outcome in outcomes {
                collector.add(outcome);
            }
        }
    }

    fn run_batch(&mut self, batch: Vec<Task<'a>>) -> Vec<Outcome> {
        let mut results = Vec::new();
        for task in &batch {
            results.push(self.produce(task));
        }
        let mut outcomes = Vec::new();
        for (task, result) in batch.into_iter().zip(results) {
            outcomes.push(self.finish(task, result));
        }
        outcomes
    }

    fn produce(&mut self, task: &Task<'a>) -> Result<Product> {
        let job = &task.job;
        let mut inputs = match self.last_inputs.take() {
            Some(last) if std::ptr::eq(last.shaders, job.program.sources()) => last,
            _ => self.read(job.program.sources())?,
        };
        let mut tools = match self.last_tools.take() {
            Some(last) if std::ptr::eq(last.setup, job.target) => last,
            _ => Tools::new(job.target)?,
        };
        let result = match &task.earlier {
            Some(entry) if self.is_up_to_date(job, entry, &tools, inputs.hash) => {
                Ok(Product::unchanged(entry))
            }
            _ if job.program.stem().is_some() => self.build_in_stem(task, &mut tools, &mut inputs),
            _ => self.build(job, &mut tools, &inputs.files, inputs.hash),
        };
        self.last_tools = Some(tools);
        self.last_inputs = Some(inputs);
        result
    }

    /// Writes the files of a job. If it has failed, its earlier files stay.
    fn finish(&mut self, task: Task<'_>, result: Result<Product>) -> Outcome {
        let stale_line = || match task.earlier {
            Some(entry) => Entry { digest: None, ..entry }.line(),
            None => String::new(),
        };
        let (status, line, report) = match result.and_then(|product| self.store(product)) {
            Ok(product) => (product.status, product.entry.line(), product.warnings),
            Err(Failure::Rejected(report)) => (Status::Rejected, stale_line(), report),
            Err(Failure::Call(report)) => (Status::Broken, stale_line(), report),
        };
        let mut diagnostics = None;
        if !report.is_empty() {
            // Without a manifest, the file that a diagnostic names is enough to tell the job.
            let job = self.access.store.is_by_hash.then(|| task.job.to_string());
            diagnostics = Some(JobDiagnostics::new(report, job));
        }
        Outcome { number: task.number, status, line, diagnostics }
    }

    fn store(&mut self, product: Product) -> Result<Product> {
        for file in &product.files {
            self.access.put(file)?;
        }
        Ok(product)
    }

    fn read(&self, shaders: &'a [ShaderFile]) -> Result<Inputs<'a>> {
        let mut files = Vec::new();
        for shader in shaders {
            let path = self.root.folder.join(&shader.path);
            require_regular(&path).map_err(|error| Failure::cannot("read", &path, &error))?;
            files.push(Input::read(&path, shader.stage)?);
        }
        Ok(Inputs { shaders, hash: self.hash_of(&files), files, surveys: Vec::new() })
    }

    fn hash_of(&self, files: &[Input]) -> u128 {
        let mut hasher = Xxh3Default::new();
        for file in files {
            self.root.relative(&file.path).hash(&mut hasher);
            file.text.hash(&mut hasher);
        }
        hasher.digest128()
    }

    fn is_up_to_date(
        &mut self,
        job: &Job<'_>,
        entry: &Entry,
        tools: &Tools<'_>,
        source_hash: u128,
    ) -> bool {
        let mut include_hashes = Vec::new();
        for name in &entry.includes {
            include_hashes.push(tools.includer.hash(&self.note_include(name)));
        }
        let digest = tools.digest(source_hash, &include_hashes, &self.stored_hashes(entry));
        match digest_of(entry) {
            Some(earlier) if job.program.stem().is_some() => earlier.stem_half == digest.stem_half,
            Some(earlier) => earlier == digest,
            None => false,
        }
    }

    /// The hashes of the files of `entry`, as they are in the output folder now.
    fn stored_hashes(&mut self, entry: &Entry) -> Vec<Option<u128>> {
        entry.files().map(|name| self.access.hash(name)).collect()
    }

    /// Makes the include that the index calls `name` an input of the build, and returns its path.
    fn note_include(&mut self, name: &str) -> PathBuf {
        let path = self.root.folder.join(name);
        if self.included.insert(path.clone()) {
            self.access.store.protect(&path);
        }
        path
    }

    /// The includes since the last call.
    fn take_includes(&mut self, tools: &Tools<'_>) -> Includes {
        let mut includes = Includes::new();
        for path in tools.includer.take_tried() {
            let name = self.root.relative(&path);
            self.note_include(&name);
            includes.insert(name, path);
        }
        includes
    }

    /// Translates `files` as one program.
    fn build(
        &mut self,
        job: &Job<'_>,
        tools: &mut Tools<'_>,
        files: &[Input],
        source_hash: u128,
    ) -> Result<Product> {
        tools.translator.set_defines(job.all_defines());
        let result = tools.translator.translate(&sources(files));
        let includes = self.take_includes(tools);
        let Translation { outputs, reflection, mut warnings, .. } = result?;
        if matches!(job.program.siblings, Siblings::Ambiguous) {
            stem::warn_if_not_linked(tools, files, &mut warnings);
        }
        let mut product = self.product(job, &outputs, reflection, warnings);
        let digest = tools.digest(source_hash, &tools.hashes(&includes), &product.hashes());
        product.entry.digest = Some(digest.to_string());
        product.entry.includes = includes.into_keys().collect();
        Ok(product)
    }

    /// The files and the entry for a translation. The entry still lacks its includes and its
    /// digest.
    fn product(
        &mut self,
        job: &Job<'_>,
        outputs: &[Output],
        reflection: Reflection,
        warnings: Report,
    ) -> Product {
        let store = self.access.store;
        let program = &job.program.name;
        let extension = job.target.options.target.extension();
        let mut entry = Entry {
            program: program.clone(),
            target: job.target.name.clone(),
            defines: job.defines.clone(),
            ..Entry::default()
        };
        let mut files = Vec::new();
        for output in outputs {
            let file = store.artifact(program, extension, output.code.to_bytes().into());
            entry.stages.insert(output.stage, file.name.clone());
            files.push(file);
        }
        if self.reflects {
            let file = store.artifact(program, "json", self.json(reflection));
            entry.reflection = Some(file.name.clone());
            files.push(file);
        }
        Product { status: Status::Built, entry, warnings, files }
    }

    /// Most permutations have the same reflection as the last, and comparing is far quicker than
    /// writing.
    fn json(&mut self, reflection: Reflection) -> Vec<u8> {
        if let Some((last, json)) = &self.last_reflection
            && *last == reflection
        {
            return json.clone();
        }
        let json = serde_json::to_vec(&reflection).expect("every type has a keyword");
        self.last_reflection = Some((reflection, json.clone()));
        json
    }
}

impl Product {
    fn unchanged(entry: &Entry) -> Self {
        Self {
            status: Status::Unchanged,
            entry: entry.clone(),
            warnings: Report::default(),
            files: Vec::new(),
        }
    }

    fn hashes(&self) -> Vec<Option<u128>> {
        self.files.iter().map(|file| Some(file.hash)).collect()
    }
}

impl<'a> Tools<'a> {
    fn new(setup: &'a TargetSetup) -> Result<Self> {
        let includer = setup.includer.with_empty_record();
        let options = Options { includer: Some(includer.clone()), ..setup.options.clone() };
        let translator = Translator::new(options).map_err(|error| Failure::Call(error.into()))?;
        Ok(Self { setup, translator, includer })
    }

    fn hashes(&self, includes: &Includes) -> Vec<Option<u128>> {
        includes.values().map(|path| self.includer.hash(path)).collect()
    }

    fn digest(&self, sources: u128, includes: &[Option<u128>], outputs: &[Option<u128>]) -> Digest {
        let options_and_sources = [Some(self.setup.fingerprint), Some(sources)];
        Digest::of(&[&options_and_sources[..], includes, outputs].concat())
    }
}

fn digest_of(entry: &Entry) -> Option<Digest> {
    Digest::parse(entry.digest.as_deref()?)
}
