//! A file of limits: a name and a number on each line, and comments after `#`.

use std::path::Path;

use chamfer::dialect::{Limit, Limits, Spec};

use crate::cli::{Failure, Result, files};

/// The defaults of `spec`, with what the file changes.
pub fn read(path: &Path, spec: Option<Spec>) -> Result<Limits> {
    let text = files::read_text(path).map_err(|error| files::failure("read", path, &error))?;
    let mut limits = Limits::for_spec(spec);
    let lines = (1..).zip(text.lines().map(|line| line.split('#').next().unwrap_or(line)));
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let (limit, value) = parse(line).map_err(|why| Failure::Call(format!("{}:{number}: {why}", path.display())))?;
        limits[limit] = value;
    }
    Ok(limits)
}

pub fn parse(text: &str) -> std::result::Result<(Limit, i32), String> {
    let [name, value] = Vec::from_iter(text.split([' ', '\t', '=']).filter(|word| !word.is_empty()))[..] else {
        return Err("expected a name and a number, such as `MaxDrawBuffers=4`".into());
    };
    let limit = Limit::from_name(name).ok_or_else(|| format!("there is no limit {name:?}"))?;
    Ok((limit, value.parse().map_err(|_| format!("{value:?} is not a 32-bit integer"))?))
}
