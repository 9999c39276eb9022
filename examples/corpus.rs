//! Runs records of a shader corpus, one JSON object a line, through the checks, the interpreter
//! and the analyses.
//!
//! `cargo run --release --example corpus -- verdicts|white|sound|proofs FILE.jsonl...`
//!
//! - `verdicts`: a record is accepted or rejected, as it expects.
//! - `white`: a program that expects `white` must come out white for each of its `rows`, and not
//!   for its `control`.
//! - `sound`: on seeded inputs, each value lies within what each analysis says of it.
//! - `proofs`: counts the clamps and zeroings that are proved needless.

#[path = "../tests/suite/soundness.rs"]
mod soundness;

use std::error::Error;
use std::process::ExitCode;

use chamfer::analysis::run::{Content, Environment, Input, Named, Seeded, run};
use chamfer::analysis::{retain_read_unwritten, retain_unproved_indices};
use chamfer::transforms::normalize::drop_unused;
use chamfer::tree::{Direction, Kind, Op, Shader, Storage, Value};
use chamfer::{Api, Extension, Options, Source, Spec, Stage, Translator};
use serde_json::Value as Json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    let mode = arguments.next().unwrap_or_default();
    let mut right = 0;
    let mut total = 0;
    let mut proofs = Proofs::default();
    for path in arguments {
        for line in std::fs::read_to_string(path)?.lines() {
            let record: Json = serde_json::from_str(line)?;
            let is_drawn = record["expect"] == "white"
                && Stage::ALL[1..4].iter().all(|stage| record[stage.name()].is_null());
            let verdict = match mode.as_str() {
                "verdicts" => check_verdict(&record),
                _ if !is_valid(&record) => continue,
                "white" if !is_drawn => continue,
                "white" => parse(&record).and_then(|shaders| check_white(&record, &shaders)),
                "sound" => parse(&record).and_then(|all| {
                    Ok(all.iter().try_for_each(|it| soundness::check(it).map(drop))?)
                }),
                "proofs" => parse(&record)
                    .and_then(|all| all.into_iter().try_for_each(|it| proofs.count(it))),
                _ => {
                    return Err(
                        "the first argument is `verdicts`, `white`, `sound` or `proofs`".into()
                    );
                }
            };
            total += 1;
            verdict.map_or_else(|error| println!("{}: {error}", record["id"]), |()| right += 1);
        }
    }
    if mode == "proofs" {
        println!("{proofs:?}");
    }
    println!("{right}/{total} right");
    Ok(if right == total && total > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn is_valid(record: &Json) -> bool {
    ["accept", "link", "white"].iter().any(|it| record["expect"] == *it)
}

fn translator_for(record: &Json) -> Result<Translator> {
    let names = record["extensions"].as_array().into_iter().flatten().filter_map(Json::as_str);
    let extensions = names.filter_map(Extension::from_name).collect();
    let spec = record["spec"].as_str().and_then(Spec::from_name);
    let api =
        record["api"].as_str().map(|name| if name == "vulkan" { Api::Vulkan } else { Api::OpenGl });
    Ok(Translator::new(Options { spec, api, extensions, ..Options::default() })?)
}

fn sources(record: &Json) -> Vec<Source<'_>> {
    let text = |key: &str| record[if record["stage"] == key { "source" } else { key }].as_str();
    Stage::ALL
        .into_iter()
        .filter_map(|stage| Some(Source::new(stage, text(stage.name())?)))
        .collect()
}

fn parse(record: &Json) -> Result<Vec<Shader>> {
    let mut translator = translator_for(record)?;
    sources(record).into_iter().map(|source| Ok(translator.parse(source)?)).collect()
}

fn check_verdict(record: &Json) -> Result<()> {
    match (translator_for(record)?.check(&sources(record)), is_valid(record)) {
        (Ok(_), false) => Err("accepted".into()),
        (Err(report), true) => Err(report.info_log().into()),
        _ => Ok(()),
    }
}

fn check_white(record: &Json, shaders: &[Shader]) -> Result<()> {
    for (number, row) in record["rows"].as_array().into_iter().flatten().enumerate() {
        let color = draw(shaders, row)?;
        if !is_white(&color) {
            return Err(format!("row {number} is {color:?}").into());
        }
    }
    match record.get("control") {
        Some(control) if is_white(&draw(shaders, control)?) => {
            Err("white even with a wrong reference value".into())
        }
        _ => Ok(()),
    }
}

fn is_white(color: &[Content]) -> bool {
    color.len() >= 3
        && color[..3].iter().all(|it| matches!(it, Content::Known(Value::Float(it)) if *it > 0.998))
}

/// The attributes are the same at each vertex, so one vertex gives the varyings.
fn draw(shaders: &[Shader], row: &Json) -> Result<Vec<Content>> {
    let mut outputs = Named::new();
    for shader in shaders {
        let inputs = |input: &Input<'_>| match (input.variable.storage, shader.stage()) {
            (Storage::In, Stage::Fragment) => {
                match outputs.get(input.name)?.get(input.component)? {
                    Content::Known(value) => Some(*value),
                    Content::Unwritten | Content::Undefined => None,
                }
            }
            (Storage::In, _) => {
                row["attributes"][input.name]["value"][input.component].as_f64().map(Value::Float)
            }
            _ => row["uniforms"][input.name]["value"][input.component].as_f64().map(Value::Float),
        };
        outputs = run(shader, &Environment::new(&inputs, &Seeded(0)))?.swap_remove(0).outputs;
    }
    Ok(outputs.into_values().next().unwrap_or_default())
}

/// How many are proved needless, and how many there are.
#[derive(Debug, Default)]
struct Proofs {
    clamps: [usize; 2],
    locals: [usize; 2],
    outputs: [usize; 2],
}

impl Proofs {
    fn count(&mut self, mut shader: Shader) -> Result<()> {
        fn tally<T>(counts: &mut [usize; 2], mut all: Vec<T>, retain: impl FnOnce(&mut Vec<T>)) {
            let count = all.len();
            retain(&mut all);
            *counts = [counts[0] + count - all.len(), counts[1] + count];
        }
        drop_unused(&mut shader)?;
        let shader = &shader;
        let indexings = shader
            .find_where(Kind::Index, |node| shader.constant(shader.children(node)[1]).is_none());
        tally(&mut self.clamps, indexings, |all| retain_unproved_indices(shader, all));
        let bare = shader
            .find_where(Kind::Declaration, |node| shader.children(node).is_empty())
            .into_iter();
        let bare = bare.filter_map(|node| {
            if let Op::Declaration(id) = shader.op(node) { Some(id) } else { None }
        });
        let parameters =
            shader.definitions().flat_map(|(function, _)| shader[function].parameters.clone());
        let variables =
            Vec::from_iter(bare.chain(parameters).chain(shader.builtins().map(|(_, id)| id)));
        let of = |storages: &[Storage]| {
            let writable = variables.iter().copied().filter(|&id| !shader[id].is_read_only());
            Vec::from_iter(writable.filter(|&id| storages.contains(&shader[id].storage)))
        };
        let locals = of(&[Storage::Local, Storage::Global, Storage::Parameter(Direction::Out)]);
        tally(&mut self.locals, locals, |all| retain_read_unwritten(shader, all));
        tally(&mut self.outputs, of(&[Storage::Out]), |all| retain_read_unwritten(shader, all));
        Ok(())
    }
}
