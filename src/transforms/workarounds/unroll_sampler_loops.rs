//! Until 2016, macOS crashed on an array of samplers that is indexed by a loop's index.
//!
//! `for (int i = 0; i < 2; i++) c += texture2D(s[i], p);` becomes
//! `c += texture2D(s[0], p); c += texture2D(s[1], p);`
//!
//! An iteration that has other uses for the index, or that jumps, stays a loop that runs once.
//! There `continue` still works, `break` sets a flag, and ESSL 1.00 still accepts the index. As a
//! constant, it could be out of range.

use crate::diagnostic::Result;
use crate::tree::evaluate::{Operand, convert, operation};
use crate::tree::{
    CountedLoop, Holds, Jump, Kind, NodeId, Op, Shader, Subtree, Type, Value, VariableId,
    counted_loop,
};
use crate::tree_util::{
    block, deep_copy, expression, flag_jumps, int, is_written, own_jumps, statement,
};

/// Unrolls each counted loop whose index selects a sampler.
///
/// # Errors
/// If that takes too much code.
pub fn unroll_sampler_loops(shader: &mut Shader) -> Result<()> {
    if !shader.find_including_detached(Kind::Index).any(|node| selects_sampler(shader, node)) {
        return Ok(());
    }
    // Inner loops come first, so that the copies of an outer one hold nothing more to unroll.
    for node in shader.find(Kind::Loop) {
        let [start, condition, step, body] = shader.operands(node);
        let Ok(counted) = counted_loop(shader, [start, condition, step]) else { continue };
        let uses = uses_below(shader, body, counted.index);
        if uses.iter().any(|&index| sampler_selection(shader, index).is_some())
            && !uses.iter().any(|&index| is_written(shader, index))
        {
            shader.wrap(node, |shader, _| unrolled(shader, node, counted))?;
        }
    }
    Ok(())
}

fn selects_sampler(shader: &Shader, node: NodeId) -> bool {
    shader.op(node) == Op::Index && shader.types.holds(shader.ty(node)).contains(Holds::OPAQUE)
}

fn uses_below(shader: &Shader, node: NodeId, variable: VariableId) -> Vec<NodeId> {
    shader.descendants(node).filter(|&it| shader.symbol(it) == Some(variable)).collect()
}

/// The selection from an array of samplers whose index is or holds `node`.
fn sampler_selection(shader: &Shader, mut node: NodeId) -> Option<NodeId> {
    loop {
        let parent = shader.parent(node)?;
        if shader.position(node) == 1 && selects_sampler(shader, parent) {
            return Some(parent);
        }
        node = parent;
    }
}

fn unrolled(shader: &mut Shader, node: NodeId, counted: CountedLoop) -> Result<Subtree> {
    let [_, _, _, body] = shader.operands(node);
    let mut statements = Vec::new();
    let has_left = flag_jumps(shader, body, Jump::Break, &mut statements)?;
    let mut next = scalar(shader, counted.first);
    while let Some(value) = next
        && is_in_range(shader, counted, value) == Some(true)
    {
        shader.check_growth("unrolling this loop over samplers would take too much code")?;
        let copy = iteration(shader, node, value)?;
        match has_left {
            Some(has_left) => {
                statements.push(statement!(shader, "if (!$has_left) { $copy; }", has_left, copy)?);
            }
            None => statements.extend(copy),
        }
        next = stepped(shader, counted, value);
    }
    block(shader, statements)
}

fn scalar(shader: &Shader, node: NodeId) -> Option<Value> {
    Some(shader.constant(node)?[0])
}

/// Whether the loop's condition holds while its index is `value`.
fn is_in_range(shader: &Shader, counted: CountedLoop, value: Value) -> Option<bool> {
    let ty = shader[counted.index].ty;
    let operands = [(ty, vec![value]), (ty, vec![scalar(shader, counted.bound)?])];
    let result = evaluated(shader, Op::Binary(counted.comparison), Type::BOOL, &operands)?;
    Some(result == [Value::Bool(true)])
}

/// The value of the loop's index after `value`.
fn stepped(shader: &Shader, counted: CountedLoop, value: Value) -> Option<Value> {
    let ty = shader[counted.index].ty;
    let step = match counted.step {
        Some(step) => scalar(shader, step)?,
        None => convert(Value::Int(1), ty.scalar()?),
    };
    let operands = [(ty, vec![value]), (ty, vec![step])];
    evaluated(shader, Op::Binary(counted.direction), ty, &operands)?.pop()
}

/// The iteration of the loop `original` in which its index is `value`.
fn iteration(shader: &mut Shader, original: NodeId, value: Value) -> Result<Vec<Subtree>> {
    let copy = deep_copy(shader, original);
    let [start, condition, _, body] = shader.operands(copy.id());
    let index = shader.declared(start).expect("a counted loop declares its index");
    let ty = shader[index].ty;
    for node in uses_below(shader, body, index) {
        if let Some(selection) = sampler_selection(shader, node) {
            let literal = shader.literal(ty, &[value]);
            shader.replace(node, literal);
            fold_index(shader, selection);
        }
    }
    let has_jumps = !own_jumps(shader, body, Jump::Break).is_empty()
        || !own_jumps(shader, body, Jump::Continue).is_empty();
    if !has_jumps && uses_below(shader, body, index).is_empty() {
        return Ok(shader.take_children(body));
    }
    let initializer = shader.literal(ty, &[value]);
    let first = shader.literal(ty, &[value]);
    let test = expression!(shader, "$index == $first", index, first)?;
    shader.set_child(start, 0, initializer);
    shader.replace(condition, test);
    Ok(vec![copy])
}

/// Makes the index of `node` a literal if it is known. One out of range would not compile, even
/// where it never runs.
fn fold_index(shader: &mut Shader, node: NodeId) {
    let [array, index] = shader.operands(node);
    let length = shader.types.array_length(shader.ty(array)).unwrap_or(u32::MAX);
    if let Some(position) = value_of(shader, index).and_then(|values| values[0].integer()) {
        let literal = int(shader, position.clamp(0, i64::from(length) - 1) as i32);
        shader.replace(index, literal);
    }
}

/// The value of an expression that is made only of constants.
fn value_of(shader: &Shader, node: NodeId) -> Option<Vec<Value>> {
    if let Some(values) = shader.constant(node) {
        return Some(values.to_vec());
    }
    let mut operands = Vec::new();
    for &child in shader.children(node) {
        operands.push((shader.ty(child), value_of(shader, child)?));
    }
    evaluated(shader, shader.op(node), shader.ty(node), &operands)
}

fn evaluated(
    shader: &Shader,
    op: Op,
    ty: Type,
    operands: &[(Type, Vec<Value>)],
) -> Option<Vec<Value>> {
    let operands: Vec<Operand<'_>> =
        operands.iter().map(|(ty, values)| Operand { ty: *ty, values }).collect();
    let mut result = Vec::new();
    operation(&shader.types, op, ty, &operands, &mut result)?;
    Some(result)
}
