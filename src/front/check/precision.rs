//! The precision of what is declared, and precision statements.

use super::conversion::has_explicit_width;
use super::{Checker, TypeSpecifier, WrittenQualifiers, forbid};
use crate::diagnostic::{Result, Span};
use crate::tree::{Precision, Type};

impl Checker<'_> {
    /// The precision of something that is declared with `written` and `specifier`.
    #[inline]
    pub fn precision(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
    ) -> Result<Precision> {
        let ty = self.shader.types.innermost(specifier.ty);
        if !ty.takes_precision() {
            if written.precision != Precision::None && !has_explicit_width(ty) && !self.is_snippet {
                return Err(self.type_error(ty, written.span, "takes no precision"));
            }
            return Ok(Precision::None);
        }
        // A snippet is read as desktop GLSL, but what it declares must suit the shader.
        let is_es = self.shader.dialect.version.is_es();
        let default = self.scopes.default_precision(ty, is_es);
        let precision = written.precision.or(specifier.precision).or(default);
        if is_es && precision == Precision::None {
            return Ok(self.missing_precision(ty, specifier.span));
        }
        let is_wrong = is_es && ty == Type::ATOMIC_UINT && precision != Precision::High;
        forbid(is_wrong, written.span, "an atomic counter is always `highp`")?;
        Ok(precision)
    }

    /// Reports that `ty` has no default precision, and goes on as if it were `highp`.
    #[cold]
    fn missing_precision(&mut self, ty: Type, span: Span) -> Precision {
        if !self.is_snippet {
            let base = if ty.is_numeric() { ty.resized(1) } else { ty };
            let error = self.type_error(base, span, "has no default precision here");
            let advice =
                format!("write `precision highp {};` at the top", self.shader.type_name(base));
            let fault = error.with_note(advice);
            if ty.is_numeric() {
                self.context.report_forgivable(fault);
            } else {
                let forgiven = self.context.forgive_as_glslang(fault);
                self.report_failure(forgiven);
            }
            self.scopes.assume_default_precision(base, Precision::High);
        }
        Precision::High
    }

    /// Obeys `precision highp float;`.
    pub fn set_default_precision(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
    ) -> Result<()> {
        let ty = specifier.ty;
        if !matches!(ty, Type::FLOAT | Type::INT) && !ty.is_opaque() {
            return Err(self.type_error(ty, specifier.span, "cannot have a default precision"));
        }
        self.precision(written, specifier)?;
        self.scopes.set_default_precision(ty, written.precision);
        Ok(())
    }
}
