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

/// Takes out the declarations outside functions of the variables that `goes` likes.
#[inline]
pub fn drop_globals(shader: &mut Shader, goes: impl Fn(&Shader, VariableId) -> bool) {
    shader.retain_children(
        Shader::ROOT,
        |shader, node| !matches!(shader.op(node), Op::Declaration(id) if goes(shader, id)),
    );
}

/// Takes out the definitions of the functions that `goes` likes.
#[inline]
pub fn drop_functions(shader: &mut Shader, goes: impl Fn(FunctionId) -> bool) {
    shader.retain_children(
        Shader::ROOT,
        |shader, node| !matches!(shader.op(node), Op::Function(id) if goes(id)),
    );
}

/// Makes an input or output a plain global.
pub fn make_private(shader: &mut Shader, id: VariableId) {
    if let Some(block) = shader.types.block(shader[id].ty) {
        shader.types.edit_struct(block, |definition| {
            definition.kind = StructKind::Global;
            for field in &mut definition.fields {
                (field.qualifiers, field.layout) =
                    (field.qualifiers & Qualifiers::PRECISE, Layout::default());
            }
        });
        if shader[id].name == Name::EMPTY {
            shader[id].name = shader[block].name;
        }
    }
    let variable = &mut shader[id];
    (variable.storage, variable.layout) = (Storage::Global, Layout::default());
    variable.qualifiers &= Qualifiers::PRECISE;
}

/// Makes the interface variable `variable` a private global, and returns a new one that takes its
/// place in the interface.
pub fn stand_in_for(shader: &mut Shader, variable: VariableId) -> Result<VariableId> {
    let Variable { name, ty, precision, qualifiers, .. } = shader[variable];
    let private = Variable::internal(name, ty, precision, Storage::Global);
    let public = std::mem::replace(
        &mut shader[variable],
        Variable { qualifiers: qualifiers & Qualifiers::PRECISE, ..private },
    );
    declare_global(shader, public, None)
}

/// Makes every use of the built-in `variable` one of a new private global like it, and returns
/// that.
pub fn divert_to_global(shader: &mut Shader, variable: VariableId) -> Result<VariableId> {
    let Variable { name, ty, precision, .. } = shader[variable];
    let global =
        declare_global(shader, Variable::internal(name, ty, precision, Storage::Global), None)?;
    replace_variable(shader, variable, global).map(|()| global)
}
