//! Tokens.

use crate::diagnostic::Span;
use crate::dialect::{Dialect, Stage};
use crate::tree::{BinaryOp, Keyword, Meaning, Name, Type, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// The value is its name. To the preprocessor, keywords are identifiers too.
    Identifier,
    /// The value is the offset of its text, or with [`Flags::INTERNED`] the name of that.
    Number,
    /// A string literal. The value is the name of what stands between the quotes.
    Text,
    /// `$name` in a snippet. The value is the name.
    Hole,
    /// The parser's view of an identifier that the dialect makes a keyword.
    Keyword(Keyword),
    /// The parser's view of an identifier that the dialect makes a type.
    Type,
    Operator(BinaryOp),
    Assign(Option<BinaryOp>),
    Increment,
    Decrement,
    // These two stand by the other postfix marks, so that one comparison rules out all four.
    Dot,
    OpenBracket,
    Not,
    BitNot,
    Question,
    Colon,
    Comma,
    Semicolon,
    OpenParenthesis,
    CloseParenthesis,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Hash,
    Paste,
    /// A character that GLSL does not have. The value is its code.
    Invalid,
    /// A `/*` that nothing closes.
    OpenComment,
    /// A `#` that starts a line.
    Directive,
    /// The end of a directive's line. Lexing again gives it again.
    Newline,
    End,
    /// In a macro's body. The value is the parameter's position.
    Parameter,
    /// In a macro's body, `#` and a parameter. The value is the parameter's position.
    QuotedParameter,
    /// After a macro's expansion. The value is the macro.
    EndOfMacro,
    /// After a macro's argument, while that is expanded alone.
    EndOfArgument,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u8 {
        const AFTER_SPACE = 1;
        /// It starts a directive, ends a file, or may be a predefined macro because it starts with
        /// `GL_` or `__`.
        const FOR_PREPROCESSOR = 1 << 1;
        /// It named a macro inside that macro's own expansion.
        const NEVER_EXPANDS = 1 << 2;
        const FROM_MACRO = 1 << 3;
        const INTERNED = 1 << 4;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub flags: Flags,
    pub value: u32,
    /// For a token of a macro's body, where the macro is used.
    pub span: Span,
}

impl Token {
    #[inline]
    pub const fn new(kind: TokenKind, value: u32, span: Span) -> Self {
        Self { kind, flags: Flags::empty(), value, span }
    }

    #[inline]
    pub const fn name(self) -> Name {
        Name(self.value)
    }

    /// The type that it is the keyword of, in any dialect.
    #[inline]
    pub fn as_type(self) -> Option<Type> {
        match self.kind {
            TokenKind::Identifier | TokenKind::Type => type_called(self.name()),
            _ => None,
        }
    }

    /// Whether nothing follows it in its directive or argument.
    #[inline]
    pub const fn is_last(self) -> bool {
        matches!(self.kind, TokenKind::Newline | TokenKind::End | TokenKind::EndOfArgument)
    }
}

/// The type whose keyword `name` is, in any dialect.
#[inline]
pub(crate) fn type_called(name: Name) -> Option<Type> {
    match name.word()?.meaning() {
        Meaning::Type(ty) => Some(ty),
        _ => None,
    }
}

impl TokenKind {
    /// What it does between two operands, if its precedence is at least `lowest`.
    #[inline]
    pub fn binary_operator(self, lowest: u8) -> Option<BinaryOp> {
        match self {
            Self::Operator(op) if op.precedence() >= lowest => Some(op),
            _ => None,
        }
    }

    /// What it does before an operand.
    #[inline]
    pub const fn prefix_operator(self) -> Option<UnaryOp> {
        Some(match self {
            Self::Operator(BinaryOp::Add) => UnaryOp::Plus,
            Self::Operator(BinaryOp::Subtract) => UnaryOp::Negate,
            Self::Not => UnaryOp::Not,
            Self::BitNot => UnaryOp::BitNot,
            Self::Increment => UnaryOp::PreIncrement,
            Self::Decrement => UnaryOp::PreDecrement,
            _ => return None,
        })
    }

    /// The spelling of a punctuation mark.
    pub fn punctuation(self) -> String {
        String::from(match self {
            Self::Operator(op) => op.symbol(),
            Self::Assign(op) => return format!("{}=", op.map_or("", BinaryOp::symbol)),
            Self::Increment => "++",
            Self::Decrement => "--",
            Self::Not => "!",
            Self::BitNot => "~",
            Self::Question => "?",
            Self::Colon => ":",
            Self::Comma => ",",
            Self::Dot => ".",
            Self::Semicolon => ";",
            Self::OpenParenthesis => "(",
            Self::CloseParenthesis => ")",
            Self::OpenBracket => "[",
            Self::CloseBracket => "]",
            Self::OpenBrace => "{",
            Self::CloseBrace => "}",
            Self::Hash | Self::Directive => "#",
            Self::Paste => "##",
            _ => "",
        })
    }
}

/// For each word of the language, the kind of token that the parser has found it to be.
#[derive(Debug, Default)]
pub(super) struct WordKinds {
    kinds: Vec<Option<TokenKind>>,
    /// The words that have a kind. They are few, and each `#extension` forgets them.
    known: Vec<Name>,
    /// The dialect that `kinds` holds for.
    dialect: Option<Dialect>,
}

impl WordKinds {
    pub fn allocate(&mut self) {
        if self.kinds.is_empty() {
            self.kinds = vec![None; Name::words().count()];
        }
    }

    /// The parser's kind for `token`. `None` for a word of the language that it has not met yet.
    #[inline(always)]
    pub fn kind_of(&self, token: Token) -> Option<TokenKind> {
        match self.kinds.get(token.name().index()) {
            Some(&known) if token.kind == TokenKind::Identifier => known,
            _ => Some(token.kind),
        }
    }

    /// `word` must have this `kind` in every stage, since a translator alternates between stages.
    pub fn remember(&mut self, word: Name, kind: TokenKind) {
        self.kinds[word.index()] = Some(kind);
        self.known.push(word);
    }

    /// Forgets the kinds if they were found in another dialect.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        let without_stage = Some(Dialect { stage: Stage::Vertex, ..dialect });
        if self.dialect != without_stage {
            self.dialect = without_stage;
            for word in self.known.drain(..) {
                self.kinds[word.index()] = None;
            }
        }
    }
}
