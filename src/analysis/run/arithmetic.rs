//! The rules of a run. They are those of constant propagation, where top stands for an undefined
//! value.

use std::cell::Cell;

use super::Content;
use super::seeded::mix;
use crate::analysis::constants::evaluated;
use crate::analysis::lattice::Flat;
use crate::analysis::{Analysis, Exact, Operation};
use crate::tree::evaluate::{Outcome, convert};
use crate::tree::{Builtin, Op, Scalar, Shader, Value};

/// `One(None)` has not been written.
pub(super) type Fact = Flat<Option<Exact>>;

pub(super) fn known(value: Value) -> Fact {
    Flat::One(Some(Exact(value)))
}

pub(super) fn value_of(fact: Fact) -> Option<Value> {
    fact.one().flatten().map(|exact| exact.0)
}

/// The values of `facts`, if all are known.
pub(super) fn values_of(facts: &[Fact]) -> Option<Vec<Value>> {
    let mut values = Vec::with_capacity(facts.len());
    for &fact in facts {
        values.push(value_of(fact)?);
    }
    Some(values)
}

pub(super) fn contents(facts: &[Fact]) -> Vec<Content> {
    let content = |fact: &Fact| match fact {
        Flat::One(Some(exact)) => Content::Known(exact.0),
        Flat::One(None) => Content::Unwritten,
        Flat::Bottom | Flat::Top => Content::Undefined,
    };
    facts.iter().map(content).collect()
}

/// How a run may depart from the exact result, as a GPU would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::analysis) enum Leeway {
    None,
    /// `1.0 / 0.0` and `log(0.0)` are infinite, not undefined.
    Infinities,
    /// Each inexact result is off in its last bits, by an amount that depends on this seed.
    Rounding(u64),
}

pub(super) struct Arithmetic<'a> {
    shader: &'a Shader,
    leeway: Leeway,
    roundings: Cell<u64>,
}

impl<'a> Arithmetic<'a> {
    pub fn new(shader: &'a Shader, leeway: Leeway) -> Self {
        Self { shader, leeway, roundings: Cell::new(0) }
    }

    fn rounded(&self, value: Value, scalar: Scalar) -> Value {
        const LARGEST_ERROR: f64 = 4.0 * f32::EPSILON as f64;
        match (self.leeway, value) {
            (Leeway::Rounding(seed), Value::Float(exact)) if exact.fract() != 0.0 => {
                let count = self.roundings.get();
                self.roundings.set(count + 1);
                // A number between -1 and 1.
                let draw = mix(seed, count) as i64 as f64 / i64::MAX as f64;
                convert(Value::Float(exact * (1.0 + draw * LARGEST_ERROR)), scalar)
            }
            _ => value,
        }
    }
}

impl Analysis for Arithmetic<'_> {
    type Fact = Fact;

    fn constant(&self, value: Value) -> Fact {
        known(value)
    }

    fn unwritten(&self) -> Fact {
        Flat::One(None)
    }

    fn stored(&self, fact: Fact) -> Fact {
        value_of(fact).map_or(Flat::Top, known)
    }

    fn compute(&self, operation: &Operation<'_>, operands: &[Fact], result: &mut [Fact]) {
        // A `mix` that selects does not depend on its other operand, which may be undefined.
        if let Op::Builtin(overload) = operation.op
            && overload.function() == Builtin::Mix
            && let &[x, y, selector] = operands
            && let Some(Value::Bool(selects_y)) = value_of(selector)
        {
            result.fill(if selects_y { y } else { x });
            return;
        }
        let Some(values) = values_of(operands) else { return };
        let Some((values, outcome)) = evaluated(self.shader, operation, &values) else { return };
        for (fact, &value) in result.iter_mut().zip(&values) {
            let is_infinite = matches!(value, Value::Float(number) if number.is_infinite());
            if outcome == Outcome::Defined || is_infinite && self.leeway == Leeway::Infinities {
                *fact = known(match operation.ty.scalar() {
                    Some(scalar) if operation.op != Op::Construct => self.rounded(value, scalar),
                    _ => value,
                });
            }
        }
    }

    fn value(&self, fact: Fact) -> Option<Value> {
        value_of(fact)
    }

    fn diverges(&self, fact: Fact) -> bool {
        value_of(fact).is_none()
    }
}
