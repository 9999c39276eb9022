//! `chamfer build`.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use crate::Report;
use crate::build::{Dependencies, JobDiagnostics, Language, Request, Totals};
use crate::cli::depfile;
use crate::cli::options::SharedOptions;
use crate::cli::reporting::{Reporting, show_text};
use crate::cli::watch::Watcher;
use crate::files::failure::{Failure, Result};
use crate::files::writing::{Guard, OutputFile};

#[derive(clap::Args)]
pub struct Build {
    /// The folder of shaders. A `chamfer.toml` in it names programs, targets and permutations
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where the outputs and `index.jsonl` go
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// How many threads work [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Write each shader's reflection too. With a manifest, it always is
    #[arg(long)]
    reflect: bool,
    /// Write the code, the bindings and a struct for each block into this file, as Rust
    #[arg(long, value_name = "FILE")]
    rust: Option<PathBuf>,
    /// Derive bytemuck's `Pod` and `Zeroable` for the structs of `--rust`
    #[arg(long, requires = "rust")]
    bytemuck: bool,
    /// Write the code, the bindings and a struct for each block into this file, for C and C++
    #[arg(long, value_name = "FILE")]
    c_header: Option<PathBuf>,
    /// Write what `index.jsonl` depends on into this file, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Stay, and build again after each change
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    options: SharedOptions,
}

impl Build {
    pub fn run(self, reporting: &Reporting, guard: &Guard) -> Result {
        let request = Request {
            folder: &self.folder,
            out: &self.out_dir,
            settings: &self.options.settings,
            reflects: self.reflect || !self.hosts().is_empty(),
            threads: self.jobs,
            guard,
        };
        if !self.watch {
            return self.build(&request, reporting, &mut Dependencies::default());
        }
        let mut watcher = Watcher::new();
        loop {
            let mut dependencies = Dependencies::default();
            if let Err(failure) = self.build(&request, reporting, &mut dependencies) {
                reporting.show(failure.report());
            }
            watcher.wait(&dependencies, || request.finds_other_than(&dependencies));
        }
    }

    fn build(
        &self,
        request: &Request<'_>,
        reporting: &Reporting,
        dependencies: &mut Dependencies,
    ) -> Result {
        let Totals { built, unchanged, rejected, broken } =
            run_with_progress(request, reporting, dependencies)?;
        if reporting.is_for_people() {
            let failed = rejected + broken;
            show_text(&format!("{built} built, {unchanged} unchanged, {failed} failed\n"));
        }
        if broken > 0 {
            return Err(Failure::call("not every file could be read or written"));
        }
        if rejected > 0 {
            // The diagnostics have been shown already.
            return Err(Failure::Rejected(Report::default()));
        }
        let mut files = request.host_files(&self.hosts(), dependencies)?;
        if let Some(path) = &self.depfile {
            files.push(depfile(path, request, dependencies)?);
        }
        if files.is_empty() { Ok(()) } else { request.guard_for(dependencies).write_all(&files) }
    }

    /// The files that are wanted for hosts.
    fn hosts(&self) -> Vec<(&Path, Language)> {
        let rust = Language::Rust { derives_bytemuck: self.bytemuck };
        let all = [(&self.rust, rust), (&self.c_header, Language::C)];
        all.into_iter().filter_map(|(path, language)| Some((path.as_deref()?, language))).collect()
    }
}

fn run_with_progress(
    request: &Request<'_>,
    reporting: &Reporting,
    dependencies: &mut Dependencies,
) -> Result<Totals> {
    let bar =
        if reporting.is_for_people() { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}");
    bar.set_style(style.expect("the template is well formed"));
    let totals = request.run(dependencies, &mut |job_count, diagnostics| {
        if !bar.is_hidden() {
            bar.set_length(job_count);
            bar.inc(1);
        }
        if let Some(JobDiagnostics { report, job, .. }) = diagnostics {
            bar.suspend(|| reporting.show_for(&report, job.as_deref()));
        }
    });
    bar.finish_and_clear();
    totals
}

fn depfile(
    path: &Path,
    request: &Request<'_>,
    dependencies: &Dependencies,
) -> Result<OutputFile<'static>> {
    let rule = depfile::rule(&depfile::word(&request.index())?, &dependencies.paths())?;
    request.check_is_no_output(path)?;
    Ok(OutputFile::text(path.into(), rule))
}
