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
use super::text::{self, Language, Overloading, Precedence, Precedences, Symbols};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::Naming;
use crate::tree::{
    BinaryOp, CallGraph, FunctionId, Kind, NodeId, Shader, Type, Value, VariableId, find_main,
};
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

bitflags::bitflags! {
    /// What the text so far does with a variable.
    #[derive(Clone, Copy, Debug, Default)]
    struct Usage: u8 {
        const NAMED = 1;
        /// A function other than `main` names it.
        const OUTSIDE_MAIN = 1 << 1;
        /// It is a texture or a sampler that serves for depth comparisons.
        const COMPARES = 1 << 2;
        /// It is an image that atomic functions work on.
        const ATOMIC = 1 << 3;
    }
}

/// Writes shaders as WGSL. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    symbols: Symbols,
    addressed: AddressedVariables,
    usages: Vec<Usage>,
    text: String,
}

/// What the printer knows of the WGSL that it writes.
struct Wgsl<'a> {
    environment: Environment,
    addressed: &'a AddressedVariables,
    /// By variable.
    usages: &'a mut [Usage],
    /// What naming a variable adds to its usage, in the function that is being written.
    naming_adds: Usage,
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
        self.usages.clear();
        self.usages.resize(shader.variable_ids().len(), Usage::empty());
        let wgsl = Wgsl {
            environment,
            addressed: &self.addressed,
            usages: &mut self.usages,
            naming_adds: Usage::NAMED | Usage::OUTSIDE_MAIN,
            extensions: Extensions::empty(),
            outputs: entry_point::outputs(shader),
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
        let warnings = printer.findings.finish()?;
        shader.limits.check_output(self.text.len())?;

        let mut text = String::with_capacity(self.text.len());
        for part in parts {
            // Each part starts with an empty line.
            let start = part.start + usize::from(text.is_empty() && !part.is_empty());
            text.push_str(&self.text[start..part.end]);
        }
        Ok((text, warnings))
    }
}

impl Printer<'_> {
    /// Writes all parts of the shader, and returns them in their order. Only writing the code
    /// tells what it needs declared, so that comes first.
    fn unit(&mut self, main: FunctionId, body: NodeId) -> [Range<usize>; 7] {
        self.check_properties(main);
        self.find_comparisons();
        let functions = self.functions(main);
        self.language.naming_adds = Usage::NAMED;
        let [main_head, main_body] = self.entry_point(body);
        let globals = self.globals();
        let structs = self.structs();
        let directives = self.section(Self::directives);
        let helpers = self.section(Self::float_from_bits);
        [directives, structs, globals, helpers, functions, main_head, main_body]
    }

    /// Writes the functions that `main` may come to call.
    fn functions(&mut self, main: FunctionId) -> Range<usize> {
        let shader = self.shader;
        let start = self.out.len();
        if shader.may_contain(Kind::Call) {
            let calls = CallGraph::new(shader);
            if let Err(error) = calls.require_definitions(shader) {
                self.fail(error);
            }
            let is_reached = calls.reachable([main]);
            for (function, body) in shader.definitions() {
                if function != main && is_reached[function.index()] {
                    self.section(|this| this.function(function, body));
                }
            }
        }
        start..self.out.len()
    }

    #[inline]
    fn usage(&self, variable: VariableId) -> Usage {
        self.language.usages[variable.index()]
    }

    #[inline]
    fn add_usage(&mut self, variable: VariableId, usage: Usage) {
        self.language.usages[variable.index()] |= usage;
    }
}
