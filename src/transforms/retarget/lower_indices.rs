//! Replaces a computed index with a choice among the possible ones, where the target does not allow it.
//!
//! `texture(s[i], p)` becomes `switch (i) { case 0: t = texture(s[0], p); break; default: t = texture(s[1], p); }`,
//! and so for arrays of images, of blocks and of fragment outputs. Older versions allow a loop's index, so there, and
//! for any array in WebGL 1, `a[k]` becomes `for (int i = 0; i < 2; i++) if (i == k) t = a[i];`

use super::{counting_loop, declare_local, goes_down_to_appendix_a};
use crate::back::glsl::{Construct, Target};
use crate::diagnostic::Result;
use crate::dialect::{Feature, Stage, Version};
use crate::tree::{
    Direction, Holds, ImageKind, Jump, Kind, NodeId, Op, Requirement, Shader, Storage, Subtree, Type, VariableId,
    counted_loop, typing,
};
use crate::tree_util::{
    access, assign, block, deep_copy, evaluate_once, has_side_effects, int, pin_indices, sequence, statement,
    temporary, whole_selection,
};

/// Lowers each index that `version` does not allow.
///
/// # Errors
/// If that takes too much code.
pub fn lower_indices(shader: &mut Shader, version: Version) -> Result<()> {
    if shader.dialect.version == version || !shader.may_contain(Kind::Index) {
        return Ok(());
    }
    let target = Target::new(shader, version);
    let by_loop = target.has_in_core(Feature::LoopSamplerIndex.availability());
    // A choice copies the other indices of its expression, which then have their turn.
    loop {
        let loop_indices = if by_loop { loop_indices(shader) } else { Vec::new() };
        let is_loop_constant = |index: NodeId| {
            by_loop
                && shader.descendants(index).all(|part| match shader.op(part) {
                    Op::Symbol(variable) => shader.constant(part).is_some() || loop_indices[variable.index()],
                    op => !matches!(op, Op::Call(_) | Op::Sequence),
                })
        };
        let forbidden = shader.find_where(Kind::Index, |node| match *shader.children(node) {
            [base, index] => {
                shader.constant(index).is_none() && is_restricted(shader, base, &target) && !is_loop_constant(index)
            }
            _ => false,
        });
        if forbidden.is_empty() {
            return Ok(());
        }
        for node in forbidden {
            if shader.is_attached(node) {
                choose_element(shader, node, by_loop)?;
            }
        }
    }
}

/// For each variable, whether it is the index of a counted loop.
fn loop_indices(shader: &Shader) -> Vec<bool> {
    let mut is_index = vec![false; shader.variable_ids().len()];
    for counted in
        shader.find(Kind::Loop).into_iter().filter_map(|node| counted_loop(shader, shader.operands(node)).ok())
    {
        is_index[counted.index.index()] = true;
    }
    is_index
}

/// Whether the target takes no freely computed index into `base`.
fn is_restricted(shader: &Shader, base: NodeId, target: &Target) -> bool {
    let (types, version) = (&shader.types, target.version);
    if types.element(shader.ty(base)).is_none_or(|(_, length)| length.get().is_none()) {
        return false;
    }
    let storage = shader.root_variable(base).map(|variable| shader[variable].storage);
    let selected = shader.ty(whole_selection(shader, base));
    let is_block = types.block(shader.ty(base)).is_some();
    let is_image = selected.image().is_some_and(|image| image.kind == ImageKind::Storage);
    match storage {
        _ if is_image || is_block && storage == Some(Storage::Buffer) => version.is_es(),
        _ if selected == Type::ATOMIC_UINT => false,
        _ if types.holds(selected).contains(Holds::OPAQUE) || is_block && storage == Some(Storage::Uniform) => {
            !target.has(Construct::Feature(Feature::DynamicSamplerIndex))
        }
        Some(Storage::Out | Storage::InOut)
            if shader.stage() == Stage::Fragment && version.is_es() && version.number >= 300 =>
        {
            shader.ty(base).is_array() && shader.symbol(base).is_some_and(|variable| shader[variable].builtin.is_none())
        }
        Some(Storage::Uniform) if shader.stage() == Stage::Vertex => false,
        _ => goes_down_to_appendix_a(shader, version),
    }
}

/// Replaces the smallest expression around `node` that has a value which a variable can hold, or has none.
pub(in crate::transforms) fn choose_element(shader: &mut Shader, node: NodeId, by_loop: bool) -> Result<()> {
    let whole = whole_selection(shader, node);
    let is_value = access(shader, whole) == Direction::In
        && typing::is_plain_data(&shader.types, shader.ty(whole))
        && shader.parent(whole).is_some_and(|user| !is_place(shader, user, shader.position(whole)));
    let site = if is_value {
        whole
    } else {
        // A sampler's constructor is passed on in its turn.
        let user = shader.ancestors(whole).find(|&it| !shader.ty(it).is_opaque());
        user.filter(|&it| shader.op(it).is_expression()).unwrap_or(whole)
    };
    let count = shader.types.element(shader.ty(shader.children(node)[0])).and_then(|(_, it)| it.get()).unwrap_or(1);
    shader.wrap(site, |shader, _| {
        let mut statements = Vec::new();
        // A loop names the expression once, and the indices of outer loops have to stay in it.
        if !by_loop || shader.children(site).iter().any(|&operand| has_side_effects(shader, operand)) {
            pin_operands(shader, site, &mut statements)?;
        }
        let index = shader.take(shader.children(node)[1]);
        let index = if shader.ty(index.id()) == Type::INT { index } else { shader.construct(Type::INT, [index])? };
        let (selector, declaration) = temporary(shader, index)?;
        statements.push(declaration);
        let ty = shader.ty(site);
        let has_result = typing::is_plain_data(&shader.types, ty);
        let result =
            has_result.then(|| declare_local(shader, ty, shader.precision(site), &mut statements)).transpose()?;
        let mut with_index = |shader: &mut Shader, index: Subtree| {
            shader.check_growth("choosing among this array's elements would take too much code")?;
            shader.set_child(node, 1, index);
            let copy = deep_copy(shader, site);
            let Some(result) = result.map(|result| shader.name(result)) else { return Ok(copy) };
            assign(shader, result, copy)
        };
        let build = if by_loop { as_loop } else { as_switch };
        statements.push(build(shader, selector, count, &mut with_index)?);
        let value = shader.name(result.unwrap_or(selector));
        sequence(shader, statements, value)
    })
}

/// Whether `user` needs its operand at `position` itself, and not a copy.
fn is_place(shader: &Shader, user: NodeId, position: usize) -> bool {
    let by_reference = match shader.op(user) {
        Op::Builtin(overload) => overload
            .parameters()
            .get(position)
            .is_some_and(|it| matches!(it.requirement, Requirement::Memory | Requirement::Interpolant)),
        op => op == Op::Length,
    };
    by_reference || shader.direction(user, position) != Direction::In
}

/// Evaluates all that `site` computes from, in order, so that copies of it are small and do nothing twice.
fn pin_operands(shader: &mut Shader, site: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    if shader.op(site).is_selection() {
        return pin_indices(shader, site, statements);
    }
    for (position, operand) in shader.children(site).to_vec().into_iter().enumerate() {
        if is_place(shader, site, position) {
            pin_indices(shader, operand, statements)?;
        } else {
            shader.wrap(operand, |shader, value| evaluate_once(shader, value, statements))?;
        }
    }
    Ok(())
}

type WithIndex<'a> = dyn FnMut(&mut Shader, Subtree) -> Result<Subtree> + 'a;

fn as_loop(shader: &mut Shader, selector: VariableId, count: u32, with_index: &mut WithIndex<'_>) -> Result<Subtree> {
    let (search, i) = counting_loop(shader, count)?;
    let index = shader.name(i);
    let chosen =
        statement!(shader, "if ($i == $selector) { $access; }", i, selector, access = with_index(shader, index)?)?;
    shader.push_child(shader.children(search.id())[3], chosen);
    Ok(search)
}

fn as_switch(shader: &mut Shader, selector: VariableId, count: u32, with_index: &mut WithIndex<'_>) -> Result<Subtree> {
    let mut cases = Vec::new();
    for position in 0..count as i32 {
        let (label, index) = (int(shader, position), int(shader, position));
        let is_last = position + 1 == count as i32;
        cases.push(if is_last { shader.build(Op::Default, [])? } else { shader.build(Op::Case, [label])? });
        cases.extend([with_index(shader, index)?, shader.build(Op::Jump(Jump::Break), [])?]);
    }
    let operands = [shader.name(selector), block(shader, cases)?];
    shader.build(Op::Switch, operands)
}
