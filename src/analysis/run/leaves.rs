//! The scalars, vectors and matrices of a variable, named as the host names them.

use std::fmt::Write;

use crate::analysis::interpreter::size_of;
use crate::tree::{Name, Shader, Storage, StructId, Type, TypeKind, Types, VariableId};

/// The leaf of a variable that holds some component.
pub(super) struct Leaf {
    pub name: String,
    pub ty: Type,
    /// Which of the leaf's components it is.
    pub component: usize,
}

pub(super) fn leaf(shader: &Shader, id: VariableId, mut component: usize) -> Leaf {
    let types = &shader.types;
    let variable = &shader[id];
    let mut ty = variable.ty;
    let is_varying = matches!(variable.storage, Storage::In | Storage::Out);
    let mut name = String::from(match (variable.builtin, types.block(ty)) {
        (Some(builtin), _) => builtin.name(),
        (_, Some(block)) if variable.name != Name::EMPTY || is_varying => {
            &shader[shader[block].name]
        }
        _ => &shader[variable.name],
    });
    loop {
        match types.kind(ty) {
            TypeKind::Array(element, _) => {
                let size = size_of(types, element).max(1);
                let _ = write!(name, "[{}]", component / size);
                ty = element;
                component %= size;
            }
            TypeKind::Struct(id) => {
                let position;
                (position, component) =
                    field_holding(types, id, component).expect("it is within the variable");
                let field = &shader[id].fields[position];
                if !name.is_empty() {
                    name.push('.');
                }
                name.push_str(&shader[field.name]);
                ty = field.ty;
            }
            _ => return Leaf { name, ty, component },
        }
    }
}

/// The position of the field that holds `component` of a struct, and which of its own that is.
pub(super) fn field_holding(
    types: &Types,
    id: StructId,
    mut component: usize,
) -> Option<(usize, usize)> {
    for (position, field) in types[id].fields.iter().enumerate() {
        let size = size_of(types, field.ty);
        if component < size {
            return Some((position, component));
        }
        component -= size;
    }
    None
}
