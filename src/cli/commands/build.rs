//! `chamfer build`.

use std::num::NonZero;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::build::{Dependencies, News, Request, Totals};
use crate::cli::options::{Reporting, Spelled};
use crate::cli::watch::Watcher;
use crate::cli::{Failure, Guard, Result, depfile, files};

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
    /// Write what `index.jsonl` depends on into this file, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Stay, and build again after each change
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    options: Spelled,
}

impl Build {
    pub fn run(self, reporting: &Reporting, guard: &Guard) -> Result {
        let request = Request {
            folder: &self.folder,
            out: &self.out_dir,
            words: &Vec::from_iter(self.options.given().iter().map(|it| it.word())),
            reflects: self.reflect,
            jobs: self.jobs,
            guard,
        };
        let mut watcher = Watcher::new();
        loop {
            let mut dependencies = Dependencies::default();
            match self.build(&request, reporting, &mut dependencies) {
                result if !self.watch => return result,
                Err(failure) => reporting.show(failure.report()),
                Ok(()) => {}
            }
            watcher.wait(&dependencies, || request.finds_more_than(&dependencies));
        }
    }

    fn build(
        &self,
        request: &Request<'_>,
        reporting: &Reporting,
        dependencies: &mut Dependencies,
    ) -> Result {
        let bar = if reporting.is_for_people() {
            ProgressBar::no_length()
        } else {
            ProgressBar::hidden()
        };
        bar.set_style(
            ProgressStyle::with_template("{wide_bar} {pos}/{len}")
                .expect("the template is well formed"),
        );
        let totals = request.run(dependencies, &mut |total, news| {
            if !bar.is_hidden() {
                bar.set_length(total);
                bar.inc(1);
            }
            if let Some(News { report, job, .. }) = news {
                bar.suspend(|| reporting.show_for(&report, job.as_deref()));
            }
        });
        bar.finish_and_clear();
        let Totals { built, unchanged, refused, broken } = totals?;
        if reporting.is_for_people() {
            files::show(&format!(
                "{built} built, {unchanged} unchanged, {} failed\n",
                refused + broken
            ));
        }
        match &self.depfile {
            _ if broken > 0 => Err(Failure::call("not every file could be read or written")),
            _ if refused > 0 => Err(Failure::Refused(Default::default())),
            Some(path) => {
                let rule =
                    depfile::rule(&depfile::words([request.index()])?, dependencies.paths())?;
                request.check_is_no_output(path)?;
                let mut guard = request.guard.clone();
                guard.protect(&dependencies.files);
                guard.write_all(&[(path.clone(), rule)])
            }
            None => Ok(()),
        }
    }
}
