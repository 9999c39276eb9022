//! Makes each assignment to a whole local, in the block that declares it, the declaration of a new
//! local.
//!
//! `float x; x = a; x += b;` becomes `float x; float x1 = a; float x2 = x1 + b;`
//!
//! Then most locals are written once, so a store that is overwritten is plainly dead, and SPIR-V
//! needs no memory for them.

use super::is_plain_local;
use crate::diagnostic::Result;
use crate::tree::{
    FunctionId, Holds, NodeId, Op, Qualifiers, Shader, Storage, Subtree, Variable, VariableId,
};
use crate::tree_util::{Transformer, has_side_effects, transform_children};

/// Splits locals and `in` parameters.
pub fn split_variables(shader: &mut Shader) -> Result<()> {
    let mut splitter = Splitter {
        scopes: vec![NodeId::NONE; shader.variable_ids().len()],
        current: shader.variable_ids().collect(),
    };
    let definitions: Vec<(FunctionId, NodeId)> = shader.definitions().collect();
    for (function, body) in definitions {
        for parameter in &shader[function].parameters {
            splitter.scopes[parameter.index()] = body;
        }
        transform_children(&mut splitter, shader, body)?;
    }
    Ok(())
}

/// Both tables are indexed by the original variables.
struct Splitter {
    /// The block that declares each.
    scopes: Vec<NodeId>,
    /// The variable that holds its value at this point of the walk.
    current: Vec<VariableId>,
}

impl Transformer for Splitter {
    fn expression(&mut self, shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
        if let Some(variable) = shader.symbol(node) {
            let current = self.current[variable.index()];
            return Ok((current != variable).then(|| shader.name(current)));
        }
        let target = self.splittable_target(shader, node);
        // The operands still see the old variable.
        transform_children(self, shader, node)?;
        match target {
            Some(variable) => self.redeclare(shader, node, variable).map(Some),
            None => Ok(None),
        }
    }

    fn statement(&mut self, shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
        if let Some(variable) = shader.declared(node) {
            self.scopes[variable.index()] = shader.parent(node).unwrap_or(NodeId::NONE);
        }
        transform_children(self, shader, node)?;
        Ok(None)
    }
}

impl Splitter {
    /// The variable that `node` assigns, if the assignment can become a declaration.
    fn splittable_target(&self, shader: &Shader, node: NodeId) -> Option<VariableId> {
        let Op::Assign(op) = shader.op(node) else { return None };
        let [target, value] = shader.operands(node);
        let variable = shader.symbol(target)?;
        let scope = shader.parent(node)?;
        // In a `switch`, a label may lead past the store.
        let is_straight_line =
            shader.op(scope) == Op::Block && shader.op(shader.parent(scope)?) != Op::Switch;
        let is_splittable = self.scopes[variable.index()] == scope
            && is_straight_line
            && is_plain_local(&shader[variable])
            && !shader.types.holds(shader[variable].ty).contains(Holds::ARRAY)
            && (op.is_none() || !has_side_effects(shader, value));
        is_splittable.then_some(variable)
    }

    /// The declaration that replaces `store`. It stands for `variable` from here on.
    fn redeclare(
        &mut self,
        shader: &mut Shader,
        store: NodeId,
        variable: VariableId,
    ) -> Result<Subtree> {
        let [old, mut value] = shader.take_operands(store);
        if let Op::Assign(Some(op)) = shader.op(store) {
            value = shader.build(Op::Binary(op), [old, value])?;
        }
        let new = shader.add_variable(Variable {
            storage: Storage::Local,
            qualifiers: Qualifiers::empty(),
            ..shader[variable].clone()
        });
        self.current[variable.index()] = new;
        shader.build(Op::Declaration(new), [value])
    }
}
