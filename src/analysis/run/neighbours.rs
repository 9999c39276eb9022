//! The built-in functions that read a texture, or compare an invocation with its neighbours.

use super::arithmetic::Leeway;
use super::exchange::{Axis, NoSlope, Occasion};
use super::fact::{Fact, values_of};
use super::lane::Lane;
use super::sampling::{Sampling, Texture};
use super::texture;
use crate::dialect::Stage;
use crate::tree::evaluate::convert;
use crate::tree::{Builtin, Direction, NodeId, Overload, Scalar, Value};

const TOO_MANY: &str = "more derivatives in one pixel than a run keeps track of";

impl Lane<'_, '_> {
    fn occasion(&mut self, call: NodeId) -> Occasion {
        let count = self.call_counts.entry(call).or_default();
        *count = count.saturating_add(1);
        (call, *count)
    }

    /// `slope`, or else an undefined fact. `reason` says why one without a neighbour is undefined.
    fn require(&self, slope: Result<f64, NoSlope>, reason: &'static str) -> Result<f64, Fact> {
        match slope {
            Ok(slope) => Ok(slope),
            Err(NoSlope::Alone) if self.world.environment.leeway == Leeway::Plausible => Ok(0.0),
            Err(NoSlope::Alone) => Err(self.reasons.undefined(reason)),
            Err(NoSlope::Undefined(fact)) => Err(fact),
        }
    }

    pub(super) fn derivative(
        &mut self,
        call: NodeId,
        function: Builtin,
        operands: &[Fact],
        result: &mut [Fact],
    ) {
        use Builtin::*;
        const ALONE: &str = "a derivative that a neighbouring pixel does not reach";
        if self.world.derivatives.is_full() {
            return result.fill(self.reasons.undefined(TOO_MANY));
        }
        let lane = self.number % 4;
        let occasion = self.occasion(call);
        let Some(quad) = self.world.derivatives.trade(occasion, lane, operands) else { return };
        let is_coarse = matches!(function, DFdxCoarse | DFdyCoarse | FwidthCoarse);
        let origin = if is_coarse { 0 } else { lane };
        let scalar = self.world.shader.ty(call).scalar().unwrap_or(Scalar::Float);
        for (component, fact) in result.iter_mut().enumerate() {
            let along = |axis| self.require(quad.slope(origin, axis, component), ALONE);
            let derivative = match function {
                DFdx | DFdxFine | DFdxCoarse => along(Axis::X),
                DFdy | DFdyFine | DFdyCoarse => along(Axis::Y),
                _ => along(Axis::X).and_then(|x| Ok(x.abs() + along(Axis::Y)?.abs())),
            };
            *fact = match derivative {
                Ok(slope) => Fact::known(convert(Value::Float(slope), scalar)),
                Err(undefined) => undefined,
            };
        }
    }

    /// A call whose first argument is a texture or an image.
    pub(super) fn read_texture(
        &mut self,
        call: NodeId,
        overload: Overload,
        operands: &[Fact],
        result: &mut [Fact],
    ) {
        let scalar = self.world.shader.ty(call).scalar().ok_or(Fact::UNDEFINED);
        match scalar.and_then(|scalar| Ok((scalar, self.texel(call, overload, operands)?))) {
            Ok((scalar, texel)) => {
                for (fact, &channel) in result.iter_mut().zip(&texel) {
                    *fact = Fact::known(convert(Value::Float(channel), scalar));
                }
            }
            Err(undefined) => result.fill(undefined),
        }
    }

    fn texel(
        &mut self,
        call: NodeId,
        overload: Overload,
        operands: &[Fact],
    ) -> Result<[f64; 4], Fact> {
        let values = values_of(operands).inspect_err(|&undefined| {
            // The neighbours have come by the same way, and share the reason.
            let occasion = self.occasion(call);
            if !self.world.filtered.is_empty() && !self.world.lookups.is_full() {
                self.world.lookups.trade(occasion, self.number % 4, &[undefined; 2]);
            }
        })?;
        let world = &*self.world;
        let handle = values[0].bits();
        if let Some(texture) = usize::try_from(handle).ok().and_then(|it| world.filtered.get(it)) {
            return self.filter(call, overload, texture, &values);
        }
        let name = world.textures.get(&handle).ok_or(Fact::UNDEFINED)?;
        texture::read(world.shader, call, world.environment.textures, name, &values[1..])
            .ok_or(Fact::UNDEFINED)
    }

    fn filter(
        &mut self,
        call: NodeId,
        overload: Overload,
        texture: &Texture,
        mut values: &[Value],
    ) -> Result<[f64; 4], Fact> {
        let mut arguments = Vec::with_capacity(overload.parameters().len());
        for parameter in overload.parameters() {
            if parameter.direction != Direction::In {
                return Err(Fact::UNDEFINED);
            }
            let size = self.world.shader.types.components(parameter.ty) as usize;
            arguments.push(values.split_off(..size).ok_or(Fact::UNDEFINED)?);
        }
        let sampling = Sampling::new(texture, overload, arguments);
        let gradients = match sampling.differentiated_point() {
            Some(point) if self.world.shader.stage() == Stage::Fragment => {
                self.gradients(call, point)?
            }
            _ => [[0.0; 2]; 2],
        };
        let result = sampling.result(gradients).ok_or(Fact::UNDEFINED)?;
        match result {
            Err(_) if self.world.environment.leeway == Leeway::Plausible => Ok([0.0; 4]),
            _ => result.map_err(|reason| self.reasons.undefined(reason)),
        }
    }

    /// How `point` changes along x and along y. Until a round has found that, it does not.
    fn gradients(&mut self, call: NodeId, point: [f64; 2]) -> Result<[[f64; 2]; 2], Fact> {
        const ALONE: &str = "the level of a lookup that a neighbouring pixel does not reach";
        if self.world.lookups.is_full() {
            return Err(self.reasons.undefined(TOO_MANY));
        }
        let lane = self.number % 4;
        let occasion = self.occasion(call);
        let point = point.map(|it| Fact::known(Value::Float(it)));
        let mut gradients = [[0.0; 2]; 2];
        if let Some(quad) = self.world.lookups.trade(occasion, lane, &point)
            && quad.is_known(lane)
        {
            for (gradient, axis) in gradients.iter_mut().zip([Axis::X, Axis::Y]) {
                for (component, slope) in gradient.iter_mut().enumerate() {
                    *slope = self.require(quad.slope(lane, axis, component), ALONE)?;
                }
            }
        }
        Ok(gradients)
    }
}
