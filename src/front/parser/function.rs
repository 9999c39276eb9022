//! Functions: prototypes and definitions.

use super::overloads::parameter_types;
use super::qualifier::Written;
use super::scope::Symbol;
use super::specifier::Specified;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Feature, Limit};
use crate::front::token::TokenKind;
use crate::tree::{
    Direction, Function, FunctionId, Holds, Keyword, LayoutKey, Name, Op, Qualifiers, Storage,
    Subroutine, Type, Variable, VariableId,
};

impl Parser<'_> {
    /// A prototype or a definition, from its `(` on.
    pub(super) fn function(
        &mut self,
        written: &Written,
        specified: &Specified,
        name: Name,
        span: Span,
    ) -> Result<()> {
        let first_variable = self.shader.variable_ids().len();
        let function = match self.signature(written, specified, name, span) {
            Ok(function) => function,
            Err(error) => {
                // This hides the other overloads too, since a call may mean the rejected one.
                self.buffers.scopes.bind(name, Symbol::Poisoned, span);
                return self.reject_function(error, first_variable);
            }
        };
        if function.subroutine == Subroutine::Type {
            let ty = Type::subroutine(self.shader.add_function(function));
            self.declare(name, Symbol::Type(ty), span);
            return self.expect(TokenKind::Semicolon);
        }
        let is_definition = self.at(TokenKind::OpenBrace);
        if !self.buffers.scopes.is_global() {
            if is_definition {
                return Err(self.nested_definition(span));
            }
            self.tolerate(Feature::LocalPrototypes, span)?;
        }
        let id = match self.declare_function(function, is_definition) {
            Ok(id) => id,
            Err(error) => {
                self.buffers.scopes.poison(name);
                return self.reject_function(error, first_variable);
            }
        };
        if is_definition {
            self.scoped(|this| this.definition(id, specified.span))
        } else {
            self.expect(TokenKind::Semicolon)
        }
    }

    /// The usual cause is a forgotten `}`, after which every later definition would be an error
    /// too.
    #[cold]
    fn nested_definition(&mut self, span: Span) -> Diagnostic {
        let error = Diagnostic::error(span, "a function cannot be defined inside another");
        let error = error.with_note("a `}` may be missing before this");
        self.preprocessor.log.stop(error.clone());
        error
    }

    fn signature(
        &mut self,
        written: &Written,
        specified: &Specified,
        name: Name,
        span: Span,
    ) -> Result<Function> {
        let result = specified.ty;
        let is_indexed_choice = written.subroutine.is_some()
            && written.layout.iter().all(|(key, _)| key == LayoutKey::Index);
        let allowed = Qualifiers::PRECISE | Qualifiers::NONUNIFORM;
        let is_plain = written.storage.is_none()
            && allowed.contains(written.flags)
            && (!written.has_layout || is_indexed_choice);
        forbid(!is_plain, written.span, "a return type takes only a precision")?;
        if !result.is_numeric() {
            let holds = self.shader.types.holds(result);
            forbid(
                holds.contains(Holds::UNSIZED),
                specified.span,
                "a returned array needs a size",
            )?;
            forbid(
                holds.contains(Holds::OPAQUE),
                specified.span,
                "a function cannot return a sampler, image or atomic counter",
            )?;
            self.check_value_type(result, specified.span)?;
        }
        let precision = self.precision(written, specified)?;
        let subroutine = match &written.subroutine {
            None => Subroutine::No,
            Some(types) if types.is_empty() => Subroutine::Type,
            Some(types) => Subroutine::Choice(types.clone(), written.layout.get(LayoutKey::Index)),
        };
        let parameters = self.parameters()?;
        if self.preprocessor.options.harden {
            self.shader.limits.check(
                parameters.len(),
                Limit::MaxParameters,
                span,
                "this function has too many parameters",
            )?;
        }
        let function = Function::internal(name, result, precision, parameters);
        let function = Function {
            namespace: self.namespace(),
            qualifiers: written.flags,
            subroutine,
            span,
            ..function
        };
        forbid(
            function.is_main() && (result != Type::VOID || !function.parameters.is_empty()),
            span,
            "`main` takes no parameters and returns `void`",
        )?;
        for &prototype in written.subroutine.iter().flatten() {
            let fits = function
                .parameters
                .iter()
                .map(|&it| self.shader[it].ty)
                .eq(parameter_types(self.shader, prototype));
            forbid(!fits, span, "the parameters are not those of the subroutine type")?;
            self.check_same_signature(&function, prototype)?;
        }
        Ok(function)
    }

    fn parameters(&mut self) -> Result<Vec<VariableId>> {
        self.expect(TokenKind::OpenParenthesis)?;
        let mut parameters = Vec::new();
        if self.at_void_list() {
            self.advance();
        } else if !self.at(TokenKind::CloseParenthesis) {
            while parameters.is_empty() || self.accept(TokenKind::Comma) {
                parameters.push(self.parameter()?);
            }
        }
        self.expect(TokenKind::CloseParenthesis)?;
        Ok(parameters)
    }

    fn parameter(&mut self) -> Result<VariableId> {
        let written = self.qualifiers()?;
        let specified = self.specified()?;
        let (name, span) = if self.at(TokenKind::Identifier) {
            self.identifier()?
        } else {
            (Name::EMPTY, specified.span)
        };
        self.named_parameter(&written, &specified, name, span)
            .inspect_err(|_| self.buffers.scopes.poison(name))
    }

    /// A parameter, from after its name on.
    #[inline]
    fn named_parameter(
        &mut self,
        written: &Written,
        specified: &Specified,
        name: Name,
        span: Span,
    ) -> Result<VariableId> {
        let ty = if name == Name::EMPTY && self.at_least(300, 120) {
            specified.ty
        } else {
            self.dimensions(specified.ty)?
        };
        let direction = match written.storage {
            None | Some(Keyword::In) => Direction::In,
            Some(Keyword::Out) => Direction::Out,
            Some(Keyword::Inout) => Direction::InOut,
            Some(other) => {
                return Err(self.name_error(
                    other.name(),
                    written.span,
                    "does not apply to a parameter",
                ));
            }
        };
        let storage = Storage::Parameter(direction);
        if written.span != Span::NONE {
            forbid(
                written.has_layout || written.subroutine.is_some(),
                written.span,
                "a parameter takes no layout",
            )?;
            forbid(
                direction != Direction::In && written.flags.contains(Qualifiers::CONST),
                written.span,
                "an `out` parameter cannot be `const`",
            )?;
            self.check_qualifiers(
                written.flags,
                storage,
                self.shader.types.innermost(ty),
                written.span,
            )?;
        }
        if !ty.is_numeric() {
            let holds = self.shader.types.holds(ty);
            forbid(ty == Type::VOID, span, "a parameter cannot be `void`")?;
            forbid(
                specified.defines_struct,
                specified.span,
                "a struct cannot be defined in a parameter list",
            )?;
            forbid(holds.contains(Holds::UNSIZED), span, "an array parameter needs a size")?;
            forbid(
                holds.contains(Holds::OPAQUE) && direction != Direction::In,
                span,
                "a sampler, image or atomic counter cannot be `out`",
            )?;
        }
        let parameter = Variable::internal(name, ty, self.precision(written, specified)?, storage);
        Ok(self.shader.add_variable(Variable {
            namespace: self.namespace(),
            qualifiers: written.flags,
            span,
            ..parameter
        }))
    }

    fn check_same_signature(&self, function: &Function, earlier: FunctionId) -> Result<()> {
        let old = &self.shader[earlier];
        let is_es = self.is_es() && !self.dialect().is_webgl() && self.preprocessor.is_strict();
        let traits = |&parameter: &VariableId| {
            let parameter = &self.shader[parameter];
            (parameter.storage, parameter.qualifiers, is_es.then_some(parameter.precision))
        };
        let predicate = if old.result != function.result
            || is_es && old.precision != function.precision
        {
            "is declared again with another return type"
        } else if !old.parameters.iter().map(traits).eq(function.parameters.iter().map(traits)) {
            "is declared again with other qualifiers on its parameters"
        } else {
            return Ok(());
        };
        Err(self
            .name_error(function.name, function.span, predicate)
            .with_label(old.span, "first declared here"))
    }

    /// Lets a snippet call `function`, which is newer than those before it, by its name.
    pub(super) fn reveal_function(&mut self, function: FunctionId) {
        let name = self.shader[function].name;
        self.buffers.overloads.add(self.shader, function);
        self.buffers.scopes.bind(name, Symbol::Function, Span::NONE);
    }

    fn declare_function(&mut self, function: Function, is_definition: bool) -> Result<FunctionId> {
        let name = function.name;
        let span = function.span;
        let types = function.parameters.iter().map(|&parameter| self.shader[parameter].ty);
        let same = self.buffers.overloads.find(self.shader, name, types.clone());
        let mut builtins = name
            .word()
            .into_iter()
            .flat_map(|word| word.overloads())
            .filter(|it| self.dialect().allows(it.availability()));
        // ESSL 1.00 lets a built-in be overloaded but not redefined, and later versions allow
        // neither.
        if self.is_es()
            && builtins.any(|overload| self.at_least(300, 0) || overload.takes(types.clone()))
        {
            self.preprocessor.forgive(self.name_error(
                name,
                span,
                "is a built-in function, and cannot be declared",
            ))?;
        }
        match self.buffers.scopes.find_here(name) {
            Some((Symbol::Function, _)) | None => {}
            Some((Symbol::Variable(_), _)) if self.keeps_functions_apart() => {}
            Some((_, earlier)) => return Err(self.redefinition(name, span, earlier)),
        }
        self.check_name(name, span)?;
        if !is_definition {
            function
                .parameters
                .iter()
                .try_for_each(|&it| self.check_name(self.shader[it].name, self.shader[it].span))?;
        }
        let Some(id) = same else {
            let id = self.shader.add_function(function);
            self.buffers.overloads.add(self.shader, id);
            self.buffers.scopes.bind(name, Symbol::Function, span);
            if !is_definition {
                self.buffers.overloads.note_prototype(id);
            }
            return Ok(id);
        };
        self.check_same_signature(&function, id)?;
        self.buffers.scopes.bind(name, Symbol::Function, span);
        if is_definition {
            if self.shader[id].definition.is_some() {
                return Err(self
                    .name_error(name, span, "is already defined")
                    .with_label(self.shader[id].span, "first here"));
            }
            self.shader[id] = function;
        } else if self.buffers.overloads.note_prototype(id) && !self.at_least(300, 0) {
            self.preprocessor.forgive(self.name_error(
                name,
                span,
                "has two prototypes, which ESSL 1.00 does not allow",
            ))?;
        }
        Ok(id)
    }

    fn definition(&mut self, id: FunctionId, start: Span) -> Result<()> {
        for index in 0..self.shader[id].parameters.len() {
            let parameter = self.shader[id].parameters[index];
            let Variable { name, span, .. } = self.shader[parameter];
            if name != Name::EMPTY {
                self.declare(name, Symbol::Variable(parameter), span);
            }
        }
        (self.function, self.jumps.has_returned) = (Some(id), false);
        let errors = self.preprocessor.log.errors;
        // Only in ESSL 1.00 outside WebGL may a local hide a parameter.
        let has_own_scope = !self.at_least(300, 0) && !self.dialect().is_webgl();
        let body = if has_own_scope { self.scoped(Self::block) } else { self.block() };
        self.function = None;
        self.push_statement(Op::Function(id), start, &[body?]);
        self.shader[id].definition = self.buffers.stack.last().copied();
        let Function { name, result, span, .. } = self.shader[id];
        if result != Type::VOID
            && !self.jumps.has_returned
            && errors == self.preprocessor.log.errors
        {
            let fault: Diagnostic = self.name_error(name, span, "never returns a value");
            let checked = self.preprocessor.forgive(fault);
            self.report_failure(checked);
        }
        Ok(())
    }
}
