//! Scopes: what each name means here, and the default precisions.

use crate::diagnostic::Span;
use crate::dialect::{Dialect, Stage};
use crate::tree::{Dimension, Image, ImageKind, Name, Precision, Scalar, Type, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::front) enum Symbol {
    Variable(VariableId),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    /// One or more overloads.
    Function,
    /// The name of interface blocks, with the interfaces that have a block of this name.
    Block(Interfaces),
    /// Its declaration was wrong, or it has been reported as undeclared.
    Poisoned,
}

bitflags::bitflags! {
    /// Each interface has its own names for blocks (GLSL 4.60, 4.3.9).
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(in crate::front) struct Interfaces: u8 {
        const IN = 1;
        const OUT = 1 << 1;
        const UNIFORM = 1 << 2;
        const BUFFER = 1 << 3;
    }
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
pub(in crate::front) struct Scopes {
    /// By name: the index in `entries` plus one, or 0.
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
        self.current = Scope::default();
        if !dialect.version.is_es() {
            return;
        }
        // These are the predeclared precisions of ESSL 3.20, 4.7.4.
        if dialect.stage == Stage::Fragment {
            self.current.int = Precision::Medium;
        } else {
            self.current.float = Precision::High;
            self.current.int = Precision::High;
        }
    }

    /// Lets the global scope hide all that has been declared so far.
    pub fn start_globals(&mut self) {
        self.current.first_entry = self.entries.len();
    }

    #[inline]
    pub fn enter(&mut self) {
        self.outer.push(self.current);
        self.current.first_entry = self.entries.len();
        self.current.first_opaque = self.opaque_precisions.len();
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
        let mut index = self.index_of(name)?;
        loop {
            let entry = &self.entries[index];
            let is_wanted = match entry.symbol {
                Symbol::Function => wants_function,
                Symbol::Variable(_) => !wants_function,
                _ => true,
            };
            if is_wanted {
                return Some(entry.symbol);
            }
            index = (entry.hidden as usize).checked_sub(1)?;
        }
    }

    /// What the innermost scope itself has under `name`, and where.
    #[inline]
    pub fn find_here(&self, name: Name) -> Option<(Symbol, Span)> {
        let index = self.index_of(name)?;
        let entry = &self.entries[index];
        if index < self.current.first_entry || entry.symbol == Symbol::Poisoned {
            return None;
        }
        Some((entry.symbol, entry.span))
    }

    #[inline]
    pub fn bind(&mut self, name: Name, symbol: Symbol, span: Span) {
        if self.by_name.len() <= name.index() {
            self.by_name.resize(name.index() + 64, 0);
        }
        let hidden = self.by_name[name.index()];
        self.entries.push(Entry { name, symbol, span, hidden });
        self.by_name[name.index()] = self.entries.len() as u32;
    }

    /// Makes the uses of `name` report nothing, unless this scope has a sound declaration of it.
    pub fn poison(&mut self, name: Name) {
        if self.find_here(name).is_none() {
            self.bind(name, Symbol::Poisoned, Span::NONE);
        }
    }

    /// The names in scope, for suggestions.
    pub fn visible(&self) -> Vec<Name> {
        let mut names = Vec::new();
        for entry in &self.entries {
            if entry.symbol != Symbol::Poisoned {
                names.push(entry.name);
            }
        }
        names
    }

    pub fn set_default_precision(&mut self, ty: Type, precision: Precision) {
        match ty {
            Type::FLOAT => self.current.float = precision,
            Type::INT => self.current.int = precision,
            _ => {
                let own = &mut self.opaque_precisions[self.current.first_opaque..];
                match own.iter_mut().find(|(other, _)| *other == ty) {
                    Some((_, default)) => *default = precision,
                    None => self.opaque_precisions.push((ty, precision)),
                }
            }
        }
    }

    /// Sets a default that the source forgot, as if at its top.
    pub fn assume_default_precision(&mut self, ty: Type, precision: Precision) {
        self.set_default_precision(ty, precision);
        if ty == Type::FLOAT {
            for scope in &mut self.outer {
                scope.float = scope.float.or(precision);
            }
        }
    }

    /// The default for a type that can have a precision.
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
            dimension:
                Dimension::D2 | Dimension::Cube | Dimension::External | Dimension::ExternalYuv,
            arrayed: false,
            multisampled: false,
            shadow: false,
        }) => Precision::Low,
        Some(_) => Precision::None,
        None if opaque.plane_texel().is_some() => Precision::None,
        None => Precision::High,
    }
}
