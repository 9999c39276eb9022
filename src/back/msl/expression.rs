//! Variables, operators and constructors.

use super::{Need, Printer};
use crate::back::text::{Precedence, Precedences};
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::target::operands::{is_in_buffer, is_packed, is_padded_vector};
use crate::tree::{
    BinaryOp, LayoutKey, Length, NodeId, Op, Scalar, Storage, Swizzle, Type, UnaryOp, Value,
    VariableId,
};

/// Whether C++ computes with a `ty` as an `int`.
fn is_promoted(ty: Type) -> bool {
    ty.is_scalar() && ty.is_integer() && ty.scalar().is_some_and(|scalar| scalar.bits() < 32)
}

impl Printer<'_> {
    pub(super) fn value(&mut self, node: NodeId, context: Precedence) {
        let shader = self.shader;
        let ty = shader.ty(node);
        match (shader.op(node), shader.children(node)) {
            (Op::Symbol(id), _) => self.variable(id, node, context),
            (Op::Constant(id), _) => self.literal_node(node, shader.values(id, ty), context),
            (Op::Binary(op), &[left, right]) if is_promoted(ty) => {
                self.constructor_with(ty, |this| {
                    this.binary_operation(op, [left, right], Precedence::ASSIGNMENT);
                })
            }
            (Op::Binary(op), &[left, right]) => self.binary_operation(op, [left, right], context),
            (Op::Assign(op), &[target, value]) => self.assignment(op, target, value),
            (Op::Unary(op), &[operand]) => self.unary(op, operand, node, context),
            (Op::Swizzle(swizzle), &[base]) => self.swizzle_of(base, swizzle, node, context),
            (Op::Field(_), _) if is_packed(self.shader, node) => {
                self.constructor_with(ty, |this| this.place(node));
            }
            (Op::Field(_) | Op::Index, _) => self.place(node),
            (Op::Construct, arguments) => {
                self.at(shader.span(node), |this| this.construct(ty, arguments, context));
            }
            (Op::Builtin(overload), _) => self.builtin(overload, node, context),
            (Op::Call(callee), arguments) => self.user_call(callee, arguments),
            (Op::Length, &[array]) => self.length(array),
            _ => self.common_expression(node, context),
        }
    }

    /// Writes `node` as something that can be selected from, or assigned to.
    pub(super) fn place(&mut self, node: NodeId) {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Field(position), &[base]) => {
                self.place(base);
                self.put(if shader.ty(base).is_reference() { "->" } else { "." });
                if let Some(id) = shader.ty(base).struct_id() {
                    self.symbol(self.symbols.field(id, position as usize));
                }
            }
            (Op::Index, &[base, index]) => {
                let array = shader.symbol(base).map(|id| &shader[id]);
                let is_bound = array
                    .is_some_and(|it| matches!(it.storage, Storage::Uniform | Storage::Buffer));
                let is_pointer = is_bound && shader.ty(node).is_struct();
                self.put(if is_pointer { "(*" } else { "" });
                self.place(base);
                self.clause("[", index, if is_bound { "].resource" } else { "]" });
                self.put(if is_pointer { ")" } else { "" });
            }
            _ => self.expression(node, Precedence::POSTFIX),
        }
    }

    #[inline]
    fn variable(&mut self, id: VariableId, node: NodeId, context: Precedence) {
        let variable = &self.shader[id];
        if variable.storage.is_in_function() {
            return self.symbol(self.symbols.variable(id));
        }
        self.language.usages.name(id);
        match variable.storage {
            _ if variable.builtin.is_some() => return self.builtin_variable(id, node, context),
            _ if self.is_at_program_scope(id) => {}
            Storage::In => self.needed(Need::Inputs, "in."),
            Storage::Out if self.shader.stage() != Stage::Mesh => {
                self.needed(Need::Outputs, "out.")
            }
            _ => self.needed(Need::Variable(id), ""),
        }
        self.symbol(self.symbols.variable(id));
        if variable.storage == Storage::In && self.language.interpolants.contains(&id) {
            self.interpolant_method(variable, node);
        }
    }

    /// Writes `text`, which names what the function must then be given.
    pub(super) fn needed(&mut self, need: Need, text: &str) {
        self.language.own_needs.insert(need);
        self.put(text);
    }

    /// Only a scalar has `++` and `--`.
    fn unary(&mut self, op: UnaryOp, operand: NodeId, node: NodeId, context: Precedence) {
        let ty = self.shader.ty(operand);
        match op {
            UnaryOp::Nonuniform | UnaryOp::Plus => self.expression(operand, context),
            _ if op.step().is_some() && !ty.is_scalar() => {
                let scalar = ty.scalar().unwrap_or(Scalar::Float);
                self.place(operand);
                self.assignment_operator(op.step());
                let one = Value::exactly(1.0, scalar).unwrap_or(Value::Float(1.0));
                self.constant(Type::of(scalar), &[one], Precedence::ASSIGNMENT);
            }
            _ if op.step().is_none() && is_promoted(ty) => {
                self.constructor_with(ty, |this| this.prefix(op, operand, Precedence::ASSIGNMENT));
            }
            _ => self.common_expression(node, context),
        }
    }

    fn assignment(&mut self, op: Option<BinaryOp>, target: NodeId, value: NodeId) {
        if op.is_none()
            && is_padded_vector(self.shader, target)
            && is_in_buffer(self.shader, target)
        {
            return self.store_three(target, value);
        }
        self.place(target);
        self.assignment_operator(op);
        match op {
            Some(op) if op.is_shift() => {
                self.operand_as(value, self.shader.ty(target), Precedence::ASSIGNMENT);
            }
            _ => self.argument(value),
        }
    }

    /// An assignment to a vector of three may write the padding after it too.
    fn store_three(&mut self, target: NodeId, value: NodeId) {
        let ty = self.shader.ty(target);
        let [vector, scalar] = [ty, ty.resized(1)].map(|ty| self.type_text(ty));
        let space = self.space_of_memory(target);
        let rest = format!(
            "({space}{vector}& target, {vector} value) {{\n    \
             {space}{scalar}* parts = ({space}{scalar}*)&target;\n    \
             parts[0] = value.x;\n    parts[1] = value.y;\n    parts[2] = value.z;\n}}"
        );
        self.helper("store", "void", &rest);
        self.arguments(&[target, value]);
    }

    #[inline]
    fn binary_operation(&mut self, op: BinaryOp, operands: [NodeId; 2], context: Precedence) {
        let left = self.shader.ty(operands[0]);
        match op {
            BinaryOp::Xor => self.binary(BinaryOp::NotEqual, operands, context),
            BinaryOp::Equal | BinaryOp::NotEqual if left.is_vector() => {
                let name = if op == BinaryOp::Equal { "all" } else { "any" };
                self.call_with(name, |this| this.binary(op, operands, Precedence::ASSIGNMENT));
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight if left.is_vector() => {
                self.grouped(Precedences::in_c(op).own, context, |this| {
                    this.expression(operands[0], Precedence::PREFIX);
                    this.operator(op);
                    this.operand_as(operands[1], left, Precedence::PREFIX);
                });
            }
            _ => self.binary(op, operands, context),
        }
    }

    fn swizzle_of(&mut self, base: NodeId, swizzle: Swizzle, node: NodeId, context: Precedence) {
        if self.shader.ty(base).is_scalar() {
            self.operand_as(base, self.shader.ty(node), context);
        } else if swizzle.size() == 1 && self.is_work_group_size(base) {
            self.work_group_axis(swizzle.get(0).into());
        } else if swizzle.size() == 1 && is_packed(self.shader, base) {
            self.place(base);
            self.put(&format!("[{}]", swizzle.get(0)));
        } else {
            self.expression(base, Precedence::POSTFIX);
            self.swizzle(swizzle, self.letters_like_source(node));
        }
    }

    fn construct(&mut self, ty: Type, arguments: &[NodeId], context: Precedence) {
        match *arguments {
            [address] if ty.is_reference() || self.shader.ty(address).is_reference() => {
                self.cast_address(ty, address);
            }
            _ if ty == Type::ACCELERATION_STRUCTURE => {
                self.refuse(Span::NONE, "way to make an acceleration structure of an address");
            }
            _ if ty.is_numeric() => self.numeric_constructor(ty, arguments, context),
            _ => {
                self.type_name(ty);
                self.put("{");
                self.list(arguments.iter().enumerate(), |this, (position, &argument)| {
                    this.argument(argument);
                    this.padding_value(ty, position);
                });
                self.put("}");
            }
        }
    }

    /// Converts between a pointer, a `ulong` and a `uint2`.
    fn cast_address(&mut self, ty: Type, address: NodeId) {
        let pointer = self.type_text(ty);
        let (before, after) = match (self.shader.ty(address), ty) {
            (Type::UVEC2, _) => (format!("reinterpret_cast<{pointer}>(as_type<ulong>("), "))"),
            (_, Type::UVEC2) => ("as_type<uint2>(reinterpret_cast<ulong>(".to_owned(), "))"),
            _ => (format!("reinterpret_cast<{pointer}>("), ")"),
        };
        self.clause(&before, address, after);
    }

    fn length(&mut self, array: NodeId) {
        let shader = self.shader;
        let length = shader.types.element(shader.ty(array)).map(|(_, length)| length);
        if let Some(length) = length.and_then(Length::get) {
            return self.number(length);
        }
        let (Op::Field(position), &[base]) = (shader.op(array), shader.children(array)) else {
            return self.refuse(shader.span(array), "way to ask for the length of this array");
        };
        let Some(buffer) = shader.symbol(base).filter(|&id| shader[id].storage == Storage::Buffer)
        else {
            return self.refuse_for_now(shader.span(array), "`.length()` in an array of buffers");
        };
        let member = &shader.types.fields(shader.ty(base))[position as usize];
        self.needed(Need::Sizes, "int((cf_2sizes.");
        self.symbol(self.symbols.variable(buffer));
        self.put(&format!(" - {}u) / sizeof(", member.layout.get(LayoutKey::Offset).unwrap_or(0)));
        self.place(array);
        self.put("[0]))");
    }
}
