//! Declarations, and the variables and initialisers among them.

use super::qualifier::Written;
use super::scope::Symbol;
use super::specifier::Specified;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::dialect::Feature;
use crate::front::token::TokenKind;
use crate::tree::{
    Holds, Keyword, Known, LayoutKey, Length, Name, NodeId, Op, Precision, Qualifiers, Scalar,
    Storage, Type, TypeKind, Value, Variable, VariableId, typing,
};

impl Parser<'_> {
    /// Whether a declaration, or else a constructor, starts here.
    #[inline]
    pub(super) fn at_declaration(&mut self) -> bool {
        match self.token.kind {
            TokenKind::Type => !self.is_snippet() || self.peek().kind != TokenKind::OpenParenthesis,
            TokenKind::Keyword(Keyword::Struct | Keyword::Precision) => true,
            TokenKind::Keyword(Keyword::NonuniformEXT) => {
                self.peek().kind != TokenKind::OpenParenthesis
            }
            TokenKind::Identifier => match self.buffers.scopes.find(self.token.name()) {
                Some(Symbol::Type(_)) => true,
                Some(Symbol::Poisoned) | None => self.peek().kind == TokenKind::Identifier,
                Some(_) => false,
            },
            TokenKind::Hole => self.at_type_hole(),
            _ => self.at_qualifier(),
        }
    }

    /// Reads a declaration. If it turns out to be a constructor, leaves that as the primary and
    /// returns `false`.
    pub(super) fn declaration(&mut self) -> Result<bool> {
        if self.accept_keyword(Keyword::Precision) {
            return self.precision_statement().map(|()| true);
        }
        let written = self.qualifiers()?;
        if written.span != Span::NONE
            && !self.at(TokenKind::Type)
            && self.typeless_declaration(&written)?
        {
            return Ok(true);
        }
        let specified = match self.specified() {
            Ok(specified) => specified,
            Err(error) => return self.reject_declaration(error).map(|()| true),
        };
        if self.at_constructor(&written, &specified) {
            self.primary = Some(self.constructor(specified.ty, specified.span)?);
            return Ok(false);
        }
        if specified.ty.is_array() {
            self.require(Feature::ArrayValues, specified.span)?;
        }
        if self.accept(TokenKind::Semicolon) {
            return self.empty_declaration(&written, &specified).map(|()| true);
        }
        if specified.defines_struct
            && matches!(self.token.kind, TokenKind::Type | TokenKind::Keyword(_))
        {
            return self.missing_punctuation(TokenKind::Semicolon).map(|()| true);
        }
        // The grammar lets the first declarator be empty: `int, a;`.
        let is_first = !self.accept(TokenKind::Comma);
        let (mut name, mut span) = self.identifier()?;
        if is_first && self.at(TokenKind::OpenParenthesis) {
            return self.function(&written, &specified, name, span).map(|()| true);
        }
        let level = self.open_parentheses;
        loop {
            if let Err(error) = self.declarator(&written, &specified, name, span) {
                self.report(error);
                self.buffers.scopes.poison(name);
                self.skip_declarator(level);
            }
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon).map(|()| true);
            }
            (name, span) = self.identifier()?;
        }
    }

    fn at_constructor(&self, written: &Written, specified: &Specified) -> bool {
        self.at(TokenKind::OpenParenthesis)
            && written.span == Span::NONE
            && !specified.defines_struct
            && !self.buffers.scopes.is_global()
    }

    /// Reads what follows qualifiers, if that is no type: `;`, a block, or names to qualify.
    fn typeless_declaration(&mut self, written: &Written) -> Result<bool> {
        if self.accept(TokenKind::Semicolon) {
            let checked = self.default_layout(written);
            self.report_failure(checked);
        } else if !self.at(TokenKind::Identifier) {
            return Ok(false);
        } else if self.peek().kind == TokenKind::OpenBrace
            || written.layout.has(LayoutKey::BufferReference)
        {
            self.interface_block(written)?;
        } else if matches!(self.peek().kind, TokenKind::Semicolon | TokenKind::Comma)
            && !matches!(self.buffers.scopes.find(self.token.name()), Some(Symbol::Type(_)))
        {
            self.requalify(written)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `struct S { ... };`, `int;`, or the defaults of atomic counters.
    fn empty_declaration(&mut self, written: &Written, specified: &Specified) -> Result<()> {
        let checked = self.storage_of(written).and_then(|storage| {
            let is_unsized = self.shader.types.holds(specified.ty).contains(Holds::UNSIZED);
            forbid(is_unsized && self.is_es(), specified.span, "this array needs a size")?;
            if written.precision != Precision::None || specified.ty.is_opaque() {
                self.precision(written, specified)?;
            }
            self.check_qualifiers(written.flags, storage, specified.ty, written.span)?;
            self.check_layout(written, storage, super::layout::Site::Variable(specified.ty))
        });
        self.report_failure(checked);
        if let (Some(binding), Some(offset)) =
            (written.layout.get(LayoutKey::Binding), written.layout.get(LayoutKey::Offset))
        {
            self.defaults.counter_offsets.insert(binding, offset);
        }
        Ok(())
    }

    /// A variable as `written` and `specified` describe it, with any dimensions after its name.
    #[inline]
    fn variable(
        &mut self,
        written: &Written,
        specified: &Specified,
        name: Name,
        span: Span,
    ) -> Result<Variable> {
        let ty = self.dimensions(specified.ty)?;
        let storage = self.storage_of(written)?;
        forbid(ty == Type::VOID, span, "a variable cannot be `void`")?;
        let precision = self.precision(written, specified)?;
        Ok(Variable {
            namespace: self.namespace(),
            qualifiers: written.flags,
            span,
            ..Variable::internal(name, ty, precision, storage)
        })
    }

    fn declarator(
        &mut self,
        written: &Written,
        specified: &Specified,
        name: Name,
        span: Span,
    ) -> Result<()> {
        let mut variable = self.variable(written, specified, name, span)?;
        if (variable.ty.is_array() || name.word().is_some())
            && self.redeclare(written, &variable)?
        {
            return self.initialize_redeclared(variable);
        }
        let value = match self.complete_variable(written, &mut variable) {
            Ok(value) => value,
            Err(error) => return Err(self.reject_variable(variable, error)),
        };
        let value = if matches!(variable.known, Known::Specialized(_)) {
            self.specialize(&mut variable)?.or(value)
        } else {
            value
        };
        let id = self.add_declared(variable);
        self.push_statement(Op::Declaration(id), specified.span, value.as_slice());
        if self.buffers.scopes.is_global() { self.size_per_vertex_array(id) } else { Ok(()) }
    }

    /// Reads the initialiser of `variable`, if it has one, and checks its qualifiers.
    #[inline]
    fn complete_variable(
        &mut self,
        written: &Written,
        variable: &mut Variable,
    ) -> Result<Option<NodeId>> {
        let value = if self.accept(TokenKind::Assign(None)) {
            Some(self.initialize(variable)?)
        } else {
            None
        };
        let is_const = variable.qualifiers.contains(Qualifiers::CONST);
        forbid(is_const && value.is_none(), variable.span, "a constant needs an initialiser")?;
        self.check_variable(written, variable)?;
        Ok(value)
    }

    /// The value that the options fix for the specialisation constant `id`, as a `scalar`.
    pub(super) fn fixed_constant(
        &self,
        id: u32,
        scalar: Scalar,
        span: Span,
    ) -> Result<Option<Value>> {
        let Some(&(_, number)) =
            self.preprocessor.options.fixed_constants.iter().rfind(|it| it.0 == id)
        else {
            return Ok(None);
        };
        let value = Value::exactly(number, scalar);
        forbid(
            value.is_none(),
            span,
            "the value that is given for this specialisation constant is not of its type",
        )?;
        Ok(value)
    }

    /// Makes a specialisation constant that the options fix a plain one, and returns its new
    /// initialiser.
    #[cold]
    fn specialize(&mut self, variable: &mut Variable) -> Result<Option<NodeId>> {
        let Some((id, scalar)) =
            variable.layout.get(LayoutKey::ConstantId).zip(variable.ty.scalar())
        else {
            return Ok(None);
        };
        let Some(value) = self.fixed_constant(id, scalar, variable.span)? else { return Ok(None) };
        let value = self.shader.add_values(&[value]);
        variable.layout.remove(LayoutKey::ConstantId);
        variable.known = Known::Constant(value);
        Ok(Some(self.shader.add_node(Op::Constant(value), variable.ty, variable.span, &[])))
    }

    /// An initialiser on a local array that is declared again, which is an assignment.
    fn initialize_redeclared(&mut self, mut new: Variable) -> Result<()> {
        let Some(Symbol::Variable(old)) = self.buffers.scopes.find(new.name) else { return Ok(()) };
        if new.storage != Storage::Local || !self.accept(TokenKind::Assign(None)) {
            return Ok(());
        }
        let value = self.initialize(&mut new)?;
        self.take_size(old, &new)?;
        let target = self.use_variable(old, new.span);
        let store = self.assign(None, new.span, target, value)?;
        self.buffers.stack.push(store);
        Ok(())
    }

    #[inline]
    pub(super) fn add_declared(&mut self, variable: Variable) -> VariableId {
        let name = variable.name;
        let span = variable.span;
        let id = self.shader.add_variable(variable);
        if name != Name::EMPTY {
            self.declare(name, Symbol::Variable(id), span);
        }
        id
    }

    /// `bool b = value` as a loop's test. `None` if a constructor stands there instead.
    pub(super) fn condition_declaration(&mut self) -> Result<Option<NodeId>> {
        let written = self.qualifiers()?;
        let specified = self.specified()?;
        if self.at_constructor(&written, &specified) {
            self.primary = Some(self.constructor(specified.ty, specified.span)?);
            return Ok(None);
        }
        let (name, span) = self.identifier()?;
        let mut variable = self.variable(&written, &specified, name, span)?;
        self.expect(TokenKind::Assign(None))?;
        let value =
            self.initialize(&mut variable).inspect_err(|_| self.buffers.scopes.poison(name))?;
        self.check_variable(&written, &mut variable)?;
        let id = self.add_declared(Variable {
            qualifiers: variable.qualifiers - Qualifiers::CONST,
            known: Known::Nothing,
            ..variable
        });
        self.push_statement(Op::Declaration(id), span, &[]);
        let target = self.use_variable(id, span);
        Ok(Some(self.shader.add_node(
            Op::Assign(None),
            self.shader.ty(value),
            self.since(span),
            &[target, value],
        )))
    }

    /// Reads the initialiser of `variable`, which gives it its sizes and, if it is a constant, its
    /// value.
    fn initialize(&mut self, variable: &mut Variable) -> Result<NodeId> {
        let value = self.outermost(|this| this.initializer(variable.ty))?;
        let span = self.shader.span(value);
        if !variable.ty.is_numeric() {
            variable.ty = self.sized_like(variable.ty, self.shader.ty(value));
            forbid(
                !typing::is_plain_data(&self.shader.types, variable.ty),
                span,
                "a variable of this type cannot be initialised",
            )?;
            self.check_value_type(variable.ty, span)?;
        }
        let value = self.convert_or_fail(value, variable.ty, "the initialiser")?;
        let is_const = variable.qualifiers.contains(Qualifiers::CONST);
        if variable.storage == Storage::Local && !is_const {
            return Ok(value);
        }
        match (variable.storage, self.known(value)) {
            (Storage::Local | Storage::Global, Known::Nothing) if is_const => {
                self.computed_constant(variable, span)?
            }
            (Storage::Global, Known::Nothing) => self.computed_global(value)?,
            (Storage::Local | Storage::Global, known) if is_const => variable.known = known,
            (Storage::Global, _) => {}
            (Storage::Uniform, known) => {
                self.require(Feature::UniformInitializers, span)?;
                forbid(
                    known == Known::Nothing,
                    span,
                    "a uniform's initialiser must be a constant expression",
                )?;
            }
            _ => {
                return Err(self.name_error(
                    variable.name,
                    span,
                    "gets its value elsewhere, and cannot be initialised",
                ));
            }
        }
        Ok(value)
    }

    fn computed_constant(&mut self, variable: &Variable, span: Span) -> Result<()> {
        if variable.storage == Storage::Local && self.has(Feature::ComputedConst) {
            return Ok(());
        }
        self.preprocessor.forgive(Diagnostic::error(
            span,
            "a constant's initialiser must be a constant expression",
        ))
    }

    fn computed_global(&mut self, value: NodeId) -> Result<()> {
        if self.has(Feature::ComputedGlobals) {
            return Ok(());
        }
        let fault = Diagnostic::error(
            self.shader.span(value),
            "a global's initialiser must be a constant expression",
        );
        let is_harmless = |node: NodeId| match self.shader.op(node) {
            Op::Symbol(variable) => {
                matches!(self.shader[variable].storage, Storage::Uniform | Storage::Global)
            }
            Op::Builtin(overload) => overload.function().is_constant(),
            Op::Unary(op) => op.step().is_none(),
            Op::Call(_) | Op::Assign(_) => false,
            _ => true,
        };
        if self.follows_appendix_a() && self.shader.descendants(value).all(is_harmless) {
            self.report(fault.with_severity(Severity::Warning));
            return Ok(());
        }
        self.preprocessor.forgive(fault)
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
        let mark = self.buffers.stack.len();
        self.require(Feature::InitializerLists, start)?;
        self.advance();
        let read = self.list_items(ty, mark);
        if read.is_err() {
            self.skip_until(|this| this.at(TokenKind::Semicolon));
        }
        let closed = self.close_brace(start);
        read.and(closed)?;
        let span = self.since(start);
        let count = self.buffers.stack.len() - mark;
        let is_short = ty.is_numeric()
            && self
                .shader
                .types
                .element(ty)
                .is_none_or(|(_, it)| it != Length::Fixed(count as u32));
        forbid(is_short, span, "this list needs one item for each component or column")?;
        let value = self.construct(ty, span, mark);
        Ok(self.or_invalid_call(value, mark))
    }

    fn list_items(&mut self, ty: Type, mark: usize) -> Result<()> {
        loop {
            let wanted = match self.shader.types.kind(ty) {
                TypeKind::Struct(id) => self.shader[id]
                    .fields
                    .get(self.buffers.stack.len() - mark)
                    .map(|field| field.ty),
                _ => self.shader.types.element(ty).map(|(element, _)| element),
            };
            let wanted = wanted.ok_or_else(|| {
                Diagnostic::error(
                    self.token.span,
                    format!("{} has no place for this item", self.quoted_type(ty)),
                )
            })?;
            let item = self.initializer(wanted)?;
            let wanted = self.sized_like(wanted, self.shader.ty(item));
            let converted = self.convert_or_fail(item, wanted, "this item");
            let item = self.or_invalid(converted, [item]);
            self.buffers.stack.push(item);
            if !self.accept(TokenKind::Comma) || self.at(TokenKind::CloseBrace) {
                return Ok(());
            }
        }
    }
}
