//! The table of macros, `#define` and `#undef`, and the macros that are predefined.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Extension, Feature, Limit, Profile, Stage};
use crate::front::lexer::Lexer;
use crate::front::token::{Flags, Token, TokenKind};
use crate::tree::{Name, Shader};

#[derive(Clone, Debug)]
pub(super) struct Macro {
    name: Name,
    /// Its name in the definition.
    pub span: Span,
    /// In [`Macros::tokens`]. `None` if it takes no parentheses.
    pub parameters: Option<Range<usize>>,
    /// In [`Macros::tokens`].
    pub body: Range<usize>,
    pub pastes: bool,
    pub is_expanding: bool,
}

#[derive(Debug, Default)]
pub(super) struct Macros {
    /// By name: the place in `definitions` plus one, or 0.
    by_name: Vec<u32>,
    /// An undefined macro stays here, since it may still be expanding.
    pub definitions: Vec<Macro>,
    pub tokens: Vec<Token>,
    /// The predefined macros that `#undef` has removed, as desktop GLSL allows.
    undefined: HashSet<Name>,
}

impl Macros {
    pub fn clear(&mut self) {
        self.definitions.drain(..).for_each(|definition| self.by_name[definition.name.index()] = 0);
        self.tokens.clear();
        self.undefined.clear();
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<usize> {
        (*self.by_name.get(name.index())? as usize).checked_sub(1)
    }

    fn bind(&mut self, name: Name, entry: u32) {
        if self.by_name.len() <= name.index() {
            self.by_name.resize(name.index() + 64, 0);
        }
        self.by_name[name.index()] = entry;
    }

    #[inline]
    pub fn leave(&mut self, index: u32) {
        self.definitions[index as usize].is_expanding = false;
    }
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&mut self, identifier: Token, shader: &Shader) -> bool {
        self.buffers.macros.find(identifier.name()).is_some()
            || self.predefined(identifier, shader).is_some()
    }

    /// The value of a predefined macro. They are worked out when named, so a shader pays for none
    /// that it ignores.
    pub(super) fn predefined(&mut self, identifier: Token, shader: &Shader) -> Option<i64> {
        if !identifier.flags.contains(Flags::FOR_PREPROCESSOR)
            || self.buffers.macros.undefined.contains(&identifier.name())
        {
            return None;
        }
        // In a macro's body, the place is where the call ends.
        let version = self.dialect.version;
        let at = identifier.span.end - 1;
        let is_defined = match &shader[identifier.name()] {
            "__LINE__" => {
                return Some(self.physical_line(at, shader) + shader.sources.numbering(at).1);
            }
            "__FILE__" => return Some(shader.sources.numbering(at).0),
            "__VERSION__" => return Some(version.number.into()),
            "GL_ES" => version.is_es(),
            "GL_FRAGMENT_PRECISION_HIGH" => {
                let in_old_fragment = self.options.limits[Limit::FragmentPrecisionHigh] != 0
                    && version.is_es()
                    && (self.dialect.stage == Stage::Fragment
                        || self.dialect.is_webgl()
                        || version.number == 100);
                version.at_least(300, 130) || in_old_fragment
            }
            "GL_core_profile" => !version.is_es() && version.number >= 150,
            "GL_compatibility_profile" => version.profile == Profile::Compatibility,
            name => Extension::from_name(name)
                .is_some_and(|it| self.offers(it) || self.dialect.extensions.contains(it)),
        };
        is_defined.then_some(1)
    }

    /// Defines what the options ask for.
    pub(super) fn predefine(&mut self, shader: &mut Shader) -> Result<()> {
        let vulkan = (self.dialect.api == Api::Vulkan).then_some(("VULKAN", "100"));
        let defines =
            self.options.defines.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in vulkan.into_iter().chain(defines) {
            // The text has no place in the sources, so its offsets must not be taken for any.
            const NOWHERE: u32 = 1 << 31;
            let definition = Lexer::new(
                Arc::from(format!("{name} {value}").replace(['\n', '\r'], " ")),
                NOWHERE,
                0,
            );
            let source = std::mem::replace(&mut self.lexer, definition);
            self.lexer.in_directive = true;
            self.buffers.texts.push((NOWHERE, Arc::clone(&self.lexer.text)));
            let first = self.buffers.macros.tokens.len();
            let defined = self.define(shader);
            for index in first..self.buffers.macros.tokens.len() {
                let token = self.buffers.macros.tokens[index];
                if token.kind == TokenKind::Number {
                    let text = self.number_text(token, &shader.names).to_owned();
                    self.buffers.macros.tokens[index] =
                        super::expand::number_token(&text, token, shader);
                }
            }
            self.buffers.texts.pop();
            self.lexer = source;
            defined.map_err(|error| {
                Diagnostic::error(Span::NONE, format!("cannot define `{name}`: {error}"))
            })?;
            self.buffers
                .macros
                .definitions
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|it| it.span = Span::NONE);
        }
        Ok(())
    }

    fn check_macro_name(&mut self, name: Token, shader: &Shader) -> Result<()> {
        let text = &shader[name.name()];
        if text.starts_with("GL_")
            || name.name() == Name::DEFINED
            || self.predefined(name, shader).is_some()
        {
            return Err(Diagnostic::error(
                name.span,
                format!("the macro name `{text}` is reserved"),
            ));
        }
        self.check_length(text.len(), name.span)
    }

    /// Holds a token to the limit on its length.
    #[inline]
    pub fn check_length(&self, length: usize, span: Span) -> Result<()> {
        self.options.limits.check(length, Limit::MaxTokenLength, span, "this token is too long")
    }

    pub(super) fn define(&mut self, shader: &mut Shader) -> Result<()> {
        let name = self.identifier("a macro's name", shader)?;
        self.check_macro_name(name, shader)?;
        let mut token = self.next_unexpanded(shader);
        let mut parameters = None;
        let mut positions = None;
        if token.kind == TokenKind::OpenParenthesis && !token.flags.contains(Flags::AFTER_SPACE) {
            let first = self.buffers.macros.tokens.len();
            positions = Some(self.parameters(shader)?);
            parameters = Some(first..self.buffers.macros.tokens.len());
            token = self.next_unexpanded(shader);
        }
        let first = self.buffers.macros.tokens.len();
        let mut pastes = false;
        token.flags.remove(Flags::AFTER_SPACE);
        while !token.is_last() {
            match (token.kind, &positions) {
                (TokenKind::Identifier, Some(positions)) => {
                    if let Some(&position) = positions.get(&token.name()) {
                        (token.kind, token.value) = (TokenKind::Parameter, position);
                    }
                }
                (TokenKind::Paste, _)
                    if self.dialect.has(Feature::TokenPasting) || !self.is_strict() =>
                {
                    self.tolerate(Feature::TokenPasting, token.span)?;
                    pastes = true;
                }
                (TokenKind::Hash, Some(_)) if !self.dialect.is_webgl() => {
                    self.forgive(Diagnostic::error(
                        token.span,
                        "GLSL has no `#` operator, since it has no strings",
                    ))?;
                }
                _ => {}
            }
            self.check_length((token.span.end - token.span.start) as usize, token.span)?;
            token.flags.insert(Flags::FROM_MACRO);
            self.buffers.macros.tokens.push(token);
            token = self.next_unexpanded(shader);
        }
        let body = &self.buffers.macros.tokens[first..];
        if let Some(end) = [body.first(), body.last()]
            .into_iter()
            .flatten()
            .find(|it| pastes && it.kind == TokenKind::Paste)
        {
            return Err(Diagnostic::error(end.span, "`##` needs a token on each side"));
        }
        let definition = Macro {
            name: name.name(),
            span: name.span,
            parameters,
            body: first..first + body.len(),
            pastes,
            is_expanding: false,
        };
        self.add_macro(name, definition, shader)
    }

    fn parameters(&mut self, shader: &mut Shader) -> Result<HashMap<Name, u32>> {
        let mut positions = HashMap::new();
        loop {
            let name = self.next_unexpanded(shader);
            match name.kind {
                TokenKind::CloseParenthesis if positions.is_empty() => return Ok(positions),
                TokenKind::Identifier
                    if positions.insert(name.name(), positions.len() as u32).is_some() =>
                {
                    return Err(Diagnostic::error(name.span, "two parameters have this name"));
                }
                TokenKind::Identifier => self.buffers.macros.tokens.push(name),
                _ => return Err(self.expected("a parameter's name", name, &shader.names)),
            }
            let next = self.next_unexpanded(shader);
            match next.kind {
                TokenKind::CloseParenthesis => return Ok(positions),
                TokenKind::Comma => {}
                _ => return Err(self.expected("`,` or `)`", next, &shader.names)),
            }
        }
    }

    fn add_macro(&mut self, name: Token, definition: Macro, shader: &Shader) -> Result<()> {
        if let Some(earlier) =
            self.buffers.macros.find(name.name()).map(|it| &self.buffers.macros.definitions[it])
        {
            let tokens = |range: Range<usize>| self.buffers.macros.tokens[range].iter();
            let names = |it: &Macro| {
                it.parameters
                    .clone()
                    .map(|range| tokens(range).map(|it| it.value).collect::<Vec<u32>>())
            };
            let spelled = |token: &Token| {
                let position = (token.kind == TokenKind::Parameter).then_some(token.value);
                (
                    token.flags.contains(Flags::AFTER_SPACE),
                    position,
                    self.spelling(*token, &shader.names),
                )
            };
            let same_body = tokens(earlier.body.clone())
                .map(spelled)
                .eq(tokens(definition.body.clone()).map(spelled));
            if !same_body || names(earlier) != names(&definition) {
                let message =
                    format!("the macro `{}` is defined again, differently", &shader[name.name()]);
                self.forgive(
                    Diagnostic::error(name.span, message)
                        .with_label(earlier.span, "first defined here"),
                )?;
            }
        }
        let macros = &mut self.buffers.macros;
        macros.definitions.push(definition);
        macros.bind(name.name(), macros.definitions.len() as u32);
        Ok(())
    }

    pub(super) fn undefine(&mut self, shader: &mut Shader) -> Result<()> {
        let name = self.identifier("a macro's name", shader)?;
        if !self.dialect.version.is_es()
            && matches!(name.name(), Name::LINE | Name::FILE | Name::VERSION)
        {
            self.buffers.macros.undefined.insert(name.name());
        }
        self.check_macro_name(name, shader)?;
        self.buffers.macros.bind(name.name(), 0);
        self.end_of_directive(shader)
    }
}
