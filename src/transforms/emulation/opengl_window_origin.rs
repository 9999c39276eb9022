//! Gives a fragment shader OpenGL's window coordinates, whose y runs up the picture.
//!
//! Where the framebuffer's rows run down it, `dFdy(p)` becomes `-dFdy(p)`, and `gl_FragCoord.y`
//! becomes `renderArea.y - gl_FragCoord.y`. That stays as it is while the uniform `renderArea` is
//! zero.

use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, Key, LayoutKey, Namespace, NodeId, Op, Shader, Type, VariableId,
};
use crate::tree_util::{declare_uniform, expression, function, replace_builtin, uses_of};

/// The name of the uniform that holds the size of the render target.
pub(super) const RENDER_AREA: &str = "renderArea";

const DERIVATIVES: [Builtin; 3] = [Builtin::DFdy, Builtin::DFdyFine, Builtin::DFdyCoarse];

/// Which row of the picture is the first of the framebuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstRow {
    /// As in WebGPU, Direct3D and Metal.
    Top,
    /// As in OpenGL, and in Vulkan with a viewport of positive height.
    Bottom,
}

/// Whether `uniform` is the one that the host fills with the size of the render target.
pub(crate) fn is_render_area(shader: &Shader, uniform: VariableId) -> bool {
    shader[uniform].namespace == Namespace::Internal && &shader[shader[uniform].name] == RENDER_AREA
}

/// Whether `shader` can tell which way y runs.
pub(crate) fn sees_window_axes(shader: &Shader) -> bool {
    let calls = |function: Builtin| !shader.find(function).is_empty();
    !uses_of_window_y(shader).is_empty()
        || shader.uses(BuiltinVariable::SamplePosition)
        || DERIVATIVES.into_iter().any(calls)
        || calls(Builtin::InterpolateAtOffset)
}

/// Adjusts all that the shader can learn of the direction of y.
pub fn opengl_window_origin(shader: &mut Shader, first_row: FirstRow) -> Result<()> {
    if shader.stage() != Stage::Fragment {
        return Ok(());
    }
    // This layout changes only `gl_FragCoord` (GLSL 4.60, 4.4.1.3).
    let coordinate = shader.find_builtin(BuiltinVariable::FragCoord);
    let counts_from_top =
        coordinate.is_some_and(|it| shader[it].layout.has(LayoutKey::OriginUpperLeft));
    if counts_from_top != (first_row == FirstRow::Top) {
        flip_frag_coord(shader)?;
    }
    if first_row == FirstRow::Bottom {
        return Ok(());
    }
    for call in shader.find_any(&DERIVATIVES.map(Key::from)) {
        if !shader.is_constant_expression(call) {
            shader.wrap(call, |shader, call| expression!(shader, "-$call", call))?;
        }
    }
    for call in shader.find(Builtin::InterpolateAtOffset) {
        let [_, offset] = shader.operands(call);
        shader.wrap(offset, |shader, offset| {
            expression!(shader, "$offset * vec2(1.0, -1.0)", offset)
        })?;
    }
    replace_builtin(shader, BuiltinVariable::SamplePosition, |shader| {
        expression!(shader, "vec2(gl_SamplePosition.x, 1.0 - gl_SamplePosition.y)")
    })
}

/// The uses of `gl_FragCoord` that may read its y.
fn uses_of_window_y(shader: &Shader) -> Vec<NodeId> {
    let Some(coordinate) = shader.find_builtin(BuiltinVariable::FragCoord) else {
        return Vec::new();
    };
    let mut uses = uses_of(shader, coordinate);
    uses.retain(|&node| may_read_y(shader, node));
    uses
}

fn may_read_y(shader: &Shader, vector: NodeId) -> bool {
    const Y: u8 = 1;
    let Some(user) = shader.parent(vector) else { return true };
    match (shader.op(user), shader.children(user)) {
        (Op::Swizzle(swizzle), _) => swizzle.iter().any(|component| component == Y),
        (Op::Index, &[_, index]) => shader.integer(index).is_none_or(|it| it == i64::from(Y)),
        _ => true,
    }
}

fn flip_frag_coord(shader: &mut Shader) -> Result<()> {
    let uses = uses_of_window_y(shader);
    if uses.is_empty() {
        return Ok(());
    }
    let given = shader.builtin(BuiltinVariable::FragCoord);
    let area = declare_uniform(shader, RENDER_AREA, Type::VEC2)?;
    let has_integer_centers = shader[given].layout.has(LayoutKey::PixelCenterInteger);
    let top =
        expression!(shader, if has_integer_centers { "$area.y - 1.0" } else { "$area.y" }, area)?;
    let text = "vec4 fragCoord() {
        return vec4($given.x, $area.y > 0.0 ? $top - $given.y : $given.y, $given.zw);
    }";
    let flipped = function!(shader, text, given, area, top)?;
    shader.set_ops(uses.into_iter().map(|node| (node, Op::Call(flipped))))
}
