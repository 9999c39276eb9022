//! Expressions. Each leaves the facts of its components on the stack.
//!
//! A parameter called `mark` or `operands` is the position on the stack where a value starts.

use super::operation::{
    Construction, MatrixSource, goes_by_component, known_length, matrix_sources, one, operation_of,
    update_of,
};
use super::prepared::Prepared;
use super::region::Region;
use super::{Host, Interpreter, Step};
use crate::analysis::lattice::BoundedLattice;
use crate::analysis::{Analysis, Operation};
use crate::tree::{BinaryOp, NodeId, Op, Precision, Type, UnaryOp, Value};

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    #[inline]
    pub(super) fn evaluate(&mut self, node: NodeId) -> Step {
        if const { H::IS_RUN } {
            self.evaluate_prepared(node)
        } else {
            self.evaluate_generally(node)
        }
    }

    pub(super) fn evaluate_generally(&mut self, node: NodeId) -> Step {
        let mark = self.stack.len();
        let size = self.size(node);
        let matters =
            H::IS_RUN || self.plan.matters(node) || self.rules.follows(self.shader.ty(node));
        if !self.state.is_live() || !matters {
            return self.push_unknown(size);
        }
        self.budget.descend()?;
        match self.shader.op(node) {
            Op::Constant(_) | Op::Symbol(_) | Op::Swizzle(_) | Op::Index | Op::Field(_) => {
                let region = self.region(node)?;
                self.load(&region, size)
            }
            Op::Assign(op) => self.assign(node, op),
            Op::Unary(op) if op.step().is_some() => self.assign(node, op.step()),
            Op::Binary(op) if op.short_circuits() => self.short_circuit(node),
            Op::Ternary => self.ternary(node),
            Op::Comma | Op::Sequence => self.sequence(node),
            Op::Length => self.length(node),
            Op::Call(_) | Op::CallSubroutine(_) | Op::Callback(_) | Op::Builtin(_) => {
                self.call(node)
            }
            Op::Text(_) => self.push_unknown(1),
            _ => self.operator(node),
        }?;
        self.budget.ascend();
        self.keep_top(mark, size);
        self.narrow_and_observe(node, mark);
        Ok(())
    }

    /// Narrows the value of `node`, which is on top of the stack, and shows it to the host.
    #[inline]
    pub(super) fn narrow_and_observe(&mut self, node: NodeId, mark: usize) {
        let ty = self.shader.ty(node);
        let precision = self.shader.precision(node);
        // A literal is exact until an operation uses it.
        let is_literal = matches!(precision, Precision::None)
            && matches!(self.shader.op(node), Op::Constant(_))
            && ty.is_numeric();
        // A run has full precision.
        if !H::IS_RUN && !is_literal {
            self.narrow(mark, ty, precision);
        }
        if self.state.is_live() {
            self.observe(node, mark);
        }
    }

    #[inline]
    pub(super) fn observe(&mut self, node: NodeId, mark: usize) {
        let facts = &mut self.stack[mark..];
        self.host.blame(node, facts);
        self.host.observe(node, facts, self.state.is_divergent);
    }

    /// Evaluates a scalar, and pops it.
    #[inline]
    pub(super) fn scalar(&mut self, node: NodeId) -> Step<A::Fact> {
        let mark = self.stack.len();
        self.evaluate(node)?;
        let fact = self.stack[mark];
        self.stack.truncate(mark);
        Ok(fact)
    }

    /// Pushes the value of `target`, an l-value that is read too.
    pub(super) fn read_target(&mut self, target: NodeId, region: &Region) -> Step {
        if const { H::IS_RUN } && self.prepared[target.index()].region().is_some() {
            return self.evaluate(target);
        }
        let mark = self.stack.len();
        self.load(region, self.size(target))?;
        self.narrow_and_observe(target, mark);
        Ok(())
    }

    /// `=`, or with an `op`, `+=`, `++` and the like.
    fn assign(&mut self, node: NodeId, op: Option<BinaryOp>) -> Step {
        let shader = self.shader;
        let children = shader.children(node);
        let target = children[0];
        let size = self.size(node);
        let found;
        let region = match self.prepared.get(target.index()).and_then(Prepared::region) {
            Some(prepared) => prepared,
            None => {
                found = self.region(target)?;
                &found
            }
        };
        let operands = self.stack.len();
        match *children {
            [_, value] => self.evaluate(value)?,
            _ => self.push(self.rules.constant(one(shader.ty(node))), 1)?,
        }
        let Some(op) = op else { return self.store(node, region, operands, size) };

        // The old value is read last, but it is the left operand.
        let old = self.stack.len();
        self.read_target(target, region)?;
        let result = self.stack.len();
        if !(H::IS_RUN && self.update_prepared(node, operands, size)) {
            self.stack.grow(old - operands);
            self.stack.copy_within(operands..old, result);
            self.compute(&update_of(shader, node, op, &mut [Type::VOID; 2]), old, size)?;
            self.keep_top(result, size);
            self.host.blame(node, &mut self.stack[result..]);
        }
        self.store(node, region, result, size)?;
        if matches!(shader.op(node), Op::Unary(op) if op.is_postfix()) {
            self.stack.truncate(result);
        }
        Ok(())
    }

    fn sequence(&mut self, node: NodeId) -> Step {
        let (&value, statements) =
            self.shader.children(node).split_last().expect("a sequence has a value");
        self.execute_all(statements)?;
        self.evaluate(value)
    }

    fn length(&mut self, node: NodeId) -> Step {
        let [array] = self.shader.operands(node);
        self.region(array)?;
        match known_length(self.shader, self.shader.ty(array), H::IS_RUN) {
            Some(length) => self.push(self.rules.constant(length), 1),
            None => self.push_unknown(1),
        }
    }

    /// Pushes the operands of an operator or a constructor, and then its result.
    pub(super) fn operator(&mut self, node: NodeId) -> Step {
        let operands = self.stack.len();
        for &operand in self.shader.children(node) {
            self.evaluate(operand)?;
        }
        self.combine(node, operands)
    }

    /// Pushes the result of an operator, a constructor or a pure built-in function.
    pub(super) fn combine(&mut self, node: NodeId, operands: usize) -> Step {
        match self.shader.op(node) {
            Op::Unary(UnaryOp::Nonuniform) => Ok(()),
            Op::Construct => self.construct(node, operands),
            _ => self.operate(node, operands, self.size(node)),
        }
    }

    /// Pushes the `size` components that `node` computes from its operands.
    pub(super) fn operate(&mut self, node: NodeId, operands: usize, size: usize) -> Step {
        if !self.rules.follows(self.shader.ty(node)) {
            return self.push_unknown(size);
        }
        let mut types = std::mem::take(&mut self.types);
        self.compute(&operation_of(self.shader, node, &mut types), operands, size)?;
        self.types = types;
        Ok(())
    }

    fn compute(&mut self, operation: &Operation<'_>, operands: usize, size: usize) -> Step {
        let count = self.stack.len() - operands;
        self.push_unknown(size)?;
        if !self.state.is_live() || !self.rules.follows(operation.ty) {
            return Ok(());
        }
        let (operands, result) = self.stack[operands..].split_at_mut(count);
        if goes_by_component(operation) {
            compute_by_component(self.rules, operation, operands, result);
        } else {
            self.rules.compute(operation, operands, result);
        }
        Ok(())
    }

    fn construct(&mut self, node: NodeId, operands: usize) -> Step {
        let shader = self.shader;
        let ty = shader.ty(node);
        let construction = Construction::of(shader, node);
        match construction {
            Construction::Aggregate => return Ok(()),
            Construction::Sampler => {
                self.stack.truncate(operands + 1);
                return Ok(());
            }
            Construction::Address if const { H::IS_RUN } => {
                return self.convert_address(ty, operands);
            }
            _ => {}
        }
        let count = self.stack.len() - operands;
        self.push_unknown(self.size(node))?;
        if matches!(construction, Construction::Address | Construction::Unknown)
            || !self.rules.follows(ty)
        {
            return Ok(());
        }
        let (given, result) = self.stack[operands..].split_at_mut(count);
        let precision = shader.precision(node);
        let convert = |fact: A::Fact, from: Type| {
            let operands = &[from.resized(1)];
            let conversion =
                Operation { op: Op::Construct, ty: ty.resized(1), precision, operands };
            let mut converted = [A::Fact::top()];
            self.rules.compute(&conversion, &[fact], &mut converted);
            converted[0]
        };
        if let Construction::Matrix(from) = construction {
            for (component, source) in matrix_sources(shader, ty, from).iter().enumerate() {
                result[component] = match *source {
                    MatrixSource::Argument(position) => convert(given[position], from),
                    MatrixSource::Constant(value) => self.rules.constant(value),
                };
            }
            return Ok(());
        }
        let mut start = 0;
        for &argument in shader.children(node) {
            let from = shader.ty(argument);
            let end = result.len().min(start + from.components() as usize);
            for component in start..end {
                result[component] = convert(given[component], from);
            }
            start = end;
        }
        if matches!(construction, Construction::Splat) {
            result.fill(result[0]);
        }
        Ok(())
    }

    /// Converts an address, which is given whole or in two words, to a `ty`.
    fn convert_address(&mut self, ty: Type, operands: usize) -> Step {
        let bits = |fact| self.rules.value(fact).map(Value::bits);
        let address = match self.stack[operands..] {
            [whole] => bits(whole),
            [low, high] => bits(low).zip(bits(high)).map(|(low, high)| high << 32 | low),
            _ => None,
        };
        let Some(address) = address else { return self.push_unknown(ty.components() as usize) };
        if !ty.is_vector() {
            return self.push(self.rules.constant(Value::Uint(address)), 1);
        }
        self.push(self.rules.constant(Value::Uint(address & u64::from(u32::MAX))), 1)?;
        self.push(self.rules.constant(Value::Uint(address >> 32)), 1)
    }
}

/// Shows `rules` the operation once for each component, with scalar types.
fn compute_by_component<A: Analysis>(
    rules: &A,
    operation: &Operation<'_>,
    operands: &[A::Fact],
    result: &mut [A::Fact],
) {
    const MOST_OPERANDS: usize = 3;
    let count = operation.operands.len();
    let mut types = [Type::VOID; MOST_OPERANDS];
    for (position, ty) in operation.operands.iter().enumerate() {
        types[position] = ty.resized(1);
    }
    let scalar = Operation { ty: operation.ty.resized(1), operands: &types[..count], ..*operation };
    let mut facts = [A::Fact::top(); MOST_OPERANDS];
    for (component, fact) in result.iter_mut().enumerate() {
        let mut start = 0;
        for (position, ty) in operation.operands.iter().enumerate() {
            facts[position] = operands[if ty.is_scalar() { start } else { start + component }];
            start += ty.components() as usize;
        }
        rules.compute(&scalar, &facts[..count], std::slice::from_mut(fact));
    }
}
