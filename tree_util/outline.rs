//! Turning operations into calls of generated functions, which are legal anywhere and take each
//! operand once.

use hashbrown::HashMap;

use super::{Hole, block, component, define_function, parse_expression};
use crate::diagnostic::Result;
use crate::tree::{
    Direction, Function, FunctionId, Key, NodeId, Op, Precision, Shader, Storage, Subtree, Type,
    Variable, VariableId,
};

/// An operation, with the types of its result and its operands.
type Signature = (Op, Vec<(Type, Precision)>);

/// Those nodes of [`Shader::find_where`] that are no constant expression, so that a call or
/// statements can replace them.
#[inline]
pub fn find_computed(
    shader: &Shader,
    key: impl Into<Key>,
    is_wanted: impl Fn(NodeId) -> bool,
) -> Vec<NodeId> {
    shader.find_where(key, |node| is_wanted(node) && !shader.is_constant_expression(node))
}

/// Makes each of `nodes` a call with the same operands, of a function called `name`. Like nodes
/// share one.
///
/// `build` gets the type to return and the parameters, and makes the value.
///
/// # Errors
/// Those of `build`.
pub fn outline(
    shader: &mut Shader,
    nodes: Vec<NodeId>,
    name: &str,
    build: impl Fn(&mut Shader, Type, &[VariableId]) -> Result<Subtree>,
) -> Result<()> {
    let mut functions: HashMap<Signature, FunctionId> = HashMap::new();
    for node in nodes {
        let own = shader.precision(node);
        let typed = |&part: &NodeId| {
            let ty = shader.ty(part);
            let highest = shader.highest_precision(shader.ty(part));
            (
                ty,
                if highest == Precision::None {
                    highest
                } else {
                    shader.precision(part).or(own).or(highest)
                },
            )
        };
        let signature =
            (shader.op(node), [node].iter().chain(shader.children(node)).map(typed).collect());
        let function = match functions.get(&signature) {
            Some(&function) => function,
            None => {
                let function = define(shader, name, &signature.1, &build)
                    .map_err(|it| it.or_at(shader.span(node)))?;
                *functions.entry(signature).or_insert(function)
            }
        };
        let operands = shader.take_children(node);
        let call = shader.build(Op::Call(function), operands)?;
        shader.replace(node, call);
    }
    Ok(())
}

fn define(
    shader: &mut Shader,
    name: &str,
    types: &[(Type, Precision)],
    build: impl Fn(&mut Shader, Type, &[VariableId]) -> Result<Subtree>,
) -> Result<FunctionId> {
    let (result, precision) = types[0];
    let mut parameters = Vec::new();
    for (&(ty, precision), letter) in types[1..].iter().zip(('a'..='z').cycle()) {
        let name = shader.names.intern(letter.encode_utf8(&mut [0; 4]));
        parameters.push(shader.add_variable(Variable::internal(
            name,
            ty,
            precision,
            Storage::Parameter(Direction::In),
        )));
    }
    let value = build(shader, result, &parameters)?;
    let leave = shader.build(Op::Return, [value])?;
    let body = block(shader, [leave])?;
    let name = shader.names.intern(name);
    define_function(shader, Function::internal(name, result, precision, parameters), body)
}

/// [`outline`] for operations on scalars and vectors, where the expression `text` gives one
/// component of the result.
///
/// Its holes are the operands' components, in the order of `holes`. A scalar operand stands for
/// each component.
///
/// # Errors
/// If `text` does not suit the operands.
pub fn outline_by_component(
    shader: &mut Shader,
    nodes: Vec<NodeId>,
    name: &str,
    holes: &[&str],
    text: &str,
) -> Result<()> {
    outline(shader, nodes, name, |shader, ty, parameters| {
        let mut results = Vec::new();
        for position in 0..ty.rows() {
            let part = |&it: &VariableId| component(shader, it, position).map(Hole::from);
            let parts: Vec<Hole> = parameters.iter().map(part).collect::<Result<_>>()?;
            results.push(parse_expression(shader, text, holes.iter().copied().zip(parts))?);
        }
        if ty.is_scalar() { Ok(results.remove(0)) } else { shader.construct(ty, results) }
    })
}
