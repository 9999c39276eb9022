//! One copy of the interpreter for the two analyses whose facts are a yes or a no.

use super::lattice::Flat;
use super::uniformity::{is_uniform_input, propagate_uniformity};
use super::{Analysis, Initialization, Operation};
use crate::tree::{Type, Value, Variable};

/// [`Initialization`] or [`Uniformity`](super::Uniformity), chosen at run time.
///
/// Each type that implements [`Analysis`] costs a copy of the interpreter, so chamfer's own passes
/// use this one for both.
#[derive(Clone, Copy)]
pub(super) enum BooleanAnalysis {
    Initialization,
    Uniformity,
}

/// The fact of a value that is surely written, or surely uniform.
pub(super) const YES: Flat<bool> = Flat::One(true);

impl Analysis for BooleanAnalysis {
    type Fact = Flat<bool>;

    fn follows(&self, ty: Type) -> bool {
        match self {
            Self::Initialization => Initialization.follows(ty),
            Self::Uniformity => true,
        }
    }

    fn constant(&self, _: Value) -> Self::Fact {
        YES
    }

    fn input(&self, variable: &Variable) -> Self::Fact {
        match self {
            Self::Initialization => Initialization.input(variable),
            Self::Uniformity if is_uniform_input(variable) => YES,
            Self::Uniformity => Flat::Top,
        }
    }

    fn unwritten(&self) -> Self::Fact {
        match self {
            Self::Initialization => Initialization.unwritten(),
            Self::Uniformity => Flat::Top,
        }
    }

    fn stored(&self, fact: Self::Fact) -> Self::Fact {
        match self {
            Self::Initialization => Initialization.stored(fact),
            Self::Uniformity => fact,
        }
    }

    fn compute(
        &self,
        operation: &Operation<'_>,
        operands: &[Self::Fact],
        result: &mut [Self::Fact],
    ) {
        if matches!(self, Self::Uniformity) {
            propagate_uniformity(YES, operation, operands, result);
        }
    }

    fn diverges(&self, fact: Self::Fact) -> bool {
        matches!((self, fact), (Self::Uniformity, Flat::Top))
    }
}
