//! Until 2016, macOS crashed on an array of samplers that a loop's index picks from.
//!
//! `for (int i = 0; i < 2; i++) c += texture2D(s[i], p);` becomes
//! `c += texture2D(s[0], p); c += texture2D(s[1], p);`
//!
//! A round that has other uses for the index, or that jumps, is a loop of one round. There
//! `continue` still works, `break` sets a flag, and the index is still what ESSL 1.00 takes as one.
//! As a constant, it could be out of range.

use crate::diagnostic::Result;
use crate::tree::evaluate::{Operand, convert, operation};
use crate::tree::{
    CountedLoop, Holds, Jump, Kind, NodeId, Op, Shader, Subtree, Type, Value, VariableId,
    counted_loop,
};
use crate::tree_util::{
    block, deep_copy, expression, flag_jumps, int, is_written, own_jumps, statement,
};

/// Unrolls each counted loop whose index picks a sampler.
///
/// # Errors
/// If that takes too much code.
pub fn unroll_sampler_loops(shader: &mut Shader) -> Result<()> {
    if !shader
        .find_including_detached(Kind::Index)
        .any(|node| shader.types.holds(shader.ty(node)).contains(Holds::OPAQUE))
    {
        return Ok(());
    }
    // Inner loops come first, so that the copies of an outer one hold nothing more to unroll.
    for node in shader.find(Kind::Loop) {
        let Ok(counted) = counted_loop(shader, shader.operands(node)) else { continue };
        let uses = uses_below(shader, shader.children(node)[3], counted.index);
        if uses.iter().any(|&it| picked(shader, it).is_some())
            && !uses.iter().any(|&it| is_written(shader, it))
        {
            shader.wrap(node, |shader, _| unrolled(shader, node, counted))?;
        }
    }
    Ok(())
}

fn uses_below(shader: &Shader, node: NodeId, variable: VariableId) -> Vec<NodeId> {
    shader.descendants(node).filter(|&it| shader.symbol(it) == Some(variable)).collect()
}

/// The index into an array of samplers that `node` is a part of.
fn picked(shader: &Shader, node: NodeId) -> Option<NodeId> {
    let picks = |user: NodeId| {
        shader.op(user) == Op::Index && shader.types.holds(shader.ty(user)).contains(Holds::OPAQUE)
    };
    let mut parts = [node].into_iter().chain(shader.ancestors(node));
    parts.find(|&part| shader.position(part) == 1 && shader.parent(part).is_some_and(picks))
}

fn unrolled(shader: &mut Shader, node: NodeId, counted: CountedLoop) -> Result<Subtree> {
    let ty = shader[counted.index].ty;
    let mut rounds = Vec::new();
    let left = flag_jumps(shader, shader.children(node)[3], Jump::Break, &mut rounds)?;
    let scalar = |node: NodeId| shader.constant(node).map(|values| values[0]);
    let mut next = scalar(counted.first);
    let bound = scalar(counted.bound);
    let step = counted.step.map_or(ty.scalar().map(|it| convert(Value::Int(1), it)), scalar);
    let apply = |shader: &Shader, op, result, a: Value, b: Option<Value>| {
        evaluated(shader, Op::Binary(op), result, &[(ty, vec![a]), (ty, vec![b?])])?.pop()
    };
    while let Some(value) = next.filter(|&it| {
        apply(shader, counted.comparison, Type::BOOL, it, bound) == Some(Value::Bool(true))
    }) {
        shader.check_growth("unrolling this loop over samplers would take too much code")?;
        let round = round(shader, node, value)?;
        match left {
            Some(left) => rounds.push(statement!(shader, "if (!$left) { $round; }", left, round)?),
            None => rounds.extend(round),
        }
        next = apply(shader, counted.direction, ty, value, step);
    }
    block(shader, rounds)
}

/// The round of the loop `original` in which its index is `value`.
fn round(shader: &mut Shader, original: NodeId, value: Value) -> Result<Vec<Subtree>> {
    let copy = deep_copy(shader, original);
    let [start, condition, _, body] = shader.operands(copy.id());
    let Op::Declaration(index) = shader.op(start) else {
        unreachable!("a counted loop declares its index")
    };
    let ty = shader[index].ty;
    for node in uses_below(shader, body, index) {
        if let Some(whole) = picked(shader, node) {
            let user = shader.parent(whole);
            let literal = shader.literal(ty, &[value]);
            shader.replace(node, literal);
            user.into_iter().for_each(|user| fold_index(shader, user));
        }
    }
    let jumps = [Jump::Break, Jump::Continue]
        .into_iter()
        .any(|jump| !own_jumps(shader, body, jump).is_empty());
    if !jumps && uses_below(shader, body, index).is_empty() {
        return Ok(shader.take_children(body));
    }
    let first = shader.literal(ty, &[value]);
    let test =
        expression!(shader, "$index == $first", index, first = deep_copy(shader, first.id()))?;
    shader.set_child(start, 0, first);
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

fn value_of(shader: &Shader, node: NodeId) -> Option<Vec<Value>> {
    if let Some(values) = shader.constant(node) {
        return Some(values.to_vec());
    }
    let operands =
        shader.children(node).iter().map(|&it| Some((shader.ty(it), value_of(shader, it)?)));
    evaluated(shader, shader.op(node), shader.ty(node), &operands.collect::<Option<Vec<_>>>()?)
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
    operation(&shader.types, op, ty, &operands, &mut result).map(|_| result)
}
