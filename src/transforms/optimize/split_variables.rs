//! Makes each assignment to a whole local, in the block that declares it, the declaration of a new
//! one.
//!
//! Then most locals are written once, so a store that is overwritten is plainly dead, and SPIR-V
//! needs no memory for them.
//!
//! `float x; x = a; x += b;` becomes `float x; float x1 = a; float x2 = x1 + b;`

use super::is_plain_local;
use crate::diagnostic::Result;
use crate::tree::{Holds, NodeId, Op, Qualifiers, Shader, Storage, Variable, VariableId};
use crate::tree_util::has_side_effects;

/// Splits locals and `in` parameters.
pub fn split_variables(shader: &mut Shader) -> Result<()> {
    let mut homes = vec![NodeId::NONE; shader.variable_ids().len()];
    let mut current: Vec<VariableId> = shader.variable_ids().collect();
    for (function, body) in Vec::from_iter(shader.definitions()) {
        shader[function].parameters.iter().for_each(|parameter| homes[parameter.index()] = body);
        // A store takes effect once its operands are done.
        let mut pending = vec![(body, None)];
        while let Some((node, store)) = pending.pop() {
            match (shader.op(node), store) {
                (_, Some(variable)) => {
                    current[VariableId::index(variable)] = redeclare(shader, node, variable)?
                }
                (Op::Symbol(variable), _) if current[variable.index()] != variable => {
                    let name = shader.name(current[variable.index()]);
                    shader.replace(node, name);
                }
                (op, _) => {
                    if let Op::Declaration(variable) = op {
                        homes[variable.index()] = shader.parent(node).unwrap_or(NodeId::NONE);
                    }
                    pending.extend(
                        stored_at_home(shader, node, &homes).map(|variable| (node, Some(variable))),
                    );
                    pending.extend(shader.children(node).iter().rev().map(|&child| (child, None)));
                }
            }
        }
    }
    Ok(())
}

fn stored_at_home(shader: &Shader, node: NodeId, homes: &[NodeId]) -> Option<VariableId> {
    let (Op::Assign(op), &[target, value]) = (shader.op(node), shader.children(node)) else {
        return None;
    };
    let variable = shader.symbol(target)?;
    let home = shader.parent(node)?;
    // A label may lead past the store.
    let is_straight = shader.op(home) == Op::Block && shader.op(shader.parent(home)?) != Op::Switch;
    let is_splittable = homes[variable.index()] == home
        && is_straight
        && is_plain_local(&shader[variable])
        && !shader.types.holds(shader[variable].ty).contains(Holds::ARRAY)
        && (op.is_none() || !has_side_effects(shader, value));
    is_splittable.then_some(variable)
}

fn redeclare(shader: &mut Shader, store: NodeId, like: VariableId) -> Result<VariableId> {
    let [old, mut value] = shader.take_operands(store);
    if let Op::Assign(Some(op)) = shader.op(store) {
        value = shader.build(Op::Binary(op), [old, value])?;
    }
    let new = shader.add_variable(Variable {
        storage: Storage::Local,
        qualifiers: Qualifiers::empty(),
        ..shader[like].clone()
    });
    let declaration = shader.build(Op::Declaration(new), [value])?;
    shader.replace(store, declaration);
    Ok(new)
}
