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
    /// Each inexact result is off in its last bits, as this seed has it.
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
                let draw = mix(seed, self.roundings.replace(self.roundings.get() + 1)) as i64
                    as f64
                    / i64::MAX as f64;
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
        let is_mix =
            matches!(operation.op, Op::Builtin(overload) if overload.function() == Builtin::Mix);
        if let (true, &[x, y, selector]) = (is_mix, operands)
            && let Some(Value::Bool(selects)) = value_of(selector)
        {
            return result.fill(if selects { y } else { x });
        }
        let Some(values) = operands.iter().map(|&fact| value_of(fact)).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let Some((values, outcome)) = evaluated(self.shader, operation, &values) else { return };
        let scalar = operation.ty.scalar().filter(|_| operation.op != Op::Construct);
        for (fact, value) in result.iter_mut().zip(values) {
            let is_infinite = matches!(value, Value::Float(it) if it.is_infinite());
            if outcome == Outcome::Defined || is_infinite && self.leeway == Leeway::Infinities {
                *fact = known(scalar.map_or(value, |scalar| self.rounded(value, scalar)));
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
