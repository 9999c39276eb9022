//! The variables of one shader as those of another.

use super::transfer::{Linkage, Transfer};
use super::types::have_same_members;
use crate::diagnostic::Result;
use crate::interface::interface_name;
use crate::tree::{
    Known, Length, Name, Namespace, NodeId, Qualifiers, StaticUse, Storage, StructId, Subtree,
    Type, Value, Variable, VariableId,
};

/// One shader may state these, and another leave them out.
const OPTIONAL: Qualifiers =
    Qualifiers::INVARIANT.union(Qualifiers::PRECISE).union(Qualifiers::SMOOTH);

impl Transfer<'_> {
    pub(super) fn note_own_variables(&mut self) {
        let into = &*self.into;
        for (id, declaration) in into.globals() {
            let name = interface_name(into, &into[id]);
            self.own.variables.entry(name).or_default().push((id, declaration));
            self.own.names.extend([name, into[id].name]);
            if into[id].name == Name::EMPTY {
                self.own.names.extend(into.types.fields(into[id].ty).iter().map(|it| it.name));
            }
        }
    }

    pub(super) fn variable(&mut self, id: VariableId) -> Result<VariableId> {
        if let Some(&known) = self.variable_ids.get(&id) {
            return Ok(known);
        }
        let own = match self.counterpart(id)? {
            Some(own) => self.merge(id, own).map(|()| own)?,
            None => self.copy_variable(id)?,
        };
        self.variable_ids.insert(id, own);
        if self.declarations.contains_key(&id) {
            self.pending_globals.push(id);
        }
        Ok(own)
    }

    /// The variable of `into` that is the same as `id`.
    fn counterpart(&mut self, id: VariableId) -> Result<Option<VariableId>> {
        let from = self.from;
        let theirs = &from[id];
        if let Some(builtin) = theirs.builtin {
            let stage = self.into.stage();
            if stage == from.stage() {
                return Ok(self.into.find_builtin(builtin));
            } else if builtin.spellings().any(|(_, it)| it.suits_stage(stage)) {
                return Ok(Some(self.into.builtin(builtin)));
            }
            return Err(self.wrong_stage(builtin.name()));
        }
        if theirs.storage.is_in_function() || theirs.namespace != Namespace::User {
            return Ok(None);
        }
        if matches!(theirs.storage, Storage::In | Storage::Out) && from.stage() != self.into.stage()
        {
            return Err(self.wrong_stage(&from[interface_name(from, theirs)]));
        }
        let name = self.name(interface_name(from, theirs));
        let mut namesakes = self.own.variables.get(&name).into_iter().flatten().map(|&(id, _)| id);
        Ok(namesakes.find(|&own| self.is_same_variable(theirs, &self.into[own])))
    }

    /// Whether two globals of one name are one variable.
    fn is_same_variable(&self, theirs: &Variable, own: &Variable) -> bool {
        if self.from.types.block(theirs.ty).is_some() {
            return own.storage == theirs.storage && self.into.types.block(own.ty).is_some();
        }
        match (theirs.known, own.known) {
            (Known::Constant(their_value), Known::Constant(own_value)) => {
                let [their_type, own_type] = [theirs.ty, own.ty];
                self.from.type_name(their_type) == self.into.type_name(own_type)
                    && Value::are_identical(
                        self.from.values(their_value, their_type),
                        self.into.values(own_value, own_type),
                    )
            }
            (Known::Constant(_), _) | (_, Known::Constant(_)) => false,
            (Known::Specialized(_), _) => true,
            _ if matches!(self.linkage, Linkage::ByName) || theirs.storage.is_interface() => true,
            _ => self.into.sources.is_same_place(own.span, self.span(theirs.span)),
        }
    }

    fn copy_variable(&mut self, id: VariableId) -> Result<VariableId> {
        let theirs = &self.from[id];
        let ty = self.ty(theirs.ty)?;
        let mut name = self.name(theirs.name);
        let is_private = matches!(theirs.storage, Storage::Global | Storage::Shared);
        if is_private && theirs.namespace == Namespace::User && name != Name::EMPTY {
            name = self.free_name(name);
        }
        let known = match theirs.known {
            Known::Nothing => Known::Nothing,
            Known::Constant(values) => Known::Constant(self.values(values, theirs.ty)),
            Known::Specialized(values) => Known::Specialized(self.values(values, theirs.ty)),
        };
        let precision = self.precision(theirs.precision, ty);
        let span = self.span(theirs.span);
        Ok(self.into.add_variable(Variable { name, ty, precision, known, span, ..theirs.clone() }))
    }

    /// Adds to `own` what `from` says of the same variable.
    fn merge(&mut self, id: VariableId, own: VariableId) -> Result<()> {
        let theirs = &self.from[id];
        let name = interface_name(self.into, &self.into[own]);
        let own_span = self.into[own].span;
        let differs = |this: &Self, what: &str| {
            Err(this.conflict(name, theirs.span, own_span, &format!("has {what} here")))
        };
        if let Some(their_block) = self.from.types.block(theirs.ty)
            && let Some(own_block) = self.into.types.block(self.into[own].ty)
            && !self.merge_blocks(their_block, own_block)?
        {
            return differs(self, "other members");
        }
        let their_type = self.ty(theirs.ty)?;
        let Some(ty) = self.common_type(theirs, their_type, &self.into[own]) else {
            return differs(self, "another type");
        };
        let variable = &self.into[own];
        let qualifiers = (variable.qualifiers ^ theirs.qualifiers) - OPTIONAL;
        if variable.builtin.is_none()
            && (variable.storage != theirs.storage || !qualifiers.is_empty())
        {
            return differs(self, "other qualifiers");
        }
        if variable.layout.contradicts(&theirs.layout).is_some() {
            return differs(self, "another layout");
        }
        let variable = &mut self.into[own];
        let is_implicit = variable.static_use & theirs.static_use & StaticUse::SIZED_BY_INDICES;
        variable.static_use |= theirs.static_use;
        variable.static_use.set(StaticUse::SIZED_BY_INDICES, !is_implicit.is_empty());
        variable.qualifiers |= theirs.qualifiers;
        variable.layout.merge(&theirs.layout);
        variable.ty = ty;
        Ok(())
    }

    /// Returns whether the blocks agree. An array in `gl_PerVertex` gets the greater size.
    fn merge_blocks(&mut self, theirs: StructId, own: StructId) -> Result<bool> {
        self.struct_ids.insert(theirs, own);
        let fields = self.fields(theirs)?;
        if self.into[own].namespace != Namespace::Builtin {
            return Ok(have_same_members(&self.into[own].fields, &fields));
        }
        for field in fields {
            let types = &mut self.into.types;
            if let Some(position) = types.find_field(Type::of_struct(own), field.name)
                && types.array_length(field.ty)
                    > types.array_length(types[own].fields[position as usize].ty)
            {
                types.edit_struct(own, |block| block.fields[position as usize].ty = field.ty);
            }
        }
        Ok(true)
    }

    /// An array that one shader sizes by its indices may be larger in the other (GLSL 4.60, 4.1.9).
    fn common_type(&self, theirs: &Variable, their_type: Type, own: &Variable) -> Option<Type> {
        if their_type == own.ty {
            return Some(own.ty);
        }
        let (their_element, their_length) = self.into.types.as_array(their_type)?;
        let (own_element, own_length) = self.into.types.as_array(own.ty)?;
        let (smaller, length, larger) = if their_length.get() < own_length.get() {
            (theirs, their_length, own.ty)
        } else {
            (own, own_length, their_type)
        };
        let can_grow = length == Length::Unsized
            || smaller.builtin.is_some()
            || smaller.static_use.contains(StaticUse::SIZED_BY_INDICES);
        (their_element == own_element && can_grow).then_some(larger)
    }

    /// Declares the copy of the global `id`, or gives its initialiser to its counterpart.
    pub(super) fn declare(&mut self, id: VariableId) -> Result<()> {
        let declaration = self.declarations[&id];
        let own = self.variable_ids[&id];
        let name = interface_name(self.into, &self.into[own]);
        let mut namesakes = self.own.variables.get(&name).into_iter().flatten();
        let Some(&(_, own_declaration)) = namesakes.find(|&&(other, _)| other == own) else {
            let copy = self.node(declaration)?;
            self.items.push((self.from.position(declaration), copy));
            return Ok(());
        };
        let &[value] = self.from.children(declaration) else { return Ok(()) };
        match *self.into.children(own_declaration) {
            [own_value] if self.is_same_value(value, own_value) => Ok(()),
            [_] => {
                let predicate = "is initialised in both shaders, but not with one constant";
                Err(self.conflict(name, self.from[id].span, self.into[own].span, predicate))
            }
            _ => {
                let value = self.node(value)?;
                self.into.push_child(own_declaration, Subtree(value));
                Ok(())
            }
        }
    }

    fn is_same_value(&self, theirs: NodeId, own: NodeId) -> bool {
        match self.from.constant(theirs).zip(self.into.constant(own)) {
            Some((theirs, own)) => Value::are_identical(theirs, own),
            None => self
                .into
                .sources
                .is_same_place(self.into.span(own), self.span(self.from.span(theirs))),
        }
    }
}
