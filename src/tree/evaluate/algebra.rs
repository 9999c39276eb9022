//! Products of matrices, and the geometric and matrix functions (GLSL 4.60, 5.10, 8.5 and 8.6).

use super::number::float;
use super::{Evaluation, Operand};
use crate::tree::{Builtin, Value};

impl Operand<'_> {
    /// A vector is one column.
    pub(super) fn cell(&self, column: u32, row: u32) -> Option<Value> {
        self.values.get((column * self.ty.rows() + row) as usize).copied()
    }

    #[inline]
    fn number(&self, column: u32, row: u32) -> Option<f64> {
        Some(float(*self.values.get((column * self.ty.rows() + row) as usize)?))
    }

    fn numbers(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().map(float)
    }

    fn dot(&self, other: &Self) -> f64 {
        self.numbers().zip(other.numbers()).map(|(x, y)| x * y).sum()
    }

    /// The determinant of the columns and rows whose bits are set, by Laplace's expansion.
    fn minor(&self, columns: u32, rows: u32) -> Option<f64> {
        if columns == 0 {
            return Some(1.0);
        }
        let column = columns.trailing_zeros();
        // Adding to -0 keeps the sign of a zero.
        let mut sum = -0.0;
        let mut sign = 1.0;
        for row in 0..4 {
            if rows >> row & 1 != 0 {
                let rest = self.minor(columns ^ (1 << column), rows ^ (1 << row))?;
                sum += sign * self.number(column, row)? * rest;
                sign = -sign;
            }
        }
        Some(sum)
    }
}

impl Evaluation<'_> {
    /// Makes each component of the result from its column and its row.
    pub(super) fn matrix(&mut self, cell: impl Fn(u32, u32) -> Option<Value>) -> Option<()> {
        let rows = self.result.rows();
        for index in 0..self.result.components() {
            self.push(cell(index / rows, index % rows)?)?;
        }
        Some(())
    }

    pub(super) fn product(&mut self, left: Operand, right: Operand) -> Option<()> {
        self.matrix(|column, row| {
            // Adding to -0 keeps the sign of a zero.
            let mut sum = -0.0;
            for step in 0..right.ty.rows() {
                sum += if left.ty.is_matrix() {
                    left.number(step, row)? * right.number(column, step)?
                } else {
                    left.number(0, step)? * right.number(row, step)?
                };
            }
            Some(Value::Float(sum))
        })
    }

    pub(super) fn geometric(&mut self, function: Builtin) -> Option<()> {
        match (function, self.operands) {
            (Builtin::Dot, [x, y]) => self.floats(&|_, []| x.dot(y)),
            (Builtin::Length, [x]) => self.floats(&|_, []| x.dot(x).sqrt()),
            (Builtin::Distance, [x, y]) => self.floats(&|_, []| {
                x.numbers().zip(y.numbers()).map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt()
            }),
            (Builtin::Cross, [x, y]) => self.matrix(|_, row| {
                let term = |a: u32, b: u32| Some(x.number(0, a % 3)? * y.number(0, b % 3)?);
                Some(Value::Float(term(row + 1, row + 2)? - term(row + 2, row + 1)?))
            }),
            (Builtin::Normalize, [x]) => {
                let length = x.dot(x).sqrt();
                self.undefined_if(length == 0.0, "normalizing a vector of length zero");
                self.floats(&|_, [x]| x / length)
            }
            (Builtin::Faceforward, [_, incident, reference]) => {
                let faces_forward = reference.dot(incident) < 0.0;
                self.floats(&|_, [normal]| if faces_forward { normal } else { -normal })
            }
            (Builtin::Reflect, [incident, normal]) => {
                self.floats(&|_, [i, n]| i - 2.0 * normal.dot(incident) * n)
            }
            (Builtin::Refract, [incident, normal, _]) => self.floats(&|_, [i, n, eta]| {
                let cosine = normal.dot(incident);
                let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
                if k < 0.0 { 0.0 } else { eta * i - (eta * cosine + k.sqrt()) * n }
            }),
            _ => None,
        }
    }

    pub(super) fn matrix_function(&mut self, function: Builtin) -> Option<()> {
        let all = (1 << self.operands.first()?.ty.rows()) - 1;
        match (function, self.operands) {
            (Builtin::OuterProduct, [left, right]) => self.matrix(|column, row| {
                Some(Value::Float(left.number(0, row)? * right.number(0, column)?))
            }),
            (Builtin::Transpose, [matrix]) => self.matrix(|column, row| matrix.cell(row, column)),
            (Builtin::Determinant, [matrix]) => self.push(Value::Float(matrix.minor(all, all)?)),
            (Builtin::Inverse, [matrix]) => {
                let determinant = matrix.minor(all, all)?;
                self.undefined_if(determinant == 0.0, "inverting a singular matrix");
                self.matrix(|column, row| {
                    let sign = if (column + row) % 2 == 0 { 1.0 } else { -1.0 };
                    let minor = matrix.minor(all ^ (1 << row), all ^ (1 << column))?;
                    Some(Value::Float(sign * minor / determinant))
                })
            }
            _ => None,
        }
    }
}
