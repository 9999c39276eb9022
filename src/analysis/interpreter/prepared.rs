//! What a run works out about each expression beforehand, since it may evaluate one millions of
//! times. An analysis visits a node only a few times, and so prepares nothing.
//!
//! These are shortcuts: each gives what the general path would, or falls back on it.

use super::call::direction;
use super::operation::{Construction, update_of};
use super::region::{Certainty, Region};
use super::{Host, Interpreter, Plan, Step, size_of};
use crate::analysis::Analysis;
use crate::tree::evaluate::{Componentwise, Outcome};
use crate::tree::{
    BuiltinParameter, Direction, Effect, NodeId, Op, Requirement, Shader, Type, UnaryOp,
};

#[derive(Clone, Copy)]
pub(super) enum Prepared {
    Nothing,
    /// It names a constant or a variable, or always the same part of one, of this size.
    Place(Region, usize),
    /// An operation that goes component by component.
    Componentwise(Application),
    /// The same as part of `+=`, `++` or the like.
    Update(Application),
    /// A constructor that only puts the components of its arguments together.
    Concatenation,
    /// Any other operation that needs only the values of its operands.
    Pure,
}

/// A rule, and where it finds its operands.
#[derive(Clone, Copy)]
pub(super) struct Application {
    rule: Componentwise,
    /// Where each operand starts, counted from the first.
    starts: [u8; 3],
    /// For each, 0 if it is a scalar, which serves all components, and otherwise 1.
    strides: [u8; 3],
    /// The components of the result.
    size: u8,
}

impl Application {
    fn of(op: Op, result: Type, operands: &[Type]) -> Option<Self> {
        let mut application = Self {
            rule: Componentwise::of(op, result, operands)?,
            starts: [0; 3],
            strides: [0; 3],
            size: result.components() as u8,
        };
        let mut start = 0;
        for (position, ty) in operands.iter().enumerate() {
            *application.starts.get_mut(position)? = start;
            application.strides[position] = u8::from(!ty.is_scalar());
            start += ty.components() as u8;
        }
        Some(application)
    }
}

impl Plan {
    /// Prepares each expression for a run whose rules are those of `tree::evaluate` wherever the
    /// operands are known and the result is defined.
    pub fn prepare(&mut self, shader: &Shader) {
        self.prepared = vec![Prepared::Nothing; shader.node_count()];
        let nodes: Vec<NodeId> = shader.descendants(Shader::ROOT).collect();
        // A selection builds on its base, so children go first.
        for &node in nodes.iter().rev() {
            self.prepared[node.index()] = match self.find_place(shader, node) {
                Some(region) => Prepared::Place(region, size_of(&shader.types, shader.ty(node))),
                None => prepare_operation(shader, node).unwrap_or(Prepared::Nothing),
            };
        }
    }

    #[inline(always)]
    pub(super) fn prepared(&self, node: NodeId) -> &Prepared {
        self.prepared.get(node.index()).unwrap_or(&Prepared::Nothing)
    }

    fn find_place(&self, shader: &Shader, node: NodeId) -> Option<Region> {
        if !shader.op(node).is_selection() {
            return Region::of_name(shader, self, node);
        }
        let operands = shader.children(node);
        let Prepared::Place(whole, _) = self.prepared(operands[0]) else { return None };
        let part = match *operands {
            [base, ..] if shader.ty(base).is_reference() => return None,
            [_, _] => whole.element(shader, node, None, true),
            _ => whole.member(shader, node),
        };
        (part.certainty == Certainty::Exact).then_some(part)
    }
}

fn prepare_operation(shader: &Shader, node: NodeId) -> Option<Prepared> {
    let op = shader.op(node);
    let update = match op {
        Op::Assign(update) => update,
        Op::Unary(op) => op.step(),
        _ => None,
    };
    if let Some(update) = update {
        let mut types = [Type::VOID; 2];
        let operation = update_of(shader, node, update, &mut types);
        return Application::of(operation.op, operation.ty, operation.operands)
            .map(Prepared::Update);
    }
    if !is_pure(shader, node) {
        return None;
    }
    let types: Vec<Type> = shader.children(node).iter().map(|&it| shader.ty(it)).collect();
    if let Some(application) = Application::of(op, shader.ty(node), &types) {
        return Some(Prepared::Componentwise(application));
    }
    let ty = shader.ty(node);
    let concatenates = op == Op::Construct
        && matches!(Construction::of(shader, node), Construction::InOrder)
        && types.iter().all(|it| it.scalar() == ty.scalar())
        && types.iter().map(|it| it.components()).sum::<u32>() == ty.components();
    Some(if concatenates { Prepared::Concatenation } else { Prepared::Pure })
}

/// Whether `node` evaluates all its operands, and needs nothing else.
fn is_pure(shader: &Shader, node: NodeId) -> bool {
    match shader.op(node) {
        Op::Unary(op) => op != UnaryOp::Nonuniform,
        Op::Binary(op) => !op.short_circuits(),
        Op::Construct => true,
        Op::Builtin(overload) => {
            let is_plain = |(position, parameter): (usize, &BuiltinParameter)| {
                direction(shader, node, position) == Direction::In
                    && parameter.requirement == Requirement::None
                    && parameter.ty.is_numeric()
            };
            overload.function().effect() == Effect::Pure
                && overload.parameters().iter().enumerate().all(is_plain)
        }
        _ => false,
    }
}

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    /// [`evaluate`](Self::evaluate) in a run. Half of all nodes are places, and take no call.
    #[inline]
    pub(super) fn evaluate_prepared(&mut self, node: NodeId) -> Step {
        match self.plan.prepared(node) {
            _ if !self.state.is_live() => self.evaluate_generally(node),
            Prepared::Nothing | Prepared::Update(_) => self.evaluate_generally(node),
            Prepared::Place(region, size) => {
                let mark = self.stack.len();
                self.load(region, *size)?;
                self.observe(node, mark);
                Ok(())
            }
            prepared => self.operate_prepared(node, prepared),
        }
    }

    #[inline(never)]
    fn operate_prepared(&mut self, node: NodeId, prepared: &Prepared) -> Step {
        let mark = self.stack.len();
        self.budget.descend()?;
        for &operand in self.shader.children(node) {
            self.evaluate_prepared(operand)?;
        }
        self.budget.ascend();
        match prepared {
            Prepared::Componentwise(application) if self.apply(application, mark) => {
                self.keep_top(mark, application.size.into());
            }
            Prepared::Concatenation => {
                for fact in &mut self.stack[mark..] {
                    *fact = self.rules.stored(*fact);
                }
            }
            _ => {
                self.combine(node, mark)?;
                self.keep_top(mark, self.size(node));
            }
        }
        if self.state.is_live() {
            self.observe(node, mark);
        }
        Ok(())
    }

    /// Pushes what `application` makes of the operands that start at `operands`, if they are known
    /// and it is defined. Returns whether it has.
    #[inline(always)]
    pub(super) fn apply(&mut self, application: &Application, operands: usize) -> bool {
        let Application { rule, starts, strides, size } = application;
        let end = self.stack.len();
        let mut scope = rule.scope();
        for component in 0..usize::from(*size) {
            let operand = |position: usize| {
                let offset =
                    usize::from(starts[position]) + usize::from(strides[position]) * component;
                self.rules.value(self.stack[operands + offset])
            };
            match rule.apply(&mut scope, operand) {
                Some(value) if matches!(scope.outcome, Outcome::Defined) => {
                    self.stack.push(self.rules.constant(value));
                }
                _ => {
                    self.stack.truncate(end);
                    return false;
                }
            }
        }
        true
    }
}
