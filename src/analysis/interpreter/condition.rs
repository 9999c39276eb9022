//! Conditions: where an expression parts the paths, and what each way learns from it.

use std::mem::replace;

use super::{Host, Interpreter, State, Step};
use crate::analysis::Analysis;
use crate::analysis::lattice::{BoundedLattice, Lattice};
use crate::tree::{BinaryOp, NodeId, Op, Scalar, Type, UnaryOp, Value};
use crate::tree_util::has_side_effects;

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    pub(super) fn ternary(&mut self, node: NodeId) -> Step {
        let [condition, then, otherwise] = self.shader.operands(node);
        let size = self.size(node);
        let fork = self.fork();
        let result = self.stack.len();
        self.push(A::Fact::bottom(), size)?;
        let mut other = self.branch(condition)?;
        for arm in [then, otherwise] {
            self.evaluate(arm)?;
            self.yield_to(result, size);
            std::mem::swap(&mut self.state, &mut other);
        }
        self.rejoin(other, fork);
        Ok(())
    }

    pub(super) fn short_circuit(&mut self, node: NodeId) -> Step {
        let fork = self.fork();
        let otherwise = self.branch(node)?;
        self.stack.push(self.verdict(&otherwise));
        self.rejoin(otherwise, fork);
        Ok(())
    }

    /// The value of a condition that has led here if it holds, and to `otherwise` if not.
    fn verdict(&self, otherwise: &State<A::Fact>) -> A::Fact {
        let of = |state: &State<A::Fact>, value: bool| match (state.is_live(), state.is_divergent) {
            (false, _) => A::Fact::bottom(),
            (true, false) => self.rules.constant(Value::Bool(value)),
            (true, true) => A::Fact::top(),
        };
        of(&self.state, true).join(&of(otherwise, false))
    }

    /// Goes on where `condition` holds, and returns the state where it does not.
    pub(super) fn branch(&mut self, condition: NodeId) -> Step<State<A::Fact>> {
        if !self.state.is_live() || condition == NodeId::NONE {
            return Ok(State::default());
        }
        let op = self.shader.op(condition);
        let operands = self.shader.children(condition);
        let was_divergent = self.state.is_divergent;
        if !matches!(op, Op::Binary(BinaryOp::And | BinaryOp::Or) | Op::Unary(UnaryOp::Not)) {
            return self.test(condition);
        }
        self.descend()?;
        let mut otherwise = self.branch(operands[0])?;
        if op != Op::Binary(BinaryOp::And) {
            std::mem::swap(&mut self.state, &mut otherwise);
        }
        if let Some(&right) = operands.get(1) {
            let failed = self.branch(right)?;
            if op == Op::Binary(BinaryOp::And) {
                otherwise.join(failed, &mut self.steps);
            } else {
                self.state.join(replace(&mut otherwise, failed), &mut self.steps);
            }
        }
        self.depth -= 1;
        let verdict = self.verdict(&otherwise);
        self.host.observe(condition, &[verdict], was_divergent);
        Ok(otherwise)
    }

    fn test(&mut self, condition: NodeId) -> Step<State<A::Fact>> {
        let shader = self.shader;
        let mark = self.stack.len();
        let comparison = match (shader.op(condition), shader.children(condition)) {
            (Op::Binary(op), &[left, _]) if !H::IS_RUN && self.rules.follows(Type::BOOL) => {
                Some(op).filter(|_| shader.ty(left).is_scalar() && shader.ty(left).is_integer())
            }
            _ => None,
        };
        if comparison.is_some() {
            self.operator(condition)?;
            self.settle(condition, mark + 2);
        } else {
            self.evaluate(condition)?;
        }
        let fact = self.stack[self.stack.len() - 1];
        let mut otherwise =
            match shader.boolean(condition).map(Value::Bool).or_else(|| self.rules.value(fact)) {
                Some(value) if value.bits() == 0 => std::mem::take(&mut self.state),
                Some(_) => State::default(),
                None => {
                    self.state.is_divergent |= self.rules.diverges(fact);
                    self.state.clone()
                }
            };
        if let Some(comparison) = comparison {
            self.refine(
                condition,
                comparison,
                [self.stack[mark], self.stack[mark + 1]],
                &mut otherwise,
            );
        }
        self.stack.truncate(mark);
        Ok(otherwise)
    }

    /// Tells each way what a comparison of integers says of the variables that it compares.
    fn refine(
        &mut self,
        condition: NodeId,
        comparison: BinaryOp,
        facts: [A::Fact; 2],
        otherwise: &mut State<A::Fact>,
    ) {
        let shader = self.shader;
        let precision = self.precision_of_operands(condition);
        let [left, right] = shader.operands(condition);
        let sides =
            [(left, comparison, facts), (right, mirrored(comparison), [facts[1], facts[0]])];
        for (operand, comparison, facts) in sides {
            let Some((cell, _)) = shader.symbol(operand).and_then(|it| self.plan.slot(shader, it))
            else {
                continue;
            };
            let scalar = shader.ty(operand).scalar().unwrap_or(Scalar::Int);
            if operand == left && has_side_effects(shader, right) {
                continue;
            }
            for (state, comparison) in
                [(&mut self.state, comparison), (&mut *otherwise, negated(comparison))]
            {
                match self.rules.assume(comparison, facts, scalar, precision) {
                    fact if fact == facts[0] => {}
                    fact if fact == A::Fact::bottom() => *state = State::default(),
                    fact => state.set(cell, fact),
                }
            }
        }
    }
}

/// The comparison that holds with its operands swapped.
fn mirrored(comparison: BinaryOp) -> BinaryOp {
    match comparison {
        BinaryOp::Less => BinaryOp::Greater,
        BinaryOp::Greater => BinaryOp::Less,
        BinaryOp::LessEqual => BinaryOp::GreaterEqual,
        BinaryOp::GreaterEqual => BinaryOp::LessEqual,
        other => other,
    }
}

/// The comparison of integers that holds where this one does not.
pub(in crate::analysis) fn negated(comparison: BinaryOp) -> BinaryOp {
    match comparison {
        BinaryOp::Less => BinaryOp::GreaterEqual,
        BinaryOp::Greater => BinaryOp::LessEqual,
        BinaryOp::LessEqual => BinaryOp::Greater,
        BinaryOp::GreaterEqual => BinaryOp::Less,
        BinaryOp::Equal => BinaryOp::NotEqual,
        _ => BinaryOp::Equal,
    }
}
