//! Changes the type of samplers or images, and rebuilds the calls that use them.

use super::{call_builtin, expression, int, uses_where};
use crate::diagnostic::Result;
use crate::tree::{Builtin, Image, NodeId, Op, Shader, Subtree, Type, Variable, VariableId};

/// Applies `change` to the type of each variable for which `is_wanted` is true. Returns those
/// variables, sorted.
///
/// `rebuild` makes the replacement of each call of a built-in function on one, given the old type
/// and the new arguments.
///
/// # Errors
/// Those of `rebuild`.
pub fn retype_images(
    shader: &mut Shader,
    is_wanted: fn(&Variable, Image) -> bool,
    change: fn(Image) -> Image,
    rebuild: fn(&mut Shader, Builtin, Image, Vec<Subtree>) -> Result<Subtree>,
) -> Result<Vec<VariableId>> {
    let image = |shader: &Shader, id: VariableId| shader.types.innermost(shader[id].ty).image();
    let is_changed =
        |shader: &Shader, id| image(shader, id).is_some_and(|image| is_wanted(&shader[id], image));
    if !shader.globals().any(|(id, _)| is_changed(shader, id)) {
        return Ok(Vec::new());
    }
    let changed: Vec<VariableId> =
        shader.variable_ids().filter(|&id| is_changed(shader, id)).collect();
    for &id in &changed {
        let new = image(shader, id).map_or(shader[id].ty, |old| Type::of_image(change(old)));
        shader[id].ty = shader.types.with_innermost(shader[id].ty, new);
    }
    for (node, _) in uses_where(shader, |id| changed.binary_search(&id).is_ok()) {
        let is_part = |&ancestor: &NodeId| matches!(shader.op(ancestor), Op::Index | Op::Construct);
        let operand = shader.ancestors(node).take_while(is_part).last().unwrap_or(node);
        let old = shader.ty(operand).image();
        let call = shader.parent(operand);
        shader.wrap(operand, |shader, operand| with_new_type(shader, operand, change))?;
        if let Some(call) = call
            && let Some(old) = old
            && let Some(function) = shader.called_builtin(call)
        {
            let arguments = shader.take_children(call);
            shader.wrap(call, |shader, _| rebuild(shader, function, old, arguments))?;
        }
    }
    Ok(changed)
}

/// `operand` is a variable, an element of one, or a combined sampler that is made of either.
fn with_new_type(
    shader: &mut Shader,
    operand: Subtree,
    change: fn(Image) -> Image,
) -> Result<Subtree> {
    let op = shader.op(operand.id());
    let ty = shader.ty(operand.id());
    if let Op::Symbol(variable) = op {
        return Ok(shader.name(variable));
    }
    let [base, other] = shader.take_operands(operand.id());
    let operands = [with_new_type(shader, base, change)?, other];
    match (op, ty.image()) {
        (Op::Construct, Some(image)) => shader.construct(Type::of_image(change(image)), operands),
        _ => shader.build(op, operands),
    }
}

/// What `subpassLoad` becomes, where the first of its `arguments` has become a texture of the shape
/// of `input`.
///
/// # Errors
/// If it has not.
pub fn fetch_own_texel(
    shader: &mut Shader,
    input: Image,
    mut arguments: Vec<Subtree>,
) -> Result<Subtree> {
    arguments.insert(1, expression!(shader, "ivec2(gl_FragCoord.xy)")?);
    // A multisampled load has its sample already, where the others need a level.
    if !input.multisampled {
        arguments.push(int(shader, 0));
    }
    call_builtin(shader, Builtin::TexelFetch, arguments)
}
