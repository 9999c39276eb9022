//! The shaders to time: the valid ones in files of JSON records, or the project's examples.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use chamfer::back::spirv::Environment;
use chamfer::dialect::{Api, Extension, Extensions, Spec, Stage};

/// The options that a shader needs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Dialect {
    pub spec: Option<Spec>,
    pub api: Option<Api>,
    pub environment: Option<Environment>,
    pub extensions: Extensions,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Case {
    pub stage: Stage,
    pub text: String,
    pub dialect: Dialect,
    /// Its place among the dialects that [`load`] returns.
    pub dialect_index: usize,
}

/// One shader, with `stage` and `source`, or a program with a key for each stage.
#[derive(serde::Deserialize)]
struct Record {
    spec: Option<String>,
    api: Option<String>,
    env: Option<String>,
    #[serde(default)]
    extensions: Vec<String>,
    expect: String,
    stage: Option<String>,
    source: Option<String>,
    #[serde(flatten)]
    rest: HashMap<String, serde_json::Value>,
}

/// Each distinct shader once, and each distinct dialect.
pub fn load(files: &[String]) -> Result<(Vec<Case>, Vec<Dialect>), String> {
    let mut found = if files.is_empty() { examples()? } else { Vec::new() };
    for file in files {
        for (number, line) in (1..).zip(read(file.as_ref())?.lines()) {
            let record = serde_json::from_str(line).map_err(|error| error.to_string());
            found.extend(
                record.and_then(shaders_of).map_err(|why| format!("{file}:{number}: {why}"))?,
            );
        }
    }
    let mut dialects = Vec::new();
    let mut seen = HashSet::new();
    let cases = found.into_iter().map(|(stage, text, dialect)| {
        let dialect_index =
            dialects.iter().position(|other| *other == dialect).unwrap_or_else(|| {
                dialects.push(dialect);
                dialects.len() - 1
            });
        Case { stage, text, dialect, dialect_index }
    });
    Ok((cases.filter(|case| seen.insert(case.clone())).collect(), dialects))
}

fn read(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))
}

fn spec(name: &str) -> Result<Spec, String> {
    Spec::from_name(name).ok_or(format!("unknown spec `{name}`"))
}

fn api(name: &str) -> Result<Api, String> {
    match name {
        "opengl" => Ok(Api::OpenGl),
        "vulkan" => Ok(Api::Vulkan),
        _ => Err(format!("unknown API `{name}`")),
    }
}

fn environment(name: &str) -> Result<Environment, String> {
    let found = Environment::ALL.iter().copied().find(|it| it.name() == name);
    found.ok_or(format!("unknown environment `{name}`"))
}

fn shaders_of(record: Record) -> Result<Vec<(Stage, String, Dialect)>, String> {
    if !["accept", "link", "white"].contains(&record.expect.as_str()) {
        return Ok(Vec::new());
    }
    let extensions =
        record.extensions.iter().filter_map(|name| Extension::from_name(name)).collect();
    let dialect = Dialect {
        spec: record.spec.as_deref().map(spec).transpose()?,
        api: record.api.as_deref().map(api).transpose()?,
        environment: record.env.as_deref().map(environment).transpose()?,
        extensions,
    };
    let text = |stage: Stage| match record.stage.as_deref() {
        Some(name) => record.source.as_deref().filter(|_| name == stage.name()),
        None => record.rest.get(stage.name())?.as_str(),
    };
    Ok(Stage::ALL
        .into_iter()
        .filter_map(|stage| Some((stage, text(stage)?.to_owned(), dialect)))
        .collect())
}

/// `shaders/examples/SPEC/NAME.STAGE`.
fn examples() -> Result<Vec<(Stage, String, Dialect)>, String> {
    let list = |folder: &Path| {
        let entries = folder
            .read_dir()
            .map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
        let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
        paths.sort();
        Ok::<_, String>(paths)
    };
    let mut found = Vec::new();
    for folder in list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders/examples"))? {
        let spec = spec(&folder.file_name().unwrap_or_default().to_string_lossy())?;
        for path in list(&folder)? {
            let stage = path.extension().and_then(|suffix| Stage::from_suffix(suffix.to_str()?));
            let stage = stage.ok_or_else(|| format!("{} names no stage", path.display()))?;
            found.push((stage, read(&path)?, Dialect { spec: Some(spec), ..Dialect::default() }));
        }
    }
    Ok(found)
}
