//! The types that a program's module has for its blocks, from their reflection.

use hashbrown::{HashMap, HashSet};

use super::names::capitalized;
use super::structs::{HostType, Member, Structs};
use crate::interface::{Block, FieldLayout, StructLayout, Uniform};

/// A program's name for a type.
pub struct Alias {
    pub name: String,
    pub ty: HostType,
    pub documentation: String,
    /// What goes before the name if the program has two types that want it.
    qualifier: String,
}

/// Collects the types of one program.
pub struct Types<'a> {
    structs: &'a mut Structs,
    aliases: Vec<Alias>,
}

/// The structs of one block, and the types that they have got at each size.
struct Nested<'a> {
    block: &'a str,
    layouts: &'a [StructLayout],
    known: HashMap<(usize, u32), HostType>,
}

/// A loose uniform's leaf, with what is left of its name inside some struct.
type Leaf<'a> = (&'a str, &'a Uniform);

impl<'a> Types<'a> {
    pub fn new(structs: &'a mut Structs) -> Self {
        Self { structs, aliases: Vec::new() }
    }

    /// Each type once for each of its names.
    pub fn into_aliases(mut self) -> Vec<Alias> {
        let mut seen = HashSet::new();
        self.aliases.retain(|alias| seen.insert((alias.name.clone(), alias.ty.clone())));
        let mut counts: HashMap<String, usize> = HashMap::new();
        for alias in &self.aliases {
            *counts.entry_ref(&alias.name).or_default() += 1;
        }
        for alias in &mut self.aliases {
            if counts[&alias.name] > 1 {
                alias.name = capitalized(&alias.qualifier) + &capitalized(&alias.name);
            }
        }
        self.aliases
    }

    fn add_alias(&mut self, name: &str, qualifier: &str, ty: HostType, documentation: String) {
        self.aliases.push(Alias {
            name: name.into(),
            ty,
            documentation,
            qualifier: qualifier.into(),
        });
    }

    /// An array whose length the buffer decides is not a part of the block's struct. Its element
    /// has a type of its own.
    pub fn add_block(&mut self, block: &Block) {
        let name = &block.name;
        let stage = block.stages.iter().next().map_or("", |stage| stage.name());
        let stage = stage.split('-').map(capitalized).collect::<String>();
        let mut nested =
            Nested { block: name, layouts: block.members.structs(), known: HashMap::new() };
        let mut members = self.members(block.members.fields(), &mut nested);
        let mut size = block.size;
        if let Some(mut array) = members.pop_if(|last| last.ty.lengths.first() == Some(&0)) {
            array.ty.lengths.remove(0);
            size = array.offset;
            let documentation = format!(
                "An element of `{}`, which starts at byte {size} of `{name}`: {}.",
                array.name, array.documentation
            );
            self.add_alias(&format!("{name}Element"), &stage, array.ty, documentation);
        }
        if size > 0 {
            let ty = HostType::of_struct(self.structs.add(name, members, size));
            self.add_alias(name, &stage, ty, format!("The block `{name}`."));
        }
    }

    fn members<'b>(
        &mut self,
        fields: &'b [FieldLayout],
        nested: &mut Nested<'_>,
    ) -> Vec<Member<'b>> {
        fields.iter().filter_map(|field| self.member(field, nested)).collect()
    }

    fn member<'b>(
        &mut self,
        field: &'b FieldLayout,
        nested: &mut Nested<'_>,
    ) -> Option<Member<'b>> {
        let leaf = &field.uniform;
        let (name, _) = split_name(leaf.name.rsplit('.').next()?);
        let offset = leaf.offset?;
        let dimensions = leaf.top_level_array.iter().chain(&field.outer_arrays);
        let stride = dimensions.clone().last().map(|&[_, stride]| stride);
        let element = match field.struct_index {
            None => {
                let mut element = Member::of_leaf(name, offset, leaf);
                // Only the array that stands for a long vector can have padding after its end.
                if let Some(length) = stride.and_then(|it| it.checked_div(leaf.array_stride)) {
                    element.ty.lengths[0] = length;
                }
                element
            }
            Some(index) => {
                let layout = nested.layouts.get(index)?;
                let ty = self.nested_struct(index, stride.unwrap_or(layout.size), nested);
                Member { name, offset, ty, documentation: format!("`{}`", layout.name) }
            }
        };
        Some(element.repeated(dimensions.map(|&[length, _]| length)))
    }

    fn nested_struct(&mut self, index: usize, size: u32, nested: &mut Nested<'_>) -> HostType {
        if let Some(ty) = nested.known.get(&(index, size)) {
            return ty.clone();
        }
        let StructLayout { name, members, .. } = &nested.layouts[index];
        let members = self.members(members, nested);
        let ty = HostType::of_struct(self.structs.add(name, members, size));
        let documentation = format!("The struct `{name}`, as it lies in `{}`.", nested.block);
        self.add_alias(name, nested.block, ty.clone(), documentation);
        nested.known.insert((index, size), ty.clone());
        ty
    }

    /// Adds the struct called `name` for a default block of `size` bytes, which holds `uniforms`.
    pub fn add_default_block(&mut self, name: &str, uniforms: &[Uniform], size: u32) {
        let mut leaves = Vec::new();
        for uniform in uniforms.iter().filter(|uniform| !uniform.ty.is_opaque()) {
            let own_index = if uniform.array_stride == 0 { "" } else { "[0]" };
            leaves.push((uniform.name.strip_suffix(own_index).unwrap_or(&uniform.name), uniform));
        }
        let members = self.loose_members(name, &leaves, 0);
        let ty = HostType::of_struct(self.structs.add(name, members, size));
        self.add_alias(name, "Loose", ty, "The uniforms outside blocks.".into());
    }

    /// The members of the struct `owner`, which starts at the offset `start`. Reflection has only
    /// the leaves of loose uniforms, so their names must tell the structs and arrays.
    fn loose_members<'b>(
        &mut self,
        owner: &str,
        leaves: &[Leaf<'b>],
        start: u32,
    ) -> Vec<Member<'b>> {
        let variables = leaves.chunk_by(|one, other| split_name(one.0).0 == split_name(other.0).0);
        variables.filter_map(|leaves| self.loose_member(owner, leaves, start)).collect()
    }

    fn loose_member<'b>(
        &mut self,
        owner: &str,
        leaves: &[Leaf<'b>],
        start: u32,
    ) -> Option<Member<'b>> {
        let &(path, first) = leaves.first()?;
        let (name, _) = split_name(path);
        let offset = first.offset?;
        let (_, last_rest) = split_name(leaves.last()?.0);
        let last_indices = last_rest.split('.').next()?.split(['[', ']']);
        let lengths: Vec<u32> =
            last_indices.filter_map(|index| index.parse().ok()).map(|last: u32| last + 1).collect();
        let Some((first_element, _)) = path.split_once('.') else {
            return Some(Member::of_leaf(name, offset - start, first).repeated(lengths));
        };

        let mut inner = Vec::new();
        for &(path, leaf) in leaves {
            let rest = path.strip_prefix(first_element).and_then(|rest| rest.strip_prefix('.'));
            inner.extend(rest.map(|rest| (rest, leaf)));
        }
        let second_element = leaves.get(inner.len()).and_then(|(_, leaf)| leaf.offset);
        let stride = second_element.map_or(0, |second| second - offset);
        let type_name = format!("{owner}{}", capitalized(name));
        let members = self.loose_members(&type_name, &inner, offset);
        let ty = HostType::of_struct(self.structs.add(&type_name, members, stride));
        self.add_alias(&type_name, "Loose", ty.clone(), format!("The struct of `{name}`."));
        let documentation = "A struct".into();
        Some(Member { name, offset: offset - start, ty, documentation }.repeated(lengths))
    }
}

/// `lights` and `[2].color`, for `lights[2].color`.
fn split_name(path: &str) -> (&str, &str) {
    path.split_at(path.find(['[', '.']).unwrap_or(path.len()))
}
