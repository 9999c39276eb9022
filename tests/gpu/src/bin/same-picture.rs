//! Draws each program of some files on OpenGL as it is and on another API translated, and compares
//! the pictures.
//!
//! `cargo run --package chamfer-gpu -- [TARGET] FILE.jsonl...`. The target is `wgsl`, or else
//! `spirv`, `hlsl` or `msl`. Each line of a file is an object with an `id`, a `vertex` and a
//! `fragment` source, a `spec` and `extensions`. Set
//! `GALLIUM_OVERRIDE_CPU_CAPS=sse4.1`, or Mesa's OpenGL computes `mediump` in 16 bits, which no two
//! spellings of a shader agree on.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use chamfer::{Extension, Options, Source, Spec, Stage, Target, Translator};
use chamfer_gpu::{Orientation, Reference};
use serde_json::Value;

const SAME: &str = "same picture";
const DIFFERENT: &str = "different picture";
const FAILED: &str = "the driver fails on the translation";

fn main() -> std::io::Result<ExitCode> {
    let mut tally = BTreeMap::new();
    let mut arguments = std::env::args().skip(1).peekable();
    let target = arguments.next_if(|it| Target::from_name(it).is_some());
    let target = target.and_then(|it| Target::from_name(&it)).unwrap_or(Target::Wgsl);
    for path in arguments {
        for line in std::fs::read_to_string(path)?.lines() {
            let record: Value = serde_json::from_str(line)?;
            let (verdict, detail) =
                judge(&record, target).map_or_else(|fault| fault, |()| (SAME, String::new()));
            if verdict != SAME {
                println!("{}: {verdict} {detail}", record["id"]);
            }
            *tally.entry(verdict).or_insert(0) += 1;
        }
    }
    tally.iter().for_each(|(verdict, count)| println!("{count:6} {verdict}"));
    let is_right =
        tally.contains_key(SAME) && !tally.contains_key(DIFFERENT) && !tally.contains_key(FAILED);
    Ok(if is_right { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The harnesses panic at a driver's error, and that goes to standard error.
fn attempt<T>(
    verdict: &'static str,
    work: impl FnOnce() -> T,
) -> Result<T, (&'static str, String)> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| (verdict, String::new()))
}

fn judge(record: &Value, target: Target) -> Result<(), (&'static str, String)> {
    let extensions = record["extensions"].as_array().into_iter().flatten();
    let options = Options {
        spec: record["spec"].as_str().and_then(Spec::from_name),
        extensions: extensions.filter_map(|name| Extension::from_name(name.as_str()?)).collect(),
        target,
        ..Options::default()
    };
    let sources = [Stage::Vertex, Stage::Fragment]
        .map(|it| Source::new(it, record[it.name()].as_str().unwrap_or("")));
    let mut translator = Translator::new(options.clone()).unwrap();
    translator.translate(&sources).map_err(|report| ("not translated", report.info_log()))?;
    let reference =
        attempt("OpenGL fails on the original", || Reference::draw(&options, &sources))?;
    let compared = attempt(FAILED, || reference.compare(&options, &sources, Orientation::Flipped))?;
    compared.map_err(|detail| (DIFFERENT, detail))?;
    if reference.drawn.is_empty() {
        Err(("the original draws no steady pixel", String::new()))
    } else {
        Ok(())
    }
}
