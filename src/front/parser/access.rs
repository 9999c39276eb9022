//! Names, and what selects from a value: `[i]`, `.field`, `.xyz` and `.length()`.

use super::scope::Symbol;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::dialect::{Extension, Feature, Spec, Stage};
use crate::front::log::already_reported;
use crate::front::token::TokenKind;
use crate::tree::{
    BuiltinVariable, ImageKind, Length, Meaning, Name, NodeId, Op, StaticUse, Storage, Swizzle,
    Type, TypeKind, Value, VariableId, has_side_effects, typing,
};

impl Parser<'_> {
    /// An expression that starts with an identifier.
    pub(super) fn named(&mut self) -> Result<NodeId> {
        let name = self.token.name();
        let span = self.token.span;
        let mut symbol = self.buffers.scopes.find(name);
        if let Some(Symbol::Type(_)) = symbol {
            return self.type_call();
        }
        self.advance();
        let is_call = self.at(TokenKind::OpenParenthesis);
        if self.keeps_functions_apart() {
            symbol = self.buffers.scopes.find_apart(name, is_call);
        }
        match symbol {
            Some(Symbol::Variable(variable)) if !is_call => Ok(self.use_variable(variable, span)),
            _ => self.other_named(symbol, name, span, is_call),
        }
    }

    /// What is no plain use of a variable. It stands apart, so that the common case has a small
    /// frame.
    #[inline(never)]
    fn other_named(
        &mut self,
        symbol: Option<Symbol>,
        name: Name,
        span: Span,
        is_call: bool,
    ) -> Result<NodeId> {
        match symbol {
            Some(Symbol::Variable(variable)) if self.is_subroutine_uniform(variable) => {
                Ok(self.use_variable(variable, span))
            }
            Some(Symbol::Member(block, index)) if !is_call => {
                let base = self.use_variable(block, span);
                self.shader.types.select_field(self.shader[block].ty, index);
                Ok(self.shader.add_node(
                    Op::Field(index),
                    self.shader.types.fields(self.shader[block].ty)[index as usize].ty,
                    span,
                    &[base],
                ))
            }
            Some(Symbol::Function) if is_call => self.call(name, span, true),
            None if is_call => self.call(name, span, false),
            None => match self.builtin_variable(name, span) {
                Ok(variable) => Ok(self.use_variable(variable, span)),
                Err(error) => Ok(self.invalid(error, &[])),
            },
            Some(symbol) => Ok(self.invalid(self.misused(symbol, name, span), &[])),
        }
    }

    fn is_subroutine_uniform(&self, variable: VariableId) -> bool {
        matches!(self.shader.types.kind(self.shader[variable].ty), TypeKind::Subroutine(_))
    }

    #[cold]
    fn misused(&self, symbol: Symbol, name: Name, span: Span) -> Diagnostic {
        match symbol {
            Symbol::Poisoned => already_reported(),
            Symbol::Function => {
                self.name_error(name, span, "is a function, and needs its arguments")
            }
            Symbol::Block(_) => self.name_error(name, span, "names a block, and is not a value"),
            _ => self.name_error(name, span, "is a variable here, not a function"),
        }
    }

    #[inline]
    pub(super) fn use_variable(&mut self, variable: VariableId, span: Span) -> NodeId {
        if !self.is_snippet() {
            self.shader[variable].static_use |= StaticUse::NAMED;
        }
        self.shader.add_node(Op::Symbol(variable), self.shader[variable].ty, span, &[])
    }

    /// The built-in variable that is spelled `name`.
    pub(super) fn builtin_variable(&mut self, name: Name, span: Span) -> Result<VariableId> {
        let rows = || name.word().into_iter().flat_map(|word| word.variables());
        let stage = self.dialect().stage;
        let version = self.dialect().version;
        let nearest = || {
            rows().max_by_key(|(_, it)| {
                (it.suits_stage(stage), it.extensions_for(version).next().is_some())
            })
        };
        let Some((builtin, availability)) = rows().find(|(_, it)| self.allows(it)).or_else(nearest)
        else {
            return Err(self.undeclared(name, span, "is not declared"));
        };
        self.require_available(availability, span, |this| format!("`{}`", &this.shader[name]))
            .or_else(|fault| {
                if availability.suits(stage, self.dialect().api)
                    && self.is_forgiven_builtin(builtin)
                {
                    self.preprocessor.forgive(fault)
                } else {
                    Err(fault)
                }
            })?;
        let is_new = self.shader.find_builtin(builtin).is_none();
        let variable = self.shader.builtin(builtin);
        if is_new && !self.is_snippet() {
            self.shader[variable].span = span;
            self.size_per_vertex_array(variable)?;
        }
        self.check_builtin_use(builtin, span)?;
        Ok(variable)
    }

    /// Whether drivers take `builtin` in versions that have dropped it or not yet got it.
    fn is_forgiven_builtin(&self, builtin: BuiltinVariable) -> bool {
        matches!(
            builtin,
            BuiltinVariable::FragColor | BuiltinVariable::FragData | BuiltinVariable::FragDepth
        )
    }

    /// The error for a name that means nothing, with the nearest one that does.
    #[cold]
    pub(super) fn undeclared(&mut self, name: Name, span: Span, predicate: &str) -> Diagnostic {
        if let Some(word) = name.word().filter(|word| word.meaning() != Meaning::Plain) {
            return self.preprocessor.unavailable(
                &format!("`{}`", &self.shader[name]),
                word.availability(),
                span,
            );
        }
        let exists = |word: &crate::tree::Word| {
            word.meaning() != Meaning::Plain && self.allows(word.availability())
                || word.variables().any(|(_, it)| self.allows(it))
                || word.overloads().any(|it| self.allows(it.availability()))
        };
        let declared = self
            .buffers
            .scopes
            .visible()
            .filter(|(_, symbol)| *symbol != Symbol::Poisoned)
            .map(|(name, _)| name);
        let candidates =
            declared.chain(Name::words().filter(|name| name.word().is_some_and(exists)));
        let advice = did_you_mean(&self.shader[name], candidates.map(|name| &self.shader[name]));
        self.buffers.scopes.poison(name);
        advice.into_iter().fold(self.name_error(name, span, predicate), Diagnostic::with_note)
    }

    #[inline(never)]
    pub(super) fn subscript(&mut self, base: NodeId) -> Result<NodeId> {
        self.advance();
        let index = self.nested(Self::expression)?;
        self.expect(TokenKind::CloseBracket)?;
        let element = self.element(base, index);
        Ok(self.or_invalid(element, [base, index]))
    }

    fn element(&mut self, base: NodeId, index: NodeId) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let span = self.since(self.shader.span(base));
        let at = self.shader.span(index);
        let Some((element, length)) = self.shader.types.element(ty) else {
            return Err(Diagnostic::error(
                self.shader.span(base),
                format!("{} cannot be indexed", self.quoted_type(ty)),
            ));
        };
        if !typing::is_integer_scalar(self.shader.ty(index)) {
            return Err(self.mismatch(index, Type::INT, "an index"));
        }
        match (self.shader.integer(index), length) {
            (Some(value), Length::Fixed(length)) if !(0..length.into()).contains(&value) => {
                return Err(Diagnostic::error(
                    at,
                    format!("the index {value} is out of range for {}", self.quoted_type(ty)),
                ));
            }
            (Some(value), _) => {
                forbid(!(0..i32::MAX.into()).contains(&value), at, "this index is out of range")?
            }
            (None, _) if self.is_snippet() => {}
            (None, _) => self.check_computed_index(base, index)?,
        }
        if let (Some(value), Some(length)) = (self.known_value(index), length.get())
            && self.shader.values(value, Type::INT)[0]
                .integer()
                .is_some_and(|it| !(0..length.into()).contains(&it))
        {
            self.shader.properties.index_past_default = Some(at);
        }
        if length == Length::Unsized {
            self.index_unsized(base, index)?;
        }
        if self.dialect().spec == Some(Spec::WebGl2) && self.shader.integer(index) != Some(0) {
            let builtin =
                self.shader.symbol(base).and_then(|variable| self.shader[variable].builtin);
            let is_data = matches!(
                builtin,
                Some(BuiltinVariable::FragData | BuiltinVariable::SecondaryFragDataEXT)
            );
            forbid(is_data, at, "in WebGL 2, `gl_FragData` takes only the constant index 0")?;
        }
        self.operation(Op::Index, element, span, &[base, index])
    }

    fn check_computed_index(&mut self, base: NodeId, index: NodeId) -> Result<()> {
        let ty = self.shader.ty(base);
        let span = self.shader.span(index);
        let innermost = self.shader.types.innermost(ty);
        let storage = self.shader.root_variable(base).map(|variable| self.shader[variable].storage);
        if self.follows_appendix_a() {
            let is_free = self.dialect().stage == Stage::Vertex
                && storage == Some(Storage::Uniform)
                && !innermost.is_opaque();
            forbid(
                !is_free && !self.is_loop_constant(index),
                span,
                "in WebGL's ESSL 1.00, this index may use only constants and loop indices",
            )?;
        }
        if !ty.is_array()
            || self.known_value(index).is_some()
            || self.dialect().extensions.contains(Extension::EXT_nonuniform_qualifier)
        {
            return Ok(());
        }
        let is_block = self.shader.types.block(ty).is_some();
        let is_image = innermost.image().is_some_and(|image| image.kind == ImageKind::Storage);
        let holds_sampler = innermost.image().is_some()
            || innermost.is_struct() && self.is_es() && self.selects_sampler(innermost);
        match storage {
            _ if self.is_es() && (is_image || is_block && storage == Some(Storage::Buffer)) => {
                forbid(
                    true,
                    span,
                    "in GLSL ES, an array of images or buffer blocks takes only constant indices",
                )
            }
            _ if holds_sampler && !self.has(Feature::LoopSamplerIndex)
                || is_block && storage == Some(Storage::Uniform) =>
            {
                self.require(Feature::DynamicSamplerIndex, span)
            }
            Some(Storage::Out | Storage::InOut)
                if self.dialect().stage == Stage::Fragment
                    && self.is_es()
                    && self.at_least(300, 0) =>
            {
                let is_builtin = self
                    .shader
                    .root_variable(base)
                    .is_some_and(|it| self.shader[it].builtin.is_some());
                forbid(
                    !is_builtin,
                    span,
                    "in GLSL ES, an array of fragment outputs takes only constant indices",
                )
            }
            _ => Ok(()),
        }
    }

    /// Whether the tokens ahead select a member of `element` that holds a sampler.
    fn selects_sampler(&mut self, element: Type) -> bool {
        let types = &self.shader.types;
        if !types.holds(element).contains(crate::tree::Holds::OPAQUE) {
            return false;
        }
        let name = self.at(TokenKind::Dot).then(|| self.peek().name());
        let types = &self.shader.types;
        let field = types.fields(element).iter().find(|field| Some(field.name) == name);
        field.is_none_or(|field| types.holds(field.ty).contains(crate::tree::Holds::OPAQUE))
    }

    /// What follows a `.`.
    #[inline(never)]
    pub(super) fn selection(&mut self, base: NodeId) -> Result<NodeId> {
        self.advance();
        let (name, at) = self.identifier()?;
        let ty = self.shader.ty(base);
        let selected = if name == Name::LENGTH && self.accept(TokenKind::OpenParenthesis) {
            self.expect(TokenKind::CloseParenthesis)?;
            self.length(base, self.since(self.shader.span(base)))
        } else if ty.is_numeric() && !ty.is_matrix() {
            self.swizzle(base, name, at)
        } else {
            self.member(base, name, at)
        };
        Ok(self.or_invalid(selected, [base]))
    }

    fn member(&mut self, base: NodeId, name: Name, at: Span) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let span = self.shader.span(base).to(at);
        let Some(index) = self.shader.types.find_field(ty, name) else {
            // A member whose declaration failed is left out of its struct.
            if self.buffers.scopes.find(name) == Some(Symbol::Poisoned) {
                return Err(already_reported());
            }
            let error = Diagnostic::error(
                at,
                format!("{} has no member `{}`", self.quoted_type(ty), &self.shader[name]),
            );
            let names = self.shader.types.fields(ty).iter().map(|field| &self.shader[field.name]);
            return Err(did_you_mean(&self.shader[name], names)
                .into_iter()
                .fold(error, Diagnostic::with_note));
        };
        self.shader.types.select_field(ty, index);
        self.operation(
            Op::Field(index),
            self.shader.types.fields(ty)[index as usize].ty,
            span,
            &[base],
        )
    }

    fn swizzle(&mut self, base: NodeId, name: Name, at: Span) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let letters = self.shader[name].as_bytes();
        let swizzle = Swizzle::from_letters(letters)
            .filter(|swizzle| swizzle.iter().all(|it| u32::from(it) < ty.rows()));
        let Some(swizzle) = swizzle else {
            return Err(Diagnostic::error(
                at,
                format!("`.{}` is not a swizzle of {}", &self.shader[name], self.quoted_type(ty)),
            ));
        };
        let result = ty.resized(swizzle.size());
        let span = self.shader.span(base).to(at);
        if ty.is_vector() {
            return self.operation(Op::Swizzle(swizzle), result, span, &[base]);
        }
        self.require(Feature::ScalarSwizzle, at)?;
        if result == ty { Ok(base) } else { self.operation(Op::Construct, result, span, &[base]) }
    }

    #[inline(never)]
    fn length(&mut self, base: NodeId, span: Span) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let Some((_, length)) = self.shader.types.element(ty) else {
            return Err(Diagnostic::error(
                span,
                format!("{} has no `.length()`", self.quoted_type(ty)),
            ));
        };
        self.require(
            if ty.is_array() { Feature::ArrayValues } else { Feature::VectorLength },
            span,
        )?;
        match length {
            Length::Fixed(length) if !has_side_effects(self.shader, base) => {
                if let Some(variable) = self.shader.root_variable(base) {
                    self.shader[variable].static_use |= StaticUse::MEASURED;
                }
                Ok(self.constant(Type::INT, Value::Int(length.into()), span))
            }
            Length::Unsized if !self.is_runtime_sized(base) => {
                self.check_implicit_length(base, span)?;
                Ok(self.shader.add_node(Op::Length, Type::INT, span, &[base]))
            }
            _ => Ok(self.shader.add_node(Op::Length, Type::INT, span, &[base])),
        }
    }
}
