//! The rule that tells Make or Ninja which files an output was made from.

use std::path::Path;

use super::{Failure, Result};

/// `paths` as words of a makefile.
pub fn words(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<String> {
    Ok(paths.into_iter().map(|path| word(path.as_ref())).collect::<Result<Vec<_>>>()?.join(" "))
}

/// `targets` are [`words`] already. A path with nothing at it is left out, since Make would want a
/// rule for it.
pub fn rule(targets: &str, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<String> {
    Ok(format!("{targets}: {}\n", words(inputs.into_iter().filter(|path| path.as_ref().exists()))?))
}

fn word(path: &Path) -> Result<String> {
    let refused =
        || Failure::call(format!("Make would misread {path:?} in a depfile: rename the file"));
    let text = path.to_str().filter(|text| !is_syntax(text)).ok_or_else(refused)?;
    let word = text.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    Ok(if cfg!(windows) { word } else { word.replace(':', "\\:") })
}

/// Whether Make would take a part of `path` for a line, a recipe or an assignment. It shares no
/// escape for these with Ninja. `jobs/os=linux` is let through: it is common, and can set no
/// variable that has a meaning.
fn is_syntax(path: &str) -> bool {
    let is_harmless =
        |variable: &str| variable.contains('/') && variable.ends_with(char::is_alphanumeric);
    path.contains(|it: char| {
        it.is_control() || matches!(it, ';' | '|') || it == '\\' && !cfg!(windows)
    }) || path.split_once('=').is_some_and(|(variable, _)| !is_harmless(variable))
}
