//! The functions of one shader as those of another.

use super::transfer::{Linkage, Transfer};
use crate::diagnostic::Result;
use crate::tree::{CallGraph, Function, FunctionId, Name, Namespace, NodeId, Op, Subroutine, Type};
use crate::tree_util::to_glsl;

impl Transfer<'_> {
    pub(super) fn note_own_functions(&mut self) {
        for id in self.into.function_ids() {
            if self.into[id].namespace == Namespace::User {
                self.own.functions.insert(self.signature(&self.into[id]), id);
                self.own.names.insert(self.into[id].name);
            }
        }
    }

    /// The name and the parameter types of a function of `into`.
    fn signature(&self, function: &Function) -> (Name, Vec<Type>) {
        (function.name, function.parameters.iter().map(|&id| self.into[id].ty).collect())
    }

    /// Copies each function for which `is_needed` holds.
    pub(super) fn functions(&mut self, is_needed: &[bool]) -> Result<()> {
        for id in CallGraph::new(self.from).callees_first().unwrap_or_default() {
            if is_needed[id.index()] && !self.function_ids.contains_key(&id) {
                self.function(id)?;
            }
        }
        Ok(())
    }

    pub(super) fn subroutine_type(&mut self, id: FunctionId) -> Result<FunctionId> {
        if !self.function_ids.contains_key(&id) {
            self.function(id)?;
        }
        Ok(self.function_ids[&id])
    }

    fn function(&mut self, id: FunctionId) -> Result<()> {
        let mut copy = self.header(id)?;
        let body = self.from.body(id).map(|body| self.node(body)).transpose()?;
        let is_linked = copy.namespace == Namespace::User;
        let namesake =
            self.own.functions.get(&self.signature(&copy)).copied().filter(|_| is_linked);
        let own = match (namesake, body) {
            (Some(own), Some(body)) if self.into.body(own).is_some() => {
                if self.is_same_definition(own, &copy, body) {
                    self.function_ids.insert(id, own);
                    return Ok(());
                }
                if !matches!(self.linkage, Linkage::Import(wanted) if !wanted.contains(&id)) {
                    let span = self.into[own].span;
                    return Err(self.conflict(
                        copy.name,
                        self.from[id].span,
                        span,
                        "is defined twice",
                    ));
                }
                copy.name = self.free_name(copy.name);
                self.into.add_function(copy)
            }
            (Some(own), _) => {
                self.check_prototype(id, own, &copy)?;
                if body.is_some() {
                    self.into[own] = copy;
                }
                own
            }
            (None, _) => {
                self.own.names.insert(copy.name);
                self.into.add_function(copy)
            }
        };
        self.function_ids.insert(id, own);
        if let Some((body, original)) = body.zip(self.from[id].definition) {
            let span = self.span(self.from.span(original));
            let definition = self.into.add_node(Op::Function(own), Type::VOID, span, &[body]);
            for &hint in self.from.hints(original) {
                self.into.add_hint(definition, hint);
            }
            self.into[own].definition = Some(definition);
            self.items.push((self.from.position(original), definition));
        }
        Ok(())
    }

    /// The function `id` without its body.
    fn header(&mut self, id: FunctionId) -> Result<Function> {
        let theirs = &self.from[id];
        let mut copy =
            Function { definition: None, span: self.span(theirs.span), ..theirs.clone() };
        copy.name = self.name(theirs.name);
        copy.result = self.ty(theirs.result)?;
        copy.precision = self.precision(theirs.precision, copy.result);
        for parameter in &mut copy.parameters {
            *parameter = self.variable(*parameter)?;
        }
        if let Subroutine::Choice(types, _) = &mut copy.subroutine {
            for ty in types {
                *ty = self.subroutine_type(*ty)?;
            }
        }
        Ok(copy)
    }

    fn check_prototype(&self, id: FunctionId, own: FunctionId, copy: &Function) -> Result<()> {
        let into = &*self.into;
        let mut parameters = into[own].parameters.iter().zip(&copy.parameters);
        let predicate = if into[own].result != copy.result {
            "has another return type here"
        } else if parameters.any(|(&own, &theirs)| into[own].storage != into[theirs].storage) {
            "has other qualifiers on its parameters here"
        } else {
            return Ok(());
        };
        Err(self.conflict(copy.name, self.from[id].span, into[own].span, predicate))
    }

    /// Whether an import would only repeat `own`. Each thing that differs has got another name by
    /// now, so equal text is equal code.
    fn is_same_definition(&self, own: FunctionId, copy: &Function, body: NodeId) -> bool {
        let into = &*self.into;
        let mut parameters = into[own].parameters.iter().zip(&copy.parameters);
        matches!(self.linkage, Linkage::Import(_))
            && into[own].result == copy.result
            && parameters.all(|(&own, &theirs)| {
                (into[own].name, into[own].storage) == (into[theirs].name, into[theirs].storage)
            })
            && into.body(own).is_some_and(|own| to_glsl(into, own) == to_glsl(into, body))
    }
}
