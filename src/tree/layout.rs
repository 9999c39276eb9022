//! The layout qualifiers of one declaration.

use super::{LayoutGroup, LayoutKey};

/// The contents of `layout(...)`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout(Vec<(LayoutKey, u32)>);

impl Layout {
    /// Whether there is no qualifier.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each key with its number. A key that takes none has 0.
    pub fn iter(&self) -> impl Iterator<Item = (LayoutKey, u32)> {
        self.0.iter().copied()
    }

    /// The number after `key`.
    #[inline]
    pub fn get(&self, key: LayoutKey) -> Option<u32> {
        self.iter().find(|&(other, _)| other == key).map(|(_, value)| value)
    }

    /// Whether `key` is there.
    #[inline]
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

    /// Sets `key`, in the place of any that it excludes.
    pub fn set(&mut self, key: LayoutKey, value: u32) {
        match self.0.iter_mut().find(|(other, _)| key.excludes(*other)) {
            Some(entry) => *entry = (key, value),
            None => self.0.push((key, value)),
        }
    }

    /// Takes `key` out, and returns its number.
    pub fn remove(&mut self, key: LayoutKey) -> Option<u32> {
        let index = self.0.iter().position(|&(other, _)| other == key)?;
        Some(self.0.remove(index).1)
    }

    /// A key of `other` that `self` gives another number, or excludes.
    pub(crate) fn contradicts(&self, other: &Self) -> Option<LayoutKey> {
        let is_contradicted =
            |&(key, value): &_| self.iter().any(|own| own.0.excludes(key) && own != (key, value));
        other.iter().find(is_contradicted).map(|(key, _)| key)
    }

    /// Whether the two say the same, in any order.
    pub(crate) fn has_same_keys(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|entry| other.0.contains(entry))
    }

    /// Sets everything that `later` has.
    pub fn merge(&mut self, later: &Self) {
        for (key, value) in later.iter() {
            self.set(key, value);
        }
    }
}
