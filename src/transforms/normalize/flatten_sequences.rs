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
    needs_lvalue, pin_indices, statement, temporary,
};

/// Removes every sequence.
pub fn flatten_sequences(shader: &mut Shader) -> Result<()> {
    if !shader.may_contain(Kind::Sequence) {
        return Ok(());
    }
    let mut holds_sequence = mark_holders(shader);
    if shader.globals().any(|(_, declaration)| holds_sequence[declaration.index()]) {
        defer_global_init(shader)?;
        holds_sequence = mark_holders(shader);
    }
    let bodies: Vec<NodeId> = shader.definitions().map(|(_, body)| body).collect();
    let mut flattener = Flattener { shader, holds_sequence };
    for body in bodies {
        flattener.block(body)?;
    }
    Ok(())
}

/// For each node, whether it is or holds a sequence.
fn mark_holders(shader: &Shader) -> Vec<bool> {
    let mut holds_sequence = vec![false; shader.node_count()];
    for sequence in shader.find(Kind::Sequence) {
        let mut next = Some(sequence);
        while let Some(node) = next
            && !holds_sequence[node.index()]
        {
            holds_sequence[node.index()] = true;
            next = shader.parent(node);
        }
    }
    holds_sequence
}

/// Each method appends the statements that it makes to `out`.
///
/// This is no [`Transformer`](crate::tree_util::Transformer), because where a node's statements go
/// depends on which operand it is.
struct Flattener<'a> {
    shader: &'a mut Shader,
    /// Indexed by node. The nodes that this pass makes lie past its end, and are flat.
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
                let [_, body] = self.shader.operands(node);
                self.block(body)?;
            }
            Op::Declaration(_) | Op::Return => self.operand(node, 0, out)?,
            _ => return self.expression_statement(statement, out),
        }
        out.push(statement);
        Ok(())
    }

    fn expression_statement(&mut self, expression: Subtree, out: &mut Vec<Subtree>) -> Result<()> {
        let rest = self.expression(expression, out)?;
        if rest != Subtree::NONE && has_side_effects(self.shader, rest.id()) {
            out.push(rest);
        }
        Ok(())
    }

    /// Flattens a child of `node` in its place.
    fn operand(&mut self, node: NodeId, position: usize, out: &mut Vec<Subtree>) -> Result<()> {
        let operand = self.shader.take(self.shader.children(node)[position]);
        let flat = self.expression(operand, out)?;
        self.shader.set_child(node, position, flat);
        Ok(())
    }

    /// Appends to `out` what must run first, and returns the rest. That may be [`Subtree::NONE`] if
    /// the expression is `void`.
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
            _ => {
                self.operands(node, out)?;
                Ok(expression)
            }
        }
    }

    fn sequence(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Subtree> {
        let mut statements = self.shader.take_children(node);
        let value = statements.pop().unwrap_or(Subtree::NONE);
        for statement in statements {
            self.statement(statement, out)?;
        }
        self.expression(value, out)
    }

    /// Flattens the operands of `node`, and saves those that later side effects could change.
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
        let stays = shader.direction(node, position) != Direction::In
            || needs_lvalue(shader, operand)
            || shader.op(node) == Op::Index
            || is_uncopyable;
        if stays && shader.root_variable(operand).is_some() {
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
        let precision = self.shader.precision(node);
        let mut result = None;
        if ty != Type::VOID {
            result = Some(declare_local(self.shader, (ty, precision), None, out)?);
        }
        let then = self.arm(result, then)?;
        let otherwise = self.arm(result, otherwise)?;
        let text = "if ($condition) { $then; } else { $otherwise; }";
        out.push(statement!(self.shader, text, condition, then, otherwise)?);
        Ok(result.map_or(Subtree::NONE, |result| self.shader.name(result)))
    }

    /// An `else if` whose condition needs statements starts a new `if`. A flag, and not nesting,
    /// says that no earlier arm has run, so that a long chain stays flat.
    fn if_statement(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<()> {
        let mut chains = self.split_chain(node)?;
        if chains.len() == 1 {
            return self.chain(node, chains.remove(0), None, out);
        }
        let goes_on = declare_flag(self.shader, out)?;
        let last = chains.len() - 1;
        for (position, chain) in chains.into_iter().enumerate() {
            let flag = if position < last { Some(goes_on) } else { None };
            if position == 0 {
                self.chain(node, chain, flag, out)?;
                continue;
            }
            let mut statements = Vec::new();
            self.chain(NodeId::NONE, chain, flag, &mut statements)?;
            let text = "if ($goes_on) { $goes_on = false; $statements; }";
            out.push(statement!(self.shader, text, goes_on, statements)?);
        }
        Ok(())
    }

    /// Flattens the bodies of the `if` at `node`, and cuts its children before each condition that
    /// holds a sequence.
    fn split_chain(&mut self, node: NodeId) -> Result<Vec<Vec<Subtree>>> {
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
        Ok(chains)
    }

    /// Makes an `if` of `parts`, of which only the first holds a sequence. If there is a flag, an
    /// `else` sets it. It gets the hints of `original`.
    fn chain(
        &mut self,
        original: NodeId,
        mut parts: Vec<Subtree>,
        flag: Option<VariableId>,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        parts[0] = self.expression(take(&mut parts[0]), out)?;
        if let Some(flag) = flag {
            parts.push(statement!(self.shader, "{ $flag = true; }", flag)?);
        }
        let flat = self.shader.build(Op::If, parts)?;
        self.shader.inherit_hints(flat.id(), original);
        out.push(flat);
        Ok(())
    }

    fn loop_statement(
        &mut self,
        mut kind: LoopKind,
        node: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        let [mut start, mut condition, mut step, mut body] = self.shader.take_operands(node);
        self.block(body.id())?;
        if !self.is_flat(start.id()) {
            self.statement(take(&mut start), out)?;
        }
        // Both of these run at the top of the body.
        let mut between_iterations = Vec::new();
        let mut every_iteration = Vec::new();
        if !self.is_flat(step.id()) {
            self.statement(take(&mut step), &mut between_iterations)?;
        }
        // If the step has moved, the condition must follow it.
        let must_move = !self.is_flat(condition.id()) || !between_iterations.is_empty();
        if condition != Subtree::NONE && must_move {
            let test = if kind == LoopKind::DoWhile {
                &mut between_iterations
            } else {
                &mut every_iteration
            };
            let value = self.expression(take(&mut condition), test)?;
            test.push(statement!(self.shader, "if (!$value) break;", value)?);
            kind = LoopKind::For;
        }
        let mut statements = self.skip_first_iteration(between_iterations, out)?;
        statements.append(&mut every_iteration);
        if !statements.is_empty() {
            statements.push(body);
            body = block(self.shader, statements)?;
        }
        let flat = self.shader.build(Op::Loop(kind), [start, condition, step, body])?;
        self.shader.inherit_hints(flat.id(), node);
        out.push(flat);
        Ok(())
    }

    /// Guards `statements` with a flag, which is declared in `out`, so that a loop's first
    /// iteration skips them.
    fn skip_first_iteration(
        &mut self,
        statements: Vec<Subtree>,
        out: &mut Vec<Subtree>,
    ) -> Result<Vec<Subtree>> {
        if statements.is_empty() {
            return Ok(statements);
        }
        let again = declare_flag(self.shader, out)?;
        let guarded = statement!(self.shader, "if ($again) { $statements; }", again, statements)?;
        Ok(vec![guarded, expression!(self.shader, "$again = true", again)?])
    }
}

fn take(subtree: &mut Subtree) -> Subtree {
    std::mem::replace(subtree, Subtree::NONE)
}
