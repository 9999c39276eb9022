//! Checking that a rewrite kept a shader's meaning, by running it before and after.

use std::collections::BTreeSet;

use super::run::{Content, Environment, Halt, Invocation, Leeway, Named, Seeded, run};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Kind, Op, Shader, Storage, Value, VariableId};

/// Two numbers are the same if they differ by no more than this, times the larger of 1 and the
/// first.
const TOLERANCE: f64 = 1.0 / 1024.0;
const SEEDS: u64 = 8;
/// The runs with other rounding that a difference must stand out from.
const ROUNDINGS: u64 = 8;
const STEP_LIMIT: usize = 1 << 21;

/// How a check that found no difference has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The two are the same, or gave the same on each set of inputs that both ran on.
    Kept,
    /// Nothing was compared: the rewrite trades inputs or outputs for new ones, and only its author
    /// knows which stands for which.
    MovesInterface,
    /// Nothing was compared: there were no inputs on which both ran to their end.
    DoesNotRun(Halt),
}

/// Runs both forms of a shader on seeded inputs, and compares their outputs by name.
///
/// Floating-point numbers may differ by one part in 1,024, or below 1 by 1/1,024. It is no
/// difference if the result was undefined or NaN before, or if it changes as much when the last
/// bits of its intermediate results do. Inputs on which `before` takes too long are passed over.
///
/// # Errors
/// The first difference, with the inputs and both results.
pub fn check_meaning(before: &Shader, after: &Shader) -> Result<Verdict> {
    if is_unchanged(before, after) {
        return Ok(Verdict::Kept);
    } else if moves_interface(before, after) {
        return Ok(Verdict::MovesInterface);
    }
    let verdicts: Vec<Verdict> =
        (0..SEEDS).map(|seed| compare(before, after, Seeded(seed))).collect::<Result<_>>()?;
    Ok(if verdicts.contains(&Verdict::Kept) { Verdict::Kept } else { verdicts[0] })
}

fn compare(before: &Shader, after: &Shader, seeded: Seeded) -> Result<Verdict> {
    let run = |shader, leeway, step_limit| {
        let mut environment = Environment::new(&seeded, &seeded);
        (environment.leeway, environment.step_limit) = (leeway, step_limit);
        run(shader, &environment)
    };
    let old = match run(before, Leeway::None, STEP_LIMIT) {
        Ok(old) => old,
        Err(halt) => return Ok(Verdict::DoesNotRun(halt)),
    };
    let new = match run(after, Leeway::Infinities, 16 * STEP_LIMIT) {
        Ok(new) => new,
        Err(Halt::TooDeep) => return Ok(Verdict::DoesNotRun(Halt::TooDeep)),
        Err(halt) => return Err(changed(format!("now {halt}"), &old[0].inputs)),
    };
    let mut differences: Vec<Difference<'_>> = differences(&old, &new).collect();
    for rounding in 0..ROUNDINGS {
        if differences.is_empty() {
            break;
        }
        let Ok(other) = run(before, Leeway::Rounding(rounding), 2 * STEP_LIMIT) else { continue };
        differences.retain(|it| it.is_steady(&old[it.invocation], &other[it.invocation]));
    }
    let Some(difference) = differences.first() else { return Ok(Verdict::Kept) };
    let [old, new] = [&old, &new].map(|all| &all[difference.invocation]);
    Err(changed(difference.describe(old, new), &old.inputs))
}

/// Whether `after`, which was made of a clone of `before`, still has its code.
pub(crate) fn is_unchanged(before: &Shader, after: &Shader) -> bool {
    let shape =
        |shader: &Shader, node| (shader.op(node), shader.ty(node), shader.children(node).len());
    let has_same_symbol = |node| match before.op(node) {
        Op::Symbol(id) | Op::Declaration(id) => before[id] == after[id],
        Op::Function(id) => {
            before[id] == after[id]
                && before[id].parameters.iter().all(|&it| before[it] == after[it])
        }
        _ => true,
    };
    let [old, new] = [before, after].map(|shader| {
        shader.descendants(Shader::ROOT).map(move |node| (node, shape(shader, node)))
    });
    let has_same_value = |node| before.constant(node) == after.constant(node);
    old.eq(new)
        && before
            .descendants(Shader::ROOT)
            .all(|node| has_same_symbol(node) && has_same_value(node))
}

fn moves_interface(before: &Shader, after: &Shader) -> bool {
    let named = |shader: &Shader, is_output: bool| {
        let variables =
            shader.find(Kind::Symbol).into_iter().filter_map(|node| shader.symbol(node));
        let is_wanted =
            |storage: Storage| storage.is_interface() && (storage == Storage::Out) == is_output;
        BTreeSet::from_iter(variables.filter(|&id| is_wanted(shader[id].storage)))
    };
    let is_same = |id: VariableId| {
        id.index() < before.variable_ids().len()
            && (before[id].name, before[id].ty) == (after[id].name, after[id].ty)
    };
    [false, true].into_iter().any(|is_output| {
        let [old, new] = [before, after].map(|shader| named(shader, is_output));
        let is_added = |id: VariableId| !is_same(id) && (after[id].builtin.is_none() || !is_output);
        old.iter().any(|&id| !new.contains(&id) || !is_same(id))
            && new.iter().any(|&id| is_added(id))
    })
}

struct Difference<'a> {
    invocation: usize,
    /// The output and its component, or `None` for whether it is discarded.
    place: Option<(&'a str, usize)>,
}

fn differences<'a>(
    old: &'a [Invocation],
    new: &'a [Invocation],
) -> impl Iterator<Item = Difference<'a>> {
    old.iter().zip(new).enumerate().flat_map(|(invocation, (old, new))| {
        let discards = old.is_discarded.is_some() && old.is_discarded != new.is_discarded;
        let events = |it: &'a Invocation| it.outputs.keys().filter(|name| name.starts_with('#'));
        let is_in_doubt =
            events(old).any(|name| old.outputs[name].first() == Some(&Content::Undefined));
        let lone = events(old).chain(events(new)).filter(move |&name| {
            !is_in_doubt && old.outputs.contains_key(name) != new.outputs.contains_key(name)
        });
        let outputs = old
            .outputs
            .iter()
            .filter(move |(name, _)| !is_in_doubt || !name.starts_with('#'))
            .flat_map(|(name, was)| {
                let pairs = was.iter().zip(new.outputs.get(name).into_iter().flatten()).enumerate();
                pairs
                    .filter(|&(_, (&was, &is))| !is_close(was, is, TOLERANCE))
                    .map(|(component, _)| (name.as_str(), component))
            });
        let places = discards
            .then_some(None)
            .into_iter()
            .chain(outputs.chain(lone.map(|name| (name.as_str(), 0))).map(Some));
        places.map(move |place| Difference { invocation, place })
    })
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

impl Difference<'_> {
    /// Whether the same shader gives much the same here when it rounds otherwise.
    fn is_steady(&self, exact: &Invocation, other: &Invocation) -> bool {
        let Some((name, component)) = self.place else {
            return exact.is_discarded == other.is_discarded;
        };
        match [exact, other]
            .map(|it| it.outputs.get(name).map(|contents| contents.get(component).copied()))
        {
            [Some(Some(was)), Some(Some(is))] => is_close(was, is, TOLERANCE / 4.0),
            [was, is] => was == is,
        }
    }

    fn describe(&self, old: &Invocation, new: &Invocation) -> String {
        let Some((name, _)) = self.place else {
            let word = |it: &Invocation| {
                it.is_discarded
                    .map_or("perhaps discarded", |it| if it { "discarded" } else { "kept" })
            };
            return format!("the fragment was {}, and is now {}", word(old), word(new));
        };
        let [was, is] = [old, new]
            .map(|it| it.outputs.get(name).map_or("absent".into(), |contents| shown(contents)));
        format!("`{name}` was {was}, and is now {is}")
    }
}

fn shown(contents: &[Content]) -> String {
    let list = Vec::from_iter(contents.iter().map(Content::to_string)).join(", ");
    if contents.len() == 1 { list } else { format!("({list})") }
}

fn changed(how: String, inputs: &Named) -> Diagnostic {
    const MOST_SHOWN: usize = 32;
    let listed = inputs
        .iter()
        .take(MOST_SHOWN)
        .map(|(name, contents)| format!("{name} = {}", shown(contents).replace("undefined", "_")));
    let more = (inputs.len() > MOST_SHOWN)
        .then(|| format!("and {} more inputs", inputs.len() - MOST_SHOWN));
    listed.chain(more).fold(
        Diagnostic::error(Span::NONE, format!("the shader's meaning changed: {how}")),
        Diagnostic::with_note,
    )
}
