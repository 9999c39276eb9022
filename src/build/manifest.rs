//! `chamfer.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Table;

use super::job::Axis;
use crate::diagnostic::{Diagnostic, Report, Span};
use crate::files::failure::{Failure, Result};
use crate::files::reading::{read_plain_text, require_regular};
use crate::settings::{Settings, Value};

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
    permutations: BTreeMap<String, Vec<toml::Value>>,
}

impl Manifest {
    /// The manifest at `path`, if there is a file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(None);
        }
        require_regular(path).map_err(|error| Failure::cannot("read", path, &error))?;
        let text = read_plain_text(path)?;
        let fault = |range: Option<Range<usize>>, why: &str| {
            let error = Diagnostic::error(Span::of(range.unwrap_or_default()), why);
            Failure::Call(Report::about(&path.to_string_lossy(), &text, error))
        };
        let malformed = |error: toml::de::Error| fault(error.span(), error.message());
        let table: Table = text.parse().map_err(malformed)?;
        let why = match table.get("format") {
            Some(toml::Value::Integer(FORMAT)) => {
                return toml::from_str(&text).map(Some).map_err(malformed);
            }
            Some(_) => format!("this version of chamfer reads only `format = {FORMAT}`"),
            None => format!("a manifest must start with `format = {FORMAT}`"),
        };
        Err(fault(None, &why))
    }
}

impl Program {
    /// The macros of its permutations, sorted by name.
    pub fn axes(&self) -> Result<Vec<Axis>> {
        let mut axes = Vec::new();
        for (name, listed) in &self.permutations {
            if listed.is_empty() {
                return Err(Failure::call(format!("the permutations of `{name}` have no value")));
            }
            let mut values = Vec::new();
            for value in listed {
                values.push(convert(name, value)?.into_item(name)?);
            }
            tiny_sort::unstable::sort(&mut values);
            values.dedup();
            axes.push(Axis { name: name.clone(), values });
        }
        Ok(axes)
    }
}

/// The settings of `layers` of options, whose paths start at `folder`. A later layer adds to lists,
/// and replaces the rest.
pub fn settings(layers: &[&Table], folder: &Path) -> Result<Settings> {
    let mut settings = Settings::default();
    for &layer in layers {
        for (key, value) in layer {
            settings.set(key, convert(key, value)?)?;
        }
    }
    settings.map_paths(&|path| folder.join(path));
    Ok(settings)
}

fn convert(key: &str, value: &toml::Value) -> Result<Value> {
    Ok(match value {
        toml::Value::Boolean(is_set) => Value::Boolean(*is_set),
        toml::Value::String(text) => Value::Text(text.clone()),
        toml::Value::Integer(number) => Value::Text(number.to_string()),
        // `Debug` keeps the point of `2.0`, which makes it a float in GLSL too.
        toml::Value::Float(number) => Value::Text(format!("{number:?}")),
        toml::Value::Array(array) => {
            let mut items = Vec::new();
            for item in array {
                items.push(convert(key, item)?);
            }
            Value::List(items)
        }
        toml::Value::Table(table) => {
            let mut entries = Vec::new();
            for (name, item) in table {
                entries.push((name.clone(), convert(key, item)?));
            }
            Value::Table(entries)
        }
        toml::Value::Datetime(_) => {
            return Err(Failure::call(format!("`{key}` does not accept a date")));
        }
    })
}
