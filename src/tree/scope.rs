//! What the user's names mean at a place in the tree.

use super::{FunctionId, Namespace, NodeId, Op, Shader, Subroutine, VariableId};

impl Shader {
    /// The user's functions that code can call, with those that have only a prototype.
    pub(crate) fn own_functions(&self) -> impl Iterator<Item = FunctionId> {
        self.function_ids().filter(|&id| {
            let function = &self[id];
            let is_removed = function.definition.is_some() && self.body(id).is_none();
            function.namespace == Namespace::User
                && function.subroutine != Subroutine::Type
                && !is_removed
        })
    }

    /// The parameters and locals that are in scope at `place`. A later one hides an earlier one.
    pub(crate) fn locals_at(&self, place: NodeId) -> Vec<VariableId> {
        let mut locals = Vec::new();
        for node in std::iter::once(place).chain(self.ancestors(place)) {
            let Some(parent) = self.parent(node).filter(|&it| it != Self::ROOT) else { break };
            let earlier = &self.children(parent)[..self.position(node)];
            locals.extend(earlier.iter().rev().filter_map(|&sibling| self.declared(sibling)));
            if let Op::Function(function) = self.op(parent) {
                locals.extend(&self[function].parameters);
            }
        }
        locals.reverse();
        locals
    }
}
