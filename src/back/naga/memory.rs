//! The types that put a block's bytes where GLSL has them.
//!
//! WGSL has one layout, and naga's writers state no offsets or strides. So what lies otherwise is
//! declared as something else, and a [`Form`] says how to get at it:
//!
//! | GLSL | Stored as |
//! |---|---|
//! | `bool` | `u32` |
//! | std140 `float[3]`, `mat2` | `array<vec4<f32>, 3>`, `mat2x4<f32>` |
//! | `row_major mat2x3` | its transpose |
//! | a gap | padding members |
//! | the target of an atomic function | `atomic<u32>`, and a vector as an array of them |
//! | a vector in scalar layout | an array of scalars |
//! | an array among push constants | a struct of its elements |

use naga::{Handle, StructMember, TypeInner};

use super::builder::Builder;
use super::place::Index;
use crate::interface::{Layouts, Packing, Rules};
use crate::tree::{Length, Scalar, StructId, StructKind, Type, TypeKind};

/// How a scalar or a vector is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lanes {
    /// The components that are there, of which the first count.
    pub count: u32,
    /// Whether they form an array.
    pub is_array: bool,
}

/// How a stored type differs from that of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// In nothing, at any depth.
    Plain,
    Vector(Lanes),
    /// A matrix as its columns, or as its rows.
    Matrix {
        line: Lanes,
        by_rows: bool,
    },
    /// This column of a matrix that is stored by rows.
    Column(Index),
    /// An array, by where its element is among the builder's parts. An unrolled one takes only
    /// constant indices.
    Array {
        element: u32,
        is_unrolled: bool,
    },
    /// A struct, by where its members start among the builder's parts.
    Struct {
        first: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Stored {
    pub ty: Handle<naga::Type>,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Uniform,
    Immediate,
    Writable,
    /// Part of a variable that atomic functions work on.
    Atomic,
}

/// All that decides the stored type besides the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Memory {
    pub rules: Rules,
    pub space: Space,
    /// Whether the scalars here, outside structs, are atomic.
    pub is_atomic: bool,
    /// The bytes up to which a block is padded.
    pub block_size: u32,
}

impl Builder<'_> {
    pub(super) fn stored(&mut self, ty: Type, memory: Memory, layouts: &mut Layouts<'_>) -> Stored {
        if ty.is_matrix() {
            return self.stored_matrix(ty, memory);
        } else if ty.is_numeric() {
            return self.stored_vector(ty, ty.rows(), memory);
        } else if let Some(&stored) = self.stored_types.get(&(ty, memory)) {
            return stored;
        }
        let stored = match self.shader.types.kind(ty) {
            TypeKind::Array(element, length) => self.stored_array(element, length, memory, layouts),
            TypeKind::Struct(id) => self.stored_struct(id, memory, layouts),
            _ => Stored { ty: self.ty(ty), form: Form::Plain },
        };
        self.stored_types.insert((ty, memory), stored);
        stored
    }

    fn stored_vector(&mut self, ty: Type, count: u32, memory: Memory) -> Stored {
        let scalar = ty.scalar().filter(|&scalar| scalar != Scalar::Bool).unwrap_or(Scalar::Uint);
        let lanes = lanes(count, memory);
        let stored = if lanes.is_array || memory.is_atomic {
            let scalar = self.scalar(scalar);
            let lane = self.intern(
                None,
                if memory.is_atomic {
                    TypeInner::Atomic(scalar)
                } else {
                    TypeInner::Scalar(scalar)
                },
            );
            if lanes.is_array { self.array_type(lane, Length::Fixed(count)) } else { lane }
        } else if count > 4 {
            self.refuse("std140 arrays of 16-bit scalars");
            self.ty(ty)
        } else {
            self.ty(Type::vector(scalar, count))
        };
        let is_plain = count == ty.rows() && !ty.is_bool() && !lanes.is_array && !memory.is_atomic;
        Stored { ty: stored, form: if is_plain { Form::Plain } else { Form::Vector(lanes) } }
    }

    fn stored_matrix(&mut self, ty: Type, memory: Memory) -> Stored {
        let by_rows = memory.rules.row_major;
        let (lines, length) =
            if by_rows { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
        let scalar = ty.scalar().unwrap_or(Scalar::Float);
        let stride = memory.rules.matrix_stride(ty);
        let line = lanes(lanes_in(ty.resized(length), stride), memory);
        let stored = if line.is_array {
            let line = self.stored_vector(ty.resized(length), line.count, memory).ty;
            self.array_type(line, Length::Fixed(lines))
        } else {
            let stored = Type::matrix(scalar, lines, line.count.min(4));
            if stored.rows().next_power_of_two() * scalar.bits() / 8 != stride {
                self.refuse("matrices in this layout");
            }
            self.ty(stored)
        };
        let is_plain = !by_rows && !line.is_array && line.count == length;
        Stored {
            ty: stored,
            form: if is_plain { Form::Plain } else { Form::Matrix { line, by_rows } },
        }
    }

    fn stored_array(
        &mut self,
        element: Type,
        length: Length,
        memory: Memory,
        layouts: &mut Layouts<'_>,
    ) -> Stored {
        let stride = layouts.array_stride(element, memory.rules);
        let stored = match element.is_numeric() && !element.is_matrix() {
            true if memory.is_atomic => {
                self.stored_vector(element, stride / scalar_bytes(element), memory)
            }
            true => self.stored_vector(element, lanes_in(element, stride), memory),
            false => self.stored(element, memory, layouts),
        };
        let (size, align) = self.measure(stored.ty);
        if size.next_multiple_of(align) != stride
            || memory.space == Space::Uniform && !stride.is_multiple_of(16)
        {
            self.refuse(&format!(
                "arrays of `{}` with a stride of {stride} here",
                self.shader.type_name(element)
            ));
        }
        let is_unrolled = memory.space == Space::Immediate;
        let ty = if is_unrolled {
            const MOST_ELEMENTS: u32 = 1024;
            let count = length.get().filter(|&count| count <= MOST_ELEMENTS).unwrap_or_else(|| {
                self.refuse("room for so many push constants");
                1
            });
            self.struct_type(
                Some("Elements".to_owned()),
                vec![member("element", stored.ty); count as usize],
            )
        } else {
            self.array_type(stored.ty, length)
        };
        if stored.form == Form::Plain && !is_unrolled {
            return Stored { ty, form: Form::Plain };
        }
        self.parts.push((0, stored.form));
        Stored { ty, form: Form::Array { element: self.parts.len() as u32 - 1, is_unrolled } }
    }

    fn stored_struct(&mut self, id: StructId, memory: Memory, layouts: &mut Layouts<'_>) -> Stored {
        let definition = &self.shader[id];
        let placed = layouts.members(id, memory.rules);
        // Vulkan takes explicit offsets in any order.
        let mut order: Vec<usize> = (0..placed.len()).collect();
        order.sort_by_key(|&position| placed[position].offset);
        let mut parts = vec![(0, Form::Plain); placed.len()];
        let mut members = Vec::with_capacity(placed.len());
        let mut end = 0;
        for position in order {
            let field = &definition.fields[position];
            let offset = placed[position].offset;
            let is_atomic = memory.space == Space::Atomic
                && self.survey.atomic_fields.contains(&(id, position as u32));
            self.at(field.span, |this| {
                let stored = this.stored(
                    field.ty,
                    Memory { rules: placed[position].rules, is_atomic, ..memory },
                    layouts,
                );
                let (size, align) = this.measure(stored.ty);
                if u32::next_multiple_of(end, align) < offset {
                    end = this.pad(&mut members, end, offset, memory.space);
                }
                let needs_row = memory.space == Space::Uniform && !field.ty.is_numeric();
                if end.next_multiple_of(align) != offset || needs_row && !offset.is_multiple_of(16)
                {
                    this.refuse(&format!(
                        "way to put a `{}` at offset {offset}",
                        this.shader.type_name(field.ty)
                    ));
                }
                parts[position] = (members.len() as u32, stored.form);
                let name = this.name(field.name, definition.namespace);
                members.push(StructMember { name, ty: stored.ty, binding: None, offset });
                end = offset.saturating_add(size).min(naga::valid::MAX_TYPE_SIZE);
            });
        }
        let is_block = definition.kind == StructKind::Block;
        let size = if is_block {
            memory.block_size
        } else {
            layouts.array_stride(Type::of_struct(id), memory.rules)
        };
        if end < size
            && end
                .next_multiple_of(members.iter().map(|it| self.measure(it.ty).1).max().unwrap_or(1))
                < size
        {
            self.pad(&mut members, end, size, memory.space);
        }
        let is_plain = members.len() == parts.len()
            && parts.iter().zip(0..).all(|(&it, at)| it == (at, Form::Plain));
        let form =
            if is_plain { Form::Plain } else { Form::Struct { first: self.parts.len() as u32 } };
        self.parts.extend(if is_plain { &[] } else { &parts[..] });
        Stored { ty: self.struct_type(self.struct_name(id), members), form }
    }

    /// Fills the bytes from `start` to `end` as far as whole words do. Returns where they end.
    fn pad(&mut self, members: &mut Vec<StructMember>, start: u32, end: u32, space: Space) -> u32 {
        const LARGEST_IMMEDIATE: u32 = 4096;
        let mut at = start.next_multiple_of(4);
        while end.saturating_sub(at) >= 4 {
            let rows = if at.is_multiple_of(16) { (end - at) / 16 } else { 0 };
            let (ty, size) = match rows {
                0 => (self.ty(Type::UINT), 4),
                _ if rows == 1 || space == Space::Immediate && end <= LARGEST_IMMEDIATE => {
                    (self.ty(Type::UVEC4), 16)
                }
                _ => {
                    let row = self.ty(Type::UVEC4);
                    (self.array_type(row, Length::Fixed(rows)), 16 * rows)
                }
            };
            members.push(member("padding", ty));
            at += size;
        }
        at.min(naga::valid::MAX_TYPE_SIZE)
    }
}

fn member(name: &str, ty: Handle<naga::Type>) -> StructMember {
    StructMember { name: Some(name.to_owned()), ty, binding: None, offset: 0 }
}

fn lanes(count: u32, memory: Memory) -> Lanes {
    let is_tight = memory.rules.packing == Packing::Scalar
        && matches!(memory.space, Space::Writable | Space::Atomic);
    Lanes { count, is_array: count > 1 && (memory.is_atomic || is_tight) }
}

fn scalar_bytes(ty: Type) -> u32 {
    ty.scalar().map_or(4, |scalar| scalar.bits() / 8)
}

/// The components that a vector must have for the next to follow `stride` bytes on.
fn lanes_in(vector: Type, stride: u32) -> u32 {
    let room = stride / scalar_bytes(vector);
    if room > vector.rows().next_power_of_two() { room } else { vector.rows() }
}
