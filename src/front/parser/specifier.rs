//! Type specifiers: keywords, structs, array dimensions, and the precision that goes with a type.

use hashbrown::HashMap;

use super::qualifier::Written;
use super::scope::Symbol;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Feature, Limit};
use crate::front::log::already_reported;
use crate::front::token::TokenKind;
use crate::tree::{
    Field, Holds, Keyword, Length, Meaning, Name, Precision, Qualifiers, Struct, StructKind, Type,
    typing,
};

/// A type as it stands before a declared name.
#[derive(Clone, Copy)]
pub(super) struct Specified {
    pub ty: Type,
    pub span: Span,
    /// The precision that a snippet's hole brings.
    pub precision: Precision,
    pub defines_struct: bool,
}

impl Parser<'_> {
    /// The type that the current token, a [`TokenKind::Type`], spells.
    #[inline]
    pub(super) fn type_keyword(&self) -> Type {
        match self.token.name().word().map(|word| word.meaning()) {
            Some(Meaning::Type(ty)) => ty,
            _ => Type::VOID,
        }
    }

    /// Makes one token, `uint`, of the current token `unsigned` and the `int` after it.
    #[cold]
    pub(super) fn unsigned_int(&mut self) -> TokenKind {
        let next = self.peek();
        if next.kind == TokenKind::Identifier && Some(next.name()) == Type::INT.keyword() {
            self.preprocessor.next(self.shader);
            self.token.span = self.token.span.to(next.span);
        } else {
            self.report(Diagnostic::error(self.token.span, "`unsigned` must be followed by `int`"));
        }
        self.token.value = Type::UINT.keyword().unwrap_or(Name::EMPTY).0;
        TokenKind::Type
    }

    /// A type that defines no struct.
    #[inline]
    pub(super) fn type_specifier(&mut self) -> Result<Type> {
        let specified = self.specified()?;
        forbid(specified.defines_struct, specified.span, "a struct cannot be defined here")?;
        Ok(specified.ty)
    }

    #[inline]
    pub(super) fn specified(&mut self) -> Result<Specified> {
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
            // ESSL 1.00 as browsers read it has this form for parameters and members.
            if !self.is_es() {
                self.require(Feature::ArrayValues, self.token.span)?;
            }
            ty = self.dimensions(ty)?;
        }
        Ok(Specified { ty, span: self.since(start), precision, defines_struct })
    }

    fn user_type(&mut self) -> Result<(Type, Precision)> {
        let name = self.token.name();
        let span = self.token.span;
        let ty = match self.token.kind {
            TokenKind::Keyword(Keyword::Struct) => {
                return Ok((self.nested(Self::struct_specifier)?, Precision::None));
            }
            TokenKind::Hole if self.is_snippet() => return self.hole_type(),
            TokenKind::Identifier => match self.buffers.scopes.find(name) {
                Some(Symbol::Type(ty)) => Ok(ty),
                Some(Symbol::Poisoned) => Err(already_reported()),
                Some(_) => Err(self.name_error(name, span, "is not a type")),
                None => self
                    .shader
                    .builtin_struct(name)
                    .ok_or_else(|| self.undeclared(name, span, "is not a type")),
            },
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        if ty.is_err() && self.at(TokenKind::Identifier) {
            self.buffers.scopes.poison(self.token.name());
        }
        Ok((ty?, Precision::None))
    }

    /// `element` inside any `[size]`s that follow.
    #[inline]
    pub(super) fn dimensions(&mut self, element: Type) -> Result<Type> {
        if self.at(TokenKind::OpenBracket) { self.read_dimensions(element) } else { Ok(element) }
    }

    fn read_dimensions(&mut self, element: Type) -> Result<Type> {
        let start = self.token.span;
        self.advance();
        let length =
            if self.at(TokenKind::CloseBracket) { Length::Unsized } else { self.array_length()? };
        self.expect(TokenKind::CloseBracket)?;
        let element = self.nested(|this| this.dimensions(element))?;
        let span = self.since(start);
        forbid(element == Type::VOID, span, "there are no arrays of `void`")?;
        if element.is_array() {
            self.require(Feature::ArraysOfArrays, span)?;
            let count = self.shader.types.dimensions(element).count() + 1;
            self.shader.limits.check(
                count,
                Limit::MaxArrayDimensions,
                span,
                "this array has too many dimensions",
            )?;
        }
        self.sizes.has_unsized |= length == Length::Unsized;
        Ok(self.shader.types.array(element, length))
    }

    fn array_length(&mut self) -> Result<Length> {
        let node = self.outermost(|this| this.nested(Self::conditional))?;
        let ty = self.shader.ty(node);
        let span = self.shader.span(node);
        let value = self
            .known_value(node)
            .filter(|_| typing::is_integer_scalar(ty))
            .and_then(|id| self.shader.values(id, ty)[0].integer());
        let value = value
            .ok_or_else(|| Diagnostic::error(span, "an array's size must be a constant integer"))?;
        forbid(
            !(1..=i32::MAX.into()).contains(&value),
            span,
            "an array's size must be greater than zero, and fit an `int`",
        )?;
        if self.shader.constant(node).is_some() {
            return Ok(Length::Fixed(value as u32));
        }
        // One constant gives one type, however often it is named.
        let first = self
            .shader
            .symbol(node)
            .map_or(node, |variable| *self.sizes.specialized.entry(variable).or_insert(node));
        Ok(Length::Specialized(first, value as u32))
    }

    /// The precision of something that is declared with `written` and `specified`.
    #[inline]
    pub(super) fn precision(
        &mut self,
        written: &Written,
        specified: &Specified,
    ) -> Result<Precision> {
        let ty = self.shader.types.innermost(specified.ty);
        if !ty.takes_precision() {
            let is_sized = ty.scalar().is_some_and(|scalar| scalar.bits() != 32);
            if written.precision != Precision::None && !is_sized && !self.is_snippet() {
                return Err(Diagnostic::error(
                    written.span,
                    format!("{} takes no precision", self.quoted_type(ty)),
                ));
            }
            return Ok(Precision::None);
        }
        let is_es = self.shader.dialect.version.is_es();
        match written
            .precision
            .or(specified.precision)
            .or(self.buffers.scopes.default_precision(ty, is_es))
        {
            Precision::None if is_es => self.missing_precision(ty, specified.span),
            precision => {
                forbid(
                    ty == Type::ATOMIC_UINT && is_es && precision != Precision::High,
                    written.span,
                    "an atomic counter is always `highp`",
                )?;
                Ok(precision)
            }
        }
    }

    #[cold]
    fn missing_precision(&mut self, ty: Type, span: Span) -> Result<Precision> {
        if !self.is_snippet() {
            let base = if ty.is_numeric() { ty.resized(1) } else { ty };
            let error = Diagnostic::error(
                span,
                format!("{} has no default precision here", self.quoted_type(base)),
            );
            let advice =
                format!("write `precision highp {};` at the top", self.shader.type_name(base));
            let fault = self.preprocessor.forgive(error.with_note(advice));
            self.report_failure(fault);
            self.buffers.scopes.assume_default_precision(base, Precision::High);
        }
        Ok(Precision::High)
    }

    /// `precision highp float;`, from its second word on.
    pub(super) fn precision_statement(&mut self) -> Result<()> {
        let written = self.qualifiers()?;
        if written.precision == Precision::None || !written.has_only(Qualifiers::empty()) {
            return Err(self.expected("`lowp`, `mediump` or `highp`"));
        }
        let specified = self.specified()?;
        let ty = specified.ty;
        if !matches!(ty, Type::FLOAT | Type::INT) && !ty.is_opaque() {
            return Err(Diagnostic::error(
                specified.span,
                format!("{} cannot have a default precision", self.quoted_type(ty)),
            ));
        }
        self.precision(&written, &specified)?;
        self.buffers.scopes.set_default_precision(ty, written.precision);
        self.expect(TokenKind::Semicolon)
    }

    fn struct_specifier(&mut self) -> Result<Type> {
        self.advance();
        let (name, span) = if self.at(TokenKind::OpenBrace) {
            (Name::EMPTY, self.previous)
        } else {
            self.identifier()?
        };
        let fields = self.members(|this, written, specified, field| {
            forbid(
                !written.has_only(Qualifiers::empty()),
                written.span,
                "a struct's member takes only a precision",
            )?;
            if specified.defines_struct {
                this.tolerate(Feature::EmbeddedStructs, specified.span)?;
            }
            forbid(
                this.shader.types.holds(field.ty).contains(Holds::UNSIZED),
                field.span,
                "a struct's member needs a size",
            )?;
            forbid(
                this.shader.types.innermost(field.ty) == Type::ATOMIC_UINT,
                field.span,
                "a struct cannot hold an atomic counter",
            )
        });
        let fields = fields.inspect_err(|_| self.buffers.scopes.poison(name))?;
        let kind =
            if self.buffers.scopes.is_global() { StructKind::Global } else { StructKind::Local };
        let ty = Type::of_struct(self.shader.types.add_struct(Struct {
            name,
            namespace: self.namespace(),
            kind,
            fields,
            span,
        }));
        if name != Name::EMPTY {
            self.declare(name, Symbol::Type(ty), span);
        }
        let checked = self.shader.limits.check(
            self.shader.types.nesting(ty) as usize,
            Limit::MaxStructNesting,
            span,
            "structs nest too deeply",
        );
        self.report_failure(checked);
        Ok(ty)
    }

    /// The `{ ... }` of a struct or block. `check` sees each member with what stood before it.
    pub(super) fn members(
        &mut self,
        check: impl Fn(&mut Self, &Written, &Specified, &Field) -> Result<()>,
    ) -> Result<Vec<Field>> {
        let start = self.token.span;
        let errors = self.preprocessor.log.errors;
        self.expect(TokenKind::OpenBrace)?;
        let mut fields = Vec::new();
        let mut names = HashMap::new();
        let mut read_line = |this: &mut Self| {
            let written = this.qualifiers()?;
            let specified = this.specified()?;
            let precision = this.precision(&written, &specified)?;
            loop {
                let (name, span) = this.identifier()?;
                let ty = this
                    .dimensions(specified.ty)
                    .inspect_err(|_| this.buffers.scopes.poison(name))?;
                forbid(ty == Type::VOID, span, "a member cannot be `void`")?;
                let field = Field {
                    qualifiers: written.flags,
                    layout: written.layout.clone(),
                    span,
                    ..Field::new(name, ty, precision)
                };
                let checked = match names.insert(name, span) {
                    Some(earlier) => Err(this.redefinition(name, span, earlier)),
                    None if this.defaults.in_builtin_block => {
                        check(this, &written, &specified, &field)
                    }
                    None => this
                        .check_name(name, span)
                        .and_then(|()| check(this, &written, &specified, &field)),
                };
                this.report_failure(checked);
                fields.push(field);
                if !this.accept(TokenKind::Comma) {
                    return this.expect(TokenKind::Semicolon);
                }
            }
        };
        while !self.at(TokenKind::CloseBrace) && !self.at(TokenKind::End) {
            read_line(self).unwrap_or_else(|error| self.recover(error));
        }
        self.close_brace(start)?;
        if fields.is_empty() {
            let is_reported = self.preprocessor.log.errors > errors;
            return Err(if is_reported {
                already_reported()
            } else {
                Diagnostic::error(self.since(start), "there must be at least one member")
            });
        }
        self.shader.limits.check(
            fields.len(),
            Limit::MaxStructFields,
            start,
            "there are too many members",
        )?;
        let depth = fields
            .iter()
            .map(|field| self.shader.types.depth(field.ty) as usize)
            .max()
            .unwrap_or(0);
        let checked = self.shader.limits.check(
            depth + 1,
            Limit::MaxTypeNesting,
            start,
            "structs and arrays nest too deeply",
        );
        checked.inspect_err(|error| self.preprocessor.log.stop(error.clone()))?;
        Ok(fields)
    }
}
