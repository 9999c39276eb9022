//! The types of a program, and which can be reached inside which.

use super::{Generator, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

impl Scalar {
    pub fn in_tree(self) -> chamfer::tree::Scalar {
        use chamfer::tree::Scalar::*;
        [Float, Int, Uint, Bool][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Of one component, it is the scalar.
    Vector(Scalar, usize),
    /// Its columns and rows.
    Matrix(usize, usize),
    Array(Box<Type>, usize),
    /// Its name and members.
    Struct(String, Vec<(String, Type)>),
}

pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub const INT: Type = Type::Vector(Scalar::Int, 1);

impl Type {
    /// The name of its innermost elements, and the brackets.
    pub fn split_name(&self) -> (String, String) {
        let name = match self {
            Self::Vector(scalar, 1) => ["float", "int", "uint", "bool"][*scalar as usize].into(),
            Self::Vector(scalar, size) => {
                format!("{}vec{size}", ["", "i", "u", "b"][*scalar as usize])
            }
            Self::Matrix(columns, rows) if columns == rows => format!("mat{rows}"),
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}"),
            Self::Struct(name, _) => name.clone(),
            Self::Array(element, length) => {
                let (name, brackets) = element.split_name();
                return (name, format!("[{length}]{brackets}"));
            }
        };
        (name, String::new())
    }

    pub fn name(&self) -> String {
        let (name, brackets) = self.split_name();
        name + &brackets
    }

    /// What its components are, unless it is made of structs.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Vector(scalar, _) => Some(*scalar),
            Self::Matrix(..) => Some(Scalar::Float),
            Self::Array(element, _) => element.scalar(),
            Self::Struct(..) => None,
        }
    }

    /// What an index selects, and among how many.
    pub fn element(&self) -> Option<(Self, usize)> {
        match self {
            Self::Vector(_, 1) | Self::Struct(..) => None,
            Self::Vector(scalar, size) => Some((Self::Vector(*scalar, 1), *size)),
            Self::Matrix(columns, rows) => Some((Self::Vector(Scalar::Float, *rows), *columns)),
            Self::Array(element, length) => Some(((**element).clone(), *length)),
        }
    }

    /// Whether indices, members and swizzles that repeat nothing lead from it to `part`.
    pub fn holds(&self, part: &Self) -> bool {
        match (self, part) {
            (Self::Vector(own, size), Self::Vector(other, wanted)) => {
                own == other && size >= wanted
            }
            _ if self == part => true,
            (Self::Struct(_, members), _) => members.iter().any(|(_, member)| member.holds(part)),
            _ => self.element().is_some_and(|(element, _)| element.holds(part)),
        }
    }
}

impl Generator {
    pub(super) fn number(&mut self) -> Scalar {
        let count = if self.level >= Level::Unsigned { 5 } else { 4 };
        [Scalar::Float, Scalar::Float, Scalar::Int, Scalar::Int, Scalar::Uint]
            [self.rng.usize(..count)]
    }

    pub(super) fn vector(&mut self) -> Type {
        let scalar = if self.one_in(7) { Scalar::Bool } else { self.number() };
        Type::Vector(scalar, self.pick(&[1, 1, 1, 1, 2, 2, 3, 4]))
    }

    /// A side of a matrix whose other side is `other`.
    pub(super) fn side(&mut self, other: usize) -> usize {
        if self.level >= Level::Unsigned { self.pick(&[2, 2, 3, 4]) } else { other }
    }

    /// A type whose values can be built, passed and assigned.
    pub(super) fn value_type(&mut self) -> Type {
        match self.rng.u8(..12) {
            0 => {
                let rows = self.pick(&[2, 2, 2, 3, 3, 4]);
                Type::Matrix(self.side(rows), rows)
            }
            1 | 2 if self.level >= Level::Arrays => self.array(),
            3 | 4 => {
                let structs =
                    Vec::from_iter(self.scopes.iter().flat_map(|scope| &scope.structs).cloned());
                self.rng.choice(structs).unwrap_or(INT)
            }
            _ => self.vector(),
        }
    }

    pub(super) fn array(&mut self) -> Type {
        let element = match self.value_type() {
            Type::Array(element, _) if self.level < Level::BitFields => *element,
            element => element,
        };
        let most = if matches!(element, Type::Vector(..)) { 4 } else { 2 };
        Type::Array(Box::new(element), self.rng.usize(1..=most))
    }

    /// `ty` or some part of it, of which there can be values.
    pub(super) fn part_of(&mut self, ty: &Type) -> Type {
        let must_enter = matches!(ty, Type::Array(..)) && self.level < Level::Arrays;
        match ty {
            _ if !must_enter && self.one_in(3) => ty.clone(),
            Type::Vector(scalar, size) => Type::Vector(*scalar, self.rng.usize(1..=*size)),
            Type::Matrix(_, rows) => self.part_of(&Type::Vector(Scalar::Float, *rows)),
            Type::Array(element, _) => self.part_of(element),
            Type::Struct(_, members) => {
                let (_, member) = self.pick(members);
                self.part_of(&member)
            }
        }
    }

    /// `ty name`, with the brackets on either side, and perhaps a precision.
    pub(super) fn declarator(&mut self, ty: &Type, name: &str) -> String {
        let (element, brackets) = ty.split_name();
        let may_lower =
            self.has_mediump && matches!(ty.scalar(), Some(Scalar::Float | Scalar::Int));
        let precision = if may_lower && self.one_in(3) { "mediump " } else { "" };
        match self.level >= Level::Arrays && self.one_in(3) {
            true => format!("{precision}{element}{brackets} {name}"),
            false => format!("{precision}{element} {name}{brackets}"),
        }
    }
}
