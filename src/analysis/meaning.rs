//! Checking that a rewrite kept a shader's meaning, by running it before and after.

use super::run::{Content, Environment, Halt, Invocation, Leeway, Named, Seeded, run};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Kind, NodeId, Op, Shader, Storage, Value, VariableId};

/// Two numbers are the same if they differ by no more than this, times the larger of 1 and the
/// first.
const TOLERANCE: f64 = 1.0 / 1024.0;
const SEEDS: u64 = 8;
/// A difference counts only if this many runs with other rounding agree with the exact run.
const ROUNDINGS: u64 = 8;
const STEP_LIMIT: usize = 1 << 21;

/// How a check that found no difference has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The two are the same, or gave the same on each set of inputs that both ran on.
    Kept,
    /// Nothing was compared: the rewrite replaces inputs or outputs with new ones, and only its
    /// author knows how they correspond.
    MovesInterface,
    /// Nothing was compared: there were no inputs on which both ran to their end.
    DoesNotRun(Halt),
}

/// Runs both forms of a shader on seeded inputs, and compares their outputs by name.
///
/// Floating-point numbers may differ by one part in 1,024, or below 1 by 1/1,024. It is no
/// difference if the result was undefined or NaN before, or if it changes as much when the last
/// bits of its intermediate results do. Inputs on which `before` takes too long are skipped.
///
/// # Errors
/// The first difference, with the inputs and both results.
pub fn check_meaning(before: &Shader, after: &Shader) -> Result<Verdict> {
    if is_unchanged(before, after) {
        return Ok(Verdict::Kept);
    }
    if replaces_variables(before, after, Side::Inputs)
        || replaces_variables(before, after, Side::Outputs)
    {
        return Ok(Verdict::MovesInterface);
    }
    let mut verdict = compare(before, after, Seeded(0))?;
    for seed in 1..SEEDS {
        if compare(before, after, Seeded(seed))? == Verdict::Kept {
            verdict = Verdict::Kept;
        }
    }
    Ok(verdict)
}

fn compare(before: &Shader, after: &Shader, seeded: Seeded) -> Result<Verdict> {
    let run = |shader, leeway, step_limit| {
        let mut environment = Environment::new(&seeded, &seeded);
        environment.leeway = leeway;
        environment.step_limit = step_limit;
        run(shader, &environment)
    };
    let old = match run(before, Leeway::None, STEP_LIMIT) {
        Ok(old) => old,
        Err(halt) => return Ok(Verdict::DoesNotRun(halt)),
    };
    let new = match run(after, Leeway::Infinities, 16 * STEP_LIMIT) {
        Ok(new) => new,
        Err(Halt::TooDeep) => return Ok(Verdict::DoesNotRun(Halt::TooDeep)),
        Err(halt) => return Err(meaning_changed(&format!("now {halt}"), &old[0].inputs)),
    };
    // How far an undefined value spreads depends on the form of the code.
    let may_spread = old.iter().any(|invocation| invocation.has_guessed);
    let mut differences = Vec::new();
    for (invocation, (old, new)) in old.iter().zip(&new).enumerate() {
        for subject in differences_between(old, new, may_spread) {
            differences.push(Difference { invocation, subject });
        }
    }
    for rounding in 0..ROUNDINGS {
        if differences.is_empty() {
            break;
        }
        let Ok(other) = run(before, Leeway::Rounding(rounding), 2 * STEP_LIMIT) else { continue };
        differences.retain(|&Difference { invocation, subject }| {
            subject.is_stable(&old[invocation], &other[invocation])
        });
    }
    let Some(&Difference { invocation, subject }) = differences.first() else {
        return Ok(Verdict::Kept);
    };
    let description = subject.describe(&old[invocation], &new[invocation]);
    Err(meaning_changed(&description, &old[invocation].inputs))
}

/// Whether `after`, which was made from a clone of `before`, still has the same code.
pub(crate) fn is_unchanged(before: &Shader, after: &Shader) -> bool {
    let mut new_nodes = after.descendants(Shader::ROOT);
    for node in before.descendants(Shader::ROOT) {
        if new_nodes.next() != Some(node) || !is_same_node(before, after, node) {
            return false;
        }
    }
    new_nodes.next().is_none()
}

fn is_same_node(before: &Shader, after: &Shader, node: NodeId) -> bool {
    let has_same_shape = before.op(node) == after.op(node)
        && before.ty(node) == after.ty(node)
        && before.children(node).len() == after.children(node).len();
    if !has_same_shape || before.constant(node) != after.constant(node) {
        return false;
    }
    let is_same_variable = |&id: &VariableId| before[id] == after[id];
    match before.op(node) {
        Op::Symbol(id) | Op::Declaration(id) => is_same_variable(&id),
        Op::Function(id) => {
            before[id] == after[id] && before[id].parameters.iter().all(is_same_variable)
        }
        _ => true,
    }
}

/// One half of a shader's interface.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// With uniforms and buffers.
    Inputs,
    Outputs,
}

/// Whether `after` has both lost and gained a variable on `side`.
fn replaces_variables(before: &Shader, after: &Shader, side: Side) -> bool {
    let old = used_variables(before, side);
    let new = used_variables(after, side);
    let is_same = |id: VariableId| {
        id.index() < before.variable_ids().len()
            && before[id].name == after[id].name
            && before[id].ty == after[id].ty
            && before.types.block(before[id].ty) == after.types.block(after[id].ty)
    };
    let is_lost = |&id: &VariableId| new.binary_search(&id).is_err() || !is_same(id);
    // Writing one more built-in output, such as `gl_PointSize`, leaves the others comparable.
    let is_gained =
        |&id: &VariableId| !is_same(id) && (side == Side::Inputs || after[id].builtin.is_none());
    old.iter().any(is_lost) && new.iter().any(is_gained)
}

/// The variables of `side` that the code names, sorted.
fn used_variables(shader: &Shader, side: Side) -> Vec<VariableId> {
    let mut variables = Vec::new();
    for node in shader.find(Kind::Symbol) {
        let Some(id) = shader.symbol(node) else { continue };
        let storage = shader[id].storage;
        let own_side = if storage == Storage::Out { Side::Outputs } else { Side::Inputs };
        if storage.is_interface() && own_side == side {
            variables.push(id);
        }
    }
    variables.sort_unstable();
    variables
}

#[derive(Clone, Copy)]
struct Difference<'a> {
    invocation: usize,
    subject: Subject<'a>,
}

/// A result on which two invocations may differ.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Discard,
    Output { name: &'a str, component: usize },
}

/// Whether the output called `name` is an image store, an emitted vertex or the like.
fn is_event(name: &str) -> bool {
    name.starts_with('#')
}

/// If what is undefined `may_spread`, only known results count.
fn differences_between<'a>(
    old: &'a Invocation,
    new: &'a Invocation,
    may_spread: bool,
) -> Vec<Subject<'a>> {
    let mut subjects = Vec::new();
    if old.is_discarded.is_some() && old.is_discarded != new.is_discarded {
        subjects.push(Subject::Discard);
    }
    // If an event may or may not have happened, the events cannot be matched up.
    let has_undefined_event = old
        .outputs
        .iter()
        .any(|(name, contents)| is_event(name) && contents.first() == Some(&Content::Undefined));
    for (name, old_contents) in &old.outputs {
        if has_undefined_event && is_event(name) {
            continue;
        }
        let Some(new_contents) = new.outputs.get(name) else { continue };
        for (component, (&was, &is)) in old_contents.iter().zip(new_contents).enumerate() {
            if !(is_close(was, is, TOLERANCE) || may_spread && is == Content::Undefined) {
                subjects.push(Subject::Output { name, component });
            }
        }
    }
    if !has_undefined_event {
        for (one, other) in [(old, new), (new, old)] {
            for name in one.outputs.keys() {
                if is_event(name) && !other.outputs.contains_key(name) {
                    subjects.push(Subject::Output { name, component: 0 });
                }
            }
        }
    }
    subjects
}

fn is_close(was: Content, is: Content, tolerance: f64) -> bool {
    match (was, is) {
        (Content::Known(Value::Float(was)), _) if !was.is_finite() => true,
        (Content::Known(Value::Float(was)), Content::Known(Value::Float(is))) => {
            (was - is).abs() <= tolerance * was.abs().max(1.0)
        }
        (Content::Known(_), _) => was == is,
        _ => true,
    }
}

impl Subject<'_> {
    /// Whether the same shader gives much the same result here when it rounds differently.
    fn is_stable(self, exact: &Invocation, rounded: &Invocation) -> bool {
        let Self::Output { name, component } = self else {
            return exact.is_discarded == rounded.is_discarded;
        };
        match (exact.outputs.get(name), rounded.outputs.get(name)) {
            (Some(exact), Some(rounded)) => match (exact.get(component), rounded.get(component)) {
                (Some(&was), Some(&is)) => is_close(was, is, TOLERANCE / 4.0),
                (was, is) => was == is,
            },
            (exact, rounded) => exact.is_none() && rounded.is_none(),
        }
    }

    fn describe(self, old: &Invocation, new: &Invocation) -> String {
        match self {
            Self::Discard => {
                let fate = |invocation: &Invocation| match invocation.is_discarded {
                    Some(true) => "discarded",
                    Some(false) => "kept",
                    None => "perhaps discarded",
                };
                format!("the fragment was {}, and is now {}", fate(old), fate(new))
            }
            Self::Output { name, .. } => {
                let value = |invocation: &Invocation| match invocation.outputs.get(name) {
                    Some(contents) => show(contents),
                    None => "absent".into(),
                };
                format!("`{name}` was {}, and is now {}", value(old), value(new))
            }
        }
    }
}

fn show(contents: &[Content]) -> String {
    let components: Vec<String> = contents.iter().map(Content::to_string).collect();
    let list = components.join(", ");
    if contents.len() == 1 { list } else { format!("({list})") }
}

fn meaning_changed(how: &str, inputs: &Named) -> Diagnostic {
    const MOST_SHOWN: usize = 32;
    let mut error = Diagnostic::error(Span::NONE, format!("the shader's meaning changed: {how}"));
    for (name, contents) in inputs.iter().take(MOST_SHOWN) {
        // A component of an input is undefined if the shader never read it.
        let value = show(contents).replace("undefined", "_");
        error = error.with_note(format!("{name} = {value}"));
    }
    if inputs.len() > MOST_SHOWN {
        error = error.with_note(format!("and {} more inputs", inputs.len() - MOST_SHOWN));
    }
    error
}
