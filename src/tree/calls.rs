//! Which function calls which, from `main` on.

use std::ops::Range;

use super::{FunctionId, Kind, NodeId, Op, Shader, Subroutine};
use crate::diagnostic::{Diagnostic, Result};

/// `main` and its body, if the shader defines it.
#[inline]
pub fn find_main(shader: &Shader) -> Option<(FunctionId, NodeId)> {
    shader.definitions().rfind(|&(function, _)| shader[function].is_main())
}

/// The calls of a shader, as they were when this was made.
#[derive(Clone, Debug)]
pub struct CallGraph {
    /// The caller, the callee and the call, sorted. A global's initialiser has no caller.
    calls: Vec<(Option<FunctionId>, FunctionId, NodeId)>,
    functions: usize,
}

impl CallGraph {
    /// Finds the calls of `shader`. A call of a subroutine counts as one of each function that the
    /// host may select.
    pub fn new(shader: &Shader) -> Self {
        let mut calls = Vec::new();
        for call in shader
            .find_including_detached(Kind::Call)
            .chain(shader.find_including_detached(Kind::CallSubroutine))
        {
            let Some(item) =
                shader.ancestors(call).find(|&it| shader.parent(it) == Some(Shader::ROOT))
            else {
                continue;
            };
            let caller =
                if let Op::Function(function) = shader.op(item) { Some(function) } else { None };
            match shader.op(call) {
                Op::Call(callee) => calls.push((caller, callee, call)),
                op => calls.extend(shader.function_ids().filter_map(|choice| {
                    match &shader[choice].subroutine {
                        Subroutine::Choice(types, _)
                            if types.iter().any(|&it| op == Op::CallSubroutine(it)) =>
                        {
                            Some((caller, choice, call))
                        }
                        _ => None,
                    }
                })),
            }
        }
        calls.sort_unstable();
        calls.dedup();
        Self { calls, functions: shader.function_ids().len() }
    }

    fn range_of(&self, caller: Option<FunctionId>) -> Range<usize> {
        let start = self.calls.partition_point(|call| call.0 < caller);
        start..start + self.calls[start..].partition_point(|call| call.0 == caller)
    }

    fn calls_of(&self, caller: Option<FunctionId>) -> &[(Option<FunctionId>, FunctionId, NodeId)] {
        &self.calls[self.range_of(caller)]
    }

    /// Each call in `caller`, with its callee.
    pub fn callees(&self, caller: FunctionId) -> impl Iterator<Item = (FunctionId, NodeId)> {
        self.calls_of(Some(caller)).iter().map(|&(_, callee, call)| (callee, call))
    }

    /// For each function, whether it is one of `roots`, or they or a global's initialiser may come
    /// to call it.
    pub fn reachable(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
        let mut reached = vec![false; self.functions];
        let mut pending: Vec<FunctionId> =
            roots.into_iter().chain(self.calls_of(None).iter().map(|call| call.1)).collect();
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut reached[function.index()], true) {
                pending.extend(self.callees(function).map(|(callee, _)| callee));
            }
        }
        reached
    }

    /// Every function, each after all that it calls.
    ///
    /// # Errors
    /// A cycle: each function in it with its call of the next. A shader that the front end took has
    /// none.
    pub fn callees_first(&self) -> Result<Vec<FunctionId>, Vec<(FunctionId, NodeId)>> {
        let mut walk = CalleesFirst::default();
        let mut order = Vec::with_capacity(self.functions);
        walk.reset(self.functions);
        for root in (0..self.functions as u32).map(FunctionId) {
            walk.visit(
                root,
                |caller| self.range_of(Some(caller)),
                |call| self.calls[call].1,
                |done| order.push(done),
            )
            .map_err(|cycle| {
                Vec::from_iter(cycle.iter().map(|(it, calls)| (*it, self.calls[calls.start].2)))
            })?;
        }
        Ok(order)
    }

    /// The number of functions in the longest chain of calls, given
    /// [`callees_first`](Self::callees_first).
    pub(crate) fn depth(&self, order: &[FunctionId]) -> usize {
        let mut depths = vec![0; self.functions];
        for &function in order {
            depths[function.index()] = 1 + self
                .callees(function)
                .map(|(callee, _)| depths[callee.index()])
                .max()
                .unwrap_or(0);
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// Checks that each function that is called has a body.
    pub(crate) fn require_definitions(&self, shader: &Shader) -> Result<()> {
        let Some(&(_, callee, call)) = self.calls.iter().find(|call| shader.body(call.1).is_none())
        else {
            return Ok(());
        };
        let error = Diagnostic::error(
            shader.span(call),
            format!("`{}` is called, but never defined", &shader[shader[callee].name]),
        );
        Err(error.with_label(shader[callee].span, "declared here"))
    }
}

/// A walk that meets each function after all that it calls. A chain of calls may be too long to
/// recurse on.
#[derive(Debug, Default)]
pub(crate) struct CalleesFirst {
    states: Vec<State>,
    /// The open functions, each with the numbers of its calls that are not done.
    path: Vec<(FunctionId, Range<usize>)>,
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

    /// Hands `meet` what `root` comes to call and then `root`, but for those that it has met
    /// before. The error is a cycle, in which the first of each function's calls is that of the
    /// next.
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
                    return Err(&path[path.iter().take_while(|(open, _)| *open != next).count()..]);
                }
            }
        }
        Ok(())
    }
}
