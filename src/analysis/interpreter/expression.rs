//! Expressions. Each leaves the facts of its components on the stack.

use super::place::Place;
use super::{Host, Interpreter, RUNTIME_LENGTH, Step};
use crate::analysis::lattice::BoundedLattice;
use crate::analysis::{Analysis, Operation};
use crate::tree::evaluate::{self, Operand};
use crate::tree::{BinaryOp, Builtin, Length, NodeId, Op, Precision, Scalar, Type, UnaryOp, Value};

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    pub(super) fn evaluate(&mut self, node: NodeId) -> Step {
        let mark = self.stack.len();
        if !self.state.is_live()
            || !self.plan.matters(node) && !self.rules.follows(self.shader.ty(node))
        {
            return self.push(A::Fact::top(), self.size(node));
        }
        self.descend()?;
        match self.shader.op(node) {
            Op::Constant(_) | Op::Symbol(_) | Op::Swizzle(_) | Op::Index | Op::Field(_) => {
                self.read(node)
            }
            Op::Assign(op) => self.assign(node, op),
            Op::Unary(op) if op.step().is_some() => self.assign(node, op.step()),
            Op::Binary(op) if op.short_circuits() => self.short_circuit(node),
            Op::Ternary => self.ternary(node),
            Op::Comma | Op::Sequence => self.sequence(node),
            Op::Length => self.length(node),
            Op::Call(_) | Op::CallSubroutine(_) | Op::Builtin(_) => self.call(node),
            Op::Text(_) => self.push(A::Fact::top(), 1),
            _ => self.operator(node),
        }?;
        self.depth -= 1;
        self.keep(mark, self.size(node));
        self.settle(node, mark);
        Ok(())
    }

    /// Narrows the value of `node`, which lies on top of the stack from `mark` on, and shows it to
    /// the host.
    #[inline]
    pub(super) fn settle(&mut self, node: NodeId, mark: usize) {
        let precision = self.shader.precision(node);
        // A literal is exact until an operation takes it.
        if precision != Precision::None
            || !matches!(self.shader.op(node), Op::Constant(_))
            || !self.shader.ty(node).is_numeric()
        {
            self.narrow(mark, self.shader.ty(node), precision);
        }
        if self.state.is_live() {
            self.host.observe(node, &self.stack[mark..], self.state.is_divergent);
        }
    }

    #[inline]
    pub(super) fn scalar(&mut self, node: NodeId) -> Step<A::Fact> {
        self.evaluate(node)?;
        Ok(self.stack.pop().expect("a scalar has a component"))
    }

    fn read(&mut self, node: NodeId) -> Step {
        let place = self.place(node)?;
        self.load(&place, self.size(node))
    }

    /// Pushes the value of `target`, an l-value that is read too.
    pub(super) fn read_target(&mut self, target: NodeId, place: &Place) -> Step {
        let mark = self.stack.len();
        self.load(place, self.size(target))?;
        self.settle(target, mark);
        Ok(())
    }

    fn assign(&mut self, node: NodeId, op: Option<BinaryOp>) -> Step {
        let children = self.shader.children(node);
        let size = self.size(node);
        let place = self.place(children[0])?;
        let value = self.stack.len();
        match children.get(1) {
            Some(&value) => self.evaluate(value)?,
            None => self.push(self.rules.constant(one(self.shader.ty(node))), 1)?,
        }
        match op {
            Some(op) => self.update(node, op, &place, value),
            None => self.store(&place, value, size),
        }
    }

    /// `+=`, `++` and their like, once the right operand lies on the stack from `value` on.
    fn update(&mut self, node: NodeId, op: BinaryOp, place: &Place, value: usize) -> Step {
        let shader = self.shader;
        let size = self.size(node);
        let ty = shader.ty(node);
        let children = shader.children(node);
        self.read_target(children[0], place)?;
        self.stack[value..].rotate_right(size);
        let operands = [ty, children.get(1).map_or(ty.resized(1), |&right| shader.ty(right))];
        let precision =
            if op.is_shift() { shader.precision(node) } else { self.precision_of_operands(node) };
        self.compute(
            &Operation { op: Op::Binary(op), ty, precision, operands: &operands },
            value,
            size,
        )?;
        self.store(place, self.stack.len() - size, size)?;
        if matches!(shader.op(node), Op::Unary(op) if op.is_postfix()) {
            self.stack.truncate(value + size);
        }
        Ok(())
    }

    pub(super) fn precision_of_operands(&self, node: NodeId) -> Precision {
        self.shader
            .children(node)
            .iter()
            .map(|&operand| self.shader.precision(operand))
            .max()
            .unwrap_or_default()
    }

    fn sequence(&mut self, node: NodeId) -> Step {
        let (&value, statements) =
            self.shader.children(node).split_last().expect("a sequence has a value");
        for &statement in statements {
            self.execute(statement)?;
        }
        self.evaluate(value)
    }

    fn length(&mut self, node: NodeId) -> Step {
        let [array] = self.shader.operands(node);
        self.place(array)?;
        let length = self.shader.types.element(self.shader.ty(array)).map(|(_, length)| length);
        let known = length.filter(|length| H::IS_RUN || matches!(length, Length::Fixed(_)));
        let known = known.map(|length| Value::Int(length.get().unwrap_or(RUNTIME_LENGTH).into()));
        self.push(known.map_or(A::Fact::top(), |length| self.rules.constant(length)), 1)
    }

    pub(super) fn operator(&mut self, node: NodeId) -> Step {
        let mark = self.stack.len();
        for &operand in self.shader.children(node) {
            self.evaluate(operand)?;
        }
        match self.shader.op(node) {
            Op::Unary(UnaryOp::Nonuniform) => Ok(()),
            Op::Construct => self.construct(node, mark),
            _ => self.operate(node, mark, self.size(node)),
        }
    }

    /// Pushes the `size` components that `node` makes of the operands that lie on the stack from
    /// `mark` on.
    pub(super) fn operate(&mut self, node: NodeId, mark: usize, size: usize) -> Step {
        let shader = self.shader;
        if !self.rules.follows(shader.ty(node)) {
            return self.push(A::Fact::top(), size);
        }
        let mut types = std::mem::take(&mut self.types);
        types.clear();
        let operands = shader.children(node).iter().enumerate();
        types.extend(
            operands
                .filter(|&(at, _)| self.is_read(node, at))
                .map(|(_, &operand)| shader.ty(operand)),
        );
        let precision = shader.precision(node).or(self.precision_of_operands(node));
        let computed = self.compute(
            &Operation { op: shader.op(node), ty: shader.ty(node), precision, operands: &types },
            mark,
            size,
        );
        self.types = types;
        computed
    }

    fn compute(&mut self, operation: &Operation<'_>, mark: usize, size: usize) -> Step {
        let end = self.stack.len();
        self.push(A::Fact::top(), size)?;
        let (operands, result) = self.stack[mark..].split_at_mut(end - mark);
        if !self.state.is_live() || !self.rules.follows(operation.ty) {
            return Ok(());
        } else if !goes_by_component(operation) {
            self.rules.compute(operation, operands, result);
            return Ok(());
        }
        let count = operation.operands.len();
        let mut types = [Type::VOID; 3];
        let mut facts = [A::Fact::top(); 3];
        types.iter_mut().zip(operation.operands).for_each(|(scalar, ty)| *scalar = ty.resized(1));
        let scalar =
            Operation { ty: operation.ty.resized(1), operands: &types[..count], ..*operation };
        for component in 0..size {
            let mut start = 0;
            for (fact, ty) in facts.iter_mut().zip(operation.operands) {
                *fact = operands[if ty.is_scalar() { start } else { start + component }];
                start += ty.components() as usize;
            }
            self.rules.compute(&scalar, &facts[..count], &mut result[component..=component]);
        }
        Ok(())
    }

    fn construct(&mut self, node: NodeId, mark: usize) -> Step {
        let shader = self.shader;
        let ty = self.shader.ty(node);
        let arguments = || shader.children(node).iter().map(|&argument| shader.ty(argument));
        if ty.is_array() || ty.is_struct() {
            return Ok(());
        } else if ty.is_opaque() {
            self.stack.truncate(mark + 1);
            return Ok(());
        } else if H::IS_RUN && (ty.is_reference() || arguments().any(Type::is_reference)) {
            return self.convert_address(ty, mark);
        } else if !ty.is_numeric() || !arguments().all(Type::is_numeric) || !self.rules.follows(ty)
        {
            return self.push(A::Fact::top(), self.size(node));
        }
        let result = self.stack.len();
        let precision = shader.precision(node);
        self.push(A::Fact::top(), self.size(node))?;
        let (given, result) = self.stack[mark..].split_at_mut(result - mark);
        let scalars =
            arguments().flat_map(|it| std::iter::repeat_n(it.resized(1), it.components() as usize));
        for ((fact, &operand), from) in result.iter_mut().zip(given.iter()).zip(scalars) {
            let conversion =
                Operation { op: Op::Construct, ty: ty.resized(1), precision, operands: &[from] };
            self.rules.compute(&conversion, &[operand], std::slice::from_mut(fact));
        }
        match *shader.children(node) {
            [one] if shader.ty(one).is_scalar() && !ty.is_matrix() => result.fill(result[0]),
            [one] if ty.is_matrix() && !shader.ty(one).is_vector() => {
                self.reshape(ty, shader.ty(one), precision, mark)
            }
            _ => {}
        }
        Ok(())
    }

    /// Pushes the address that lies on the stack from `mark` on, whole or in two words, as a `ty`.
    fn convert_address(&mut self, ty: Type, mark: usize) -> Step {
        let given = self.stack[mark..].iter().map(|&fact| self.rules.value(fact).map(Value::bits));
        let address = match given.collect::<Option<Vec<u64>>>().as_deref() {
            Some(&[address]) => address,
            Some(&[low, high]) => high << 32 | low,
            _ => return self.push(A::Fact::top(), ty.components() as usize),
        };
        if ty.is_vector() {
            self.push(self.rules.constant(Value::Uint(address & u64::from(u32::MAX))), 1)?;
            return self.push(self.rules.constant(Value::Uint(address >> 32)), 1);
        }
        self.push(self.rules.constant(Value::Uint(address)), 1)
    }

    /// A matrix from a scalar or a matrix. Evaluating it on the numbers of the operand's components
    /// shows where they go.
    fn reshape(&mut self, ty: Type, from: Type, precision: Precision, mark: usize) {
        const FIRST: usize = 2;
        let numbers = Vec::from_iter(
            (0..from.components() as usize).map(|it| Value::Float((FIRST + it) as f64)),
        );
        let operand = Operand { ty: from, values: &numbers };
        let mut sources = Vec::new();
        evaluate::operation(&self.shader.types, Op::Construct, ty, &[operand], &mut sources);
        let conversion = Operation {
            op: Op::Construct,
            ty: ty.resized(1),
            precision,
            operands: &[from.resized(1)],
        };
        let (given, result) = self.stack[mark..].split_at_mut(numbers.len());
        for (fact, source) in result.iter_mut().zip(sources) {
            *fact = A::Fact::top();
            match numbers.iter().position(|&number| number == source) {
                Some(at) => {
                    self.rules.compute(&conversion, &given[at..=at], std::slice::from_mut(fact))
                }
                None => *fact = self.rules.constant(source),
            }
        }
    }
}

fn one(ty: Type) -> Value {
    evaluate::convert(Value::Int(1), ty.scalar().unwrap_or(Scalar::Int))
}

/// Whether each component of the result comes from the same component of each operand.
fn goes_by_component(operation: &Operation<'_>) -> bool {
    match (operation.op, operation.operands) {
        (Op::Binary(BinaryOp::Multiply), &[left, right]) => {
            left.is_scalar() || right.is_scalar() || !left.is_matrix() && !right.is_matrix()
        }
        (Op::Binary(op), _) => !op.is_equality(),
        (Op::Builtin(overload), _) => is_componentwise(overload.function()),
        (op, _) => matches!(op, Op::Unary(_)),
    }
}

#[rustfmt::skip]
fn is_componentwise(function: Builtin) -> bool {
    use Builtin::*;
    matches!(
        function,
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh
        | Pow | Exp | Log | Exp2 | Log2 | Sqrt | Inversesqrt | Ldexp
        | Abs | Sign | Floor | Trunc | Round | RoundEven | Ceil | Fract | Mod | Min | Max | Clamp | Mix | Step
        | Smoothstep | Isnan | Isinf | Fma
        | LessThan | LessThanEqual | GreaterThan | GreaterThanEqual | Equal | NotEqual | Not
    )
}
