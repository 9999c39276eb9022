//! Whether the source may use a feature, a built-in or a layout qualifier.

use super::Checker;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Availability, Dialect, Extension, Extensions, Feature, Stage};
use crate::front::context::Behavior;

impl Checker<'_> {
    #[inline]
    pub fn dialect(&self) -> &Dialect {
        &self.context.dialect
    }

    #[inline]
    pub(super) fn stage(&self) -> Stage {
        self.dialect().stage
    }

    #[inline]
    pub(super) fn is_es(&self) -> bool {
        self.dialect().version.is_es()
    }

    /// Whether the version is at least ESSL `es`, or at least GLSL `gl`.
    #[inline]
    pub fn at_least(&self, es: u16, gl: u16) -> bool {
        self.dialect().version.at_least(es, gl)
    }

    /// Whether the version is ESSL, and older than `number`.
    #[inline]
    pub(super) fn is_es_before(&self, number: u16) -> bool {
        !self.at_least(number, 0)
    }

    /// Whether the version is desktop GLSL, and at least `number`.
    pub(super) fn is_desktop_from(&self, number: u16) -> bool {
        self.at_least(u16::MAX, number)
    }

    pub fn is_enabled(&self, extension: Extension) -> bool {
        self.dialect().extensions.contains(extension)
    }

    /// Whether the source may use something. A snippet may use anything.
    #[inline]
    pub fn allows(&self, availability: &Availability) -> bool {
        self.dialect().allows(availability) || self.is_snippet
    }

    #[inline]
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.allows(feature.availability())
    }

    /// Whether the source may use something with no warning. If not, ask
    /// [`require_available`](Self::require_available), which needs a description of it.
    #[inline]
    pub(super) fn allows_silently(&self, availability: &Availability) -> bool {
        self.allows(availability) && self.context.warned_extensions == Extensions::NONE
    }

    pub fn require(&mut self, feature: Feature, span: Span) -> Result<()> {
        if self.allows_silently(feature.availability()) {
            return Ok(());
        }
        self.require_available(feature.availability(), span, feature.description())
    }

    /// Accepts `feature` with a warning where the dialect lacks it, unless a specification binds.
    pub fn tolerate(&mut self, feature: Feature, span: Span) -> Result<()> {
        if self.is_snippet { Ok(()) } else { self.context.tolerate(feature, span) }
    }

    /// Checks that the source may use what `what` describes.
    #[cold]
    pub(super) fn require_available(
        &mut self,
        availability: &Availability,
        span: Span,
        what: &str,
    ) -> Result<()> {
        if self.admit(availability, span, what) {
            return Ok(());
        }
        Err(self.context.unavailable(what, availability, span))
    }

    /// Whether something can be used, if need be by reading the shader as Vulkan's or by enabling
    /// a forgotten extension.
    #[cold]
    pub fn admit(&mut self, availability: &Availability, span: Span, what: &str) -> bool {
        let dialect = *self.dialect();
        if self.allows(availability) {
            self.warn_of_extension(availability, span, what);
            return true;
        }
        let as_vulkan = Dialect { api: Api::Vulkan, ..dialect };
        if self.context.accepts_vulkan && as_vulkan.allows(availability) {
            self.shader.dialect.api = Api::Vulkan;
            return true;
        }
        if self.context.is_strict() || !availability.suits(dialect.stage, dialect.api) {
            return false;
        }
        let Some(extension) = availability.extensions_for(dialect.version).next() else {
            return false;
        };
        let message = format!("{what} needs `#extension {extension} : enable`");
        self.context.remark(Diagnostic::warning(span, message));
        self.context.set_extension(extension, Behavior::Enable);
        self.context.publish_dialect(self.shader);
        true
    }

    /// Obeys `#extension name : warn`.
    fn warn_of_extension(&mut self, availability: &Availability, span: Span, what: &str) {
        if availability.is_core_in(self.dialect().version) {
            return;
        }
        let warned = self.context.warned_extensions;
        if let Some(extension) = availability.extensions.iter().find(|&&it| warned.contains(it)) {
            let message = format!("{what} uses the extension `{extension}`");
            self.report(Diagnostic::warning(span, message));
        }
    }
}
