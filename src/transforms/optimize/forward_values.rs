//! Removes the locals that are copies of others, and moves a value that is used once to where it is
//! used.
//!
//! `float a = x * y; float b = a; z = b + 1.0;` becomes `z = x * y + 1.0;`

use super::is_plain_local;
use crate::analysis::Effects;
use crate::diagnostic::Result;
use crate::tree::{Effect, Holds, Jump, Kind, NodeId, Op, Qualifiers, Shader, VariableId};
use crate::tree_util::{Descend, Edits, Traverser, Writers, has_side_effects, is_written, writers};

/// The most nodes of a value that is moved. This also bounds how much deeper the tree gets.
const LARGEST_MOVED: usize = 48;

/// Forwards values. The declarations of copies are left for
/// [`drop_dead_stores`](super::drop_dead_stores).
pub fn forward_values(shader: &mut Shader) -> Result<()> {
    let mut variables = vec![Usage::default(); shader.variable_ids().len()];
    for node in shader.find(Kind::Symbol) {
        if let Some(id) = shader.symbol(node) {
            variables[id.index()].uses += 1;
            variables[id.index()].is_written |= is_written(shader, node);
        }
    }
    let effects = Effects::new(shader);
    let mut forwarder = Forwarder { effects, variables, now: 0, last_effect: 0, last_jump: 0 };
    let bodies: Vec<NodeId> = shader.definitions().map(|(_, body)| body).collect();
    for body in bodies {
        forwarder.apply(shader, body)?;
    }
    Ok(())
}

/// A clock that ticks at each statement and each full expression.
type Time = u32;

/// How the shader uses one variable.
#[derive(Clone, Copy, Default)]
struct Usage {
    uses: u32,
    /// Whether anything but its initialiser writes it.
    is_written: bool,
    last_write: Time,
    /// Its declaration and when that ran, if its value may be forwarded.
    source: Option<(NodeId, Time)>,
}

struct Forwarder {
    effects: Effects,
    variables: Vec<Usage>,
    now: Time,
    /// When something last may have changed any global.
    last_effect: Time,
    /// When some invocations last may have left, which changes derivatives.
    last_jump: Time,
}

impl Traverser for Forwarder {
    fn enter(&mut self, shader: &mut Shader, node: NodeId, _: &mut Edits) -> Result<Descend> {
        if !shader.op(node).is_expression() {
            return Ok(Descend::Yes);
        }
        self.full_expression(shader, node);
        Ok(Descend::No)
    }

    fn leave(&mut self, shader: &mut Shader, statement: NodeId, _: &mut Edits) -> Result<()> {
        self.now += 1;
        match shader.op(statement) {
            Op::Declaration(id) if self.is_forwardable(shader, id, statement) => {
                self.variables[id.index()].source = Some((statement, self.now));
            }
            Op::Jump(Jump::Demote) => self.note_effect(),
            Op::Return | Op::Jump(_) => self.last_jump = self.now,
            _ => {}
        }
        Ok(())
    }
}

impl Forwarder {
    fn note_effect(&mut self) {
        self.last_effect = self.now;
        self.last_jump = self.now;
    }

    fn is_forwardable(&self, shader: &Shader, id: VariableId, declaration: NodeId) -> bool {
        let variable = &shader[id];
        let &[value] = shader.children(declaration) else { return false };
        // The start of a loop runs once, and all else in that loop may run again.
        let is_in_block = shader.is_in_block(declaration);
        // A constant has been left here only if it would make its user undefined, which a compiler
        // may reject.
        let is_variable =
            |node: NodeId| shader.children(node).is_empty() && shader.constant(node).is_none();
        is_plain_local(variable)
            && is_in_block
            && !self.variables[id.index()].is_written
            && !shader.types.holds(variable.ty).contains(Holds::ARRAY)
            && shader.precision(value) == variable.precision
            && shader.descendants(value).any(is_variable)
    }

    /// Forwards values into `root`. Whatever it writes counts as written before any of it is read,
    /// except the target if `root` itself is an assignment.
    fn full_expression(&mut self, shader: &mut Shader, root: NodeId) {
        self.now += 1;
        let target = match shader.op(root) {
            Op::Assign(_) => shader.selections(shader.children(root)[0]).last(),
            _ => None,
        };
        let mut uses = Vec::new();
        for node in shader.descendants(root) {
            match shader.symbol(node) {
                _ if Some(node) == target => {}
                Some(id) if self.variables[id.index()].source.is_some() => uses.push((node, id)),
                Some(id) if is_written(shader, node) => {
                    self.variables[id.index()].last_write = self.now;
                }
                None if self.effects.has_outside_effect(shader, node) => self.note_effect(),
                _ => {}
            }
        }
        let assigned = target.and_then(|target| shader.symbol(target));
        for (node, id) in uses {
            self.forward(shader, node, id);
        }
        if let Some(id) = assigned {
            self.variables[id.index()].last_write = self.now;
        }
    }

    /// Replaces `node`, a use of `id`, with what `id` copies or with its value.
    fn forward(&self, shader: &mut Shader, node: NodeId, id: VariableId) {
        let Usage { uses, source, .. } = self.variables[id.index()];
        let Some((declaration, since)) = source else { return };
        let [value] = shader.operands(declaration);
        if let Some(original) = shader.symbol(value)
            && is_plain_local(&shader[original])
            && !self.variables[original.index()].is_written
        {
            let name = shader.name(original);
            shader.replace(node, name);
        } else if uses == 1 && self.can_move(shader, value, since, node) {
            let value = shader.take_children(declaration).remove(0);
            shader[id].qualifiers = Qualifiers::empty();
            shader.replace(node, value);
        }
    }

    /// Whether `value` would give at `destination` what it gave at the time `since`, and run no
    /// more often.
    fn can_move(&self, shader: &Shader, value: NodeId, since: Time, destination: NodeId) -> bool {
        let is_in_same = |is_scope: fn(Op) -> bool| {
            innermost(shader, value, is_scope) == innermost(shader, destination, is_scope)
        };
        let keeps_value = |node: NodeId| match shader.op(node) {
            Op::Builtin(overload) if overload.function().effect() == Effect::Derivative => {
                self.last_jump < since && is_in_same(is_control_flow)
            }
            Op::Sequence => false,
            _ => self.is_unwritten_since(shader, node, since),
        };
        shader.descendants(value).nth(LARGEST_MOVED).is_none()
            && !has_side_effects(shader, value)
            && is_in_same(|op| matches!(op, Op::Loop(_) | Op::Switch))
            && shader.descendants(value).all(keeps_value)
    }

    fn is_unwritten_since(&self, shader: &Shader, node: NodeId, since: Time) -> bool {
        let last_write = shader.symbol(node).map_or(0, |id| self.variables[id.index()].last_write);
        match writers(shader, node) {
            Writers::Nobody => true,
            Writers::Function => last_write < since,
            Writers::Invocation => last_write.max(self.last_effect) < since,
            Writers::Aliases | Writers::OtherInvocations => false,
        }
    }
}

/// The nearest ancestor of `node` that `is_scope` accepts.
fn innermost(shader: &Shader, node: NodeId, is_scope: fn(Op) -> bool) -> Option<NodeId> {
    shader.ancestors(node).find(|&ancestor| is_scope(shader.op(ancestor)))
}

fn is_control_flow(op: Op) -> bool {
    match op {
        Op::If | Op::Block | Op::Ternary | Op::Loop(_) => true,
        Op::Binary(op) => op.short_circuits(),
        _ => false,
    }
}
