//! Which rule each built-in function follows, and the rules that go component by component (GLSL
//! 4.60, 8.1 to 8.3).

use std::cmp::Ordering::Less;

use super::Evaluation;
use super::bits::Packing::{Bits, Normalized};
use super::number::{self, compare, exponent, scale};
use super::operator::DIVISION_BY_ZERO;
use crate::tree::{BinaryOp, Builtin, Scalar, UnaryOp, Value};

impl Evaluation<'_> {
    pub(super) fn call(&mut self, function: Builtin) -> Option<()> {
        use Builtin::*;
        match function {
            Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh
            | Asinh | Acosh | Atanh => self.trigonometric(function),
            Pow | Exp | Log | Exp2 | Log2 | Sqrt | Inversesqrt | Frexp | Ldexp => {
                self.exponential(function)
            }
            Abs | Sign | Floor | Trunc | Round | RoundEven | Ceil | Fract | Mod | Modf => {
                self.rounding(function)
            }
            Min | Max | Min3 | Max3 | Mid3 | Clamp | Mix | Step | Smoothstep => {
                self.blending(function)
            }
            CountLeadingZeros | CountTrailingZeros | AbsoluteDifference | AddSaturate
            | SubtractSaturate | Average | AverageRounded | Multiply32x16 => {
                self.vendor_integer_function(function)
            }
            Isnan => self.each(&|_, [x]| Value::Bool(number::float(x).is_nan())),
            Isinf => self.each(&|_, [x]| Value::Bool(number::float(x).is_infinite())),
            Fma => self.floats(&|_, [a, b, c]| a.mul_add(b, c)),
            MatrixCompMult => self.floats(&|_, [x, y]| x * y),
            Length | Distance | Dot | Cross | Normalize | Faceforward | Reflect | Refract => {
                self.geometric(function)
            }
            OuterProduct | Transpose | Determinant | Inverse => self.matrix_function(function),
            LessThan | LessThanEqual | GreaterThan | GreaterThanEqual | Equal | NotEqual | Any
            | All | Not => self.relational(function),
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

    /// A function of one number that is defined for all.
    fn total(&mut self, function: fn(f64) -> f64) -> Option<()> {
        self.floats(&|_, [x]| function(x))
    }

    /// A function of one number that is not defined where `is_outside`.
    fn partial(
        &mut self,
        function: fn(f64) -> f64,
        is_outside: fn(f64) -> bool,
        reason: &'static str,
    ) -> Option<()> {
        self.floats(&|this, [x]| {
            this.undefined_if(is_outside(x), reason);
            function(x)
        })
    }

    fn trigonometric(&mut self, function: Builtin) -> Option<()> {
        match function {
            Builtin::Radians => self.total(f64::to_radians),
            Builtin::Degrees => self.total(f64::to_degrees),
            Builtin::Sin => self.total(f64::sin),
            Builtin::Cos => self.total(f64::cos),
            Builtin::Tan => self.total(f64::tan),
            Builtin::Asin => {
                self.partial(f64::asin, |x| x.abs() > 1.0, "`asin` of a number outside -1 to 1")
            }
            Builtin::Acos => {
                self.partial(f64::acos, |x| x.abs() > 1.0, "`acos` of a number outside -1 to 1")
            }
            Builtin::Atan if self.operands.len() == 1 => self.total(f64::atan),
            Builtin::Atan => self.floats(&|this, [y, x]| {
                this.undefined_if(x == 0.0 && y == 0.0, "`atan` of two zeros");
                y.atan2(x)
            }),
            Builtin::Sinh => self.total(f64::sinh),
            Builtin::Cosh => self.total(f64::cosh),
            Builtin::Tanh => self.total(f64::tanh),
            Builtin::Asinh => self.total(f64::asinh),
            Builtin::Acosh => self.partial(f64::acosh, |x| x < 1.0, "`acosh` of a number below 1"),
            Builtin::Atanh => self.partial(
                f64::atanh,
                |x| x.abs() >= 1.0,
                "`atanh` of a number not between -1 and 1",
            ),
            _ => None,
        }
    }

    fn exponential(&mut self, function: Builtin) -> Option<()> {
        const LOGARITHM: &str = "the logarithm of a number that is not positive";
        match function {
            Builtin::Pow => self.floats(&|this, [x, y]| {
                this.undefined_if(x < 0.0, "a power of a negative number");
                this.undefined_if(x == 0.0 && y <= 0.0, "a power of zero that is not positive");
                x.powf(y)
            }),
            Builtin::Exp => self.total(f64::exp),
            Builtin::Exp2 => self.total(f64::exp2),
            Builtin::Log => self.partial(f64::ln, |x| x <= 0.0, LOGARITHM),
            Builtin::Log2 => self.partial(f64::log2, |x| x <= 0.0, LOGARITHM),
            Builtin::Sqrt => {
                self.partial(f64::sqrt, |x| x < 0.0, "the square root of a negative number")
            }
            Builtin::Inversesqrt => self.partial(
                |x| x.sqrt().recip(),
                |x| x <= 0.0,
                "`inversesqrt` of a number that is not positive",
            ),
            Builtin::Frexp => {
                self.partial(
                    |x| scale(x, -exponent(x)),
                    |x| !x.is_finite(),
                    "`frexp` of an infinity or a NaN",
                )?;
                self.result = self.result.with_scalar(Scalar::Int);
                self.each(&|_, [x]| Value::Int(exponent(number::float(x)).into()))
            }
            Builtin::Ldexp => {
                let scalar = self.result.scalar()?;
                self.floats(&|this, [x, exponent]| {
                    let scaled = number::round(scale(x, exponent as i32), scalar);
                    this.undefined_if(
                        x.is_finite() && !scaled.is_finite(),
                        "`ldexp` beyond the type's range",
                    );
                    scaled
                })
            }
            _ => None,
        }
    }

    fn rounding(&mut self, function: Builtin) -> Option<()> {
        let scalar = self.result.scalar()?;
        match function {
            Builtin::Abs if scalar.is_float() => self.total(f64::abs),
            Builtin::Abs => self.integers(&|_, [x]| x.abs()),
            Builtin::Sign => self.total(|x| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0))),
            Builtin::Floor => self.total(f64::floor),
            Builtin::Ceil => self.total(f64::ceil),
            Builtin::Trunc => self.total(f64::trunc),
            // `round` may round a half either way, and GPUs have one instruction for both.
            Builtin::Round | Builtin::RoundEven => self.total(f64::round_ties_even),
            Builtin::Fract => self.total(|x| x - x.floor()),
            // Each step is rounded, or `mod(1.0, 0.1)` would be a whole period away from what a GPU
            // makes of it.
            Builtin::Mod => self.floats(&|this, [x, y]| {
                this.undefined_if(y == 0.0, DIVISION_BY_ZERO);
                x - number::round(y * number::round(x / y, scalar).floor(), scalar)
            }),
            Builtin::Modf => {
                self.total(|x| {
                    let fraction = if x.is_infinite() { 0.0 } else { x.fract() };
                    fraction.copysign(x)
                })?;
                self.total(f64::trunc)
            }
            _ => None,
        }
    }

    fn blending(&mut self, function: Builtin) -> Option<()> {
        let is_less = |x: Value, y: Value| compare(x, y) == Some(Less);
        let min = |x: Value, y: Value| if is_less(y, x) { y } else { x };
        let max = |x: Value, y: Value| if is_less(x, y) { y } else { x };
        match function {
            Builtin::Min => self.each(&|_, [x, y]| min(x, y)),
            Builtin::Max => self.each(&|_, [x, y]| max(x, y)),
            Builtin::Min3 => self.each(&|_, [x, y, z]| min(min(x, y), z)),
            Builtin::Max3 => self.each(&|_, [x, y, z]| max(max(x, y), z)),
            Builtin::Mid3 => self.each(&|_, [x, y, z]| max(min(x, y), min(max(x, y), z))),
            Builtin::Clamp => self.each(&|this, [x, low, high]| {
                this.undefined_if(is_less(high, low), "`clamp` with its minimum above its maximum");
                min(max(x, low), high)
            }),
            Builtin::Mix if self.operands.last()?.ty.is_bool() => {
                self.each(&|_, [x, y, selects]| if selects == Value::Bool(true) { y } else { x })
            }
            Builtin::Mix => self.floats(&|_, [x, y, a]| x * (1.0 - a) + y * a),
            Builtin::Step => self.floats(&|_, [edge, x]| if x < edge { 0.0 } else { 1.0 }),
            Builtin::Smoothstep => self.floats(&|this, [low, high, x]| {
                this.undefined_if(low >= high, "`smoothstep` with its edges out of order");
                let t = (x - low) / (high - low);
                let t = if t > 0.0 { t.min(1.0) } else { 0.0 };
                t * t * (3.0 - 2.0 * t)
            }),
            _ => None,
        }
    }

    fn relational(&mut self, function: Builtin) -> Option<()> {
        let values = self.operands.first()?.values;
        match function {
            Builtin::LessThan => self.comparison(BinaryOp::Less),
            Builtin::LessThanEqual => self.comparison(BinaryOp::LessEqual),
            Builtin::GreaterThan => self.comparison(BinaryOp::Greater),
            Builtin::GreaterThanEqual => self.comparison(BinaryOp::GreaterEqual),
            Builtin::Equal => self.comparison(BinaryOp::Equal),
            Builtin::NotEqual => self.comparison(BinaryOp::NotEqual),
            Builtin::Any => self.push(Value::Bool(values.contains(&Value::Bool(true)))),
            Builtin::All => self.push(Value::Bool(!values.contains(&Value::Bool(false)))),
            Builtin::Not => self.unary(UnaryOp::Not),
            _ => None,
        }
    }
}
