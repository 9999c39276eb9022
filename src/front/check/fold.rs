//! Constant folding: making a node, or the constant that it evaluates to.

use hashbrown::HashMap;

use super::Checker;
use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::dialect::Limit;
use crate::tree::evaluate::{self, Operand, Outcome};
use crate::tree::{
    ConstantId, Known, Length, NodeId, Op, Shader, Type, Value, has_side_effects, typing,
};

#[derive(Default)]
pub(super) struct Folding {
    /// The value of each constant expression that stays an operation: one on specialisation
    /// constants, at their defaults, or the selection of a table.
    unfolded: HashMap<NodeId, ConstantId>,
    /// The components that folding has made or compared.
    work: usize,
}

/// The value of `.length()` of `array`, if that is a constant expression.
pub(crate) fn constant_length(shader: &Shader, array: NodeId) -> Option<Value> {
    match shader.types.element(shader.ty(array))? {
        (_, Length::Fixed(length)) if !has_side_effects(shader, array) => {
            Some(Value::Int(length.into()))
        }
        _ => None,
    }
}

/// The constant that `op` makes of `operands`, if that is a constant expression and they are
/// constants. `values` is scratch space.
pub(crate) fn fold_constants(
    shader: &mut Shader,
    op: Op,
    ty: Type,
    span: Span,
    operands: &[NodeId],
    values: &mut Vec<Value>,
) -> Option<(NodeId, Outcome)> {
    match op {
        Op::Builtin(overload) if !overload.function().is_constant() => return None,
        Op::Unary(op) if op.step().is_some() => return None,
        _ => {}
    }
    let outcome = evaluate_nodes(shader, op, ty, operands, |node| shader.constant(node), values)?;
    let constant = shader.add_values(values);
    let precision = typing::precision(shader, op, ty, operands);
    Some((shader.add_node_with(Op::Constant(constant), ty, precision, span, &[]), outcome))
}

/// Evaluates `op` into `values`, if `value_of` knows the value of each of `operands`.
#[inline]
fn evaluate_nodes<'a>(
    shader: &'a Shader,
    op: Op,
    ty: Type,
    operands: &[NodeId],
    value_of: impl Fn(NodeId) -> Option<&'a [Value]>,
    values: &mut Vec<Value>,
) -> Option<Outcome> {
    // Only constructors have more operands than fit here, so few operations allocate.
    let unused = Operand { ty: Type::VOID, values: &[] };
    let mut few = [unused; 4];
    let mut many;
    let evaluated = match few.get_mut(..operands.len()) {
        Some(few) => few,
        None => {
            many = vec![unused; operands.len()];
            &mut many[..]
        }
    };
    for (operand, &node) in evaluated.iter_mut().zip(operands) {
        *operand = Operand { ty: shader.ty(node), values: value_of(node)? };
    }
    values.clear();
    evaluate::operation(&shader.types, op, ty, evaluated, values)
}

impl Checker<'_> {
    /// The value of a constant expression, with specialisation constants at their defaults.
    #[inline(always)]
    pub(super) fn known_value(&self, node: NodeId) -> Option<ConstantId> {
        match self.shader.op(node) {
            Op::Constant(id) => Some(id),
            Op::Symbol(variable) => match self.shader[variable].known {
                Known::Constant(id) | Known::Specialized(id) => Some(id),
                Known::Nothing => None,
            },
            _ if self.folding.unfolded.is_empty() => None,
            _ => self.unfolded_value(node),
        }
    }

    #[cold]
    #[inline(never)]
    fn unfolded_value(&self, node: NodeId) -> Option<ConstantId> {
        self.folding.unfolded.get(&node).copied()
    }

    /// What a constant that `node` initialises knows of its value.
    pub(super) fn known(&self, node: NodeId) -> Known {
        match self.known_value(node) {
            Some(id) if self.shader.constant(node).is_some() => Known::Constant(id),
            Some(id) => Known::Specialized(id),
            None => Known::Nothing,
        }
    }

    /// A node for an operation that is a constant expression if its operands are.
    #[inline(always)]
    pub(super) fn operation(
        &mut self,
        op: Op,
        ty: Type,
        span: Span,
        operands: &[NodeId],
    ) -> Result<NodeId> {
        for &operand in operands {
            if self.known_value(operand).is_none() {
                return Ok(self.shader.add_node(op, ty, span, operands));
            }
        }
        self.fold(op, ty, span, operands)
    }

    /// [`operation`](Self::operation) on the operands that wait above `mark`.
    #[inline]
    pub(super) fn operation_on_stack(
        &mut self,
        op: Op,
        ty: Type,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        let mut stack = std::mem::take(&mut self.stack);
        let node = self.operation(op, ty, span, &stack[mark..]);
        stack.truncate(mark);
        self.stack = stack;
        node
    }

    /// A node that refers to a table among the constant `operands`, where folding would copy it.
    #[cold]
    fn share_table(&mut self, op: Op, ty: Type, span: Span, operands: &[NodeId]) -> Option<NodeId> {
        if let (Op::Ternary, &[condition, then, otherwise]) = (op, operands) {
            let chosen = if self.shader.boolean(condition)? { then } else { otherwise };
            if self.shader.precision(chosen) != typing::precision(self.shader, op, ty, operands) {
                return None;
            }
            self.shader.set_span(chosen, span);
            return Some(chosen);
        }
        if !self.shader.selects_table(op, ty)
            || matches!(self.shader.op(operands[0]), Op::Constant(_))
        {
            return None;
        }
        let node = self.shader.add_node(op, ty, span, operands);
        let part = self.shader.constant_part(node, |operand| self.known_value(operand))?;
        self.folding.unfolded.insert(node, part);
        Some(node)
    }

    /// Folds an operation whose operands all have known values.
    #[inline(never)]
    fn fold(&mut self, op: Op, ty: Type, span: Span, operands: &[NodeId]) -> Result<NodeId> {
        let largest = if matches!(op, Op::Binary(_)) { self.shader.ty(operands[0]) } else { ty };
        if !largest.is_numeric() {
            if let Some(node) = self.share_table(op, ty, span, operands) {
                return Ok(node);
            }
            self.count_folding_work(largest, span)?;
        }
        match fold_constants(self.shader, op, ty, span, operands, &mut self.values) {
            Some((constant, Outcome::Undefined(reason))) => {
                let message = format!("the result is undefined: {reason}");
                self.context
                    .remark(Diagnostic::warning(span, message).with_code(codes::UNDEFINED_RESULT));
                Ok(constant)
            }
            Some((constant, _)) => Ok(constant),
            None => Ok(self.unfolded(op, ty, span, operands)),
        }
    }

    pub(super) fn count_folding_work(&mut self, ty: Type, span: Span) -> Result<()> {
        let components = self.shader.types.components(ty) as usize;
        self.folding.work = self.folding.work.saturating_add(components);
        let message = "the shader's constants are too large";
        self.shader.limits.check(self.folding.work, Limit::MaxConstantComponents, span, message)
    }

    /// A node for an operation on specialisation constants. Its value at their defaults is noted.
    #[cold]
    fn unfolded(&mut self, op: Op, ty: Type, span: Span, operands: &[NodeId]) -> NodeId {
        let node = self.shader.add_node(op, ty, span, operands);
        let mut values = std::mem::take(&mut self.values);
        let value_of =
            |node| Some(self.shader.values(self.known_value(node)?, self.shader.ty(node)));
        if evaluate_nodes(self.shader, op, ty, operands, value_of, &mut values).is_some() {
            self.folding.unfolded.insert(node, self.shader.add_values(&values));
        }
        self.values = values;
        node
    }
}
