//! `#extension`.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, Severity, Span, did_you_mean};
use crate::dialect::{Extension, Feature, Spec};
use crate::front::context::Behavior;
use crate::front::log::{error, with_advice};
use crate::front::token::{Token, TokenKind};

impl Preprocessor<'_, '_> {
    /// Whether the dialect has `extension`, and so defines its macro.
    pub(super) fn offers(&self, extension: Extension) -> bool {
        let dialect = self.context.dialect;
        if let Some(spec @ (Spec::WebGl1 | Spec::WebGl2)) = dialect.spec {
            let is_enabled_by_page = self.context.options.extensions.contains(extension);
            if !is_enabled_by_page || !extension.is_in_webgl(spec) {
                return false;
            }
        }
        extension.availability().is_core_in(dialect.version) && !self.withholds(extension)
    }

    fn withholds(&self, extension: Extension) -> bool {
        self.context.options.withheld.contains(extension)
    }

    /// Unless a specification binds, `#extension` can also enable what drivers offer.
    fn can_enable(&self, extension: Extension) -> bool {
        let version = self.context.dialect.version;
        self.offers(extension)
            || !self.context.is_strict() && extension.is_offered_by_drivers(version)
    }

    pub(super) fn extension(&mut self) -> Result<()> {
        let name = self.identifier("an extension's name")?;
        let is_all = &self.shader[name.name()] == "all";
        let behavior = self.behavior(is_all)?;
        self.check_extension_position(name.span, behavior)?;
        let joined_lines = self.context.dialect.has(Feature::LineContinuation);
        match Extension::from_name(&self.shader[name.name()]).filter(|&it| !self.withholds(it)) {
            Some(extension) if self.can_enable(extension) => {
                self.context.set_extension(extension, behavior)
            }
            Some(extension) if self.context.follows_glslang() => {
                let version = self.context.dialect.version;
                let message = format!("`{extension}` is not specified for {version}");
                self.context.remark(Diagnostic::warning(name.span, message));
                self.context.set_extension(extension, behavior);
            }
            _ if is_all => self.set_all_extensions(behavior),
            _ => self.unknown_extension(name, behavior),
        }
        self.context.publish_dialect(self.shader);
        let joins_lines = self.context.dialect.has(Feature::LineContinuation);
        if joins_lines && !joined_lines && !self.stream.has_code {
            self.reopen()?;
        }
        Ok(())
    }

    /// Reads the rest of the directive, from its `:` on.
    fn behavior(&mut self, is_all: bool) -> Result<Behavior> {
        let colon = self.next_unexpanded();
        if colon.kind != TokenKind::Colon {
            return Err(self.expected("`:`", colon));
        }
        let word = self.identifier("a behaviour")?;
        self.end_of_directive()?;
        match &self.shader[word.name()] {
            "warn" => Ok(Behavior::Warn),
            "disable" => Ok(Behavior::Disable),
            _ if is_all => Err(self.expected("`warn` or `disable`", word)),
            "require" => Ok(Behavior::Require),
            "enable" => Ok(Behavior::Enable),
            _ => Err(self.expected("`require`, `enable`, `warn` or `disable`", word)),
        }
    }

    fn check_extension_position(&mut self, span: Span, behavior: Behavior) -> Result<()> {
        if !self.stream.has_code {
            return Ok(());
        }
        let fault = error(span, "`#extension` must come before all code");
        let is_only_a_warning = match self.context.dialect.spec {
            Some(Spec::WebGl1) => {
                behavior != Behavior::Disable || self.context.options.allows_late_disable
            }
            Some(Spec::Vulkan) | None => true,
            Some(_) => false,
        };
        if !is_only_a_warning {
            return Err(fault);
        }
        self.context.remark(fault);
        Ok(())
    }

    fn set_all_extensions(&mut self, behavior: Behavior) {
        for &extension in Extension::ALL.iter() {
            if self.offers(extension) {
                self.context.set_extension(extension, behavior);
            }
        }
    }

    fn unknown_extension(&mut self, name: Token, behavior: Behavior) {
        let text = &self.shader[name.name()];
        let severity =
            if behavior == Behavior::Require { Severity::Error } else { Severity::Warning };
        // Build scripts search for these words, to learn what the compiler has.
        let fault = Diagnostic::error(name.span, format!("extension not supported: {text}"));
        let advice = self.extension_advice(text);
        self.context.log.report(with_advice(fault.with_severity(severity), advice));
    }

    /// Why the extension called `name` cannot be enabled, if more can be said.
    #[cold]
    fn extension_advice(&self, name: &str) -> Option<String> {
        let dialect = self.context.dialect;
        let Some(extension) = Extension::from_name(name) else {
            return did_you_mean(name, Extension::ALL.iter().map(|extension| extension.name()));
        };
        if !extension.availability().is_core_in(dialect.version) {
            return Some(format!("it does not apply to {}", dialect.version));
        }
        extension.is_in_webgl(dialect.spec?).then(|| "the page has not enabled it".into())
    }
}
