//! Constructors and conversions (GLSL 4.60, 5.4).

use spirv::Op as Opcode;

use super::module::Id;
use super::operator::binary_opcode;
use super::{Emitter, Typed};
use crate::tree::{BinaryOp, ConstructorKind, NodeId, Scalar, Type, Value, evaluate};

impl Emitter<'_> {
    pub(super) fn construct(&mut self, node: NodeId) -> Id {
        let shader = self.shader;
        let ty = shader.ty(node);
        if ty.is_opaque() {
            let message =
                "SPIR-V can make this only in the call of a built-in function that uses it";
            return self.reject(shader.span(node), message);
        }
        let arguments = shader.children(node);
        if arguments.is_empty() {
            return self.null(ty);
        }
        let start = self.push_values(arguments);
        self.begin_operation(node);
        if ty.is_array() || ty.is_struct() {
            return self.composite(ty, start);
        }

        let first = Typed { id: self.tables.stack[start], ty: shader.ty(arguments[0]) };
        let has_long = |this: &Self| {
            ty.is_long_vector() || arguments.iter().any(|&it| this.shader.ty(it).is_long_vector())
        };
        let id = match ty.scalar() {
            None if ty.is_cooperative_matrix() => self.construct_matrix(ty, first),
            _ if has_long(self) => self.construct_long(ty, arguments, start),
            Some(scalar) if !first.ty.is_reference() => {
                match ConstructorKind::of(ty, first.ty, arguments.len()) {
                    ConstructorKind::Splat => {
                        let value = self.converted(first, scalar);
                        self.splat(value, ty.rows())
                    }
                    ConstructorKind::Diagonal => self.diagonal(first, ty, scalar),
                    ConstructorKind::ResizeMatrix => self.resize_matrix(first, ty, scalar),
                    ConstructorKind::Concatenate => self.concatenate(arguments, start, ty, scalar),
                }
            }
            _ => self.cast_address(first, ty),
        };
        self.pop_from(start);
        id
    }

    /// Converts between buffer references, `uint64_t` and `uvec2`.
    pub(super) fn cast_address(&mut self, address: Typed, ty: Type) -> Id {
        if address.ty == ty {
            return address.id;
        }
        let opcode = if address.ty.is_scalar() {
            Opcode::ConvertUToPtr
        } else if ty.is_scalar() {
            Opcode::ConvertPtrToU
        } else {
            Opcode::Bitcast
        };
        self.emit(opcode, ty, &[address.id])
    }

    /// The values of `arguments` are on the stack from `start` on.
    fn concatenate(&mut self, arguments: &[NodeId], start: usize, ty: Type, scalar: Scalar) -> Id {
        let shader = self.shader;
        // SPIR-V accepts vectors as the columns of a matrix. It also accepts them as the parts of a
        // vector, except in a constant.
        let is_column = |&argument: &NodeId| shader.ty(argument).with_scalar(scalar) == ty.column();
        let keeps_vectors =
            arguments.iter().all(is_column) || !ty.is_matrix() && !self.is_specializing;

        let parts = self.stack_top();
        let mut missing = ty.components();
        for (position, &argument) in arguments.iter().enumerate() {
            let value = Typed { id: self.tables.stack[start + position], ty: shader.ty(argument) };
            let count = missing.min(value.ty.components());
            if value.ty.is_scalar() || value.ty.is_vector() && keeps_vectors {
                let used = self.leading_components(value, count);
                let part = self.convert(used, scalar);
                self.push(part);
            } else {
                self.push_scalars(value, count, scalar);
            }
            missing -= count;
        }

        if let &[whole] = &self.tables.stack[parts..] {
            whole
        } else if ty.is_matrix() && !keeps_vectors {
            self.matrix_of_scalars(ty, parts)
        } else {
            self.composite(ty, parts)
        }
    }

    /// Pushes the first `count` components of `value`, each converted to `scalar`.
    pub(super) fn push_scalars(&mut self, value: Typed, count: u32, scalar: Scalar) {
        let ty = value.ty.stand_in().resized(1);
        let rows = value.ty.rows();
        for index in 0..count {
            let id = if value.ty.is_scalar() {
                value.id
            } else if value.ty.is_matrix() {
                self.emit(Opcode::CompositeExtract, ty, &[value.id, index / rows, index % rows])
            } else {
                self.extract(value.id, ty, index)
            };
            let converted = self.convert(Typed { id, ty }, scalar);
            self.push(converted);
        }
    }

    /// Makes a matrix from the scalars on the stack from `start` on, and drops them.
    pub(super) fn matrix_of_scalars(&mut self, ty: Type, start: usize) -> Id {
        let rows = ty.rows() as usize;
        let columns = self.stack_top();
        for first in (start..columns).step_by(rows) {
            let components = self.stack_top();
            self.tables.stack.extend_from_within(first..first + rows);
            let column = self.composite(ty.column(), components);
            self.push(column);
        }
        let matrix = self.composite(ty, columns);
        self.pop_from(start);
        matrix
    }

    /// The first `count` components of a scalar or vector.
    pub(super) fn leading_components(&mut self, value: Typed, count: u32) -> Typed {
        if count >= value.ty.rows() {
            return value;
        }
        let ty = value.ty.resized(count);
        let id = if count == 1 {
            self.extract(value.id, ty, 0)
        } else {
            self.shuffle(ty, value.id, value.id, [0, 1, 2, 3])
        };
        Typed { id, ty }
    }

    fn diagonal(&mut self, value: Typed, ty: Type, scalar: Scalar) -> Id {
        let value = self.converted(value, scalar);
        let zero = self.number(value.ty, 0);
        let start = self.stack_top();
        for column in 0..ty.columns() {
            for row in 0..ty.rows() {
                self.push(if row == column { value.id } else { zero });
            }
        }
        self.matrix_of_scalars(ty, start)
    }

    fn resize_matrix(&mut self, matrix: Typed, ty: Type, scalar: Scalar) -> Id {
        if matrix.ty == ty {
            return matrix.id;
        }
        let start = self.stack_top();
        for column in 0..ty.columns() {
            let id = if column < matrix.ty.columns() {
                self.resize_column(matrix, column, ty.column(), scalar)
            } else {
                self.identity_column(column, ty.column(), scalar)
            };
            self.push(id);
        }
        self.composite(ty, start)
    }

    /// A column of `matrix` as a vector of type `ty`. The identity matrix gives the missing rows.
    fn resize_column(&mut self, matrix: Typed, column: u32, ty: Type, scalar: Scalar) -> Id {
        let given_type = matrix.ty.column();
        let given = Typed { id: self.extract(matrix.id, given_type, column), ty: given_type };
        let kept = self.leading_components(given, ty.rows());
        let kept = self.convert(kept, scalar);
        let given_rows = given_type.rows();
        if given_rows >= ty.rows() {
            return kept;
        }
        let identity = self.identity_column(column, ty, scalar);
        let source = |row| if row < given_rows { row } else { given_rows + row };
        self.shuffle(ty, kept, identity, [source(0), source(1), source(2), source(3)])
    }

    fn identity_column(&mut self, column: u32, ty: Type, scalar: Scalar) -> Id {
        let mut values = [evaluate::convert(Value::Int(0), scalar); 4];
        values[column as usize] = evaluate::convert(Value::Int(1), scalar);
        self.constant(ty, &values[..ty.rows() as usize])
    }

    /// [`convert`](Self::convert), with the new type.
    pub(super) fn converted(&mut self, value: Typed, to: Scalar) -> Typed {
        Typed { id: self.convert(value, to), ty: value.ty.with_scalar(to) }
    }

    /// A scalar or vector with its components converted to `to`.
    pub(super) fn convert(&mut self, value: Typed, to: Scalar) -> Id {
        self.convert_to(value, value.ty.with_scalar(to))
    }

    /// `value` with its components converted to those of `ty`, which has as many.
    #[inline]
    pub(super) fn convert_to(&mut self, value: Typed, ty: Type) -> Id {
        match (value.ty.component(), ty.component()) {
            (Some(from), Some(to)) if from != to => self.convert_between(value, from, to, ty),
            _ => value.id,
        }
    }

    fn convert_between(&mut self, value: Typed, from: Scalar, to: Scalar, ty: Type) -> Id {
        // Such a type has no comparison, and no selection.
        if from.is_storage_float() && to == Scalar::Bool
            || from == Scalar::Bool && to.is_storage_float()
        {
            let wide = self.converted(value, Scalar::Float);
            return self.convert_to(wide, ty);
        }
        if from == Scalar::Bool {
            let one = self.number(ty, 1);
            let zero = self.number(ty, 0);
            return self.compute(Opcode::Select, ty, &[value.id, one, zero]);
        }
        if to == Scalar::Bool {
            let zero = self.number(value.ty, 0);
            return self.emit(binary_opcode(BinaryOp::NotEqual, value.ty), ty, &[value.id, zero]);
        }
        let opcode = match (from.is_float(), to.is_float()) {
            (true, true) => Opcode::FConvert,
            (true, false) if to.is_signed() => Opcode::ConvertFToS,
            (true, false) => Opcode::ConvertFToU,
            (false, true) if from.is_signed() => Opcode::ConvertSToF,
            (false, true) => Opcode::ConvertUToF,
            (false, false) => return self.convert_integer(value, from, to, ty),
        };
        self.compute(opcode, ty, &[value.id])
    }

    fn convert_integer(&mut self, value: Typed, from: Scalar, to: Scalar, ty: Type) -> Id {
        if from.bits() == to.bits() {
            self.change_signedness(value.id, ty)
        } else if from.is_signed()
            || to.is_signed() && to.bits() < from.bits() && !self.is_specializing
        {
            self.compute(Opcode::SConvert, ty, &[value.id])
        } else if to.is_unsigned() {
            self.compute(Opcode::UConvert, ty, &[value.id])
        } else {
            // The result of `OpUConvert` must be unsigned.
            let resized = self.convert_to(value, ty.with_scalar(unsigned_of_width(to.bits())));
            self.change_signedness(resized, ty)
        }
    }

    /// This must keep all bits, so it is never relaxed.
    fn change_signedness(&mut self, value: Id, ty: Type) -> Id {
        if !self.is_specializing {
            return self.emit(Opcode::Bitcast, ty, &[value]);
        }
        // There is no `OpBitcast` of specialisation constants.
        let zero = self.number(ty, 0);
        self.emit(Opcode::IAdd, ty, &[value, zero])
    }
}

fn unsigned_of_width(bits: u32) -> Scalar {
    match bits {
        8 => Scalar::Uint8,
        16 => Scalar::Uint16,
        32 => Scalar::Uint,
        _ => Scalar::Uint64,
    }
}
