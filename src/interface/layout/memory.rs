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
    /// A block's `align`, which stands for that of each member. Otherwise 1.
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
        let packing = layout.choice(LayoutGroup::Packing).map_or(default, |key| match key {
            LayoutKey::Std430 => Packing::Std430,
            LayoutKey::Scalar => Packing::Scalar,
            _ => Packing::Std140,
        });
        Self {
            packing,
            row_major: layout.has(LayoutKey::RowMajor),
            member_align: layout.get(LayoutKey::Align).unwrap_or(1),
        }
    }

    /// The rules of a member that has the layout `own`.
    #[must_use]
    pub fn for_member(self, own: &Layout) -> Self {
        let row_major = own
            .choice(LayoutGroup::MatrixOrder)
            .map_or(self.row_major, |key| key == LayoutKey::RowMajor);
        Self { packing: self.packing, row_major, member_align: 1 }
    }

    /// The bytes from one column of `matrix` to the next, or from one row if it is stored by rows.
    pub fn matrix_stride(self, matrix: Type) -> u32 {
        self.stride(self.vector(matrix.resized(if self.row_major {
            matrix.columns()
        } else {
            matrix.rows()
        })))
    }

    /// Anything that is not numeric is a 64-bit address or handle.
    fn vector(self, ty: Type) -> Extent {
        let width = ty.scalar().map_or(8, |scalar| scalar.bits() / 8);
        let aligned_as =
            if self.packing == Packing::Scalar { 1 } else { ty.rows().next_power_of_two() };
        Extent { size: width * ty.rows(), align: width * aligned_as }
    }

    fn aggregate_align(self, align: u32) -> u32 {
        if self.packing == Packing::Std140 { align.max(16) } else { align }
    }

    fn stride(self, element: Extent) -> u32 {
        round_up(element.size, self.aggregate_align(element.align))
    }

    /// Scalar layout has no padding after the last element or member.
    fn pad(self, end: u32, align: u32) -> Extent {
        let align = self.aggregate_align(align);
        Extent {
            size: if self.packing == Packing::Scalar { end } else { round_up(end, align) },
            align,
        }
    }

    fn repeat(self, element: Extent, count: u32) -> Extent {
        let end = count.checked_sub(1).map_or(0, |last| {
            self.stride(element).saturating_mul(last).saturating_add(element.size)
        });
        self.pad(end, element.align)
    }
}

/// The room that a value takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// In bytes. An array without a size takes none.
    pub size: u32,
    /// Its base alignment.
    pub align: u32,
}

/// Where a member of a struct or block lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// From the start of the struct.
    pub offset: u32,
    /// The room that it takes.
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
        let innermost = self.types.innermost(ty);
        let element = match innermost.struct_id().filter(|_| innermost.is_struct()) {
            Some(id) => self.struct_extent(id, rules),
            None if innermost.is_matrix() => {
                let columns = innermost.columns();
                let rows = innermost.rows();
                let (count, size) = if rules.row_major { (rows, columns) } else { (columns, rows) };
                rules.repeat(rules.vector(innermost.resized(size)), count)
            }
            None => rules.vector(innermost),
        };
        // The order of the dimensions makes no difference to the size.
        self.types
            .dimensions(ty)
            .fold(element, |extent, length| rules.repeat(extent, length.get().unwrap_or(0)))
    }

    /// The bytes from one `element` of an array to the next.
    pub fn array_stride(&mut self, element: Type, rules: Rules) -> u32 {
        rules.stride(self.extent(element, rules))
    }

    /// Each member of a struct or block, with its own `offset`, `align` and matrix order (GLSL
    /// 4.60, 4.4.5).
    pub fn members(&mut self, id: StructId, rules: Rules) -> Vec<Member> {
        let mut next = 0;
        let fields = self.types[id].fields.iter();
        let members = fields.map(|field| {
            let inner = rules.for_member(&field.layout);
            let extent = self.extent(field.ty, inner);
            let align =
                extent.align.max(field.layout.get(LayoutKey::Align).unwrap_or(rules.member_align));
            let offset = round_up(field.layout.get(LayoutKey::Offset).unwrap_or(next), align);
            let member = Member { offset, extent, rules: inner };
            next = member.end();
            member
        });
        members.collect()
    }

    /// The least size of the buffer behind a block: up to its last byte, and in std140 on to a
    /// multiple of 16.
    pub fn block_size(&mut self, id: StructId, rules: Rules) -> u32 {
        round_up(
            self.members(id, rules).iter().map(Member::end).max().unwrap_or(0),
            rules.aggregate_align(1),
        )
    }

    fn struct_extent(&mut self, id: StructId, rules: Rules) -> Extent {
        if let Some(&extent) = self.extents.get(&(id, rules)) {
            return extent;
        }
        let members = self.members(id, rules);
        let end = members.iter().map(Member::end).max().unwrap_or(0);
        let extent =
            rules.pad(end, members.iter().map(|member| member.extent.align).max().unwrap_or(1));
        self.extents.insert((id, rules), extent);
        extent
    }
}
