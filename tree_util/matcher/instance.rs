//! Makes typed nodes of a term whose holes are filled. Errors point into the rule's text.

use super::helper::{Helper, Instance};
use super::limit::{FACTS, is_within};
use super::term::{Binding, Form, Slot, Term, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::evaluate::{self, Operand};
use crate::tree::{
    Builtin, Direction, Length, Name, NodeId, Op, Overload, Precision, Shader, Storage, Type,
    Value, Variable, deep_copy, has_side_effects, typing,
};

/// What naming a hole does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The first time, it takes the code from where it is.
    Move,
    Copy,
    /// It copies, but with limits it is the test of those.
    Test,
}

pub(super) struct Builder<'a> {
    pub shader: &'a mut Shader,
    pub helpers: &'a [Helper],
    pub instances: Vec<Instance>,
    pub bindings: Vec<Binding>,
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
            mode: Mode::Move,
            stack: Vec::new(),
        }
    }

    /// A node without a parent.
    pub fn build(&mut self, term: &Term) -> Result<NodeId> {
        let node = match term.form {
            Form::Slot(slot, ref limits) if self.mode == Mode::Test && !limits.is_empty() => {
                let binding = self.bindings[slot];
                let is_met = matches!(binding, Binding::Node(node) if is_within(limits, self.shader, node, &mut self.bindings));
                Ok(self.shader.literal(Type::BOOL, &[Value::Bool(is_met)]).id())
            }
            Form::Slot(slot, _) => self.fill(slot),
            Form::Constant(ty, ref values) => Ok(self.shader.literal(ty, values).id()),
            Form::Fact(fact) => {
                Ok(self.shader.literal(FACTS[fact].1, &[FACTS[fact].2(self.shader)]).id())
            }
            Form::Op(Op::Empty) => Ok(NodeId::NONE),
            _ => self.operation(term),
        };
        node.map_err(|error| error.or_at(term.span))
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
            _ => return Err(Diagnostic::error(Span::NONE, "this hole holds no expression")),
        };
        Ok(subtree.id())
    }

    fn operation(&mut self, term: &Term) -> Result<NodeId> {
        let mark = self.stack.len();
        for operand in &term.operands {
            let node = self.build(operand)?;
            // A hole may hold the absent start or step of a loop.
            self.stack
                .extend((node != NodeId::NONE || term.form != Form::Op(Op::Block)).then_some(node));
        }
        let mut stack = std::mem::take(&mut self.stack);
        let node = self
            .resolve(&term.form, &stack[mark..])
            .and_then(|(op, ty)| self.node(op, ty, &stack[mark..]));
        stack.truncate(mark);
        self.stack = stack;
        node
    }

    /// What `form` does with `operands`, and the type that it states.
    fn resolve(&mut self, form: &Form, operands: &[NodeId]) -> Result<(Op, Option<Type>)> {
        let op = match *form {
            Form::Op(op) => op,
            Form::Variable(builtin)
                if builtin.spellings().any(|(_, it)| it.suits_stage(self.shader.stage())) =>
            {
                Op::Symbol(self.shader.builtin(builtin))
            }
            Form::Variable(builtin) => return Err(self.wrong_stage(builtin.name())),
            Form::Builtin(function, _) => Op::Builtin(self.overload(function, operands)?),
            Form::Helper(ref name) => Op::Call(self.helper_for(name, operands)?),
            Form::Construct(ty) => match ty.slot().map(|slot| self.bindings[slot]) {
                Some(Binding::Function(function)) => Op::Call(function),
                _ => return Ok((Op::Construct, Some(self.ty(ty)?.0))),
            },
            Form::Selection(_, Some(swizzle)) if self.shader.ty(operands[0]).is_numeric() => {
                Op::Swizzle(swizzle)
            }
            Form::Selection(ref name, _) => {
                let ty = self.shader.ty(operands[0]);
                let field = self
                    .shader
                    .names
                    .find(name)
                    .and_then(|name| self.shader.types.find_field(ty, name));
                let missing = || format!("`{}` has no member `{name}`", self.shader.type_name(ty));
                Op::Field(field.ok_or_else(|| Diagnostic::error(Span::NONE, missing()))?)
            }
            Form::Local(slot, ty, stated) => {
                let (ty, precision) = self.ty(ty)?;
                let precision = if ty.takes_precision() { stated.or(precision) } else { precision };
                let precision = precision.or(self.shader.highest_precision(ty));
                let local = self.shader.add_variable(Variable::internal(
                    Name::TEMPORARY,
                    ty,
                    precision,
                    Storage::Local,
                ));
                self.bindings[slot] = Binding::Variable(local);
                Op::Declaration(local)
            }
            Form::Slot(..) | Form::Constant(..) | Form::Fact(_) => {
                unreachable!("`build` makes these")
            }
        };
        Ok((op, None))
    }

    fn ty(&self, ty: TypeTerm) -> Result<(Type, Precision)> {
        match ty {
            TypeTerm::Known(ty) => Ok((ty, Precision::None)),
            TypeTerm::Slot(slot) => match self.bindings[slot] {
                Binding::Type(ty, precision) => Ok((ty, precision)),
                _ => Err(Diagnostic::error(Span::NONE, "this hole holds no type")),
            },
        }
    }

    /// The overload in the shader's own dialect if there is one. Otherwise the target decides
    /// whether it can be written.
    fn overload(&self, function: Builtin, arguments: &[NodeId]) -> Result<Overload> {
        let fitting = || {
            function
                .overloads()
                .filter(|it| it.takes(arguments.iter().map(|&it| self.shader.ty(it))))
        };
        let own = fitting().find(|it| self.shader.dialect.allows(it.availability()));
        own.or_else(|| fitting().find(|it| it.availability().suits_stage(self.shader.stage())))
            .ok_or_else(|| {
                if fitting().next().is_some() {
                    self.wrong_stage(function.name())
                } else {
                    self.no_overload(function.name(), arguments)
                }
            })
    }

    pub fn no_overload(&self, name: &str, arguments: &[NodeId]) -> Diagnostic {
        let given =
            self.shader.type_list(arguments.iter().map(|&argument| self.shader.ty(argument)));
        Diagnostic::error(Span::NONE, format!("`{name}` does not take ({given})"))
    }

    fn wrong_stage(&self, name: &str) -> Diagnostic {
        Diagnostic::error(
            Span::NONE,
            format!("a {} shader cannot use `{name}` like this", self.shader.stage()),
        )
        .with_note("a condition such as `if fragment` keeps a rule to one stage")
    }

    fn node(&mut self, op: Op, stated: Option<Type>, operands: &[NodeId]) -> Result<NodeId> {
        let shader = &mut *self.shader;
        let ty = typing::result_type(shader, op, stated, operands)?;
        if let Some(folded) = fold(shader, op, ty, operands) {
            return Ok(folded);
        }
        let node = shader.add_node(op, ty, Span::NONE, operands);
        match (0..operands.len()).find_map(|position| operand_fault(shader, node, position)) {
            Some(fault) => Err(Diagnostic::error(Span::NONE, fault)),
            None => Ok(node),
        }
    }
}

/// What the types alone do not say of an operand.
#[inline]
fn operand_fault(shader: &Shader, node: NodeId, position: usize) -> Option<&'static str> {
    use crate::tree::Requirement::*;
    let operand = shader.children(node)[position];
    match shader.op(node) {
        _ if shader.direction(node, position) != Direction::In && !shader.is_lvalue(operand) => {
            Some("this writes to what cannot be assigned")
        }
        Op::Builtin(overload) => {
            let must_be_constant = matches!(
                overload.parameters().get(position)?.requirement,
                TexelOffset | GatherOffsets | Component | Constant
            );
            (must_be_constant && !shader.is_constant_expression(operand))
                .then_some("an argument of this call must be a constant")
        }
        Op::Index if position == 1 => {
            let length = shader.types.element(shader.ty(shader.children(node)[0]))?.1.get()?;
            (!(0..length.into()).contains(&shader.integer(operand)?))
                .then_some("this index is out of range")
        }
        _ => Option::None,
    }
}

/// The constant that `op` makes of `operands`, if it is a constant expression.
fn fold(shader: &mut Shader, op: Op, ty: Type, operands: &[NodeId]) -> Option<NodeId> {
    let mut values = Vec::new();
    match (op, operands) {
        (Op::Length, &[array]) if !has_side_effects(shader, array) => {
            let Length::Fixed(length) = shader.types.element(shader.ty(array))?.1 else {
                return None;
            };
            values.push(Value::Int(length.into()));
        }
        (Op::Builtin(overload), _) if !overload.function().is_constant() => return None,
        (Op::Unary(op), _) if op.step().is_some() => return None,
        _ if operands.iter().any(|&operand| shader.constant(operand).is_none()) => return None,
        _ => {
            let operand = |&node: &NodeId| Operand {
                ty: shader.ty(node),
                values: shader.constant(node).unwrap_or_default(),
            };
            evaluate::operation(
                &shader.types,
                op,
                ty,
                &Vec::from_iter(operands.iter().map(operand)),
                &mut values,
            )?;
        }
    }
    Some(shader.folded(ty, &values, typing::precision(shader, op, ty, operands)).id())
}
