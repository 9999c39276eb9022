//! Calls of built-in functions: their arguments, and the functions of numbers alone.

use spirv::{Capability, GlslStd450Op as Glsl, Op as Opcode};

use super::image::Handle;
use super::module::{Id, Import};
use super::operator::{opcode, pick};
use super::place::Place;
use super::{Emitter, Typed};
use crate::tree::{BinaryOp, Builtin, Direction, NodeId, Overload, Requirement, Scalar, Type};

/// A call whose arguments have been evaluated.
pub(super) struct Call {
    pub function: Builtin,
    pub node: NodeId,
    pub result: Type,
    /// The arguments that are values.
    values: [Typed; 6],
    count: usize,
    /// The arguments that are written, or used where they lie.
    places: [Option<Place>; 2],
    /// The argument that is an image or a sampler.
    pub handle: Handle,
}

impl Call {
    pub fn values(&self) -> &[Typed] {
        &self.values[..self.count]
    }

    pub fn place(&self, position: usize) -> &Place {
        self.places[position].as_ref().expect("the overload has that parameter")
    }

    fn ids(&self) -> ([Id; 6], usize) {
        (self.values.map(|value| value.id), self.count)
    }
}

/// How a function of numbers is written. Lists are for [`pick`].
enum Way {
    /// An instruction of `GLSL.std.450`.
    Extended(&'static [Glsl]),
    /// The same, where a scalar argument stands for a vector.
    Widened(&'static [Glsl]),
    Instruction(&'static [Opcode]),
    /// An instruction that needs a capability.
    Optional(Opcode, Capability),
    /// An operator on each component.
    Operator(BinaryOp),
}

#[rustfmt::skip]
fn way(function: Builtin) -> Option<Way> {
    use {Builtin::*, Capability::DerivativeControl, Way::*};
    Some(match function {
        Radians => Extended(&[Glsl::Radians]), Degrees => Extended(&[Glsl::Degrees]),
        Sin => Extended(&[Glsl::Sin]), Cos => Extended(&[Glsl::Cos]), Tan => Extended(&[Glsl::Tan]),
        Asin => Extended(&[Glsl::Asin]), Acos => Extended(&[Glsl::Acos]), Atan => Extended(&[Glsl::Atan]),
        Sinh => Extended(&[Glsl::Sinh]), Cosh => Extended(&[Glsl::Cosh]), Tanh => Extended(&[Glsl::Tanh]),
        Asinh => Extended(&[Glsl::Asinh]), Acosh => Extended(&[Glsl::Acosh]), Atanh => Extended(&[Glsl::Atanh]),
        Pow => Extended(&[Glsl::Pow]), Exp => Extended(&[Glsl::Exp]), Log => Extended(&[Glsl::Log]),
        Exp2 => Extended(&[Glsl::Exp2]), Log2 => Extended(&[Glsl::Log2]),
        Sqrt => Extended(&[Glsl::Sqrt]), Inversesqrt => Extended(&[Glsl::InverseSqrt]),
        Abs => Extended(&[Glsl::FAbs, Glsl::SAbs]), Sign => Extended(&[Glsl::FSign, Glsl::SSign]),
        Floor => Extended(&[Glsl::Floor]), Ceil => Extended(&[Glsl::Ceil]), Fract => Extended(&[Glsl::Fract]),
        Trunc => Extended(&[Glsl::Trunc]), Round => Extended(&[Glsl::Round]), RoundEven => Extended(&[Glsl::RoundEven]),
        Min => Widened(&[Glsl::FMin, Glsl::SMin, Glsl::UMin]), Max => Widened(&[Glsl::FMax, Glsl::SMax, Glsl::UMax]),
        Clamp => Widened(&[Glsl::FClamp, Glsl::SClamp, Glsl::UClamp]),
        Mix => Widened(&[Glsl::FMix]), Step => Widened(&[Glsl::Step]), Smoothstep => Widened(&[Glsl::SmoothStep]),
        Fma => Extended(&[Glsl::Fma]), Ldexp => Extended(&[Glsl::Ldexp]),
        Mod => Operator(BinaryOp::Remainder), Isnan => Instruction(&[Opcode::IsNan]), Isinf => Instruction(&[Opcode::IsInf]),

        Length => Extended(&[Glsl::Length]), Distance => Extended(&[Glsl::Distance]), Dot => Instruction(&[Opcode::Dot]),
        Cross => Extended(&[Glsl::Cross]), Normalize => Extended(&[Glsl::Normalize]),
        Faceforward => Extended(&[Glsl::FaceForward]),
        Reflect => Extended(&[Glsl::Reflect]), Refract => Extended(&[Glsl::Refract]),
        MatrixCompMult => Operator(BinaryOp::Multiply), OuterProduct => Instruction(&[Opcode::OuterProduct]),
        Transpose => Instruction(&[Opcode::Transpose]),
        Inverse => Extended(&[Glsl::MatrixInverse]), Determinant => Extended(&[Glsl::Determinant]),

        LessThan => Operator(BinaryOp::Less), LessThanEqual => Operator(BinaryOp::LessEqual),
        GreaterThan => Operator(BinaryOp::Greater), GreaterThanEqual => Operator(BinaryOp::GreaterEqual),
        Equal => Operator(BinaryOp::Equal), NotEqual => Operator(BinaryOp::NotEqual),
        Any => Instruction(&[Opcode::Any]), All => Instruction(&[Opcode::All]), Not => Instruction(&[Opcode::LogicalNot]),

        PackUnorm2x16 => Extended(&[Glsl::PackUnorm2x16]), UnpackUnorm2x16 => Extended(&[Glsl::UnpackUnorm2x16]),
        PackSnorm2x16 => Extended(&[Glsl::PackSnorm2x16]), UnpackSnorm2x16 => Extended(&[Glsl::UnpackSnorm2x16]),
        PackHalf2x16 => Extended(&[Glsl::PackHalf2x16]), UnpackHalf2x16 => Extended(&[Glsl::UnpackHalf2x16]),
        PackUnorm4x8 => Extended(&[Glsl::PackUnorm4x8]), UnpackUnorm4x8 => Extended(&[Glsl::UnpackUnorm4x8]),
        PackSnorm4x8 => Extended(&[Glsl::PackSnorm4x8]), UnpackSnorm4x8 => Extended(&[Glsl::UnpackSnorm4x8]),
        PackDouble2x32 => Extended(&[Glsl::PackDouble2x32]), UnpackDouble2x32 => Extended(&[Glsl::UnpackDouble2x32]),
        FloatBitsToInt | FloatBitsToUint | IntBitsToFloat | UintBitsToFloat
        | DoubleBitsToInt64 | DoubleBitsToUint64 | Int64BitsToDouble | Uint64BitsToDouble
        | Float16BitsToInt16 | Float16BitsToUint16 | Int16BitsToFloat16 | Uint16BitsToFloat16
        | PackInt2x32 | PackUint2x32 | UnpackInt2x32 | UnpackUint2x32 | PackFloat2x16 | UnpackFloat2x16
        | PackInt2x16 | PackUint2x16 | PackInt4x16 | PackUint4x16
        | UnpackInt2x16 | UnpackUint2x16 | UnpackInt4x16 | UnpackUint4x16
        | Pack16 | Pack32 | Pack64 | Unpack8 | Unpack16 | Unpack32 => Instruction(&[Opcode::Bitcast]),

        BitfieldExtract => Instruction(&[Opcode::BitFieldSExtract, Opcode::BitFieldSExtract, Opcode::BitFieldUExtract]),
        BitfieldInsert => Instruction(&[Opcode::BitFieldInsert]), BitfieldReverse => Instruction(&[Opcode::BitReverse]),
        BitCount => Instruction(&[Opcode::BitCount]), FindLSB => Extended(&[Glsl::FindILsb]),
        FindMSB => Extended(&[Glsl::FindSMsb, Glsl::FindSMsb, Glsl::FindUMsb]),

        DFdx => Instruction(&[Opcode::DPdx]), DFdy => Instruction(&[Opcode::DPdy]), Fwidth => Instruction(&[Opcode::Fwidth]),
        DFdxFine => Optional(Opcode::DPdxFine, DerivativeControl),
        DFdyFine => Optional(Opcode::DPdyFine, DerivativeControl),
        FwidthFine => Optional(Opcode::FwidthFine, DerivativeControl),
        DFdxCoarse => Optional(Opcode::DPdxCoarse, DerivativeControl),
        DFdyCoarse => Optional(Opcode::DPdyCoarse, DerivativeControl),
        FwidthCoarse => Optional(Opcode::FwidthCoarse, DerivativeControl),
        HelperInvocationEXT => Optional(Opcode::IsHelperInvocationEXT, Capability::DemoteToHelperInvocation),
        SparseTexelsResidentARB => Optional(Opcode::ImageSparseTexelsResident, Capability::SparseResidency),
        _ => return None,
    })
}

impl Emitter<'_> {
    pub(super) fn builtin(&mut self, node: NodeId, overload: Overload) -> Id {
        let shader = self.shader;
        let function = overload.function();
        if function == Builtin::DebugPrintfEXT {
            return self.print(node);
        }
        let values = [Typed { id: 0, ty: Type::VOID }; 6];
        let handle = Handle::NONE;
        let mut call = Call {
            function,
            node,
            result: shader.ty(node),
            values,
            count: 0,
            places: [None; 2],
            handle,
        };
        for (&argument, parameter) in shader.children(node).iter().zip(overload.parameters()) {
            match parameter.requirement {
                Requirement::None
                    if parameter.direction == Direction::In && parameter.ty.is_numeric() =>
                {
                    call.values[call.count] = self.typed(argument);
                    call.count += 1;
                }
                requirement => {
                    self.special_argument(&mut call, argument, requirement, parameter.direction)
                }
            }
        }
        self.mark_as(node);
        self.apply(&call)
    }

    fn special_argument(
        &mut self,
        call: &mut Call,
        argument: NodeId,
        requirement: Requirement,
        direction: Direction,
    ) {
        use Requirement::*;
        let ty = self.shader.ty(argument);
        if direction != Direction::In || matches!(requirement, Memory | Interpolant | ImageAtomic) {
            call.places[usize::from(call.places[0].is_some())] = Some(self.place(argument));
        } else if ty.is_opaque() {
            call.handle = self.handle(argument, false);
        } else {
            let id = match requirement {
                GatherOffset => self.value(argument),
                _ => self.require_constant(argument, "this argument"),
            };
            call.values[call.count] = Typed { id, ty };
            call.count += 1;
        }
    }

    fn apply(&mut self, call: &Call) -> Id {
        use Builtin::*;
        let ty = call.result;
        let [first, second, third, ..] = call.values;
        match call.function {
            Atan if call.count == 2 => self.extended(Glsl::Atan2, ty, &[first.id, second.id]),
            Mix if third.ty.is_bool() => {
                self.compute(Opcode::Select, ty, &[third.id, second.id, first.id])
            }
            Dot if first.ty.is_scalar() => self.compute(Opcode::FMul, ty, &[first.id, second.id]),
            DFdx | DFdy | Fwidth | DFdxFine | DFdyFine | FwidthFine | DFdxCoarse | DFdyCoarse
            | FwidthCoarse
                if ty.scalar() == Some(Scalar::Float16) =>
            {
                self.derivative_of_half(call)
            }
            BitCount | FindLSB | FindMSB if ty.scalar() == Some(Scalar::Int64) => {
                self.scan_64_bits(call.function, first, ty)
            }
            Modf | Frexp | UaddCarry | UsubBorrow | UmulExtended | ImulExtended => self.pair(call),
            InterpolateAtCentroid => self.interpolate(Glsl::InterpolateAtCentroid, call),
            InterpolateAtSample => self.interpolate(Glsl::InterpolateAtSample, call),
            InterpolateAtOffset => self.interpolate(Glsl::InterpolateAtOffset, call),
            // GLSL 4.40, 8.14, defines them so.
            Noise1 | Noise2 | Noise3 | Noise4 => self.number(ty, 0),
            function => (self.by_table(function, ty, call.values()))
                .or_else(|| self.texture_function(call))
                .or_else(|| self.image_function(call))
                .or_else(|| self.synchronize(call))
                .unwrap_or_else(|| {
                    self.refuse(
                        self.shader.span(call.node),
                        format!("Vulkan has no `{}`", function.name()),
                    )
                }),
        }
    }

    fn by_table(&mut self, function: Builtin, ty: Type, values: &[Typed]) -> Option<Id> {
        let way = way(function)?;
        let mut ids = [0; 4];
        let first = values.first().map_or(ty, |value| value.ty);
        for (id, &value) in ids.iter_mut().zip(values) {
            *id = if matches!(way, Way::Widened(_)) {
                self.widen(value, ty.rows())
            } else {
                value.id
            };
        }
        let ids = &ids[..values.len()];
        Some(match way {
            Way::Extended(choices) | Way::Widened(choices) => {
                self.extended(pick(choices, first), ty, ids)
            }
            Way::Instruction(choices) => self.compute(pick(choices, first), ty, ids),
            Way::Optional(opcode, capability) => {
                self.module.require(capability);
                self.compute(opcode, ty, ids)
            }
            Way::Operator(op) => self.componentwise(opcode(op, first), ty, [values[0], values[1]]),
        })
    }

    fn extended(&mut self, instruction: Glsl, ty: Type, arguments: &[Id]) -> Id {
        let id = self.ty(ty);
        let result = self.module.extended(Import::Glsl, instruction as u32, id, arguments);
        self.apply_marks(result, Opcode::ExtInst, ty);
        result
    }

    /// SPIR-V has derivatives only of 32 bits.
    fn derivative_of_half(&mut self, call: &Call) -> Id {
        let ty = call.result.with_scalar(Scalar::Float);
        let wide = Typed { id: self.convert(call.values[0], Scalar::Float), ty };
        let id = self.by_table(call.function, ty, &[wide]).unwrap_or(0);
        self.convert(Typed { id, ty }, Scalar::Float16)
    }

    /// Vulkan counts and finds bits only in 32 of them.
    fn scan_64_bits(&mut self, function: Builtin, mut value: Typed, ty: Type) -> Id {
        let signed = ty.with_scalar(Scalar::Int);
        let unsigned = ty.with_scalar(Scalar::Uint);
        let thirty_two = Typed { id: self.number(signed, 32), ty: signed };
        if function == Builtin::FindMSB && value.ty == ty {
            let last = self.number(signed, 63);
            let signs = self.emit(Opcode::ShiftRightArithmetic, ty, &[value.id, last]);
            value.id = self.emit(Opcode::BitwiseXor, ty, &[value.id, signs]);
        }
        let high = self.operate(BinaryOp::ShiftRight, value.ty, value, thirty_two);
        let [low, high] = [value.id, high].map(|id| {
            let half =
                Typed { id: self.convert(Typed { id, ..value }, Scalar::Uint), ty: unsigned };
            self.by_table(function, signed, &[half]).unwrap_or(0)
        });
        let id = if function == Builtin::BitCount {
            self.emit(Opcode::IAdd, signed, &[low, high])
        } else {
            // This adds 32 to a position, and leaves the -1 for "none" as it is.
            let high = self.emit(Opcode::BitwiseOr, signed, &[high, thirty_two.id]);
            self.extended(
                if function == Builtin::FindLSB { Glsl::UMin } else { Glsl::SMax },
                signed,
                &[low, high],
            )
        };
        self.convert(Typed { id, ty: signed }, Scalar::Int64)
    }

    /// The type of an instruction that gives two values.
    pub(super) fn pair_type(&mut self, types: [Type; 2]) -> Id {
        let members = types.map(|ty| self.ty(ty));
        let next = self.module.next_id();
        let id = self.module.shared_type(Opcode::TypeStruct, &members);
        // Reflection tools list every struct, so this has glslang's name.
        if id == next {
            self.module.name(id, "ResType");
        }
        id
    }

    /// A function that has two results, of which the second goes to its first `out` argument.
    fn pair(&mut self, call: &Call) -> Id {
        let first = call.values[0].ty;
        let (ids, count) = call.ids();
        let second =
            if call.function == Builtin::Frexp { first.with_scalar(Scalar::Int) } else { first };
        let ty = self.pair_type([first, second]);
        let ids = &ids[..count];
        let pair = match call.function {
            Builtin::Modf => self.module.extended(Import::Glsl, Glsl::ModfStruct as u32, ty, ids),
            Builtin::Frexp => self.module.extended(Import::Glsl, Glsl::FrexpStruct as u32, ty, ids),
            Builtin::UaddCarry => self.module.value(Opcode::IAddCarry, ty, ids),
            Builtin::UsubBorrow => self.module.value(Opcode::ISubBorrow, ty, ids),
            Builtin::UmulExtended => self.module.value(Opcode::UMulExtended, ty, ids),
            _ => self.module.value(Opcode::SMulExtended, ty, ids),
        };
        let parts = [self.extract(pair, second, 1), self.extract(pair, first, 0)];
        call.places.iter().flatten().zip(parts).for_each(|(place, part)| self.store(place, part));
        parts[1]
    }

    fn interpolate(&mut self, instruction: Glsl, call: &Call) -> Id {
        self.module.require(Capability::InterpolationFunction);
        let place = call.place(0);
        if place.class != spirv::StorageClass::Input {
            return self.refuse(self.shader.span(call.node), "only an input can be interpolated");
        }
        let id = self.extended(
            instruction,
            place.ty,
            &[place.pointer, call.values[0].id][..=call.count],
        );
        place.swizzle.map_or(id, |swizzle| self.swizzle(Typed { id, ty: place.ty }, swizzle))
    }
}
