//! The memory of modules that have been written, for the next to use.

use naga::{Function, Module};

use super::builder::Facts;

/// All in it is empty.
#[derive(Default)]
pub(crate) struct Spare {
    modules: Vec<Module>,
    functions: Vec<Function>,
    pub(super) facts: Vec<Facts>,
}

impl Spare {
    pub(super) fn module(&mut self) -> Module {
        self.modules.pop().unwrap_or_default()
    }

    pub(super) fn function(&mut self) -> Function {
        self.functions.pop().unwrap_or_default()
    }

    pub fn reclaim(&mut self, used: Module) {
        let Module { mut types, mut global_variables, mut functions, mut entry_points, .. } = used;
        let entries = entry_points.drain(..).map(|entry| entry.function);
        for function in functions.drain().map(|(_, function, _)| function).chain(entries) {
            let Function {
                mut expressions, mut named_expressions, mut arguments, mut body, ..
            } = function;
            expressions.clear();
            named_expressions.clear();
            arguments.clear();
            body.cull(..);
            self.functions.push(Function {
                expressions,
                named_expressions,
                arguments,
                body,
                ..Function::default()
            });
        }
        types.clear();
        global_variables.clear();
        self.modules.push(Module { types, global_variables, entry_points, ..Module::default() });
    }
}
