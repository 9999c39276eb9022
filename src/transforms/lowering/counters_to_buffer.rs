//! Turns atomic counters into the words of storage buffers, one buffer for each binding.
//!
//! With `layout(binding = 2, offset = 4) uniform atomic_uint c;`, `atomicCounterIncrement(c)`
//! becomes `atomicAdd(gl_counters2.words[1], 1u)`.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Builtin, LayoutKey, NodeId, Shader, Storage, Type, Variable, VariableId};
use crate::tree_util::{
    Hole, call_builtin, declare_word_buffer, drop_globals, expression, indices, parse_expression,
    uses_where, whole_selection,
};

const OPERATIONS: [(Builtin, &str); 12] = [
    (Builtin::AtomicCounter, "atomicAdd($word, 0u)"),
    (Builtin::AtomicCounterIncrement, "atomicAdd($word, 1u)"),
    // It alone returns the new value.
    (Builtin::AtomicCounterDecrement, "atomicAdd($word, ~0u) - 1u"),
    (Builtin::AtomicCounterAdd, "atomicAdd($word, $x)"),
    (Builtin::AtomicCounterSubtract, "atomicAdd($word, 0u - $x)"),
    (Builtin::AtomicCounterMin, "atomicMin($word, $x)"),
    (Builtin::AtomicCounterMax, "atomicMax($word, $x)"),
    (Builtin::AtomicCounterAnd, "atomicAnd($word, $x)"),
    (Builtin::AtomicCounterOr, "atomicOr($word, $x)"),
    (Builtin::AtomicCounterXor, "atomicXor($word, $x)"),
    (Builtin::AtomicCounterExchange, "atomicExchange($word, $x)"),
    (Builtin::AtomicCounterCompSwap, "atomicCompSwap($word, $x, $y)"),
];

/// The name of the buffer for the counters of `binding`.
pub(super) fn buffer_name(binding: u32) -> String {
    format!("gl_counters{binding}")
}

/// Lowers every counter. Functions have been specialised, and arrays flattened.
///
/// # Errors
/// If a counter is used other than in a built-in function.
pub fn counters_to_buffer(shader: &mut Shader) -> Result<()> {
    for barrier in shader.find(Builtin::MemoryBarrierAtomicCounter) {
        shader.wrap(barrier, |shader, _| call_builtin(shader, Builtin::MemoryBarrierBuffer, []))?;
    }
    let bindings = counter_bindings(shader);
    if bindings.is_empty() {
        return Ok(());
    }
    let mut buffers = Vec::new();
    for &(binding, span) in &bindings {
        buffers.push(declare_buffer(shader, binding, span)?);
    }
    let uses =
        uses_where(shader, |id| shader[id].storage == Storage::Uniform && is_counter(shader, id));
    for (node, counter) in uses {
        let binding = binding_of(&shader[counter]);
        let buffer = buffers[bindings.partition_point(|&(other, _)| other < binding)];
        lower_use(shader, whole_selection(shader, node), counter, buffer)?;
    }
    drop_globals(shader, is_counter);
    Ok(())
}

fn is_counter(shader: &Shader, id: VariableId) -> bool {
    shader.types.innermost(shader[id].ty) == Type::ATOMIC_UINT
}

fn binding_of(counter: &Variable) -> u32 {
    counter.layout.get(LayoutKey::Binding).unwrap_or(0)
}

/// Each binding that has counters, in order, with the span of the last of them.
fn counter_bindings(shader: &Shader) -> Vec<(u32, Span)> {
    let mut bindings = Vec::new();
    for (id, _) in shader.globals().rev() {
        if is_counter(shader, id) {
            bindings.push((binding_of(&shader[id]), shader[id].span));
        }
    }
    tiny_sort::stable::sort_by_key(&mut bindings, |&(binding, _)| binding);
    bindings.dedup_by_key(|&mut (binding, _)| binding);
    bindings
}

fn declare_buffer(shader: &mut Shader, binding: u32, span: Span) -> Result<VariableId> {
    let buffer = declare_word_buffer(shader, "Counters", &buffer_name(binding))?;
    shader[buffer].span = span;
    shader[buffer].layout.set(LayoutKey::Binding, binding);
    Ok(buffer)
}

/// Replaces the call of a built-in function that has `operand`, which is `counter` or one of its
/// elements.
fn lower_use(
    shader: &mut Shader,
    operand: NodeId,
    counter: VariableId,
    buffer: VariableId,
) -> Result<()> {
    let call = shader.parent(operand).unwrap_or(NodeId::NONE);
    let called = shader.called_builtin(call);
    let Some((_, text)) = OPERATIONS.iter().find(|&&(builtin, _)| called == Some(builtin)) else {
        let message = "this target cannot pass an atomic counter on";
        return Err(Diagnostic::error(shader.span(operand), message));
    };
    let first = (shader[counter].layout.get(LayoutKey::Offset).unwrap_or(0) / 4) as i32;
    let word = match indices(shader, operand).pop() {
        Some(index) => {
            let index = shader.take(index);
            expression!(shader, "$buffer.words[$first + int($index)]", buffer, first, index)?
        }
        None => expression!(shader, "$buffer.words[$first]", buffer, first)?,
    };
    let mut arguments = shader.take_children(call);
    arguments[0] = word;
    let mut holes = Vec::new();
    for (name, argument) in ["word", "x", "y"].into_iter().zip(arguments) {
        holes.push((name, Hole::from(argument)));
    }
    shader.wrap(call, |shader, _| parse_expression(shader, text, holes))
}
