//! Functions that rules define. The front end parses one into a shader when a replacement first
//! calls it.

use super::instance::Builder;
use super::limit::bind_type;
use super::reader::Reader;
use super::term::{Binding, Sort, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::{Hole, TokenKind, number, parse_function_among};
use crate::tree::{FunctionId, NodeId, Op, Type};

#[derive(Debug)]
pub(super) struct Helper {
    pub name: String,
    /// Each parameter's type, and whether it is written.
    pub parameters: Vec<(TypeTerm, bool)>,
    /// The holes that its parameters have for types, without their `$`.
    holes: Vec<String>,
    /// The earlier helpers that it may call.
    callees: Vec<usize>,
    text: String,
    span: Span,
}

/// A helper that a shader has got.
pub(super) struct Instance {
    helper: usize,
    types: Vec<Binding>,
    pub function: FunctionId,
}

impl Reader<'_> {
    /// Reads a function that follows `helpers`, and adds it to them.
    pub fn helper(&mut self, helpers: &mut Vec<Helper>, tried: &mut Vec<Instance>) -> Result<()> {
        const MOST: usize = 256;
        let start = self.peek(0).span;
        self.slots.clear();
        let (result, _) = self.type_term()?;
        let name = self.word();
        let token = self.advance();
        if token.name().word().is_some() {
            return Err(Diagnostic::error(
                token.span,
                format!("`{name}` is a word of GLSL: give the function another name"),
            ));
        } else if helpers.len() == MOST {
            return Err(Diagnostic::error(
                token.span,
                format!("a rule file holds at most {MOST} functions"),
            ));
        }
        let parameters = self
            .parameters()
            .map_err(|error| error.with_note("a rule file holds rules and functions"))?;
        if helpers.iter().any(|other| other.name == name && other.parameters == parameters) {
            return Err(Diagnostic::error(
                token.span,
                format!("`{name}` is already defined with these parameters"),
            ));
        }
        if result.slot().is_some() && parameters.iter().all(|&(ty, _)| ty != result) {
            return Err(Diagnostic::error(start, "no parameter has this type"));
        }
        let holes: Vec<String> = self.slots.iter().map(|slot| slot.0[1..].into()).collect();
        let callees = self.skip_body(helpers)?;
        let span = self.since(start);
        let is_generic = !holes.is_empty();
        helpers.push(Helper {
            name: name.into(),
            parameters,
            holes,
            callees,
            text: self.spelling(span).into(),
            span,
        });
        if !is_generic {
            let mut builder = Builder::new(&mut self.scratch, helpers);
            builder.instances = std::mem::take(tried);
            builder.define(helpers.len() - 1, Vec::new())?;
            *tried = builder.instances;
        }
        Ok(())
    }

    fn parameters(&mut self) -> Result<Vec<(TypeTerm, bool)>> {
        let mut parameters = Vec::new();
        self.expect("(")?;
        self.accept("void");
        while !self.accept(")") {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            self.accept("const");
            let is_written = !self.accept("in") && (self.accept("out") || self.accept("inout"));
            let (mut ty, _) = self.type_term()?;
            if self.at(TokenKind::Identifier) {
                self.advance();
            }
            if self.accept("[") {
                let length = number::parse(self.word())
                    .and_then(|it| u16::try_from(it.value.integer()?).ok());
                ty = match (ty, length) {
                    (TypeTerm::Known(ty), Some(length)) if ty.is_numeric() => {
                        TypeTerm::Known(Type::short_array(ty, length.into()))
                    }
                    _ => return Err(self.expected("the length of an array of numbers")),
                };
                self.advance();
                self.expect("]")?;
            }
            parameters.push((ty, is_written));
        }
        Ok(parameters)
    }

    /// Goes past a function's body, and returns which of `helpers` it names.
    fn skip_body(&mut self, helpers: &[Helper]) -> Result<Vec<usize>> {
        let mut callees = vec![false; helpers.len()];
        let mut braces = 1;
        self.expect("{")?;
        while braces > 0 {
            match self.peek(0).kind {
                TokenKind::End | TokenKind::OpenComment | TokenKind::Directive => {
                    return Err(self.expected("`}`"));
                }
                TokenKind::Hole
                    if self
                        .find_slot(self.word())
                        .is_none_or(|slot| self.slots[slot].1 != Sort::Type) =>
                {
                    return Err(Diagnostic::error(self.peek(0).span, "no parameter has this type"));
                }
                TokenKind::OpenBrace => braces += 1,
                TokenKind::CloseBrace => braces -= 1,
                TokenKind::Identifier if self.peek(1).kind == TokenKind::OpenParenthesis => {
                    callees
                        .iter_mut()
                        .zip(helpers)
                        .for_each(|(is_named, helper)| *is_named |= helper.name == self.word());
                }
                _ => {}
            }
            self.advance();
        }
        Ok((0..helpers.len()).filter(|&helper| callees[helper]).collect())
    }
}

impl Builder<'_> {
    /// The first function called `name` that takes `arguments`.
    pub fn helper_for(&mut self, name: &str, arguments: &[NodeId]) -> Result<FunctionId> {
        for (position, helper) in
            self.helpers.iter().enumerate().filter(|(_, helper)| helper.name == name)
        {
            let mut types = vec![Binding::Free; helper.holes.len()];
            let mut takes = |(&(ty, _), &argument): (&(TypeTerm, bool), &NodeId)| match ty {
                TypeTerm::Known(ty) => self.shader.ty(argument) == ty,
                TypeTerm::Slot(slot) => bind_type(&mut types[slot], self.shader, argument),
            };
            if helper.parameters.len() == arguments.len()
                && helper.parameters.iter().zip(arguments).all(&mut takes)
            {
                return self.define(position, types);
            }
        }
        Err(self.no_overload(name, arguments))
    }

    /// The helper at `position` with `types` in its holes. A callee gets those of them whose names
    /// it shares.
    fn define(&mut self, position: usize, types: Vec<Binding>) -> Result<FunctionId> {
        if let Some(instance) =
            self.instances.iter().find(|it| it.helper == position && it.types == types)
        {
            return Ok(instance.function);
        }
        let helpers = self.helpers;
        let mut callees = Vec::new();
        let helper = &helpers[position];
        for &callee in &helper.callees {
            let shared = |name: &String| {
                helper.holes.iter().position(|own| own == name).map(|slot| types[slot])
            };
            if let Some(types) = helpers[callee].holes.iter().map(shared).collect() {
                callees.push(self.define(callee, types)?);
            }
        }
        callees.sort_unstable();
        let mut holes =
            helper.holes.iter().zip(&types).filter_map(|(name, binding)| match *binding {
                Binding::Type(ty, precision) => Some((name.as_str(), Hole::Type(ty, precision))),
                _ => None,
            });
        let function = parse_function_among(
            self.shader,
            &helper.text,
            helper.span.start,
            &mut holes,
            &callees,
        )?;
        let shader = &*self.shader;
        if shader
            .descendants(shader.body(function).unwrap_or(NodeId::NONE))
            .any(|node| shader.op(node) == Op::Call(function))
        {
            return Err(Diagnostic::error(helper.span, format!("`{}` calls itself", helper.name)));
        }
        self.instances.push(Instance { helper: position, types, function });
        Ok(function)
    }
}
