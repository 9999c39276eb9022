//! Declaring a name, and what a name means in an expression.

use super::scope::Interfaces;
use super::{Checker, Identifier, Symbol, already_reported, forbid, with_advice};
use crate::diagnostic::{Diagnostic, Result, Severity, Span, codes, did_you_mean};
use crate::dialect::{Availability, Extension, Feature};
use crate::tree::{
    Builtin, BuiltinVariable, LayoutKey, Meaning, Name, NodeId, Op, StaticUse, Storage, Type,
    TypeKind, VariableId, Word,
};

/// How the names of Shadertoy's commonest uniforms start.
const SHADERTOY_NAMES: [&str; 5] = ["iResolution", "iTime", "iMouse", "iFrame", "iChannel"];

impl Checker<'_> {
    /// Whether a variable and a function may have one name, as in GLSL 1.10.
    #[inline]
    pub fn keeps_functions_apart(&self) -> bool {
        !self.at_least(100, 120)
    }

    /// Gives `name` a meaning in the innermost scope.
    #[inline]
    pub(super) fn declare(&mut self, name: Name, symbol: Symbol, span: Span) {
        let is_variable = matches!(symbol, Symbol::Variable(_));
        let checked = match self.scopes.find_here(name) {
            None => self.check_name(name, span),
            Some((Symbol::Function, _)) if is_variable && self.keeps_functions_apart() => Ok(()),
            Some((_, earlier)) => Err(self.redefinition(name, span, earlier)),
        };
        self.report_failure(checked);
        self.scopes.bind(name, symbol, span);
    }

    pub(super) fn declare_block_name(
        &mut self,
        Identifier { name, span }: Identifier,
        storage: Storage,
    ) {
        let interface = match storage {
            Storage::In => Interfaces::IN,
            Storage::Out => Interfaces::OUT,
            Storage::Uniform => Interfaces::UNIFORM,
            Storage::Buffer => Interfaces::BUFFER,
            // The rarer blocks, and those that have been reported already.
            Storage::Local
            | Storage::Parameter(_)
            | Storage::Global
            | Storage::InOut
            | Storage::Shared
            | Storage::Extended(_) => Interfaces::BUFFER,
        };
        match self.scopes.find_here(name) {
            Some((Symbol::Block(taken), _)) if !taken.contains(interface) => {
                self.scopes.bind(name, Symbol::Block(taken | interface), span);
            }
            _ => self.declare(name, Symbol::Block(interface), span),
        }
    }

    #[cold]
    pub(super) fn redefinition(&self, name: Name, span: Span, earlier: Span) -> Diagnostic {
        self.name_error(name, span, "is already declared")
            .with_label(earlier, "first declared here")
            .with_code(codes::REDECLARED)
    }

    /// Checks that a user may declare `name`.
    #[inline]
    pub(super) fn check_name(&mut self, name: Name, span: Span) -> Result<()> {
        match self.shader.names.ordinary(name) {
            Some(text) => self.context.check_length(text.len(), span),
            None => self.check_unusual_name(name, span),
        }
    }

    #[inline(never)]
    fn check_unusual_name(&mut self, name: Name, span: Span) -> Result<()> {
        let text = &self.shader[name];
        self.context.check_length(text.len(), span)?;
        if !text.as_bytes().contains(&b'_') {
            return Ok(());
        }
        let is_webgl = self.dialect().is_webgl();
        let prefixes: &[&str] = if is_webgl { &["gl_", "webgl_", "_webgl_"] } else { &["gl_"] };
        // With intrinsics, a shader can declare the built-ins of an extension itself.
        if let Some(prefix) = prefixes.iter().find(|&&prefix| text.starts_with(prefix))
            && !self.is_enabled(Extension::EXT_spirv_intrinsics)
        {
            let predicate = format!("starts with the reserved `{prefix}`");
            return Err(self.name_error(name, span, &predicate));
        }
        // The writer adds no prefix to a name that is nearly as long as any may be, so this one
        // could collide with another.
        let looks_prefixed =
            text.len() >= 1022 && (text.starts_with("_u") || text.starts_with("_b"));
        if text.as_bytes().windows(2).any(|pair| pair == b"__") {
            let fault =
                self.name_error(name, span, "holds two underscores in a row, which is reserved");
            if is_webgl {
                return Err(fault);
            }
            self.report(fault.with_severity(Severity::Warning));
        }
        let message = "a name that starts with `_u` or `_b` must be under 1022 characters";
        forbid(looks_prefixed, span, message)
    }

    #[inline]
    pub fn use_variable(&mut self, variable: VariableId, span: Span) -> NodeId {
        if !self.is_snippet {
            self.shader[variable].static_use |= StaticUse::NAMED;
        }
        self.shader.add_node(Op::Symbol(variable), self.shader[variable].ty, span, &[])
    }

    /// The value of a name that means `symbol`, and is not the name of a function being called.
    /// `is_called` if arguments follow it all the same.
    pub fn use_name(
        &mut self,
        symbol: Option<Symbol>,
        Identifier { name, span }: Identifier,
        is_called: bool,
    ) -> Result<NodeId> {
        let predicate = match symbol {
            None => return self.use_builtin(name, span),
            Some(Symbol::Variable(variable))
                if !is_called || self.is_subroutine(self.shader[variable].ty) =>
            {
                return Ok(self.use_variable(variable, span));
            }
            Some(Symbol::Member(block, index)) if !is_called => {
                return Ok(self.use_block_member(block, index, span));
            }
            Some(Symbol::Poisoned) => return Err(already_reported()),
            Some(Symbol::Function) if self.dialect().has(Feature::MatrixUseConversions) => {
                return self.callback(Identifier { name, span });
            }
            Some(Symbol::Function) => "is a function, and needs its arguments",
            Some(Symbol::Block(_)) => "names a block, and is not a value",
            Some(_) => "is a variable here, not a function",
        };
        Err(self.name_error(name, span, predicate))
    }

    fn use_builtin(&mut self, name: Name, span: Span) -> Result<NodeId> {
        let variable = self.builtin_variable(name, span)?;
        let transposed = match self.shader[variable].builtin {
            Some(BuiltinVariable::ObjectToWorld3x4EXT) => BuiltinVariable::ObjectToWorldEXT,
            Some(BuiltinVariable::WorldToObject3x4EXT) => BuiltinVariable::WorldToObjectEXT,
            _ => return Ok(self.use_variable(variable, span)),
        };
        let matrix = self.shader.builtin(transposed);
        let matrix = self.use_variable(matrix, span);
        let transpose = Builtin::Transpose.resolve(&[self.shader.ty(matrix)]);
        let transpose = transpose.expect("every matrix has a transpose");
        Ok(self.shader.add_node(Op::Builtin(transpose), transpose.result(), span, &[matrix]))
    }

    pub(super) fn use_block_member(&mut self, block: VariableId, index: u32, span: Span) -> NodeId {
        let base = self.use_variable(block, span);
        let block_type = self.shader[block].ty;
        self.shader.types.select_field(block_type, index);
        let ty = self.shader.types.fields(block_type)[index as usize].ty;
        self.shader.add_node(Op::Field(index), ty, span, &[base])
    }

    pub(super) fn is_subroutine(&self, ty: Type) -> bool {
        matches!(self.shader.types.kind(ty), TypeKind::Subroutine(_))
    }

    /// The type that a name which is no keyword stands for.
    pub fn named_type(&mut self, Identifier { name, span }: Identifier) -> Result<Type> {
        match self.scopes.find(name) {
            Some(Symbol::Type(ty)) => {
                if let Some(outline) = &mut self.outline {
                    outline.struct_names.extend(ty.struct_id().map(|id| (id, span)));
                }
                Ok(ty)
            }
            Some(Symbol::Poisoned) => Err(already_reported()),
            Some(_) => Err(self.name_error(name, span, "is not a type")),
            None => match self.shader.builtin_struct(name) {
                Some(ty) => Ok(ty),
                None => Err(self.undeclared(name, span, "is not a type")),
            },
        }
    }

    /// The built-in variable that is spelled `name`.
    pub(super) fn builtin_variable(&mut self, name: Name, span: Span) -> Result<VariableId> {
        let Some((builtin, availability)) = self.find_builtin_variable(name) else {
            return Err(self.undeclared(name, span, "is not declared"));
        };
        if !self.allows_silently(availability) {
            self.admit_builtin_variable(builtin, availability, name, span)?;
        }
        let is_new = self.shader.find_builtin(builtin).is_none();
        let variable = self.shader.builtin(builtin);
        if is_new && !self.is_snippet {
            self.shader[variable].span = span;
            self.size_per_vertex_array(variable)?;
        }
        self.check_builtin_use(builtin, span)?;
        Ok(variable)
    }

    /// The variable that `name` spells in this dialect, or else in the nearest one.
    fn find_builtin_variable(
        &self,
        name: Name,
    ) -> Option<(BuiltinVariable, &'static Availability)> {
        let word = name.word()?;
        if let Some(own) = word.variables().find(|(_, availability)| self.allows(availability)) {
            return Some(own);
        }
        word.variables().max_by_key(|(_, availability)| self.nearness(availability))
    }

    /// A key that is greater for what needs less change to become available: the right stage
    /// counts most, and then an extension for this version.
    pub(super) fn nearness(&self, availability: &Availability) -> (bool, bool) {
        let has_extension = availability.extensions_for(self.dialect().version).next().is_some();
        (availability.suits_stage(self.stage()), has_extension)
    }

    #[cold]
    fn admit_builtin_variable(
        &mut self,
        builtin: BuiltinVariable,
        availability: &Availability,
        name: Name,
        span: Span,
    ) -> Result<()> {
        use BuiltinVariable::{FragColor, FragData, FragDepth};
        let Err(fault) = self.require_available(availability, span, &self.quoted_name(name)) else {
            return Ok(());
        };
        // Drivers accept these in versions that have dropped them or do not have them yet.
        let is_forgiven = matches!(builtin, FragColor | FragData | FragDepth);
        if is_forgiven && availability.suits(self.stage(), self.dialect().api) {
            return self.context.forgive(fault);
        }
        if matches!(builtin, FragColor | FragData)
            && availability.suits_stage(self.stage())
            && availability.is_core_in(self.dialect().version)
        {
            return self.context.forgive_as_glslang(fault);
        }
        Err(fault)
    }

    /// Checks the rules that tie a built-in's use to the rest of the shader.
    fn check_builtin_use(&self, builtin: BuiltinVariable, span: Span) -> Result<()> {
        use BuiltinVariable::*;
        use LayoutKey::{
            LocalSizeX, LocalSizeXId, LocalSizeY, LocalSizeYId, LocalSizeZ, LocalSizeZId,
        };
        match builtin {
            SecondaryFragColorEXT | SecondaryFragDataEXT | LastFragData => {
                let is_removed = self.is_es() && !self.is_es_before(300);
                forbid(is_removed, span, "from ESSL 3.00 on, this is a declared output")
            }
            WorkGroupSize if !self.is_snippet => {
                let keys =
                    [LocalSizeX, LocalSizeY, LocalSizeZ, LocalSizeXId, LocalSizeYId, LocalSizeZId];
                let is_declared = keys.iter().any(|&key| self.shader.properties.input.has(key));
                let message = "`gl_WorkGroupSize` is used before the work group's size is declared";
                forbid(!is_declared, span, message)
            }
            _ => Ok(()),
        }
    }

    /// The error for a name that means nothing, with the nearest one that does.
    #[cold]
    pub(super) fn undeclared(&mut self, name: Name, span: Span, predicate: &str) -> Diagnostic {
        if let Some(word) = name.word()
            && word.meaning() != Meaning::Plain
        {
            return self.context.unavailable(&self.quoted_name(name), word.availability(), span);
        }
        let mut candidates = self.scopes.visible();
        for name in Name::words() {
            if name.word().is_some_and(|word| self.has_word(word)) {
                candidates.push(name);
            }
        }
        let advice = self.advice_for_hlsl(name).or_else(|| {
            did_you_mean(&self.shader[name], candidates.iter().map(|&name| &self.shader[name]))
        });
        let is_shadertoys = SHADERTOY_NAMES.iter().any(|it| self.shader[name].starts_with(it));
        let advice = match is_shadertoys && self.context.options.prelude.is_none() {
            true => Some("for a shader from Shadertoy, pass `--prelude shadertoy`".into()),
            false => advice,
        };
        self.scopes.poison(name);
        with_advice(self.name_error(name, span, predicate), advice).with_code(codes::UNDECLARED)
    }

    /// Whether `word` means anything in this dialect.
    fn has_word(&self, word: &Word) -> bool {
        let is_keyword = word.meaning() != Meaning::Plain && self.allows(word.availability());
        is_keyword
            || word.variables().any(|(_, availability)| self.allows(availability))
            || word.overloads().any(|overload| self.allows(overload.availability()))
    }
}
