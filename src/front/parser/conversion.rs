//! Implicit conversions, and which of two is better (GLSL 4.60, 4.1.10 and 6.1).

use super::Parser;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extension, Feature};
use crate::tree::{NodeId, Op, Scalar, Type};

/// How far a conversion goes. Lower is better, but not every two compare: see [`Rank::beats`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Exact,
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
    let source = from.scalar()?;
    let target = to.scalar()?;
    let widens = target.bits() > source.bits();
    match (source.is_integer(), target.is_integer()) {
        _ if from.with_scalar(target) != to || source == Scalar::Bool || target == Scalar::Bool => {
            None
        }
        (false, false) => widens.then_some(Rank::Promotion),
        (true, true) if source.is_signed() == target.is_signed() => {
            widens.then_some(Rank::Promotion)
        }
        (true, true) => (widens || source.is_signed() && target.bits() == source.bits())
            .then_some(Rank::Integral),
        (true, false) if target == Scalar::Double => Some(Rank::ToDouble),
        (true, false) => (target.bits() >= source.bits()).then_some(Rank::ToFloat),
        (false, true) => None,
    }
}

impl Parser<'_> {
    fn conversion_feature(from: Type, to: Type) -> Feature {
        let is_to_unsigned =
            from.scalar() == Some(Scalar::Int) && to.scalar() == Some(Scalar::Uint);
        if is_to_unsigned { Feature::SignedToUnsigned } else { Feature::ImplicitConversions }
    }

    /// Whether the dialect has this conversion.
    pub(super) fn has_conversion(&self, from: Type, to: Type) -> bool {
        let is_sized = |ty: Type| ty.scalar().is_some_and(|scalar| scalar.bits() != 32);
        let explicit_types =
            self.dialect().extensions.contains(Extension::EXT_shader_explicit_arithmetic_types);
        from == to
            || self.has(Self::conversion_feature(from, to))
            || is_sized(from)
            || is_sized(to)
            || explicit_types
    }

    /// Whether `from` converts to `to`, by the dialect or by what drivers forgive.
    pub(super) fn converts(&self, from: Type, to: Type) -> bool {
        rank(from, to).is_some()
            && (self.has_conversion(from, to) || !self.preprocessor.is_strict())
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
            self.report(Diagnostic::warning(
                span,
                format!("{version} does not convert {from} to {to} implicitly"),
            ));
        }
        self.operation(Op::Construct, to, span, &[node])
    }

    /// `node` with components of the type that `other` has, if they convert.
    pub(super) fn convert_components(&mut self, node: NodeId, other: NodeId) -> Result<NodeId> {
        match (self.shader.ty(node), self.shader.ty(other).scalar()) {
            (ty, Some(scalar)) if ty.is_numeric() => self.convert(node, ty.with_scalar(scalar)),
            _ => Ok(node),
        }
    }

    /// Both operands with one type of component, if one converts to the other's.
    pub(super) fn unify(&mut self, left: NodeId, right: NodeId) -> Result<(NodeId, NodeId)> {
        let right = self.convert_components(right, left)?;
        Ok((self.convert_components(left, right)?, right))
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
        let mut error = Diagnostic::error(
            self.shader.span(node),
            format!("{role} must be {wanted_name}, but this is {found}"),
        );
        if found == wanted_name {
            error = error.with_note("these are two different types of one name");
        }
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
        let Some(to) =
            other.scalar().filter(|_| from.is_numeric()).map(|scalar| from.with_scalar(scalar))
        else {
            return error;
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
        error.with_note(match to {
            Type::FLOAT if text.bytes().all(|byte| byte.is_ascii_digit()) => {
                format!("{language}: write `{text}.0`")
            }
            _ => format!("{language}: write `{}({text})`", self.shader.type_name(to)),
        })
    }

    fn excerpt(&self, span: Span) -> &str {
        let text = self.shader.sources.text(span);
        if text.len() <= 40 && text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            text
        } else {
            "..."
        }
    }
}
