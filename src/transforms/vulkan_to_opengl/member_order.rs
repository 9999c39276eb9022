//! Sorts the members of a block by their offsets. Vulkan allows any order, but OpenGL does not
//! (GLSL 4.60, 4.4.5).

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::interface::{Layouts, Rules};
use crate::tree::{Field, Kind, LayoutKey, Op, Shader, StructId, VariableId};

pub(super) fn sort_by_offset(shader: &mut Shader) -> Result<()> {
    let mut layouts = Layouts::new(&shader.types);
    let unsorted: Vec<(StructId, Vec<u32>)> =
        shader.globals().filter_map(|(id, _)| unsorted_offsets(shader, &mut layouts, id)).collect();
    if unsorted.is_empty() {
        return Ok(());
    }
    let mut new_positions = HashMap::new();
    for (block, offsets) in unsorted {
        let mut order: Vec<usize> = (0..offsets.len()).collect();
        order.sort_by_key(|&old| offsets[old]);
        let mut fields: Vec<Field> = Vec::new();
        for old in order {
            new_positions.insert((block, old as u32), fields.len() as u32);
            let mut field = shader[block].fields[old].clone();
            // One without an offset of its own may now follow another member.
            field.layout.set(LayoutKey::Offset, offsets[old]);
            fields.push(field);
        }
        shader.types.edit_struct(block, |block| block.fields = fields);
    }
    let changes = shader.find(Kind::Field).into_iter().filter_map(|node| {
        let Op::Field(old) = shader.op(node) else { return None };
        let block = shader.ty(shader.children(node)[0]).struct_id()?;
        Some((node, Op::Field(*new_positions.get(&(block, old))?)))
    });
    shader.set_ops(Vec::from_iter(changes))
}

/// The block of `variable` with the offset of each member, if those are out of order.
fn unsorted_offsets(
    shader: &Shader,
    layouts: &mut Layouts<'_>,
    variable: VariableId,
) -> Option<(StructId, Vec<u32>)> {
    let block = shader.types.block(shader[variable].ty)?;
    if !shader[block].fields.iter().any(|field| field.layout.has(LayoutKey::Offset)) {
        return None;
    }
    let members = layouts.members(block, Rules::of_block(shader, variable));
    let offsets: Vec<u32> = members.iter().map(|member| member.offset).collect();
    (!offsets.is_sorted()).then_some((block, offsets))
}
