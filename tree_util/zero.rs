//! The zero of any type.

use super::{
    array_length, assign, counting_loop, find_main, part, run_at_start_of_main, statements,
};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::tree::{Holds, Length, NodeId, Op, Scalar, Shader, Subtree, Type, TypeKind, VariableId};

/// A constant of `ty` whose components are all zero or `false`. For large arrays, [`store_zero`] is
/// far shorter.
///
/// # Errors
/// If `ty` has no constants, or is too large.
pub fn zero(shader: &mut Shader, ty: Type) -> Result<Subtree> {
    let count = shader.types.components(ty).try_into().unwrap_or(usize::MAX);
    let too_large = "the zero of this type is too large";
    shader.limits.check(count, Limit::MaxConstantComponents, Span::NONE, too_large)?;
    let mut values = Vec::with_capacity(count);
    if shader.types.push_zeros(ty, &mut values).is_none() {
        let message = format!("`{}` has no zero", shader.type_name(ty));
        return Err(Diagnostic::error(Span::NONE, message));
    }
    Ok(shader.literal(ty, &values))
}

/// How [`store_zero`] treats arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Zeroing {
    /// With a loop, unless they are short.
    Loops,
    /// With a store for each element, lowest index first.
    Unrolled,
}

impl Zeroing {
    /// Whether one small constant is the way to zero a `ty`. ESSL 1.00 has none for arrays.
    pub fn uses_constant(shader: &Shader, ty: Type) -> bool {
        const MOST_COMPONENTS: u64 = 64;
        if ty.is_numeric() {
            return true;
        }
        let types = &shader.types;
        ty.is_struct()
            && types.block(ty).is_none()
            && types.components(ty) <= MOST_COMPONENTS
            && !types.holds(ty).contains(Holds::ARRAY)
            && types.fields(ty).iter().all(|field| Self::uses_constant(shader, field.ty))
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
        _ if Zeroing::uses_constant(shader, ty) => {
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
            let for_loop = counting_loop(shader, length, |shader, i| {
                let position = shader.name(i);
                let mut body = Vec::new();
                let element = shader.build(Op::Index, [target, position])?;
                store_zero(shader, element, how, &mut body)?;
                Ok(body)
            })?;
            statements.push(for_loop);
        }
        TypeKind::Struct(_) => zero_parts(shader, target.id(), how, statements)?,
        TypeKind::Reference(_) => {
            let null = zero(shader, Type::vector(Scalar::Uint, 2))?;
            let null = shader.construct(ty, [null])?;
            statements.push(assign(shader, target, null)?);
        }
        TypeKind::Template(template) if template.has_components() => {
            let null = shader.construct(ty, [])?;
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
    for position in 0..shader.types.part_count(shader.ty(whole)) as usize {
        let part = part(shader, whole, position)?;
        store_zero(shader, part, how, statements)?;
    }
    Ok(())
}

/// Makes `main` start with one invocation zeroing the variables of `shared`, while the others wait.
pub(crate) fn clear_shared(
    shader: &mut Shader,
    shared: Vec<VariableId>,
    how: Zeroing,
) -> Result<()> {
    if shared.is_empty() || find_main(shader).is_none() {
        return Ok(());
    }
    let mut stores = Vec::new();
    for variable in shared {
        let target = shader.name(variable);
        store_zero(shader, target, how, &mut stores)?;
    }
    let text = "if (gl_LocalInvocationIndex == 0u) { $stores; } memoryBarrierShared(); barrier();";
    let clear = statements!(shader, text, stores)?;
    run_at_start_of_main(shader, clear)
}
