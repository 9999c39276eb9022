//! Finding the memory that an l-value names.

use spirv::{Capability, Op as Opcode, StorageClass};

use super::module::Id;
use super::types::Representation;
use super::variable::Definition;
use super::{Emitter, Typed};
use crate::tree::{
    Dimension, ImageKind, LayoutKey, NodeId, Op, Qualifiers, Scalar, Shader, Storage, StructId,
    StructKind, Swizzle, Type, UnaryOp, Value, VariableId,
};

/// The alignment of a buffer reference that has no `buffer_reference_align`.
const DEFAULT_REFERENCE_ALIGNMENT: u32 = 16;

/// An l-value whose indices have been evaluated.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lvalue {
    pub pointer: Id,
    /// What `pointer` points to.
    pub ty: Type,
    pub class: StorageClass,
    pub representation: Representation,
    /// The selected components of the vector that `pointer` points to.
    pub swizzle: Option<Swizzle>,
    /// Behind a buffer reference, what the address is a multiple of.
    pub alignment: Option<u32>,
    /// The memory qualifiers of all that it is a part of.
    pub qualifiers: Qualifiers,
    /// Whether it is in a resource that differs between invocations.
    pub is_nonuniform: bool,
    /// The local that it is in.
    pub local: Option<VariableId>,
    /// Whether `pointer` points to a member or an element, and not to the whole variable.
    is_part: bool,
}

impl Lvalue {
    pub fn new(pointer: Id, ty: Type, class: StorageClass, representation: Representation) -> Self {
        Self {
            pointer,
            ty,
            class,
            representation,
            swizzle: None,
            alignment: None,
            qualifiers: Qualifiers::empty(),
            is_nonuniform: false,
            local: None,
            is_part: false,
        }
    }

    /// An l-value in the plain representation.
    pub fn plain(pointer: Id, ty: Type, class: StorageClass) -> Self {
        Self::new(pointer, ty, class, Representation::Plain)
    }

    /// Whether no other invocation can write it.
    pub fn is_private(&self) -> bool {
        matches!(self.class, StorageClass::Function | StorageClass::Private)
    }

    /// The local that `pointer` points to, if it points to all of one.
    pub fn whole_local(&self) -> Option<VariableId> {
        if self.is_part { None } else { self.local }
    }

    /// All that `pointer` points to.
    pub fn without_swizzle(&self) -> Self {
        Self { swizzle: None, ..*self }
    }
}

/// What each address of `referent` is a multiple of.
pub(super) fn reference_alignment(shader: &Shader, referent: StructId) -> u32 {
    match &shader[referent].kind {
        StructKind::Referent(_, layout) => layout.get(LayoutKey::BufferReferenceAlign),
        _ => None,
    }
    .unwrap_or(DEFAULT_REFERENCE_ALIGNMENT)
}

/// The alignment of an aligned address to which a multiple of `offset` has been added.
fn alignment_after(alignment: u32, offset: u32) -> u32 {
    1 << (alignment | offset).trailing_zeros()
}

impl Emitter<'_> {
    /// Whether `selection` is best read through a pointer, rather than extracted from the value of
    /// its base. A vector is loaded whole, so that the load can serve the next selection too.
    pub(super) fn is_read_through_pointer(&mut self, selection: NodeId) -> bool {
        let shader = self.shader;
        let mut node = selection;
        let mut has_computed_index = false;
        loop {
            node = match (shader.op(node), shader.children(node)) {
                (Op::Field(_), &[base]) if shader.ty(base).is_reference() => return true,
                (Op::Field(_), _) if self.is_forwarded_vector(node) => return false,
                (Op::Swizzle(_) | Op::Field(_), &[base]) => base,
                (Op::Index, &[base, index]) => {
                    has_computed_index |= shader.constant(index).is_none();
                    base
                }
                (Op::Unary(UnaryOp::Nonuniform), &[base]) if !shader.ty(base).is_numeric() => base,
                (Op::Symbol(variable), _) => {
                    return self.prefers_pointer(variable, node, has_computed_index);
                }
                _ => return false,
            };
        }
    }

    fn is_forwarded_vector(&self, field: NodeId) -> bool {
        self.shader.ty(field).is_vector()
            && self.tables.forward.member_slot(self.shader, field).is_some()
    }

    fn prefers_pointer(
        &mut self,
        variable: VariableId,
        symbol: NodeId,
        has_computed_index: bool,
    ) -> bool {
        let class = match self.definition(variable, symbol) {
            Definition::Memory { class, .. } => class,
            Definition::PerVertexMember { .. } | Definition::Heap(_) => return true,
            Definition::Missing
            | Definition::Constant(_)
            | Definition::Value(_)
            | Definition::WideMask(_) => return false,
        };
        let is_vector = self.shader.ty(symbol).is_vector();
        match class {
            // Computing the index may write the variable, which must be read after that.
            StorageClass::Function | StorageClass::Private if has_computed_index => true,
            StorageClass::Function => {
                !is_vector && self.tables.forward.local_value(variable).is_none()
            }
            StorageClass::Input | StorageClass::Private => !is_vector,
            _ => true,
        }
    }

    pub(super) fn lvalue(&mut self, node: NodeId) -> Lvalue {
        let start = self.stack_top();
        let mut lvalue = self.push_access_chain(node);
        let is_resource = matches!(
            lvalue.class,
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer
        );
        if is_resource && self.shader.is_nonuniform(node) {
            lvalue.is_nonuniform |= self.require_nonuniform_indexing(node);
        }
        self.finish_access_chain(lvalue, start)
    }

    /// The block that `base` is, or refers to.
    pub(super) fn block_lvalue(&mut self, base: NodeId) -> Lvalue {
        if self.shader.ty(base).is_reference() { self.dereference(base) } else { self.lvalue(base) }
    }

    /// Pushes the indices that lead to `node`. The result describes `node`, but its pointer is
    /// still that of the base.
    fn push_access_chain(&mut self, node: NodeId) -> Lvalue {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Field(index), &[base]) => {
                let mut lvalue = if shader.ty(base).is_reference() {
                    self.dereference(base)
                } else {
                    self.push_access_chain(base)
                };
                self.enter_member(&mut lvalue, index);
                lvalue
            }
            (Op::Index, &[base, index]) => {
                if shader.symbol(base).is_some() && self.is_in_heap(base) {
                    let qualifiers = self.memory_qualifiers(base);
                    return Lvalue { qualifiers, ..self.heap_element(base, index) };
                }
                let mut lvalue = self.push_access_chain(base);
                if lvalue.class == StorageClass::UniformConstant {
                    self.require_dynamic_indexing(node, index);
                }
                let index = self.index(index, lvalue.swizzle.take());
                self.enter_element(&mut lvalue, index);
                lvalue
            }
            (Op::Swizzle(swizzle), &[base]) => {
                let mut lvalue = self.push_access_chain(base);
                self.enter_swizzle(&mut lvalue, swizzle);
                lvalue
            }
            (Op::Unary(UnaryOp::Nonuniform), &[base]) => self.push_access_chain(base),
            (Op::Comma | Op::Sequence, _) => {
                let last = self.all_but_last(node);
                self.push_access_chain(last)
            }
            _ => self.chain_base(node),
        }
    }

    fn chain_base(&mut self, node: NodeId) -> Lvalue {
        let ty = self.shader.ty(node);
        let variable = self.shader.symbol(node);
        match variable.map(|variable| self.definition(variable, node)) {
            Some(Definition::Memory { pointer, class, representation }) => {
                let local = if class == StorageClass::Function { variable } else { None };
                // The qualifiers of a reference are about the memory behind it.
                let is_plain = local.is_some() || ty.is_reference();
                let qualifiers =
                    if is_plain { Qualifiers::empty() } else { self.memory_qualifiers(node) };
                Lvalue { local, qualifiers, ..Lvalue::new(pointer, ty, class, representation) }
            }
            Some(Definition::PerVertexMember { block, index }) => {
                let index = self.int(index);
                self.push(index);
                Lvalue::plain(block.pointer, ty, StorageClass::Output)
            }
            _ => {
                let message = "SPIR-V needs a variable here, or a part of one";
                let pointer = self.reject(self.shader.span(node), message);
                Lvalue::plain(pointer, ty, StorageClass::Function)
            }
        }
    }

    /// The memory qualifiers that the variable or member `node` has, stated or implied.
    fn memory_qualifiers(&self, node: NodeId) -> Qualifiers {
        let shader = self.shader;
        let variable = match (shader.op(node), shader.children(node)) {
            (Op::Symbol(variable), _) => &shader[variable],
            (Op::Field(index), &[base]) => {
                let member = &shader.types.fields(shader.ty(base))[index as usize];
                return member.qualifiers & Qualifiers::MEMORY;
            }
            _ => return Qualifiers::empty(),
        };
        let stated = variable.qualifiers & Qualifiers::MEMORY;
        match variable.storage {
            _ if !self.has_vulkan_model() => stated,
            Storage::Shared if !stated.intersects(Qualifiers::COHERENCE) => {
                stated | Qualifiers::WORKGROUP_COHERENT
            }
            Storage::In if self.is_volatile_input(variable) => Qualifiers::VOLATILE,
            _ => stated,
        }
    }

    /// Other arrays of resources need no capability for a uniform index.
    fn require_dynamic_indexing(&mut self, element: NodeId, index: NodeId) {
        let shader = self.shader;
        let capability = match shader.ty(element).image().map(|it| (it.kind, it.dimension)) {
            Some((ImageKind::Subpass, _)) => Capability::InputAttachmentArrayDynamicIndexing,
            Some((ImageKind::Storage, Dimension::Buffer)) => {
                Capability::StorageTexelBufferArrayDynamicIndexing
            }
            Some((_, Dimension::Buffer)) => Capability::UniformTexelBufferArrayDynamicIndexing,
            _ => return,
        };
        if !shader.is_constant_expression(index) && !shader.is_nonuniform(index) {
            self.module.require(capability);
        }
    }

    fn dereference(&mut self, reference: NodeId) -> Lvalue {
        let shader = self.shader;
        let pointer = self.value(reference);
        let block = shader.ty(reference).struct_id().expect("a reference has a block");
        let mut qualifiers = self.memory_qualifiers(reference);
        if let StructKind::Referent(of_block, _) = shader[block].kind {
            qualifiers |= of_block;
        }
        let class = StorageClass::PhysicalStorageBuffer;
        let representation = Representation::of_referent(shader, block);
        Lvalue {
            alignment: Some(reference_alignment(shader, block)),
            qualifiers,
            ..Lvalue::new(pointer, Type::of_struct(block), class, representation)
        }
    }

    /// The value of the index `node`, or the component that it selects from `swizzle`.
    fn index(&mut self, node: NodeId, swizzle: Option<Swizzle>) -> Id {
        let mut index = self.value(node);
        // Forwarding can turn a variable into a negative constant, even in dead code. That would be
        // an invalid index, so a copy hides it.
        if self.module.is_constant(index) && self.shader.constant(node).is_none() {
            index = self.emit(Opcode::CopyObject, self.shader.ty(node), &[index]);
        }
        if !self.shader.properties.pragmas.is_empty()
            && self.shader.properties.has_pragma("promote_uint32_indices")
            && self.shader.ty(node) == Type::UINT
        {
            index = self.convert(Typed { id: index, ty: Type::UINT }, Scalar::Uint64);
        }
        let Some(swizzle) = swizzle else { return index };
        let component = |position| Value::Int(swizzle.get(position).into());
        let components = [component(0), component(1), component(2), component(3)];
        let components = self.constant(Type::IVEC4, &components);
        self.emit(Opcode::VectorExtractDynamic, Type::INT, &[components, index])
    }

    fn enter_member(&mut self, lvalue: &mut Lvalue, index: u32) {
        if let Some(alignment) = lvalue.alignment
            && let Representation::Buffer(rules) = lvalue.representation
            && let Some(id) = lvalue.ty.struct_id()
        {
            let offset = self.tables.types.member_offset(id, rules, index);
            lvalue.alignment = Some(alignment_after(alignment, offset));
        }
        let field = &self.shader.types.fields(lvalue.ty)[index as usize];
        if let Some(builtin) = field.builtin {
            self.require_builtin(builtin, self.span);
        }
        lvalue.ty = field.ty;
        lvalue.qualifiers |= field.qualifiers & Qualifiers::MEMORY;
        lvalue.representation = lvalue.representation.for_member(&field.layout);
        let index = self.int(index);
        self.push_index(lvalue, index);
    }

    fn enter_element(&mut self, lvalue: &mut Lvalue, index: Id) {
        let (element, _) = self.shader.types.element(lvalue.ty).expect("the tree is well typed");
        if let Some(alignment) = lvalue.alignment
            && let Representation::Buffer(rules) = lvalue.representation
        {
            let stride = match lvalue.ty.component() {
                Some(scalar) => scalar.bits() / 8,
                None => self.layouts.array_stride(element, rules),
            };
            lvalue.alignment = Some(alignment_after(alignment, stride));
        }
        lvalue.ty = element;
        self.push_index(lvalue, index);
    }

    fn push_index(&mut self, lvalue: &mut Lvalue, index: Id) {
        lvalue.is_part = true;
        if let Some(local) = lvalue.local {
            self.tables.forward.keep_memory(local);
        }
        self.push(index);
    }

    /// One component gets a pointer of its own, unless the value of its vector is known.
    fn enter_swizzle(&mut self, lvalue: &mut Lvalue, swizzle: Swizzle) {
        let swizzle = swizzle.after(lvalue.swizzle.take());
        let known_value =
            lvalue.whole_local().and_then(|local| self.tables.forward.local_value(local));
        if swizzle.size() > 1 || known_value.is_some() {
            lvalue.swizzle = Some(swizzle);
        } else {
            let index = self.int(swizzle.get(0).into());
            self.enter_element(lvalue, index);
        }
    }

    /// Applies the indices on the stack from `start` on, and drops them.
    fn finish_access_chain(&mut self, lvalue: Lvalue, start: usize) -> Lvalue {
        if self.stack_top() == start {
            return lvalue;
        }
        let pointer_type = self.pointer_type(lvalue.class, lvalue.ty, lvalue.representation);
        let pointer = self.module.new_id();
        let head = [pointer_type, pointer, lvalue.pointer];
        self.module.body.push_joined(Opcode::AccessChain, &head, &self.tables.stack[start..]);
        self.pop_from(start);
        if lvalue.is_nonuniform {
            self.decorate_nonuniform(pointer);
        }
        Lvalue { pointer, ..lvalue }
    }

    pub(super) fn member_of(&mut self, whole: &Lvalue, index: u32) -> Lvalue {
        let start = self.stack_top();
        let mut member = *whole;
        self.enter_member(&mut member, index);
        self.finish_access_chain(member, start)
    }

    pub(super) fn element_of(&mut self, whole: &Lvalue, index: Id) -> Lvalue {
        let start = self.stack_top();
        let mut element = whole.without_swizzle();
        self.enter_element(&mut element, index);
        self.finish_access_chain(element, start)
    }

    /// Returns whether `node` is in an array of resources. If so, this declares the capability to
    /// index that array non-uniformly.
    pub(super) fn require_nonuniform_indexing(&mut self, node: NodeId) -> bool {
        let shader = self.shader;
        let Some(variable) = base_variable(shader, node) else { return false };
        let array = &shader[variable];
        let Some((element, _)) = shader.types.as_array(array.ty) else { return false };
        self.module.require(nonuniform_indexing_capability(element, array.storage));
        true
    }
}

/// Unlike `Shader::root_variable`, this looks through commas and `nonuniformEXT`.
fn base_variable(shader: &Shader, mut node: NodeId) -> Option<VariableId> {
    loop {
        node = match (shader.op(node), shader.children(node)) {
            (Op::Comma | Op::Sequence, &[.., last]) => last,
            (_, &[base, ..]) => base,
            (_, []) => return shader.symbol(node),
        };
    }
}

fn nonuniform_indexing_capability(element: Type, storage: Storage) -> Capability {
    use Capability::*;
    match element.image().map(|image| (image.kind, image.dimension)) {
        Some((ImageKind::Subpass, _)) => InputAttachmentArrayNonUniformIndexing,
        Some((ImageKind::Storage, Dimension::Buffer)) => StorageTexelBufferArrayNonUniformIndexing,
        Some((ImageKind::Storage, _)) => StorageImageArrayNonUniformIndexing,
        Some((_, Dimension::Buffer)) => UniformTexelBufferArrayNonUniformIndexing,
        _ if element.is_opaque() => SampledImageArrayNonUniformIndexing,
        _ if storage == Storage::Buffer => StorageBufferArrayNonUniformIndexing,
        _ => UniformBufferArrayNonUniformIndexing,
    }
}
