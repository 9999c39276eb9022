//! NVIDIA's drivers from 364 on get `atan(y, x)` wrong in some quadrants.
//!
//! `atan(y, x)` becomes `atan(y / x)`, turned by π where `x` is negative. Vectors go by component.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Scalar, Shader};
use crate::tree_util::{find_computed, outline_by_component};

const ANGLE: &str = "$x > 0.0 ? atan($y / $x)
    : $x < 0.0 ? atan($y / $x) + ($y >= 0.0 ? 3.14159265 : -3.14159265)
    : sign($y) * 1.57079633";

/// Replaces each `atan` of two arguments.
pub fn atan2_by_quadrant(shader: &mut Shader) -> Result<()> {
    let calls = find_computed(shader, Builtin::Atan, |call| {
        shader.children(call).len() == 2 && shader.ty(call).scalar() == Some(Scalar::Float)
    });
    outline_by_component(shader, calls, "atan2", &["y", "x"], ANGLE)
}
