//! Makes the push constants a uniform block, which is what SDL pushes.
//!
//! `layout(push_constant) uniform Draw { mat4 model; };` becomes
//! `layout(std140) uniform Draw { mat4 model; };`.

use hashbrown::HashSet;

use crate::diagnostic::{Diagnostic, Result};
use crate::interface::{Layouts, Packing, Rules};
use crate::tree::{LayoutKey, Shader, Storage, StructId, VariableId};
use crate::tree_util::globals_of;

/// Changes the block, if the shader has one.
///
/// # Errors
/// If std140 would move a member.
pub fn push_constants_to_uniforms(shader: &mut Shader) -> Result<()> {
    let is_pushed = |&id: &VariableId| shader[id].layout.has(LayoutKey::PushConstant);
    let pushed: Vec<VariableId> = globals_of(shader, Storage::Uniform).filter(is_pushed).collect();
    for id in pushed {
        let Some(block) = shader.types.block(shader[id].ty) else { continue };
        if !lies_as_in_std140(shader, block, Rules::of_block(shader, id)) {
            let message = "SDL has no push constants, and a uniform block would lay these out \
                           differently";
            let advice = "declare them with `layout(push_constant, std140)`";
            return Err(Diagnostic::error(shader[id].span, message).with_note(advice));
        }
        shader[id].layout.remove(LayoutKey::PushConstant);
        shader[id].layout.set(LayoutKey::Std140, 0);
    }
    Ok(())
}

/// Whether each offset and stride in `block` is the same under `rules` as under std140.
fn lies_as_in_std140(shader: &Shader, block: StructId, rules: Rules) -> bool {
    let mut layouts = Layouts::new(&shader.types);
    let mut seen = HashSet::new();
    let mut pending = vec![(block, rules)];
    while let Some((id, rules)) = pending.pop() {
        let members = layouts.members(id, rules);
        let in_std140 = layouts.members(id, Rules { packing: Packing::Std140, ..rules });
        for ((field, own), other) in shader[id].fields.iter().zip(members).zip(in_std140) {
            let element = shader.types.innermost(field.ty);
            let mut strides = |rules: Rules| {
                let of_array = field.ty.is_array().then(|| layouts.array_stride(element, rules));
                (of_array, element.is_matrix().then(|| rules.matrix_stride(element)))
            };
            if own.offset != other.offset || strides(own.rules) != strides(other.rules) {
                return false;
            }
            let inner = element.struct_id().filter(|_| element.is_struct());
            pending.extend(inner.map(|id| (id, own.rules)).filter(|&it| seen.insert(it)));
        }
    }
    true
}
