//! The rule that tells Make or Ninja which files an output was made from.

use std::path::Path;

/// `path` as a word of a makefile.
pub fn escape(path: &Path) -> String {
    path.display().to_string().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$")
}

/// `targets` are escaped already. A path with nothing at it is left out, since Make would want a rule for it.
pub fn rule(targets: &str, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let inputs = inputs.into_iter().filter(|path| path.as_ref().exists());
    format!("{targets}:{}\n", String::from_iter(inputs.map(|path| format!(" {}", escape(path.as_ref())))))
}
