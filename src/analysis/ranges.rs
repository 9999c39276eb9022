//! Value ranges.

use super::interpreter::negated;
use super::lattice::{BoundedLattice, Interval, Lattice};
use super::{Analysis, Operation};
use crate::tree::evaluate::{Componentwise, convert, float};
use crate::tree::{BinaryOp, Builtin, Op, Precision, Scalar, Shader, Type, UnaryOp, Value};

/// Finds bounds for each number. `false` is 0 and `true` is 1.
///
/// The bounds of an integer hold on any GPU: one that may not fit the least width of its precision
/// can be anything. Those of a floating-point number hold at full precision and without NaN, so no
/// integer or branch depends on them.
#[derive(Clone, Copy, Debug)]
pub struct Ranges<'a> {
    shader: &'a Shader,
    follows_floats: bool,
}

impl<'a> Ranges<'a> {
    /// The rules for `shader`.
    pub const fn new(shader: &'a Shader) -> Self {
        Self { shader, follows_floats: true }
    }

    /// Rules that know nothing of floating-point numbers, and are quicker for it.
    pub(super) const fn of_integers(shader: &'a Shader) -> Self {
        Self { shader, follows_floats: false }
    }
}

/// The numbers that every GPU holds in a `scalar` of `precision` (ESSL 1.00, 4.5.2, and ESSL 3.00,
/// 4.5.1).
pub(super) fn least_range(shader: &Shader, scalar: Scalar, precision: Precision) -> Interval {
    let version = shader.dialect.version;
    let is_essl_100 = version.is_es() && version.number == 100;
    // In ESSL, an operation that has no precision of its own may get any from its user.
    let precision = precision.or(if version.is_es() { Precision::Low } else { Precision::High });
    let around_zero = |most: f64| Interval::new(-most, most);
    match (scalar, precision) {
        (Scalar::Float, Precision::Low) => around_zero(2.0),
        (Scalar::Float, Precision::Medium) => around_zero(16384.0),
        (Scalar::Int, Precision::Low) => around_zero(255.0),
        (Scalar::Int, Precision::Medium) => around_zero(if is_essl_100 { 1023.0 } else { 32767.0 }),
        (Scalar::Int, _) if is_essl_100 => around_zero(65535.0),
        (Scalar::Uint, Precision::Low) => Interval::new(0.0, 511.0),
        (Scalar::Uint, Precision::Medium) => Interval::new(0.0, 65535.0),
        _ => whole_range(scalar),
    }
}

fn whole_range(scalar: Scalar) -> Interval {
    let count = (1_u64 << scalar.bits().min(32)) as f64;
    match scalar {
        Scalar::Bool => Interval::new(0.0, 1.0),
        _ if scalar.is_float() || scalar.bits() > 32 => Interval::top(),
        _ if scalar.is_signed() => Interval::new(-count / 2.0, count / 2.0 - 1.0),
        _ => Interval::new(0.0, count - 1.0),
    }
}

/// The range of an operation that is monotonic in each operand, from its values at their
/// bounds.
fn at_corners(operation: &Operation<'_>, operands: &[Interval]) -> Interval {
    // A double holds any result that an integer could, and does not wrap.
    let ty = if operation.ty.is_float() { operation.ty } else { Type::DOUBLE };
    let Some(rule) = Componentwise::of(operation.op, ty, &[ty; 3][..operands.len()]) else {
        return Interval::top();
    };
    let mut range = Interval::bottom();
    // Each bit of `corner` chooses the low or the high bound of one operand.
    for corner in 0..1_u32 << operands.len() {
        let bound = |position: usize, _| {
            let operand = operands.get(position).unwrap_or(&operands[0]);
            let is_high = corner >> position & 1 == 1;
            Some(Value::Float(if is_high { operand.high() } else { operand.low() }))
        };
        let mut result = [Value::Float(0.0)];
        if rule.apply(bound, &mut result).is_none() {
            return Interval::top();
        }
        range = range.join(&Interval::point(float(result[0])));
    }
    range
}

fn binary_range(operation: &Operation<'_>, op: BinaryOp, [left, right]: [Interval; 2]) -> Interval {
    let is_natural = |range: Interval| range.low() >= 0.0;
    match op {
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {
            at_corners(operation, &[left, right])
        }
        BinaryOp::Divide if operation.ty.is_float() && !right.contains(0.0) => {
            at_corners(operation, &[left, right])
        }
        _ if operation.operands[0].is_float() => Interval::top(),
        BinaryOp::Divide if is_natural(left) && right.low() >= 1.0 => {
            Interval::new((left.low() / right.high()).floor(), (left.high() / right.low()).floor())
        }
        BinaryOp::Remainder if is_natural(left) && right.low() >= 1.0 => {
            Interval::new(0.0, left.high().min(right.high() - 1.0))
        }
        BinaryOp::BitAnd => {
            let within = |mask: Interval| {
                if is_natural(mask) { Interval::new(0.0, mask.high()) } else { Interval::top() }
            };
            within(left).meet(&within(right))
        }
        // A shift by fewer bits than the narrowest integer has is always defined.
        BinaryOp::ShiftRight if is_natural(left) && right.is_subseteq(&Interval::new(0.0, 7.0)) => {
            Interval::new(0.0, (left.high() / right.low().exp2()).floor())
        }
        _ if op.is_ordering() || op.is_equality() => {
            let can_be = |op: BinaryOp| satisfying(op, left, right) != Interval::bottom();
            let is_always_true = !can_be(negated(op));
            Interval::new(f64::from(is_always_true), f64::from(can_be(op)))
        }
        _ => Interval::top(),
    }
}

fn builtin_range(operation: &Operation<'_>, function: Builtin, operands: &[Interval]) -> Interval {
    use Builtin::*;
    match (function, operands) {
        (Min | Max | Floor | Ceil | Trunc | Sign | Step | Exp | Exp2 | Radians | Degrees, _) => {
            at_corners(operation, operands)
        }
        (Clamp, [_, low, high]) if low.high() <= high.low() => at_corners(operation, operands),
        (Sqrt, [x]) => {
            let defined = x.meet(&Interval::new(0.0, f64::INFINITY));
            // If `x` is always negative, this gives zero rather than an empty range.
            let operand = defined.join(&Interval::point(x.high().max(0.0)));
            at_corners(operation, &[operand])
        }
        (Abs, [x]) => Interval::new(x.low().max(-x.high()).max(0.0), x.high().max(-x.low())),
        (Sin | Cos | Tanh, _) => Interval::new(-1.0, 1.0),
        (Fract | Smoothstep, _) => Interval::new(0.0, 1.0),
        (Pow | Inversesqrt, _) => Interval::new(0.0, f64::INFINITY),
        _ => Interval::top(),
    }
}

/// The integers of `left` for which `comparison` with some integer of `right` holds.
fn satisfying(comparison: BinaryOp, left: Interval, right: Interval) -> Interval {
    let allowed = match comparison {
        BinaryOp::Less => Interval::new(f64::NEG_INFINITY, right.high() - 1.0),
        BinaryOp::LessEqual => Interval::new(f64::NEG_INFINITY, right.high()),
        BinaryOp::Greater => Interval::new(right.low() + 1.0, f64::INFINITY),
        BinaryOp::GreaterEqual => Interval::new(right.low(), f64::INFINITY),
        BinaryOp::Equal => right,
        // `!=` can only cut off a bound, and only if `right` is exactly that bound.
        _ => {
            let cut = |bound: f64| if right == Interval::point(bound) { 1.0 } else { 0.0 };
            Interval::new(left.low() + cut(left.low()), left.high() - cut(left.high()))
        }
    };
    left.meet(&allowed)
}

impl Analysis for Ranges<'_> {
    type Fact = Interval;

    fn follows(&self, ty: Type) -> bool {
        match ty.scalar() {
            Some(scalar) if scalar.is_float() => self.follows_floats,
            Some(scalar) => scalar.bits() <= 32,
            None => true,
        }
    }

    fn constant(&self, value: Value) -> Interval {
        Interval::point(float(value))
    }

    fn compute(&self, operation: &Operation<'_>, operands: &[Interval], result: &mut [Interval]) {
        let [result] = result else { return };
        let Some(scalar) = operation.ty.scalar() else { return };
        if let Op::Builtin(overload) = operation.op
            && matches!(overload.function(), Builtin::Length | Builtin::Distance)
        {
            *result = Interval::new(0.0, f64::INFINITY);
            return;
        }
        if !operation.operands.iter().all(|&ty| ty.is_scalar() && self.follows(ty)) {
            return;
        }
        // An operand is read at the operation's precision.
        let mut narrowed = [Interval::top(); 4];
        let count = operands.len().min(narrowed.len());
        for position in 0..count {
            let scalar = operation.operands[position].scalar().unwrap_or(scalar);
            narrowed[position] = self.narrow(operands[position], scalar, operation.precision);
        }
        let range = match (operation.op, &narrowed[..count]) {
            (Op::Binary(op), &[left, right]) => binary_range(operation, op, [left, right]),
            (Op::Builtin(overload), operands) => {
                builtin_range(operation, overload.function(), operands)
            }
            (Op::Unary(UnaryOp::Plus), &[x]) => x,
            (Op::Unary(UnaryOp::Negate), operands) => at_corners(operation, operands),
            (Op::Unary(UnaryOp::Not), &[x]) => Interval::new(1.0 - x.high(), 1.0 - x.low()),
            (Op::Construct, &[x]) if scalar.is_float() => {
                let rounded = |bound: f64| float(convert(Value::Float(bound), scalar));
                Interval::new(rounded(x.low()), rounded(x.high()))
            }
            (Op::Construct, &[x]) if !operation.operands[0].is_float() => x,
            _ => Interval::top(),
        };
        *result = self.narrow(range, scalar, operation.precision);
    }

    #[inline]
    fn narrow(&self, fact: Interval, scalar: Scalar, precision: Precision) -> Interval {
        let fits = || {
            scalar.bits() <= 32 && fact.is_subseteq(&least_range(self.shader, scalar, precision))
        };
        if scalar.is_float() || fits() { fact } else { whole_range(scalar) }
    }

    fn value(&self, fact: Interval) -> Option<Value> {
        (fact.low() == fact.high()).then(|| Value::Int(fact.low() as i64))
    }

    fn assume(
        &self,
        comparison: BinaryOp,
        [left, right]: [Interval; 2],
        scalar: Scalar,
        precision: Precision,
    ) -> Interval {
        // A GPU may compare the low bits alone, and yet keep the others in the variable.
        let is_exact = scalar.bits() <= 32
            && left.join(&right).is_subseteq(&least_range(self.shader, scalar, precision));
        if is_exact { satisfying(comparison, left, right) } else { left }
    }
}
