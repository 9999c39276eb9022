//! Implicit conversions, and which of two is better (GLSL 4.60, 4.1.10 and 6.1).

use super::Checker;
use crate::diagnostic::{Diagnostic, Result, Span, codes};
use crate::dialect::{Extension, Feature};
use crate::tree::{NodeId, Op, Scalar, Type};

/// How far a conversion goes. Lower is better, but not every two compare: see [`Rank::beats`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Exact,
    /// From a narrower integer to `int`, whatever its sign.
    ToInt,
    /// To a wider type of the same sort.
    Promotion,
    /// Between integer types.
    Integral,
    ToFloat,
    ToDouble,
}

impl Rank {
    pub fn beats(self, other: Self) -> bool {
        self < other && self != Self::Integral
    }
}

/// The rank of converting `from` to `to` in a dialect that has every conversion.
pub(super) fn rank(from: Type, to: Type) -> Option<Rank> {
    if from == to {
        return Some(Rank::Exact);
    }
    let source = from.component().filter(|_| !from.is_cooperative_matrix())?;
    let target = to.component()?;
    if from.with_scalar(target) != to || source == Scalar::Bool || target == Scalar::Bool {
        return None;
    }
    let widens = target.bits() > source.bits();
    if source.is_storage_float() || target.is_storage_float() {
        let exists = source.is_storage_float()
            && source != Scalar::FloatUE8M0
            && target.is_float()
            && widens
            && !is_microscaling(target)
            && (target.bits() > 8 || source == Scalar::FloatE2M1);
        return exists.then_some(Rank::Promotion);
    }
    let keeps_width = target.bits() == source.bits();
    let keeps_sign = source.is_signed() == target.is_signed();
    let (exists, rank) = match (source.is_integer(), target.is_integer()) {
        (false, false) => (widens, Rank::Promotion),
        (true, true) if widens && target == Scalar::Int => (true, Rank::ToInt),
        (true, true) if keeps_sign => (widens, Rank::Promotion),
        (true, true) => (widens || keeps_width && source.is_signed(), Rank::Integral),
        (true, false) if target == Scalar::Double => (true, Rank::ToDouble),
        (true, false) => (widens || keeps_width, Rank::ToFloat),
        (false, true) => return None,
    };
    exists.then_some(rank)
}

/// Whether it is one of the types of `GL_EXT_ocp_microscaling_types`.
fn is_microscaling(scalar: Scalar) -> bool {
    use Scalar::*;
    matches!(scalar, FloatE2M1 | FloatE2M3 | FloatE3M2 | FloatUE8M0 | FloatMxInt8)
}

/// Whether a constructor can make a `to` of a `from` that is no constant.
#[inline]
pub(super) fn has_explicit_conversion(from: Scalar, to: Scalar) -> bool {
    from == to || !is_microscaling(to) && (to.is_float() || !is_microscaling(from))
}

/// Whether the components of `ty` have a width other than 32 bits.
pub(super) fn has_explicit_width(ty: Type) -> bool {
    ty.component().is_some_and(|scalar| scalar.bits() != 32)
}

impl Checker<'_> {
    /// Whether the dialect has this conversion.
    pub(super) fn has_conversion(&self, from: Type, to: Type) -> bool {
        let feature = match (from.scalar(), to.scalar()) {
            (Some(Scalar::Int), Some(Scalar::Uint)) => Feature::SignedToUnsigned,
            _ => Feature::ImplicitConversions,
        };
        from == to
            || self.has(feature)
            || has_explicit_width(from)
            || has_explicit_width(to)
            || self.is_enabled(Extension::EXT_shader_explicit_arithmetic_types)
    }

    /// Whether `from` converts to `to`, by the dialect or by what drivers forgive.
    pub(super) fn converts(&self, from: Type, to: Type) -> bool {
        rank(from, to).is_some() && (self.has_conversion(from, to) || !self.context.is_strict())
    }

    /// `node` as a `to`, if it converts. Otherwise `node` itself.
    #[inline]
    pub(super) fn convert(&mut self, node: NodeId, to: Type) -> Result<NodeId> {
        if self.shader.ty(node) == to { Ok(node) } else { self.convert_other(node, to) }
    }

    fn convert_other(&mut self, node: NodeId, to: Type) -> Result<NodeId> {
        let from = self.shader.ty(node);
        let span = self.shader.span(node);
        if !self.converts(from, to) {
            return Ok(node);
        }
        if !self.has_conversion(from, to) {
            let version = self.dialect().version;
            let from = self.quoted_type(from);
            let to = self.quoted_type(to);
            let message = format!("{version} does not convert {from} to {to} implicitly");
            self.report(Diagnostic::warning(span, message).with_code(codes::IMPLICIT_CONVERSION));
        }
        if self.context.options.lint {
            self.lint_integer_division(node, to);
        }
        self.operation(Op::Construct, to, span, &[node])
    }

    /// `node` with components of the type that `other` has, if they convert.
    pub(super) fn convert_components(&mut self, node: NodeId, other: NodeId) -> Result<NodeId> {
        let ty = self.shader.ty(node);
        match self.shader.ty(other).component() {
            Some(scalar) if ty.component().is_some() => self.convert(node, ty.with_scalar(scalar)),
            _ => Ok(node),
        }
    }

    /// Both operands with one type of component, if one converts to the other's.
    pub(super) fn unify(&mut self, left: NodeId, right: NodeId) -> Result<(NodeId, NodeId)> {
        let right = self.convert_components(right, left)?;
        let left = self.convert_components(left, right)?;
        Ok((left, right))
    }

    /// `node` as a `to`. `role` says what it is, for the error.
    #[inline]
    pub(super) fn convert_or_fail(&mut self, node: NodeId, to: Type, role: &str) -> Result<NodeId> {
        let node = self.convert(node, to)?;
        if self.shader.ty(node) == to { Ok(node) } else { Err(self.mismatch(node, to, role)) }
    }

    #[cold]
    pub(super) fn mismatch(&self, node: NodeId, wanted: Type, role: &str) -> Diagnostic {
        let found = self.quoted_type(self.shader.ty(node));
        let wanted_name = self.quoted_type(wanted);
        let message = format!("{role} must be {wanted_name}, but this is {found}");
        let mut error =
            Diagnostic::error(self.shader.span(node), message).with_code(codes::TYPE_MISMATCH);
        if found == wanted_name {
            error = error.with_note("these are two different types of one name");
        }
        error = self.with_swizzle_advice(error, node, wanted);
        error = self.with_constructor_advice(error, node, wanted);
        self.with_conversion_advice(error, node, wanted)
    }

    /// Says how to spell out a conversion of `node` that another dialect would make by itself.
    pub(super) fn with_conversion_advice(
        &self,
        error: Diagnostic,
        node: NodeId,
        other: Type,
    ) -> Diagnostic {
        let from = self.shader.ty(node);
        let to = match other.scalar() {
            Some(scalar) if from.is_numeric() => from.with_scalar(scalar),
            _ => return error,
        };
        if from == to || rank(from, to).is_none() || self.converts(from, to) {
            return error;
        }
        let language = if self.is_es() {
            "GLSL ES has no implicit conversions".into()
        } else {
            format!("{} lacks this conversion", self.dialect().version)
        };
        let text = self.excerpt(self.shader.span(node));
        if to == Type::FLOAT && text.bytes().all(|byte| byte.is_ascii_digit()) {
            return error.with_note(format!("{language}: write `{text}.0`"));
        }
        error.with_note(format!("{language}: write `{}({text})`", self.shader.type_name(to)))
    }

    /// The source text at `span`, if it is short and plain enough to quote.
    pub(super) fn excerpt(&self, span: Span) -> &str {
        let text = self.shader.sources.text(span);
        let is_printable = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        if text.len() <= 40 && is_printable { text } else { "..." }
    }
}
