//! GLSL with holes, as a tree without types: a side of a rule, or its condition.

use super::constraint::{Constraint, Fact};
use crate::diagnostic::Span;
use crate::front::Hole;
use crate::tree::{
    Builtin, BuiltinVariable, FunctionId, Key, Kind, Name, NodeId, Op, Precision, Shader, Swizzle,
    Type, Value, VariableId,
};

/// The index of a hole or a local among the [`Binding`]s of its rule.
pub(super) type Slot = usize;

/// Some slots of one rule.
#[derive(Clone, Copy, Default)]
pub(super) struct SlotSet(u64);

impl SlotSet {
    pub const CAPACITY: usize = u64::BITS as usize;

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, slot: Slot) -> bool {
        self.0 & (1 << slot) != 0
    }

    pub fn insert(&mut self, slot: Slot) {
        self.0 |= 1 << slot;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub kind: TermKind,
    pub operands: Vec<Term>,
    /// Where it is in the rule's text.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum TermKind {
    /// An operator or a statement.
    Op(Op),
    /// A hole or a local. In a condition, one with constraints is the test of those.
    Slot(Slot, Vec<Constraint>),
    Constant(Type, Vec<Value>),
    Variable(BuiltinVariable),
    /// A call of a built-in function, and how it is spelled.
    Builtin(Builtin, Name),
    /// A variable of the shader's own, or a member of a block without an instance name.
    Named(String),
    /// A call of a function that the rules define, or else that the shader does.
    Helper(String),
    /// A constructor, or the call of a function that a hole holds.
    Construct(TypeTerm),
    /// `.name`, and the swizzle that it is if it selects from a vector.
    Selection(String, Option<Swizzle>),
    /// The declaration of a local.
    Local(Slot, TypeTerm, Precision),
    /// The shader's stage or version.
    Fact(Fact),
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

    /// Whether `node` has this type. A free hole gets its type.
    pub fn bind(self, shader: &Shader, node: NodeId, bindings: &mut [Binding]) -> bool {
        match self {
            Self::Known(ty) => shader.ty(node) == ty,
            Self::Slot(slot) => bindings[slot].bind_type(shader, node),
        }
    }
}

/// What a slot is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SlotKind {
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

impl Binding {
    /// Whether `node` has the type that this holds, or this is free. It then holds that type, with
    /// the highest precision that it has met.
    pub fn bind_type(&mut self, shader: &Shader, node: NodeId) -> bool {
        let precision = match *self {
            Self::Free => Precision::None,
            Self::Type(ty, precision) if ty == shader.ty(node) => precision,
            _ => return false,
        };
        *self = Self::Type(shader.ty(node), precision.max(shader.precision(node)));
        true
    }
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
    /// A part that a loop leaves out.
    pub fn absent(span: Span) -> Self {
        Self { kind: TermKind::Op(Op::Empty), operands: Vec::new(), span }
    }

    pub fn is(&self, op: Op) -> bool {
        matches!(self.kind, TermKind::Op(own) if own == op)
    }

    pub fn has_only_constant_operands(&self) -> bool {
        self.operands.iter().all(|operand| matches!(operand.kind, TermKind::Constant(..)))
    }

    /// This term and all below it, each before its operands.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = Vec::new();
        let mut pending = vec![self];
        while let Some(term) = pending.pop() {
            parts.push(term);
            pending.extend(term.operands.iter().rev());
        }
        parts
    }

    /// Whether `test` holds for this term or any below it.
    pub fn any_part(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any_part(test))
    }

    pub fn slot(&self) -> Option<Slot> {
        if let TermKind::Slot(slot, _) = self.kind { Some(slot) } else { None }
    }

    /// The key of every node that it matches, if they have one in common.
    pub fn key(&self) -> Option<Key> {
        Some(match self.kind {
            TermKind::Op(Op::Empty) => return None,
            TermKind::Op(op) => op.key(),
            TermKind::Variable(_) => Kind::Symbol.into(),
            TermKind::Builtin(function, _) => function.into(),
            TermKind::Helper(_) => Kind::Call.into(),
            // Such a constructor may have been folded.
            TermKind::Construct(_) if self.has_only_constant_operands() => return None,
            TermKind::Construct(_) => Kind::Construct.into(),
            TermKind::Selection(_, None) => Kind::Field.into(),
            _ => return None,
        })
    }

    /// The keys that a node which it matches may have. Empty if that is open.
    pub fn keys(&self) -> Vec<Key> {
        match self.kind {
            TermKind::Selection(_, Some(_)) => vec![Kind::Swizzle.into(), Kind::Field.into()],
            TermKind::Named(_) => vec![Kind::Symbol.into(), Kind::Field.into()],
            _ => Vec::from_iter(self.key()),
        }
    }

    /// Whether the two say the same, apart from constraints.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same_slot = self.slot().is_some() && self.slot() == other.slot();
        (is_same_slot || self.kind == other.kind)
            && self.operands.len() == other.operands.len()
            && self.operands.iter().zip(&other.operands).all(|(mine, theirs)| mine.is_like(theirs))
    }
}
