//! Constants, in a function and outside.

use naga::{Expression, Handle, Literal};

use super::builder::{Builder, Typed, naga_span, vector_size};
use crate::tree::evaluate::convert;
use crate::tree::{NodeId, Scalar, Type, Value};

#[derive(Clone, Copy, PartialEq)]
enum Arena {
    Function,
    Module,
}

impl Builder<'_> {
    pub(super) fn constant(&mut self, ty: Type, values: &[Value]) -> Typed {
        Typed { handle: self.constant_in(Arena::Function, ty, values), ty }
    }

    /// The constant as an initialiser, if literals can spell it.
    pub(super) fn global_constant(
        &mut self,
        ty: Type,
        values: &[Value],
    ) -> Option<Handle<Expression>> {
        if self.has_failed() {
            return None;
        }
        let is_finite =
            values.iter().all(|value| !matches!(value, Value::Float(it) if !it.is_finite()));
        (is_finite && !self.holds_float16(ty)).then(|| self.constant_in(Arena::Module, ty, values))
    }

    fn holds_float16(&self, ty: Type) -> bool {
        let ty = self.shader.types.innermost(ty);
        ty.scalar() == Some(Scalar::Float16)
            || self.shader.types.fields(ty).iter().any(|it| self.holds_float16(it.ty))
    }

    pub(super) fn zero(&mut self, ty: Type) -> Typed {
        if ty.is_scalar() || ty.is_vector() {
            return self.number(ty, 0.0);
        }
        let zero = Expression::ZeroValue(self.ty(ty));
        self.add_result(zero, ty)
    }

    /// `value` in each component of a scalar or vector.
    pub(super) fn number(&mut self, ty: Type, value: f64) -> Typed {
        let scalar = ty.scalar().unwrap_or(Scalar::Float);
        self.constant(ty, &[convert(Value::Float(value), scalar); 4][..ty.rows() as usize])
    }

    pub(super) fn uint(&mut self, value: u32) -> Typed {
        self.add_result(Expression::Literal(Literal::U32(value)), Type::UINT)
    }

    pub(super) fn boolean(&mut self, value: bool) -> Typed {
        self.add_result(Expression::Literal(Literal::Bool(value)), Type::BOOL)
    }

    /// The value of a scalar or vector with its components converted, a constant's right away.
    pub(super) fn value_as(&mut self, node: NodeId, scalar: Scalar) -> Typed {
        let ty = self.shader.ty(node);
        if let Some(values) = self.shader.constant(node).filter(|_| ty.scalar() != Some(scalar)) {
            let converted: Vec<Value> =
                values.iter().map(|&value| convert(value, scalar)).collect();
            return self.constant(ty.with_scalar(scalar), &converted);
        }
        let value = self.value(node);
        self.convert(value, scalar)
    }

    fn constant_in(&mut self, arena: Arena, ty: Type, values: &[Value]) -> Handle<Expression> {
        let expression = match ty.scalar() {
            Some(scalar) if ty.is_scalar() => match self.literal(scalar, values[0]) {
                Some(literal) => Expression::Literal(literal),
                None => return self.computed_float(scalar, values[0]).handle,
            },
            // Zeros too: naga writes invalid SPIR-V for `vec4(vec2(), 1, 1)`.
            Some(_)
                if ty.is_vector()
                    && values.iter().all(|value| value.bits() == values[0].bits()) =>
            {
                let value = self.constant_in(arena, ty.resized(1), &values[..1]);
                if arena == Arena::Function {
                    return self
                        .splat(Typed { handle: value, ty: ty.resized(1) }, ty.rows())
                        .handle;
                }
                Expression::Splat { size: vector_size(ty.rows()), value }
            }
            _ if values.iter().all(|value| value.bits() == 0) => Expression::ZeroValue(self.ty(ty)),
            _ => {
                let components = self.constant_parts(arena, ty, values);
                if arena == Arena::Function {
                    return self.compose(ty, components).handle;
                }
                Expression::Compose { ty: self.ty(ty), components }
            }
        };
        match arena {
            Arena::Function => self.add_result(expression, ty).handle,
            Arena::Module => {
                self.spend(1);
                self.module.global_expressions.append(expression, naga_span(self.span))
            }
        }
    }

    fn constant_parts(
        &mut self,
        arena: Arena,
        ty: Type,
        mut values: &[Value],
    ) -> Vec<Handle<Expression>> {
        let count = if self.has_failed() { 0 } else { self.shader.types.part_count(ty) };
        let parts = (0..count).map(|index| {
            let ty = self.shader.types.part_type(ty, index);
            let (own, rest) = values.split_at(self.shader.types.components(ty) as usize);
            values = rest;
            self.constant_in(arena, ty, own)
        });
        parts.collect()
    }

    fn literal(&mut self, scalar: Scalar, value: Value) -> Option<Literal> {
        self.scalar(scalar);
        Some(match (scalar, value) {
            (_, Value::Bool(value)) => Literal::Bool(value),
            (Scalar::Float, Value::Float(value)) if value.is_finite() => Literal::F32(value as f32),
            (Scalar::Double, Value::Float(value)) if value.is_finite() => Literal::F64(value),
            (_, Value::Float(_)) => return None,
            (Scalar::Int16, Value::Int(value)) => Literal::I16(value as i16),
            (Scalar::Int64, Value::Int(value)) => Literal::I64(value),
            (_, Value::Int(value)) => Literal::I32(value as i32),
            (Scalar::Uint16, Value::Uint(value)) => Literal::U16(value as u16),
            (Scalar::Uint64, Value::Uint(value)) => Literal::U64(value),
            (_, Value::Uint(value)) => Literal::U32(value as u32),
        })
    }

    /// An infinity, a NaN or a 16-bit number, from the bits of a `float`.
    fn computed_float(&mut self, scalar: Scalar, value: Value) -> Typed {
        let bits = self.uint((f64::from_bits(value.bits()) as f32).to_bits());
        let float = self.bitcast(bits, Type::FLOAT);
        self.convert(float, scalar)
    }
}
