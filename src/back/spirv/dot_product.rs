//! `GL_EXT_integer_dot_product`.

use spirv::{Capability, Op as Opcode, PackedVectorFormat};

use super::Emitter;
use super::builtin::Call;
use super::module::Id;
use super::operator::is_unsigned;
use crate::tree::{Builtin, Scalar, Type};

/// The capability for operands of `ty`. A scalar holds four packed bytes.
fn input_capability(ty: Type) -> Capability {
    match (ty.rows(), ty.scalar().map(Scalar::bits)) {
        (1, _) => Capability::DotProductInput4x8BitPacked,
        (4, Some(8)) => Capability::DotProductInput4x8Bit,
        _ => Capability::DotProductInputAll,
    }
}

impl Emitter<'_> {
    /// Writes `call` if it is a dot product of integers.
    pub(super) fn integer_dot_product(&mut self, call: &Call) -> Option<Id> {
        use Builtin::{DotAccSatEXT, DotEXT, DotPacked4x8AccSatEXT, DotPacked4x8EXT};
        let (DotEXT | DotAccSatEXT | DotPacked4x8EXT | DotPacked4x8AccSatEXT) = call.function
        else {
            return None;
        };
        let &[mut a, mut b, ref accumulator @ ..] = call.values() else { return None };
        // Where only one operand is signed, SPIR-V has that first.
        if is_unsigned(a.ty) && !is_unsigned(b.ty) {
            (a, b) = (b, a);
        }
        let (plain, accumulating) = match (is_unsigned(a.ty), is_unsigned(b.ty)) {
            (true, _) => (Opcode::UDot, Opcode::UDotAccSat),
            (false, true) => (Opcode::SUDot, Opcode::SUDotAccSat),
            (false, false) => (Opcode::SDot, Opcode::SDotAccSat),
        };
        self.module.require(Capability::DotProduct);
        self.module.require(input_capability(a.ty));

        let mut operands = vec![a.id, b.id];
        operands.extend(accumulator.first().map(|value| value.id));
        if a.ty.is_scalar() {
            operands.push(PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
        }
        let opcode = if accumulator.is_empty() { plain } else { accumulating };
        Some(self.emit(opcode, call.result, &operands))
    }
}
