//! Constructors and conversions (GLSL 4.60, 5.4).

use spirv::Op as Opcode;

use super::module::Id;
use super::operator::opcode;
use super::{Emitter, Typed};
use crate::tree::{BinaryOp, NodeId, Scalar, Swizzle, Type, Value, evaluate};

impl Emitter<'_> {
    pub(super) fn construct(&mut self, node: NodeId) -> Id {
        let shader = self.shader;
        let start = self.tables.stack.len();
        let ty = shader.ty(node);
        let arguments = shader.children(node);
        if ty.is_opaque() {
            return self.refuse(
                shader.span(node),
                "a combined sampler can be made only in the call that samples it",
            );
        }
        for &argument in arguments {
            let value = self.value(argument);
            self.push(value);
        }
        self.mark_as(node);
        let first = Typed { id: self.tables.stack[start], ty: shader.ty(arguments[0]) };
        let id = match ty.scalar() {
            _ if ty.is_array() || ty.is_struct() => return self.composite(ty, start),
            Some(scalar) if !first.ty.is_reference() => {
                self.construct_numeric(ty, scalar, arguments, start)
            }
            _ => self.cast_address(first, ty),
        };
        self.tables.stack.truncate(start);
        id
    }

    pub(super) fn cast_address(&mut self, address: Typed, ty: Type) -> Id {
        let opcode = match (address.ty.is_scalar(), ty.is_scalar()) {
            _ if address.ty == ty => return address.id,
            (true, _) => Opcode::ConvertUToPtr,
            (_, true) => Opcode::ConvertPtrToU,
            _ => Opcode::Bitcast,
        };
        self.emit(opcode, ty, &[address.id])
    }

    /// The values of `arguments` are on the stack from `start` on.
    fn construct_numeric(
        &mut self,
        ty: Type,
        scalar: Scalar,
        arguments: &[NodeId],
        start: usize,
    ) -> Id {
        let first = Typed { id: self.tables.stack[start], ty: self.shader.ty(arguments[0]) };
        if arguments.len() == 1 && first.ty.is_scalar() {
            let value = Typed { id: self.convert(first, scalar), ty: ty.resized(1) };
            return if ty.is_matrix() {
                self.diagonal(value, ty)
            } else {
                self.widen(value, ty.rows())
            };
        }
        if first.ty.is_matrix() && ty.is_matrix() {
            return self.resize_matrix(first, ty, scalar);
        }
        // SPIR-V takes vectors as the parts of a vector, except in a constant, and as the columns
        // of a matrix.
        let has_columns = arguments
            .iter()
            .all(|&argument| self.shader.ty(argument).with_scalar(scalar) == ty.column());
        let takes_vectors = has_columns || !ty.is_matrix() && !self.is_specializing;
        let parts = self.tables.stack.len();
        let mut wanted = ty.components();
        for (&argument, position) in arguments.iter().zip(start..) {
            let argument = Typed { id: self.tables.stack[position], ty: self.shader.ty(argument) };
            let count = wanted.min(argument.ty.components());
            self.push_components(argument, count, scalar, takes_vectors);
            wanted -= count;
        }
        if let &[whole] = &self.tables.stack[parts..] {
            return whole;
        }
        if takes_vectors || !ty.is_matrix() {
            return self.composite(ty, parts);
        }
        let columns = self.tables.stack.len();
        let rows = ty.rows() as usize;
        for first in (parts..columns).step_by(rows) {
            let start = self.tables.stack.len();
            self.tables.stack.extend_from_within(first..first + rows);
            let column = self.composite(ty.column(), start);
            self.push(column);
        }
        self.composite(ty, columns)
    }

    /// Pushes the first `count` components of `value`, converted to `scalar`.
    fn push_components(&mut self, value: Typed, count: u32, scalar: Scalar, takes_vectors: bool) {
        if value.ty.is_scalar() || value.ty.is_vector() && takes_vectors {
            let leading = self.leading(value, count);
            let converted = self.convert(leading, scalar);
            return self.push(converted);
        }
        let ty = value.ty.resized(1);
        let rows = value.ty.rows();
        for index in 0..count {
            let id = match value.ty.is_matrix() {
                true => {
                    self.emit(Opcode::CompositeExtract, ty, &[value.id, index / rows, index % rows])
                }
                false => self.extract(value.id, ty, index),
            };
            let converted = self.convert(Typed { id, ty }, scalar);
            self.push(converted);
        }
    }

    /// The first `count` components of a scalar or vector.
    pub(super) fn leading(&mut self, value: Typed, count: u32) -> Typed {
        if count >= value.ty.rows() {
            return value;
        }
        Typed {
            id: self.swizzle(value, Swizzle::new(&[0, 1, 2, 3][..count as usize])),
            ty: value.ty.resized(count),
        }
    }

    fn diagonal(&mut self, value: Typed, ty: Type) -> Id {
        let zero = self.number(value.ty, 0);
        let columns = self.tables.stack.len();
        for column in 0..ty.columns() {
            let start = self.tables.stack.len();
            (0..ty.rows()).for_each(|row| self.push(if row == column { value.id } else { zero }));
            let column = self.composite(ty.column(), start);
            self.push(column);
        }
        self.composite(ty, columns)
    }

    /// What `matrix` lacks comes from the identity.
    fn resize_matrix(&mut self, matrix: Typed, ty: Type, scalar: Scalar) -> Id {
        if matrix.ty == ty {
            return matrix.id;
        }
        let start = self.tables.stack.len();
        let rows = matrix.ty.rows();
        for column in 0..ty.columns() {
            let identity = |this: &mut Self| {
                let values =
                    [0, 1, 2, 3].map(|row| evaluate::convert(Value::Bool(row == column), scalar));
                this.constant(ty.column(), &values[..ty.rows() as usize])
            };
            let id = if column < matrix.ty.columns() {
                let given = Typed {
                    id: self.extract(matrix.id, matrix.ty.column(), column),
                    ty: matrix.ty.column(),
                };
                let kept = self.leading(given, ty.rows());
                let kept = self.convert(kept, scalar);
                if rows < ty.rows() {
                    let [x, y, z, w] =
                        [0, 1, 2, 3].map(|row| if row < rows { row } else { rows + row });
                    let operands = [kept, identity(self), x, y, z, w];
                    self.emit(
                        Opcode::VectorShuffle,
                        ty.column(),
                        &operands[..2 + ty.rows() as usize],
                    )
                } else {
                    kept
                }
            } else {
                identity(self)
            };
            self.push(id);
        }
        self.composite(ty, start)
    }

    /// A scalar or vector with its components converted to `to`.
    #[inline]
    pub(super) fn convert(&mut self, value: Typed, to: Scalar) -> Id {
        match value.ty.scalar() {
            Some(from) if from != to => self.convert_other(value, from, to),
            _ => value.id,
        }
    }

    fn convert_other(&mut self, value: Typed, from: Scalar, to: Scalar) -> Id {
        let ty = value.ty.with_scalar(to);
        let opcode = match (from.is_float(), to.is_float()) {
            _ if from == Scalar::Bool => {
                let operands = [value.id, self.number(ty, 1), self.number(ty, 0)];
                return self.compute(Opcode::Select, ty, &operands);
            }
            _ if to == Scalar::Bool => {
                let operands = [value.id, self.number(value.ty, 0)];
                return self.emit(opcode(BinaryOp::NotEqual, value.ty), ty, &operands);
            }
            (true, true) => Opcode::FConvert,
            (true, false) if to.is_signed() => Opcode::ConvertFToS,
            (true, false) => Opcode::ConvertFToU,
            (false, true) if from.is_signed() => Opcode::ConvertSToF,
            (false, true) => Opcode::ConvertUToF,
            // There is no `OpBitcast` of specialisation constants.
            _ if from.bits() == to.bits() && self.is_specializing => {
                let operands = [value.id, self.number(ty, 0)];
                return self.emit(Opcode::IAdd, ty, &operands);
            }
            // It must keep all bits, so it is never relaxed.
            _ if from.bits() == to.bits() => return self.emit(Opcode::Bitcast, ty, &[value.id]),
            _ if from.is_signed() => Opcode::SConvert,
            _ if to.is_unsigned() => Opcode::UConvert,
            // `OpUConvert` gives only unsigned types.
            _ => {
                let unsigned = Scalar::ALL
                    .into_iter()
                    .find(|it| it.is_unsigned() && it.bits() == to.bits())
                    .unwrap_or(to);
                let resized =
                    Typed { id: self.convert(value, unsigned), ty: ty.with_scalar(unsigned) };
                return self.convert(resized, to);
            }
        };
        self.compute(opcode, ty, &[value.id])
    }
}
