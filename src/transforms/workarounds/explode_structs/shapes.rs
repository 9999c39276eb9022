//! Which structs are exploded, and into which leaves.

use std::ops::Range;

use crate::tree::{
    Field, Holds, NodeId, Precision, Shader, StructId, StructKind, Subroutine, Type,
};

/// Keeps the growth of the code, and the length of parameter lists, within bounds.
const MOST_LEAVES: usize = 64;

/// The leaves of each struct. One that stays whole has none.
pub(super) struct Shapes(Vec<Vec<Field>>);

impl Shapes {
    pub fn of(shader: &Shader) -> Self {
        let is_exported = exported_structs(shader);
        let mut shapes = Self(Vec::new());
        // Each struct comes after those that it holds.
        for id in shader.types.struct_ids() {
            let leaves = shapes.flatten(&shader[id].fields);
            let is_exploded = leaves.len() <= MOST_LEAVES
                && leaves.iter().any(|leaf| is_highp(shader, leaf))
                && !is_exported[id.index()]
                && can_copy_members(shader, id);
            shapes.0.push(if is_exploded { leaves } else { Vec::new() });
        }
        shapes
    }

    /// The leaves of `fields`. It stops once there are too many.
    fn flatten(&self, fields: &[Field]) -> Vec<Field> {
        let mut leaves = Vec::new();
        for field in fields {
            match self.leaves(field.ty) {
                [] => leaves.push(field.clone()),
                inner => leaves.extend_from_slice(inner),
            }
            if leaves.len() > MOST_LEAVES {
                break;
            }
        }
        leaves
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    pub fn leaves(&self, ty: Type) -> &[Field] {
        match ty.struct_id() {
            Some(id) if ty.is_struct() => self.0.get(id.index()).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    pub fn is_exploded(&self, ty: Type) -> bool {
        !self.leaves(ty).is_empty()
    }

    /// Which of the leaves of the struct `base` are those of its member at `position`.
    pub fn range_of_member(&self, shader: &Shader, base: NodeId, position: u32) -> Range<usize> {
        let mut range = 0..0;
        for field in &shader.types.fields(shader.ty(base))[..=position as usize] {
            let count = self.leaves(field.ty).len().max(1);
            range = range.end..range.end + count;
        }
        range
    }
}

/// For each struct, whether it is in a signature that the host or another shader relies on.
fn exported_structs(shader: &Shader) -> Vec<bool> {
    let mut is_exported = vec![false; shader.types.struct_ids().len()];
    let mut mark = |ty: Type| {
        if let Some(id) = ty.struct_id() {
            is_exported[id.index()] = true;
        }
    };
    for id in shader.function_ids() {
        let function = &shader[id];
        if function.subroutine != Subroutine::No || function.definition.is_none() {
            mark(function.result);
            for &parameter in &function.parameters {
                mark(shader[parameter].ty);
            }
        }
    }
    is_exported
}

fn is_highp(shader: &Shader, leaf: &Field) -> bool {
    shader.types.innermost(leaf.ty).takes_precision()
        && leaf.precision.or(Precision::High) == Precision::High
}

/// Whether `id` is a plain struct whose every member can be assigned.
fn can_copy_members(shader: &Shader, id: StructId) -> bool {
    let holds = shader.types.holds(Type::of_struct(id));
    matches!(shader[id].kind, StructKind::Global | StructKind::Local)
        && !holds.contains(Holds::OPAQUE)
        && (!holds.contains(Holds::ARRAY) || shader.dialect.version.at_least(300, 120))
}
