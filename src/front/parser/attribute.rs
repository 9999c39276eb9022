//! `[[unroll]]` and its kin, before a statement.

use super::Parser;
use crate::diagnostic::{Result, Span};
use crate::dialect::Feature;
use crate::front::token::TokenKind;
use crate::tree::Hint;

impl Parser<'_> {
    #[cold]
    pub(super) fn statement_with_attributes(&mut self) -> Result<()> {
        if !self.next_is(TokenKind::OpenBracket) {
            return Err(self.expected("a statement"));
        }
        self.checker.require(Feature::Attributes, self.token.span)?;
        self.advance();
        self.advance();
        let mut hints = Vec::new();
        loop {
            hints.extend(self.attribute()?);
            if !self.accept(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::CloseBracket)?;
        self.expect(TokenKind::CloseBracket)?;
        let mark = self.checker.mark();
        self.nested(Self::fallible_statement)?;
        self.checker.add_hints(&hints, mark);
        Ok(())
    }

    /// `name` or `name(number)`. `None` if there is no such hint.
    fn attribute(&mut self) -> Result<Option<(Hint, Span)>> {
        let name = self.identifier()?;
        let mut argument = None;
        if self.accept(TokenKind::OpenParenthesis) {
            argument = Some(self.constant_expression()?);
            self.expect(TokenKind::CloseParenthesis)?;
        }
        Ok(self.checker.hint(name, argument)?.map(|hint| (hint, name.span)))
    }
}
