//! Evaluates ahead of a replacement those operands that it would evaluate too often, too late or
//! unreached.

use super::flow::{Guard, Operand};
use super::instance::Builder;
use super::term::{Binding, Slot, SlotSet};
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, Effect, NodeId, Op, Precision, Shader, Storage, Subtree, Type, UnaryOp,
    has_side_effects,
};
use crate::tree_util::once::{can_be_copied, is_fixed};
use crate::tree_util::{
    Zeroing, assign, block, declare_local, evaluate_once, may_disturb, pin_indices, zero,
};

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
/// holes hold. `is_in_guard` if a guard names it once more.
fn must_go_ahead(
    shader: &Shader,
    operand: &Operand,
    node: NodeId,
    has_effects: bool,
    is_in_guard: bool,
) -> bool {
    if has_effects {
        !operand.is_plain() || is_in_guard
    } else if is_fixed(shader, node) {
        false
    } else if is_name(shader, node) {
        operand.is_overtaken
    } else {
        operand.is_repeated
            || operand.is_eager
            || operand.is_overtaken
            || is_in_guard
            || operand.is_lazy && operand.uses.is_some() && needs_neighbours(shader, node)
    }
}

fn can_go_ahead(shader: &Shader, operand: &Operand, node: NodeId, is_in_guard: bool) -> bool {
    let is_value = !operand.is_lvalue && can_be_copied(shader, shader.ty(node));
    let is_dropped = operand.uses.is_none() && !is_in_guard;
    let is_unguarded = operand.guards.is_empty() && shader.ty(node) != Type::VOID;
    operand.can_lead && (is_dropped || is_value || is_unguarded || is_name(shader, node))
}

fn is_too_tall(shader: &Shader, operand: &Operand, node: NodeId) -> bool {
    let is_movable = operand.can_lead && operand.guards.is_empty();
    // Counting a few nodes is cheaper than measuring the height.
    operand.sinks
        && is_movable
        && shader.descendants(node).nth(TALLEST).is_some()
        && shader.height(node) > TALLEST
}

/// Adds the holes that the guards of `operand` name.
fn add_guard_holes(operand: &Operand, holes: &mut SlotSet) {
    for guard in &operand.guards {
        for part in guard.condition.parts() {
            if let Some(slot) = part.slot() {
                holes.insert(slot);
            }
        }
    }
}

impl Builder<'_> {
    fn node_in(&self, slot: Slot) -> NodeId {
        match self.bindings[slot] {
            Binding::Node(node) | Binding::Model(node) => node,
            _ => NodeId::NONE,
        }
    }

    /// Which of `operands` must be evaluated ahead, with those that are `chosen` already. `None`
    /// if one of them cannot be.
    pub fn choose_ahead(
        &self,
        operands: &[Operand],
        is_in_order: bool,
        mut chosen: SlotSet,
    ) -> Option<SlotSet> {
        let shader = &*self.shader;
        for operand in operands {
            if is_too_tall(shader, operand, self.node_in(operand.slot)) {
                chosen.insert(operand.slot);
            }
        }
        if is_in_order && chosen.is_empty() {
            return Some(chosen);
        }
        let mut with_effects = SlotSet::default();
        for operand in operands {
            if has_side_effects(shader, self.node_in(operand.slot)) {
                with_effects.insert(operand.slot);
            }
        }
        // The holes that the guards of the chosen operands name once more.
        let mut in_guards = SlotSet::default();
        for (position, operand) in operands.iter().enumerate().rev() {
            let slot = operand.slot;
            let node = self.node_in(slot);
            let is_in_guard = in_guards.contains(slot);
            let may_be_disturbed =
                !with_effects.is_empty() && (operand.uses.is_some() || is_in_guard);
            let mut later = operands[position + 1..].iter();
            if chosen.contains(slot)
                || must_go_ahead(shader, operand, node, with_effects.contains(slot), is_in_guard)
                || may_be_disturbed
                    && later.any(|later| self.swaps(operand, later, chosen, with_effects))
            {
                if !can_go_ahead(shader, operand, node, is_in_guard) {
                    return None;
                }
                chosen.insert(slot);
                add_guard_holes(operand, &mut in_guards);
            }
        }
        Some(chosen)
    }

    /// Whether the pattern's `later` operand would come before its `earlier` one, and that matters.
    fn swaps(
        &self,
        earlier: &Operand,
        later: &Operand,
        chosen: SlotSet,
        with_effects: SlotSet,
    ) -> bool {
        let is_reordered = match (earlier.uses, later.uses) {
            (Some(earlier), Some(later)) => earlier.last > later.first,
            _ => false,
        };
        let disturbs = |writer: &Operand, other: &Operand| {
            with_effects.contains(writer.slot)
                && may_disturb(self.shader, self.node_in(writer.slot), self.node_in(other.slot))
        };
        (is_reordered || chosen.contains(later.slot))
            && !earlier.excludes(later)
            && (disturbs(earlier, later) || disturbs(later, earlier))
    }

    /// The statements that evaluate the `chosen` operands, whose holes then stand for the results.
    /// Numbers get at least the precision `lowest`.
    pub fn evaluate_ahead(
        &mut self,
        operands: &[Operand],
        chosen: SlotSet,
        lowest: Precision,
    ) -> Result<Vec<Subtree>> {
        let mut statements = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            if !chosen.contains(operand.slot) {
                continue;
            }
            let mut in_guards = SlotSet::default();
            for later in &operands[position..] {
                add_guard_holes(later, &mut in_guards);
            }
            let is_needed = operand.uses.is_some() || in_guards.contains(operand.slot);
            self.evaluate_operand(operand, is_needed, lowest, &mut statements)?;
        }
        Ok(statements)
    }

    /// `is_needed` if anything names its hole afterwards.
    fn evaluate_operand(
        &mut self,
        operand: &Operand,
        is_needed: bool,
        lowest: Precision,
        statements: &mut Vec<Subtree>,
    ) -> Result<()> {
        let guard = self.guard(&operand.guards)?;
        let node = self.node_in(operand.slot);
        let shader = &mut *self.shader;
        let is_lvalue = operand.is_lvalue && shader.root_variable(node).is_some();
        let stays_a_reference = is_lvalue || !can_be_copied(shader, shader.ty(node));
        let mut value = shader.take(node);
        if guard.is_none() {
            value = lift_sequence(shader, value, statements);
        }
        if !is_needed {
            statements.push(guarded(shader, guard, value)?);
            return Ok(());
        }
        let result = if stays_a_reference {
            pin_indices(shader, value.id(), statements)?;
            value
        } else if guard.is_none() && shader.precision(value.id()) >= lowest {
            evaluate_once(shader, value, statements)?
        } else {
            store(shader, guard, value, lowest, statements)?
        };
        self.bindings[operand.slot] = Binding::Model(result.id());
        Ok(())
    }

    /// The test of all `guards`. It copies their holes, which hold only names by now.
    fn guard(&mut self, guards: &[Guard]) -> Result<Option<Subtree>> {
        let mut all: Option<Subtree> = None;
        for Guard { condition, value } in guards {
            let mut test = Subtree(self.copy(condition)?);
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
    if guard.is_none() {
        let variable = declare_local(shader, (ty, precision), Some(value), statements)?;
        return Ok(shader.name(variable));
    }
    let initial = if Zeroing::uses_constant(shader, ty) { Some(zero(shader, ty)?) } else { None };
    let variable = declare_local(shader, (ty, precision), initial, statements)?;
    let target = shader.name(variable);
    let assignment = assign(shader, target, value)?;
    statements.push(guarded(shader, guard, assignment)?);
    Ok(shader.name(variable))
}

/// Moves to `statements` those of a sequence that `value` starts with, so that sequences do not
/// nest.
fn lift_sequence(shader: &mut Shader, value: Subtree, statements: &mut Vec<Subtree>) -> Subtree {
    let mut sequence = value.id();
    while shader.op(sequence) != Op::Sequence {
        let Some(&first) = shader.children(sequence).first() else { return value };
        sequence = first;
    }
    let mut parts = shader.take_children(sequence);
    let last = parts.pop().unwrap_or(Subtree::NONE);
    statements.append(&mut parts);
    if sequence == value.id() {
        return last;
    }
    shader.replace(sequence, last);
    value
}
