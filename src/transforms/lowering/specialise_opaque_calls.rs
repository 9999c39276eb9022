//! Copies each function with opaque parameters, once for each set of uniforms that it is called
//! with.
//!
//! `f(images[i], p)` becomes `f1(i, p)`, where `f1` names `images[index]` in the place of its first
//! parameter. A constant index goes into the copy. All copies keep the name, which the writers tell
//! apart.

use hashbrown::HashMap;

use super::Descriptors;
use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{
    Direction, Function, FunctionId, ImageKind, Kind, NodeId, Op, Shader, Storage, Subtree, Type,
    UnaryOp, Variable, VariableId,
};
use crate::tree_util::{deep_copy, define_function, drop_functions, indices, int};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index {
    Constant(i32),
    Passed { ty: Type, is_nonuniform: bool },
}

/// The uniform that an argument is a part of, and its indices.
type Source = (VariableId, Vec<Index>);

/// Removes the parameters that a target with such `descriptors` cannot have.
///
/// Where they are combined, a single sampler or texture can still be passed. Where they are split,
/// nothing can.
///
/// # Errors
/// If the copies take too much code.
pub fn specialise_opaque_calls(shader: &mut Shader, descriptors: Descriptors) -> Result<()> {
    specialise_calls(shader, &|shader, ty| must_go(shader, ty, descriptors))
}

/// Whether the parameters of a type must go.
type Selection<'a> = &'a dyn Fn(&Shader, Type) -> bool;

/// Removes the opaque parameters whose type `must_go`.
pub(in crate::transforms) fn specialise_calls(
    shader: &mut Shader,
    must_go: Selection<'_>,
) -> Result<()> {
    let is_generic = |shader: &Shader, function: FunctionId| {
        shader[function].parameters.iter().any(|&it| must_go(shader, shader[it].ty))
            && shader.body(function).is_some()
    };
    if !shader.function_ids().any(|function| is_generic(shader, function)) {
        return Ok(());
    }
    let generic: Vec<bool> =
        shader.function_ids().map(|function| is_generic(shader, function)).collect();
    let is_original = |function: FunctionId| generic.get(function.index()) == Some(&true);
    let callee = |shader: &Shader, node| match shader.op(node) {
        Op::Call(callee) if is_original(callee) => Some((node, callee)),
        _ => None,
    };
    let calls = shader
        .find_where(Kind::Call, |call| !shader.enclosing_function(call).is_some_and(is_original));
    let mut pending: Vec<(NodeId, FunctionId)> =
        calls.into_iter().rev().filter_map(|it| callee(shader, it)).collect();
    let mut copies = HashMap::new();
    while let Some((call, function)) = pending.pop() {
        let (sources, arguments) = take_arguments(shader, call, function, must_go)?;
        let key = (function, sources);
        let copy = match copies.get(&key) {
            Some(&copy) => copy,
            None => {
                let (copy, body) = copy_function(shader, function, &key.1)?;
                pending.extend(shader.descendants(body).filter_map(|node| callee(shader, node)));
                *copies.entry(key).or_insert(copy)
            }
        };
        shader.wrap(call, |shader, _| shader.build(Op::Call(copy), arguments))?;
    }
    drop_functions(shader, is_original);
    Ok(())
}

fn must_go(shader: &Shader, ty: Type, descriptors: Descriptors) -> bool {
    let is_passable =
        ty.image().map_or(ty != Type::ATOMIC_UINT, |it| it.kind != ImageKind::Storage);
    shader.types.innermost(ty).is_opaque()
        && (descriptors != Descriptors::Combined || ty.is_array() || !is_passable)
}

/// The source of each argument of `call` that must go, and the arguments that are passed in the
/// end.
fn take_arguments(
    shader: &mut Shader,
    call: NodeId,
    callee: FunctionId,
    must_go: Selection<'_>,
) -> Result<(Vec<Option<Source>>, Vec<Subtree>)> {
    let mut sources = Vec::new();
    let mut passed = Vec::new();
    for (position, argument) in shader.take_children(call).into_iter().enumerate() {
        if must_go(shader, shader[shader[callee].parameters[position]].ty) {
            sources.push(Some(take_source(shader, argument.id(), &mut passed)?));
        } else {
            sources.push(None);
            passed.push(argument);
        }
    }
    Ok((sources, passed))
}

/// Where `argument` comes from. The indices that are not constant go to `passed`.
fn take_source(shader: &mut Shader, argument: NodeId, passed: &mut Vec<Subtree>) -> Result<Source> {
    let Some(uniform) = shader.root_variable(argument) else {
        let message = "for this target, an opaque argument must be a uniform or a parameter";
        return Err(Diagnostic::error(shader.span(argument), message));
    };
    let root = shader.types.innermost(shader[uniform].ty);
    if root.is_struct() && shader.types.block(root).is_none() {
        let message = "for this target, an image or an array in a struct cannot be an argument";
        return Err(Diagnostic::error(shader.span(argument), message));
    }
    let indices = indices(shader, argument).into_iter().map(|index| match shader.integer(index) {
        Some(value) => Index::Constant(value as i32),
        None => {
            let kind =
                Index::Passed { ty: shader.ty(index), is_nonuniform: shader.is_nonuniform(index) };
            passed.push(shader.take(index));
            kind
        }
    });
    Ok((uniform, indices.collect()))
}

/// A copy of `function` for `sources`, which has one entry for each parameter, and the copy's body.
fn copy_function(
    shader: &mut Shader,
    function: FunctionId,
    sources: &[Option<Source>],
) -> Result<(FunctionId, NodeId)> {
    let original = shader[function].clone();
    let mut parameters = Vec::new();
    let mut stand_ins = HashMap::new();
    for (&old, source) in original.parameters.iter().zip(sources) {
        let stand_in = match source {
            Some(source) => select(shader, source, &mut parameters)?,
            None => add_parameter(shader, shader[old].clone(), &mut parameters),
        };
        stand_ins.insert(old, stand_in.id());
    }
    let body = deep_copy(shader, shader.body(function).unwrap_or(NodeId::NONE));
    let top = body.id();
    let uses = shader
        .descendants(top)
        .filter_map(|node| Some((node, *stand_ins.get(&shader.symbol(node)?)?)));
    for (node, stand_in) in Vec::from_iter(uses) {
        let stand_in = deep_copy(shader, stand_in);
        shader.replace(node, stand_in);
    }
    let message = "functions with opaque parameters are called in too many ways";
    shader.check_growth(message).map_err(|error| error.or_at(original.span))?;
    let copy = Function { parameters, definition: None, ..original };
    Ok((define_function(shader, copy, body)?, top))
}

/// The expression for `source`, with a new parameter for each index that is passed.
fn select(
    shader: &mut Shader,
    (uniform, indices): &Source,
    parameters: &mut Vec<VariableId>,
) -> Result<Subtree> {
    let whole = shader.name(*uniform);
    indices.iter().try_fold(whole, |base, &index| {
        let index = match index {
            Index::Constant(value) => int(shader, value),
            Index::Passed { ty, is_nonuniform } => {
                let name = shader.names.intern("index");
                let precision = shader.highest_precision(ty);
                let parameter =
                    Variable::internal(name, ty, precision, Storage::Parameter(Direction::In));
                let index = add_parameter(shader, parameter, parameters);
                if is_nonuniform {
                    shader.build(Op::Unary(UnaryOp::Nonuniform), index)?
                } else {
                    index
                }
            }
        };
        shader.build(Op::Index, [base, index])
    })
}

/// Adds `parameter`, and names it.
fn add_parameter(
    shader: &mut Shader,
    parameter: Variable,
    parameters: &mut Vec<VariableId>,
) -> Subtree {
    let id = shader.add_variable(parameter);
    parameters.push(id);
    shader.name(id)
}
