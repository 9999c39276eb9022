//! Operators on values that have been evaluated.

use spirv::{Decoration, Op as Opcode};

use super::lvalue::reference_alignment;
use super::module::Id;
use super::variable::is_relaxed;
use super::{Emitter, Typed};
use crate::dialect::Api;
use crate::interface::Rules;
use crate::tree::{BinaryOp, NodeId, Op, Precision, PrecisionRule, Scalar, Type};

/// How the instructions of the current operation are decorated.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ResultDecorations {
    relaxed_precision: bool,
    no_contraction: bool,
}

/// The alternative that suits the components of `ty`.
#[inline]
pub(super) fn by_scalar<T>(ty: Type, float: T, signed: T, unsigned: T) -> T {
    match ty.component() {
        Some(scalar) if scalar.is_float() => float,
        Some(scalar) if scalar.is_signed() => signed,
        _ => unsigned,
    }
}

/// The instruction that applies `op` to each component of `ty`.
pub(super) fn binary_opcode(op: BinaryOp, ty: Type) -> Opcode {
    use Opcode::*;
    let choose = |float, signed, unsigned| by_scalar(ty, float, signed, unsigned);
    match op {
        BinaryOp::Add => choose(FAdd, IAdd, IAdd),
        BinaryOp::Subtract => choose(FSub, ISub, ISub),
        BinaryOp::Multiply => choose(FMul, IMul, IMul),
        BinaryOp::Divide => choose(FDiv, SDiv, UDiv),
        BinaryOp::Remainder => choose(FMod, SRem, UMod),
        BinaryOp::ShiftLeft => ShiftLeftLogical,
        BinaryOp::ShiftRight if is_unsigned(ty) => ShiftRightLogical,
        BinaryOp::ShiftRight => ShiftRightArithmetic,
        BinaryOp::Less => choose(FOrdLessThan, SLessThan, ULessThan),
        BinaryOp::Greater => choose(FOrdGreaterThan, SGreaterThan, UGreaterThan),
        BinaryOp::LessEqual => choose(FOrdLessThanEqual, SLessThanEqual, ULessThanEqual),
        BinaryOp::GreaterEqual => {
            choose(FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual)
        }
        BinaryOp::Equal if ty.stand_in().is_bool() => LogicalEqual,
        BinaryOp::Equal => choose(FOrdEqual, IEqual, IEqual),
        BinaryOp::NotEqual if ty.stand_in().is_bool() => LogicalNotEqual,
        BinaryOp::NotEqual => choose(FUnordNotEqual, INotEqual, INotEqual),
        BinaryOp::BitAnd => BitwiseAnd,
        BinaryOp::BitXor => BitwiseXor,
        BinaryOp::BitOr => BitwiseOr,
        BinaryOp::And => LogicalAnd,
        BinaryOp::Xor => LogicalNotEqual,
        BinaryOp::Or => LogicalOr,
    }
}

pub(super) fn is_unsigned(ty: Type) -> bool {
    ty.component().is_some_and(|scalar| scalar.is_unsigned())
}

/// Whether a driver might fuse or reorder the instruction, unless it has `NoContraction`.
fn can_contract(opcode: Opcode) -> bool {
    let arithmetic = Opcode::FNegate as u32..=Opcode::Dot as u32;
    arithmetic.contains(&(opcode as u32)) || opcode == Opcode::ExtInst
}

impl Emitter<'_> {
    /// Says that what is [computed](Self::compute) next belongs to `node`, and gets its
    /// decorations. The operands of `node` must have been evaluated.
    pub(super) fn begin_operation(&mut self, node: NodeId) {
        // Only in ESSL does every variable have a precision, so only there does that of an
        // operation follow from its operands.
        let relaxed_precision = is_relaxed(self.shader.precision(node))
            && self.shader.dialect.version.is_es()
            && !self.workarounds.full_precision
            && self.has_relaxed_operands(node);
        let no_contraction = self.tables.precise.contains(node);
        self.result_decorations = ResultDecorations { relaxed_precision, no_contraction };
    }

    /// A relaxed instruction may truncate its operands. A low precision of the result alone does
    /// not allow that.
    fn has_relaxed_operands(&self, node: NodeId) -> bool {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Builtin(overload), _) => matches!(overload.precision(), PrecisionRule::Leading(_)),
            (Op::Assign(_), &[_, value]) => self.shader.precision(value) != Precision::High,
            _ => true,
        }
    }

    /// Like [`emit`](Self::emit), with the decorations of the current operation.
    pub(super) fn compute(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> Id {
        let id = self.emit(opcode, ty, operands);
        self.decorate_result(id, opcode, ty);
        id
    }

    #[inline]
    pub(super) fn decorate_result(&mut self, id: Id, opcode: Opcode, ty: Type) {
        let ResultDecorations { relaxed_precision, no_contraction } = self.result_decorations;
        if relaxed_precision && ty.takes_precision() && !self.is_specializing {
            self.module.decorate(id, Decoration::RelaxedPrecision, &[]);
        }
        if no_contraction && ty.stand_in().is_float() && can_contract(opcode) {
            self.module.decorate(id, Decoration::NoContraction, &[]);
        }
    }

    /// `left op right`, which is of type `ty`. Both have been evaluated, so nothing short-circuits.
    pub(super) fn apply_operator(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Typed,
        right: Typed,
    ) -> Id {
        if op.is_equality() {
            return self.compare(op, left.ty, left.id, right.id);
        }
        if (!ty.is_numeric() || left.ty.is_reference())
            && let Some(id) = self.apply_rare_operator(op, ty, left, right)
        {
            return id;
        }
        if op == BinaryOp::Multiply && ty.stand_in().is_float() {
            // SPIR-V has the scalar on the right.
            return if left.ty.is_scalar() {
                self.multiply_floats(ty, right, left)
            } else {
                self.multiply_floats(ty, left, right)
            };
        }
        let opcode = match binary_opcode(op, left.ty) {
            // `%` is undefined for a negative operand, but shaders for Vulkan have only ever been
            // compiled to `OpSMod`, and may rely on it.
            Opcode::SRem if self.shader.dialect.api == Api::Vulkan => Opcode::SMod,
            opcode => opcode,
        };
        self.componentwise(opcode, ty, left, Some(right))
    }

    /// Writes what only cooperative matrices and buffer references have.
    #[cold]
    fn apply_rare_operator(
        &mut self,
        op: BinaryOp,
        ty: Type,
        mut left: Typed,
        mut right: Typed,
    ) -> Option<Id> {
        if left.ty.is_scalar() {
            (left, right) = (right, left);
        }
        if ty.is_cooperative_matrix() && right.ty.is_scalar() {
            return Some(self.compute(Opcode::MatrixTimesScalar, ty, &[left.id, right.id]));
        }
        // A reference counts in blocks, each padded to its alignment.
        let block = left.ty.struct_id()?;
        let rules = Rules::of_referent(self.shader, block)?;
        let end = self.layouts.members(block, rules).iter().map(|it| it.end()).max()?;
        let size = u64::from(end).next_multiple_of(reference_alignment(self.shader, block).into());
        let (signed, unsigned) = (Type::of(Scalar::Int64), Type::of(Scalar::Uint64));
        let size = self.number(signed, size as i64);
        let address = self.cast_address(left, unsigned);
        if right.ty.is_reference() {
            let other = self.cast_address(right, unsigned);
            let distance = self.emit(Opcode::ISub, signed, &[address, other]);
            return Some(self.emit(Opcode::SDiv, signed, &[distance, size]));
        }
        let count = self.convert(right, Scalar::Int64);
        let distance = self.emit(Opcode::IMul, signed, &[count, size]);
        let id = self.emit(binary_opcode(op, unsigned), unsigned, &[address, distance]);
        Some(self.cast_address(Typed { id, ty: unsigned }, ty))
    }

    fn multiply_floats(&mut self, ty: Type, left: Typed, right: Typed) -> Id {
        let opcode = match (left.ty.is_matrix(), right.ty.is_matrix()) {
            (true, true) => Opcode::MatrixTimesMatrix,
            (true, false) if right.ty.is_scalar() => Opcode::MatrixTimesScalar,
            (true, false) => Opcode::MatrixTimesVector,
            (false, true) => Opcode::VectorTimesMatrix,
            (false, false) if left.ty != right.ty => Opcode::VectorTimesScalar,
            (false, false) => Opcode::FMul,
        };
        self.compute(opcode, ty, &[left.id, right.id])
    }

    /// Applies `opcode` to each component of one or two operands. A scalar operand stands for all
    /// components, and a matrix goes column by column.
    pub(super) fn componentwise(
        &mut self,
        opcode: Opcode,
        ty: Type,
        mut first: Typed,
        mut second: Option<Typed>,
    ) -> Id {
        first.id = self.splat_like(first, ty);
        if let Some(second) = &mut second {
            second.id = self.splat_like(*second, ty);
        }
        if !ty.is_matrix() {
            return self.compute_one_or_two(opcode, ty, first.id, second.map(|second| second.id));
        }
        let start = self.stack_top();
        for column in 0..ty.columns() {
            let first = self.column_or_whole(first, column);
            let second = second.map(|second| self.column_or_whole(second, column));
            let result = self.compute_one_or_two(opcode, ty.column(), first, second);
            self.push(result);
        }
        self.composite(ty, start)
    }

    fn compute_one_or_two(
        &mut self,
        opcode: Opcode,
        ty: Type,
        first: Id,
        second: Option<Id>,
    ) -> Id {
        match second {
            Some(second) => self.compute(opcode, ty, &[first, second]),
            None => self.compute(opcode, ty, &[first]),
        }
    }

    fn column_or_whole(&mut self, value: Typed, column: u32) -> Id {
        if value.ty.is_matrix() {
            self.extract(value.id, value.ty.column(), column)
        } else {
            value.id
        }
    }

    /// Makes a vector as long as `shape`, or as its columns, from a scalar.
    #[inline]
    pub(super) fn splat_like(&mut self, value: Typed, shape: Type) -> Id {
        match value.ty.scalar() {
            Some(scalar) if shape.is_long_vector() => {
                self.splat_long(value.id, shape.with_scalar(scalar))
            }
            _ => self.splat(value, shape.rows()),
        }
    }

    /// Makes a vector of `size` from a scalar. Any other value stays as it is.
    pub(super) fn splat(&mut self, value: Typed, size: u32) -> Id {
        if size == 1 || !value.ty.is_scalar() {
            return value.id;
        }
        let start = self.stack_top();
        for _ in 0..size {
            self.push(value.id);
        }
        self.composite(value.ty.resized(size), start)
    }

    /// Makes a value of `ty` from the parts on the stack from `start` on, and drops them.
    pub(super) fn composite(&mut self, ty: Type, start: usize) -> Id {
        let type_id = self.ty(ty);
        let parts = &self.tables.stack[start..];
        // A constant vector cannot be made of smaller vectors.
        let has_vector_parts = ty.is_vector() && parts.len() != ty.rows() as usize;
        let id = if !has_vector_parts && parts.iter().all(|&part| self.module.is_constant(part)) {
            self.module.constant(Opcode::ConstantComposite, type_id, parts)
        } else if self.is_specializing {
            self.module.global(Opcode::SpecConstantComposite, type_id, parts)
        } else {
            self.module.value(Opcode::CompositeConstruct, type_id, parts)
        };
        self.pop_from(start);
        id
    }
}
