//! Edits of a text, and how those from several uses of that text are joined.

use std::ops::Range;

use hashbrown::HashSet;

use super::text::would_join;

/// A replacement of some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextEdit {
    /// The bytes of the old text.
    pub range: Range<usize>,
    /// What takes their place.
    pub text: String,
}

/// An edit, and its place among those that start where it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct OrderedEdit {
    pub edit: TextEdit,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    /// It adds a global, which a file needs only once.
    Global(usize),
    /// So many edits start there before it, in one use of the text.
    Code(usize),
}

/// The edits of `text` in order, each once. Each use of a macro, an argument or a file gives its
/// own.
///
/// # Errors
/// The place of two that differ.
pub(super) fn join(text: &str, mut edits: Vec<OrderedEdit>) -> Result<Vec<TextEdit>, Range<usize>> {
    edits.sort_by_key(|it| (it.edit.range.start, it.order));
    edits.dedup();
    let mut globals = HashSet::new();
    edits.retain(|it| matches!(it.order, Order::Code(_)) || globals.insert(it.edit.text.clone()));
    for pair in edits.windows(2) {
        let (first, second) = (&pair[0].edit.range, &pair[1].edit.range);
        let is_rival = first.start == second.start
            && pair[0].order == pair[1].order
            && matches!(pair[0].order, Order::Code(_));
        if is_rival || second.start < first.end {
            return Err(first.start..first.end.max(second.end));
        }
    }
    // Edits that touch become one, which is then kept from joining the tokens around it.
    let mut joined: Vec<TextEdit> = Vec::new();
    for OrderedEdit { edit, .. } in edits {
        match joined.last_mut().filter(|last| last.range.end == edit.range.start) {
            Some(last) => {
                last.range.end = edit.range.end;
                append(&mut last.text, &edit.text);
            }
            None => joined.push(edit),
        }
    }
    for TextEdit { range, text: new } in &mut joined {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        if would_join(before, if new.is_empty() { after } else { new }) {
            new.insert(0, ' ');
        }
        if would_join(new, after) {
            new.push(' ');
        }
    }
    Ok(joined)
}

/// Appends code, with a space if it would otherwise join the last token.
pub(super) fn append(text: &mut String, more: &str) {
    if would_join(text, more) {
        text.push(' ');
    }
    text.push_str(more);
}

/// `text` after `edits`, which are in order.
pub(super) fn apply(text: &str, edits: &[TextEdit]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        edited += &text[copied..edit.range.start];
        edited += &edit.text;
        copied = edit.range.end;
    }
    edited + &text[copied..]
}
