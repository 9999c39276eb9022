//! The qualifiers before a type.

use super::Parser;
use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::front::check::{QualifierKind, WrittenQualifiers, layout_integer};
use crate::front::token::TokenKind;
use crate::tree::{FunctionId, IntrinsicKind, Keyword, Layout, LayoutGroup};

impl Parser<'_> {
    #[inline]
    pub(super) fn at_qualifier(&self) -> bool {
        let TokenKind::Keyword(keyword) = self.token.kind else { return false };
        QualifierKind::of(keyword).is_some()
    }

    #[inline]
    pub(super) fn qualifiers(&mut self) -> Result<WrittenQualifiers> {
        let mut written = WrittenQualifiers::default();
        if self.at_qualifier() {
            self.read_qualifiers(&mut written)?;
        }
        Ok(written)
    }

    fn read_qualifiers(&mut self, written: &mut WrittenQualifiers) -> Result<()> {
        let start = self.token.span;
        while let TokenKind::Keyword(keyword) = self.token.kind
            && let Some(kind) = QualifierKind::of(keyword)
        {
            let span = self.token.span;
            self.advance();
            self.checker.check_qualifier_order(written, kind, span)?;
            match kind {
                QualifierKind::Flag(flag) => written.add_flag(flag, span)?,
                QualifierKind::Storage => self.checker.add_storage(written, keyword, span)?,
                QualifierKind::Precision(precision) => {
                    self.checker.add_precision(written, precision, span)?
                }
                QualifierKind::Layout => {
                    self.layout(&mut written.layout)?;
                    self.checker.add_layout(written, span)?;
                }
                QualifierKind::Intrinsic(kind) => {
                    let intrinsic = self.intrinsic(kind)?;
                    self.checker.shader.add_intrinsic(&mut written.layout, intrinsic);
                    if kind == IntrinsicKind::StorageClass {
                        self.checker.add_storage(written, keyword, span)?;
                    }
                }
                QualifierKind::Subroutine => {
                    // Vulkan lacks subroutines as it lacks uniforms outside blocks.
                    self.checker.require(Feature::LooseUniforms, span)?;
                    written.add_subroutine(self.subroutine_types()?, span)?;
                }
            }
        }
        self.checker.finish_qualifiers(written, self.since(start));
        Ok(())
    }

    /// The `(...)` after `subroutine`, if there is one.
    fn subroutine_types(&mut self) -> Result<Vec<FunctionId>> {
        let mut types = Vec::new();
        if self.accept(TokenKind::OpenParenthesis) {
            while types.is_empty() || self.accept(TokenKind::Comma) {
                let name = self.identifier()?;
                types.push(self.checker.subroutine_type(name)?);
            }
            self.expect(TokenKind::CloseParenthesis)?;
        }
        Ok(types)
    }

    /// The `(...)` after `layout`.
    fn layout(&mut self, layout: &mut Layout) -> Result<()> {
        self.expect(TokenKind::OpenParenthesis)?;
        loop {
            if !self.at(TokenKind::Identifier) && !self.at(TokenKind::Keyword(Keyword::Shared)) {
                return Err(self.expected("a layout qualifier"));
            }
            let word = self.word();
            let key = self.checker.layout_key(word)?;
            self.advance();
            let value = if key.group() == LayoutGroup::Number { self.layout_value()? } else { 0 };
            self.checker.add_layout_key(layout, key, value, word.span)?;
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::CloseParenthesis);
            }
        }
    }

    /// The `= value` after a layout qualifier.
    fn layout_value(&mut self) -> Result<u32> {
        self.expect(TokenKind::Assign(None))?;
        if self.at(TokenKind::Number) {
            let (ty, value) = self.number_value()?;
            if self.at(TokenKind::Comma) || self.at(TokenKind::CloseParenthesis) {
                return layout_integer(value.integer(), self.previous);
            }
            self.primary = Some(self.checker.constant(ty, value, self.previous));
        }
        let value = self.constant_expression()?;
        self.checker.layout_expression(value)
    }
}
