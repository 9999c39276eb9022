//! Rewriting that keeps the source: rules and passes change the text, and all that they leave
//! alone stays as it is written.
//!
//! The passes run on the tree. `diff` then compares it with the tree as it was parsed, and says
//! which tokens change. `place` finds where each of those is written, through macros and includes.
//! The edited text is parsed again, and counts only if `compare` finds the changed tree in it.
#![cfg_attr(doctest, doc = include_str!("../../docs/rewriting/source.md"))]

mod change;
mod compare;
mod diff;
mod edit;
mod globals;
mod layout;
mod names;
mod place;
mod plan;
mod renames;
mod statements;
mod text;

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

pub use edit::TextEdit;
use names::{Namer, TakenNames};
use plan::Plan;

use crate::diagnostic::{Diagnostic, Report, Result, Severity, SourceFile, Span, codes};
use crate::pipeline::ChosenPasses;
use crate::tree::Shader;
use crate::{Included, Includer, Options, Source};

/// Macros, each a name and its text.
type Defines = Vec<(String, String)>;

/// Applies rules and passes to the text of shaders.
///
/// It runs the [rules](Options::rules), and the passes that the options ask for: by name, through
/// `optimize` or `harden`, or as insertions. The target plays no part.
pub struct Rewriter {
    options: Options,
    passes: ChosenPasses,
    define_sets: Vec<Defines>,
    is_editable: Box<dyn Fn(&str) -> bool + Send + Sync>,
}

/// What a [`Rewriter`] has made of some shaders.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rewritten {
    /// Each shader that could be rewritten, changed or not, and then the included files that
    /// change.
    pub files: Vec<RewrittenFile>,
    /// The warnings, and an error for each shader that is left alone.
    pub report: Report,
}

/// One file of [`Rewritten`].
#[derive(Debug)]
#[non_exhaustive]
pub struct RewrittenFile {
    /// The name of its source, or the one that the includer gave it.
    pub name: String,
    /// Its new text.
    pub text: String,
    /// What makes that of its old text, in order.
    pub edits: Vec<TextEdit>,
}

/// One shader, with a plan for each set of defines.
struct Job<'a> {
    source: Source<'a>,
    plans: Result<Vec<Plan>, Report>,
    /// The names of the files that it is known to read.
    files: HashSet<Arc<str>>,
    /// Those that the new text gives.
    warnings: Report,
}

type Files = BTreeMap<Arc<str>, RewrittenFile>;

impl Rewriter {
    /// A rewriter for `options`.
    ///
    /// # Errors
    /// Those of [`Translator::new`](crate::Translator::new).
    pub fn new(options: Options) -> Result<Self> {
        let passes = ChosenPasses::new(options.clone())?;
        Ok(Self { options, passes, define_sets: Vec::new(), is_editable: Box::new(|_| false) })
    }

    /// Reads each shader with these macros besides [`Options::defines`]. Each call adds one set,
    /// and together they cover several branches of an `#if`.
    #[must_use]
    pub fn with_defines(mut self, defines: Vec<(String, String)>) -> Self {
        self.define_sets.push(defines);
        self
    }

    /// Lets it change the included files whose names `is_editable` accepts. An edit in any other is
    /// an error.
    #[must_use]
    pub fn editing_includes(
        self,
        is_editable: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { is_editable: Box::new(is_editable), ..self }
    }

    /// Rewrites each of `sources` alone. A name stands for one file, so two texts with one name are
    /// an error.
    pub fn rewrite(&mut self, sources: &[Source<'_>]) -> Rewritten {
        self.rewrite_with(sources, |_| Ok(()))
    }

    /// The same, with `transform` applied to each tree before the passes.
    pub fn rewrite_with(
        &mut self,
        sources: &[Source<'_>],
        mut transform: impl FnMut(&mut Shader) -> Result<()>,
    ) -> Rewritten {
        let mut namer = Namer::default();
        let mut jobs =
            Vec::from_iter(sources.iter().map(|&it| self.plan(it, &mut transform, &mut namer)));
        reject_namesakes(&mut jobs);
        // A shader that fails takes back its edits, which may make another fail.
        let mut files = loop {
            let failures = jobs.iter().filter(|job| job.plans.is_err()).count();
            leave_shared_files_alone(&mut jobs);
            let files = edit_files(&mut jobs);
            if jobs.iter().filter(|job| job.plans.is_err()).count() == failures {
                self.check_all(&mut jobs, &files);
            }
            if jobs.iter().filter(|job| job.plans.is_err()).count() == failures {
                break files;
            }
        };
        let mut rewritten = Rewritten { files: Vec::new(), report: Report::default() };
        for Job { source, plans, warnings, .. } in jobs {
            match plans {
                Ok(mut plans) => {
                    rewritten.report.append(plans.swap_remove(0).warnings.and(warnings));
                    rewritten.files.extend(files.remove(source.name));
                }
                Err(errors) => rewritten.report.append(errors.or_code(codes::UNPLACED_EDIT)),
            }
        }
        rewritten.files.extend(files.into_values());
        rewritten
    }

    fn all_defines(&self) -> Vec<Defines> {
        if self.define_sets.is_empty() {
            return vec![self.options.defines.clone()];
        }
        self.define_sets.iter().map(|set| [&self.options.defines[..], set].concat()).collect()
    }

    fn plan<'a>(
        &mut self,
        source: Source<'a>,
        transform: plan::Transform<'_>,
        namer: &mut Namer,
    ) -> Job<'a> {
        let mut job = Job {
            source,
            plans: Ok(Vec::new()),
            files: HashSet::from([source.name.into()]),
            warnings: Report::default(),
        };
        let mut taken = TakenNames::default();
        for defines in self.all_defines() {
            self.passes.set_input(defines, self.options.includer.clone());
            let plan = Plan::new(source, &mut self.passes, transform, (namer, &mut taken));
            match &plan {
                Ok(plan) => job.files.extend(plan.files.iter().map(|it| Arc::clone(&it.name))),
                Err(errors) => job.files.extend(errors.files().cloned()),
            }
            match (plan.and_then(|plan| self.check_editable(plan)), &mut job.plans) {
                (Ok(plan), Ok(plans)) => plans.push(plan),
                (Err(errors), plans @ Ok(_)) => *plans = Err(errors),
                (_, Err(_)) => {}
            }
        }
        job
    }

    fn check_editable(&self, plan: Plan) -> Result<Plan, Report> {
        let is_editable = |file: &SourceFile| {
            file.start == 1
                || file.included_at != Span::NONE
                    && !plan.is_provided(file.included_at)
                    && (self.is_editable)(&file.name)
        };
        let Some((file, ordered)) = plan.edits.iter().find(|(file, _)| !is_editable(file)) else {
            return Ok(plan);
        };
        let span = Span::of(ordered.edit.range.clone()).rebased(file.start);
        let message =
            format!("this edit is in {}, which is not among the files to rewrite", file.name);
        Err(plan.wanted.report(Diagnostic::error(span, message)))
    }

    /// Fails each job whose edited text does not parse to what its passes have made.
    fn check_all(&mut self, jobs: &mut [Job<'_>], files: &Files) {
        let texts =
            files.iter().map(|(name, file)| (Arc::clone(name), file.text.clone())).collect();
        let includer = self
            .options
            .includer
            .clone()
            .map(|inner| Arc::new(EditedIncludes { inner, texts }) as Arc<dyn Includer>);
        for job in jobs {
            let Ok(plans) = &job.plans else { continue };
            let source = Source { text: &files[job.source.name].text, ..job.source };
            let checked = plans.iter().zip(self.all_defines()).try_for_each(|(plan, defines)| {
                self.passes.set_input(defines, includer.clone());
                let found =
                    check(plan, self.passes.parse(source)).map_err(|it| plan.wanted.report(it))?;
                job.warnings = renames::stale_uses(&found, plan.lost_names.clone());
                Ok(())
            });
            if let Err(errors) = checked {
                job.plans = Err(errors);
            }
        }
    }
}

/// The tree of the edited text, if it is the one that `plan` wants.
fn check(plan: &Plan, parsed: Result<Shader, Report>) -> Result<Shader> {
    const SHARED: &str =
        "a macro, or code under `#if`, may need an edit in one use and not in another";
    let found = parsed.map_err(|report| {
        let mut errors = report.iter().filter(|(it, _)| it.severity() == Severity::Error);
        let why = errors.next().map_or("", |(error, _)| error.message());
        let first = plan.edits.first().map_or(Span::of(0..0), |(file, it)| {
            Span::of(it.edit.range.clone()).rebased(file.start)
        });
        Diagnostic::error(first, format!("cannot place the edits from here on, as then {why}"))
    })?;
    compare::compare(&plan.wanted, &found, &|span| plan.is_provided(span)).map_err(|span| {
        let message = "cannot place an edit so that this has the meaning that it should";
        Diagnostic::error(span, message).or_at(Span::of(0..0)).with_note(SHARED)
    })?;
    Ok(found)
}

/// Fails each job whose main file, or a file that it edits, has the name of another text.
fn reject_namesakes(jobs: &mut [Job<'_>]) {
    let mut texts = HashMap::new();
    for job in jobs {
        let plans = job.plans.iter().flatten();
        let mut files = plans.flat_map(|plan| {
            plan.files.iter().take(1).chain(plan.edits.iter().map(|(file, _)| file))
        });
        let namesake = files.find(|file| {
            let text = texts.entry(Arc::clone(&file.name)).or_insert(Arc::clone(&file.text));
            *text != file.text
        });
        if let Some(file) = namesake {
            let message = format!("two different files are called {}", file.name);
            job.plans = Err(Diagnostic::error(Span::NONE, message).into());
        }
    }
}

/// Fails each job that would change a file which a failed one reads.
fn leave_shared_files_alone(jobs: &mut [Job<'_>]) {
    let mut readers = HashMap::new();
    for job in jobs.iter().filter(|job| job.plans.is_err()) {
        readers.extend(job.files.iter().map(|name| (Arc::clone(name), job.source.name)));
    }
    fail_where(jobs, &|name| {
        let reader = readers.get(name)?;
        let message = format!("cannot change {name}, as {reader} reads it and is left alone");
        Some(Diagnostic::error(Span::NONE, message))
    });
}

/// Fails each job that edits a file for whose name there is a `fault`. One without a place in that
/// file gets that of the job's edit.
fn fail_where(jobs: &mut [Job<'_>], fault: &dyn Fn(&str) -> Option<Diagnostic>) {
    for job in jobs {
        let report = job.plans.iter().flatten().find_map(|plan| {
            plan.edits.iter().find_map(|(file, ordered)| {
                let error = fault(&file.name)?.or_at(Span::of(ordered.edit.range.clone()));
                Some(plan.wanted.report(error.rebased(file.start)))
            })
        });
        if let Some(report) = report {
            job.plans = Err(report);
        }
    }
}

/// Each main file and each edited one, after the edits of all jobs. Those that disagree fail.
fn edit_files(jobs: &mut [Job<'_>]) -> Files {
    let mut by_file = BTreeMap::new();
    for plan in jobs.iter().flat_map(|job| job.plans.iter().flatten()) {
        let main = &plan.files[0];
        by_file.entry(Arc::clone(&main.name)).or_insert((Arc::clone(&main.text), Vec::new()));
        for (file, edit) in &plan.edits {
            let entry = by_file
                .entry(Arc::clone(&file.name))
                .or_insert((Arc::clone(&file.text), Vec::new()));
            entry.1.push(edit.clone());
        }
    }
    let mut files = Files::new();
    let mut conflicts = HashMap::new();
    for (name, (old, edits)) in by_file {
        match edit::join(&old, edits) {
            Ok(edits) => {
                let file = RewrittenFile {
                    name: name.to_string(),
                    text: edit::apply(&old, &edits),
                    edits,
                };
                files.insert(name, file);
            }
            Err(range) => drop(conflicts.insert(name, Span::of(range))),
        }
    }
    let message = "cannot place an edit here, as the uses of this text need different ones";
    fail_where(jobs, &|name| conflicts.get(name).map(|&span| Diagnostic::error(span, message)));
    files
}

/// Gives the new text of each file that has one.
struct EditedIncludes {
    inner: Arc<dyn Includer>,
    texts: HashMap<Arc<str>, String>,
}

impl Includer for EditedIncludes {
    fn include(&self, name: &str, is_quoted: bool, from: &str) -> Result<Included, String> {
        let found = self.inner.include(name, is_quoted, from)?;
        let text = self.texts.get(found.name.as_str()).cloned().unwrap_or(found.text);
        Ok(Included { text, ..found })
    }
}
