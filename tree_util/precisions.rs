//! Changing the precisions of a whole shader.

use crate::diagnostic::Result;
use crate::tree::{Kind, Precision, Shader, Type, typing};

/// Gives each variable, result and member that has a precision the one that `change` returns for
/// its type and its precision. Expressions follow. Built-in variables and constants keep theirs.
pub fn change_precisions(
    shader: &mut Shader,
    change: fn(&Shader, Type, Precision) -> Precision,
) -> Result<()> {
    let changed = |shader: &Shader, ty: Type, precision: Precision| {
        if precision == Precision::None { precision } else { change(shader, ty, precision) }
    };
    for id in shader.variable_ids() {
        if shader[id].builtin.is_none() {
            shader[id].precision = changed(shader, shader[id].ty, shader[id].precision);
        }
    }
    for id in shader.function_ids() {
        shader[id].precision = changed(shader, shader[id].result, shader[id].precision);
    }
    for id in shader.types.struct_ids() {
        let mut fields = shader[id].fields.clone();
        for field in &mut fields {
            field.precision = changed(shader, field.ty, field.precision);
        }
        shader.types.edit_struct(id, |definition| definition.fields = fields);
    }
    update_precisions(shader)
}

/// Makes the expressions of `shader` follow the new precisions of its declarations.
pub fn update_precisions(shader: &mut Shader) -> Result<()> {
    let mut stale = shader.find_any(&[Kind::Symbol.into(), Kind::Field.into(), Kind::Call.into()]);
    stale.retain(|&node| {
        let due =
            typing::precision(shader, shader.op(node), shader.ty(node), shader.children(node));
        due != shader.precision(node)
    });
    shader.retype(stale)
}
