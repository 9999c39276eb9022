//! Makes one invocation of a tessellation control shader do the work of all, as Direct3D's function
//! for the constants of a patch must.
//!
//! The code between two barriers becomes a function, which a loop calls for each invocation. What
//! an invocation keeps across a barrier is saved in an array.
//!
//! Afterwards `gl_InvocationID` says whose outputs are wanted, or is -1 for all. Without barriers,
//! only those are computed.

use super::find_rare;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, Effect, Function, Known, LayoutKey, Length, NodeId, Op, Precision,
    Qualifiers, Shader, Storage, Subtree, Type, Variable, VariableId, find_main,
};
use crate::tree_util::{
    assign, block, builtin_variable, declare_global, deep_copy, define_function, divert_to_global,
    expression, is_written, statement, uses_where, written_variables,
};

/// Rewrites a tessellation control shader.
///
/// # Errors
/// If it writes to a buffer or an image, which would then happen several times.
pub fn serialize_patch(shader: &mut Shader) -> Result<()> {
    let Some((_, body)) = find_main(shader).filter(|_| shader.stage() == Stage::TessControl) else {
        return Ok(());
    };
    reject_stores(shader)?;
    let count = shader.properties.output.get(LayoutKey::Vertices).unwrap_or(1) as i32;
    let builtin = shader.builtin(BuiltinVariable::InvocationID);
    let invocation = divert_to_global(shader, builtin)?;
    let mut phases = split_at_barriers(shader, body)?;
    let state = take_state(shader, &mut phases, invocation)?;

    let mut saved = Vec::new();
    for &id in state.iter().filter(|_| phases.len() > 1) {
        let Variable { name, ty, precision, .. } = shader[id];
        let ty = shader.types.array(ty, Length::Fixed(count as u32));
        let array = Variable::internal(name, ty, precision, Storage::Global);
        saved.push((id, declare_global(shader, array, None)?));
    }
    let is_alone = phases.len() == 1;
    let mut loops = Vec::new();
    for phase in phases {
        let name = shader.names.intern("phase");
        let phase = block(shader, phase)?;
        let function = Function::internal(name, Type::VOID, Precision::None, Vec::new());
        let function = define_function(shader, function, phase)?;
        let mut statements = Vec::new();
        for &(id, array) in &saved {
            statements.push(expression!(
                shader,
                "$id = $array[$invocation]",
                id,
                array,
                invocation
            )?);
        }
        statements.push(shader.build(Op::Call(function), [])?);
        for &(id, array) in &saved {
            statements.push(expression!(
                shader,
                "$array[$invocation] = $id",
                id,
                array,
                invocation
            )?);
        }
        let text = "for (int i = 0; i < $count; i++) { $invocation = i; $statements; }";
        let mut all = statement!(shader, text, count, invocation, statements)?;
        if is_alone {
            let wanted = builtin_variable(shader, BuiltinVariable::InvocationID);
            let call = shader.build(Op::Call(function), [])?;
            let text = "if ($wanted < 0) { $all; } else { $invocation = $wanted; $call; }";
            all = statement!(shader, text, wanted, all, invocation, call)?;
        }
        loops.push(all);
    }
    shader.splice(body, 0..0, loops);
    Ok(())
}

fn reject_stores(shader: &Shader) -> Result<()> {
    let stores = uses_where(shader, |id| shader[id].storage == Storage::Buffer);
    let store = stores.into_iter().map(|(node, _)| node).find(|&node| is_written(shader, node));
    let builtins = shader.builtins_ever_called().filter(|it| it.effect() == Effect::SideEffect);
    let calls = find_rare(shader, builtins, |call| !shader.children(call).is_empty());
    let Some(node) = store.or(calls.first().copied()) else { return Ok(()) };
    let message = "chamfer does not yet write a hull shader that stores to a buffer or an image";
    Err(Diagnostic::error(shader.span(node), message))
}

/// GLSL has a barrier in this stage only directly in `main` (GLSL 4.60, 8.16).
fn split_at_barriers(shader: &mut Shader, body: NodeId) -> Result<Vec<Vec<Subtree>>> {
    let barriers = shader.find(Builtin::Barrier);
    if let Some(&nested) = barriers.iter().find(|&&it| shader.parent(it) != Some(body)) {
        let message = "a barrier of a hull shader must be a statement directly in `main`";
        return Err(Diagnostic::error(shader.span(nested), message));
    }
    let mut phases = vec![Vec::new()];
    for statement in shader.take_children(body) {
        match (shader.called_builtin(statement.id()), phases.last_mut()) {
            (Some(Builtin::Barrier), _) | (_, None) => phases.push(Vec::new()),
            (_, Some(phase)) => phase.push(statement),
        }
    }
    Ok(phases)
}

/// Returns what belongs to one invocation: the globals that are written, which the first phase now
/// initialises, and the locals of all phases but the last, which become globals.
fn take_state(
    shader: &mut Shader,
    phases: &mut [Vec<Subtree>],
    invocation: VariableId,
) -> Result<Vec<VariableId>> {
    let mut state = Vec::new();
    let mut written = written_variables(shader, |id| shader[id].storage == Storage::Global);
    for node in phases.iter().flatten().flat_map(|statement| shader.descendants(statement.id())) {
        if let Some(id) = shader.symbol(node).filter(|_| is_written(shader, node)) {
            written[id.index()] = true;
        }
    }
    let globals: Vec<_> = shader.globals().collect();
    let mut resets = Vec::new();
    for (id, declaration) in globals {
        if shader[id].storage == Storage::Global && written[id.index()] && id != invocation {
            state.push(id);
            if let &[value] = shader.children(declaration) {
                let [target, value] = [shader.name(id), deep_copy(shader, value)];
                resets.push(assign(shader, target, value)?);
            }
        }
    }
    let earlier = phases.len() - 1;
    for phase in &mut phases[..earlier] {
        for statement in std::mem::take(phase) {
            let Some(id) = shader.declared(statement.id()) else {
                phase.push(statement);
                continue;
            };
            shader[id].storage = Storage::Global;
            if !matches!(shader[id].known, Known::Constant(_)) {
                shader[id].known = Known::Nothing;
                shader[id].qualifiers -= Qualifiers::CONST;
                state.push(id);
                if let Some(value) = shader.take_children(statement.id()).pop() {
                    let target = shader.name(id);
                    phase.push(assign(shader, target, value)?);
                }
            }
            shader.push_child(Shader::ROOT, statement);
        }
    }
    phases[0].splice(0..0, resets);
    Ok(state)
}
