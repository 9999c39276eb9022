//! The order of a whole shader's parts.
//!
//! Only writing the code tells which structs it uses and which functions call which. So the parts
//! are written into one buffer as they come, and then copied out in order.

use std::ops::Range;

use super::Printer;
use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{CalleesFirst, FunctionId, Namespace, Subroutine};

/// Where each function's text and calls lie.
#[derive(Debug, Default)]
pub(super) struct Definitions {
    /// By function. One without a body has no text.
    entries: Vec<Definition>,
    order: CalleesFirst,
}

#[derive(Clone, Debug, Default)]
struct Definition {
    text: Range<usize>,
    calls: Range<usize>,
}

impl Printer<'_> {
    pub(super) fn unit(&mut self, definitions: &mut Definitions, out: &mut String) -> Result<()> {
        let shader = self.shader;
        self.symbols.check_hashes(shader)?;
        let globals = self.section(|this| {
            this.redeclare_builtins();
            for (function, body) in
                shader.definitions().filter(|&(id, _)| shader[id].precedes_globals)
            {
                this.function(function, Some(body));
                this.put("\n");
            }
            // Without `main`, an initialiser stays computed, and may name what a pass has declared
            // after it.
            let mut computed = Vec::new();
            for global @ (_, declaration) in shader.globals() {
                if shader.is_computed(global) {
                    computed.push(declaration)
                } else {
                    this.statement(declaration)
                }
            }
            computed.into_iter().for_each(|declaration| this.statement(declaration));
        });
        let early_calls = self.calls.len();
        definitions.entries.clear();
        definitions.entries.resize(shader.function_ids().len(), Definition::default());
        for (function, body) in shader.definitions().filter(|&(id, _)| !shader[id].precedes_globals)
        {
            let first_call = self.calls.len();
            let text = self.section(|this| {
                this.function(function, Some(body));
                this.put("\n");
            });
            definitions.entries[function.index()] =
                Definition { text, calls: first_call..self.calls.len() };
        }
        let prototypes = self.section(|this| this.prototypes(early_calls));
        let structs = self.section(Self::structs);
        let start = self.out.len();
        self.preamble();
        shader.limits.check_output(self.out.len())?;

        out.reserve(self.out.len());
        for part in [start..self.out.len(), structs, prototypes, globals] {
            out.push_str(&self.out[part]);
        }
        let Definitions { entries, order } = definitions;
        order.reset(entries.len());
        for (function, _) in shader.definitions() {
            let calls_of = |caller: FunctionId| entries[caller.index()].calls.clone();
            let place = |function: FunctionId| {
                out.push_str(&self.out[entries[function.index()].text.clone()])
            };
            order
                .visit(function, calls_of, |call| self.calls[call], place)
                .map_err(|_| Diagnostic::error(shader[function].span, "GLSL has no recursion"))?;
        }
        Ok(())
    }

    /// Writes a part of the shader after an empty line, if there is anything in it.
    fn section(&mut self, write: impl FnOnce(&mut Self)) -> Range<usize> {
        let start = self.out.len();
        self.put("\n");
        write(self);
        start..if self.out.len() > start + 1 { self.out.len() } else { start }
    }

    /// Declares subroutine types, what the first `early_calls` calls need, and what another shader
    /// defines.
    fn prototypes(&mut self, early_calls: usize) {
        let shader = self.shader;
        let calls = self.calls.iter().enumerate();
        let calls = calls
            .filter(|&(position, &callee)| position < early_calls || shader.body(callee).is_none());
        let types = shader.function_ids().filter(|&id| shader[id].subroutine == Subroutine::Type);
        let mut functions: Vec<FunctionId> =
            types.chain(calls.map(|(_, &callee)| callee)).collect();
        functions.sort_unstable();
        functions.dedup();
        for function in functions {
            self.function(function, None);
            self.put("\n");
        }
    }

    fn structs(&mut self) {
        let types = &self.shader.types;
        for id in types.struct_ids().rev() {
            if self.symbols.is_used(id) {
                let inner = types[id]
                    .fields
                    .iter()
                    .filter_map(|field| types.innermost(field.ty).struct_id());
                inner.for_each(|inner| _ = self.symbols.use_struct(inner));
            }
        }
        for id in types.struct_ids().filter(|&id| types[id].namespace != Namespace::Builtin) {
            if self.symbols.is_used(id) {
                self.put("struct ");
                self.members(id);
                self.put(";\n");
            }
        }
    }
}
