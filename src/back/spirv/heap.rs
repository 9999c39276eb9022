//! `GL_EXT_descriptor_heap`: arrays of resources that are views of one untyped heap.

use spirv::{BuiltIn, Capability, Decoration, Op as Opcode, StorageClass};

use super::Emitter;
use super::lvalue::Lvalue;
use super::module::{Id, NO_ID};
use super::types::Representation;
use super::variable::Definition;
use crate::tree::{ImageKind, LayoutKey, Length, NodeId, Shader, Type, VariableId};

const HEAP_CLASS: StorageClass = StorageClass::UniformConstant;

/// A descriptor heap, seen as an array of one kind of resource.
#[derive(Clone, Copy, Debug)]
pub(super) struct HeapView {
    heap: Id,
    array_type: Id,
    /// The storage class of the resources.
    class: StorageClass,
    representation: Representation,
}

/// The element of `array`, if a heap can be seen as that array.
fn heap_element_type(shader: &Shader, array: Type) -> Option<Type> {
    let (element, length) = shader.types.as_array(array)?;
    let is_combined = element.image().is_some_and(|image| image.kind == ImageKind::Combined);
    let is_allowed = length == Length::Unsized && !element.is_array() && !is_combined;
    is_allowed.then_some(element)
}

impl Emitter<'_> {
    /// Whether `node` is an array in a heap, or a part of one.
    pub(super) fn is_in_heap(&self, node: NodeId) -> bool {
        let variable = self.shader.root_variable(node);
        variable.is_some_and(|variable| self.shader[variable].layout.has(LayoutKey::DescriptorHeap))
    }

    pub(super) fn heap_view(&mut self, variable: VariableId) {
        let entry = &self.shader[variable];
        let Some(element) = heap_element_type(self.shader, entry.ty) else {
            self.reject(
                entry.span,
                "a descriptor heap holds only arrays without a size, of buffers, textures, images \
                 or samplers",
            );
            return;
        };
        self.require_vulkan_1_1(entry.span, "descriptor heaps");
        self.module.require(Capability::UntypedPointersKHR);
        self.module.require(Capability::DescriptorHeapEXT);
        let (class, representation) = self.resource_type(variable);
        let descriptor = if element.is_struct() {
            self.module.shared_type(Opcode::TypeBufferEXT, &[class as u32])
        } else {
            self.type_in(element, representation)
        };
        let array_type =
            self.descriptor_array_type(descriptor, entry.layout.get(LayoutKey::DescriptorStride));
        let heap = match element {
            Type::SAMPLER | Type::SAMPLER_SHADOW => {
                self.heap(BuiltIn::SamplerHeapEXT, "sampler_heap")
            }
            _ => self.heap(BuiltIn::ResourceHeapEXT, "resource_heap"),
        };
        let view = HeapView { heap, array_type, class, representation };
        self.define(variable, Definition::Heap(view));
    }

    /// By default the stride is the size of a descriptor, which only the driver knows.
    fn descriptor_array_type(&mut self, descriptor: Id, stride: Option<u32>) -> Id {
        let uint = self.ty(Type::UINT);
        let stride = match stride {
            Some(stated) => self.uint(stated),
            None => self.module.global(Opcode::ConstantSizeOfEXT, uint, &[descriptor]),
        };
        let array = self.module.new_type(Opcode::TypeRuntimeArray, &[descriptor]);
        let decoration = Decoration::ArrayStrideIdEXT as u32;
        self.module.decorations.push(Opcode::DecorateId, &[array, decoration, stride]);
        array
    }

    fn untyped_pointer_type(&mut self) -> Id {
        self.module.shared_type(Opcode::TypeUntypedPointerKHR, &[HEAP_CLASS as u32])
    }

    fn heap(&mut self, builtin: BuiltIn, name: &str) -> Id {
        if let Some(heap) = self.find_builtin(builtin) {
            return heap;
        }
        let ty = self.untyped_pointer_type();
        let heap = self.module.global(Opcode::UntypedVariableKHR, ty, &[HEAP_CLASS as u32]);
        self.module.name(heap, name);
        self.module.add_to_interface(heap, HEAP_CLASS);
        self.register_builtin(heap, builtin);
        heap
    }

    /// `array[index]`, where `array` names a view of a heap.
    pub(super) fn heap_element(&mut self, array: NodeId, index: NodeId) -> Lvalue {
        let shader = self.shader;
        let ty = shader.types.innermost(shader.ty(array));
        let definition = shader.symbol(array).map(|variable| self.definition(variable, array));
        let Some(Definition::Heap(view)) = definition else {
            // Its declaration has been rejected.
            return Lvalue::plain(NO_ID, ty, HEAP_CLASS);
        };
        let index = self.value(index);
        let untyped = self.untyped_pointer_type();
        let operands = [view.array_type, view.heap, index];
        let mut pointer = self.module.value(Opcode::UntypedAccessChainKHR, untyped, &operands);
        if ty.is_struct() {
            let typed = self.pointer_type(view.class, ty, view.representation);
            pointer = self.module.value(Opcode::BufferPointerEXT, typed, &[pointer]);
        }
        Lvalue::new(pointer, ty, view.class, view.representation)
    }
}
