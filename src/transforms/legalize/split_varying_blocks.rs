//! Gives each member of an input or output block a variable of its own.
//!
//! With `in Data { vec2 uv; } data[];`, `data[i].uv` becomes `data_uv[i]`.

use hashbrown::HashMap;

use super::fresh_name;
use crate::diagnostic::Result;
use crate::interface::{Layouts, per_vertex_type};
use crate::tree::{LayoutKey, Name, Op, Shader, Storage, Variable, VariableId};
use crate::tree_util::{declare_global, drop_globals, uses_where};

/// Splits each block that is no array, or has only one element for each vertex.
pub(super) fn split_varying_blocks(shader: &mut Shader) -> Result<()> {
    let is_split = |&id: &VariableId| {
        let ty = per_vertex_type(shader, &shader[id]);
        matches!(shader[id].storage, Storage::In | Storage::Out)
            && ty.is_struct()
            && shader.types.block(ty).is_some()
    };
    let blocks: Vec<VariableId> = shader.globals().map(|(id, _)| id).filter(is_split).collect();
    if blocks.is_empty() {
        return Ok(());
    }
    let mut members = HashMap::new();
    for block in blocks {
        members.insert(block, declare_members(shader, block)?);
    }
    for (node, block) in uses_where(shader, |id| members.contains_key(&id)) {
        let element = shader.parent(node).filter(|&it| shader.op(it) == Op::Index);
        let Some(user) = shader.parent(element.unwrap_or(node)) else { continue };
        let Op::Field(position) = shader.op(user) else {
            // This asks for the length, or does nothing.
            let first = shader.name(members[&block][0]);
            shader.replace(node, first);
            shader.retype(shader.parent(user).and(element))?;
            continue;
        };
        let mut member = shader.name(members[&block][position as usize]);
        if let Some(element) = element {
            let vertex = shader.take(shader.children(element)[1]);
            member = shader.build(Op::Index, [member, vertex])?;
        }
        shader.replace(user, member);
    }
    drop_globals(shader, |_, id| members.contains_key(&id));
    Ok(())
}

fn declare_members(shader: &mut Shader, block: VariableId) -> Result<Vec<VariableId>> {
    let whole = shader[block].clone();
    let mut next = whole.layout.get(LayoutKey::Location);
    let mut members = Vec::new();
    for field in shader.types.fields(shader.types.innermost(whole.ty)).to_vec() {
        let mut layout = whole.layout.clone();
        if let Some(location) = next {
            layout.set(LayoutKey::Location, location);
        }
        layout.merge(&field.layout);
        let count = Layouts::new(&shader.types).locations(field.ty);
        next = layout.get(LayoutKey::Location).map(|location| location.saturating_add(count));
        let name = match whole.name {
            Name::EMPTY => field.name,
            _ => fresh_name(shader, &format!("{}_{}", &shader[whole.name], &shader[field.name])),
        };
        let member = Variable {
            name,
            ty: shader.types.with_innermost(whole.ty, field.ty),
            precision: field.precision,
            qualifiers: whole.qualifiers | field.qualifiers,
            layout,
            span: field.span,
            ..whole.clone()
        };
        members.push(declare_global(shader, member, None)?);
    }
    Ok(members)
}
