//! Variables, operators and constructors.

use super::Printer;
use super::constant::are_finite;
use crate::back::text::{Precedence, Precedences};
use crate::diagnostic::Diagnostic;
use crate::tree::{
    BinaryOp, ConstantId, Direction, FunctionId, HintKind, Known, LayoutKey, Length, NodeId, Op,
    Scalar, Shader, Storage, Swizzle, Type, UnaryOp, VariableId,
};

/// WGSL mixes fewer operators without parentheses than C does (WGSL, "Operator Precedence and
/// Associativity"). `left` is what the left operand does.
#[inline]
pub(super) fn precedences(op: BinaryOp, left: Op) -> Precedences {
    use BinaryOp::*;
    const LOOSEST: Precedence = Precedence::binary(Or);
    const COMPARISON: Precedence = Precedence::binary(Less);
    let chained = |operand: Precedence| Precedences {
        own: LOOSEST,
        left: if left == Op::Binary(op) { LOOSEST } else { operand },
        right: operand,
    };
    let unchained = |own, operand| Precedences { own, left: operand, right: operand };
    match op {
        Add | Subtract | Multiply | Divide | Remainder => Precedences::in_c(op),
        ShiftLeft | ShiftRight => unchained(Precedence::binary(op), Precedence::PREFIX),
        // `a < b >> c` would start with a template list.
        Less | Greater | LessEqual | GreaterEqual | Equal | NotEqual | Xor => {
            unchained(COMPARISON, Precedence::binary(Add))
        }
        And | Or => chained(COMPARISON),
        BitAnd | BitOr | BitXor => chained(Precedence::PREFIX),
    }
}

/// The precedence that an argument needs. In `f(a < b, c > d)`, `<b, c>` would be a template
/// list.
#[inline]
pub(super) fn apart(shader: &Shader, argument: NodeId) -> Precedence {
    let is_last = shader.parent(argument).is_some_and(|call| {
        let position = shader.position(argument);
        match shader.op(call) {
            Op::Ternary => position == 0,
            _ => position + 1 == shader.children(call).len(),
        }
    });
    let is_risky = shader.ty(argument).is_bool() && !is_last;
    if is_risky { Precedence::binary(BinaryOp::Add) } else { Precedence::ASSIGNMENT }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn value(&mut self, node: NodeId, context: Precedence) {
        let is_plain = !self.language.has_atomics && !self.shader.has_hints();
        if is_plain { self.operation(node, context) } else { self.loaded_value(node, context) }
    }

    #[inline(never)]
    fn loaded_value(&mut self, node: NodeId, context: Precedence) {
        if self.shader.has_hint(node, HintKind::UniformLoad) {
            self.call_with("workgroupUniformLoad", |this| this.address_of(node));
        } else if self.is_atomic(node) {
            self.call_with("atomicLoad", |this| this.address_of(node));
        } else {
            self.operation(node, context);
        }
    }

    /// Whether `node` names an `atomic` scalar.
    pub(super) fn is_atomic(&self, node: NodeId) -> bool {
        let shader = self.shader;
        if !self.language.has_atomics || !shader.ty(node).is_scalar() {
            return false;
        }
        let owner = shader.selections(node).find(|&part| shader.op(part) != Op::Index);
        match owner.map(|owner| (shader.op(owner), shader.children(owner))) {
            Some((Op::Symbol(id), _)) => shader[id].layout.has(LayoutKey::Atomic),
            Some((Op::Field(index), &[base])) => {
                shader.types.fields(shader.ty(base))[index as usize].layout.has(LayoutKey::Atomic)
            }
            _ => false,
        }
    }

    pub(super) fn address_of(&mut self, place: NodeId) {
        match self.shader.symbol(place) {
            Some(id) if self.is_pointer(id) => self.symbol(self.symbols.variable(id)),
            _ => {
                self.put("&");
                self.operation(place, Precedence::PREFIX);
            }
        }
    }

    pub(super) fn is_pointer(&self, id: VariableId) -> bool {
        self.shader[id].storage.direction() != Direction::In
    }

    /// Writes `node`, and if it is a place, does not load from it. The commonest kinds are told
    /// apart first, so that they do not pay for the registers of the others.
    #[inline(never)]
    pub(super) fn operation(&mut self, node: NodeId, context: Precedence) {
        match self.shader.op(node) {
            Op::Symbol(id) => self.variable(id, node, context),
            Op::Constant(id) => self.constant_node(id, node, context),
            Op::Binary(op) => self.binary_operation(op, node, context),
            Op::Swizzle(swizzle) => self.swizzle_of(swizzle, node, context),
            Op::Field(index) => self.field(self.shader.children(node)[0], index),
            _ => self.other_operation(node, context),
        }
    }

    #[inline(never)]
    fn constant_node(&mut self, id: ConstantId, node: NodeId, context: Precedence) {
        self.literal_node(node, self.shader.values(id, self.shader.ty(node)), context);
    }

    #[inline(never)]
    fn other_operation(&mut self, node: NodeId, context: Precedence) {
        let shader = self.shader;
        let ty = shader.ty(node);
        match (shader.op(node), shader.children(node)) {
            (Op::Unary(op), &[operand]) if op.step().is_none() => self.unary(op, operand, context),
            (Op::Index, &[base, index]) => {
                self.expression(base, Precedence::POSTFIX);
                self.put("[");
                let is_unsigned = shader.ty(index) == Type::UINT;
                self.argument_of(index, if is_unsigned { Scalar::Uint } else { Scalar::Int });
                self.put("]");
            }
            (Op::Construct, arguments) => {
                self.at(shader.span(node), |this| this.construct(ty, arguments, context));
            }
            (Op::Builtin(overload), _) => self.builtin(overload, node, context),
            (Op::Call(callee), _) => self.user_call(callee, node),
            (Op::Ternary, &[condition, then, otherwise]) => {
                self.call_apart("select", &[otherwise, then, condition]);
            }
            (Op::Length, &[array]) => self.length(array, context),
            _ => {
                let message = "WGSL has this only as a statement, and a pass for that is off";
                self.fail(Diagnostic::error(shader.span(node), message));
            }
        }
    }

    #[inline]
    fn variable(&mut self, id: VariableId, node: NodeId, context: Precedence) {
        let variable = &self.shader[id];
        self.language.usages.name(id);
        let is_just_its_name = variable.builtin.is_none()
            && variable.known == Known::Nothing
            && variable.storage != Storage::Out
            && !self.is_pointer(id);
        if is_just_its_name {
            self.symbol(self.symbols.variable(id));
        } else {
            self.special_variable(id, node, context);
        }
    }

    #[inline(never)]
    fn special_variable(&mut self, id: VariableId, node: NodeId, context: Precedence) {
        let variable = &self.shader[id];
        match (variable.storage, variable.known) {
            _ if variable.builtin.is_some() => self.builtin_variable(id, node, context),
            (Storage::Parameter(Direction::Out | Direction::InOut), _) => {
                self.grouped(Precedence::PREFIX, context, |this| {
                    this.put("*");
                    this.symbol(this.symbols.variable(id));
                });
            }
            (Storage::Out, _) => {
                self.put("out.");
                self.symbol(self.symbols.variable(id));
            }
            (_, Known::Constant(values))
                if !are_finite(self.shader.values(values, variable.ty)) =>
            {
                self.constant(variable.ty, self.shader.values(values, variable.ty), context);
            }
            (Storage::Global, Known::Specialized(_)) if !variable.ty.is_scalar() => {
                self.expand_constant(id, context);
            }
            _ => self.symbol(self.symbols.variable(id)),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: NodeId, context: Precedence) {
        let ty = self.shader.ty(operand);
        match op {
            UnaryOp::Plus | UnaryOp::Nonuniform => self.expression(operand, context),
            UnaryOp::Negate if ty.scalar().is_some_and(Scalar::is_unsigned) => {
                self.grouped(Precedence::binary(BinaryOp::Subtract), context, |this| {
                    this.put("0 - ");
                    this.expression(operand, Precedence::PREFIX);
                });
            }
            _ => self.prefix(op, operand, context),
        }
    }

    #[inline(never)]
    fn binary_operation(&mut self, op: BinaryOp, node: NodeId, context: Precedence) {
        let operands = self.shader.operands(node);
        let [left, right] = operands.map(|operand| self.shader.ty(operand));
        match op {
            BinaryOp::Xor => self.binary(BinaryOp::NotEqual, operands, context),
            BinaryOp::Equal | BinaryOp::NotEqual if left.is_vector() => {
                let name = if op == BinaryOp::Equal { "all" } else { "any" };
                self.call_with(name, |this| this.binary(op, operands, Precedence::ASSIGNMENT));
            }
            _ if op.is_integer_only() && op != BinaryOp::Remainder => {
                let ty = if left.is_scalar() && !op.is_shift() { right } else { left };
                let precedences = precedences(op, self.shader.op(operands[0]));
                self.grouped(precedences.own, context, |this| {
                    this.operand_as(operands[0], ty, precedences.left);
                    this.operator(op);
                    this.right_operand(op, ty, operands[1], precedences.right);
                });
            }
            _ => self.binary(op, operands, context),
        }
    }

    /// Writes `node` as `op` takes it to the right of a `left`. Only arithmetic mixes scalars and
    /// vectors, and only a `u32` counts bits.
    pub(super) fn right_operand(
        &mut self,
        op: BinaryOp,
        left: Type,
        node: NodeId,
        context: Precedence,
    ) {
        match op {
            _ if op.is_shift() => self.operand_as(node, left.with_scalar(Scalar::Uint), context),
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => {
                self.operand_as(node, left, context);
            }
            _ => self.expression(node, context),
        }
    }

    #[inline(never)]
    fn swizzle_of(&mut self, swizzle: Swizzle, node: NodeId, context: Precedence) {
        let [base] = self.shader.operands(node);
        if self.shader.ty(base).is_scalar() {
            return self.operand_as(base, self.shader.ty(node), context);
        }
        if swizzle.size() == 1 && self.is_work_group_size(base) {
            return self.work_group_axis(swizzle.get(0).into());
        }
        self.expression(base, Precedence::POSTFIX);
        self.swizzle(swizzle, self.letters_like_source(node));
    }

    fn construct(&mut self, ty: Type, arguments: &[NodeId], context: Precedence) {
        if !ty.is_numeric() {
            return self.constructor_with(ty, |this| this.arguments_apart(arguments));
        }
        self.numeric_constructor(ty, arguments, context);
    }

    fn arguments_apart(&mut self, arguments: &[NodeId]) {
        self.list(arguments, |this, &argument| {
            this.expression(argument, apart(this.shader, argument))
        });
    }

    /// Writes `name(arguments)`, where `bool`s may be among the arguments.
    pub(super) fn call_apart(&mut self, name: &str, arguments: &[NodeId]) {
        self.call_with(name, |this| this.arguments_apart(arguments));
    }

    fn user_call(&mut self, callee: FunctionId, call: NodeId) {
        let shader = self.shader;
        self.symbol(self.symbols.function(callee));
        self.put("(");
        let pairs = shader.children(call).iter().zip(&shader[callee].parameters);
        self.list(pairs, |this, (&argument, &parameter)| {
            if this.is_pointer(parameter) {
                this.address_of(argument);
            } else {
                this.expression(argument, apart(this.shader, argument));
            }
        });
        self.put(")");
    }

    fn length(&mut self, array: NodeId, context: Precedence) {
        let shader = self.shader;
        match shader.types.element(shader.ty(array)).map(|(_, length)| length) {
            Some(Length::Specialized(length, _)) => self.operand_as(length, Type::INT, context),
            Some(Length::Fixed(length)) => self.number(length),
            _ if shader.symbol(array).is_some() => {
                self.refuse(shader.span(array), "way to ask for the length of a binding array");
            }
            _ => {
                self.put("i32(arrayLength(");
                self.address_of(array);
                self.put("))");
            }
        }
    }
}
