//! Writes a tree as HLSL, for FXC or DXC.
//!
//! The passes in `transforms::legalize` have rewritten all that HLSL does not have in some
//! spelling. The output holds the entry point `main`, and only what that uses.
//!
//! A matrix is written as its transpose, so that `m[i]` is still a column of GLSL's. The operands
//! of a product change places.
#![cfg_attr(doctest, doc = include_str!("../../../docs/translating/hlsl.md"))]

mod buffer;
mod builtin;
mod constant;
mod distances;
mod entry_point;
mod expression;
mod geometry;
mod global;
mod interface;
mod limits;
mod mesh;
mod ray_query;
mod register;
mod signature;
mod statement;
mod tessellation;
mod texture;
mod types;

use std::ops::Range;

use hashbrown::HashMap;

use super::text::{self, Helpers, Language, Overloading, Precedence, Spelling, Symbols, Usages};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::{Naming, Reflection};
use crate::tree::{FunctionId, NodeId, Shader, Type, Value, VariableId, find_main};
use register::Registers;
use signature::Signatures;

/// The shader model that is written if none is asked for, unless the shader needs more.
const DEFAULT_MODEL: u16 = 60;

/// Writes shaders as HLSL. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    symbols: Symbols,
    usages: Usages,
    pub text: text::Buffer,
    /// Whether the host has no register for the parameters of a draw, and starts each draw at 0.
    pub lacks_draw_parameters: bool,
}

/// What the printer knows of the HLSL that it writes.
struct Hlsl<'a> {
    /// The shader model: 62 for 6.2.
    model: u16,
    /// Whether the user has chosen it. Otherwise it rises with what the shader needs.
    is_model_fixed: bool,
    /// The stages before and after this one, where the program has them.
    neighbors: [Option<&'a Shader>; 2],
    signatures: Signatures,
    usages: &'a mut Usages,
    registers: Registers,
    helpers: Helpers,
    /// The names of the members of each constant buffer, which are globals.
    members: HashMap<VariableId, Vec<Spelling>>,
    /// By function, whether it takes the stream, or the mesh and the payload. Only parameters of
    /// `main` can hold those.
    takes_context: Vec<bool>,
    /// The same, for the function that is being written.
    needs_context: bool,
    lacks_draw_parameters: bool,
    uses_draw_parameters: bool,
    /// Whether a sparse lookup needs the variable for its residency.
    uses_status: bool,
}

type Printer<'a> = text::Printer<'a, Hlsl<'a>>;

impl<'a> Language<'a> for Hlsl<'a> {
    const NAME: &'static str = "HLSL";

    #[inline]
    fn expression(printer: &mut Printer<'a>, node: NodeId, context: Precedence) {
        printer.value(node, context);
    }

    fn statement(printer: &mut Printer<'a>, node: NodeId) {
        printer.any_statement(node);
    }

    fn simple_statement(printer: &mut Printer<'a>, node: NodeId) {
        match printer.shader.declared(node) {
            Some(id) => printer.local(id, node),
            None => printer.discarded_expression(node),
        }
    }

    fn type_name(printer: &mut Printer<'a>, ty: Type) {
        printer.type_name(ty);
    }

    fn constant(printer: &mut Printer<'a>, ty: Type, values: &[Value], context: Precedence) {
        printer.constant(ty, values, context);
    }

    fn splat(
        printer: &mut Printer<'a>,
        ty: Type,
        context: Precedence,
        write: impl FnOnce(&mut Printer<'a>),
    ) {
        printer.cast(ty, context, |printer| printer.call_with("", write));
    }

    fn leaks_loop_variables(&self) -> bool {
        self.model < DEFAULT_MODEL
    }
}

impl Writer {
    /// Returns the text of the stage of `program` at `position`, and the warnings. Its registers
    /// and its shader model go into `reflection`.
    ///
    /// # Errors
    /// The first construct that HLSL, or the `model` that is asked for, cannot express.
    pub fn write(
        &mut self,
        program: &[Shader],
        position: usize,
        model: Option<u16>,
        naming: Naming,
        reflection: &mut Reflection,
    ) -> Result<(String, Vec<Diagnostic>)> {
        let shader = &program[position];
        let (main, body) = find_main(shader)
            .ok_or_else(|| Diagnostic::error(Span::NONE, "the shader has no `main`"))?;
        self.symbols.name_globals(shader, Some(naming), Overloading::No);
        self.symbols.check_hashes(shader)?;
        self.usages.reset(shader);
        let previous = position.checked_sub(1).map(|previous| &program[previous]);
        let hlsl = Hlsl {
            model: model.unwrap_or(DEFAULT_MODEL),
            is_model_fixed: model.is_some(),
            neighbors: [previous, program.get(position + 1)],
            signatures: Signatures::new(shader, previous),
            usages: &mut self.usages,
            registers: Registers::default(),
            helpers: Helpers::default(),
            members: HashMap::new(),
            takes_context: vec![false; shader.function_ids().len()],
            needs_context: false,
            lacks_draw_parameters: self.lacks_draw_parameters,
            uses_draw_parameters: false,
            uses_status: false,
        };
        let mut printer = Printer::new(shader, &mut self.symbols, &mut self.text, hlsl);
        if let Some(span) = shader.properties.index_past_default {
            let note = "give them their values with `--specialize`";
            printer.refuse_with_note(span, "index or size that is out of range by default", note);
        }
        let parts = printer.unit(main, body);
        reflection.target_version = reflection.target_version.max(Some(printer.language.model));
        printer.reflect_registers(reflection);
        printer.finish(&parts)
    }
}

impl Printer<'_> {
    /// Writes all parts of the shader, and returns them in their order. Only writing the code
    /// tells what it needs declared, so that comes first.
    fn unit(&mut self, main: FunctionId, body: NodeId) -> [Range<usize>; 9] {
        self.name_members();
        let start = self.out.len();
        for (function, body) in self.reached_functions(main) {
            self.section(|this| this.function(function, body));
        }
        let functions = start..self.out.len();
        let [head, rest] = self.at_main(main, body);
        let interface = self.interface();
        let globals = self.globals();
        self.at(self.shader[main].span, Self::check_limits);
        let structs = self.structs();
        let helpers = self.section(|this| this.out.push_str(this.language.helpers.text()));
        let macros = self.section(Self::macros);
        let model = self.section(|this| {
            let model = this.language.model;
            this.put(&format!("// Shader model {}.{}\n", model / 10, model % 10));
        });
        [model, macros, structs, globals, interface, helpers, functions, head, rest]
    }

    /// Notes that `what` needs the shader model `lowest`.
    fn require_model(&mut self, lowest: u16, span: Span, what: &str) {
        if lowest <= self.language.model {
            return;
        }
        if !self.language.is_model_fixed {
            return self.language.model = lowest;
        }
        let message =
            format!("HLSL has {what} from shader model {}.{} on", lowest / 10, lowest % 10);
        let note = format!("give `--target-version {lowest}`");
        self.fail(Diagnostic::error(span, message).with_note(note));
    }

    fn is_for_fxc(&self) -> bool {
        self.language.model < DEFAULT_MODEL
    }

    /// Writes the name of a function of the writer's own, which is defined if it is new.
    fn helper(&mut self, stem: &str, result: &str, rest: &str) {
        let name = self.language.helpers.name(stem, result, rest);
        self.out.push_str(name);
    }
}
