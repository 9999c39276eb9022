//! A file of limits: a name and a number on each line, and comments after `#`.

use crate::diagnostic::{Diagnostic, Report, Span, plain_text};
use crate::dialect::{Limit, Limits};

/// `limits`, with what the file called `name` changes.
pub fn parse_file(name: &str, text: &str, mut limits: Limits) -> Result<Limits, Report> {
    let text = plain_text(name, text)?;
    let mut start = 0;
    for line in text.split('\n') {
        let setting = line.split('#').next().unwrap_or(line).trim_end();
        if !setting.is_empty() {
            let fault = |why| {
                Report::about(
                    name,
                    &text,
                    Diagnostic::error(Span::of(start..start + setting.len()), why),
                )
            };
            let (limit, value) = parse(setting).map_err(fault)?;
            limits[limit] = value;
        }
        start += line.len() + 1;
    }
    Ok(limits)
}

pub fn parse(text: &str) -> Result<(Limit, i32), String> {
    let [name, value] =
        Vec::from_iter(text.split([' ', '\t', '=']).filter(|word| !word.is_empty()))[..]
    else {
        return Err("expected a name and a number, such as `MaxDrawBuffers=4`".into());
    };
    let limit = Limit::from_name(name).ok_or_else(|| format!("there is no limit {name:?}"))?;
    Ok((limit, value.parse().map_err(|_| format!("{value:?} is not a 32-bit integer"))?))
}
