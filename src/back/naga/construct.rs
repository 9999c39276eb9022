//! Constructors: GLSL 4.60, 5.4. naga's `Compose` neither converts, nor drops, nor fills in.

use super::builder::{Builder, Typed};
use crate::tree::{ConstructorKind, NodeId, Scalar, Swizzle, Type};

impl Builder<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: &[NodeId]) -> Typed {
        let Some(scalar) = ty.scalar() else {
            let components =
                arguments.iter().map(|&argument| self.value(argument).handle).collect();
            return self.compose(ty, components);
        };
        let mut values = Vec::with_capacity(arguments.len());
        for &argument in arguments {
            let is_matrix = self.shader.ty(argument).is_matrix();
            values.push(if is_matrix {
                self.value(argument)
            } else {
                self.value_as(argument, scalar)
            });
        }
        self.construct_from(ty, scalar, &values)
    }

    fn construct_from(&mut self, ty: Type, scalar: Scalar, values: &[Typed]) -> Typed {
        let first = values[0];
        match ConstructorKind::of(ty, first.ty, values.len()) {
            _ if values.len() == 1 && first.ty == ty => first,
            ConstructorKind::Splat => self.splat(first, ty.rows()),
            ConstructorKind::Diagonal => {
                let zero = self.zero(first.ty);
                self.compose_each(ty, ty.columns(), |this, column| {
                    this.compose_each(ty.column(), ty.rows(), |_, row| {
                        if row == column { first } else { zero }
                    })
                })
            }
            ConstructorKind::ResizeMatrix => self.compose_each(ty, ty.columns(), |this, column| {
                this.resized_column(first, column, ty.column(), scalar)
            }),
            ConstructorKind::Concatenate => {
                let mut components = Components { values, scalar, column: None, used: 0 };
                if ty.is_matrix() {
                    self.compose_each(ty, ty.columns(), |this, _| {
                        components.take(this, ty.column())
                    })
                } else {
                    components.take(self, ty)
                }
            }
        }
    }

    /// A column of `matrix` as a `ty`, with what it lacks from the identity.
    fn resized_column(&mut self, matrix: Typed, column: u32, ty: Type, scalar: Scalar) -> Typed {
        let kept = if column < matrix.ty.columns() { matrix.ty.rows().min(ty.rows()) } else { 0 };
        let mut components = Vec::new();
        if kept > 0 {
            let whole = self.part(matrix, column);
            let head = self.truncate(whole, kept);
            let head = self.convert(head, scalar);
            if kept == ty.rows() {
                return head;
            }
            components.push(head.handle);
        }
        components.extend(
            (kept..ty.rows())
                .map(|row| self.number(ty.resized(1), f64::from(row == column)).handle),
        );
        self.compose(ty, components)
    }
}

/// The components of a constructor's arguments that are not yet used.
struct Components<'a> {
    values: &'a [Typed],
    scalar: Scalar,
    /// The column of the first value that is being used, if that is a matrix.
    column: Option<Typed>,
    /// How many components of the first value are used.
    used: u32,
}

impl Components<'_> {
    /// The next of them, as a scalar or vector of type `ty`.
    fn take(&mut self, builder: &mut Builder<'_>, ty: Type) -> Typed {
        let mut parts = Vec::with_capacity(ty.rows() as usize);
        let mut missing = ty.rows();
        while let Some(&value) = self.values.first().filter(|_| missing > 0) {
            let rows = value.ty.rows();
            let row = self.used % value.ty.rows();
            if row == 0 && value.ty.is_matrix() {
                let column = builder.part(value, self.used / rows);
                self.column = Some(builder.convert(column, self.scalar));
            }
            let count = missing.min(rows - row);
            let swizzle = Swizzle::new(&[0, 1, 2, 3][row as usize..][..count as usize]);
            let part = builder.swizzle(self.column.unwrap_or(value), swizzle);
            (self.used, missing) = (self.used + count, missing - count);
            if self.used == value.ty.components() {
                (self.values, self.column, self.used) = (&self.values[1..], None, 0);
            }
            if count == ty.rows() {
                return part;
            }
            parts.push(part.handle);
        }
        builder.compose(ty, parts)
    }
}
