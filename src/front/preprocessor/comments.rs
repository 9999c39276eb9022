//! Collects the comments of a parsed shader, by reading its files once more.
//!
//! The lexer skips comments at full speed and keeps nothing, so only those who ask pay for this.
//! Comments in branches that are not taken, in directives, and right above a `#define` are left
//! out, since what they speak of is in no output.

use std::iter::Peekable;
use std::ops::Range;
use std::slice::Iter;

use super::{LexedText, TokenStream};
use crate::diagnostic::{BYTE_ORDER_MARK, Comment, Role, Span, line_starts};
use crate::front::lexer::{Lexer, comment_end};
use crate::front::token::{Token, TokenKind};
use crate::tree::Names;

impl TokenStream {
    /// The comments of all that has been read, in order.
    #[cold]
    pub fn comments(&mut self) -> Vec<Comment> {
        tiny_sort::unstable::sort_by_key(&mut self.skipped, |span| span.start);
        let mut skipped = self.skipped.iter().peekable();
        let mut names = Names::default();
        let mut comments = Vec::new();
        for LexedText { base, text } in &self.texts {
            let start = text.len() - text.trim_start_matches(BYTE_ORDER_MARK).len();
            let mut scanner = Scanner {
                lexer: Lexer::new(text.clone(), *base, start),
                names: &mut names,
                found: Vec::new(),
                outline: Outline::default(),
            };
            scanner.scan(&mut skipped);
            let Scanner { found, outline, .. } = scanner;
            for Found { range, role, subject, item } in found {
                comments.push(Comment {
                    offset: base + range.start as u32,
                    text: text[range].into(),
                    role,
                    subject: outline.subjects.closed.get(subject).copied().unwrap_or_default(),
                    item: outline.items.closed.get(item).copied().unwrap_or_default(),
                });
            }
        }
        comments
    }
}

/// A comment whose subject and item, which are positions in the [`Outline`], may not have ended.
struct Found {
    range: Range<usize>,
    role: Role,
    subject: usize,
    item: usize,
}

/// Runs of tokens, one after the other.
#[derive(Default)]
struct Runs {
    closed: Vec<Span>,
    open: Option<Span>,
}

impl Runs {
    fn add(&mut self, token: Span, is_last: bool) {
        self.open = Some(self.open.map_or(token, |open| open.to(token)));
        self.closed.extend(self.open.take_if(|_| is_last));
    }

    /// The position of the open run. Between two, that of the one before or after.
    fn position(&self, role: Role) -> usize {
        self.closed.len() - usize::from(role == Role::Trailing && self.open.is_none())
    }
}

/// How the tokens of a file divide, judged by punctuation alone.
#[derive(Default)]
struct Outline {
    subjects: Runs,
    items: Runs,
    braces: usize,
    parentheses: usize,
    follows_parenthesis: bool,
    is_in_function: bool,
}

impl Outline {
    fn add(&mut self, Token { kind, span, .. }: Token) {
        use TokenKind::{CloseBrace, CloseParenthesis, OpenBrace, OpenParenthesis, Semicolon};
        match kind {
            OpenParenthesis => self.parentheses += 1,
            CloseParenthesis => self.parentheses = self.parentheses.saturating_sub(1),
            OpenBrace => {
                self.is_in_function |= self.braces == 0 && self.follows_parenthesis;
                self.braces += 1;
            }
            CloseBrace => self.braces = self.braces.saturating_sub(1),
            _ => {}
        }
        self.follows_parenthesis = kind == CloseParenthesis;
        let ends = matches!(kind, Semicolon | OpenBrace | CloseBrace) && self.parentheses == 0;
        let ends_item = ends && self.braces == 0 && (kind == Semicolon || self.is_in_function);
        self.is_in_function &= !ends_item;
        self.subjects.add(span, ends);
        self.items.add(span, ends_item);
    }
}

/// What comes before some white space.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous {
    Nothing,
    Directive,
    Code,
}

struct Scanner<'a> {
    lexer: Lexer,
    names: &'a mut Names,
    found: Vec<Found>,
    outline: Outline,
}

impl Scanner<'_> {
    fn scan(&mut self, skipped: &mut Peekable<Iter<'_, Span>>) {
        let mut previous = Previous::Nothing;
        loop {
            let start = self.lexer.position;
            let token = self.lexer.next_out_of_line(self.names);
            let adjacent = self.gap(start..(token.span.start - self.lexer.base) as usize, previous);
            match token.kind {
                TokenKind::End | TokenKind::OpenComment => return self.set_apart(adjacent),
                TokenKind::Directive => {
                    let name = self.lexer.directive_name();
                    if &self.lexer.text[name] == "define" && previous != Previous::Nothing {
                        self.found.truncate(adjacent);
                    }
                    self.set_apart(adjacent);
                    self.skip_directive(skipped);
                    previous = Previous::Directive;
                }
                _ => {
                    self.outline.add(token);
                    previous = Previous::Code;
                }
            }
        }
    }

    /// Notes the comments in the `range` between two tokens. Returns the position of the first of
    /// those that lead straight to the second token.
    fn gap(&mut self, range: Range<usize>, previous: Previous) -> usize {
        let mut adjacent = self.found.len();
        let mut role = if previous == Previous::Code { Role::Trailing } else { Role::Leading };
        let mut at = range.start;
        loop {
            let bytes = &self.lexer.text.as_bytes()[..range.end];
            let start = at + memchr::memchr(b'/', &bytes[at..]).unwrap_or(range.end - at);
            let line_breaks = line_starts(&bytes[at..start]).count();
            let end = (start < range.end).then(|| comment_end(bytes, start)).flatten();
            if line_breaks > 0 {
                role = Role::Leading;
            }
            if line_breaks > 1 {
                self.set_apart(adjacent);
                adjacent = self.found.len();
            }
            let Some(end) = end else { return adjacent };
            let [subject, item] =
                [&self.outline.subjects, &self.outline.items].map(|runs| runs.position(role));
            self.found.push(Found { range: start..end, role, subject, item });
            if role == Role::Trailing {
                adjacent = self.found.len();
            }
            at = end;
        }
    }

    /// Notes that no code follows directly on the comments from the position `first` on.
    fn set_apart(&mut self, first: usize) {
        let items = &self.outline.items;
        if items.open.is_none() {
            for comment in &mut self.found[first..] {
                comment.role = if items.closed.is_empty() { Role::Header } else { Role::Apart };
            }
        }
    }

    /// Moves past the rest of a directive, and past any branches that it leaves out.
    fn skip_directive(&mut self, skipped: &mut Peekable<Iter<'_, Span>>) {
        let lexer = &mut self.lexer;
        lexer.in_directive = true;
        loop {
            let is_last = |token: Token| token.is_last() || token.kind == TokenKind::OpenComment;
            while !is_last(lexer.next_out_of_line(self.names)) {}
            let Some(branch) = skipped.next_if(|it| it.start <= lexer.offset()) else { break };
            lexer.position = lexer.position.max(branch.end.saturating_sub(lexer.base) as usize);
        }
        lexer.in_directive = false;
    }
}
