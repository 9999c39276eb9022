//! Built-in functions, apart from those that have a file of their own.

use super::Printer;
use crate::back::text::Precedence;
use crate::dialect::Stage;
use crate::target::builtins::{INTERPOLATIONS, comparison, is_bitcast};
use crate::tree::{Builtin, NodeId, Overload, Scalar, Type, UnaryOp};

/// How a function of MSL takes the arguments of one of GLSL.
#[derive(Clone, Copy)]
enum Form {
    Same,
    /// A scalar among vectors must be spread.
    Spread,
    /// The last two arguments are unsigned.
    BitRange,
    Derivative,
    /// It takes no `bool`s, and numbers an invocation with a `ushort`. This goes after the value.
    Subgroup(&'static str),
    Vote,
    /// A function of the writer's own returns this, of an `x` of the type `T`, as the type `R`.
    Defined(&'static str),
}

#[rustfmt::skip]
fn spelling(function: Builtin) -> Option<(&'static str, Form)> {
    use Builtin::*;
    const MOVES: Form = Form::Subgroup("");
    Some(match function {
        Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Asinh | Acosh | Atanh | Pow | Exp | Log
        | Exp2 | Log2 | Sqrt | Abs | Sign | Floor | Ceil | Fract | Trunc | Fma | Ldexp | Length
        | Distance | Dot | Cross | Normalize | Reflect | Refract | Faceforward | Transpose
        | Determinant | All | Any => (function.name(), Form::Same),
        Min | Max | Clamp | Step | Smoothstep | Mix => (function.name(), Form::Spread),
        Inversesqrt => ("rsqrt", Form::Same),
        Round | RoundEven => ("rint", Form::Same),
        BitfieldReverse => ("reverse_bits", Form::Same),
        BitfieldExtract => ("extract_bits", Form::BitRange),
        BitfieldInsert => ("insert_bits", Form::BitRange),
        BitCount => ("bit_count", Form::Defined("R(popcount(x))")),
        FindLSB => ("find_lsb", Form::Defined("select(R(ctz(x)), R(-1), x == T(0))")),
        FindMSB => {
let body = "R(clz(T(0))) - R(1) - R(clz(select(x, T(~x), x < T(0))))";
("find_msb", Form::Defined(body))
}
        PackUnorm2x16 => ("pack_float_to_unorm2x16", Form::Same),
        PackSnorm2x16 => ("pack_float_to_snorm2x16", Form::Same),
        PackUnorm4x8 => ("pack_float_to_unorm4x8", Form::Same),
        PackSnorm4x8 => ("pack_float_to_snorm4x8", Form::Same),
        UnpackUnorm2x16 => ("unpack_unorm2x16_to_float", Form::Same),
        UnpackSnorm2x16 => ("unpack_snorm2x16_to_float", Form::Same),
        UnpackUnorm4x8 => ("unpack_unorm4x8_to_float", Form::Same),
        UnpackSnorm4x8 => ("unpack_snorm4x8_to_float", Form::Same),
        PackHalf2x16 => ("pack_half", Form::Defined("as_type<uint>(half2(x))")),
        UnpackHalf2x16 => ("unpack_half", Form::Defined("float2(as_type<half2>(x))")),
        DFdx | DFdxFine | DFdxCoarse => ("dfdx", Form::Derivative),
        DFdy | DFdyFine | DFdyCoarse => ("dfdy", Form::Derivative),
        Fwidth | FwidthFine | FwidthCoarse => ("fwidth", Form::Derivative),
        SubgroupElect => ("simd_is_first", Form::Vote),
        SubgroupAll | AllInvocations => ("simd_all", Form::Vote),
        SubgroupAny | AnyInvocation => ("simd_any", Form::Vote),
        SubgroupQuadAll => ("quad_all", Form::Vote),
        SubgroupQuadAny => ("quad_any", Form::Vote),
        SubgroupAdd => ("simd_sum", MOVES),
        SubgroupMul => ("simd_product", MOVES),
        SubgroupMin => ("simd_min", MOVES),
        SubgroupMax => ("simd_max", MOVES),
        SubgroupAnd => ("simd_and", MOVES),
        SubgroupOr => ("simd_or", MOVES),
        SubgroupXor => ("simd_xor", MOVES),
        SubgroupInclusiveAdd => ("simd_prefix_inclusive_sum", MOVES),
        SubgroupInclusiveMul => ("simd_prefix_inclusive_product", MOVES),
        SubgroupExclusiveAdd => ("simd_prefix_exclusive_sum", MOVES),
        SubgroupExclusiveMul => ("simd_prefix_exclusive_product", MOVES),
        SubgroupBroadcastFirst | ReadFirstInvocationARB => ("simd_broadcast_first", MOVES),
        SubgroupBroadcast | ReadInvocationARB => ("simd_broadcast", MOVES),
        SubgroupShuffle => ("simd_shuffle", MOVES),
        SubgroupShuffleXor => ("simd_shuffle_xor", MOVES),
        SubgroupShuffleUp => ("simd_shuffle_up", MOVES),
        SubgroupShuffleDown => ("simd_shuffle_down", MOVES),
        SubgroupQuadBroadcast => ("quad_broadcast", MOVES),
        SubgroupQuadSwapHorizontal => ("quad_shuffle_xor", Form::Subgroup(", ushort(1)")),
        SubgroupQuadSwapVertical => ("quad_shuffle_xor", Form::Subgroup(", ushort(2)")),
        SubgroupQuadSwapDiagonal => ("quad_shuffle_xor", Form::Subgroup(", ushort(3)")),
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn builtin(&mut self, overload: Overload, call: NodeId, context: Precedence) {
        let shader = self.shader;
        let function = overload.function();
        let ty = shader.ty(call);
        let arguments = shader.children(call);
        match (function, arguments) {
            (_, &[first, ..]) if shader.ty(first).is_opaque() => {
                self.texture_function(overload, call)
            }
            (_, &[first, ..]) if shader.ty(first) == Type::RAY_QUERY => {
                self.ray_query(function, call)
            }
            (Builtin::Atan, [_, _]) => self.call("atan2", arguments),
            (Builtin::Mix, &[_, _, choice]) if shader.ty(choice).is_bool() => {
                self.call("select", arguments)
            }
            (Builtin::Sign, _) if ty.is_integer() => {
                self.spelled("sign", Form::Defined("clamp(x, T(-1), T(1))"), call);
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
        match form {
            Form::Same => self.call(name, arguments),
            Form::Spread => self.call_with(name, |this| {
                this.list(arguments, |this, &it| this.operand_as(it, ty, Precedence::ASSIGNMENT));
            }),
            Form::BitRange => self.call_with(name, |this| {
                let (values, range) = arguments.split_at(arguments.len() - 2);
                this.list(values, |this, &value| this.argument(value));
                for &bound in range {
                    this.put(", ");
                    this.argument_of(bound, Scalar::Uint);
                }
            }),
            Form::Derivative if shader.stage() == Stage::Fragment => self.call(name, arguments),
            Form::Derivative => self.quad_derivative(name, call),
            Form::Vote => {
                self.require_subgroups(call);
                self.call(name, arguments);
            }
            Form::Subgroup(more) => self.subgroup_function(name, more, call),
            Form::Defined(value) => {
                let [result, parameter] =
                    [ty, shader.ty(arguments[0])].map(|ty| self.type_text(ty));
                let value = value.replace('R', &result).replace('T', &parameter);
                self.helper(name, &result, &format!("({parameter} x) {{\n    return {value};\n}}"));
                self.arguments(arguments);
            }
        }
    }

    pub(super) fn is_helper_thread(&mut self, node: NodeId) {
        self.require_version(23, self.shader.span(node), "`simd_is_helper_thread`");
        self.put("simd_is_helper_thread()");
    }

    fn other_builtin(&mut self, function: Builtin, call: NodeId, context: Precedence) {
        let shader = self.shader;
        if self.synchronization(function, call) {
            return;
        }
        match (function, shader.children(call), comparison(function)) {
            (_, &[left, right], Some(op)) => self.binary(op, [left, right], context),
            (Builtin::Not, &[operand], _) => self.prefix(UnaryOp::Not, operand, context),
            (_, &[operand], _) if is_bitcast(function) => {
                let ty = self.type_text(shader.ty(call));
                self.call(&format!("as_type<{ty}>"), &[operand]);
            }
            (Builtin::SubgroupBallot | Builtin::BallotARB, ..) => self.ballot(call),
            (Builtin::EmitMeshTasksEXT, ..) => self.emit_mesh_tasks(call),
            (Builtin::DotPacked4x8EXT, words, _) => {
                let name = self.type_text(shader.ty(call));
                let bytes = if shader.ty(call) == Type::INT { "char4" } else { "uchar4" };
                let rest = format!(
                    "({name} a, {name} b) {{\n    \
                     {name}4 products = {name}4(as_type<{bytes}>(a)) * \
                     {name}4(as_type<{bytes}>(b));\n    \
                     return products.x + products.y + products.z + products.w;\n}}"
                );
                self.helper("dot_packed", &name, &rest);
                self.arguments(words);
            }
            (Builtin::HelperInvocationEXT, ..) => self.is_helper_thread(call),
            _ if INTERPOLATIONS.contains(&function) => self.interpolation(call, context),
            (Builtin::BeginInvocationInterlockARB | Builtin::EndInvocationInterlockARB, ..) => {
                self.put("void(/* The resources keep the order. */)");
            }
            _ => self.refuse_function(call),
        }
    }
}
