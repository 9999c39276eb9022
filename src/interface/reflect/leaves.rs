//! Takes a variable apart into leaves, named as OpenGL names them (OpenGL 4.6, 7.3.1.1).

use crate::diagnostic::{Result, Span};
use crate::dialect::Limit;
use crate::interface::{Layouts, Naming};
use crate::tree::{
    Length, Name, Namespace, Precision, Shader, StructId, Type, Variable, VariableId,
};

/// A value on the way from a variable to its leaves.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub ty: Type,
    pub precision: Precision,
}

/// A scalar, vector, matrix or opaque value, or an array of one dimension of them.
pub(super) struct Leaf {
    pub name: String,
    pub output_name: String,
    /// Its type is that of an element.
    pub part: Part,
    pub array_size: u32,
}

pub(super) struct Leaves<'a> {
    pub layouts: Layouts<'a>,
    shader: &'a Shader,
    pub naming: &'a Naming,
    name: String,
    output_name: String,
    /// How many more entries the program may have.
    pub room: usize,
}

impl<'a> Leaves<'a> {
    /// Long names count as several entries, so that the limit bounds memory too.
    const BYTES_PER_ENTRY: usize = 256;
    const USUAL_NAME: usize = 96;

    pub fn new(shader: &'a Shader, naming: &'a Naming, room: usize) -> Self {
        Self {
            layouts: Layouts::new(&shader.types),
            shader,
            naming,
            name: String::new(),
            output_name: String::new(),
            room,
        }
    }

    /// Calls `found` with each leaf of a variable that is not a block. `part` is all of it, or what
    /// one vertex has.
    #[inline]
    pub fn visit_variable(
        &mut self,
        id: VariableId,
        part: Part,
        found: &mut impl FnMut(Leaf),
    ) -> Result<()> {
        let shader = self.shader;
        let &Variable { name, namespace, .. } = &shader[id];
        let is_leaf = !part.ty.is_array() && !part.ty.is_struct();
        if is_leaf && self.naming.plainly_keeps(&shader.names, name, namespace) {
            let name = &shader[name];
            self.charge(name.len())?;
            found(Leaf { name: name.into(), output_name: name.into(), part, array_size: 1 });
            return Ok(());
        }
        self.start_empty();
        self.naming.global(shader, id, &mut self.output_name);
        self.push_name(name, namespace, 0);
        self.visit(part, found)
    }

    /// Starts at the name of `block`.
    pub fn start_block(&mut self, block: StructId) {
        self.start_empty();
        self.naming.struct_or_block(self.shader, block, &mut self.output_name);
        self.push_name(self.shader[block].name, self.shader[block].namespace, 0);
    }

    pub fn start_empty(&mut self) {
        for text in [&mut self.name, &mut self.output_name] {
            text.clear();
            text.reserve(Self::USUAL_NAME);
        }
    }

    /// Adds `name` to the source's name. What a pass has declared has no name in the source, and
    /// gets the end of the output name, from `start` on, unless it stands for a built-in.
    fn push_name(&mut self, name: Name, namespace: Namespace, start: usize) {
        if namespace == Namespace::Internal && !self.shader[name].starts_with("gl_") {
            self.name.push_str(&self.output_name[start..]);
        } else {
            self.shader.names.append(name, &mut self.name);
        }
    }

    /// Runs `inside` with the member at `index` of `id` added to the names.
    pub fn in_member<T>(
        &mut self,
        id: StructId,
        index: usize,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.nested(|this| {
            this.push_member(id, index);
            inside(this)
        })
    }

    fn push_member(&mut self, id: StructId, index: usize) {
        if !self.name.is_empty() {
            self.name.push('.');
            self.output_name.push('.');
        }
        let start = self.output_name.len();
        self.naming.field(self.shader, id, index, &mut self.output_name);
        self.push_name(self.shader[id].fields[index].name, self.shader[id].namespace, start);
    }

    /// Runs `inside` with `[index]` added to the names.
    fn in_element<T>(&mut self, index: u32, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|this| {
            this.push_index(index);
            inside(this)
        })
    }

    fn push_index(&mut self, index: u32) {
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(index);
        for text in [&mut self.name, &mut self.output_name] {
            text.push('[');
            text.push_str(digits);
            text.push(']');
        }
    }

    /// Runs `inside` on each innermost element of `ty`, with its indices added to the names.
    pub fn in_each_element(
        &mut self,
        ty: Type,
        inside: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some((element, length)) = self.shader.types.as_array(ty) else { return inside(self) };
        for index in 0..length.get().unwrap_or(1) {
            self.in_element(index, |this| this.in_each_element(element, inside))?;
        }
        Ok(())
    }

    #[inline]
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let name_length = self.name.len();
        let output_length = self.output_name.len();
        let result = inside(self);
        self.name.truncate(name_length);
        self.output_name.truncate(output_length);
        result
    }

    /// Calls `found` with each leaf of `part`, which the names so far stand for.
    pub fn visit(&mut self, part: Part, found: &mut dyn FnMut(Leaf)) -> Result<()> {
        match (self.shader.types.as_array(part.ty), part.ty.struct_id()) {
            (Some((element, length)), _) => {
                self.visit_array(Part { ty: element, ..part }, length, found)
            }
            (None, Some(id)) if part.ty.is_struct() => self.visit_struct(id, found),
            _ => self.leaf(part, 1, found),
        }
    }

    fn visit_array(
        &mut self,
        element: Part,
        length: Length,
        found: &mut dyn FnMut(Leaf),
    ) -> Result<()> {
        if !element.ty.is_array() && !element.ty.is_struct() {
            return self.in_element(0, |this| this.leaf(element, length.get().unwrap_or(0), found));
        }
        for index in 0..length.get().unwrap_or(1) {
            self.in_element(index, |this| this.visit(element, found))?;
        }
        Ok(())
    }

    fn visit_struct(&mut self, id: StructId, found: &mut dyn FnMut(Leaf)) -> Result<()> {
        for (index, field) in self.shader[id].fields.iter().enumerate() {
            let member = Part { ty: field.ty, precision: field.precision };
            self.in_member(id, index, |this| this.visit(member, found))?;
        }
        Ok(())
    }

    /// Takes the room for an entry whose longer name has `length` bytes.
    #[inline]
    pub fn charge(&mut self, length: usize) -> Result<()> {
        let cost = 1 + length / Self::BYTES_PER_ENTRY;
        self.room = self.room.checked_sub(cost).ok_or_else(|| {
            let message = "the program's interface has too many entries to list";
            self.shader.limits.exceeded(Limit::MaxInterfaceEntries, Span::NONE, message)
        })?;
        Ok(())
    }

    /// Takes the room for an entry, and returns its names in the source and in the output.
    pub fn take_entry(&mut self) -> Result<(String, String)> {
        self.charge(self.output_name.len().max(self.name.len()))?;
        Ok((self.name.clone(), self.output_name.clone()))
    }

    fn leaf(&mut self, part: Part, array_size: u32, found: &mut dyn FnMut(Leaf)) -> Result<()> {
        let (name, output_name) = self.take_entry()?;
        found(Leaf { name, output_name, part, array_size });
        Ok(())
    }
}
