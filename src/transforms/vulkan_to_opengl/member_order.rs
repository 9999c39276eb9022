//! Sorts the members of a block by their offsets. Vulkan allows any order, but OpenGL does not
//! (GLSL 4.60, 4.4.5).

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::interface::{Layouts, Rules};
use crate::tree::{Kind, LayoutKey, Op, Shader, StructId, VariableId};

/// For each member of a sorted block, by its old position, the new one.
type NewPositions = HashMap<(StructId, u32), u32>;

pub(super) fn sort_by_offset(shader: &mut Shader) -> Result<()> {
    let mut layouts = Layouts::new(&shader.types);
    let mut unsorted = Vec::new();
    for (id, _) in shader.globals() {
        if let Some(block) = shader.types.block(shader[id].ty)
            && let Some(offsets) = unsorted_offsets(shader, &mut layouts, id, block)
        {
            unsorted.push((block, offsets));
        }
    }
    if unsorted.is_empty() {
        return Ok(());
    }
    let mut new_positions = NewPositions::new();
    for (block, offsets) in unsorted {
        sort_block(shader, block, &offsets, &mut new_positions);
    }
    update_selections(shader, &new_positions)
}

/// The offset of each member of `block`, which is the type of `variable`, if they are out of order.
fn unsorted_offsets(
    shader: &Shader,
    layouts: &mut Layouts<'_>,
    variable: VariableId,
    block: StructId,
) -> Option<Vec<u32>> {
    if !shader[block].fields.iter().any(|field| field.layout.has(LayoutKey::Offset)) {
        return None;
    }
    let mut offsets = Vec::new();
    for member in layouts.members(block, Rules::of_block(shader, variable)) {
        offsets.push(member.offset);
    }
    if offsets.is_sorted() { None } else { Some(offsets) }
}

fn sort_block(
    shader: &mut Shader,
    block: StructId,
    offsets: &[u32],
    new_positions: &mut NewPositions,
) {
    let mut order: Vec<usize> = (0..offsets.len()).collect();
    tiny_sort::stable::sort_by_key(&mut order, |&old| offsets[old]);
    let mut fields = Vec::new();
    for old in order {
        new_positions.insert((block, old as u32), fields.len() as u32);
        let mut field = shader[block].fields[old].clone();
        // A member that stated no offset may now follow another member, so each states its own.
        field.layout.set(LayoutKey::Offset, offsets[old]);
        fields.push(field);
    }
    shader.types.edit_struct(block, |block| block.fields = fields);
}

fn update_selections(shader: &mut Shader, new_positions: &NewPositions) -> Result<()> {
    let mut changes = Vec::new();
    for node in shader.find(Kind::Field) {
        let [base] = shader.operands(node);
        if let Op::Field(old) = shader.op(node)
            && let Some(block) = shader.ty(base).struct_id()
            && let Some(&new) = new_positions.get(&(block, old))
        {
            changes.push((node, Op::Field(new)));
        }
    }
    shader.set_ops(changes)
}
