//! Makes each [`Op::Sequence`] legal GLSL, by moving its statements before the statement that it is
//! in.
//!
//! Everything is still evaluated once, in order, and only if it is reached:
//!
//! - `f(a++, ({ s; v }))` becomes `t = a++; s; f(t, v)`, and `x[i] = ({ s; v })` becomes
//!   `t = i; s; x[t] = v`
//! - `a && ({ s; v })` becomes `t = a; if (t) { s; t = v; }`, and `?:` an `if` likewise
//! - a loop's test or step moves into its body, where `continue` still reaches it

use super::defer_global_init;
use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::tree::{
    BinaryOp, Direction, Kind, LoopKind, NodeId, Op, Shader, Subtree, Type, VariableId,
};
use crate::tree_util::{
    assign, block, declare_flag, declare_local, evaluate_once, expression, has_side_effects,
    pin_indices, statement, temporary,
};

/// Removes every sequence.
pub fn flatten_sequences(shader: &mut Shader) -> Result<()> {
    if !shader.may_contain(Kind::Sequence) {
        return Ok(());
    }
    defer_global_init(shader)?;
    let mut holds_sequence = vec![false; shader.node_count()];
    for sequence in shader.find(Kind::Sequence) {
        for node in [sequence].into_iter().chain(shader.ancestors(sequence)) {
            if std::mem::replace(&mut holds_sequence[node.index()], true) {
                break;
            }
        }
    }
    let bodies: Vec<NodeId> = shader.definitions().map(|(_, body)| body).collect();
    let mut flattener = Flattener { shader, holds_sequence };
    bodies.into_iter().try_for_each(|body| flattener.block(body))
}

struct Flattener<'a> {
    shader: &'a mut Shader,
    /// By node. Those made since are flat.
    holds_sequence: Vec<bool>,
}

impl Flattener<'_> {
    fn is_flat(&self, node: NodeId) -> bool {
        self.holds_sequence.get(node.index()) != Some(&true)
    }

    fn block(&mut self, block: NodeId) -> Result<()> {
        if !self.is_flat(block) {
            let mut out = Vec::new();
            for statement in self.shader.take_children(block) {
                self.statement(statement, &mut out)?;
            }
            self.shader.splice(block, 0..0, out);
        }
        Ok(())
    }

    fn statement(&mut self, statement: Subtree, out: &mut Vec<Subtree>) -> Result<()> {
        let node = statement.id();
        match self.shader.op(node) {
            _ if self.is_flat(node) => {}
            Op::Block => self.block(node)?,
            Op::If => return self.if_statement(node, out),
            Op::Loop(kind) => return self.loop_statement(kind, node, out),
            Op::Switch => {
                self.operand(node, 0, out)?;
                self.block(self.shader.children(node)[1])?;
            }
            Op::Declaration(_) | Op::Return => self.operand(node, 0, out)?,
            _ => {
                let rest = self.expression(statement, out)?;
                out.extend(rest.present().filter(|rest| has_side_effects(self.shader, rest.id())));
                return Ok(());
            }
        }
        out.push(statement);
        Ok(())
    }

    /// Flattens a child of `node` in its place.
    fn operand(&mut self, node: NodeId, position: usize, out: &mut Vec<Subtree>) -> Result<()> {
        let operand = self.shader.take(self.shader.children(node)[position]);
        let flat = self.expression(operand, out)?;
        self.shader.set_child(node, position, flat);
        Ok(())
    }

    /// Appends to `out` what must run first, and returns the rest. Of a `void` expression nothing
    /// may be left.
    fn expression(&mut self, expression: Subtree, out: &mut Vec<Subtree>) -> Result<Subtree> {
        let node = expression.id();
        match (self.shader.op(node), self.shader.children(node)) {
            _ if self.is_flat(node) => Ok(expression),
            (Op::Sequence | Op::Comma, _) => self.sequence(node, out),
            (Op::Binary(op), &[_, right]) if op.short_circuits() && !self.is_flat(right) => {
                self.short_circuit(op, node, out)
            }
            (Op::Ternary, &[_, then, otherwise])
                if !self.is_flat(then) || !self.is_flat(otherwise) =>
            {
                self.ternary(node, out)
            }
            _ => self.operands(node, out).map(|()| expression),
        }
    }

    fn sequence(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Subtree> {
        let mut statements = self.shader.take_children(node);
        let value = statements.pop().unwrap_or(Subtree::NONE);
        statements.into_iter().try_for_each(|statement| self.statement(statement, out))?;
        self.expression(value, out)
    }

    fn operands(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<()> {
        let operands = self.shader.children(node).to_vec();
        let last = operands.iter().rposition(|&operand| !self.is_flat(operand)).unwrap_or(0);
        let last_effect =
            operands[..=last].iter().rposition(|&operand| has_side_effects(self.shader, operand));
        for position in 0..=last {
            self.operand(node, position, out)?;
            if position < last && last_effect.is_some_and(|effect| position <= effect) {
                self.save(node, position, out)?;
            }
        }
        Ok(())
    }

    /// Evaluates an operand now, since statements will come between it and its use.
    fn save(&mut self, node: NodeId, position: usize, out: &mut Vec<Subtree>) -> Result<()> {
        let shader = &mut *self.shader;
        let operand = shader.children(node)[position];
        let is_uncopyable =
            shader.ty(operand).is_array() && !shader.dialect.has(Feature::ArrayValues);
        let is_place = shader.direction(node, position) != Direction::In
            || shader.op(node) == Op::Index
            || is_uncopyable;
        if is_place && shader.root_variable(operand).is_some() {
            return pin_indices(shader, operand, out);
        }
        shader.wrap(operand, |shader, value| evaluate_once(shader, value, out))
    }

    /// The statements that evaluate `value`, and store it in `result` if there is one.
    fn arm(&mut self, result: Option<VariableId>, value: Subtree) -> Result<Vec<Subtree>> {
        let mut out = Vec::new();
        match result {
            Some(result) => {
                let value = self.expression(value, &mut out)?;
                let target = self.shader.name(result);
                out.push(assign(self.shader, target, value)?);
            }
            None => self.statement(value, &mut out)?,
        }
        Ok(out)
    }

    fn short_circuit(
        &mut self,
        op: BinaryOp,
        node: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<Subtree> {
        let [left, right] = self.shader.take_operands(node);
        let left = self.expression(left, out)?;
        let (result, declaration) = temporary(self.shader, left)?;
        let right = self.arm(Some(result), right)?;
        let text = if op == BinaryOp::And {
            "if ($result) { $right; }"
        } else {
            "if (!$result) { $right; }"
        };
        out.extend([declaration, statement!(self.shader, text, result, right)?]);
        Ok(self.shader.name(result))
    }

    fn ternary(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Subtree> {
        let [condition, then, otherwise] = self.shader.take_operands(node);
        let condition = self.expression(condition, out)?;
        let ty = self.shader.ty(node);
        let typed = (ty, self.shader.precision(node));
        let result =
            (ty != Type::VOID).then(|| declare_local(self.shader, typed, None, out)).transpose()?;
        let then = self.arm(result, then)?;
        let otherwise = self.arm(result, otherwise)?;
        out.push(statement!(
            self.shader,
            "if ($condition) { $then; } else { $otherwise; }",
            condition,
            then,
            otherwise
        )?);
        Ok(result.map_or(Subtree::NONE, |result| self.shader.name(result)))
    }

    /// A later condition that needs statements starts a new `if`, guarded by a flag, so that a long
    /// chain stays flat.
    fn if_statement(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<()> {
        let mut chains: Vec<Vec<Subtree>> = Vec::new();
        let count = self.shader.children(node).len();
        for (position, part) in self.shader.take_children(node).into_iter().enumerate() {
            let is_condition = position % 2 == 0 && position + 1 < count;
            if !is_condition {
                self.block(part.id())?;
            }
            match chains.last_mut() {
                Some(chain) if !is_condition || self.is_flat(part.id()) => chain.push(part),
                _ => chains.push(vec![part]),
            }
        }
        let is_open = (chains.len() > 1).then(|| declare_flag(self.shader, out)).transpose()?;
        let last = chains.len() - 1;
        for (position, mut chain) in chains.into_iter().enumerate() {
            let mut statements = Vec::new();
            chain[0] =
                self.expression(std::mem::replace(&mut chain[0], Subtree::NONE), &mut statements)?;
            if let Some(is_open) = is_open.filter(|_| position < last) {
                chain.push(statement!(self.shader, "{ $is_open = true; }", is_open)?);
            }
            statements.push(self.shader.build(Op::If, chain)?);
            match is_open.filter(|_| position > 0) {
                Some(is_open) => out.push(statement!(
                    self.shader,
                    "if ($is_open) { $is_open = false; $statements; }",
                    is_open,
                    statements
                )?),
                None => out.extend(statements),
            }
        }
        Ok(())
    }

    fn loop_statement(
        &mut self,
        mut kind: LoopKind,
        node: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        let [mut start, mut condition, mut step, body] = self.shader.take_operands(node);
        self.block(body.id())?;
        if !self.is_flat(start.id()) {
            self.statement(std::mem::replace(&mut start, Subtree::NONE), out)?;
        }
        // What runs at the top of the body: from the second round on, and in every round.
        let mut later = Vec::new();
        let mut always = Vec::new();
        if !self.is_flat(step.id()) {
            self.statement(std::mem::replace(&mut step, Subtree::NONE), &mut later)?;
        }
        if condition != Subtree::NONE && (!self.is_flat(condition.id()) || !later.is_empty()) {
            let test = if kind == LoopKind::DoWhile { &mut later } else { &mut always };
            let value = self.expression(std::mem::replace(&mut condition, Subtree::NONE), test)?;
            test.push(statement!(self.shader, "if (!$value) break;", value)?);
            kind = LoopKind::For;
        }
        if !later.is_empty() {
            let is_later = declare_flag(self.shader, out)?;
            let guarded = statement!(self.shader, "if ($is_later) { $later; }", is_later, later)?;
            always.splice(0..0, [guarded, expression!(self.shader, "$is_later = true", is_later)?]);
        }
        let body = if always.is_empty() {
            body
        } else {
            block(self.shader, always.into_iter().chain([body]))?
        };
        out.push(self.shader.build(Op::Loop(kind), [start, condition, step, body])?);
        Ok(())
    }
}
