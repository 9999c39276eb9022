//! The tokens of a text with rules, and the holes of the rule that is being read.

use std::sync::Arc;

use super::term::{Slot, SlotKind, SlotSet};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::front::{Lexer, Token, TokenKind, error, unclosed_comment, with_advice};
use crate::tree::{BinaryOp, Name, Shader, Word};

/// The three parts of a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RulePart {
    Pattern,
    Condition,
    Replacement,
}

#[derive(Clone, Copy)]
pub(super) struct NamedSlot<'a> {
    /// A hole's name has its `$`. A local that is out of scope has no name.
    pub name: &'a str,
    pub kind: SlotKind,
}

pub(super) struct Reader<'a> {
    pub text: &'a str,
    /// Holds the names, and is where constants are folded and helper functions checked.
    pub scratch: Shader,
    /// The last is the end.
    tokens: Vec<Token>,
    position: usize,
    pub part: RulePart,
    /// Whether a name that is not built in is the shader's, as from format 2 on.
    pub sees_names: bool,
    pub slots: Vec<NamedSlot<'a>>,
    /// Whether a `:` belongs to a `?`, and so starts no constraint.
    pub awaits_colon: bool,
    pub depth: usize,
}

impl<'a> Reader<'a> {
    const DEEPEST: usize = 48;

    pub fn new(text: &'a Arc<str>) -> Self {
        let mut scratch = Shader::default();
        let mut lexer = Lexer::new(Arc::clone(text), 1, 0);
        let mut tokens = Vec::<Token>::new();
        while tokens.last().is_none_or(|token| token.kind != TokenKind::End) {
            tokens.push(lexer.next_out_of_line(&mut scratch.names));
        }
        Self {
            text,
            scratch,
            tokens,
            position: 0,
            part: RulePart::Pattern,
            sees_names: false,
            slots: Vec::new(),
            awaits_colon: false,
            depth: 0,
        }
    }

    pub fn token(&self) -> Token {
        self.peek(0)
    }

    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    pub fn spelling(&self, span: Span) -> &'a str {
        &self.text[span.start as usize - 1..span.end as usize - 1]
    }

    /// The text of the current token.
    pub fn word(&self) -> &'a str {
        self.spelling(self.token().span)
    }

    /// Consumes the current token, and returns it.
    pub fn advance(&mut self) -> Token {
        let token = self.token();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    /// From `start` to the last token that was consumed.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    pub fn at(&self, kind: TokenKind) -> bool {
        self.token().kind == kind
    }

    /// The lexer knows no `=>`, and gives its two characters.
    pub fn at_arrow(&self) -> bool {
        self.at(TokenKind::Assign(None))
            && self.peek(1).kind == TokenKind::Operator(BinaryOp::Greater)
    }

    pub fn accept(&mut self, spelling: &str) -> bool {
        let is_there = self.word() == spelling;
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.accept(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let token = self.token();
        let span = match token.kind {
            TokenKind::OpenComment => return unclosed_comment(token),
            TokenKind::End => {
                return error(self.previous(), &format!("expected {wanted} after this"));
            }
            _ if self.at_arrow() => token.span.to(self.peek(1).span),
            _ => token.span,
        };
        let found = if self.at_arrow() { "=>" } else { self.word() };
        Diagnostic::error(span, format!("expected {wanted}, found `{found}`"))
    }

    /// A note with what `name` may have meant: a word of GLSL that `fits`, or one of `others`.
    pub fn suggestion(
        &self,
        name: &str,
        fits: fn(&Word) -> bool,
        others: &[&str],
    ) -> Option<String> {
        let mut candidates = others.to_vec();
        for word in Name::words() {
            if word.word().is_some_and(fits) {
                candidates.push(&self.scratch[word]);
            }
        }
        did_you_mean(name, candidates)
    }

    /// Goes one level down. Whoever calls this sets [`depth`](Self::depth) back.
    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > Self::DEEPEST {
            return Err(error(self.token().span, "this rule nests too deeply"));
        }
        Ok(())
    }

    pub fn find_slot(&self, name: &str) -> Option<Slot> {
        self.slots.iter().rposition(|slot| slot.name == name)
    }

    pub fn slot_kinds(&self) -> Vec<SlotKind> {
        self.slots.iter().map(|slot| slot.kind).collect()
    }

    pub fn add_slot(&mut self, token: Token, kind: SlotKind) -> Result<Slot> {
        if self.slots.len() == SlotSet::CAPACITY {
            return Err(error(token.span, "this rule has too many holes and variables"));
        }
        self.slots.push(NamedSlot { name: self.spelling(token.span), kind });
        Ok(self.slots.len() - 1)
    }

    /// Reads a hole that stands for a `wanted`. Only a pattern brings new ones.
    pub fn hole(&mut self, wanted: SlotKind) -> Result<Slot> {
        let name = self.word();
        let token = self.advance();
        let Some(slot) = self.find_slot(name) else {
            if self.part == RulePart::Pattern {
                return self.add_slot(token, wanted);
            }
            let error = Diagnostic::error(token.span, format!("the pattern has no hole `{name}`"));
            let names: Vec<&str> = self.slots.iter().map(|slot| slot.name).collect();
            return Err(with_advice(error, did_you_mean(name, names)));
        };
        let meaning = match self.slots[slot].kind {
            kind if kind == wanted => return Ok(slot),
            SlotKind::Parameter => return Ok(slot),
            SlotKind::Expression if wanted == SlotKind::Statement => return Ok(slot),
            SlotKind::Expression | SlotKind::Local => "an expression",
            SlotKind::Statement => "statements",
            SlotKind::Type => "a type",
        };
        Err(Diagnostic::error(token.span, format!("`{name}` stands for {meaning}")))
    }
}
