//! What a node does, and which children it has.

use super::{Builtin, ConstantId, FunctionId, Name, Overload, VariableId};

/// What a node does. Each variant lists its children, which are evaluated in that order.
///
/// Match on it together with them: `(Op::Binary(op), &[left, right])`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`symbol` spells each")]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    BitNot,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    Nonuniform,
}

impl UnaryOp {
    /// Its spelling.
    pub const fn symbol(self) -> &'static str {
        ["+", "-", "!", "~", "++", "--", "++", "--", "nonuniformEXT"][self as usize]
    }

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

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`symbol` spells each")]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Xor,
    Or,
}

impl BinaryOp {
    /// Its spelling.
    #[inline]
    pub const fn symbol(self) -> &'static str {
        [
            "*", "/", "%", "+", "-", "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|",
            "&&", "^^", "||",
        ][self as usize]
    }

    /// How tightly it binds, from 1 for `||` to 11 for `*`. All group to the left.
    #[inline]
    pub const fn precedence(self) -> u8 {
        [11, 11, 11, 10, 10, 9, 9, 8, 8, 8, 8, 7, 7, 6, 5, 4, 3, 2, 1][self as usize]
    }

    /// Whether it is `<<` or `>>`.
    #[inline]
    pub const fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether it takes only integers.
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

/// A statement that is one keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    /// `break`.
    Break,
    /// `continue`.
    Continue,
    /// `discard`.
    Discard,
    /// `demote`, after which the invocation runs on as a helper.
    Demote,
}

impl Jump {
    /// Its spelling.
    pub const fn keyword(self) -> &'static str {
        ["break", "continue", "discard", "demote"][self as usize]
    }
}

/// One to four components of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle {
    size: u8,
    /// Two bits a component, the first lowest.
    packed: u8,
}

impl Swizzle {
    /// Selects `components`: one to four numbers below 4.
    #[inline]
    pub fn new(components: &[u8]) -> Self {
        assert!(
            (1..=4).contains(&components.len())
                && components.iter().all(|&component| component < 4)
        );
        let packed = components.iter().rev().fold(0, |packed, component| packed << 2 | component);
        Self { size: components.len() as u8, packed }
    }

    /// The swizzle that is spelled `letters`, such as `xy` or `bgra`.
    #[inline]
    pub fn from_letters(letters: &[u8]) -> Option<Self> {
        let set = [b"xyzw", b"rgba", b"stpq"]
            .into_iter()
            .find(|set| letters.first().is_some_and(|it| set.contains(it)))?;
        let mut components = [0; 4];
        for (component, letter) in components.get_mut(..letters.len())?.iter_mut().zip(letters) {
            *component = set.iter().position(|other| other == letter)? as u8;
        }
        Some(Self::new(&components[..letters.len()]))
    }

    /// How many components it selects.
    #[inline]
    pub const fn size(self) -> u32 {
        self.size as u32
    }

    /// The component at `position`.
    #[inline]
    pub const fn get(self, position: u32) -> u8 {
        self.packed >> (2 * position) & 3
    }

    /// The components in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u8> + Clone {
        (0..self.size()).map(move |position| self.get(position))
    }

    /// The one swizzle that selects what this does from the result of `earlier`.
    #[inline]
    #[must_use]
    pub fn after(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        let components = [0, 1, 2, 3].map(|position| earlier.get(self.get(position).into()));
        Self::new(&components[..self.size.into()])
    }

    /// Whether it names a component twice, and so cannot be assigned to.
    pub fn repeats(self) -> bool {
        self.iter().fold(0_u8, |seen, component| seen | 1 << component).count_ones() != self.size()
    }
}

/// An [`Op`] without its details, to look nodes up by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// What [`Shader::find`](super::Shader::find) looks for: a [`Kind`], an operator, a [`Jump`] or a
/// [`Builtin`]. Every node has exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u16);

impl Key {
    const UNARY: u16 = Kind::Unit as u16 + 1;
    const BINARY: u16 = Self::UNARY + UnaryOp::Nonuniform as u16 + 1;
    const JUMP: u16 = Self::BINARY + BinaryOp::Or as u16 + 1;
    const BUILTIN: u16 = Self::JUMP + Jump::Demote as u16 + 1;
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

keys!(Kind => 0, UnaryOp => Key::UNARY, BinaryOp => Key::BINARY, Jump => Key::JUMP, Builtin => Key::BUILTIN);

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
        matches!(self, Self::Return | Self::Jump(Jump::Break | Jump::Continue | Jump::Discard))
    }
}
