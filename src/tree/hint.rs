//! What `[[unroll]]` and its kin ask of a loop, an `if` or a `switch`
//! (`GL_EXT_control_flow_attributes`), and `[[inline]]` and its kin of a function.

use super::{FunctionId, NodeId, Op, Shader};
use crate::dialect::named_enum;

named_enum! {
    /// One attribute.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) enum HintKind {
        Flatten => "flatten",
        DontFlatten => "dont_flatten",
        Inline => "inline",
        DontInline => "noinline",
        SubgroupUniformControlFlow => "subgroup_uniform_control_flow",
        MaximallyReconverges => "maximally_reconverges",
        Shader64BitIndexing => "shader_64bit_indexing",
        Unroll => "unroll",
        DontUnroll => "dont_unroll",
        DependencyInfinite => "dependency_infinite",
        DependencyLength => "dependency_length",
        MinIterations => "min_iterations",
        MaxIterations => "max_iterations",
        IterationMultiple => "iteration_multiple",
        PeelCount => "peel_count",
        PartialCount => "partial_count",
        // A pass puts this on a read of shared memory that every invocation must see alike.
        UniformLoad => "",
    }
}

impl HintKind {
    /// Whether it can stand on a node that does `op`.
    pub fn applies_to(self, op: Op) -> bool {
        match op {
            Op::If | Op::Switch => self < Self::Inline,
            Op::Function(_) => (Self::Inline..Self::Unroll).contains(&self),
            Op::Loop(_) => (Self::Unroll..Self::UniformLoad).contains(&self),
            _ => false,
        }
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
                    | (Inline, DontInline)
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

    /// Whether any node was ever given a hint.
    #[inline]
    pub(crate) fn has_hints(&self) -> bool {
        !self.hints.is_empty()
    }

    /// Whether the definition of `function` has a hint of `kind`.
    pub(crate) fn function_has_hint(&self, function: FunctionId, kind: HintKind) -> bool {
        self[function].definition.is_some_and(|node| self.has_hint(node, kind))
    }

    pub(crate) fn has_hint(&self, node: NodeId, kind: HintKind) -> bool {
        self.hints(node).iter().any(|hint| hint.kind == kind)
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
