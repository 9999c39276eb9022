//! Blocks as views of one array of 32-bit words, which can stand for any layout.
//!
//! With `buffer B { float f[]; };`, `f[i]` becomes `uintBitsToFloat(b.words[uint(i)])`. A uniform
//! buffer has four words in each element.

use std::rc::Rc;

use hashbrown::HashMap;

use super::access::converted;
use super::place::{Form, Index, Place, Root};
use crate::diagnostic::{Diagnostic, Result};
use crate::interface::{Layouts, Rules};
use crate::transforms::legalize::fresh_name;
use crate::tree::{
    BinaryOp, Builtin, Field, LayoutKey, Length, NodeId, Op, Precision, Qualifiers, Scalar, Shader,
    Storage, Struct, StructId, Subtree, Type, Value, Variable, VariableId,
};
use crate::tree_util::{
    assign, call_builtin, declare_global, deep_copy, evaluate_once, expression, field, swizzle,
};

/// Where the parts of a value lie, in bytes from its start.
enum Shape {
    Scalar,
    /// An array, a matrix or a vector.
    Sequence {
        stride: u32,
        element: Rc<Shape>,
    },
    Struct(Vec<(u32, Rc<Shape>)>),
}

/// Where a value lies in the words.
#[derive(Clone)]
pub(super) struct Address {
    shape: Rc<Shape>,
    /// In bytes.
    offset: u32,
    /// Each computed index, with the bytes that it counts in.
    terms: Vec<(NodeId, u32)>,
    /// The types that the target loads by the offset of their bytes, if it does.
    views: Rc<[Type]>,
}

/// Declares the words for `blocks`, which share a binding, and returns the place of each.
pub(super) fn view_as_words(
    shader: &mut Shader,
    blocks: &[VariableId],
    has_atomics: bool,
) -> Result<Vec<(VariableId, Place)>> {
    let Survey { roots, size, leaves } = survey(shader, blocks);
    let has_narrow_scalars = leaves.iter().any(|ty| ty.scalar().is_some_and(|it| it.bits() < 32));
    let variable = merged(shader, blocks);
    // Another invocation may own the rest of a word.
    let is_atomic = has_atomics || has_narrow_scalars && !variable.is_read_only();
    let ty = match variable.storage {
        Storage::Uniform => {
            shader.types.array(Type::UVEC4, Length::Fixed(size.div_ceil(16).max(1)))
        }
        _ => shader.types.array(Type::UINT, Length::Unsized),
    };
    let mut words = Field::new(shader.names.intern("words"), ty, shader.highest_precision(ty));
    if is_atomic {
        words.layout.set(LayoutKey::Atomic, 0);
    }
    let words = declare_views(shader, variable, vec![words])?;
    Ok(places(shader, roots, words, Rc::new([])))
}

/// The same, for a target that loads a scalar or a vector of any type by the offset of its bytes.
///
/// The new block has an array for each such type. They all start at 0, and an index counts bytes.
pub(super) fn view_as_bytes(
    shader: &mut Shader,
    blocks: &[VariableId],
) -> Result<Vec<(VariableId, Place)>> {
    let Survey { roots, leaves, .. } = survey(shader, blocks);
    let mut views = Vec::new();
    for &leaf in &leaves {
        let name = shader.names.intern(&format!("as_{}", shader.type_name(leaf)));
        let ty = shader.types.array(leaf, Length::Unsized);
        views.push(Field::new(name, ty, shader.highest_precision(ty)));
    }
    let bytes = declare_views(shader, merged(shader, blocks), views)?;
    Ok(places(shader, roots, bytes, leaves.into()))
}

/// What lies in some blocks.
struct Survey {
    roots: Vec<(VariableId, Rc<Shape>)>,
    /// That of the largest.
    size: u32,
    /// `uint`, and the other types in which scalars and vectors are stored.
    leaves: Vec<Type>,
}

fn survey(shader: &Shader, blocks: &[VariableId]) -> Survey {
    let layouts = Layouts::new(&shader.types);
    let mut shapes = Shapes { layouts, known: HashMap::new(), leaves: vec![Type::UINT] };
    let mut size = 0;
    let mut roots = Vec::new();
    for &id in blocks {
        let ty = shader.types.innermost(shader[id].ty);
        let rules = Rules::of_block(shader, id);
        size = size.max(shapes.layouts.extent(ty, rules).size);
        roots.push((id, shapes.of(shader, ty, rules)));
    }
    Survey { roots, size, leaves: shapes.leaves }
}

fn as_stored(ty: Type) -> Type {
    if ty.is_bool() { ty.with_scalar(Scalar::Uint) } else { ty }
}

/// The variable that stands for all of `blocks`, but for its type.
fn merged(shader: &Shader, blocks: &[VariableId]) -> Variable {
    let mut variable = shader[blocks[0]].clone();
    if blocks.iter().any(|&id| !shader[id].qualifiers.contains(Qualifiers::READONLY)) {
        variable.qualifiers -= Qualifiers::READONLY;
    }
    variable.qualifiers -= Qualifiers::WRITEONLY;
    for &id in blocks {
        let members = shader.types.fields(shader.types.innermost(shader[id].ty));
        let all = members.iter().fold(shader[id].qualifiers, |all, it| all | it.qualifiers);
        variable.qualifiers |= all & (Qualifiers::COHERENT | Qualifiers::VOLATILE);
    }
    variable
}

fn places(
    shader: &Shader,
    roots: Vec<(VariableId, Rc<Shape>)>,
    words: VariableId,
    views: Rc<[Type]>,
) -> Vec<(VariableId, Place)> {
    let mut places = Vec::new();
    for (id, shape) in roots {
        let mut form =
            Form::Words(Address { shape, offset: 0, terms: Vec::new(), views: views.clone() });
        if shader[id].ty.is_array() {
            form = Form::Array(Rc::new(form));
        }
        places.push((id, Place::new(words, shader[id].ty, form)));
    }
    places
}

fn declare_views(
    shader: &mut Shader,
    mut variable: Variable,
    fields: Vec<Field>,
) -> Result<VariableId> {
    let Some(block) = shader.types.block(variable.ty) else {
        return Err(Diagnostic::error(variable.span, "this cannot be stored as words"));
    };
    let name = fresh_name(shader, &format!("{}_words", &shader[shader[block].name]));
    let block = shader.types.add_struct(Struct { name, fields, ..shader[block].clone() });
    variable.ty = shader.types.with_innermost(variable.ty, Type::of_struct(block));
    variable.precision = Precision::None;
    declare_global(shader, variable, None)
}

struct Shapes<'a> {
    layouts: Layouts<'a>,
    known: HashMap<(StructId, Rules), Rc<Shape>>,
    leaves: Vec<Type>,
}

impl Shapes<'_> {
    fn of(&mut self, shader: &Shader, ty: Type, rules: Rules) -> Rc<Shape> {
        let sequence =
            |stride: u32, element: Rc<Shape>| Rc::new(Shape::Sequence { stride, element });
        if let Some((element, _)) = shader.types.as_array(ty) {
            let stride = self.layouts.array_stride(element, rules);
            return sequence(stride, self.of(shader, element, rules));
        }
        if let Some(id) = ty.struct_id().filter(|_| ty.is_struct()) {
            if let Some(shape) = self.known.get(&(id, rules)) {
                return shape.clone();
            }
            let mut members = Vec::new();
            for (member, field) in self.layouts.members(id, rules).iter().zip(&shader[id].fields) {
                members.push((member.offset, self.of(shader, field.ty, member.rules)));
            }
            return self
                .known
                .entry((id, rules))
                .or_insert(Rc::new(Shape::Struct(members)))
                .clone();
        }
        let width = ty.scalar().map_or(8, |scalar| scalar.bits().div_ceil(8));
        for leaf in [ty.resized(ty.rows()), ty.resized(1)].map(as_stored) {
            if !self.leaves.contains(&leaf) {
                self.leaves.push(leaf);
            }
        }
        let scalar = Rc::new(Shape::Scalar);
        match (ty.is_matrix(), rules.row_major) {
            (true, true) => sequence(width, sequence(rules.matrix_stride(ty), scalar)),
            (true, false) => sequence(rules.matrix_stride(ty), sequence(width, scalar)),
            _ if ty.is_vector() => sequence(width, scalar),
            _ => scalar,
        }
    }
}

fn uint(shader: &mut Shader, value: u32) -> Subtree {
    shader.literal(Type::UINT, &[Value::Uint(value.into())])
}

fn apply(shader: &mut Shader, left: Subtree, op: BinaryOp, right: u32) -> Result<Subtree> {
    let right = uint(shader, right);
    shader.build(Op::Binary(op), [left, right])
}

impl Address {
    pub fn part(mut self, index: Index) -> Self {
        let (offset, shape) = match (&*self.shape, index) {
            (Shape::Struct(members), Index::Fixed(position)) => members[position as usize].clone(),
            (Shape::Sequence { stride, element }, Index::Fixed(position)) => {
                (stride.saturating_mul(position), element.clone())
            }
            (Shape::Sequence { stride, element }, Index::Computed(node)) => {
                self.terms.push((node, *stride));
                (0, element.clone())
            }
            _ => return self,
        };
        Self { shape, offset: self.offset.saturating_add(offset), ..self }
    }

    /// The member of the block through which the target loads this `ty` at once, if it can.
    pub fn view_of(&self, ty: Type) -> Option<usize> {
        let is_contiguous = match *self.shape {
            Shape::Sequence { stride, .. } => ty.scalar().is_some_and(|it| it.bits() == 8 * stride),
            _ => true,
        };
        self.views.iter().position(|&view| view == as_stored(ty)).filter(|_| is_contiguous)
    }

    /// The element of that member.
    pub fn in_view(&self, shader: &mut Shader, place: &Place, view: usize) -> Result<Subtree> {
        let block = place.path(shader)?;
        let operands = [field(shader, block, view)?, self.position(shader, 1, 0)?];
        shader.build(Op::Index, operands)
    }

    /// Whether each computed index counts in whole `unit`s of bytes.
    fn counts_in(&self, unit: u32) -> bool {
        self.terms.iter().all(|(_, stride)| stride.is_multiple_of(unit))
    }

    /// How many whole `unit`s of bytes lie before the byte `extra` of the value.
    fn position(&self, shader: &mut Shader, unit: u32, extra: u32) -> Result<Subtree> {
        if !self.counts_in(unit) {
            let bytes = self.position(shader, 1, extra)?;
            return apply(shader, bytes, BinaryOp::Divide, unit);
        }
        let mut sum = None;
        for &(node, stride) in &self.terms {
            let index = deep_copy(shader, node);
            let mut term = converted(shader, index, Type::UINT)?;
            if stride != unit {
                term = apply(shader, term, BinaryOp::Multiply, stride / unit)?;
            }
            sum = Some(match sum {
                Some(sum) => shader.build(Op::Binary(BinaryOp::Add), [sum, term])?,
                None => term,
            });
        }
        match (sum, self.offset.saturating_add(extra) / unit) {
            (Some(sum), 0) => Ok(sum),
            (Some(sum), fixed) => apply(shader, sum, BinaryOp::Add, fixed),
            (None, fixed) => Ok(uint(shader, fixed)),
        }
    }

    /// The word that holds the byte `extra` of the value at `place`.
    pub fn word(&self, shader: &mut Shader, place: &Place, extra: u32) -> Result<Subtree> {
        let block = place.path(shader)?;
        let words = field(shader, block, 0)?;
        if !matches!(place.root, Root::Variable(id) if shader[id].storage == Storage::Uniform) {
            let index = self.position(shader, 4, extra)?;
            return shader.build(Op::Index, [words, index]);
        }
        let row = self.position(shader, 16, extra)?;
        let row = shader.build(Op::Index, [words, row])?;
        if self.counts_in(16) {
            return swizzle(shader, row, &[(self.offset.saturating_add(extra) / 4 % 4) as u8]);
        }
        let word = self.position(shader, 4, extra)?;
        let lane = apply(shader, word, BinaryOp::Remainder, 4)?;
        shader.build(Op::Index, [row, lane])
    }

    /// The bits of its word that lie below a scalar of fewer than 32.
    fn shift(&self, shader: &mut Shader) -> Result<Subtree> {
        if self.counts_in(4) {
            return Ok(uint(shader, self.offset % 4 * 8));
        }
        let bytes = self.position(shader, 1, 0)?;
        let in_word = apply(shader, bytes, BinaryOp::Remainder, 4)?;
        apply(shader, in_word, BinaryOp::Multiply, 8)
    }

    /// The length of the unsized array at `place`.
    pub fn length(&self, shader: &mut Shader, place: &Place) -> Result<Subtree> {
        let Shape::Sequence { stride, .. } = *self.shape else { unreachable!("it is an array") };
        let block = place.path(shader)?;
        let words = field(shader, block, 0)?;
        let count = shader.build(Op::Length, [words])?;
        let offset = self.offset;
        expression!(shader, "int((uint($count) * 4u - $offset) / $stride)", count, offset, stride)
    }

    /// Loads the scalar at `place`.
    pub fn load(&self, shader: &mut Shader, place: &Place) -> Result<Subtree> {
        let scalar = place.ty.scalar().unwrap_or(Scalar::Uint);
        let mut bits = self.word(shader, place, 0)?;
        if scalar.bits() == 64 {
            let high = self.word(shader, place, 4)?;
            bits = shader.construct(Type::UVEC2, [bits, high])?;
        } else if scalar.bits() < 32 && !(self.counts_in(4) && self.offset.is_multiple_of(4)) {
            let shift = self.shift(shader)?;
            bits = shader.build(Op::Binary(BinaryOp::ShiftRight), [bits, shift])?;
        }
        let value = match scalar {
            Scalar::Float => call_builtin(shader, Builtin::UintBitsToFloat, [bits])?,
            Scalar::Double => call_builtin(shader, Builtin::PackDouble2x32, [bits])?,
            Scalar::Int64 | Scalar::Uint64 => call_builtin(shader, Builtin::PackUint2x32, [bits])?,
            Scalar::Float16 => {
                let pair = call_builtin(shader, Builtin::UnpackHalf2x16, [bits])?;
                swizzle(shader, pair, &[0])?
            }
            _ => bits,
        };
        converted(shader, value, place.ty)
    }

    /// Stores `value` in the scalar at `place`.
    pub fn store(
        &self,
        shader: &mut Shader,
        place: &Place,
        value: Subtree,
        statements: &mut Vec<Subtree>,
    ) -> Result<()> {
        let scalar = place.ty.scalar().unwrap_or(Scalar::Uint);
        let bits = match scalar {
            Scalar::Float => call_builtin(shader, Builtin::FloatBitsToUint, [value])?,
            Scalar::Double => call_builtin(shader, Builtin::UnpackDouble2x32, [value])?,
            Scalar::Int64 | Scalar::Uint64 => {
                let value = converted(shader, value, Type::of(Scalar::Uint64))?;
                call_builtin(shader, Builtin::UnpackUint2x32, [value])?
            }
            Scalar::Float16 => {
                let pair = shader.construct(Type::VEC2, [value])?;
                call_builtin(shader, Builtin::PackHalf2x16, [pair])?
            }
            _ => converted(shader, value, Type::UINT)?,
        };
        let word = self.word(shader, place, 0)?;
        if scalar.bits() == 32 {
            statements.push(assign(shader, word, bits)?);
            return Ok(());
        }
        let bits = evaluate_once(shader, bits, statements)?;
        let again = deep_copy(shader, bits.id());
        if scalar.bits() == 64 {
            let high = self.word(shader, place, 4)?;
            statements.push(expression!(shader, "$word = $bits.x", word, bits)?);
            statements.push(expression!(shader, "$high = $again.y", high, again)?);
            return Ok(());
        }
        // This flips just the bits that differ, whatever happens to the others meanwhile.
        let mask = (1_u32 << scalar.bits()) - 1;
        let shift = self.shift(shader)?;
        let text = "atomicXor($word, (($word >> $shift ^ $bits) & $mask) << $shift)";
        statements.push(expression!(shader, text, word, shift, bits, mask)?);
        Ok(())
    }
}
