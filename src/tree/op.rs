//! What a node does, and which children it has.

use super::{BinaryOp, ConstantId, FunctionId, Name, Overload, Swizzle, UnaryOp, VariableId};
use crate::dialect::{Stage, named_enum};

/// What a node does. Each variant lists its children, which are evaluated in that order.
///
/// Match on it together with them: `(Op::Binary(op), &[left, right])`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `[]`: a value, which [`Shader::constant`](super::Shader::constant) reads.
    Constant(ConstantId),
    /// `[]`: a variable.
    Symbol(VariableId),
    /// `[]`: a string literal, as it stands between its quotes.
    Text(Name),
    /// `[operand]`.
    Unary(UnaryOp),
    /// `[left, right]`. `&&` and `||` may skip the right.
    Binary(BinaryOp),
    /// `[target, value]`: `=`, or with an operator `+=` and its like. Those read the target after
    /// the value.
    Assign(Option<BinaryOp>),
    /// `[condition, then, otherwise]`. Only one arm is evaluated.
    Ternary,
    /// `[vector]`.
    Swizzle(Swizzle),
    /// `[base, index]`, of an array, matrix or vector.
    Index,
    /// `[base]`: a member of a struct, of a block or of the block behind a reference, by position.
    Field(u32),
    /// `[array]`: `.length()` that is not a constant, or whose operand has side effects.
    Length,
    /// `[argument...]`.
    Call(FunctionId),
    /// `[subroutine uniform, argument...]`, with the prototype of the subroutine type.
    CallSubroutine(FunctionId),
    /// `[]`: a function as the argument of a built-in one, which calls it any number of times.
    Callback(FunctionId),
    /// `[argument...]`: a built-in function.
    Builtin(Overload),
    /// `[argument...]`: the constructor of the node's type. Implicit conversions are spelled out as
    /// these.
    Construct,
    /// `[operand, operand...]`: the comma operator.
    Comma,
    /// `[statement..., value]`: these statements, then this value. They may not jump out.
    ///
    /// GLSL has no such thing. A pass may put one anywhere, and `flatten-sequences` makes it legal.
    Sequence,

    /// `[]`: an absent part of a loop. This is what [`NodeId::NONE`](super::NodeId::NONE) does.
    Empty,
    /// `[statement...]`. An expression may stand as a statement.
    Block,
    /// `[]` or `[initialiser]`.
    Declaration(VariableId),
    /// `[condition, block, condition, block...]` and perhaps a last block for `else`.
    If,
    /// `[selector, block]`. The labels stand among the block's own statements.
    Switch,
    /// `[constant]`.
    Case,
    /// `[]`.
    Default,
    /// `[start, condition, step, block]`. Each of the first three may be absent.
    /// The start is one declaration or expression. Only `for` has a start or a step.
    Loop(LoopKind),
    /// `[]` or `[value]`.
    Return,
    /// `[]`.
    Jump(Jump),

    /// `[block]`: a function's definition.
    Function(FunctionId),
    /// `[declaration or function...]`: the root. Globals are initialised in order. The order of
    /// functions is free.
    Unit,
}

/// The three loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoopKind {
    /// `for`.
    For,
    /// `while`.
    While,
    /// `do`, which tests after its body.
    DoWhile,
}

named_enum! {
    /// A statement that is one keyword.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Jump as keyword {
        Break => "break",
        Continue => "continue",
        Discard => "discard",
        /// Afterwards the invocation runs on as a helper:
        Demote => "demote",
        TerminateInvocation => "terminateInvocation",
        IgnoreIntersection => "ignoreIntersectionEXT",
        TerminateRay => "terminateRayEXT",
    }
}

impl Jump {
    /// Whether control never reaches the next statement.
    #[inline]
    pub const fn leaves(self) -> bool {
        match self {
            Self::Break | Self::Continue | Self::Discard => true,
            Self::TerminateInvocation | Self::IgnoreIntersection | Self::TerminateRay => true,
            Self::Demote => false,
        }
    }

    /// The only stage that has it. `break` and `continue` are in all.
    pub const fn stage(self) -> Option<Stage> {
        match self {
            Self::Break | Self::Continue => None,
            Self::Discard | Self::Demote | Self::TerminateInvocation => Some(Stage::Fragment),
            Self::IgnoreIntersection | Self::TerminateRay => Some(Stage::AnyHit),
        }
    }
}

impl Op {
    /// Whether the node has a value, if only a `void` one.
    #[inline]
    pub const fn is_expression(self) -> bool {
        !matches!(
            self,
            Self::Empty
                | Self::Block
                | Self::Declaration(_)
                | Self::If
                | Self::Switch
                | Self::Case
                | Self::Default
                | Self::Loop(_)
                | Self::Return
                | Self::Jump(_)
                | Self::Function(_)
                | Self::Unit
        )
    }

    /// Whether the node selects a part of its first child, so that writing it writes that.
    #[inline]
    pub const fn is_selection(self) -> bool {
        matches!(self, Self::Swizzle(_) | Self::Index | Self::Field(_))
    }

    /// Whether the node is a label of a `switch`.
    #[inline]
    pub const fn is_label(self) -> bool {
        matches!(self, Self::Case | Self::Default)
    }

    /// Whether control never reaches the next statement.
    #[inline]
    pub const fn leaves(self) -> bool {
        match self {
            Self::Jump(jump) => jump.leaves(),
            _ => matches!(self, Self::Return),
        }
    }
}
