//! What every part of the interface asks of a declaration.

use crate::tree::{
    Field, LayoutKey, Name, Namespace, Shader, StaticUse, TypeKind, Types, Variable,
};

/// The name by which the host and other stages know `variable`: a block's own, not its instance's.
#[inline]
pub fn interface_name(shader: &Shader, variable: &Variable) -> Name {
    shader.types.block(variable.ty).map_or(variable.name, |block| shader[block].name)
}

#[inline]
pub(super) fn is_used(variable: &Variable) -> bool {
    variable.static_use.contains(StaticUse::NAMED)
}

/// Whether `field` of the block `variable` is used. A block that a pass made is used as a whole.
#[inline]
pub(super) fn is_member_used(variable: &Variable, field: &Field) -> bool {
    is_used(variable) && (field.is_selected || variable.namespace == Namespace::Internal)
}

/// Whether `variable` is a subroutine uniform. Each stage has its own, with their own locations.
#[inline]
pub fn is_subroutine(types: &Types, variable: &Variable) -> bool {
    matches!(types.kind(types.innermost(variable.ty)), TypeKind::Subroutine(_))
}

/// The variable in a path such as `lights[2].color`.
#[cold]
pub fn path_stem(path: &str) -> &str {
    path.split(['[', '.']).next().unwrap_or(path)
}

/// Whether transform feedback captures a part of `output`, by its layout or by one of `paths`.
#[inline]
pub fn is_captured(shader: &Shader, output: &Variable, paths: &[String]) -> bool {
    let members = shader.types.fields(shader.types.innermost(output.ty));
    let names = || members.iter().map(|field| field.name).chain([interface_name(shader, output)]);
    output.layout.has(LayoutKey::XfbOffset)
        || members.iter().any(|field| field.layout.has(LayoutKey::XfbOffset))
        || paths.iter().any(|path| names().any(|name| shader[name] == *path_stem(path)))
}
