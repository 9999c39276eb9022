//! Which operations contribute to a `precise` value (GLSL 4.60, 4.9).

use crate::tree::{FunctionId, NodeId, Op, Qualifiers, Shader, VariableId};

/// All that may flow into a `precise` variable or result, whatever the order of statements.
#[derive(Debug, Default)]
pub(super) struct PreciseNodes {
    /// By node. It is empty if the shader has nothing `precise`.
    is_precise: Vec<bool>,
}

impl PreciseNodes {
    /// Replaces the contents with the nodes of `shader`.
    pub fn survey(&mut self, shader: &Shader) {
        self.is_precise.clear();
        let mut variables = Vec::new();
        for variable in shader.variable_ids() {
            if is_precise_variable(shader, variable) {
                variables.push(variable);
            }
        }
        let has_precise_result =
            shader.function_ids().any(|function| is_precise_function(shader, function));
        if has_precise_result || !variables.is_empty() {
            self.spread(shader, variables);
        }
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.is_precise.get(node.index()) == Some(&true)
    }

    /// Follows the data flow backwards: from a variable to its writes, and from there to the
    /// variables that they read.
    fn spread(&mut self, shader: &Shader, mut pending_variables: Vec<VariableId>) {
        let mut pending_nodes = Vec::new();
        // By variable: the writes that have not been followed yet.
        let mut writes = vec![Vec::new(); shader.variable_ids().len()];
        for node in shader.descendants(Shader::ROOT) {
            match shader.op(node) {
                Op::Declaration(variable) => writes[variable.index()].push(node),
                Op::Return if returns_precise_value(shader, node) => pending_nodes.push(node),
                _ => {
                    let variables = shader.targets(node).filter_map(|it| shader.root_variable(it));
                    variables.for_each(|variable| writes[variable.index()].push(node));
                }
            }
        }

        self.is_precise.resize(shader.node_count(), false);
        loop {
            while let Some(node) = pending_nodes.pop() {
                if self.is_precise[node.index()] {
                    continue;
                }
                self.is_precise[node.index()] = true;
                pending_nodes.extend_from_slice(shader.children(node));
                if let Some(variable) = shader.symbol(node) {
                    pending_variables.push(variable);
                }
            }
            let Some(variable) = pending_variables.pop() else { return };
            pending_nodes.append(&mut writes[variable.index()]);
        }
    }
}

/// One `precise` member makes the whole variable count.
fn is_precise_variable(shader: &Shader, id: VariableId) -> bool {
    let variable = &shader[id];
    let fields = shader.types.fields(shader.types.innermost(variable.ty));
    variable.qualifiers.contains(Qualifiers::PRECISE)
        || fields.iter().any(|field| field.qualifiers.contains(Qualifiers::PRECISE))
}

fn is_precise_function(shader: &Shader, function: FunctionId) -> bool {
    shader[function].qualifiers.contains(Qualifiers::PRECISE)
}

fn returns_precise_value(shader: &Shader, statement: NodeId) -> bool {
    let function = shader.enclosing_function(statement);
    function.is_some_and(|function| is_precise_function(shader, function))
}
