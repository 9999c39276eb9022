//! The table of a shader's arrays, structs and blocks.

use hashbrown::HashMap;

use super::ty::tag;
use super::{
    BuiltinVariable, FunctionId, Image, Layout, Name, Namespace, NodeId, Precision, Qualifiers,
    Scalar, Template, Type,
};
use crate::diagnostic::Span;

/// A struct with more fields than this gets tables, so that nothing searches it field by field.
const WIDEST_SEARCHED: usize = 32;

id! {
    /// A struct or block in [`Types`].
    StructId
}

/// The length of an array, or a parameter of a [`Template`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// Known.
    Fixed(u32),
    /// Known only to the host or to the linker.
    Unsized,
    /// An expression of specialisation constants, which hangs from no parent, and its value by
    /// default.
    Specialized(NodeId, u32),
}

impl Length {
    /// The length, if nothing is specialised.
    #[inline]
    pub const fn get(self) -> Option<u32> {
        match self {
            Self::Fixed(length) | Self::Specialized(_, length) => Some(length),
            Self::Unsized => None,
        }
    }
}

/// A [`Type`] taken apart, for `match`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// A scalar, vector or matrix.
    Numeric,
    /// `void`, `atomic_uint`, `sampler`, `rayQueryEXT` and the other types without parts: compare
    /// with the constants of [`Type`].
    Special,
    /// A combined sampler, texture, image or subpass input.
    Image(Image),
    /// The element and the length.
    Array(Type, Length),
    /// A struct or a block.
    Struct(StructId),
    /// A reference to a buffer block.
    Reference(StructId),
    /// A subroutine type, by its prototype.
    Subroutine(FunctionId),
    /// A type with [parameters](Types::parameters), such as a cooperative matrix.
    Template(Template),
    /// What `spirv_type(...)` declares.
    Intrinsic,
}

/// A member of a struct or block.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name, in the namespace of its struct.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Its precision, stated or by default.
    pub precision: Precision,
    /// A block member's own qualifiers, without those of the block.
    pub qualifiers: Qualifiers,
    /// A block member's own layout, without that of the block.
    pub layout: Layout,
    /// What it is, in `gl_in` and `gl_out`.
    pub builtin: Option<BuiltinVariable>,
    /// Whether an expression of the source selects it, in live code or dead.
    pub is_selected: bool,
    /// Its name in the source.
    pub span: Span,
}

impl Field {
    /// A member with no qualifiers.
    pub fn new(name: Name, ty: Type, precision: Precision) -> Self {
        Self {
            name,
            ty,
            precision,
            qualifiers: Qualifiers::empty(),
            layout: Layout::default(),
            builtin: None,
            is_selected: false,
            span: Span::NONE,
        }
    }
}

/// How a [`Struct`] was declared.
#[derive(Clone, Debug, PartialEq)]
pub enum StructKind {
    /// `struct`, outside any function.
    Global,
    /// `struct`, inside a function. Its name need not be unique.
    Local,
    /// An interface block. Its storage, qualifiers and layout are those of the one variable of this
    /// type.
    Block,
    /// A `buffer_reference` block, which has no variable to carry these.
    Referent(Qualifiers, Layout),
}

/// A struct or a block. No node defines one: writers place those that are in use.
#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    /// [`Name::EMPTY`] for a struct without one.
    pub name: Name,
    /// Who declared it and its fields.
    pub namespace: Namespace,
    /// How it was declared.
    pub kind: StructKind,
    /// Its members.
    pub fields: Vec<Field>,
    /// Its name in the source.
    pub span: Span,
}

bitflags::bitflags! {
    /// What a type is or holds at any depth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Holds: u16 {
        /// An array.
        const ARRAY = 1;
        /// An array without a size.
        const UNSIZED = 1 << 1;
        /// An image, sampler, atomic counter or acceleration structure.
        const OPAQUE = 1 << 2;
        /// A `bool`.
        const BOOL = 1 << 3;
        /// An integer.
        const INTEGER = 1 << 4;
        /// A `double`.
        const DOUBLE = 1 << 5;
        /// A matrix.
        const MATRIX = 1 << 6;
        /// An array or vector that a specialisation constant sizes, or a type whose size only the
        /// driver knows.
        const SPECIALIZED = 1 << 7;
        /// A ray query or a hit object.
        const OBJECT = 1 << 8;
        /// A cooperative matrix, a tensor layout or view, or a `spirv_type`. None has a layout in
        /// memory.
        const ABSTRACT = 1 << 9;
        /// A [storage-only floating-point type](Scalar::is_storage_float).
        const STORAGE_FLOAT = 1 << 10;
        /// A number of fewer than eight bits.
        const SUB_BYTE = 1 << 11;
        /// A vector that is not of two to four components.
        const LONG_VECTOR = 1 << 12;
        /// A buffer reference.
        const REFERENCE = 1 << 13;
    }
}

impl Holds {
    #[inline]
    const fn of_scalar(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::BOOL,
            Scalar::Double => Self::DOUBLE,
            _ if scalar.is_integer() => Self::INTEGER,
            _ if !scalar.is_storage_float() => Self::empty(),
            _ if scalar.bits() < 8 => Self::STORAGE_FLOAT.union(Self::SUB_BYTE),
            _ => Self::STORAGE_FLOAT,
        }
    }
}

/// Facts about an aggregate that would take a walk, and for nested structs an exponential one.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    holds: Holds,
    components: u64,
    nesting: u32,
    depth: u32,
}

/// The arrays, structs and blocks of one shader.
#[derive(Clone, Debug, Default)]
pub struct Types {
    arrays: Vec<(Type, Length, Summary)>,
    interned: HashMap<(Type, Length), Type>,
    structs: Vec<(Struct, Summary)>,
    /// The position of each field of the structs that are too wide to search.
    positions: HashMap<(StructId, Name), u32>,
    /// For the same structs, the components before each field.
    starts: HashMap<StructId, Vec<u64>>,
    pub(super) parameter_lists: super::template::ParameterLists,
}

impl Type {
    /// The type that a struct or block declares.
    #[inline]
    pub const fn of_struct(id: StructId) -> Self {
        Self::tagged(tag::STRUCT, id.0)
    }

    /// A reference to a buffer block.
    pub const fn reference_to(id: StructId) -> Self {
        Self::tagged(tag::REFERENCE, id.0)
    }

    /// The subroutine type that `prototype` declares.
    pub const fn subroutine(prototype: FunctionId) -> Self {
        Self::tagged(tag::SUBROUTINE, prototype.0)
    }

    /// What `.field` selects from: a struct, a block, or the block behind a reference.
    #[inline]
    pub const fn struct_id(self) -> Option<StructId> {
        if self.is_struct() || self.is_reference() { Some(StructId(self.payload())) } else { None }
    }
}

impl Types {
    pub(super) fn clear(&mut self) {
        self.arrays.clear();
        self.interned.clear();
        self.structs.clear();
        self.positions.clear();
        self.starts.clear();
        self.parameter_lists.clear();
    }

    /// Takes `ty` apart.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        let payload = ty.payload();
        match ty.tag() {
            tag::NUMERIC => TypeKind::Numeric,
            tag::SHORT_ARRAY => TypeKind::Array(
                Type(payload % (1 << Type::NUMERIC_BITS)),
                Length::Fixed(payload >> Type::NUMERIC_BITS),
            ),
            tag::ARRAY => {
                let (element, length, _) = self.arrays[payload as usize];
                TypeKind::Array(element, length)
            }
            tag::STRUCT => TypeKind::Struct(StructId(payload)),
            tag::REFERENCE => TypeKind::Reference(StructId(payload)),
            tag::SUBROUTINE => TypeKind::Subroutine(FunctionId(payload)),
            tag::TEMPLATE => ty.template().map_or(TypeKind::Special, TypeKind::Template),
            tag::INTRINSIC => TypeKind::Intrinsic,
            _ => ty.image().map_or(TypeKind::Special, TypeKind::Image),
        }
    }

    /// The array of `length` times `element`.
    pub fn array(&mut self, element: Type, length: Length) -> Type {
        match length {
            Length::Fixed(length) if element.is_numeric() && length < Type::SHORT_ARRAY_LIMIT => {
                Type::short_array(element, length)
            }
            _ => {
                let summary = self.summarize_array(element, length);
                *self.interned.entry((element, length)).or_insert_with(|| {
                    self.arrays.push((element, length, summary));
                    Type::tagged(tag::ARRAY, self.arrays.len() as u32 - 1)
                })
            }
        }
    }

    /// Whether there may be an array of anything but scalars, vectors or matrices.
    #[inline]
    pub(crate) fn has_other_than_numeric_arrays(&self) -> bool {
        !self.arrays.is_empty()
    }

    /// The element and the length of an array.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<(Type, Length)> {
        match ty.is_array().then(|| self.kind(ty)) {
            Some(TypeKind::Array(element, length)) => Some((element, length)),
            _ => None,
        }
    }

    /// The lengths of an array of arrays, outermost first.
    pub fn dimensions(&self, ty: Type) -> impl Iterator<Item = Length> {
        std::iter::successors(self.as_array(ty), |&(element, _)| self.as_array(element))
            .map(|(_, length)| length)
    }

    /// `ty` without any of its array dimensions.
    #[inline]
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    /// `ty` with its array dimensions around another innermost type.
    pub fn with_innermost(&mut self, ty: Type, innermost: Type) -> Type {
        let Some((element, length)) = self.as_array(ty) else { return innermost };
        let element = self.with_innermost(element, innermost);
        self.array(element, length)
    }

    /// What `[i]` gives of an array, matrix or vector, and how many there are.
    #[inline]
    pub fn element(&self, ty: Type) -> Option<(Type, Length)> {
        if ty.is_matrix() {
            Some((ty.column(), Length::Fixed(ty.columns())))
        } else if ty.is_vector() {
            Some((ty.resized(1), Length::Fixed(ty.rows())))
        } else if ty.tag() == tag::TEMPLATE {
            self.template_element(ty)
        } else {
            self.as_array(ty)
        }
    }

    /// How many elements an array has, if it is one and that is known.
    #[inline]
    pub fn array_length(&self, ty: Type) -> Option<u32> {
        self.as_array(ty)?.1.get()
    }

    /// The same, or the columns of a matrix, or the components of a vector.
    #[inline]
    pub fn length(&self, ty: Type) -> Option<u32> {
        self.element(ty)?.1.get()
    }

    /// How many members, elements, columns or components `ty` has. An array without a size has
    /// none.
    #[inline]
    pub fn part_count(&self, ty: Type) -> u32 {
        self.length(ty).unwrap_or_else(|| self.fields(ty).len() as u32)
    }

    /// The type of the member, element, column or component at `position`. A type without
    /// parts gives itself.
    #[inline]
    pub fn part_type(&self, ty: Type, position: u32) -> Type {
        let field = || self.fields(ty).get(position as usize).map_or(ty, |field| field.ty);
        self.element(ty).map_or_else(field, |(element, _)| element)
    }

    /// The first struct that has more than `deepest` levels of structs and arrays. There is a limit
    /// because code that walks a type is recursive.
    pub(crate) fn find_deep_struct(&self, deepest: usize) -> Option<StructId> {
        self.struct_ids().find(|&id| self.depth(Type::of_struct(id)) as usize > deepest)
    }

    /// Adds a struct or a block.
    pub fn add_struct(&mut self, definition: Struct) -> StructId {
        let summary = self.summarize_fields(&definition.fields);
        self.structs.push((definition, summary));
        let id = StructId(self.structs.len() as u32 - 1);
        self.index_fields(id);
        id
    }

    fn index_fields(&mut self, id: StructId) {
        let fields = &self.structs[id.index()].0.fields;
        if fields.len() <= WIDEST_SEARCHED {
            return;
        }
        let mut starts = Vec::with_capacity(fields.len());
        let mut components = 0_u64;
        for (position, field) in fields.iter().enumerate() {
            self.positions.insert((id, field.name), position as u32);
            starts.push(components);
            components = components.saturating_add(self.components(field.ty));
        }
        self.starts.insert(id, starts);
    }

    /// The position of the member of `ty` that is called `name`.
    #[inline]
    pub fn find_field(&self, ty: Type, name: Name) -> Option<u32> {
        let fields = self.fields(ty);
        if fields.len() <= WIDEST_SEARCHED {
            let position = fields.iter().position(|field| field.name == name)?;
            return Some(position as u32);
        }
        let position = *self.positions.get(&(ty.struct_id()?, name))?;
        (fields.get(position as usize)?.name == name).then_some(position)
    }

    /// Changes a definition. Types made from it keep their old [`holds`](Self::holds) and
    /// [`components`](Self::components), so where those change, add a new struct.
    pub fn edit_struct(&mut self, id: StructId, edit: impl FnOnce(&mut Struct)) {
        edit(&mut self.structs[id.index()].0);
        self.refresh_struct(id);
    }

    fn refresh_struct(&mut self, id: StructId) {
        self.structs[id.index()].1 = self.summarize_fields(&self[id].fields);
        self.index_fields(id);
    }

    /// Whether `ty` is `yuvCscStandardEXT`.
    #[inline]
    pub fn is_yuv_standard(&self, ty: Type) -> bool {
        ty.struct_id().is_some_and(|id| {
            self[id].name == Name::YUV_STANDARD && self[id].namespace == Namespace::Builtin
        })
    }

    /// Notes that the source selects the member of `ty` at `index`.
    #[inline]
    pub(crate) fn select_field(&mut self, ty: Type, index: u32) {
        if let Some(id) = ty.struct_id() {
            self.structs[id.index()].0.fields[index as usize].is_selected = true;
        }
    }

    /// Every struct and block. Each comes after the structs that it holds by value.
    pub fn struct_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = StructId> + ExactSizeIterator + use<> {
        (0..self.structs.len() as u32).map(StructId)
    }

    /// The members that `.field` can select from `ty`. Most types have none.
    #[inline]
    pub fn fields(&self, ty: Type) -> &[Field] {
        ty.struct_id().map_or(&[], |id| &self[id].fields)
    }

    /// The interface block that `ty` is, or is an array of.
    #[inline]
    pub fn block(&self, ty: Type) -> Option<StructId> {
        self.innermost(ty).struct_id().filter(|&id| self[id].kind == StructKind::Block)
    }

    /// What `ty` is or holds.
    #[inline]
    pub fn holds(&self, ty: Type) -> Holds {
        self.summary(ty).holds
    }

    /// The scalars in a value of `ty`, saturating. An opaque value is one, and an unsized array has
    /// one element.
    #[inline]
    pub fn components(&self, ty: Type) -> u64 {
        if ty.is_numeric() { ty.components().into() } else { self.summary(ty).components }
    }

    /// The components of the struct `ty` that come before its field at `index`.
    pub(crate) fn components_before(&self, ty: Type, index: usize) -> u64 {
        let fields = self.fields(ty);
        if let Some(id) = ty.struct_id()
            && fields.len() > WIDEST_SEARCHED
        {
            return self.starts[&id][index];
        }
        let sizes = fields[..index].iter().map(|field| self.components(field.ty));
        sizes.fold(0, u64::saturating_add)
    }

    /// How many structs deep `ty` is.
    pub fn nesting(&self, ty: Type) -> u32 {
        self.summary(ty).nesting
    }

    /// How many structs and arrays deep `ty` is.
    pub(crate) fn depth(&self, ty: Type) -> u32 {
        self.summary(ty).depth
    }

    #[inline]
    fn summary(&self, ty: Type) -> Summary {
        let Some(scalar) = ty.scalar() else { return self.summarize_other(ty) };
        let mut holds = Holds::of_scalar(scalar);
        holds.set(Holds::MATRIX, ty.is_matrix());
        Summary { holds, components: ty.components().into(), nesting: 0, depth: 0 }
    }

    /// The summary of a type that is not numeric.
    fn summarize_other(&self, ty: Type) -> Summary {
        match ty.tag() {
            tag::ARRAY => self.arrays[ty.payload() as usize].2,
            tag::STRUCT => self.structs[ty.payload() as usize].1,
            tag::SHORT_ARRAY => self
                .as_array(ty)
                .map(|(of, length)| self.summarize_array(of, length))
                .unwrap_or_default(),
            tag::TEMPLATE | tag::INTRINSIC => self.summarize_template(ty),
            _ => {
                let mut holds = Holds::empty();
                holds.set(Holds::OBJECT, ty.is_object());
                holds.set(Holds::REFERENCE, ty.is_reference());
                holds.set(Holds::OPAQUE, ty.is_opaque());
                Summary { holds, components: 1, nesting: 0, depth: 0 }
            }
        }
    }

    #[cold]
    fn summarize_template(&self, ty: Type) -> Summary {
        match self.template_element(ty) {
            Some((element, length)) if ty.is_long_vector() => {
                let as_array = self.summarize_array(element, length);
                let holds = (as_array.holds - Holds::ARRAY) | Holds::LONG_VECTOR;
                Summary { holds, depth: 0, ..as_array }
            }
            _ => {
                let holds = Holds::ABSTRACT | Holds::SPECIALIZED;
                Summary { holds, components: 1, ..Summary::default() }
            }
        }
    }

    fn summarize_array(&self, element: Type, length: Length) -> Summary {
        let mut summary = self.summary(element);
        summary.components = summary.components.saturating_mul(length.get().unwrap_or(1).into());
        summary.depth += 1;
        summary.holds |= match length {
            Length::Fixed(_) => Holds::ARRAY,
            Length::Unsized => Holds::ARRAY | Holds::UNSIZED,
            Length::Specialized(..) => Holds::ARRAY | Holds::SPECIALIZED,
        };
        summary
    }

    fn summarize_fields(&self, fields: &[Field]) -> Summary {
        let mut whole = Summary::default();
        for field in fields {
            let part = self.summary(field.ty);
            whole.holds |= part.holds;
            whole.components = whole.components.saturating_add(part.components);
            whole.nesting = whole.nesting.max(part.nesting + 1);
            whole.depth = whole.depth.max(part.depth + 1);
        }
        whole
    }
}

impl std::ops::Index<StructId> for Types {
    type Output = Struct;

    #[inline]
    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id.index()].0
    }
}
