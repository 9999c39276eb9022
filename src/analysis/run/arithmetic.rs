//! The rules of a run. They are those of constant propagation, where top stands for an undefined
//! value.

use std::cell::{Cell, RefCell};

use super::fact::{Fact, Reasons};
use super::seeded::mix;
use crate::analysis::constants::evaluated;
use crate::analysis::{Analysis, Operation};
use crate::tree::evaluate::{Outcome, convert};
use crate::tree::{Builtin, Op, Scalar, Shader, Value};

/// How a run may depart from the exact result, as a GPU would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::analysis) enum Leeway {
    None,
    /// `1.0 / 0.0` and `log(0.0)` are infinite, not undefined.
    Infinities,
    /// Every operation whose result is undefined gives what GPUs most plausibly do.
    Plausible,
    /// Each inexact result is off in its last bits, by an amount that depends on this seed.
    Rounding(u64),
}

pub(super) struct Arithmetic<'a> {
    shader: &'a Shader,
    leeway: Leeway,
    /// How many results this invocation has rounded.
    pub roundings: Cell<u64>,
    pub reasons: Reasons,
    /// Room for the operands and the result of one operation.
    buffers: RefCell<[Vec<Value>; 2]>,
}

impl<'a> Arithmetic<'a> {
    pub fn new(shader: &'a Shader, leeway: Leeway) -> Self {
        let reasons = Reasons::new();
        Self { shader, leeway, roundings: Cell::new(0), reasons, buffers: RefCell::default() }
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

    /// Whether `value` stands although GLSL leaves it undefined.
    fn tolerates(&self, value: Value) -> bool {
        match self.leeway {
            Leeway::Plausible => true,
            Leeway::Infinities => matches!(value, Value::Float(number) if number.is_infinite()),
            Leeway::None | Leeway::Rounding(_) => false,
        }
    }
}

impl Analysis for Arithmetic<'_> {
    type Fact = Fact;

    #[inline(always)]
    fn constant(&self, value: Value) -> Fact {
        Fact::known(value)
    }

    fn unwritten(&self) -> Fact {
        Fact::UNWRITTEN
    }

    #[inline(always)]
    fn stored(&self, fact: Fact) -> Fact {
        fact.used()
    }

    fn compute(&self, operation: &Operation<'_>, operands: &[Fact], result: &mut [Fact]) {
        // A `mix` that selects does not depend on its other operand, which may be undefined.
        if let Op::Builtin(overload) = operation.op
            && overload.function() == Builtin::Mix
            && let &[x, y, selector] = operands
            && let Some(Value::Bool(selects_y)) = selector.value()
        {
            result.fill(if selects_y { y } else { x });
            return;
        }
        let [values, computed] = &mut *self.buffers.borrow_mut();
        values.clear();
        computed.clear();
        for operand in operands {
            let Some(value) = operand.value() else { return result.fill(operand.used()) };
            values.push(value);
        }
        let Some(outcome) = evaluated(self.shader, operation, values, computed) else { return };
        for (fact, &value) in result.iter_mut().zip(&*computed) {
            *fact = match (outcome, operation.ty.scalar()) {
                (Outcome::Undefined(reason), _) if !self.tolerates(value) => {
                    self.reasons.undefined(reason)
                }
                (_, Some(scalar)) if !matches!(operation.op, Op::Construct) => {
                    Fact::known(self.rounded(value, scalar))
                }
                _ => Fact::known(value),
            };
        }
    }

    #[inline(always)]
    fn value(&self, fact: Fact) -> Option<Value> {
        fact.value()
    }

    #[inline]
    fn diverges(&self, fact: Fact) -> bool {
        !fact.is_known()
    }
}
