//! [`Options::check_meaning`](super::Options::check_meaning): holding each pass and each rule to
//! what the shader did before it, and warning of what could not be checked.

use super::Pass;
use crate::analysis::{Verdict, check_meaning, is_unchanged};
use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::tree::Shader;
use crate::tree_util::Rules;

/// Checks what `pass` has made of `before`.
pub(super) fn check_pass(pass: &Pass, before: &Shader, after: &mut Shader) -> Result<()> {
    let author = format!("the pass `{}`", pass.name);
    match pass.change_of_meaning {
        Some(_) if is_unchanged(before, after) => {}
        Some(how) => warn(after, &format!("{author} is not checked, since it {how}")),
        None => {
            if let Some(gap) = compare(&author, before, after)? {
                warn(after, &gap);
            }
        }
    }
    Ok(())
}

/// Tries each rule alone, on what the sets before its own have made. `shader` gets only the
/// warnings.
pub(super) fn check_rules(shader: &mut Shader, sets: &[Rules]) -> Result<()> {
    let mut before = shader.clone();
    for rules in sets {
        for (place, apply) in rules.each() {
            let mut after = before.clone();
            apply(&mut after)?;
            if let Some(gap) = compare(&format!("the rule at {place}"), &before, &after)? {
                warn(shader, &gap);
            }
        }
        rules.apply(&mut before)?;
    }
    Ok(())
}

/// Fails if `after` computes something else than `before`. If they cannot be compared, says why.
fn compare(author: &str, before: &Shader, after: &Shader) -> Result<Option<String>> {
    let blame =
        |error: Diagnostic| error.with_note(format!("{author} did this")).with_code(codes::MEANING);
    let verdict = check_meaning(before, after).map_err(blame)?;
    Ok(match verdict {
        Verdict::Kept => None,
        Verdict::MovesInterface => {
            Some(format!("{author} is not checked, since it exchanges inputs or outputs"))
        }
        Verdict::DoesNotRun(halt) => Some(format!("some changes are not checked, since {halt}")),
    })
}

fn warn(shader: &mut Shader, gap: &str) {
    let message = format!("in the {} shader, {gap}", shader.stage());
    let warning = Diagnostic::warning(Span::NONE, message).with_code(codes::MEANING);
    if !shader.warnings.contains(&warning) {
        shader.warnings.push(warning);
    }
}
