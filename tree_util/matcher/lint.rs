//! Finds the rules that can never match, whatever the shader. Each check errs towards silence.

use super::constraint::{Class, Constraint, Test};
use super::instance::Builder;
use super::possible_types::Inference;
use super::rule::Rule;
use super::term::{Slot, Term, TermKind, TypeTerm};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Dialect, Stage, Version};
use crate::front::error;
use crate::tree::{BinaryOp, Key, Known, Op, Shader};

const MOST_WARNINGS: usize = 50;

/// How many earlier rules with its key a rule is compared with, which keeps the time linear.
const MOST_RIVALS: usize = 256;

/// How many constraints of one hole are looked at, for the same reason.
const MOST_CONSTRAINTS: usize = 16;

/// A warning for each of `rules` that can never match. It points into their text.
pub(super) fn lint(rules: &[Rule]) -> Vec<Diagnostic> {
    let rivals = vec![Vec::new(); Key::COUNT];
    let mut linter = Linter { inference: Inference::new(), scratch: Shader::default(), rivals };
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
    let message = format!("this rule can never match: {}", reason.message());
    let mut warning = Diagnostic::warning(reason.span(), message);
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
    rivals: Vec<Vec<&'a Rule>>,
}

impl<'a> Linter<'a> {
    /// Fails with the reason why `rule` can never match.
    fn check(&mut self, rule: &'a Rule) -> Result<()> {
        let pattern = &rule.pattern.term;
        let constraints = constraints_by_slot(rule);
        check_constraints(pattern, &constraints)?;
        self.inference.infer(pattern, &constraints)?;
        self.check_constants(pattern, &constraints)?;
        self.check_targets(pattern, &constraints)?;
        self.check_dialects(rule)?;
        self.check_rivals(rule)
    }

    /// Whether all that `term` matches is a constant expression.
    fn is_constant(&mut self, term: &Term, constraints: &[Vec<Constraint>]) -> bool {
        let folds = match term.kind {
            TermKind::Constant(..) => true,
            TermKind::Slot(slot, _) => constraints[slot].iter().any(|it| it.demands(Class::Const)),
            TermKind::Variable(builtin) => {
                let variable = self.scratch.builtin(builtin);
                self.scratch[variable].known != Known::Nothing
            }
            TermKind::Builtin(function, _) => function.is_constant(),
            TermKind::Op(Op::Unary(op)) => op.step().is_none(),
            TermKind::Op(Op::Binary(_) | Op::Ternary | Op::Index | Op::Length) => true,
            TermKind::Construct(_) | TermKind::Selection(..) => true,
            _ => false,
        };
        folds && term.operands.iter().all(|operand| self.is_constant(operand, constraints))
    }

    fn check_constants(&mut self, pattern: &Term, constraints: &[Vec<Constraint>]) -> Result<()> {
        if self.is_constant(pattern, constraints) {
            let message = "this is a constant expression, and those are never replaced";
            return Err(error(pattern.span, message));
        }
        for part in pattern.parts() {
            // `$T(2.0)` matches a folded constant, and so does a constant that is built in.
            let has_hole = || part.any_part(&|inner| inner.slot().is_some());
            let is_operation = matches!(
                part.kind,
                TermKind::Op(Op::Unary(_) | Op::Binary(_)) | TermKind::Construct(_)
            );
            if is_operation && self.is_constant(part, constraints) && has_hole() {
                let error =
                    error(part.span, "this is folded to one constant before any rule sees it");
                return Err(error.with_note("match all of it with one hole, such as `$k: const`"));
            }
        }
        Ok(())
    }

    fn check_targets(&mut self, pattern: &Term, constraints: &[Vec<Constraint>]) -> Result<()> {
        for part in pattern.parts() {
            let writes = match part.kind {
                TermKind::Op(Op::Assign(_)) => true,
                TermKind::Op(Op::Unary(op)) => op.step().is_some(),
                _ => false,
            };
            if !writes {
                continue;
            }
            let target = &part.operands[0];
            if !may_be_lvalue(target) || self.is_constant(target, constraints) {
                return Err(error(target.span, "this cannot be assigned to"));
            }
        }
        Ok(())
    }

    /// Looks for a stage with the pattern's built-ins, and a version, where the condition may hold.
    fn check_dialects(&mut self, rule: &Rule) -> Result<()> {
        let pattern = &rule.pattern.term;
        let mut stages = Stage::ALL.to_vec();
        stages.retain(|&stage| !pattern.any_part(&|part| !suits(part, stage)));
        if stages.is_empty() {
            return Err(error(pattern.span, "no stage has all of these built-ins"));
        }
        let Some(condition) = &rule.condition else { return Ok(()) };
        let mut tests = Vec::new();
        add_tests_without_holes(condition, &mut tests);
        for stage in stages {
            for version in versions() {
                // An ill-typed condition is an error where the rule is applied.
                if self.all_hold(&tests, Dialect::new(stage, version)).unwrap_or(true) {
                    return Ok(());
                }
            }
        }
        let message = "the condition is false in every shader that can hold the pattern";
        Err(error(condition.span, message))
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
        let rivals = &mut self.rivals[rule.pattern.top_keys[0].index()];
        let wins = |earlier: &&&Rule| {
            let suits_position = rule.pattern.is_statement || !earlier.pattern.is_statement;
            suits_position && covers(&earlier.pattern.term, &rule.pattern.term, &mut Vec::new())
        };
        if let Some(earlier) = rivals.iter().find(wins) {
            let error = error(rule.pattern.term.span, "an earlier rule matches all that it does");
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

fn constraints_by_slot(rule: &Rule) -> Vec<Vec<Constraint>> {
    let mut by_slot: Vec<Vec<Constraint>> = vec![Vec::new(); rule.slot_kinds.len()];
    for part in rule.pattern.term.parts() {
        if let TermKind::Slot(slot, constraints) = &part.kind {
            let room = MOST_CONSTRAINTS.saturating_sub(by_slot[*slot].len());
            by_slot[*slot].extend(constraints.iter().take(room).cloned());
        }
    }
    by_slot
}

fn check_constraints(pattern: &Term, constraints: &[Vec<Constraint>]) -> Result<()> {
    for part in pattern.parts() {
        if part.slot().is_some_and(|slot| contradict(&constraints[slot])) {
            return Err(error(part.span, "the constraints of this hole contradict each other"));
        }
    }
    Ok(())
}

/// Those constraints that ask only for a type are left to [`Inference`].
fn contradict(constraints: &[Constraint]) -> bool {
    let demands = |class: Class| constraints.iter().any(|it| it.demands(class));
    let is_denied = |constraint: &Constraint| {
        let mut others = constraints.iter();
        others.any(|it| it.is_negated != constraint.is_negated && it.choices == constraint.choices)
    };
    let precisions = [Class::Lowp, Class::Mediump, Class::Highp];
    let has_two_precisions = precisions.iter().filter(|&&class| demands(class)).count() > 1;
    let demands_effects = constraints.iter().any(|it| it.excludes(Class::Pure));
    let implies_purity = demands(Class::Const) || demands(Class::Variable);
    constraints.iter().any(is_denied) || has_two_precisions || demands_effects && implies_purity
}

fn may_be_lvalue(term: &Term) -> bool {
    matches!(
        term.kind,
        TermKind::Slot(..)
            | TermKind::Variable(_)
            | TermKind::Named(_)
            | TermKind::Selection(..)
            | TermKind::Op(Op::Index)
    )
}

/// Whether a shader of `stage` can hold the top of `term`.
fn suits(term: &Term, stage: Stage) -> bool {
    match term.kind {
        TermKind::Variable(builtin) => builtin.spellings().any(|(_, it)| it.suits_stage(stage)),
        TermKind::Builtin(function, _) => {
            function.overloads().any(|it| it.availability().suits_stage(stage))
        }
        TermKind::Op(Op::Jump(jump)) => jump.stage().is_none_or(|only| only == stage),
        _ => true,
    }
}

fn versions() -> impl Iterator<Item = Version> {
    let es = Version::ES_NUMBERS.into_iter().map(Version::es);
    es.chain(Version::GL_NUMBERS.into_iter().map(Version::gl))
}

/// Adds those operands of the `&&`s of `condition` that depend only on the stage and version.
fn add_tests_without_holes<'a>(condition: &'a Term, tests: &mut Vec<&'a Term>) {
    use TermKind::{Construct, Slot, Variable};
    let is_open =
        |part: &Term| matches!(part.kind, Slot(..) | Variable(_) | Construct(TypeTerm::Slot(_)));
    if condition.is(Op::Binary(BinaryOp::And)) {
        for operand in &condition.operands {
            add_tests_without_holes(operand, tests);
        }
    } else if !condition.any_part(&is_open) {
        tests.push(condition);
    }
}

/// A hole of one pattern, and the hole of another that fills it, if one does.
struct FilledHole {
    hole: Slot,
    filling: Option<Slot>,
}

/// Whether `wide` matches all that `narrow` does. `filled` has each hole of `wide` so far.
fn covers(wide: &Term, narrow: &Term, filled: &mut Vec<FilledHole>) -> bool {
    let TermKind::Slot(hole, ref constraints) = wide.kind else {
        let has_type_hole = matches!(wide.kind, TermKind::Construct(TypeTerm::Slot(_)));
        if wide.kind != narrow.kind || has_type_hole || wide.operands.len() != narrow.operands.len()
        {
            return false;
        }
        let mut pairs = wide.operands.iter().zip(&narrow.operands);
        return pairs.all(|(wide, narrow)| covers(wide, narrow, filled));
    };
    let filling = narrow.slot();
    match filled.iter().find(|earlier| earlier.hole == hole) {
        Some(earlier) if filling.is_none() || filling != earlier.filling => return false,
        Some(_) => {}
        None => filled.push(FilledHole { hole, filling }),
    }
    constraints.len() <= MOST_CONSTRAINTS && constraints.iter().all(|it| implies(narrow, it))
}

/// Whether all that `term` matches plainly meets `constraint`.
fn implies(term: &Term, constraint: &Constraint) -> bool {
    match &term.kind {
        _ if constraint.choices.iter().any(|test| matches!(test, Test::TypeIn(_))) => false,
        TermKind::Slot(_, constraints) => constraints.contains(constraint),
        TermKind::Constant(ty, _) => {
            constraint.demands(Class::Const)
                || !constraint.is_negated && constraint.choices.contains(&Test::Type(*ty))
        }
        _ => false,
    }
}
