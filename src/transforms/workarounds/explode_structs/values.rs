//! Takes the expressions of an exploded type apart into their leaves, and puts them together again.
//!
//! Each method appends to `out` the statements that must run before what it returns.

use super::{Exploder, TOO_MUCH_CODE};
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, Direction, FunctionId, NodeId, Op, Qualifiers, Storage, Subtree, Type, VariableId,
};
use crate::tree_util::{
    assign, block, evaluate_once, has_side_effects, part, pin_indices, split_constant,
};

impl Exploder<'_> {
    /// The variables that stand for `node`, if it is an exploded variable or a member of one.
    pub(super) fn named_leaves(&self, node: NodeId) -> Option<&[VariableId]> {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Symbol(variable), _) => match self.leaves_of(variable) {
                [] => None,
                leaves => Some(leaves),
            },
            (Op::Field(position), &[base]) if self.has_exploded_type(base) => {
                let all = self.named_leaves(base)?;
                Some(&all[self.shapes.range_of_member(self.shader, base, position)])
            }
            _ => None,
        }
    }

    /// A `ty` that is constructed from the next of `parts`.
    pub(super) fn assemble(
        &mut self,
        ty: Type,
        parts: &mut std::vec::IntoIter<Subtree>,
    ) -> Result<Subtree> {
        if !self.shapes.is_exploded(ty) {
            return Ok(parts.next().expect("each leaf has a part"));
        }
        let mut members = Vec::new();
        for position in 0..self.shader.types.part_count(ty) {
            members.push(self.assemble(self.shader.types.part_type(ty, position), parts)?);
        }
        self.shader.construct(ty, members)
    }

    /// The leaves of `node`, which have no side effects and are to be evaluated directly after
    /// `out`.
    pub(super) fn parts(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Vec<Subtree>> {
        self.shader.check_growth(TOO_MUCH_CODE)?;
        if let Some(leaves) = self.named_leaves(node) {
            let leaves = leaves.to_vec();
            return Ok(self.names(&leaves));
        }
        let ty = self.shader.ty(node);
        if self.shader.constant(node).is_some() {
            let types = self.shapes.leaves(ty).iter().map(|leaf| leaf.ty);
            return Ok(split_constant(self.shader, node, types));
        }
        let operands = self.shader.children(node).to_vec();
        match (self.shader.op(node), &operands[..]) {
            (Op::Field(position), &[base]) if self.is_taken_apart(base) => {
                let range = self.shapes.range_of_member(self.shader, base, position);
                Ok(self.parts(base, out)?.drain(range).collect())
            }
            _ if self.stays_whole(node) => self.select_leaves(node, out),
            (Op::Assign(_), &[target, value]) => {
                let leaves = self.named_leaves(target).unwrap_or_default().to_vec();
                self.store(&leaves, value, out)?;
                Ok(self.names(&leaves))
            }
            (Op::Comma | Op::Sequence, &[ref statements @ .., last]) => {
                for &statement in statements {
                    out.push(self.shader.take(statement));
                }
                self.parts(last, out)
            }
            _ => {
                let leaves = self.add_unnamed_leaves(ty, Storage::Local)?;
                self.declare_from(&leaves, node, out)?;
                Ok(self.names(&leaves))
            }
        }
    }

    fn names(&mut self, variables: &[VariableId]) -> Vec<Subtree> {
        variables.iter().map(|&variable| self.shader.name(variable)).collect()
    }

    /// Selects each leaf from `node`, which stays a struct.
    fn select_leaves(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Vec<Subtree>> {
        let mut whole = self.shader.take(node);
        if self.shader.root_variable(node).is_some() {
            pin_indices(self.shader, node, out)?;
        } else {
            whole = evaluate_once(self.shader, whole, out)?;
        }
        let mut pending = vec![whole];
        let mut parts = Vec::new();
        while let Some(next) = pending.pop() {
            if !self.has_exploded_type(next.id()) {
                parts.push(next);
                continue;
            }
            let count = self.shader.types.fields(self.shader.ty(next.id())).len();
            for position in (0..count).rev() {
                pending.push(part(self.shader, next.id(), position)?);
            }
        }
        Ok(parts)
    }

    /// Assigns `value` to `leaves`.
    pub(super) fn store(
        &mut self,
        leaves: &[VariableId],
        value: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        for (&leaf, part) in leaves.iter().zip(self.parts(value, out)?) {
            let target = self.shader.name(leaf);
            out.push(assign(self.shader, target, part)?);
        }
        Ok(())
    }

    /// Declares `leaves`, and gives them `value`, which may be [`NodeId::NONE`].
    pub(super) fn declare_from(
        &mut self,
        leaves: &[VariableId],
        value: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        match self.shader.op(value) {
            Op::Empty => self.declare_leaves(leaves, Vec::new(), out),
            Op::Call(function) => {
                self.declare_leaves(leaves, Vec::new(), out)?;
                let results = self.names(leaves);
                let call = self.call(value, function, results, out)?;
                out.push(call);
                Ok(())
            }
            Op::Ternary => {
                self.declare_leaves(leaves, Vec::new(), out)?;
                self.store_either(leaves, value, out)
            }
            Op::Construct => {
                let values = self.operand_parts(value, out)?;
                self.declare_leaves(leaves, values, out)
            }
            _ => {
                let values = self.parts(value, out)?;
                self.declare_leaves(leaves, values, out)
            }
        }
    }

    /// `values` has an initialiser for each leaf, or is empty.
    fn declare_leaves(
        &mut self,
        leaves: &[VariableId],
        values: Vec<Subtree>,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        let mut values = values.into_iter();
        for &leaf in leaves {
            let value = values.next();
            if value.is_none() {
                self.shader[leaf].qualifiers -= Qualifiers::CONST;
            }
            out.push(self.shader.build(Op::Declaration(leaf), value)?);
        }
        Ok(())
    }

    /// Assigns `ternary` to `leaves` with an `if`.
    fn store_either(
        &mut self,
        leaves: &[VariableId],
        ternary: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        let [condition, then, otherwise] = self.shader.operands(ternary);
        let mut children = vec![self.shader.take(condition)];
        for arm in [then, otherwise] {
            let mut stores = Vec::new();
            self.store(leaves, arm, &mut stores)?;
            children.push(block(self.shader, stores)?);
        }
        out.push(self.shader.build(Op::If, children)?);
        Ok(())
    }

    /// The leaves of all operands of `node`, in order.
    fn operand_parts(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Vec<Subtree>> {
        let operands = self.shader.children(node).to_vec();
        let last_effect = operands.iter().rposition(|&it| has_side_effects(self.shader, it));
        let last_struct = operands.iter().rposition(|&it| self.has_exploded_type(it));
        let mut all = Vec::new();
        for (position, &operand) in operands.iter().enumerate() {
            // A later struct may add statements to `out`, which must not overtake a side effect.
            let must_save = last_struct.is_some_and(|last| position < last)
                && last_effect.is_some_and(|last| position <= last);
            let is_input = self.shader.direction(node, position) == Direction::In;
            let parts = if self.has_exploded_type(operand) {
                self.parts(operand, out)?
            } else {
                vec![self.shader.take(operand)]
            };
            for mut part in parts {
                if must_save && is_input {
                    part = evaluate_once(self.shader, part, out)?;
                } else if must_save {
                    pin_indices(self.shader, part.id(), out)?;
                }
                all.push(part);
            }
        }
        Ok(all)
    }

    /// What stands for `node`, a call of `old`. `results` receive the leaves that it returns.
    pub(super) fn call(
        &mut self,
        node: NodeId,
        old: FunctionId,
        results: Vec<Subtree>,
        out: &mut Vec<Subtree>,
    ) -> Result<Subtree> {
        let mut arguments = self.operand_parts(node, out)?;
        arguments.extend(results);
        let callee = self.functions[old.index()].unwrap_or(old);
        self.shader.build(Op::Call(callee), arguments)
    }

    /// `==` or `!=`, leaf by leaf.
    pub(super) fn comparison(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        out: &mut Vec<Subtree>,
    ) -> Result<Subtree> {
        let mut left = self.operand_parts(node, out)?;
        let right = left.split_off(left.len() / 2);
        let join = if op == BinaryOp::Equal { BinaryOp::And } else { BinaryOp::Or };
        let mut all = Subtree::NONE;
        for (left, right) in left.into_iter().zip(right) {
            let one = self.shader.build(Op::Binary(op), [left, right])?;
            all = match all.present() {
                Some(earlier) => self.shader.build(Op::Binary(join), [earlier, one])?,
                None => one,
            };
        }
        Ok(all)
    }
}
