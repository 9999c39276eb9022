//! `[[unroll]]` and its kin, on a statement or a function.

use super::Parser;
use crate::diagnostic::{Result, Span};
use crate::dialect::Feature;
use crate::front::log::error;
use crate::front::token::TokenKind;
use crate::tree::Hint;

impl Parser<'_> {
    #[cold]
    pub(super) fn statement_with_attributes(&mut self) -> Result<()> {
        if !self.next_is(TokenKind::OpenBracket) {
            return Err(self.expected("a statement"));
        }
        let hints = self.attributes(Feature::Attributes)?;
        let mark = self.checker.mark();
        self.nested(Self::fallible_statement)?;
        self.checker.add_hints(&hints, mark);
        Ok(())
    }

    #[cold]
    pub(super) fn function_with_attributes(&mut self) -> Result<()> {
        if !self.next_is(TokenKind::OpenBracket) {
            return Err(self.expected("a declaration"));
        }
        self.function_attributes()?;
        let declared = self.declaration();
        let unused = std::mem::take(&mut self.function_hints);
        declared?;
        match unused.first() {
            Some(&(_, span)) => Err(error(span, "outside functions, only they take attributes")),
            None => Ok(()),
        }
    }

    /// Reads attributes before a function's return type, or after its parameters.
    #[cold]
    pub(super) fn function_attributes(&mut self) -> Result<()> {
        let hints = self.attributes(Feature::FunctionAttributes)?;
        self.function_hints.extend(hints);
        Ok(())
    }

    /// `[[...]]`, which needs `feature`.
    fn attributes(&mut self, feature: Feature) -> Result<Vec<(Hint, Span)>> {
        self.checker.require(feature, self.token.span)?;
        self.advance();
        self.is_in_attributes = true;
        let hints = self.attribute_list();
        self.is_in_attributes = false;
        let hints = hints?;
        self.expect(TokenKind::CloseBracket)?;
        Ok(hints)
    }

    fn attribute_list(&mut self) -> Result<Vec<(Hint, Span)>> {
        self.expect(TokenKind::OpenBracket)?;
        let mut hints = Vec::new();
        loop {
            hints.extend(self.attribute()?);
            if !self.accept(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::CloseBracket)?;
        Ok(hints)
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
