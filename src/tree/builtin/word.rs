//! Keywords, reserved words and the names of built-ins.

use super::hash::{SLOT_COUNT, first_slot};
use super::tables::{
    KEYWORDS, RowRange, SLOTS, TEXT, VARIABLES, WORDS, availability, type_keyword,
};
use super::{BuiltinVariable, Keyword, Overload, WORD_COUNT};
use crate::dialect::Availability;
use crate::tree::{Name, Type};

/// What the grammar makes of a [`Word`], where it is available.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// An identifier, unless it is reserved.
    Plain,
    /// A keyword.
    Keyword(Keyword),
    /// The keyword of a type.
    Type(Type),
}

/// A spelling that some version or extension of the language gives a meaning to, or reserves.
#[derive(Debug)]
pub struct Word {
    pub(super) text: RowRange,
    pub(super) meaning: Meaning,
    /// This and `reserved` are indices of availabilities.
    pub(super) availability: u16,
    pub(super) reserved: u16,
    pub(super) overloads: RowRange,
    pub(super) variables: RowRange,
}

impl Word {
    /// Which keyword or type it is.
    #[inline]
    pub fn meaning(&self) -> Meaning {
        self.meaning
    }

    /// Where it has its [`meaning`](Self::meaning). Elsewhere it is an identifier, unless it is
    /// reserved.
    #[inline]
    pub fn availability(&self) -> &'static Availability {
        availability(self.availability)
    }

    /// Where it is an error to use it, if its [`availability`](Self::availability) does not hold.
    #[inline]
    pub fn reserved(&self) -> &'static Availability {
        availability(self.reserved)
    }

    /// Every overload with this spelling: those of `float` first, then `int`, `uint`, `bool` and
    /// the rarer types.
    #[inline]
    pub fn overloads(&self) -> impl ExactSizeIterator<Item = Overload> + Clone + use<> {
        let RowRange(start, count) = self.overloads;
        (start..start + count).map(Overload)
    }

    /// Each declaration of a variable with this spelling.
    #[inline]
    pub fn variables(
        &self,
    ) -> impl Iterator<Item = (BuiltinVariable, &'static Availability)> + Clone + use<> {
        let rows = &VARIABLES[self.variables.range()];
        rows.iter().map(|row| (row.variable, availability(row.availability)))
    }
}

/// The name of the word that is spelled `text`. The table is probed linearly.
#[inline]
pub(in crate::tree) fn find_word(text: &[u8]) -> Option<Name> {
    if text.is_empty() {
        return Some(Name::EMPTY);
    }
    let mut slot = first_slot(text);
    loop {
        let name = Name(SLOTS[slot].into());
        if name == Name::EMPTY {
            return None;
        }
        let range = WORDS[name.index()].text.range();
        if range.len() == text.len() && TEXT.as_bytes()[range] == *text {
            return Some(name);
        }
        slot = (slot + 1) % SLOT_COUNT;
    }
}

/// The text of all words, and the range in it that spells `name`.
#[inline]
pub(in crate::tree) fn word_range(name: Name) -> (&'static str, std::ops::Range<usize>) {
    (TEXT, WORDS[name.index()].text.range())
}

pub(super) fn word_text(name: Name) -> &'static str {
    &TEXT[WORDS[name.index()].text.range()]
}

impl Name {
    /// What the language says of this spelling, if anything.
    #[inline]
    pub fn word(self) -> Option<&'static Word> {
        WORDS.get(self.index())
    }

    /// The name of every [`Word`].
    pub fn words() -> impl Iterator<Item = Self> {
        (0..WORD_COUNT as u32).map(Self)
    }
}

impl Keyword {
    /// Its spelling.
    #[inline]
    pub fn name(self) -> Name {
        Name(KEYWORDS[self as usize].into())
    }
}

impl std::fmt::Debug for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.spelling() {
            Some(spelling) => formatter.write_str(spelling),
            None => write!(formatter, "Type({:#x})", self.0),
        }
    }
}

impl Type {
    /// The text of its [`keyword`](Self::keyword), such as `vec3`. Every type in a reflection has
    /// one.
    pub fn spelling(self) -> Option<&'static str> {
        self.keyword().map(word_text)
    }

    /// The keyword that spells it, if one does. If several do, the oldest: `mat2`, not `mat2x2`.
    #[inline]
    pub const fn keyword(self) -> Option<Name> {
        type_keyword(self)
    }
}
