//! What nodes are looked up by.

use super::{BinaryOp, Builtin, Jump, Op, UnaryOp};
use crate::dialect::listed_enum;

listed_enum! {
    /// An [`Op`] without its details, to look nodes up by.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    #[expect(missing_docs, reason = "see `Op`")]
    pub enum Kind {
        Constant,
        Symbol,
        Text,
        Assign,
        Ternary,
        Swizzle,
        Index,
        Field,
        Length,
        Call,
        CallSubroutine,
        Callback,
        Construct,
        Comma,
        Sequence,
        Empty,
        Block,
        Declaration,
        If,
        Switch,
        Case,
        Default,
        Loop,
        Return,
        Function,
        Unit,
    }
}

/// What [`Shader::find`](super::Shader::find) looks for: a [`Kind`], an operator, a [`Jump`] or a
/// [`Builtin`]. Every node has exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u16);

impl Key {
    const UNARY: u16 = Kind::COUNT as u16;
    const BINARY: u16 = Self::UNARY + UnaryOp::COUNT as u16;
    const JUMP: u16 = Self::BINARY + BinaryOp::COUNT as u16;
    const BUILTIN: u16 = Self::JUMP + Jump::COUNT as u16;
    /// How many keys there are.
    pub(crate) const COUNT: usize = Self::BUILTIN as usize + Builtin::ALL.len();

    /// Its place in a table of [`COUNT`](Self::COUNT) entries.
    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

macro_rules! keys {
    ($($source:ty => $first:expr),*) => {$(
        impl From<$source> for Key {
            #[inline]
            fn from(source: $source) -> Self {
                Self($first + source as u16)
            }
        }
    )*};
}

keys! {
    Kind => 0,
    UnaryOp => Key::UNARY,
    BinaryOp => Key::BINARY,
    Jump => Key::JUMP,
    Builtin => Key::BUILTIN
}

impl Op {
    /// What finds a node that does this.
    #[inline(always)]
    pub fn key(self) -> Key {
        let kind = match self {
            Self::Unary(op) => return op.into(),
            Self::Binary(op) => return op.into(),
            Self::Jump(jump) => return jump.into(),
            Self::Builtin(overload) => return overload.function().into(),
            Self::Constant(_) => Kind::Constant,
            Self::Symbol(_) => Kind::Symbol,
            Self::Text(_) => Kind::Text,
            Self::Assign(_) => Kind::Assign,
            Self::Ternary => Kind::Ternary,
            Self::Swizzle(_) => Kind::Swizzle,
            Self::Index => Kind::Index,
            Self::Field(_) => Kind::Field,
            Self::Length => Kind::Length,
            Self::Call(_) => Kind::Call,
            Self::CallSubroutine(_) => Kind::CallSubroutine,
            Self::Callback(_) => Kind::Callback,
            Self::Construct => Kind::Construct,
            Self::Comma => Kind::Comma,
            Self::Sequence => Kind::Sequence,
            Self::Empty => Kind::Empty,
            Self::Block => Kind::Block,
            Self::Declaration(_) => Kind::Declaration,
            Self::If => Kind::If,
            Self::Switch => Kind::Switch,
            Self::Case => Kind::Case,
            Self::Default => Kind::Default,
            Self::Loop(_) => Kind::Loop,
            Self::Return => Kind::Return,
            Self::Function(_) => Kind::Function,
            Self::Unit => Kind::Unit,
        };
        kind.into()
    }
}
