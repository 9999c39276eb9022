//! The built-in functions of numbers alone (GLSL 4.60, 8.1 to 8.8 and 8.14).

use spirv::{Capability, GlslStd450Op as Glsl, Op as Opcode, StorageClass};

use super::builtin::Call;
use super::module::{Id, Import, NO_ID};
use super::operator::{binary_opcode, by_scalar, is_unsigned};
use super::{Emitter, Typed};
use crate::tree::{BinaryOp, Builtin, Scalar, Type};

/// `bitfieldInsert` has the most.
const MAX_OPERANDS: usize = 4;

/// The instruction of `GLSL.std.450` for `function`, whose first argument is of type `ty`.
fn extended_instruction(function: Builtin, ty: Type) -> Option<Glsl> {
    use Builtin::*;
    Some(match function {
        Abs => by_scalar(ty, Glsl::FAbs, Glsl::SAbs, Glsl::SAbs),
        Sign => by_scalar(ty, Glsl::FSign, Glsl::SSign, Glsl::SSign),
        Min => by_scalar(ty, Glsl::FMin, Glsl::SMin, Glsl::UMin),
        Max => by_scalar(ty, Glsl::FMax, Glsl::SMax, Glsl::UMax),
        Clamp => by_scalar(ty, Glsl::FClamp, Glsl::SClamp, Glsl::UClamp),
        Mix => Glsl::FMix,
        Step => Glsl::Step,
        Smoothstep => Glsl::SmoothStep,
        Radians => Glsl::Radians,
        Degrees => Glsl::Degrees,
        Sin => Glsl::Sin,
        Cos => Glsl::Cos,
        Tan => Glsl::Tan,
        Asin => Glsl::Asin,
        Acos => Glsl::Acos,
        Atan => Glsl::Atan,
        Sinh => Glsl::Sinh,
        Cosh => Glsl::Cosh,
        Tanh => Glsl::Tanh,
        Asinh => Glsl::Asinh,
        Acosh => Glsl::Acosh,
        Atanh => Glsl::Atanh,
        Pow => Glsl::Pow,
        Exp => Glsl::Exp,
        Log => Glsl::Log,
        Exp2 => Glsl::Exp2,
        Log2 => Glsl::Log2,
        Sqrt => Glsl::Sqrt,
        Inversesqrt => Glsl::InverseSqrt,
        Floor => Glsl::Floor,
        Ceil => Glsl::Ceil,
        Fract => Glsl::Fract,
        Trunc => Glsl::Trunc,
        Round => Glsl::Round,
        RoundEven => Glsl::RoundEven,
        Fma => Glsl::Fma,
        Ldexp => Glsl::Ldexp,
        Length => Glsl::Length,
        Distance => Glsl::Distance,
        Cross => Glsl::Cross,
        Normalize => Glsl::Normalize,
        Faceforward => Glsl::FaceForward,
        Reflect => Glsl::Reflect,
        Refract => Glsl::Refract,
        Inverse => Glsl::MatrixInverse,
        Determinant => Glsl::Determinant,
        PackUnorm2x16 => Glsl::PackUnorm2x16,
        UnpackUnorm2x16 => Glsl::UnpackUnorm2x16,
        PackSnorm2x16 => Glsl::PackSnorm2x16,
        UnpackSnorm2x16 => Glsl::UnpackSnorm2x16,
        PackHalf2x16 => Glsl::PackHalf2x16,
        UnpackHalf2x16 => Glsl::UnpackHalf2x16,
        PackUnorm4x8 => Glsl::PackUnorm4x8,
        UnpackUnorm4x8 => Glsl::UnpackUnorm4x8,
        PackSnorm4x8 => Glsl::PackSnorm4x8,
        UnpackSnorm4x8 => Glsl::UnpackSnorm4x8,
        PackDouble2x32 => Glsl::PackDouble2x32,
        UnpackDouble2x32 => Glsl::UnpackDouble2x32,
        FindLSB => Glsl::FindILsb,
        FindMSB if is_unsigned(ty) => Glsl::FindUMsb,
        FindMSB => Glsl::FindSMsb,
        _ => return None,
    })
}

/// Whether GLSL accepts a scalar for one of its vector arguments. SPIR-V does not.
fn mixes_scalars_and_vectors(function: Builtin) -> bool {
    use Builtin::*;
    matches!(function, Min | Max | Clamp | Mix | Step | Smoothstep)
}

/// The core instruction for `function`, whose first argument is of type `ty`.
fn core_instruction(function: Builtin, ty: Type) -> Option<Opcode> {
    use Builtin::*;
    Some(match function {
        Isnan => Opcode::IsNan,
        Isinf => Opcode::IsInf,
        Dot if ty.is_scalar() => Opcode::FMul,
        Dot => Opcode::Dot,
        OuterProduct => Opcode::OuterProduct,
        Transpose => Opcode::Transpose,
        Any => Opcode::Any,
        All => Opcode::All,
        Not => Opcode::LogicalNot,
        BitfieldExtract if is_unsigned(ty) => Opcode::BitFieldUExtract,
        BitfieldExtract => Opcode::BitFieldSExtract,
        BitfieldInsert => Opcode::BitFieldInsert,
        BitfieldReverse => Opcode::BitReverse,
        BitCount => Opcode::BitCount,
        SparseTexelsResidentARB => Opcode::ImageSparseTexelsResident,
        _ => return derivative_instruction(function),
    })
}

fn derivative_instruction(function: Builtin) -> Option<Opcode> {
    Some(match function {
        Builtin::DFdx => Opcode::DPdx,
        Builtin::DFdy => Opcode::DPdy,
        Builtin::Fwidth => Opcode::Fwidth,
        Builtin::DFdxFine => Opcode::DPdxFine,
        Builtin::DFdyFine => Opcode::DPdyFine,
        Builtin::FwidthFine => Opcode::FwidthFine,
        Builtin::DFdxCoarse => Opcode::DPdxCoarse,
        Builtin::DFdyCoarse => Opcode::DPdyCoarse,
        Builtin::FwidthCoarse => Opcode::FwidthCoarse,
        _ => return None,
    })
}

fn capability(function: Builtin) -> Option<Capability> {
    use Builtin::*;
    match function {
        DFdxFine | DFdyFine | FwidthFine | DFdxCoarse | DFdyCoarse | FwidthCoarse => {
            Some(Capability::DerivativeControl)
        }
        SparseTexelsResidentARB => Some(Capability::SparseResidency),
        _ => None,
    }
}

/// The operator that `function` applies to each component.
fn componentwise_operator(function: Builtin) -> Option<BinaryOp> {
    Some(match function {
        Builtin::Mod => BinaryOp::Remainder,
        Builtin::MatrixCompMult => BinaryOp::Multiply,
        Builtin::LessThan => BinaryOp::Less,
        Builtin::LessThanEqual => BinaryOp::LessEqual,
        Builtin::GreaterThan => BinaryOp::Greater,
        Builtin::GreaterThanEqual => BinaryOp::GreaterEqual,
        Builtin::Equal => BinaryOp::Equal,
        Builtin::NotEqual => BinaryOp::NotEqual,
        _ => return None,
    })
}

impl Emitter<'_> {
    /// Writes `call` if it is a function of numbers.
    pub(super) fn math_function(&mut self, call: &Call) -> Option<Id> {
        use Builtin::*;
        let ty = call.result;
        Some(match (call.function, call.values()) {
            (Atan, [y, x]) => self.extended(Glsl::Atan2, ty, &[y.id, x.id]),
            (Mix, [if_false, if_true, condition]) if condition.ty.stand_in().is_bool() => {
                self.compute(Opcode::Select, ty, &[condition.id, if_true.id, if_false.id])
            }
            (BitCount | FindLSB | FindMSB, &[value]) if ty.component() == Some(Scalar::Int64) => {
                self.scan_64_bits(call.function, value, ty)
            }
            (Modf | Frexp | UaddCarry | UsubBorrow | UmulExtended | ImulExtended, _) => {
                self.two_results(call)
            }
            (InterpolateAtCentroid, _) => self.interpolate(Glsl::InterpolateAtCentroid, call),
            (InterpolateAtSample, _) => self.interpolate(Glsl::InterpolateAtSample, call),
            (InterpolateAtOffset, _) => self.interpolate(Glsl::InterpolateAtOffset, call),
            // GLSL 4.40, 8.14, defines them to return 0.
            (Noise1 | Noise2 | Noise3 | Noise4, _) => self.number(ty, 0),
            (function, &[value])
                if ty.component() == Some(Scalar::Float16)
                    && derivative_instruction(function).is_some() =>
            {
                self.derivative_of_half(function, value)
            }
            (function, arguments) => return self.single_instruction(function, ty, arguments),
        })
    }

    /// Writes a call of `function`, if SPIR-V has an instruction for it. The result is a `ty`.
    fn single_instruction(&mut self, function: Builtin, ty: Type, values: &[Typed]) -> Option<Id> {
        let first_type = values.first().map_or(ty, |value| value.ty);
        let mut buffer = [NO_ID; MAX_OPERANDS];
        let operands = buffer.get_mut(..values.len())?;
        let needs_splats = mixes_scalars_and_vectors(function);
        for (operand, &value) in operands.iter_mut().zip(values) {
            *operand = if needs_splats { self.splat_like(value, ty) } else { value.id };
        }

        if let Some(instruction) = extended_instruction(function, first_type) {
            let instruction = match instruction {
                Glsl::FMin if self.workarounds.nan_clamp => Glsl::NMin,
                Glsl::FMax if self.workarounds.nan_clamp => Glsl::NMax,
                Glsl::FClamp if self.workarounds.nan_clamp => Glsl::NClamp,
                other => other,
            };
            return Some(self.extended(instruction, ty, operands));
        }
        if let Some(op) = componentwise_operator(function) {
            let opcode = binary_opcode(op, first_type);
            return Some(self.componentwise(opcode, ty, values[0], Some(values[1])));
        }
        let opcode = core_instruction(function, first_type)?;
        if let Some(capability) = capability(function) {
            self.module.require(capability);
        }
        Some(self.compute(opcode, ty, operands))
    }

    fn extended(&mut self, instruction: Glsl, ty: Type, operands: &[Id]) -> Id {
        let type_id = self.ty(ty);
        let result = self.module.extended(Import::Glsl, instruction as u32, type_id, operands);
        self.decorate_result(result, Opcode::ExtInst, ty);
        result
    }

    /// SPIR-V has derivatives only of 32-bit numbers.
    fn derivative_of_half(&mut self, function: Builtin, value: Typed) -> Id {
        let wide = self.converted(value, Scalar::Float);
        let id = self.single_instruction(function, wide.ty, &[wide]).unwrap_or(NO_ID);
        self.convert(Typed { id, ty: wide.ty }, Scalar::Float16)
    }

    /// Vulkan counts and finds bits only in 32-bit numbers, so each half is scanned on its own.
    fn scan_64_bits(&mut self, function: Builtin, mut value: Typed, result: Type) -> Id {
        let ty = result.with_scalar(Scalar::Int);
        let half_width = Typed { id: self.number(ty, 32), ty };
        if function == Builtin::FindMSB && !is_unsigned(value.ty) {
            // In a negative number, the highest bit that is clear counts.
            let sign_position = self.number(ty, 63);
            let sign = self.emit(Opcode::ShiftRightArithmetic, result, &[value.id, sign_position]);
            value.id = self.emit(Opcode::BitwiseXor, result, &[value.id, sign]);
        }
        let shifted = self.apply_operator(BinaryOp::ShiftRight, value.ty, value, half_width);
        let low = self.scan_low_half(function, value, ty);
        let high = self.scan_low_half(function, Typed { id: shifted, ty: value.ty }, ty);

        let id = if function == Builtin::BitCount {
            self.emit(Opcode::IAdd, ty, &[low, high])
        } else {
            // This adds 32 to a position, and leaves the -1 for "none" as it is.
            let high = self.emit(Opcode::BitwiseOr, ty, &[high, half_width.id]);
            let choose = if function == Builtin::FindLSB { Glsl::UMin } else { Glsl::SMax };
            self.extended(choose, ty, &[low, high])
        };
        self.convert(Typed { id, ty }, Scalar::Int64)
    }

    fn scan_low_half(&mut self, function: Builtin, value: Typed, result: Type) -> Id {
        let half = self.converted(value, Scalar::Uint);
        self.single_instruction(function, result, &[half]).unwrap_or(NO_ID)
    }

    /// The type of an instruction that has two results.
    pub(super) fn pair_type(&mut self, first: Type, second: Type) -> Id {
        let members = [self.ty(first), self.ty(second)];
        let id_if_new = self.module.next_id();
        let id = self.module.shared_type(Opcode::TypeStruct, &members);
        // Reflection tools list every struct, so this has the name that glslang gives it.
        if id == id_if_new {
            self.module.name(id, "ResType");
        }
        id
    }

    /// Writes a function whose instruction has two results. The second goes to the first `out`
    /// argument. The first is returned, or goes to the second `out` argument.
    fn two_results(&mut self, call: &Call) -> Id {
        let first_type = call.values()[0].ty;
        let second_type = match call.function {
            Builtin::Frexp => first_type.with_scalar(Scalar::Int),
            _ => first_type,
        };
        let ty = self.pair_type(first_type, second_type);
        let operands = &call.ids_by_position()[..call.values().len()];
        let module = &mut *self.module;
        let pair = match call.function {
            Builtin::Modf => module.extended(Import::Glsl, Glsl::ModfStruct as u32, ty, operands),
            Builtin::Frexp => module.extended(Import::Glsl, Glsl::FrexpStruct as u32, ty, operands),
            Builtin::UaddCarry => module.value(Opcode::IAddCarry, ty, operands),
            Builtin::UsubBorrow => module.value(Opcode::ISubBorrow, ty, operands),
            Builtin::UmulExtended => module.value(Opcode::UMulExtended, ty, operands),
            _ => module.value(Opcode::SMulExtended, ty, operands),
        };
        let second = self.extract(pair, second_type, 1);
        let first = self.extract(pair, first_type, 0);
        let declared = call.overload.parameters()[call.values().len()].ty;
        let second = self.convert(
            Typed { id: second, ty: second_type },
            declared.component().unwrap_or(Scalar::Int),
        );
        self.store(call.lvalue(), second);
        if let Some(target) = &call.second_lvalue {
            self.store(target, first);
        }
        first
    }

    fn interpolate(&mut self, instruction: Glsl, call: &Call) -> Id {
        self.module.require(Capability::InterpolationFunction);
        let input = call.lvalue();
        if input.class != StorageClass::Input {
            return self.reject(self.shader.span(call.node), "only an input can be interpolated");
        }
        if input.ty.scalar() == Some(Scalar::Float16) {
            self.module.require_extension("SPV_AMD_gpu_shader_half_float");
        }
        let id = match call.values() {
            [position] => self.extended(instruction, input.ty, &[input.pointer, position.id]),
            _ => self.extended(instruction, input.ty, &[input.pointer]),
        };
        match input.swizzle {
            Some(swizzle) => self.swizzle(Typed { id, ty: input.ty }, swizzle),
            None => id,
        }
    }
}
