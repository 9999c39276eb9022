//! When each side of a rule evaluates its holes. This is worked out once, as the rule is read.

use super::helper::Helper;
use super::term::{Form, Slot, Sort, Term};
use crate::tree::{BinaryOp, Direction, Effect, Op, UnaryOp};

/// A condition, and the value that it must have.
pub(super) type Guard = (Term, bool);

/// One place where a side names a hole.
#[derive(Clone, Default)]
struct Use<'a> {
    slot: Slot,
    guards: Vec<(&'a Term, bool)>,
    depth: usize,
    /// It may be evaluated any number of times.
    in_loop: bool,
    /// The side's own code may have written something by then.
    after_effect: bool,
    /// It is written or selected from, so it names a place and not a value.
    is_place: bool,
}

/// How a rule moves the expression in one hole.
#[derive(Debug)]
pub(super) struct Operand {
    pub slot: Slot,
    /// When the pattern reaches it.
    pub guards: Vec<Guard>,
    /// Whether it can be evaluated before all of the pattern's own code.
    pub can_lead: bool,
    pub is_place: bool,
    /// The first and the last of the replacement's uses of holes that name it.
    pub uses: Option<(usize, usize)>,
    pub is_repeated: bool,
    /// The replacement may evaluate it where the pattern does not.
    pub is_eager: bool,
    /// The replacement may skip it where the pattern does not.
    pub is_lazy: bool,
    /// The replacement writes something before it, and the pattern does not.
    pub is_overtaken: bool,
    /// It lies deeper in the replacement than in the pattern.
    pub sinks: bool,
}

impl Operand {
    /// Whether the pattern never reaches both, as with the arms of `?:`.
    pub fn excludes(&self, other: &Self) -> bool {
        self.guards
            .iter()
            .zip(&other.guards)
            .any(|(own, its)| own.1 != its.1 && own.0.is_like(&its.0))
    }

    /// Whether the replacement evaluates it just as the pattern does, but for the order.
    pub fn is_plain(&self) -> bool {
        self.uses.is_some()
            && !(self.is_repeated || self.is_eager || self.is_lazy || self.is_overtaken)
    }
}

/// The expression holes of `pattern` in its order. Those in a loop are left out: no rule can
/// evaluate them ahead.
pub(super) fn operands(
    pattern: &Term,
    replacement: &Term,
    sorts: &[Sort],
    helpers: &[Helper],
) -> Vec<Operand> {
    let [before, after] = [pattern, replacement].map(|term| {
        let mut flow = Flow { sorts, helpers, uses: Vec::new(), has_effect: false };
        flow.follow(term, Use::default());
        flow.uses
    });
    let mut operands: Vec<Operand> = Vec::new();
    for first in &before {
        let is_it = |it: &&Use<'_>| it.slot == first.slot;
        if operands.iter().any(|it| it.slot == first.slot)
            || before.iter().filter(is_it).any(|it| it.in_loop)
        {
            continue;
        }
        let shared = |other: &Use<'_>| {
            first
                .guards
                .iter()
                .zip(&other.guards)
                .take_while(|(a, b)| a.1 == b.1 && a.0.is_like(b.0))
                .count()
        };
        let guards = &first.guards[..before.iter().filter(is_it).map(shared).min().unwrap_or(0)];
        let uses = || after.iter().filter(is_it);
        let positions =
            after.iter().position(|it| is_it(&it)).zip(after.iter().rposition(|it| is_it(&it)));
        operands.push(Operand {
            slot: first.slot,
            guards: guards.iter().map(|&(term, value)| (term.clone(), value)).collect(),
            can_lead: !first.after_effect,
            is_place: before.iter().filter(is_it).any(|it| it.is_place)
                || uses().any(|it| it.is_place),
            uses: positions,
            is_repeated: uses().count() > 1 || uses().any(|it| it.in_loop),
            is_eager: uses().any(|it| shared(it) < guards.len()),
            is_lazy: uses().all(|it| it.guards.len() > shared(it).min(guards.len())),
            is_overtaken: !first.after_effect && uses().any(|it| it.after_effect),
            sinks: uses().any(|it| it.depth > first.depth),
        });
    }
    operands
}

struct Flow<'a> {
    sorts: &'a [Sort],
    helpers: &'a [Helper],
    uses: Vec<Use<'a>>,
    has_effect: bool,
}

impl<'a> Flow<'a> {
    fn follow(&mut self, term: &'a Term, context: Use<'a>) {
        match term.slot().map(|slot| (slot, self.sorts[slot])) {
            Some((slot, Sort::Expression)) => {
                return self.uses.push(Use { slot, after_effect: self.has_effect, ..context });
            }
            Some((_, sort)) => return self.has_effect |= sort == Sort::Statement,
            None => {}
        }
        for (position, operand) in term.operands.iter().enumerate() {
            let mut inner = Use { depth: context.depth + 1, ..context.clone() };
            inner.guards.extend(guards(term, position));
            inner.in_loop |= matches!(term.form, Form::Op(Op::Loop(_))) && position > 0;
            inner.is_place = match term.form {
                Form::Op(Op::Index | Op::Length) => position == 0,
                Form::Selection(..) => context.is_place,
                _ => self.takes_place(term, position),
            };
            self.follow(operand, inner);
        }
        self.has_effect |= matches!(term.form, Form::Op(Op::Return | Op::Jump(_)))
            || matches!(term.form, Form::Builtin(function, _) if function.effect() == Effect::SideEffect)
            || (0..term.operands.len()).any(|position| {
                self.takes_place(term, position) && !self.is_local(&term.operands[position])
            });
    }

    fn is_local(&self, term: &Term) -> bool {
        term.slot().is_some_and(|slot| self.sorts[slot] == Sort::Local)
    }

    /// Whether some overload of `term` writes its operand at `position`, or takes it by reference.
    fn takes_place(&self, term: &Term, position: usize) -> bool {
        match &term.form {
            Form::Op(Op::Assign(_)) => position == 0,
            Form::Op(Op::Unary(op)) => op.step().is_some(),
            Form::Builtin(function, _) => function
                .overloads()
                .filter_map(|it| it.parameters().get(position))
                .any(|it| it.direction != Direction::In || it.requirement.is_by_reference()),
            Form::Helper(name) => self
                .helpers
                .iter()
                .any(|it| it.name == *name && it.parameters.get(position).is_some_and(|it| it.1)),
            _ => false,
        }
    }
}

/// What must hold for `term` to evaluate its operand at `position`.
fn guards(term: &Term, position: usize) -> impl Iterator<Item = (&Term, bool)> {
    let is_last = position + 1 == term.operands.len();
    let operands = &term.operands[..position];
    let conditions: Vec<(&Term, bool)> = match term.form {
        Form::Op(Op::Binary(op)) if op.short_circuits() => {
            operands.iter().map(|it| (it, op == BinaryOp::And)).collect()
        }
        Form::Op(Op::Ternary) => operands.iter().take(1).map(|it| (it, !is_last)).collect(),
        Form::Op(Op::If) => {
            (0..position).step_by(2).map(|arm| (&operands[arm], arm + 1 == position)).collect()
        }
        _ => Vec::new(),
    };
    conditions.into_iter().map(|(mut condition, mut value)| {
        while condition.form == Form::Op(Op::Unary(UnaryOp::Not)) {
            (condition, value) = (&condition.operands[0], !value);
        }
        (condition, value)
    })
}
