//! The comments of a source, each with the code that it speaks of.

use super::Span;

#[derive(Clone, Debug)]
pub(crate) struct Comment {
    /// With its delimiters.
    pub text: Box<str>,
    /// Where it starts.
    pub offset: u32,
    pub role: Role,
    /// The statement or declarator that it stands before, in or after. Of a statement with a body,
    /// this is the part up to the `{`.
    pub subject: Span,
    /// The function or global declaration around `subject`.
    pub item: Span,
}

impl Comment {
    /// The same comment, once its sources have been moved to the offset `start`.
    pub(super) fn rebased(&self, start: u32) -> Self {
        let [subject, item] = [self.subject, self.item].map(|span| span.rebased(start));
        Self { offset: self.offset + start - 1, subject, item, ..self.clone() }
    }
}

/// How a comment stands to the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It comes before all code of its file and stands apart from it, as a licence does.
    Header,
    /// It stands apart from the code elsewhere outside functions.
    Apart,
    /// It starts a line.
    Leading,
    /// It follows code on its line.
    Trailing,
}
