//! Which words are keywords and types. That depends on the dialect, so the lexer cannot say.

use super::Parser;
use crate::diagnostic::Severity;
use crate::dialect::Stage;
use crate::front::check::Identifier;
use crate::front::log::{error, with_advice};
use crate::front::token::{TokenKind, type_called};
use crate::tree::{Keyword, Meaning, Name, Type, Word};

impl Parser<'_> {
    /// What the dialect makes of the current token, which is a word of the language.
    #[inline(never)]
    pub(super) fn classify_word(&mut self) -> TokenKind {
        let name = self.token.name();
        let Some(word) = name.word() else { return TokenKind::Identifier };
        let dialect = self.checker.dialect();
        let availability = word.availability();
        let kind = match word.meaning() {
            Meaning::Keyword(Keyword::Unsigned) if dialect.allows(availability) => {
                return self.unsigned_int();
            }
            Meaning::Keyword(keyword) if self.checker.allows(availability) => {
                TokenKind::Keyword(keyword)
            }
            Meaning::Type(_) if self.checker.allows(availability) => TokenKind::Type,
            Meaning::Plain if !dialect.allows(word.reserved()) => TokenKind::Identifier,
            _ => return self.classify_foreign_word(word),
        };
        let is_in_every_stage = Stage::ALL.iter().all(|&stage| availability.suits_stage(stage));
        if kind == TokenKind::Identifier || is_in_every_stage {
            self.checker.context.words.remember(name, kind);
        }
        kind
    }

    /// What to make of a word that is a keyword only in other dialects, or in none yet.
    #[cold]
    fn classify_foreign_word(&mut self, word: &Word) -> TokenKind {
        use Keyword::{Highp, Lowp, Mediump, Precision};
        let Identifier { name, span } = self.word();
        if self.is_in_attributes {
            // `inline` is reserved everywhere else.
            return TokenKind::Identifier;
        }
        let availability = word.availability();
        let is_reserved = self.checker.dialect().allows(word.reserved());
        // Drivers accept some such words, where the source plainly means the keyword.
        let is_forgivable =
            !self.checker.context.is_strict() && self.checker.scopes.find(name).is_none();
        match word.meaning() {
            Meaning::Keyword(keyword @ (Lowp | Mediump | Highp | Precision))
                if is_forgivable && self.next_is(TokenKind::Identifier) =>
            {
                let fault = self.checker.context.unavailable("a precision", availability, span);
                self.checker.report(fault.with_severity(Severity::Warning));
                return TokenKind::Keyword(keyword);
            }
            Meaning::Type(_)
                if is_forgivable && (is_reserved || self.next_is(TokenKind::Identifier)) =>
            {
                let what = self.checker.quoted_name(name);
                if self.checker.admit(availability, span, &what) {
                    return TokenKind::Type;
                }
            }
            _ => {}
        }
        if is_reserved || self.is_reserved_by_webgl(name) {
            let error = self.checker.name_error(name, span, "is a reserved word");
            let advice = availability.advice(self.checker.dialect().version);
            let advice = advice.or_else(|| self.checker.advice_for_hlsl(name));
            self.checker.report(with_advice(error, advice));
        }
        TokenKind::Identifier
    }

    fn is_reserved_by_webgl(&self, name: Name) -> bool {
        let text = &self.checker.shader[name];
        self.checker.dialect().is_webgl() && text.starts_with("image") && text.ends_with("Shadow")
    }

    /// Makes one token, `uint`, of the current token `unsigned` and the `int` after it.
    #[cold]
    fn unsigned_int(&mut self) -> TokenKind {
        let next = self.peek();
        if next.kind == TokenKind::Identifier && Some(next.name()) == Type::INT.keyword() {
            self.preprocessor().next();
            self.token.span = self.token.span.to(next.span);
        } else {
            self.checker.report(error(self.token.span, "`unsigned` must be followed by `int`"));
        }
        self.token.value = Type::UINT.keyword().unwrap_or(Name::EMPTY).0;
        TokenKind::Type
    }

    /// The type that the current token, a [`TokenKind::Type`], spells.
    #[inline]
    pub(super) fn type_keyword(&self) -> Type {
        type_called(self.token.name()).unwrap_or(Type::VOID)
    }
}
