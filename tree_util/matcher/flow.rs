//! When each side of a rule evaluates its holes. This is worked out once, as the rule is read.

use super::helper::Helper;
use super::term::{Slot, SlotKind, Term, TermKind};
use crate::tree::{BinaryOp, Direction, Effect, Op, UnaryOp};

/// A condition, and the value that it must have for something to be evaluated.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guard<T = Term> {
    pub condition: T,
    pub value: bool,
}

impl<'a> Guard<&'a Term> {
    /// `!a` being true is the same guard as `a` being false.
    fn new(mut condition: &'a Term, mut value: bool) -> Self {
        while condition.is(Op::Unary(UnaryOp::Not)) {
            condition = &condition.operands[0];
            value = !value;
        }
        Self { condition, value }
    }
}

/// One mention of a hole in a side of a rule.
#[derive(Clone, Default)]
struct Use<'a> {
    slot: Slot,
    guards: Vec<Guard<&'a Term>>,
    depth: usize,
    /// It may be evaluated any number of times.
    in_loop: bool,
    /// The side's own code may have written something by then.
    after_effect: bool,
    /// It is written or indexed, so it cannot be replaced by a copy of its value.
    is_lvalue: bool,
}

impl Use<'_> {
    /// How many of its outermost guards `other` has too.
    fn shared_guards(&self, other: &Self) -> usize {
        let pairs = self.guards.iter().zip(&other.guards);
        pairs
            .take_while(|(own, its)| own.value == its.value && own.condition.is_like(its.condition))
            .count()
    }
}

/// The positions of the first and last mention of a hole, among all mentions of holes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct UseRange {
    pub first: usize,
    pub last: usize,
}

/// How a rule moves the expression in one hole.
#[derive(Debug)]
pub(super) struct Operand {
    pub slot: Slot,
    /// When the pattern reaches it.
    pub guards: Vec<Guard>,
    /// Whether it can be evaluated before all of the pattern's own code.
    pub can_lead: bool,
    pub is_lvalue: bool,
    /// Where the replacement names it, unless that drops it.
    pub uses: Option<UseRange>,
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
    /// The operand whose `first` use in the pattern that is. `None` if the pattern has it in a
    /// loop, since no rule can evaluate it ahead then.
    fn new(first: &Use<'_>, in_pattern: &[Use<'_>], in_replacement: &[Use<'_>]) -> Option<Self> {
        let mut operand = Self {
            slot: first.slot,
            guards: Vec::new(),
            can_lead: !first.after_effect,
            is_lvalue: false,
            uses: None,
            is_repeated: false,
            is_eager: false,
            is_lazy: true,
            is_overtaken: false,
            sinks: false,
        };
        // Only the guards that all its uses share say when the pattern reaches it.
        let mut guard_count = first.guards.len();
        for old in in_pattern.iter().filter(|old| old.slot == first.slot) {
            if old.in_loop {
                return None;
            }
            guard_count = guard_count.min(first.shared_guards(old));
            operand.is_lvalue |= old.is_lvalue;
        }
        for guard in &first.guards[..guard_count] {
            operand.guards.push(Guard { condition: guard.condition.clone(), value: guard.value });
        }
        for (position, new) in in_replacement.iter().enumerate() {
            if new.slot != first.slot {
                continue;
            }
            let shared = first.shared_guards(new).min(guard_count);
            operand.is_lvalue |= new.is_lvalue;
            operand.is_repeated |= operand.uses.is_some() || new.in_loop;
            operand.is_eager |= shared < guard_count;
            operand.is_lazy &= new.guards.len() > shared;
            operand.is_overtaken |= new.after_effect && !first.after_effect;
            operand.sinks |= new.depth > first.depth;
            operand.uses.get_or_insert(UseRange { first: position, last: position }).last =
                position;
        }
        Some(operand)
    }

    /// Whether the pattern never reaches both, as with the arms of `?:`.
    pub fn excludes(&self, other: &Self) -> bool {
        let mut pairs = self.guards.iter().zip(&other.guards);
        pairs.any(|(own, its)| own.value != its.value && own.condition.is_like(&its.condition))
    }

    /// Whether the replacement evaluates it just as the pattern does, but for the order.
    pub fn is_plain(&self) -> bool {
        self.uses.is_some()
            && !(self.is_repeated || self.is_eager || self.is_lazy || self.is_overtaken)
    }
}

/// The expression holes of `pattern` in its order, without those in a loop.
pub(super) fn operands(
    pattern: &Term,
    replacement: &Term,
    slot_kinds: &[SlotKind],
    helpers: &[Helper],
) -> Vec<Operand> {
    let in_pattern = Flow::uses(pattern, slot_kinds, helpers);
    let in_replacement = Flow::uses(replacement, slot_kinds, helpers);
    let mut operands: Vec<Operand> = Vec::new();
    for first in &in_pattern {
        let is_new = operands.iter().all(|operand| operand.slot != first.slot);
        if is_new && let Some(operand) = Operand::new(first, &in_pattern, &in_replacement) {
            operands.push(operand);
        }
    }
    operands
}

/// A walk over one side of a rule, in the order of evaluation.
struct Flow<'a> {
    slot_kinds: &'a [SlotKind],
    helpers: &'a [Helper],
    uses: Vec<Use<'a>>,
    has_effect: bool,
}

impl<'a> Flow<'a> {
    fn uses(side: &'a Term, slot_kinds: &'a [SlotKind], helpers: &'a [Helper]) -> Vec<Use<'a>> {
        let mut flow = Self { slot_kinds, helpers, uses: Vec::new(), has_effect: false };
        flow.follow(side, Use::default());
        flow.uses
    }

    /// `context` is the use that a hole would be if it stood for `term`.
    fn follow(&mut self, term: &'a Term, context: Use<'a>) {
        if let Some(slot) = term.slot() {
            match self.slot_kinds[slot] {
                SlotKind::Expression => {
                    self.uses.push(Use { slot, after_effect: self.has_effect, ..context })
                }
                SlotKind::Statement => self.has_effect = true,
                SlotKind::Type | SlotKind::Local | SlotKind::Parameter => {}
            }
            return;
        }
        for (position, operand) in term.operands.iter().enumerate() {
            let mut inner = Use { depth: context.depth + 1, ..context.clone() };
            add_guards(term, position, &mut inner.guards);
            inner.in_loop |= matches!(term.kind, TermKind::Op(Op::Loop(_))) && position > 0;
            inner.is_lvalue = match term.kind {
                TermKind::Op(Op::Index | Op::Length) => position == 0,
                TermKind::Selection(..) => context.is_lvalue,
                _ => self.needs_lvalue(term, position),
            };
            self.follow(operand, inner);
        }
        self.has_effect |= self.has_own_effect(term);
    }

    /// Whether the top of `term` jumps, or may write more than a local of the rule.
    fn has_own_effect(&self, term: &Term) -> bool {
        match term.kind {
            TermKind::Op(Op::Return | Op::Jump(_)) => true,
            TermKind::Builtin(function, _) if function.effect() == Effect::SideEffect => true,
            // A function of the shader's own may do anything.
            TermKind::Helper(ref name) if self.helpers.iter().all(|it| it.name != *name) => true,
            _ => term.operands.iter().enumerate().any(|(position, operand)| {
                self.needs_lvalue(term, position) && !self.is_local(operand)
            }),
        }
    }

    fn is_local(&self, term: &Term) -> bool {
        term.slot().is_some_and(|slot| self.slot_kinds[slot] == SlotKind::Local)
    }

    /// Whether some overload of `term` writes its operand at `position`, or gets it by reference.
    fn needs_lvalue(&self, term: &Term, position: usize) -> bool {
        match &term.kind {
            TermKind::Op(Op::Assign(_)) => position == 0,
            TermKind::Op(Op::Unary(op)) => op.step().is_some(),
            TermKind::Builtin(function, _) => function.overloads().any(|overload| {
                let Some(parameter) = overload.parameters().get(position) else { return false };
                parameter.direction != Direction::In || parameter.requirement.is_by_reference()
            }),
            TermKind::Helper(name) => self.helpers.iter().any(|helper| {
                let Some(parameter) = helper.parameters.get(position) else { return false };
                helper.name == *name && parameter.is_written
            }),
            _ => false,
        }
    }
}

/// Adds what must hold for `term` to evaluate its operand at `position`.
fn add_guards<'a>(term: &'a Term, position: usize, guards: &mut Vec<Guard<&'a Term>>) {
    let operands = &term.operands;
    match term.kind {
        TermKind::Op(Op::Binary(op)) if op.short_circuits() && position == 1 => {
            guards.push(Guard::new(&operands[0], op == BinaryOp::And));
        }
        // Conditions and what they guard alternate, and a last operand is the `else`.
        TermKind::Op(Op::Ternary | Op::If) => {
            for condition in (0..position).step_by(2) {
                guards.push(Guard::new(&operands[condition], condition + 1 == position));
            }
        }
        _ => {}
    }
}
