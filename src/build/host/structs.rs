//! Structs that have a block's layout in both Rust and C.
//!
//! There, everything is aligned as its numbers are. So every gap is a field of its own, and a
//! padded vector has more components.

use hashbrown::HashMap;

use super::names::Scope;
use crate::interface::Uniform;
use crate::tree::Scalar;

/// A type of number that hosts have. The widths are in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Number {
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element {
    Number(Number),
    /// Its position in [`Structs::list`].
    Struct(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HostType {
    pub element: Element,
    /// The dimensions of an array, outermost first.
    pub lengths: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name in the shader. Padding has none.
    pub name: Option<String>,
    pub ty: HostType,
    pub offset: u64,
    pub documentation: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Struct {
    /// Its name in the shader.
    pub name: String,
    /// They leave no byte out.
    pub fields: Vec<Field>,
    pub size: u64,
    pub align: u32,
    /// Whether `align` is less than a field's, because the size is no multiple of that.
    pub is_packed: bool,
}

/// A member of a block or struct, which is yet to get its padding.
pub struct Member<'a> {
    pub name: &'a str,
    pub offset: u32,
    pub ty: HostType,
    pub documentation: String,
}

/// The structs of a whole build. Shaders that declare one alike share it.
#[derive(Default)]
pub struct Structs {
    /// Each comes after those that it holds.
    pub list: Vec<Struct>,
    positions: HashMap<Struct, usize>,
}

impl Number {
    /// Hosts get the bits of a narrow float, and the 64 bits of a handle, as an integer.
    fn of(scalar: Option<Scalar>) -> Self {
        let Some(scalar) = scalar else { return Self::Unsigned(8) };
        let width = scalar.bits().div_ceil(8);
        match scalar {
            Scalar::Float | Scalar::Double => Self::Float(width),
            _ if scalar.is_signed() => Self::Signed(width),
            _ => Self::Unsigned(width),
        }
    }

    fn width(self) -> u32 {
        let (Self::Signed(width) | Self::Unsigned(width) | Self::Float(width)) = self;
        width
    }
}

impl HostType {
    pub fn of_struct(position: usize) -> Self {
        Self { element: Element::Struct(position), lengths: Vec::new() }
    }

    fn bytes(count: u64) -> Self {
        // No offset and no size of a block has more than 32 bits.
        Self { element: Element::Number(Number::Unsigned(1)), lengths: vec![count as u32] }
    }
}

impl<'a> Member<'a> {
    /// The scalar, vector or matrix `leaf`, or the array of them.
    pub fn of_leaf(name: &'a str, offset: u32, leaf: &Uniform) -> Self {
        let ty = leaf.ty;
        let number = Number::of(ty.scalar());
        let mut documentation = format!("`{}`", ty.spelling().unwrap_or_default());
        let mut lengths = Vec::new();
        if leaf.array_stride != 0 {
            lengths.push(leaf.array_size);
        }
        let mut used = if ty.is_numeric() { ty.rows() } else { 1 };
        let mut stride = leaf.array_stride;
        if ty.is_matrix() {
            let mut count = ty.columns();
            if leaf.row_major {
                (count, used) = (used, count);
            }
            documentation += if leaf.row_major { " by rows" } else { " by columns" };
            lengths.push(count);
            stride = leaf.matrix_stride;
        }
        let stored = used.max(stride / number.width());
        if stored > 1 {
            lengths.push(stored);
        }
        if stored > used {
            documentation += &format!(", padded from {used} to {stored} components");
        }
        let ty = HostType { element: Element::Number(number), lengths };
        Self { name, offset, ty, documentation }
    }

    /// Makes it an array of what it has been, with these outer dimensions.
    pub fn repeated(mut self, lengths: impl IntoIterator<Item = u32>) -> Self {
        self.ty.lengths.splice(..0, lengths);
        self
    }
}

impl Structs {
    pub fn size_of(&self, ty: &HostType) -> u64 {
        let element = match ty.element {
            Element::Number(number) => number.width().into(),
            Element::Struct(position) => self.list[position].size,
        };
        ty.lengths.iter().fold(element, |size, &length| size.saturating_mul(length.into()))
    }

    fn align_of(&self, ty: &HostType) -> u32 {
        match ty.element {
            Element::Number(number) => number.width(),
            Element::Struct(position) => self.list[position].align,
        }
    }

    /// The position of the struct that has these `members` and at least `size` bytes.
    pub fn add(&mut self, name: &str, mut members: Vec<Member<'_>>, size: u32) -> usize {
        members.retain(|member| self.size_of(&member.ty) > 0);
        tiny_sort::stable::sort_by_key(&mut members, |member| member.offset);
        let mut fields = Vec::new();
        let mut end = 0;
        let mut members = members.into_iter().peekable();
        while let Some(member) = members.next() {
            let limit = members.peek().map_or(u32::MAX, |next| next.offset);
            let Some(field) = self.field(member, limit) else { continue };
            fields.extend(padding(end, field.offset));
            end = field.offset + self.size_of(&field.ty);
            fields.push(field);
        }
        // C has no empty structs.
        let size = end.max(size.into()).max(1);
        fields.extend(padding(end, size));

        let natural = fields.iter().map(|field| self.align_of(&field.ty)).max().unwrap_or(1);
        let align = natural.min(1 << size.trailing_zeros());
        let new = Struct { name: name.into(), fields, size, align, is_packed: align < natural };
        *self.positions.entry(new).or_insert_with_key(|new| {
            self.list.push(new.clone());
            self.list.len() - 1
        })
    }

    /// The field for `member`, which must end by the offset `limit`.
    ///
    /// In scalar layout, the next member may start in what would be the padding of an array's last
    /// element. No array of a host is like that.
    fn field(&self, member: Member<'_>, limit: u32) -> Option<Field> {
        let Member { name, offset, mut ty, mut documentation } = member;
        let room = u64::from(limit - offset);
        if self.size_of(&ty) > room {
            ty = HostType::bytes(room);
            documentation += " as bytes, since the next member lies in its padding";
        }
        documentation += &format!(", at byte {offset}.");
        (room > 0).then(|| Field {
            name: Some(name.into()),
            ty,
            offset: offset.into(),
            documentation,
        })
    }
}

fn padding(start: u64, end: u64) -> Option<Field> {
    (start < end).then(|| Field {
        name: None,
        ty: HostType::bytes(end - start),
        offset: start,
        documentation: "Padding.".into(),
    })
}

impl Struct {
    /// An identifier for each field. `allowed` changes a name that the language does not allow.
    pub fn field_names(&self, allowed: impl Fn(&str) -> String) -> Vec<String> {
        let mut scope = Scope::default();
        let mut names = vec![String::new(); self.fields.len()];
        // The names that can stay as they are go first.
        for (field, name) in self.fields.iter().zip(&mut names) {
            if let Some(own) = field.name.as_ref().filter(|&own| allowed(own) == *own) {
                *name = scope.claim(own.clone());
            }
        }
        let mut gaps = 0..;
        for (field, name) in self.fields.iter().zip(&mut names) {
            if name.is_empty() {
                *name = scope.claim(match &field.name {
                    Some(own) => allowed(own),
                    None => format!("_padding{}", gaps.next().unwrap_or(0)),
                });
            }
        }
        names
    }
}
