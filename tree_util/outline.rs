//! Turning operations into calls of generated functions, which are legal anywhere and evaluate each
//! operand once.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::{Hole, block, component, define_function, parse_expression};
use crate::diagnostic::Result;
use crate::tree::{
    Direction, Function, FunctionId, Key, NodeId, Op, Precision, Shader, Storage, Subtree, Type,
    Variable, VariableId,
};

/// An operation, with the type of its result and then those of its operands.
type Signature = (Op, SmallVec<[(Type, Precision); 4]>);

/// Makes a function's value from the type to return and the parameters.
type Build<'a> = dyn Fn(&mut Shader, Type, &[VariableId]) -> Result<Subtree> + 'a;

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

/// Makes each of `nodes` a call with the same operands, of a function called `name`. Nodes with
/// the same operation and types share a function.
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
    if nodes.is_empty() { Ok(()) } else { outline_each(shader, nodes, name, &build) }
}

fn outline_each(
    shader: &mut Shader,
    nodes: Vec<NodeId>,
    name: &str,
    build: &Build<'_>,
) -> Result<()> {
    let mut functions: HashMap<Signature, FunctionId> = HashMap::new();
    for node in nodes {
        let signature = signature(shader, node);
        let function = match functions.get(&signature) {
            Some(&function) => function,
            None => {
                let (_, types) = &signature;
                let function = define(shader, name, types, build)
                    .map_err(|error| error.or_at(shader.span(node)))?;
                functions.insert(signature, function);
                function
            }
        };
        let operands = shader.take_children(node);
        let call = shader.build(Op::Call(function), operands)?;
        shader.replace(node, call);
    }
    Ok(())
}

/// An operand without a precision gets that of `node`, or else the highest.
fn signature(shader: &Shader, node: NodeId) -> Signature {
    let type_of = |part: NodeId| {
        let ty = shader.ty(part);
        let precision = match shader.highest_precision(ty) {
            Precision::None => Precision::None,
            highest => shader.precision(part).or(shader.precision(node)).or(highest),
        };
        (ty, precision)
    };
    let mut types: SmallVec<_> = smallvec![type_of(node)];
    for &operand in shader.children(node) {
        types.push(type_of(operand));
    }
    (shader.op(node), types)
}

fn define(
    shader: &mut Shader,
    name: &str,
    types: &[(Type, Precision)],
    build: &Build<'_>,
) -> Result<FunctionId> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
    let (result, precision) = types[0];
    let mut parameters = Vec::new();
    for (position, &(ty, precision)) in types[1..].iter().enumerate() {
        let letter = position % LETTERS.len();
        let name = shader.names.intern(&LETTERS[letter..=letter]);
        let parameter = Variable::internal(name, ty, precision, Storage::Parameter(Direction::In));
        parameters.push(shader.add_variable(parameter));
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
            let mut parts = Vec::new();
            for &parameter in parameters {
                parts.push(Hole::from(component(shader, parameter, position)?));
            }
            results.push(parse_expression(shader, text, holes.iter().copied().zip(parts))?);
        }
        if ty.is_scalar() { Ok(results.remove(0)) } else { shader.construct(ty, results) }
    })
}
