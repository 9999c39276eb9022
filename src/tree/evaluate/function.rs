//! Which rule each built-in function follows, and the rules that go component by component (GLSL
//! 4.60, 8.1 to 8.3).

use super::Evaluation;
use super::bits::Packing::{Bits, Normalized};
use super::componentwise::Rule::{self, Floats, Integers};
use super::componentwise::for_either;
use super::number::{self, exponent, scale};
use super::operator::{DIVISION_BY_ZERO, comparison, float_arithmetic, unary};
use crate::tree::{BinaryOp, Builtin, Scalar, Type, UnaryOp, Value};

/// The rule of `function`, if it goes component by component.
pub(super) fn rule(function: Builtin, operands: &[Type], is_float: bool) -> Option<Rule> {
    use Builtin::*;
    match function {
        Atan if operands.len() == 2 => Some(Floats(|scope, [y, x, _]| {
            scope.undefined_if(x == 0.0 && y == 0.0, "`atan` of two zeros");
            y.atan2(x)
        })),
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh
        | Acosh | Atanh => trigonometric(function),
        Pow | Exp | Log | Exp2 | Log2 | Sqrt | Inversesqrt | Ldexp => exponential(function),
        Abs | Sign | Floor | Trunc | Round | RoundEven | Ceil | Fract | Mod => {
            rounding(function, is_float)
        }
        Mix if operands.last()?.is_bool() => {
            Some(for_either!(is_float, |_, [x, y, selector]| select(x, y, selector)))
        }
        Min | Max | Min3 | Max3 | Mid3 | Clamp | Mix | Step | Smoothstep => {
            blending(function, is_float)
        }
        Isnan => Some(Floats(|_, [x, ..]| x.is_nan().into())),
        Isinf => Some(Floats(|_, [x, ..]| x.is_infinite().into())),
        Fma => Some(Floats(|_, [a, b, c]| a.mul_add(b, c))),
        MatrixCompMult => float_arithmetic(BinaryOp::Multiply),
        LessThan => comparison(BinaryOp::Less, is_float),
        LessThanEqual => comparison(BinaryOp::LessEqual, is_float),
        GreaterThan => comparison(BinaryOp::Greater, is_float),
        GreaterThanEqual => comparison(BinaryOp::GreaterEqual, is_float),
        Equal => comparison(BinaryOp::Equal, is_float),
        NotEqual => comparison(BinaryOp::NotEqual, is_float),
        Not => unary(UnaryOp::Not, is_float),
        _ => None,
    }
}

fn trigonometric(function: Builtin) -> Option<Rule> {
    Some(Floats(match function {
        Builtin::Radians => |_, [x, ..]| x.to_radians(),
        Builtin::Degrees => |_, [x, ..]| x.to_degrees(),
        Builtin::Sin => |_, [x, ..]| x.sin(),
        Builtin::Cos => |_, [x, ..]| x.cos(),
        Builtin::Tan => |_, [x, ..]| x.tan(),
        Builtin::Asin => |scope, [x, ..]| {
            scope.undefined_if(x.abs() > 1.0, "`asin` of a number outside -1 to 1");
            x.asin()
        },
        Builtin::Acos => |scope, [x, ..]| {
            scope.undefined_if(x.abs() > 1.0, "`acos` of a number outside -1 to 1");
            x.acos()
        },
        Builtin::Atan => |_, [x, ..]| x.atan(),
        Builtin::Sinh => |_, [x, ..]| x.sinh(),
        Builtin::Cosh => |_, [x, ..]| x.cosh(),
        Builtin::Tanh => |_, [x, ..]| x.tanh(),
        Builtin::Asinh => |_, [x, ..]| x.asinh(),
        Builtin::Acosh => |scope, [x, ..]| {
            scope.undefined_if(x < 1.0, "`acosh` of a number below 1");
            x.acosh()
        },
        Builtin::Atanh => |scope, [x, ..]| {
            scope.undefined_if(x.abs() >= 1.0, "`atanh` of a number not between -1 and 1");
            x.atanh()
        },
        _ => return None,
    }))
}

fn exponential(function: Builtin) -> Option<Rule> {
    const LOGARITHM: &str = "the logarithm of a number that is not positive";
    Some(Floats(match function {
        Builtin::Pow => |scope, [x, y, _]| {
            scope.undefined_if(x < 0.0, "a power of a negative number");
            scope.undefined_if(x == 0.0 && y <= 0.0, "a power of zero that is not positive");
            x.powf(y)
        },
        Builtin::Exp => |_, [x, ..]| x.exp(),
        Builtin::Exp2 => |_, [x, ..]| x.exp2(),
        Builtin::Log => |scope, [x, ..]| {
            scope.undefined_if(x <= 0.0, LOGARITHM);
            x.ln()
        },
        Builtin::Log2 => |scope, [x, ..]| {
            scope.undefined_if(x <= 0.0, LOGARITHM);
            x.log2()
        },
        Builtin::Sqrt => |scope, [x, ..]| {
            scope.undefined_if(x < 0.0, "the square root of a negative number");
            x.sqrt()
        },
        Builtin::Inversesqrt => |scope, [x, ..]| {
            scope.undefined_if(x <= 0.0, "`inversesqrt` of a number that is not positive");
            x.sqrt().recip()
        },
        Builtin::Ldexp => |scope, [x, exponent, _]| {
            let scaled = number::round(scale(x, exponent as i32), scope.scalar);
            let overflows = x.is_finite() && !scaled.is_finite();
            scope.undefined_if(overflows, "`ldexp` beyond the type's range");
            scaled
        },
        _ => return None,
    }))
}

fn rounding(function: Builtin, is_float: bool) -> Option<Rule> {
    Some(match function {
        Builtin::Abs => for_either!(is_float, |_, [x, ..]| x.abs()),
        Builtin::Sign if is_float => {
            Floats(|_, [x, ..]| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)))
        }
        Builtin::Sign => Integers(|_, [x, ..]| x.signum()),
        Builtin::Floor => Floats(|_, [x, ..]| x.floor()),
        Builtin::Ceil => Floats(|_, [x, ..]| x.ceil()),
        Builtin::Trunc => Floats(|_, [x, ..]| x.trunc()),
        // `round` may round a half either way, and GPUs have one instruction for both.
        Builtin::Round | Builtin::RoundEven => Floats(|_, [x, ..]| x.round_ties_even()),
        Builtin::Fract => Floats(|_, [x, ..]| x - x.floor()),
        // Each step is rounded, or `mod(1.0, 0.1)` would be a whole period away from what a GPU
        // makes of it.
        Builtin::Mod => Floats(|scope, [x, y, _]| {
            scope.undefined_if(y == 0.0, DIVISION_BY_ZERO);
            x - number::round(y * number::round(x / y, scope.scalar).floor(), scope.scalar)
        }),
        _ => return None,
    })
}

fn select<T: PartialEq + From<bool>>(x: T, y: T, selector: T) -> T {
    if selector == T::from(true) { y } else { x }
}

fn min<T: PartialOrd>(x: T, y: T) -> T {
    if y < x { y } else { x }
}

fn max<T: PartialOrd>(x: T, y: T) -> T {
    if x < y { y } else { x }
}

fn blending(function: Builtin, is_float: bool) -> Option<Rule> {
    Some(match function {
        Builtin::Min => for_either!(is_float, |_, [x, y, _]| min(x, y)),
        Builtin::Max => for_either!(is_float, |_, [x, y, _]| max(x, y)),
        Builtin::Min3 => for_either!(is_float, |_, [x, y, z]| min(min(x, y), z)),
        Builtin::Max3 => for_either!(is_float, |_, [x, y, z]| max(max(x, y), z)),
        Builtin::Mid3 => for_either!(is_float, |_, [x, y, z]| max(min(x, y), min(max(x, y), z))),
        Builtin::Clamp => for_either!(is_float, |scope, [x, low, high]| {
            scope.undefined_if(high < low, "`clamp` with its minimum above its maximum");
            min(max(x, low), high)
        }),
        Builtin::Mix => Floats(|_, [x, y, a]| x * (1.0 - a) + y * a),
        Builtin::Step => Floats(|_, [edge, x, _]| if x < edge { 0.0 } else { 1.0 }),
        Builtin::Smoothstep => Floats(|scope, [low, high, x]| {
            scope.undefined_if(low >= high, "`smoothstep` with its edges out of order");
            let t = (x - low) / (high - low);
            let t = if t > 0.0 { t.min(1.0) } else { 0.0 };
            t * t * (3.0 - 2.0 * t)
        }),
        _ => return None,
    })
}

impl Evaluation<'_> {
    /// The functions that have no [`rule`].
    pub(super) fn call(&mut self, function: Builtin) -> Option<()> {
        use Builtin::*;
        match function {
            Length | Distance | Dot | Cross | Normalize | Faceforward | Reflect | Refract => {
                self.geometric(function)
            }
            OuterProduct | Transpose | Determinant | Inverse => self.matrix_function(function),
            Any => self.push(Value::Bool(self.has_component(true)?)),
            All => self.push(Value::Bool(!self.has_component(false)?)),
            Frexp => self.frexp(),
            Modf => self.modf(),
            CountLeadingZeros | CountTrailingZeros | AbsoluteDifference | AddSaturate
            | SubtractSaturate | Average | AverageRounded | Multiply32x16 => {
                self.vendor_integer_function(function)
            }
            BitCount | FindLSB | FindMSB | BitfieldReverse | BitfieldExtract | BitfieldInsert
            | UaddCarry | UsubBorrow | UmulExtended | ImulExtended => {
                self.integer_function(function)
            }
            DFdx | DFdy | Fwidth | DFdxFine | DFdyFine | FwidthFine | DFdxCoarse | DFdyCoarse
            | FwidthCoarse => self.floats(&|_, [_]| 0.0),
            _ => self.packing(function),
        }
    }

    fn packing(&mut self, function: Builtin) -> Option<()> {
        use Builtin::*;
        match function {
            PackUnorm2x16 => self.pack(Normalized(Scalar::Uint16)),
            PackSnorm2x16 => self.pack(Normalized(Scalar::Int16)),
            PackUnorm4x8 => self.pack(Normalized(Scalar::Uint8)),
            PackSnorm4x8 => self.pack(Normalized(Scalar::Int8)),
            PackHalf2x16 => self.pack(Bits(Scalar::Float16)),
            UnpackUnorm2x16 => self.unpack(Normalized(Scalar::Uint16)),
            UnpackSnorm2x16 => self.unpack(Normalized(Scalar::Int16)),
            UnpackUnorm4x8 => self.unpack(Normalized(Scalar::Uint8)),
            UnpackSnorm4x8 => self.unpack(Normalized(Scalar::Int8)),
            UnpackHalf2x16 => self.unpack(Bits(Scalar::Float16)),
            FloatBitsToInt | FloatBitsToUint | IntBitsToFloat | UintBitsToFloat
            | DoubleBitsToInt64 | DoubleBitsToUint64 | Int64BitsToDouble | Uint64BitsToDouble
            | Float16BitsToInt16 | Float16BitsToUint16 | Int16BitsToFloat16
            | Uint16BitsToFloat16 | PackDouble2x32 | UnpackDouble2x32 | PackFloat2x16
            | UnpackFloat2x16 | PackInt2x32 | PackUint2x32 | UnpackInt2x32 | UnpackUint2x32
            | PackInt2x16 | PackUint2x16 | UnpackInt2x16 | UnpackUint2x16 | PackInt4x16
            | PackUint4x16 | UnpackInt4x16 | UnpackUint4x16 | Pack16 | Pack32 | Pack64
            | Unpack8 | Unpack16 | Unpack32 => self.reinterpret(),
            _ => None,
        }
    }

    fn has_component(&self, value: bool) -> Option<bool> {
        Some(self.operands.first()?.values.contains(&Value::Bool(value)))
    }

    fn frexp(&mut self) -> Option<()> {
        self.floats(&|this, [x]| {
            this.undefined_if(!x.is_finite(), "`frexp` of an infinity or a NaN");
            scale(x, -exponent(x))
        })?;
        self.result = self.result.with_scalar(Scalar::Int);
        self.each(&|_, [x]| Value::Int(exponent(number::float(x)).into()))
    }

    fn modf(&mut self) -> Option<()> {
        self.floats(&|_, [x]| {
            let fraction = if x.is_infinite() { 0.0 } else { x.fract() };
            fraction.copysign(x)
        })?;
        self.floats(&|_, [x]| x.trunc())
    }
}
