//! Prototypes and definitions of functions.

use super::Parser;
use crate::diagnostic::{Result, Span};
use crate::front::check::{Identifier, Symbol, TypeSpecifier, WrittenQualifiers};
use crate::front::token::TokenKind;
use crate::tree::{Function, FunctionId, Name, Subroutine, VariableId};

impl Parser<'_> {
    /// A prototype or a definition, from its `(` on.
    pub(super) fn function(
        &mut self,
        written: &WrittenQualifiers,
        result: &TypeSpecifier,
        name: Identifier,
    ) -> Result<()> {
        let before = self.checker.checkpoint();
        let function = match self.signature(written, result, name) {
            Ok(function) => function,
            Err(error) => {
                // This hides the other overloads too, since a call may mean the rejected one.
                self.checker.scopes.bind(name.name, Symbol::Poisoned, name.span);
                return self.reject_function(error, before);
            }
        };
        if function.subroutine == Subroutine::Type {
            self.checker.declare_subroutine_type(function);
            return self.expect(TokenKind::Semicolon);
        }
        if self.at(TokenKind::OpenBracket) {
            self.function_attributes()?;
        }
        let hints = std::mem::take(&mut self.function_hints);
        let is_definition = self.at(TokenKind::OpenBrace);
        self.checker.check_function_scope(is_definition, name.span)?;
        let declared = self.checker.declare_function(function, is_definition).and_then(|id| {
            self.checker.add_function_hints(id, hints);
            self.checker.declare_instruction(written, id, is_definition, name.span).map(|()| id)
        });
        match declared {
            Ok(id) if is_definition => self.scoped(|this| this.definition(id, result.span)),
            Ok(id) => {
                if let Some(outline) = &mut self.checker.outline {
                    outline.prototypes.push((id, name.span));
                }
                self.expect(TokenKind::Semicolon)
            }
            Err(error) => {
                self.checker.scopes.poison(name.name);
                self.reject_function(error, before)
            }
        }
    }

    /// A function whose errors count only if it is called.
    #[cold]
    pub(super) fn skippable_function(
        &mut self,
        written: &WrittenQualifiers,
        result: &TypeSpecifier,
        name: Identifier,
    ) -> Result<()> {
        let before = self.checker.context.log.mark();
        let mark = self.checker.mark();
        self.function(written, result, name)?;
        self.checker.hold_errors(name, before, mark);
        Ok(())
    }

    fn signature(
        &mut self,
        written: &WrittenQualifiers,
        result: &TypeSpecifier,
        name: Identifier,
    ) -> Result<Function> {
        let mut function = self.checker.new_function(written, result, name)?;
        self.expect(TokenKind::OpenParenthesis)?;
        if !self.at_empty_list() {
            while function.parameters.is_empty() || self.accept(TokenKind::Comma) {
                function.parameters.push(self.parameter()?);
            }
        }
        self.expect(TokenKind::CloseParenthesis)?;
        self.checker.check_signature(&function)?;
        Ok(function)
    }

    fn parameter(&mut self) -> Result<VariableId> {
        let written = self.qualifiers()?;
        let specifier = self.type_specifier()?;
        let name = self.optional_identifier(specifier.span);
        // Without a name, later versions have the dimensions only in the specifier.
        let is_complete = name.name == Name::EMPTY && self.checker.at_least(300, 120);
        let ty = if is_complete { Ok(specifier.ty) } else { self.dimensions(specifier.ty) };
        let parameter =
            ty.and_then(|ty| self.checker.new_parameter(&written, &specifier, name, ty));
        parameter.inspect_err(|_| self.checker.scopes.poison(name.name))
    }

    fn definition(&mut self, function: FunctionId, start: Span) -> Result<()> {
        let before = self.checker.enter_function(function);
        let body =
            if self.checker.body_has_own_scope() { self.scoped_block() } else { self.block() };
        self.checker.leave_function();
        self.checker.define_function(function, body?, self.since(start), before);
        Ok(())
    }
}
