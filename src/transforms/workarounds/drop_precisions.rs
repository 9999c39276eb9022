//! Computes everything at full precision, for a driver that gets the lower ones wrong, or to tell
//! whether a fault comes from them.
//!
//! `mediump vec4 c;` becomes `highp vec4 c;`, and SPIR-V has no `RelaxedPrecision`. Uniforms must
//! match across stages, so all stages need this, or none.

use crate::diagnostic::Result;
use crate::dialect::{Limit, Version};
use crate::tree::{Kind, Precision, Shader};
use crate::tree_util::change_precisions;

/// Raises every precision that the shader states, if all stages have `highp`.
pub fn drop_precisions(shader: &mut Shader) -> Result<()> {
    let is_essl_1 = shader.dialect.version == Version::es(100);
    if is_essl_1 && shader.limits[Limit::FragmentPrecisionHigh] == 0 {
        return Ok(());
    }
    if shader.dialect.version.is_es() {
        shader.properties.float_precision = Precision::High;
        shader.properties.int_precision = Precision::High;
    }
    let is_low = |node| matches!(shader.precision(node), Precision::Low | Precision::Medium);
    let mut users = Vec::new();
    for constant in shader.find_where(Kind::Constant, is_low) {
        let values = shader.constant(constant).unwrap_or_default().to_vec();
        let raised = shader.folded(shader.ty(constant), &values, Precision::High);
        users.extend(shader.parent(constant));
        shader.replace(constant, raised);
    }
    shader.retype(users)?;
    change_precisions(shader, |_, _, _| Precision::High)
}
