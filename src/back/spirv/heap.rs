//! `GL_EXT_descriptor_heap`: arrays of resources that are views of one untyped heap.

use spirv::{BuiltIn, Capability, Decoration, Op as Opcode, StorageClass};

use super::Emitter;
use super::module::{Id, Version};
use super::place::Place;
use super::types::Form;
use super::variable::Binding;
use crate::tree::{ImageKind, LayoutKey, Length, NodeId, Type, VariableId};

const HEAP: StorageClass = StorageClass::UniformConstant;

impl Emitter<'_> {
    /// Whether `node` is an array in a heap, or a part of one.
    #[inline]
    pub(super) fn is_in_heap(&self, node: NodeId) -> bool {
        self.shader
            .root_variable(node)
            .is_some_and(|it| self.shader[it].layout.has(LayoutKey::DescriptorHeap))
    }

    pub(super) fn heap_array(&mut self, variable: VariableId) {
        let entry = &self.shader[variable];
        let is_combined =
            |ty: Type| ty.image().is_some_and(|image| image.kind == ImageKind::Combined);
        let element = match self.shader.types.as_array(entry.ty) {
            Some((element, Length::Unsized)) if !element.is_array() && !is_combined(element) => {
                element
            }
            _ => {
                let message = "a descriptor heap holds only arrays without a size, of buffers, textures, images or samplers";
                self.refuse(entry.span, message);
                return;
            }
        };
        self.require_vulkan_1_1(entry.span, "descriptor heaps");
        self.module.require(Capability::UntypedPointersKHR);
        self.module.require(Capability::DescriptorHeapEXT);
        let (class, form) = self.resource_type(variable);
        let descriptor = match element.is_struct() {
            true => self.module.shared_type(Opcode::TypeBufferEXT, &[class as u32]),
            false => self.type_in(element, form),
        };
        let uint = self.ty(Type::UINT);
        let stride = self.module.global(Opcode::ConstantSizeOfEXT, uint, &[descriptor]);
        let array = self.module.new_type(Opcode::TypeRuntimeArray, &[descriptor]);
        self.module
            .decorations
            .push(Opcode::DecorateId, [array, Decoration::ArrayStrideIdEXT as u32, stride]);
        let heap = match element {
            Type::SAMPLER | Type::SAMPLER_SHADOW => {
                self.heap(BuiltIn::SamplerHeapEXT, "sampler_heap")
            }
            _ => self.heap(BuiltIn::ResourceHeapEXT, "resource_heap"),
        };
        self.bind(variable, Binding::Heap { heap, array, class, form });
    }

    fn heap(&mut self, builtin: BuiltIn, name: &str) -> Id {
        self.find_builtin(builtin).unwrap_or_else(|| {
            let pointer = self.module.shared_type(Opcode::TypeUntypedPointerKHR, &[HEAP as u32]);
            let id = self.module.global(Opcode::UntypedVariableKHR, pointer, &[HEAP as u32]);
            self.module.name(id, name);
            self.module.decorate(id, Decoration::BuiltIn, &[builtin as u32]);
            self.module.interface.extend((self.module.version >= Version::V1_4).then_some(id));
            self.tables.builtins.push((builtin, id));
            id
        })
    }

    pub(super) fn heap_element(&mut self, base: NodeId, index: NodeId) -> Place {
        let shader = self.shader;
        let ty = shader.types.innermost(shader.ty(base));
        let Some(Binding::Heap { heap, array, class, form }) =
            shader.symbol(base).map(|it| self.binding(it, base))
        else {
            return Place::new(0, ty, HEAP, Form::Plain);
        };
        let index = self.value(index);
        let untyped = self.module.shared_type(Opcode::TypeUntypedPointerKHR, &[HEAP as u32]);
        let mut pointer =
            self.module.value(Opcode::UntypedAccessChainKHR, untyped, &[array, heap, index]);
        if ty.is_struct() {
            let typed = self.pointer_type(class, ty, form);
            pointer = self.module.value(Opcode::BufferPointerEXT, typed, &[pointer]);
        }
        Place::new(pointer, ty, class, form)
    }
}
