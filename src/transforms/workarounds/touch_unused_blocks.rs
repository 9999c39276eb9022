//! macOS, and AMD's drivers on Linux, drop a `std140` or `shared` block that nothing uses, though
//! it must stay active.
//!
//! `main` starts by naming each member: `block[0].member; block[1].member;`. It runs after all
//! pruning.

use crate::diagnostic::Result;
use crate::tree::{LayoutKey, Shader, Storage, Subtree, VariableId};
use crate::tree_util::{find_main, globals_of, part, run_at_start_of_main, unnamed_variables};

/// Names the members of each such block.
///
/// # Errors
/// If that takes too much code.
pub fn touch_unused_blocks(shader: &mut Shader) -> Result<()> {
    let must_stay_active = |id: VariableId| {
        shader.types.block(shader[id].ty).is_some() && !shader[id].layout.has(LayoutKey::Packed)
    };
    let mut blocks: Vec<VariableId> = globals_of(shader, Storage::Uniform).collect();
    blocks.retain(|&id| must_stay_active(id));
    if blocks.is_empty() || find_main(shader).is_none() {
        return Ok(());
    }
    let is_unnamed = unnamed_variables(shader, must_stay_active);
    let mut mentions = Vec::new();
    for block in blocks {
        if is_unnamed[block.index()] {
            let instance = shader.name(block);
            mention(shader, &instance, &mut mentions)?;
        }
    }
    run_at_start_of_main(shader, mentions)
}

fn mention(shader: &mut Shader, instance: &Subtree, mentions: &mut Vec<Subtree>) -> Result<()> {
    shader.check_growth("naming the members of this block would take too much code")?;
    let ty = shader.ty(instance.id());
    for position in 0..shader.types.part_count(ty) as usize {
        let part = part(shader, instance.id(), position)?;
        if ty.is_array() { mention(shader, &part, mentions)? } else { mentions.push(part) }
    }
    Ok(())
}
