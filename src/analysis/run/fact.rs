//! What a run knows of one component: its value, or why it has none.

use std::cell::RefCell;

use super::Content;
use crate::analysis::lattice::{BoundedLattice, Lattice};
use crate::tree::evaluate::Component;
use crate::tree::{NodeId, Value};

/// This is two plain words, and no enum with data, so that it travels in registers. An enum is
/// stored in parts and loaded whole, which stalls the processor at each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    /// The [bits](Value::bits) of a value. Without one, a [`NodeId`] in the low half and a
    /// [`Reason`] in the high one, each 0 until it is known.
    bits: u64,
    kind: Kind,
}

/// A whole word, so that there is no padding to copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
enum Kind {
    Float,
    Int,
    Uint,
    Bool,
    Unwritten,
    Undefined,
    Bottom,
}

impl Fact {
    pub const UNWRITTEN: Self = Self { bits: 0, kind: Kind::Unwritten };
    pub const UNDEFINED: Self = Self { bits: 0, kind: Kind::Undefined };
    pub const BOTTOM: Self = Self { bits: 0, kind: Kind::Bottom };

    #[inline(always)]
    pub fn known(value: Value) -> Self {
        match value {
            Value::Float(number) => Self { bits: number.to_bits(), kind: Kind::Float },
            Value::Int(number) => Self { bits: number as u64, kind: Kind::Int },
            Value::Uint(bits) => Self { bits, kind: Kind::Uint },
            Value::Bool(holds) => Self { bits: holds.into(), kind: Kind::Bool },
        }
    }

    pub const fn undefined(reason: Reason) -> Self {
        Self { bits: (reason.0 as u64) << 32, kind: Kind::Undefined }
    }

    #[inline(always)]
    pub fn value(self) -> Option<Value> {
        match self.kind {
            Kind::Float => Some(Value::Float(f64::from_bits(self.bits))),
            Kind::Int => Some(Value::Int(self.bits as i64)),
            Kind::Uint => Some(Value::Uint(self.bits)),
            Kind::Bool => Some(Value::Bool(self.bits != 0)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_known(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::Int | Kind::Uint | Kind::Bool)
    }

    /// What comes of storing this, or of computing with it.
    #[inline(always)]
    pub fn used(self) -> Self {
        if self.is_known() { self } else { self.used_without_value() }
    }

    #[cold]
    fn used_without_value(self) -> Self {
        match self.kind {
            Kind::Unwritten => Self::undefined(Reason::UNWRITTEN).blamed_on(self.node()),
            _ => Self { kind: Kind::Undefined, ..self },
        }
    }

    /// The same, with `node` as the place where it came to lack a value, unless it has one.
    #[must_use]
    pub fn blamed_on(self, node: NodeId) -> Self {
        if matches!(self.kind, Kind::Unwritten | Kind::Undefined) && self.node() == NodeId::NONE {
            Self { bits: self.bits | node.index() as u64, ..self }
        } else {
            self
        }
    }

    fn node(self) -> NodeId {
        NodeId(self.bits as u32)
    }

    pub fn content(self) -> Content {
        match self.value() {
            Some(value) => Content::Known(value),
            None if self.kind == Kind::Unwritten => Content::Unwritten,
            None => Content::Undefined,
        }
    }
}

impl Component for Fact {
    #[inline(always)]
    fn of(value: Value) -> Self {
        Self::known(value)
    }

    #[inline(always)]
    fn value(self) -> Option<Value> {
        self.value()
    }

    /// Few rules mix floats with other numbers, and those can take the general path.
    #[inline(always)]
    fn float(self) -> Option<f64> {
        (self.kind == Kind::Float).then_some(f64::from_bits(self.bits))
    }

    #[inline(always)]
    fn integer(self) -> Option<i128> {
        let number =
            if self.kind == Kind::Int { (self.bits as i64).into() } else { self.bits.into() };
        matches!(self.kind, Kind::Int | Kind::Uint | Kind::Bool).then_some(number)
    }
}

impl Lattice for Fact {
    /// Of two reasons to be undefined, this keeps the first that has a place.
    #[inline]
    fn join(&self, other: &Self) -> Self {
        match (self.kind, other.kind) {
            (Kind::Bottom, _) => *other,
            (_, Kind::Bottom) | (Kind::Unwritten, Kind::Unwritten) => *self,
            (Kind::Undefined, Kind::Undefined) if self.node() == NodeId::NONE => {
                if other.node() == NodeId::NONE { *self } else { *other }
            }
            (Kind::Undefined, _) => *self,
            (_, Kind::Undefined) => *other,
            _ if self == other => *self,
            _ => Self::UNDEFINED,
        }
    }

    fn meet(&self, other: &Self) -> Self {
        match (self.kind, other.kind) {
            (Kind::Undefined, _) => *other,
            (_, Kind::Undefined) | (Kind::Unwritten, Kind::Unwritten) => *self,
            _ if self == other => *self,
            _ => Self::BOTTOM,
        }
    }
}

impl BoundedLattice for Fact {
    #[inline]
    fn top() -> Self {
        Self::UNDEFINED
    }

    #[inline]
    fn bottom() -> Self {
        Self::BOTTOM
    }
}

/// The values of `facts`. If some have none, the error is what becomes of the first of those.
pub(super) fn values_of(facts: &[Fact]) -> Result<Vec<Value>, Fact> {
    facts.iter().map(|fact| fact.value().ok_or_else(|| fact.used())).collect()
}

pub(super) fn contents(facts: &[Fact]) -> Vec<Content> {
    facts.iter().map(|fact| fact.content()).collect()
}

/// Why a component is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fault {
    /// Where that began, if it is known.
    pub node: NodeId,
    /// What happened there. Without one, the run has no value for the node at all.
    pub reason: Option<&'static str>,
}

/// A position in [`Reasons`], from 1 on.
#[derive(Clone, Copy)]
pub(super) struct Reason(u32);

impl Reason {
    const UNWRITTEN: Self = Self(1);
}

/// The reasons that have come up, which are too wide to stand in a [`Fact`] themselves.
pub(super) struct Reasons(RefCell<Vec<&'static str>>);

impl Reasons {
    pub fn new() -> Self {
        Self(RefCell::new(vec!["a value that nothing has written"]))
    }

    /// A fact that is undefined for `reason`.
    #[cold]
    pub fn undefined(&self, reason: &'static str) -> Fact {
        let mut reasons = self.0.borrow_mut();
        let position = reasons.iter().position(|&other| other == reason).unwrap_or_else(|| {
            reasons.push(reason);
            reasons.len() - 1
        });
        Fact::undefined(Reason(position as u32 + 1))
    }

    pub fn explain(&self, fact: Fact) -> Result<Value, Fault> {
        fact.value().ok_or_else(|| {
            let fact = fact.used();
            let position = ((fact.bits >> 32) as usize).checked_sub(1);
            Fault { node: fact.node(), reason: position.map(|it| self.0.borrow()[it]) }
        })
    }
}
