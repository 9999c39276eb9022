//! When features are emulated.

use crate::dialect::Limit;
use crate::pipeline::{Pass, Phase};
use crate::transforms::emulation::*;

pub(super) fn passes() -> Vec<Pass> {
    vec![
        Pass::new(
            Phase::Shader,
            "draw-id-uniforms",
            "turns gl_DrawID, gl_BaseVertex and gl_BaseInstance into uniforms",
            |shader, context| {
                // Only ANGLE has them in ESSL. Desktop drivers have their own, which stay unless the user asks.
                let is_asked = context.options.enable.iter().any(|name| name == "draw-id-uniforms");
                if is_asked || shader.dialect.version.is_es() { draw_id_uniforms(shader) } else { Ok(()) }
            },
        ),
        Pass::new(
            Phase::Shader,
            "broadcast-frag-color",
            "copies gl_FragColor to every draw buffer",
            |shader, context| {
                // The default limit outside WebGL is generous so as to refuse nothing. Devices have eight.
                let most = if context.options.limits.is_some() { i32::MAX } else { 8 };
                broadcast_frag_color(shader, shader.limits[Limit::MaxDrawBuffers].clamp(0, most) as u32)
            },
        ),
    ]
}
