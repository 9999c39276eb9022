//! The operators, constructors and built-in functions that programs use. Each is defined, and
//! exact, for all small operands.
//!
//! A form lists the types that it has: `f`, `i`, `u` and `b` are scalars, their capitals vectors,
//! `M` is a matrix, and `*` any type. In its text `$T` is that type, and each hole is a value:
//!
//! | Hole | Type |
//! |---|---|
//! | `{T}`, `{s}` | the form's own, and that of its components |
//! | `{f}`, `{i}`, `{u}`, `{b}` | that scalar |
//! | `{F}`, `{I}`, `{U}`, `{B}` | that scalar, as many times as the form's type has rows |
//! | `{n}`, `{N}`, `{V}`, `{W}`, `{A}` | some number; numbers for each row; a vector of floats; one of `bool`s; any type |
//! | `{M}`, `{m}` | some matrix; the transpose of the form's type |
//! | `{L}` and `{l}`, `{r}` and `{R}`, `{L}` and `{K}` | factors whose product has the form's type |
//! | `{c}`, `{Q}` | floats for each column; a square matrix that the form's type can be multiplied by |
//! | `{e}` | any, or none: it is there for its effect |
//!
//! `{&T}` is a place that is written.

use super::Level::{self, *};

pub type Form = (&'static str, Level, &'static str);

/// Forms that evaluate their holes in the order of the text.
pub const ORDERED: &[Form] = &[
    ("*", Basic, "({b} ? {T} : {T})"),
    ("*", Basic, "({b} ? {T} : {b} ? {T} : {T})"),
    ("*", Basic, "({e}, {T})"),
    ("*", Basic, "({e}, {e}, {T})"),
    ("b", Basic, "({b} && {b})"),
    ("b", Basic, "({b} || {b})"),
    ("b", Basic, "({b} || {b} && {b})"),
];

/// Forms whose holes a driver may evaluate in any order.
pub const UNORDERED: &[Form] = &[
    ("fiuFIUM", Basic, "({T} + {T})"),
    ("fiuFIUM", Basic, "({T} - {T})"),
    ("fiuFIU", Basic, "({T} * {T})"),
    ("fiuFIU", Basic, "({T} * {T} + {T})"),
    ("fiFI", Basic, "({T} - {T} - {s})"),
    ("FIUM", Basic, "({T} * {s})"),
    ("FIUM", Basic, "({s} - {T})"),
    ("fiuFIUM", Basic, "(- {T})"),
    ("fiFI", Basic, "(+ {T})"),
    ("fFM", Basic, "({T} / 2.0)"),
    ("iI", Basic, "({T} / 2)"),
    ("i", Basic, "({T} * 0)"),
    ("i", Basic, "({T} / ({b} ? 3 : 1))"),
    ("fF", Basic, "({T} * 1.0)"),
    ("F", Basic, "({L} * {l})"),
    ("F", Basic, "({r} * {R})"),
    ("M", Basic, "({L} * {K})"),
    ("fF", Basic, "abs({T})"),
    ("fF", Basic, "sign({T})"),
    ("fF", Basic, "floor({T})"),
    ("fF", Basic, "fract({T})"),
    ("fF", Basic, "mod({T}, 4.0)"),
    ("fF", Basic, "min({T}, {T})"),
    ("fF", Basic, "max({T}, {s})"),
    ("fF", Basic, "clamp({T}, -2.0, 3.0)"),
    ("fF", Basic, "step({s}, {T})"),
    ("fF", Basic, "mix({T}, {T}, 0.5)"),
    ("f", Basic, "dot({V}, {V})"),
    ("M", Basic, "matrixCompMult({T}, {T})"),
    ("fiFIbB", Basic, "$T({B})"),
    ("fFbB", Basic, "$T({I})"),
    ("iIbB", Basic, "$T({F})"),
    ("FIUBM", Basic, "$T({s})"),
    ("fib", Basic, "$T({V})"),
    ("fi", Basic, "$T({M})"),
    ("b", Basic, "({n} < {n})"),
    ("b", Basic, "({n} > {n})"),
    ("b", Basic, "({n} <= {n})"),
    ("b", Basic, "({n} >= {n})"),
    ("b", Basic, "({A} == {A})"),
    ("b", Basic, "({A} != {A})"),
    ("b", Basic, "({b} ^^ {b})"),
    ("b", Basic, "(!{b})"),
    ("b", Basic, "any({W})"),
    ("b", Basic, "all({W})"),
    ("B", Basic, "not({T})"),
    ("B", Basic, "lessThan({N}, {N})"),
    ("B", Basic, "notEqual({N}, {N})"),
    ("B", Basic, "equal({T}, {T})"),
    ("iI", Arrays, "abs({T})"),
    ("iI", Arrays, "sign({T})"),
    ("iuIU", Arrays, "min({T}, {s})"),
    ("iuIU", Arrays, "max({T}, {T})"),
    ("iI", Arrays, "clamp({T}, -1, 2)"),
    ("iI", Arrays, "(abs({T}) % 3)"),
    ("iuIU", Arrays, "({T} & {T})"),
    ("iuIU", Arrays, "({T} | {s})"),
    ("iuIU", Arrays, "({s} ^ {T})"),
    ("iuIU", Arrays, "(~{T})"),
    ("iuIU", Arrays, "({T} << ({i} & 3))"),
    ("iuIU", Arrays, "({T} >> ({I} & 3))"),
    ("fF", Arrays, "trunc({T})"),
    ("fF", Arrays, "roundEven({T})"),
    ("fF", Arrays, "mix({T}, {T}, {B})"),
    ("fF", Arrays, "modf({T}, {&T})"),
    ("bB", Arrays, "isnan({F})"),
    ("f", Arrays, "determinant(mat2({M}))"),
    ("M", Arrays, "transpose({m})"),
    ("M", Arrays, "outerProduct({F}, {c})"),
    ("M", Arrays, "$T({M})"),
    ("uU", Unsigned, "$T({I})"),
    ("uU", Unsigned, "$T({B})"),
    ("uU", Unsigned, "$T(abs({F}))"),
    ("iI", Unsigned, "$T({U})"),
    ("fF", Unsigned, "$T({U} & 15u)"),
    ("uU", Unsigned, "({T} / ({T} | 1u))"),
    ("uU", Unsigned, "({T} % 5u)"),
    ("iuIU", Unsigned, "({T} >> ({u} & 31u))"),
    ("iI", BitFields, "bitCount({U})"),
    ("iI", BitFields, "findLSB({T})"),
    ("iI", BitFields, "findMSB({T})"),
    ("iuIU", BitFields, "bitfieldExtract({T}, {i} & 3, {i} & 7)"),
    ("iuIU", BitFields, "bitfieldInsert({T}, {T}, 1, {i} & 3)"),
    ("uU", BitFields, "uaddCarry({T}, {T}, {&T})"),
    ("uU", BitFields, "usubBorrow({T}, {T}, {&T})"),
    ("fF", BitFields, "ldexp({T}, -({I} & 1))"),
    ("iubIUB", BitFields, "mix({T}, {T}, {B})"),
    ("fF", Conversions, "({T} + {I})"),
    ("fF", Conversions, "({i} * {T})"),
    ("uU", Conversions, "({I} - {T})"),
    ("b", Conversions, "({i} < {f})"),
];

/// Forms that start with a place, `@`, which they read and write.
pub const UPDATES: &[Form] = &[
    ("fiuFIUM", Basic, "@ += {T}"),
    ("fiuFIUM", Basic, "@ -= {s}"),
    ("fiuFIU", Basic, "@ *= {T}"),
    ("FM", Basic, "@ *= {Q}"),
    ("fFM", Basic, "@ /= 2.0"),
    ("iI", Basic, "@ /= 2"),
    ("fiuFIUM", Basic, "@++"),
    ("fiuFIUM", Basic, "@--"),
    ("fiuFIUM", Basic, "++@"),
    ("fiuFIUM", Basic, "--@"),
    ("iuIU", Arrays, "@ ^= {T}"),
    ("iuIU", Arrays, "@ &= {s}"),
    ("iuIU", Arrays, "@ <<= {i} & 1"),
    ("iuIU", Arrays, "@ >>= {I} & 1"),
    ("uU", Unsigned, "@ %= 3u"),
    ("fF", Conversions, "@ += {I}"),
];
