//! Makes the calls of functions that differ only in names go to the first of them.

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::transforms::normalize::drop_unused;
use crate::tree::{
    CallGraph, FunctionId, Kind, Namespace, NodeId, Op, Precision, Qualifiers, Shader, Storage,
    Subroutine, Type, VariableId,
};

/// One step of a function, without names.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    /// With the number of its children, and which of them it is itself.
    Node(Op, Type, Precision, [usize; 2]),
    Constant(Type, Precision, usize),
    Component(u64),
    Declared(Type, Precision, Storage, Qualifiers, Namespace, [usize; 2]),
    /// By the order of declaration.
    Local(usize, usize),
}

/// Merges identical functions.
pub fn merge_functions(shader: &mut Shader) -> Result<()> {
    if shader.definitions().nth(2).is_none() {
        return Ok(());
    }
    let mut first = HashMap::new();
    let mut merged = Vec::from_iter(shader.function_ids());
    for function in CallGraph::new(shader).callees_first().unwrap_or_default() {
        let entry = &shader[function];
        if let Some(body) =
            shader.body(function).filter(|_| !entry.is_main() && entry.subroutine == Subroutine::No)
        {
            let key = (
                entry.result,
                entry.precision,
                entry.qualifiers,
                tokens(shader, function, body, &merged),
            );
            merged[function.index()] = *first.entry(key).or_insert(function);
        }
    }
    let redirected = |call: NodeId| match shader.op(call) {
        Op::Call(callee) if merged[callee.index()] != callee => {
            Some((call, Op::Call(merged[callee.index()])))
        }
        _ => None,
    };
    let changes = Vec::from_iter(shader.find(Kind::Call).into_iter().filter_map(redirected));
    if changes.is_empty() {
        Ok(())
    } else {
        shader.set_ops(changes).and_then(|()| drop_unused(shader))
    }
}

fn tokens(
    shader: &Shader,
    function: FunctionId,
    body: NodeId,
    merged: &[FunctionId],
) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut locals = HashMap::new();
    let declared = |locals: &mut HashMap<VariableId, usize>, id: VariableId, shape| {
        let variable = &shader[id];
        locals.insert(id, locals.len());
        Token::Declared(
            variable.ty,
            variable.precision,
            variable.storage,
            variable.qualifiers,
            variable.namespace,
            shape,
        )
    };
    tokens.extend(shader[function].parameters.iter().map(|&id| declared(&mut locals, id, [0; 2])));
    for node in shader.descendants(body) {
        let ty = shader.ty(node);
        let precision = shader.precision(node);
        let position = shader.position(node);
        let shape = [shader.children(node).len(), position];
        tokens.push(match shader.op(node) {
            Op::Declaration(id) => declared(&mut locals, id, shape),
            Op::Symbol(id) if locals.contains_key(&id) => Token::Local(locals[&id], position),
            Op::Constant(_) => Token::Constant(ty, precision, position),
            Op::Call(callee) => Token::Node(Op::Call(merged[callee.index()]), ty, precision, shape),
            op => Token::Node(op, ty, precision, shape),
        });
        // A named constant is told by its name, so a table is not listed again at each use.
        if let Op::Constant(values) = shader.op(node) {
            tokens.extend(
                shader.values(values, ty).iter().map(|value| Token::Component(value.bits())),
            );
        }
    }
    tokens
}
