//! The precision that each value has, and the one that it needs.

use super::interpreter::precision_of_operands;
use super::lattice::{Interval, Lattice};
use super::ranges::least_range;
use super::{Facts, Ranges, analyze};
use crate::tree::{NodeId, Op, Precision, Shader};

/// The precisions of a shader's values.
#[derive(Clone, Debug)]
pub struct Precisions<'a> {
    shader: &'a Shader,
    ranges: Option<Facts<Interval>>,
}

impl<'a> Precisions<'a> {
    /// Analyses `shader`.
    pub fn new(shader: &'a Shader) -> Self {
        Self { shader, ranges: analyze(shader, &Ranges::new(shader)) }
    }

    /// The precision that the number `node` is computed at: that of its operands, or else of what
    /// consumes it, or else the default (ESSL 3.00, 4.5.2). Desktop GLSL's default is `highp`.
    pub fn has(&self, node: NodeId) -> Option<Precision> {
        let shader = self.shader;
        let ty = shader.ty(node);
        if !ty.is_numeric() || !ty.takes_precision() {
            return None;
        }
        let mut precision = shader.precision(node);
        let mut operand = node;
        while precision == Precision::None
            && let Some(user) = shader.parent(operand)
        {
            precision = match shader.op(user) {
                Op::Declaration(variable) => shader[variable].precision,
                Op::Call(callee) => {
                    let parameter = shader[callee].parameters[shader.position(operand)];
                    shader[parameter].precision
                }
                Op::Return => match shader.enclosing_function(user) {
                    Some(function) => shader[function].precision,
                    None => Precision::None,
                },
                Op::Binary(_) if shader.ty(user).is_bool() => precision_of_operands(shader, user),
                // An index gets nothing from the array.
                Op::Index if shader.position(operand) == 1 => break,
                _ => shader.precision(user),
            };
            if !shader.ty(user).takes_precision() {
                break;
            }
            operand = user;
        }
        let properties = &shader.properties;
        let default =
            if ty.is_float() { properties.float_precision } else { properties.int_precision };
        Some(precision.or(default).or(Precision::High))
    }

    /// The least precision whose range holds every value of the number `node`. How many digits
    /// matter is not known here.
    pub fn needs(&self, node: NodeId) -> Option<Precision> {
        let ty = self.shader.ty(node);
        if !ty.takes_precision() {
            return None;
        }
        let scalar = ty.scalar()?;
        let ranges = self.ranges.as_ref()?.of(node)?;
        for precision in [Precision::Low, Precision::Medium] {
            let allowed = least_range(self.shader, scalar, precision);
            if ranges.iter().all(|range| range.is_subseteq(&allowed)) {
                return Some(precision);
            }
        }
        Some(Precision::High)
    }

    pub(super) fn ranges(&self, node: NodeId) -> &[Interval] {
        self.ranges.as_ref().and_then(|facts| facts.of(node)).unwrap_or_default()
    }
}
