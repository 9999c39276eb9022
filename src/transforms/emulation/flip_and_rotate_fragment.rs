//! Hides from a fragment shader that the picture is flipped or turned.
//!
//! `gl_FragCoord`, `gl_SamplePosition` and `gl_PointCoord` become globals that are mapped back as
//! `main` starts. `dFdx` and `dFdy` follow the shader's axes, and so does the offset of
//! `interpolateAtOffset`.
//!
//! Each part of the uniform `fragmentFlip` is 0 or 1: `z` swaps the framebuffer's axes, and then
//! `x` and `y` flip one each, within `renderArea`. Points have `pointCoordFlip`, since APIs differ
//! in which way their y runs.

use super::opengl_window_origin::RENDER_AREA;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{Builtin, BuiltinVariable, LayoutKey, NodeId, Op, Shader, Type, VariableId};
use crate::tree_util::{
    declare_uniform, divert_to_global, expression, float, function, run_at_start_of_main,
    statements,
};

/// The derivatives along x and y.
const DERIVATIVES: [[Builtin; 2]; 3] = [
    [Builtin::DFdx, Builtin::DFdy],
    [Builtin::DFdxFine, Builtin::DFdyFine],
    [Builtin::DFdxCoarse, Builtin::DFdyCoarse],
];

/// Adjusts all that the shader can learn of the framebuffer's axes.
///
/// # Errors
/// If the shader reads a coordinate and has no `main`.
pub fn flip_and_rotate_fragment(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Fragment {
        return Ok(());
    }
    for builtin in
        [BuiltinVariable::FragCoord, BuiltinVariable::SamplePosition, BuiltinVariable::PointCoord]
    {
        if shader.uses(builtin) {
            map_back(shader, builtin)?;
        }
    }
    let derivatives = DERIVATIVES.map(|pair| shader.find_any(&pair.map(Into::into)));
    let offsets = shader.find(Builtin::InterpolateAtOffset);
    if offsets.is_empty() && derivatives.iter().all(Vec::is_empty) {
        return Ok(());
    }
    let u = fragment_flip(shader)?;
    for (calls, pair) in derivatives.into_iter().zip(DERIVATIVES) {
        calls.into_iter().try_for_each(|call| turn_derivative(shader, call, pair, u))?;
    }
    for call in offsets {
        let text =
            "vec2 turnOffset(vec2 o) { o *= 1.0 - 2.0 * $u.xy; return $u.z != 0.0 ? o.yx : o; }";
        let turn = function!(shader, text, u)?;
        shader.wrap(shader.children(call)[1], |shader, offset| {
            shader.build(Op::Call(turn), [offset])
        })?;
    }
    Ok(())
}

fn fragment_flip(shader: &mut Shader) -> Result<VariableId> {
    declare_uniform(shader, "fragmentFlip", Type::VEC3)
}

fn map_back(shader: &mut Shader, builtin: BuiltinVariable) -> Result<()> {
    let given = shader.builtin(builtin);
    let seen = divert_to_global(shader, given)?;
    let (u, size) = match builtin {
        BuiltinVariable::PointCoord => {
            (declare_uniform(shader, "pointCoordFlip", Type::VEC3)?, float(shader, 1.0))
        }
        BuiltinVariable::SamplePosition => (fragment_flip(shader)?, float(shader, 1.0)),
        _ => {
            let text = if shader[given].layout.has(LayoutKey::PixelCenterInteger) {
                "$area - 1.0"
            } else {
                "$area"
            };
            (
                fragment_flip(shader)?,
                expression!(
                    shader,
                    text,
                    area = declare_uniform(shader, RENDER_AREA, Type::VEC2)?
                )?,
            )
        }
    };
    let text = "$seen = $given; $seen.xy = ($u.z != 0.0 ? $given.yx : $given.xy) * (1.0 - 2.0 * $u.xy) + $size * $u.xy;";
    let stores = statements!(shader, text, seen, given, u, size)?;
    run_at_start_of_main(shader, stores)
}

fn turn_derivative(
    shader: &mut Shader,
    call: NodeId,
    [x, y]: [Builtin; 2],
    u: VariableId,
) -> Result<()> {
    let (axis, own, other) =
        if shader.called_builtin(call) == Some(x) { (0, x, y) } else { (1, y, x) };
    let own = own.name();
    let other = other.name();
    let text = format!(
        "$T {own}Turned($T p) {{
            $T own = {own}(p), other = {other}(p);
            return ($u.z != 0.0 ? other : own) * $Scalar(1.0 - 2.0 * $u[$axis]);
        }}"
    );
    let ty = shader.ty(call);
    let precision = shader.precision(call);
    let turned = function!(shader, &text, T = (ty, precision), Scalar = ty.resized(1), u, axis)?;
    shader.set_ops([(call, Op::Call(turned))])
}
