//! Moves each kind of resource to a range of bindings of its own.
//!
//! With a base of 10 for images, `layout(binding = 1) uniform image2D i;` gets `binding = 11`.

use super::resources::is_resource;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Stage, named_enum};
use crate::tree::{ImageKind, LayoutKey, Shader, Storage, Type, Variable, VariableId};

named_enum! {
    /// The kinds of resources that can be shifted apart.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum ResourceKind {
        Sampler => "sampler",
        Texture => "texture",
        CombinedSampler => "combined-sampler",
        Image => "image",
        UniformBuffer => "uniform-buffer",
        StorageBuffer => "storage-buffer",
        AccelerationStructure => "acceleration-structure",
    }
}

impl ResourceKind {
    /// The binding of an atomic counter is that of its buffer, so it has no kind.
    fn of(shader: &Shader, variable: &Variable) -> Option<Self> {
        let ty = shader.types.innermost(variable.ty);
        if !is_resource(shader, variable) || ty == Type::ATOMIC_UINT {
            return None;
        }
        Some(match ty.image().map(|image| image.kind) {
            Some(ImageKind::Combined) => Self::CombinedSampler,
            Some(ImageKind::Texture | ImageKind::Subpass) => Self::Texture,
            Some(ImageKind::Storage) => Self::Image,
            None if variable.storage == Storage::Buffer => Self::StorageBuffer,
            None if !ty.is_opaque() => Self::UniformBuffer,
            None if ty == Type::SAMPLER || ty == Type::SAMPLER_SHADOW => Self::Sampler,
            None => Self::AccelerationStructure,
        })
    }
}

/// Where the bindings of one kind of resource start. Of several that apply, one that names the set
/// counts before one that does not, and then the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingShift {
    /// The resources that it is for.
    pub kind: ResourceKind,
    /// What is added to a stated binding, and the lowest that a resource without one gets.
    pub base: u32,
    /// The only descriptor set that it is for.
    pub set: Option<u32>,
    /// The only stage that it is for.
    pub stage: Option<Stage>,
}

/// Each resource that has a kind, as they are declared, with the base that `shifts` give it.
pub(super) fn bases(shader: &Shader, shifts: &[BindingShift]) -> Vec<(VariableId, u32)> {
    let mut bases = Vec::new();
    for (id, _) in shader.globals() {
        let Some(kind) = ResourceKind::of(shader, &shader[id]) else { continue };
        let set = shader[id].layout.get(LayoutKey::Set).unwrap_or(0);
        let applies = |shift: &&BindingShift| {
            shift.kind == kind
                && shift.set.is_none_or(|only| only == set)
                && shift.stage.is_none_or(|only| only == shader.stage())
        };
        let shift = shifts.iter().filter(applies).max_by_key(|shift| shift.set.is_some());
        bases.push((id, shift.map_or(0, |shift| shift.base)));
    }
    bases
}

/// Adds its base to each binding that `shader` states.
///
/// # Errors
/// If a sum does not fit in 32 bits.
pub fn shift_bindings(shader: &mut Shader, shifts: &[BindingShift]) -> Result<()> {
    for (id, base) in bases(shader, shifts) {
        let Some(stated) = shader[id].layout.get(LayoutKey::Binding) else { continue };
        let Some(binding) = stated.checked_add(base) else {
            let message = format!("this binding is too large to be shifted by {base}");
            return Err(Diagnostic::error(shader[id].span, message));
        };
        shader[id].layout.set(LayoutKey::Binding, binding);
    }
    Ok(())
}
