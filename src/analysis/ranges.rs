//! Value ranges.

use super::constants::evaluated;
use super::facts::analyze_only;
use super::interpreter::negated;
use super::lattice::{BoundedLattice, Interval, Lattice};
use super::{Analysis, Operation};
use crate::tree::evaluate::{convert, float};
use crate::tree::{
    BinaryOp, Builtin, Kind, Length, NodeId, Op, Precision, Scalar, Shader, Storage, Type, UnaryOp,
    Value, VariableId, counted_loop,
};
use crate::tree_util::is_written;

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
}

/// The numbers that every GPU holds in a `scalar` of `precision` (ESSL 1.00, 4.5.2, and ESSL 3.00,
/// 4.5.1).
pub(super) fn least_range(shader: &Shader, scalar: Scalar, precision: Precision) -> Interval {
    let version = shader.dialect.version;
    let is_first = version.is_es() && version.number == 100;
    // In ESSL, an operation that has no precision of its own may get any from its user.
    let precision = precision.or(if version.is_es() { Precision::Low } else { Precision::High });
    let around_zero = |most: f64| Interval::new(-most, most);
    match (scalar, precision) {
        (Scalar::Float, Precision::Low) => around_zero(2.0),
        (Scalar::Float, Precision::Medium) => around_zero(16384.0),
        (Scalar::Int, Precision::Low) => around_zero(255.0),
        (Scalar::Int, Precision::Medium) => around_zero(if is_first { 1023.0 } else { 32767.0 }),
        (Scalar::Int, _) if is_first => around_zero(65535.0),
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

impl Ranges<'_> {
    /// The range of an operation that is monotonic in each operand, from its values at their
    /// bounds.
    fn at_corners(&self, operation: &Operation<'_>, operands: &[Interval]) -> Interval {
        // A double holds any result that an integer could, and does not wrap.
        let ty = if operation.ty.is_float() { operation.ty } else { Type::DOUBLE };
        let operation = Operation { ty, operands: &[ty; 3][..operands.len()], ..*operation };
        (0..1 << operands.len()).fold(Interval::bottom(), |range, corner: usize| {
            let bound = |at: usize| {
                operands
                    .get(at)
                    .map_or(0.0, |it| if corner >> at & 1 == 0 { it.low() } else { it.high() })
            };
            let result =
                evaluated(self.shader, &operation, &[0, 1, 2].map(|at| Value::Float(bound(at))));
            range.join(
                &result.map_or(Interval::top(), |(values, _)| Interval::point(float(values[0]))),
            )
        })
    }

    fn binary(
        &self,
        operation: &Operation<'_>,
        op: BinaryOp,
        [left, right]: [Interval; 2],
    ) -> Interval {
        let is_natural = |it: Interval| it.low() >= 0.0;
        match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => {
                self.at_corners(operation, &[left, right])
            }
            BinaryOp::Divide if operation.ty.is_float() && !right.contains(0.0) => {
                self.at_corners(operation, &[left, right])
            }
            _ if operation.operands[0].is_float() => Interval::top(),
            BinaryOp::Divide if is_natural(left) && right.low() >= 1.0 => Interval::new(
                (left.low() / right.high()).floor(),
                (left.high() / right.low()).floor(),
            ),
            BinaryOp::Remainder if is_natural(left) && right.low() >= 1.0 => {
                Interval::new(0.0, left.high().min(right.high() - 1.0))
            }
            BinaryOp::BitAnd => [left, right]
                .into_iter()
                .filter(|&it| is_natural(it))
                .fold(Interval::top(), |range, mask| range.meet(&Interval::new(0.0, mask.high()))),
            // A shift by fewer bits than the narrowest integer has is always defined.
            BinaryOp::ShiftRight
                if is_natural(left) && right.is_subseteq(&Interval::new(0.0, 7.0)) =>
            {
                Interval::new(0.0, (left.high() / right.low().exp2()).floor())
            }
            _ if op.is_ordering() || op.is_equality() => {
                let can_be = |op: BinaryOp| satisfying(op, left, right) != Interval::bottom();
                Interval::new(f64::from(!can_be(negated(op))), f64::from(can_be(op)))
            }
            _ => Interval::top(),
        }
    }

    fn builtin(
        &self,
        operation: &Operation<'_>,
        function: Builtin,
        operands: &[Interval],
    ) -> Interval {
        use Builtin::*;
        match (function, operands) {
            (
                Min | Max | Floor | Ceil | Trunc | Sign | Step | Exp | Exp2 | Radians | Degrees,
                _,
            ) => self.at_corners(operation, operands),
            (Clamp, [_, low, high]) if low.high() <= high.low() => {
                self.at_corners(operation, operands)
            }
            (Sqrt, [x]) => self.at_corners(
                operation,
                &[x.meet(&Interval::new(0.0, f64::INFINITY))
                    .join(&Interval::point(x.high().max(0.0)))],
            ),
            (Abs, [x]) => Interval::new(x.low().max(-x.high()).max(0.0), x.high().max(-x.low())),
            (Sin | Cos | Tanh, _) => Interval::new(-1.0, 1.0),
            (Fract | Smoothstep, _) => Interval::new(0.0, 1.0),
            (Pow | Inversesqrt, _) => Interval::new(0.0, f64::INFINITY),
            _ => Interval::top(),
        }
    }
}

/// The integers of `left` that stand in `comparison` to some integer of `right`.
fn satisfying(comparison: BinaryOp, left: Interval, right: Interval) -> Interval {
    let is_only = |bound: f64| f64::from(right == Interval::point(bound));
    left.meet(&match comparison {
        BinaryOp::Less => Interval::new(f64::NEG_INFINITY, right.high() - 1.0),
        BinaryOp::LessEqual => Interval::new(f64::NEG_INFINITY, right.high()),
        BinaryOp::Greater => Interval::new(right.low() + 1.0, f64::INFINITY),
        BinaryOp::GreaterEqual => Interval::new(right.low(), f64::INFINITY),
        BinaryOp::Equal => right,
        _ => Interval::new(left.low() + is_only(left.low()), left.high() - is_only(left.high())),
    })
}

impl Analysis for Ranges<'_> {
    type Fact = Interval;

    fn follows(&self, ty: Type) -> bool {
        ty.scalar().is_none_or(|scalar| {
            if scalar.is_float() { self.follows_floats } else { scalar.bits() <= 32 }
        })
    }

    fn constant(&self, value: Value) -> Interval {
        Interval::point(float(value))
    }

    fn compute(&self, operation: &Operation<'_>, operands: &[Interval], result: &mut [Interval]) {
        let is_plain = |ty: &Type| ty.is_scalar() && self.follows(*ty);
        let ([result], Some(scalar)) = (result, operation.ty.scalar()) else { return };
        if matches!(operation.op, Op::Builtin(it) if matches!(it.function(), Builtin::Length | Builtin::Distance))
        {
            *result = Interval::new(0.0, f64::INFINITY);
            return;
        } else if !operation.operands.iter().all(is_plain) {
            return;
        }
        // An operand is taken at the operation's precision.
        let mut taken = [Interval::top(); 4];
        for ((taken, &operand), ty) in taken.iter_mut().zip(operands).zip(operation.operands) {
            *taken = self.narrow(operand, ty.scalar().unwrap_or(scalar), operation.precision);
        }
        let range = match (operation.op, &taken[..operands.len().min(4)]) {
            (Op::Binary(op), &[left, right]) => self.binary(operation, op, [left, right]),
            (Op::Builtin(overload), operands) => {
                self.builtin(operation, overload.function(), operands)
            }
            (Op::Unary(UnaryOp::Plus | UnaryOp::Negate), operands) => {
                self.at_corners(operation, operands)
            }
            (Op::Unary(UnaryOp::Not), &[x]) => Interval::new(1.0 - x.high(), 1.0 - x.low()),
            (Op::Construct, &[x]) if scalar.is_float() => {
                let [low, high] =
                    [x.low(), x.high()].map(|bound| float(convert(Value::Float(bound), scalar)));
                Interval::new(low, high)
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

/// Leaves of `indexings`, which are [`Op::Index`] nodes, those that may be out of range.
pub fn retain_unproved_indices(shader: &Shader, indexings: &mut Vec<NodeId>) {
    if !indexings.is_empty() {
        drop_plainly_counted(shader, indexings);
    }
    if indexings.is_empty() {
        return;
    }
    let indices: Vec<NodeId> = indexings.iter().map(|&node| shader.children(node)[1]).collect();
    let ranges = Ranges { shader, follows_floats: false };
    let Some((facts, _)) = analyze_only(shader, &ranges, &counters(shader), &indices) else {
        return;
    };
    indexings.retain(|&node| {
        let [base, index] = shader.operands(node);
        match (shader.types.element(shader.ty(base)), facts.of(index)) {
            (Some((_, Length::Fixed(length))), Some([range])) => {
                !range.is_subseteq(&Interval::new(0.0, f64::from(length) - 1.0))
            }
            _ => true,
        }
    });
}

/// Spares most shaders the analysis: drops each `a[i]` in a `for (int i = 0; i < 4; ++i)` that
/// stays within `a`.
fn drop_plainly_counted(shader: &Shader, indexings: &mut Vec<NodeId>) {
    let mut writes = vec![0_u8; shader.variable_ids().len()];
    for node in shader
        .find_including_detached(Kind::Symbol)
        .filter(|&it| shader.ty(it) == Type::INT && is_written(shader, it))
    {
        shader
            .symbol(node)
            .into_iter()
            .for_each(|id| writes[id.index()] = writes[id.index()].saturating_add(1));
    }
    let counts = |index: NodeId| {
        let variable = shader.symbol(index).filter(|it| writes[it.index()] == 1)?;
        let loops = shader.ancestors(index).filter(|&it| matches!(shader.op(it), Op::Loop(_)));
        let counted = loops
            .filter_map(|it| counted_loop(shader, shader.operands(it)).ok())
            .find(|it| it.index == variable)?;
        let first = shader.integer(counted.first)?;
        let bound = shader.integer(counted.bound)?;
        let is_plain = (counted.comparison, counted.direction, counted.step)
            == (BinaryOp::Less, BinaryOp::Add, None);
        let is_exact =
            bound as f64 <= least_range(shader, Scalar::Int, shader[variable].precision).high();
        (is_plain && is_exact && (0..=bound).contains(&first)).then_some(bound)
    };
    indexings.retain(|&node| {
        let [base, index] = shader.operands(node);
        let length = shader.types.element(shader.ty(base)).map(|(_, length)| length);
        !matches!((length, counts(index)), (Some(Length::Fixed(length)), Some(bound)) if bound <= length.into())
    });
}

/// The integers that a proof may rest on. Drivers disagree on the order within an expression, so
/// those that are written in the midst of one are left out.
fn counters(shader: &Shader) -> Vec<VariableId> {
    let is_counter = |id: VariableId| {
        matches!(shader[id].ty, Type::INT | Type::UINT)
            && !matches!(shader[id].storage, Storage::Global | Storage::Out)
    };
    let is_statement = |node: NodeId| {
        shader.parent(node).is_some_and(|it| matches!(shader.op(it), Op::Loop(_) | Op::Block))
    };
    let is_written_within = |node: NodeId| {
        shader.symbol(node).is_some_and(is_counter)
            && is_written(shader, node)
            && !shader.parent(node).is_some_and(is_statement)
    };
    let mut unsteady: Vec<VariableId> = shader
        .find_including_detached(Kind::Symbol)
        .filter(|&it| is_written_within(it))
        .filter_map(|it| shader.symbol(it))
        .collect();
    unsteady.sort_unstable();
    shader
        .variable_ids()
        .filter(|&id| is_counter(id) && unsteady.binary_search(&id).is_err())
        .collect()
}
