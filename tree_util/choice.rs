//! Replacing a computed index with a choice among the constant ones.

use super::build::to_int;
use super::{
    assign, block, counting_loop, declare_local, deep_copy, has_side_effects, int, needs_lvalue,
    nothing, pin_indices, pin_operand, sequence, statement, temporary, whole_selection,
};
use crate::diagnostic::Result;
use crate::tree::{Jump, NodeId, Op, Shader, Subtree, VariableId, typing};

/// How [`choose_elements`] goes through the indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Choice {
    /// `switch (k) { case 0: t = a[0]; break; default: t = a[1]; }`
    Switch,
    /// `for (int i = 0; i < 2; ++i) if (i == k) t = a[i];`
    Loop,
}

/// Replaces each [`Op::Index`] that `find` gives with a choice among its array's elements.
///
/// A choice copies the other indices of its expression, so `find` is asked again until it gives
/// none.
///
/// # Errors
/// If that takes too much code.
pub fn choose_elements(
    shader: &mut Shader,
    how: Choice,
    find: impl Fn(&Shader) -> Vec<NodeId>,
) -> Result<()> {
    loop {
        let nodes = find(shader);
        if nodes.is_empty() {
            return Ok(());
        }
        choose_each(shader, how, nodes)?;
    }
}

fn choose_each(shader: &mut Shader, how: Choice, nodes: Vec<NodeId>) -> Result<()> {
    for node in nodes {
        if shader.is_attached(node) {
            let site = site(shader, node);
            let is_operand =
                shader.parent(site).is_some_and(|user| shader.op(user).is_expression());
            shader.wrap(site, |shader, _| choice(shader, node, site, how, is_operand))?;
        }
    }
    Ok(())
}

/// The smallest expression around `node` whose value a variable can hold, or that has no value.
fn site(shader: &Shader, node: NodeId) -> NodeId {
    let whole = whole_selection(shader, node);
    let is_measured = shader.parent(whole).is_some_and(|user| shader.op(user) == Op::Length);
    if typing::is_plain_data(&shader.types, shader.ty(whole))
        && !needs_lvalue(shader, whole)
        && !is_measured
    {
        return whole;
    }
    // The constructor of a combined sampler is opaque too, so the search goes past it.
    match shader.ancestors(whole).find(|&ancestor| !shader.ty(ancestor).is_opaque()) {
        Some(user) if shader.op(user).is_expression() => user,
        _ => whole,
    }
}

/// The replacement of `site`, which has a copy of it for each possible index in `node`.
fn choice(
    shader: &mut Shader,
    node: NodeId,
    site: NodeId,
    how: Choice,
    is_operand: bool,
) -> Result<Subtree> {
    let [array] = shader.operands(node);
    let count = shader.types.length(shader.ty(array)).unwrap_or(1);
    let mut statements = Vec::new();
    // A loop names the expression once, and the indices of outer loops have to stay in it.
    if how == Choice::Switch
        || shader.children(site).iter().any(|&operand| has_side_effects(shader, operand))
    {
        pin_operands(shader, site, &mut statements)?;
    }
    let index = shader.take(shader.children(node)[1]);
    let index = to_int(shader, index)?;
    let (selector, declaration) = temporary(shader, index)?;
    statements.push(declaration);

    let ty = shader.ty(site);
    let result = if typing::is_plain_data(&shader.types, ty) {
        Some(declare_local(shader, (ty, shader.precision(site)), None, &mut statements)?)
    } else {
        None
    };
    let mut with_index = |shader: &mut Shader, index: Subtree| {
        shader.check_growth("choosing among this array's elements would take too much code")?;
        shader.set_child(node, 1, index);
        let copy = deep_copy(shader, site);
        let Some(result) = result else { return Ok(copy) };
        let target = shader.name(result);
        assign(shader, target, copy)
    };
    statements.push(match how {
        Choice::Loop => as_loop(shader, selector, count, &mut with_index)?,
        Choice::Switch => as_switch(shader, selector, count, &mut with_index)?,
    });
    let value = match result {
        Some(result) => shader.name(result),
        // A comma or a `?:` around a call without a result has the type `void`, and must keep it.
        None if is_operand => nothing(shader)?,
        None => shader.name(selector),
    };
    sequence(shader, statements, value)
}

/// Evaluates the operands of `site` in order, so that copies of it are small and do nothing twice.
fn pin_operands(shader: &mut Shader, site: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    if shader.op(site).is_selection() {
        return pin_indices(shader, site, statements);
    }
    let operands = shader.children(site).to_vec();
    for operand in operands {
        pin_operand(shader, operand, statements)?;
    }
    Ok(())
}

/// Makes the statement that accesses the array with the given index.
type WithIndex<'a> = dyn FnMut(&mut Shader, Subtree) -> Result<Subtree> + 'a;

fn as_loop(
    shader: &mut Shader,
    selector: VariableId,
    count: u32,
    with_index: &mut WithIndex<'_>,
) -> Result<Subtree> {
    let count = int(shader, count as i32);
    counting_loop(shader, count, |shader, i| {
        let index = shader.name(i);
        let access = with_index(shader, index)?;
        Ok(vec![statement!(shader, "if ($i == $selector) { $access; }", i, selector, access)?])
    })
}

fn as_switch(
    shader: &mut Shader,
    selector: VariableId,
    count: u32,
    with_index: &mut WithIndex<'_>,
) -> Result<Subtree> {
    let mut cases = Vec::new();
    for position in 0..count as i32 {
        let label = int(shader, position);
        let index = int(shader, position);
        let is_last = position + 1 == count as i32;
        cases.push(if is_last {
            shader.build(Op::Default, [])?
        } else {
            shader.build(Op::Case, [label])?
        });
        cases.push(with_index(shader, index)?);
        cases.push(shader.build(Op::Jump(Jump::Break), [])?);
    }
    let operands = [shader.name(selector), block(shader, cases)?];
    shader.build(Op::Switch, operands)
}
