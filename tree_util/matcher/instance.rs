//! Makes typed nodes of a term whose holes are filled. Errors point into the rule's text.

use super::constraint::{Constraint, meets};
use super::helper::{Helper, Instance};
use super::term::{Binding, Slot, Term, TermKind, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::{constant_length, error, exact_builtin, fold_constants};
use crate::tree::{
    Builtin, BuiltinVariable, Direction, Name, Namespace, NodeId, Op, Overload, Precision,
    Requirement, Shader, Storage, Type, Value, Variable, VariableId, deep_copy, typing,
};

/// What naming a hole does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The first time, it moves the code from where it is.
    Move,
    Copy,
    /// It copies, but with constraints it is the test of those.
    Test,
}

pub(super) struct Builder<'a> {
    pub shader: &'a mut Shader,
    pub helpers: &'a [Helper],
    pub instances: Vec<Instance>,
    pub bindings: Vec<Binding>,
    /// The match, which decides what the shader's names mean.
    pub place: NodeId,
    mode: Mode,
    /// Operands that wait for their parent.
    stack: Vec<NodeId>,
}

impl<'a> Builder<'a> {
    pub fn new(shader: &'a mut Shader, helpers: &'a [Helper]) -> Self {
        Self {
            shader,
            helpers,
            instances: Vec::new(),
            bindings: Vec::new(),
            place: Shader::ROOT,
            mode: Mode::Move,
            stack: Vec::new(),
        }
    }

    /// A node without a parent.
    pub fn build(&mut self, term: &Term) -> Result<NodeId> {
        let node = match term.kind {
            TermKind::Slot(slot, ref constraints)
                if self.mode == Mode::Test && !constraints.is_empty() =>
            {
                let value = Value::Bool(self.hole_meets(slot, constraints));
                Ok(self.shader.literal(Type::BOOL, &[value]).id())
            }
            TermKind::Slot(slot, _) => self.fill(slot),
            TermKind::Constant(ty, ref values) => Ok(self.shader.literal(ty, values).id()),
            TermKind::Fact(fact) => {
                let (ty, value) = fact.value(self.shader);
                Ok(self.shader.literal(ty, &[value]).id())
            }
            TermKind::Named(ref name) => self.named(name),
            TermKind::Op(Op::Empty) => Ok(NodeId::NONE),
            _ => self.operation(term),
        };
        node.map_err(|error| error.or_at(term.span))
    }

    /// The shader's variable that is called `name` at the match.
    fn named(&mut self, name: &str) -> Result<NodeId> {
        let shader = &mut *self.shader;
        let globals = shader.globals().map(|(id, _)| id);
        let in_scope = Vec::from_iter(globals.chain(shader.locals_at(self.place)));
        for id in in_scope.into_iter().rev() {
            let Variable { name: own, namespace, ty, .. } = shader[id];
            let member = shader.names.find(name).and_then(|it| shader.types.find_field(ty, it));
            if namespace == Namespace::User && &shader[own] == name {
                return Ok(shader.name(id).id());
            } else if let Some(member) = member.filter(|_| own == Name::EMPTY) {
                let block = shader.name(id);
                return Ok(shader.build(Op::Field(member), block)?.id());
            }
        }
        Err(Diagnostic::error(Span::NONE, format!("the shader has no variable `{name}` here")))
    }

    fn hole_meets(&mut self, slot: Slot, constraints: &[Constraint]) -> bool {
        let Binding::Node(node) = self.bindings[slot] else { return false };
        meets(constraints, self.shader, node, &mut self.bindings)
    }

    /// Builds a part of a pattern, and leaves the match as it is.
    pub fn copy(&mut self, term: &Term) -> Result<NodeId> {
        self.build_in(Mode::Copy, term)
    }

    /// Builds a condition.
    pub fn test(&mut self, term: &Term) -> Result<NodeId> {
        self.build_in(Mode::Test, term)
    }

    fn build_in(&mut self, mode: Mode, term: &Term) -> Result<NodeId> {
        self.mode = mode;
        let node = self.build(term);
        self.mode = Mode::Move;
        node
    }

    fn fill(&mut self, slot: Slot) -> Result<NodeId> {
        let subtree = match self.bindings[slot] {
            Binding::Node(node) if self.mode == Mode::Move => {
                self.bindings[slot] = Binding::Model(node);
                self.shader.take(node)
            }
            Binding::Node(node) | Binding::Model(node) => deep_copy(self.shader, node),
            Binding::Variable(variable) => self.shader.name(variable),
            Binding::Literal(ty, value) => self.shader.literal(ty, &[value]),
            _ => return Err(error(Span::NONE, "this hole holds no expression")),
        };
        Ok(subtree.id())
    }

    fn operation(&mut self, term: &Term) -> Result<NodeId> {
        let mark = self.stack.len();
        for operand in &term.operands {
            let node = self.build(operand)?;
            // A hole may hold the absent start or step of a loop.
            if node != NodeId::NONE || !term.is(Op::Block) {
                self.stack.push(node);
            }
        }
        let mut stack = std::mem::take(&mut self.stack);
        let node = self.apply(&term.kind, &stack[mark..]);
        stack.truncate(mark);
        self.stack = stack;
        node
    }

    /// The node that `kind` makes of `operands`.
    fn apply(&mut self, kind: &TermKind, operands: &[NodeId]) -> Result<NodeId> {
        let op = match *kind {
            TermKind::Op(op) => op,
            TermKind::Variable(builtin) => Op::Symbol(self.builtin_variable(builtin)?),
            TermKind::Builtin(function, _) => Op::Builtin(self.overload(function, operands)?),
            TermKind::Helper(ref name) => Op::Call(self.helper_for(name, operands)?),
            TermKind::Construct(callee) => match callee.slot().map(|slot| self.bindings[slot]) {
                Some(Binding::Function(function)) => Op::Call(function),
                _ => {
                    let (ty, _) = self.ty(callee)?;
                    return self.node(Op::Construct, Some(ty), operands);
                }
            },
            TermKind::Selection(_, Some(swizzle)) if self.shader.ty(operands[0]).is_numeric() => {
                Op::Swizzle(swizzle)
            }
            TermKind::Selection(ref name, _) => Op::Field(self.field(operands[0], name)?),
            TermKind::Local(slot, ty, precision) => {
                Op::Declaration(self.local(slot, ty, precision)?)
            }
            TermKind::Slot(..)
            | TermKind::Constant(..)
            | TermKind::Named(_)
            | TermKind::Fact(_) => {
                unreachable!("`build` makes these")
            }
        };
        self.node(op, None, operands)
    }

    fn builtin_variable(&mut self, builtin: BuiltinVariable) -> Result<VariableId> {
        let stage = self.shader.stage();
        if !builtin.spellings().any(|(_, availability)| availability.suits_stage(stage)) {
            return Err(self.wrong_stage(builtin.name()));
        }
        Ok(self.shader.builtin(builtin))
    }

    fn field(&self, base: NodeId, name: &str) -> Result<u32> {
        let ty = self.shader.ty(base);
        if let Some(name) = self.shader.names.find(name)
            && let Some(index) = self.shader.types.find_field(ty, name)
        {
            return Ok(index);
        }
        let message = format!("`{}` has no member `{name}`", self.shader.type_name(ty));
        Err(Diagnostic::error(Span::NONE, message))
    }

    /// Makes the variable for the local in `slot`.
    fn local(&mut self, slot: Slot, ty: TypeTerm, stated: Precision) -> Result<VariableId> {
        let (ty, mut precision) = self.ty(ty)?;
        if ty.takes_precision() {
            precision = stated.or(precision);
        }
        precision = precision.or(self.shader.highest_precision(ty));
        let local = Variable::internal(Name::TEMPORARY, ty, precision, Storage::Local);
        let local = self.shader.add_variable(local);
        self.bindings[slot] = Binding::Variable(local);
        Ok(local)
    }

    fn ty(&self, ty: TypeTerm) -> Result<(Type, Precision)> {
        match ty {
            TypeTerm::Known(ty) => Ok((ty, Precision::None)),
            TypeTerm::Slot(slot) => match self.bindings[slot] {
                Binding::Type(ty, precision) => Ok((ty, precision)),
                _ => Err(error(Span::NONE, "this hole holds no type")),
            },
        }
    }

    /// The overload in the shader's own dialect if there is one. Otherwise the target decides
    /// whether it can be written.
    fn overload(&self, function: Builtin, arguments: &[NodeId]) -> Result<Overload> {
        let shader = &*self.shader;
        let find = |is_wanted: &dyn Fn(Overload) -> bool| {
            exact_builtin(function.overloads(), shader, arguments, is_wanted)
        };
        if let Some(own) = find(&|overload| shader.dialect.allows(overload.availability())) {
            return Ok(own);
        }
        if let Some(foreign) = find(&|overload| overload.availability().suits_stage(shader.stage()))
        {
            return Ok(foreign);
        }
        match find(&|_| true) {
            Some(_) => Err(self.wrong_stage(function.name())),
            None => Err(self.no_overload(function.name(), arguments)),
        }
    }

    pub fn no_overload(&self, name: &str, arguments: &[NodeId]) -> Diagnostic {
        let given = self.shader.type_list(arguments.iter().map(|&node| self.shader.ty(node)));
        Diagnostic::error(Span::NONE, format!("`{name}` does not take ({given})"))
    }

    fn wrong_stage(&self, name: &str) -> Diagnostic {
        let message = format!("{} cannot use `{name}` like this", self.shader.stage().a_shader());
        let note = "a condition such as `if fragment` keeps a rule to one stage";
        Diagnostic::error(Span::NONE, message).with_note(note)
    }

    /// `stated` is the type of a constructor.
    fn node(&mut self, op: Op, stated: Option<Type>, operands: &[NodeId]) -> Result<NodeId> {
        let shader = &mut *self.shader;
        let ty = typing::result_type(shader, op, stated, operands)?;
        if op == Op::Length
            && let Some(length) = constant_length(shader, operands[0])
        {
            let precision = typing::precision(shader, op, ty, operands);
            return Ok(shader.folded(ty, &[length], precision).id());
        }
        if let Some((constant, _)) =
            fold_constants(shader, op, ty, Span::NONE, operands, &mut Vec::new())
        {
            return Ok(constant);
        }
        let node = shader.add_node(op, ty, Span::NONE, operands);
        for position in 0..operands.len() {
            if let Some(fault) = operand_fault(shader, node, position) {
                return Err(error(Span::NONE, fault));
            }
        }
        Ok(node)
    }
}

/// What is wrong with an operand, beyond what its type says.
fn operand_fault(shader: &Shader, node: NodeId, position: usize) -> Option<&'static str> {
    use Requirement::{Component, Constant, GatherOffsets, TexelOffset};
    let operands = shader.children(node);
    let operand = operands[position];
    if shader.direction(node, position) != Direction::In && !shader.is_lvalue(operand) {
        return Some("this writes to what cannot be assigned");
    }
    match shader.op(node) {
        Op::Builtin(overload) => {
            let requirement = overload.parameters().get(position)?.requirement;
            if matches!(requirement, TexelOffset | GatherOffsets | Component | Constant)
                && !shader.is_constant_expression(operand)
            {
                return Some("an argument of this call must be a constant");
            }
        }
        Op::Index if position == 1 => {
            let (_, length) = shader.types.element(shader.ty(operands[0]))?;
            if !(0..length.get()?.into()).contains(&shader.integer(operand)?) {
                return Some("this index is out of range");
            }
        }
        _ => {}
    }
    None
}
