//! Replaces the built-ins of OpenGL that Vulkan has in another form.
//!
//! - `gl_FragColor`, `shadow2D` and their like go as they do for modern GLSL
//! - `gl_ViewID_OVR` becomes `uint(gl_ViewIndex)`
//! - `pixel_center_integer` becomes a subtraction from `gl_FragCoord`
//! - `gl_NumSamples` becomes a uniform of that name, in which 0 stands for 1

use crate::diagnostic::Result;
use crate::dialect::{Api, Version};
use crate::transforms::retarget::retarget_dialect;
use crate::tree::BuiltinVariable::{FragCoord, NumSamples, ViewIDOVR, ViewIndex};
use crate::tree::{LayoutKey, Shader, Type};
use crate::tree_util::{builtin_variable, declare_uniform, expression, replace_builtin};

/// Replaces those that the shader uses.
///
/// # Errors
/// If it needs code in a `main` that it does not have.
pub fn replace_opengl_builtins(shader: &mut Shader) -> Result<()> {
    let is_old = !shader.dialect.version.at_least(310, 450);
    if shader.dialect.api == Api::OpenGl || is_old {
        retarget_dialect(shader, Version::gl(460))?;
    }
    replace_builtin(shader, ViewIDOVR, |shader| {
        expression!(shader, "uint($view)", view = builtin_variable(shader, ViewIndex))
    })?;
    if let Some(point) = shader.find_builtin(FragCoord)
        && shader[point].layout.remove(LayoutKey::PixelCenterInteger).is_some()
    {
        replace_builtin(shader, FragCoord, |shader| {
            expression!(shader, "$point - vec4(0.5, 0.5, 0.0, 0.0)", point)
        })?;
    }
    if !shader.uses(NumSamples) {
        return Ok(());
    }
    let samples = declare_uniform(shader, NumSamples.name(), Type::INT)?;
    replace_builtin(shader, NumSamples, |shader| expression!(shader, "max($samples, 1)", samples))
}
