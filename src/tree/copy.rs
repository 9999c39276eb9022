//! Copying subtrees.

use hashbrown::HashMap;

use super::{NodeId, Op, Shader, Subtree, VariableId};

/// A copy of `node` and all below it. The variables that it declares are new ones.
pub fn deep_copy(shader: &mut Shader, node: NodeId) -> Subtree {
    Subtree(copy(shader, node, &mut HashMap::new()))
}

/// Copies of several statements, where the later may use what the earlier declare.
pub fn deep_copy_all(shader: &mut Shader, nodes: &[NodeId]) -> Vec<Subtree> {
    let mut renamed = HashMap::new();
    nodes.iter().map(|&node| Subtree(copy(shader, node, &mut renamed))).collect()
}

fn copy(
    shader: &mut Shader,
    node: NodeId,
    renamed: &mut HashMap<VariableId, VariableId>,
) -> NodeId {
    if node == NodeId::NONE {
        return node;
    }
    let mut children = shader.children(node).to_vec();
    for child in &mut children {
        *child = copy(shader, *child, renamed);
    }
    let op = match shader.op(node) {
        Op::Declaration(variable) => {
            let fresh = shader.add_variable(shader[variable].clone());
            renamed.insert(variable, fresh);
            Op::Declaration(fresh)
        }
        Op::Symbol(variable) => Op::Symbol(renamed.get(&variable).copied().unwrap_or(variable)),
        op => op,
    };
    let original = *shader.node(node);
    let copy = shader.add_node_with(op, original.ty, original.precision, original.span, &children);
    shader.inherit_hints(copy, node);
    copy
}
