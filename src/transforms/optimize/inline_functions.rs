//! Replaces a call with the function's body: if it is the only call, if the body is tiny, or if all
//! the arguments are constants.
//!
//! `y = f(a) + 1.0;` becomes `float x = a; float t = x * x; y = t + 1.0;`

use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::transforms::normalize::{drop_unused, flatten_sequences};
use crate::tree::{
    CallGraph, Direction, Function, FunctionId, HintKind, Holds, Kind, NodeId, Op, Qualifiers,
    Shader, Storage, Subroutine, Subtree, Type, Variable, VariableId,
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
/// Each `return` that is moved to the end nests the rest of the body deeper.
const MOST_RETURNS: usize = 8;
/// Sharing an argument compares it with all the others, so a longer call copies them all.
const MOST_COMPARED_ARGUMENTS: usize = 16;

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
    let mut budget = shader.node_count();
    // Callees come first, so the calls in a function are all inlined or kept before it is copied.
    for callee in CallGraph::new(shader).callees_first().unwrap_or_default() {
        inline_calls(shader, callee, &calls[callee.index()], &mut budget)?;
    }
    drop_unused(shader)?;
    flatten_sequences(shader)
}

/// Inlines those `calls` of `callee` that are worth it. Each copy is paid for from `budget`.
fn inline_calls(
    shader: &mut Shader,
    callee: FunctionId,
    calls: &[NodeId],
    budget: &mut usize,
) -> Result<()> {
    let Some(body) = shader.body(callee) else { return Ok(()) };
    if !can_inline(shader, callee, body) {
        return Ok(());
    }
    let size = shader.descendants(body).count();
    let is_only_call = calls.len() == 1;
    let is_worthwhile = |shader: &Shader, call: NodeId| {
        is_only_call || size <= TINY || (size <= SMALL && has_constant_arguments(shader, call))
    };
    if !calls.iter().any(|&call| is_worthwhile(shader, call)) || !move_returns_last(shader, body)? {
        return Ok(());
    }
    let height = shader.height(body);
    let cost = if is_only_call { 0 } else { size };
    for &call in calls {
        if is_worthwhile(shader, call) && cost <= *budget && fits(shader, call, callee, height) {
            *budget -= cost;
            inline(shader, call, callee, is_only_call)?;
        }
    }
    Ok(())
}

fn has_constant_arguments(shader: &Shader, call: NodeId) -> bool {
    let arguments = shader.children(call);
    !arguments.is_empty() && arguments.iter().all(|&argument| shader.constant(argument).is_some())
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
        let Some(id) = shader.declared(node) else { return false };
        shader.types.holds(shader[id].ty).contains(Holds::SPECIALIZED)
    };
    function.subroutine == Subroutine::No
        && !shader.descendants(body).any(is_specialized)
        && !function.definition.is_some_and(|node| shader.has_hint(node, HintKind::DontInline))
        && function.qualifiers.is_empty()
        && is_copyable(function.result)
        && function.parameters.iter().all(|&parameter| is_plain(&shader[parameter]))
}

/// A ray query or a hit object counts, since it cannot be copied either.
fn is_opaque(shader: &Shader, parameter: VariableId) -> bool {
    shader.types.holds(shader[parameter].ty).intersects(Holds::OPAQUE | Holds::OBJECT)
}

/// Whether `argument` is the same part of the same variable whenever it is evaluated.
fn has_constant_path(shader: &Shader, argument: NodeId) -> bool {
    shader.root_variable(argument).is_some()
        && indices(shader, argument).into_iter().all(|index| shader.constant(index).is_some())
}

/// Whether a body of `height` can stand where `call` does.
fn fits(shader: &Shader, call: NodeId, callee: FunctionId, height: usize) -> bool {
    let is_statement = shader.is_in_block(call);
    let depth = shader.ancestors(call).count() + height.max(shader.height(call));
    // No local can be opaque, so such an argument is repeated at each use.
    let can_pass = |(&argument, &parameter): (&NodeId, &VariableId)| {
        !is_opaque(shader, parameter)
            || (has_constant_path(shader, argument)
                && shader.precision(argument) == shader[parameter].precision)
    };
    (is_statement || shader.ty(call) != Type::VOID)
        && shader.enclosing_function(call).is_some()
        && depth <= DEEPEST
        && shader.children(call).iter().zip(&shader[callee].parameters).all(can_pass)
}

fn returns(shader: &Shader, node: NodeId) -> impl Iterator<Item = NodeId> {
    shader.descendants(node).filter(|&it| shader.op(it) == Op::Return)
}

/// Tries to make each `return` in `list` the last thing that it does, by moving what follows an
/// `if` into it. Returns whether that has worked.
fn move_returns_last(shader: &mut Shader, list: NodeId) -> Result<bool> {
    let statements = shader.children(list);
    let may_return = |&statement: &NodeId| returns(shader, statement).next().is_some();
    let Some(position) = statements.iter().position(may_return) else { return Ok(true) };
    let statement = statements[position];
    let is_last = position + 1 == statements.len();
    match shader.op(statement) {
        Op::Return => return Ok(is_last),
        Op::Block if is_last => return move_returns_last(shader, statement),
        Op::If if returns(shader, list).count() <= MOST_RETURNS => {}
        _ => return Ok(false),
    }
    if !is_last && !absorb_rest(shader, list, statement)? {
        return Ok(false);
    }
    for arm in arms(shader, statement) {
        if !move_returns_last(shader, arm)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The blocks of an `if`.
fn arms(shader: &Shader, statement: NodeId) -> Vec<NodeId> {
    let mut arms = shader.children(statement).to_vec();
    arms.retain(|&child| shader.op(child) == Op::Block);
    arms
}

/// Moves what follows the `if` at `statement` in `list` into its one branch that does not return.
/// Returns `false` if there are several.
fn absorb_rest(shader: &mut Shader, list: NodeId, statement: NodeId) -> Result<bool> {
    let mut open = arms(shader, statement);
    open.retain(|&arm| shader.children(arm).last().is_none_or(|&it| shader.op(it) != Op::Return));
    let has_else = shader.children(statement).len() % 2 == 1;
    // A missing `else` is a branch that does not return.
    let open_branches = if has_else { open.len() } else { open.len() + 1 };
    if open_branches > 1 {
        return Ok(false);
    }
    let following = shader.position(statement) + 1..shader.children(list).len();
    let rest = shader.splice(list, following, []);
    if let Some(&arm) = open.first() {
        for moved in rest {
            shader.push_child(arm, moved);
        }
    } else if !has_else {
        let otherwise = block(shader, rest)?;
        shader.push_child(statement, otherwise);
    }
    Ok(true)
}

/// Whether the callee may work on the argument at `position` itself, since nothing could tell that
/// from a copy.
fn is_shared(shader: &Shader, call: NodeId, position: usize, parameter: VariableId) -> bool {
    if is_opaque(shader, parameter) {
        return true;
    }
    let arguments = shader.children(call);
    let argument = arguments[position];
    if shader.direction(call, position) != Direction::InOut
        || arguments.len() > MOST_COMPARED_ARGUMENTS
    {
        return false;
    }
    let Some(root) = shader.root_variable(argument) else { return false };
    let is_name_or_member = |part: NodeId| {
        matches!(shader.op(part), Op::Symbol(_) | Op::Field(_)) && !shader.ty(part).is_reference()
    };
    let interferes = |other: usize| {
        let is_alias = other != position
            && shader.direction(call, other) != Direction::In
            && shader.root_variable(arguments[other]) == Some(root);
        is_alias || has_side_effects(shader, arguments[other])
    };
    shader[root].storage.is_in_function()
        && shader.selections(argument).all(is_name_or_member)
        && shader.precision(argument) == shader[parameter].precision
        && !(0..arguments.len()).any(interferes)
}

/// Replaces `call` with the body of `callee`, which is moved there or else copied.
fn inline(shader: &mut Shader, call: NodeId, callee: FunctionId, is_moved: bool) -> Result<()> {
    let mut shared = Vec::new();
    for (position, &parameter) in shader[callee].parameters.iter().enumerate() {
        shared.push(is_shared(shader, call, position, parameter));
    }
    let (declarations, body) = instantiate(shader, callee, is_moved)?;
    let arguments = shader.take_children(call);
    let mut passing = Passing::default();
    for (position, (argument, declaration)) in arguments.into_iter().zip(declarations).enumerate() {
        passing.pass(shader, argument, declaration, shared[position])?;
    }
    let Passing { mut statements, copies_out, aliases } = passing;
    substitute(shader, body.id(), aliases);
    let result = store_results(shader, callee, body, &mut statements)?;
    statements.extend(copies_out);
    let new = match result {
        Some(result) => {
            let value = shader.name(result);
            sequence(shader, statements, value)?
        }
        None => block(shader, statements)?,
    };
    shader.replace(call, new);
    Ok(())
}

/// The code that passes the arguments of one call.
#[derive(Default)]
struct Passing {
    /// What runs before the body.
    statements: Vec<Subtree>,
    /// What runs after it.
    copies_out: Vec<Subtree>,
    /// Each parameter that stands for its argument itself.
    aliases: Vec<(VariableId, NodeId)>,
}

impl Passing {
    /// Turns the parameter that `declaration` declares into a local, and gives it `argument`.
    fn pass(
        &mut self,
        shader: &mut Shader,
        argument: Subtree,
        declaration: Subtree,
        is_shared: bool,
    ) -> Result<()> {
        let local = shader.declared(declaration.id()).expect("it declares a parameter");
        let direction = shader[local].storage.direction();
        shader[local].storage = Storage::Local;
        shader[local].qualifiers = Qualifiers::empty();
        if is_shared {
            self.aliases.push((local, argument.id()));
            return Ok(());
        }
        if direction == Direction::In {
            shader.push_child(declaration.id(), argument);
        } else {
            pin_indices(shader, argument.id(), &mut self.statements)?;
            if direction == Direction::InOut {
                let value = deep_copy(shader, argument.id());
                shader.push_child(declaration.id(), value);
            }
            let value = shader.name(local);
            self.copies_out.push(assign(shader, argument, value)?);
        }
        self.statements.push(declaration);
        Ok(())
    }
}

/// A declaration for each parameter of `callee`, and its body.
fn instantiate(
    shader: &mut Shader,
    callee: FunctionId,
    is_moved: bool,
) -> Result<(Vec<Subtree>, Subtree)> {
    let body = shader.body(callee).expect("only what is defined is inlined");
    let mut declarations = Vec::new();
    for parameter in shader[callee].parameters.clone() {
        declarations.push(shader.build(Op::Declaration(parameter), [])?);
    }
    if is_moved {
        let empty = block(shader, [])?;
        return Ok((declarations, shader.swap(body, empty)));
    }
    // They are copied together, so that the new body names the new parameters.
    let mut originals: Vec<NodeId> = declarations.iter().map(Subtree::id).collect();
    originals.push(body);
    let mut copies = deep_copy_all(shader, &originals);
    let body = copies.remove(declarations.len());
    Ok((copies, body))
}

/// Puts a copy of its argument in the place of each use of a variable in `aliases`.
fn substitute(shader: &mut Shader, body: NodeId, mut aliases: Vec<(VariableId, NodeId)>) {
    tiny_sort::stable::sort(&mut aliases);
    let mut uses = Vec::new();
    for node in shader.descendants(body) {
        if let Some(variable) = shader.symbol(node)
            && let Ok(position) = aliases.binary_search_by_key(&variable, |&(alias, _)| alias)
        {
            let (_, argument) = aliases[position];
            uses.push((node, argument));
        }
    }
    for (node, argument) in uses {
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
    let Function { result: ty, precision, .. } = shader[callee];
    let mut result = None;
    if ty != Type::VOID {
        result = Some(declare_local(shader, (ty, precision), None, statements)?);
    }
    let exits: Vec<NodeId> = returns(shader, body.id()).collect();
    for exit in exits {
        let mut operands = shader.take_children(exit);
        let store = if let Some(result) = result
            && let Some(value) = operands.pop()
        {
            let target = shader.name(result);
            assign(shader, target, value)?
        } else {
            block(shader, operands)?
        };
        shader.replace(exit, store);
    }
    statements.push(body);
    Ok(result)
}
