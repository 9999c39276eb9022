//! Replacing a computed index with a choice among the constant ones.

use super::{
    assign, block, counting_loop, declare_local, deep_copy, has_side_effects, int, is_place,
    nothing, pin_indices, pin_operand, sequence, statement, temporary, whole_selection,
};
use crate::diagnostic::Result;
use crate::tree::{Jump, NodeId, Op, Shader, Subtree, Type, VariableId, typing};

/// How [`choose_elements`] goes through the indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        for node in nodes {
            if shader.is_attached(node) {
                let site = site(shader, node);
                let is_operand =
                    shader.parent(site).is_some_and(|user| shader.op(user).is_expression());
                shader.wrap(site, |shader, _| choice(shader, node, site, how, is_operand))?;
            }
        }
    }
}

/// The smallest expression around `node` that has a value which a variable can hold, or has none.
fn site(shader: &Shader, node: NodeId) -> NodeId {
    let whole = whole_selection(shader, node);
    let is_measured = shader.parent(whole).is_some_and(|user| shader.op(user) == Op::Length);
    if typing::is_plain_data(&shader.types, shader.ty(whole))
        && !is_place(shader, whole)
        && !is_measured
    {
        return whole;
    }
    // A sampler's constructor is passed on in its turn.
    let user = shader.ancestors(whole).find(|&it| !shader.ty(it).is_opaque());
    user.filter(|&it| shader.op(it).is_expression()).unwrap_or(whole)
}

/// What stands for `site`, with each possible index in `node`.
fn choice(
    shader: &mut Shader,
    node: NodeId,
    site: NodeId,
    how: Choice,
    is_operand: bool,
) -> Result<Subtree> {
    let count = shader.types.length(shader.ty(shader.children(node)[0])).unwrap_or(1);
    let mut statements = Vec::new();
    // A loop names the expression once, and the indices of outer loops have to stay in it.
    if how == Choice::Switch
        || shader.children(site).iter().any(|&operand| has_side_effects(shader, operand))
    {
        pin_operands(shader, site, &mut statements)?;
    }
    let index = shader.take(shader.children(node)[1]);
    let index = if shader.ty(index.id()) == Type::INT {
        index
    } else {
        shader.construct(Type::INT, [index])?
    };
    let (selector, declaration) = temporary(shader, index)?;
    statements.push(declaration);
    let typed = (shader.ty(site), shader.precision(site));
    let has_result = typing::is_plain_data(&shader.types, typed.0);
    let result =
        has_result.then(|| declare_local(shader, typed, None, &mut statements)).transpose()?;
    let mut with_index = |shader: &mut Shader, index: Subtree| {
        shader.check_growth("choosing among this array's elements would take too much code")?;
        shader.set_child(node, 1, index);
        let copy = deep_copy(shader, site);
        let Some(result) = result.map(|result| shader.name(result)) else { return Ok(copy) };
        assign(shader, result, copy)
    };
    let build = if how == Choice::Loop { as_loop } else { as_switch };
    statements.push(build(shader, selector, count, &mut with_index)?);
    // A comma or a `?:` around a call without a result has the type `void`, and must keep it.
    let value = if result.is_none() && is_operand {
        nothing(shader)?
    } else {
        shader.name(result.unwrap_or(selector))
    };
    sequence(shader, statements, value)
}

/// Evaluates all that `site` computes from, in order, so that copies of it are small and do nothing
/// twice.
fn pin_operands(shader: &mut Shader, site: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    if shader.op(site).is_selection() {
        return pin_indices(shader, site, statements);
    }
    shader
        .children(site)
        .to_vec()
        .into_iter()
        .try_for_each(|operand| pin_operand(shader, operand, statements))
}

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
        cases.extend([with_index(shader, index)?, shader.build(Op::Jump(Jump::Break), [])?]);
    }
    let operands = [shader.name(selector), block(shader, cases)?];
    shader.build(Op::Switch, operands)
}
