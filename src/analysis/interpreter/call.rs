//! Calls. Arguments are copied in from left to right, and out again in the same order (GLSL 4.60,
//! 6.1.1).

use std::mem::{replace, take};

use super::place::Place;
use super::{Halt, Host, Interpreter, Step, Stop, size_of};
use crate::analysis::Analysis;
use crate::analysis::lattice::BoundedLattice;
use crate::tree::{Direction, FunctionId, NodeId, Op, Requirement, Storage};

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    /// An atomic function both reads and writes its memory.
    fn direction(&self, node: NodeId, position: usize) -> Direction {
        let is_memory = matches!(self.shader.op(node), Op::Builtin(overload)
            if overload.parameters().get(position).is_some_and(|it| it.requirement == Requirement::Memory));
        if is_memory { Direction::InOut } else { self.shader.direction(node, position) }
    }

    pub(super) fn is_read(&self, node: NodeId, position: usize) -> bool {
        self.direction(node, position) != Direction::Out
    }

    pub(super) fn call(&mut self, node: NodeId) -> Step {
        let mark = self.stack.len();
        let mut targets = Vec::new();
        for (position, &argument) in self.shader.children(node).iter().enumerate() {
            match self.direction(node, position) {
                Direction::In => self.evaluate(argument)?,
                direction => self.target(argument, direction, &mut targets)?,
            }
        }
        let result = self.stack.len();
        self.invoke(node, mark, &targets)?;
        self.copy_out(result + self.size(node), &targets)
    }

    fn target(
        &mut self,
        argument: NodeId,
        direction: Direction,
        targets: &mut Vec<(Place, usize)>,
    ) -> Step {
        let mark = self.stack.len();
        let place = self.place(argument)?;
        self.stack.truncate(mark);
        targets.push((place, self.size(argument)));
        if direction == Direction::InOut { self.read_target(argument, &place) } else { Ok(()) }
    }

    /// Stores and drops the values that lie on the stack from `start` on.
    fn copy_out(&mut self, start: usize, targets: &[(Place, usize)]) -> Step {
        let mut value = start;
        for (place, size) in targets {
            self.store(place, value, *size)?;
            value += size;
        }
        self.stack.truncate(start);
        Ok(())
    }

    /// Pushes the result, and after it what goes to `targets`. The arguments lie on the stack from
    /// `mark` on.
    fn invoke(&mut self, node: NodeId, mark: usize, targets: &[(Place, usize)]) -> Step {
        let size =
            targets.iter().map(|&(_, size)| size).fold(self.size(node), usize::saturating_add);
        let is_followed = |callee| {
            self.plan.follows_calls
                && self.shader.body(callee).is_some_and(|it| self.plan.matters(it))
        };
        match self.shader.op(node) {
            _ if !self.state.is_live() => self.push(A::Fact::top(), size),
            Op::Builtin(_) => self.builtin(node, mark, size),
            Op::Call(callee) if is_followed(callee) => self.follow(callee, mark),
            _ if H::IS_RUN => Err(Stop::Halt(Halt::Incomplete)),
            _ => self.push(A::Fact::top(), size),
        }
    }

    fn builtin(&mut self, node: NodeId, mark: usize, size: usize) -> Step {
        let end = self.stack.len();
        if H::IS_RUN {
            self.push(A::Fact::top(), size)?;
            let (operands, result) = self.stack[mark..].split_at_mut(end - mark);
            if self.host.call(node, operands, result, &mut self.state)? {
                return Ok(());
            }
            self.stack.truncate(end);
        }
        self.operate(node, mark, size)
    }

    fn follow(&mut self, callee: FunctionId, mut argument: usize) -> Step {
        let shader = self.shader;
        let parameters = || {
            shader[callee]
                .parameters
                .iter()
                .map(|&id| (id, &shader[id], size_of(&shader.types, shader[id].ty)))
        };
        for (id, _, size) in
            parameters().filter(|(_, it, _)| it.storage != Storage::Parameter(Direction::Out))
        {
            self.store(&self.variable(id), argument, size)?;
            argument += size;
        }
        self.function(callee)?;
        for (id, parameter, size) in
            parameters().filter(|(_, it, _)| it.storage != Storage::Parameter(Direction::In))
        {
            self.load(&self.variable(id), size)?;
            self.narrow(self.stack.len() - size, parameter.ty, parameter.precision);
        }
        Ok(())
    }

    /// Runs the body of `function`, whose arguments are in place, and pushes its result.
    pub fn function(&mut self, function: FunctionId) -> Step {
        let shader = self.shader;
        let body = shader.body(function).ok_or(Stop::Halt(Halt::Incomplete))?;
        let outputs = || {
            shader[function]
                .parameters
                .iter()
                .filter(|&&it| shader[it].storage == Storage::Parameter(Direction::Out))
        };
        outputs().try_for_each(|&output| self.fill(output, self.rules.unwritten()))?;
        let fork = self.fork();
        let size = size_of(&shader.types, shader[function].result);
        let outer = (take(&mut self.returned), replace(&mut self.result, self.stack.len()));
        self.push(A::Fact::bottom(), size)?;
        self.execute(body)?;
        // To run off the end is to return anything.
        self.push(A::Fact::top(), size)?;
        self.yield_to(self.result, size);
        let returned = replace(&mut self.returned, outer.0);
        self.result = outer.1;
        self.rejoin(returned.state, fork);
        outputs().for_each(|&output| self.observe_end(output));
        Ok(())
    }

    /// Runs `function` on arguments of which nothing is known but that they come from somewhere.
    pub fn function_alone(&mut self, function: FunctionId) -> Step {
        let start = self.state.clone();
        let argument = self.rules.stored(A::Fact::top());
        self.shader[function]
            .parameters
            .iter()
            .try_for_each(|&parameter| self.fill(parameter, argument))?;
        self.state.is_divergent =
            !self.shader[function].is_main() && self.rules.diverges(A::Fact::top());
        self.function(function)?;
        self.stack.clear();
        self.state = start;
        Ok(())
    }
}
