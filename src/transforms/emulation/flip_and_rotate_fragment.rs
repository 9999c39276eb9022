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
    use BuiltinVariable::{FragCoord, PointCoord, SamplePosition};
    if shader.stage() != Stage::Fragment {
        return Ok(());
    }
    for builtin in [FragCoord, SamplePosition, PointCoord] {
        if shader.uses(builtin) {
            map_back(shader, builtin)?;
        }
    }
    // The helpers call derivatives too, but only of the pair that has been dealt with.
    for [x, y] in DERIVATIVES {
        for call in shader.find_any(&[x.into(), y.into()]) {
            turn_derivative(shader, call, [x, y])?;
        }
    }
    for call in shader.find(Builtin::InterpolateAtOffset) {
        turn_offset(shader, call)?;
    }
    Ok(())
}

fn fragment_flip(shader: &mut Shader) -> Result<VariableId> {
    declare_uniform(shader, "fragmentFlip", Type::VEC3)
}

/// Makes the shader see `builtin` as it would be without the flip.
fn map_back(shader: &mut Shader, builtin: BuiltinVariable) -> Result<()> {
    let given = shader.builtin(builtin);
    let seen = divert_to_global(shader, given)?;
    let flip = if builtin == BuiltinVariable::PointCoord {
        declare_uniform(shader, "pointCoordFlip", Type::VEC3)?
    } else {
        fragment_flip(shader)?
    };
    let size = if builtin == BuiltinVariable::FragCoord {
        let area = declare_uniform(shader, RENDER_AREA, Type::VEC2)?;
        let has_integer_centers = shader[given].layout.has(LayoutKey::PixelCenterInteger);
        expression!(shader, if has_integer_centers { "$area - 1.0" } else { "$area" }, area)?
    } else {
        float(shader, 1.0)
    };
    let text = "$seen = $given;
        $seen.xy = ($flip.z != 0.0 ? $given.yx : $given.xy) * (1.0 - 2.0 * $flip.xy)
            + $size * $flip.xy;";
    let stores = statements!(shader, text, seen, given, flip, size)?;
    run_at_start_of_main(shader, stores)
}

fn turn_derivative(shader: &mut Shader, call: NodeId, [x, y]: [Builtin; 2]) -> Result<()> {
    let flip = fragment_flip(shader)?;
    let is_along_x = shader.called_builtin(call) == Some(x);
    let axis = if is_along_x { 0 } else { 1 };
    let own = if is_along_x { x.name() } else { y.name() };
    let other = if is_along_x { y.name() } else { x.name() };
    let text = format!(
        "$T {own}Turned($T p) {{
            $T own = {own}(p), other = {other}(p);
            return ($flip.z != 0.0 ? other : own) * $Scalar(1.0 - 2.0 * $flip[$axis]);
        }}"
    );
    let ty = shader.ty(call);
    let typed = (ty, shader.precision(call));
    let turned = function!(shader, &text, T = typed, Scalar = ty.resized(1), flip, axis)?;
    shader.set_ops([(call, Op::Call(turned))])
}

fn turn_offset(shader: &mut Shader, call: NodeId) -> Result<()> {
    let flip = fragment_flip(shader)?;
    let text = "vec2 turnOffset(vec2 o) {
        o *= 1.0 - 2.0 * $flip.xy;
        return $flip.z != 0.0 ? o.yx : o;
    }";
    let turn = function!(shader, text, flip)?;
    let [_, offset] = shader.operands(call);
    shader.wrap(offset, |shader, offset| shader.build(Op::Call(turn), [offset]))
}
