//! Text that grows at its end.

use std::ops::{Index, Range};
use std::slice::SliceIndex;

use crate::tree::COPIED_AT_ONCE;

/// It is UTF-8, as a `String` is. But that is checked once, when it is read, and not for each name
/// that is copied into it.
#[derive(Debug, Default)]
pub(in crate::back) struct Text(Vec<u8>);

fn as_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("the text is cut only between characters")
}

impl Text {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// This reads all of it.
    pub fn as_str(&self) -> &str {
        as_text(&self.0)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    #[inline(always)]
    pub fn push_str(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub fn push_ascii<const N: usize>(&mut self, bytes: [u8; N]) {
        self.0.extend_from_slice(&bytes);
    }

    /// Appends `text[range]`. A short one is copied as a block of fixed size and then cut, which
    /// spares a call of `memcpy`.
    #[inline]
    pub fn push_range(&mut self, text: &str, Range { start, end }: Range<usize>) {
        let has_room = self.0.capacity() - self.0.len() >= COPIED_AT_ONCE;
        match text.as_bytes().get(start..start + COPIED_AT_ONCE) {
            Some(block) if has_room && end - start <= COPIED_AT_ONCE => {
                let length = self.0.len() + (end - start);
                self.0.extend_from_slice(block);
                self.0.truncate(length);
            }
            _ => self.push_any_range(text, start..end),
        }
    }

    #[inline(never)]
    fn push_any_range(&mut self, text: &str, range: Range<usize>) {
        self.push_str(&text[range]);
    }

    pub fn insert_str(&mut self, position: usize, text: &str) {
        self.push_str(text);
        self.0[position..].rotate_right(text.len());
    }

    /// Takes away the text from `start` on.
    pub fn split_off(&mut self, start: usize) -> String {
        let end = self[start..].to_owned();
        self.truncate(start);
        end
    }
}

impl<R: SliceIndex<[u8], Output = [u8]>> Index<R> for Text {
    type Output = str;

    fn index(&self, range: R) -> &str {
        as_text(&self.0[range])
    }
}
