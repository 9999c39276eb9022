//! Interned names. The language's own words have the same small numbers in every shader.

use std::hash::BuildHasher;
use std::ops::Range;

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
    /// Names that the lexer has met, by a hash of their packed text. A newer one overwrites an older.
    recent: Vec<Recent>,
    /// How often the names have been cleared. A word of the language outlives that.
    generation: u32,
}

/// The text of a short name, padded with zeros, in words that compare at once.
pub(crate) type Packed = [u64; 3];

#[derive(Clone, Copy, Debug, Default)]
struct Recent {
    text: Packed,
    name: u32,
    /// The last generation in which it holds.
    expiry: u32,
}

const RECENT_BITS: u32 = 10;

impl Names {
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ranges.clear();
        self.table.clear();
        self.generation += 1;
        if self.generation == u32::MAX {
            (self.recent, self.generation) = (Vec::new(), 0);
        }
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

    /// [`intern`](Self::intern) for the lexer, which has a range of `source` at hand as `packed` too.
    #[inline(always)]
    pub(crate) fn intern_packed(&mut self, packed: Packed, source: &str, range: Range<usize>) -> Name {
        let mixed = packed[0] ^ packed[1].rotate_left(21) ^ packed[2].rotate_left(43);
        let slot = (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize;
        let differences = |other: Packed| (other[0] ^ packed[0]) | (other[1] ^ packed[1]) | (other[2] ^ packed[2]);
        match self.recent.get(slot) {
            Some(entry) if differences(entry.text) == 0 && entry.expiry >= self.generation => Name(entry.name),
            _ => self.remember(slot, packed, &source[range]),
        }
    }

    #[inline(never)]
    fn remember(&mut self, slot: usize, packed: Packed, text: &str) -> Name {
        let name = self.intern(text);
        let expiry = if name.index() < WORD_COUNT { u32::MAX } else { self.generation };
        if self.recent.is_empty() {
            self.recent.resize(1 << RECENT_BITS, Recent::default());
        }
        self.recent[slot] = Recent { text: packed, name: name.0, expiry };
        name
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

    #[inline(always)]
    fn index(&self, name: Name) -> &str {
        match name.index().checked_sub(WORD_COUNT) {
            Some(own) => &self.text[self.ranges[own].0 as usize..self.ranges[own].1 as usize],
            None => word_text(name),
        }
    }
}
