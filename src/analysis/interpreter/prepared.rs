//! What a run works out about each expression beforehand, since it may evaluate one millions of
//! times. An analysis visits a node only a few times, and so prepares nothing.
//!
//! These are shortcuts: each gives what the general path would, or falls back on it.

use super::call::direction;
use super::operation::{Construction, update_of};
use super::region::{Certainty, Region, Source};
use super::state::WIDTH;
use super::{Host, Interpreter, Plan, Step, size_of};
use crate::analysis::Analysis;
use crate::tree::evaluate::{Component, Componentwise, Outcome};
use crate::tree::{
    BuiltinParameter, Direction, Effect, NodeId, Op, Requirement, Shader, Type, UnaryOp,
};

/// A place is a constant or a variable, or always the same part of one.
// A tag of its own is quicker to read than one that hides among the fields.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Prepared {
    Nothing,
    /// A place of up to four cells, which lie at these positions on one page.
    Cells {
        size: u8,
        positions: [u8; 4],
        region: Region,
    },
    /// A place of up to four components, which are at this index of [`Plan::constants`].
    Constant {
        size: u8,
        index: u32,
        region: Region,
    },
    /// Any other place.
    Place(Region),
    /// An element of a place, whose index is a place too.
    Element {
        size: u32,
        length: u32,
        whole: Region,
    },
    /// An operation that goes component by component.
    Componentwise(Application),
    /// The same as part of `+=`, `++` or the like, where the right operand comes first.
    Update(Application),
    /// A constructor that only puts the components of its arguments together.
    Concatenation,
    /// Any other operation that needs only the values of its operands.
    Pure,
    /// A call of a function that has only `in` parameters.
    Call,
}

impl Prepared {
    #[inline]
    pub fn region(&self) -> Option<&Region> {
        match self {
            Self::Cells { region, .. } | Self::Constant { region, .. } | Self::Place(region) => {
                Some(region)
            }
            _ => None,
        }
    }
}

/// A rule for a scalar or a vector, and where it finds its operands.
#[derive(Clone, Copy)]
pub(in crate::analysis) struct Application {
    rule: Componentwise,
    /// For each component of the result, where those of the operands are.
    positions: [[u8; 4]; 4],
    size: u8,
    /// The children of its node, which are nearer at hand here.
    operands: [NodeId; 3],
    count: u8,
}

impl Application {
    /// With `is_reversed`, the operands lie on the stack from last to first.
    fn of(op: Op, result: Type, operands: &[Type], is_reversed: bool) -> Option<Self> {
        let rule = Componentwise::of(op, result, operands).filter(|_| !result.is_matrix())?;
        let mut positions = [[0; 4]; 4];
        for slot in 0..3 {
            let operand = if slot < operands.len() { slot } else { 0 };
            let earlier = if is_reversed { &operands[operand + 1..] } else { &operands[..operand] };
            let start: u32 = earlier.iter().map(|ty| ty.components()).sum();
            for (component, positions) in (0..).zip(&mut positions) {
                let offset = if operands[operand].is_scalar() { 0 } else { component };
                positions[slot] = (start + offset) as u8;
            }
        }
        let size = result.components() as u8;
        Some(Self {
            rule,
            positions,
            size,
            operands: [NodeId::NONE; 3],
            count: operands.len() as u8,
        })
    }

    /// Fills `result` if the `operands` are known and it is defined. Returns whether it has.
    #[inline(always)]
    pub fn apply<C: Component>(&self, operands: &[C], result: &mut [C]) -> bool {
        let operand = |slot: usize, component: usize| {
            operands.get(usize::from(self.positions[component % 4][slot])).copied()
        };
        matches!(self.rule.apply(operand, result), Some(Outcome::Defined))
    }
}

impl Plan {
    /// Prepares each expression for a run whose rules are those of `tree::evaluate` wherever the
    /// operands are known and the result is defined.
    pub fn prepare(&mut self, shader: &Shader) {
        let nodes: Vec<NodeId> = shader.descendants(Shader::ROOT).collect();
        // A selection builds on its base, so children go first.
        for &node in nodes.iter().rev() {
            self.prepared[node.index()] = match self.find_place(shader, node) {
                Some(region) => self.prepare_place(shader, node, region),
                None => {
                    (self.prepare_element(shader, node).or_else(|| prepare_operation(shader, node)))
                        .unwrap_or(Prepared::Nothing)
                }
            };
        }
    }

    fn find_place(&self, shader: &Shader, node: NodeId) -> Option<Region> {
        if !shader.op(node).is_selection() {
            return Region::of_name(shader, self, node);
        }
        let operands = shader.children(node);
        let whole = self.prepared[operands[0].index()].region()?;
        let part = match *operands {
            [base, ..] if shader.ty(base).is_reference() => return None,
            [_, _] => whole.element(shader, node, None, true),
            _ => whole.member(shader, node),
        };
        (part.certainty == Certainty::Exact).then_some(part)
    }

    fn prepare_element(&self, shader: &Shader, node: NodeId) -> Option<Prepared> {
        let (Op::Index, &[base, index]) = (shader.op(node), shader.children(node)) else {
            return None;
        };
        self.prepared[index.index()].region()?;
        Some(Prepared::Element {
            size: size_of(&shader.types, shader.ty(node)).try_into().ok()?,
            length: shader.types.length(shader.ty(base))?,
            whole: *self.prepared[base.index()].region()?,
        })
    }

    fn prepare_place(&mut self, shader: &Shader, node: NodeId, region: Region) -> Prepared {
        let size @ 1..=4 = size_of(&shader.types, shader.ty(node)) else {
            return Prepared::Place(region);
        };
        let cells = [0, 1, 2, 3].map(|component| region.cell(component.min(size - 1)));
        let size = size as u8;
        match region.source {
            Source::Memory if cells.iter().all(|cell| cell / WIDTH == region.start / WIDTH) => {
                Prepared::Cells { size, positions: cells.map(|cell| (cell % WIDTH) as u8), region }
            }
            Source::Constant(values, ty) => {
                let index = self.constants.len() as u32;
                self.constants.push(cells.map(|cell| shader.values(values, ty)[cell]));
                Prepared::Constant { size, index, region }
            }
            _ => Prepared::Place(region),
        }
    }
}

fn prepare_operation(shader: &Shader, node: NodeId) -> Option<Prepared> {
    let op = shader.op(node);
    let ty = shader.ty(node);
    let update = match op {
        Op::Assign(update) => update,
        Op::Unary(op) => op.step(),
        _ => None,
    };
    if let Some(update) = update {
        let mut types = [Type::VOID; 2];
        let operation = update_of(shader, node, update, &mut types);
        return Application::of(operation.op, ty, operation.operands, true).map(Prepared::Update);
    }
    let is_read = |position| shader.direction(node, position) == Direction::In;
    if matches!(op, Op::Call(_)) && (0..shader.children(node).len()).all(is_read) {
        return Some(Prepared::Call);
    }
    if !is_pure(shader, node) {
        return None;
    }
    let types: Vec<Type> = shader.children(node).iter().map(|&it| shader.ty(it)).collect();
    if let Some(mut application) = Application::of(op, ty, &types, false) {
        application.operands.get_mut(..types.len())?.copy_from_slice(shader.children(node));
        return Some(Prepared::Componentwise(application));
    }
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
    /// [`evaluate`](Self::evaluate) in a run.
    pub(super) fn evaluate_prepared(&mut self, node: NodeId) -> Step {
        self.evaluate_in_line(node)
    }

    /// Half of all operands are small places, which take no call this way. Without optimisation,
    /// inlining would only enlarge each frame of the recursion.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate_in_line(&mut self, node: NodeId) -> Step {
        let prepared = &self.prepared[node.index()];
        let (facts, size) = match *prepared {
            Prepared::Cells { size, positions, ref region } => {
                let Some(page) = self.state.page(region.start) else {
                    return self.evaluate_generally(node);
                };
                let at = |component: usize| page[usize::from(positions[component]) % WIDTH];
                ([at(0), at(1), at(2), at(3)], size)
            }
            Prepared::Constant { size, index, .. } => (self.constants[index as usize], size),
            Prepared::Componentwise(ref application) if self.state.is_live() => {
                return self.apply(node, application);
            }
            _ => return self.evaluate_other(node, prepared),
        };
        let mark = self.stack.len();
        self.stack.push_vector(facts, size.into());
        let lacks_value = |component: usize| self.rules.diverges(facts[component]);
        if lacks_value(0) | lacks_value(1) | lacks_value(2) | lacks_value(3) | self.host.traces() {
            self.observe_if_live(node, mark);
        }
        Ok(())
    }

    #[inline(never)]
    fn apply(&mut self, node: NodeId, application: &Application) -> Step {
        // The result lies below the operands, so that it need not move.
        let mark = self.stack.len();
        let size = usize::from(application.size);
        self.stack.grow(size);
        self.evaluate_operands(&application.operands[..application.count.into()])?;
        let (result, operands) = self.stack[mark..].split_at_mut(size);
        if !self.host.apply(application, operands, result) {
            return self.combine_and_observe(node, mark, mark + size);
        }
        self.stack.truncate(mark + size);
        if self.host.traces() {
            self.observe_if_live(node, mark);
        }
        Ok(())
    }

    #[inline(never)]
    fn evaluate_other(&mut self, node: NodeId, prepared: &Prepared) -> Step {
        let mark = self.stack.len();
        match *prepared {
            _ if !self.state.is_live() => return self.evaluate_generally(node),
            Prepared::Place(ref region) => self.load(region, self.size(node))?,
            Prepared::Element { size, length, ref whole } => {
                let [_, index] = self.shader.operands(node);
                let fact = self.scalar(index)?;
                let position = self.integer(fact).filter(|it| (0..length.into()).contains(it));
                // Reading a place has no effect, so the index may be evaluated again.
                let Some(position) = position else { return self.evaluate_generally(node) };
                let size = size as usize;
                self.load(&whole.part(size.saturating_mul(position as usize), size), size)?;
            }
            Prepared::Concatenation => {
                self.evaluate_operands(self.shader.children(node))?;
                for fact in &mut self.stack[mark..] {
                    *fact = self.rules.stored(*fact);
                }
            }
            Prepared::Pure => {
                self.evaluate_operands(self.shader.children(node))?;
                return self.combine_and_observe(node, mark, mark);
            }
            Prepared::Call => {
                let size = self.size(node);
                self.evaluate_operands(self.shader.children(node))?;
                self.budget.descend()?;
                self.invoke(node, mark, size)?;
                self.budget.ascend();
                self.keep_top(mark, size);
            }
            _ => return self.evaluate_generally(node),
        }
        self.observe_if_live(node, mark);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate_operands(&mut self, operands: &[NodeId]) -> Step {
        self.budget.descend_by(1 + operands.len())?;
        for &operand in operands {
            self.evaluate_in_line(operand)?;
        }
        self.budget.ascend();
        Ok(())
    }

    /// Computes `node` by the general path, and leaves its value at `mark`.
    #[inline(never)]
    fn combine_and_observe(&mut self, node: NodeId, mark: usize, operands: usize) -> Step {
        self.combine(node, operands)?;
        self.keep_top(mark, self.size(node));
        self.observe_if_live(node, mark);
        Ok(())
    }

    #[inline(never)]
    fn observe_if_live(&mut self, node: NodeId, mark: usize) {
        if self.state.is_live() {
            self.observe(node, mark);
        }
    }

    /// Pushes the `size` components that `+=` or the like makes of its value and its old target,
    /// which start at `operands`. Returns whether it could.
    pub(super) fn update_prepared(&mut self, node: NodeId, operands: usize, size: usize) -> bool {
        let Prepared::Update(application) = &self.prepared[node.index()] else { return false };
        let end = self.stack.len();
        self.stack.grow(size);
        let (operands, result) = self.stack[operands..].split_at_mut(end - operands);
        let is_done = self.host.apply(application, operands, result);
        if !is_done {
            self.stack.truncate(end);
        }
        is_done
    }
}
