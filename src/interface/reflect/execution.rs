//! How the stages run, which a host that implements OpenGL needs for its pipelines.

use super::Reflection;
use crate::dialect::Stage;
use crate::interface::declaration::is_used;
use crate::interface::{Layouts, Packing, Rules};
use crate::tree::{BuiltinVariable, Jump, Qualifiers, Shader, Storage};

pub(super) fn add_execution(shader: &Shader, layouts: &mut Layouts<'_>, to: &mut Reflection) {
    if shader.stage() == Stage::Fragment {
        to.discards = discards(shader);
        to.sample_shading = shades_by_sample(shader);
        to.pixel_local_planes.clone_from(&shader.properties.pixel_local_planes);
    } else if shader.stage().has_work_groups() {
        to.shared_memory_size = to.shared_memory_size.max(shared_memory_size(shader, layouts));
    }
}

fn discards(shader: &Shader) -> bool {
    [Jump::Discard, Jump::Demote, Jump::TerminateInvocation]
        .into_iter()
        .any(|jump| shader.find_including_detached(jump).any(|node| shader.is_attached(node)))
}

/// OpenGL 4.6, 14.3.1.1.
fn shades_by_sample(shader: &Shader) -> bool {
    let names_sample = shader.builtins().any(|(builtin, id)| {
        matches!(builtin, BuiltinVariable::SampleID | BuiltinVariable::SamplePosition)
            && (is_used(&shader[id]) || shader.uses(builtin))
    });
    names_sample
        || shader.globals().any(|(id, _)| {
            let input = &shader[id];
            let members = || shader.types.fields(shader.types.innermost(input.ty)).iter();
            input.storage == Storage::In
                && (input.qualifiers.contains(Qualifiers::SAMPLE)
                    || members().any(|member| member.qualifiers.contains(Qualifiers::SAMPLE)))
        })
}

/// Variables follow each other as in std430, which is the most that Vulkan lets them take. Blocks
/// all start at one address.
fn shared_memory_size(shader: &Shader, layouts: &mut Layouts<'_>) -> u32 {
    let mut size = 0_u32;
    for (id, _) in shader.globals().filter(|&(id, _)| shader[id].storage == Storage::Shared) {
        let ty = shader[id].ty;
        if shader.types.block(ty).is_some() {
            size = size.max(layouts.extent(ty, Rules::of_block(shader, id)).size);
        } else {
            let extent = layouts.extent(ty, Rules::new(Packing::Std430));
            let offset = size.checked_next_multiple_of(extent.align).unwrap_or(u32::MAX);
            size = offset.saturating_add(extent.size);
        }
    }
    size
}
