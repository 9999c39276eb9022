//! Turns atomic counters into the words of storage buffers, one buffer for each binding.
//!
//! With `layout(binding = 2, offset = 4) uniform atomic_uint c;`, `atomicCounterIncrement(c)`
//! becomes `atomicAdd(gl_counters2.words[1], 1u)`.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    Builtin, Field, LayoutKey, Length, Namespace, NodeId, Precision, Shader, Storage, Struct,
    StructKind, Type, Variable, VariableId,
};
use crate::tree_util::{
    Hole, call_builtin, declare_global, drop_globals, expression, indices, parse_expression,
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
    let is_counter = |shader: &Shader, id: VariableId| {
        shader.types.innermost(shader[id].ty) == Type::ATOMIC_UINT
    };
    let binding =
        |shader: &Shader, id: VariableId| shader[id].layout.get(LayoutKey::Binding).unwrap_or(0);
    let counters = shader.globals().filter(|&(id, _)| is_counter(shader, id));
    let bindings: BTreeMap<u32, Span> =
        counters.map(|(id, _)| (binding(shader, id), shader[id].span)).collect();
    if bindings.is_empty() {
        return Ok(());
    }
    let buffers = bindings
        .into_iter()
        .map(|(binding, span)| Ok((binding, declare_buffer(shader, binding, span)?)));
    let buffers: BTreeMap<u32, VariableId> = buffers.collect::<Result<_>>()?;
    for (node, counter) in
        uses_where(shader, |id| shader[id].storage == Storage::Uniform && is_counter(shader, id))
    {
        lower_use(
            shader,
            whole_selection(shader, node),
            counter,
            buffers[&binding(shader, counter)],
        )?;
    }
    drop_globals(shader, is_counter);
    Ok(())
}

fn declare_buffer(shader: &mut Shader, binding: u32, span: Span) -> Result<VariableId> {
    let name = shader.names.intern("Counters");
    let words = shader.types.array(Type::UINT, Length::Unsized);
    let fields =
        vec![Field::new(shader.names.intern("words"), words, shader.highest_precision(words))];
    let block =
        Struct { name, namespace: Namespace::Internal, kind: StructKind::Block, fields, span };
    let name = shader.names.intern(&buffer_name(binding));
    let ty = Type::of_struct(shader.types.add_struct(block));
    let mut buffer =
        Variable { span, ..Variable::internal(name, ty, Precision::None, Storage::Buffer) };
    buffer.layout.set(LayoutKey::Std430, 0);
    buffer.layout.set(LayoutKey::Binding, binding);
    declare_global(shader, buffer, None)
}

fn lower_use(
    shader: &mut Shader,
    operand: NodeId,
    counter: VariableId,
    buffer: VariableId,
) -> Result<()> {
    let operation =
        |call| OPERATIONS.iter().find(|(it, _)| shader.called_builtin(call) == Some(*it));
    let Some((call, (_, text))) =
        shader.parent(operand).and_then(|call| Some((call, operation(call)?)))
    else {
        return Err(Diagnostic::error(
            shader.span(operand),
            "this target cannot pass an atomic counter on",
        ));
    };
    let first = (shader[counter].layout.get(LayoutKey::Offset).unwrap_or(0) / 4) as i32;
    let word = match indices(shader, operand).pop() {
        Some(index) => expression!(
            shader,
            "$buffer.words[$first + int($i)]",
            buffer,
            first,
            i = shader.take(index)
        )?,
        None => expression!(shader, "$buffer.words[$first]", buffer, first)?,
    };
    let operands =
        [word].into_iter().chain(shader.take_children(call).into_iter().skip(1)).map(Hole::from);
    shader.wrap(call, |shader, _| {
        parse_expression(shader, text, ["word", "x", "y"].into_iter().zip(operands))
    })
}
