//! Makes plain variables of what only SPIR-V has in shared memory, where that means the same.
//!
//! - `shared int n = {};` becomes `shared int n;`, which `main` starts by clearing
//! - `shared Data { int n; };` becomes a struct. Only a second block could tell its layout

use crate::diagnostic::Result;
use crate::tree::{Shader, Storage, VariableId};
use crate::tree_util::{Zeroing, clear_shared, globals_of, make_private};

/// Rewrites the initialisers, and a block if there is only one.
///
/// # Errors
/// If clearing takes too much code.
pub fn plain_shared_variables(shader: &mut Shader) -> Result<()> {
    if !shader.stage().has_work_groups() {
        return Ok(());
    }
    let is_block = |&id: &VariableId| shader.types.block(shader[id].ty).is_some();
    let blocks: Vec<VariableId> = globals_of(shader, Storage::Shared).filter(is_block).collect();
    if let [block] = blocks[..] {
        make_private(shader, block);
        shader[block].storage = Storage::Shared;
    }
    let mut cleared = Vec::new();
    for (id, declaration) in shader.globals().collect::<Vec<_>>() {
        if shader[id].storage == Storage::Shared && !shader.children(declaration).is_empty() {
            shader.take_children(declaration);
            cleared.push(id);
        }
    }
    clear_shared(shader, cleared, Zeroing::Loops)
}
