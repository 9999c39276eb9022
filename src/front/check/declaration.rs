//! Declarations of variables.

use super::layout::LayoutSite;
use super::{
    Checker, Identifier, Symbol, TypeSpecifier, WrittenQualifiers, already_reported, error, forbid,
};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    Holds, Known, LayoutKey, Name, NodeId, Op, Precision, Qualifiers, Scalar, Type, Value,
    Variable, VariableId,
};

impl Checker<'_> {
    /// Obeys `struct S { ... };`, `int;`, or the defaults of atomic counters.
    pub fn empty_declaration(&mut self, written: &WrittenQualifiers, specifier: &TypeSpecifier) {
        let checked = self.check_empty_declaration(written, specifier);
        self.report_failure(checked);
        if let Some(binding) = written.layout.get(LayoutKey::Binding)
            && let Some(offset) = written.layout.get(LayoutKey::Offset)
        {
            self.layouts.counter_offsets.insert(binding, offset);
        }
    }

    fn check_empty_declaration(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
    ) -> Result<()> {
        let ty = specifier.ty;
        let storage = self.storage_of(written)?;
        let needs_size = self.is_es() && self.holds(ty, Holds::UNSIZED);
        forbid(needs_size, specifier.span, "this array needs a size")?;
        if written.precision != Precision::None || ty.is_opaque() {
            self.precision(written, specifier)?;
        }
        self.check_qualifiers(written.flags, storage, ty, written.span)?;
        self.check_layout(written, storage, LayoutSite::Variable(ty))
    }

    /// A variable that is not declared yet. `ty` has the dimensions after its name.
    #[inline]
    pub fn new_variable(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
        Identifier { name, span }: Identifier,
        ty: Type,
    ) -> Result<Variable> {
        let storage = self.storage_of(written)?;
        forbid(ty == Type::VOID, span, "a variable cannot be `void`")?;
        let precision = self.precision(written, specifier)?;
        Ok(Variable {
            namespace: self.namespace,
            qualifiers: written.flags,
            span,
            ..Variable::internal(name, ty, precision, storage)
        })
    }

    /// Declares `variable` with its checked initialiser, and pushes the declaration.
    #[inline]
    pub fn declare_variable(
        &mut self,
        written: &WrittenQualifiers,
        mut variable: Variable,
        mut value: Option<NodeId>,
        span: Span,
    ) -> Result<()> {
        let checked = if value.is_none() && variable.qualifiers.contains(Qualifiers::CONST) {
            Err(error(variable.span, "a constant needs an initialiser"))
        } else {
            self.check_variable(written, &mut variable)
        };
        if let Err(error) = checked {
            return Err(self.reject_variable(variable, error));
        }
        if matches!(variable.known, Known::Specialized(_)) {
            value = self.specialize(&mut variable)?.or(value);
        }
        let id = self.add_declared(variable);
        self.push_statement(Op::Declaration(id), span, value.as_slice());
        if self.scopes.is_global() { self.size_per_vertex_array(id) } else { Ok(()) }
    }

    /// Reports `error`, and declares `variable` all the same if its uses can be checked. Those of
    /// a constant need its value, and those of an array its size.
    #[cold]
    #[inline(never)]
    pub fn reject_variable(&mut self, variable: Variable, error: Diagnostic) -> Diagnostic {
        self.report(error);
        let is_const = variable.qualifiers.contains(Qualifiers::CONST);
        if !is_const && !self.holds(variable.ty, Holds::UNSIZED) {
            self.add_declared(variable);
        }
        already_reported()
    }

    #[inline]
    pub(super) fn add_declared(&mut self, variable: Variable) -> VariableId {
        let Variable { name, span, .. } = variable;
        let id = self.shader.add_variable(variable);
        if name != Name::EMPTY {
            self.declare(name, Symbol::Variable(id), span);
        }
        id
    }

    /// Pushes the declaration in a loop's test, `bool b = value`, and returns the assignment that
    /// the loop tests.
    pub fn declare_condition(
        &mut self,
        written: &WrittenQualifiers,
        mut variable: Variable,
        value: NodeId,
        span: Span,
    ) -> Result<NodeId> {
        self.check_variable(written, &mut variable)?;
        variable.qualifiers -= Qualifiers::CONST;
        variable.known = Known::Nothing;
        let name_span = variable.span;
        let id = self.add_declared(variable);
        self.push_statement(Op::Declaration(id), span, &[]);
        let target = self.use_variable(id, name_span);
        Ok(self.shader.add_node(Op::Assign(None), self.shader.ty(value), span, &[target, value]))
    }

    /// The value that the options fix for the specialisation constant `id`, as a `scalar`.
    pub(super) fn fixed_constant(
        &self,
        id: u32,
        scalar: Scalar,
        span: Span,
    ) -> Result<Option<Value>> {
        let fixed = &self.context.options.fixed_constants;
        let Some(&(_, number)) = fixed.iter().rfind(|(other, _)| *other == id) else {
            return Ok(None);
        };
        let value = Value::exactly(number, scalar);
        let message = "the value that is given for this specialisation constant is not of its type";
        forbid(value.is_none(), span, message)?;
        Ok(value)
    }

    /// If the options fix the value of a specialisation constant, makes it a plain constant and
    /// returns its new initialiser.
    #[cold]
    pub(super) fn specialize(&mut self, variable: &mut Variable) -> Result<Option<NodeId>> {
        let Some(id) = variable.layout.get(LayoutKey::ConstantId) else { return Ok(None) };
        let Some(scalar) = variable.ty.scalar() else { return Ok(None) };
        let Some(value) = self.fixed_constant(id, scalar, variable.span)? else { return Ok(None) };
        let constant = self.shader.add_values(&[value]);
        variable.layout.remove(LayoutKey::ConstantId);
        variable.known = Known::Constant(constant);
        Ok(Some(self.shader.add_node(Op::Constant(constant), variable.ty, variable.span, &[])))
    }
}
