//! std140, std430 (OpenGL 4.6, 7.6.2.2) and scalar layout (`GL_EXT_scalar_block_layout`).

use super::Layouts;
use crate::dialect::Api;
use crate::tree::{
    Layout, LayoutGroup, LayoutKey, Shader, Storage, StructId, StructKind, Type, VariableId,
};

/// A rule for laying out memory. `shared` and `packed` are laid out as std140.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Packing {
    /// Arrays and structs are aligned as a `vec4` at least.
    Std140,
    /// Vectors of two and four components are aligned to their size, and those of three as those of
    /// four.
    Std430,
    /// Everything is aligned as its components are.
    Scalar,
}

/// All that decides the layout of a value besides its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    /// The packing.
    pub packing: Packing,
    /// Whether matrices are stored by rows.
    pub row_major: bool,
    /// A block's `align`, which applies to each member that states none. Otherwise 1.
    pub member_align: u32,
}

impl Rules {
    /// `packing`, with matrices by columns.
    pub const fn new(packing: Packing) -> Self {
        Self { packing, row_major: false, member_align: 1 }
    }

    /// The rules of a uniform, storage or push constant block.
    pub fn of_block(shader: &Shader, block: VariableId) -> Self {
        let block = &shader[block];
        let is_tight = block.layout.has(LayoutKey::PushConstant)
            || (block.storage == Storage::Buffer && shader.dialect.api == Api::Vulkan);
        Self::stated(&block.layout, if is_tight { Packing::Std430 } else { Packing::Std140 })
    }

    /// The rules of the block behind a buffer reference, if `id` is one.
    pub fn of_referent(shader: &Shader, id: StructId) -> Option<Self> {
        let StructKind::Referent(_, layout) = &shader[id].kind else { return None };
        Some(Self::stated(layout, Packing::Std430))
    }

    fn stated(layout: &Layout, default: Packing) -> Self {
        let packing = match layout.choice(LayoutGroup::Packing) {
            Some(LayoutKey::Std430) => Packing::Std430,
            Some(LayoutKey::Scalar) => Packing::Scalar,
            Some(_) => Packing::Std140,
            None => default,
        };
        Self {
            packing,
            row_major: layout.has(LayoutKey::RowMajor),
            member_align: layout.get(LayoutKey::Align).unwrap_or(1),
        }
    }

    /// The rules of a member that has the layout `own`.
    #[must_use]
    pub fn for_member(self, own: &Layout) -> Self {
        let row_major = match own.choice(LayoutGroup::MatrixOrder) {
            Some(order) => order == LayoutKey::RowMajor,
            None => self.row_major,
        };
        Self { packing: self.packing, row_major, member_align: 1 }
    }

    /// The bytes from one column of `matrix` to the next, or from one row if it is stored by rows.
    pub fn matrix_stride(self, matrix: Type) -> u32 {
        let (vector, _) = self.matrix_as_array(matrix);
        self.stride(self.vector(vector))
    }

    /// The element and the length of the array that `matrix` is stored as.
    fn matrix_as_array(self, matrix: Type) -> (Type, u32) {
        if self.row_major {
            (matrix.resized(matrix.columns()), matrix.rows())
        } else {
            (matrix.resized(matrix.rows()), matrix.columns())
        }
    }

    /// The extent of a scalar or vector. Anything else that has no parts is a 64-bit address or
    /// handle.
    fn vector(self, ty: Type) -> Extent {
        self.vector_of(ty, ty.rows())
    }

    /// The extent of `length` components like those of `ty`.
    fn vector_of(self, ty: Type, length: u32) -> Extent {
        let width = ty.component().map_or(8, |scalar| scalar.bits().div_ceil(8));
        let aligned_as = if self.packing == Packing::Scalar {
            1
        } else {
            length.clamp(1, 4).next_power_of_two()
        };
        Extent { size: width.saturating_mul(length), align: width * aligned_as }
    }

    fn aggregate_align(self, align: u32) -> u32 {
        if self.packing == Packing::Std140 { align.max(16) } else { align }
    }

    fn stride(self, element: Extent) -> u32 {
        round_up(element.size, self.aggregate_align(element.align))
    }

    /// The extent of an array or struct whose parts stop at `end` and are aligned to `align`.
    fn aggregate(self, end: u32, align: u32) -> Extent {
        let align = self.aggregate_align(align);
        // Scalar layout has no padding after the last element or member.
        let size = if self.packing == Packing::Scalar { end } else { round_up(end, align) };
        Extent { size, align }
    }

    /// See [`Layouts::block_size`].
    pub(in crate::interface) fn block_size(self, members: &[Member]) -> u32 {
        let end = members.iter().map(Member::end).max().unwrap_or(0);
        round_up(end, self.aggregate_align(1))
    }

    fn array(self, element: Extent, length: u32) -> Extent {
        let end = match length.checked_sub(1) {
            Some(last) => self.stride(element).saturating_mul(last).saturating_add(element.size),
            None => 0,
        };
        self.aggregate(end, element.align)
    }
}

/// The size and alignment of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// In bytes. It is 0 for an array without a size.
    pub size: u32,
    /// Its base alignment.
    pub align: u32,
}

/// Where a member of a struct or block lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// From the start of the struct.
    pub offset: u32,
    /// Its size and alignment.
    pub extent: Extent,
    /// The rules for what is inside it.
    pub rules: Rules,
}

impl Member {
    /// The offset after its last byte.
    pub fn end(&self) -> u32 {
        self.offset.saturating_add(self.extent.size)
    }
}

pub(super) fn round_up(value: u32, multiple: u32) -> u32 {
    value.checked_next_multiple_of(multiple.max(1)).unwrap_or(u32::MAX)
}

impl Layouts<'_> {
    /// The size and alignment of `ty`.
    pub fn extent(&mut self, ty: Type, rules: Rules) -> Extent {
        if ty.is_scalar() || ty.is_vector() {
            return rules.vector(ty);
        }
        let element = self.types.innermost(ty);
        let mut extent = match element.struct_id() {
            Some(id) if element.is_struct() => self.struct_extent(id, rules),
            _ if element.is_matrix() => {
                let (vector, count) = rules.matrix_as_array(element);
                rules.array(rules.vector(vector), count)
            }
            _ => rules.vector_of(element, self.types.length(element).unwrap_or(1)),
        };
        // The order of the dimensions makes no difference to the size.
        for length in self.types.dimensions(ty) {
            extent = rules.array(extent, length.get().unwrap_or(0));
        }
        extent
    }

    /// The bytes from one `element` of an array to the next.
    pub fn array_stride(&mut self, element: Type, rules: Rules) -> u32 {
        rules.stride(self.extent(element, rules))
    }

    /// Each member of a struct or block, with its own `offset`, `align` and matrix order (GLSL
    /// 4.60, 4.4.5).
    pub fn members(&mut self, id: StructId, rules: Rules) -> Vec<Member> {
        let fields = &self.types[id].fields;
        let mut members = Vec::with_capacity(fields.len());
        let mut next = 0;
        for field in fields {
            let member_rules = rules.for_member(&field.layout);
            let extent = self.extent(field.ty, member_rules);
            let stated_align = field.layout.get(LayoutKey::Align).unwrap_or(rules.member_align);
            let least_offset = field.layout.get(LayoutKey::Offset).unwrap_or(next);
            let offset = round_up(least_offset, extent.align.max(stated_align));
            let member = Member { offset, extent, rules: member_rules };
            next = member.end();
            members.push(member);
        }
        members
    }

    /// The least size of the buffer behind a block. It reaches to the last byte, and in std140 on
    /// to a multiple of 16.
    pub fn block_size(&mut self, id: StructId, rules: Rules) -> u32 {
        rules.block_size(&self.members(id, rules))
    }

    fn struct_extent(&mut self, id: StructId, rules: Rules) -> Extent {
        if let Some(&extent) = self.extents.get_or_insert_default().get(&(id, rules)) {
            return extent;
        }
        let mut end = 0;
        let mut align = 1;
        for member in self.members(id, rules) {
            end = end.max(member.end());
            align = align.max(member.extent.align);
        }
        let extent = rules.aggregate(end, align);
        self.extents.get_or_insert_default().insert((id, rules), extent);
        extent
    }
}
