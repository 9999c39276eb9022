//! Makes do without `gl_PointSize` and `gl_PointCoord`, where every point is one pixel.
//!
//! `gl_PointSize` becomes a plain variable, and `gl_PointCoord` the centre, `vec2(0.5)`.

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{BuiltinVariable, Shader, Type, Value};
use crate::tree_util::{divert_to_global, replace_builtin, uses_of};

/// Replaces both, with a warning.
pub fn points_as_pixels(shader: &mut Shader) -> Result<()> {
    for builtin in [BuiltinVariable::PointSize, BuiltinVariable::PointCoord] {
        let Some(variable) = shader.find_builtin(builtin) else { continue };
        let Some(&first) = uses_of(shader, variable).first() else { continue };
        let message = "every point is one pixel on this target";
        shader.warnings.push(Diagnostic::warning(shader.span(first), message));
        if builtin == BuiltinVariable::PointSize {
            divert_to_global(shader, variable)?;
        } else {
            let centre = [Value::Float(0.5); 2];
            replace_builtin(shader, builtin, |shader| Ok(shader.literal(Type::VEC2, &centre)))?;
        }
    }
    Ok(())
}
