//! Gives each member of a local struct a variable of its own, so that each can be followed, or
//! dropped, alone.
//!
//! `S s; s.a = x; y = s.a;` becomes `float a; float b; a = x; y = a;`

use super::is_plain_local;
use crate::diagnostic::Result;
use crate::tree::{Field, Holds, Kind, NodeId, Op, Shader, Storage, Subtree, Variable, VariableId};
use crate::tree_util::{
    Edits, declare, has_side_effects, is_written, part, split_constant, update_tree,
};

const MOST_COMPONENTS: u64 = 128;
/// An initialiser such as `a.b[i]` is repeated for each member, so it must be short.
const HIGHEST_REPEATED: usize = 4;

/// Splits the structs that are only written member by member. Where one is read whole, it is put
/// together again.
pub fn split_structs(shader: &mut Shader) -> Result<()> {
    let declarations = shader.find_where(Kind::Declaration, |node| is_candidate(shader, node));
    if declarations.is_empty() {
        return Ok(());
    }
    let is_written_whole = written_whole(shader);
    let mut members = vec![Vec::new(); is_written_whole.len()];
    let mut edits = Edits::default();
    for declaration in declarations {
        if let Some(id) = shader.declared(declaration)
            && !is_written_whole[id.index()]
        {
            let (variables, declarations) = split(shader, id, declaration)?;
            members[id.index()] = variables;
            edits.replace_statement(declaration, declarations);
        }
    }
    update_tree(shader, edits)?;
    for node in struct_uses(shader) {
        if let Some(id) = shader.symbol(node)
            && let Some(members) = members.get(id.index())
            && !members.is_empty()
        {
            replace_use(shader, node, members)?;
        }
    }
    Ok(())
}

fn struct_uses(shader: &Shader) -> Vec<NodeId> {
    shader.find_where(Kind::Symbol, |node| shader.ty(node).is_struct())
}

/// The expression that selects a member of `node`, and the position of that member.
fn selected_member(shader: &Shader, node: NodeId) -> Option<(NodeId, usize)> {
    let user = shader.parent(node)?;
    let Op::Field(position) = shader.op(user) else { return None };
    Some((user, position as usize))
}

/// For each variable, whether it is a struct that is written as a whole.
fn written_whole(shader: &Shader) -> Vec<bool> {
    let mut is_written_whole = vec![false; shader.variable_ids().len()];
    for node in struct_uses(shader) {
        if let Some(id) = shader.symbol(node)
            && selected_member(shader, node).is_none()
            && is_written(shader, node)
        {
            is_written_whole[id.index()] = true;
        }
    }
    is_written_whole
}

/// Replaces `node`, a use of the struct that has become `members`.
fn replace_use(shader: &mut Shader, node: NodeId, members: &[VariableId]) -> Result<()> {
    if let Some((selection, position)) = selected_member(shader, node) {
        let member = shader.name(members[position]);
        shader.replace(selection, member);
    } else {
        let parts: Vec<Subtree> = members.iter().map(|&member| shader.name(member)).collect();
        let whole = shader.construct(shader.ty(node), parts)?;
        shader.replace(node, whole);
    }
    Ok(())
}

fn is_candidate(shader: &Shader, declaration: NodeId) -> bool {
    let Op::Declaration(id) = shader.op(declaration) else { return false };
    let ty = shader[id].ty;
    let can_take_apart = |&value: &NodeId| {
        shader.op(value) == Op::Construct
            || shader.constant(value).is_some()
            || (shader.root_variable(value).is_some()
                && !has_side_effects(shader, value)
                && shader.height(value) <= HIGHEST_REPEATED)
    };
    ty.is_struct()
        && is_plain_local(&shader[id])
        && shader.types.components(ty) <= MOST_COMPONENTS
        && !shader.types.holds(ty).contains(Holds::ARRAY)
        && shader.is_in_block(declaration)
        && shader.children(declaration).iter().all(can_take_apart)
}

/// A variable for each member of `whole`, and their declarations.
fn split(
    shader: &mut Shader,
    whole: VariableId,
    declaration: NodeId,
) -> Result<(Vec<VariableId>, Vec<Subtree>)> {
    let Variable { ty, namespace, span, .. } = shader[whole];
    let fields = shader.types.fields(ty).to_vec();
    let mut values = match *shader.children(declaration) {
        [value] => split_value(shader, value, &fields)?.into_iter(),
        _ => Vec::new().into_iter(),
    };
    let mut variables = Vec::new();
    let mut declarations = Vec::new();
    for field in fields {
        let member = Variable::internal(field.name, field.ty, field.precision, Storage::Local);
        // It stays the user's, so that it is zeroed if need be.
        let member = Variable { namespace, span, ..member };
        let (variable, declaration) = declare(shader, member, values.next())?;
        variables.push(variable);
        declarations.push(declaration);
    }
    Ok((variables, declarations))
}

/// The value of each of the `fields` of `value`.
fn split_value(shader: &mut Shader, value: NodeId, fields: &[Field]) -> Result<Vec<Subtree>> {
    if shader.constant(value).is_some() {
        return Ok(split_constant(shader, value, fields.iter().map(|field| field.ty)));
    }
    if shader.op(value) == Op::Construct {
        return Ok(shader.take_children(value));
    }
    let mut parts = Vec::new();
    for position in 0..fields.len() {
        parts.push(part(shader, value, position)?);
    }
    Ok(parts)
}
