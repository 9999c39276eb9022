//! The table of macros, `#define` and `#undef`, and the macros that are predefined.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{LexedText, Preprocessor};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Extension, Feature, Limit, Profile, Stage};
use crate::front::lexer::Lexer;
use crate::front::log::error;
use crate::front::token::{Flags, Token, TokenKind};
use crate::tree::Name;

#[derive(Clone, Debug)]
pub(super) struct Macro {
    name: Name,
    /// Its name in the definition.
    pub span: Span,
    /// In [`Macros::tokens`]. `None` if it has no parentheses.
    pub parameters: Option<Range<usize>>,
    /// In [`Macros::tokens`].
    pub body: Range<usize>,
    /// Whether its body has a `##`.
    pub pastes: bool,
    pub is_expanding: bool,
}

#[derive(Debug, Default)]
pub(super) struct Macros {
    /// By name: the index in `definitions` plus one, or 0.
    by_name: Vec<u32>,
    /// An undefined macro stays here, since it may still be expanding.
    pub definitions: Vec<Macro>,
    pub tokens: Vec<Token>,
    /// The predefined macros that `#undef` has removed, as desktop GLSL allows.
    undefined: HashSet<Name>,
}

impl Macros {
    pub fn clear(&mut self) {
        for definition in self.definitions.drain(..) {
            self.by_name[definition.name.index()] = 0;
        }
        self.tokens.clear();
        self.undefined.clear();
    }

    #[inline]
    pub fn find(&self, name: Name) -> Option<usize> {
        (*self.by_name.get(name.index())? as usize).checked_sub(1)
    }

    #[inline]
    pub fn is_expanding(&self, name: Name) -> bool {
        self.find(name).is_some_and(|index| self.definitions[index].is_expanding)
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

impl Preprocessor<'_, '_> {
    pub(super) fn is_defined(&mut self, identifier: Token) -> bool {
        self.stream.macros.find(identifier.name()).is_some()
            || self.predefined(identifier).is_some()
    }

    /// The value of a predefined macro. They are worked out when named, so a shader pays for none
    /// that it ignores.
    pub(super) fn predefined(&mut self, identifier: Token) -> Option<i64> {
        if !identifier.flags.contains(Flags::FOR_PREPROCESSOR)
            || self.stream.macros.undefined.contains(&identifier.name())
        {
            return None;
        }
        let dialect = self.context.dialect;
        let version = dialect.version;
        // In a macro's body, this is where the call ends.
        let span = identifier.span;
        let offset = self.stream.origins.as_ref().map_or(span, |it| it.plain_span(span)).end - 1;
        let is_defined = match &self.shader[identifier.name()] {
            "__LINE__" => {
                let (_, shift) = self.shader.sources.numbering(offset);
                return Some(self.physical_line(offset) + shift);
            }
            "__FILE__" => {
                let (file, _) = self.shader.sources.numbering(offset);
                return Some(file);
            }
            "__VERSION__" => return Some(version.number.into()),
            "GL_SPIRV" => return self.context.options.is_for_opengl_spirv.then_some(100),
            "GL_ES" => version.is_es(),
            "GL_FRAGMENT_PRECISION_HIGH" => self.has_high_fragment_precision(),
            "GL_core_profile" => !version.is_es() && version.number >= 150,
            "GL_compatibility_profile" => version.profile == Profile::Compatibility,
            name if name == stage_macro(dialect.stage) => {
                self.context.options.like_glslang || self.stream.prelude.is_being_read
            }
            name => {
                let extension = Extension::from_name(name)?;
                self.offers(extension) || dialect.extensions.contains(extension)
            }
        };
        is_defined.then_some(1)
    }

    fn has_high_fragment_precision(&self) -> bool {
        let dialect = self.context.dialect;
        let version = dialect.version;
        let is_on_device = self.context.options.limits[Limit::FragmentPrecisionHigh] != 0;
        let is_visible =
            dialect.stage == Stage::Fragment || dialect.is_webgl() || version.number == 100;
        version.at_least(300, 130) || version.is_es() && is_on_device && is_visible
    }

    /// Defines what the API and the options ask for.
    pub(super) fn predefine(&mut self) -> Result<()> {
        if self.context.dialect.api == Api::Vulkan {
            self.define_vulkan()?;
        }
        self.stream.is_reading_options = true;
        for (name, value) in &self.context.options.defines {
            self.define_from_option(name, value)?;
        }
        if self.context.options.preamble.is_empty() {
            self.stream.is_reading_options = false;
            return Ok(());
        }
        self.open_preamble()
    }

    fn define_vulkan(&mut self) -> Result<()> {
        let number = Token {
            flags: Flags::FROM_MACRO | Flags::INTERNED,
            ..Token::new(TokenKind::Number, Name::VULKAN_VERSION.0, Span::NONE)
        };
        let first = self.stream.macros.tokens.len();
        self.stream.macros.tokens.push(number);
        self.add_macro(Macro {
            name: Name::VULKAN,
            span: Span::NONE,
            parameters: None,
            body: first..first + 1,
            pastes: false,
            is_expanding: false,
        })
    }

    #[cold]
    fn define_from_option(&mut self, name: &str, value: &str) -> Result<()> {
        // The text is none of the sources, so its offsets must not be mistaken for theirs.
        const NOWHERE: u32 = 1 << 31;
        let text: Arc<str> = format!("{name} {value}").replace(['\n', '\r'], " ").into();
        let mut lexer = Lexer::new(Arc::clone(&text), NOWHERE, 0);
        lexer.in_directive = true;
        let source = std::mem::replace(&mut self.stream.lexer, lexer);
        self.stream.texts.push(LexedText { base: NOWHERE, text });
        let first = self.stream.macros.tokens.len();
        let defined = self.define();
        // The text is about to go, so numbers cannot point into it.
        for index in first..self.stream.macros.tokens.len() {
            let token = self.stream.macros.tokens[index];
            if token.kind == TokenKind::Number {
                let text = self.spelling(token).into_owned();
                self.stream.macros.tokens[index] = self.number_token(&text, token);
            }
        }
        self.stream.texts.pop();
        self.stream.lexer = source;
        if let Err(error) = defined {
            return Err(Diagnostic::error(Span::NONE, format!("cannot define `{name}`: {error}")));
        }
        if let Some(definition) = self.stream.macros.definitions.last_mut() {
            definition.span = Span::NONE;
        }
        Ok(())
    }

    /// Whether a macro may start with `GL_`. A shader that declares an extension by itself also
    /// defines that extension's macro, and glslang lets its command line define any.
    fn may_use_gl_prefix(&self) -> bool {
        self.context.dialect.extensions.contains(Extension::EXT_spirv_intrinsics)
            || self.stream.is_reading_options && self.context.options.like_glslang
    }

    fn check_macro_name(&mut self, name: Token) -> Result<()> {
        let is_reserved = if self.shader[name.name()].starts_with("GL_") {
            !self.may_use_gl_prefix()
        } else {
            self.predefined(name).is_some() || name.name() == Name::DEFINED
        };
        let text = &self.shader[name.name()];
        if is_reserved {
            let message = format!("the macro name `{text}` is reserved");
            return Err(Diagnostic::error(name.span, message));
        }
        self.context.check_length(text.len(), name.span)
    }

    pub(super) fn define(&mut self) -> Result<()> {
        let name = self.identifier("a macro's name")?;
        self.check_macro_name(name)?;
        let mut token = self.next_unexpanded();
        let mut parameters = None;
        let mut positions = None;
        if token.kind == TokenKind::OpenParenthesis && !token.flags.contains(Flags::AFTER_SPACE) {
            let first = self.stream.macros.tokens.len();
            positions = Some(self.parameters()?);
            parameters = Some(first..self.stream.macros.tokens.len());
            token = self.next_unexpanded();
        }
        let first = self.stream.macros.tokens.len();
        let pastes = self.macro_body(token, positions.as_ref())?;
        let body = first..self.stream.macros.tokens.len();
        if pastes {
            for end in [body.start, body.end - 1] {
                let token = self.stream.macros.tokens[end];
                if token.kind == TokenKind::Paste {
                    return Err(error(token.span, "`##` needs a token on each side"));
                }
            }
        }
        self.add_macro(Macro {
            name: name.name(),
            span: name.span,
            parameters,
            body,
            pastes,
            is_expanding: false,
        })
    }

    /// Stores the names up to the `)`, and returns the position of each.
    fn parameters(&mut self) -> Result<HashMap<Name, u32>> {
        let mut positions = HashMap::new();
        loop {
            let name = self.next_unexpanded();
            if name.kind == TokenKind::CloseParenthesis && positions.is_empty() {
                return Ok(positions);
            }
            if name.kind != TokenKind::Identifier {
                return Err(self.expected("a parameter's name", name));
            }
            if positions.insert(name.name(), positions.len() as u32).is_some() {
                return Err(error(name.span, "two parameters have this name"));
            }
            self.stream.macros.tokens.push(name);
            let next = self.next_unexpanded();
            match next.kind {
                TokenKind::CloseParenthesis => return Ok(positions),
                TokenKind::Comma => {}
                _ => return Err(self.expected("`,` or `)`", next)),
            }
        }
    }

    /// Stores the tokens from `token` to the end of the line, and says whether they paste.
    fn macro_body(
        &mut self,
        mut token: Token,
        parameters: Option<&HashMap<Name, u32>>,
    ) -> Result<bool> {
        let mut pastes = false;
        token.flags.remove(Flags::AFTER_SPACE);
        while !token.is_last() {
            let context = &mut *self.context;
            match token.kind {
                TokenKind::Identifier => {
                    if let Some(position) = position_among(parameters, token) {
                        token.kind = TokenKind::Parameter;
                        token.value = position;
                    }
                }
                TokenKind::Paste
                    if context.dialect.has(Feature::TokenPasting) || !context.is_strict() =>
                {
                    context.tolerate(Feature::TokenPasting, token.span)?;
                    pastes = true;
                }
                TokenKind::Hash if parameters.is_some() && !context.dialect.is_webgl() => {
                    token = self.quoting_operator(token, parameters)?;
                }
                _ => {}
            }
            self.context.check_length((token.span.end - token.span.start) as usize, token.span)?;
            token.flags.insert(Flags::FROM_MACRO);
            self.stream.macros.tokens.push(token);
            token = self.next_unexpanded();
        }
        Ok(pastes)
    }

    /// The token for `hash` and the parameter after it. If none follows, `hash` stays as it is.
    fn quoting_operator(
        &mut self,
        hash: Token,
        parameters: Option<&HashMap<Name, u32>>,
    ) -> Result<Token> {
        let fault = error(hash.span, "GLSL has no `#` operator");
        let operand = self.next_unexpanded();
        let Some(position) = position_among(parameters, operand) else {
            self.stream.pending.push(operand);
            self.context.forgive(fault)?;
            return Ok(hash);
        };
        self.context.forgive_as_glslang(fault)?;
        Ok(Token { kind: TokenKind::QuotedParameter, value: position, ..hash })
    }

    fn add_macro(&mut self, definition: Macro) -> Result<()> {
        let name = definition.name;
        if let Some(index) = self.stream.macros.find(name) {
            let earlier = &self.stream.macros.definitions[index];
            let is_provided = self.stream.prelude.macros.contains(&index);
            if !is_provided && !self.are_same_macro(earlier, &definition) {
                let name = &self.shader[name];
                let message = format!("the macro `{name}` is defined again, differently");
                let fault = Diagnostic::error(definition.span, message);
                self.context.forgive(fault.with_label(earlier.span, "first defined here"))?;
            }
        }
        let macros = &mut self.stream.macros;
        macros.definitions.push(definition);
        macros.bind(name, macros.definitions.len() as u32);
        Ok(())
    }

    #[cold]
    fn are_same_macro(&self, one: &Macro, other: &Macro) -> bool {
        let tokens = &self.stream.macros.tokens;
        let names = |range: &Range<usize>| tokens[range.clone()].iter().map(|token| token.name());
        let has_same_parameters = match (&one.parameters, &other.parameters) {
            (Some(one), Some(other)) => names(one).eq(names(other)),
            (one, other) => one.is_none() && other.is_none(),
        };
        let mut pairs = one.body.clone().zip(other.body.clone());
        has_same_parameters
            && one.body.len() == other.body.len()
            && pairs.all(|(one, other)| self.are_same_token(tokens[one], tokens[other]))
    }

    fn are_same_token(&self, one: Token, other: Token) -> bool {
        if one.flags.contains(Flags::AFTER_SPACE) != other.flags.contains(Flags::AFTER_SPACE) {
            return false;
        }
        let is_parameter = |kind| matches!(kind, TokenKind::Parameter | TokenKind::QuotedParameter);
        if is_parameter(one.kind) || is_parameter(other.kind) {
            return one.kind == other.kind && one.value == other.value;
        }
        self.spelling(one) == self.spelling(other)
    }

    pub(super) fn undefine(&mut self) -> Result<()> {
        let name = self.identifier("a macro's name")?;
        let is_removable = matches!(name.name(), Name::LINE | Name::FILE | Name::VERSION);
        if is_removable && !self.context.dialect.version.is_es() {
            self.stream.macros.undefined.insert(name.name());
        }
        self.check_macro_name(name)?;
        if self.predefined(name).is_some() {
            self.stream.macros.undefined.insert(name.name());
        }
        self.stream.macros.bind(name.name(), 0);
        self.end_of_directive()
    }
}

/// Which of a macro's `parameters` `token` is.
fn position_among(parameters: Option<&HashMap<Name, u32>>, token: Token) -> Option<u32> {
    if token.kind != TokenKind::Identifier {
        return None;
    }
    parameters?.get(&token.name()).copied()
}

/// The macro that glslang defines in `stage`.
const fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
        Stage::RayGen => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Intersection => "GL_INTERSECTION_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
    }
}
