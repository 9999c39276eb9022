//! Which function calls which, from `main` on.

use std::ops::Range;

use smallvec::SmallVec;

use super::{FunctionId, Kind, NodeId, Op, Shader, Subroutine};
use crate::diagnostic::{Diagnostic, Result};

/// `main` and its body, if the shader defines it.
#[inline]
pub fn find_main(shader: &Shader) -> Option<(FunctionId, NodeId)> {
    shader.definitions().rfind(|&(function, _)| shader[function].is_main())
}

/// Most shaders have so few functions and calls that these lists need no allocation.
type List<T> = SmallVec<[T; 8]>;

/// The calls of a shader, as they were when this was made.
#[derive(Clone, Debug)]
pub struct CallGraph {
    /// Sorted, so that the calls of one caller stand together.
    calls: List<Call>,
    /// By function, where its calls start, and then where the last end.
    starts: List<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    /// A global's initialiser has no caller.
    caller: Option<FunctionId>,
    callee: FunctionId,
    node: NodeId,
}

impl CallGraph {
    /// Finds the calls of `shader`. A call of a subroutine counts as one of each function that the
    /// host may select.
    pub fn new(shader: &Shader) -> Self {
        let mut calls = List::new();
        for kind in [Kind::Call, Kind::CallSubroutine, Kind::Callback] {
            for node in shader.find_including_detached(kind) {
                add_calls(shader, node, &mut calls);
            }
        }
        // They are now nearly always in the order of their callers, which makes the sorts quick.
        calls.reverse();
        calls.sort_unstable_by_key(|call| call.caller);
        for own in calls.chunk_by_mut(|one, next| one.caller == next.caller) {
            own.sort_unstable();
        }
        calls.dedup();
        let mut starts = List::with_capacity(shader.function_ids().len() + 1);
        let mut start = 0;
        for function in shader.function_ids() {
            start += calls[start..].iter().take_while(|call| call.caller < Some(function)).count();
            starts.push(start);
        }
        starts.push(calls.len());
        Self { calls, starts }
    }

    fn function_count(&self) -> usize {
        self.starts.len() - 1
    }

    fn range_of(&self, caller: Option<FunctionId>) -> Range<usize> {
        match caller.map(|function| self.starts.get(function.index()..)) {
            None => 0..self.starts[0],
            Some(Some(&[start, end, ..])) => start..end,
            // The function is newer than the graph.
            Some(_) => 0..0,
        }
    }

    fn calls_of(&self, caller: Option<FunctionId>) -> &[Call] {
        &self.calls[self.range_of(caller)]
    }

    /// Each call in `caller`, with its callee.
    pub fn callees(&self, caller: FunctionId) -> impl Iterator<Item = (FunctionId, NodeId)> {
        self.calls_of(Some(caller)).iter().map(|call| (call.callee, call.node))
    }

    /// For each function, whether it is one of `roots`, or they or a global's initialiser may come
    /// to call it.
    pub fn reachable(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
        self.reachable_from(List::from_iter(roots))
    }

    fn reachable_from(&self, mut pending: List<FunctionId>) -> Vec<bool> {
        let mut is_reached = vec![false; self.function_count()];
        pending.extend(self.calls_of(None).iter().map(|call| call.callee));
        while let Some(function) = pending.pop() {
            if !is_reached[function.index()] {
                is_reached[function.index()] = true;
                pending.extend(self.calls_of(Some(function)).iter().map(|call| call.callee));
            }
        }
        is_reached
    }

    /// Every function, each after all that it calls.
    ///
    /// # Errors
    /// A cycle: each function in it with its call of the next. A shader that the front end has
    /// accepted has none.
    pub fn callees_first(&self) -> Result<Vec<FunctionId>, Vec<(FunctionId, NodeId)>> {
        let mut walk = CalleesFirst::default();
        walk.reset(self.function_count());
        let mut order = Vec::with_capacity(self.function_count());
        let calls_of = |caller| self.range_of(Some(caller));
        let callee = |call: usize| self.calls[call].callee;
        for root in (0..self.function_count() as u32).map(FunctionId) {
            if let Err(cycle) = walk.visit(root, calls_of, callee, |done| order.push(done)) {
                let steps = cycle.iter().map(|(open, calls)| (*open, self.calls[calls.start].node));
                return Err(steps.collect());
            }
        }
        Ok(order)
    }

    /// The number of functions in the longest chain of calls, given
    /// [`callees_first`](Self::callees_first).
    pub(crate) fn depth(&self, order: &[FunctionId]) -> usize {
        let mut depths = vec![0; self.function_count()];
        for &function in order {
            let deepest = self.callees(function).map(|(callee, _)| depths[callee.index()]).max();
            depths[function.index()] = 1 + deepest.unwrap_or(0);
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// Checks that each function that is called has a body.
    pub(crate) fn require_definitions(&self, shader: &Shader) -> Result<()> {
        let is_missing = |callee| shader.body(callee).is_none() && !shader.is_instruction(callee);
        let Some(call) = self.calls.iter().find(|call| is_missing(call.callee)) else {
            return Ok(());
        };
        let callee = &shader[call.callee];
        let message = format!("`{}` is called, but never defined", &shader[callee.name]);
        let error = Diagnostic::error(shader.span(call.node), message);
        Err(error.with_label(callee.span, "declared here"))
    }
}

/// Adds what `node` may call, if it is in the tree.
fn add_calls(shader: &Shader, node: NodeId, calls: &mut List<Call>) {
    let is_item = |&ancestor: &NodeId| shader.parent(ancestor) == Some(Shader::ROOT);
    let Some(item) = shader.ancestors(node).find(is_item) else { return };
    let caller = if let Op::Function(function) = shader.op(item) { Some(function) } else { None };
    match shader.op(node) {
        Op::Call(callee) | Op::Callback(callee) => calls.push(Call { caller, callee, node }),
        Op::CallSubroutine(prototype) => {
            for callee in shader.function_ids() {
                if let Subroutine::Choice(types, _) = &shader[callee].subroutine
                    && types.contains(&prototype)
                {
                    calls.push(Call { caller, callee, node });
                }
            }
        }
        _ => {}
    }
}

/// A walk that meets each function after all that it calls. A chain of calls may be too long to
/// recurse on.
#[derive(Debug, Default)]
pub(crate) struct CalleesFirst {
    states: List<State>,
    /// The open functions, each with the numbers of its calls that are not done.
    path: List<(FunctionId, Range<usize>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    New,
    Open,
    Done,
}

impl CalleesFirst {
    /// Starts anew, among so many `functions`.
    #[inline]
    pub fn reset(&mut self, functions: usize) {
        self.path.clear();
        self.states.clear();
        self.states.resize(functions, State::New);
    }

    /// Calls `meet` with each function that `root` may come to call, and then with `root`. It
    /// leaves out those that an earlier visit has met.
    ///
    /// # Errors
    /// A cycle: its functions, each with a range of calls whose first is that of the next function.
    #[inline]
    pub fn visit(
        &mut self,
        root: FunctionId,
        calls_of: impl Fn(FunctionId) -> Range<usize>,
        callee: impl Fn(usize) -> FunctionId,
        mut meet: impl FnMut(FunctionId),
    ) -> Result<(), &[(FunctionId, Range<usize>)]> {
        let Self { states, path } = self;
        if states[root.index()] == State::New {
            path.push((root, calls_of(root)));
        }
        while let Some(&mut (function, ref mut calls)) = path.last_mut() {
            states[function.index()] = State::Open;
            let Some(next) = calls.clone().next().map(&callee) else {
                states[function.index()] = State::Done;
                path.pop();
                meet(function);
                continue;
            };
            match states[next.index()] {
                State::Done => calls.start += 1,
                State::New => path.push((next, calls_of(next))),
                State::Open => {
                    let start = path.iter().take_while(|(open, _)| *open != next).count();
                    return Err(&path[start..]);
                }
            }
        }
        Ok(())
    }
}
