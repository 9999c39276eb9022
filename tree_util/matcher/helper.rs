//! Functions that rules define. Only their signatures are read here: the front end parses one into
//! a shader when a replacement first calls it.

use super::instance::Builder;
use super::reader::Reader;
use super::term::{Binding, SlotKind, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::{Hole, TokenKind, error, number, parse_function_among};
use crate::tree::{FunctionId, NodeId, Op, Shader, Type};
use crate::tree_util::find_functions;

const MOST_HELPERS: usize = 256;

#[derive(Debug)]
pub(super) struct Helper {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The holes that its parameters have for types, without their `$`.
    holes: Vec<String>,
    /// The earlier helpers that it may call.
    callees: Vec<usize>,
    text: String,
    span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Parameter {
    ty: TypeTerm,
    pub is_written: bool,
}

/// A helper that has been added to a shader.
pub(super) struct Instance {
    helper: usize,
    types: Vec<Binding>,
    pub function: FunctionId,
}

impl Helper {
    /// The types in its holes if it is called with `arguments`. `None` if they do not fit.
    fn types_for(&self, shader: &Shader, arguments: &[NodeId]) -> Option<Vec<Binding>> {
        if self.parameters.len() != arguments.len() {
            return None;
        }
        let mut types = vec![Binding::Free; self.holes.len()];
        for (parameter, &argument) in self.parameters.iter().zip(arguments) {
            if !parameter.ty.bind(shader, argument, &mut types) {
                return None;
            }
        }
        Some(types)
    }

    /// The types in its holes, from the holes of the same names in `caller`, if that has them all.
    fn types_from(&self, caller: &Self, callers_types: &[Binding]) -> Option<Vec<Binding>> {
        let mut types = Vec::new();
        for name in &self.holes {
            let slot = caller.holes.iter().position(|other| other == name)?;
            types.push(callers_types[slot]);
        }
        Some(types)
    }
}

impl Reader<'_> {
    /// Reads a function that follows `helpers`, and adds it to them. Unless it is generic, it is
    /// also parsed, to find its errors. `checked` has the helpers that have been.
    pub fn helper(&mut self, helpers: &mut Vec<Helper>, checked: &mut Vec<Instance>) -> Result<()> {
        let helper = self.read_helper(helpers)?;
        let is_generic = !helper.holes.is_empty();
        helpers.push(helper);
        if !is_generic {
            let mut builder = Builder::new(&mut self.scratch, helpers);
            builder.instances = std::mem::take(checked);
            builder.instantiate(helpers.len() - 1, Vec::new())?;
            *checked = builder.instances;
        }
        Ok(())
    }

    fn read_helper(&mut self, earlier: &[Helper]) -> Result<Helper> {
        let start = self.token().span;
        self.slots.clear();
        let (result, _) = self.type_term()?;
        let name = self.word();
        let token = self.advance();
        if token.name().word().is_some() {
            let message = format!("`{name}` is a word of GLSL: give the function another name");
            return Err(Diagnostic::error(token.span, message));
        }
        if earlier.len() == MOST_HELPERS {
            let message = format!("a rule file holds at most {MOST_HELPERS} functions");
            return Err(Diagnostic::error(token.span, message));
        }
        let note = "a rule file holds rules and functions";
        let parameters = self.parameters().map_err(|error| error.with_note(note))?;
        if earlier.iter().any(|other| other.name == name && other.parameters == parameters) {
            let message = format!("`{name}` is already defined with these parameters");
            return Err(Diagnostic::error(token.span, message));
        }
        if result.slot().is_some() && parameters.iter().all(|parameter| parameter.ty != result) {
            return Err(error(start, "no parameter has this type"));
        }
        let holes = self.slots.iter().map(|slot| slot.name[1..].into()).collect();
        let callees = self.skip_body(earlier)?;
        let span = self.since(start);
        let text = self.spelling(span).into();
        Ok(Helper { name: name.into(), parameters, holes, callees, text, span })
    }

    fn parameters(&mut self) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        self.expect("(")?;
        self.accept("void");
        while !self.accept(")") {
            if !parameters.is_empty() {
                self.expect(",")?;
            }
            parameters.push(self.parameter()?);
        }
        Ok(parameters)
    }

    fn parameter(&mut self) -> Result<Parameter> {
        self.accept("const");
        let is_written = !self.accept("in") && (self.accept("out") || self.accept("inout"));
        let (mut ty, _) = self.type_term()?;
        if self.at(TokenKind::Identifier) {
            self.advance();
        }
        if self.accept("[") {
            let Some(array) = self.array_of(ty) else {
                return Err(self.expected("the length of an array of numbers"));
            };
            ty = TypeTerm::Known(array);
            self.advance();
            self.expect("]")?;
        }
        Ok(Parameter { ty, is_written })
    }

    /// The array of `element` whose length is the current token, if that type is the same in every
    /// shader.
    fn array_of(&self, element: TypeTerm) -> Option<Type> {
        let length = u16::try_from(number::parse(self.word())?.value.integer()?).ok()?;
        match element {
            TypeTerm::Known(ty) if ty.is_numeric() => Some(Type::short_array(ty, length.into())),
            _ => None,
        }
    }

    /// Goes past a function's body, and returns which of `helpers` it names.
    fn skip_body(&mut self, helpers: &[Helper]) -> Result<Vec<usize>> {
        let mut is_named = vec![false; helpers.len()];
        let mut braces = 1;
        self.expect("{")?;
        while braces > 0 {
            match self.token().kind {
                TokenKind::End | TokenKind::OpenComment | TokenKind::Directive => {
                    return Err(self.expected("`}`"));
                }
                TokenKind::Hole if !self.at_type_hole() => {
                    return Err(error(self.token().span, "no parameter has this type"));
                }
                TokenKind::OpenBrace => braces += 1,
                TokenKind::CloseBrace => braces -= 1,
                TokenKind::Identifier if self.peek(1).kind == TokenKind::OpenParenthesis => {
                    for (index, helper) in helpers.iter().enumerate() {
                        is_named[index] |= helper.name == self.word();
                    }
                }
                _ => {}
            }
            self.advance();
        }
        Ok((0..helpers.len()).filter(|&index| is_named[index]).collect())
    }

    fn at_type_hole(&self) -> bool {
        self.find_slot(self.word()).is_some_and(|slot| self.slots[slot].kind == SlotKind::Type)
    }
}

impl Builder<'_> {
    /// The first function called `name` that accepts `arguments`: one of the rules, or else
    /// the shader's.
    pub fn helper_for(&mut self, name: &str, arguments: &[NodeId]) -> Result<FunctionId> {
        for (index, helper) in self.helpers.iter().enumerate() {
            if helper.name == name
                && let Some(types) = helper.types_for(self.shader, arguments)
            {
                return self.instantiate(index, types);
            }
        }
        let shader = &*self.shader;
        let mut own = find_functions(shader, name);
        if own.is_empty() && self.helpers.iter().all(|helper| helper.name != name) {
            return Err(Diagnostic::error(
                Span::NONE,
                format!("the shader has no function `{name}`"),
            ));
        }
        own.retain(|&id| {
            let parameters = shader[id].parameters.iter().map(|&it| shader[it].ty);
            parameters.eq(arguments.iter().map(|&it| shader.ty(it)))
        });
        own.pop().ok_or_else(|| self.no_overload(name, arguments))
    }

    /// The function of the helper at `index`, with `types` in its holes.
    fn instantiate(&mut self, index: usize, types: Vec<Binding>) -> Result<FunctionId> {
        for instance in &self.instances {
            if instance.helper == index && instance.types == types {
                return Ok(instance.function);
            }
        }
        let helpers = self.helpers;
        let helper = &helpers[index];
        let mut callees = Vec::new();
        for &callee in &helper.callees {
            if let Some(types) = helpers[callee].types_from(helper, &types) {
                callees.push(self.instantiate(callee, types)?);
            }
        }
        callees.sort_unstable();
        let mut holes = Vec::new();
        for (name, binding) in helper.holes.iter().zip(&types) {
            if let Binding::Type(ty, precision) = *binding {
                holes.push((name.as_str(), Hole::Type(ty, precision)));
            }
        }
        let holes = &mut holes.into_iter();
        let function =
            parse_function_among(self.shader, &helper.text, helper.span.start, holes, &callees)?;
        if calls_itself(self.shader, function) {
            return Err(Diagnostic::error(helper.span, format!("`{}` calls itself", helper.name)));
        }
        self.instances.push(Instance { helper: index, types, function });
        Ok(function)
    }
}

fn calls_itself(shader: &Shader, function: FunctionId) -> bool {
    let Some(body) = shader.body(function) else { return false };
    shader.descendants(body).any(|node| shader.op(node) == Op::Call(function))
}
