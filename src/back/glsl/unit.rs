//! The order of a whole shader's parts.
//!
//! Only writing the code tells which structs it uses and which functions call which. So the parts are written
//! into one buffer as they come, and then copied out in order.

use std::ops::Range;

use super::Printer;
use crate::diagnostic::Result;
use crate::tree::{FunctionId, Namespace, Subroutine};

/// Where each function's text and calls lie.
#[derive(Debug, Default)]
pub(super) struct Definitions {
    /// By function. An entry is taken when the function is placed.
    entries: Vec<Option<Definition>>,
    /// The callers that wait for their callees to be placed.
    waiting: Vec<Definition>,
}

#[derive(Clone, Debug)]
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
            shader.globals().for_each(|(_, declaration)| this.statement(declaration));
        });
        let early_calls = self.calls.len();
        definitions.entries.clear();
        definitions.entries.resize(shader.function_ids().len(), None);
        for (function, body) in shader.definitions() {
            let first_call = self.calls.len();
            let text = self.section(|this| {
                this.function(function, Some(body));
                this.put("\n");
            });
            definitions.entries[function.index()] = Some(Definition { text, calls: first_call..self.calls.len() });
        }
        let prototypes = self.section(|this| this.prototypes(early_calls));
        let structs = self.section(Self::structs);
        let start = self.out.len();
        self.preamble();

        out.reserve(self.out.len());
        for part in [start..self.out.len(), structs, prototypes, globals] {
            out.push_str(&self.out[part]);
        }
        shader.definitions().for_each(|(function, _)| self.place(function, definitions, out));
        Ok(())
    }

    /// Writes a part of the shader after an empty line, if there is anything in it.
    fn section(&mut self, write: impl FnOnce(&mut Self)) -> Range<usize> {
        let start = self.out.len();
        self.put("\n");
        write(self);
        start..if self.out.len() > start + 1 { self.out.len() } else { start }
    }

    /// Declares subroutine types, what the first `early_calls` calls need, and what another shader defines.
    fn prototypes(&mut self, early_calls: usize) {
        let shader = self.shader;
        let calls = self.calls.iter().enumerate();
        let calls = calls.filter(|&(position, &callee)| position < early_calls || shader.body(callee).is_none());
        let types = shader.function_ids().filter(|&id| shader[id].subroutine == Subroutine::Type);
        let mut functions: Vec<FunctionId> = types.chain(calls.map(|(_, &callee)| callee)).collect();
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
                let inner = types[id].fields.iter().filter_map(|field| types.innermost(field.ty).struct_id());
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

    /// Copies out `function` after all that it calls, each only once. A chain of calls may be too long to recurse on.
    fn place(&self, function: FunctionId, Definitions { entries, waiting }: &mut Definitions, out: &mut String) {
        waiting.extend(entries[function.index()].take());
        while let Some(caller) = waiting.last_mut() {
            match caller.calls.find_map(|call| entries[self.calls[call].index()].take()) {
                Some(callee) => waiting.push(callee),
                None => out.extend(waiting.pop().map(|caller| &self.out[caller.text])),
            }
        }
    }
}
