//! Gives each resource that a stage uses an index in one of Metal's argument tables.
//!
//! Metal has no groups. Each stage numbers its buffers, textures and samplers from 0, in the order
//! of their groups and bindings. The index is kept as [`LayoutKey::MetalSlot`].

use crate::diagnostic::{Diagnostic, Result};
use crate::interface::{MetalSlot, MetalTable};
use crate::tree::{
    Builtin, CallGraph, ImageKind, LayoutKey, LookupKind, NodeId, Op, Shader, Storage,
    TextureLookup, Type, Variable, VariableId, find_main,
};
use crate::tree_util::uses_where;

/// Metal has 31 buffers. The last one is the writer's, for the sizes of the others.
const PUSH_CONSTANTS_SLOT: u32 = 29;

fn slot_count(table: MetalTable) -> u32 {
    match table {
        MetalTable::Buffer => PUSH_CONSTANTS_SLOT,
        MetalTable::Texture => 128,
        MetalTable::Sampler => 16,
    }
}

/// Numbers the resources of a shader whose bindings are assigned and split, and adds them to
/// `slots`. Variables that share a binding share a slot too, if one can be cast to the other.
///
/// # Errors
/// If a table has too few slots.
pub fn assign_metal_slots(shader: &mut Shader, slots: &mut Vec<MetalSlot>) -> Result<()> {
    let stage = shader.stage();
    let mut counts = [0; 3];
    let used = used_resources(shader);
    for (position, &id) in used.iter().enumerate() {
        let binding = shader[id].layout.set_and_binding();
        let earlier = used[..position].iter().rev().map(|&it| &shader[it]);
        let owner = earlier
            .take_while(|it| binding.is_some() && it.layout.set_and_binding() == binding)
            .find(|it| can_share_slot(it, &shader[id]));
        let shared = owner.and_then(|it| it.layout.get(LayoutKey::MetalSlot));
        let variable = &mut shader[id];
        if variable.layout.has(LayoutKey::PushConstant) {
            variable.layout.set(LayoutKey::MetalSlot, PUSH_CONSTANTS_SLOT);
        }
        let Some((group, binding)) = binding else { continue };
        if let Some(index) = shared {
            variable.layout.set(LayoutKey::MetalSlot, index);
            continue;
        }
        let table = MetalTable::of(variable.ty);
        let index = counts[table as usize];
        if index == slot_count(table) {
            let message = format!("Metal has no slot left for this {}", table.name());
            let note = format!("a stage has {index} of them");
            return Err(Diagnostic::error(variable.span, message).with_note(note));
        }
        counts[table as usize] += 1;
        variable.layout.set(LayoutKey::MetalSlot, index);
        slots.push(MetalSlot { stage, group, binding, table, index });
    }
    Ok(())
}

/// Blocks and argument buffers are pointers, but a texture has one type and one access mode.
fn can_share_slot(one: &Variable, other: &Variable) -> bool {
    let is_pointer = |it: &Variable| it.ty.is_array() || it.ty.is_struct();
    let is_view = is_pointer(one) && is_pointer(other) && one.ty.is_array() == other.ty.is_array();
    one.storage == other.storage
        && (is_view || (one.ty, one.qualifiers) == (other.ty, other.qualifiers))
}

/// The resources that `main` may come to use, in the order of their bindings. A subpass input that
/// is left by now stands for framebuffer fetch, and is not bound.
fn used_resources(shader: &Shader) -> Vec<VariableId> {
    let is_resource = |id: VariableId| {
        matches!(shader[id].storage, Storage::Uniform | Storage::Buffer)
            && shader[id].ty.image().is_none_or(|image| image.kind != ImageKind::Subpass)
    };
    let has_other_functions = shader.function_ids().len() > 1;
    let is_reached = has_other_functions
        .then(|| CallGraph::new(shader).reachable(find_main(shader).map(|(main, _)| main)));
    let mut used = Vec::new();
    let mut is_listed = vec![false; shader.variable_ids().len()];
    for (node, id) in uses_where(shader, is_resource) {
        if is_listed[id.index()] || is_idle_sampler(shader, node, id) {
            continue;
        }
        let function = shader.enclosing_function(node);
        if function.zip(is_reached.as_ref()).is_none_or(|(it, reached)| reached[it.index()]) {
            is_listed[id.index()] = true;
            used.push(id);
        }
    }
    tiny_sort::unstable::sort_by_key(&mut used, |&id| (shader[id].layout.set_and_binding(), id));
    used
}

/// Whether `node` names the sampler `id` only for a function that takes none in MSL, such as
/// `texelFetch` or `textureSize`.
fn is_idle_sampler(shader: &Shader, node: NodeId, id: VariableId) -> bool {
    if !matches!(shader.types.innermost(shader[id].ty), Type::SAMPLER | Type::SAMPLER_SHADOW) {
        return false;
    }
    let user = shader.ancestors(node).find(|&it| !shader.ty(it).is_opaque());
    let Some((call, Op::Builtin(overload))) = user.map(|it| (it, shader.op(it))) else {
        return false;
    };
    match TextureLookup::new(overload, shader.children(call)) {
        Some(lookup) => lookup.kind == LookupKind::Fetch,
        None => overload.function() != Builtin::TextureQueryLod,
    }
}
