//! Lets injected code see the names of the shader that it goes into.

use super::{Checker, Symbol};
use crate::tree::{FunctionId, Name, Namespace, NodeId, Shader, StructKind, Type, VariableId};

impl Checker<'_> {
    /// Lets a snippet call `functions` by their names.
    pub fn see_functions(&mut self, functions: impl IntoIterator<Item = FunctionId>) {
        for id in functions {
            self.overloads.add(self.shader, id);
            self.scopes.bind(self.shader[id].name, Symbol::Function, self.shader[id].span);
        }
    }

    /// Brings the user's names that are in scope at `place` into scope, and makes what is declared
    /// from now on the user's too.
    pub fn see_names_at(&mut self, place: NodeId) {
        self.namespace = Namespace::User;
        for id in self.shader.types.struct_ids() {
            let definition = &self.shader[id];
            let ty = match definition.kind {
                StructKind::Global => Type::of_struct(id),
                StructKind::Referent(..) => Type::reference_to(id),
                _ => continue,
            };
            if definition.namespace == Namespace::User {
                self.scopes.bind(definition.name, Symbol::Type(ty), definition.span);
            }
        }
        self.see_functions(self.shader.own_functions().collect::<Vec<_>>());
        let globals = Vec::from_iter(self.shader.globals().map(|(id, _)| id));
        globals.into_iter().for_each(|id| self.see_variable(id));
        if place != Shader::ROOT {
            self.scopes.enter();
            self.shader.locals_at(place).into_iter().for_each(|id| self.see_variable(id));
        }
    }

    fn see_variable(&mut self, id: VariableId) {
        let variable = &self.shader[id];
        if variable.namespace != Namespace::User {
            return;
        }
        if variable.name != Name::EMPTY {
            return self.scopes.bind(variable.name, Symbol::Variable(id), variable.span);
        }
        if self.shader.types.block(variable.ty).is_some() {
            for (index, field) in (0..).zip(self.shader.types.fields(variable.ty)) {
                self.scopes.bind(field.name, Symbol::Member(id, index), field.span);
            }
        }
    }
}
