//! Variables, operators and constructors.

use super::Printer;
use super::distances::distances_of_vertex;
use crate::back::text::{Precedence, Precedences};
use crate::tree::{
    BinaryOp, FunctionId, Length, NodeId, Op, Scalar, Storage, Type, UnaryOp, VariableId,
};

impl Printer<'_> {
    pub(super) fn value(&mut self, node: NodeId, context: Precedence) {
        let shader = self.shader;
        let ty = shader.ty(node);
        match (shader.op(node), shader.children(node)) {
            (Op::Symbol(id), _) => self.variable(id, node, context),
            (Op::Constant(id), _) => self.literal_node(node, shader.values(id, ty), context),
            (Op::Binary(op), &[left, right]) => self.binary_operation(op, [left, right], context),
            (Op::Assign(_), &[target, value]) if self.is_in_buffer(target) => {
                self.store(target, value);
            }
            (Op::Assign(Some(op)), &[target, count]) if op.is_shift() => {
                self.expression(target, Precedence::PREFIX);
                self.assignment_operator(Some(op));
                self.argument_of(count, ty.scalar().unwrap_or(Scalar::Int));
            }
            (Op::Unary(UnaryOp::Nonuniform), &[operand]) => self.expression(operand, context),
            (Op::Swizzle(_), &[base]) if shader.ty(base).is_scalar() => {
                self.operand_as(base, ty, context);
            }
            (Op::Swizzle(swizzle), &[base]) => {
                if swizzle.size() == 1 && self.is_work_group_size(base) {
                    return self.work_group_axis(swizzle.get(0).into());
                }
                self.expression(base, Precedence::POSTFIX);
                self.swizzle(swizzle, self.letters_like_source(node));
            }
            (Op::Field(position), &[base]) => match self.member_of_buffer(base, position) {
                Some(member) => self.symbol(member),
                None if ty.is_array() && distances_of_vertex(shader, node).is_some() => {
                    self.all_distances_of_vertex(node, context);
                }
                None => self.common_expression(node, context),
            },
            (Op::Index, &[base, index]) => self.index(node, base, index),
            (Op::Construct, arguments) => {
                self.at(shader.span(node), |this| this.construct(ty, arguments, context));
            }
            (Op::Builtin(overload), _) => self.builtin(overload, node, context),
            (Op::Call(callee), arguments) => self.user_call(callee, arguments),
            (Op::Length, &[array]) => self.length(array, context),
            _ => self.common_expression(node, context),
        }
    }

    #[inline]
    fn variable(&mut self, id: VariableId, node: NodeId, context: Precedence) {
        let variable = &self.shader[id];
        self.language.usages.name(id);
        match variable.storage {
            _ if variable.builtin.is_some() => self.builtin_variable(id, node, context),
            Storage::In | Storage::Out | Storage::Extended(_) => self.interface_variable(id, node),
            _ => self.symbol(self.symbols.variable(id)),
        }
    }

    #[inline]
    fn binary_operation(&mut self, op: BinaryOp, operands: [NodeId; 2], context: Precedence) {
        let [left, right] = operands.map(|operand| self.shader.ty(operand));
        match op {
            BinaryOp::Multiply
                if (left.is_matrix() || right.is_matrix())
                    && !left.is_scalar()
                    && !right.is_scalar() =>
            {
                self.call("mul", &[operands[1], operands[0]]);
            }
            BinaryOp::Xor => self.binary(BinaryOp::NotEqual, operands, context),
            BinaryOp::Equal | BinaryOp::NotEqual if left.is_vector() => {
                let name = if op == BinaryOp::Equal { "all" } else { "any" };
                self.call_with(name, |this| this.binary(op, operands, Precedence::ASSIGNMENT));
            }
            // The count would otherwise decide the sign of the result.
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                let precedences = Precedences::in_c(op);
                let count = right.with_scalar(left.scalar().unwrap_or(Scalar::Int));
                self.grouped(precedences.own, context, |this| {
                    this.expression(operands[0], Precedence::PREFIX);
                    this.operator(op);
                    this.operand_as(operands[1], count, Precedence::PREFIX);
                });
            }
            _ => self.binary(op, operands, context),
        }
    }

    fn index(&mut self, node: NodeId, base: NodeId, index: NodeId) {
        let shader = self.shader;
        if self.is_in_buffer(node) {
            return self.load(node);
        } else if let Some(builtin) = distances_of_vertex(shader, base) {
            return self.distance_of_vertex(builtin, node);
        }
        let variable = shader.symbol(base);
        if let Some(id) = variable.filter(|&id| self.is_member_of_each_vertex(id)) {
            return self.of_vertex(id, index, node);
        }
        self.expression(base, Precedence::POSTFIX);
        self.put("[");
        let is_resource = variable
            .is_some_and(|id| matches!(shader[id].storage, Storage::Uniform | Storage::Buffer));
        let is_marked = |user: NodeId| shader.op(user) == Op::Unary(UnaryOp::Nonuniform);
        if is_resource
            && (shader.is_nonuniform(index) || shader.ancestors(node).take(2).any(is_marked))
        {
            self.call("NonUniformResourceIndex", &[index]);
        } else if matches!(shader.ty(index), Type::INT | Type::UINT) {
            self.argument(index);
        } else {
            self.argument_of(index, Scalar::Int);
        }
        self.put("]");
    }

    /// An array or a struct is an initialiser by now.
    fn construct(&mut self, ty: Type, arguments: &[NodeId], context: Precedence) {
        if arguments.is_empty() {
            return self.cast(ty, context, |this| this.put("0"));
        } else if ty.is_numeric() {
            return self.numeric_constructor(ty, arguments, context);
        } else if !ty.is_array() && !ty.is_struct() {
            let name = self.shader.type_name(ty);
            return self
                .refuse(self.shader.span(arguments[0]), &format!("constructor of `{name}`"));
        }
        self.put("{");
        self.list(arguments.iter().enumerate(), |this, (position, &argument)| {
            this.argument(argument);
            this.padding_values(ty, position);
        });
        self.put("}");
    }

    fn user_call(&mut self, callee: FunctionId, arguments: &[NodeId]) {
        self.symbol(self.symbols.function(callee));
        self.call_with("", |this| {
            this.list(arguments, |this, &argument| this.argument(argument));
            if this.language.takes_context[callee.index()] {
                this.language.needs_context = true;
                this.put(if arguments.is_empty() { "" } else { ", " });
                this.context_arguments();
            }
        });
    }

    fn length(&mut self, array: NodeId, context: Precedence) {
        let shader = self.shader;
        match shader.types.element(shader.ty(array)).map(|(_, length)| length) {
            Some(Length::Specialized(length, _)) => self.operand_as(length, Type::INT, context),
            Some(Length::Fixed(length)) => self.number(length),
            _ => match (shader.op(array), shader.children(array)) {
                (Op::Field(_), &[buffer]) => self.word_count(buffer),
                _ => self.refuse_for_now(shader.span(array), "the length of this array"),
            },
        }
    }
}
