//! Which variables need an address.
//!
//! Any other local or parameter can be written as a name for the value that it starts with.

use crate::tree::{Direction, NodeId, Op, Shader, VariableId};

/// The variables of one shader that need an address. Those are the ones that are
///
/// - written after their declaration, in whole or in part,
/// - indexed by a computed index, unless it selects a component of a vector, or
/// - declared directly in a `switch`, where a later label can skip the declaration.
#[derive(Debug, Default)]
pub(super) struct AddressedVariables {
    /// By variable.
    is_addressed: Vec<bool>,
}

impl AddressedVariables {
    /// Replaces the contents with the variables of `shader`.
    pub fn survey(&mut self, shader: &Shader) {
        self.is_addressed.clear();
        self.is_addressed.resize(shader.variable_ids().len(), false);
        // Scanning the arena is quicker than walking the tree, but it meets detached nodes. Those
        // may lack operands, or no longer fit their callee.
        for node in shader.node_ids() {
            match shader.op(node) {
                Op::Assign(_) | Op::Unary(_) => self.note_writes(shader, node),
                Op::Call(_) | Op::CallSubroutine(_) | Op::Builtin(_) => {
                    self.note_writes(shader, node);
                }
                Op::Index => self.note_index(shader, node),
                Op::Declaration(variable) => self.note_declaration(shader, node, variable),
                _ => {}
            }
        }
    }

    #[inline]
    pub fn contains(&self, variable: VariableId) -> bool {
        self.is_addressed[variable.index()]
    }

    fn insert(&mut self, variable: VariableId) {
        self.is_addressed[variable.index()] = true;
    }

    fn note_writes(&mut self, shader: &Shader, node: NodeId) {
        if shader.is_attached(node) {
            for_each_written(shader, node, |variable| self.insert(variable));
        }
    }

    fn note_index(&mut self, shader: &Shader, node: NodeId) {
        if let &[base, index] = shader.children(node)
            && !shader.ty(base).is_vector()
            && shader.constant(index).is_none()
            && shader.is_attached(node)
            && let Some(variable) = shader.root_variable(base)
        {
            self.insert(variable);
        }
    }

    fn note_declaration(&mut self, shader: &Shader, node: NodeId, variable: VariableId) {
        if let Some(block) = shader.parent(node)
            && let Some(owner) = shader.parent(block)
            && shader.op(owner) == Op::Switch
            && shader.is_attached(owner)
        {
            self.insert(variable);
        }
    }
}

/// Calls `visit` with each variable that `node` itself writes, in whole or in part.
#[inline]
pub(super) fn for_each_written(shader: &Shader, node: NodeId, mut visit: impl FnMut(VariableId)) {
    for (position, &operand) in shader.children(node).iter().enumerate() {
        if shader.direction(node, position) != Direction::In
            && let Some(variable) = shader.root_variable(operand)
        {
            visit(variable);
        }
    }
}
