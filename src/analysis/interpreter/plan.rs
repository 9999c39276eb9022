//! Which variables the interpreter tracks, and which code it must visit for that.

use std::ops::Range;

use super::prepared::Prepared;
use crate::dialect::{Stage, ray_stages};
use crate::tree::{
    CallGraph, FunctionId, Holds, Jump, Key, Kind, Known, NodeId, Op, Shader, Storage, StructKind,
    Type, TypeKind, Types, Value, Variable, VariableId,
};

/// The elements that a run gives an array whose size only the host knows.
pub(in crate::analysis) const RUNTIME_LENGTH: u32 = 64;

/// The cells that a value of `ty` takes.
#[inline]
pub(in crate::analysis) fn size_of(types: &Types, ty: Type) -> usize {
    match ty {
        _ if ty.is_numeric() => ty.components() as usize,
        Type::VOID => 0,
        _ => size_of_aggregate(types, ty),
    }
}

fn size_of_aggregate(types: &Types, ty: Type) -> usize {
    let is_open = types.holds(ty).contains(Holds::UNSIZED);
    match types.kind(ty) {
        TypeKind::Array(element, length) if is_open => {
            size_of(types, element).saturating_mul(length.get().unwrap_or(RUNTIME_LENGTH) as usize)
        }
        TypeKind::Struct(id) if is_open => {
            let mut size: usize = 0;
            for field in &types[id].fields {
                size = size.saturating_add(size_of(types, field.ty));
            }
            size
        }
        _ => types.components(ty).try_into().unwrap_or(usize::MAX),
    }
}

/// The layout of the interpreter's memory, in which each scalar component has one cell.
pub(in crate::analysis) struct Plan {
    /// For each variable, one more than its first cell, or zero if it is not tracked.
    slots: Vec<u32>,
    /// The number of cells.
    pub size: usize,
    /// The number of cells, at the start, that are the bytes behind buffer references. Addresses
    /// wrap around.
    pub heap_size: usize,
    /// The cells below this are shared by all invocations of a run.
    pub shared_end: usize,
    /// The inputs and outputs that have cells.
    pub interface: Vec<VariableId>,
    /// Whether this is for a run, and not for an analysis.
    pub is_run: bool,
    /// Whether a call runs its callee. If not, each function is analysed alone, and no global that
    /// can change is tracked.
    pub follows_calls: bool,
    /// For each node, whether it can matter. If this is empty, every node can.
    marks: Vec<bool>,
    /// By node, in a run. See [`prepare`](Self::prepare).
    pub(super) prepared: Vec<Prepared>,
    /// The scalars and vectors that prepared nodes stand for, each padded with its last component.
    pub constants: Vec<[Value; 4]>,
}

impl Plan {
    pub const LARGEST_ANALYZED: usize = 256;
    const LARGEST_RUN: usize = 1 << 16;
    const HEAP_SIZE: usize = 1 << 20;
    const MOST_CELLS: usize = 1 << 24;

    fn empty(shader: &Shader, follows_calls: bool) -> Self {
        Self {
            slots: vec![0; shader.variable_ids().len()],
            size: 0,
            heap_size: 0,
            shared_end: 0,
            interface: Vec::new(),
            is_run: false,
            follows_calls,
            marks: Vec::new(),
            prepared: Vec::new(),
            constants: Vec::new(),
        }
    }

    /// Tracks everything that a shader can write.
    pub fn for_run(shader: &Shader) -> Self {
        let mut plan = Self::empty(shader, true);
        plan.is_run = true;
        plan.prepared = vec![Prepared::Nothing; shader.node_count()];
        if shader.types.struct_ids().any(|id| matches!(shader[id].kind, StructKind::Referent(..))) {
            plan.heap_size = Self::HEAP_SIZE;
            plan.size = plan.heap_size;
        }
        for (id, _) in shader.globals() {
            if matches!(shader[id].storage, Storage::Shared | Storage::Buffer) {
                plan.allocate(shader, id, Self::LARGEST_RUN);
            }
        }
        plan.shared_end = plan.size;
        let mut allocate_output = |id: VariableId| {
            if matches!(shader[id].storage, Storage::Out | Storage::InOut) {
                plan.allocate(shader, id, Self::LARGEST_RUN);
            }
        };
        for (id, _) in shader.globals() {
            allocate_output(id);
        }
        for (_, id) in shader.builtins() {
            allocate_output(id);
        }
        for id in shader.variable_ids() {
            if is_private(&shader[id]) {
                plan.allocate(shader, id, Self::LARGEST_RUN);
            }
        }
        plan
    }

    /// Tracks those of `variables` that are small, and that only this invocation can change.
    pub fn for_analysis(shader: &Shader, variables: &[VariableId], follows_calls: bool) -> Self {
        let mut plan = Self::empty(shader, follows_calls);
        for &id in variables {
            let variable = &shader[id];
            let is_tracked = match variable.storage {
                Storage::Local | Storage::Parameter(_) => is_private(variable),
                Storage::Global => follows_calls && is_private(variable),
                Storage::Out => follows_calls && keeps_outputs(shader.stage()),
                // These never change, but a condition may narrow their range.
                Storage::In | Storage::Uniform => {
                    variable.ty.is_scalar() && variable.ty.is_integer()
                }
                Storage::InOut | Storage::Buffer | Storage::Shared | Storage::Extended(_) => false,
            };
            let untracked =
                Holds::UNSIZED | Holds::SPECIALIZED | Holds::LONG_VECTOR | Holds::OBJECT;
            let is_volatile = variable.builtin.is_some_and(|it| it.is_volatile_in(shader.stage()));
            if is_tracked && !is_volatile && !shader.types.holds(variable.ty).intersects(untracked)
            {
                plan.allocate(shader, id, Self::LARGEST_ANALYZED);
            }
        }
        plan
    }

    fn allocate(&mut self, shader: &Shader, id: VariableId, largest: usize) {
        let size = size_of(&shader.types, shader[id].ty);
        if size <= largest && self.size < Self::MOST_CELLS && !self.tracks(id) {
            self.slots[id.index()] = self.size as u32 + 1;
            self.size += size;
            if !is_private(&shader[id]) {
                self.interface.push(id);
            }
        }
    }

    /// Skips the code that neither contains one of `wanted` nor affects a tracked variable.
    pub fn focus(&mut self, shader: &Shader, wanted: &[NodeId]) {
        self.marks = vec![false; shader.node_count()];
        for &node in wanted {
            self.mark(shader, node);
        }
        for kind in [Kind::Symbol, Kind::Declaration] {
            for node in shader.find_including_detached(kind) {
                if let Op::Symbol(id) | Op::Declaration(id) = shader.op(node)
                    && self.tracks(id)
                {
                    self.mark(shader, node);
                }
            }
        }
        if self.follows_calls {
            self.mark_calls(shader);
        }
        self.mark_jumps(shader);
    }

    /// Marks the calls of the functions that matter.
    fn mark_calls(&mut self, shader: &Shader) {
        if !shader.find_including_detached(Kind::Call).any(|call| self.is_followed(shader, call)) {
            return;
        }
        // Marking a call makes its caller matter, so callees go first.
        let graph = CallGraph::new(shader);
        for function in graph.callees_first().unwrap_or_default() {
            for (_, call) in graph.callees(function) {
                if self.is_followed(shader, call) {
                    self.mark(shader, call);
                }
            }
        }
        for call in shader.find_including_detached(Kind::Call) {
            if self.is_followed(shader, call) {
                self.mark(shader, call);
            }
        }
    }

    /// Marks the jumps of the functions that matter.
    fn mark_jumps(&mut self, shader: &Shader) {
        let leaving = Jump::ALL.into_iter().filter(|jump| jump.leaves()).map(Key::from);
        for key in std::iter::once(Kind::Return.into()).chain(leaving) {
            for jump in shader.find_including_detached(key) {
                let marked = shader.ancestors(jump).find(|&ancestor| self.matters(ancestor));
                if marked.is_some_and(|ancestor| ancestor != Shader::ROOT) {
                    self.mark(shader, jump);
                }
            }
        }
    }

    /// Marks `node` and its ancestors.
    #[inline]
    fn mark(&mut self, shader: &Shader, mut node: NodeId) {
        while !self.marks[node.index()] {
            self.marks[node.index()] = true;
            let Some(parent) = shader.parent(node) else { break };
            node = parent;
        }
    }

    fn is_followed(&self, shader: &Shader, call: NodeId) -> bool {
        matches!(shader.op(call), Op::Call(callee) if self.follows(shader, callee))
    }

    /// Whether a call of `callee` runs its body.
    pub fn follows(&self, shader: &Shader, callee: FunctionId) -> bool {
        self.follows_calls && shader.body(callee).is_some_and(|body| self.matters(body))
    }

    #[inline]
    pub fn matters(&self, node: NodeId) -> bool {
        self.marks.get(node.index()) != Some(&false)
    }

    #[inline]
    pub fn tracks(&self, variable: VariableId) -> bool {
        self.slots[variable.index()] != 0
    }

    /// The cells of `variable`, if it is tracked.
    #[inline]
    pub fn cells(&self, shader: &Shader, variable: VariableId) -> Option<Range<usize>> {
        let start = self.slots[variable.index()].checked_sub(1)? as usize;
        Some(start..start + size_of(&shader.types, shader[variable].ty))
    }
}

fn is_private(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Local | Storage::Parameter(_) | Storage::Global)
        && variable.known == Known::Nothing
}

/// Whether an output holds what this invocation last stored in it.
fn keeps_outputs(stage: Stage) -> bool {
    match stage {
        Stage::Vertex | Stage::TessEvaluation | Stage::Fragment | Stage::Compute => true,
        Stage::Task | ray_stages!() => true,
        // The invocations of a patch or a mesh share their outputs, and emitting a vertex leaves
        // them undefined.
        Stage::TessControl | Stage::Mesh | Stage::Geometry => false,
    }
}
