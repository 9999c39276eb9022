//! Gives each resource a group and a binding, the same in every stage, and reflects them.
//!
//! `uniform sampler2D image;` becomes `layout(set = 0, binding = 0) uniform sampler2D image;`
//!
//! The user's choice comes first, then what the shader states, and the rest take the lowest
//! bindings that are free. OpenGL counts textures, images and each kind of buffer apart, so two may
//! state one binding. The later then keeps its number in the next group.

mod describe;

use std::collections::BTreeMap;

use hashbrown::HashMap;

pub(super) use self::describe::describe;
use super::numbers::Numbers;
use super::resources::{Identity, Resource, Resources, is_resource};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::dialect::{Api, named_enum};
use crate::interface::{Reflection, Slot};
use crate::tree::{LayoutKey, Shader, Variable};

/// The groups that every device has.
const GROUPS: u32 = 4;
/// How far the sampler is from a texture whose binding is fixed. A fixed distance, and not the
/// lowest free binding, keeps it clear of the bindings of a stage that is translated apart.
pub(super) const SAMPLER_DISTANCE: u32 = 100;

/// The binding of a default block that holds only the size of the render target. It is far from the
/// lowest free ones, so that a shader which comes to need it moves no other binding and meets none
/// of another stage.
const RENDER_AREA_BINDING: u32 = 99;

named_enum! {
    /// An API that decides by itself where resources are bound.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum BindingModel {
        SdlGpu => "sdl-gpu",
    }
}

/// The user's say in where resources are bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    /// The group of each resource that neither states one nor has a choice. Vulkan's GLSL always
    /// states one.
    pub group: u32,
    /// Choices by name: that of a block, of an opaque uniform without its indices
    /// (`lights.shadow`), or [`DEFAULT_BLOCK`](Self::DEFAULT_BLOCK). A name that a program does not
    /// have is ignored.
    pub chosen: BTreeMap<String, ChosenBinding>,
}

impl Bindings {
    /// The name of the buffer that holds the loose uniforms.
    pub const DEFAULT_BLOCK: &str = "gl_uniforms";
}

/// Where the user wants one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChosenBinding {
    /// Its place. Where arrays are split, the elements follow each other from here.
    pub slot: Slot,
    /// The place of its sampler, where combined samplers are split. By default chamfer picks one.
    pub sampler: Option<Slot>,
}

/// How a target binds resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptors {
    /// As Vulkan does: one binding holds a whole array, and a texture with its sampler.
    Combined,
    /// As WebGPU does: each element, each texture and each sampler has a binding of its own.
    Split {
        /// A longer array stays one binding, as a binding array.
        longest: u32,
    },
}

/// Binds the resources of a program, which has no loose uniforms left. `reflection` is that of the
/// program.
///
/// # Errors
/// If a choice collides with another, or with a binding that Vulkan's GLSL states.
pub fn assign_bindings(
    shaders: &mut [Shader],
    bindings: &Bindings,
    descriptors: Descriptors,
    reflection: &mut Reflection,
) -> Result<(), Report> {
    if bindings.chosen.is_empty() && shaders.iter().all(|it| states_all_bindings(it, descriptors)) {
        return Ok(());
    }
    let mut resources = Resources::collect(shaders, bindings, descriptors);
    let mut groups = Groups::default();
    for resource in &mut resources.list {
        groups.keep_vulkan_binding(resource);
    }
    for resource in &mut resources.list {
        groups.follow_choice(resource).map_err(|slot| collision(shaders, resource, slot))?;
    }
    for resource in &mut resources.list {
        groups.keep_opengl_binding(resource);
    }
    groups.fill_in_all(&mut resources.list, has_only_render_area(reflection));
    for resource in &resources.list {
        resource.qualify(shaders);
    }
    describe(shaders, &resources, reflection);
    Ok(())
}

/// Whether `shader` is for Vulkan, and each of its resources has a binding and needs no other.
fn states_all_bindings(shader: &Shader, descriptors: Descriptors) -> bool {
    let is_whole = |it: &Variable| descriptors == Descriptors::Combined || it.ty.is_struct();
    let is_bound = |it: &Variable| {
        !is_resource(shader, it) || it.layout.has(LayoutKey::Binding) && is_whole(it)
    };
    shader.dialect.api == Api::Vulkan && shader.globals().all(|(id, _)| is_bound(&shader[id]))
}

/// Whether the default block holds nothing but the size of the render target.
fn has_only_render_area(reflection: &Reflection) -> bool {
    reflection.host.render_area
        && reflection.uniforms.iter().filter(|uniform| !uniform.ty.is_opaque()).count() == 1
}

fn collision(shaders: &[Shader], resource: &Resource, Slot { group, binding }: Slot) -> Report {
    let declaration = resource.declarations[0];
    let message = format!(
        "`{}` cannot have binding {binding} of group {group}, which is taken",
        resource.name
    );
    declaration.shader(shaders).report(Diagnostic::error(declaration.get(shaders).span, message))
}

/// The bindings that are taken in each group. A method that fails returns the slot that is taken.
#[derive(Default)]
struct Groups(HashMap<u32, Numbers>);

impl Groups {
    fn group(&mut self, group: u32) -> &mut Numbers {
        self.0.entry(group).or_default()
    }

    /// Takes `count` bindings from `slot`, if they are free.
    fn claim(&mut self, slot: Slot, count: u32) -> Result<Slot, Slot> {
        let numbers = self.group(slot.group);
        if slot.binding.checked_add(count).is_none() || !numbers.are_free(slot.binding, count) {
            return Err(slot);
        }
        numbers.reserve(slot.binding, count);
        Ok(slot)
    }

    /// Claims a run for all elements of `resource`.
    fn claim_elements(&mut self, resource: &mut Resource, slot: Slot) -> Result<(), Slot> {
        resource.slot = Some(self.claim(slot, resource.count)?);
        resource.later_elements = Some(slot.binding + 1);
        Ok(())
    }

    /// An array has one binding there, so the next may well be another resource's.
    fn keep_vulkan_binding(&mut self, resource: &mut Resource) {
        if let Identity::Bound(slot) = resource.identity
            && resource.chosen.is_none()
        {
            self.group(slot.group).reserve(slot.binding, 1);
            resource.slot = Some(slot);
        }
    }

    fn follow_choice(&mut self, resource: &mut Resource) -> Result<(), Slot> {
        let Some(chosen) = resource.chosen else { return Ok(()) };
        self.claim_elements(resource, chosen.slot)?;
        if let Some(slot) = chosen.sampler
            && resource.has_sampler
        {
            resource.sampler = Some(self.claim(slot, resource.count)?);
        }
        Ok(())
    }

    fn keep_opengl_binding(&mut self, resource: &mut Resource) {
        if resource.slot.is_some() {
            return;
        }
        let Some(binding) = resource.stated else { return };
        for group in resource.group..GROUPS.max(resource.group.saturating_add(1)) {
            if self.claim_elements(resource, Slot { group, binding }).is_ok() {
                return;
            }
        }
    }

    fn fill_in_all(&mut self, resources: &mut [Resource], has_only_render_area: bool) {
        match resources {
            [default_block, others @ ..] if has_only_render_area => {
                self.fill_in_all(others, false);
                self.fill_in(default_block, RENDER_AREA_BINDING);
            }
            _ => {
                for resource in resources {
                    self.fill_in(resource, 0);
                }
            }
        }
    }

    /// Gives `resource` the bindings that it still lacks, its own from `lowest` on.
    fn fill_in(&mut self, resource: &mut Resource, lowest: u32) {
        let count = resource.count;
        let is_fixed = resource.slot.is_some();
        let Slot { group, binding } = *resource.slot.get_or_insert_with(|| {
            let binding = self.group(resource.group).allocate(lowest, count);
            resource.later_elements = Some(binding.saturating_add(1));
            Slot { group: resource.group, binding }
        });
        let numbers = self.group(group);
        if count > 1 && resource.later_elements.is_none() {
            resource.later_elements = Some(numbers.allocate(2 * SAMPLER_DISTANCE, count - 1));
        }
        if resource.has_sampler && resource.sampler.is_none() {
            let lowest = if !is_fixed {
                0
            } else if count == 1 {
                binding.saturating_add(SAMPLER_DISTANCE)
            } else {
                2 * SAMPLER_DISTANCE
            };
            resource.sampler = Some(Slot { group, binding: numbers.allocate(lowest, count) });
        }
    }
}
