//! The tokens of a text with rules, and the holes of the rule that is being read.

use std::sync::Arc;

use super::term::{Slot, Sort};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::front::{Lexer, Token, TokenKind};
use crate::tree::{BinaryOp, Shader};

/// The three parts of a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Pattern,
    Condition,
    Replacement,
}

pub(super) struct Reader<'a> {
    pub text: &'a str,
    /// Holds the names, and is where constants are folded and helper functions tried.
    pub scratch: Shader,
    /// The last is the end.
    tokens: Vec<Token>,
    position: usize,
    pub part: Part,
    /// Holes with their `$`, and locals. A local that is out of scope has no name.
    pub slots: Vec<(&'a str, Sort)>,
    /// Whether a `:` belongs to a `?`, and so starts no limit.
    pub awaits_colon: bool,
    pub depth: usize,
}

impl<'a> Reader<'a> {
    const MOST_SLOTS: usize = 64;
    const DEEPEST: usize = 48;

    pub fn new(text: &'a Arc<str>) -> Self {
        let mut scratch = Shader::default();
        let mut lexer = Lexer::new(Arc::clone(text), 1, 0);
        let mut tokens = Vec::<Token>::new();
        while tokens.last().is_none_or(|token| token.kind != TokenKind::End) {
            tokens.push(lexer.next(&mut scratch.names));
        }
        Self {
            text,
            scratch,
            tokens,
            position: 0,
            part: Part::Pattern,
            slots: Vec::new(),
            awaits_colon: false,
            depth: 0,
        }
    }

    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn spelling(&self, span: Span) -> &'a str {
        &self.text[span.start as usize - 1..span.end as usize - 1]
    }

    /// The text of the current token.
    pub fn word(&self) -> &'a str {
        self.spelling(self.peek(0).span)
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek(0);
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    pub fn at(&self, kind: TokenKind) -> bool {
        self.peek(0).kind == kind
    }

    /// The lexer knows no `=>`, and gives its two characters.
    pub fn at_arrow(&self) -> bool {
        self.at(TokenKind::Assign(None))
            && self.peek(1).kind == TokenKind::Operator(BinaryOp::Greater)
    }

    pub fn accept(&mut self, spelling: &str) -> bool {
        let is_there = self.word() == spelling;
        self.position += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.accept(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let Token { kind, span, .. } = self.peek(0);
        match kind {
            TokenKind::OpenComment => Diagnostic::error(
                Span { end: span.start + 2, ..span },
                "this comment is never closed",
            ),
            TokenKind::End => {
                let last = self.tokens[self.position.saturating_sub(1)].span;
                Diagnostic::error(last, format!("expected {wanted} after this"))
            }
            _ if self.at_arrow() => Diagnostic::error(
                span.to(self.peek(1).span),
                format!("expected {wanted}, found `=>`"),
            ),
            _ => Diagnostic::error(span, format!("expected {wanted}, found `{}`", self.word())),
        }
    }

    /// Goes one level down. Whoever calls this sets [`depth`](Self::depth) back.
    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > Self::DEEPEST {
            Err(Diagnostic::error(self.peek(0).span, "this rule nests too deeply"))
        } else {
            Ok(())
        }
    }

    pub fn find_slot(&self, name: &str) -> Option<Slot> {
        self.slots.iter().rposition(|&(other, _)| other == name)
    }

    pub fn add_slot(&mut self, token: Token, sort: Sort) -> Result<Slot> {
        if self.slots.len() == Self::MOST_SLOTS {
            return Err(Diagnostic::error(
                token.span,
                "this rule has too many holes and variables",
            ));
        }
        self.slots.push((self.spelling(token.span), sort));
        Ok(self.slots.len() - 1)
    }

    /// Takes a hole that stands for a `sort`. Only a pattern brings new ones.
    pub fn hole(&mut self, sort: Sort) -> Result<Slot> {
        let name = self.word();
        let token = self.advance();
        let Some(slot) = self.find_slot(name) else {
            if self.part == Part::Pattern {
                return self.add_slot(token, sort);
            }
            let error = Diagnostic::error(token.span, format!("the pattern has no hole `{name}`"));
            return Err(did_you_mean(name, self.slots.iter().map(|slot| slot.0))
                .into_iter()
                .fold(error, Diagnostic::with_note));
        };
        match (self.slots[slot].1, sort) {
            (Sort::Parameter, _) | (Sort::Expression, Sort::Statement) => Ok(slot),
            (known, _) if known == sort => Ok(slot),
            (Sort::Type, _) => {
                Err(Diagnostic::error(token.span, format!("`{name}` stands for a type")))
            }
            (Sort::Statement, _) => {
                Err(Diagnostic::error(token.span, format!("`{name}` stands for statements")))
            }
            _ => Err(Diagnostic::error(token.span, format!("`{name}` stands for an expression"))),
        }
    }
}
