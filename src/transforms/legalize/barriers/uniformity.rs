//! WGSL's analysis of uniformity, or a little more cautious.
//!
//! It is more cautious in one way: all that a loop or a `switch` assigns to a variable counts at
//! each start of that statement's body, and after it.

use hashbrown::HashMap;

use super::graph::{Graph, Source, Vertex};
use crate::tree::{
    Builtin, BuiltinVariable, CallGraph, Direction, Effect, FunctionId, Holds, Jump, Kind, Known,
    LayoutKey, Length, LoopKind, NodeId, Op, Qualifiers, Shader, Storage, Variable, VariableId,
};
use crate::tree_util::{indices, is_written};

/// A barrier, and an expression that it depends on although that may differ between invocations.
#[derive(Clone, Copy)]
pub(super) struct Violation {
    pub barrier: NodeId,
    pub cause: NodeId,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub violations: Vec<Violation>,
    /// The reads of shared memory that have been taken to be uniform.
    pub shared_reads: Vec<NodeId>,
}

/// What a caller needs to know of a function.
#[derive(Clone, Default)]
struct Summary {
    /// What must be uniform, which is the caller or an argument, with a barrier that needs it.
    needs: Vec<(Source, NodeId)>,
    /// What its result depends on.
    result: Vec<Source>,
    /// What each parameter that is copied out depends on.
    outputs: Vec<(usize, Vec<Source>)>,
}

bitflags::bitflags! {
    /// The ways in which a statement may end.
    #[derive(Clone, Copy, PartialEq)]
    struct Behavior: u8 {
        const NEXT = 1;
        const BREAK = 1 << 1;
        const CONTINUE = 1 << 2;
        const RETURN = 1 << 3;
    }
}

/// Whether all invocations of a work group get the same value for this input.
pub(super) fn is_uniform_input(variable: &Variable) -> bool {
    use BuiltinVariable::{NumSubgroups, NumWorkGroups, SubgroupSize, WorkGroupID};
    matches!(variable.builtin, Some(WorkGroupID | NumWorkGroups | SubgroupSize | NumSubgroups))
}

/// Finds what keeps the calls of `barriers` from being uniform.
pub(super) fn analyze(shader: &Shader, barriers: &[Builtin]) -> Outcome {
    let calls = CallGraph::new(shader);
    let is_reached = calls.reachable(shader.function_ids().filter(|&id| shader[id].is_main()));
    let mut analysis = Analysis {
        shader,
        barriers,
        private_inputs: private_inputs(shader),
        summaries: vec![Summary::default(); shader.function_ids().len()],
        outcome: Outcome::default(),
        values: vec![0; shader.variable_ids().len()],
        function: FunctionState::default(),
    };
    for function in calls.callees_first().unwrap_or_default() {
        if let Some(body) = shader.body(function).filter(|_| is_reached[function.index()]) {
            analysis.summaries[function.index()] = analysis.summarize(function, body);
        }
    }
    analysis.outcome
}

/// A use outside `main` of each uniform input that has one. The writer copies such an input to a
/// private variable.
fn private_inputs(shader: &Shader) -> HashMap<VariableId, NodeId> {
    let mut inputs = HashMap::new();
    for node in shader.find_including_detached(Kind::Symbol) {
        if let Some(id) = shader.symbol(node).filter(|&id| is_uniform_input(&shader[id]))
            && shader.is_attached(node)
            && shader.enclosing_function(node).is_some_and(|it| !shader[it].is_main())
        {
            inputs.insert(id, node);
        }
    }
    inputs
}

struct Analysis<'a> {
    shader: &'a Shader,
    barriers: &'a [Builtin],
    private_inputs: HashMap<VariableId, NodeId>,
    summaries: Vec<Summary>,
    outcome: Outcome,
    /// The value that each local and parameter has now.
    values: Vec<Vertex>,
    function: FunctionState,
}

#[derive(Default)]
struct FunctionState {
    graph: Graph,
    /// Where control is now.
    flow: Vertex,
    /// What must be uniform, each with the barrier that needs it.
    needs: Vec<(Vertex, NodeId)>,
    result: Vertex,
    /// Each parameter that is copied out, with the values that it may be left with.
    outputs: Vec<(VariableId, Vertex)>,
    /// Each assignment so far, with the value that it has replaced.
    trail: Vec<(VariableId, Vertex)>,
    /// For the innermost loop or `switch`, the values that each variable may have at its start.
    merged: HashMap<VariableId, Vertex>,
}

impl Analysis<'_> {
    fn summarize(&mut self, function: FunctionId, body: NodeId) -> Summary {
        let parameters = &self.shader[function].parameters;
        let mut state = FunctionState::default();
        state.flow = state.graph.source(Source::Caller, &[]);
        state.result = state.graph.join(&[]);
        for (position, &parameter) in parameters.iter().enumerate() {
            self.values[parameter.index()] = state.graph.source(Source::Argument(position), &[]);
            if self.shader[parameter].storage.direction() != Direction::In {
                state.outputs.push((parameter, state.graph.join(&[])));
            }
        }
        self.function = state;
        if self.statement(body).contains(Behavior::NEXT) {
            self.leave();
        }

        let FunctionState { graph, needs, result, outputs, .. } = &self.function;
        let mut summary = Summary::default();
        let mut is_seen = graph.unseen();
        for &(vertex, barrier) in needs {
            for source in graph.sources_of(vertex, &mut is_seen) {
                match source {
                    Source::Caller | Source::Argument(_) => summary.needs.push((source, barrier)),
                    Source::SharedRead(read) => self.outcome.shared_reads.push(read),
                    Source::Varying(cause) => {
                        self.outcome.violations.push(Violation { barrier, cause });
                    }
                }
            }
        }
        summary.result = dependencies(graph, *result);
        for &(parameter, vertex) in outputs {
            let position = parameters.iter().position(|&it| it == parameter).unwrap_or(0);
            summary.outputs.push((position, dependencies(graph, vertex)));
        }
        summary
    }

    fn leave(&mut self) {
        let state = &mut self.function;
        for &(parameter, output) in &state.outputs {
            state.graph.connect(output, self.values[parameter.index()]);
        }
    }

    fn statement(&mut self, node: NodeId) -> Behavior {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Block, statements) => return self.statements(statements),
            (Op::If, parts) => return self.if_statement(parts),
            (Op::Loop(kind), _) => return self.loop_statement(kind, node),
            (Op::Switch, &[selector, body]) => return self.switch(selector, body),
            (Op::Jump(Jump::Break), _) => return Behavior::BREAK,
            (Op::Jump(Jump::Continue), _) => return Behavior::CONTINUE,
            (Op::Return, value) => {
                let value = self.operands(value);
                self.function.graph.connect(self.function.result, value);
                self.leave();
                return Behavior::RETURN;
            }
            (Op::Declaration(id), initializer) => {
                let value = self.operands(initializer);
                self.assign(id, value);
            }
            (Op::Empty | Op::Jump(_), _) => {}
            _ => _ = self.expression(node),
        }
        Behavior::NEXT
    }

    fn statements(&mut self, statements: &[NodeId]) -> Behavior {
        let mut behavior = Behavior::NEXT;
        for &statement in statements {
            if behavior.contains(Behavior::NEXT) {
                behavior = (behavior - Behavior::NEXT) | self.statement(statement);
            }
        }
        behavior
    }

    /// Control is as it was before a statement that can only go on to the next. Otherwise it
    /// depends on `ends`.
    fn rejoin(&mut self, before: Vertex, behavior: Behavior, ends: &[Vertex]) {
        let state = &mut self.function;
        state.flow = if behavior == Behavior::NEXT { before } else { state.graph.join(ends) };
    }

    fn if_statement(&mut self, parts: &[NodeId]) -> Behavior {
        let before = self.function.flow;
        let has_else = parts.len() % 2 == 1;
        let mut behavior = if has_else { Behavior::empty() } else { Behavior::NEXT };
        let mut ends = Vec::new();
        let mut ways_on = usize::from(!has_else);
        // For each variable that an arm assigns, its values and how many arms have given one.
        let mut assigned: HashMap<VariableId, (Vertex, usize)> = HashMap::new();
        for arm in parts.chunks(2) {
            if let &[condition, _] = arm {
                self.function.flow = self.expression(condition);
            }
            let start = self.function.flow;
            let mark = self.function.trail.len();
            let own = self.statement(arm[arm.len() - 1]);
            behavior |= own;
            ends.push(std::mem::replace(&mut self.function.flow, start));
            ways_on += usize::from(own.contains(Behavior::NEXT));
            for (id, value) in self.undo(mark) {
                if own.contains(Behavior::NEXT) {
                    let graph = &mut self.function.graph;
                    let (merged, count) =
                        assigned.entry(id).or_insert_with(|| (graph.join(&[]), 0));
                    graph.connect(*merged, value);
                    *count += 1;
                }
            }
        }
        ends.push(self.function.flow);
        let mut assigned: Vec<_> = assigned.into_iter().collect();
        assigned.sort_unstable();
        for (id, (merged, count)) in assigned {
            if count < ways_on {
                self.function.graph.connect(merged, self.values[id.index()]);
            }
            self.assign(id, merged);
        }
        self.rejoin(before, behavior, &ends);
        behavior
    }

    /// Takes back the assignments since `mark`, and returns the values that they had come to.
    fn undo(&mut self, mark: usize) -> HashMap<VariableId, Vertex> {
        let mut last = HashMap::new();
        for (id, old) in self.function.trail.drain(mark..).rev() {
            let new = std::mem::replace(&mut self.values[id.index()], old);
            last.entry(id).or_insert(new);
        }
        last
    }

    /// Runs `analyze` on a statement that control can leave or repeat from anywhere inside.
    fn with_merged_values(
        &mut self,
        statement: NodeId,
        analyze: impl FnOnce(&mut Self) -> Behavior,
    ) -> Behavior {
        let shader = self.shader;
        let mut merged = Vec::new();
        let mut table = HashMap::new();
        for node in shader.descendants(statement) {
            if let Some(id) = shader.symbol(node)
                && shader[id].storage.is_in_function()
                && !table.contains_key(&id)
                && is_written(shader, node)
            {
                let value = self.function.graph.join(&[self.values[id.index()]]);
                self.assign(id, value);
                table.insert(id, value);
                merged.push((id, value));
            }
        }
        let outer = std::mem::replace(&mut self.function.merged, table);
        let behavior = analyze(self);
        self.function.merged = outer;
        for (id, value) in merged {
            self.assign(id, value);
        }
        behavior
    }

    fn loop_statement(&mut self, kind: LoopKind, node: NodeId) -> Behavior {
        let [start, condition, step, body] = self.shader.operands(node);
        self.statement(start);
        let before = self.function.flow;
        let top = self.function.graph.join(&[before]);
        self.function.flow = top;
        let inner = self.with_merged_values(node, |this| {
            let test = |this: &mut Self| {
                if condition != NodeId::NONE {
                    this.function.flow = this.expression(condition);
                }
            };
            if kind != LoopKind::DoWhile {
                test(this);
            }
            let behavior = this.statement(body);
            // A `continue` may have skipped any assignment.
            if behavior.contains(Behavior::CONTINUE) {
                this.return_to_merged_values();
            }
            this.statement(step);
            if kind == LoopKind::DoWhile {
                test(this);
            }
            behavior
        });
        let end = self.function.flow;
        self.function.graph.connect(top, end);
        let behavior = Behavior::NEXT | (inner & Behavior::RETURN);
        self.rejoin(before, behavior, &[top]);
        behavior
    }

    fn return_to_merged_values(&mut self) {
        let state = &mut self.function;
        for (&id, &merged) in &state.merged {
            state.trail.push((id, std::mem::replace(&mut self.values[id.index()], merged)));
        }
    }

    fn switch(&mut self, selector: NodeId, body: NodeId) -> Behavior {
        let shader = self.shader;
        let before = self.function.flow;
        let chosen = self.expression(selector);
        let mut ends = vec![chosen];
        let inner = self.with_merged_values(body, |this| {
            let mut behavior = Behavior::NEXT;
            for section in shader.sections(shader.children(body)) {
                let mark = this.function.trail.len();
                this.function.flow = chosen;
                behavior |= this.statements(section.statements);
                ends.push(this.function.flow);
                this.undo(mark);
            }
            behavior
        });
        let behavior = inner - Behavior::BREAK;
        self.rejoin(before, behavior, &ends);
        behavior
    }

    fn assign(&mut self, id: VariableId, value: Vertex) {
        let state = &mut self.function;
        state.trail.push((id, std::mem::replace(&mut self.values[id.index()], value)));
        if let Some(&merged) = state.merged.get(&id) {
            state.graph.connect(merged, value);
        }
    }

    /// Stores `value` in the place `target`. Unless `is_whole`, the old value stays in part.
    fn store(&mut self, target: NodeId, value: Vertex, is_whole: bool) {
        let root = self.shader.root_variable(target);
        let place = self.indices(target);
        let Some(id) = root.filter(|&id| self.shader[id].storage.is_in_function()) else { return };
        let is_replaced = is_whole && self.shader.symbol(target).is_some();
        let old = if is_replaced { value } else { self.values[id.index()] };
        let new = self.function.graph.join(&[value, place, old]);
        self.assign(id, new);
    }

    /// What decides which part of a variable `selection` names.
    fn indices(&mut self, selection: NodeId) -> Vertex {
        let indices = indices(self.shader, selection);
        self.operands(&indices)
    }

    fn operands(&mut self, nodes: &[NodeId]) -> Vertex {
        let result = self.function.graph.join(&[self.function.flow]);
        for &node in nodes {
            let value = self.expression(node);
            self.function.graph.connect(result, value);
        }
        result
    }

    fn expression(&mut self, node: NodeId) -> Vertex {
        let shader = self.shader;
        let flow = self.function.flow;
        match (shader.op(node), shader.children(node)) {
            (Op::Constant(_) | Op::Length, _) => flow,
            (Op::Symbol(id), _) => self.variable(id, node),
            _ if self.is_shared_read(node) => {
                let place = self.indices(node);
                self.function.graph.source(Source::SharedRead(node), &[place])
            }
            (Op::Assign(op), &[target, value]) => {
                let value = self.expression(value);
                self.store(target, value, op.is_none());
                value
            }
            (Op::Unary(op), &[target]) if op.step().is_some() => {
                self.store(target, flow, false);
                flow
            }
            (Op::Binary(op), &[left, right]) if op.short_circuits() => {
                self.function.flow = self.expression(left);
                let value = self.expression(right);
                self.function.flow = flow;
                value
            }
            (Op::Call(callee), arguments) => self.call(callee, arguments),
            (Op::Builtin(overload), arguments) => {
                self.builtin(overload.function(), node, arguments)
            }
            (_, operands) => self.operands(operands),
        }
    }

    /// Whether `node` is a part of a shared variable that `workgroupUniformLoad` can read.
    fn is_shared_read(&self, node: NodeId) -> bool {
        let shader = self.shader;
        let ty = shader.ty(node);
        let is_component =
            shader.op(node).is_selection() && shader.ty(shader.children(node)[0]).is_vector();
        let is_sized = !matches!(shader.types.as_array(ty), Some((_, Length::Specialized(..))))
            && !shader.types.holds(ty).contains(Holds::SPECIALIZED);
        let root = shader.root_variable(node).filter(|&id| shader[id].storage == Storage::Shared);
        root.is_some_and(|id| {
            let has_atomics = shader[id].layout.has(LayoutKey::Atomic) || !ty.is_numeric();
            !is_component && is_sized && (ty.is_scalar() || !has_atomics)
        })
    }

    fn variable(&mut self, id: VariableId, node: NodeId) -> Vertex {
        let variable = &self.shader[id];
        let flow = self.function.flow;
        let is_read_only = variable.qualifiers.contains(Qualifiers::READONLY);
        let cause = match variable.storage {
            Storage::Local | Storage::Parameter(_) => {
                return self.function.graph.join(&[flow, self.values[id.index()]]);
            }
            _ if variable.known != Known::Nothing => return flow,
            Storage::Uniform => return flow,
            Storage::Buffer if is_read_only => return flow,
            Storage::Shared if self.is_shared_read(node) => {
                return self.function.graph.source(Source::SharedRead(node), &[flow]);
            }
            Storage::In if is_uniform_input(variable) => match self.private_inputs.get(&id) {
                Some(&outside_main) => outside_main,
                None => return flow,
            },
            _ => node,
        };
        self.function.graph.source(Source::Varying(cause), &[flow])
    }

    fn builtin(&mut self, function: Builtin, call: NodeId, arguments: &[NodeId]) -> Vertex {
        let shader = self.shader;
        if self.barriers.contains(&function) {
            self.function.needs.push((self.function.flow, call));
        }
        let operands = self.operands(arguments);
        let first = arguments.first().and_then(|&it| shader.root_variable(it));
        let is_uniform = match function {
            Builtin::ImageLoad => {
                first.is_some_and(|id| shader[id].qualifiers.contains(Qualifiers::READONLY))
            }
            // Without derivatives, a lookup depends only on its arguments.
            _ if arguments.first().is_some_and(|&it| shader.ty(it).is_opaque()) => {
                function.effect() != Effect::SideEffect
            }
            _ => function.effect() == Effect::Pure,
        };
        if is_uniform { operands } else { self.function.graph.source(Source::Varying(call), &[]) }
    }

    fn call(&mut self, callee: FunctionId, arguments: &[NodeId]) -> Vertex {
        let flow = self.function.flow;
        let values: Vec<Vertex> = arguments.iter().map(|&it| self.expression(it)).collect();
        let summary = std::mem::take(&mut self.summaries[callee.index()]);
        let vertex_for = |graph: &mut Graph, source: Source| match source {
            Source::Caller => flow,
            Source::Argument(position) => values[position],
            Source::SharedRead(cause) | Source::Varying(cause) => {
                graph.source(Source::Varying(cause), &[])
            }
        };
        let depend_on = |graph: &mut Graph, sources: &[Source]| {
            let targets: Vec<Vertex> = sources.iter().map(|&it| vertex_for(graph, it)).collect();
            let vertex = graph.join(&targets);
            graph.connect(vertex, flow);
            vertex
        };
        for &(source, barrier) in &summary.needs {
            let vertex = vertex_for(&mut self.function.graph, source);
            self.function.needs.push((vertex, barrier));
        }
        for (position, sources) in &summary.outputs {
            let value = depend_on(&mut self.function.graph, sources);
            self.store(arguments[*position], value, true);
        }
        let result = depend_on(&mut self.function.graph, &summary.result);
        self.summaries[callee.index()] = summary;
        result
    }
}

/// What `vertex` depends on. A few causes of variation say as much as all.
fn dependencies(graph: &Graph, vertex: Vertex) -> Vec<Source> {
    const MOST_CAUSES: usize = 8;
    let mut causes = 0;
    let mut sources = graph.sources_of(vertex, &mut graph.unseen());
    sources.retain(|source| {
        let is_cause = matches!(source, Source::SharedRead(_) | Source::Varying(_));
        causes += usize::from(is_cause);
        !is_cause || causes <= MOST_CAUSES
    });
    sources
}
