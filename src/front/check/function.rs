//! Functions: signatures, prototypes and definitions.

use super::overloads::parameter_types;
use super::{
    Checker, Checkpoint, Identifier, Symbol, TypeSpecifier, WrittenQualifiers, error, forbid,
};
use crate::diagnostic::{Result, Span, codes};
use crate::dialect::{Extension, Feature, Limit};
use crate::tree::{
    Direction, Function, FunctionId, Holds, Keyword, LayoutKey, Name, NodeId, Op, Qualifiers,
    Storage, Subroutine, Type, Variable, VariableId,
};

impl Checker<'_> {
    /// A function with its return type and name, and no parameters yet.
    pub fn new_function(
        &mut self,
        written: &WrittenQualifiers,
        result: &TypeSpecifier,
        Identifier { name, span }: Identifier,
    ) -> Result<Function> {
        self.check_return_type(written, result)?;
        let precision = self.precision(written, result)?;
        let subroutine = match &written.subroutine {
            None => Subroutine::No,
            Some(types) if types.is_empty() => Subroutine::Type,
            Some(types) => Subroutine::Choice(types.clone(), written.layout.get(LayoutKey::Index)),
        };
        Ok(Function {
            namespace: self.namespace,
            qualifiers: written.flags,
            subroutine,
            span,
            ..Function::internal(name, result.ty, precision, Vec::new())
        })
    }

    fn check_return_type(
        &mut self,
        written: &WrittenQualifiers,
        result: &TypeSpecifier,
    ) -> Result<()> {
        let is_subroutine_index = written.subroutine.is_some()
            && written.layout.iter().all(|(key, _)| key == LayoutKey::Index);
        let is_plain = written.storage.is_none()
            && (Qualifiers::PRECISE | Qualifiers::NONUNIFORM).contains(written.flags)
            && (!written.has_layout || is_subroutine_index);
        forbid(!is_plain, written.span, "a return type takes only a precision")?;
        let TypeSpecifier { ty, span, .. } = *result;
        if ty.is_numeric() {
            return Ok(());
        }
        forbid(self.holds(ty, Holds::UNSIZED), span, "a returned array needs a size")?;
        let message = "a function cannot return a sampler, image or atomic counter";
        forbid(self.holds(ty, Holds::OPAQUE), span, message)?;
        let message = "a function cannot return a ray query or a hit object";
        forbid(self.holds(ty, Holds::OBJECT), span, message)?;
        self.check_value_type(ty, span)
    }

    /// A parameter of type `ty`, which has the dimensions after its name.
    #[inline]
    pub fn new_parameter(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
        Identifier { name, span }: Identifier,
        ty: Type,
    ) -> Result<VariableId> {
        let mut qualifiers = written.flags;
        let mut direction = if written.is_empty() {
            Direction::In
        } else {
            self.check_parameter_qualifiers(written, ty)?
        };
        if !ty.is_numeric() {
            forbid(ty == Type::VOID, span, "a parameter cannot be `void`")?;
            let message = "a struct cannot be defined in a parameter list";
            forbid(specifier.defines_struct, specifier.span, message)?;
            forbid(self.holds(ty, Holds::UNSIZED), span, "an array parameter needs a size")?;
            let writes_opaque = direction != Direction::In && self.holds(ty, Holds::OPAQUE);
            forbid(writes_opaque, span, "a sampler, image or atomic counter cannot be `out`")?;
        }
        if !ty.is_numeric() && self.holds(ty, Holds::OBJECT)
            || qualifiers.contains(Qualifiers::BY_REFERENCE)
        {
            direction = Direction::InOut;
            qualifiers -= Qualifiers::CONST;
        }
        let precision = self.precision(written, specifier)?;
        Ok(self.shader.add_variable(Variable {
            namespace: self.namespace,
            qualifiers,
            span,
            ..Variable::internal(name, ty, precision, Storage::Parameter(direction))
        }))
    }

    fn check_parameter_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        ty: Type,
    ) -> Result<Direction> {
        let span = written.span;
        let direction = match written.storage {
            None | Some(Keyword::In) => Direction::In,
            Some(Keyword::Out) => Direction::Out,
            Some(Keyword::Inout) => Direction::InOut,
            Some(other) => {
                return Err(self.name_error(other.name(), span, "does not apply to a parameter"));
            }
        };
        let has_layout = !written.layout.is_empty() || written.subroutine.is_some();
        forbid(has_layout, span, "a parameter takes no layout")?;
        let writes_const = direction != Direction::In && written.flags.contains(Qualifiers::CONST);
        forbid(writes_const, span, "an `out` parameter cannot be `const`")?;
        let innermost = self.shader.types.innermost(ty);
        self.check_qualifiers(written.flags, Storage::Parameter(direction), innermost, span)?;
        Ok(direction)
    }

    /// Checks a function that has got its parameters.
    pub fn check_signature(&self, function: &Function) -> Result<()> {
        let span = function.span;
        let count = function.parameters.len();
        if self.context.options.harden {
            let message = "this function has too many parameters";
            self.shader.limits.check(count, Limit::MaxParameters, span, message)?;
        }
        let is_wrong_main = function.is_main() && (function.result != Type::VOID || count > 0);
        forbid(is_wrong_main, span, "`main` takes no parameters and returns `void`")?;
        if let Subroutine::Choice(prototypes, _) = &function.subroutine {
            for &prototype in prototypes {
                let fits = self.types_of(function).eq(parameter_types(self.shader, prototype));
                forbid(!fits, span, "the parameters are not those of the subroutine type")?;
                self.check_same_signature(function, prototype)?;
            }
        }
        Ok(())
    }

    fn types_of(&self, function: &Function) -> impl Iterator<Item = Type> + Clone {
        function.parameters.iter().map(|&parameter| self.shader[parameter].ty)
    }

    /// Checks `function` against an `earlier` one with the same parameter types.
    fn check_same_signature(&self, function: &Function, earlier: FunctionId) -> Result<()> {
        let old = &self.shader[earlier];
        let compares_precisions =
            self.is_es() && self.context.is_strict() && !self.dialect().is_webgl();
        let differ = |(&old, &new): (&VariableId, &VariableId)| {
            let old = &self.shader[old];
            let new = &self.shader[new];
            old.storage != new.storage
                || old.qualifiers != new.qualifiers
                || compares_precisions && old.precision != new.precision
        };
        let has_other_result = old.result != function.result
            || compares_precisions && old.precision != function.precision;
        let predicate = if has_other_result {
            "is declared again with another return type"
        } else if old.parameters.iter().zip(&function.parameters).any(differ) {
            "is declared again with other qualifiers on its parameters"
        } else {
            return Ok(());
        };
        let error = self.name_error(function.name, function.span, predicate);
        Err(error.with_label(old.span, "first declared here").with_code(codes::REDECLARED))
    }

    pub fn declare_subroutine_type(&mut self, prototype: Function) {
        let Function { name, span, .. } = prototype;
        let ty = Type::subroutine(self.shader.add_function(prototype));
        self.declare(name, Symbol::Type(ty), span);
    }

    /// Checks that a function may be declared or defined in the current scope.
    pub fn check_function_scope(&mut self, is_definition: bool, span: Span) -> Result<()> {
        if self.scopes.is_global() {
            return Ok(());
        }
        if !is_definition {
            return self.tolerate(Feature::LocalPrototypes, span);
        }
        // The usual cause is a forgotten `}`, after which every later definition would be an error.
        let error = error(span, "a function cannot be defined inside another");
        Err(self.stop(error.with_note("a `}` may be missing before this")))
    }

    pub fn declare_function(
        &mut self,
        function: Function,
        is_definition: bool,
    ) -> Result<FunctionId> {
        let Function { name, span, .. } = function;
        self.check_function_name(&function)?;
        if !is_definition {
            // The parameters of a definition are checked when they are declared in its body.
            for &parameter in &function.parameters {
                self.check_name(self.shader[parameter].name, self.shader[parameter].span)?;
            }
        }
        let earlier = self.overloads.find(self.shader, name, self.types_of(&function));
        if let Some(earlier) = earlier.filter(|&it| !self.is_provided(it)) {
            self.redeclare_function(earlier, function, is_definition)?;
            return Ok(earlier);
        }
        let id = self.shader.add_function(function);
        if let Some(provided) = earlier {
            self.hide_provided(provided, id);
        }
        self.overloads.add(self.shader, id);
        self.scopes.bind(name, Symbol::Function, span);
        if !is_definition {
            self.overloads.note_prototype(id);
        }
        Ok(id)
    }

    fn check_function_name(&mut self, function: &Function) -> Result<()> {
        let Function { name, span, .. } = *function;
        if self.is_es() && self.conflicts_with_builtin(function) {
            let predicate = "is a built-in function, and cannot be declared";
            self.context.forgive(self.name_error(name, span, predicate))?;
        }
        match self.scopes.find_here(name) {
            Some((Symbol::Function, _)) | None => {}
            Some((Symbol::Variable(_), _)) if self.keeps_functions_apart() => {}
            Some((_, earlier)) => return Err(self.redefinition(name, span, earlier)),
        }
        self.check_name(name, span)
    }

    /// ESSL 1.00 lets a built-in be overloaded but not redefined, and later versions allow neither.
    fn conflicts_with_builtin(&self, function: &Function) -> bool {
        let Some(word) = function.name.word() else { return false };
        !self.is_enabled(Extension::EXT_spirv_intrinsics)
            && word.overloads().any(|overload| {
                self.dialect().allows(overload.availability())
                    && (!self.is_es_before(300) || overload.accepts(self.types_of(function)))
            })
    }

    fn redeclare_function(
        &mut self,
        id: FunctionId,
        function: Function,
        is_definition: bool,
    ) -> Result<()> {
        let Function { name, span, .. } = function;
        self.check_same_signature(&function, id)?;
        self.scopes.bind(name, Symbol::Function, span);
        if is_definition {
            if self.shader[id].definition.is_some() {
                let error = self.name_error(name, span, "is already defined");
                return Err(error
                    .with_label(self.shader[id].span, "first here")
                    .with_code(codes::REDECLARED));
            }
            self.shader[id] = function;
        } else if self.overloads.note_prototype(id) && self.is_es_before(300) {
            let predicate = "has two prototypes, which ESSL 1.00 does not allow";
            self.context.forgive(self.name_error(name, span, predicate))?;
        }
        Ok(())
    }

    /// Only in ESSL 1.00 outside WebGL may a local hide a parameter.
    pub fn body_has_own_scope(&self) -> bool {
        self.is_es_before(300) && !self.dialect().is_webgl()
    }

    /// Declares the parameters of `function` in the open scope, before its body.
    pub fn enter_function(&mut self, function: FunctionId) -> Checkpoint {
        for index in 0..self.shader[function].parameters.len() {
            let parameter = self.shader[function].parameters[index];
            let Variable { name, span, .. } = self.shader[parameter];
            if name != Name::EMPTY {
                self.declare(name, Symbol::Variable(parameter), span);
            }
        }
        self.function = Some(function);
        self.flow.has_returned = false;
        self.checkpoint()
    }

    pub fn leave_function(&mut self) {
        self.function = None;
    }

    /// Pushes the definition of `function`, whose `body` has been checked since `before`.
    pub fn define_function(
        &mut self,
        function: FunctionId,
        body: NodeId,
        span: Span,
        before: Checkpoint,
    ) {
        self.push_statement(Op::Function(function), span, &[body]);
        self.shader[function].definition = self.stack.last().copied();
        if !self.function_hints.is_empty()
            && let Some(hints) = self.function_hints.remove(&function)
        {
            self.add_hints(&hints, self.mark() - 1);
        }
        let Function { name, result, span, .. } = self.shader[function];
        if result != Type::VOID && !self.flow.has_returned && !self.has_errors_since(before) {
            self.context.report_forgivable(self.name_error(name, span, "never returns a value"));
        }
    }

    /// Lets the body of a rejected function use the parameters that were made since `before`.
    #[cold]
    pub fn bind_parameters_since(&mut self, before: Checkpoint) {
        for id in self.variables_since(before) {
            let Variable { name, span, storage, .. } = self.shader[id];
            if matches!(storage, Storage::Parameter(_)) {
                self.scopes.bind(name, Symbol::Variable(id), span);
            }
        }
    }
}
