//! `chamfer build`.

use std::collections::BTreeSet;
use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::build::{Finished, Request, Totals};
use crate::cli::options::{Reporting, Spelled};
use crate::cli::{Failure, Result, depfile, files};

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
    pub fn run(self, reporting: &Reporting) -> Result {
        loop {
            let (start, mut inputs) = (SystemTime::now(), BTreeSet::new());
            match self.build(reporting, &mut inputs) {
                result if !self.watch => return result,
                Err(failure) => reporting.show_failure(&failure, None),
                Ok(()) => {}
            }
            wait_for_change(&inputs, start);
        }
    }

    fn build(&self, reporting: &Reporting, inputs: &mut BTreeSet<PathBuf>) -> Result {
        let request = Request {
            folder: &self.folder,
            out: &self.out_dir,
            words: &Vec::from_iter(self.options.given().iter().map(|it| it.word())),
            reflects: self.reflect,
            jobs: self.jobs,
        };
        let bar = if reporting.is_for_people() { ProgressBar::no_length() } else { ProgressBar::hidden() };
        bar.set_style(ProgressStyle::with_template("{wide_bar} {pos}/{len}").expect("the template is well formed"));
        let mut broken_files = 0;
        let totals = request.run(inputs, &mut |Finished { total, job, news }| {
            bar.set_length(total);
            bar.inc(1);
            broken_files += usize::from(matches!(news, Some(Err(Failure::Call(_)))));
            match news {
                Some(Ok(warnings)) => bar.suspend(|| reporting.show_for(&warnings, job.as_deref())),
                Some(Err(failure)) => bar.suspend(|| reporting.show_failure(&failure, job.as_deref())),
                None => {}
            }
        });
        bar.finish_and_clear();
        let Totals { built, unchanged, failed } = totals?;
        if reporting.is_for_people() {
            let _ = writeln!(std::io::stderr(), "{built} built, {unchanged} unchanged, {failed} failed");
        }
        match &self.depfile {
            _ if broken_files > 0 => Err(Failure::Call("not every file could be read or written".into())),
            _ if failed > 0 => Err(Failure::Refused(Default::default())),
            Some(path) => {
                let rule = depfile::rule(&depfile::escape(&request.index()), &*inputs);
                files::write_all(&[(path.clone(), rule.as_bytes())])
            }
            None => Ok(()),
        }
    }
}

/// Returns once an input differs from what a build that began at `start` may have read.
///
/// It asks and is not told, since includes lie anywhere, perhaps do not exist yet, and may be on a network.
fn wait_for_change(inputs: &BTreeSet<PathBuf>, start: SystemTime) {
    const PAUSE: Duration = Duration::from_millis(100);
    // The clock that stamps files lags by up to a tick.
    const TICK: Duration = Duration::from_millis(20);
    let stamp = |path: &Path| path.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok();
    let stamps = || inputs.iter().map(|path| stamp(path));
    let (before, during) = (Vec::from_iter(stamps()), start - TICK..=SystemTime::now());
    let mut has_changed = before.iter().flatten().any(|(time, _)| during.contains(time));
    while !has_changed {
        std::thread::sleep(PAUSE);
        has_changed = !stamps().eq(before.iter().copied());
    }
    // An editor may save in several steps.
    std::thread::sleep(TICK);
}
