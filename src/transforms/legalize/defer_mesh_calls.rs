//! Moves `SetMeshOutputsEXT` and `EmitMeshTasksEXT` to the end of `main`.
//!
//! Metal takes a mesh a whole vertex at a time, so it can be handed over only when every invocation
//! is done. And its function that starts the meshes returns like any other.
//!
//! - `SetMeshOutputsEXT(v, p);` becomes a store to `shared uvec2 counts`, and `main` ends with
//!   `barrier(); SetMeshOutputsEXT(counts.x, counts.y);`
//! - `EmitMeshTasksEXT(x, y, z);` becomes `groups = uvec3(x, y, z); return;`, and `main` ends with
//!   the call, in the first invocation

use hashbrown::HashMap;

use super::{find_rare, replace_statements, with_statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::tree::{
    Builtin, CallGraph, LayoutKey, NodeId, Op, Precision, Requirement, Shader, Storage, Subtree,
    Type, Value, Variable, VariableId,
};
use crate::tree_util::{
    declare_global, deep_copy, expression, nothing, run_at_end_of_main, statement, statements,
    uses_of, zero,
};

/// Rewrites a task or mesh shader.
///
/// # Errors
/// If a function that returns a value may emit the tasks.
pub fn defer_mesh_calls(shader: &mut Shader) -> Result<()> {
    match shader.stage() {
        Stage::Mesh => defer_output_counts(shader),
        Stage::Task => {
            share_atomic_payload(shader)?;
            defer_tasks(shader)
        }
        _ => Ok(()),
    }
}

/// A private global starts as zero.
fn declare(shader: &mut Shader, name: &str, ty: Type, storage: Storage) -> Result<VariableId> {
    let variable = Variable::internal(shader.names.intern(name), ty, Precision::None, storage);
    let value = if storage == Storage::Global { Some(zero(shader, ty)?) } else { None };
    declare_global(shader, variable, value)
}

/// The counts are those of the first invocation, and 0 if it gives none.
fn defer_output_counts(shader: &mut Shader) -> Result<()> {
    let counts = declare(shader, "counts", Type::UVEC2, Storage::Shared)?;
    let own = declare(shader, "own_counts", Type::UVEC2, Storage::Global)?;
    for call in shader.find(Builtin::SetMeshOutputsEXT) {
        let is_statement = shader.is_in_block(call);
        with_statements(shader, call, |shader, _, statements| {
            let arguments = shader.take_children(call);
            let given = shader.construct(Type::UVEC2, arguments)?;
            let store = expression!(shader, "$own = $given", own, given)?;
            if is_statement {
                return Ok(store);
            }
            statements.push(store);
            nothing(shader)
        })?;
    }
    let limits = [LayoutKey::MaxVertices, LayoutKey::MaxPrimitives]
        .map(|key| Value::Uint(shader.properties.output.get(key).unwrap_or(0).into()));
    let limits = shader.literal(Type::UVEC2, &limits);
    let text = "if (gl_LocalInvocationIndex == 0u) $counts = min($own, $limits);
        barrier();
        SetMeshOutputsEXT($counts.x, $counts.y);";
    let end = statements!(shader, text, counts, own, limits)?;
    run_at_end_of_main(shader, end)
}

fn defer_tasks(shader: &mut Shader) -> Result<()> {
    let groups = declare(shader, "groups", Type::UVEC3, Storage::Global)?;
    let emits = shader.find(Builtin::EmitMeshTasksEXT);
    let calls = calls_that_emit(shader, &emits);
    for &call in emits.iter().chain(&calls) {
        let function = shader.enclosing_function(call);
        if !shader.is_in_block(call) || function.is_none_or(|it| shader[it].result != Type::VOID) {
            let message = "chamfer does not yet write `EmitMeshTasksEXT` in MSL inside an \
                           expression, or a function that returns a value";
            return Err(Diagnostic::error(shader.span(call), message));
        }
    }
    let emitted = match calls.is_empty() {
        true => None,
        false => Some(declare(shader, "emitted", Type::BOOL, Storage::Global)?),
    };
    let mut replacements: HashMap<NodeId, Vec<Subtree>> = HashMap::new();
    for emit in emits {
        let arguments = shader.take_children(emit);
        let given = shader.construct(Type::UVEC3, arguments)?;
        let mut steps = vec![expression!(shader, "$groups = $given", groups, given)?];
        if let Some(emitted) = emitted {
            steps.push(expression!(shader, "$emitted = true", emitted)?);
        }
        steps.push(shader.build(Op::Return, [])?);
        replacements.insert(emit, steps);
    }
    for (call, emitted) in calls.into_iter().zip(emitted.into_iter().cycle()) {
        let leave = shader.build(Op::Return, [])?;
        let check = statement!(shader, "if ($emitted) { $leave; }", emitted, leave)?;
        replacements.insert(call, vec![deep_copy(shader, call), check]);
    }
    replace_statements(shader, replacements);
    let text = "if (gl_LocalInvocationIndex == 0u) \
                EmitMeshTasksEXT($groups.x, $groups.y, $groups.z);";
    let end = statement!(shader, text, groups)?;
    run_at_end_of_main(shader, end)
}

/// The calls of the functions that may come to one of `emits`.
fn calls_that_emit(shader: &Shader, emits: &[NodeId]) -> Vec<NodeId> {
    let graph = CallGraph::new(shader);
    let mut may_emit = vec![false; shader.function_ids().len()];
    for function in emits.iter().filter_map(|&emit| shader.enclosing_function(emit)) {
        may_emit[function.index()] = true;
    }
    let mut calls = Vec::new();
    for function in graph.callees_first().unwrap_or_default() {
        for (callee, call) in graph.callees(function) {
            if may_emit[callee.index()] {
                may_emit[function.index()] = true;
                calls.push(call);
            }
        }
    }
    calls
}

/// Metal's atomic functions are for `device` and `threadgroup` memory. So a payload that they work
/// on is built in shared memory, and copied at the end.
fn share_atomic_payload(shader: &mut Shader) -> Result<()> {
    let payload_in = |call: NodeId| {
        let Op::Builtin(overload) = shader.op(call) else { return None };
        overload.parameters().first().filter(|it| it.requirement == Requirement::Memory)?;
        let target = shader.root_variable(*shader.children(call).first()?)?;
        matches!(shader[target].storage, Storage::Extended(_)).then_some(target)
    };
    let atomics = find_rare(shader, shader.builtins_ever_called(), |it| payload_in(it).is_some());
    let Some(payload) = atomics.first().and_then(|&call| payload_in(call)) else { return Ok(()) };
    let copy = declare(shader, "payload", shader[payload].ty, Storage::Shared)?;
    let uses = uses_of(shader, payload);
    shader.set_ops(uses.into_iter().map(|node| (node, Op::Symbol(copy))))?;
    for emit in shader.find(Builtin::EmitMeshTasksEXT) {
        let text = "barrier(); if (gl_LocalInvocationIndex == 0u) $payload = $copy;";
        let mut steps = statements!(shader, text, payload, copy)?;
        steps.push(deep_copy(shader, emit));
        replace_statements(shader, HashMap::from([(emit, steps)]));
    }
    Ok(())
}
