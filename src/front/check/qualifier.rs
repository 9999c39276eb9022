//! The qualifiers before a type: which may stand together, and in what order.

use super::payload::extended_storage;
use super::{Checker, Identifier, Symbol, error, forbid};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Extension, Feature, Limit, Stage};
use crate::tree::{FunctionId, IntrinsicKind, Keyword, Layout, Precision, Qualifiers, TypeKind};

/// Qualifiers as they were written.
#[derive(Default)]
pub(in crate::front) struct WrittenQualifiers {
    /// [`Span::NONE`] if there are none.
    pub span: Span,
    /// `in`, `uniform`, `varying` and their like.
    pub storage: Option<Keyword>,
    pub flags: Qualifiers,
    pub precision: Precision,
    pub layout: Layout,
    pub has_layout: bool,
    /// The list after `subroutine`, empty if it has none.
    pub subroutine: Option<Vec<FunctionId>>,
    /// That of the last qualifier so far.
    order: Order,
}

impl WrittenQualifiers {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.span == Span::NONE
    }

    /// Whether there is nothing but a precision and some of `allowed`.
    #[inline]
    pub fn has_only(&self, allowed: Qualifiers) -> bool {
        self.storage.is_none()
            && allowed.contains(self.flags)
            && self.layout.is_empty()
            && self.subroutine.is_none()
    }

    pub fn add_flag(&mut self, flag: Qualifiers, span: Span) -> Result<()> {
        let conflicting = if Qualifiers::INTERPOLATION.contains(flag) {
            Qualifiers::INTERPOLATION
        } else if Qualifiers::AUXILIARY.contains(flag) {
            Qualifiers::AUXILIARY
        } else if Qualifiers::COHERENCE.contains(flag) {
            Qualifiers::COHERENCE - flag
        } else {
            // A memory qualifier may be repeated.
            flag - Qualifiers::MEMORY
        };
        forbid_repeat(self.flags.intersects(conflicting), span)?;
        self.flags |= flag;
        Ok(())
    }

    pub fn add_subroutine(&mut self, types: Vec<FunctionId>, span: Span) -> Result<()> {
        forbid_repeat(self.subroutine.is_some(), span)?;
        self.subroutine = Some(types);
        Ok(())
    }
}

fn forbid_repeat(repeats: bool, span: Span) -> Result<()> {
    forbid(repeats, span, "the declaration already has a qualifier of this kind")
}

/// What a keyword is as a qualifier.
#[derive(Clone, Copy)]
pub(in crate::front) enum QualifierKind {
    Flag(Qualifiers),
    Storage,
    Precision(Precision),
    Layout,
    Subroutine,
    Intrinsic(IntrinsicKind),
}

/// The order of qualifiers that versions before GLSL 4.20 and ESSL 3.10 demand.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    #[default]
    Precise,
    Invariant,
    Interpolation,
    Auxiliary,
    Storage,
    Precision,
}

impl QualifierKind {
    #[inline]
    pub fn of(keyword: Keyword) -> Option<Self> {
        use Keyword::*;
        Some(match keyword {
            Precise => Self::Flag(Qualifiers::PRECISE),
            Invariant => Self::Flag(Qualifiers::INVARIANT),
            Smooth => Self::Flag(Qualifiers::SMOOTH),
            Flat => Self::Flag(Qualifiers::FLAT),
            Noperspective => Self::Flag(Qualifiers::NOPERSPECTIVE),
            PervertexEXT | PervertexNV => Self::Flag(Qualifiers::PER_VERTEX),
            ExplicitInterpAMD => Self::Flag(Qualifiers::EXPLICIT_INTERPOLATION),
            Layout => Self::Layout,
            Subroutine => Self::Subroutine,
            Centroid => Self::Flag(Qualifiers::CENTROID),
            Sample => Self::Flag(Qualifiers::SAMPLE),
            Patch => Self::Flag(Qualifiers::PATCH),
            Const => Self::Flag(Qualifiers::CONST),
            Attribute | Varying | Uniform | Buffer | Shared | In | Out | Inout => Self::Storage,
            Coherent => Self::Flag(Qualifiers::COHERENT),
            Volatile => Self::Flag(Qualifiers::VOLATILE),
            Restrict => Self::Flag(Qualifiers::RESTRICT),
            Readonly => Self::Flag(Qualifiers::READONLY),
            Writeonly => Self::Flag(Qualifiers::WRITEONLY),
            NonuniformEXT => Self::Flag(Qualifiers::NONUNIFORM),
            PerprimitiveEXT => Self::Flag(Qualifiers::PER_PRIMITIVE),
            Devicecoherent => Self::Flag(Qualifiers::DEVICE_COHERENT),
            Queuefamilycoherent => Self::Flag(Qualifiers::QUEUE_FAMILY_COHERENT),
            Workgroupcoherent => Self::Flag(Qualifiers::WORKGROUP_COHERENT),
            Subgroupcoherent => Self::Flag(Qualifiers::SUBGROUP_COHERENT),
            Shadercallcoherent => Self::Flag(Qualifiers::SHADER_CALL_COHERENT),
            Nonprivate => Self::Flag(Qualifiers::NONPRIVATE),
            Nontemporal => Self::Flag(Qualifiers::NONTEMPORAL),
            Spirvbyreference => Self::Flag(Qualifiers::BY_REFERENCE),
            Spirvliteral => Self::Flag(Qualifiers::LITERAL),
            Spirvinstruction => Self::Intrinsic(IntrinsicKind::Instruction),
            Spirvdecorate => Self::Intrinsic(IntrinsicKind::Decorate),
            Spirvdecorateid => Self::Intrinsic(IntrinsicKind::DecorateId),
            Spirvdecoratestring => Self::Intrinsic(IntrinsicKind::DecorateString),
            Spirvstorageclass => Self::Intrinsic(IntrinsicKind::StorageClass),
            Lowp => Self::Precision(crate::tree::Precision::Low),
            Mediump => Self::Precision(crate::tree::Precision::Medium),
            Highp => Self::Precision(crate::tree::Precision::High),
            _ => return extended_storage(keyword).map(|_| Self::Storage),
        })
    }

    fn order(self) -> Order {
        match self {
            Self::Flag(Qualifiers::PRECISE) => Order::Precise,
            Self::Flag(Qualifiers::INVARIANT) => Order::Invariant,
            Self::Flag(
                Qualifiers::SMOOTH
                | Qualifiers::FLAT
                | Qualifiers::NOPERSPECTIVE
                | Qualifiers::PER_VERTEX
                | Qualifiers::EXPLICIT_INTERPOLATION,
            )
            | Self::Layout
            | Self::Subroutine => Order::Interpolation,
            Self::Flag(
                Qualifiers::CENTROID | Qualifiers::SAMPLE | Qualifiers::PATCH | Qualifiers::CONST,
            ) => Order::Auxiliary,
            Self::Flag(_) | Self::Storage | Self::Intrinsic(_) => Order::Storage,
            Self::Precision(_) => Order::Precision,
        }
    }
}

impl Checker<'_> {
    /// Checks that a qualifier of `kind` may follow those in `written`.
    pub fn check_qualifier_order(
        &mut self,
        written: &mut WrittenQualifiers,
        kind: QualifierKind,
        span: Span,
    ) -> Result<()> {
        let order = kind.order();
        if order < written.order {
            self.tolerate(Feature::AnyQualifierOrder, span)?;
        }
        // The grammars disagree on whether `layout` follows `invariant` and `flat`.
        if !matches!(kind, QualifierKind::Layout) {
            written.order = order;
        }
        Ok(())
    }

    pub fn add_storage(
        &mut self,
        written: &mut WrittenQualifiers,
        keyword: Keyword,
        span: Span,
    ) -> Result<()> {
        match (written.storage.replace(keyword), keyword) {
            (None, _) => Ok(()),
            (Some(Keyword::In), Keyword::Out) | (Some(Keyword::Out), Keyword::In) => {
                written.storage = Some(Keyword::Inout);
                self.context.forgive(error(span, "`in` and `out` together are spelled `inout`"))
            }
            // That is how `GL_EXT_gpu_shader4` spells a fragment output.
            (Some(Keyword::Varying), Keyword::Out)
                if self.stage() == Stage::Fragment
                    && self.is_enabled(Extension::EXT_gpu_shader4) =>
            {
                Ok(())
            }
            (Some(_), _) => forbid_repeat(true, span),
        }
    }

    pub fn add_precision(
        &self,
        written: &mut WrittenQualifiers,
        precision: Precision,
        span: Span,
    ) -> Result<()> {
        let lacks_high = self.stage() == Stage::Fragment
            && self.is_es_before(300)
            && self.shader.limits[Limit::FragmentPrecisionHigh] == 0;
        let message = "this device has no `highp` in fragment shaders";
        forbid(precision == Precision::High && lacks_high, span, message)?;
        forbid_repeat(written.precision != Precision::None, span)?;
        written.precision = precision;
        Ok(())
    }

    /// Notes a `layout(...)` whose keys have been added to `written`.
    pub fn add_layout(&self, written: &mut WrittenQualifiers, span: Span) -> Result<()> {
        forbid_repeat(written.has_layout && !self.has(Feature::AnyQualifierOrder), span)?;
        written.has_layout = true;
        Ok(())
    }

    /// The prototype of the subroutine type that `identifier` names.
    #[cold]
    pub fn subroutine_type(&self, identifier: Identifier) -> Result<FunctionId> {
        if let Some(Symbol::Type(ty)) = self.scopes.find(identifier.name)
            && let TypeKind::Subroutine(prototype) = self.shader.types.kind(ty)
        {
            return Ok(prototype);
        }
        Err(error(identifier.span, "this is not a subroutine type"))
    }

    pub fn finish_qualifiers(&mut self, written: &mut WrittenQualifiers, span: Span) {
        written.span = span;
        self.has_write_only |= written.flags.contains(Qualifiers::WRITEONLY);
    }
}
