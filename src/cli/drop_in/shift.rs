//! The values of glslang's `--shift-*-binding` and of glslc's `-f*-binding-base`.

use super::{Arguments, Request, stage};
use crate::files::failure::{Failure, Result};
use crate::pipeline::ResourceKind;

/// Reads `[STAGE] BASE` or `[STAGE] BASE SET BASE SET...` after `flag`, and shifts each of `kinds`.
pub fn read(
    flag: &str,
    kinds: &[ResourceKind],
    rest: &mut Arguments,
    request: &mut Request,
) -> Result {
    let stage = next_as(rest, stage).map_or(String::new(), |stage| format!(",stage={stage}"));
    let numbers: Vec<u32> = std::iter::from_fn(|| next_as(rest, |it| it.parse().ok())).collect();
    let shifts = match numbers.as_chunks() {
        ([], [base]) => vec![base.to_string()],
        (pairs @ [_, ..], []) => {
            pairs.iter().map(|[base, set]| format!("{base},set={set}")).collect()
        }
        _ => {
            let message = format!("`{flag}` needs a number, or pairs of a number and a set");
            return Err(Failure::call(message));
        }
    };
    for kind in kinds {
        for shift in &shifts {
            request.option("--shift-binding", format!("{}={shift}{stage}", kind.name()));
        }
    }
    Ok(())
}

/// Takes the next argument if `parse` understands it.
fn next_as<T>(rest: &mut Arguments, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let value = parse(rest.peek()?.to_str()?)?;
    rest.next();
    Some(value)
}
