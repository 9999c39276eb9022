//! The variables that the host or another stage sees.

use spirv::{Capability, Decoration, StorageClass};

use super::Emitter;
use super::intrinsic::is_placed_by_intrinsic;
use super::module::{Decorated, Id};
use super::types::Representation;
use super::variable::Definition;
use super::version::Version;
use crate::dialect::{Api, Extension};
use crate::interface::Rules;
use crate::tree::{
    BuiltinVariable, ExtendedStorage, ImageKind, Layout, LayoutKey, Length, Qualifiers, Shader,
    Storage, StructId, Variable, VariableId,
};

/// If so, the variable itself must have no location.
fn members_have_locations(shader: &Shader, variable: &Variable) -> bool {
    let Some(block) = shader.types.block(variable.ty) else { return false };
    shader[block].fields.iter().any(|field| field.layout.has(LayoutKey::Location))
}

/// OpenGL lets two names reach the same memory, unless they are `restrict`. Vulkan assumes that
/// they do not.
fn may_alias(shader: &Shader, resource: &Variable) -> bool {
    let image = shader.types.innermost(resource.ty).image();
    let is_storage_image = image.is_some_and(|image| image.kind == ImageKind::Storage);
    (is_storage_image || resource.storage == Storage::Buffer)
        && shader.dialect.api == Api::OpenGl
        && !resource.qualifiers.contains(Qualifiers::RESTRICT)
}

impl Emitter<'_> {
    /// Writes an input or output that is not built in.
    pub(super) fn user_io_variable(&mut self, variable: VariableId) {
        let entry = &self.shader[variable];
        let (pointer, class) = self.io_variable(variable);
        self.define(variable, Definition::plain_memory(pointer, class));
        if !members_have_locations(self.shader, entry)
            && !is_placed_by_intrinsic(self.shader, &entry.layout)
        {
            if let Some(location) = entry.layout.get(LayoutKey::Location) {
                self.module.decorate(pointer, Decoration::Location, &[location]);
            } else {
                self.reject(entry.span, "in Vulkan, an input or output needs a `location`");
            }
        }
        self.decorate_io_layout(Decorated::Whole(pointer), &entry.layout);
    }

    /// Writes the variable for an input or output, without a location.
    pub(super) fn io_variable(&mut self, variable: VariableId) -> (Id, StorageClass) {
        let shader = self.shader;
        let entry = &shader[variable];
        if shader.types.dimensions(entry.ty).any(|length| length == Length::Unsized) {
            self.reject(
                entry.span,
                "this array needs a size, or a `layout` that says how many vertices there are",
            );
        }
        if let Some(block) = shader.types.block(entry.ty) {
            self.define_block(block, Representation::Plain, entry);
        }
        let class =
            if entry.storage == Storage::In { StorageClass::Input } else { StorageClass::Output };
        let pointer = self.global_variable(variable, class, Representation::Plain, None);
        let mut qualifiers = self.io_qualifiers(entry);
        if entry.builtin == Some(BuiltinVariable::MeshPrimitivesEXT) {
            // Its members have it.
            qualifiers -= Qualifiers::PER_PRIMITIVE;
        }
        self.decorate_qualifiers(Decorated::Whole(pointer), qualifiers);
        (pointer, class)
    }

    /// The qualifiers of an input or output, with what `#pragma STDGL invariant(all)` adds.
    pub(super) fn io_qualifiers(&self, variable: &Variable) -> Qualifiers {
        if self.shader.properties.invariant_all && variable.storage == Storage::Out {
            variable.qualifiers | Qualifiers::INVARIANT
        } else {
            variable.qualifiers
        }
    }

    fn decorate_io_layout(&mut self, target: Decorated, layout: &Layout) {
        for (key, number) in layout.iter() {
            let decoration = match (key, target) {
                (LayoutKey::Component, _) => Decoration::Component,
                (LayoutKey::Index, _) => Decoration::Index,
                (LayoutKey::Stream, Decorated::Whole(_)) if number > 0 => {
                    self.module.require(Capability::GeometryStreams);
                    Decoration::Stream
                }
                _ => continue,
            };
            self.module.decorate_target(target, decoration, &[number]);
        }
    }

    /// Writes the payload of a ray or a task, or another variable whose storage an extension adds.
    pub(super) fn payload(&mut self, variable: VariableId, storage: ExtendedStorage) {
        let entry = &self.shader[variable];
        let class = match storage {
            ExtendedStorage::RayPayload => StorageClass::RayPayloadKHR,
            ExtendedStorage::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
            ExtendedStorage::HitAttribute => StorageClass::HitAttributeKHR,
            ExtendedStorage::CallableData => StorageClass::CallableDataKHR,
            ExtendedStorage::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
            ExtendedStorage::HitObjectAttribute => {
                self.module.require(Capability::ShaderInvocationReorderEXT);
                StorageClass::HitObjectAttributeEXT
            }
            ExtendedStorage::HitObjectAttributeNV => {
                self.module.require(Capability::ShaderInvocationReorderNV);
                StorageClass::HitObjectAttributeNV
            }
            ExtendedStorage::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
            ExtendedStorage::TileImage => StorageClass::TileImageEXT,
            ExtendedStorage::Intrinsic => self.intrinsic_class(entry),
        };
        if let Some(block) = self.shader.types.block(entry.ty) {
            self.define_block(block, Representation::Plain, entry);
        }
        let pointer = self.global_variable(variable, class, Representation::Plain, None);
        self.define(variable, Definition::plain_memory(pointer, class));
        // The location of a payload only lets a call name it, as NVIDIA's instructions do too.
        let is_located = matches!(storage, ExtendedStorage::TileImage | ExtendedStorage::Intrinsic)
            || self.shader.dialect.extensions.contains(Extension::NV_ray_tracing);
        if is_located && let Some(location) = entry.layout.get(LayoutKey::Location) {
            self.module.decorate(pointer, Decoration::Location, &[location]);
        }
    }

    /// Writes a `shared` block. All such blocks are views of the same memory.
    pub(super) fn shared_block(&mut self, variable: VariableId) {
        let shader = self.shader;
        self.require_spirv_1_4(shader[variable].span, "a `shared` block");
        self.module.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
        let (class, representation) = self.resource_type(variable);
        let pointer = self.global_variable(variable, class, representation, None);
        self.define(variable, Definition::Memory { pointer, class, representation });
        if shader.globals().any(|(id, _)| id != variable && shader[id].storage == Storage::Shared) {
            self.module.decorate(pointer, Decoration::Aliased, &[]);
        }
    }

    /// Writes a buffer, an image, a sampler, or an array of one of those.
    pub(super) fn resource(&mut self, variable: VariableId) {
        let shader = self.shader;
        let entry = &shader[variable];
        if entry.layout.has(LayoutKey::DescriptorHeap) {
            self.heap_view(variable);
            return;
        }
        if let Some((element, length)) = shader.types.as_array(entry.ty) {
            if element.is_array() {
                let message = "Vulkan has no arrays of arrays of buffers, images or samplers";
                self.reject(entry.span, message);
            } else if length == Length::Unsized {
                self.module.require(Capability::RuntimeDescriptorArray);
            }
        }
        let (class, representation) = self.resource_type(variable);
        let pointer = self.global_variable(variable, class, representation, None);
        self.define(variable, Definition::Memory { pointer, class, representation });
        if entry.storage == Storage::Uniform {
            self.tables.forward.add_members(variable, shader.types.fields(entry.ty).len());
        }
        self.decorate_resource(pointer, entry);
    }

    pub(super) fn decorate_resource(&mut self, pointer: Id, resource: &Variable) {
        let layout = &resource.layout;
        if !resource.is_unbound_block() {
            let set = layout.get(LayoutKey::Set).unwrap_or(0);
            let binding = layout.get(LayoutKey::Binding).unwrap_or(0);
            self.module.decorate(pointer, Decoration::DescriptorSet, &[set]);
            self.module.decorate(pointer, Decoration::Binding, &[binding]);
        }
        if let Some(index) = layout.get(LayoutKey::InputAttachmentIndex) {
            self.module.decorate(pointer, Decoration::InputAttachmentIndex, &[index]);
        }
        let memory_qualifiers = resource.qualifiers & Qualifiers::MEMORY;
        self.decorate_qualifiers(Decorated::Whole(pointer), memory_qualifiers);
        if may_alias(self.shader, resource) {
            self.module.decorate(pointer, Decoration::Aliased, &[]);
        }
    }

    /// The storage class and the representation of a resource. If it is a block, this also writes
    /// its type.
    pub(super) fn resource_type(&mut self, variable: VariableId) -> (StorageClass, Representation) {
        let shader = self.shader;
        let entry = &shader[variable];
        let Some(block) = shader.types.block(entry.ty) else {
            return (StorageClass::UniformConstant, self.opaque_representation(entry));
        };
        let representation = Representation::Buffer(Rules::of_block(shader, variable));
        self.define_block(block, representation, entry);
        let class = if entry.layout.has(LayoutKey::PushConstant) {
            StorageClass::PushConstant
        } else if entry.layout.has(LayoutKey::ShaderRecord) {
            StorageClass::ShaderRecordBufferKHR
        } else if entry.storage == Storage::Shared {
            StorageClass::Workgroup
        } else if entry.storage == Storage::Buffer && !self.is_buffer_block(entry) {
            if self.module.version() < Version::V1_3 {
                self.module.require_extension("SPV_KHR_storage_buffer_storage_class");
            }
            StorageClass::StorageBuffer
        } else {
            StorageClass::Uniform
        };
        (class, representation)
    }

    fn opaque_representation(&mut self, uniform: &Variable) -> Representation {
        let innermost = self.shader.types.innermost(uniform.ty);
        if innermost.is_numeric() || innermost.is_struct() {
            let message = "in Vulkan, a uniform that is not opaque must be in a block";
            self.reject(uniform.span, message);
        }
        uniform.layout.format().map_or(Representation::Plain, Representation::Formatted)
    }

    /// Whether `variable` is a storage buffer in the form that SPIR-V had before 1.3.
    fn is_buffer_block(&self, variable: &Variable) -> bool {
        variable.storage == Storage::Buffer
            && !self.has_storage_buffer_class
            && !variable.layout.has(LayoutKey::DescriptorHeap)
    }

    /// Decorates `ty`, the type of `block`, whose variable is `owner`.
    pub(super) fn decorate_block(&mut self, ty: Id, block: StructId, owner: &Variable) {
        let shader = self.shader;
        let kind =
            if self.is_buffer_block(owner) { Decoration::BufferBlock } else { Decoration::Block };
        self.module.decorate(ty, kind, &[]);
        let inherited = owner.qualifiers & (Qualifiers::MEMORY | Qualifiers::PER_PRIMITIVE);
        for (index, field) in shader[block].fields.iter().enumerate() {
            let member = Decorated::Member(ty, index as u32);
            self.decorate_qualifiers(member, field.qualifiers | inherited);
            self.decorate_io_layout(member, &field.layout);
            self.decorate_intrinsics(member, &field.layout);
            if let Some(builtin) = field.builtin {
                self.decorate_builtin_member(member, builtin);
            }
        }
        if members_have_locations(shader, owner) {
            self.decorate_member_locations(ty, block, owner);
        }
    }

    fn decorate_member_locations(&mut self, ty: Id, block: StructId, owner: &Variable) {
        let placements = Vec::from_iter(self.layouts.located_parts(self.shader, owner));
        if placements.len() != self.shader[block].fields.len() {
            let message = "in Vulkan, the members of an array of blocks cannot have a `location`";
            self.reject(owner.span, message);
        }
        for (index, placement) in placements.iter().enumerate() {
            let member = Decorated::Member(ty, index as u32);
            self.module.decorate_target(member, Decoration::Location, &[placement.location]);
        }
    }
}
