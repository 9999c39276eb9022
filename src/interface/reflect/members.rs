//! The members of a block, as a tree whose leaves are listed only for a host that asks.

use std::ops::Deref;
use std::sync::OnceLock;

use super::Uniform;

/// The members of a block.
///
/// As a slice, it is the block's leaves, named as OpenGL names them. They are listed when it is
/// first used as one. A large table has a leaf for each member of each element, so read the
/// [`fields`](Self::fields) of such a block.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Members {
    #[cfg_attr(feature = "serde", serde(rename = "members"))]
    fields: Vec<FieldLayout>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    structs: Vec<StructLayout>,
    #[cfg_attr(feature = "serde", serde(skip))]
    leaves: OnceLock<Vec<Uniform>>,
}

/// A member of a block or of a struct in one.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FieldLayout {
    /// Its name, its offset in what holds it, and all else that a leaf has. The type of a struct is
    /// [`Type::VOID`].
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub uniform: Uniform,
    /// The length and stride of each dimension whose elements are structs or arrays, outermost
    /// first.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub outer_arrays: Vec<[u32; 2]>,
    /// Which of the block's [`structs`](Members::structs) it is, or its elements are.
    #[cfg_attr(
        feature = "serde",
        serde(rename = "struct", default, skip_serializing_if = "Option::is_none")
    )]
    pub struct_index: Option<usize>,
}

/// A struct, as it lies in a block.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StructLayout {
    /// Its name in the source.
    pub name: String,
    /// In bytes.
    pub size: u32,
    /// Its members. The structs among them come before it in the block's list.
    pub members: Vec<FieldLayout>,
}

impl Members {
    pub(super) fn new(fields: Vec<FieldLayout>, structs: Vec<StructLayout>) -> Self {
        Self { fields, structs, leaves: OnceLock::new() }
    }

    /// The members as the block declares them.
    pub fn fields(&self) -> &[FieldLayout] {
        &self.fields
    }

    pub(super) fn fields_mut(&mut self) -> &mut [FieldLayout] {
        self.leaves.take();
        &mut self.fields
    }

    /// The structs that they hold at any depth.
    pub fn structs(&self) -> &[StructLayout] {
        &self.structs
    }

    /// How many leaves there are, without listing them.
    pub fn leaf_count(&self) -> usize {
        let mut counts = Vec::with_capacity(self.structs.len());
        for layout in &self.structs {
            counts.push(count_leaves(&layout.members, &counts));
        }
        count_leaves(&self.fields, &counts)
    }

    /// Whether both describe the same names in the same bytes.
    pub(super) fn has_layout_of(&self, other: &Self) -> bool {
        let are_alike = |ours: &[FieldLayout], theirs: &[FieldLayout]| {
            ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(a, b)| a.has_placement_of(b))
        };
        let mut structs = self.structs.iter().zip(&other.structs);
        are_alike(&self.fields, &other.fields)
            && structs.all(|(ours, theirs)| are_alike(&ours.members, &theirs.members))
    }

    fn list_leaves(&self) -> Vec<Uniform> {
        let mut leaves = Vec::new();
        for field in &self.fields {
            let whole = field.uniform.clone();
            add_leaves(field, &field.outer_arrays, whole, &self.structs, &mut leaves);
        }
        leaves
    }
}

impl FieldLayout {
    fn has_placement_of(&self, other: &Self) -> bool {
        let ours = &self.uniform;
        let theirs = &other.uniform;
        ours.name == theirs.name
            && ours.ty == theirs.ty
            && ours.array_size == theirs.array_size
            && ours.offset == theirs.offset
            && ours.row_major == theirs.row_major
            && self.outer_arrays == other.outer_arrays
            && self.struct_index == other.struct_index
    }
}

/// `counts` has the leaves of each struct that `fields` may name.
fn count_leaves(fields: &[FieldLayout], counts: &[usize]) -> usize {
    let of_field = |field: &FieldLayout| {
        let each = field.struct_index.map_or(1, |index| counts.get(index).copied().unwrap_or(0));
        field
            .outer_arrays
            .iter()
            .fold(each, |count, &[length, _]| count.saturating_mul(length.max(1) as usize))
    };
    fields.iter().map(of_field).fold(0, usize::saturating_add)
}

/// Lists the leaves of `part`, which is what is left of `field` inside all but its `dimensions`.
fn add_leaves(
    field: &FieldLayout,
    dimensions: &[[u32; 2]],
    mut part: Uniform,
    structs: &[StructLayout],
    leaves: &mut Vec<Uniform>,
) {
    if let [[length, stride], inner @ ..] = dimensions {
        // Of an array whose length the buffer decides, one element is listed.
        for index in 0..(*length).max(1) {
            let mut element = part.clone();
            element.append_index(index);
            element.offset =
                part.offset.map(|offset| offset.saturating_add(stride.saturating_mul(index)));
            add_leaves(field, inner, element, structs, leaves);
        }
    } else if let Some(index) = field.struct_index {
        for member in structs.get(index).map_or(&[][..], |layout| &layout.members) {
            let inner = member.uniform.inside(&part);
            add_leaves(member, &member.outer_arrays, inner, &structs[..index], leaves);
        }
    } else {
        if !field.outer_arrays.is_empty() && part.array_stride != 0 {
            part.append_index(0);
        }
        leaves.push(part);
    }
}

impl Uniform {
    pub(super) fn append_index(&mut self, index: u32) {
        for name in [&mut self.name, &mut self.output_name] {
            name.extend(["[", itoa::Buffer::new().format(index), "]"]);
        }
    }

    /// This member of a struct, as a part of the value `whole` of that struct.
    fn inside(&self, whole: &Self) -> Self {
        Self {
            name: format!("{}.{}", whole.name, self.name),
            output_name: format!("{}.{}", whole.output_name, self.output_name),
            offset: whole
                .offset
                .zip(self.offset)
                .map(|(start, offset)| start.saturating_add(offset)),
            static_use: whole.static_use,
            stages: whole.stages,
            top_level_array: whole.top_level_array,
            ..self.clone()
        }
    }
}

impl Deref for Members {
    type Target = [Uniform];

    fn deref(&self) -> &[Uniform] {
        self.leaves.get_or_init(|| self.list_leaves())
    }
}

impl<'a> IntoIterator for &'a Members {
    type Item = &'a Uniform;
    type IntoIter = std::slice::Iter<'a, Uniform>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Members {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && self.structs == other.structs
    }
}
