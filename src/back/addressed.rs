//! Which variables need an address.
//!
//! Any other local or parameter can be written as a name for the value that it starts with.

use crate::tree::{Direction, Key, Kind, NodeId, Op, Shader, UnaryOp, VariableId};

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
        for node in shader.find_including_detached(Kind::Assign) {
            self.note_assignment(shader, node);
        }
        for kind in [Kind::Call, Kind::CallSubroutine] {
            self.note_writes(shader, kind.into());
        }
        for op in UnaryOp::ALL.into_iter().filter(|op| op.step().is_some()) {
            self.note_writes(shader, op.into());
        }
        for builtin in shader.builtins_ever_called().filter(|it| !it.is_constant()) {
            self.note_writes(shader, builtin.into());
        }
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

    fn note_assignment(&mut self, shader: &Shader, node: NodeId) {
        if shader.is_attached(node)
            && let Some(variable) = shader.root_variable(shader.children(node)[0])
        {
            self.insert(variable);
        }
    }

    #[inline(always)]
    fn note_writes(&mut self, shader: &Shader, key: Key) {
        let may_write = |node| match shader.op(node) {
            Op::Builtin(overload) => {
                overload.parameters().iter().any(|it| it.direction != Direction::In)
            }
            _ => true,
        };
        for node in shader.find_including_detached(key) {
            if may_write(node) && shader.is_attached(node) {
                for_each_written(shader, node, |variable| self.insert(variable));
            }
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

    fn note_declarations(&mut self, shader: &Shader, switch: NodeId) {
        let statements = shader.children(switch).iter().flat_map(|&part| shader.children(part));
        for variable in statements.filter_map(|&statement| shader.declared(statement)) {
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
