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

/// Splits the structs that are only written member by member. Where one is read whole, it is put
/// together again.
pub fn split_structs(shader: &mut Shader) -> Result<()> {
    let declarations = shader.find_where(Kind::Declaration, |node| is_candidate(shader, node));
    if declarations.is_empty() {
        return Ok(());
    }
    let is_member = |shader: &Shader, node: NodeId| {
        shader.parent(node).filter(|&it| matches!(shader.op(it), Op::Field(_)))
    };
    let uses =
        |shader: &Shader| shader.find_where(Kind::Symbol, |node| shader.ty(node).is_struct());
    let mut stays = vec![false; shader.variable_ids().len()];
    let whole_writes = uses(shader)
        .into_iter()
        .filter(|&node| is_member(shader, node).is_none() && is_written(shader, node));
    whole_writes.filter_map(|node| shader.symbol(node)).for_each(|id| stays[id.index()] = true);
    let mut members = vec![Vec::new(); stays.len()];
    let mut edits = Edits::default();
    for declaration in declarations {
        if let Op::Declaration(id) = shader.op(declaration)
            && !stays[id.index()]
        {
            let (variables, declarations) = split(shader, id, declaration)?;
            members[id.index()] = variables;
            edits.replace_statement(declaration, declarations);
        }
    }
    update_tree(shader, edits)?;
    for node in uses(shader) {
        let Some(members) =
            shader.symbol(node).and_then(|id| members.get(id.index())).filter(|it| !it.is_empty())
        else {
            continue;
        };
        let (old, new) = match is_member(shader, node).map(|user| (user, shader.op(user))) {
            Some((user, Op::Field(position))) => (user, shader.name(members[position as usize])),
            _ => {
                let parts = Vec::from_iter(members.iter().map(|&member| shader.name(member)));
                (node, shader.construct(shader.ty(node), parts)?)
            }
        };
        shader.replace(old, new);
    }
    Ok(())
}

fn is_candidate(shader: &Shader, declaration: NodeId) -> bool {
    let Op::Declaration(id) = shader.op(declaration) else { return false };
    let ty = shader[id].ty;
    let can_take_apart = |&value: &NodeId| {
        shader.op(value) == Op::Construct
            || shader.constant(value).is_some()
            || shader.root_variable(value).is_some()
                && !has_side_effects(shader, value)
                && shader.height(value) <= 4
    };
    ty.is_struct()
        && is_plain_local(&shader[id])
        && shader.types.components(ty) <= MOST_COMPONENTS
        && !shader.types.holds(ty).contains(Holds::ARRAY)
        && shader.parent(declaration).is_some_and(|it| shader.op(it) == Op::Block)
        && shader.children(declaration).iter().all(can_take_apart)
}

/// A variable for each member of `whole`, and their declarations.
fn split(
    shader: &mut Shader,
    whole: VariableId,
    declaration: NodeId,
) -> Result<(Vec<VariableId>, Vec<Subtree>)> {
    let fields = shader.types.fields(shader[whole].ty).to_vec();
    let values = match shader.children(declaration).first().copied() {
        None => Vec::new(),
        Some(value) if shader.constant(value).is_some() => {
            split_constant(shader, value, fields.iter().map(|it| it.ty))
        }
        Some(value) if shader.op(value) == Op::Construct => shader.take_children(value),
        Some(value) => (0..fields.len())
            .map(|position| part(shader, value, position))
            .collect::<Result<_>>()?,
    };
    let mut values = values.into_iter();
    let member = |member: Field| {
        // It stays the user's, so that it is zeroed if need be.
        let variable = Variable::internal(member.name, member.ty, member.precision, Storage::Local);
        let variable =
            Variable { namespace: shader[whole].namespace, span: shader[whole].span, ..variable };
        declare(shader, variable, values.next())
    };
    fields.into_iter().map(member).collect()
}
