//! Statements: where paths part and join.

use std::mem::{replace, take};

use super::{Host, Interpreter, State, Step};
use crate::analysis::Analysis;
use crate::tree::{Jump, LoopKind, NodeId, Op, VariableId};

/// How things stood where paths parted.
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

    /// Joins the last of the paths that parted at `fork`. Unless some have left, control is as
    /// uniform as it was.
    #[inline]
    pub(super) fn rejoin(&mut self, other: State<A::Fact>, fork: Fork) {
        self.state.join(other, &mut self.steps);
        if self.fork().divergent_jumps == fork.divergent_jumps {
            self.state.is_divergent = fork.was_divergent;
        }
    }

    #[inline]
    pub(super) fn execute(&mut self, node: NodeId) -> Step {
        if node != NodeId::NONE && self.plan.matters(node) && self.state.is_live() {
            self.statement(node)
        } else {
            self.spend(1)
        }
    }

    fn statement(&mut self, node: NodeId) -> Step {
        let mark = self.stack.len();
        self.descend()?;
        match self.shader.op(node) {
            Op::Block => self.block(node),
            Op::Declaration(variable) => self.declare(variable, node),
            Op::If => self.choice(node),
            Op::Switch => self.switch(node),
            Op::Loop(kind) => self.repeat(kind, node),
            Op::Return | Op::Jump(_) => self.jump(node),
            _ => self.evaluate(node),
        }?;
        self.depth -= 1;
        self.stack.truncate(mark);
        Ok(())
    }

    fn block(&mut self, block: NodeId) -> Step {
        for &statement in self.shader.children(block) {
            self.execute(statement)?;
        }
        Ok(())
    }

    fn declare(&mut self, variable: VariableId, declaration: NodeId) -> Step {
        let mark = self.stack.len();
        match self.shader.children(declaration) {
            &[value] => self
                .evaluate(value)
                .and_then(|()| self.store(&self.variable(variable), mark, self.size(value))),
            _ => self.fill(variable, self.rules.unwritten()),
        }
    }

    fn jump(&mut self, node: NodeId) -> Step {
        if let &[value] = self.shader.children(node) {
            self.evaluate(value)?;
            self.yield_to(self.result, self.size(value));
        }
        let jumped = match self.shader.op(node) {
            Op::Jump(Jump::Break) => &mut self.broken,
            Op::Jump(Jump::Continue) => &mut self.continued,
            // What is discarded runs on as a helper, so control does not diverge.
            Op::Jump(jump) => {
                self.discards = true;
                if jump == Jump::Discard {
                    self.state = State::default();
                }
                return Ok(());
            }
            _ => &mut self.returned,
        };
        jumped.divergent += u32::from(self.state.is_divergent);
        jumped.state.join(take(&mut self.state), &mut self.steps);
        Ok(())
    }

    fn choice(&mut self, node: NodeId) -> Step {
        let fork = self.fork();
        let mut done = State::default();
        for arm in self.shader.children(node).chunks(2) {
            let otherwise =
                if let [condition, _] = *arm { self.branch(condition)? } else { State::default() };
            self.execute(arm[arm.len() - 1])?;
            done.join(replace(&mut self.state, otherwise), &mut self.steps);
        }
        self.rejoin(done, fork);
        Ok(())
    }

    fn switch(&mut self, node: NodeId) -> Step {
        let shader = self.shader;
        let fork = self.fork();
        let [selector, body] = shader.operands(node);
        let fact = self.scalar(selector)?;
        let statements = shader.children(body);
        let known = self.rules.value(fact).and_then(|value| value.integer());
        self.state.is_divergent |= known.is_none() && self.rules.diverges(fact);
        // A label may lead past a declaration.
        for &statement in statements {
            if let Op::Declaration(variable) = shader.op(statement) {
                self.fill(variable, self.rules.unwritten())?;
            }
        }
        let is_match = |it: NodeId| {
            shader.op(it) == Op::Case && shader.integer(shader.children(it)[0]) == known
        };
        let mut takes_default = !statements.iter().any(|&statement| is_match(statement));
        let mut entry = take(&mut self.state);
        let outer = take(&mut self.broken);
        for &statement in statements {
            let is_entered = match shader.op(statement) {
                Op::Case => known.is_none() || is_match(statement),
                Op::Default => take(&mut takes_default),
                _ => self.execute(statement).map(|()| false)?,
            };
            if is_entered {
                self.state.join(
                    if known.is_some() { take(&mut entry) } else { entry.clone() },
                    &mut self.steps,
                );
            }
        }
        if takes_default {
            self.state.join(entry, &mut self.steps);
        }
        let broken = replace(&mut self.broken, outer);
        self.rejoin(broken.state, fork);
        self.spend(statements.len())
    }

    fn repeat(&mut self, kind: LoopKind, node: NodeId) -> Step {
        self.execute(self.shader.children(node)[0])?;
        let fork = self.fork();
        let outer = take(&mut self.broken);
        let mut head = State::default();
        while self.state.is_live() {
            // A run just goes round, unless it is in doubt whether it should.
            if !H::IS_RUN || self.state.is_divergent {
                if !head.widen(take(&mut self.state), &mut self.steps) {
                    break;
                }
                self.state = head.clone();
            }
            self.round(kind, node)?;
        }
        let broken = replace(&mut self.broken, outer);
        self.rejoin(broken.state, fork);
        Ok(())
    }

    fn round(&mut self, kind: LoopKind, node: NodeId) -> Step {
        let [_, condition, step, body] = self.shader.operands(node);
        if kind != LoopKind::DoWhile {
            self.leave_unless(condition)?;
        }
        let fork = self.fork();
        let outer = take(&mut self.continued);
        self.execute(body)?;
        let continued = replace(&mut self.continued, outer);
        self.rejoin(continued.state, fork);
        if kind == LoopKind::DoWhile { self.leave_unless(condition) } else { self.execute(step) }
    }

    fn leave_unless(&mut self, condition: NodeId) -> Step {
        let otherwise = self.branch(condition)?;
        self.broken.state.join(otherwise, &mut self.steps);
        Ok(())
    }
}
