//! The type that stores a value in a given layout.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Atomics;
use super::place::{Form, Lanes};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::{Extent, Layouts, Packing, Rules};
use crate::target::NativeLayout;
use crate::transforms::legalize::fresh_name;
use crate::tree::{
    Field, Layout, LayoutKey, Length, Namespace, Precision, Scalar, Shader, Struct, StructId,
    StructKind, Type, TypeKind, VariableId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Space {
    /// Arrays and structs are aligned to 16 bytes there.
    Uniform,
    /// It has no arrays.
    Pushed,
    Storage,
    /// Only the shader sees it, so any layout will do.
    Shared,
}

/// All that decides the stored type besides the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Memory {
    pub rules: Rules,
    pub space: Space,
    /// Whether atomic functions work on some part of the variable.
    pub has_atomics: bool,
    /// Whether the scalars here, outside structs, are atomic.
    pub is_atomic: bool,
    /// Whether vectors are stored as arrays, which need no alignment.
    pub has_loose_vectors: bool,
    /// The bytes up to which a block is padded.
    pub block_size: u32,
}

impl Memory {
    /// MSL has the same layout in every address space, and casts a pointer to make it atomic.
    pub fn in_metal(rules: Rules) -> Self {
        Self {
            rules,
            space: Space::Storage,
            has_atomics: false,
            is_atomic: false,
            has_loose_vectors: false,
            block_size: 0,
        }
    }
}

#[derive(Clone)]
struct Stored {
    ty: Type,
    form: Form,
    /// In the target.
    extent: Extent,
}

/// What each member of a struct states of its place.
type Sizes = Vec<Layout>;

/// Makes stored types. Each method gives `None` if the target has none for the layout.
pub(super) struct StoredTypes<'a> {
    atomics: &'a Atomics,
    native: NativeLayout,
    known: HashMap<(Type, Memory), Option<Stored>>,
    /// The structs that are stored as they are. A second layout with other sizes needs a copy.
    kept: HashMap<StructId, Sizes>,
}

impl<'a> StoredTypes<'a> {
    pub fn new(atomics: &'a Atomics, native: NativeLayout) -> Self {
        Self { atomics, native, known: HashMap::new(), kept: HashMap::new() }
    }

    /// Gives the variable `id` its stored type, and returns how to get at its parts.
    pub fn store_variable(
        &mut self,
        shader: &mut Shader,
        id: VariableId,
        memory: Memory,
    ) -> Option<Form> {
        let ty = shader[id].ty;
        // An array of blocks is no array in memory.
        let element = if memory.space == Space::Shared { ty } else { shader.types.innermost(ty) };
        if self.is_plainly_native(shader, element, memory) {
            return Some(Form::Plain);
        }
        let stored = self.stored_or_loose(shader, element, memory)?;
        if memory.is_atomic {
            shader[id].layout.set(LayoutKey::Atomic, 0);
        }
        if element == ty {
            shader[id].ty = stored.ty;
            return Some(stored.form);
        }
        shader[id].ty = shader.types.with_innermost(ty, stored.ty);
        Some(if stored.form.is_plain() { Form::Plain } else { Form::Array(Rc::new(stored.form)) })
    }

    /// A quick test for the usual case: `block` has only members that std140, std430 and the target
    /// all lay out alike.
    fn is_plainly_native(&self, shader: &Shader, block: Type, memory: Memory) -> bool {
        const FAR_FROM_OVERFLOW: u64 = 1 << 24;
        let is_native = |field: &Field| {
            let ty = match shader.types.as_array(field.ty) {
                Some((element, Length::Fixed(_)))
                    if element.rows() == 4 && memory.space != Space::Pushed =>
                {
                    element
                }
                _ => field.ty,
            };
            let has_native_shape = match ty.rows() {
                2 => !ty.is_matrix(),
                3 => ty.is_matrix() || self.native != NativeLayout::Metal,
                _ => true,
            };
            matches!(ty.scalar(), Some(Scalar::Float | Scalar::Int | Scalar::Uint))
                && has_native_shape
                && field.layout.is_empty()
        };
        [Packing::Std140, Packing::Std430].map(Rules::new).contains(&memory.rules)
            && !memory.has_atomics
            && memory.block_size == 0
            && shader.types.block(block).is_some()
            && shader.types.components(block) < FAR_FROM_OVERFLOW
            && shader.types.fields(block).iter().all(is_native)
    }

    /// Gives the blocks behind buffer references their layout. Returns those that need another type
    /// for it, each with a reference to that type and how to get at its parts.
    pub fn store_referents(
        &mut self,
        shader: &mut Shader,
    ) -> Result<HashMap<StructId, (Type, Form)>> {
        let mut changed = HashMap::new();
        for id in shader.types.struct_ids() {
            let Some(rules) = Rules::of_referent(shader, id) else { continue };
            let stored = self.stored_or_loose(shader, Type::of_struct(id), Memory::in_metal(rules));
            let Some(Stored { ty, form, .. }) = stored else {
                let message =
                    "chamfer does not yet write a buffer reference with this layout in MSL";
                return Err(Diagnostic::error(shader[id].span, message));
            };
            if let Some(copy) = ty.struct_id().filter(|&copy| copy != id) {
                changed.insert(id, (Type::reference_to(copy), form));
            }
        }
        Ok(changed)
    }

    /// The stored type of a whole block or variable.
    fn stored_or_loose(&mut self, shader: &mut Shader, ty: Type, memory: Memory) -> Option<Stored> {
        let may_be_loose =
            memory.rules.packing == Packing::Scalar && memory.space == Space::Storage;
        match self.stored(shader, ty, memory) {
            None if may_be_loose => {
                self.stored(shader, ty, Memory { has_loose_vectors: true, ..memory })
            }
            stored => stored,
        }
    }

    fn stored(&mut self, shader: &mut Shader, ty: Type, memory: Memory) -> Option<Stored> {
        if ty.is_matrix() {
            return stored_matrix(shader, ty, memory);
        } else if ty.is_numeric() {
            return stored_vector(shader, ty, ty.rows(), memory);
        } else if let Some(stored) = self.known.get(&(ty, memory)) {
            return stored.clone();
        }
        let stored = match shader.types.kind(ty) {
            TypeKind::Array(element, length) => self.stored_array(shader, element, length, memory),
            TypeKind::Struct(id) => self.stored_struct(shader, id, memory),
            // The writer rejects it.
            _ => Some(Stored { ty, form: Form::Plain, extent: Extent { size: 8, align: 8 } }),
        };
        self.known.insert((ty, memory), stored.clone());
        stored
    }

    fn stored_array(
        &mut self,
        shader: &mut Shader,
        element: Type,
        length: Length,
        memory: Memory,
    ) -> Option<Stored> {
        let stride = Layouts::new(&shader.types).array_stride(element, memory.rules);
        let stored = if element.is_scalar() || element.is_vector() {
            stored_vector(shader, element, lanes_in(element, stride, memory), memory)?
        } else if element.is_reference() && stride == 16 {
            stored_vector(shader, Type::UVEC2, 4, Memory { has_loose_vectors: false, ..memory })?
        } else {
            self.stored(shader, element, memory)?
        };
        let is_misaligned = memory.space == Space::Uniform && !stride.is_multiple_of(16);
        if memory.space != Space::Shared && (stride_of(stored.extent) != stride || is_misaligned) {
            return None;
        }
        let extent = array_extent(stored.extent, length.get().unwrap_or(0));
        if memory.space == Space::Pushed {
            let ty = struct_of_elements(shader, stored.ty, length.get()?)?;
            return Some(Stored { ty, form: Form::Members(Rc::new(stored.form)), extent });
        }
        let ty = shader.types.array(stored.ty, length);
        let form =
            if stored.form.is_plain() { Form::Plain } else { Form::Array(Rc::new(stored.form)) };
        Some(Stored { ty, form, extent })
    }

    fn stored_struct(
        &mut self,
        shader: &mut Shader,
        id: StructId,
        memory: Memory,
    ) -> Option<Stored> {
        let mut layouts = Layouts::new(&shader.types);
        let placed = layouts.members(id, memory.rules);
        let is_block = matches!(shader[id].kind, StructKind::Block | StructKind::Referent(..));
        let size = match is_block {
            true => memory.block_size,
            false => layouts.array_stride(Type::of_struct(id), memory.rules),
        };
        // Vulkan takes explicit offsets in any order.
        let mut order: Vec<usize> = (0..placed.len()).collect();
        order.sort_by_key(|&position| placed[position].offset);

        let mut members = Members::new(memory.space);
        let mut forms = vec![(0, Form::Plain); placed.len()];
        for (rank, &position) in order.iter().enumerate() {
            let is_atomic =
                memory.has_atomics && self.atomics.members.contains(&(id, position as u32));
            let inner =
                Memory { rules: placed[position].rules, is_atomic, block_size: 0, ..memory };
            let mut stored = self.stored(shader, shader[id].fields[position].ty, inner)?;
            let offset = placed[position].offset;
            let end = order
                .get(rank + 1)
                .map(|&next| placed[next].offset)
                .or((!is_block).then_some(size));
            let is_packed =
                self.native == NativeLayout::Metal && pack_vector(&mut stored, offset, end);
            members.skip_to(shader, offset, stored.extent.align)?;
            forms[position] = (members.fields.len() as u32, stored.form.clone());
            let mut field =
                Field { layout: Layout::default(), ..shader[id].fields[position].clone() };
            if is_atomic {
                field.layout.set(LayoutKey::Atomic, 0);
            }
            if is_packed {
                field.layout.set(LayoutKey::Packed, 0);
            }
            // The length follows from the size of the buffer and from this.
            if matches!(shader.types.as_array(field.ty), Some((_, Length::Unsized))) {
                field.layout.set(LayoutKey::Offset, offset);
            }
            members.push(Field { ty: stored.ty, ..field }, stored.extent)?;
        }
        let extent = members.finish(size, is_block)?;

        let is_plain = members.fields.len() == forms.len()
            && forms.iter().zip(0..).all(|((at, form), own)| *at == own && form.is_plain());
        let sizes: Sizes = members.fields.iter().map(|it| it.layout.clone()).collect();
        if is_plain && self.keep(shader, id, sizes) {
            return Some(Stored { ty: Type::of_struct(id), form: Form::Plain, extent });
        }
        let mut copy = Struct { fields: members.fields, ..shader[id].clone() };
        // Only the original of a plain block goes out of use.
        if !matches!(copy.kind, StructKind::Block) {
            copy.name = fresh_name(shader, &format!("{}_stored", &shader[copy.name]));
        }
        if !is_block {
            copy.kind = StructKind::Global;
        }
        let ty = Type::of_struct(shader.types.add_struct(copy));
        Some(Stored { ty, form: Form::Struct(forms.into()), extent })
    }

    /// Gives the members of `id` these `sizes`, unless it has others. A local ignores them.
    fn keep(&mut self, shader: &mut Shader, id: StructId, sizes: Sizes) -> bool {
        if let Some(earlier) = self.kept.get(&id) {
            return *earlier == sizes;
        }
        if sizes.iter().any(|size| !size.is_empty()) {
            shader.types.edit_struct(id, |definition| {
                for (field, size) in definition.fields.iter_mut().zip(&sizes) {
                    field.layout.merge(size);
                }
            });
        }
        self.kept.insert(id, sizes);
        true
    }
}

/// The members of a stored struct so far.
struct Members {
    space: Space,
    fields: Vec<Field>,
    /// Where the last member starts.
    last: u32,
    /// Where it ends.
    end: u32,
    /// The least offset for the next member.
    free: u32,
    align: u32,
}

impl Members {
    fn new(space: Space) -> Self {
        Self { space, fields: Vec::new(), last: 0, end: 0, free: 0, align: 1 }
    }

    /// Makes the next member, which has the alignment `align`, start at `offset`.
    fn skip_to(&mut self, shader: &mut Shader, offset: u32, align: u32) -> Option<()> {
        let natural = self.end.checked_next_multiple_of(align)?;
        if self.space == Space::Shared {
            self.end = natural;
            return Some(());
        }
        if offset < self.free || !offset.is_multiple_of(align) {
            return None;
        }
        if self.fields.is_empty() && offset > 0 {
            let padding = Field::new(fresh_name(shader, "padding"), Type::UINT, Precision::None);
            self.push(padding, Extent { size: 4, align: 4 }).filter(|()| offset >= 4)?;
            return self.skip_to(shader, offset, align);
        }
        if natural != offset {
            self.pad_to(offset)?;
        }
        self.end = offset;
        Some(())
    }

    /// Makes the last member reach to `offset`. WGSL states its size, and MSL the padding after it.
    fn pad_to(&mut self, offset: u32) -> Option<()> {
        let layout = &mut self.fields.last_mut()?.layout;
        layout.set(LayoutKey::Size, offset - self.last);
        layout.set(LayoutKey::Padding, offset - self.end);
        Some(())
    }

    fn push(&mut self, field: Field, extent: Extent) -> Option<()> {
        let has_own_rows = self.space == Space::Uniform && !field.ty.is_numeric();
        if has_own_rows && !self.end.is_multiple_of(16) {
            return None;
        }
        self.last = self.end;
        self.end = self.end.checked_add(extent.size)?;
        self.free = if has_own_rows { self.end.checked_next_multiple_of(16)? } else { self.end };
        self.align = self.align.max(extent.align);
        self.fields.push(field);
        Some(())
    }

    /// Pads the struct to `size`. Only a block may be larger.
    fn finish(&mut self, size: u32, is_block: bool) -> Option<Extent> {
        let mut extent =
            Extent { size: self.end.checked_next_multiple_of(self.align)?, align: self.align };
        if self.space == Space::Shared {
            return Some(extent);
        }
        if extent.size < size {
            self.pad_to(size)?;
            extent.size = size.next_multiple_of(self.align);
        }
        (is_block || extent.size == size).then_some(extent)
    }
}

/// In MSL a vector of three has the size of one of four, unless it is packed. Returns whether the
/// member `stored` at `offset` must be, to stop at `end`.
fn pack_vector(stored: &mut Stored, offset: u32, end: Option<u32>) -> bool {
    let Extent { size, align } = stored.extent;
    if !stored.ty.is_vector() || stored.ty.rows() != 3 {
        return false;
    }
    if offset.is_multiple_of(align) && end.is_none_or(|end| end >= offset.saturating_add(align)) {
        stored.extent.size = align;
        return false;
    }
    stored.extent.align = size / 3;
    stored.form = Form::Vector(Lanes { count: 3, is_array: false });
    true
}

fn scalar_bytes(ty: Type) -> u32 {
    ty.scalar().map_or(4, |scalar| scalar.bits().div_ceil(8))
}

fn stride_of(element: Extent) -> u32 {
    element.size.checked_next_multiple_of(element.align).unwrap_or(u32::MAX)
}

fn array_extent(element: Extent, length: u32) -> Extent {
    Extent { size: stride_of(element).saturating_mul(length), align: element.align }
}

/// The components that `vector` must have for the next to follow `stride` bytes on.
fn lanes_in(vector: Type, stride: u32, memory: Memory) -> u32 {
    let room = stride / scalar_bytes(vector);
    let is_array = memory.is_atomic || memory.has_loose_vectors;
    if is_array || room > vector.rows().next_power_of_two() { room } else { vector.rows() }
}

/// Stores the scalar or vector `ty` in `count` components.
fn stored_vector(shader: &mut Shader, ty: Type, count: u32, memory: Memory) -> Option<Stored> {
    let keeps_bool = memory.space == Space::Shared;
    let scalar = ty.scalar().filter(|&it| it != Scalar::Bool || keeps_bool).unwrap_or(Scalar::Uint);
    let width = scalar_bytes(ty);
    let is_array = count > 1 && (memory.is_atomic || memory.has_loose_vectors);
    let (stored, align) = match is_array {
        true => (shader.types.array(Type::of(scalar), Length::Fixed(count)), width),
        false if count > 4 => return None,
        false => (Type::vector(scalar, count), count.next_power_of_two() * width),
    };
    let is_plain = stored == ty && !memory.is_atomic;
    let form = if is_plain { Form::Plain } else { Form::Vector(Lanes { count, is_array }) };
    Some(Stored { ty: stored, form, extent: Extent { size: count * width, align } })
}

fn stored_matrix(shader: &mut Shader, ty: Type, memory: Memory) -> Option<Stored> {
    let by_rows = memory.rules.row_major;
    let (count, length) =
        if by_rows { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
    let stride = memory.rules.matrix_stride(ty);
    let line = ty.resized(length);
    let line = stored_vector(shader, line, lanes_in(line, stride, memory), memory)?;
    if stride_of(line.extent) != stride {
        return None;
    }
    let stored = match line.ty.scalar() {
        Some(scalar) => Type::matrix(scalar, count, line.ty.rows()),
        None => shader.types.array(line.ty, Length::Fixed(count)),
    };
    let form = match (by_rows, line.form) {
        (false, Form::Plain) => Form::Plain,
        (false, column) => Form::Array(Rc::new(column)),
        (true, row) => Form::Rows(Rc::new(row)),
    };
    Some(Stored { ty: stored, form, extent: array_extent(line.extent, count) })
}

fn struct_of_elements(shader: &mut Shader, element: Type, count: u32) -> Option<Type> {
    const MOST_ELEMENTS: u32 = 1024;
    if count > MOST_ELEMENTS {
        return None;
    }
    let mut fields = Vec::new();
    for position in 0..count {
        let name = shader.names.intern(&format!("element_{position}"));
        fields.push(Field::new(name, element, Precision::None));
    }
    let definition = Struct {
        name: fresh_name(shader, "Elements"),
        namespace: Namespace::User,
        kind: StructKind::Global,
        fields,
        span: Span::NONE,
    };
    Some(Type::of_struct(shader.types.add_struct(definition)))
}
