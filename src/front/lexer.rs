//! Bytes to tokens, one at a time.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr2, memchr3};

use super::token::{Flags, Token, TokenKind};
use crate::diagnostic::Span;
use crate::tree::{BinaryOp, Name, Names, Packed};

/// What the lexer knows of a byte without looking further.
#[derive(Clone, Copy)]
struct Class {
    /// The token that it is by itself.
    mark: Option<TokenKind>,
    /// [`DIGIT`], [`SIGN`] or neither.
    group: u8,
    /// The group of the bytes before which it may start a longer token.
    joins: u8,
}

const DIGIT: u8 = 1;
/// A byte that operators and the starts of comments are made of.
const SIGN: u8 = 2;

static CLASSES: [Class; 256] = {
    let mut table = [Class { mark: None, group: 0, joins: 0 }; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        let class = &mut table[byte as usize];
        match (byte, operator(byte, 0, 0)) {
            (b'0'..=b'9', _) => class.group = DIGIT,
            // It may start a directive.
            (b'#', _) => {}
            (_, Some((kind, _))) => *class = Class { mark: Some(kind), group: SIGN, joins: SIGN },
            (b'.', _) => *class = Class { mark: Some(TokenKind::Dot), group: 0, joins: DIGIT },
            _ => class.mark = punctuation(byte),
        }
        byte += 1;
    }
    table
};

/// The token that `byte` is, whatever follows it.
const fn punctuation(byte: u8) -> Option<TokenKind> {
    Some(match byte {
        b'(' => TokenKind::OpenParenthesis,
        b')' => TokenKind::CloseParenthesis,
        b'[' => TokenKind::OpenBracket,
        b']' => TokenKind::CloseBracket,
        b'{' => TokenKind::OpenBrace,
        b'}' => TokenKind::CloseBrace,
        b',' => TokenKind::Comma,
        b';' => TokenKind::Semicolon,
        b'?' => TokenKind::Question,
        b':' => TokenKind::Colon,
        b'~' => TokenKind::BitNot,
        _ => return None,
    })
}

/// The token that `byte` is by itself, if `next` plainly does not continue it.
#[inline(always)]
fn mark(byte: u8, next: u8) -> Option<TokenKind> {
    let class = &CLASSES[usize::from(byte)];
    class.mark.filter(|_| class.joins & CLASSES[usize::from(next)].group == 0)
}

/// Whether a byte can be a part of a word.
const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline(always)]
pub(super) fn starts_word(byte: u8) -> bool {
    IN_WORD[usize::from(byte)] && byte > b'9'
}

/// The flags of a word, from its first eight bytes in little-endian order.
#[inline(always)]
fn prefix_flags(first: u64) -> Flags {
    match first.to_le_bytes() {
        [b'G', b'L', b'_', ..] | [b'_', b'_', ..] => Flags::FOR_PREPROCESSOR,
        _ => Flags::empty(),
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lexer {
    pub text: Arc<str>,
    /// The offset that spans give the first byte.
    pub base: u32,
    pub position: usize,
    /// Whether a line break is a token.
    pub in_directive: bool,
    /// Where a `#` starts a directive even with no line break before it.
    first_position: usize,
}

impl Lexer {
    pub fn new(text: Arc<str>, base: u32, position: usize) -> Self {
        Self { text, base, position, in_directive: false, first_position: position }
    }

    #[inline]
    pub fn offset(&self) -> u32 {
        self.base + self.position as u32
    }

    /// [`next`](Self::next) is large, so callers that are not hot share this one copy of it.
    #[inline(never)]
    pub fn next_out_of_line(&mut self, names: &mut Names) -> Token {
        self.next(names)
    }

    /// Where the next token starts, unless more than one space precedes it, and the two bytes
    /// there. `None` near the end.
    ///
    /// The processor often guesses wrong what kind of token comes, so it should find out in few
    /// steps. Hence the one space that most tokens follow is taken without a branch.
    #[inline(always)]
    pub fn ahead(&self) -> Option<(usize, [u8; 2])> {
        let &[first, second, third] = self.text.as_bytes().get(self.position..)?.first_chunk()?;
        let is_spaced = first == b' ';
        let byte = select_unpredictable(is_spaced, second, first);
        let next = select_unpredictable(is_spaced, third, second);
        Some((self.position + usize::from(is_spaced), [byte, next]))
    }

    /// Takes the `byte` at `start`, if it is a token by itself.
    #[inline(always)]
    pub fn take_mark(&mut self, start: usize, [byte, next]: [u8; 2]) -> Option<Token> {
        let kind = mark(byte, next)?;
        Some(self.take(kind, Flags::empty(), 0, start..start + 1))
    }

    /// Takes the word at `start`.
    #[inline(always)]
    pub fn take_word(&mut self, start: usize, names: &mut Names) -> Token {
        let bytes = self.text.as_bytes();
        let (flags, name, end) = match short_word(bytes, start) {
            Some((end, packed)) => {
                (prefix_flags(packed[0]), names.intern_packed(packed, &self.text, start..end), end)
            }
            None => self.long_word(start, names),
        };
        self.take(TokenKind::Identifier, flags, name.0, start..end)
    }

    #[inline(always)]
    fn take(&mut self, kind: TokenKind, flags: Flags, value: u32, at: Range<usize>) -> Token {
        let spacing = if at.start == self.position { Flags::empty() } else { Flags::AFTER_SPACE };
        self.position = at.end;
        let span = Span { start: self.base + at.start as u32, end: self.base + at.end as u32 };
        Token { kind, flags: flags | spacing, value, span }
    }

    #[inline(always)]
    pub fn next(&mut self, names: &mut Names) -> Token {
        let bytes = self.text.as_bytes();
        let before = self.position;
        let byte_at = |at: usize| bytes.get(at).copied().unwrap_or(0);
        let (mut start, [mut byte, _]) = self.ahead().unwrap_or((before, [byte_at(before), 0]));
        let mut starts_line = false;
        let mut flags = Flags::empty();
        let mut value = 0;
        let (kind, end) = loop {
            if starts_word(byte) {
                return self.take_word(start, names);
            }
            let second = byte_at(start + 1);
            if let Some(kind) = mark(byte, second) {
                break (kind, start + 1);
            }
            match (byte, second) {
                (b'\n' | b'\r', _) if self.in_directive => break (TokenKind::Newline, start),
                (b'\n' | b'\r', _) => {
                    // The second may end a CRLF, or an empty line.
                    start = indentation_end(bytes, start + 1 + usize::from(second == b'\n'));
                    starts_line = true;
                }
                (b' ' | b'\t' | 0x0b | 0x0c, _) => start = indentation_end(bytes, start + 1),
                (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => {
                    value = self.base + start as u32;
                    break (TokenKind::Number, number_end(bytes, start));
                }
                (b'/', b'/' | b'*') => match comment_end(bytes, start) {
                    Some(end) => start = end,
                    None => {
                        flags = Flags::FOR_PREPROCESSOR;
                        break (TokenKind::OpenComment, bytes.len());
                    }
                },
                (b'#', _)
                    if !self.in_directive && (starts_line || before == self.first_position) =>
                {
                    flags = Flags::FOR_PREPROCESSOR;
                    break (TokenKind::Directive, start + 1);
                }
                _ => {
                    if let Some((kind, length)) = operator(byte, second, byte_at(start + 2)) {
                        break (kind, start + length);
                    }
                    let (kind, end, payload) = self.rare_token(start, names);
                    flags.set(Flags::FOR_PREPROCESSOR, kind == TokenKind::End);
                    value = payload;
                    break (kind, end);
                }
            }
            byte = byte_at(start);
        };
        self.take(kind, flags, value, start..end)
    }

    /// The flags, the name and the end of the word at `start`.
    #[inline(never)]
    fn long_word(&self, start: usize, names: &mut Names) -> (Flags, Name, usize) {
        let end = word_end(self.text.as_bytes(), start);
        let word = &self.text[start..end];
        let first = word.bytes().take(8).rev().fold(0, |first, byte| first << 8 | u64::from(byte));
        (prefix_flags(first), names.intern(word), end)
    }

    /// The kind, the end and the value of the token at `start`.
    #[cold]
    fn rare_token(&self, start: usize, names: &mut Names) -> (TokenKind, usize, u32) {
        let bytes = self.text.as_bytes();
        let rest = &self.text[start..];
        match rest.chars().next() {
            None => (TokenKind::End, start, 0),
            // Text that came from C often keeps its terminator.
            Some('\0') if rest.bytes().all(|byte| byte == 0) => (TokenKind::End, start, 0),
            Some('$') if word_end(bytes, start + 1) > start + 1 => {
                let end = word_end(bytes, start + 1);
                (TokenKind::Hole, end, names.intern(&self.text[start + 1..end]).0)
            }
            Some('"') => match text_end(bytes, start + 1) {
                Some(end) => (TokenKind::Text, end + 1, names.intern(&self.text[start + 1..end]).0),
                None => (TokenKind::Invalid, start + 1, '"'.into()),
            },
            Some('\0') => {
                (TokenKind::Invalid, start + rest.bytes().take_while(|&byte| byte == 0).count(), 0)
            }
            Some(other) => (TokenKind::Invalid, start + other.len_utf8(), other.into()),
        }
    }

    /// Moves past the `#` of the next directive without making tokens. `None` at the end of the
    /// text.
    pub fn skip_to_directive(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        // The end of the last comment, if only white space and comments precede it on its line.
        let mut blank_until = None;
        loop {
            let at = self.position + memchr2(b'#', b'/', &bytes[self.position..])?;
            let previous =
                bytes[..at].iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | 0x0b | 0x0c));
            let starts_line = previous
                .is_none_or(|it| matches!(bytes[it], b'\n' | b'\r') || Some(it + 1) == blank_until);
            self.position = at + 1;
            match (bytes[at], bytes.get(at + 1)) {
                (b'#', _) if starts_line => return Some(()),
                (b'/', Some(b'/' | b'*')) => {
                    self.position = comment_end(bytes, at)?;
                    blank_until = starts_line.then_some(self.position);
                }
                _ => {}
            }
        }
    }

    /// The name after a directive's `#`, as a range of the text. It is empty if something else
    /// stands there.
    #[inline]
    pub fn directive_name(&mut self) -> Range<usize> {
        let bytes = self.text.as_bytes();
        let mut start = self.position;
        loop {
            match bytes[start..] {
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => start += 1,
                [b'/', b'*', ..] => match comment_end(bytes, start) {
                    Some(end) => start = end,
                    None => break,
                },
                _ => break,
            }
        }
        self.position = word_end(bytes, start);
        start..self.position
    }

    /// The rest of the line up to any comment, trimmed.
    pub fn rest_of_line(&mut self) -> &str {
        let bytes = self.text.as_bytes();
        let start = self.position;
        while let Some(found) = memchr3(b'\n', b'\r', b'/', &bytes[self.position..]) {
            self.position += found;
            if bytes[self.position] != b'/'
                || matches!(bytes.get(self.position + 1), Some(b'/' | b'*'))
            {
                return self.text[start..self.position].trim();
            }
            self.position += 1;
        }
        self.position = bytes.len();
        self.text[start..].trim()
    }
}

#[inline(always)]
fn word_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() && IN_WORD[usize::from(bytes[at])] {
        at += 1;
    }
    at
}

/// A one in each byte.
const EACH: u64 = u64::MAX / 255;

/// Past up to sixteen spaces, or as many tabs. It has no loop, whose end the processor would guess
/// wrong.
#[inline(always)]
fn indentation_end(bytes: &[u8], start: usize) -> usize {
    let Some(&block) = bytes[start..].first_chunk() else { return start };
    let block = u128::from_le_bytes(block);
    let blanks = u128::from(EACH * u64::from(if block as u8 == b'\t' { b'\t' } else { b' ' }));
    start + (block ^ (blanks << 64 | blanks)).trailing_zeros() as usize / 8
}

/// If a word ends in these eight bytes: its bytes there, and how many they are.
#[inline(always)]
fn ending(text: u64) -> Option<(u64, usize)> {
    // The top bit of each byte of `ascii` says whether it is from `low` to `high`.
    let within = |ascii: u64, low: u8, high: u8| {
        (ascii + EACH * u64::from(0x80 - low)) & !(ascii + EACH * u64::from(0x7f - high))
    };
    let ascii = text & (EACH * 0x7f);
    let is_word = within(ascii | (EACH * 0x20), b'a', b'z')
        | within(ascii, b'0', b'9')
        | within(ascii, b'_', b'_');
    let others = (!is_word | text) & (EACH * 0x80);
    if others == 0 {
        return None;
    }
    let before_first_other = (others ^ (others - 1)) >> 8;
    Some((text & before_first_other, others.trailing_zeros() as usize / 8))
}

/// The end and the text of the word at `start`, found eight bytes at a time. `None` if it is long,
/// or near the end.
#[inline(always)]
fn short_word(bytes: &[u8], start: usize) -> Option<(usize, Packed)> {
    let &[first, second, third] = bytes[start..].as_chunks().0.first_chunk()?;
    let first = u64::from_le_bytes(first);
    let second = u64::from_le_bytes(second);
    let third = u64::from_le_bytes(third);
    if let Some((last, length)) = ending(first) {
        Some((start + length, [last, 0, 0]))
    } else if let Some((last, length)) = ending(second) {
        Some((start + 8 + length, [first, last, 0]))
    } else {
        ending(third).map(|(last, length)| (start + 16 + length, [first, second, last]))
    }
}

/// The end of what looks like one number. Whether it is a valid one is decided when its value is
/// needed.
#[inline]
pub(super) fn number_end(bytes: &[u8], start: usize) -> usize {
    let mut end = word_end(bytes, start);
    let may_go_on = matches!(bytes.get(end), Some(b'.' | b'+' | b'-'));
    if !may_go_on || matches!(bytes[start..], [b'0', b'x' | b'X', ..]) {
        return end;
    }
    if bytes.get(end) == Some(&b'.') && bytes[start..end].iter().all(u8::is_ascii_digit) {
        end = word_end(bytes, end + 1);
    }
    if matches!(bytes[end - 1..], [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]) {
        end = word_end(bytes, end + 1);
    }
    end
}

/// The end of the comment at `start`, or `None` if it has none.
#[inline]
pub(super) fn comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    if bytes[start + 1] == b'/' {
        let length = memchr2(b'\n', b'\r', &bytes[start..]);
        return Some(length.map_or(bytes.len(), |length| start + length));
    }
    let mut at = start + 3;
    loop {
        at += memchr(b'/', bytes.get(at..)?)? + 1;
        if bytes[at - 2] == b'*' {
            return Some(at);
        }
    }
}

/// The closing quote of the string literal whose contents start at `at`.
fn text_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        match *bytes.get(at..)? {
            [b'"', ..] => return Some(at),
            [b'\\', b'"' | b'\\', ..] => at += 2,
            [] | [b'\n' | b'\r', ..] => return None,
            _ => at += 1,
        }
    }
}

/// The operator that starts with these bytes, and its length.
#[inline(always)]
const fn operator(first: u8, second: u8, third: u8) -> Option<(TokenKind, usize)> {
    use BinaryOp::*;
    const fn assignable(op: BinaryOp, length: usize, next: u8) -> (TokenKind, usize) {
        match next {
            b'=' => (TokenKind::Assign(Some(op)), length + 1),
            _ => (TokenKind::Operator(op), length),
        }
    }
    Some(match (first, second) {
        (b'=', b'=') => (TokenKind::Operator(Equal), 2),
        (b'=', _) => (TokenKind::Assign(None), 1),
        (b'+', b'+') => (TokenKind::Increment, 2),
        (b'+', _) => assignable(Add, 1, second),
        (b'-', b'-') => (TokenKind::Decrement, 2),
        (b'-', _) => assignable(Subtract, 1, second),
        (b'*', _) => assignable(Multiply, 1, second),
        (b'/', _) => assignable(Divide, 1, second),
        (b'%', _) => assignable(Remainder, 1, second),
        (b'<', b'<') => assignable(ShiftLeft, 2, third),
        (b'<', b'=') => (TokenKind::Operator(LessEqual), 2),
        (b'<', _) => (TokenKind::Operator(Less), 1),
        (b'>', b'>') => assignable(ShiftRight, 2, third),
        (b'>', b'=') => (TokenKind::Operator(GreaterEqual), 2),
        (b'>', _) => (TokenKind::Operator(Greater), 1),
        (b'!', b'=') => (TokenKind::Operator(NotEqual), 2),
        (b'!', _) => (TokenKind::Not, 1),
        (b'&', b'&') => (TokenKind::Operator(And), 2),
        (b'&', _) => assignable(BitAnd, 1, second),
        (b'|', b'|') => (TokenKind::Operator(Or), 2),
        (b'|', _) => assignable(BitOr, 1, second),
        (b'^', b'^') => (TokenKind::Operator(Xor), 2),
        (b'^', _) => assignable(BitXor, 1, second),
        (b'#', b'#') => (TokenKind::Paste, 2),
        (b'#', _) => (TokenKind::Hash, 1),
        _ => return None,
    })
}
