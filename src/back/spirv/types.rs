//! Types. One GLSL type may become several, since SPIR-V makes memory layouts and image formats
//! part of a type.

use hashbrown::HashMap;
use spirv::{Capability, Decoration, FPEncoding, Op as Opcode, StorageClass};

use super::capability::newer;
use super::module::{Decorated, Id, NO_ID};
use super::version::has_nv_rays;
use super::{Emitter, refill};
use crate::diagnostic::Span;
use crate::dialect::Pipeline;
use crate::interface::{Member, Rules};
use crate::tree::{
    Layout, LayoutKey, Length, Qualifiers, Scalar, Shader, StructId, StructKind, Type, TypeKind,
    Variable,
};

// Universal limits (2.17).
const MAX_NESTING: usize = 255;
const MAX_MEMBERS: usize = 16_383;

/// A numeric type has one to four rows, and one to four columns.
const SHAPES_PER_SCALAR: usize = 16;

/// What tells apart the SPIR-V types of one GLSL type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Representation {
    /// That of values, and of variables outside buffers.
    Plain,
    /// Laid out in a buffer, where a `bool` is a `uint`.
    Buffer(Rules),
    /// That of storage images with this format.
    Formatted(LayoutKey),
}

impl Representation {
    /// That of the block which a buffer reference points to.
    pub fn of_referent(shader: &Shader, referent: StructId) -> Self {
        Rules::of_referent(shader, referent).map_or(Self::Plain, Self::Buffer)
    }

    /// That of a member which has `layout`.
    #[inline]
    pub fn for_member(self, layout: &Layout) -> Self {
        match self {
            Self::Buffer(rules) => Self::Buffer(rules.for_member(layout)),
            Self::Plain | Self::Formatted(_) => self,
        }
    }
}

/// The types that have been written.
#[derive(Debug, Default)]
pub(super) struct Table {
    /// By [`numeric_index`].
    numeric: Vec<Id>,
    others: HashMap<(Type, Representation), Id>,
    /// The members of each struct that a buffer reference may reach.
    members: HashMap<(StructId, Rules), Vec<Member>>,
    /// The references that have only a forward declaration so far. They wait for the outermost
    /// definition to end, so that a long chain of them causes no deep recursion.
    pending_references: Vec<(StructId, Id)>,
    /// How many definitions have begun and not ended.
    open_definitions: usize,
}

impl Table {
    pub fn reset(&mut self) {
        refill(&mut self.numeric, Scalar::ALL.len() * SHAPES_PER_SCALAR, NO_ID);
        self.others.clear();
        self.members.clear();
    }

    pub fn has(&self, scalar: Scalar) -> bool {
        self.numeric[numeric_index(Type::of(scalar), scalar)] != NO_ID
    }

    /// The offset of the member at `index`, in a struct that has been written for `rules`.
    pub fn member_offset(&self, id: StructId, rules: Rules, index: u32) -> u32 {
        self.members.get(&(id, rules)).map_or(0, |members| members[index as usize].offset)
    }
}

#[inline]
fn numeric_index(ty: Type, scalar: Scalar) -> usize {
    let shape = (ty.columns() - 1) * 4 + (ty.rows() - 1);
    scalar as usize * SHAPES_PER_SCALAR + shape as usize
}

/// The `FP Encoding` of a floating-point type that is not IEEE 754's, and its capability.
fn float_encoding(scalar: Scalar) -> Option<(u32, u32)> {
    let known = |encoding: FPEncoding, capability: Capability| (encoding as u32, capability as u32);
    // The `spirv` crate does not have the other encodings.
    Some(match scalar {
        Scalar::BFloat16 => known(FPEncoding::BFloat16KHR, Capability::BFloat16TypeKHR),
        Scalar::FloatE5M2 => known(FPEncoding::Float8E5M2EXT, Capability::Float8EXT),
        Scalar::FloatE4M3 => known(FPEncoding::Float8E4M3EXT, Capability::Float8EXT),
        Scalar::FloatE2M3 => (4223, newer::FLOAT_6),
        Scalar::FloatE3M2 => (4224, newer::FLOAT_6),
        Scalar::FloatE2M1 => (4225, newer::FLOAT_4),
        Scalar::FloatUE8M0 => (4226, newer::FLOAT_8_UNSIGNED_E8M0),
        Scalar::FloatMxInt8 => (4227, newer::MX_INT_8),
        _ => return None,
    })
}

impl Emitter<'_> {
    /// The type of values of `ty`.
    pub(super) fn ty(&mut self, ty: Type) -> Id {
        let Some(scalar) = ty.scalar() else { return self.other_type(ty, Representation::Plain) };
        match self.tables.types.numeric[numeric_index(ty, scalar)] {
            NO_ID => self.define_numeric(ty, scalar),
            id => id,
        }
    }

    pub(super) fn type_in(&mut self, ty: Type, representation: Representation) -> Id {
        if ty.stand_in().is_bool() && matches!(representation, Representation::Buffer(_)) {
            self.ty(ty.with_scalar(Scalar::Uint))
        } else if ty.is_numeric() || ty.is_reference() || ty.is_long_vector() {
            self.ty(ty)
        } else {
            self.other_type(ty, representation)
        }
    }

    pub(super) fn pointer_type(
        &mut self,
        class: StorageClass,
        ty: Type,
        representation: Representation,
    ) -> Id {
        let pointee = self.type_in(ty, representation);
        self.module.pointer_type(class, pointee)
    }

    fn define_numeric(&mut self, ty: Type, scalar: Scalar) -> Id {
        let (opcode, operands): (_, &[u32]) = if ty.is_matrix() {
            (Opcode::TypeMatrix, &[self.ty(ty.column()), ty.columns()])
        } else if ty.is_vector() {
            (Opcode::TypeVector, &[self.ty(ty.resized(1)), ty.rows()])
        } else if scalar == Scalar::Bool {
            (Opcode::TypeBool, &[])
        } else if let Some((encoding, capability)) = float_encoding(scalar) {
            self.module.require_number(capability);
            (Opcode::TypeFloat, &[scalar.bits(), encoding])
        } else if scalar.is_float() {
            (Opcode::TypeFloat, &[scalar.bits()])
        } else {
            (Opcode::TypeInt, &[scalar.bits(), scalar.is_signed().into()])
        };
        // A `spirv_type` may be the same type, which SPIR-V allows only once.
        let id = if self.shader.first_intrinsic().is_some() {
            self.module.shared_type(opcode, operands)
        } else {
            self.module.new_type(opcode, operands)
        };
        if scalar.bits() == 64 {
            let capability =
                if scalar.is_float() { Capability::Float64 } else { Capability::Int64 };
            self.module.require(capability);
        }
        self.tables.types.numeric[numeric_index(ty, scalar)] = id;
        id
    }

    fn other_type(&mut self, ty: Type, representation: Representation) -> Id {
        if let Some(&id) = self.tables.types.others.get(&(ty, representation)) {
            return id;
        }
        self.begin_definition();
        let id = self.write_type(ty, representation);
        self.end_definition(ty, representation, id);
        id
    }

    /// Writes the type of `block`, whose only variable is `owner`.
    pub(super) fn define_block(
        &mut self,
        block: StructId,
        representation: Representation,
        owner: &Variable,
    ) {
        self.begin_definition();
        let id = self.struct_type(block, representation);
        self.decorate_block(id, block, owner);
        self.end_definition(Type::of_struct(block), representation, id);
    }

    fn begin_definition(&mut self) {
        self.tables.types.open_definitions += 1;
    }

    fn end_definition(&mut self, ty: Type, representation: Representation, id: Id) {
        self.tables.types.others.insert((ty, representation), id);
        if self.tables.types.open_definitions == 1 {
            while let Some((referent, pointer)) = self.tables.types.pending_references.pop() {
                self.define_reference(referent, pointer);
            }
        }
        self.tables.types.open_definitions -= 1;
    }

    fn write_type(&mut self, ty: Type, representation: Representation) -> Id {
        match self.shader.types.kind(ty) {
            TypeKind::Array(element, length) => self.array_type(element, length, representation),
            TypeKind::Struct(id) => self.struct_type(id, representation),
            TypeKind::Image(image) if self.has_sampler(image) => {
                let image = self.image_type(image, representation);
                self.module.shared_type(Opcode::TypeSampledImage, &[image])
            }
            TypeKind::Image(image) => self.image_type(image, representation),
            TypeKind::Reference(referent) => self.declare_reference(referent),
            TypeKind::Subroutine(_) => self.reject(Span::NONE, "Vulkan has no subroutines"),
            TypeKind::Template(template) => self.template_type(ty, template),
            _ if ty == Type::ATOMIC_UINT && self.is_for_opengl() => self.ty(Type::UINT),
            _ if ty == Type::VOID => self.module.new_type(Opcode::TypeVoid, &[]),
            _ => self.special_type(ty),
        }
    }

    fn special_type(&mut self, ty: Type) -> Id {
        if let Some(definition) = self.shader.intrinsic_type(ty) {
            return self.intrinsic_type(definition);
        }
        if let Some(texel) = ty.attachment_texel() {
            return self.attachment_type(texel);
        }
        let traces_rays = self.shader.stage().pipeline() == Pipeline::RayTracing;
        let (opcode, capability) = match ty {
            Type::SAMPLER | Type::SAMPLER_SHADOW => (Opcode::TypeSampler, Capability::Shader),
            Type::ACCELERATION_STRUCTURE if has_nv_rays(self.shader) => {
                (Opcode::TypeAccelerationStructureKHR, Capability::RayTracingNV)
            }
            Type::ACCELERATION_STRUCTURE => (
                Opcode::TypeAccelerationStructureKHR,
                if traces_rays { Capability::RayTracingKHR } else { Capability::RayQueryKHR },
            ),
            Type::HIT_OBJECT_NV => (Opcode::TypeHitObjectNV, Capability::ShaderInvocationReorderNV),
            Type::RAY_QUERY => (Opcode::TypeRayQueryKHR, Capability::RayQueryKHR),
            Type::HIT_OBJECT => (Opcode::TypeHitObjectEXT, Capability::ShaderInvocationReorderEXT),
            _ => return self.reject_missing(Span::NONE, &self.shader.type_name(ty)),
        };
        self.module.require(capability);
        self.module.shared_type(opcode, &[])
    }

    fn array_type(&mut self, element: Type, length: Length, representation: Representation) -> Id {
        let element_type = self.type_in(element, representation);
        let (opcode, operands): (_, &[Id]) = match self.array_length(length) {
            Some(length) => (Opcode::TypeArray, &[element_type, length.id]),
            None => (Opcode::TypeRuntimeArray, &[element_type]),
        };
        // An array of blocks is an array of descriptors, which has no stride.
        let holds_blocks = !element.is_reference() && self.shader.types.block(element).is_some();
        match representation {
            Representation::Buffer(rules) if !holds_blocks => {
                let id = self.module.new_type(opcode, operands);
                let stride = self.layouts.array_stride(element, rules);
                self.module.decorate(id, Decoration::ArrayStride, &[stride]);
                id
            }
            _ => self.module.shared_type(opcode, operands),
        }
    }

    fn struct_type(&mut self, id: StructId, representation: Representation) -> Id {
        let shader = self.shader;
        let fields = &shader[id].fields;
        if let Some(excess) = fields.get(MAX_MEMBERS) {
            self.reject(
                excess.span,
                "in SPIR-V, a struct or the block of loose uniforms has at most 16,383 members",
            );
        }
        let start = self.stack_top();
        for field in fields {
            if shader.types.innermost(field.ty).is_opaque() && !self.is_for_opengl() {
                self.reject(field.span, "Vulkan has no samplers or images in structs");
            }
            let member = self.type_in(field.ty, representation.for_member(&field.layout));
            self.push(member);
        }
        let struct_type = self.struct_from_stack(start);

        self.name(struct_type, |naming, out| naming.struct_or_block(shader, id, out));
        for (index, field) in fields.iter().enumerate() {
            self.tables.name.clear();
            self.naming.field(shader, id, index, &mut self.tables.name);
            self.module.name_member(struct_type, index as u32, &self.tables.name);
            self.decorate_precision(Decorated::Member(struct_type, index as u32), field.precision);
        }
        if let Representation::Buffer(rules) = representation {
            self.decorate_layout(struct_type, id, rules);
        }
        struct_type
    }

    /// Writes a struct of the member types from `start` on, and drops them from the stack.
    pub(super) fn struct_from_stack(&mut self, start: usize) -> Id {
        let id = self.module.new_type(Opcode::TypeStruct, &self.tables.stack[start..]);
        self.pop_from(start);
        id
    }

    fn decorate_layout(&mut self, struct_type: Id, id: StructId, rules: Rules) {
        let shader = self.shader;
        let members = self.layouts.members(id, rules);
        for (index, member) in members.iter().enumerate() {
            let target = Decorated::Member(struct_type, index as u32);
            self.module.decorate_target(target, Decoration::Offset, &[member.offset]);
            let innermost = shader.types.innermost(shader[id].fields[index].ty);
            if innermost.is_matrix() {
                self.decorate_matrix_layout(target, innermost, member.rules);
            }
        }
        // Offsets saturate.
        if members.last().is_some_and(|last| last.end() == u32::MAX) {
            let message = "this is too large for SPIR-V, where an offset has 32 bits";
            self.reject(shader[id].span, message);
        }
        if self.module.has(Capability::PhysicalStorageBufferAddresses) {
            self.tables.types.members.insert((id, rules), members);
        }
    }

    fn decorate_matrix_layout(&mut self, target: Decorated, matrix: Type, rules: Rules) {
        let order = if rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
        let stride = rules.matrix_stride(matrix);
        self.module.decorate_target(target, order, &[]);
        self.module.decorate_target(target, Decoration::MatrixStride, &[stride]);
    }

    fn declare_reference(&mut self, referent: StructId) -> Id {
        let pointer = self.module.new_id();
        let class = StorageClass::PhysicalStorageBuffer as u32;
        self.module.require(Capability::PhysicalStorageBufferAddresses);
        self.module.globals.push(Opcode::TypeForwardPointer, &[pointer, class]);
        self.tables.types.pending_references.push((referent, pointer));
        pointer
    }

    fn define_reference(&mut self, referent: StructId, pointer: Id) {
        let shader = self.shader;
        let representation = Representation::of_referent(shader, referent);
        let block = self.other_type(Type::of_struct(referent), representation);
        self.module.decorate(block, Decoration::Block, &[]);
        if let StructKind::Referent(block_qualifiers, _) = shader[referent].kind {
            for (index, field) in shader[referent].fields.iter().enumerate() {
                let qualifiers = (field.qualifiers | block_qualifiers) & Qualifiers::MEMORY;
                self.decorate_qualifiers(Decorated::Member(block, index as u32), qualifiers);
            }
        }
        let class = StorageClass::PhysicalStorageBuffer as u32;
        self.module.globals.push(Opcode::TypePointer, &[pointer, class, block]);
    }

    /// Every step that goes over a type recurses, so this must come before them.
    pub(super) fn check_type_nesting(&mut self) {
        let types = &self.shader.types;
        if let Some(id) = types.find_deep_struct(MAX_NESTING) {
            let message = format!("SPIR-V nests structs and arrays at most {MAX_NESTING} deep");
            self.reject(types[id].span, &message);
        }
    }
}
