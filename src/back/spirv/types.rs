//! Types. One GLSL type may be several here, since SPIR-V makes layouts and image formats part of a
//! type.

use hashbrown::HashMap;
use spirv::{Capability, Decoration, Op as Opcode, StorageClass};

use super::module::{Id, Part};
use super::{Emitter, refill};
use crate::diagnostic::Span;
use crate::interface::{Member, Rules};
use crate::tree::{
    Layout, LayoutKey, Length, Qualifiers, Scalar, StructId, StructKind, Type, TypeKind, Variable,
};

/// How deep SPIR-V lets types nest (2.17).
const DEEPEST: usize = 255;
const MOST_MEMBERS: usize = 16_383;

/// What tells the SPIR-V types of one GLSL type apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// As values and private variables are.
    Plain,
    /// In a buffer, where a `bool` is a `uint`.
    Memory(Rules),
    /// Storage images of this format.
    Format(LayoutKey),
}

/// The id of each type so far.
#[derive(Debug, Default)]
pub(super) struct Table {
    /// By `numeric_index`.
    numeric: Vec<Id>,
    others: HashMap<(Type, Form), Id>,
    /// The members of each struct in a buffer.
    members: HashMap<(StructId, Rules), Vec<Member>>,
    /// The references that are declared, but not yet defined. They wait so that no chain of them is
    /// recursed on.
    references: Vec<(StructId, Id)>,
    is_nested: bool,
}

impl Table {
    pub fn reset(&mut self) {
        refill(&mut self.numeric, Scalar::ALL.len() * 16, 0);
        self.others.clear();
        self.members.clear();
    }

    pub fn has(&self, scalar: Scalar) -> bool {
        self.numeric[numeric_index(Type::of(scalar), scalar)] != 0
    }

    /// Where the member at `index` lies in a struct that has been written for `rules`.
    pub fn offset(&self, id: StructId, rules: Rules, index: u32) -> u32 {
        self.members.get(&(id, rules)).map_or(0, |members| members[index as usize].offset)
    }
}

#[inline]
fn numeric_index(ty: Type, scalar: Scalar) -> usize {
    scalar as usize * 16 + ((ty.columns() - 1) * 4 + ty.rows() - 1) as usize
}

impl Emitter<'_> {
    /// The type of values of `ty`.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        match ty.scalar() {
            Some(scalar) => match self.tables.types.numeric[numeric_index(ty, scalar)] {
                0 => self.numeric_type(ty, scalar),
                id => id,
            },
            None => self.other_type(ty, Form::Plain),
        }
    }

    #[inline]
    pub(super) fn type_in(&mut self, ty: Type, form: Form) -> Id {
        match form {
            Form::Memory(_) if ty.is_bool() => self.ty(ty.with_scalar(Scalar::Uint)),
            _ if ty.is_numeric() || ty.is_reference() => self.ty(ty),
            _ => self.other_type(ty, form),
        }
    }

    #[inline]
    pub(super) fn pointer_type(&mut self, class: StorageClass, ty: Type, form: Form) -> Id {
        let pointee = self.type_in(ty, form);
        self.module.pointer(class, pointee)
    }

    fn numeric_type(&mut self, ty: Type, scalar: Scalar) -> Id {
        let (opcode, operands): (_, &[u32]) = match scalar {
            _ if ty.is_matrix() => (Opcode::TypeMatrix, &[self.ty(ty.column()), ty.columns()]),
            _ if ty.is_vector() => (Opcode::TypeVector, &[self.ty(ty.resized(1)), ty.rows()]),
            Scalar::Bool => (Opcode::TypeBool, &[]),
            _ if scalar.is_float() => (Opcode::TypeFloat, &[scalar.bits()]),
            _ => (Opcode::TypeInt, &[scalar.bits(), scalar.is_signed().into()]),
        };
        if scalar.bits() == 64 {
            self.module.require(if scalar.is_float() {
                Capability::Float64
            } else {
                Capability::Int64
            });
        }
        let id = self.module.new_type(opcode, operands);
        self.tables.types.numeric[numeric_index(ty, scalar)] = id;
        id
    }

    fn other_type(&mut self, ty: Type, form: Form) -> Id {
        match self.tables.types.others.get(&(ty, form)) {
            Some(&id) => id,
            None => self.define(ty, form, |this| this.new_type(ty, form)),
        }
    }

    /// Writes the type of the block `id`, whose only variable is `owner`.
    pub(super) fn define_block(&mut self, id: StructId, form: Form, owner: &Variable) -> Id {
        self.define(Type::of_struct(id), form, |this| {
            let block = this.struct_type(id, form);
            this.decorate_block(block, id, owner);
            block
        })
    }

    fn define(&mut self, ty: Type, form: Form, write: impl FnOnce(&mut Self) -> Id) -> Id {
        let is_nested = std::mem::replace(&mut self.tables.types.is_nested, true);
        let id = write(self);
        self.tables.types.others.insert((ty, form), id);
        while !is_nested && let Some((referent, pointer)) = self.tables.types.references.pop() {
            self.define_reference(referent, pointer);
        }
        self.tables.types.is_nested = is_nested;
        id
    }

    fn new_type(&mut self, ty: Type, form: Form) -> Id {
        match self.shader.types.kind(ty) {
            TypeKind::Array(element, length) => self.array_type(element, length, form),
            TypeKind::Struct(id) => self.struct_type(id, form),
            TypeKind::Image(image) if self.has_sampler(image) => {
                let image = self.image_type(image, form);
                self.module.shared_type(Opcode::TypeSampledImage, &[image])
            }
            TypeKind::Image(image) => self.image_type(image, form),
            TypeKind::Reference(referent) => {
                let pointer = self.module.id();
                self.module.require(Capability::PhysicalStorageBufferAddresses);
                let class = StorageClass::PhysicalStorageBuffer as u32;
                self.module.globals.push(Opcode::TypeForwardPointer, [pointer, class]);
                self.tables.types.references.push((referent, pointer));
                pointer
            }
            _ if ty == Type::VOID => self.module.new_type(Opcode::TypeVoid, &[]),
            _ if ty == Type::SAMPLER || ty == Type::SAMPLER_SHADOW => {
                self.module.shared_type(Opcode::TypeSampler, &[])
            }
            TypeKind::Subroutine(_) => self.refuse(Span::NONE, "Vulkan has no subroutines"),
            _ => self.refuse(Span::NONE, format!("Vulkan has no `{}`", self.shader.type_name(ty))),
        }
    }

    fn array_type(&mut self, element: Type, length: Length, form: Form) -> Id {
        let element_type = self.type_in(element, form);
        let (opcode, operands): (_, &[Id]) = match self.array_length(length) {
            Some(length) => (Opcode::TypeArray, &[element_type, length.id]),
            None => (Opcode::TypeRuntimeArray, &[element_type]),
        };
        match form {
            Form::Memory(rules)
                if element.is_reference() || self.shader.types.block(element).is_none() =>
            {
                let id = self.module.new_type(opcode, operands);
                let stride = self.layouts.array_stride(element, rules);
                self.module.decorate(id, Decoration::ArrayStride, &[stride]);
                id
            }
            _ => self.module.shared_type(opcode, operands),
        }
    }

    fn struct_type(&mut self, id: StructId, form: Form) -> Id {
        let shader = self.shader;
        let start = self.tables.stack.len();
        if let Some(excess) = shader[id].fields.get(MOST_MEMBERS) {
            self.refuse(
                excess.span,
                "in SPIR-V, a struct or the block of loose uniforms has at most 16,383 members",
            );
        }
        for field in &shader[id].fields {
            if shader.types.innermost(field.ty).is_opaque() {
                self.refuse(field.span, "Vulkan has no samplers or images in structs");
            }
            let member = self.type_in(field.ty, form.for_member(&field.layout));
            self.push(member);
        }
        let ty =
            self.with_stack(start, |module, members| module.new_type(Opcode::TypeStruct, members));
        self.name(ty, |naming, out| naming.struct_or_block(shader, id, out));
        for (field, index) in shader[id].fields.iter().zip(0..) {
            self.tables.name.clear();
            self.naming.field(shader, id, index as usize, &mut self.tables.name);
            self.module.names.push_text(Opcode::MemberName, &[ty, index], &self.tables.name, &[]);
            self.decorate_precision((ty, Some(index)), field.precision);
        }
        if let Form::Memory(rules) = form {
            let members = self.layouts.members(id, rules);
            for ((field, member), index) in shader[id].fields.iter().zip(&members).zip(0..) {
                self.decorate_layout((ty, Some(index)), shader.types.innermost(field.ty), member);
            }
            if members.last().is_some_and(|last| last.end() == u32::MAX) {
                self.refuse(
                    shader[id].span,
                    "this is too large for SPIR-V, where an offset has 32 bits",
                );
            }
            if self.module.has(Capability::PhysicalStorageBufferAddresses) {
                self.tables.types.members.insert((id, rules), members);
            }
        }
        ty
    }

    fn decorate_layout(&mut self, part: Part, innermost: Type, member: &Member) {
        self.module.decorate_part(part, Decoration::Offset, &[member.offset]);
        if innermost.is_matrix() {
            let order =
                if member.rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            self.module.decorate_part(part, order, &[]);
            self.module.decorate_part(
                part,
                Decoration::MatrixStride,
                &[member.rules.matrix_stride(innermost)],
            );
        }
    }

    fn define_reference(&mut self, referent: StructId, pointer: Id) {
        let shader = self.shader;
        let form = Rules::of_referent(shader, referent).map_or(Form::Plain, Form::Memory);
        let block = self.other_type(Type::of_struct(referent), form);
        self.module.decorate(block, Decoration::Block, &[]);
        if let StructKind::Referent(shared, _) = shader[referent].kind {
            for (field, index) in shader[referent].fields.iter().zip(0..) {
                self.decorate_qualifiers(
                    (block, Some(index)),
                    (field.qualifiers | shared) & Qualifiers::MEMORY,
                );
            }
        }
        self.module.globals.push(
            Opcode::TypePointer,
            [pointer, StorageClass::PhysicalStorageBuffer as u32, block],
        );
    }

    /// Whatever goes over a type recurses, so this comes first.
    pub(super) fn check_type_nesting(&mut self) {
        let types = &self.shader.types;
        if let Some(id) = types.find_deep_struct(DEEPEST) {
            self.refuse(
                types[id].span,
                format!("SPIR-V nests structs and arrays at most {DEEPEST} deep"),
            );
        }
    }
}

impl Form {
    /// The form of a member that has the layout `own`.
    #[inline]
    pub fn for_member(self, own: &Layout) -> Self {
        if let Self::Memory(rules) = self { Self::Memory(rules.for_member(own)) } else { self }
    }
}
