//! Conditions: where an expression splits the paths, and what each path learns from it.

use std::mem::{replace, swap, take};

use super::operation::precision_of_operands;
use super::{Host, Interpreter, Plan, State, Step};
use crate::analysis::Analysis;
use crate::analysis::lattice::{BoundedLattice, Lattice};
use crate::tree::{BinaryOp, NodeId, Op, Precision, Scalar, Shader, Type, UnaryOp, Value};
use crate::tree_util::has_side_effects;

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    pub(super) fn ternary(&mut self, node: NodeId) -> Step {
        let [condition, then, otherwise] = self.shader.operands(node);
        let size = self.size(node);
        let fork = self.fork();
        let result = self.stack.len();
        self.push(A::Fact::bottom(), size)?;
        let mut other = self.branch(condition)?;
        for &arm in &[then, otherwise] {
            self.evaluate(arm)?;
            self.yield_to(result, size);
            swap(&mut self.state, &mut other);
        }
        self.rejoin(other, fork);
        Ok(())
    }

    pub(super) fn short_circuit(&mut self, node: NodeId) -> Step {
        let fork = self.fork();
        let otherwise = self.branch(node)?;
        self.stack.push(self.condition_value(&otherwise));
        self.rejoin(otherwise, fork);
        Ok(())
    }

    /// The value of a condition that leads to the current state if it holds, and to `otherwise` if
    /// it does not.
    fn condition_value(&self, otherwise: &State<A::Fact>) -> A::Fact {
        let on_path = |state: &State<A::Fact>, value: bool| {
            if !state.is_live() {
                A::Fact::bottom()
            } else if state.is_divergent {
                self.lost
            } else {
                self.rules.constant(Value::Bool(value))
            }
        };
        on_path(&self.state, true).join(&on_path(otherwise, false))
    }

    /// Continues where `condition` holds, and returns the state where it does not.
    pub(super) fn branch(&mut self, condition: NodeId) -> Step<State<A::Fact>> {
        if !self.state.is_live() || condition == NodeId::NONE {
            return Ok(State::default());
        }
        let op = self.shader.op(condition);
        if !matches!(op, Op::Binary(BinaryOp::And | BinaryOp::Or) | Op::Unary(UnaryOp::Not)) {
            return self.test(condition);
        }
        let is_and = matches!(op, Op::Binary(BinaryOp::And));
        let operands = self.shader.children(condition);
        let was_divergent = self.state.is_divergent;
        self.budget.descend()?;
        let mut otherwise = self.branch(operands[0])?;
        // `!a` and `a || b` both continue where `a` fails.
        if !is_and {
            swap(&mut self.state, &mut otherwise);
        }
        if let &[_, right] = operands {
            let failed = self.branch(right)?;
            if is_and {
                otherwise.join(failed, &mut self.budget.steps);
            } else {
                let left_holds = replace(&mut otherwise, failed);
                self.state.join(left_holds, &mut self.budget.steps);
            }
        }
        self.budget.ascend();
        let value = self.condition_value(&otherwise);
        self.host.observe(condition, &[value], was_divergent);
        Ok(otherwise)
    }

    /// [`branch`](Self::branch) for a condition that is not `&&`, `||` or `!`.
    fn test(&mut self, condition: NodeId) -> Step<State<A::Fact>> {
        let mark = self.stack.len();
        let refines = !H::IS_RUN
            && self.rules.follows(Type::BOOL)
            && compares_integers(self.shader, condition);
        if refines {
            // This leaves both operands on the stack, below the result.
            self.operator(condition)?;
            self.narrow_and_observe(condition, mark + 2);
        } else {
            self.evaluate(condition)?;
        }
        let fact = self.stack[self.stack.len() - 1];
        let holds = match self.rules.value(fact) {
            Some(value) if H::IS_RUN => Some(value.bits() != 0),
            Some(value) => Some(self.shader.boolean(condition).unwrap_or(value.bits() != 0)),
            None => self.shader.boolean(condition),
        };
        let mut otherwise = match holds {
            Some(true) => State::default(),
            Some(false) => take(&mut self.state),
            None => {
                self.diverge_on(fact);
                self.state.clone()
            }
        };
        if refines {
            for position in 0..2 {
                if let Some(compared) = Compared::new(self.shader, self.plan, condition, position) {
                    let facts = [self.stack[mark + position], self.stack[mark + 1 - position]];
                    compared.assume(self.rules, facts, &mut self.state);
                    compared.negated().assume(self.rules, facts, &mut otherwise);
                }
            }
        }
        self.stack.truncate(mark);
        Ok(otherwise)
    }
}

fn compares_integers(shader: &Shader, condition: NodeId) -> bool {
    match (shader.op(condition), shader.children(condition)) {
        (Op::Binary(_), &[left, _]) => shader.ty(left).is_scalar() && shader.ty(left).is_integer(),
        _ => false,
    }
}

/// An integer variable in a comparison, which is turned so that the variable is on the left.
#[derive(Clone, Copy)]
struct Compared {
    cell: usize,
    comparison: BinaryOp,
    scalar: Scalar,
    precision: Precision,
}

impl Compared {
    /// The operand of `condition` at `position`, if the comparison says anything of a variable.
    fn new(shader: &Shader, plan: &Plan, condition: NodeId, position: usize) -> Option<Self> {
        let Op::Binary(comparison) = shader.op(condition) else { return None };
        let operands = shader.children(condition);
        let operand = operands[position];
        let cell = plan.cells(shader, shader.symbol(operand)?)?.start;
        let is_left = position == 0;
        // The right operand may change the variable after it has been read.
        if is_left && has_side_effects(shader, operands[1]) {
            return None;
        }
        Some(Self {
            cell,
            comparison: if is_left { comparison } else { mirrored(comparison) },
            scalar: shader.ty(operand).scalar().unwrap_or(Scalar::Int),
            precision: precision_of_operands(shader, condition),
        })
    }

    fn negated(self) -> Self {
        Self { comparison: negated(self.comparison), ..self }
    }

    /// Tells `state` that the comparison holds. `facts` are the variable's and the other operand's.
    fn assume<A: Analysis>(self, rules: &A, facts: [A::Fact; 2], state: &mut State<A::Fact>) {
        let refined = rules.assume(self.comparison, facts, self.scalar, self.precision);
        if refined == facts[0] {
            return;
        }
        if refined == A::Fact::bottom() {
            *state = State::default();
        } else {
            state.set(self.cell, refined);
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
