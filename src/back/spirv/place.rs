//! Finding the place in memory that an l-value names.

use spirv::{Capability, Op as Opcode, StorageClass};

use super::Emitter;
use super::module::Id;
use super::types::Form;
use super::variable::Binding;
use crate::interface::Rules;
use crate::tree::{
    Dimension, Image, ImageKind, LayoutKey, NodeId, Op, Storage, StructKind, Swizzle, Type,
    UnaryOp, Value, VariableId,
};

/// An l-value whose indices have been evaluated.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub pointer: Id,
    /// What `pointer` points to.
    pub ty: Type,
    pub class: StorageClass,
    pub form: Form,
    /// Components of the vector that `pointer` points to.
    pub swizzle: Option<Swizzle>,
    /// Behind a buffer reference, what the address is a multiple of. Elsewhere 0.
    pub alignment: u32,
    /// Whether it is in a resource that differs between invocations.
    pub is_nonuniform: bool,
    /// The local that it is in, and whether `pointer` points to all of that.
    pub local: Option<(VariableId, bool)>,
}

impl Place {
    pub fn new(pointer: Id, ty: Type, class: StorageClass, form: Form) -> Self {
        Self {
            pointer,
            ty,
            class,
            form,
            swizzle: None,
            alignment: 0,
            is_nonuniform: false,
            local: None,
        }
    }

    /// Whether no other invocation can write it.
    pub fn is_private(&self) -> bool {
        matches!(self.class, StorageClass::Function | StorageClass::Private)
    }

    pub fn whole_local(&self) -> Option<VariableId> {
        self.local.and_then(|(local, is_whole)| is_whole.then_some(local))
    }

    fn advance(&mut self, offset: u32) {
        self.alignment = 1 << (self.alignment | offset).trailing_zeros();
    }
}

impl Emitter<'_> {
    /// Whether a selection is best reached through a pointer. A vector is loaded whole, which
    /// serves the next one too.
    pub(super) fn is_in_memory(&mut self, mut node: NodeId) -> bool {
        let shader = self.shader;
        let mut is_constant_part = true;
        loop {
            node = match (shader.op(node), shader.children(node)) {
                (Op::Field(_), &[base]) if shader.ty(base).is_reference() => return true,
                (Op::Field(_), _)
                    if shader.ty(node).is_vector()
                        && self.tables.forward.member(shader, node).is_some() =>
                {
                    return false;
                }
                (Op::Swizzle(_) | Op::Field(_), &[base]) => base,
                (Op::Index, &[base, index]) => {
                    is_constant_part &= shader.constant(index).is_some();
                    base
                }
                (Op::Unary(UnaryOp::Nonuniform), &[base]) if !shader.ty(base).is_numeric() => base,
                (Op::Symbol(variable), _) => {
                    return match self.binding(variable, node) {
                        Binding::Memory(_, StorageClass::Function, _) if is_constant_part => {
                            !shader.ty(node).is_vector()
                                && self.tables.forward.local(variable).is_none()
                        }
                        // Computing the index may write the vector, which is read after that.
                        Binding::Memory(_, StorageClass::Private, _) if !is_constant_part => true,
                        Binding::Memory(_, StorageClass::Input | StorageClass::Private, _) => {
                            !shader.ty(node).is_vector()
                        }
                        Binding::Memory(..)
                        | Binding::VertexMember { .. }
                        | Binding::Heap { .. } => true,
                        _ => false,
                    };
                }
                _ => return false,
            };
        }
    }

    pub(super) fn place(&mut self, node: NodeId) -> Place {
        let start = self.tables.stack.len();
        let mut place = self.chain(node);
        place.is_nonuniform |= self.is_nonuniform_resource(node, &place);
        self.finish(place, start)
    }

    /// The block that `base` is, or refers to.
    pub(super) fn block_place(&mut self, base: NodeId) -> Place {
        if self.shader.ty(base).is_reference() { self.dereference(base) } else { self.place(base) }
    }

    /// The place of `node`, but for its pointer, which still lacks the indices that this leaves on
    /// the stack.
    fn chain(&mut self, node: NodeId) -> Place {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Field(index), &[base]) => {
                let mut place = if shader.ty(base).is_reference() {
                    self.dereference(base)
                } else {
                    self.chain(base)
                };
                self.enter_member(&mut place, index);
                place
            }
            (Op::Index, &[base, index])
                if shader.symbol(base).is_some() && self.is_in_heap(base) =>
            {
                self.heap_element(base, index)
            }
            (Op::Index, &[base, index]) => {
                let mut place = self.chain(base);
                let index = self.index(index, place.swizzle.take());
                self.enter_element(&mut place, index);
                place
            }
            (Op::Swizzle(swizzle), &[base]) => {
                let mut place = self.chain(base);
                self.enter_swizzle(&mut place, swizzle);
                place
            }
            (Op::Unary(UnaryOp::Nonuniform), &[base]) => self.chain(base),
            (Op::Comma | Op::Sequence, _) => {
                let last = self.all_but_last(node);
                self.chain(last)
            }
            _ => self.root(node),
        }
    }

    fn root(&mut self, node: NodeId) -> Place {
        let ty = self.shader.ty(node);
        match self.shader.symbol(node).map(|variable| self.binding(variable, node)) {
            Some(Binding::Memory(pointer, class, form)) => {
                let local = self.shader.symbol(node).filter(|_| class == StorageClass::Function);
                Place {
                    local: local.map(|local| (local, true)),
                    ..Place::new(pointer, ty, class, form)
                }
            }
            Some(Binding::VertexMember { block, index, .. }) => {
                let index = self.int(index);
                self.push(index);
                Place::new(block, ty, StorageClass::Output, Form::Plain)
            }
            _ => {
                let pointer = self.refuse(
                    self.shader.span(node),
                    "SPIR-V needs a variable here, or a part of one",
                );
                Place::new(pointer, ty, StorageClass::Function, Form::Plain)
            }
        }
    }

    fn dereference(&mut self, reference: NodeId) -> Place {
        let shader = self.shader;
        let pointer = self.value(reference);
        let id = shader.ty(reference).struct_id().expect("a reference has a block");
        let form = Rules::of_referent(shader, id).map_or(Form::Plain, Form::Memory);
        let stated = match &shader[id].kind {
            StructKind::Referent(_, layout) => layout.get(LayoutKey::BufferReferenceAlign),
            _ => None,
        };
        let place =
            Place::new(pointer, Type::of_struct(id), StorageClass::PhysicalStorageBuffer, form);
        Place { alignment: stated.unwrap_or(16), ..place }
    }

    /// The value of `index`, or the component that it picks from `swizzle`.
    fn index(&mut self, node: NodeId, swizzle: Option<Swizzle>) -> Id {
        let mut index = self.value(node);
        // A variable may be known to hold a negative number, even in dead code, and a constant
        // index must not be one.
        if self.module.is_constant(index) && self.shader.constant(node).is_none() {
            index = self.emit(Opcode::CopyObject, self.shader.ty(node), &[index]);
        }
        let Some(swizzle) = swizzle else { return index };
        let components = [0, 1, 2, 3].map(|position| Value::Int(swizzle.get(position).into()));
        let components = self.constant(Type::IVEC4, &components);
        self.emit(Opcode::VectorExtractDynamic, Type::INT, &[components, index])
    }

    fn enter_member(&mut self, place: &mut Place, index: u32) {
        let field = &self.shader.types.fields(place.ty)[index as usize];
        if let (1.., Form::Memory(rules), Some(id)) =
            (place.alignment, place.form, place.ty.struct_id())
        {
            place.advance(self.tables.types.offset(id, rules, index));
        }
        if let Some(builtin) = field.builtin {
            self.use_builtin(builtin, self.span);
        }
        (place.ty, place.form) = (field.ty, place.form.for_member(&field.layout));
        let index = self.int(index);
        self.push_index(place, index);
    }

    fn enter_element(&mut self, place: &mut Place, index: Id) {
        let (element, _) = self.shader.types.element(place.ty).expect("the tree is well typed");
        if let (1.., Form::Memory(rules)) = (place.alignment, place.form) {
            let stride = match place.ty.scalar() {
                Some(scalar) => scalar.bits() / 8,
                None => self.layouts.array_stride(element, rules),
            };
            place.advance(stride);
        }
        place.ty = element;
        self.push_index(place, index);
    }

    fn push_index(&mut self, place: &mut Place, index: Id) {
        if let Some((local, is_whole)) = &mut place.local {
            *is_whole = false;
            self.tables.forward.keep_memory(*local);
        }
        self.push(index);
    }

    fn enter_swizzle(&mut self, place: &mut Place, swizzle: Swizzle) {
        let swizzle = swizzle.after(place.swizzle.take());
        if swizzle.size() > 1
            || place.whole_local().and_then(|local| self.tables.forward.local(local)).is_some()
        {
            place.swizzle = Some(swizzle);
        } else {
            let index = self.int(swizzle.get(0).into());
            self.enter_element(place, index);
        }
    }

    /// Applies the indices on the stack from `start` on.
    fn finish(&mut self, mut place: Place, start: usize) -> Place {
        if self.tables.stack.len() > start {
            let ty = self.pointer_type(place.class, place.ty, place.form);
            let id = self.module.id();
            self.with_stack(start, |module, indices| {
                module.body.push_list(Opcode::AccessChain, [ty, id, place.pointer], indices);
            });
            place.pointer = id;
            if place.is_nonuniform {
                self.decorate_nonuniform(id);
            }
        }
        place
    }

    pub(super) fn member_of(&mut self, whole: &Place, index: u32) -> Place {
        let mut place = *whole;
        let start = self.tables.stack.len();
        self.enter_member(&mut place, index);
        self.finish(place, start)
    }

    pub(super) fn element_of(&mut self, whole: &Place, index: Id) -> Place {
        let mut place = Place { swizzle: None, ..*whole };
        let start = self.tables.stack.len();
        self.enter_element(&mut place, index);
        self.finish(place, start)
    }

    /// Whether `node` is in a resource that is picked non-uniformly from an array. The capability
    /// for that is declared.
    #[inline]
    fn is_nonuniform_resource(&mut self, node: NodeId, place: &Place) -> bool {
        use StorageClass::{StorageBuffer, Uniform, UniformConstant};
        matches!(place.class, Uniform | UniformConstant | StorageBuffer)
            && self.shader.is_nonuniform(node)
            && self.index_nonuniformly(node)
    }

    /// Declares that the array of resources under `node` is indexed non-uniformly, and says whether
    /// there is one.
    pub(super) fn index_nonuniformly(&mut self, node: NodeId) -> bool {
        use Capability::*;
        let shader = self.shader;
        let bases = std::iter::successors(Some(node), |&node| match shader.op(node) {
            Op::Comma | Op::Sequence => shader.children(node).last().copied(),
            _ => shader.children(node).first().copied(),
        });
        let Some(array) = bases.last().and_then(|it| shader.symbol(it)).map(|it| &shader[it])
        else {
            return false;
        };
        let Some((element, _)) = shader.types.as_array(array.ty) else { return false };
        self.module.require(match element.image() {
            Some(Image { kind: ImageKind::Subpass, .. }) => InputAttachmentArrayNonUniformIndexing,
            Some(Image { kind: ImageKind::Storage, dimension: Dimension::Buffer, .. }) => {
                StorageTexelBufferArrayNonUniformIndexing
            }
            Some(Image { kind: ImageKind::Storage, .. }) => StorageImageArrayNonUniformIndexing,
            Some(Image { dimension: Dimension::Buffer, .. }) => {
                UniformTexelBufferArrayNonUniformIndexing
            }
            _ if element.is_opaque() => SampledImageArrayNonUniformIndexing,
            _ if array.storage == Storage::Buffer => StorageBufferArrayNonUniformIndexing,
            _ => UniformBufferArrayNonUniformIndexing,
        });
        true
    }
}
