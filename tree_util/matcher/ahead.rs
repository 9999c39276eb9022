//! Evaluates ahead of a replacement those operands that it would evaluate too often, too late or
//! unreached.

use super::flow::{Guard, Operand};
use super::instance::Builder;
use super::term::{Binding, Slot, Term};
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, Effect, NodeId, Op, Precision, Shader, Storage, Subtree, Type, UnaryOp,
    has_side_effects,
};
use crate::tree_util::once::{can_be_copied, is_fixed};
use crate::tree_util::{
    Zeroing, assign, block, declare_local, evaluate_once, may_disturb, pin_indices, zero,
};

/// Some slots, as bits.
pub(super) type Slots = u64;

/// An operand that is taller than this is evaluated ahead, so that a rule which applies all along a
/// chain keeps it flat.
const TALLEST: usize = 64;

/// Whether `node` is a variable or a fixed part of one, which costs nothing to name again and is
/// safe to read anywhere.
fn is_name(shader: &Shader, node: NodeId) -> bool {
    shader.selections(node).all(|part| match (shader.op(part), shader.children(part)) {
        (Op::Symbol(variable), _) => {
            !matches!(shader[variable].storage, Storage::Buffer | Storage::Shared)
        }
        (Op::Index, &[_, index]) => shader.constant(index).is_some(),
        (Op::Field(_) | Op::Swizzle(_), &[base]) => !shader.ty(base).is_reference(),
        (op, _) => matches!(op, Op::Constant(_)),
    })
}

/// Derivatives are undefined where only some invocations come.
fn needs_neighbours(shader: &Shader, node: NodeId) -> bool {
    shader
        .descendants(node)
        .any(|part| shader.called_builtin(part).is_some_and(|it| it.effect() == Effect::Derivative))
}

/// Whether `node`, which fills the hole of `operand`, must be evaluated ahead whatever the other
/// holes hold. `is_asked` if a guard names it once more.
fn needs_own_turn(
    shader: &Shader,
    operand: &Operand,
    node: NodeId,
    has_effects: bool,
    is_asked: bool,
) -> bool {
    if has_effects {
        !operand.is_plain() || is_asked
    } else if is_name(shader, node) || is_fixed(shader, node) {
        operand.is_overtaken && !is_fixed(shader, node)
    } else {
        operand.is_repeated
            || operand.is_eager
            || operand.is_overtaken
            || is_asked
            || operand.is_lazy && operand.uses.is_some() && needs_neighbours(shader, node)
    }
}

fn can_go_ahead(shader: &Shader, operand: &Operand, node: NodeId, is_asked: bool) -> bool {
    let is_value = !operand.is_place && can_be_copied(shader, shader.ty(node));
    let is_dropped = operand.uses.is_none() && !is_asked;
    let is_unguarded = operand.guards.is_empty() && shader.ty(node) != Type::VOID;
    operand.can_lead && (is_dropped || is_value || is_unguarded || is_name(shader, node))
}

impl Builder<'_> {
    fn bound(&self, slot: Slot) -> NodeId {
        if let Binding::Node(node) | Binding::Model(node) = self.bindings[slot] {
            node
        } else {
            NodeId::NONE
        }
    }

    /// Which of `operands` must be evaluated ahead, or `None` if one of those cannot be.
    pub fn choose_ahead(
        &self,
        operands: &[Operand],
        is_in_order: bool,
        mut chosen: Slots,
    ) -> Option<Slots> {
        let shader = &*self.shader;
        let is_tall = |it: &Operand| {
            it.sinks
                && it.can_lead
                && it.guards.is_empty()
                && shader.descendants(self.bound(it.slot)).nth(TALLEST).is_some()
                && shader.height(self.bound(it.slot)) > TALLEST
        };
        chosen |=
            operands.iter().filter(|it| is_tall(it)).fold(0, |slots, it| slots | 1 << it.slot);
        if is_in_order && chosen == 0 {
            return Some(0);
        }
        let effects = operands.iter().filter(|it| has_side_effects(shader, self.bound(it.slot)));
        let effects: Slots = effects.fold(0, |slots, it| slots | 1 << it.slot);
        // The holes that the guards of those chosen name once more.
        let mut asked: Slots = 0;
        for (position, operand) in operands.iter().enumerate().rev() {
            let node = self.bound(operand.slot);
            let bit = 1 << operand.slot;
            let is_out_of_order = |later: &Operand| {
                let other = self.bound(later.slot);
                let comes_late = chosen & 1 << later.slot != 0
                    || operand.uses.zip(later.uses).is_some_and(|(own, its)| own.1 > its.0);
                comes_late
                    && !operand.excludes(later)
                    && (operand.uses.is_some() || asked & bit != 0)
                    && (effects & bit != 0 && may_disturb(shader, node, other)
                        || effects & 1 << later.slot != 0 && may_disturb(shader, other, node))
            };
            let is_needed =
                needs_own_turn(shader, operand, node, effects & bit != 0, asked & bit != 0);
            if is_needed || effects != 0 && operands[position + 1..].iter().any(is_out_of_order) {
                chosen |= bit;
            }
            if chosen & bit != 0 {
                can_go_ahead(shader, operand, node, asked & bit != 0).then_some(())?;
                asked |= operand
                    .guards
                    .iter()
                    .flat_map(|(term, _)| term.parts().filter_map(Term::slot))
                    .fold(0, |slots, slot| slots | 1 << slot);
            }
        }
        Some(chosen)
    }

    /// The statements that evaluate the `chosen` operands, whose holes then stand for the results.
    /// Numbers get at least the precision `lowest`.
    pub fn evaluate_ahead(
        &mut self,
        operands: &[Operand],
        chosen: Slots,
        lowest: Precision,
    ) -> Result<Vec<Subtree>> {
        let mut statements = Vec::new();
        for (position, operand) in
            operands.iter().enumerate().filter(|(_, it)| chosen & 1 << it.slot != 0)
        {
            let names_it =
                |(term, _): &Guard| term.parts().any(|part| part.slot() == Some(operand.slot));
            let is_named = operand.uses.is_some()
                || operands[position..].iter().any(|it| it.guards.iter().any(names_it));
            let guard = self.guard(&operand.guards)?;
            let node = self.bound(operand.slot);
            let shader = &mut *self.shader;
            let is_place = operand.is_place && shader.root_variable(node).is_some()
                || !can_be_copied(shader, shader.ty(node));
            let mut value = shader.take(node);
            if guard.is_none() {
                value = lift_sequence(shader, value, &mut statements);
            }
            let result = match guard {
                _ if !is_named => {
                    statements.push(guarded(shader, guard, value)?);
                    continue;
                }
                _ if is_place => {
                    pin_indices(shader, value.id(), &mut statements).map(|()| value)?
                }
                None if shader.precision(value.id()) >= lowest => {
                    evaluate_once(shader, value, &mut statements)?
                }
                _ => store(shader, guard, value, lowest, &mut statements)?,
            };
            self.bindings[operand.slot] = Binding::Model(result.id());
        }
        Ok(statements)
    }

    /// The test of all `guards`. It copies their holes, which hold only names by now.
    fn guard(&mut self, guards: &[Guard]) -> Result<Option<Subtree>> {
        let mut all: Option<Subtree> = None;
        for (term, value) in guards {
            let mut test = Subtree(self.copy(term)?);
            if !value {
                test = self.shader.build(Op::Unary(UnaryOp::Not), test)?;
            }
            all = Some(match all {
                Some(earlier) => self.shader.build(Op::Binary(BinaryOp::And), [earlier, test])?,
                None => test,
            });
        }
        Ok(all)
    }
}

fn guarded(shader: &mut Shader, guard: Option<Subtree>, statement: Subtree) -> Result<Subtree> {
    let Some(guard) = guard else { return Ok(statement) };
    let body = block(shader, statement)?;
    shader.build(Op::If, [guard, body])
}

/// A temporary that holds `value` if `guard` lets it be evaluated.
fn store(
    shader: &mut Shader,
    guard: Option<Subtree>,
    value: Subtree,
    lowest: Precision,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let ty = shader.ty(value.id());
    let own = shader.precision(value.id());
    let precision = if own == Precision::None { own } else { own.max(lowest) };
    let (initial, later) = match guard {
        Some(_) => {
            (Zeroing::uses_constant(shader, ty).then(|| zero(shader, ty)).transpose()?, Some(value))
        }
        None => (Some(value), None),
    };
    let variable = declare_local(shader, (ty, precision), initial, statements)?;
    if let Some(value) = later {
        let target = shader.name(variable);
        let assignment = assign(shader, target, value)?;
        statements.push(guarded(shader, guard, assignment)?);
    }
    Ok(shader.name(variable))
}

/// Moves to `statements` those of a sequence that `value` starts with, so that sequences do not
/// nest.
fn lift_sequence(shader: &mut Shader, value: Subtree, statements: &mut Vec<Subtree>) -> Subtree {
    let mut leading =
        std::iter::successors(Some(value.id()), |&node| shader.children(node).first().copied());
    let Some(sequence) = leading.find(|&node| shader.op(node) == Op::Sequence) else {
        return value;
    };
    let mut parts = shader.take_children(sequence);
    let last = parts.pop().unwrap_or(Subtree::NONE);
    statements.append(&mut parts);
    if sequence == value.id() {
        return last;
    }
    shader.replace(sequence, last);
    value
}
