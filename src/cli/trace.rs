//! `--print-after` and `--timings`. Both write to standard error.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::files::show;
use crate::diagnostic::{Report, Result, printable};
use crate::pipeline::{Observer, Phase, Step, Work};
use crate::tree::{Namespace, Shader};
use crate::tree_util::to_glsl;

type Timing = (Phase, &'static str, Duration);

/// What `--print-after` takes for every pass.
pub const EVERY_PASS: &str = "all";

pub struct Trace {
    print_after: Vec<String>,
    /// Each step's phase, name and time in all, in the order in which they first ran.
    timings: Option<Mutex<Vec<Timing>>>,
}

impl Trace {
    pub fn new(print_after: Vec<String>, is_timed: bool) -> Self {
        Self { print_after, timings: is_timed.then(Mutex::default) }
    }

    fn record(&self, step: Step<'_>, time: Duration) {
        let Some(Ok(mut timings)) = self.timings.as_ref().map(Mutex::lock) else { return };
        match timings.iter_mut().find(|(_, name, _)| *name == step.name()) {
            Some((_, _, total)) => *total += time,
            None => timings.push((step.phase(), step.name(), time)),
        }
    }
}

impl Observer for Trace {
    fn observe(
        &self,
        step: Step<'_>,
        shaders: &mut [Shader],
        work: Work<'_>,
    ) -> Result<(), Report> {
        let is_asked = |name: &str| {
            matches!(step, Step::Pass(_)) && self.print_after.iter().any(|it| it == name)
        };
        let is_shown = is_asked(step.name()) || is_asked(EVERY_PASS);
        let before = Vec::from_iter(shaders.iter().filter(|_| is_shown).map(text_of));
        let start = Instant::now();
        let result = work(shaders);
        self.record(step, start.elapsed());
        for (before, shader) in before.iter().zip(&*shaders).filter(|_| result.is_ok()) {
            let file = &printable(&shader.sources.files()[0].name);
            let pass = step.name();
            let after = text_of(shader);
            if *before != after {
                let diff = similar::TextDiff::from_lines(before, &after);
                show(
                    &diff.unified_diff().header(file, &format!("{file} after {pass}")).to_string(),
                );
            } else if is_asked(pass) {
                show(&format!("{pass} leaves the code of {file} as it is\n"));
            }
        }
        result
    }
}

/// The table comes when the last translator is done, so that it sums all the shaders of a run.
impl Drop for Trace {
    fn drop(&mut self) {
        let Some(Ok(timings)) = self.timings.take().map(Mutex::into_inner) else { return };
        let row = |name: &str, time: Duration| {
            format!("{name:34} {:10.1} µs\n", time.as_secs_f64() * 1e6)
        };
        let sum = |steps: &[(Phase, &str, Duration)]| steps.iter().map(|step| step.2).sum();
        for steps in timings.chunk_by(|a, b| a.0 == b.0) {
            let rows = steps.iter().map(|(_, name, time)| row(&format!("  {name}"), *time));
            show(&(row(&steps[0].0.to_string(), sum(steps)) + &String::from_iter(rows)));
        }
        if !timings.is_empty() {
            show(&row("total", sum(&timings)));
        }
    }
}

/// Internal variables share names until a writer parts them. Here each gets its number, which no
/// pass changes.
fn text_of(shader: &Shader) -> String {
    let mut shader = shader.clone();
    for id in shader.variable_ids() {
        if shader[id].namespace == Namespace::Internal && !shader[id].storage.is_interface() {
            shader[id].name =
                shader.names.intern(&format!("{}_{}", &shader[shader[id].name], id.index()));
        }
    }
    to_glsl(&shader, Shader::ROOT) + "\n"
}
