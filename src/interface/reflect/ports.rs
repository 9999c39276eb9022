//! Lists the inputs and outputs of a stage.

use super::leaves::{Leaf, Leaves, Part};
use super::{Port, Reflection, reflected_type};
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::interface::declaration::{is_member_used, is_used};
use crate::interface::{Layouts, per_vertex_type};
use crate::tree::{Layout, LayoutKey, Qualifiers, Shader, Storage, Variable, VariableId};

/// The list that has the inputs of `stage`, or its outputs.
pub(super) fn port_list(
    reflection: &mut Reflection,
    stage: Stage,
    is_output: bool,
) -> &mut Vec<Port> {
    match stage {
        Stage::Vertex if !is_output => &mut reflection.attributes,
        Stage::Fragment if is_output => &mut reflection.outputs,
        _ => &mut reflection.varyings,
    }
}

/// Adds an entry for each leaf of the input or output `id`.
pub(super) fn add_ports(
    shader: &Shader,
    id: VariableId,
    leaves: &mut Leaves<'_>,
    reflection: &mut Reflection,
) -> Result<()> {
    let variable = &shader[id];
    let is_output = variable.storage != Storage::In;
    let list = port_list(reflection, shader.stage(), is_output);
    let mut ports = Ports { shader, variable, list, next_location: None };
    let ty = per_vertex_type(shader, variable);
    let Some(block) = shader.types.block(ty) else {
        let part = Part { ty, precision: variable.precision };
        let found = &mut ports.adder(&variable.layout, variable.qualifiers, is_used(variable));
        return leaves.visit_variable(id, part, found);
    };
    ports.next_location = variable.layout.get(LayoutKey::Location);
    leaves.start_block(block);
    leaves.in_each_element(ty, &mut |leaves| {
        for (index, field) in shader[block].fields.iter().enumerate() {
            if field.builtin.is_some() {
                continue;
            }
            let part = Part { ty: field.ty, precision: field.precision };
            let qualifiers = variable.qualifiers | field.qualifiers;
            let found =
                &mut ports.adder(&field.layout, qualifiers, is_member_used(variable, field));
            leaves.in_member(block, index, |leaves| leaves.visit(part, found))?;
        }
        Ok(())
    })
}

/// Lists the leaves of one variable, at consecutive locations.
struct Ports<'a> {
    shader: &'a Shader,
    variable: &'a Variable,
    list: &'a mut Vec<Port>,
    next_location: Option<u32>,
}

impl Ports<'_> {
    /// What adds the leaves of the variable, or of a member of it.
    #[inline]
    fn adder(
        &mut self,
        layout: &Layout,
        qualifiers: Qualifiers,
        static_use: bool,
    ) -> impl FnMut(Leaf) {
        self.next_location = layout.get(LayoutKey::Location).or(self.next_location);
        move |Leaf { name, output_name, part, array_size }| {
            self.list.push(Port {
                name,
                output_name,
                ty: reflected_type(part.ty),
                array_size,
                precision: part.precision,
                qualifiers,
                static_use,
                stage: self.shader.stage(),
                is_output: self.variable.storage != Storage::In,
                location: self.next_location,
                component: layout.get(LayoutKey::Component).unwrap_or(0),
                index: layout.get(LayoutKey::Index).unwrap_or(0),
            });
            if let Some(location) = &mut self.next_location {
                let per_element = Layouts::new(&self.shader.types).locations(part.ty);
                *location = location.saturating_add(per_element.saturating_mul(array_size));
            }
        }
    }
}
