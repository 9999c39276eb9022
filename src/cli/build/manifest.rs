//! `chamfer.toml`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

use crate::cli::options::Given;
use crate::cli::{Failure, Result, files};
use crate::diagnostic::{Diagnostic, Report, Span};

pub const NAME: &str = "chamfer.toml";
/// It rises when a key goes away or changes its meaning.
const FORMAT: i64 = 1;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Manifest {
    /// It is checked before the rest is read.
    format: i64,
    pub options: Table,
    pub targets: BTreeMap<String, Table>,
    pub programs: BTreeMap<String, Program>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    pub stages: Vec<PathBuf>,
    /// The targets that it is for, if not all.
    pub targets: Option<Vec<String>>,
    #[serde(default)]
    pub options: Table,
    #[serde(default)]
    permutations: BTreeMap<String, Vec<Value>>,
}

/// A macro, and each value that it takes, in order. `None` leaves it undefined.
pub type Axis = (String, Vec<Option<String>>);

impl Manifest {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(None);
        }
        files::require_regular(path).map_err(|error| Failure::cannot("read", path, &error))?;
        let text = files::read_settings(path)?;
        let fault = |range: Option<Range<usize>>, why: &str| {
            let error = Diagnostic::error(Span::of(range.unwrap_or_default()), why);
            Failure::Call(Report::about(&path.to_string_lossy(), &text, error))
        };
        let malformed = |error: toml::de::Error| fault(error.span(), error.message());
        match text.parse::<Table>().map_err(malformed)?.get("format") {
            Some(Value::Integer(FORMAT)) => toml::from_str(&text).map(Some).map_err(malformed),
            Some(_) => {
                Err(fault(None, &format!("this version of chamfer reads only `format = {FORMAT}`")))
            }
            None => Err(fault(None, &format!("a manifest must start with `format = {FORMAT}`"))),
        }
    }
}

impl Program {
    pub fn axes(&self) -> Result<Vec<Axis>> {
        let axis = |(name, values): (&String, &Vec<Value>)| {
            if values.is_empty() {
                return Err(Failure::call(format!("the permutations of `{name}` have no value")));
            }
            let mut values =
                values.iter().map(|it| scalar(name, it)).collect::<Result<Vec<_>>>()?;
            values.sort();
            values.dedup();
            Ok((name.clone(), values))
        };
        self.permutations.iter().map(axis).collect()
    }
}

/// `true` is 1, and `false` is nothing.
fn scalar(key: &str, value: &Value) -> Result<Option<String>> {
    match value {
        Value::Boolean(is_set) => Ok(is_set.then(|| "1".into())),
        Value::String(text) => Ok(Some(text.clone())),
        Value::Integer(number) => Ok(Some(number.to_string())),
        Value::Float(number) => Ok(Some(format!("{number:?}"))),
        _ => Err(Failure::call(format!("`{key}` takes strings, numbers and booleans"))),
    }
}

/// The words for `layers` of options, whose paths start at `folder`. A later layer adds to lists,
/// and replaces the rest.
pub fn words(layers: &[&Table], folder: &Path) -> Result<Vec<OsString>> {
    let mut options: BTreeMap<String, Vec<Given>> = BTreeMap::new();
    for (key, value) in layers.iter().copied().flatten() {
        let option = Given::named(key)
            .ok_or_else(|| Failure::call(format!("there is no option `{key}`")))?;
        let uses = options.entry(option.id().into()).or_default();
        match value {
            Value::Boolean(is_set) => *uses = Vec::from_iter(is_set.then_some(option)),
            Value::Array(values) => {
                for value in values {
                    uses.extend(scalar(key, value)?.map(|text| option.with(text)));
                }
            }
            Value::Table(pairs) => {
                for (name, value) in pairs {
                    uses.extend(
                        scalar(key, value)?.map(|text| option.with(format!("{name}={text}"))),
                    );
                }
            }
            _ => *uses = Vec::from_iter(scalar(key, value)?.map(|text| option.with(text))),
        }
    }
    let word = |given: &Given| {
        given.path().map_or(given.word(), |path| given.with(folder.join(path)).word())
    };
    Ok(options.values().flatten().map(word).collect())
}
