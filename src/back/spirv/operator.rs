//! Operators on values that have been evaluated.

use spirv::{Decoration, Op as Opcode};

use super::module::Id;
use super::variable::is_relaxed;
use super::{Emitter, Typed};
use crate::dialect::Api;
use crate::tree::{BinaryOp, NodeId, Op, Precision, PrecisionRule, Type};

/// How the instructions of the operation under way are decorated.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    is_relaxed: bool,
    is_precise: bool,
}

/// The one of `[floating-point, signed, unsigned, bool]` that suits `ty`. The last that is given
/// stands for the rest.
#[inline]
pub(super) fn pick<T: Copy>(choices: &[T], ty: Type) -> T {
    let position = match ty.scalar() {
        Some(scalar) if scalar.is_float() => 0,
        Some(scalar) if scalar.is_signed() => 1,
        Some(scalar) if scalar.is_unsigned() => 2,
        _ => 3,
    };
    choices[position.min(choices.len() - 1)]
}

/// The instruction that does `op` to each component of `ty`.
pub(super) fn opcode(op: BinaryOp, ty: Type) -> Opcode {
    use Opcode::*;
    let choices: &[Opcode] = match op {
        BinaryOp::Add => &[FAdd, IAdd],
        BinaryOp::Subtract => &[FSub, ISub],
        BinaryOp::Multiply => &[FMul, IMul],
        BinaryOp::Divide => &[FDiv, SDiv, UDiv],
        BinaryOp::Remainder => &[FMod, SRem, UMod],
        BinaryOp::ShiftLeft => &[ShiftLeftLogical],
        BinaryOp::ShiftRight => &[ShiftRightArithmetic, ShiftRightArithmetic, ShiftRightLogical],
        BinaryOp::Less => &[FOrdLessThan, SLessThan, ULessThan],
        BinaryOp::Greater => &[FOrdGreaterThan, SGreaterThan, UGreaterThan],
        BinaryOp::LessEqual => &[FOrdLessThanEqual, SLessThanEqual, ULessThanEqual],
        BinaryOp::GreaterEqual => &[FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual],
        BinaryOp::Equal => &[FOrdEqual, IEqual, IEqual, LogicalEqual],
        BinaryOp::NotEqual => &[FUnordNotEqual, INotEqual, INotEqual, LogicalNotEqual],
        BinaryOp::BitAnd => &[BitwiseAnd],
        BinaryOp::BitXor => &[BitwiseXor],
        BinaryOp::BitOr => &[BitwiseOr],
        BinaryOp::And => &[LogicalAnd],
        BinaryOp::Xor => &[LogicalNotEqual],
        BinaryOp::Or => &[LogicalOr],
    };
    pick(choices, ty)
}

impl Emitter<'_> {
    /// Makes what is [computed](Self::compute) next a part of `node`, whose operands have been
    /// evaluated.
    #[inline]
    pub(super) fn mark_as(&mut self, node: NodeId) {
        // Only in ESSL has every variable a precision, so only there does an operation's follow
        // from its operands'.
        let is_relaxed = is_relaxed(self.shader.precision(node))
            && self.shader.dialect.version.is_es()
            && self.has_relaxed_operands(node);
        self.marks = Marks { is_relaxed, is_precise: self.tables.survey.is_precise(node) };
    }

    /// A relaxed instruction may cut its operands short, which the precision of a result alone does
    /// not allow.
    fn has_relaxed_operands(&self, node: NodeId) -> bool {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Builtin(overload), _) => matches!(overload.precision(), PrecisionRule::Leading(_)),
            (Op::Assign(_), &[_, value]) => self.shader.precision(value) != Precision::High,
            _ => true,
        }
    }

    #[inline]
    pub(super) fn compute(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> Id {
        let id = self.emit(opcode, ty, operands);
        self.apply_marks(id, opcode, ty);
        id
    }

    #[inline]
    pub(super) fn apply_marks(&mut self, id: Id, opcode: Opcode, ty: Type) {
        if self.marks.is_relaxed && ty.takes_precision() && !self.is_specializing {
            self.module.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
        let arithmetic = Opcode::FNegate as u32..=Opcode::Dot as u32;
        if self.marks.is_precise
            && ty.is_float()
            && (arithmetic.contains(&(opcode as u32)) || opcode == Opcode::ExtInst)
        {
            self.module.decorate(id, Decoration::NoContraction, &[]);
        }
    }

    /// `left op right`, which is of type `ty`. Both have been evaluated, so nothing short-circuits.
    pub(super) fn operate(&mut self, op: BinaryOp, ty: Type, left: Typed, right: Typed) -> Id {
        if op.is_equality() {
            return self.compare(op, left, right.id);
        }
        if op == BinaryOp::Multiply && ty.is_float() {
            let (left, right) = if left.ty.is_scalar() { (right, left) } else { (left, right) };
            let opcode = match (left.ty.is_matrix(), right.ty.is_matrix()) {
                (true, true) => Opcode::MatrixTimesMatrix,
                (true, false) if right.ty.is_scalar() => Opcode::MatrixTimesScalar,
                (true, false) => Opcode::MatrixTimesVector,
                (false, true) => Opcode::VectorTimesMatrix,
                (false, false) if left.ty != right.ty => Opcode::VectorTimesScalar,
                (false, false) => Opcode::FMul,
            };
            return self.compute(opcode, ty, &[left.id, right.id]);
        }
        let opcode = match opcode(op, left.ty) {
            // With a negative operand `%` is undefined, but Vulkan's shaders have only ever met
            // this instruction.
            Opcode::SRem if self.shader.dialect.api == Api::Vulkan => Opcode::SMod,
            opcode => opcode,
        };
        self.componentwise(opcode, ty, [left, right])
    }

    /// Does `opcode` to each component. A scalar operand stands for all, and a matrix goes column
    /// by column.
    pub(super) fn componentwise<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: [Typed; N],
    ) -> Id {
        let widened = operands.map(|operand| self.widen(operand, ty.rows()));
        if !ty.is_matrix() {
            return self.compute(opcode, ty, &widened);
        }
        let start = self.tables.stack.len();
        for column in 0..ty.columns() {
            let parts: [Id; N] =
                std::array::from_fn(|position| match operands[position].ty.is_matrix() {
                    true => self.extract(widened[position], ty.column(), column),
                    false => widened[position],
                });
            let column = self.compute(opcode, ty.column(), &parts);
            self.push(column);
        }
        self.composite(ty, start)
    }

    /// A scalar as a vector of `size`. Anything else stays as it is.
    #[inline]
    pub(super) fn widen(&mut self, value: Typed, size: u32) -> Id {
        if size == 1 || !value.ty.is_scalar() {
            return value.id;
        }
        let start = self.tables.stack.len();
        (0..size).for_each(|_| self.push(value.id));
        self.composite(value.ty.resized(size), start)
    }

    /// The value of `ty` whose parts are on the stack from `start` on.
    pub(super) fn composite(&mut self, ty: Type, start: usize) -> Id {
        let id = self.ty(ty);
        let parts = &self.tables.stack[start..];
        let is_split = !ty.is_vector() || parts.len() == ty.rows() as usize;
        if is_split && parts.iter().all(|&part| self.module.is_constant(part)) {
            self.with_stack(start, |module, parts| {
                module.constant(Opcode::ConstantComposite, id, parts)
            })
        } else if self.is_specializing {
            self.with_stack(start, |module, parts| {
                module.global(Opcode::SpecConstantComposite, id, parts)
            })
        } else {
            self.emit_stack(Opcode::CompositeConstruct, id, start)
        }
    }
}
