//! Calls. Arguments are copied in from left to right, and out again in the same order (GLSL 4.60,
//! 6.1.1).

use std::mem::{replace, take};

use super::region::Region;
use super::{Halt, Host, Interpreter, Step, Stop, size_of};
use crate::analysis::Analysis;
use crate::analysis::lattice::BoundedLattice;
use crate::tree::{Direction, FunctionId, NodeId, Op, Requirement, Shader, Storage};

/// An `out` or `inout` argument.
struct Output {
    region: Region,
    size: usize,
}

/// How `node` uses its operand at `position`. An atomic function both reads and writes its memory.
pub(super) fn direction(shader: &Shader, node: NodeId, position: usize) -> Direction {
    if let Op::Builtin(overload) = shader.op(node)
        && let Some(parameter) = overload.parameters().get(position)
        && parameter.requirement == Requirement::Memory
    {
        return Direction::InOut;
    }
    shader.direction(node, position)
}

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    pub(super) fn call(&mut self, node: NodeId) -> Step {
        let arguments = self.stack.len();
        let mut outputs = Vec::new();
        let result_size = self.size(node);
        let mut total_size = result_size;
        for (position, &argument) in self.shader.children(node).iter().enumerate() {
            match direction(self.shader, node, position) {
                Direction::In => self.evaluate(argument)?,
                direction => {
                    let output = self.output(argument, direction)?;
                    total_size = total_size.saturating_add(output.size);
                    outputs.push(output);
                }
            }
        }
        let result = self.stack.len();
        self.invoke(node, arguments, total_size)?;
        self.copy_out(node, result + result_size, &outputs)
    }

    /// Finds where `argument` will be written, and pushes its value if that is read too.
    fn output(&mut self, argument: NodeId, direction: Direction) -> Step<Output> {
        let mark = self.stack.len();
        let region = self.region(argument)?;
        self.stack.truncate(mark);
        if direction == Direction::InOut {
            self.read_target(argument, &region)?;
        }
        Ok(Output { region, size: self.size(argument) })
    }

    /// Stores and pops the values that begin at `start` on the stack.
    fn copy_out(&mut self, node: NodeId, start: usize, outputs: &[Output]) -> Step {
        let mut value = start;
        for output in outputs {
            self.store(node, &output.region, value, output.size)?;
            value += output.size;
        }
        self.stack.truncate(start);
        Ok(())
    }

    /// Pushes `size` components: the result, and then the values of the outputs.
    pub(super) fn invoke(&mut self, node: NodeId, arguments: usize, size: usize) -> Step {
        if self.state.is_live() {
            match self.shader.op(node) {
                Op::Builtin(_) => return self.builtin(node, arguments, size),
                Op::Call(callee) if self.plan.follows(self.shader, callee) => {
                    return self.follow(node, callee, arguments);
                }
                _ if H::IS_RUN => {
                    self.budget.missing_call = node;
                    return Err(Stop::Halt(Halt::Incomplete));
                }
                _ => {}
            }
        }
        self.push_unknown(size)
    }

    fn builtin(&mut self, node: NodeId, arguments: usize, size: usize) -> Step {
        if const { H::IS_RUN } {
            let end = self.stack.len();
            self.push_unknown(size)?;
            let (operands, result) = self.stack[arguments..].split_at_mut(end - arguments);
            if self.host.call(node, operands, result, &mut self.state)? {
                return Ok(());
            }
            self.stack.truncate(end);
        }
        self.operate(node, arguments, size)
    }

    fn follow(&mut self, node: NodeId, callee: FunctionId, arguments: usize) -> Step {
        let shader = self.shader;
        let parameters: &[_] = &shader[callee].parameters;
        let mut argument = arguments;
        for &id in parameters {
            if shader[id].storage != Storage::Parameter(Direction::Out) {
                let region = self.variable(id);
                self.store(node, &region, argument, region.size)?;
                argument += region.size;
            }
        }
        self.function(callee)?;
        for &id in parameters {
            let parameter = &shader[id];
            if parameter.storage != Storage::Parameter(Direction::In) {
                let region = self.variable(id);
                let start = self.stack.len();
                self.load(&region, region.size)?;
                self.narrow(start, parameter.ty, parameter.precision);
            }
        }
        Ok(())
    }

    /// Runs the body of `function`, whose parameters are set, and pushes its result.
    pub fn function(&mut self, function: FunctionId) -> Step {
        let shader = self.shader;
        let Some(body) = shader.body(function) else { return Err(Stop::Halt(Halt::Incomplete)) };
        let parameters: &[_] = &shader[function].parameters;
        for &id in parameters {
            if shader[id].storage == Storage::Parameter(Direction::Out) {
                self.fill(id, self.rules.unwritten())?;
            }
        }
        let fork = self.fork();
        let size = size_of(&shader.types, shader[function].result);
        let outer_returned = take(&mut self.returned);
        let outer_result = replace(&mut self.result, self.stack.len());
        self.push(A::Fact::bottom(), size)?;
        self.execute(body)?;
        // A path that runs off the end may return anything.
        if self.state.is_live() {
            self.push_unknown(size)?;
            self.yield_to(self.result, size);
        }
        self.result = outer_result;
        let returned = replace(&mut self.returned, outer_returned);
        self.rejoin(returned.state, fork);
        for &id in parameters {
            if shader[id].storage == Storage::Parameter(Direction::Out) {
                self.observe_end(id);
            }
        }
        Ok(())
    }

    /// Runs `function` on arguments that are initialised, but otherwise unknown.
    pub fn function_alone(&mut self, function: FunctionId) -> Step {
        let definition = &self.shader[function];
        let start = self.state.clone();
        let argument = self.rules.stored(A::Fact::top());
        for &parameter in definition.parameters.iter() {
            self.fill(parameter, argument)?;
        }
        self.state.is_divergent = !definition.is_main() && self.rules.diverges(A::Fact::top());
        self.function(function)?;
        self.stack.truncate(0);
        self.state = start;
        Ok(())
    }
}
