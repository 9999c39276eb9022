//! The order of a whole shader's parts.
//!
//! Only writing the code tells which structs it uses and which functions call which. So the parts
//! are written into one buffer as they come, and then copied out in order.

use std::ops::Range;

use super::Printer;
use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{CalleesFirst, FunctionId, Namespace, NodeId, Subroutine};

/// The text and the calls of each function.
#[derive(Debug, Default)]
pub(super) struct Definitions {
    /// By function. One without a body has no text.
    entries: Vec<Definition>,
    order: CalleesFirst,
}

#[derive(Clone, Debug, Default)]
struct Definition {
    /// In the printer's text.
    text: Range<usize>,
    /// In the printer's calls.
    calls: Range<usize>,
}

impl Printer<'_> {
    /// Appends the whole shader to `out`.
    pub(super) fn unit(&mut self, definitions: &mut Definitions, out: &mut String) -> Result<()> {
        self.symbols.check_hashes(self.shader)?;
        let globals = self.section(Self::globals);
        let early_calls = self.language.calls.len();
        self.functions(&mut definitions.entries);
        let prototypes = self.section(|this| this.prototypes(early_calls));
        let structs = self.section(Self::structs);
        let preamble_start = self.out.len();
        self.preamble();
        let preamble = preamble_start..self.out.len();
        self.shader.limits.check_output(self.out.len())?;

        let written = self.out.as_str();
        out.reserve(written.len());
        for part in [preamble, structs, prototypes, globals] {
            out.push_str(&written[part]);
        }
        self.copy_functions(definitions, written, out)
    }

    /// Writes the global variables, and the functions that must come before them.
    fn globals(&mut self) {
        let shader = self.shader;
        self.redeclare_builtins();
        for (function, body) in shader.definitions() {
            if shader[function].precedes_globals {
                self.function_line(function, Some(body));
            }
        }
        // In a shader without `main`, a computed initialiser stays where it is. It may name what a
        // pass has declared after it, so it comes last.
        let mut computed = Vec::new();
        for (variable, declaration) in shader.globals() {
            if shader.is_computed((variable, declaration)) {
                computed.push(declaration);
            } else {
                self.statement(declaration);
            }
        }
        self.statements(&computed);
    }

    fn functions(&mut self, entries: &mut Vec<Definition>) {
        let shader = self.shader;
        entries.clear();
        entries.resize(shader.function_ids().len(), Definition::default());
        for (function, body) in shader.definitions() {
            if shader[function].precedes_globals {
                continue;
            }
            let first_call = self.language.calls.len();
            let text = self.section(|this| this.function_line(function, Some(body)));
            entries[function.index()] =
                Definition { text, calls: first_call..self.language.calls.len() };
        }
    }

    fn function_line(&mut self, function: FunctionId, body: Option<NodeId>) {
        if body.is_some() {
            self.mark_function(function);
        }
        self.function(function, body);
        self.put("\n");
    }

    /// Appends the `written` text of each function to `out`, after that of its callees.
    fn copy_functions(
        &self,
        definitions: &mut Definitions,
        written: &str,
        out: &mut String,
    ) -> Result<()> {
        let shader = self.shader;
        let Definitions { entries, order } = definitions;
        order.reset(entries.len());
        for (function, _) in shader.definitions() {
            let calls_of = |caller: FunctionId| entries[caller.index()].calls.clone();
            let callee_of = |call: usize| self.language.calls[call];
            let copy = |function: FunctionId| {
                out.push_str(&written[entries[function.index()].text.clone()]);
            };
            if order.visit(function, calls_of, callee_of, copy).is_err() {
                return Err(Diagnostic::error(shader[function].span, "GLSL has no recursion"));
            }
        }
        Ok(())
    }

    /// Declares subroutine types, the callees of the first `early_calls` calls, and the functions
    /// that another shader defines.
    fn prototypes(&mut self, early_calls: usize) {
        let shader = self.shader;
        let mut functions = Vec::new();
        for function in shader.function_ids() {
            if shader[function].subroutine == Subroutine::Type {
                functions.push(function);
            }
        }
        for (position, &callee) in self.language.calls.iter().enumerate() {
            if position < early_calls || shader.body(callee).is_none() {
                functions.push(callee);
            }
        }
        tiny_sort::unstable::sort(&mut functions);
        functions.dedup();
        for function in functions {
            self.function_line(function, None);
        }
    }

    /// Defines the structs that the text has named, and those inside them.
    fn structs(&mut self) {
        let types = &self.shader.types;
        self.symbols.use_inner_structs(types);
        for id in types.struct_ids() {
            if self.symbols.is_used(id) && types[id].namespace != Namespace::Builtin {
                self.mark(types[id].span);
                self.put("struct ");
                self.members(id);
                self.put(";\n");
            }
        }
    }
}
