//! A file of limits: a name and a number on each line, and comments after `#`.

use std::path::Path;

use chamfer::dialect::{Limit, Limits, Spec};

use crate::cli::{Failure, Result, files};

/// The defaults of `spec`, with what the file changes.
pub fn read(path: &Path, spec: Option<Spec>) -> Result<Limits> {
    let text = files::read_text(path).map_err(|error| files::failure("read", path, &error))?;
    let mut limits = Limits::for_spec(spec);
    for (number, line) in (1..).zip(text.lines()) {
        set(&mut limits, line).map_err(|why| Failure::Call(format!("{}:{number}: {why}", path.display())))?;
    }
    Ok(limits)
}

fn set(limits: &mut Limits, line: &str) -> std::result::Result<(), String> {
    let words = line.split('#').next().unwrap_or(line).split([' ', '\t', '=']).filter(|word| !word.is_empty());
    match Vec::from_iter(words)[..] {
        [] => {}
        [name, value] => {
            let limit = Limit::from_name(name).ok_or_else(|| format!("there is no limit {name:?}"))?;
            limits[limit] = value.parse().map_err(|_| format!("{value:?} is not a 32-bit integer"))?;
        }
        _ => return Err("expected a name and a number, such as `MaxDrawBuffers 4`".into()),
    }
    Ok(())
}
