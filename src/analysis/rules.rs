//! What an analysis is: a lattice, and the transfer rules that differ from the default.

use super::lattice::BoundedLattice;
use crate::tree::{BinaryOp, Op, Precision, Scalar, Type, Value, Variable};

/// One use of an operator, a constructor or a built-in function.
///
/// One that goes component by component is shown once for each, with scalar types. So are the
/// conversions that a constructor makes. `x += y` and `x++` are shown as `+`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Operation<'a> {
    /// What it does.
    pub op: Op,
    /// The type of its result.
    pub ty: Type,
    /// The precision that it has from its operands.
    pub precision: Precision,
    /// The types of the operands that it reads.
    pub operands: &'a [Type],
}

/// The rules of a forward analysis. Each default knows nothing, and so is sound.
///
/// A fact is about one scalar component. The interpreter moves facts through variables, swizzles,
/// aggregates, branches, loops and calls.
#[expect(unused_variables, reason = "the names document the rules")]
pub trait Analysis {
    /// What is known of one component.
    type Fact: BoundedLattice + Copy;

    /// Whether anything can be known of an operation whose result is a `ty`. If not,
    /// [`compute`](Self::compute) is not called for it.
    fn follows(&self, ty: Type) -> bool {
        true
    }

    /// A component of a constant.
    fn constant(&self, value: Value) -> Self::Fact {
        Self::Fact::top()
    }

    /// A component of an input, a uniform or a specialisation constant.
    fn input(&self, variable: &Variable) -> Self::Fact {
        Self::Fact::top()
    }

    /// A component of a variable that has not been written.
    fn unwritten(&self) -> Self::Fact {
        Self::Fact::top()
    }

    /// What a variable holds once `fact` is stored in it.
    fn stored(&self, fact: Self::Fact) -> Self::Fact {
        fact
    }

    /// Fills `result`, which starts as top, from the components of all operands. After those of the
    /// value come those of any `out` parameters.
    fn compute(
        &self,
        operation: &Operation<'_>,
        operands: &[Self::Fact],
        result: &mut [Self::Fact],
    ) {
    }

    /// What is left of `fact` in an expression of this type and precision.
    fn narrow(&self, fact: Self::Fact, scalar: Scalar, precision: Precision) -> Self::Fact {
        fact
    }

    /// The one value that `fact` allows. It decides branches and indices.
    fn value(&self, fact: Self::Fact) -> Option<Value> {
        None
    }

    /// What is known of the integer `left` where `left comparison right` has held at `precision`.
    fn assume(
        &self,
        comparison: BinaryOp,
        [left, right]: [Self::Fact; 2],
        scalar: Scalar,
        precision: Precision,
    ) -> Self::Fact {
        left
    }

    /// Whether all that is stored or selected under a condition or index of this fact is top.
    fn diverges(&self, fact: Self::Fact) -> bool {
        false
    }
}
