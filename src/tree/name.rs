//! Interned names. The language's own words have the same small numbers in every shader.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::builtin::{WORD_COUNT, find_word, word_text};

id! {
    /// A name in [`Names`].
    Name
}

/// The names of one shader.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    /// Where each name that is not a word of the language lies in `text`.
    ranges: Vec<(u32, u32)>,
    table: HashTable<Name>,
    hasher: DefaultHashBuilder,
}

impl Names {
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ranges.clear();
        self.table.clear();
    }

    /// One more than the highest [`Name::index`].
    #[inline]
    pub fn count(&self) -> usize {
        WORD_COUNT + self.ranges.len()
    }

    /// The name that is spelled `text`.
    #[inline]
    pub fn intern(&mut self, text: &str) -> Name {
        if let Some(word) = find_word(text.as_bytes()) {
            return word;
        }
        let hash = self.hasher.hash_one(text.as_bytes());
        self.find_own(text, hash).unwrap_or_else(|| self.add(text, hash))
    }

    /// The name that is spelled `text`, if it is a word of the language or has been interned.
    pub fn find(&self, text: &str) -> Option<Name> {
        find_word(text.as_bytes()).or_else(|| self.find_own(text, self.hasher.hash_one(text.as_bytes())))
    }

    #[inline]
    fn find_own(&self, text: &str, hash: u64) -> Option<Name> {
        self.table.find(hash, |&name| own_bytes(&self.text, &self.ranges, name) == text.as_bytes()).copied()
    }

    fn add(&mut self, text: &str, hash: u64) -> Name {
        let name = Name(self.count() as u32);
        self.ranges.push((self.text.len() as u32, (self.text.len() + text.len()) as u32));
        self.text.push_str(text);
        self.table.insert_unique(hash, name, |&name| self.hasher.hash_one(own_bytes(&self.text, &self.ranges, name)));
        name
    }
}

#[inline]
fn own_bytes<'a>(text: &'a str, ranges: &[(u32, u32)], name: Name) -> &'a [u8] {
    let (start, end) = ranges[name.index() - WORD_COUNT];
    &text.as_bytes()[start as usize..end as usize]
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        match name.index().checked_sub(WORD_COUNT) {
            Some(own) => &self.text[self.ranges[own].0 as usize..self.ranges[own].1 as usize],
            None => word_text(name),
        }
    }
}
