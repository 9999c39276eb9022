//! The start of a shader: `#version`, and the choice of the API.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Dialect, Profile, Spec, Stage, Version};
use crate::front::log::error;
use crate::front::splice::Continuation;
use crate::front::token::{Token, TokenKind};
use crate::front::{Options, Source};

/// The dialect of a shader without `#version`.
pub(in crate::front) fn default_dialect(options: &Options, stage: Stage) -> Dialect {
    let is_desktop = matches!(options.spec, Some(Spec::Gl | Spec::Vulkan));
    let version = if is_desktop { Version::gl(110) } else { Version::es(100) };
    Dialect { spec: options.spec, ..Dialect::new(stage, version) }
}

impl Preprocessor<'_, '_> {
    /// Starts on `source`, and reads its `#version` into the dialect. The shader must be empty.
    pub fn start(&mut self, source: Source<'_>) {
        self.stream.clear();
        if let Err(error) = self.open_main_file(source) {
            self.context.log.stop(error);
        }
    }

    fn open_main_file(&mut self, source: Source<'_>) -> Result<()> {
        let file = self.add_file(source.name, source.text, Span::NONE)?;
        // Whether lines may be joined depends on the version, and a joined line may hold the
        // version.
        let (lexer, joint) = self.joined_lexer(&file, Some(Continuation::Everywhere));
        self.stream.lexer = lexer;
        let span = self.version_directive()?;
        if let Some(prelude) = &self.context.options.prelude {
            self.add_prelude(prelude, span != Span::NONE)?;
        }
        if let Some(version) = self.context.options.version {
            self.context.dialect.version = version;
        }
        self.stream.lexer.in_directive = false;
        if joint.is_some() {
            self.reopen()?;
        }
        self.choose_api();
        self.check_version(span)?;
        self.shader.dialect = self.context.dialect;
        self.context.publish_dialect(self.shader);
        self.predefine()
    }

    /// Reads `#version` if the text starts with it, and returns its span.
    pub(super) fn version_directive(&mut self) -> Result<Span> {
        let lexer = &mut self.stream.lexer;
        let start = lexer.position;
        let hash = lexer.next_out_of_line(&mut self.shader.names);
        let name = lexer.directive_name();
        if hash.kind != TokenKind::Directive || &lexer.text[name] != "version" {
            lexer.position = start;
            return Ok(Span::NONE);
        }
        lexer.in_directive = true;
        let before = &lexer.text[..(hash.span.start - lexer.base) as usize];
        let is_on_first_line = !before.contains(['\n', '\r']);

        let token = self.next_unexpanded();
        let number = self.version_number(token)?;
        let profile = self.profile(number)?;
        self.context.dialect.version = Version { number, profile };
        let span = hash.span.to(token.span);
        if profile == Profile::Es && number >= 300 && !is_on_first_line {
            let message = "from ESSL 3.00 on, `#version` must stand on the first line";
            self.context.forgive(error(span, message))?;
        }
        Ok(span)
    }

    fn version_number(&self, token: Token) -> Result<u16> {
        let text = self.spelling(token);
        match text.parse() {
            Ok(number) if token.kind == TokenKind::Number && !text.starts_with('0') => Ok(number),
            _ => Err(self.expected("a version number", token)),
        }
    }

    /// Reads the rest of the directive after the version's `number`.
    fn profile(&mut self, number: u16) -> Result<Profile> {
        let word = self.next_unexpanded();
        let profile = match (number, &*self.spelling(word)) {
            (100, "") | (300.., "es") => Profile::Es,
            (300 | 310 | 320, _) => return Err(self.expected("`es`", word)),
            (_, "") | (150.., "core") => Profile::Core,
            (150.., "compatibility") => Profile::Compatibility,
            (150.., _) => return Err(self.expected("`core` or `compatibility`", word)),
            _ => return Err(self.expected("the end of the line", word)),
        };
        if !word.is_last() {
            self.end_of_directive()?;
        }
        Ok(profile)
    }

    fn choose_api(&mut self) {
        let options = self.context.options;
        let version = self.context.dialect.version;
        self.context.dialect.api = match (options.spec, options.api) {
            (Some(Spec::Vulkan), _) => Api::Vulkan,
            (Some(_), _) => Api::OpenGl,
            (None, Some(api)) => api,
            (None, None) if options.prefers_vulkan && version.at_least(310, 450) => Api::Vulkan,
            (None, None) => {
                self.context.accepts_vulkan = version.at_least(310, 140);
                Api::OpenGl
            }
        };
    }

    /// `span` is that of `#version`, if there is one.
    fn check_version(&self, span: Span) -> Result<()> {
        let Dialect { version, spec, api, .. } = self.context.dialect;
        if !version.exists() {
            return Err(Diagnostic::error(span, format!("there is no {version}")));
        }
        let (platform, is_accepted) = match spec {
            Some(Spec::WebGl1) => ("WebGL 1", version == Version::es(100)),
            Some(Spec::WebGl2) => ("WebGL 2", version.is_es() && version.number <= 300),
            Some(Spec::Gles) => ("OpenGL ES", version.is_es()),
            _ if api == Api::Vulkan => {
                ("Vulkan", version.at_least(310, 140) && version.profile != Profile::Compatibility)
            }
            _ => return Ok(()),
        };
        if is_accepted {
            return Ok(());
        }
        let message = format!("{platform} does not take {version}");
        if span != Span::NONE || self.context.options.version.is_some() {
            return Err(Diagnostic::error(span, message));
        }
        let note = "that is the version of a shader that does not start with `#version`";
        Err(Diagnostic::error(Span::of(0..0), message).with_note(note))
    }
}
