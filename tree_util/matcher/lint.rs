//! Finds the rules that can never match, whatever the shader. Each check errs towards silence.

use hashbrown::HashMap;

use super::instance::Builder;
use super::limit::{Limit, Test};
use super::possible_types::Inference;
use super::rule::Rule;
use super::term::{Form, Slot, Term, TypeTerm};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Stage, Version};
use crate::tree::{BinaryOp, Jump, Key, Known, Op, Shader};

const MOST_WARNINGS: usize = 50;

/// How many earlier rules with its key a rule is compared with, which keeps the time linear.
const MOST_RIVALS: usize = 256;

/// How many limits of one hole are looked at, for the same reason.
const MOST_LIMITS: usize = 16;

/// A warning for each of `rules` that can never match. It points into their text.
pub(super) fn lint(rules: &[Rule]) -> Vec<Diagnostic> {
    let mut linter =
        Linter { inference: Inference::new(), scratch: Shader::default(), rivals: HashMap::new() };
    let mut warnings = Vec::new();
    for rule in rules {
        if let Err(reason) = linter.check(rule) {
            warnings.push(never_matches(&reason));
        }
        if warnings.len() == MOST_WARNINGS {
            break;
        }
    }
    warnings
}

fn never_matches(reason: &Diagnostic) -> Diagnostic {
    let mut warning = Diagnostic::warning(
        reason.span(),
        format!("this rule can never match: {}", reason.message()),
    );
    for label in &reason.labels()[1..] {
        warning = warning.with_label(label.span, &label.text);
    }
    reason.notes().iter().fold(warning, Diagnostic::with_note)
}

struct Linter<'a> {
    inference: Inference,
    /// Where conditions are evaluated.
    scratch: Shader,
    /// The rules so far that have no condition, by the key at their top.
    rivals: HashMap<Key, Vec<&'a Rule>>,
}

impl<'a> Linter<'a> {
    /// Fails with the reason why `rule` can never match.
    fn check(&mut self, rule: &'a Rule) -> Result<()> {
        let pattern = &rule.pattern.term;
        let limits = limits_by_slot(rule);
        check_limits(pattern, &limits)?;
        self.inference.infer(pattern, &limits)?;
        self.check_constants(pattern, &limits)?;
        self.check_targets(pattern, &limits)?;
        self.check_dialects(rule)?;
        self.check_rivals(rule)
    }

    /// Whether all that `term` matches is a constant expression.
    fn is_constant(&mut self, term: &Term, limits: &[Vec<Limit>]) -> bool {
        let folds = match term.form {
            Form::Constant(..) => true,
            Form::Slot(slot, _) => limits[slot].iter().any(|limit| limit.is_class("const", false)),
            Form::Variable(builtin) => {
                let variable = self.scratch.builtin(builtin);
                self.scratch[variable].known != Known::Nothing
            }
            Form::Builtin(function, _) => function.is_constant(),
            Form::Op(Op::Unary(op)) => op.step().is_none(),
            Form::Op(Op::Binary(_) | Op::Ternary | Op::Index | Op::Length) => true,
            Form::Construct(_) | Form::Selection(..) => true,
            _ => false,
        };
        folds && term.operands.iter().all(|operand| self.is_constant(operand, limits))
    }

    fn check_constants(&mut self, pattern: &Term, limits: &[Vec<Limit>]) -> Result<()> {
        if self.is_constant(pattern, limits) {
            return Err(Diagnostic::error(
                pattern.span,
                "this is a constant expression, and those are never replaced",
            ));
        }
        for part in pattern.parts() {
            // `$T(2.0)` matches a folded constant, and so does a constant that is built in.
            let has_hole = || part.parts().any(|inner| inner.slot().is_some());
            let is_operation =
                matches!(part.form, Form::Op(Op::Unary(_) | Op::Binary(_)) | Form::Construct(_));
            if is_operation && self.is_constant(part, limits) && has_hole() {
                let error = Diagnostic::error(
                    part.span,
                    "this is folded to one constant before any rule sees it",
                );
                return Err(error.with_note("match all of it with one hole, such as `$k: const`"));
            }
        }
        Ok(())
    }

    fn check_targets(&mut self, pattern: &Term, limits: &[Vec<Limit>]) -> Result<()> {
        for part in pattern.parts() {
            let writes = match part.form {
                Form::Op(Op::Assign(_)) => true,
                Form::Op(Op::Unary(op)) => op.step().is_some(),
                _ => false,
            };
            if writes
                && (!may_be_place(&part.operands[0]) || self.is_constant(&part.operands[0], limits))
            {
                return Err(Diagnostic::error(part.operands[0].span, "this cannot be assigned to"));
            }
        }
        Ok(())
    }

    /// Looks for a stage with the pattern's built-ins, and a version, where the condition may hold.
    fn check_dialects(&mut self, rule: &Rule) -> Result<()> {
        let pattern = &rule.pattern.term;
        let stages: Vec<Stage> = Stage::ALL
            .into_iter()
            .filter(|&stage| pattern.parts().all(|part| suits(part, stage)))
            .collect();
        if stages.is_empty() {
            return Err(Diagnostic::error(pattern.span, "no stage has all of these built-ins"));
        }
        let Some(condition) = &rule.condition else { return Ok(()) };
        let tests = tests_without_holes(condition);
        let mut has_error = false;
        for stage in stages {
            for version in versions() {
                match self.all_hold(&tests, Dialect::new(stage, version)) {
                    Ok(true) => return Ok(()),
                    Ok(false) => {}
                    Err(_) => has_error = true,
                }
            }
        }
        // An ill-typed condition is an error where the rule is applied.
        if has_error {
            return Ok(());
        }
        Err(Diagnostic::error(
            condition.span,
            "the condition is false in every shader that can hold the pattern",
        ))
    }

    fn all_hold(&mut self, tests: &[&Term], dialect: Dialect) -> Result<bool> {
        self.scratch.clear();
        self.scratch.dialect = dialect;
        for test in tests {
            let node = Builder::new(&mut self.scratch, &[]).test(test)?;
            if self.scratch.boolean(node) == Some(false) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn check_rivals(&mut self, rule: &'a Rule) -> Result<()> {
        let rivals = self.rivals.entry(rule.pattern.top_keys[0]).or_default();
        let wins = |earlier: &&&Rule| {
            let suits_place = rule.pattern.is_statement || !earlier.pattern.is_statement;
            suits_place && covers(&earlier.pattern.term, &rule.pattern.term, &mut Vec::new())
        };
        if let Some(earlier) = rivals.iter().find(wins) {
            let error = Diagnostic::error(
                rule.pattern.term.span,
                "an earlier rule matches all that it does",
            );
            return Err(error
                .with_label(earlier.pattern.term.span, "this rule wins")
                .with_note("put the narrower rule first"));
        }
        if rule.condition.is_none() && rivals.len() < MOST_RIVALS {
            rivals.push(rule);
        }
        Ok(())
    }
}

fn limits_by_slot(rule: &Rule) -> Vec<Vec<Limit>> {
    let mut by_slot: Vec<Vec<Limit>> = vec![Vec::new(); rule.sorts.len()];
    for part in rule.pattern.term.parts() {
        if let Form::Slot(slot, limits) = &part.form {
            let room = MOST_LIMITS.saturating_sub(by_slot[*slot].len());
            by_slot[*slot].extend(limits.iter().take(room).cloned());
        }
    }
    by_slot
}

fn check_limits(pattern: &Term, limits: &[Vec<Limit>]) -> Result<()> {
    for part in pattern.parts() {
        if part.slot().is_some_and(|slot| contradict(&limits[slot])) {
            return Err(Diagnostic::error(
                part.span,
                "the limits of this hole contradict each other",
            ));
        }
    }
    Ok(())
}

/// Those limits that ask only for a type are left to [`Inference`].
fn contradict(limits: &[Limit]) -> bool {
    let has =
        |name: &str, is_negated: bool| limits.iter().any(|limit| limit.is_class(name, is_negated));
    let is_denied = |limit: &Limit| {
        limits.iter().any(|it| it.is_negated != limit.is_negated && it.choices == limit.choices)
    };
    let precisions = ["lowp", "mediump", "highp"].into_iter().filter(|name| has(name, false));
    limits.iter().any(is_denied)
        || precisions.count() > 1
        || has("pure", true) && (has("const", false) || has("variable", false))
}

fn may_be_place(term: &Term) -> bool {
    matches!(
        term.form,
        Form::Slot(..) | Form::Variable(_) | Form::Selection(..) | Form::Op(Op::Index)
    )
}

/// Whether a shader of `stage` can hold the top of `term`.
fn suits(term: &Term, stage: Stage) -> bool {
    match term.form {
        Form::Variable(builtin) => builtin.spellings().any(|(_, it)| it.suits_stage(stage)),
        Form::Builtin(function, _) => {
            function.overloads().any(|it| it.availability().suits_stage(stage))
        }
        Form::Op(Op::Jump(Jump::Discard | Jump::Demote)) => stage == Stage::Fragment,
        _ => true,
    }
}

fn versions() -> impl Iterator<Item = Version> {
    let es = Version::ES_NUMBERS.into_iter().map(Version::es);
    es.chain(Version::GL_NUMBERS.into_iter().map(Version::gl))
}

/// Those operands of the `&&`s of `condition` that depend on nothing but the stage and version.
fn tests_without_holes(condition: &Term) -> Vec<&Term> {
    if condition.form == Form::Op(Op::Binary(BinaryOp::And)) {
        return condition.operands.iter().flat_map(tests_without_holes).collect();
    }
    let is_open = |part: &Term| {
        matches!(part.form, Form::Slot(..) | Form::Variable(_) | Form::Construct(TypeTerm::Slot(_)))
    };
    if condition.parts().any(is_open) { Vec::new() } else { vec![condition] }
}

/// Whether `wide` matches all that `narrow` does. `filled` has each hole of `wide` so far, with the
/// hole of `narrow` that fills it, if one does.
fn covers(wide: &Term, narrow: &Term, filled: &mut Vec<(Slot, Option<Slot>)>) -> bool {
    let Form::Slot(slot, ref limits) = wide.form else {
        return wide.form == narrow.form
            && !matches!(wide.form, Form::Construct(TypeTerm::Slot(_)))
            && wide.operands.len() == narrow.operands.len()
            && wide
                .operands
                .iter()
                .zip(&narrow.operands)
                .all(|(wide, narrow)| covers(wide, narrow, filled));
    };
    match filled.iter().find(|(earlier, _)| *earlier == slot) {
        Some(&(_, filling)) if filling.is_none() || filling != narrow.slot() => return false,
        Some(_) => {}
        None => filled.push((slot, narrow.slot())),
    }
    limits.len() <= MOST_LIMITS && limits.iter().all(|limit| implies(narrow, limit))
}

/// Whether all that `term` matches is plainly within `limit`.
fn implies(term: &Term, limit: &Limit) -> bool {
    match &term.form {
        _ if limit.choices.iter().any(|test| matches!(test, Test::TypeIn(_))) => false,
        Form::Slot(_, limits) => limits.contains(limit),
        Form::Constant(ty, _) => {
            limit.is_class("const", false)
                || !limit.is_negated && limit.choices.contains(&Test::Type(*ty))
        }
        _ => false,
    }
}
