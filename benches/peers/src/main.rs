//! Times chamfer beside another translator: one process, one thread, source text to output.

mod angle;
mod glslang;
mod memory;
mod naga;
mod shaders;
mod spirv_cross;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use chamfer::back::spirv;
use chamfer::dialect::Spec;
use chamfer::{Options, Source, Target, Translator};

use shaders::{Case, Dialect};

const USAGE: &str = "usage: peers PEER TASK [--alone ROUNDS] [FILE.jsonl...]

  angle essl|glsl|check, glslang spirv|check, naga wgsl|spirv, spirv-cross hlsl|msl
  --alone ROUNDS   run only chamfer, that many times over the shaders that it accepts:
                   for a profiler";

const ROUNDS: usize = 7;

/// Compiles one shader to the end, and returns whether it was accepted. It may keep state, but no
/// result.
type Compile = Box<dyn FnMut(&Case) -> bool>;

/// Another compiler, and how chamfer is set up to do the same work.
struct Peer {
    compile: Compile,
    options: fn(&Dialect) -> Options,
}

fn main() -> ExitCode {
    match run(&Vec::from_iter(std::env::args().skip(1))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &[String]) -> Result<(), String> {
    let [name, task, rest @ ..] = arguments else { return Err(USAGE.into()) };
    let (alone, files) = match rest {
        [switch, rounds, files @ ..] if switch == "--alone" => {
            (Some(rounds.parse().map_err(|_| USAGE)?), files)
        }
        files => (None, files),
    };
    let peer = match name.as_str() {
        "angle" => angle::peer(task),
        "glslang" => glslang::peer(task),
        "naga" => naga::peer(task),
        "spirv-cross" => spirv_cross::peer(task),
        _ => None,
    };
    let Peer { compile: mut theirs, options } = peer.ok_or(USAGE)?;
    let target = (task != "check").then(|| Target::from_name(task).ok_or(USAGE)).transpose()?;
    let (cases, dialects) = shaders::load(files)?;
    let mut ours = chamfer(&dialects, target, options)?;
    let (accepted, our_memory) =
        memory::peak_of(|| Vec::from_iter(cases.iter().filter(|case| ours(case))))?;
    if let Some(rounds) = alone {
        let passed = profiled(&mut ours, &accepted, rounds);
        println!(
            "{passed} runs over {} bytes a round",
            accepted.iter().map(|case| case.text.len()).sum::<usize>()
        );
        return Ok(());
    }
    let (peer_count, their_memory) =
        memory::peak_of(|| cases.iter().filter(|case| theirs(case)).count())?;
    let shared = Vec::from_iter(accepted.iter().copied().filter(|case| theirs(case)));
    println!(
        "{} valid shaders: chamfer accepts {}, {name} {peer_count}, both {}",
        cases.len(),
        accepted.len(),
        shared.len()
    );
    if shared.is_empty() {
        return Err("there is nothing to compare".into());
    }
    let [our_times, their_times] = measure([&mut ours, &mut theirs], &shared);
    let bytes = shared.iter().map(|case| case.text.len()).sum();
    let our_total = summarize("chamfer", our_times, bytes);
    let their_total = summarize(name, their_times, bytes);
    println!("peak memory: chamfer {our_memory}, {name} {their_memory}");
    println!("{name}'s time over chamfer's: {:.1}x", their_total / our_total);
    Ok(())
}

/// A translator for each dialect, reused from shader to shader.
fn chamfer(
    dialects: &[Dialect],
    target: Option<Target>,
    options: fn(&Dialect) -> Options,
) -> Result<Compile, String> {
    let translator = |dialect| {
        let options = options(dialect);
        Translator::new(Options { target: target.unwrap_or(options.target), ..options })
            .map_err(|it| it.to_string())
    };
    let mut translators = dialects.iter().map(translator).collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(move |case| {
        let translator = &mut translators[case.dialect_index];
        let sources = [Source::new(case.stage, &case.text)];
        match target {
            Some(_) => black_box(translator.translate(&sources)).is_ok(),
            None => black_box(translator.check(&sources)).is_ok(),
        }
    }))
}

/// The options that a record states.
fn stated(dialect: &Dialect) -> Options {
    Options {
        spec: dialect.spec,
        api: dialect.api,
        extensions: dialect.extensions,
        spirv: spirv::Options { environment: dialect.environment, ..Default::default() },
        ..Options::default()
    }
}

/// The same for a peer that knows no WebGL, and so does not harden.
fn unhardened(dialect: &Dialect) -> Options {
    Options {
        spec: dialect.spec.map(|spec| if spec.is_webgl() { Spec::Gles } else { spec }),
        ..stated(dialect)
    }
}

/// `valgrind --tool=callgrind --toggle-collect=peers::profiled` counts only this.
#[inline(never)]
fn profiled(compile: &mut Compile, cases: &[&Case], rounds: usize) -> usize {
    (0..rounds).map(|_| cases.iter().filter(|case| compile(case)).count()).sum()
}

/// The best time of each side on each shader. The sides take turns, a whole round each.
fn measure(mut sides: [&mut Compile; 2], cases: &[&Case]) -> [Vec<Duration>; 2] {
    let mut best = [(); 2].map(|()| vec![Duration::MAX; cases.len()]);
    for _ in 0..ROUNDS {
        for (compile, best) in sides.iter_mut().zip(&mut best) {
            for (case, best) in cases.iter().zip(best) {
                *best = time_of(|| compile(black_box(case))).min(*best);
            }
        }
    }
    best
}

/// The lesser of two readings. The clock on the wall counts other processes, which mostly interrupt
/// the slower side. The thread's clock counts the system calls that read it.
fn time_of(work: impl FnOnce() -> bool) -> Duration {
    let thread_start = thread_time();
    let start = Instant::now();
    black_box(work());
    start.elapsed().min(thread_time() - thread_start)
}

fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    assert_eq!(status, 0, "the thread has a clock");
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Prints a side's line, and returns its total time in seconds.
fn summarize(name: &str, mut times: Vec<Duration>, bytes: usize) -> f64 {
    times.sort();
    let total = times.iter().sum::<Duration>().as_secs_f64();
    let median = times[times.len() / 2].as_secs_f64();
    println!("{name:11} {:8.1} MB/s, median {:8.1} µs", bytes as f64 / total / 1e6, median * 1e6);
    total
}
