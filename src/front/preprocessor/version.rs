//! `#version` and `#extension`: the directives that choose the dialect.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::dialect::{Api, Dialect, Extension, Extensions, Feature, Profile, Spec, Stage, Version};
use crate::front::splice::Continuation;
use crate::front::token::{Token, TokenKind};
use crate::front::{Options, Source};
use crate::tree::Shader;

/// Extensions that would need stages of their own, by a part of their name.
const UNSUPPORTED: [(&str, &str); 3] = [
    ("_ray_tracing", "ray tracing"),
    ("_ray_query", "ray tracing"),
    ("_mesh_shader", "mesh shading"),
];

/// The dialect of a shader without `#version`.
pub(super) fn default_dialect(options: &Options, stage: Stage) -> Dialect {
    let version = if matches!(options.spec, Some(Spec::Gl | Spec::Vulkan)) {
        Version::gl(110)
    } else {
        Version::es(100)
    };
    Dialect { spec: options.spec, ..Dialect::new(stage, version) }
}

impl Preprocessor<'_> {
    pub(super) fn start(&mut self, source: Source<'_>, shader: &mut Shader) -> Result<()> {
        self.buffers.texts.clear();
        let file = self.add_file(source.name, source.text, Span::NONE, shader)?;
        // Whether lines may be joined depends on the version, and a joined line may hold the
        // version.
        let (lexer, joint) = self.joined_lexer(&file, Some(Continuation::Everywhere));
        self.lexer = lexer;
        let span = self.version_directive(shader)?;
        self.dialect.version = self.options.version.unwrap_or(self.dialect.version);
        self.lexer.in_directive = false;
        if joint.is_some() {
            self.reopen(shader)?;
        }
        self.choose_api();
        self.check_version(span)?;
        shader.dialect = self.dialect;
        self.settle_dialect(shader);
        self.predefine(shader)
    }

    /// Reads `#version` if the text starts with it.
    fn version_directive(&mut self, shader: &mut Shader) -> Result<Span> {
        let start = self.lexer.position;
        let hash = self.lexer.next(&mut shader.names);
        let name = self.lexer.directive_name();
        if hash.kind != TokenKind::Directive || &self.lexer.text[name] != "version" {
            self.lexer.position = start;
            return Ok(Span::NONE);
        }
        self.lexer.in_directive = true;
        let number = self.next_unexpanded(shader);
        let text = if number.kind == TokenKind::Number {
            self.number_text(number, &shader.names)
        } else {
            ""
        };
        let number_value = text.parse::<u16>().ok().filter(|_| !text.starts_with('0'));
        let value =
            number_value.ok_or_else(|| self.expected("a version number", number, &shader.names))?;
        let word = self.next_unexpanded(shader);
        let profile = match (value, &*self.spelling(word, &shader.names)) {
            (100, "") | (300.., "es") => Profile::Es,
            (300 | 310 | 320, _) => return Err(self.expected("`es`", word, &shader.names)),
            (_, "") | (150.., "core") => Profile::Core,
            (150.., "compatibility") => Profile::Compatibility,
            (150.., _) => {
                return Err(self.expected("`core` or `compatibility`", word, &shader.names));
            }
            _ => return Err(self.expected("the end of the line", word, &shader.names)),
        };
        if !word.is_last() {
            self.end_of_directive(shader)?;
        }
        self.dialect.version = Version { number: value, profile };
        let span = hash.span.to(number.span);
        let is_on_first_line =
            !self.lexer.text[..(hash.span.start - self.lexer.base) as usize].contains(['\n', '\r']);
        if profile == Profile::Es && value >= 300 && !is_on_first_line {
            self.forgive(Diagnostic::error(
                span,
                "from ESSL 3.00 on, `#version` must stand on the first line",
            ))?;
        }
        Ok(span)
    }

    fn choose_api(&mut self) {
        let by_default = self.options.prefers_vulkan && self.dialect.version.at_least(310, 450);
        self.dialect.api = match (self.options.spec, self.options.api) {
            (Some(Spec::Vulkan), _) => Api::Vulkan,
            (Some(_), _) => Api::OpenGl,
            (None, Some(api)) => api,
            (None, None) if by_default => Api::Vulkan,
            (None, None) => {
                self.takes_vulkan = self.dialect.version.at_least(310, 140);
                Api::OpenGl
            }
        };
    }

    fn check_version(&self, span: Span) -> Result<()> {
        let version = self.dialect.version;
        let (is_taken, taker) = match self.dialect.spec {
            _ if !version.exists() => {
                return Err(Diagnostic::error(span, format!("there is no {version}")));
            }
            Some(Spec::WebGl1) => (version == Version::es(100), "WebGL 1"),
            Some(Spec::WebGl2) => (version.is_es() && version.number <= 300, "WebGL 2"),
            Some(Spec::Gles) => (version.is_es(), "OpenGL ES"),
            _ if self.dialect.api == Api::Vulkan => {
                (version.at_least(310, 140) && version.profile != Profile::Compatibility, "Vulkan")
            }
            _ => (true, ""),
        };
        match (is_taken, span == Span::NONE && self.options.version.is_none()) {
            (true, _) => Ok(()),
            (false, false) => {
                Err(Diagnostic::error(span, format!("{taker} does not take {version}")))
            }
            (false, true) => {
                let error =
                    Diagnostic::error(Span::of(0..0), format!("{taker} does not take {version}"));
                Err(error.with_note(
                    "that is the version of a shader that does not start with `#version`",
                ))
            }
        }
    }

    /// Whether `#extension` can enable `extension`. Unless a specification binds, it can wherever
    /// drivers allow it.
    fn can_enable(&self, extension: Extension) -> bool {
        self.offers(extension)
            || !self.is_strict() && extension.is_offered_by_drivers(self.dialect.version)
    }

    /// Whether the dialect has `extension`, and so defines its macro.
    pub fn offers(&self, extension: Extension) -> bool {
        match self.dialect.spec {
            Some(spec @ (Spec::WebGl1 | Spec::WebGl2))
                if !(extension.is_in_webgl(spec)
                    && self.options.extensions.contains(extension)) =>
            {
                false
            }
            _ => extension.availability().is_core_in(self.dialect.version),
        }
    }

    pub(super) fn extension(&mut self, shader: &mut Shader) -> Result<()> {
        let name = self.identifier("an extension's name", shader)?;
        let colon = self.next_unexpanded(shader);
        if colon.kind != TokenKind::Colon {
            return Err(self.expected("`:`", colon, &shader.names));
        }
        let word = self.identifier("a behaviour", shader)?;
        self.end_of_directive(shader)?;
        let text = &shader[name.name()];
        let behaviour = &shader[word.name()];
        if !matches!(behaviour, "warn" | "disable")
            && (text == "all" || !matches!(behaviour, "require" | "enable"))
        {
            let wanted = if text == "all" {
                "`warn` or `disable`"
            } else {
                "`require`, `enable`, `warn` or `disable`"
            };
            return Err(self.expected(wanted, word, &shader.names));
        }
        self.check_extension_place(name.span, behaviour)?;
        let joined_lines = self.dialect.has(Feature::LineContinuation);
        match Extension::from_name(text).filter(|&extension| self.can_enable(extension)) {
            Some(extension) => self.set_extension(extension, behaviour),
            None if text == "all" => {
                let offered: Extensions =
                    Extension::ALL.iter().copied().filter(|&it| self.offers(it)).collect();
                offered.iter().for_each(|extension| self.set_extension(extension, behaviour));
            }
            None => self.unknown_extension(name, text, behaviour == "require")?,
        }
        self.settle_dialect(shader);
        if !joined_lines && self.dialect.has(Feature::LineContinuation) && !self.has_code {
            self.reopen(shader)
        } else {
            Ok(())
        }
    }

    fn check_extension_place(&mut self, span: Span, behaviour: &str) -> Result<()> {
        if !self.has_code {
            return Ok(());
        }
        let fault = Diagnostic::error(span, "`#extension` must come before all code");
        match self.dialect.spec {
            Some(Spec::WebGl1) if behaviour != "disable" => {}
            Some(Spec::Vulkan) => {}
            _ => return self.forgive(fault),
        }
        self.log.report(fault.with_severity(crate::diagnostic::Severity::Warning));
        Ok(())
    }

    pub fn set_extension(&mut self, extension: Extension, behaviour: &str) {
        for &extension in [extension].iter().chain(extension.implies()) {
            self.dialect.extensions.insert(extension);
            self.warned_extensions.remove(extension);
            match behaviour {
                "disable" => self.dialect.extensions.remove(extension),
                "warn" => self.warned_extensions.insert(extension),
                _ => {}
            }
        }
        extension
            .implies()
            .iter()
            .filter(|it| !it.implies().is_empty())
            .for_each(|&it| self.set_extension(it, behaviour));
    }

    fn unknown_extension(&mut self, name: Token, text: &str, is_required: bool) -> Result<()> {
        if let Some((_, what)) =
            UNSUPPORTED.iter().find(|(part, _)| text.contains(part) && !self.dialect.is_webgl())
        {
            let error = Diagnostic::error(name.span, format!("{what} (`{text}`) is not supported"));
            self.log.stop(error.clone());
            return Err(error);
        }
        let advice = match (Extension::from_name(text), self.dialect.spec) {
            (Some(known), _) if !known.availability().is_core_in(self.dialect.version) => {
                Some(format!("it does not apply to {}", self.dialect.version))
            }
            (Some(known), Some(spec)) if known.is_in_webgl(spec) => {
                Some("the page has not enabled it".into())
            }
            (Some(_), _) => None,
            (None, _) => {
                did_you_mean(text, Extension::ALL.iter().map(|extension| extension.name()))
            }
        };
        let message = format!("the extension `{text}` is not supported");
        let fault = if is_required {
            Diagnostic::error(name.span, message)
        } else {
            Diagnostic::warning(name.span, message)
        };
        self.log.report(advice.into_iter().fold(fault, Diagnostic::with_note));
        Ok(())
    }
}
