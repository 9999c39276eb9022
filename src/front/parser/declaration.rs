//! Declarations of variables and blocks, and initialisers.

use super::Parser;
use super::template::template_of;
use crate::diagnostic::Result;
use crate::dialect::Feature;
use crate::front::check::{Aggregate, Identifier, Symbol, TypeSpecifier, WrittenQualifiers};
use crate::front::log::error;
use crate::front::token::TokenKind;
use crate::tree::{
    Keyword, LayoutKey, Name, NodeId, Precision, Qualifiers, Storage, Type, Variable,
};

impl Parser<'_> {
    /// Whether a declaration, or else a constructor, starts here.
    #[inline]
    pub(super) fn at_declaration(&mut self) -> bool {
        match self.token.kind {
            // In a snippet, `texture2D(` is a call.
            TokenKind::Type => {
                !(self.checker.is_snippet() && self.next_is(TokenKind::OpenParenthesis))
            }
            TokenKind::Keyword(Keyword::Struct | Keyword::Precision | Keyword::Spirvtype) => true,
            TokenKind::Keyword(keyword) if template_of(keyword).is_some() => true,
            TokenKind::Keyword(Keyword::NonuniformEXT) => !self.next_is(TokenKind::OpenParenthesis),
            TokenKind::Identifier => match self.checker.scopes.find(self.token.name()) {
                Some(Symbol::Type(_)) => true,
                Some(Symbol::Poisoned) | None => self.next_is(TokenKind::Identifier),
                Some(_) => false,
            },
            TokenKind::Hole => self.type_in_hole().is_some(),
            _ => self.at_qualifier(),
        }
    }

    /// Reads a declaration. If it turns out to be a constructor, leaves that in `primary`.
    pub(super) fn declaration(&mut self) -> Result<()> {
        if self.accept_keyword(Keyword::Precision) {
            return self.precision_statement();
        }
        let written = self.qualifiers()?;
        if !written.is_empty() && self.accept_typeless_declaration(&written)? {
            return Ok(());
        }
        let specifier = match self.type_specifier() {
            Ok(specifier) => specifier,
            Err(error) => return self.reject_declaration(error),
        };
        if self.accept_constructor(&written, &specifier)? {
            return Ok(());
        }
        if specifier.ty.is_array() {
            self.checker.require(Feature::ArrayValues, specifier.span)?;
        }
        if self.accept(TokenKind::Semicolon) {
            self.checker.empty_declaration(&written, &specifier);
            return Ok(());
        }
        if specifier.defines_struct
            && matches!(self.token.kind, TokenKind::Type | TokenKind::Keyword(_))
        {
            return self.missing_punctuation(TokenKind::Semicolon);
        }
        // The grammar lets the first declarator be empty: `int, a;`.
        let is_first = !self.accept(TokenKind::Comma);
        let name = self.identifier()?;
        if is_first && self.at(TokenKind::OpenParenthesis) {
            return if self.checker.context.options.skips_uncalled && self.checker.scopes.is_global()
            {
                self.skippable_function(&written, &specifier, name)
            } else {
                self.function(&written, &specifier, name)
            };
        }
        self.declarators(&written, &specifier, name)
    }

    /// Reads a constructor into `primary`, if that is what `specifier` starts.
    #[inline]
    fn accept_constructor(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
    ) -> Result<bool> {
        let is_constructor = self.at(TokenKind::OpenParenthesis)
            && written.is_empty()
            && !specifier.defines_struct
            && !self.checker.scopes.is_global();
        if is_constructor {
            self.primary = Some(self.constructor(specifier.ty, specifier.span)?);
        }
        Ok(is_constructor)
    }

    /// `precision highp float;`, from its second word on.
    fn precision_statement(&mut self) -> Result<()> {
        let written = self.qualifiers()?;
        if written.precision == Precision::None || !written.has_only(Qualifiers::empty()) {
            return Err(self.expected("`lowp`, `mediump` or `highp`"));
        }
        let specifier = self.type_specifier()?;
        self.checker.set_default_precision(&written, &specifier)?;
        self.expect(TokenKind::Semicolon)
    }

    /// Reads what follows qualifiers, if that is no type: `;`, a block, or names to qualify.
    fn accept_typeless_declaration(&mut self, written: &WrittenQualifiers) -> Result<bool> {
        if self.accept(TokenKind::Semicolon) {
            let checked = self.checker.default_layout(written);
            self.checker.report_failure(checked);
            return Ok(true);
        }
        if !self.at(TokenKind::Identifier) {
            return Ok(false);
        }
        let next = self.peek().kind;
        let is_type = matches!(self.checker.scopes.find(self.token.name()), Some(Symbol::Type(_)));
        if next == TokenKind::OpenBrace || written.layout.has(LayoutKey::BufferReference) {
            self.interface_block(written)?;
        } else if matches!(next, TokenKind::Semicolon | TokenKind::Comma) && !is_type {
            self.requalified_names(written)?;
        } else {
            return Ok(false);
        }
        self.expect(TokenKind::Semicolon)?;
        Ok(true)
    }

    /// The names in `invariant a, b;` or `precise a;`.
    fn requalified_names(&mut self, written: &WrittenQualifiers) -> Result<()> {
        loop {
            let name = self.identifier()?;
            self.checker.requalify(written, name)?;
            if !self.accept(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    /// A block, from its name up to its `;`.
    fn interface_block(&mut self, written: &WrittenQualifiers) -> Result<()> {
        let name = self.identifier()?;
        let mut block = self.checker.start_block(written, name)?;
        let referent = block.is_referent().then(|| self.checker.declare_referent(&block));
        if referent.is_some() && !self.at(TokenKind::OpenBrace) {
            return Ok(());
        }
        let fields = self.members(Aggregate::Block(&block))?;
        if let Some(referent) = referent {
            self.checker.define_referent(&block, referent, fields.clone());
            if !self.at(TokenKind::Identifier) {
                return Ok(());
            }
            block.make_instance();
        }
        let id = self.checker.add_block_type(&block, fields);
        let instance = self.optional_identifier(name.span);
        let mut ty = Type::of_struct(id);
        if instance.name != Name::EMPTY {
            ty = self.dimensions(ty)?;
        }
        self.checker.declare_block(block, id, instance, ty, self.since(name.span))
    }

    /// The variables of a declaration and its `;`, from after the first `name` on.
    #[inline]
    fn declarators(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
        mut name: Identifier,
    ) -> Result<()> {
        let level = self.open_parentheses;
        loop {
            if let Err(error) = self.declarator(written, specifier, name) {
                self.checker.report(error);
                self.checker.scopes.poison(name.name);
                self.skip_declarator(level);
            }
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
            name = self.identifier()?;
        }
    }

    fn declarator(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
        name: Identifier,
    ) -> Result<()> {
        let ty = self.dimensions(specifier.ty)?;
        let mut variable = self.checker.new_variable(written, specifier, name, ty)?;
        if let Some(old) = self.checker.redeclare(written, &variable)? {
            let takes_value = variable.storage == Storage::Local
                || variable.qualifiers.contains(Qualifiers::CONST);
            if takes_value && self.accept(TokenKind::Assign(None)) {
                let value = self.initializer_of(&mut variable)?;
                self.checker.initialize_redeclared(old, &variable, value)?;
            }
            return Ok(());
        }
        let mut value = None;
        if self.accept(TokenKind::Assign(None)) {
            match self.initializer_of(&mut variable) {
                Ok(initializer) => value = Some(initializer),
                Err(error) => return Err(self.checker.reject_variable(variable, error)),
            }
        }
        self.checker.declare_variable(written, variable, value, self.since(specifier.span))
    }

    /// `bool b = value` as a loop's test. `None` if a constructor stands there instead.
    #[cold]
    pub(super) fn condition_declaration(&mut self) -> Result<Option<NodeId>> {
        let written = self.qualifiers()?;
        let specifier = self.type_specifier()?;
        if self.accept_constructor(&written, &specifier)? {
            return Ok(None);
        }
        let name = self.identifier()?;
        let ty = self.dimensions(specifier.ty)?;
        let mut variable = self.checker.new_variable(&written, &specifier, name, ty)?;
        self.expect(TokenKind::Assign(None))?;
        let value = self.initializer_of(&mut variable);
        let value = value.inspect_err(|_| self.checker.scopes.poison(name.name))?;
        self.checker.declare_condition(&written, variable, value, self.since(name.span)).map(Some)
    }

    fn initializer_of(&mut self, variable: &mut Variable) -> Result<NodeId> {
        let value = self.outermost(|this| this.initializer(variable.ty))?;
        self.checker.initialize(variable, value)
    }

    /// An expression, or a list in braces for a value of `ty`.
    fn initializer(&mut self, ty: Type) -> Result<NodeId> {
        if self.at(TokenKind::OpenBrace) {
            self.nested(|this| this.initializer_list(ty))
        } else {
            self.assignment()
        }
    }

    fn initializer_list(&mut self, ty: Type) -> Result<NodeId> {
        let start = self.token.span;
        let mark = self.checker.mark();
        if self.next_is(TokenKind::CloseBrace) {
            self.advance();
            self.advance();
            return self.checker.null_initializer(ty, self.since(start));
        }
        self.checker.require(Feature::InitializerLists, start)?;
        self.advance();
        if let Err(error) = self.list_items(ty, mark) {
            self.skip_to(&[TokenKind::Semicolon]);
            self.accept(TokenKind::CloseBrace);
            return Err(error);
        }
        self.close_brace(start)?;
        let span = self.since(start);
        self.checker.check_list_length(ty, span, mark)?;
        let value = self.checker.construct(ty, span, mark);
        Ok(self.or_invalid_call(value, mark))
    }

    fn list_items(&mut self, ty: Type, mark: usize) -> Result<()> {
        loop {
            let wanted = self.checker.next_item_type(ty, self.token.span, mark)?;
            if self.at(TokenKind::OpenBrace) && self.next_is(TokenKind::CloseBrace) {
                let fault = error(self.token.span, "`{}` can only be a whole initialiser");
                self.checker.context.forgive(fault)?;
            }
            let item = self.initializer(wanted)?;
            let converted = self.checker.list_item(item, wanted);
            let converted = self.or_invalid(converted, [item]);
            self.checker.push(converted);
            if !self.accept(TokenKind::Comma) || self.at(TokenKind::CloseBrace) {
                return Ok(());
            }
        }
    }
}
