//! Changes to the tokens of a shader, before it is known where those are written.

use super::layout::Tokens;

/// Old tokens that stay, in their place or in another.
#[derive(Debug)]
pub(super) struct Excerpt {
    pub tokens: Tokens,
    /// The changes inside them.
    pub changes: Vec<Change>,
}

/// A part of new code.
#[derive(Debug)]
pub(super) enum Piece {
    /// Each line after its first is indented by four spaces a level, counting from the first.
    New(String),
    Old(Excerpt),
}

#[derive(Debug)]
pub(super) enum Change {
    /// Without pieces, this deletes a statement.
    Replace { tokens: Tokens, pieces: Vec<Piece> },
    /// Adds lines outside functions, before the token `before`. They need what precedes `after`.
    AddGlobal { before: usize, after: usize, pieces: Vec<Piece> },
}

impl Piece {
    pub fn new(text: &str) -> Self {
        Self::New(text.into())
    }

    pub fn unchanged(tokens: Tokens) -> Self {
        Self::Old(Excerpt { tokens, changes: Vec::new() })
    }
}

/// The `statements` on lines of their own.
pub(super) fn lines(statements: impl IntoIterator<Item = Vec<Piece>>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for statement in statements {
        if !pieces.is_empty() {
            pieces.push(Piece::new("\n"));
        }
        pieces.extend(statement);
    }
    pieces
}

/// `pieces` one level deeper, between `before` and `after`.
pub(super) fn indented(before: &str, mut pieces: Vec<Piece>, after: &str) -> Vec<Piece> {
    for piece in &mut pieces {
        if let Piece::New(text) = piece {
            *text = text.replace('\n', "\n    ");
        }
    }
    pieces.insert(0, Piece::New(format!("{before}    ")));
    pieces.push(Piece::new(after));
    pieces
}
