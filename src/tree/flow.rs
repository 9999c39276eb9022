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
        statements.chunk_by(move |earlier, later| is_label(earlier) || !is_label(later)).map(
            move |run| {
                let (labels, statements) = run.split_at(run.partition_point(is_label));
                Section { labels, statements }
            },
        )
    }

    /// Whether each way through the blocks and `if`s of `statement` has a last statement that
    /// `is_it` likes.
    pub fn always_ends_in(&self, statement: NodeId, is_it: impl Fn(Op) -> bool + Copy) -> bool {
        match (self.op(statement), self.children(statement)) {
            (Op::Block, &[.., last]) => self.always_ends_in(last, is_it),
            (Op::If, parts) => {
                parts.len() % 2 == 1
                    && parts.chunks(2).all(|arm| self.always_ends_in(arm[arm.len() - 1], is_it))
            }
            (op, _) => is_it(op),
        }
    }
}
