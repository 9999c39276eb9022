//! What `[[unroll]]` and its kin ask of a loop, an `if` or a `switch`
//! (`GL_EXT_control_flow_attributes`). No hint changes what a shader computes.

use super::{NodeId, Shader};
use crate::dialect::named_enum;

named_enum! {
    /// One attribute.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) enum HintKind {
        Flatten => "flatten",
        DontFlatten => "dont_flatten",
        Unroll => "unroll",
        DontUnroll => "dont_unroll",
        DependencyInfinite => "dependency_infinite",
        DependencyLength => "dependency_length",
        MinIterations => "min_iterations",
        MaxIterations => "max_iterations",
        IterationMultiple => "iteration_multiple",
        PeelCount => "peel_count",
        PartialCount => "partial_count",
    }
}

impl HintKind {
    /// Whether it is for a loop, and not for an `if` or a `switch`.
    pub fn is_for_loops(self) -> bool {
        !matches!(self, Self::Flatten | Self::DontFlatten)
    }

    /// Whether a number follows it in parentheses.
    pub fn has_number(self) -> bool {
        self >= Self::DependencyLength
    }

    /// Whether a statement cannot have both.
    pub fn excludes(self, other: Self) -> bool {
        use HintKind::*;
        self == other
            || matches!(
                (self.min(other), self.max(other)),
                (Flatten, DontFlatten)
                    | (Unroll, DontUnroll)
                    | (DependencyInfinite, DependencyLength)
                    | (DontUnroll, PeelCount | PartialCount)
            )
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hint {
    pub kind: HintKind,
    /// 0 if its kind has none.
    pub number: u32,
}

impl Shader {
    /// The hints of `statement`, in the order of their kinds. Those of an `if` are for its first
    /// condition.
    #[inline]
    pub(crate) fn hints(&self, statement: NodeId) -> &[Hint] {
        if self.hints.is_empty() {
            return &[];
        }
        self.hints.get(&statement).map_or(&[], Vec::as_slice)
    }

    /// Adds `hint` to `statement`, in place of those that it contradicts.
    pub(crate) fn add_hint(&mut self, statement: NodeId, hint: Hint) {
        let hints = self.hints.entry(statement).or_default();
        hints.retain(|other| !other.kind.excludes(hint.kind));
        hints.insert(hints.partition_point(|other| other.kind < hint.kind), hint);
    }

    /// Gives `new`, which stands for the statement `old`, the hints of that.
    #[inline]
    pub(crate) fn inherit_hints(&mut self, new: NodeId, old: NodeId) {
        let hints = self.hints(old);
        if !hints.is_empty() {
            self.hints.insert(new, hints.to_vec());
        }
    }
}
