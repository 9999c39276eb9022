//! Hands globals down from `main` as arguments, to the functions that need them.
//!
//! With `int n; void f() { n++; } void main() { f(); }`, that gives
//! `void f(inout int n) { n++; } void main() { int n; f(n); }`

use std::collections::BTreeMap;

use hashbrown::HashSet;

use crate::diagnostic::Result;
use crate::tree::{
    CallGraph, Direction, Layout, Namespace, Op, Qualifiers, Shader, Storage, Variable, VariableId,
    find_main,
};
use crate::tree_util::{is_written, uses_where};

/// Afterwards only `main` names `variables`, which are private globals or inputs.
///
/// # Errors
/// If that takes too much code.
pub(super) fn pass_as_parameters(shader: &mut Shader, variables: &[VariableId]) -> Result<()> {
    let Some((main, body)) = find_main(shader) else { return Ok(()) };
    let variables: HashSet<VariableId> = variables.iter().copied().collect();
    let calls = CallGraph::new(shader);
    // For each function, the variables that it or its callees name, and whether they write each.
    let mut needs = vec![BTreeMap::<VariableId, bool>::new(); shader.function_ids().len()];
    let mut uses = vec![Vec::new(); needs.len()];
    for (node, id) in uses_where(shader, |id| variables.contains(&id)) {
        if let Some(function) = shader.enclosing_function(node) {
            *needs[function.index()].entry(id).or_default() |= is_written(shader, node);
            uses[function.index()].push((node, id));
        }
    }
    for function in calls.callees_first().unwrap_or_default() {
        let mut own = std::mem::take(&mut needs[function.index()]);
        for (callee, _) in calls.callees(function) {
            for (&id, &writes) in &needs[callee.index()] {
                *own.entry(id).or_default() |= writes;
            }
        }
        let mut names = BTreeMap::new();
        for (&id, &writes) in own.iter().filter(|_| function != main) {
            let parameter = parameter_for(shader, id, writes);
            shader[function].parameters.push(parameter);
            names.insert(id, parameter);
        }
        let name_of = |id: VariableId| names.get(&id).copied().unwrap_or(id);
        let renamed =
            uses[function.index()].iter().map(|&(node, id)| (node, Op::Symbol(name_of(id))));
        shader.set_ops(renamed)?;
        for (callee, call) in calls.callees(function) {
            for &id in needs[callee.index()].keys() {
                let argument = shader.name(name_of(id));
                shader.push_child(call, argument);
            }
        }
        shader
            .check_growth("passing globals to the functions that use them takes too much code")?;
        needs[function.index()] = own;
    }

    let (mut declarations, mut others) = (Vec::new(), Vec::new());
    for item in shader.take_children(Shader::ROOT) {
        match shader.declared(item.id()) {
            Some(id) if variables.contains(&id) && shader[id].storage == Storage::Global => {
                shader[id].storage = Storage::Local;
                declarations.push(item);
            }
            _ => others.push(item),
        }
    }
    shader.splice(Shader::ROOT, 0..0, others);
    shader.splice(body, 0..0, declarations);
    Ok(())
}

fn parameter_for(shader: &mut Shader, global: VariableId, is_written: bool) -> VariableId {
    let direction = if is_written { Direction::InOut } else { Direction::In };
    let global = shader[global].clone();
    shader.add_variable(Variable {
        namespace: if global.builtin.is_some() { Namespace::Internal } else { global.namespace },
        storage: Storage::Parameter(direction),
        qualifiers: global.qualifiers & Qualifiers::PRECISE,
        layout: Layout::default(),
        builtin: None,
        ..global
    })
}
