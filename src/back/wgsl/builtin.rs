//! Built-in functions, apart from those of textures.

use super::Printer;
use super::extension::Extensions;
use crate::back::text::Precedence;
use crate::dialect::Stage;
use crate::target::builtins::{comparison, is_bitcast};
use crate::tree::{Builtin, ImageKind, NodeId, Overload, Scalar, Type, UnaryOp};

/// How a function of WGSL takes the arguments of one of GLSL.
#[derive(Clone, Copy)]
enum Form {
    Same,
    /// A scalar among vectors must be spread.
    Spread,
    /// It gives the type of its argument, where GLSL gives `int`.
    CountsBits,
    /// The last two arguments are unsigned.
    BitRange,
    /// It has only `f32`, and needs its neighbours.
    Derivative,
    /// It takes a pointer first.
    Atomic,
    /// It moves or combines numbers, and no `bool`s.
    Subgroup,
    /// It takes a `bool` of each invocation.
    Vote,
}

#[rustfmt::skip]
fn spelling(function: Builtin) -> Option<(&'static str, Form)> {
    use Builtin::*;
    Some(match function {
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh
        | Acosh | Atanh | Pow | Exp | Log | Exp2 | Log2 | Sqrt | Abs | Sign | Floor | Ceil | Fract
        | Trunc | Round | Mix | Fma | Ldexp | Length | Distance | Dot | Cross | Normalize | Reflect
        | Refract | Transpose | Determinant | All | Any => (function.name(), Form::Same),
        Min | Max | Clamp | Step | Smoothstep => (function.name(), Form::Spread),
        Inversesqrt => ("inverseSqrt", Form::Same),
        RoundEven => ("round", Form::Same),
        Faceforward => ("faceForward", Form::Same),
        BitfieldReverse => ("reverseBits", Form::Same),
        BitfieldExtract => ("extractBits", Form::BitRange),
        BitfieldInsert => ("insertBits", Form::BitRange),
        BitCount => ("countOneBits", Form::CountsBits),
        FindLSB => ("firstTrailingBit", Form::CountsBits),
        FindMSB => ("firstLeadingBit", Form::CountsBits),
        PackUnorm2x16 => ("pack2x16unorm", Form::Same),
        PackSnorm2x16 => ("pack2x16snorm", Form::Same),
        PackHalf2x16 => ("pack2x16float", Form::Same),
        PackUnorm4x8 => ("pack4x8unorm", Form::Same),
        PackSnorm4x8 => ("pack4x8snorm", Form::Same),
        UnpackUnorm2x16 => ("unpack2x16unorm", Form::Same),
        UnpackSnorm2x16 => ("unpack2x16snorm", Form::Same),
        UnpackHalf2x16 => ("unpack2x16float", Form::Same),
        UnpackUnorm4x8 => ("unpack4x8unorm", Form::Same),
        UnpackSnorm4x8 => ("unpack4x8snorm", Form::Same),
        DFdx => ("dpdx", Form::Derivative),
        DFdy => ("dpdy", Form::Derivative),
        DFdxFine => ("dpdxFine", Form::Derivative),
        DFdyFine => ("dpdyFine", Form::Derivative),
        DFdxCoarse => ("dpdxCoarse", Form::Derivative),
        DFdyCoarse => ("dpdyCoarse", Form::Derivative),
        Fwidth | FwidthFine | FwidthCoarse => (function.name(), Form::Derivative),
        AtomicAdd | AtomicMin | AtomicMax | AtomicAnd | AtomicOr | AtomicXor | AtomicExchange => {
            (function.name(), Form::Atomic)
        }
        SubgroupAll | AllInvocations => ("subgroupAll", Form::Vote),
        SubgroupAny | AnyInvocation => ("subgroupAny", Form::Vote),
        SubgroupBallot => ("subgroupBallot", Form::Vote),
        SubgroupAdd | SubgroupMul | SubgroupMin | SubgroupMax | SubgroupAnd | SubgroupOr
        | SubgroupXor | SubgroupInclusiveAdd | SubgroupInclusiveMul | SubgroupExclusiveAdd
        | SubgroupExclusiveMul | SubgroupBroadcastFirst | SubgroupShuffle | SubgroupShuffleXor
        | SubgroupShuffleUp | SubgroupShuffleDown => (function.name(), Form::Subgroup),
        ReadFirstInvocationARB => ("subgroupBroadcastFirst", Form::Subgroup),
        // A shuffle also takes an invocation that is no constant.
        SubgroupBroadcast | ReadInvocationARB => ("subgroupShuffle", Form::Subgroup),
        SubgroupQuadBroadcast => ("quadBroadcast", Form::Subgroup),
        SubgroupQuadSwapHorizontal => ("quadSwapX", Form::Subgroup),
        SubgroupQuadSwapVertical => ("quadSwapY", Form::Subgroup),
        SubgroupQuadSwapDiagonal => ("quadSwapDiagonal", Form::Subgroup),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn builtin(&mut self, overload: Overload, call: NodeId, context: Precedence) {
        let shader = self.shader;
        let function = overload.function();
        let arguments = shader.children(call);
        match (function, arguments) {
            (_, &[first, ..]) if shader.ty(first).is_opaque() => {
                self.texture_function(overload, call);
            }
            (Builtin::Atan, [_, _]) => self.call("atan2", arguments),
            (Builtin::Mix, &[_, _, choice]) if shader.ty(choice).is_bool() => {
                self.call_apart("select", arguments);
            }
            _ => match spelling(function) {
                Some((name, form)) => self.spelled(name, form, call),
                None => self.other_builtin(function, call, context),
            },
        }
    }

    fn spelled(&mut self, name: &str, form: Form, call: NodeId) {
        let shader = self.shader;
        let ty = shader.ty(call);
        let arguments = shader.children(call);
        let first = shader.ty(arguments[0]);
        match form {
            Form::Same => self.call(name, arguments),
            Form::Spread => self.call_with(name, |this| {
                this.list(arguments, |this, &it| this.operand_as(it, ty, Precedence::ASSIGNMENT));
            }),
            Form::CountsBits | Form::BitRange if first.scalar().map(Scalar::bits) != Some(32) => {
                self.refuse_overload(call);
            }
            Form::CountsBits => self.converted_result(first, ty, |this| this.call(name, arguments)),
            Form::BitRange => self.call_with(name, |this| {
                let (values, range) = arguments.split_at(arguments.len() - 2);
                this.list(values, |this, &value| this.argument(value));
                for &bound in range {
                    this.put(", ");
                    this.argument_of(bound, Scalar::Uint);
                }
            }),
            Form::Derivative => {
                self.require_fragment(call);
                self.converted_result(ty.with_scalar(Scalar::Float), ty, |this| {
                    this.call_with(name, |this| this.argument_of(arguments[0], Scalar::Float));
                });
            }
            Form::Atomic => self.call_with(name, |this| {
                this.check_atomic(call);
                this.address_of(arguments[0]);
                this.clause(", ", arguments[1], "");
            }),
            Form::Vote => {
                self.enable_subgroups(call);
                self.call(name, arguments);
            }
            Form::Subgroup => self.subgroup_function(name, call),
        }
    }

    pub(super) fn require_fragment(&mut self, call: NodeId) {
        self.enable(Extensions::DERIVATIVES);
        if self.shader.stage() != Stage::Fragment {
            self.refuse(self.shader.span(call), "derivatives outside fragment shaders");
        }
    }

    pub(super) fn enable_subgroups(&mut self, node: NodeId) {
        self.enable(Extensions::SUBGROUPS);
        if self.shader.stage() == Stage::Vertex {
            self.refuse(self.shader.span(node), "subgroups in vertex shaders");
        }
    }

    pub(super) fn check_atomic(&mut self, call: NodeId) {
        let shader = self.shader;
        let adds_or_exchanges = matches!(
            shader.called_builtin(call),
            Some(Builtin::AtomicAdd | Builtin::AtomicExchange)
        );
        match shader.ty(call) {
            Type::FLOAT if adds_or_exchanges => {
                self.refuse_unless_for_wgpu(shader.span(call), "atomic functions of floats");
            }
            ty if ty.is_integer() && ty.scalar().is_some_and(|it| it.bits() >= 32) => {}
            _ => self.refuse_overload(call),
        }
    }

    fn subgroup_function(&mut self, name: &str, call: NodeId) {
        let shader = self.shader;
        let ty = shader.ty(call);
        let arguments = shader.children(call);
        self.enable_subgroups(call);
        let has_computed_invocation = shader.called_builtin(call)
            == Some(Builtin::SubgroupQuadBroadcast)
            && shader.constant(arguments[1]).is_none();
        if has_computed_invocation {
            self.refuse(shader.span(call), "`quadBroadcast` from an invocation that is computed");
        }
        let is_bitwise = matches!(name, "subgroupAnd" | "subgroupOr" | "subgroupXor");
        if is_bitwise && ty.scalar().is_some_and(|scalar| scalar.bits() == 16) {
            self.refuse_overload(call);
        }
        let carried = if ty.is_bool() { ty.with_scalar(Scalar::Uint) } else { ty };
        self.converted_result(carried, ty, |this| {
            this.call_with(name, |this| {
                this.operand_as(arguments[0], carried, Precedence::ASSIGNMENT);
                if let Some(&invocation) = arguments.get(1) {
                    this.clause(", ", invocation, "");
                }
            });
        });
    }

    fn other_builtin(&mut self, function: Builtin, call: NodeId, context: Precedence) {
        let shader = self.shader;
        match (function, shader.children(call), comparison(function)) {
            (_, &[left, right], Some(op)) => self.binary(op, [left, right], context),
            (Builtin::Not, &[operand], _) => self.prefix(UnaryOp::Not, operand, context),
            (_, &[operand], _) if is_bitcast(function) => self.bitcast(operand, call),
            (Builtin::DotEXT, arguments @ &[left, right], _)
                if shader.ty(left) == shader.ty(right)
                    && shader.ty(left).scalar() == shader.ty(call).scalar() =>
            {
                self.call("dot", arguments);
            }
            (Builtin::DotPacked4x8EXT, arguments, _) => {
                let is_signed = shader.ty(call) == Type::INT;
                self.call_with(if is_signed { "dot4I8Packed" } else { "dot4U8Packed" }, |this| {
                    this.list(arguments, |this, &word| this.argument_of(word, Scalar::Uint));
                });
            }
            (Builtin::Barrier | Builtin::MemoryBarrierShared, ..) => self.put("workgroupBarrier()"),
            (Builtin::MemoryBarrierBuffer, ..) => self.put("storageBarrier()"),
            (Builtin::MemoryBarrierImage, ..) => self.texture_barrier(),
            (Builtin::SubgroupBarrier, ..) if shader.stage() == Stage::Compute => {
                self.refuse_unless_for_wgpu(shader.span(call), "`subgroupBarrier`");
                self.put("subgroupBarrier()");
            }
            _ => self.refuse_function(call),
        }
    }

    /// In WGSL, a barrier for textures is an extension of the language.
    fn texture_barrier(&mut self) {
        let shader = self.shader;
        let is_image = |ty: Type| {
            shader.types.innermost(ty).image().is_some_and(|it| it.kind == ImageKind::Storage)
        };
        let search = || shader.globals().any(|(id, _)| is_image(shader[id].ty));
        let has_images = *self.language.has_images.get_or_insert_with(search);
        self.put(if has_images { "textureBarrier()" } else { "workgroupBarrier()" });
    }

    fn bitcast(&mut self, operand: NodeId, call: NodeId) {
        self.put("bitcast<");
        self.at(self.shader.span(call), |this| this.type_name(this.shader.ty(call)));
        self.put(">");
        self.arguments(&[operand]);
    }
}
