//! Built-in functions, apart from those of textures and ray queries.

use super::Printer;
use crate::back::text::Precedence;
use crate::dialect::Stage;
use crate::target::builtins::{atomic_operation, comparison, is_bitcast};
use crate::tree::{BinaryOp, Builtin, LayoutKey, NodeId, Op, Overload, Scalar, Type, UnaryOp};

/// How a function of HLSL takes the arguments of one of GLSL.
#[derive(Clone, Copy)]
enum Form {
    /// It would round a `double` to a `float`.
    NoDoubles,
    Same,
    /// It gives an `int` or a `uint`, whatever it takes.
    Converted,
    /// The same, and it takes only `uint`s.
    OfBits,
    Derivative,
    Wave,
    /// It takes no signed integers and no `bool`s.
    WaveOfBits,
    /// It reads the lane that this operator makes of its own and the second argument.
    Shuffle(BinaryOp),
}

#[rustfmt::skip]
fn spelling(function: Builtin) -> Option<(&'static str, Form)> {
    use Builtin::*;
    Some(match function {
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Pow | Exp | Log
        | Exp2 | Log2 | Sqrt | Floor | Ceil | Trunc | Round | Step | Smoothstep | Length | Distance
        | Dot | Cross | Normalize | Reflect | Refract | Faceforward | Determinant => {
            (function.name(), Form::NoDoubles)
        }
        Abs | Min | Max | Clamp | Transpose | All | Any => (function.name(), Form::Same),
        Inversesqrt => ("rsqrt", Form::NoDoubles),
        RoundEven => ("round", Form::NoDoubles),
        Fract => ("frac", Form::NoDoubles),
        Mix => ("lerp", Form::NoDoubles),
        Fma => ("mad", Form::Same),
        Sign => ("sign", Form::Converted),
        FindMSB => ("firstbithigh", Form::Converted),
        FindLSB => ("firstbitlow", Form::OfBits),
        BitCount => ("countbits", Form::OfBits),
        BitfieldReverse => ("reversebits", Form::OfBits),
        DFdx => ("ddx", Form::Derivative),
        DFdy => ("ddy", Form::Derivative),
        DFdxFine => ("ddx_fine", Form::Derivative),
        DFdyFine => ("ddy_fine", Form::Derivative),
        DFdxCoarse => ("ddx_coarse", Form::Derivative),
        DFdyCoarse => ("ddy_coarse", Form::Derivative),
        Fwidth | FwidthCoarse => ("fwidth", Form::Derivative),
        SubgroupElect => ("WaveIsFirstLane", Form::Wave),
        SubgroupAll | AllInvocations => ("WaveActiveAllTrue", Form::Wave),
        SubgroupAny | AnyInvocation => ("WaveActiveAnyTrue", Form::Wave),
        SubgroupBallot => ("WaveActiveBallot", Form::Wave),
        SubgroupAdd => ("WaveActiveSum", Form::Wave),
        SubgroupMul => ("WaveActiveProduct", Form::Wave),
        SubgroupMin => ("WaveActiveMin", Form::Wave),
        SubgroupMax => ("WaveActiveMax", Form::Wave),
        SubgroupAnd => ("WaveActiveBitAnd", Form::WaveOfBits),
        SubgroupOr => ("WaveActiveBitOr", Form::WaveOfBits),
        SubgroupXor => ("WaveActiveBitXor", Form::WaveOfBits),
        SubgroupExclusiveAdd => ("WavePrefixSum", Form::Wave),
        SubgroupExclusiveMul => ("WavePrefixProduct", Form::Wave),
        SubgroupBroadcastFirst | ReadFirstInvocationARB => ("WaveReadLaneFirst", Form::Wave),
        SubgroupBroadcast | SubgroupShuffle | ReadInvocationARB => ("WaveReadLaneAt", Form::Wave),
        SubgroupShuffleXor => ("WaveReadLaneAt", Form::Shuffle(BinaryOp::BitXor)),
        SubgroupShuffleUp => ("WaveReadLaneAt", Form::Shuffle(BinaryOp::Subtract)),
        SubgroupShuffleDown => ("WaveReadLaneAt", Form::Shuffle(BinaryOp::Add)),
        SubgroupQuadBroadcast => ("QuadReadLaneAt", Form::Wave),
        SubgroupQuadSwapHorizontal => ("QuadReadAcrossX", Form::Wave),
        SubgroupQuadSwapVertical => ("QuadReadAcrossY", Form::Wave),
        SubgroupQuadSwapDiagonal => ("QuadReadAcrossDiagonal", Form::Wave),
        _ => return None,
    })
}

/// Only the stages with work groups have barriers for their memory.
fn barrier(function: Builtin, stage: Stage) -> Option<&'static str> {
    use Builtin::*;
    Some(match function {
        Barrier => "GroupMemoryBarrierWithGroupSync()",
        MemoryBarrierShared | SubgroupMemoryBarrierShared => "GroupMemoryBarrier()",
        MemoryBarrier | GroupMemoryBarrier | SubgroupMemoryBarrier | SubgroupBarrier
            if stage.has_work_groups() =>
        {
            "AllMemoryBarrier()"
        }
        MemoryBarrier
        | MemoryBarrierBuffer
        | MemoryBarrierImage
        | SubgroupBarrier
        | SubgroupMemoryBarrier
        | SubgroupMemoryBarrierBuffer
        | SubgroupMemoryBarrierImage => "DeviceMemoryBarrier()",
        _ => return None,
    })
}

impl Printer<'_> {
    pub(super) fn builtin(&mut self, overload: Overload, call: NodeId, context: Precedence) {
        let shader = self.shader;
        let function = overload.function();
        let arguments = shader.children(call);
        let first = arguments.first().map_or(Type::VOID, |&first| shader.ty(first));
        match (function, arguments) {
            _ if atomic_operation(function).is_some() => self.atomic(call, None),
            _ if first.is_opaque() => self.texture_function(overload, call, context),
            _ if first == Type::RAY_QUERY => self.ray_query(function, call),
            (Builtin::Atan, [_, _]) => self.call("atan2", arguments),
            (Builtin::Mix, &[x, y, choice]) if shader.ty(choice).is_bool() => {
                self.select([choice, y, x]);
            }
            _ => match spelling(function) {
                Some((name, form)) => self.spelled(name, form, call),
                None => self.other_builtin(function, call, context),
            },
        }
    }

    /// FXC's `?:` selects each component, and DXC has a function for that.
    fn select(&mut self, operands: [NodeId; 3]) {
        if !self.is_for_fxc() {
            return self.call("select", &operands);
        }
        for (before, operand) in ["(", " ? ", " : "].into_iter().zip(operands) {
            self.put(before);
            self.expression(operand, Precedence::TERNARY.tighter());
        }
        self.put(")");
    }

    fn spelled(&mut self, name: &str, form: Form, call: NodeId) {
        let shader = self.shader;
        let ty = shader.ty(call);
        let arguments = shader.children(call);
        let first = arguments.first().map_or(ty, |&first| shader.ty(first));
        if matches!(form, Form::Wave | Form::WaveOfBits | Form::Shuffle(_)) {
            self.require_model(60, shader.span(call), "wave operations");
            if name.starts_with("Quad")
                && !shader.stage().has_work_groups()
                && shader.stage() != Stage::Fragment
            {
                self.refuse(shader.span(call), &format!("quads in {} shaders", shader.stage()));
            }
        }
        match form {
            Form::NoDoubles if first.scalar() == Some(Scalar::Double) => self.refuse_overload(call),
            Form::NoDoubles | Form::Same | Form::Wave => self.call(name, arguments),
            Form::Converted => {
                self.constructor_with(ty, |this| this.typed_call(name, arguments[0]))
            }
            Form::OfBits | Form::WaveOfBits => self.constructor_with(ty, |this| {
                let unsigned = match first.scalar().map(Scalar::bits) {
                    Some(16) if matches!(form, Form::OfBits) => Scalar::Uint16,
                    Some(64) => Scalar::Uint64,
                    _ => Scalar::Uint,
                };
                this.call_with(name, |this| this.argument_of(arguments[0], unsigned));
            }),
            Form::Derivative => {
                self.require_derivatives(call);
                self.call(name, arguments);
            }
            Form::Shuffle(op) => self.call_with(name, |this| {
                this.clause("", arguments[0], ", WaveGetLaneIndex()");
                this.operator(op);
                this.expression(arguments[1], Precedence::PREFIX);
            }),
        }
    }

    /// In a work group of one row, Direct3D's quads are four invocations in a row. In any other,
    /// they are squares.
    pub(super) fn require_derivatives(&mut self, call: NodeId) {
        let (properties, span) = (&self.shader.properties, self.shader.span(call));
        if self.shader.stage() == Stage::Fragment {
            return;
        }
        self.require_model(66, span, "derivatives outside pixel shaders");
        let is_one_row = properties.work_group_size()[1..] == [1, 1]
            && properties.work_group_ids()[1..] == [None, None];
        match properties.derivative_group() {
            None => self.refuse(span, "derivatives without a `derivative_group` layout"),
            Some(LayoutKey::DerivativeGroupQuads) => {}
            Some(_) if is_one_row => {}
            Some(_) => self.refuse(span, "linear derivatives in a work group of several rows"),
        }
    }

    /// Calls a function that needs its argument to have a type, which a literal may lack in DXC.
    pub(super) fn typed_call(&mut self, name: &str, argument: NodeId) {
        let shader = self.shader;
        let has_type = shader.op(argument).is_selection()
            || matches!(shader.op(argument), Op::Symbol(_) | Op::Call(_) | Op::Construct)
            || !shader.ty(argument).is_integer();
        if has_type {
            return self.call(name, &[argument]);
        }
        self.call_with(name, |this| {
            this.constructor_with(shader.ty(argument), |this| this.argument(argument));
        });
    }

    fn other_builtin(&mut self, function: Builtin, call: NodeId, context: Precedence) {
        let shader = self.shader;
        let arguments = shader.children(call);
        if let Some(barrier) = barrier(function, shader.stage()) {
            return self.put(barrier);
        }
        match (function, arguments, comparison(function)) {
            (_, &[left, right], Some(op)) => self.binary(op, [left, right], context),
            (Builtin::BeginInvocationInterlockARB | Builtin::EndInvocationInterlockARB, ..) => {
                self.put("/* The resources keep the order. */");
            }
            (Builtin::Not, &[operand], _) => self.prefix(UnaryOp::Not, operand, context),
            (_, &[operand], _) if is_bitcast(function) => self.bitcast(operand, call),
            (Builtin::Ldexp, &[x, exponent], _)
                if shader.ty(x).scalar() != Some(Scalar::Double) =>
            {
                self.clause("ldexp(", x, ", ");
                self.argument_of(exponent, shader.ty(x).scalar().unwrap_or(Scalar::Float));
                self.put(")");
            }
            (Builtin::FwidthFine, ..) => {
                self.of_own_type(call, "fwidth", "abs(ddx_fine(x)) + abs(ddy_fine(x))")
            }
            (Builtin::PackHalf2x16, ..) => {
                self.of_own_type(call, "pack_half", "f32tof16(x.x) | f32tof16(x.y) << 16")
            }
            (Builtin::UnpackHalf2x16, ..) => {
                self.of_own_type(call, "unpack_half", "f16tof32(uint2(x, x >> 16))")
            }
            (Builtin::DotPacked4x8EXT, ..) => self.packed_dot_product(call),
            (Builtin::HelperInvocationEXT, ..) => self.is_helper_lane(call),
            (
                Builtin::InterpolateAtCentroid
                | Builtin::InterpolateAtSample
                | Builtin::InterpolateAtOffset,
                ..,
            ) => {
                self.interpolate(function, call);
            }
            (Builtin::SparseTexelsResidentARB, ..) => self
                .call_with("CheckAccessFullyMapped", |this| {
                    this.argument_of(arguments[0], Scalar::Uint)
                }),
            (
                Builtin::EmitVertex
                | Builtin::EmitStreamVertex
                | Builtin::EndPrimitive
                | Builtin::EndStreamPrimitive,
                ..,
            ) => self.stream_function(function, call),
            (Builtin::SetMeshOutputsEXT, ..) => self.set_output_counts(call),
            (Builtin::EmitMeshTasksEXT, ..) => self.emit_mesh_tasks(call),
            _ => self.refuse_function(call),
        }
    }

    pub(super) fn is_helper_lane(&mut self, node: NodeId) {
        self.require_model(66, self.shader.span(node), "`IsHelperLane`");
        self.put("IsHelperLane()");
    }

    /// Calls a function that takes the one argument of `call` as `x`, and returns `value`.
    fn of_own_type(&mut self, call: NodeId, stem: &str, value: &str) {
        let [argument] = self.shader.operands(call);
        let [result, parameter] =
            [call, argument].map(|node| self.captured(|this| this.type_name(this.shader.ty(node))));
        self.helper(stem, &result, &format!("({parameter} x) {{\n    return {value};\n}}"));
        self.arguments(&[argument]);
    }

    fn packed_dot_product(&mut self, call: NodeId) {
        self.require_model(64, self.shader.span(call), "packed dot products");
        let is_signed = self.shader.ty(call) == Type::INT;
        self.put(if is_signed { "dot4add_i8packed(" } else { "dot4add_u8packed(" });
        self.list(self.shader.children(call), |this, &word| this.argument_of(word, Scalar::Uint));
        self.put(if is_signed { ", 0)" } else { ", 0u)" });
    }

    fn bitcast(&mut self, operand: NodeId, call: NodeId) {
        let ty = self.shader.ty(call);
        match ty.scalar() {
            Some(Scalar::Float) => self.typed_call("asfloat", operand),
            Some(Scalar::Int) => self.typed_call("asint", operand),
            Some(Scalar::Uint) => self.typed_call("asuint", operand),
            Some(Scalar::Float16) => self.typed_call("asfloat16", operand),
            Some(Scalar::Int16) => self.typed_call("asint16", operand),
            Some(Scalar::Uint16) => self.typed_call("asuint16", operand),
            Some(Scalar::Double) if ty.is_scalar() => {
                self.of_own_type(call, "double_from_bits", "asdouble(uint(x), uint(x >> 32))");
            }
            _ if ty.is_scalar() => {
                let result = self.captured(|this| this.type_name(ty));
                let rest = "(double x) {\n    uint low, high;\n    asuint(x, low, high);\n    \
                            return uint64_t(high) << 32 | low;\n}";
                self.helper("bits_of_double", &result, rest);
                self.arguments(&[operand]);
            }
            _ => self.refuse_overload(call),
        }
    }

    /// An offset counts in sixteenths of a pixel, in four bits. GLSL's 0.5 would wrap around.
    fn interpolate(&mut self, function: Builtin, call: NodeId) {
        let arguments = self.shader.children(call);
        self.require_input_itself(arguments[0]);
        match function {
            Builtin::InterpolateAtCentroid => self.call("EvaluateAttributeCentroid", arguments),
            Builtin::InterpolateAtSample => self.call("EvaluateAttributeAtSample", arguments),
            _ => {
                self.clause(
                    "EvaluateAttributeSnapped(",
                    arguments[0],
                    ", int2(floor(clamp(16.0f * ",
                );
                self.expression(arguments[1], Precedence::PREFIX);
                self.put(", -8.0f, 7.0f))))");
            }
        }
    }
}
