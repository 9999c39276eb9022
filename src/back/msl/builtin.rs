//! Built-in functions, apart from those of textures.

use super::Printer;
use crate::back::text::Precedence;
use crate::dialect::Stage;
use crate::target::builtins::{AtomicOperation, atomic_operation, comparison, is_bitcast};
use crate::tree::{Builtin, NodeId, Op, Overload, Scalar, Storage, Type, UnaryOp};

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

const ALL_MEMORY: &str =
    "mem_flags::mem_device | mem_flags::mem_threadgroup | mem_flags::mem_texture";

/// The memory that a barrier orders, and whether it is one of the subgroup.
fn barrier(function: Builtin) -> Option<(&'static str, bool)> {
    use Builtin::*;
    Some(match function {
        Barrier | MemoryBarrierShared => ("mem_flags::mem_threadgroup", false),
        MemoryBarrierBuffer => ("mem_flags::mem_device", false),
        MemoryBarrierImage => ("mem_flags::mem_texture", false),
        MemoryBarrier | GroupMemoryBarrier => (ALL_MEMORY, false),
        SubgroupBarrier | SubgroupMemoryBarrier => (ALL_MEMORY, true),
        SubgroupMemoryBarrierShared => ("mem_flags::mem_threadgroup", true),
        SubgroupMemoryBarrierBuffer => ("mem_flags::mem_device", true),
        SubgroupMemoryBarrierImage => ("mem_flags::mem_texture", true),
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
            Form::Derivative => {
                self.require_fragment(call);
                self.call(name, arguments);
            }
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

    pub(super) fn require_fragment(&mut self, call: NodeId) {
        if self.shader.stage() != Stage::Fragment {
            self.refuse(self.shader.span(call), "derivatives outside fragment shaders");
        }
    }

    fn require_subgroups(&mut self, call: NodeId) {
        self.require_version(23, self.shader.span(call), "SIMD-group functions on every platform");
        if self.shader.stage() == Stage::Vertex {
            self.refuse(self.shader.span(call), "subgroups in vertex shaders");
        }
    }

    fn subgroup_function(&mut self, name: &str, more: &str, call: NodeId) {
        let ty = self.shader.ty(call);
        let arguments = self.shader.children(call);
        self.require_subgroups(call);
        if ty.scalar().is_some_and(|scalar| scalar.bits() == 64) {
            self.refuse_overload(call);
        }
        let carried = if ty.is_bool() { ty.with_scalar(Scalar::Uint16) } else { ty };
        self.converted_result(carried, ty, |this| {
            this.call_with(name, |this| {
                this.operand_as(arguments[0], carried, Precedence::ASSIGNMENT);
                if let Some(&invocation) = arguments.get(1) {
                    this.put(", ");
                    this.argument_of(invocation, Scalar::Uint16);
                }
                this.put(more);
            });
        });
    }

    pub(super) fn is_helper_thread(&mut self, node: NodeId) {
        self.require_version(23, self.shader.span(node), "`simd_is_helper_thread`");
        self.put("simd_is_helper_thread()");
    }

    fn other_builtin(&mut self, function: Builtin, call: NodeId, context: Precedence) {
        let shader = self.shader;
        if let Some(operation) = atomic_operation(function) {
            return self.atomic(operation, call);
        } else if let Some((memory, is_of_subgroup)) = barrier(function) {
            return self.barrier(memory, is_of_subgroup, call);
        }
        match (function, shader.children(call), comparison(function)) {
            (_, &[left, right], Some(op)) => self.binary(op, [left, right], context),
            (Builtin::Not, &[operand], _) => self.prefix(UnaryOp::Not, operand, context),
            (_, &[operand], _) if is_bitcast(function) => {
                let ty = self.type_text(shader.ty(call));
                self.call(&format!("as_type<{ty}>"), &[operand]);
            }
            (Builtin::SubgroupBallot, &[vote], _) => {
                self.require_subgroups(call);
                self.clause(
                    "uint4(as_type<uint2>(simd_vote::vote_t(simd_ballot(",
                    vote,
                    "))), 0u, 0u)",
                );
            }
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
            (
                Builtin::InterpolateAtCentroid
                | Builtin::InterpolateAtSample
                | Builtin::InterpolateAtOffset,
                ..,
            ) => self.not_yet(shader.span(call), &format!("`{}`", function.name())),
            (Builtin::BeginInvocationInterlockARB | Builtin::EndInvocationInterlockARB, ..) => {
                self.put("void(/* The resources keep the order. */)");
            }
            _ => self.refuse_function(call),
        }
    }

    /// Before Metal 3.2, every barrier for memory also waits for the other invocations.
    fn barrier(&mut self, memory: &str, is_of_subgroup: bool, call: NodeId) {
        let shader = self.shader;
        let span = shader.span(call);
        if is_of_subgroup {
            self.require_subgroups(call);
            return self.put_all(&["simdgroup_barrier(", memory, ")"]);
        }
        let is_compute = shader.stage() == Stage::Compute;
        let block = shader.parent(call).filter(|&parent| shader.op(parent) == Op::Block);
        let near = block
            .map_or(&[][..], |it| &shader.children(it)[shader.position(call).saturating_sub(2)..]);
        let mut near = near.iter().take(5).chain([&call]);
        let must_wait = near.any(|&it| shader.called_builtin(it) == Some(Builtin::Barrier));
        let can_only_wait = self.language.is_version_fixed && self.language.version < 32;
        if must_wait || can_only_wait && is_compute {
            if !must_wait {
                self.warn(
                    span,
                    "before Metal 3.2 a memory barrier waits, so all invocations must reach it",
                );
            }
            return self.put_all(&["threadgroup_barrier(", memory, ")"]);
        }
        self.require_version(32, span, "memory barriers that do not wait");
        let memory =
            if is_compute { memory } else { "mem_flags::mem_device | mem_flags::mem_texture" };
        self.put_all(&[
            "atomic_thread_fence(",
            memory,
            ", memory_order_seq_cst, thread_scope_device)",
        ]);
    }

    fn atomic(&mut self, operation: AtomicOperation, call: NodeId) {
        let shader = self.shader;
        let arguments = shader.children(call);
        let ty = shader.ty(call);
        let is_shared = shader
            .root_variable(arguments[0])
            .is_some_and(|id| shader[id].storage == Storage::Shared);
        let takes_floats =
            matches!(operation, AtomicOperation::Add | AtomicOperation::Exchange) && !is_shared;
        match ty {
            Type::INT | Type::UINT => {}
            Type::FLOAT if takes_floats => {
                self.require_version(30, shader.span(call), "atomic floats")
            }
            _ => self.refuse_overload(call),
        }
        let name = self.type_text(ty);
        let pointer =
            format!("{} atomic_{name}*", if is_shared { "threadgroup" } else { "device" });
        match atomic_name(operation) {
            Some(function) => self.put_all(&["atomic_", function, "_explicit"]),
            // The exchange may fail for no reason.
            None => self.helper(
                "compare_and_swap",
                &name,
                &format!(
                    "({pointer} target, {name} expected, {name} value) {{\n    \
                     {name} found = expected;\n    \
                     while (!atomic_compare_exchange_weak_explicit(target, &found, value, \
                     memory_order_relaxed, memory_order_relaxed) && found == expected) {{}}\n    \
                     return found;\n}}"
                ),
            ),
        }
        self.put_all(&["((", &pointer, ")&"]);
        // A component of a vector has no address of its own.
        match (shader.op(arguments[0]), shader.children(arguments[0])) {
            (Op::Swizzle(swizzle), &[vector]) if shader.ty(vector).is_vector() => {
                self.place(vector);
                self.put(&format!(" + {}", swizzle.get(0)));
            }
            (Op::Index, &[vector, index]) if shader.ty(vector).is_vector() => {
                self.place(vector);
                self.clause(" + (", index, ")");
            }
            _ => self.place(arguments[0]),
        }
        for &value in &arguments[1..] {
            self.clause(", ", value, "");
        }
        self.put(if operation == AtomicOperation::CompareAndSwap {
            ")"
        } else {
            ", memory_order_relaxed)"
        });
    }
}

/// What follows `atomic_` in the name of the function, unless it needs a loop.
pub(super) fn atomic_name(operation: AtomicOperation) -> Option<&'static str> {
    Some(match operation {
        AtomicOperation::Add => "fetch_add",
        AtomicOperation::Min => "fetch_min",
        AtomicOperation::Max => "fetch_max",
        AtomicOperation::And => "fetch_and",
        AtomicOperation::Or => "fetch_or",
        AtomicOperation::Xor => "fetch_xor",
        AtomicOperation::Exchange => "exchange",
        AtomicOperation::CompareAndSwap => return None,
    })
}
