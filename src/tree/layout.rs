//! The layout qualifiers of one declaration.

use std::fmt;

use smallvec::SmallVec;

use super::{LayoutGroup, LayoutKey};

/// The contents of `layout(...)`.
#[derive(Default, PartialEq, Eq)]
pub struct Layout {
    entries: SmallVec<[(LayoutKey, u32); 2]>,
    /// The [`bit`] of each key. Most questions are for a key that is not there, and end here.
    bits: u64,
}

/// Several keys share each bit.
#[inline]
const fn bit(key: LayoutKey) -> u64 {
    1 << (key as u32 % u64::BITS)
}

impl Clone for Layout {
    #[inline]
    fn clone(&self) -> Self {
        Self { entries: SmallVec::from_slice(&self.entries), bits: self.bits }
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Layout").field(&self.entries).finish()
    }
}

impl Layout {
    /// Whether there is no qualifier.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bits == 0
    }

    /// Each key with its number. A key that takes none has 0.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (LayoutKey, u32)> {
        self.entries.iter().copied()
    }

    /// The number after `key`.
    #[inline(always)]
    pub fn get(&self, key: LayoutKey) -> Option<u32> {
        if self.bits & bit(key) == 0 { None } else { self.search(key) }
    }

    fn search(&self, key: LayoutKey) -> Option<u32> {
        self.iter().find(|&(other, _)| other == key).map(|(_, value)| value)
    }

    /// Whether `key` is there.
    #[inline(always)]
    pub fn has(&self, key: LayoutKey) -> bool {
        self.get(key).is_some()
    }

    /// The key of `group` that is there.
    pub fn choice(&self, group: LayoutGroup) -> Option<LayoutKey> {
        self.iter().map(|(key, _)| key).find(|key| key.group() == group)
    }

    /// An image's format.
    pub fn format(&self) -> Option<LayoutKey> {
        self.iter().map(|(key, _)| key).find(|key| matches!(key.group(), LayoutGroup::Format(_)))
    }

    /// The binding of one element of an array of resources. Only the first has one unless the array
    /// is taken apart.
    pub fn element_binding(&self, element: u32) -> Option<u32> {
        match element.checked_sub(1) {
            None => self.get(LayoutKey::Binding),
            Some(later) => self.get(LayoutKey::ElementBinding)?.checked_add(later),
        }
    }

    /// The `set`, which is 0 by default, and the `binding`, if there is one.
    pub(crate) fn set_and_binding(&self) -> Option<(u32, u32)> {
        Some((self.get(LayoutKey::Set).unwrap_or(0), self.get(LayoutKey::Binding)?))
    }

    /// Sets `key`, in the place of any that it excludes.
    pub fn set(&mut self, key: LayoutKey, value: u32) {
        match self.entries.iter_mut().find(|(other, _)| key.excludes(*other)) {
            Some(entry) => {
                *entry = (key, value);
                self.refresh_bits();
            }
            None => {
                self.entries.push((key, value));
                self.bits |= bit(key);
            }
        }
    }

    fn refresh_bits(&mut self) {
        self.bits = self.iter().fold(0, |bits, (key, _)| bits | bit(key));
    }

    /// Takes `key` out, and returns its number.
    pub fn remove(&mut self, key: LayoutKey) -> Option<u32> {
        let index = self.iter().position(|(other, _)| other == key)?;
        let (_, value) = self.entries.remove(index);
        self.refresh_bits();
        Some(value)
    }

    /// A key of `other` that `self` gives another number, or excludes.
    pub(crate) fn contradicts(&self, other: &Self) -> Option<LayoutKey> {
        let is_contradicted =
            |&(key, value): &_| self.iter().any(|own| own.0.excludes(key) && own != (key, value));
        other.iter().find(is_contradicted).map(|(key, _)| key)
    }

    /// Whether the two say the same, in any order.
    pub(crate) fn has_same_keys(&self, other: &Self) -> bool {
        self.entries.len() == other.entries.len()
            && self.iter().all(|entry| other.entries.contains(&entry))
    }

    /// Sets everything that `later` has.
    pub fn merge(&mut self, later: &Self) {
        for (key, value) in later.iter() {
            self.set(key, value);
        }
    }
}
