//! Leaving out the functions that have errors and that nothing calls.

use super::{Checker, Identifier};
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::front::log::LogMark;
use crate::tree::{CallGraph, FunctionId, Name, Op, Shader, find_main};

/// A function whose errors wait until it is known whether it is called.
pub(super) struct BrokenFunction {
    /// `None` if even its signature was rejected.
    id: Option<FunctionId>,
    name: Name,
    span: Span,
    errors: Vec<Diagnostic>,
}

impl Checker<'_> {
    /// Holds back the errors in the log since `before`, which are those of one function. Its
    /// definition is dropped, if it lies above `mark`.
    #[cold]
    pub fn hold_errors(&mut self, name: Identifier, before: LogMark, mark: usize) {
        if self.context.log.is_stopped || name.name == Name::MAIN {
            return;
        }
        let Some(errors) = self.context.log.take_errors_since(before) else { return };
        let id = self.stack[mark..].iter().find_map(|&node| match self.shader.op(node) {
            Op::Function(id) => Some(id),
            _ => None,
        });
        self.discard(mark);
        self.broken.push(BrokenFunction { id, name: name.name, span: name.span, errors });
    }

    /// Reports the errors of the broken functions that `main` reaches, and drops the others with
    /// their callers.
    pub(super) fn finish_skipping(&mut self) {
        if self.broken.is_empty() {
            return;
        }
        let graph = CallGraph::new(self.shader);
        let is_reached = graph.reachable(find_main(self.shader).map(|(main, _)| main));
        let is_called = |it: &BrokenFunction| it.id.is_some_and(|id| is_reached[id.index()]);
        let broken = std::mem::take(&mut self.broken);
        // The use of a function whose signature was rejected leaves no call, and no error.
        let has_failed = self.context.log.errors > 0 || broken.iter().any(is_called);
        if has_failed {
            for function in broken.into_iter().filter(|it| is_called(it) || it.id.is_none()) {
                self.context.log.errors += 1;
                function.errors.into_iter().for_each(|error| self.report(error));
            }
            return;
        }
        let mut is_dropped = vec![false; is_reached.len()];
        for function in broken {
            let reason =
                function.errors.first().map_or("it uses another such function", |it| it.message());
            let message = format!(
                "`{}` is never called, and is skipped: {reason}",
                &self.shader[function.name]
            );
            self.report(
                Diagnostic::warning(function.span, message).with_code(codes::SKIPPED_FUNCTION),
            );
            function.id.into_iter().for_each(|id| is_dropped[id.index()] = true);
        }
        for id in graph.callees_first().unwrap_or_default() {
            is_dropped[id.index()] |= graph.callees(id).any(|(it, _)| is_dropped[it.index()]);
        }
        self.shader.retain_children(
            Shader::ROOT,
            |shader, node| !matches!(shader.op(node), Op::Function(id) if is_dropped[id.index()]),
        );
    }
}
