//! The lattices that fit any content: empty, flat, set, product and map.

use std::collections::{BTreeMap, BTreeSet};

use super::{BoundedLattice, Lattice};

/// The lattice of one element, for an analysis that asks only what is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Empty;

impl Lattice for Empty {
    fn join(&self, _: &Self) -> Self {
        Self
    }

    fn meet(&self, _: &Self) -> Self {
        Self
    }
}

impl BoundedLattice for Empty {
    fn top() -> Self {
        Self
    }

    fn bottom() -> Self {
        Self
    }
}

/// One `T`, or too few or too many to tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flat<T> {
    /// None.
    Bottom,
    /// Surely this.
    One(T),
    /// Any.
    Top,
}

impl<T> Flat<T> {
    /// The one, if it is known.
    pub fn one(self) -> Option<T> {
        if let Self::One(one) = self { Some(one) } else { None }
    }
}

impl<T: Clone + PartialEq> Lattice for Flat<T> {
    #[inline]
    fn join(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Bottom, it) | (it, Self::Bottom) => it.clone(),
            _ if self == other => self.clone(),
            _ => Self::Top,
        }
    }

    fn meet(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Top, it) | (it, Self::Top) => it.clone(),
            _ if self == other => self.clone(),
            _ => Self::Bottom,
        }
    }
}

impl<T: Clone + PartialEq> BoundedLattice for Flat<T> {
    fn top() -> Self {
        Self::Top
    }

    fn bottom() -> Self {
        Self::Bottom
    }
}

/// Sets, ordered by inclusion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Set<T> {
    /// Just these.
    Of(BTreeSet<T>),
    /// Every `T`.
    All,
}

impl<T: Ord> Set<T> {
    /// Whether `element` is in it.
    pub fn contains(&self, element: &T) -> bool {
        match self {
            Self::Of(elements) => elements.contains(element),
            Self::All => true,
        }
    }
}

impl<T: Ord> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        Self::Of(elements.into_iter().collect())
    }
}

impl<T: Clone + Ord> Lattice for Set<T> {
    fn join(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Of(these), Self::Of(those)) => Self::Of(these | those),
            _ => Self::All,
        }
    }

    fn meet(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Of(these), Self::Of(those)) => Self::Of(these & those),
            (Self::All, it) | (it, Self::All) => it.clone(),
        }
    }
}

impl<T: Clone + Ord> BoundedLattice for Set<T> {
    fn top() -> Self {
        Self::All
    }

    fn bottom() -> Self {
        Self::Of(BTreeSet::new())
    }
}

/// The product: both at once.
impl<A: Lattice, B: Lattice> Lattice for (A, B) {
    fn join(&self, other: &Self) -> Self {
        (self.0.join(&other.0), self.1.join(&other.1))
    }

    fn meet(&self, other: &Self) -> Self {
        (self.0.meet(&other.0), self.1.meet(&other.1))
    }

    fn widen(&self, next: &Self) -> Self {
        (self.0.widen(&next.0), self.1.widen(&next.1))
    }
}

impl<A: BoundedLattice, B: BoundedLattice> BoundedLattice for (A, B) {
    fn top() -> Self {
        (A::top(), B::top())
    }

    fn bottom() -> Self {
        (A::bottom(), B::bottom())
    }
}

/// A `V` for each `K`, ordered key by key. A key that is absent is below any that is present.
pub type Map<K, V> = BTreeMap<K, V>;

fn union<K: Clone + Ord, V: Clone>(
    these: &Map<K, V>,
    those: &Map<K, V>,
    combine: fn(&V, &V) -> V,
) -> Map<K, V> {
    let mut union = these.clone();
    for (key, that) in those {
        let value = match these.get(key) {
            Some(this) => combine(this, that),
            None => that.clone(),
        };
        union.insert(key.clone(), value);
    }
    union
}

impl<K: Clone + Ord, V: Lattice> Lattice for Map<K, V> {
    fn join(&self, other: &Self) -> Self {
        union(self, other, V::join)
    }

    fn meet(&self, other: &Self) -> Self {
        self.iter()
            .filter_map(|(key, value)| Some((key.clone(), value.meet(other.get(key)?))))
            .collect()
    }

    fn widen(&self, next: &Self) -> Self {
        union(self, next, V::widen)
    }
}
