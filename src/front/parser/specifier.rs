//! Type specifiers: keywords, structs and their members, and array dimensions.

use super::Parser;
use super::template::template_of;
use crate::diagnostic::Result;
use crate::front::check::{Aggregate, Identifier, Members, TypeSpecifier};
use crate::front::token::TokenKind;
use crate::tree::{Field, IntrinsicKind, Keyword, Length, Precision, Type};

impl Parser<'_> {
    #[inline]
    pub(super) fn type_specifier(&mut self) -> Result<TypeSpecifier> {
        let start = self.token.span;
        let defines_struct = self.at(TokenKind::Keyword(Keyword::Struct));
        let (mut ty, precision) = if self.at(TokenKind::Type) {
            let ty = self.type_keyword();
            self.advance();
            (ty, Precision::None)
        } else {
            self.user_type()?
        };
        if self.at(TokenKind::OpenBracket) {
            self.checker.check_array_specifier(self.token.span)?;
            ty = self.read_dimensions(ty)?;
        }
        Ok(TypeSpecifier { ty, span: self.since(start), precision, defines_struct })
    }

    /// A type that is no keyword, and the precision that it brings if it is in a hole.
    fn user_type(&mut self) -> Result<(Type, Precision)> {
        match self.token.kind {
            TokenKind::Keyword(Keyword::Struct) => {
                Ok((self.nested(Self::struct_specifier)?, Precision::None))
            }
            TokenKind::Keyword(Keyword::Spirvtype) => {
                self.advance();
                let definition = self.intrinsic(IntrinsicKind::Type)?;
                Ok((self.checker.shader.add_intrinsic_type(definition), Precision::None))
            }
            TokenKind::Keyword(keyword) => {
                let template = template_of(keyword).ok_or_else(|| self.expected("a type"))?;
                Ok((self.template_type(template)?, Precision::None))
            }
            TokenKind::Identifier => {
                let ty = self.checker.named_type(self.word());
                self.advance();
                if ty.is_err() {
                    self.poison_identifier();
                }
                Ok((ty?, Precision::None))
            }
            TokenKind::Hole => {
                let typed = self.type_in_hole().ok_or_else(|| self.expected("a type"))?;
                self.advance();
                Ok(typed)
            }
            _ => Err(self.expected("a type")),
        }
    }

    /// `element` inside any `[size]`s that follow.
    #[inline]
    pub(super) fn dimensions(&mut self, element: Type) -> Result<Type> {
        if self.at(TokenKind::OpenBracket) { self.read_dimensions(element) } else { Ok(element) }
    }

    fn read_dimensions(&mut self, element: Type) -> Result<Type> {
        let start = self.token.span;
        self.advance();
        let mut length = Length::Unsized;
        if !self.at(TokenKind::CloseBracket) {
            let size = self.constant_expression()?;
            length = self.checker.array_length(size)?;
        }
        self.expect(TokenKind::CloseBracket)?;
        let element = self.nested(|this| this.dimensions(element))?;
        self.checker.array_type(element, length, self.since(start))
    }

    fn struct_specifier(&mut self) -> Result<Type> {
        self.advance();
        let name = if self.at(TokenKind::OpenBrace) {
            Identifier::empty(self.previous)
        } else {
            self.identifier()?
        };
        let fields = self.members(Aggregate::Struct);
        let fields = fields.inspect_err(|_| self.checker.scopes.poison(name.name))?;
        Ok(self.checker.declare_struct(name, fields))
    }

    /// The `{ ... }` of a struct or block.
    pub(super) fn members(&mut self, owner: Aggregate<'_>) -> Result<Vec<Field>> {
        let start = self.token.span;
        let mut members = self.checker.start_members(owner);
        self.expect(TokenKind::OpenBrace)?;
        while !self.at_end_of_braces() {
            if let Err(error) = self.member_declaration(&mut members) {
                self.recover(error);
            }
        }
        self.close_brace(start)?;
        self.checker.finish_members(members, start, self.since(start))
    }

    fn member_declaration(&mut self, members: &mut Members<'_>) -> Result<()> {
        let written = self.qualifiers()?;
        let specifier = self.type_specifier()?;
        let precision = self.checker.precision(&written, &specifier)?;
        loop {
            let name = self.identifier()?;
            let ty = self.dimensions(specifier.ty);
            let ty = ty.inspect_err(|_| self.checker.scopes.poison(name.name))?;
            let field = self.checker.new_member(&written, name, ty, precision)?;
            let is_last_array = ty.is_array()
                && self.at(TokenKind::Semicolon)
                && self.next_is(TokenKind::CloseBrace);
            self.checker.add_member(members, &written, &specifier, field, is_last_array);
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
        }
    }
}
