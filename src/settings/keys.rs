//! Settings as keys and values, as in a manifest.

use std::ffi::OsStr;

use super::{Definition, Error, Kind, OPTIONS, Result, Settings};
use crate::diagnostic::did_you_mean;

/// The value of a key in a format such as TOML or JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Gives a flag, or takes an option back. In a list or a table, `true` is 1 and `false` is left
    /// out.
    Boolean(bool),
    /// A string or a number. It replaces the option's earlier values.
    Text(String),
    /// Each item is one more use of the option.
    List(Vec<Value>),
    /// Each entry is one more use of the option, as `NAME=VALUE`.
    Table(Vec<(String, Value)>),
}

impl Value {
    /// Its text as an item under `key`.
    pub(crate) fn into_item(self, key: &str) -> Result<Option<String>> {
        match self {
            Self::Boolean(true) => Ok(Some("1".into())),
            Self::Boolean(false) => Ok(None),
            Self::Text(text) => Ok(Some(text)),
            Self::List(_) | Self::Table(_) => {
                Err(Error::new(format!("`{key}` accepts strings, numbers and booleans")))
            }
        }
    }
}

impl Settings {
    /// Gives `value` to the option whose long name or letter is `key`. The text of a value is
    /// checked when the settings are [resolved](Self::resolve), since a later one may replace it.
    ///
    /// # Errors
    /// If there is no such option, or it does not accept a value of this shape.
    pub fn set(&mut self, key: &str, value: Value) -> Result {
        let row = find_row(key)?;
        let option = &OPTIONS[row];
        match value {
            Value::Boolean(false) => self.remove(row),
            Value::Boolean(true) if option.kind.is_flag() => self.push(row, OsStr::new("")),
            Value::Boolean(true) => return Err(option.missing_value()),
            _ if option.kind.is_flag() => return Err(option.unexpected_value()),
            Value::Text(text) => {
                self.remove(row);
                self.push(row, text.as_ref());
            }
            Value::List(items) => {
                for item in items {
                    if let Some(text) = item.into_item(key)? {
                        self.push(row, text.as_ref());
                    }
                }
            }
            Value::Table(_) if !matches!(option.kind, Kind::Pairs(_)) => {
                return Err(Error::new(format!("`{key}` does not accept a table")));
            }
            Value::Table(entries) => {
                for (name, item) in entries {
                    if let Some(text) = item.into_item(key)? {
                        self.push(row, format!("{name}={text}").as_ref());
                    }
                }
            }
        }
        Ok(())
    }
}

fn find_row(key: &str) -> Result<usize> {
    let has_name = |option: &Definition| {
        option.long == Some(key) || option.short.is_some_and(|letter| key.chars().eq([letter]))
    };
    OPTIONS.iter().position(has_name).ok_or_else(|| {
        let suggestion = did_you_mean(key, OPTIONS.iter().filter_map(|option| option.long));
        Error::with_note(format!("there is no option `{key}`"), suggestion)
    })
}
