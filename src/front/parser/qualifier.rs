//! Reading the qualifiers before a type.

use super::scope::Symbol;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extension, Feature, Limit, Stage};
use crate::front::token::TokenKind;
use crate::tree::{FunctionId, Keyword, Layout, Precision, Qualifiers, TypeKind};

/// Qualifiers as they were written.
#[derive(Default)]
pub(super) struct Written {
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
}

impl Written {
    /// Whether there is nothing but a precision and some of `allowed`.
    #[inline]
    pub fn has_only(&self, allowed: Qualifiers) -> bool {
        self.storage.is_none()
            && allowed.contains(self.flags)
            && !self.has_layout
            && self.subroutine.is_none()
    }
}

#[derive(Clone, Copy)]
enum Part {
    Flag(Qualifiers),
    Storage,
    Precision(Precision),
    Layout,
    Subroutine,
}

/// What a keyword is as a qualifier, and its place in the order that old versions demand.
#[inline]
fn part(keyword: Keyword) -> Option<(Part, u8)> {
    use Keyword::*;
    Some(match keyword {
        Precise => (Part::Flag(Qualifiers::PRECISE), 0),
        Invariant => (Part::Flag(Qualifiers::INVARIANT), 1),
        Smooth => (Part::Flag(Qualifiers::SMOOTH), 2),
        Flat => (Part::Flag(Qualifiers::FLAT), 2),
        Noperspective => (Part::Flag(Qualifiers::NOPERSPECTIVE), 2),
        PervertexEXT => (Part::Flag(Qualifiers::PER_VERTEX), 2),
        Layout => (Part::Layout, 2),
        Subroutine => (Part::Subroutine, 2),
        Centroid => (Part::Flag(Qualifiers::CENTROID), 3),
        Sample => (Part::Flag(Qualifiers::SAMPLE), 3),
        Patch => (Part::Flag(Qualifiers::PATCH), 3),
        Const => (Part::Flag(Qualifiers::CONST), 3),
        Attribute | Varying | Uniform | Buffer | Shared | In | Out | Inout => (Part::Storage, 4),
        Coherent => (Part::Flag(Qualifiers::COHERENT), 4),
        Volatile => (Part::Flag(Qualifiers::VOLATILE), 4),
        Restrict => (Part::Flag(Qualifiers::RESTRICT), 4),
        Readonly => (Part::Flag(Qualifiers::READONLY), 4),
        Writeonly => (Part::Flag(Qualifiers::WRITEONLY), 4),
        NonuniformEXT => (Part::Flag(Qualifiers::NONUNIFORM), 4),
        Lowp => (Part::Precision(crate::tree::Precision::Low), 5),
        Mediump => (Part::Precision(crate::tree::Precision::Medium), 5),
        Highp => (Part::Precision(crate::tree::Precision::High), 5),
        _ => return None,
    })
}

impl Parser<'_> {
    #[inline]
    pub(super) fn at_qualifier(&self) -> bool {
        matches!(self.token.kind, TokenKind::Keyword(keyword) if part(keyword).is_some())
    }

    #[inline]
    pub(super) fn qualifiers(&mut self) -> Result<Written> {
        let mut written = Written::default();
        if self.at_qualifier() {
            self.read_qualifiers(&mut written)?;
        }
        Ok(written)
    }

    fn read_qualifiers(&mut self, written: &mut Written) -> Result<()> {
        let start = self.token.span;
        let mut reached = 0;
        while let TokenKind::Keyword(keyword) = self.token.kind
            && let Some((part, place)) = part(keyword)
        {
            let span = self.token.span;
            self.advance();
            if place < reached {
                self.tolerate(Feature::AnyQualifierOrder, span)?;
            }
            // The grammars disagree on whether `layout` follows `invariant` and `flat`.
            reached = if matches!(part, Part::Layout) { reached } else { place };
            let repeats = match part {
                Part::Flag(flag) => {
                    let rivals = [Qualifiers::INTERPOLATION, Qualifiers::AUXILIARY]
                        .into_iter()
                        .find(|it| it.contains(flag));
                    let repeats =
                        written.flags.intersects(rivals.unwrap_or(flag - Qualifiers::MEMORY));
                    written.flags |= flag;
                    repeats
                }
                Part::Storage => match (written.storage.replace(keyword), keyword) {
                    (Some(Keyword::In), Keyword::Out) | (Some(Keyword::Out), Keyword::In) => {
                        written.storage = Some(Keyword::Inout);
                        self.preprocessor.forgive(Diagnostic::error(
                            span,
                            "`in` and `out` together are spelled `inout`",
                        ))?;
                        false
                    }
                    // That is how `GL_EXT_gpu_shader4` spells a fragment output.
                    (Some(Keyword::Varying), Keyword::Out) => {
                        let dialect = self.dialect();
                        dialect.stage != Stage::Fragment
                            || !dialect.extensions.contains(Extension::EXT_gpu_shader4)
                    }
                    (earlier, _) => earlier.is_some(),
                },
                Part::Precision(precision) => {
                    self.check_high_precision(precision, span)?;
                    std::mem::replace(&mut written.precision, precision) != Precision::None
                }
                Part::Layout => {
                    self.layout(&mut written.layout)?;
                    std::mem::replace(&mut written.has_layout, true)
                        && !self.has(Feature::AnyQualifierOrder)
                }
                Part::Subroutine => written.subroutine.replace(self.subroutine_types()?).is_some(),
            };
            forbid(repeats, span, "the declaration already has a qualifier of this kind")?;
        }
        written.span = self.since(start);
        self.defaults.has_write_only |= written.flags.contains(Qualifiers::WRITEONLY);
        Ok(())
    }

    fn check_high_precision(&self, precision: Precision, span: Span) -> Result<()> {
        let lacks_high =
            self.shader.limits[Limit::FragmentPrecisionHigh] == 0 && !self.at_least(300, 0);
        let is_wrong =
            precision == Precision::High && lacks_high && self.dialect().stage == Stage::Fragment;
        forbid(is_wrong, span, "this device has no `highp` in fragment shaders")
    }

    fn subroutine_types(&mut self) -> Result<Vec<FunctionId>> {
        self.require(Feature::LooseUniforms, self.previous)?;
        let mut types = Vec::new();
        if self.accept(TokenKind::OpenParenthesis) {
            while types.is_empty() || self.accept(TokenKind::Comma) {
                let (name, span) = self.identifier()?;
                let kind = match self.buffers.scopes.find(name) {
                    Some(Symbol::Type(ty)) => self.shader.types.kind(ty),
                    _ => TypeKind::Special,
                };
                let TypeKind::Subroutine(prototype) = kind else {
                    return Err(Diagnostic::error(span, "this is not a subroutine type"));
                };
                types.push(prototype);
            }
            self.expect(TokenKind::CloseParenthesis)?;
        }
        Ok(types)
    }
}
