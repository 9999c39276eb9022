//! Describes the members of a block, and once each the structs that they hold.

use hashbrown::HashMap;

use super::Uniform;
use super::leaves::Leaves;
use super::members::{FieldLayout, Members, StructLayout};
use crate::diagnostic::Result;
use crate::interface::declaration::is_member_used;
use crate::interface::{Member, Rules};
use crate::tree::{Field, Name, Shader, Storage, StructId, Type, VariableId};

pub(super) fn describe_members<'a>(
    shader: &'a Shader,
    variable: VariableId,
    block: StructId,
    members: &[Member],
    leaves: &mut Leaves<'a>,
) -> Result<Members> {
    let variable = &shader[variable];
    let mut describer = Describer { shader, leaves, structs: Vec::new(), indices: HashMap::new() };
    let mut fields = Vec::with_capacity(shader[block].fields.len());
    let mut is_started = false;
    for (position, &member) in members.iter().enumerate() {
        match variable.name {
            _ if is_started => {}
            Name::EMPTY => describer.leaves.start_empty(),
            _ => describer.leaves.start_block(block),
        }
        let mut field =
            describer.field(block, position, member, variable.storage == Storage::Buffer)?;
        // Describing a struct starts other names.
        is_started = field.struct_index.is_none();
        field.uniform.static_use = is_member_used(variable, &shader[block].fields[position]);
        fields.push(field);
    }
    Ok(Members::new(fields, describer.structs))
}

struct Describer<'a, 'b> {
    shader: &'a Shader,
    leaves: &'b mut Leaves<'a>,
    structs: Vec<StructLayout>,
    /// Where `structs` has each.
    indices: HashMap<(StructId, Rules), usize>,
}

impl Describer<'_, '_> {
    /// The member of `owner` at `position`. Its name follows what `leaves` has started.
    fn field(
        &mut self,
        owner: StructId,
        position: usize,
        member: Member,
        is_top_level: bool,
    ) -> Result<FieldLayout> {
        let Field { mut ty, precision, .. } = self.shader[owner].fields[position];
        let (name, output_name) = self.leaves.in_member(owner, position, Leaves::take_entry)?;
        let mut dimensions = Vec::new();
        while let Some((element, length)) = self.shader.types.as_array(ty) {
            let stride = self.leaves.layouts.array_stride(element, member.rules);
            dimensions.push([length.get().unwrap_or(0), stride]);
            ty = element;
        }
        // No keyword spells a long vector, so it is listed as an array of its components.
        if !ty.is_numeric()
            && let Some((component, length)) = self.shader.types.element(ty)
        {
            let stride = self.leaves.layouts.extent(component, member.rules).size;
            dimensions.push([length.get().unwrap_or(0), stride]);
            ty = component;
        }
        let struct_id = ty.struct_id().filter(|_| ty.is_struct());
        let own_array = dimensions.pop_if(|_| struct_id.is_none());
        let [array_size, array_stride] = own_array.unwrap_or([1, 0]);
        let listed_type = if ty.is_struct() { Type::VOID } else { ty };
        let mut uniform = Uniform {
            offset: Some(member.offset),
            array_stride,
            matrix_stride: if ty.is_matrix() { member.rules.matrix_stride(ty) } else { 0 },
            row_major: ty.is_matrix() && member.rules.row_major,
            ..Uniform::new(name, output_name, listed_type, array_size, precision)
        };
        if is_top_level && !dimensions.is_empty() {
            uniform.top_level_array = Some(dimensions.remove(0));
            uniform.append_index(0);
        }
        if own_array.is_some() && dimensions.is_empty() {
            uniform.append_index(0);
        }
        let struct_index = struct_id.map(|id| self.struct_index(id, member.rules)).transpose()?;
        Ok(FieldLayout { uniform, outer_arrays: dimensions, struct_index })
    }

    fn struct_index(&mut self, id: StructId, rules: Rules) -> Result<usize> {
        if let Some(&index) = self.indices.get(&(id, rules)) {
            return Ok(index);
        }
        let mut members = Vec::new();
        for (position, member) in self.leaves.layouts.members(id, rules).into_iter().enumerate() {
            self.leaves.start_empty();
            members.push(self.field(id, position, member, false)?);
        }
        let size = self.leaves.layouts.extent(Type::of_struct(id), rules).size;
        self.indices.insert((id, rules), self.structs.len());
        self.structs.push(StructLayout {
            name: self.shader[self.shader[id].name].into(),
            size,
            members,
        });
        Ok(self.structs.len() - 1)
    }
}
