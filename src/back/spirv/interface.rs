//! The variables that the host or another stage sees.

use spirv::{Capability, Decoration, StorageClass};

use super::Emitter;
use super::module::{Id, Part};
use super::types::Form;
use super::variable::Binding;
use crate::dialect::Api;
use crate::interface::Rules;
use crate::tree::{
    ImageKind, Layout, LayoutKey, Length, Qualifiers, Storage, StructId, Variable, VariableId,
};

impl Emitter<'_> {
    pub(super) fn interface_variable(&mut self, variable: VariableId) {
        match self.shader[variable].storage {
            Storage::In | Storage::Out => self.port(variable),
            Storage::InOut => {
                _ = self.refuse(
                    self.span,
                    "a Vulkan shader cannot read the framebuffer through an output",
                )
            }
            _ if self.shader[variable].layout.has(LayoutKey::DescriptorHeap) => {
                self.heap_array(variable)
            }
            _ => self.resource(variable),
        }
    }

    /// The variable for an input or output, without a location.
    pub(super) fn port_variable(&mut self, variable: VariableId) -> (Id, StorageClass) {
        let shader = self.shader;
        let entry = &self.shader[variable];
        let class =
            if entry.storage == Storage::In { StorageClass::Input } else { StorageClass::Output };
        if shader.types.dimensions(entry.ty).any(|length| length == Length::Unsized) {
            self.refuse(
                entry.span,
                "this array needs a size, or a `layout` that says how many vertices there are",
            );
        }
        if let Some(block) = shader.types.block(entry.ty) {
            self.define_block(block, Form::Plain, entry);
        }
        let id = self.global_variable(variable, class, Form::Plain, None);
        self.decorate_qualifiers((id, None), self.port_qualifiers(entry));
        (id, class)
    }

    pub(super) fn port_qualifiers(&self, port: &Variable) -> Qualifiers {
        let is_invariant = self.shader.properties.invariant_all && port.storage == Storage::Out;
        port.qualifiers | if is_invariant { Qualifiers::INVARIANT } else { Qualifiers::empty() }
    }

    fn port(&mut self, variable: VariableId) {
        let entry = &self.shader[variable];
        let (id, class) = self.port_variable(variable);
        self.bind(variable, Binding::Memory(id, class, Form::Plain));
        if !self.members_have_locations(entry) {
            match entry.layout.get(LayoutKey::Location) {
                Some(location) => self.module.decorate(id, Decoration::Location, &[location]),
                None => {
                    _ = self.refuse(entry.span, "in Vulkan, an input or output needs a `location`")
                }
            }
        }
        self.decorate_port((id, None), &entry.layout);
    }

    /// Then the variable may have none.
    fn members_have_locations(&self, port: &Variable) -> bool {
        let block = self.shader.types.block(port.ty);
        block.is_some_and(|block| {
            self.shader[block].fields.iter().any(|field| field.layout.has(LayoutKey::Location))
        })
    }

    fn decorate_port(&mut self, part: Part, layout: &Layout) {
        for (key, number) in layout.iter() {
            match key {
                LayoutKey::Component => {
                    self.module.decorate_part(part, Decoration::Component, &[number])
                }
                LayoutKey::Index => self.module.decorate_part(part, Decoration::Index, &[number]),
                LayoutKey::Stream if number > 0 && part.1.is_none() => {
                    self.module.require(Capability::GeometryStreams);
                    self.module.decorate_part(part, Decoration::Stream, &[number]);
                }
                _ => {}
            }
        }
    }

    /// The class and the form of a buffer, an image or a sampler. A block's type is written.
    pub(super) fn resource_type(&mut self, variable: VariableId) -> (StorageClass, Form) {
        let shader = self.shader;
        let entry = &self.shader[variable];
        let Some(block) = shader.types.block(entry.ty) else {
            let innermost = shader.types.innermost(entry.ty);
            if innermost.is_numeric() || innermost.is_struct() {
                self.refuse(
                    entry.span,
                    "in Vulkan, a uniform that is not opaque must be in a block",
                );
            }
            return (
                StorageClass::UniformConstant,
                entry.layout.format().map_or(Form::Plain, Form::Format),
            );
        };
        let form = Form::Memory(Rules::of_block(shader, variable));
        self.define_block(block, form, entry);
        match entry.storage {
            _ if entry.layout.has(LayoutKey::PushConstant) => (StorageClass::PushConstant, form),
            Storage::Buffer if !self.is_buffer_block(entry) => (StorageClass::StorageBuffer, form),
            _ => (StorageClass::Uniform, form),
        }
    }

    /// Whether it is a storage buffer in the form that SPIR-V had before 1.3.
    fn is_buffer_block(&self, variable: &Variable) -> bool {
        variable.storage == Storage::Buffer
            && !self.has_buffer_class
            && !variable.layout.has(LayoutKey::DescriptorHeap)
    }

    fn resource(&mut self, variable: VariableId) {
        let shader = self.shader;
        let entry = &self.shader[variable];
        match shader.types.as_array(entry.ty) {
            Some((element, _)) if element.is_array() => {
                self.refuse(
                    entry.span,
                    "Vulkan has no arrays of arrays of buffers, images or samplers",
                );
            }
            Some((_, Length::Unsized)) => self.module.require(Capability::RuntimeDescriptorArray),
            _ => {}
        }
        let (class, form) = self.resource_type(variable);
        let id = self.global_variable(variable, class, form, None);
        self.bind(variable, Binding::Memory(id, class, form));
        if entry.storage == Storage::Uniform {
            self.tables.forward.add_members(variable, shader.types.fields(entry.ty).len());
        }
        if class != StorageClass::PushConstant {
            self.module.decorate(
                id,
                Decoration::DescriptorSet,
                &[entry.layout.get(LayoutKey::Set).unwrap_or(0)],
            );
            self.module.decorate(
                id,
                Decoration::Binding,
                &[entry.layout.get(LayoutKey::Binding).unwrap_or(0)],
            );
        }
        if let Some(index) = entry.layout.get(LayoutKey::InputAttachmentIndex) {
            self.module.decorate(id, Decoration::InputAttachmentIndex, &[index]);
        }
        self.decorate_qualifiers((id, None), entry.qualifiers & Qualifiers::MEMORY);

        // OpenGL lets two names reach the same memory unless they say otherwise. Vulkan assumes the
        // opposite.
        let is_image = shader
            .types
            .innermost(entry.ty)
            .image()
            .is_some_and(|it| it.kind == ImageKind::Storage);
        let may_alias =
            shader.dialect.api == Api::OpenGl && !entry.qualifiers.contains(Qualifiers::RESTRICT);
        if may_alias && (is_image || entry.storage == Storage::Buffer) {
            self.module.decorate(id, Decoration::Aliased, &[]);
        }
    }

    /// Decorates `block`, the type of the block `id` whose variable is `owner`.
    pub(super) fn decorate_block(&mut self, block: Id, id: StructId, owner: &Variable) {
        let shader = self.shader;
        let kind =
            if self.is_buffer_block(owner) { Decoration::BufferBlock } else { Decoration::Block };
        self.module.decorate(block, kind, &[]);
        for (field, index) in shader[id].fields.iter().zip(0..) {
            let part = (block, Some(index));
            self.decorate_qualifiers(
                part,
                field.qualifiers | owner.qualifiers & Qualifiers::MEMORY,
            );
            self.decorate_port(part, &field.layout);
            field.builtin.inspect(|&builtin| self.decorate_builtin(part, builtin));
        }
        if self.members_have_locations(owner) {
            let placed = self.layouts.place(shader, owner);
            if placed.len() != shader[id].fields.len() {
                self.refuse(
                    owner.span,
                    "in Vulkan, the members of an array of blocks cannot have a `location`",
                );
            }
            for (placed, index) in placed.iter().zip(0..) {
                self.module.decorate_part(
                    (block, Some(index)),
                    Decoration::Location,
                    &[placed.location],
                );
            }
        }
    }
}
