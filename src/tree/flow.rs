//! What the form of a statement says of where control goes.

use super::{NodeId, Op, Shader};

/// Labels of a `switch` that stand together, and the statements up to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section<'a> {
    /// There are none for what stands before the first label.
    pub labels: &'a [NodeId],
    pub statements: &'a [NodeId],
}

impl Shader {
    /// The sections that the `statements` of a `switch` form.
    pub(crate) fn sections<'a>(
        &self,
        statements: &'a [NodeId],
    ) -> impl Iterator<Item = Section<'a>> {
        let is_label = |&statement: &NodeId| self.op(statement).is_label();
        let runs = statements.chunk_by(move |earlier, later| is_label(earlier) || !is_label(later));
        runs.map(move |run| {
            let (labels, statements) = run.split_at(run.partition_point(is_label));
            Section { labels, statements }
        })
    }

    /// Whether every path through the blocks and `if`s of `statement` ends in a statement that
    /// `is_end` accepts.
    pub fn always_ends_in(&self, statement: NodeId, is_end: impl Fn(Op) -> bool + Copy) -> bool {
        match (self.op(statement), self.children(statement)) {
            (Op::Block, &[.., last]) => self.always_ends_in(last, is_end),
            (Op::If, parts) => {
                let has_else = parts.len() % 2 == 1;
                let mut blocks = parts.chunks(2).map(|arm| arm[arm.len() - 1]);
                has_else && blocks.all(|block| self.always_ends_in(block, is_end))
            }
            (op, _) => is_end(op),
        }
    }
}
