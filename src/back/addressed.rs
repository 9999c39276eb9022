//! Which variables need an address.
//!
//! Any other local or parameter can be written as a name for the value that it starts with.

use crate::tree::{Kind, NodeId, Shader, VariableId};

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
        shader.for_each_target(&mut |target| {
            if let Some(variable) = shader.root_variable(target) {
                self.insert(variable);
            }
        });
        for node in shader.find_including_detached(Kind::Index) {
            self.note_index(shader, node);
        }
        for switch in shader.find(Kind::Switch) {
            self.note_declarations(shader, switch);
        }
    }

    #[inline]
    pub fn contains(&self, variable: VariableId) -> bool {
        self.is_addressed[variable.index()]
    }

    fn insert(&mut self, variable: VariableId) {
        self.is_addressed[variable.index()] = true;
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

    fn note_declarations(&mut self, shader: &Shader, switch: NodeId) {
        let statements = shader.children(switch).iter().flat_map(|&part| shader.children(part));
        for variable in statements.filter_map(|&statement| shader.declared(statement)) {
            self.insert(variable);
        }
    }
}
