//! Checks the rules that every pass must keep.

use super::{
    CallGraph, Direction, FunctionId, Jump, Known, Namespace, NodeId, Op, Precision, Qualifiers,
    Shader, Storage, Type, Value, VariableId, typing,
};
use crate::diagnostic::{Diagnostic, Result, codes};

/// Checks parents, types, scopes, l-values, precisions, jumps and flags of the whole tree.
///
/// # Errors
/// The first rule that is broken, at the node that breaks it.
pub fn verify(shader: &Shader) -> Result<()> {
    let variable_count = shader.variable_ids().len();
    let mut verifier = Verifier {
        shader,
        is_seen: vec![false; shader.node_count()],
        is_declared: vec![false; variable_count],
        is_in_scope: vec![false; variable_count],
        scope: Vec::new(),
        enclosure: Enclosure::default(),
    };
    verifier.check_root()
}

/// What stands around the current node.
#[derive(Clone, Copy, Default)]
struct Enclosure {
    function: Option<FunctionId>,
    can_break: bool,
    can_continue: bool,
    is_sequence: bool,
}

struct Verifier<'a> {
    shader: &'a Shader,
    /// By node.
    is_seen: Vec<bool>,
    /// By variable.
    is_declared: Vec<bool>,
    /// By variable.
    is_in_scope: Vec<bool>,
    /// The variables that are in scope, innermost last.
    scope: Vec<VariableId>,
    enclosure: Enclosure,
}

impl Verifier<'_> {
    fn require(&self, holds: bool, node: NodeId, rule: &str) -> Result<()> {
        if holds {
            return Ok(());
        }
        let what = super::dump::describe(self.shader, self.shader.op(node));
        let message = format!("`{what}` breaks the rule that {rule}");
        Err(Diagnostic::error(self.shader.span(node), message).with_code(codes::ILL_FORMED))
    }

    fn check_root(&mut self) -> Result<()> {
        let shader = self.shader;
        let items = shader.children(Shader::ROOT);
        self.check_links(Shader::ROOT)?;
        let is_unit = typing::result_type(shader, Op::Unit, None, items).is_ok();
        self.require(is_unit, Shader::ROOT, "the root holds only declarations and functions")?;

        // Passes declare their globals last, and writers place them.
        for (id, declaration) in shader.globals() {
            self.is_in_scope[id.index()] = shader.children(declaration).is_empty();
        }
        // A function may use a global that is declared after it.
        for (_, declaration) in shader.globals() {
            self.check(declaration)?;
        }
        for &item in items {
            if matches!(shader.op(item), Op::Function(_)) {
                self.check(item)?;
            }
        }
        if let Err(cycle) = CallGraph::new(shader).callees_first() {
            let (_, call) = cycle[0];
            self.require(false, call, "no function is recursive")?;
        }
        Ok(())
    }

    fn check(&mut self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        let outer_enclosure = self.enclosure;
        let outer_scope = self.scope.len();
        self.check_links(node)?;
        self.enter(node)?;
        for &child in shader.children(node) {
            self.check(child)?;
        }
        self.enclosure = outer_enclosure;
        if matches!(shader.op(node), Op::Block | Op::Loop(_) | Op::Sequence | Op::Function(_)) {
            for variable in self.scope.drain(outer_scope..) {
                self.is_in_scope[variable.index()] = false;
            }
        }
        self.check_type(node)?;
        self.check_operands(node)?;
        match shader.op(node) {
            Op::Symbol(id) => self.check_symbol(node, id),
            Op::Declaration(id) => self.check_declaration(node, id),
            Op::Call(callee) | Op::Callback(callee) => self.check_call(node, callee),
            Op::Return => self.check_return(node),
            Op::Jump(jump) => self.check_jump(node, jump),
            _ => Ok(()),
        }
    }

    fn check_links(&mut self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        for (position, &child) in shader.children(node).iter().enumerate() {
            if child == NodeId::NONE {
                continue;
            }
            let is_new = !std::mem::replace(&mut self.is_seen[child.index()], true);
            let is_linked =
                shader.parent(child) == Some(node) && shader.position(child) == position;
            self.require(is_new && is_linked, child, "a node has one parent")?;
        }
        Ok(())
    }

    fn enter(&mut self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        match shader.op(node) {
            Op::Function(function) => {
                let is_definition = shader[function].definition == Some(node);
                self.require(is_definition, node, "a function has one definition")?;
                self.enclosure.function = Some(function);
                for &parameter in &shader[function].parameters {
                    let suits_storage = matches!(shader[parameter].storage, Storage::Parameter(_));
                    self.declare(parameter, node, suits_storage)?;
                }
            }
            Op::Loop(_) => {
                self.enclosure.can_break = true;
                self.enclosure.can_continue = true;
            }
            Op::Switch => self.enclosure.can_break = true,
            Op::Sequence => {
                let function = self.enclosure.function;
                self.enclosure = Enclosure { function, is_sequence: true, ..Enclosure::default() };
            }
            _ => {}
        }
        Ok(())
    }

    fn declare(&mut self, id: VariableId, node: NodeId, suits_storage: bool) -> Result<()> {
        let shader = self.shader;
        let variable = &shader[id];
        let is_new = !std::mem::replace(&mut self.is_declared[id.index()], true);
        let is_declarable = is_new && variable.namespace != Namespace::Builtin;
        self.require(is_declarable, node, "a variable is declared once, and a built-in never")?;
        let rule = "a variable's storage suits the place of its declaration";
        self.require(suits_storage, node, rule)?;
        if shader.dialect.version.is_es() && shader.types.innermost(variable.ty).takes_precision() {
            let has_precision = variable.precision != Precision::None;
            self.require(has_precision, node, "in ESSL a variable has a precision")?;
        }
        self.is_in_scope[id.index()] = true;
        self.scope.push(id);
        Ok(())
    }

    fn check_type(&self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        let op = shader.op(node);
        let ty = shader.ty(node);
        let computed = typing::result_type(shader, op, Some(ty), shader.children(node))
            .map_err(|error| error.or_at(shader.span(node)))?;
        self.require(computed == ty, node, "a node's type follows from its operands")?;
        let can_be_found = op == Op::Empty || shader.may_contain(op.key());
        self.require(can_be_found, node, "the shader's flags cover every node")?;
        if shader.precision(node) != Precision::None {
            let takes_precision = shader.types.innermost(ty).takes_precision();
            self.require(takes_precision, node, "only numbers and opaque types have a precision")?;
        }
        Ok(())
    }

    fn check_operands(&self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        for (position, &child) in shader.children(node).iter().enumerate() {
            if shader.direction(node, position) != Direction::In {
                // An instruction may take a pointer to what is read-only.
                let is_pointer = matches!(shader.op(node), Op::Call(f) if shader.is_instruction(f));
                let is_writable = shader.is_lvalue(child) || is_pointer;
                self.require(is_writable, node, "only an l-value is written")?;
            }
            if shader.op(child).is_label() {
                let parent = shader.parent(node).map(|parent| shader.op(parent));
                let is_switch_body = shader.op(node) == Op::Block && parent == Some(Op::Switch);
                self.require(is_switch_body, child, "a label stands in a `switch`")?;
            }
        }
        Ok(())
    }

    fn check_symbol(&self, node: NodeId, id: VariableId) -> Result<()> {
        let variable = &self.shader[id];
        let is_visible = self.is_in_scope[id.index()] || variable.builtin.is_some();
        self.require(is_visible, node, "a variable is used in its scope")?;
        let has_its_precision = self.shader.precision(node) == variable.precision;
        self.require(has_its_precision, node, "a name has its variable's precision")
    }

    fn check_declaration(&mut self, node: NodeId, id: VariableId) -> Result<()> {
        let shader = self.shader;
        let variable = &shader[id];
        let initializer = shader.children(node).first();
        let suits_const = if variable.qualifiers.contains(Qualifiers::CONST) {
            initializer.is_some()
        } else {
            variable.known == Known::Nothing
        };
        self.require(suits_const, node, "just what is `const` has a known value")?;
        if let Known::Constant(known) = variable.known
            && let Some(given) = initializer.and_then(|&value| shader.constant(value))
        {
            let is_current = Value::are_identical(given, shader.values(known, variable.ty));
            let rule = "a constant keeps the value that its uses were folded with";
            self.require(is_current, node, rule)?;
        }
        let suits_storage = if shader.parent(node) == Some(Shader::ROOT) {
            !variable.storage.is_in_function()
        } else {
            variable.storage == Storage::Local
        };
        self.declare(id, node, suits_storage)
    }

    fn check_call(&self, node: NodeId, callee: FunctionId) -> Result<()> {
        let is_prototype = self.shader[callee].definition.is_none();
        let is_callable = is_prototype || self.shader.body(callee).is_some();
        self.require(is_callable, node, "a function that is called stays in the tree")
    }

    fn check_return(&self, node: NodeId) -> Result<()> {
        let shader = self.shader;
        let given = shader.children(node).first().map_or(Type::VOID, |&value| shader.ty(value));
        let fits = self.enclosure.function.is_some_and(|function| shader[function].result == given);
        let rule = "`return` gives the function's type, and leaves no sequence";
        self.require(fits && !self.enclosure.is_sequence, node, rule)
    }

    fn check_jump(&self, node: NodeId, jump: Jump) -> Result<()> {
        let (is_allowed, rule) = match jump {
            Jump::Break => (self.enclosure.can_break, "`break` is in a loop or `switch`"),
            Jump::Continue => (self.enclosure.can_continue, "`continue` is in a loop"),
            _ => {
                let is_in_stage = jump.stage() == Some(self.shader.stage());
                (is_in_stage, "only a fragment shader discards, and only an any-hit one ends a hit")
            }
        };
        self.require(is_allowed, node, rule)
    }
}
