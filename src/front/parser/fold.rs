//! Making a node, or the constant that it comes to.

use hashbrown::HashMap;

use super::Parser;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::tree::evaluate::{self, Operand, Outcome};
use crate::tree::{ConstantId, Known, NodeId, Op, Type, typing};

#[derive(Default)]
pub(super) struct Folding {
    /// The value of each constant expression that stays an operation: one on specialisation
    /// constants, at their defaults, or the selection of a table.
    unfolded: HashMap<NodeId, ConstantId>,
    /// The components that folding has made or compared.
    work: usize,
}

impl Parser<'_> {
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
        let mut stack = std::mem::take(&mut self.buffers.stack);
        let node = self.operation(op, ty, span, &stack[mark..]);
        stack.truncate(mark);
        self.buffers.stack = stack;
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

    #[inline(never)]
    fn fold(&mut self, op: Op, ty: Type, span: Span, operands: &[NodeId]) -> Result<NodeId> {
        let largest = if matches!(op, Op::Binary(_)) { self.shader.ty(operands[0]) } else { ty };
        if !largest.is_numeric() {
            if let Some(node) = self.share_table(op, ty, span, operands) {
                return Ok(node);
            }
            self.folding.work =
                self.folding.work.saturating_add(self.shader.types.components(largest) as usize);
            self.shader.limits.check(
                self.folding.work,
                Limit::MaxConstantComponents,
                span,
                "the shader's constants are too large",
            )?;
        }
        let mut values = std::mem::take(&mut self.buffers.values);
        values.clear();
        let operand = |&node: &NodeId| {
            let ty = self.shader.ty(node);
            Operand {
                ty,
                values: self.known_value(node).map_or(&[], |id| self.shader.values(id, ty)),
            }
        };
        let mut evaluate = |operands: &[Operand<'_>]| {
            evaluate::operation(&self.shader.types, op, ty, operands, &mut values)
        };
        let outcome = match operands {
            [a] => evaluate(&[a].map(operand)),
            [a, b] => evaluate(&[a, b].map(operand)),
            [a, b, c] => evaluate(&[a, b, c].map(operand)),
            [a, b, c, d] => evaluate(&[a, b, c, d].map(operand)),
            _ => evaluate(&operands.iter().map(operand).collect::<Vec<_>>()),
        };
        let id = self.shader.add_values(&values);
        self.buffers.values = values;
        let Some(outcome) = outcome else {
            return Ok(self.shader.add_node(op, ty, span, operands));
        };
        if operands.iter().any(|&operand| self.shader.constant(operand).is_none()) {
            let node = self.shader.add_node(op, ty, span, operands);
            self.folding.unfolded.insert(node, id);
            return Ok(node);
        }
        if let Outcome::Undefined(reason) = outcome {
            self.report(Diagnostic::warning(span, format!("the result is undefined: {reason}")));
        }
        let precision = typing::precision(self.shader, op, ty, operands);
        Ok(self.shader.add_node_with(Op::Constant(id), ty, precision, span, &[]))
    }
}
