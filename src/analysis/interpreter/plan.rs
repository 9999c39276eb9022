//! Which variables the interpreter keeps facts about, and which code it needs to look at for that.

use crate::dialect::Stage;
use crate::tree::{
    CallGraph, Holds, Jump, Key, Kind, Known, NodeId, Op, Shader, Storage, StructKind, Type,
    TypeKind, Types, Variable, VariableId,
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
        TypeKind::Struct(id) if is_open => types[id]
            .fields
            .iter()
            .map(|field| size_of(types, field.ty))
            .fold(0, usize::saturating_add),
        _ => types.components(ty).try_into().unwrap_or(usize::MAX),
    }
}

pub(in crate::analysis) struct Plan {
    /// For each variable, one more than its first cell, or zero if nothing is kept.
    slots: Vec<u32>,
    /// The cells of all.
    pub size: usize,
    /// The first so many cells are the bytes that buffer references point into. Addresses wrap
    /// around.
    pub heap_size: usize,
    /// The cells below this are the same for all invocations of a run.
    pub shared_end: usize,
    /// The inputs and outputs that have cells.
    pub interface: Vec<VariableId>,
    /// Whether a call runs its callee. If not, each function is taken alone, and no global that can
    /// change is kept.
    pub follows_calls: bool,
    /// For each node, whether it can matter. Without entries, all can.
    marks: Vec<bool>,
}

impl Plan {
    pub const LARGEST_ANALYZED: usize = 256;
    const LARGEST_RUN: usize = 1 << 16;
    const HEAP_SIZE: usize = 1 << 20;
    const MOST_CELLS: usize = 1 << 28;

    fn empty(shader: &Shader, follows_calls: bool) -> Self {
        let slots = vec![0; shader.variable_ids().len()];
        Self {
            slots,
            size: 0,
            heap_size: 0,
            shared_end: 0,
            interface: Vec::new(),
            follows_calls,
            marks: Vec::new(),
        }
    }

    /// Keeps all that a shader can write.
    pub fn for_run(shader: &Shader) -> Self {
        let mut plan = Self::empty(shader, true);
        if shader.types.struct_ids().any(|id| matches!(shader[id].kind, StructKind::Referent(..))) {
            plan.heap_size = Self::HEAP_SIZE;
            plan.size = plan.heap_size;
        }
        let globals = || shader.globals().map(|(id, _)| id);
        for id in
            globals().filter(|&id| matches!(shader[id].storage, Storage::Shared | Storage::Buffer))
        {
            plan.place(shader, id, Self::LARGEST_RUN);
        }
        plan.shared_end = plan.size;
        let outputs = globals().chain(shader.builtins().map(|(_, id)| id));
        let outputs =
            outputs.filter(|&id| matches!(shader[id].storage, Storage::Out | Storage::InOut));
        for id in outputs.chain(shader.variable_ids().filter(|&id| is_private(&shader[id]))) {
            plan.place(shader, id, Self::LARGEST_RUN);
        }
        plan
    }

    /// Keeps those of `variables` that are small, and that nothing but this invocation can change.
    pub fn for_analysis(
        shader: &Shader,
        variables: impl Iterator<Item = VariableId>,
        follows_calls: bool,
    ) -> Self {
        let mut plan = Self::empty(shader, follows_calls);
        for id in variables {
            let variable = &shader[id];
            let is_kept = match variable.storage {
                Storage::Local | Storage::Parameter(_) => is_private(variable),
                Storage::Global => follows_calls && is_private(variable),
                // A patch's invocations share their outputs, and emitting a vertex leaves them
                // undefined.
                Storage::Out => {
                    follows_calls && !matches!(shader.stage(), Stage::TessControl | Stage::Geometry)
                }
                // A condition may tell more of these.
                Storage::In | Storage::Uniform => {
                    variable.ty.is_scalar() && variable.ty.is_integer()
                }
                Storage::InOut | Storage::Buffer | Storage::Shared => false,
            };
            if is_kept
                && !shader.types.holds(variable.ty).intersects(Holds::UNSIZED | Holds::SPECIALIZED)
            {
                plan.place(shader, id, Self::LARGEST_ANALYZED);
            }
        }
        plan
    }

    fn place(&mut self, shader: &Shader, id: VariableId, largest: usize) {
        let size = size_of(&shader.types, shader[id].ty);
        if size <= largest && self.size < Self::MOST_CELLS && !self.keeps(id) {
            self.slots[id.index()] = self.size as u32 + 1;
            self.size += size;
            if !is_private(&shader[id]) {
                self.interface.push(id);
            }
        }
    }

    /// Leaves out the code that neither holds one of `wanted` nor has a bearing on a variable that
    /// is kept.
    pub fn focus(&mut self, shader: &Shader, wanted: &[NodeId]) {
        self.marks = vec![false; shader.node_count()];
        wanted.iter().for_each(|&node| self.mark(shader, node));
        for kind in [Kind::Symbol, Kind::Declaration] {
            for node in shader.find_including_detached(kind) {
                if matches!(shader.op(node), Op::Symbol(id) | Op::Declaration(id) if self.keeps(id))
                {
                    self.mark(shader, node);
                }
            }
        }
        if self.follows_calls
            && shader
                .find_including_detached(Kind::Call)
                .any(|call| self.calls_what_matters(shader, call))
        {
            let graph = CallGraph::new(shader);
            let in_order = graph
                .callees_first()
                .unwrap_or_default()
                .into_iter()
                .flat_map(|it| graph.callees(it));
            for call in
                in_order.map(|(_, call)| call).chain(shader.find_including_detached(Kind::Call))
            {
                if self.calls_what_matters(shader, call) {
                    self.mark(shader, call);
                }
            }
        }
        for key in [
            Kind::Return.into(),
            Jump::Break.into(),
            Jump::Continue.into(),
            Key::from(Jump::Discard),
        ] {
            for jump in shader.find_including_detached(key) {
                if shader
                    .ancestors(jump)
                    .find(|&it| self.matters(it))
                    .is_some_and(|it| it != Shader::ROOT)
                {
                    self.mark(shader, jump);
                }
            }
        }
    }

    fn calls_what_matters(&self, shader: &Shader, call: NodeId) -> bool {
        matches!(shader.op(call), Op::Call(callee) if shader.body(callee).is_some_and(|body| self.matters(body)))
    }

    #[inline]
    fn mark(&mut self, shader: &Shader, node: NodeId) {
        let mut next = Some(node);
        while let Some(node) =
            next.filter(|node| !std::mem::replace(&mut self.marks[node.index()], true))
        {
            next = shader.parent(node);
        }
    }

    #[inline]
    pub fn matters(&self, node: NodeId) -> bool {
        self.marks.get(node.index()) != Some(&false)
    }

    #[inline]
    pub fn keeps(&self, variable: VariableId) -> bool {
        self.slots[variable.index()] != 0
    }

    /// The first cell of `variable`, and how many it has.
    #[inline]
    pub fn slot(&self, shader: &Shader, variable: VariableId) -> Option<(usize, usize)> {
        let start = self.slots[variable.index()].checked_sub(1)?;
        Some((start as usize, size_of(&shader.types, shader[variable].ty)))
    }
}

fn is_private(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Local | Storage::Parameter(_) | Storage::Global)
        && variable.known == Known::Nothing
}
