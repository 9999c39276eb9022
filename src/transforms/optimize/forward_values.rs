//! Removes the locals that are copies of others, and moves a value that is used once to where it is
//! used.
//!
//! `float a = x * y; float b = a; z = b + 1.0;` becomes `z = x * y + 1.0;`

use super::is_plain_local;
use crate::analysis::Effects;
use crate::diagnostic::Result;
use crate::tree::{Effect, Holds, Jump, Kind, NodeId, Op, Qualifiers, Shader, VariableId};
use crate::tree_util::{Writers, has_side_effects, is_written, writers};

/// The nodes of a value that is moved. This also bounds how much deeper the tree gets.
const LARGEST_MOVED: usize = 48;

/// Forwards values. The declarations of copies are left for
/// [`drop_dead_stores`](super::drop_dead_stores).
pub fn forward_values(shader: &mut Shader) -> Result<()> {
    let mut locals = vec![Local::default(); shader.variable_ids().len()];
    for node in shader.find(Kind::Symbol) {
        if let Some(id) = shader.symbol(node) {
            locals[id.index()].uses += 1;
            locals[id.index()].is_written |= is_written(shader, node);
        }
    }
    let bodies = Vec::from_iter(shader.definitions().map(|(_, body)| body));
    let mut forwarder = Forwarder {
        effects: Effects::new(shader),
        shader,
        locals,
        now: 0,
        last_effect: 0,
        last_jump: 0,
    };
    bodies.into_iter().for_each(|body| forwarder.statement(body));
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Local {
    uses: u32,
    is_written: bool,
    last_write: u32,
    /// Its declaration and when that ran, if its value may be forwarded.
    source: Option<(NodeId, u32)>,
}

/// Goes through the statements in order, with a clock.
struct Forwarder<'a> {
    shader: &'a mut Shader,
    effects: Effects,
    locals: Vec<Local>,
    now: u32,
    /// When something last may have changed any global.
    last_effect: u32,
    last_jump: u32,
}

impl Forwarder<'_> {
    fn statement(&mut self, node: NodeId) {
        let op = self.shader.op(node);
        if op.is_expression() {
            return self.expression(node);
        }
        for position in 0..self.shader.children(node).len() {
            self.statement(self.shader.children(node)[position]);
        }
        self.now += 1;
        match op {
            Op::Declaration(id) if self.is_forwardable(id, node) => {
                self.locals[id.index()].source = Some((node, self.now))
            }
            Op::Jump(Jump::Demote) => (self.last_effect, self.last_jump) = (self.now, self.now),
            Op::Return | Op::Jump(_) => self.last_jump = self.now,
            _ => {}
        }
    }

    fn is_forwardable(&self, id: VariableId, declaration: NodeId) -> bool {
        let shader = &*self.shader;
        let variable = &self.shader[id];
        let &[value] = shader.children(declaration) else { return false };
        // The start of a loop runs once, and all else in that loop may run again.
        let is_in_block = shader.parent(declaration).is_some_and(|it| shader.op(it) == Op::Block);
        is_plain_local(variable)
            && is_in_block
            && !self.locals[id.index()].is_written
            && !shader.types.holds(variable.ty).contains(Holds::ARRAY)
            && shader.precision(value) == variable.precision
            // A constant that is still here would make its user undefined, and so perhaps be
            // refused.
            && shader.descendants(value).any(|it| shader.children(it).is_empty() && shader.constant(it).is_none())
    }

    /// All that an expression writes counts as written first, but for what it is assigned to.
    fn expression(&mut self, root: NodeId) {
        let shader = &*self.shader;
        let target = matches!(shader.op(root), Op::Assign(_))
            .then(|| shader.selections(shader.children(root)[0]).last())
            .flatten();
        let mut uses = Vec::new();
        self.now += 1;
        for node in shader.descendants(root).filter(|&node| Some(node) != target) {
            match shader.symbol(node) {
                Some(id) if self.locals[id.index()].source.is_some() => uses.push((node, id)),
                Some(id) if is_written(shader, node) => {
                    self.locals[id.index()].last_write = self.now
                }
                None if self.effects.reaches_out(shader, node) => {
                    (self.last_effect, self.last_jump) = (self.now, self.now)
                }
                _ => {}
            }
        }
        let assigned = target.and_then(|target| shader.symbol(target));
        uses.into_iter().for_each(|(node, id)| self.forward(node, id));
        if let Some(id) = assigned {
            self.locals[id.index()].last_write = self.now;
        }
    }

    fn forward(&mut self, node: NodeId, id: VariableId) {
        let Some((declaration, since)) = self.locals[id.index()].source else { return };
        let [value] = self.shader.operands(declaration);
        let original = self
            .shader
            .symbol(value)
            .filter(|&it| is_plain_local(&self.shader[it]) && !self.locals[it.index()].is_written);
        if let Some(original) = original {
            let name = self.shader.name(original);
            self.shader.replace(node, name);
        } else if self.locals[id.index()].uses == 1 && self.can_move(value, since, node) {
            let value = self.shader.take_children(declaration).remove(0);
            self.shader[id].qualifiers = Qualifiers::empty();
            self.shader.replace(node, value);
        }
    }

    /// Whether `value` would give at `place` what it gave at the time `since`, and no more often.
    fn can_move(&self, value: NodeId, since: u32, place: NodeId) -> bool {
        let shader = &*self.shader;
        let innermost = |node: NodeId, is_it: fn(Op) -> bool| {
            shader.ancestors(node).find(|&it| is_it(shader.op(it)))
        };
        let is_in_same = |is_it: fn(Op) -> bool| innermost(value, is_it) == innermost(place, is_it);
        let is_control = |op: Op| {
            matches!(op, Op::If | Op::Block | Op::Ternary | Op::Loop(_))
                || matches!(op, Op::Binary(op) if op.short_circuits())
        };
        let is_unwritten = |node: NodeId| {
            let last_write = shader.symbol(node).map_or(0, |id| self.locals[id.index()].last_write);
            match writers(shader, node) {
                Writers::Nobody => true,
                Writers::Function => last_write < since,
                Writers::Invocation => last_write.max(self.last_effect) < since,
                Writers::Aliases | Writers::OtherInvocations => false,
            }
        };
        let keeps_value = |node: NodeId| match shader.op(node) {
            Op::Builtin(overload) if overload.function().effect() == Effect::Derivative => {
                self.last_jump < since && is_in_same(is_control)
            }
            Op::Sequence => false,
            _ => is_unwritten(node),
        };
        shader.descendants(value).nth(LARGEST_MOVED).is_none()
            && !has_side_effects(shader, value)
            && is_in_same(|op| matches!(op, Op::Loop(_) | Op::Switch))
            && shader.descendants(value).all(keeps_value)
    }
}
