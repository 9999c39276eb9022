//! Finding and removing what is declared outside functions, and taking variables out of the
//! interface.

use super::{declare_global, replace_variable};
use crate::diagnostic::Result;
use crate::tree::{
    FunctionId, Layout, Name, Op, Qualifiers, Shader, Storage, StructKind, Variable, VariableId,
};

/// The variables of `storage` that are declared outside functions, in order.
#[inline]
pub fn globals_of(shader: &Shader, storage: Storage) -> impl Iterator<Item = VariableId> {
    shader.globals().map(|(id, _)| id).filter(move |&id| shader[id].storage == storage)
}

/// Removes the declarations of the global variables for which `is_dropped` is true.
pub fn drop_globals(shader: &mut Shader, is_dropped: impl Fn(&Shader, VariableId) -> bool) {
    drop_from_root(
        shader,
        &|shader, op| matches!(op, Op::Declaration(id) if is_dropped(shader, id)),
    );
}

/// Removes the definitions of the functions for which `is_dropped` is true.
pub fn drop_functions(shader: &mut Shader, is_dropped: impl Fn(FunctionId) -> bool) {
    drop_from_root(shader, &|_, op| matches!(op, Op::Function(id) if is_dropped(id)));
}

fn drop_from_root(shader: &mut Shader, is_dropped: &dyn Fn(&Shader, Op) -> bool) {
    shader.retain_children(Shader::ROOT, |shader, node| !is_dropped(shader, shader.op(node)));
}

/// Makes an input or output a plain global.
pub fn make_private(shader: &mut Shader, id: VariableId) {
    if let Some(block) = shader.types.block(shader[id].ty) {
        shader.types.edit_struct(block, |definition| {
            definition.kind = StructKind::Global;
            for field in &mut definition.fields {
                field.qualifiers &= Qualifiers::PRECISE;
                field.layout = Layout::default();
            }
        });
        if shader[id].name == Name::EMPTY {
            shader[id].name = shader[block].name;
        }
    }
    let variable = &mut shader[id];
    variable.storage = Storage::Global;
    variable.layout = Layout::default();
    variable.qualifiers &= Qualifiers::PRECISE;
}

/// Makes the interface variable `variable` a private global, and returns a new one that takes its
/// place in the interface.
pub fn stand_in_for(shader: &mut Shader, variable: VariableId) -> Result<VariableId> {
    let Variable { name, ty, precision, qualifiers, .. } = shader[variable];
    let mut private = Variable::internal(name, ty, precision, Storage::Global);
    private.qualifiers = qualifiers & Qualifiers::PRECISE;
    let public = std::mem::replace(&mut shader[variable], private);
    declare_global(shader, public, None)
}

/// Replaces every use of the built-in `variable` with a new private global of the same type, and
/// returns that global.
pub fn divert_to_global(shader: &mut Shader, variable: VariableId) -> Result<VariableId> {
    let Variable { name, ty, precision, .. } = shader[variable];
    let global =
        declare_global(shader, Variable::internal(name, ty, precision, Storage::Global), None)?;
    replace_variable(shader, variable, global)?;
    Ok(global)
}
