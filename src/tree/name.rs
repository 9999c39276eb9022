//! Interned names. The language's own words have the same small numbers in every shader.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::builtin::{WORD_COUNT, find_word, word_range};

id! {
    /// A name in [`Names`].
    Name
}

/// The names of one shader.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    /// Each name that is not a word of the language.
    own: Vec<Own>,
    /// Those of them that have no [`Packed`] text, or that have lost their place in `recent`.
    table: HashTable<Name>,
    hasher: DefaultHashBuilder,
    /// Short names and words, by a hash of their packed text. A newer one displaces an older.
    recent: Vec<Recent>,
    /// How often the names have been cleared. A word of the language outlives that.
    generation: u32,
}

#[derive(Clone, Copy, Debug)]
struct Own {
    /// Where it lies in [`Names::text`].
    start: u32,
    end: u32,
    /// See [`Names::ordinary`].
    is_ordinary: bool,
    is_in_table: bool,
}

impl Own {
    #[inline]
    const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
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
        self.own.clear();
        self.table.clear();
        self.generation += 1;
        if self.generation == u32::MAX {
            self.recent.clear();
            self.generation = 0;
        }
    }

    /// One more than the highest [`Name::index`].
    #[inline]
    pub fn count(&self) -> usize {
        WORD_COUNT + self.own.len()
    }

    /// The name that is spelled `text`.
    pub fn intern(&mut self, text: &str) -> Name {
        match pack(text) {
            Some(packed) => self.intern_packed(packed, text, 0..text.len()),
            None => self.find(text).unwrap_or_else(|| {
                let name = self.add_own(text, 0..text.len(), false);
                self.put_in_table(name);
                name
            }),
        }
    }

    /// Adds a range of `source` that is neither a word of the language nor a name yet.
    #[inline]
    fn add_own(&mut self, source: &str, range: Range<usize>, is_ordinary: bool) -> Name {
        let name = Name(self.count() as u32);
        let start = self.text.len() as u32;
        append_range(&mut self.text, source, range);
        let end = self.text.len() as u32;
        self.own.push(Own { start, end, is_ordinary, is_in_table: false });
        name
    }

    #[inline(never)]
    fn put_in_table(&mut self, name: Name) {
        if !std::mem::replace(&mut self.own[name.index() - WORD_COUNT].is_in_table, true) {
            let hash = |&name: &Name| self.hasher.hash_one(own_bytes(&self.text, &self.own, name));
            self.table.insert_unique(hash(&name), name, hash);
        }
    }

    /// [`intern`](Self::intern) for the lexer, which has a range of `source` at hand as `packed`
    /// too.
    #[inline(always)]
    pub(crate) fn intern_packed(
        &mut self,
        packed: Packed,
        source: &str,
        range: Range<usize>,
    ) -> Name {
        self.find_recent(packed).unwrap_or_else(|| self.remember(packed, source, range))
    }

    #[inline(always)]
    fn find_recent(&self, packed: Packed) -> Option<Name> {
        let Recent { text, name, expiry } = *self.recent.get(slot_of(packed))?;
        let differences = (text[0] ^ packed[0]) | (text[1] ^ packed[1]) | (text[2] ^ packed[2]);
        (differences == 0 && expiry >= self.generation).then_some(Name(name))
    }

    /// Interns a name that is not among the recent ones, and makes it one.
    #[inline(never)]
    fn remember(&mut self, packed: Packed, source: &str, range: Range<usize>) -> Name {
        if self.recent.is_empty() {
            self.recent.resize(1 << RECENT_BITS, Recent::default());
        }
        let slot = slot_of(packed);
        let old = self.recent[slot];
        let text = &source.as_bytes()[range.clone()];
        // The language's words never expire. So an expired name is not one, and needs no search.
        let mut known = if old.text == packed { None } else { find_word(text) };
        // Only a slot that is in use can have lost a name to the table.
        if old.expiry >= self.generation {
            known = known.or_else(|| self.find_in_table(text));
            if old.name as usize >= WORD_COUNT {
                self.put_in_table(Name(old.name));
            }
        }
        let name = known.unwrap_or_else(|| self.add_own(source, range, is_ordinary(packed)));
        let expiry = if name.index() < WORD_COUNT { u32::MAX } else { self.generation };
        self.recent[slot] = Recent { text: packed, name: name.0, expiry };
        name
    }

    /// The name that is spelled `text`, if it is a word of the language or has been interned.
    pub fn find(&self, text: &str) -> Option<Name> {
        find_word(text.as_bytes())
            .or_else(|| self.find_recent(pack(text)?))
            .or_else(|| self.find_in_table(text.as_bytes()))
    }

    fn find_in_table(&self, text: &[u8]) -> Option<Name> {
        if self.table.is_empty() {
            return None;
        }
        let hash = self.hasher.hash_one(text);
        self.table.find(hash, |&name| own_bytes(&self.text, &self.own, name) == text).copied()
    }

    /// The spelling of `name`, if no rule about underscores concerns it. That is so for most names.
    ///
    /// It is then no word of the language, is short, and has no `__`. Its first and last characters
    /// are no underscore, and neither is its third or sixth, as in `gl_`, `cf_` and `webgl_`.
    #[inline]
    pub(crate) fn ordinary(&self, name: Name) -> Option<&[u8]> {
        let own = self.own.get(name.index().wrapping_sub(WORD_COUNT))?;
        self.text.as_bytes().get(own.range()).filter(|_| own.is_ordinary)
    }

    /// Appends the spelling of `name` to `out`.
    pub(crate) fn append(&self, name: Name, out: &mut String) {
        let (text, range) = self.spelling(name);
        append_range(out, text, range);
    }

    /// The spellings of all names that are no word of the language.
    pub(crate) fn own_text(&self) -> &str {
        &self.text
    }

    /// A text, and where `name` lies in it.
    #[inline(always)]
    pub(crate) fn spelling(&self, name: Name) -> (&str, Range<usize>) {
        match name.index().checked_sub(WORD_COUNT) {
            Some(own) => (&self.text, self.own[own].range()),
            None => word_range(name),
        }
    }
}

/// `text` in words, if it is short, is ASCII and can be told from its padding.
fn pack(text: &str) -> Option<Packed> {
    let mut bytes = [0; size_of::<Packed>()];
    bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
    let words: &[[u8; 8]; 3] = bytes.as_chunks().0.first_chunk()?;
    let has_plain_end = text.bytes().next_back().is_some_and(|last| last != 0);
    (has_plain_end && bytes.is_ascii()).then(|| words.map(u64::from_le_bytes))
}

#[inline(always)]
fn slot_of(packed: Packed) -> usize {
    let mixed = packed[0] ^ packed[1].rotate_left(21) ^ packed[2].rotate_left(43);
    (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS)) as usize
}

/// See [`Names::ordinary`].
#[inline]
fn is_ordinary(text: Packed) -> bool {
    const EACH_BYTE: u64 = u64::MAX / 255;
    const TOP_BITS: u64 = EACH_BYTE * 0x80;
    const ENDS_OF_PREFIXES: u64 = u64::from_le_bytes([0x80, 0, 0x80, 0, 0, 0x80, 0, 0]);
    // The text is ASCII, so the sum sets the top bit of just the bytes that are not `byte`.
    let marks = |byte: u8| {
        text.map(|word| !((word ^ (EACH_BYTE * u64::from(byte))) + EACH_BYTE * 0x7f) & TOP_BITS)
    };
    let underscores = marks(b'_');
    if underscores == [0; 3] {
        return true;
    }
    // An underscore must not stand before another, or before the end.
    let [first, second, third] = [0, 1, 2].map(|word| underscores[word] | marks(0)[word]);
    let before = |word: usize, marks: u64, next: u64| underscores[word] & (marks >> 8 | next << 56);
    let pairs = before(0, first, second) | before(1, second, third) | before(2, third, TOP_BITS);
    pairs | underscores[0] & ENDS_OF_PREFIXES == 0
}

#[inline]
fn own_bytes<'a>(text: &'a str, own: &[Own], name: Name) -> &'a [u8] {
    &text.as_bytes()[own[name.index() - WORD_COUNT].range()]
}

/// [`append_range`] is quickest where the text has this many bytes from the start of the range on.
pub(crate) const COPIED_AT_ONCE: usize = 32;

/// Appends `text[range]`. A short one is copied as a block of fixed size and then cut, which spares
/// a call of `memcpy`.
#[inline(always)]
fn append_range(out: &mut String, text: &str, Range { start, end }: Range<usize>) {
    match text.get(start..start + COPIED_AT_ONCE).filter(|_| end - start <= COPIED_AT_ONCE) {
        Some(block) => {
            let length = out.len() + (end - start);
            out.push_str(block);
            out.truncate(length);
        }
        None => out.push_str(&text[start..end]),
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    #[inline(always)]
    fn index(&self, name: Name) -> &str {
        let (text, range) = self.spelling(name);
        &text[range]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_displace_each_other_stay_the_same() {
        let mut texts = Vec::from_iter((0..5000).map(|number| format!("v{number}")));
        texts.extend(["a", "a\0", "é", "vec4", "", &"long".repeat(9)].map(String::from));
        let mut names = Names::default();
        for _ in 0..2 {
            assert_eq!(names.find("v7"), None);
            let first = Vec::from_iter(texts.iter().map(|text| names.intern(text)));
            for (text, &name) in texts.iter().zip(&first).rev() {
                assert_eq!(&names[name], text);
                assert_eq!(names.find(text), Some(name));
                assert_eq!(names.intern(text), name);
            }
            assert_eq!(names.count(), WORD_COUNT + texts.len() - 2);
            names.clear();
        }
    }

    #[test]
    fn a_name_is_ordinary_unless_an_underscore_stands_out() {
        let mut names = Names::default();
        for length in 1..=size_of::<Packed>() {
            for (one, other) in (0..=length).flat_map(|it| (it..=length).map(move |to| (it, to))) {
                let letter = |at| if at == one || at == other { '_' } else { 'q' };
                let text = String::from_iter((0..length).map(letter));
                let stands_out = text.contains("__")
                    || [0, 2, 5, length - 1].iter().any(|&at| text.get(at..=at) == Some("_"));
                let name = names.intern(&text);
                assert_eq!(
                    names.ordinary(name),
                    (!stands_out).then_some(text.as_bytes()),
                    "{text}"
                );
            }
        }
    }
}
