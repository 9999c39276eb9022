//! Making an expression safe to name twice, or to evaluate at another time.

use super::{declare_local, has_side_effects, is_place, is_written, nothing, sequence};
use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::tree::{
    Effect, Holds, Known, NodeId, Op, Shader, StaticUse, Storage, Subtree, Type, UnaryOp, VariableId, typing,
};

/// Whether `node` is made of constants and the indices of counted loops, as ESSL 1.00 asks of most indices.
pub(super) fn is_constant_index(shader: &Shader, node: NodeId) -> bool {
    shader.is_computed_from(node, |it| it.known != Known::Nothing || it.static_use.contains(StaticUse::LOOP_INDEX))
}

/// Whether `node` is short, and has the same value however late it is evaluated.
pub(super) fn is_fixed(shader: &Shader, node: NodeId) -> bool {
    const LONGEST: usize = 16;
    let is_read_only = |part: NodeId| match shader.op(part) {
        Op::Symbol(variable) => shader[variable].is_read_only() && shader[variable].storage != Storage::Buffer,
        op if op.is_selection() => !shader.ty(shader.children(part)[0]).is_reference(),
        op => matches!(op, Op::Constant(_) | Op::Text(_)),
    };
    (shader.descendants(node).all(is_read_only) || is_constant_index(shader, node))
        && shader.descendants(node).nth(LONGEST).is_none()
}

/// Whether a variable can hold a value of `ty`, and take it by assignment.
pub(super) fn can_be_copied(shader: &Shader, ty: Type) -> bool {
    ty.is_numeric()
        || typing::is_plain_data(&shader.types, ty)
            && shader.types.block(ty).is_none()
            && (!shader.types.holds(ty).contains(Holds::ARRAY) || shader.dialect.has(Feature::ArrayValues))
}

/// Whether the order of `effect`, which has side effects, and `other` may matter.
pub fn may_disturb(shader: &Shader, effect: NodeId, other: NodeId) -> bool {
    let is_private = |variable: VariableId| shader[variable].storage.is_in_function();
    let (mut written, mut reaches_out) = (Vec::new(), false);
    for part in shader.descendants(effect) {
        match shader.op(part) {
            Op::Symbol(variable) if is_written(shader, part) => {
                written.push(variable);
                // Two buffers may be one memory.
                reaches_out |= shader[variable].storage == Storage::Buffer;
            }
            Op::Builtin(overload) => reaches_out |= overload.function().effect() == Effect::SideEffect,
            op => {
                reaches_out |=
                    matches!(op, Op::Call(_) | Op::CallSubroutine(_) | Op::Jump(_)) || shader.ty(part).is_reference()
            }
        }
    }
    written.sort_unstable();
    has_side_effects(shader, other)
        || shader.descendants(other).any(|part| match shader.op(part) {
            _ if reaches_out && shader.ty(part).is_reference() => true,
            Op::Symbol(it) if shader[it].is_read_only() && shader[it].storage != Storage::Buffer => false,
            Op::Symbol(it) => reaches_out && !is_private(it) || written.binary_search(&it).is_ok(),
            Op::Builtin(overload) => reaches_out && overload.function().effect() != Effect::Pure,
            _ => false,
        })
}

/// Evaluates `value` at the end of `statements`, and returns a cheap expression that keeps standing for the result.
///
/// That is a temporary, or `value` itself if nothing can change it. Of what no variable can hold, such as a sampler,
/// only the indices are evaluated. Put `statements` before the uses, perhaps with [`sequence`].
///
/// # Errors
/// If `value` is no expression.
pub fn evaluate_once(shader: &mut Shader, value: Subtree, statements: &mut Vec<Subtree>) -> Result<Subtree> {
    let (node, ty) = (value.id(), shader.ty(value.id()));
    if is_fixed(shader, node) {
        Ok(value)
    } else if shader.op(node) == Op::Unary(UnaryOp::Nonuniform) {
        // The mark must stay on the value that is used.
        shader.wrap(shader.children(node)[0], |shader, inner| evaluate_once(shader, inner, statements)).map(|()| value)
    } else if !can_be_copied(shader, ty) && (ty.is_opaque() || shader.root_variable(node).is_some()) {
        pin_indices(shader, node, statements).map(|()| value)
    } else {
        declare_local(shader, (ty, shader.precision(node)), Some(value), statements).map(|local| shader.name(local))
    }
}

/// Evaluates the indices of the l-value `target` at the end of `statements`, so that it keeps naming the same place
/// and has no side effects: `a[i++].x` becomes `a[t].x`.
///
/// # Errors
/// If the tree below `target` is ill formed.
pub fn pin_indices(shader: &mut Shader, target: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    let parts: Vec<NodeId> = shader.selections(target).collect();
    for &part in parts.iter().rev() {
        let computed = match (shader.op(part), shader.children(part)) {
            (Op::Index, &[_, index]) if !is_constant_index(shader, index) => vec![index],
            (Op::Symbol(_) | Op::Field(_) | Op::Swizzle(_) | Op::Index, _) => continue,
            // What is selected from is a value, or makes a sampler of its operands.
            _ if part != target => vec![part],
            (_, operands) => operands.to_vec(),
        };
        for node in computed {
            shader.wrap(node, |shader, value| evaluate_once(shader, value, statements))?;
        }
    }
    Ok(())
}

/// Evaluates `operand` at the end of `statements`, and leaves what stands for the result where it was: by
/// [`pin_indices`] if its user needs the place itself, and otherwise by [`evaluate_once`].
///
/// # Errors
/// If the tree below `operand` is ill formed.
pub fn pin_operand(shader: &mut Shader, operand: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    if is_place(shader, operand) || shader.parent(operand).is_some_and(|user| shader.op(user) == Op::Length) {
        pin_indices(shader, operand, statements)
    } else {
        shader.wrap(operand, |shader, value| evaluate_once(shader, value, statements))
    }
}

/// An expression that runs `before`, then `value`, then `after`, and has what `value` gave, which may be `void`.
///
/// # Errors
/// If `value` is no expression.
pub fn surround(shader: &mut Shader, mut before: Vec<Subtree>, value: Subtree, after: Vec<Subtree>) -> Result<Subtree> {
    let result = if after.is_empty() {
        value
    } else if shader.ty(value.id()) == Type::VOID {
        before.push(value);
        nothing(shader)?
    } else {
        evaluate_once(shader, value, &mut before)?
    };
    before.extend(after);
    sequence(shader, before, result)
}
