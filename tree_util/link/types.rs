//! The types of one shader as those of another.

use super::transfer::Transfer;
use crate::diagnostic::{Result, Span};
use crate::tree::{
    Field, Length, Name, Namespace, Precision, Scalar, Struct, StructId, StructKind, Type, TypeKind,
};

impl Transfer<'_> {
    pub(super) fn note_own_structs(&mut self) {
        for id in self.into.types.struct_ids() {
            let Struct { name, ref kind, .. } = self.into[id];
            if matches!(kind, StructKind::Global | StructKind::Referent(..)) {
                self.own.structs.insert(name, id);
                self.own.names.insert(name);
            }
        }
    }

    pub(super) fn ty(&mut self, ty: Type) -> Result<Type> {
        let from = self.from;
        Ok(match from.types.kind(ty) {
            TypeKind::Array(element, length) => {
                let (element, length) = (self.ty(element)?, self.length(length)?);
                self.into.types.array(element, length)
            }
            TypeKind::Struct(id) => Type::of_struct(self.structure(id)?),
            TypeKind::Reference(id) => Type::reference_to(self.referent(id)),
            TypeKind::Subroutine(id) => Type::subroutine(self.subroutine_type(id)?),
            TypeKind::Template(template) => {
                let mut parameters = Vec::new();
                for &parameter in from.types.parameters(ty) {
                    parameters.push(self.length(parameter)?);
                }
                let instance = self.into.types.instantiate(
                    template,
                    ty.component().unwrap_or(Scalar::Float),
                    &parameters,
                );
                instance.ok_or_else(|| self.error(Span::NONE, "there are too many types"))?
            }
            _ => ty,
        })
    }

    fn length(&mut self, length: Length) -> Result<Length> {
        let Length::Specialized(node, default) = length else { return Ok(length) };
        if !self.specialized.contains_key(&node) {
            let copy = self.node(node)?;
            self.specialized.insert(node, copy);
        }
        Ok(Length::Specialized(self.specialized[&node], default))
    }

    /// The precision for a `ty` that has `precision` in `from`. In ESSL it needs one.
    pub(super) fn precision(&self, precision: Precision, ty: Type) -> Precision {
        precision.or(self.into.highest_precision(ty))
    }

    pub(super) fn fields(&mut self, id: StructId) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for field in &self.from[id].fields {
            let ty = self.ty(field.ty)?;
            fields.push(Field {
                name: self.name(field.name),
                ty,
                precision: self.precision(field.precision, ty),
                span: self.span(field.span),
                ..field.clone()
            });
        }
        Ok(fields)
    }

    /// Two structs are the same if they have the same name and members (GLSL 4.60, 4.2).
    fn structure(&mut self, id: StructId) -> Result<StructId> {
        if let Some(&known) = self.struct_ids.get(&id) {
            return Ok(known);
        }
        let fields = self.fields(id)?;
        let mut definition = self.definition(id, fields);
        let is_global = definition.kind == StructKind::Global;
        let namesake = self.own.structs.get(&definition.name).filter(|_| is_global);
        let own = match namesake {
            Some(&own) if have_same_members(&self.into[own].fields, &definition.fields) => own,
            _ => {
                let is_named = definition.name != Name::EMPTY;
                if is_global && is_named && definition.namespace == Namespace::User {
                    definition.name = self.free_name(definition.name);
                }
                self.into.types.add_struct(definition)
            }
        };
        self.struct_ids.insert(id, own);
        Ok(own)
    }

    fn definition(&mut self, id: StructId, fields: Vec<Field>) -> Struct {
        let Struct { name, namespace, ref kind, span, .. } = self.from[id];
        Struct {
            name: self.name(name),
            namespace,
            kind: kind.clone(),
            fields,
            span: self.span(span),
        }
    }

    fn referent(&mut self, id: StructId) -> StructId {
        if let Some(&known) = self.struct_ids.get(&id) {
            return known;
        }
        let definition = self.definition(id, Vec::new());
        let own = match self.own.structs.get(&definition.name) {
            Some(&own) => own,
            None => self.into.types.add_struct(definition),
        };
        self.struct_ids.insert(id, own);
        self.pending_referents.push(id);
        own
    }

    pub(super) fn define_referent(&mut self, id: StructId) -> Result<()> {
        let own = self.struct_ids[&id];
        let fields = self.fields(id)?;
        let Struct { name, span, ref kind, fields: ref own_fields, .. } = self.into[own];
        if own_fields.is_empty() {
            self.into.types.edit_struct(own, |referent| referent.fields = fields);
        } else if *kind != self.from[id].kind || !have_same_members(own_fields, &fields) {
            return Err(self.conflict(name, self.from[id].span, span, "has other members here"));
        }
        Ok(())
    }
}

pub(super) fn have_same_members(own: &[Field], theirs: &[Field]) -> bool {
    let is_same = |(own, theirs): (&Field, &Field)| {
        (own.name, own.ty, own.qualifiers) == (theirs.name, theirs.ty, theirs.qualifiers)
            && own.layout.has_same_keys(&theirs.layout)
    };
    own.len() == theirs.len() && own.iter().zip(theirs).all(is_same)
}
