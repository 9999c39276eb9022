//! Inputs and textures that follow from a seed and from their names, so that two forms of a shader
//! get the same.

use super::{Input, Inputs, Lookup, Textures};
use crate::tree::{BuiltinVariable, Namespace, Scalar, Storage, Value};

/// Pseudo-random inputs, and textures that are smooth. The seed also decides how large the numbers
/// are, and whether some are negative. The uniforms that chamfer adds are zero.
#[derive(Clone, Copy, Debug)]
pub struct Seeded(pub u64);

/// The finaliser of SplitMix64, over both numbers.
pub(super) fn mix(state: u64, next: u64) -> u64 {
    let mixed = (state ^ next).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

pub(super) fn hash(seed: u64, name: &str) -> u64 {
    name.bytes().fold(mix(seed, 0), |state, byte| mix(state, byte.into()))
}

/// A number between 0 and 1.
fn fraction(bits: u64) -> f64 {
    ((bits >> 40) as f64 + 0.5) / f64::from(1 << 24)
}

/// These inputs follow from one another. A subgroup has 32 invocations here.
fn of_subgroup(builtin: BuiltinVariable, input: &Input<'_>) -> Option<u64> {
    use BuiltinVariable::*;
    let id = input.invocation as u64 % 32;
    let (equal, lower) = (1_u32 << id, (1_u32 << id) - 1);
    let mask = match builtin {
        SubgroupSize => return Some(32),
        SubgroupInvocationID => return Some(id),
        SubgroupEqMask | SubGroupEqMaskARB => equal,
        SubgroupGeMask | SubGroupGeMaskARB => !lower,
        SubgroupGtMask | SubGroupGtMaskARB => !(lower | equal),
        SubgroupLeMask | SubGroupLeMaskARB => lower | equal,
        SubgroupLtMask | SubGroupLtMaskARB => lower,
        _ => return None,
    };
    Some(if input.component == 0 { mask.into() } else { 0 })
}

impl Inputs for Seeded {
    fn value(&self, input: &Input<'_>) -> Option<Value> {
        const FLOATS: [(f64, f64); 4] = [(0.0, 1.0), (-1.0, 1.0), (0.0, 4.0), (-4.0, 4.0)];
        const INTEGERS: [(f64, f64); 4] = [(0.0, 2.0), (0.0, 4.0), (0.0, 8.0), (-4.0, 8.0)];
        let storage = input.variable.storage;
        if input.variable.namespace == Namespace::Internal && storage == Storage::Uniform {
            return None;
        }
        // What lies past the end of a patch is undefined, so it is as long as every device allows.
        if input.variable.builtin == Some(BuiltinVariable::PatchVerticesIn) {
            return Some(Value::Int(32));
        }
        if let Some(number) = input.variable.builtin.and_then(|it| of_subgroup(it, input)) {
            return Some(Value::Uint(number));
        }
        let is_varying = matches!(storage, Storage::In | Storage::InOut);
        // The one Boolean input that matters is `gl_FrontFacing`, and a primitive faces one way.
        let invocation =
            if is_varying && input.scalar != Scalar::Bool { input.invocation } else { 0 };
        let component = mix(hash(self.0, input.name), input.component as u64);
        let draw = fraction(mix(component, invocation as u64));
        let within = |ranges: [(f64, f64); 4]| {
            let (low, high) = ranges[(self.0 % 4) as usize];
            low + draw * (high - low)
        };
        Some(match input.scalar {
            Scalar::Bool => Value::Bool(draw < 0.5),
            // It may be an address. These are aligned, and near enough to each other to overlap.
            Scalar::Uint64 => Value::Uint(16 * within(INTEGERS).abs() as u64),
            scalar if scalar.is_float() => Value::Float(within(FLOATS)),
            scalar if scalar.is_signed() && input.variable.builtin.is_none() => {
                Value::Int(within(INTEGERS).floor() as i64)
            }
            _ => Value::Uint(within(INTEGERS).abs() as u64),
        })
    }
}

impl Textures for Seeded {
    fn read(&self, lookup: &Lookup<'_>) -> [f64; 4] {
        let texture = hash(self.0, lookup.name);
        let scale = if lookup.is_in_texels { 0.25 } else { 4.0 };
        let mut texel = [0.0; 4];
        for (channel, value) in (0..).zip(&mut texel) {
            // Each channel is a plane wave, with a frequency of its own along each axis.
            let draw = |axis: u64| fraction(mix(mix(texture, channel), axis));
            let mut phase = 0.0;
            for (coordinates, first_axis) in [(&lookup.point, 1), (&lookup.rest, 8)] {
                for (axis, coordinate) in (first_axis..).zip(coordinates) {
                    phase += coordinate * scale * draw(axis);
                }
            }
            let level = 0.5 + 0.5 * (phase + 6.0 * draw(0)).sin();
            *value = if lookup.image.texel == Scalar::Float { level } else { level * 4.0 };
        }
        texel
    }

    fn size(&self, _: &str) -> [u32; 3] {
        [16, 8, 4]
    }
}
