//! Making an expression safe to name twice, or to evaluate at another time.

use super::{
    Writers, declare_local, has_side_effects, indices, is_written, needs_lvalue, nothing, sequence,
    writers,
};
use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::tree::{
    Effect, Holds, Known, NodeId, Op, Shader, StaticUse, Subtree, Type, UnaryOp, typing,
};

/// Whether `node` is made of constants and the indices of counted loops, as ESSL 1.00 asks of most
/// indices.
pub(super) fn is_constant_index(shader: &Shader, node: NodeId) -> bool {
    shader.is_computed_from(node, |variable| {
        variable.known != Known::Nothing || variable.static_use.contains(StaticUse::LOOP_INDEX)
    })
}

/// Whether `node` is short, and has the same value however late it is evaluated.
pub(super) fn is_fixed(shader: &Shader, node: NodeId) -> bool {
    const LONGEST: usize = 16;
    let is_read_only = |part: NodeId| {
        let op = shader.op(part);
        let is_plain =
            op.is_selection() || matches!(op, Op::Symbol(_) | Op::Constant(_) | Op::Text(_));
        is_plain && writers(shader, part) == Writers::Nobody
    };
    (shader.descendants(node).all(is_read_only) || is_constant_index(shader, node))
        && shader.descendants(node).nth(LONGEST).is_none()
}

/// Whether a variable can hold a value of `ty`, and be assigned one.
pub(super) fn can_be_copied(shader: &Shader, ty: Type) -> bool {
    if ty.is_numeric() {
        return true;
    }
    let has_array = shader.types.holds(ty).contains(Holds::ARRAY);
    typing::is_plain_data(&shader.types, ty)
        && shader.types.block(ty).is_none()
        && (!has_array || shader.dialect.has(Feature::ArrayValues))
}

/// Whether the order of `effect`, which has side effects, and `other` may matter.
pub fn may_disturb(shader: &Shader, effect: NodeId, other: NodeId) -> bool {
    let mut written = Vec::new();
    // Besides `written`, all that has these writers or more may change.
    let mut wider = Writers::OtherInvocations;
    for part in shader.descendants(effect) {
        match shader.op(part) {
            Op::Call(_) | Op::CallSubroutine(_) | Op::Callback(_) | Op::Jump(_) => {
                wider = Writers::Invocation
            }
            Op::Builtin(overload) if overload.function().effect() == Effect::SideEffect => {
                wider = Writers::Invocation
            }
            Op::Symbol(_) | Op::Field(_) if is_written(shader, part) => {
                written.extend(shader.symbol(part));
                if writers(shader, part) >= Writers::Aliases {
                    wider = wider.min(Writers::Aliases);
                }
            }
            _ => {}
        }
    }
    written.sort_unstable();
    let may_change = |part: NodeId| {
        let is_named =
            shader.symbol(part).is_some_and(|variable| written.binary_search(&variable).is_ok());
        is_named || writers(shader, part) >= wider
    };
    has_side_effects(shader, other) || shader.descendants(other).any(may_change)
}

/// Evaluates `value` at the end of `statements`, and returns a cheap expression that has the
/// result whenever it is evaluated later.
///
/// That is a temporary, or `value` itself if nothing can change it. If no variable can hold the
/// value, as with a sampler, only its indices are evaluated. Put `statements` before the uses,
/// perhaps with [`sequence`].
///
/// # Errors
/// If `value` is no expression.
pub fn evaluate_once(
    shader: &mut Shader,
    value: Subtree,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let node = value.id();
    let ty = shader.ty(node);
    if is_fixed(shader, node) {
        return Ok(value);
    }
    if shader.op(node) == Op::Unary(UnaryOp::Nonuniform) {
        // `nonuniformEXT` must stay on the value that is used.
        let [inner] = shader.operands(node);
        evaluate_in_place(shader, inner, statements)?;
        return Ok(value);
    }
    if !can_be_copied(shader, ty) && (ty.is_opaque() || shader.root_variable(node).is_some()) {
        pin_indices(shader, node, statements)?;
        return Ok(value);
    }
    let local = declare_local(shader, (ty, shader.precision(node)), Some(value), statements)?;
    Ok(shader.name(local))
}

/// [`evaluate_once`] for a node that is in the tree.
fn evaluate_in_place(
    shader: &mut Shader,
    node: NodeId,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    shader.wrap(node, |shader, value| evaluate_once(shader, value, statements))
}

/// Evaluates the indices of the l-value `target` at the end of `statements`, so that it keeps
/// naming the same place and has no side effects: `a[i++].x` becomes `a[t].x`.
pub fn pin_indices(
    shader: &mut Shader,
    target: NodeId,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    let mut computed = indices(shader, target);
    computed.retain(|&index| !is_constant_index(shader, index));
    let is_referenced = computed.first().is_some_and(|&first| shader.ty(first).is_reference());
    match shader.selections(target).last() {
        Some(root) if is_referenced || shader.symbol(root).is_some() => {}
        // The selection starts from a temporary value.
        Some(root) if root != target => computed.insert(0, root),
        // `target` constructs a combined sampler.
        _ => computed = shader.children(target).to_vec(),
    }
    for node in computed {
        evaluate_in_place(shader, node, statements)?;
    }
    Ok(())
}

/// Evaluates `operand` at the end of `statements`, and leaves what stands for the result where it
/// was: by [`pin_indices`] if its user needs the place itself, and otherwise by [`evaluate_once`].
pub fn pin_operand(
    shader: &mut Shader,
    operand: NodeId,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    if needs_lvalue(shader, operand)
        || shader.parent(operand).is_some_and(|user| shader.op(user) == Op::Length)
    {
        pin_indices(shader, operand, statements)
    } else {
        evaluate_in_place(shader, operand, statements)
    }
}

/// An expression that runs `before`, then `value`, then `after`, and has what `value` gave, which
/// may be `void`.
///
/// # Errors
/// If `value` is no expression.
pub fn surround(
    shader: &mut Shader,
    mut before: Vec<Subtree>,
    value: Subtree,
    after: Vec<Subtree>,
) -> Result<Subtree> {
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

/// `x += f()` reads `x` last. This moves `f()` ahead of the `assignment`, so that a pass may put
/// something in its place that reads `x` first.
pub(crate) fn evaluate_value_first(shader: &mut Shader, assignment: NodeId) -> Result<()> {
    let [target, value] = shader.operands(assignment);
    if !has_side_effects(shader, value) {
        return Ok(());
    }
    let mut statements = Vec::new();
    pin_indices(shader, target, &mut statements)?;
    shader.wrap(value, |shader, value| evaluate_once(shader, value, &mut statements))?;
    shader.wrap(assignment, |shader, assignment| sequence(shader, statements, assignment))
}
