//! Writes a tree as WGSL.
//!
//! The passes in `transforms::legalize` have rewritten all that WGSL does not have in some
//! spelling. The output holds the entry point `main`, and only what that uses.
#![cfg_attr(doctest, doc = include_str!("../../../docs/translating/wgsl.md"))]

mod builtin;
mod constant;
mod entry_point;
mod expression;
mod extension;
mod global;
mod limits;
mod statement;
mod texture;
mod types;

use std::ops::Range;

use hashbrown::HashMap;

use super::addressed::AddressedVariables;
use super::text::{self, Language, Overloading, Precedence, Precedences, Symbols, Usage, Usages};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::Naming;
use crate::tree::{BinaryOp, FunctionId, NodeId, Shader, Type, Value, VariableId, find_main};
use extension::Extensions;

/// What takes the WGSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Environment {
    /// Any implementation of WebGPU. An extension that only wgpu has gives a warning.
    #[default]
    WebGpu,
    /// wgpu, outside a browser. It has subgroups, but rejects `enable subgroups;`.
    Wgpu,
}

/// Writes shaders as WGSL. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    symbols: Symbols,
    addressed: AddressedVariables,
    usages: Usages,
    text: text::Text,
}

/// What the printer knows of the WGSL that it writes.
struct Wgsl<'a> {
    environment: Environment,
    addressed: &'a AddressedVariables,
    usages: &'a mut Usages,
    extensions: Extensions,
    /// The members of what `main` returns.
    outputs: Vec<VariableId>,
    /// Whether some variable or member is `atomic`.
    has_atomics: bool,
    /// The depth of the current statement, as Chrome counts it.
    nesting: u32,
    /// How many initialisers are being written in place of their constants' names.
    expansions: u32,
    /// The initialiser of each global, once one is needed.
    initializers: HashMap<VariableId, NodeId>,
    /// For each axis of the work group, the user's constant that has the `constant_id` of its size.
    size_constants: [Option<VariableId>; 3],
    /// Whether some global is an image, once that is needed.
    has_images: Option<bool>,
}

type Printer<'a> = text::Printer<'a, Wgsl<'a>>;

impl<'a> Language<'a> for Wgsl<'a> {
    const NAME: &'static str = "WGSL";
    const AROUND_CONDITION: [&'static str; 2] = ["", ""];

    #[inline]
    fn expression(printer: &mut Printer<'a>, node: NodeId, context: Precedence) {
        printer.value(node, context);
    }

    fn statement(printer: &mut Printer<'a>, node: NodeId) {
        printer.nested_statement(node);
    }

    fn simple_statement(printer: &mut Printer<'a>, node: NodeId) {
        printer.declaration_or_effect(node);
    }

    fn type_name(printer: &mut Printer<'a>, ty: Type) {
        printer.type_name(ty);
    }

    fn constant(printer: &mut Printer<'a>, ty: Type, values: &[Value], context: Precedence) {
        printer.constant(ty, values, context);
    }

    #[inline]
    fn argument_precedence(shader: &Shader, argument: NodeId) -> Precedence {
        expression::apart(shader, argument)
    }

    #[inline]
    fn precedences(op: BinaryOp, left: NodeId, shader: &Shader) -> Precedences {
        expression::precedences(op, shader.op(left))
    }
}

impl Writer {
    /// Returns the text of `shader`, and the warnings.
    ///
    /// # Errors
    /// The first construct that WGSL cannot express.
    pub fn write(
        &mut self,
        shader: &Shader,
        environment: Environment,
        naming: Naming,
    ) -> Result<(String, Vec<Diagnostic>)> {
        let (main, body) = find_main(shader)
            .ok_or_else(|| Diagnostic::error(Span::NONE, "the shader has no `main`"))?;
        self.symbols.name_globals(shader, Some(naming), Overloading::No);
        self.symbols.check_hashes(shader)?;
        self.addressed.survey(shader);
        self.usages.reset(shader);
        let wgsl = Wgsl {
            environment,
            addressed: &self.addressed,
            usages: &mut self.usages,
            extensions: Extensions::empty(),
            outputs: text::outputs(shader),
            has_atomics: types::has_atomics(shader),
            // The braces of a function, and a statement in them.
            nesting: 2,
            expansions: 0,
            initializers: HashMap::new(),
            size_constants: global::size_constants(shader),
            has_images: None,
        };
        let mut printer = Printer::new(shader, &mut self.symbols, &mut self.text, wgsl);
        let parts = printer.unit(main, body);
        printer.finish(&parts)
    }
}

impl Printer<'_> {
    /// Writes all parts of the shader, and returns them in their order. Only writing the code
    /// tells what it needs declared, so that comes first.
    fn unit(&mut self, main: FunctionId, body: NodeId) -> [Range<usize>; 7] {
        self.check_properties(main);
        let functions = self.functions(main);
        self.language.usages.is_in_main = true;
        let [main_head, main_body] = self.entry_point(body);
        let globals = self.globals();
        let structs = self.structs();
        let directives = self.section(Self::directives);
        let helpers = self.section(Self::float_from_bits);
        [directives, structs, globals, helpers, functions, main_head, main_body]
    }

    fn functions(&mut self, main: FunctionId) -> Range<usize> {
        let start = self.out.len();
        for (function, body) in self.reached_functions(main) {
            self.section(|this| this.function(function, body));
        }
        start..self.out.len()
    }
}
