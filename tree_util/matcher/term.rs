//! GLSL with holes, as a tree without types: a side of a rule, or its condition.

use super::limit::Limit;
use crate::diagnostic::Span;
use crate::tree::{
    Builtin, BuiltinVariable, FunctionId, Key, Kind, Name, NodeId, Op, Precision, Swizzle, Type,
    Value, VariableId,
};
use crate::tree_util::Hole;

/// The place of a hole or a local among the [`Binding`]s of its rule.
pub(super) type Slot = usize;

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub form: Form,
    pub operands: Vec<Term>,
    /// Its place in the rule's text.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    /// An operator or a statement.
    Op(Op),
    /// A hole or a local. In a condition, one with limits is the test of those.
    Slot(Slot, Vec<Limit>),
    Constant(Type, Vec<Value>),
    Variable(BuiltinVariable),
    /// A call of a built-in function, and how it is spelled.
    Builtin(Builtin, Name),
    /// A call of a function that the rules define.
    Helper(String),
    /// A constructor, or the call of a function that a hole holds.
    Construct(TypeTerm),
    /// `.name`, and the swizzle that it is if it selects from a vector.
    Selection(String, Option<Swizzle>),
    /// The declaration of a local.
    Local(Slot, TypeTerm, Precision),
    /// The shader's stage or version, by its place in [`FACTS`](super::limit::FACTS).
    Fact(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TypeTerm {
    Known(Type),
    Slot(Slot),
}

impl TypeTerm {
    pub fn slot(self) -> Option<Slot> {
        if let Self::Slot(slot) = self { Some(slot) } else { None }
    }
}

/// What a slot is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Expression,
    Statement,
    Type,
    Local,
    /// Whatever the caller gives.
    Parameter,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binding {
    Free,
    /// Code that its first use moves. Later uses copy it.
    Node(NodeId),
    /// Code that each use copies.
    Model(NodeId),
    Variable(VariableId),
    Function(FunctionId),
    Type(Type, Precision),
    Literal(Type, Value),
}

impl From<&Hole> for Binding {
    fn from(hole: &Hole) -> Self {
        match *hole {
            Hole::Subtree(ref subtree) => Self::Model(subtree.id()),
            Hole::Statements(_) => Self::Free,
            Hole::Variable(variable) => Self::Variable(variable),
            Hole::Function(function) => Self::Function(function),
            Hole::Type(ty, precision) => Self::Type(ty, precision),
            Hole::Literal(ty, value) => Self::Literal(ty, value),
        }
    }
}

impl Term {
    /// This term and all below it, each before its operands.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(term.operands.iter().rev());
            Some(term)
        })
    }

    pub fn slot(&self) -> Option<Slot> {
        if let Form::Slot(slot, _) = self.form { Some(slot) } else { None }
    }

    /// The key of every node that it matches, if they have one in common.
    pub fn key(&self) -> Option<Key> {
        Some(match self.form {
            Form::Op(Op::Empty) => return None,
            Form::Op(op) => op.key(),
            Form::Variable(_) => Kind::Symbol.into(),
            Form::Builtin(function, _) => function.into(),
            Form::Construct(_)
                if self.operands.iter().all(|it| matches!(it.form, Form::Constant(..))) =>
            {
                return None;
            }
            Form::Construct(_) => Kind::Construct.into(),
            Form::Selection(_, None) => Kind::Field.into(),
            _ => return None,
        })
    }

    /// The keys that a node which it matches may have. Empty if that is open.
    pub fn keys(&self) -> Vec<Key> {
        match self.form {
            Form::Selection(_, Some(_)) => vec![Kind::Swizzle.into(), Kind::Field.into()],
            _ => Vec::from_iter(self.key()),
        }
    }

    /// Whether the two say the same, apart from limits.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.form == other.form || self.slot().is_some() && self.slot() == other.slot())
            && self.operands.len() == other.operands.len()
            && self.operands.iter().zip(&other.operands).all(|(mine, theirs)| mine.is_like(theirs))
    }
}
