//! What each function reads and writes.

use std::collections::BTreeSet;

use super::lattice::Set;
use crate::tree::{CallGraph, Effect, FunctionId, Known, NodeId, Op, Shader, VariableId};
use crate::tree_util::{Writers, is_read, is_written, writers};

/// What a call may do besides giving its result and its `out` arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// The variables outside functions that it may read.
    pub reads: Set<VariableId>,
    /// Those that it may write.
    pub writes: Set<VariableId>,
    /// Whether it may discard, emit, wait, or write memory that is no variable's.
    pub has_other_effects: bool,
    /// Whether it may read what [other invocations](Writers::OtherInvocations) write meanwhile.
    pub reads_shared_memory: bool,
}

impl Footprint {
    /// A larger set becomes all variables, so that a long chain of calls takes no more than linear
    /// time.
    const MOST_LISTED: usize = 64;
    const ANYTHING: Self = Self {
        reads: Set::All,
        writes: Set::All,
        has_other_effects: true,
        reads_shared_memory: true,
    };
    const NOTHING: Self = Self {
        reads: Set::Of(BTreeSet::new()),
        writes: Set::Of(BTreeSet::new()),
        has_other_effects: false,
        reads_shared_memory: false,
    };

    /// Whether a call changes nothing but its `out` arguments.
    pub fn is_pure(&self) -> bool {
        matches!(&self.writes, Set::Of(variables) if variables.is_empty())
            && !self.has_other_effects
    }

    fn add_variables(set: &mut Set<VariableId>, other: &Set<VariableId>) {
        match other {
            Set::Of(variables) => {
                for &variable in variables {
                    Self::add_variable(set, variable);
                }
            }
            Set::All => *set = Set::All,
        }
    }

    fn add_variable(set: &mut Set<VariableId>, variable: VariableId) {
        if let Set::Of(variables) = set {
            variables.insert(variable);
            if variables.len() > Self::MOST_LISTED {
                *set = Set::All;
            }
        }
    }

    fn add(&mut self, other: &Self) {
        Self::add_variables(&mut self.reads, &other.reads);
        Self::add_variables(&mut self.writes, &other.writes);
        self.has_other_effects |= other.has_other_effects;
        self.reads_shared_memory |= other.reads_shared_memory;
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
        let mut effects =
            Self { functions: vec![Footprint::ANYTHING; shader.function_ids().len()] };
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
            Op::Call(callee) | Op::CallSubroutine(callee) | Op::Callback(callee) => {
                Some(self.of(callee))
            }
            _ => None,
        }
    }

    /// Whether `node` itself, apart from its operands, may do more than change the variables that
    /// it names.
    ///
    /// A loop that reads shared memory does: it may be waiting for another invocation.
    pub fn has_outside_effect(&self, shader: &Shader, node: NodeId) -> bool {
        match self.of_call(shader, node) {
            Some(callee) => {
                !callee.is_pure() || callee.reads_shared_memory && is_in_loop(shader, node)
            }
            None => has_other_effect(shader, node),
        }
    }

    /// Whether evaluating the expression `node` changes nothing. Unlike
    /// [`has_side_effects`](crate::tree_util::has_side_effects), this looks into the functions that
    /// it calls.
    pub fn is_pure(&self, shader: &Shader, node: NodeId) -> bool {
        !shader.descendants(node).any(|part| {
            self.has_outside_effect(shader, part)
                || shader.symbol(part).is_some() && is_written(shader, part)
        })
    }

    fn summarize(&self, shader: &Shader, body: NodeId) -> Footprint {
        let mut own = Footprint::NOTHING;
        let mut callees = Vec::new();
        for node in shader.descendants(body) {
            match shader.op(node) {
                Op::Symbol(id) if is_global_variable(shader, id) => {
                    if is_read(shader, node) {
                        Footprint::add_variable(&mut own.reads, id);
                    }
                    if is_written(shader, node) {
                        Footprint::add_variable(&mut own.writes, id);
                    }
                }
                Op::Call(callee) | Op::CallSubroutine(callee) | Op::Callback(callee) => {
                    callees.push(callee);
                    own.has_other_effects |=
                        self.of(callee).reads_shared_memory && is_in_loop(shader, node);
                }
                _ => {}
            }
            own.has_other_effects |= has_other_effect(shader, node);
            own.reads_shared_memory |= reads_shared_memory(shader, node);
        }
        callees.sort_unstable();
        callees.dedup();
        for callee in callees {
            own.add(self.of(callee));
        }
        own
    }
}

fn has_other_effect(shader: &Shader, node: NodeId) -> bool {
    let has_effect = match shader.op(node) {
        Op::Jump(jump) => jump.stage().is_some(),
        Op::Builtin(overload) => overload.function().effect() == Effect::SideEffect,
        Op::Field(_) => writers(shader, node) >= Writers::Aliases && is_written(shader, node),
        _ => false,
    };
    has_effect || reads_shared_memory(shader, node) && is_in_loop(shader, node)
}

fn reads_shared_memory(shader: &Shader, node: NodeId) -> bool {
    writers(shader, node) == Writers::OtherInvocations && is_read(shader, node)
}

fn is_in_loop(shader: &Shader, node: NodeId) -> bool {
    shader.ancestors(node).any(|ancestor| matches!(shader.op(ancestor), Op::Loop(_)))
}

fn is_global_variable(shader: &Shader, id: VariableId) -> bool {
    !shader[id].storage.is_in_function() && shader[id].known == Known::Nothing
}
