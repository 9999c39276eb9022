//! Checks the rules that every pass must leave standing.

use super::{
    CallGraph, Direction, FunctionId, Jump, Known, Namespace, NodeId, Op, Precision, Qualifiers,
    Shader, Storage, Type, Value, VariableId, typing,
};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;

/// Checks parents, types, scopes, l-values, precisions, jumps and flags of the whole tree.
///
/// # Errors
/// The first rule that is broken, at the node that breaks it.
pub fn verify(shader: &Shader) -> Result<()> {
    let variables = shader.variable_ids().len();
    let mut verifier = Verifier {
        shader,
        is_seen: vec![false; shader.node_count()],
        is_declared: vec![false; variables],
        in_scope: vec![false; variables],
        scope: Vec::new(),
        place: Place::default(),
    };
    verifier.check_children(Shader::ROOT)?;
    // Passes declare their globals last, and writers place them.
    for (id, _) in
        shader.globals().filter(|&(_, declaration)| shader.children(declaration).is_empty())
    {
        verifier.in_scope[id.index()] = true;
    }
    verifier.require(
        typing::result_type(shader, Op::Unit, None, shader.children(Shader::ROOT)).is_ok(),
        Shader::ROOT,
        "the root holds only declarations and functions",
    )?;
    // A function may use a global that is declared after it.
    shader.globals().try_for_each(|(_, declaration)| verifier.node(declaration))?;
    shader
        .children(Shader::ROOT)
        .iter()
        .filter(|&&it| matches!(shader.op(it), Op::Function(_)))
        .try_for_each(|&it| verifier.node(it))?;
    let cycle = CallGraph::new(shader).callees_first().err();
    cycle.map_or(Ok(()), |cycle| verifier.require(false, cycle[0].1, "no function is recursive"))
}

#[derive(Clone, Copy, Default)]
struct Place {
    function: Option<FunctionId>,
    can_break: bool,
    can_continue: bool,
    in_sequence: bool,
}

struct Verifier<'a> {
    shader: &'a Shader,
    is_seen: Vec<bool>,
    is_declared: Vec<bool>,
    in_scope: Vec<bool>,
    scope: Vec<VariableId>,
    place: Place,
}

impl Verifier<'_> {
    fn require(&self, holds: bool, node: NodeId, rule: &str) -> Result<()> {
        if holds {
            return Ok(());
        }
        let what = super::dump::describe(self.shader, self.shader.op(node));
        Err(Diagnostic::error(
            self.shader.span(node),
            format!("`{what}` breaks the rule that {rule}"),
        ))
    }

    fn check_children(&mut self, node: NodeId) -> Result<()> {
        for (position, &child) in
            self.shader.children(node).iter().enumerate().filter(|(_, it)| **it != NodeId::NONE)
        {
            let is_new = !std::mem::replace(&mut self.is_seen[child.index()], true);
            let is_linked =
                self.shader.parent(child) == Some(node) && self.shader.position(child) == position;
            self.require(is_new && is_linked, child, "a node has one parent")?;
        }
        Ok(())
    }

    fn node(&mut self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        let outer_place = self.place;
        let outer_scope = self.scope.len();
        self.check_children(node)?;
        self.enter(node)?;
        for &child in shader.children(node) {
            self.node(child)?;
        }
        self.place = outer_place;
        if matches!(shader.op(node), Op::Block | Op::Loop(_) | Op::Sequence | Op::Function(_)) {
            self.scope
                .drain(outer_scope..)
                .for_each(|variable| self.in_scope[variable.index()] = false);
        }
        self.check_type(node)?;
        self.leave(node)
    }

    fn enter(&mut self, node: NodeId) -> Result<()> {
        match self.shader.op(node) {
            Op::Function(function) => {
                self.require(
                    self.shader[function].definition == Some(node),
                    node,
                    "a function has one definition",
                )?;
                self.place.function = Some(function);
                for &parameter in &self.shader[function].parameters {
                    self.declare(
                        parameter,
                        node,
                        matches!(self.shader[parameter].storage, Storage::Parameter(_)),
                    )?;
                }
            }
            Op::Loop(_) => (self.place.can_break, self.place.can_continue) = (true, true),
            Op::Switch => self.place.can_break = true,
            Op::Sequence => {
                self.place =
                    Place { function: self.place.function, in_sequence: true, ..Place::default() }
            }
            _ => {}
        }
        Ok(())
    }

    fn declare(&mut self, id: VariableId, node: NodeId, suits_storage: bool) -> Result<()> {
        let shader = self.shader;
        let variable = &self.shader[id];
        let is_new = !std::mem::replace(&mut self.is_declared[id.index()], true);
        self.require(
            is_new && variable.namespace != Namespace::Builtin,
            node,
            "a variable is declared once, and a built-in never",
        )?;
        self.require(
            suits_storage,
            node,
            "a variable's storage suits the place of its declaration",
        )?;
        let needs_precision =
            shader.dialect.version.is_es() && shader.types.innermost(variable.ty).takes_precision();
        self.require(
            !needs_precision || variable.precision != Precision::None,
            node,
            "in ESSL a variable has a precision",
        )?;
        self.in_scope[id.index()] = true;
        self.scope.push(id);
        Ok(())
    }

    fn check_type(&self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        let op = self.shader.op(node);
        let ty = self.shader.ty(node);
        let computed = typing::result_type(shader, op, Some(ty), shader.children(node))
            .map_err(|it| it.or_at(shader.span(node)))?;
        self.require(computed == ty, node, "a node's type follows from its operands")?;
        self.require(
            op == Op::Empty || shader.may_contain(op.key()),
            node,
            "the shader's flags cover every node",
        )?;
        let has_precision = shader.precision(node) != Precision::None;
        self.require(
            !has_precision || shader.types.innermost(ty).takes_precision(),
            node,
            "only numbers and opaque types have a precision",
        )?;
        for (position, &child) in shader.children(node).iter().enumerate() {
            let is_written = shader.direction(node, position) != Direction::In;
            self.require(
                !is_written || shader.is_lvalue(child),
                node,
                "only an l-value is written",
            )?;
            let parent_is_switch =
                || shader.parent(node).is_some_and(|it| shader.op(it) == Op::Switch);
            self.require(
                !shader.op(child).is_label() || op == Op::Block && parent_is_switch(),
                child,
                "a label stands in a `switch`",
            )?;
        }
        Ok(())
    }

    fn leave(&mut self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        let place = self.place;
        match (shader.op(node), shader.children(node)) {
            (Op::Symbol(id), _) => {
                self.require(
                    self.in_scope[id.index()] || shader[id].builtin.is_some(),
                    node,
                    "a variable is used in its scope",
                )?;
                self.require(
                    shader.precision(node) == shader[id].precision,
                    node,
                    "a name has its variable's precision",
                )
            }
            (Op::Declaration(id), value) => {
                let variable = &shader[id];
                let is_global = shader.parent(node) == Some(Shader::ROOT);
                let is_constant = variable.qualifiers.contains(Qualifiers::CONST);
                self.require(
                    if is_constant { !value.is_empty() } else { variable.known == Known::Nothing },
                    node,
                    "just what is `const` has a known value",
                )?;
                if let (Known::Constant(known), &[initializer]) = (variable.known, value) {
                    let is_known =
                        |given| Value::are_identical(given, shader.values(known, variable.ty));
                    let is_current = shader.constant(initializer).is_none_or(is_known);
                    self.require(
                        is_current,
                        node,
                        "a constant keeps the value that its uses were folded with",
                    )?;
                }
                self.declare(
                    id,
                    node,
                    is_global != (variable.storage == Storage::Local)
                        && !matches!(variable.storage, Storage::Parameter(_)),
                )
            }
            (Op::Call(callee), _) => self.require(
                shader[callee].definition.is_none() || shader.body(callee).is_some(),
                node,
                "a function that is called stays in the tree",
            ),
            (Op::Return, value) => {
                let given = value.first().map_or(Type::VOID, |&value| shader.ty(value));
                let fits = place.function.is_some_and(|function| shader[function].result == given);
                self.require(
                    fits && !place.in_sequence,
                    node,
                    "`return` gives the function's type, and leaves no sequence",
                )
            }
            (Op::Jump(Jump::Break), _) => {
                self.require(place.can_break, node, "`break` is in a loop or `switch`")
            }
            (Op::Jump(Jump::Continue), _) => {
                self.require(place.can_continue, node, "`continue` is in a loop")
            }
            (Op::Jump(_), _) => self.require(
                shader.stage() == Stage::Fragment,
                node,
                "only a fragment shader discards",
            ),
            _ => Ok(()),
        }
    }
}
