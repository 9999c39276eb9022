//! Statements: where paths split and join.

use std::mem::{replace, take};

use super::{Host, Interpreter, State, Step};
use crate::analysis::Analysis;
use crate::tree::{Jump, LoopKind, NodeId, Op, Shader, Value, VariableId};

/// How divergent control was where paths split.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    was_divergent: bool,
    divergent_jumps: [u32; 3],
}

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    #[inline]
    pub(super) fn fork(&self) -> Fork {
        let divergent_jumps =
            [self.broken.divergent, self.continued.divergent, self.returned.divergent];
        Fork { was_divergent: self.state.is_divergent, divergent_jumps }
    }

    /// Joins the last of the paths that split at `fork`. Unless some have jumped away, control is
    /// as uniform as it was there.
    #[inline]
    pub(super) fn rejoin(&mut self, other: State<A::Fact>, fork: Fork) {
        self.state.join(other, &mut self.budget.steps);
        if self.fork().divergent_jumps == fork.divergent_jumps {
            self.state.is_divergent = fork.was_divergent;
        }
    }

    #[inline]
    pub(super) fn execute(&mut self, node: NodeId) -> Step {
        if node != NodeId::NONE && (H::IS_RUN || self.plan.matters(node)) && self.state.is_live() {
            self.statement(node)
        } else {
            self.budget.spend(1)
        }
    }

    pub(super) fn execute_all(&mut self, statements: &[NodeId]) -> Step {
        for &statement in statements {
            self.execute(statement)?;
        }
        Ok(())
    }

    /// The larger statements stay out of line, or each small one would pay for their registers.
    fn statement(&mut self, node: NodeId) -> Step {
        let mark = self.stack.len();
        self.budget.descend()?;
        match self.shader.op(node) {
            Op::Block => self.execute_all(self.shader.children(node)),
            Op::Declaration(variable) => self.declare(variable, node),
            Op::If => self.if_chain(node),
            Op::Switch => self.switch(node),
            Op::Loop(kind) => self.repeat(kind, node),
            Op::Return | Op::Jump(_) => self.jump(node),
            _ => self.evaluate(node),
        }?;
        self.budget.ascend();
        self.stack.truncate(mark);
        Ok(())
    }

    fn declare(&mut self, variable: VariableId, declaration: NodeId) -> Step {
        let &[value] = self.shader.children(declaration) else {
            return self.fill(variable, self.rules.unwritten());
        };
        let mark = self.stack.len();
        self.evaluate(value)?;
        self.store(declaration, &self.variable(variable), mark, self.size(value))
    }

    #[inline(never)]
    fn jump(&mut self, node: NodeId) -> Step {
        if let &[value] = self.shader.children(node) {
            self.evaluate(value)?;
            self.yield_to(self.result, self.size(value));
        }
        let jumped = match self.shader.op(node) {
            Op::Jump(jump) => match jump {
                Jump::Break => &mut self.broken,
                Jump::Continue => &mut self.continued,
                // A discarded fragment runs on as a helper, so control does not diverge.
                Jump::Discard
                | Jump::TerminateInvocation
                | Jump::IgnoreIntersection
                | Jump::TerminateRay => {
                    self.note_discard();
                    self.state = State::default();
                    return Ok(());
                }
                Jump::Demote => {
                    self.note_discard();
                    return Ok(());
                }
            },
            _ => &mut self.returned,
        };
        jumped.divergent += u32::from(self.state.is_divergent);
        jumped.state.join(take(&mut self.state), &mut self.budget.steps);
        Ok(())
    }

    fn note_discard(&mut self) {
        let surely = self.rules.constant(Value::Bool(true));
        if self.discards != Some(surely) {
            self.discards = Some(if self.state.is_divergent { self.lost } else { surely });
        }
    }

    #[inline(never)]
    fn if_chain(&mut self, node: NodeId) -> Step {
        let fork = self.fork();
        let mut done = State::default();
        for arm in self.shader.children(node).chunks(2) {
            // The final `else` has no condition.
            let condition = if arm.len() == 2 { arm[0] } else { NodeId::NONE };
            let otherwise = self.branch(condition)?;
            self.execute(arm[arm.len() - 1])?;
            done.join(replace(&mut self.state, otherwise), &mut self.budget.steps);
        }
        self.rejoin(done, fork);
        Ok(())
    }

    #[inline(never)]
    fn switch(&mut self, node: NodeId) -> Step {
        let shader = self.shader;
        let fork = self.fork();
        let [selector, body] = shader.operands(node);
        let statements = shader.children(body);
        let fact = self.scalar(selector)?;
        let known = self.integer(fact);
        if known.is_none() {
            self.diverge_on(fact);
        }
        // A label may lead past a declaration.
        for &statement in statements {
            if let Op::Declaration(variable) = shader.op(statement) {
                self.fill(variable, self.rules.unwritten())?;
            }
        }
        let mut may_miss = !has_case(shader, statements, known);
        let mut entry = take(&mut self.state);
        let outer = take(&mut self.broken);
        for &statement in statements {
            let is_entered = match shader.op(statement) {
                Op::Case => known.is_none() || is_case(shader, statement, known),
                Op::Default => take(&mut may_miss),
                _ => {
                    self.execute(statement)?;
                    false
                }
            };
            if is_entered {
                let entering = if known.is_some() { take(&mut entry) } else { entry.clone() };
                self.state.join(entering, &mut self.budget.steps);
            }
        }
        if may_miss {
            self.state.join(entry, &mut self.budget.steps);
        }
        let broken = replace(&mut self.broken, outer);
        self.rejoin(broken.state, fork);
        self.budget.spend(statements.len())
    }

    #[inline(never)]
    fn repeat(&mut self, kind: LoopKind, node: NodeId) -> Step {
        let [start] = self.shader.operands(node);
        self.execute(start)?;
        let fork = self.fork();
        let outer = take(&mut self.broken);
        let mut head = State::default();
        let mut rounds = 0;
        while self.state.is_live() {
            // An analysis iterates to a fixed point. So does a run whose condition is undefined.
            if !H::IS_RUN || self.state.is_divergent {
                if !head.widen(take(&mut self.state), &mut self.budget.steps) {
                    break;
                }
                self.state = head.clone();
            }
            rounds += 1;
            self.round(kind, node).inspect_err(|_| self.budget.note_interrupted(node, rounds))?;
        }
        let broken = replace(&mut self.broken, outer);
        self.rejoin(broken.state, fork);
        Ok(())
    }

    #[inline]
    fn round(&mut self, kind: LoopKind, node: NodeId) -> Step {
        let [_, condition, step, body] = self.shader.operands(node);
        if kind == LoopKind::DoWhile {
            self.loop_body(body)?;
            return self.leave_unless(condition);
        }
        self.leave_unless(condition)?;
        self.loop_body(body)?;
        self.execute(step)
    }

    fn loop_body(&mut self, body: NodeId) -> Step {
        let fork = self.fork();
        let outer = take(&mut self.continued);
        self.execute(body)?;
        let continued = replace(&mut self.continued, outer);
        self.rejoin(continued.state, fork);
        Ok(())
    }

    fn leave_unless(&mut self, condition: NodeId) -> Step {
        let otherwise = self.branch(condition)?;
        self.broken.state.join(otherwise, &mut self.budget.steps);
        Ok(())
    }
}

fn is_case(shader: &Shader, statement: NodeId, value: Option<i64>) -> bool {
    shader.op(statement) == Op::Case && shader.integer(shader.children(statement)[0]) == value
}

fn has_case(shader: &Shader, statements: &[NodeId], value: Option<i64>) -> bool {
    statements.iter().any(|&statement| is_case(shader, statement, value))
}
