//! The scalars, vectors and matrices of a variable, named as the host names them.

use std::fmt::Write;

use crate::analysis::interpreter::size_of;
use crate::tree::{Name, Shader, Storage, Type, TypeKind, VariableId};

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
                (ty, component) = (element, component % size);
            }
            TypeKind::Struct(id) => {
                let holds = |size: usize| {
                    component.checked_sub(size).map(|rest| component = rest).is_none()
                };
                let position =
                    shader[id].fields.iter().map(|field| size_of(types, field.ty)).position(holds);
                let field =
                    &shader[id].fields[position.expect("the component is within the variable")];
                name.extend([if name.is_empty() { "" } else { "." }, &shader[field.name]]);
                ty = field.ty;
            }
            _ => return Leaf { name, ty, component },
        }
    }
}
