//! Which argument of a constructor gives which component of its result (GLSL 4.60, 5.4.2).
//!
//! This is about scalars, vectors and matrices. An array or a struct has one argument a part.
//! Components are counted column by column, and each is converted to the result's scalar type.

use super::Type;

/// How a constructor fills its result. This suffices for a writer that moves whole vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstructorKind {
    /// `vec3(x)` or `int(x)`: one scalar gives every component.
    Splat,
    /// `mat3(x)`: one scalar gives the diagonal, and the rest is 0.
    Diagonal,
    /// `mat3(m)`: a matrix gives the cells that it has, and the identity matrix gives the rest.
    ResizeMatrix,
    /// `vec4(v, x, m)`: the arguments' components in order. The last may have some left over.
    Concatenate,
}

impl ConstructorKind {
    /// The kind of a constructor of `result` with `count` arguments, of which this is the `first`.
    #[inline]
    pub fn of(result: Type, first: Type, count: usize) -> Self {
        if count > 1 {
            Self::Concatenate
        } else if first.is_scalar() {
            if result.is_matrix() { Self::Diagonal } else { Self::Splat }
        } else if first.is_matrix() && result.is_matrix() {
            Self::ResizeMatrix
        } else {
            Self::Concatenate
        }
    }
}

/// Where one component of a constructor's result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ComponentSource {
    /// A component of the argument at `position`.
    Argument { position: usize, component: u32 },
    /// The number 0.
    Zero,
    /// The number 1.
    One,
}

impl ComponentSource {
    /// The source of the component at `index` of a `result` that is constructed from `arguments`.
    ///
    /// There is none if the arguments have too few components.
    #[inline]
    pub fn of(
        result: Type,
        index: u32,
        arguments: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> Option<Self> {
        let first = arguments.clone().next()?;
        let of_first = |component| Self::Argument { position: 0, component };
        let column = index / result.rows();
        let row = index % result.rows();
        Some(match ConstructorKind::of(result, first, arguments.len()) {
            ConstructorKind::Splat => of_first(0),
            ConstructorKind::Diagonal if column == row => of_first(0),
            ConstructorKind::ResizeMatrix if column < first.columns() && row < first.rows() => {
                of_first(column * first.rows() + row)
            }
            ConstructorKind::ResizeMatrix if column == row => Self::One,
            ConstructorKind::Diagonal | ConstructorKind::ResizeMatrix => Self::Zero,
            ConstructorKind::Concatenate => return Self::in_order(index, arguments),
        })
    }

    #[inline]
    fn in_order(index: u32, arguments: impl Iterator<Item = Type>) -> Option<Self> {
        let mut component = index;
        for (position, argument) in arguments.enumerate() {
            if component < argument.components() {
                return Some(Self::Argument { position, component });
            }
            component -= argument.components();
        }
        None
    }
}
