//! `--print-after` and `--timings`. By default, both write to standard error.

use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::Translator;
use crate::diagnostic::{Diagnostic, Report, Result, Span, printable};
use crate::pipeline::{Observer, Phase, Step, Work};
use crate::tree::{Namespace, Shader};
use crate::tree_util::to_glsl;

/// The value of `--print-after` that means every pass.
const EVERY_PASS: &str = "all";

/// What a pass has made of a shader, in GLSL.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Change {
    /// The name of the pass.
    pub pass: &'static str,
    /// The name of the shader's source.
    pub file: String,
    /// The code before the pass.
    pub before: String,
    /// The code after it. It is the same only if `--print-after` names this pass.
    pub after: String,
}

/// Is given each [`Change`].
pub type Listener = Box<dyn Fn(Change) + Send + Sync>;

pub struct Trace {
    print_after: Vec<String>,
    listener: Listener,
    /// In the order in which the steps first ran.
    timings: Option<Mutex<Vec<Timing>>>,
}

/// The time that one step has taken, over all shaders.
struct Timing {
    phase: Phase,
    name: &'static str,
    time: Duration,
}

/// Checks that the passes to print are ones that `translator` runs.
pub fn check_passes(print_after: &[String], translator: &Translator) -> Result<()> {
    for name in print_after {
        if name != EVERY_PASS && !translator.is_on(name)? {
            let message = format!("the pass `{name}` is off, so there is nothing to print");
            let advice = format!("`--enable {name}` turns it on");
            return Err(Diagnostic::error(Span::NONE, message).with_note(advice));
        }
    }
    Ok(())
}

impl Trace {
    pub fn new(print_after: Vec<String>, shows_timings: bool, listener: Listener) -> Self {
        Self { print_after, listener, timings: shows_timings.then(Mutex::default) }
    }

    fn names(&self, pass: &str) -> bool {
        self.print_after.iter().any(|name| name == pass)
    }

    fn record(&self, step: Step<'_>, time: Duration) {
        let Some(Ok(mut timings)) = self.timings.as_ref().map(Mutex::lock) else { return };
        match timings.iter_mut().find(|timing| timing.name == step.name()) {
            Some(timing) => timing.time += time,
            None => timings.push(Timing { phase: step.phase(), name: step.name(), time }),
        }
    }

    fn show_change(&self, pass: &'static str, before: String, shader: &Shader) {
        let after = text_of(shader);
        if before != after || self.names(pass) {
            let file = shader.sources.files()[0].name.to_string();
            (self.listener)(Change { pass, file, before, after });
        }
    }
}

pub fn print_change(Change { pass, file, before, after }: Change) {
    let file = printable(&file);
    if before == after {
        show(&format!("{pass} leaves the code of {file} as it is\n"));
    } else {
        show(&describe_change(&file, pass, &before, &after));
    }
}

impl Observer for Trace {
    fn observe(
        &self,
        step: Step<'_>,
        shaders: &mut [Shader],
        work: Work<'_>,
    ) -> Result<(), Report> {
        let is_printed =
            matches!(step, Step::Pass(_)) && (self.names(step.name()) || self.names(EVERY_PASS));
        let texts_before: Vec<String> =
            if is_printed { shaders.iter().map(text_of).collect() } else { Vec::new() };

        // WebAssembly has no clock.
        let start = self.timings.is_some().then(Instant::now);
        let result = work(shaders);
        if let Some(start) = start {
            self.record(step, start.elapsed());
        }
        result?;

        for (before, shader) in texts_before.into_iter().zip(&*shaders) {
            self.show_change(step.name(), before, shader);
        }
        Ok(())
    }
}

/// The table is shown when the last translator is done, so that it sums all the shaders of a run.
impl Drop for Trace {
    fn drop(&mut self) {
        let Some(Ok(timings)) = self.timings.take().map(Mutex::into_inner) else { return };
        if timings.is_empty() {
            return;
        }
        let mut table = String::new();
        for steps in timings.chunk_by(|a, b| a.phase == b.phase) {
            table += &row(&steps[0].phase.to_string(), total(steps));
            for step in steps {
                table += &row(&format!("  {}", step.name), step.time);
            }
        }
        table += &row("total", total(&timings));
        show(&table);
    }
}

fn total(timings: &[Timing]) -> Duration {
    timings.iter().map(|timing| timing.time).sum()
}

fn row(name: &str, time: Duration) -> String {
    format!("{name:34} {:10.1} µs\n", time.as_secs_f64() * 1e6)
}

#[cfg(feature = "cli")]
fn describe_change(file: &str, pass: &str, before: &str, after: &str) -> String {
    let diff = similar::TextDiff::from_lines(before, after);
    diff.unified_diff().header(file, &format!("{file} after {pass}")).to_string()
}

/// Only the command depends on a crate for diffs, so a library shows both texts whole.
#[cfg(not(feature = "cli"))]
fn describe_change(file: &str, pass: &str, before: &str, after: &str) -> String {
    format!("--- {file}\n{before}+++ {file} after {pass}\n{after}")
}

/// Internal variables share names until a writer renames them. Here each gets its number, which no
/// pass changes.
fn text_of(shader: &Shader) -> String {
    let mut shader = shader.clone();
    for id in shader.variable_ids() {
        let variable = &shader[id];
        if variable.namespace == Namespace::Internal && !variable.storage.is_interface() {
            let numbered = format!("{}_{}", &shader[variable.name], id.index());
            shader[id].name = shader.names.intern(&numbered);
        }
    }
    to_glsl(&shader, Shader::ROOT) + "\n"
}

/// If standard error cannot be written, there is nowhere to say so.
fn show(text: &str) {
    let lines: Vec<String> = text.split('\n').map(printable).collect();
    let _ = std::io::stderr().write_all(lines.join("\n").as_bytes());
}
