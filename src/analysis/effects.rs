//! What each function reads and writes.

use super::lattice::{BoundedLattice, Lattice, Set};
use crate::tree::{CallGraph, Effect, FunctionId, Jump, Known, NodeId, Op, Shader, VariableId};
use crate::tree_util::{is_read, is_written, whole_selection};

/// What a call may do besides giving its result and its `out` arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// The variables outside functions that it may read.
    pub reads: Set<VariableId>,
    /// Those that it may write.
    pub writes: Set<VariableId>,
    /// Whether it may discard, emit, wait, or write memory that is no variable's.
    pub has_other_effects: bool,
}

impl Footprint {
    /// A larger set becomes all variables, so that a long chain of calls takes no more than linear time.
    const MOST_LISTED: usize = 64;
    const ANYTHING: Self = Self { reads: Set::All, writes: Set::All, has_other_effects: true };

    /// Whether a call changes nothing but its `out` arguments.
    pub fn is_pure(&self) -> bool {
        self.writes == Set::bottom() && !self.has_other_effects
    }

    fn add(&mut self, other: &Self) {
        for (set, other) in [(&mut self.reads, &other.reads), (&mut self.writes, &other.writes)] {
            *set = match set.join(other) {
                Set::Of(listed) if listed.len() > Self::MOST_LISTED => Set::All,
                joined => joined,
            };
        }
        self.has_other_effects |= other.has_other_effects;
    }
}

/// The [`Footprint`] of each function, with all that it calls.
#[derive(Clone, Debug)]
pub struct Effects {
    functions: Vec<Footprint>,
}

impl Effects {
    /// Analyses `shader`.
    pub fn new(shader: &Shader) -> Self {
        let mut effects = Self { functions: vec![Footprint::ANYTHING; shader.function_ids().len()] };
        for function in CallGraph::new(shader).callees_first().unwrap_or_default() {
            if let Some(body) = shader.body(function) {
                effects.functions[function.index()] = effects.summarize(shader, body);
            }
        }
        effects
    }

    /// What a call of `function` may do.
    pub fn of(&self, function: FunctionId) -> &Footprint {
        &self.functions[function.index()]
    }

    /// What the callee of `call` may do. `None` if it is no call of the shader's own functions.
    pub fn of_call(&self, shader: &Shader, call: NodeId) -> Option<&Footprint> {
        match shader.op(call) {
            Op::Call(callee) | Op::CallSubroutine(callee) => Some(self.of(callee)),
            _ => None,
        }
    }

    /// Whether `node` itself, apart from its operands, may change more than the variables that it names.
    pub fn reaches_out(&self, shader: &Shader, node: NodeId) -> bool {
        self.of_call(shader, node).map_or_else(|| has_other_effect(shader, node), |footprint| !footprint.is_pure())
    }

    /// Whether evaluating the expression `node` changes nothing. Unlike
    /// [`has_side_effects`](crate::tree_util::has_side_effects), this looks into the functions that it calls.
    pub fn is_pure(&self, shader: &Shader, node: NodeId) -> bool {
        !shader
            .descendants(node)
            .any(|part| self.reaches_out(shader, part) || shader.symbol(part).is_some() && is_written(shader, part))
    }

    fn summarize(&self, shader: &Shader, body: NodeId) -> Footprint {
        let (mut reads, mut writes, mut callees, mut has_other_effects) = (Vec::new(), Vec::new(), Vec::new(), false);
        for node in shader.descendants(body) {
            match shader.op(node) {
                Op::Symbol(id) if is_outer(shader, id) => {
                    reads.extend(is_read(shader, node).then_some(id));
                    writes.extend(is_written(shader, node).then_some(id));
                }
                Op::Call(callee) | Op::CallSubroutine(callee) => callees.push(callee),
                _ => has_other_effects |= has_other_effect(shader, node),
            }
        }
        let mut footprint = Footprint { reads: Set::bottom(), writes: Set::bottom(), has_other_effects };
        footprint.add(&Footprint { reads: Set::from_iter(reads), writes: Set::from_iter(writes), has_other_effects });
        callees.sort_unstable();
        callees.dedup();
        callees.into_iter().for_each(|callee| footprint.add(self.of(callee)));
        footprint
    }
}

fn has_other_effect(shader: &Shader, node: NodeId) -> bool {
    match shader.op(node) {
        Op::Jump(jump) => matches!(jump, Jump::Discard | Jump::Demote),
        Op::Builtin(overload) => overload.function().effect() == Effect::SideEffect,
        Op::Field(_) => {
            shader.ty(shader.children(node)[0]).is_reference() && is_written(shader, whole_selection(shader, node))
        }
        _ => false,
    }
}

fn is_outer(shader: &Shader, id: VariableId) -> bool {
    !shader[id].storage.is_in_function() && shader[id].known == Known::Nothing
}
