//! Functions and their prototypes.

use super::Printer;
use crate::tree::{FunctionId, NodeId, Storage, Subroutine};

impl Printer<'_> {
    /// Writes a definition, or without a `body` a prototype.
    pub(super) fn function(&mut self, id: FunctionId, body: Option<NodeId>) {
        let function = &self.shader[id];
        self.subroutine_qualifier(&function.subroutine);
        self.keywords(function.qualifiers);
        self.precision(function.precision, function.result);
        self.type_name(function.result);
        self.put(" ");
        self.symbol(self.symbols.function(id));
        let scope = self.symbols.enter_scope();
        self.put("(");
        self.list(&function.parameters, |this, &parameter| {
            debug_assert!(matches!(this.shader[parameter].storage, Storage::Parameter(_)));
            this.declaration(parameter);
        });
        if let Some(body) = body {
            self.put(") ");
            self.block(body);
        } else {
            self.put(");");
        }
        self.symbols.leave_scope(scope);
    }

    fn subroutine_qualifier(&mut self, subroutine: &Subroutine) {
        match subroutine {
            Subroutine::No => {}
            Subroutine::Type => self.put("subroutine "),
            Subroutine::Choice(types, index) => {
                if let Some(index) = *index {
                    self.put("layout(index = ");
                    self.number(index);
                    self.put(") ");
                }
                self.put("subroutine(");
                self.list(types, |this, &prototype| this.symbol(this.symbols.function(prototype)));
                self.put(") ");
            }
        }
    }
}
