//! Translates cases to MSL with a build of chamfer, checks the output, and draws those cases that
//! test themselves. Prints the score.

mod case;
mod translator;

use std::collections::BTreeMap;
use std::error::Error;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::process::ExitCode;
use std::sync::Mutex;

use lexopt::prelude::*;
use regex_lite::Regex;
use serde_json::json;

use case::{Case, Fault};
use translator::Translator;

const USAGE: &str = "usage: metal-draw --translator PROGRAM CASES.jsonl... [OPTION...]
  --flags FLAGS     more arguments for the translator
  --version X.Y     the version of Metal that judges, if not the one in the reflection
  --spirv-cross     take the MSL that SPIRV-Cross makes of the translator's SPIR-V
  --filter REGEX    only the cases whose ids match
  --drawn           only the cases that are drawn
  --sample N        only so many, the same each time
  --failures FILE   list the cases that are not right, as JSON Lines
  --jobs N          judge so many at once";

#[derive(Default)]
struct Arguments {
    translator: Translator,
    paths: Vec<String>,
    filter: Option<Regex>,
    only_drawn: bool,
    sample: Option<usize>,
    failures: Option<String>,
    jobs: Option<usize>,
}

fn main() -> ExitCode {
    parse_arguments().and_then(|arguments| score(&arguments)).unwrap_or_else(|error| {
        eprintln!("{error}\n{USAGE}");
        ExitCode::from(2)
    })
}

fn parse_arguments() -> Result<Arguments, Box<dyn Error>> {
    let mut arguments = Arguments::default();
    let translator = &mut arguments.translator;
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("translator") => translator.program = parser.value()?.string()?,
            Long("flags") => translator.flags = parser.value()?.string()?,
            Long("version") => translator.version = Some(parser.value()?.parse()?),
            Long("spirv-cross") => translator.through_spirv_cross = true,
            Long("filter") => arguments.filter = Some(parser.value()?.parse()?),
            Long("drawn") => arguments.only_drawn = true,
            Long("sample") => arguments.sample = Some(parser.value()?.parse()?),
            Long("failures") => arguments.failures = Some(parser.value()?.string()?),
            Long("jobs") => arguments.jobs = Some(parser.value()?.parse()?),
            Value(path) => arguments.paths.push(path.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if translator.program.is_empty() {
        return Err("no translator is named".into());
    }
    Ok(arguments)
}

fn select(arguments: &Arguments) -> Result<Vec<Case>, Box<dyn Error>> {
    let mut cases = Vec::new();
    for path in &arguments.paths {
        let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
        for line in text.lines() {
            cases.push(Case(serde_json::from_str(line)?));
        }
    }
    cases.retain(|case| case.suits_metal() && (case.is_drawn() || !arguments.only_drawn));
    cases.retain(|case| arguments.filter.as_ref().is_none_or(|filter| filter.is_match(case.id())));
    if let Some(count) = arguments.sample {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        cases.sort_by_cached_key(|case| hasher.hash_one(case.id()));
        cases.truncate(count);
    }
    Ok(cases)
}

fn score(arguments: &Arguments) -> Result<ExitCode, Box<dyn Error>> {
    let cases = select(arguments)?;
    let waiting = Mutex::new(cases.iter());
    let faults = Mutex::new(BTreeMap::new());
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(case) = next() {
            if let Err(fault) = case.judge(&arguments.translator) {
                faults.lock().unwrap().insert(case.id(), fault);
            }
        }
    };
    let jobs = arguments.jobs.unwrap_or(std::thread::available_parallelism()?.get()).max(1);
    std::thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(work))));

    let faults = faults.into_inner().unwrap();
    let mut tally = BTreeMap::new();
    let mut lines = String::new();
    for (id, Fault { kind, detail }) in &faults {
        *tally.entry(kind).or_insert(0) += 1;
        lines += &format!("{}\n", json!({ "id": id, "kind": kind, "detail": detail }));
    }
    if let Some(path) = &arguments.failures {
        std::fs::write(path, lines)?;
    }
    tally.iter().for_each(|(kind, count)| println!("{count:6} {kind}"));
    println!("{}/{} right", cases.len() - faults.len(), cases.len());
    Ok(if faults.is_empty() && !cases.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
