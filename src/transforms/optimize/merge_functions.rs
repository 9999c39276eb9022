//! Keeps one of several functions that differ only in names.
//!
//! With `float f(float a) { return a * a; }` and `float g(float b) { return b * b; }`, `g(x)`
//! becomes `f(x)`.

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::transforms::normalize::drop_unused;
use crate::tree::{
    CallGraph, FunctionId, Kind, Namespace, NodeId, Op, Precision, Qualifiers, Shader, Storage,
    Subroutine, Type, Variable, VariableId,
};
use crate::tree_util::{Visitor, visit_children};

/// Merges identical functions.
pub fn merge_functions(shader: &mut Shader) -> Result<()> {
    // Two functions besides `main` are needed.
    if shader.definitions().nth(2).is_none() {
        return Ok(());
    }
    let merged = representatives(shader);
    let mut changes = Vec::new();
    for call in shader.find(Kind::Call) {
        if let Op::Call(callee) = shader.op(call)
            && merged[callee.index()] != callee
        {
            changes.push((call, Op::Call(merged[callee.index()])));
        }
    }
    if changes.is_empty() {
        return Ok(());
    }
    shader.set_ops(changes)?;
    drop_unused(shader)
}

/// For each function, the first that is identical to it.
fn representatives(shader: &Shader) -> Vec<FunctionId> {
    let mut first_with = HashMap::new();
    let mut merged: Vec<FunctionId> = shader.function_ids().collect();
    // Callees come first, so that functions which call identical functions are identical too.
    for id in CallGraph::new(shader).callees_first().unwrap_or_default() {
        let function = &shader[id];
        let Some(body) = shader.body(id) else { continue };
        if function.is_main() || function.subroutine != Subroutine::No {
            continue;
        }
        let mut tokenizer =
            Tokenizer { merged: &merged, locals: HashMap::new(), tokens: Vec::new() };
        for &parameter in &function.parameters {
            tokenizer.declare(shader, parameter);
        }
        tokenizer.visit(shader, body);
        let key = (function.result, function.precision, function.qualifiers, tokenizer.tokens);
        merged[id.index()] = *first_with.entry(key).or_insert(id);
    }
    merged
}

/// A piece of a function, without names.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    /// What starts each node. Both numbers are needed, since the parts of a loop may be absent.
    Shape {
        position: u32,
        children: u32,
    },
    Operation(Op, Type, Precision),
    Constant(Type, Precision),
    /// The bits of one component of a constant.
    Component(u64),
    Declaration(Type, Precision, Storage, Qualifiers, Namespace),
    /// A use of a parameter or a local, by the order of declaration.
    Local(usize),
}

struct Tokenizer<'a> {
    merged: &'a [FunctionId],
    locals: HashMap<VariableId, usize>,
    tokens: Vec<Token>,
}

impl Tokenizer<'_> {
    fn declare(&mut self, shader: &Shader, id: VariableId) {
        let Variable { ty, precision, storage, qualifiers, namespace, .. } = shader[id];
        self.locals.insert(id, self.locals.len());
        self.tokens.push(Token::Declaration(ty, precision, storage, qualifiers, namespace));
    }
}

impl Visitor for Tokenizer<'_> {
    fn visit(&mut self, shader: &Shader, node: NodeId) {
        let ty = shader.ty(node);
        let precision = shader.precision(node);
        let position = shader.position(node) as u32;
        let children = shader.children(node).len() as u32;
        self.tokens.push(Token::Shape { position, children });
        match shader.op(node) {
            Op::Declaration(id) => self.declare(shader, id),
            Op::Symbol(id) if self.locals.contains_key(&id) => {
                self.tokens.push(Token::Local(self.locals[&id]));
            }
            // A named constant is a symbol, so a table is not listed again at each use.
            Op::Constant(values) => {
                self.tokens.push(Token::Constant(ty, precision));
                for value in shader.values(values, ty) {
                    self.tokens.push(Token::Component(value.bits()));
                }
            }
            Op::Call(callee) => {
                let call = Op::Call(self.merged[callee.index()]);
                self.tokens.push(Token::Operation(call, ty, precision));
            }
            op => self.tokens.push(Token::Operation(op, ty, precision)),
        }
        visit_children(self, shader, node);
    }
}
