//! The unary and binary operators.

use crate::dialect::named_enum;

named_enum! {
    /// An operator with one operand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum UnaryOp as symbol {
        Plus => "+",
        Negate => "-",
        Not => "!",
        BitNot => "~",
        PreIncrement => "++",
        PreDecrement => "--",
        PostIncrement => "++",
        PostDecrement => "--",
        Nonuniform => "nonuniformEXT",
    }
}

impl UnaryOp {
    /// For `++` and `--`, what they do with 1.
    #[inline]
    pub const fn step(self) -> Option<BinaryOp> {
        match self {
            Self::PreIncrement | Self::PostIncrement => Some(BinaryOp::Add),
            Self::PreDecrement | Self::PostDecrement => Some(BinaryOp::Subtract),
            _ => None,
        }
    }

    /// Whether it follows its operand, and gives the value from before.
    #[inline]
    pub const fn is_postfix(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }
}

named_enum! {
    /// An operator with two operands.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum BinaryOp as symbol {
        Multiply => "*",
        Divide => "/",
        Remainder => "%",
        Add => "+",
        Subtract => "-",
        ShiftLeft => "<<",
        ShiftRight => ">>",
        Less => "<",
        Greater => ">",
        LessEqual => "<=",
        GreaterEqual => ">=",
        Equal => "==",
        NotEqual => "!=",
        BitAnd => "&",
        BitXor => "^",
        BitOr => "|",
        And => "&&",
        Xor => "^^",
        Or => "||",
    }
}

impl BinaryOp {
    /// How tightly it binds, from 1 for `||` to 11 for `*`. All group to the left.
    #[inline]
    pub const fn precedence(self) -> u8 {
        match self {
            Self::Multiply | Self::Divide | Self::Remainder => 11,
            Self::Add | Self::Subtract => 10,
            Self::ShiftLeft | Self::ShiftRight => 9,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 8,
            Self::Equal | Self::NotEqual => 7,
            Self::BitAnd => 6,
            Self::BitXor => 5,
            Self::BitOr => 4,
            Self::And => 3,
            Self::Xor => 2,
            Self::Or => 1,
        }
    }

    /// Whether it is `<<` or `>>`.
    #[inline]
    pub const fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether it accepts only integers.
    #[inline]
    pub const fn is_integer_only(self) -> bool {
        self.is_shift()
            || matches!(self, Self::Remainder | Self::BitAnd | Self::BitXor | Self::BitOr)
    }

    /// Whether it is `==` or `!=`.
    #[inline]
    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    /// Whether it is `<`, `>`, `<=` or `>=`.
    #[inline]
    pub const fn is_ordering(self) -> bool {
        matches!(self, Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual)
    }

    /// Whether it may skip its right operand.
    #[inline]
    pub const fn short_circuits(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }
}
