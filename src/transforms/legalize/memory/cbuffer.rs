//! Whether HLSL's packing of constant buffers can put a block's members where GLSL has them.
//!
//! HLSL has rows of 16 bytes. An array's element, a matrix's column and a struct each start a row,
//! and a vector does not cross into the next. Only a block's own members can state their offsets,
//! so a struct gets padding.

use hashbrown::HashMap;

use crate::interface::{Layouts, Rules};
use crate::tree::{LayoutKey, Shader, StructId, Type, TypeKind, VariableId};

const ROW: u32 = 16;

/// What the writer must say of a member.
#[derive(Clone, Copy, PartialEq)]
struct Mark {
    offset: u32,
    /// The bytes after it.
    padding: u32,
}

/// The marks of the structs so far. They are set last, since they would mislead [`Layouts`].
#[derive(Default)]
pub(super) struct ConstantBuffers {
    marks: HashMap<StructId, Vec<Mark>>,
    sizes: HashMap<(StructId, Rules, bool), Option<u32>>,
}

impl ConstantBuffers {
    /// Whether the uniform block `id` can be a constant buffer with the same members.
    pub fn fits(&mut self, shader: &Shader, id: VariableId) -> bool {
        let ty = shader[id].ty;
        let Some(block) = shader.types.block(ty) else { return false };
        let mut layouts = Layouts::new(&shader.types);
        let rules = Rules::of_block(shader, id);
        if ty.is_array() {
            return self.struct_size(shader, &mut layouts, block, rules, false).is_some();
        }
        let mut marks = Vec::new();
        for (member, field) in layouts.members(block, rules).iter().zip(&shader[block].fields) {
            let size = self.size(shader, &mut layouts, field.ty, member.rules, false);
            // DXC checks a `packoffset` as if no component were narrower than a word.
            let words = if field.ty.is_vector() { field.ty.rows() } else { 1 };
            if !member.offset.is_multiple_of(4)
                || member.offset % ROW + words * 4 > ROW
                || size.is_none_or(|size| !can_start_at(field.ty, size, member.offset))
            {
                return false;
            }
            marks.push(Mark { offset: member.offset, padding: 0 });
        }
        self.marks.insert(block, marks);
        true
    }

    pub fn set_marks(self, shader: &mut Shader) {
        for (id, marks) in self.marks {
            shader.types.edit_struct(id, |definition| {
                for (field, mark) in definition.fields.iter_mut().zip(marks) {
                    field.layout.set(LayoutKey::Offset, mark.offset);
                    if mark.padding > 0 {
                        field.layout.set(LayoutKey::Padding, mark.padding);
                    }
                }
            });
        }
    }

    /// The size of `ty` in HLSL, if all its parts can lie as `rules` say. Compilers differ on what
    /// may follow a struct in its last row, so one that `is_followed` fills that.
    fn size(
        &mut self,
        shader: &Shader,
        layouts: &mut Layouts<'_>,
        ty: Type,
        rules: Rules,
        is_followed: bool,
    ) -> Option<u32> {
        let width = ty.scalar().map_or(0, |scalar| scalar.bits() / 8);
        let (element, count, stride) = match shader.types.kind(ty) {
            TypeKind::Struct(id) => {
                return self.struct_size(shader, layouts, id, rules, is_followed);
            }
            TypeKind::Array(element, length) => {
                let size = self.size(shader, layouts, element, rules, is_followed)?;
                (size, length.get()?, layouts.array_stride(element, rules))
            }
            _ if !ty.is_matrix() => return Some(width * ty.rows()),
            _ if rules.row_major => return None,
            _ => (width * ty.rows(), ty.columns(), rules.matrix_stride(ty)),
        };
        let before_last = stride.checked_mul(count.saturating_sub(1))?;
        (element.checked_next_multiple_of(ROW)? == stride)
            .then(|| before_last.checked_add(element))?
    }

    fn struct_size(
        &mut self,
        shader: &Shader,
        layouts: &mut Layouts<'_>,
        id: StructId,
        rules: Rules,
        is_followed: bool,
    ) -> Option<u32> {
        if let Some(&size) = self.sizes.get(&(id, rules, is_followed)) {
            return size;
        }
        let size = self.place_members(shader, layouts, id, rules, is_followed);
        self.sizes.insert((id, rules, is_followed), size);
        size
    }

    fn place_members(
        &mut self,
        shader: &Shader,
        layouts: &mut Layouts<'_>,
        id: StructId,
        rules: Rules,
        is_followed: bool,
    ) -> Option<u32> {
        let fields = &shader[id].fields;
        let mut marks: Vec<Mark> = Vec::new();
        let mut end: u32 = 0;
        for (position, member) in layouts.members(id, rules).into_iter().enumerate() {
            let ty = fields[position].ty;
            let next = fields.get(position + 1).map(|next| !starts_row(next.ty));
            let size = self.size(shader, layouts, ty, member.rules, next.unwrap_or(is_followed))?;
            let width = ty.scalar().map_or(4, |scalar| scalar.bits() / 8);
            let mut natural = end.checked_next_multiple_of(width.max(1))?;
            if !can_start_at(ty, size, natural) {
                natural = end.checked_next_multiple_of(ROW)?;
            }
            if natural != member.offset {
                let gap = member.offset.checked_sub(end).filter(|_| end.is_multiple_of(4))?;
                marks.last_mut()?.padding = Some(gap).filter(|gap| gap.is_multiple_of(4))?;
            }
            marks.push(Mark { offset: member.offset, padding: 0 });
            end = member
                .offset
                .checked_add(size)
                .filter(|_| can_start_at(ty, size, member.offset))?;
        }
        let rest = end.checked_next_multiple_of(ROW)? - end;
        if is_followed && rest > 0 {
            marks.last_mut()?.padding = Some(rest).filter(|rest| rest.is_multiple_of(4))?;
            end += rest;
        }
        // A struct that fills its last row serves as well where nothing follows it.
        let known = self.marks.entry(id).or_insert_with(|| marks.clone());
        let (last, known_last) = (marks.last_mut()?, known.last_mut()?);
        known_last.padding = known_last.padding.max(last.padding);
        last.padding = known_last.padding;
        (*known == marks).then_some(end)
    }
}

fn starts_row(ty: Type) -> bool {
    !ty.is_scalar() && !ty.is_vector()
}

fn can_start_at(ty: Type, size: u32, offset: u32) -> bool {
    offset.is_multiple_of(ROW) || !starts_row(ty) && offset % ROW + size <= ROW
}
