//! Puts a function's body in the place of its call: if that is the only one, if the body is tiny,
//! or if all the arguments are known.
//!
//! `y = f(a) + 1.0;` becomes `float x = a; float t = x * x; y = t + 1.0;`

use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::transforms::normalize::{drop_unused, flatten_sequences};
use crate::tree::{
    CallGraph, Direction, FunctionId, Holds, Kind, NodeId, Op, Qualifiers, Shader, Storage,
    Subroutine, Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{
    assign, block, declare_local, deep_copy, deep_copy_all, find_main, has_side_effects, indices,
    pin_indices, sequence,
};

/// The nodes of a body that is no larger than its call.
const TINY: usize = 12;
/// The nodes of a body that is worth a copy for constant arguments.
const SMALL: usize = 256;
/// How deep the tree may get by inlining.
const DEEPEST: usize = 128;
const MOST_RETURNS: usize = 8;

/// Inlines calls. A shader without `main` is a library, and stays as it is.
pub fn inline_functions(shader: &mut Shader) -> Result<()> {
    if find_main(shader).is_none() || shader.function_ids().len() == 1 {
        return Ok(());
    }
    let mut calls = vec![Vec::new(); shader.function_ids().len()];
    for call in shader.find(Kind::Call) {
        if let Op::Call(callee) = shader.op(call) {
            calls[callee.index()].push(call);
        }
    }
    // Copies may at most double the tree.
    let mut room = shader.node_count();
    // Callees come first, so the calls of a function are all inlined or kept before any of them is
    // copied.
    for callee in CallGraph::new(shader).callees_first().unwrap_or_default() {
        let Some(body) = shader.body(callee).filter(|&body| can_inline(shader, callee, body))
        else {
            continue;
        };
        let calls = &calls[callee.index()];
        let size = shader.descendants(body).count();
        let is_wanted = |shader: &Shader, call: NodeId| {
            let is_known = size <= SMALL
                && shader.children(call).iter().all(|&it| shader.constant(it).is_some());
            calls.len() == 1 || size <= TINY || is_known && !shader.children(call).is_empty()
        };
        if !calls.iter().any(|&call| is_wanted(shader, call)) || !returns_last(shader, body)? {
            continue;
        }
        let height = shader.height(body);
        for &call in calls {
            let is_moved = calls.len() == 1;
            if is_wanted(shader, call)
                && (is_moved || size <= room)
                && fits(shader, call, callee, height)
            {
                room -= if is_moved { 0 } else { size };
                inline(shader, call, callee, is_moved)?;
            }
        }
    }
    drop_unused(shader)?;
    flatten_sequences(shader)
}

fn can_inline(shader: &Shader, callee: FunctionId, body: NodeId) -> bool {
    let function = &shader[callee];
    let is_copyable = |ty: Type| {
        shader.dialect.has(Feature::ArrayValues) || !shader.types.holds(ty).contains(Holds::ARRAY)
    };
    let is_plain = |parameter: &Variable| {
        is_copyable(parameter.ty) && (parameter.qualifiers - Qualifiers::CONST).is_empty()
    };
    // The size of such an array may name a local constant, and would not follow it into a copy.
    let is_specialized = |node| {
        shader
            .declared(node)
            .is_some_and(|id| shader.types.holds(shader[id].ty).contains(Holds::SPECIALIZED))
    };
    function.subroutine == Subroutine::No
        && !shader.descendants(body).any(is_specialized)
        && function.qualifiers.is_empty()
        && is_copyable(function.result)
        && function.parameters.iter().all(|&parameter| is_plain(&shader[parameter]))
}

fn is_opaque(shader: &Shader, parameter: VariableId) -> bool {
    shader.types.holds(shader[parameter].ty).contains(Holds::OPAQUE)
}

/// Whether `argument` is the same part of the same variable whenever it is evaluated.
fn is_fixed_place(shader: &Shader, argument: NodeId) -> bool {
    shader.root_variable(argument).is_some()
        && indices(shader, argument).into_iter().all(|index| shader.constant(index).is_some())
}

fn fits(shader: &Shader, call: NodeId, callee: FunctionId, height: usize) -> bool {
    let mut arguments = shader.children(call).iter().zip(&shader[callee].parameters);
    let is_statement = shader.parent(call).is_some_and(|it| shader.op(it) == Op::Block);
    (is_statement || shader.ty(call) != Type::VOID)
        && shader.enclosing_function(call).is_some()
        && shader.ancestors(call).count() + height.max(shader.height(call)) <= DEEPEST
        && arguments.all(|(&argument, &parameter)| {
            !is_opaque(shader, parameter)
                || is_fixed_place(shader, argument)
                    && shader.precision(argument) == shader[parameter].precision
        })
}

fn returns(shader: &Shader, node: NodeId) -> impl Iterator<Item = NodeId> {
    shader.descendants(node).filter(|&it| shader.op(it) == Op::Return)
}

/// Tries to make each `return` in `list` the last thing that it does, by moving what follows an
/// `if` into it.
fn returns_last(shader: &mut Shader, list: NodeId) -> Result<bool> {
    let statements = shader.children(list);
    let Some(position) = statements.iter().position(|&it| returns(shader, it).next().is_some())
    else {
        return Ok(true);
    };
    let statement = statements[position];
    let rest = position + 1..statements.len();
    match shader.op(statement) {
        Op::Return => return Ok(rest.is_empty()),
        Op::Block if rest.is_empty() => return returns_last(shader, statement),
        Op::If if returns(shader, list).count() <= MOST_RETURNS => {}
        _ => return Ok(false),
    }
    let arms = |shader: &Shader| {
        Vec::from_iter(
            shader.children(statement).iter().copied().filter(|&it| shader.op(it) == Op::Block),
        )
    };
    if !rest.is_empty() {
        let goes_on = |&arm: &NodeId| {
            shader.children(arm).last().is_none_or(|&last| shader.op(last) != Op::Return)
        };
        let open = Vec::from_iter(arms(shader).into_iter().filter(goes_on));
        let has_else = shader.children(statement).len() % 2 == 1;
        if open.len() > usize::from(has_else) {
            return Ok(false);
        }
        let rest = shader.splice(list, rest, []);
        if let Some(&arm) = open.first() {
            rest.into_iter().for_each(|moved| shader.push_child(arm, moved));
        } else if !has_else {
            let otherwise = block(shader, rest)?;
            shader.push_child(statement, otherwise);
        }
    }
    arms(shader).into_iter().try_fold(true, |all, arm| Ok(all && returns_last(shader, arm)?))
}

/// Whether the callee may work on the argument at `position` itself, since nothing could tell that
/// from a copy.
fn is_shared(shader: &Shader, call: NodeId, position: usize, parameter: VariableId) -> bool {
    let arguments = shader.children(call);
    let root = shader.root_variable(arguments[position]);
    let is_apart = |other: usize| {
        shader.direction(call, other) == Direction::In
            || shader.root_variable(arguments[other]) != root
    };
    is_opaque(shader, parameter)
        || shader.direction(call, position) == Direction::InOut
            && arguments.len() <= 16
            && root.is_some_and(|it| shader[it].storage.is_in_function())
            && shader.selections(arguments[position]).all(|it| {
                matches!(shader.op(it), Op::Symbol(_) | Op::Field(_))
                    && !shader.ty(it).is_reference()
            })
            && shader.precision(arguments[position]) == shader[parameter].precision
            && (0..arguments.len()).all(|other| {
                (other == position || is_apart(other))
                    && !has_side_effects(shader, arguments[other])
            })
}

fn inline(shader: &mut Shader, call: NodeId, callee: FunctionId, is_moved: bool) -> Result<()> {
    let parameters = shader[callee].parameters.clone();
    let shared = Vec::from_iter(
        parameters.iter().enumerate().map(|(at, &it)| is_shared(shader, call, at, it)),
    );
    let (declarations, body) = instantiate(shader, callee, is_moved)?;
    let mut statements = Vec::new();
    let mut copies_out = Vec::new();
    let mut aliases = Vec::new();
    for ((argument, declaration), is_shared) in
        shader.take_children(call).into_iter().zip(declarations).zip(shared)
    {
        let Op::Declaration(local) = shader.op(declaration.id()) else { continue };
        let storage = std::mem::replace(&mut shader[local].storage, Storage::Local);
        shader[local].qualifiers = Qualifiers::empty();
        if is_shared {
            aliases.push((local, argument.id()));
            continue;
        } else if storage == Storage::Parameter(Direction::In) {
            shader.push_child(declaration.id(), argument);
        } else {
            pin_indices(shader, argument.id(), &mut statements)?;
            if storage == Storage::Parameter(Direction::InOut) {
                let value = deep_copy(shader, argument.id());
                shader.push_child(declaration.id(), value);
            }
            let value = shader.name(local);
            copies_out.push(assign(shader, argument, value)?);
        }
        statements.push(declaration);
    }
    substitute(shader, body.id(), aliases);
    let result = store_results(shader, callee, body, &mut statements)?;
    statements.extend(copies_out);
    let new = match result.map(|result| shader.name(result)) {
        Some(value) => sequence(shader, statements, value)?,
        None => block(shader, statements)?,
    };
    shader.replace(call, new);
    Ok(())
}

/// A declaration for each parameter of `callee`, and its body.
fn instantiate(
    shader: &mut Shader,
    callee: FunctionId,
    is_moved: bool,
) -> Result<(Vec<Subtree>, Subtree)> {
    let body = shader.body(callee).expect("only what is defined is inlined");
    let parameters = shader[callee].parameters.clone().into_iter();
    let declarations: Vec<Subtree> =
        parameters.map(|it| shader.build(Op::Declaration(it), [])).collect::<Result<_>>()?;
    if is_moved {
        let empty = block(shader, [])?;
        return Ok((declarations, shader.swap(body, empty)));
    }
    let mut copies =
        deep_copy_all(shader, &Vec::from_iter(declarations.iter().map(Subtree::id).chain([body])));
    let body = copies.remove(declarations.len());
    Ok((copies, body))
}

/// Puts a copy of its argument in the place of each use of a variable in `aliases`.
fn substitute(shader: &mut Shader, body: NodeId, mut aliases: Vec<(VariableId, NodeId)>) {
    aliases.sort_unstable();
    let alias = |node: NodeId| {
        Some((
            node,
            aliases[aliases.binary_search_by_key(&shader.symbol(node)?, |it| it.0).ok()?].1,
        ))
    };
    for (node, argument) in Vec::from_iter(shader.descendants(body).filter_map(alias)) {
        let copy = deep_copy(shader, argument);
        shader.replace(node, copy);
    }
}

/// Appends `body` to `statements`, with a store to a new variable for each `return`.
fn store_results(
    shader: &mut Shader,
    callee: FunctionId,
    body: Subtree,
    statements: &mut Vec<Subtree>,
) -> Result<Option<VariableId>> {
    let typed = (shader[callee].result, shader[callee].precision);
    let result = (typed.0 != Type::VOID)
        .then(|| declare_local(shader, typed, None, statements))
        .transpose()?;
    for leave in Vec::from_iter(returns(shader, body.id())) {
        let target = result.map(|result| shader.name(result));
        let mut value = shader.take_children(leave);
        let store = match target.zip(value.pop_if(|_| result.is_some())) {
            Some((target, value)) => assign(shader, target, value)?,
            None => block(shader, value)?,
        };
        shader.replace(leave, store);
    }
    statements.push(body);
    Ok(result)
}
