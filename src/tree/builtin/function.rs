//! Built-in functions and their overloads.

use std::fmt;

use super::tables::{
    FUNCTION_SPELLINGS, FUNCTIONS, OVERLOADS, PARAMETERS, RowRange, WORDS, availability,
};
use super::{Builtin, word_text};
use crate::dialect::Availability;
use crate::tree::{Direction, ExtendedStorage, Name, Precision, Type};

/// What a call depends on or does, besides its arguments, its result and its `out` parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// It depends on nothing that changes while the shader runs.
    Pure,
    /// It reads what the shader can change.
    ReadsMemory,
    /// It needs neighbouring invocations, so it may not move across control flow.
    Derivative,
    /// It writes, emits or waits.
    SideEffect,
}

/// The precision of a call's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrecisionRule {
    /// The result always has this precision.
    Fixed(Precision),
    /// The result has the highest precision among this many leading arguments.
    Leading(u8),
}

/// What an argument must be, besides having the right type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Requirement {
    /// Nothing more.
    None,
    /// A constant between `gl_MinProgramTexelOffset` and `gl_MaxProgramTexelOffset`.
    TexelOffset,
    /// A gather's offset, which is a constant unless the dialect has `gpu_shader5`.
    GatherOffset,
    /// A gather's four constant offsets.
    GatherOffsets,
    /// A constant from 0 to 3.
    Component,
    /// A constant.
    Constant,
    /// Part of a buffer or of a shared variable, which is passed by reference.
    Memory,
    /// Part of a fragment shader's input.
    Interpolant,
    /// An image that is not `writeonly`.
    ImageRead,
    /// An image that is not `readonly`.
    ImageWrite,
    /// An image with one component a texel, whose qualifiers allow what the function does to it.
    ImageAtomic,
    /// A ray query or a hit object, which is passed by reference.
    Object,
    /// A constant that SPIR-V has as a literal number.
    Literal,
    /// A constant mask of `gl_StorageSemantics...`, which the next argument orders.
    StorageSemantics,
    /// A constant `bool` that selects a ray query's committed intersection, or else its candidate.
    Committed,
    /// The `location` of a `rayPayloadEXT` or `rayPayloadInEXT` variable.
    Payload,
    /// The `location` of a `callableDataEXT` or `callableDataInEXT` variable.
    CallableData,
    /// The `location` of a `hitObjectAttributeEXT` variable.
    HitAttributes,
    /// The `location` of a `hitObjectAttributeNV` variable.
    HitAttributesNV,
    /// A value that moves between invocations. A sized type needs an extension for that.
    Exchanged,
    /// The number of an invocation, which is a constant before SPIR-V 1.5.
    Invocation,
    /// A constant power of two.
    ClusterSize,
    /// A `yuvCscStandardEXT`.
    YuvStandard,
}

impl Requirement {
    /// Whether the function needs the l-value itself, so that a copy of its value will not do.
    pub const fn is_by_reference(self) -> bool {
        matches!(self, Self::Memory | Self::Interpolant | Self::Object)
    }

    /// The storage of the variables that the argument selects among, by their `location`.
    pub(crate) const fn located_storage(self) -> &'static [ExtendedStorage] {
        use ExtendedStorage::*;
        match self {
            Self::Payload => &[RayPayload, IncomingRayPayload],
            Self::CallableData => &[CallableData, IncomingCallableData],
            Self::HitAttributes => &[HitObjectAttribute],
            Self::HitAttributesNV => &[HitObjectAttributeNV],
            _ => &[],
        }
    }
}

/// A parameter of an [`Overload`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltinParameter {
    /// Its type. That of a generic function may stand for many, as `coopmat` does.
    pub ty: Type,
    /// Which way it is copied.
    pub direction: Direction,
    /// What else its argument must be.
    pub requirement: Requirement,
}

/// What all overloads of a function share.
pub(super) struct FunctionRow {
    /// Its words in `FUNCTION_SPELLINGS`, the modern one first.
    pub spellings: RowRange,
    pub effect: Effect,
    pub is_constant: bool,
}

/// One declaration of a built-in function.
pub(super) struct OverloadRow {
    pub function: Builtin,
    pub word: u16,
    pub availability: u16,
    pub result: Type,
    pub parameters: RowRange,
    pub precision: PrecisionRule,
    /// The number of its [`SpirvForm`](super::SpirvForm). 0 if it has none.
    pub spirv: u16,
    pub is_variadic: bool,
    /// Whether it is the one for four components, of those that are declared for any number.
    pub takes_long_vectors: bool,
}

impl Builtin {
    #[inline]
    fn spellings(self) -> &'static [u16] {
        &FUNCTION_SPELLINGS[FUNCTIONS[self as usize].spellings.range()]
    }

    /// Its modern spelling.
    pub fn name(self) -> &'static str {
        word_text(Name(self.spellings()[0].into()))
    }

    /// Its overloads in every spelling and dialect, those of the modern spelling first.
    pub fn overloads(self) -> impl Iterator<Item = Overload> + Clone {
        let spelled =
            self.spellings().iter().flat_map(|&word| WORDS[usize::from(word)].overloads());
        spelled.filter(move |overload| overload.function() == self)
    }

    /// The first overload that accepts exactly `arguments`, whatever the dialect.
    pub fn resolve(self, arguments: &[Type]) -> Option<Overload> {
        self.overloads().find(|overload| overload.accepts(arguments.iter().copied()))
    }

    /// What a call depends on or does.
    #[inline]
    pub fn effect(self) -> Effect {
        FUNCTIONS[self as usize].effect
    }

    /// Whether a call with constant arguments is a constant expression.
    #[inline]
    pub fn is_constant(self) -> bool {
        FUNCTIONS[self as usize].is_constant
    }
}

/// One signature of a built-in function, in one spelling. The same signature may be declared
/// again with another availability.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Overload(pub(super) u16);

impl Overload {
    #[inline]
    pub(super) fn row(self) -> &'static OverloadRow {
        &OVERLOADS[usize::from(self.0)]
    }

    /// The function that it is an overload of.
    #[inline]
    pub fn function(self) -> Builtin {
        self.row().function
    }

    /// Its spelling.
    #[inline]
    pub fn name(self) -> Name {
        Name(self.row().word.into())
    }

    /// Where it exists, given that the types of its parameters do.
    #[inline]
    pub fn availability(self) -> &'static Availability {
        availability(self.row().availability)
    }

    /// What it returns.
    #[inline]
    pub fn result(self) -> Type {
        self.row().result
    }

    /// Its parameters.
    #[inline]
    pub fn parameters(self) -> &'static [BuiltinParameter] {
        &PARAMETERS[self.row().parameters.range()]
    }

    /// Whether any number of arguments may follow its parameters.
    #[inline]
    pub fn is_variadic(self) -> bool {
        self.row().is_variadic
    }

    /// Whether `arguments` have exactly the types of its parameters.
    #[inline(always)]
    pub fn accepts(self, mut arguments: impl Iterator<Item = Type>) -> bool {
        for parameter in self.parameters() {
            if arguments.next() != Some(parameter.ty) {
                return false;
            }
        }
        arguments.all(|extra| self.is_variadic() && (extra.is_scalar() || extra.is_vector()))
    }

    /// The precision of its result.
    #[inline]
    pub fn precision(self) -> PrecisionRule {
        self.row().precision
    }
}

impl fmt::Debug for Overload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}#{}", word_text(self.name()), self.0)
    }
}
