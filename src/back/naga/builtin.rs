//! Built-in functions of numbers: GLSL 4.60, 8.1 to 8.8 and 8.14.

use naga::diagnostic_filter::{
    DiagnosticFilter, DiagnosticFilterNode, FilterableTriggeringRule, Severity,
    StandardFilterableTriggeringRule,
};
use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, Expression, MathFunction, PredeclaredType,
    RelationalFunction,
};

use super::Language;
use super::builder::{Builder, Typed, vector_size};
use crate::tree::{Builtin, NodeId, Scalar, Type, Value};

/// The functions that naga has with the same arguments, once scalars among vectors are spread.
fn math_function(function: Builtin) -> Option<MathFunction> {
    macro_rules! table {
        ($($same:ident)*; $($glsl:ident $naga:ident),*) => {
            match function {
                $(Builtin::$same => Some(MathFunction::$same),)*
                $(Builtin::$glsl => Some(MathFunction::$naga),)*
                _ => None,
            }
        };
    }
    table! {
        Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh
        Atanh Pow Exp Log Exp2 Log2 Sqrt Abs Sign
        Floor Ceil Fract Trunc Round Min Max Clamp Mix Step Fma Ldexp
        Length Distance Dot Cross Normalize Reflect
        Refract Transpose Determinant;
        Inversesqrt InverseSqrt, RoundEven Round, Smoothstep SmoothStep, Faceforward FaceForward,
        BitfieldReverse ReverseBits, BitfieldExtract ExtractBits, BitfieldInsert InsertBits,
        BitCount CountOneBits, FindLSB FirstTrailingBit, FindMSB FirstLeadingBit,
        PackUnorm2x16 Pack2x16unorm, PackSnorm2x16 Pack2x16snorm, PackHalf2x16 Pack2x16float,
        PackUnorm4x8 Pack4x8unorm, PackSnorm4x8 Pack4x8snorm,
        UnpackUnorm2x16 Unpack2x16unorm,
        UnpackSnorm2x16 Unpack2x16snorm, UnpackHalf2x16 Unpack2x16float,
        UnpackUnorm4x8 Unpack4x8unorm, UnpackSnorm4x8 Unpack4x8snorm
    }
}

fn comparison(function: Builtin) -> Option<BinaryOperator> {
    Some(match function {
        Builtin::LessThan => BinaryOperator::Less,
        Builtin::LessThanEqual => BinaryOperator::LessEqual,
        Builtin::GreaterThan => BinaryOperator::Greater,
        Builtin::GreaterThanEqual => BinaryOperator::GreaterEqual,
        Builtin::Equal => BinaryOperator::Equal,
        _ => return None,
    })
}

fn derivative(function: Builtin) -> Option<(DerivativeAxis, DerivativeControl)> {
    use {DerivativeAxis as Axis, DerivativeControl as Control};
    Some(match function {
        Builtin::DFdx => (Axis::X, Control::None),
        Builtin::DFdy => (Axis::Y, Control::None),
        Builtin::Fwidth => (Axis::Width, Control::None),
        Builtin::DFdxFine => (Axis::X, Control::Fine),
        Builtin::DFdyFine => (Axis::Y, Control::Fine),
        Builtin::FwidthFine => (Axis::Width, Control::Fine),
        Builtin::DFdxCoarse => (Axis::X, Control::Coarse),
        Builtin::DFdyCoarse => (Axis::Y, Control::Coarse),
        Builtin::FwidthCoarse => (Axis::Width, Control::Coarse),
        _ => return None,
    })
}

#[rustfmt::skip]
fn is_bitcast(function: Builtin) -> bool {
    use Builtin::*;
    matches!(
        function,
        FloatBitsToInt | FloatBitsToUint | IntBitsToFloat
            | UintBitsToFloat | PackDouble2x32 | UnpackDouble2x32
            | DoubleBitsToInt64 | DoubleBitsToUint64 | Int64BitsToDouble | Uint64BitsToDouble
            | Float16BitsToInt16 | Float16BitsToUint16 | Int16BitsToFloat16 | Uint16BitsToFloat16
            | PackInt2x32 | PackUint2x32 | UnpackInt2x32
            | UnpackUint2x32 | PackFloat2x16 | UnpackFloat2x16
            | PackInt2x16 | PackUint2x16 | PackInt4x16 | PackUint4x16
            | UnpackInt2x16 | UnpackUint2x16 | UnpackInt4x16
            | UnpackUint4x16 | Pack32 | Pack64 | Unpack16 | Unpack32
    )
}

fn magnitude(value: Value) -> f64 {
    if let Value::Float(value) = value { value } else { value.integer().unwrap_or(0) as f64 }
}

impl Builder<'_> {
    /// A call of a built-in function, and its value if it has one.
    pub(super) fn builtin(&mut self, call: NodeId) -> Option<Typed> {
        let function = self.shader.called_builtin(call)?;
        let ty = self.shader.ty(call);
        let nodes = self.shader.children(call);
        match nodes.first().map(|&first| self.shader.ty(first)) {
            Some(first) if first.is_opaque() => return self.texture_function(function, call),
            _ if matches!(function, Builtin::Modf | Builtin::Frexp) => {
                return Some(self.split_float(function, nodes));
            }
            _ if !function.is_constant() => return self.invocation_function(function, call),
            _ => {}
        }
        let first = self.value(*nodes.first()?);
        let mut arguments = [first; 4];
        for (position, &node) in nodes.iter().enumerate().take(4).skip(1) {
            let is_bit_range =
                matches!(function, Builtin::BitfieldExtract | Builtin::BitfieldInsert);
            let is_unsigned = is_bit_range && position + 2 >= nodes.len();
            arguments[position] =
                if is_unsigned { self.value_as(node, Scalar::Uint) } else { self.value(node) };
        }
        let arguments = &mut arguments[..nodes.len().min(4)];
        self.hide_undefined(function, nodes, arguments);
        Some(self.numeric_function(function, arguments, ty))
    }

    /// WGSL refuses some constant arguments for which GLSL merely leaves the result undefined.
    fn hide_undefined(&mut self, function: Builtin, nodes: &[NodeId], arguments: &mut [Typed]) {
        let shader = self.shader;
        let (position, is_harmless): (usize, fn(f64, f64) -> bool) = match function {
            Builtin::Clamp => (1, |low, high| low <= high),
            Builtin::Smoothstep => (0, |low, high| low < high),
            Builtin::Ldexp => {
                return arguments[1] =
                    self.hide_unless(arguments[1], nodes[1], |it| magnitude(it) <= 16.0);
            }
            Builtin::BitfieldExtract | Builtin::BitfieldInsert => {
                (nodes.len() - 2, |offset, bits| {
                    offset >= 0.0 && bits >= 0.0 && offset + bits <= 32.0
                })
            }
            _ => return,
        };
        let constants = shader.constant(nodes[position]).zip(shader.constant(nodes[position + 1]));
        let all_harmless = |(one, other): (&[Value], &[Value])| {
            one.iter().zip(other).all(|(&a, &b)| is_harmless(magnitude(a), magnitude(b)))
        };
        if self.is_constant(arguments[position + 1]) && !constants.is_some_and(all_harmless) {
            arguments[position] = self.prevent_const_eval(arguments[position]);
        }
    }

    fn numeric_function(&mut self, function: Builtin, arguments: &mut [Typed], ty: Type) -> Typed {
        match (function, &*arguments) {
            (Builtin::Atan, [_, _]) => self.math(MathFunction::Atan2, arguments, ty),
            (Builtin::Mix, &[x, y, choice]) if choice.ty.is_bool() => self.select(choice, y, x),
            (Builtin::Mod, &[x, y]) => {
                let quotient = self.by_component(BinaryOperator::Divide, x, y, ty);
                let whole = self.math(MathFunction::Floor, &[quotient], ty);
                let product = self.binary(BinaryOperator::Multiply, y, whole, ty);
                self.binary(BinaryOperator::Subtract, x, product, ty)
            }
            (Builtin::Inverse, _)
                if self.is_for(Language::Wgsl) && ty.scalar() != Some(Scalar::Double) =>
            {
                self.math(MathFunction::Inverse, arguments, ty)
            }
            (Builtin::MatrixCompMult, &[x, y]) => {
                self.by_component(BinaryOperator::Multiply, x, y, ty)
            }
            (Builtin::OuterProduct, &[column, row]) => {
                self.compose_each(ty, ty.columns(), |this, index| {
                    let factor = this.part(row, index);
                    this.binary(BinaryOperator::Multiply, column, factor, column.ty)
                })
            }
            (Builtin::NotEqual, &[x, y]) => self.not_equal(x, y),
            (Builtin::Not, &[x]) => self.not(x),
            (Builtin::All, &[x]) => self.reduce(RelationalFunction::All, x),
            (Builtin::Any, &[x]) => self.reduce(RelationalFunction::Any, x),
            (Builtin::Isnan | Builtin::Isinf, &[x]) => self.classify(function, x, ty),
            (_, &[x]) if is_bitcast(function) => {
                // naga's HLSL has none of 64 bits, and splits words only into `float16_t`s.
                let is_odd = |it: &Type| {
                    it.scalar().is_some_and(|scalar| {
                        scalar.bits() == 64
                            || scalar.bits() == 16
                                && scalar.is_integer()
                                && x.ty.rows() != ty.rows()
                    })
                };
                if [x.ty, ty].iter().any(is_odd) && self.is_for(Language::Hlsl) {
                    self.refuse_function(function, ty)
                } else {
                    self.bitcast(x, ty)
                }
            }
            (_, &[x, ..]) => {
                match (math_function(function), comparison(function), derivative(function)) {
                    (Some(function), ..) => self.direct_function(function, arguments, ty),
                    (_, Some(operator), _) => self.binary(operator, x, arguments[1], ty),
                    (.., Some((axis, ctrl))) => {
                        self.allow_divergent_derivatives();
                        let x = self.convert(x, Scalar::Float);
                        let slope = self.add_pinned(
                            Expression::Derivative { axis, ctrl, expr: x.handle },
                            x.ty,
                        );
                        self.convert(slope, ty.scalar().unwrap_or(Scalar::Float))
                    }
                    _ => self.refuse_function(function, ty),
                }
            }
            _ => self.refuse_function(function, ty),
        }
    }

    pub(super) fn refuse_function(&mut self, function: Builtin, ty: Type) -> Typed {
        self.refuse_value(&format!("`{}`", function.name()), ty)
    }

    fn direct_function(
        &mut self,
        function: MathFunction,
        arguments: &mut [Typed],
        ty: Type,
    ) -> Typed {
        use MathFunction::*;
        let first = arguments[0].ty;
        match function {
            Min | Max | Clamp | Step | SmoothStep => {
                arguments.iter_mut().for_each(|it| *it = self.splat(*it, ty.rows()))
            }
            CountOneBits | FirstTrailingBit | FirstLeadingBit => {
                let found = self.math(function, arguments, first);
                return self.convert(found, ty.scalar().unwrap_or(Scalar::Int));
            }
            Length if first.is_scalar() => return self.math(Abs, arguments, ty),
            // naga has these only for vectors. A zero beside each scalar changes nothing.
            Distance | Dot | Normalize | Reflect | Refract | FaceForward if first.is_scalar() => {
                let zero = self.zero(first);
                let vectors = arguments.len() - usize::from(function == Refract);
                for argument in &mut arguments[..vectors] {
                    *argument = self.compose(first.resized(2), vec![argument.handle, zero.handle]);
                }
                let found = self.math(
                    function,
                    arguments,
                    if matches!(function, Distance | Dot) { ty } else { ty.resized(2) },
                );
                return self.part(found, 0);
            }
            _ => {}
        }
        self.math(function, arguments, ty)
    }

    /// `isnan` and `isinf`, by the bits: WGSL has neither, and its compilers may assume that no
    /// comparison meets one.
    fn classify(&mut self, function: Builtin, x: Typed, ty: Type) -> Typed {
        if function == Builtin::Isinf && x.ty.scalar() == Some(Scalar::Double) {
            let size = self.math(MathFunction::Abs, &[x], x.ty);
            let largest = self.number(x.ty, f64::MAX);
            return self.binary(BinaryOperator::Greater, size, largest, ty);
        }
        let words = ty.with_scalar(Scalar::Uint);
        let x = self.convert(x, Scalar::Float);
        let bits = self.bitcast(x, words);
        let mask = self.uint(i32::MAX as u32);
        let size = self.by_component(BinaryOperator::And, bits, mask, words);
        let infinity = self.uint(f32::INFINITY.to_bits());
        let operator = if function == Builtin::Isnan {
            BinaryOperator::Greater
        } else {
            BinaryOperator::Equal
        };
        self.by_component(operator, size, infinity, ty)
    }

    /// `modf` and `frexp`, whose two results naga gives as a struct.
    fn split_float(&mut self, function: Builtin, nodes: &[NodeId]) -> Typed {
        let x = self.value(nodes[0]);
        let second = self.place(nodes[1]);
        if function == Builtin::Frexp && x.ty.scalar() != Some(Scalar::Float) {
            return self
                .refuse_value(&format!("`frexp` of a `{}`", self.shader.type_name(x.ty)), x.ty);
        }
        let size = x.ty.is_vector().then(|| vector_size(x.ty.rows()));
        let scalar = self.scalar(x.ty.scalar().unwrap_or(Scalar::Float));
        let (function, result) = match function {
            Builtin::Modf => (MathFunction::Modf, PredeclaredType::ModfResult { size, scalar }),
            _ => (MathFunction::Frexp, PredeclaredType::FrexpResult { size, scalar }),
        };
        self.module.generate_predeclared_type(result);
        let both = self.math(function, &[x], Type::VOID);
        let [first, other] = [(0, x.ty), (1, self.shader.ty(nodes[1]))].map(|(index, ty)| {
            self.add(Expression::AccessIndex { base: both.handle, index }, ty, &[both])
        });
        self.store(second, other);
        first
    }

    /// GLSL leaves derivatives in divergent control flow undefined, where WGSL refuses all that may
    /// be there.
    pub(super) fn allow_divergent_derivatives(&mut self) {
        if self.module.diagnostic_filter_leaf.is_none() {
            let rule = FilterableTriggeringRule::Standard(
                StandardFilterableTriggeringRule::DerivativeUniformity,
            );
            let inner = DiagnosticFilter { new_severity: Severity::Off, triggering_rule: rule };
            let filter = DiagnosticFilterNode { inner, parent: None };
            self.module.diagnostic_filter_leaf =
                Some(self.module.diagnostic_filters.append(filter, naga::Span::UNDEFINED));
        }
    }
}
