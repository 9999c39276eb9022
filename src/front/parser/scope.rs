//! Scopes: what each name means here, and the default precisions.

use super::Parser;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Dialect, Stage};
use crate::tree::{
    Dimension, Image, ImageKind, Name, Precision, Scalar, Storage, Type, VariableId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symbol {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    /// One or more overloads.
    Function,
    /// The name of interface blocks, with a bit for each [`Storage`] that has one of this name.
    Block(u16),
    /// Its declaration was wrong, or it has been reported as undeclared.
    Poisoned,
}

#[derive(Debug)]
struct Entry {
    name: Name,
    symbol: Symbol,
    span: Span,
    /// What `by_name` held before.
    hidden: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Scope {
    first_entry: usize,
    first_opaque: usize,
    float: Precision,
    int: Precision,
}

#[derive(Debug, Default)]
pub(super) struct Scopes {
    /// By name: the place in `entries` plus one, or 0.
    by_name: Vec<u32>,
    entries: Vec<Entry>,
    current: Scope,
    outer: Vec<Scope>,
    opaque_precisions: Vec<(Type, Precision)>,
}

impl Scopes {
    pub fn reset(&mut self, dialect: Dialect) {
        self.drop_entries(0);
        self.outer.clear();
        self.opaque_precisions.clear();
        let (float, int) = match dialect.stage {
            _ if !dialect.version.is_es() => (Precision::None, Precision::None),
            Stage::Fragment => (Precision::None, Precision::Medium),
            _ => (Precision::High, Precision::High),
        };
        self.current = Scope { float, int, ..Scope::default() };
    }

    #[inline]
    pub fn enter(&mut self) {
        self.outer.push(self.current);
        (self.current.first_entry, self.current.first_opaque) =
            (self.entries.len(), self.opaque_precisions.len());
    }

    #[inline]
    pub fn leave(&mut self) {
        self.drop_entries(self.current.first_entry);
        self.opaque_precisions.truncate(self.current.first_opaque);
        self.current = self.outer.pop().unwrap_or_default();
    }

    #[inline]
    fn drop_entries(&mut self, first: usize) {
        for entry in self.entries.drain(first..).rev() {
            self.by_name[entry.name.index()] = entry.hidden;
        }
    }

    #[inline]
    pub fn is_global(&self) -> bool {
        self.outer.is_empty()
    }

    #[inline]
    fn index_of(&self, name: Name) -> Option<usize> {
        (*self.by_name.get(name.index())? as usize).checked_sub(1)
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<Symbol> {
        Some(self.entries[self.index_of(name)?].symbol)
    }

    /// What `name` means among functions alone, or among all else. GLSL 1.10 keeps the two apart.
    pub fn find_apart(&self, name: Name, wants_function: bool) -> Option<Symbol> {
        let entries = std::iter::successors(self.index_of(name), |&index| {
            (self.entries[index].hidden as usize).checked_sub(1)
        });
        let is_wanted = |symbol: &Symbol| match symbol {
            Symbol::Function => wants_function,
            Symbol::Variable(_) => !wants_function,
            _ => true,
        };
        entries.map(|index| self.entries[index].symbol).find(is_wanted)
    }

    /// What the innermost scope itself has under `name`, and where.
    #[inline]
    pub fn find_here(&self, name: Name) -> Option<(Symbol, Span)> {
        let entry = &self.entries
            [self.index_of(name).filter(|&index| index >= self.current.first_entry)?];
        (entry.symbol != Symbol::Poisoned).then_some((entry.symbol, entry.span))
    }

    #[inline]
    pub fn bind(&mut self, name: Name, symbol: Symbol, span: Span) {
        if self.by_name.len() <= name.index() {
            self.by_name.resize(name.index() + 64, 0);
        }
        let hidden =
            std::mem::replace(&mut self.by_name[name.index()], self.entries.len() as u32 + 1);
        self.entries.push(Entry { name, symbol, span, hidden });
    }

    pub fn poison(&mut self, name: Name) {
        if self.find_here(name).is_none() {
            self.bind(name, Symbol::Poisoned, Span::NONE);
        }
    }

    /// Everything in scope, for suggestions.
    pub fn visible(&self) -> impl Iterator<Item = (Name, Symbol)> {
        self.entries.iter().map(|entry| (entry.name, entry.symbol))
    }

    pub fn set_default_precision(&mut self, ty: Type, precision: Precision) {
        match ty {
            Type::FLOAT => self.current.float = precision,
            Type::INT => self.current.int = precision,
            _ => match self.opaque_precisions[self.current.first_opaque..]
                .iter_mut()
                .find(|(other, _)| *other == ty)
            {
                Some(entry) => entry.1 = precision,
                None => self.opaque_precisions.push((ty, precision)),
            },
        }
    }

    /// Sets a default that the source forgot, as if at its top.
    pub fn assume_default_precision(&mut self, ty: Type, precision: Precision) {
        self.set_default_precision(ty, precision);
        self.outer
            .iter_mut()
            .filter(|_| ty == Type::FLOAT)
            .for_each(|scope| scope.float = scope.float.or(precision));
    }

    /// The default for a type that takes a precision.
    #[inline]
    pub fn default_precision(&self, ty: Type, is_es: bool) -> Precision {
        match ty.scalar() {
            Some(Scalar::Float) => self.current.float,
            Some(_) => self.current.int,
            None => match self.opaque_precisions.iter().rfind(|(other, _)| *other == ty) {
                Some(&(_, precision)) => precision,
                None if is_es => predeclared_precision(ty),
                None => Precision::None,
            },
        }
    }
}

fn predeclared_precision(opaque: Type) -> Precision {
    match opaque.image() {
        Some(Image {
            kind: ImageKind::Combined,
            texel: Scalar::Float,
            dimension: Dimension::D2 | Dimension::Cube | Dimension::External,
            arrayed: false,
            multisampled: false,
            shadow: false,
        }) => Precision::Low,
        Some(_) => Precision::None,
        None => Precision::High,
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.buffers.scopes.enter();
        let result = read(self);
        self.buffers.scopes.leave();
        result
    }

    /// Whether a variable and a function may have one name.
    #[inline]
    pub(super) fn keeps_functions_apart(&self) -> bool {
        !self.at_least(100, 120)
    }

    /// Gives `name` a meaning in the innermost scope.
    #[inline]
    pub(super) fn declare(&mut self, name: Name, symbol: Symbol, span: Span) {
        let checked = match self.buffers.scopes.find_here(name) {
            Some((Symbol::Function, _))
                if self.keeps_functions_apart() && matches!(symbol, Symbol::Variable(_)) =>
            {
                Ok(())
            }
            Some((_, earlier)) => Err(self.redefinition(name, span, earlier)),
            None => self.check_name(name, span),
        };
        self.report_failure(checked);
        self.buffers.scopes.bind(name, symbol, span);
    }

    /// Declares a block's name. Each interface has its own names for blocks.
    pub(super) fn declare_block(&mut self, name: Name, storage: Storage, span: Span) {
        let bit = 1
            << [Storage::In, Storage::Out, Storage::Uniform]
                .iter()
                .position(|&it| it == storage)
                .unwrap_or(3);
        match self.buffers.scopes.find_here(name) {
            Some((Symbol::Block(taken), _)) if taken & bit == 0 => {
                self.buffers.scopes.bind(name, Symbol::Block(taken | bit), span)
            }
            _ => self.declare(name, Symbol::Block(bit), span),
        }
    }

    #[cold]
    pub(super) fn redefinition(&self, name: Name, span: Span, earlier: Span) -> Diagnostic {
        self.name_error(name, span, "is already declared")
            .with_label(earlier, "first declared here")
    }

    /// Checks that a user may declare `name`.
    #[inline]
    pub(super) fn check_name(&mut self, name: Name, span: Span) -> Result<()> {
        let text = &self.shader[name];
        let is_webgl = self.dialect().is_webgl();
        self.preprocessor.check_length(text.len(), span)?;
        if !self.shader.names.may_have_underscore(name) {
            return Ok(());
        }
        let prefixes: &[&str] = if is_webgl { &["gl_", "webgl_", "_webgl_"] } else { &["gl_"] };
        if let Some(prefix) = prefixes.iter().find(|&&prefix| text.starts_with(prefix)) {
            return Err(self.name_error(
                name,
                span,
                &format!("starts with the reserved `{prefix}`"),
            ));
        }
        if text.as_bytes().windows(2).any(|pair| pair == b"__") {
            let fault =
                self.name_error(name, span, "holds two underscores in a row, which is reserved");
            if is_webgl {
                return Err(fault);
            }
            self.report(fault.with_severity(crate::diagnostic::Severity::Warning));
        }
        // The writer adds no prefix to a name that is nearly as long as any may be, so this one
        // could meet another.
        let text = &self.shader[name];
        let looks_prefixed =
            text.len() >= 1022 && (text.starts_with("_u") || text.starts_with("_b"));
        super::forbid(
            looks_prefixed,
            span,
            "a name that starts with `_u` or `_b` must be under 1022 characters",
        )
    }
}
