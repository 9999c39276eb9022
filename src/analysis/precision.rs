//! The precision that each value has, and the one that it needs.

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
    /// takes it, or else the default (ESSL 3.00, 4.5.2). Desktop GLSL's default is `highp`.
    pub fn has(&self, node: NodeId) -> Option<Precision> {
        let shader = self.shader;
        let ty = Some(shader.ty(node)).filter(|ty| ty.is_numeric() && ty.takes_precision())?;
        let mut precision = shader.precision(node);
        let mut operand = node;
        while let Some(user) = shader.parent(operand).filter(|_| precision == Precision::None) {
            precision = match shader.op(user) {
                Op::Declaration(variable) => shader[variable].precision,
                Op::Call(callee) => {
                    shader[shader[callee].parameters[shader.position(operand)]].precision
                }
                Op::Return => shader
                    .enclosing_function(user)
                    .map_or(Precision::None, |it| shader[it].precision),
                Op::Binary(_) if shader.ty(user).is_bool() => shader
                    .children(user)
                    .iter()
                    .map(|&it| shader.precision(it))
                    .max()
                    .unwrap_or_default(),
                Op::Index if shader.position(operand) == 1 => break,
                _ => shader.precision(user),
            };
            if !shader.ty(user).takes_precision() {
                break;
            }
            operand = user;
        }
        let default = if ty.is_float() {
            shader.properties.float_precision
        } else {
            shader.properties.int_precision
        };
        Some(precision.or(default).or(Precision::High))
    }

    /// The least precision whose range holds every value of the number `node`. How many digits
    /// matter is not known here.
    pub fn needs(&self, node: NodeId) -> Option<Precision> {
        let scalar =
            self.shader.ty(node).scalar().filter(|_| self.shader.ty(node).takes_precision())?;
        let ranges = self.ranges.as_ref()?.of(node)?;
        let holds = |&it: &Precision| {
            ranges.iter().all(|range| range.is_subseteq(&least_range(self.shader, scalar, it)))
        };
        Some([Precision::Low, Precision::Medium].into_iter().find(holds).unwrap_or(Precision::High))
    }

    pub(super) fn ranges(&self, node: NodeId) -> &[Interval] {
        self.ranges.as_ref().and_then(|facts| facts.of(node)).unwrap_or_default()
    }
}
