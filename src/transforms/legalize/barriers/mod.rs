//! Lets WGSL's compiler see that every invocation reaches each barrier, or says why it cannot.
//!
//! GLSL trusts the author, but WGSL wants a proof (WGSL, "Uniformity"). Where a barrier depends on
//!
//! - a global that is never written, that becomes a constant;
//! - another global, or `gl_WorkGroupID` or its like, that is handed down from `main`;
//! - `gl_GlobalInvocationID` along an axis of size 1, that becomes `gl_WorkGroupID`;
//! - a read of shared memory, that becomes a `workgroupUniformLoad`.
//!
//! WGSL also has no memory barrier that does not wait. So `memoryBarrierBuffer()` and its kin wait
//! too. If not all invocations reach one, they are all left out, and each `barrier()` does their
//! work.

mod graph;
mod uniformity;

use hashbrown::HashMap;

use super::pass_as_parameters::pass_as_parameters;
use super::{find_rare, replace_statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, Hint, HintKind, ImageKind, Kind, Known, NodeId, Op, Qualifiers,
    Shader, Storage, Subtree, VariableId,
};
use crate::tree_util::{builtin_variable, call_builtin, written_variables, zero};
use uniformity::{Violation, analyze};

const MEMORY_BARRIERS: [Builtin; 5] = [
    Builtin::MemoryBarrier,
    Builtin::GroupMemoryBarrier,
    Builtin::MemoryBarrierBuffer,
    Builtin::MemoryBarrierImage,
    Builtin::MemoryBarrierShared,
];

/// Each round hands down the globals that the last has blamed. What they depend on comes next.
const MOST_ROUNDS: usize = 8;

/// Rewrites a shader that has no sequences.
///
/// # Errors
/// If a barrier depends on what may differ between invocations.
pub fn make_barriers_uniform(shader: &mut Shader) -> Result<()> {
    let memory_barriers = find_rare(shader, MEMORY_BARRIERS, |_| true);
    if shader.stage() != Stage::Compute {
        let Some(&first) = memory_barriers.first() else { return Ok(()) };
        let message = "WGSL has no memory barriers outside compute shaders";
        return Err(Diagnostic::error(shader.span(first), message));
    }
    if memory_barriers.is_empty() && !shader.may_contain(Builtin::Barrier) {
        return Ok(());
    }
    replace_single_invocation_axes(shader);
    let all: Vec<Builtin> = MEMORY_BARRIERS.into_iter().chain([Builtin::Barrier]).collect();
    match prove(shader, &all)? {
        None => spell_memory_barriers(shader, &memory_barriers),
        Some(violation) if memory_barriers.is_empty() => Err(complaint(shader, violation)),
        Some(_) => match prove(shader, &[Builtin::Barrier])? {
            None => move_memory_barriers(shader, &memory_barriers),
            Some(violation) => Err(complaint(shader, violation)),
        },
    }
}

/// Along an axis where the work group has one invocation, the invocation's ID is the group's.
fn replace_single_invocation_axes(shader: &mut Shader) {
    let sizes = shader.properties.work_group_size();
    let numbers = shader.properties.work_group_ids();
    let Some(global_id) = shader.find_builtin(BuiltinVariable::GlobalInvocationID) else {
        return;
    };
    let is_single =
        |axis: u8| sizes[usize::from(axis)] == 1 && numbers[usize::from(axis)].is_none();
    let uses =
        find_rare(shader, [Kind::Swizzle], |node| match (shader.op(node), shader.children(node)) {
            (Op::Swizzle(axes), &[id]) => {
                shader.symbol(id) == Some(global_id) && axes.iter().all(is_single)
            }
            _ => false,
        });
    for node in uses {
        let group_id = builtin_variable(shader, BuiltinVariable::WorkGroupID);
        shader.set_child(node, 0, group_id);
    }
}

/// Makes every call of `barriers` uniform, or returns what stands in the way.
fn prove(shader: &mut Shader, barriers: &[Builtin]) -> Result<Option<Violation>> {
    let mut round = 0;
    loop {
        let outcome = analyze(shader, barriers);
        let Some(&first) = outcome.violations.first() else {
            for read in outcome.shared_reads {
                shader.add_hint(read, Hint { kind: HintKind::UniformLoad, number: 0 });
            }
            return Ok(None);
        };
        let mut globals = Vec::new();
        for &violation in &outcome.violations {
            match shader.symbol(violation.cause).filter(|&id| can_be_handed_down(shader, id)) {
                Some(id) => globals.push(id),
                None => return Ok(Some(violation)),
            }
        }
        round += 1;
        if round > MOST_ROUNDS {
            return Ok(Some(first));
        }
        globals.sort_unstable();
        globals.dedup();
        fold_unwritten(shader, &mut globals)?;
        pass_as_parameters(shader, &globals)?;
    }
}

fn can_be_handed_down(shader: &Shader, id: VariableId) -> bool {
    shader[id].storage == Storage::Global || uniformity::is_uniform_input(&shader[id])
}

/// Makes a constant of each of `globals` that is never written, and takes it off the sorted list.
fn fold_unwritten(shader: &mut Shader, globals: &mut Vec<VariableId>) -> Result<()> {
    let is_listed = |id: VariableId| globals.binary_search(&id).is_ok();
    let is_written = written_variables(shader, is_listed);
    let unwritten: Vec<_> =
        shader.globals().filter(|&(id, _)| is_listed(id) && !is_written[id.index()]).collect();
    for (id, declaration) in unwritten {
        if shader.children(declaration).is_empty() {
            let value = zero(shader, shader[id].ty)?;
            shader.push_child(declaration, value);
        }
        if let Some(values) = shader.constant_id(shader.children(declaration)[0]) {
            shader[id].known = Known::Constant(values);
            shader[id].qualifiers |= Qualifiers::CONST;
        }
    }
    globals.retain(|&id| !matches!(shader[id].known, Known::Constant(_)));
    Ok(())
}

fn complaint(shader: &Shader, Violation { barrier, cause }: Violation) -> Diagnostic {
    let message = "WGSL needs a proof that all invocations of the work group reach this barrier";
    let error = Diagnostic::error(shader.span(barrier), message)
        .with_label(shader.span(cause), "it depends on this, which may differ between them");
    match shader.root_variable(cause).map(|id| shader[id].storage) {
        Some(Storage::Buffer) => error.with_note(
            "a buffer counts as uniform only if the shader never writes to it, in any member",
        ),
        _ => error,
    }
}

/// The barriers for buffers and for images, of those that the shader writes.
fn barriers_of_written_memory(shader: &Shader) -> [Option<Builtin>; 2] {
    let mut kinds = [None; 2];
    for (id, _) in shader.globals() {
        let image = shader.types.innermost(shader[id].ty).image();
        if shader[id].qualifiers.contains(Qualifiers::READONLY) {
            continue;
        } else if shader[id].storage == Storage::Buffer {
            kinds[0] = Some(Builtin::MemoryBarrierBuffer);
        } else if image.is_some_and(|image| image.kind == ImageKind::Storage) {
            kinds[1] = Some(Builtin::MemoryBarrierImage);
        }
    }
    kinds
}

/// Whether the memory barrier `call` does the work of `kind`, which is for one kind of memory.
fn covers(shader: &Shader, call: NodeId, kind: Builtin) -> bool {
    shader.called_builtin(call).is_some_and(|function| {
        function == kind || matches!(function, Builtin::MemoryBarrier | Builtin::GroupMemoryBarrier)
    })
}

/// Puts calls of some functions in the place of each of some calls, which are statements.
fn replace_with_calls(shader: &mut Shader, changes: Vec<(NodeId, Vec<Builtin>)>) -> Result<()> {
    let mut in_blocks = HashMap::new();
    for (call, functions) in changes {
        let mut calls: Vec<Subtree> = Vec::new();
        for function in functions {
            calls.push(call_builtin(shader, function, [])?);
        }
        // Outside a block, it is the start or the step of a loop.
        if shader.is_in_block(call) {
            in_blocks.insert(call, calls);
        } else if calls.len() > 1 {
            shader.wrap(call, |shader, _| shader.build(Op::Comma, calls))?;
        } else {
            shader.replace(call, calls.pop().unwrap_or(Subtree::NONE));
        }
    }
    replace_statements(shader, in_blocks);
    Ok(())
}

fn is_beside_barrier(shader: &Shader, call: NodeId) -> bool {
    let Some(block) = shader.parent(call) else { return false };
    let position = shader.position(call);
    let near = shader.children(block).iter().skip(position.saturating_sub(1)).take(3);
    shader.op(block) == Op::Block
        && near.into_iter().any(|&it| shader.called_builtin(it) == Some(Builtin::Barrier))
}

fn spell_memory_barriers(shader: &mut Shader, calls: &[NodeId]) -> Result<()> {
    let written = barriers_of_written_memory(shader);
    let mut changes = Vec::new();
    for &call in calls {
        let shared = (!is_beside_barrier(shader, call)).then_some(Builtin::MemoryBarrierShared);
        let kinds = written.into_iter().chain([shared]).flatten();
        changes.push((call, kinds.filter(|&kind| covers(shader, call, kind)).collect()));
    }
    replace_with_calls(shader, changes)
}

fn move_memory_barriers(shader: &mut Shader, calls: &[NodeId]) -> Result<()> {
    let message = "WGSL has no memory barrier that only some invocations reach, so memory is \
                   ordered only at each `barrier()`";
    let lone = calls.iter().find(|&&call| !is_beside_barrier(shader, call));
    shader.warnings.push(Diagnostic::warning(shader.span(*lone.unwrap_or(&calls[0])), message));
    let mut functions: Vec<_> = barriers_of_written_memory(shader).into_iter().flatten().collect();
    functions.retain(|&kind| calls.iter().any(|&call| covers(shader, call, kind)));
    functions.push(Builtin::Barrier);
    let mut changes: Vec<_> = calls.iter().map(|&call| (call, Vec::new())).collect();
    changes.extend(shader.find(Builtin::Barrier).into_iter().map(|it| (it, functions.clone())));
    replace_with_calls(shader, changes)
}
