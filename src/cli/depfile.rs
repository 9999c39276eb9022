//! The rule that tells Make or Ninja which files an output was made from.

use std::path::{Path, PathBuf};

use crate::files::failure::{Failure, Result};

/// `targets` are [`word`]s already. An input that does not exist is left out, since Make would want
/// a rule for it.
pub fn rule(targets: &str, inputs: &[PathBuf]) -> Result<String> {
    let mut words = Vec::new();
    for path in inputs {
        if path.exists() {
            words.push(word(path)?);
        }
    }
    Ok(format!("{targets}: {}\n", words.join(" ")))
}

/// `path` as a word of a makefile.
pub fn word(path: &Path) -> Result<String> {
    let Some(text) = path.to_str().filter(|text| !is_syntax(text)) else {
        let message = format!("Make would misread {path:?} in a depfile: rename the file");
        return Err(Failure::call(message));
    };
    let word = text.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    Ok(if cfg!(windows) { word } else { word.replace(':', "\\:") })
}

/// Whether Make would read a part of `path` as a new line, a recipe or an assignment. It shares no
/// escape for these with Ninja.
fn is_syntax(path: &str) -> bool {
    let is_special = |character: char| match character {
        ';' | '|' => true,
        '\\' => !cfg!(windows),
        _ => character.is_control(),
    };
    path.contains(is_special) || is_assignment(path)
}

/// `jobs/os=linux` does not count: it is common, and can set no variable that has a meaning.
fn is_assignment(path: &str) -> bool {
    let Some((variable, _)) = path.split_once('=') else { return false };
    let is_harmless = variable.contains('/') && variable.ends_with(char::is_alphanumeric);
    !is_harmless
}
