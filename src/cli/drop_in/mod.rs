//! What the command lines of glslc and glslang share. Each reads its own flags into a [`Request`],
//! which says the same in chamfer's words.

mod limits;
pub mod listing;
mod request;
pub mod shift;

use std::ffi::{OsStr, OsString};
use std::path::Path;

pub use request::{Client, Request};

use crate::Stage;
use crate::files::failure::{Failure, Result};

/// The arguments that have not been read yet.
pub type Arguments = std::iter::Peekable<std::vec::IntoIter<OsString>>;

/// A stage as these tools name it: `vert`, `vertex` or `tesscontrol`.
pub fn stage(name: &str) -> Option<Stage> {
    let by_name = || Stage::ALL.iter().copied().find(|it| it.name().replace('-', "") == name);
    Stage::from_suffix(name).or_else(by_name)
}

/// The error for a flag of `tool` that chamfer does not have, or not with this value.
pub fn unsupported(tool: &str, flag: &str) -> Failure {
    let advice = "`--help` lists what it accepts";
    Failure::call(format!("chamfer does not accept {tool}'s `{flag}`; {advice}"))
}

/// The argument after the flag `name`.
pub fn next_value(name: &str, rest: &mut Arguments) -> Result<OsString> {
    rest.next().ok_or_else(|| Failure::call(format!("`{name}` needs a value")))
}

/// What follows `name` in `flag`, or else the next argument.
pub fn joined_or_next(name: &str, flag: &str, rest: &mut Arguments) -> Result<OsString> {
    match &flag[name.len()..] {
        "" => next_value(name, rest),
        joined => Ok(joined.into()),
    }
}

/// The value of the flag `name`, where it is not a path.
pub fn text<'a>(name: &str, value: &'a OsStr) -> Result<&'a str> {
    value.to_str().ok_or_else(|| Failure::call(format!("the value of `{name}` is not UTF-8")))
}

/// Both tools read a file with this suffix as HLSL.
pub fn reject_hlsl(path: &Path) -> Result {
    if path.extension().is_some_and(|suffix| suffix == "hlsl") {
        return Err(Failure::call(format!("{}: chamfer does not read HLSL", path.display())));
    }
    Ok(())
}
