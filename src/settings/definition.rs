//! What a row of the table of options says.

use std::ffi::OsStr;
use std::path::Path;

use super::resolve::Draft;
use super::{Error, Files, Result};
use crate::diagnostic::did_you_mean;

/// Applies a value, or says what is wrong with it.
type ApplyText = fn(&mut Draft, &str) -> std::result::Result<(), String>;
type ApplyPath = fn(&mut Draft, &Path, &mut dyn Files) -> Result;

/// One option. It has a long name, a short one, or both.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub long: Option<&'static str>,
    pub short: Option<char>,
    pub heading: &'static str,
    pub help: &'static str,
    /// What stands for the value in help and in errors, such as `FILE`.
    pub value_name: &'static str,
    /// Whether it is an error without `--target`.
    pub needs_target: bool,
    pub kind: Kind,
}

/// The values that an option accepts, with the function that applies each.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// No value.
    Flag(fn(&mut Draft)),
    /// One value. A later one replaces it.
    Value(ApplyText),
    /// One of the names that the first function lists.
    Choice(fn() -> Vec<&'static str>, fn(&mut Draft, &str)),
    /// A value for each use.
    List(ApplyText),
    /// The same, and commas separate several values in one use.
    CommaList(ApplyText),
    /// A `NAME=VALUE` for each use. A table of keys and values can give them too.
    Pairs(ApplyText),
    /// One file or folder. A later one replaces it.
    Path(ApplyPath),
    /// A file or a folder for each use.
    Paths(ApplyPath),
}

impl Kind {
    /// Whether a later use adds to an earlier one, rather than replacing it.
    pub fn is_repeatable(self) -> bool {
        match self {
            Self::Flag(_) | Self::Value(_) | Self::Choice(..) | Self::Path(_) => false,
            Self::List(_) | Self::CommaList(_) | Self::Pairs(_) | Self::Paths(_) => true,
        }
    }

    pub fn is_flag(self) -> bool {
        matches!(self, Self::Flag(_))
    }
}

impl Definition {
    /// Such as `--define`, or `-g` for an option without a long name.
    pub fn spelling(&self) -> String {
        match (self.long, self.short) {
            (Some(long), _) => format!("--{long}"),
            (None, Some(short)) => format!("-{short}"),
            (None, None) => unreachable!("an option has a name"),
        }
    }

    /// Checks a value without applying it or reading a file.
    pub fn check(&self, value: &OsStr) -> Result {
        match self.kind {
            Kind::Path(_) | Kind::Paths(_) => self.path(value).map(drop),
            _ => self.apply(value, &mut Draft::default(), &mut NoFiles),
        }
    }

    pub(super) fn apply(&self, value: &OsStr, draft: &mut Draft, files: &mut dyn Files) -> Result {
        match self.kind {
            Kind::Flag(apply) => apply(draft),
            Kind::Choice(names, apply) => apply(draft, self.choice(value, &names())?),
            Kind::Path(apply) | Kind::Paths(apply) => apply(draft, self.path(value)?, files)?,
            Kind::Value(apply)
            | Kind::List(apply)
            | Kind::CommaList(apply)
            | Kind::Pairs(apply) => {
                let text = self.text(value)?;
                apply(draft, text).map_err(|why| Error::new(self.invalid(value, &why)))?;
            }
        }
        Ok(())
    }

    pub(super) fn missing_value(&self) -> Error {
        let spelling = self.spelling();
        Error::new(format!("`{spelling}` needs a value: `{spelling} {}`", self.value_name))
    }

    pub(super) fn unexpected_value(&self) -> Error {
        Error::new(format!("`{}` accepts no value", self.spelling()))
    }

    fn text<'a>(&self, value: &'a OsStr) -> Result<&'a str> {
        value.to_str().ok_or_else(|| Error::new(self.invalid(value, "it is not UTF-8")))
    }

    fn path<'a>(&self, value: &'a OsStr) -> Result<&'a Path> {
        if value.is_empty() { Err(self.missing_value()) } else { Ok(Path::new(value)) }
    }

    fn choice<'a>(&self, value: &'a OsStr, names: &[&str]) -> Result<&'a str> {
        let name = self.text(value)?;
        if names.contains(&name) {
            return Ok(name);
        }
        let why = format!("the possible values are {}", names.join(", "));
        Err(Error::with_note(self.invalid(value, &why), did_you_mean(name, names.iter().copied())))
    }

    fn invalid(&self, value: &OsStr, why: &str) -> String {
        format!("invalid value `{}` for `{}`: {why}", value.display(), self.spelling())
    }
}

/// For the options that name no file.
struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &Path) -> std::io::Result<String> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}
