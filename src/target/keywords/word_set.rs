//! A set of words that is hashed when chamfer is compiled.

use crate::tree::{SLOT_COUNT, first_slot};

pub(super) struct WordSet {
    text: &'static [u8],
    /// Where a word starts in `text`, and its length. An empty slot has the length 0.
    slots: [(u16, u8); SLOT_COUNT],
    /// A bit for each slot that is not empty. Most searches end here, and it stays in the cache.
    taken: [u64; SLOT_COUNT / 64],
}

impl WordSet {
    /// The words of `text`, which white space separates.
    pub const fn new(text: &'static str) -> Self {
        let text = text.as_bytes();
        assert!(text.len() / 2 + 1 < SLOT_COUNT, "some slots must stay empty");
        let mut slots = [(0, 0); SLOT_COUNT];
        let mut taken = [0; SLOT_COUNT / 64];
        let mut start = 0;
        while start < text.len() {
            let word = first_word(text.split_at(start).1);
            if !word.is_empty() {
                let mut slot = first_slot(word);
                while slots[slot].1 != 0 {
                    slot = (slot + 1) % SLOT_COUNT;
                }
                slots[slot] = (start as u16, word.len() as u8);
                taken[slot / 64] |= 1 << (slot % 64);
            }
            start += word.len() + 1;
        }
        Self { text, slots, taken }
    }

    #[inline(always)]
    pub fn contains(&self, word: &str) -> bool {
        if word.is_empty() {
            return false;
        }
        let slot = first_slot(word.as_bytes());
        self.is_taken(slot) && self.search(slot, word)
    }

    #[inline(always)]
    fn is_taken(&self, slot: usize) -> bool {
        self.taken[slot / 64] & 1 << (slot % 64) != 0
    }

    #[inline(never)]
    fn search(&self, mut slot: usize, word: &str) -> bool {
        while self.is_taken(slot) {
            let (start, length) = self.slots[slot];
            if self.text[start.into()..][..length.into()] == *word.as_bytes() {
                return true;
            }
            slot = (slot + 1) % SLOT_COUNT;
        }
        false
    }
}

const fn first_word(text: &[u8]) -> &[u8] {
    let mut length = 0;
    while length < text.len() && !text[length].is_ascii_whitespace() {
        length += 1;
    }
    text.split_at(length).0
}
