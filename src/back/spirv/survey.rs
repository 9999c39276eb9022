//! What must be known of a whole shader before its first statement is written.

use super::refill;
use crate::tree::{Direction, NodeId, Op, Qualifiers, Shader, VariableId};

#[derive(Debug, Default)]
pub(super) struct Survey {
    /// By variable: whether it is written after its initialiser, or indexed in a way that only
    /// memory can be.
    needs_memory: Vec<bool>,
    /// Each operation that writes, with the variable that it writes a part of.
    writes: Vec<(VariableId, NodeId)>,
    /// By node: whether it goes into a `precise` value. Empty if there is none.
    is_precise: Vec<bool>,
}

impl Survey {
    pub fn take(&mut self, shader: &Shader) {
        refill(&mut self.needs_memory, shader.variable_ids().len(), false);
        self.writes.clear();
        self.is_precise.clear();
        for node in shader.node_ids() {
            match shader.op(node) {
                Op::Assign(_) | Op::Unary(_) | Op::Call(_) | Op::Builtin(_) => {
                    self.note_writes(shader, node)
                }
                Op::Index => self.note_index(shader, node),
                _ => {}
            }
        }
        self.spread_precise(shader);
    }

    #[inline]
    fn note_index(&mut self, shader: &Shader, node: NodeId) {
        if let &[base, index] = shader.children(node)
            && !shader.ty(base).is_vector()
            && shader.constant(index).is_none()
            && shader.is_attached(node)
            && let Some(variable) = shader.root_variable(base)
        {
            self.needs_memory[variable.index()] = true;
        }
    }

    #[inline]
    fn note_writes(&mut self, shader: &Shader, node: NodeId) {
        // What a pass has taken out of the tree may lack operands, or no longer fit its callee.
        if !shader.is_attached(node) {
            return;
        }

        for (position, &operand) in shader.children(node).iter().enumerate() {
            if shader.direction(node, position) != Direction::In
                && let Some(variable) = shader.root_variable(operand)
            {
                self.needs_memory[variable.index()] = true;
                self.writes.push((variable, node));
            }
        }
    }

    /// Marks all that may flow into a `precise` variable or result, whatever the order of
    /// statements (GLSL 4.60, 4.9).
    fn spread_precise(&mut self, shader: &Shader) {
        let is_precise = |qualifiers: Qualifiers| qualifiers.contains(Qualifiers::PRECISE);
        let is_marked = |&variable: &VariableId| {
            let fields = shader.types.fields(shader.types.innermost(shader[variable].ty));
            is_precise(shader[variable].qualifiers)
                || fields.iter().any(|field| is_precise(field.qualifiers))
        };
        let mut variables = Vec::from_iter(shader.variable_ids().filter(is_marked));
        if variables.is_empty()
            && !shader.function_ids().any(|function| is_precise(shader[function].qualifiers))
        {
            return;
        }
        let mut sources = Vec::new();
        for node in shader.descendants(Shader::ROOT) {
            match shader.op(node) {
                Op::Declaration(variable) => self.writes.push((variable, node)),
                Op::Return
                    if shader
                        .enclosing_function(node)
                        .is_some_and(|it| is_precise(shader[it].qualifiers)) =>
                {
                    sources.push(node);
                }
                _ => {}
            }
        }
        self.writes.sort_unstable();
        self.is_precise.resize(shader.node_count(), false);
        let mut is_followed = vec![false; shader.variable_ids().len()];
        loop {
            while let Some(node) = sources.pop() {
                if !std::mem::replace(&mut self.is_precise[node.index()], true) {
                    variables.extend(shader.symbol(node));
                    sources.extend(shader.children(node));
                }
            }
            let Some(variable) = variables.pop() else { return };
            if !std::mem::replace(&mut is_followed[variable.index()], true) {
                let writes =
                    &self.writes[self.writes.partition_point(|write| write.0 < variable)..];
                sources.extend(
                    writes.iter().take_while(|write| write.0 == variable).map(|write| write.1),
                );
            }
        }
    }

    #[inline]
    pub fn needs_memory(&self, variable: VariableId) -> bool {
        self.needs_memory[variable.index()]
    }

    #[inline]
    pub fn is_precise(&self, node: NodeId) -> bool {
        self.is_precise.get(node.index()) == Some(&true)
    }
}
