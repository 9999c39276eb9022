//! The zero of any type.

use super::{array_length, assign, counting_loop, part};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::tree::{Holds, Length, NodeId, Op, Scalar, Shader, Subtree, Type, TypeKind, Value};

/// A constant of `ty` whose components are all zero or `false`. For large arrays, [`store_zero`] is
/// far shorter.
///
/// # Errors
/// If `ty` has no constants, or is too large.
pub fn zero(shader: &mut Shader, ty: Type) -> Result<Subtree> {
    let count = shader.types.components(ty).try_into().unwrap_or(usize::MAX);
    shader.limits.check(
        count,
        Limit::MaxConstantComponents,
        Span::NONE,
        "the zero of this type is too large",
    )?;
    let mut values = Vec::with_capacity(count);
    match push_zeros(shader, ty, &mut values) {
        Some(()) => Ok(shader.literal(ty, &values)),
        None => {
            Err(Diagnostic::error(Span::NONE, format!("`{}` has no zero", shader.type_name(ty))))
        }
    }
}

fn push_zeros(shader: &Shader, ty: Type, values: &mut Vec<Value>) -> Option<()> {
    match shader.types.kind(ty) {
        TypeKind::Array(element, Length::Fixed(length)) => {
            (0..length).try_for_each(|_| push_zeros(shader, element, values))
        }
        TypeKind::Struct(id) => {
            shader[id].fields.iter().try_for_each(|field| push_zeros(shader, field.ty, values))
        }
        _ => ty.scalar().map(|scalar| {
            values.extend(std::iter::repeat_n(Value::zero(scalar), ty.components() as usize))
        }),
    }
}

/// How [`store_zero`] treats arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zeroing {
    /// With a loop, unless they are short.
    Loops,
    /// With a store for each element, lowest index first.
    Unrolled,
}

impl Zeroing {
    /// Whether one small constant is the way to zero a `ty`. ESSL 1.00 has none for arrays.
    pub fn takes_constant(shader: &Shader, ty: Type) -> bool {
        const MOST_COMPONENTS: u64 = 64;
        let is_plain = |ty: Type| ty.is_numeric() || Self::takes_constant(shader, ty);
        ty.is_numeric()
            || ty.is_struct()
                && shader.types.block(ty).is_none()
                && shader.types.components(ty) <= MOST_COMPONENTS
                && !shader.types.holds(ty).contains(Holds::ARRAY)
                && shader.types.fields(ty).iter().all(|field| is_plain(field.ty))
    }
}

/// Appends to `statements` the stores that zero `target`, an l-value without side effects. They are
/// legal in any version.
///
/// # Errors
/// If that would take too many nodes.
pub fn store_zero(
    shader: &mut Shader,
    target: Subtree,
    how: Zeroing,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    const LONGEST_UNROLLED: u32 = 3;
    let ty = shader.ty(target.id());
    shader.check_growth("zeroing this would take too much code")?;
    match shader.types.kind(ty) {
        _ if Zeroing::takes_constant(shader, ty) => {
            let zero = zero(shader, ty)?;
            statements.push(assign(shader, target, zero)?);
        }
        TypeKind::Array(element, Length::Fixed(length))
            if how == Zeroing::Unrolled || length <= LONGEST_UNROLLED && element.is_numeric() =>
        {
            zero_parts(shader, target.id(), how, statements)?;
        }
        TypeKind::Array(_, length @ (Length::Fixed(_) | Length::Specialized(..))) => {
            let length = array_length(shader, length)?;
            statements.push(counting_loop(shader, length, |shader, i| {
                let position = shader.name(i);
                let mut body = Vec::new();
                let element = shader.build(Op::Index, [target, position])?;
                store_zero(shader, element, how, &mut body).map(|()| body)
            })?);
        }
        TypeKind::Struct(_) => zero_parts(shader, target.id(), how, statements)?,
        TypeKind::Reference(_) => {
            let null = zero(shader, Type::vector(Scalar::Uint, 2))?;
            let null = shader.construct(ty, [null])?;
            statements.push(assign(shader, target, null)?);
        }
        _ => {}
    }
    Ok(())
}

fn zero_parts(
    shader: &mut Shader,
    whole: NodeId,
    how: Zeroing,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    (0..shader.types.part_count(shader.ty(whole)) as usize).try_for_each(|position| {
        let part = part(shader, whole, position)?;
        store_zero(shader, part, how, statements)
    })
}
