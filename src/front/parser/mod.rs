//! The recursive-descent parser. Each construct is checked where it is read.
//!
//! Parsing goes on after an error: see [`recovery`].

mod access;
mod adapter;
mod array_size;
mod block;
mod builtin_call;
mod call;
mod constructor;
mod conversion;
mod declaration;
mod expression;
mod fold;
mod function;
mod layout;
mod loops;
mod lvalue;
mod operator;
mod overloads;
mod qualifier;
mod recovery;
mod redeclaration;
mod resolution;
mod scope;
pub(super) mod snippet;
mod specifier;
mod statement;
mod storage;
mod switch;
mod unit;

use super::preprocessor::Preprocessor;
use super::token::{Token, TokenKind};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::dialect::{Api, Availability, Dialect, Extensions, Feature, Limit, Stage};
use crate::tree::{
    FunctionId, Keyword, Meaning, Name, Namespace, NodeId, Op, Shader, Type, Value, VariableId,
    Word,
};

/// The parser's memory, which outlives one shader.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    scopes: scope::Scopes,
    overloads: overloads::Overloads,
    /// Statements, arguments and other children that wait for their parent.
    stack: Vec<NodeId>,
    values: Vec<Value>,
    /// The indices of the loops around, where Appendix A binds.
    loop_indices: Vec<VariableId>,
}

pub(super) struct Parser<'a> {
    pub shader: &'a mut Shader,
    pub preprocessor: Preprocessor<'a>,
    pub buffers: Buffers,
    token: Token,
    /// The span of the last token taken.
    previous: Span,
    /// How many more `(` than `)` have been accepted.
    open_parentheses: i32,
    /// How many statements and expressions are open.
    depth: usize,
    /// The start of an expression that was read before it was known not to be a declaration.
    primary: Option<NodeId>,
    function: Option<FunctionId>,
    /// Whether a function has been called before the end of its definition.
    calls_ahead: bool,
    jumps: statement::Jumps,
    folding: fold::Folding,
    defaults: layout::Defaults,
    sizes: array_size::Sizes,
    /// What each `$name` stands for, if this is a snippet.
    holes: Option<Vec<snippet::Filling>>,
}

impl<'a> Parser<'a> {
    pub fn new(
        shader: &'a mut Shader,
        preprocessor: Preprocessor<'a>,
        mut buffers: Buffers,
    ) -> Self {
        buffers.scopes.reset(preprocessor.dialect);
        buffers.overloads.clear();
        buffers.stack.clear();
        buffers.loop_indices.clear();
        Self {
            shader,
            preprocessor,
            buffers,
            token: Token::new(TokenKind::End, 0, Span::NONE),
            previous: Span::NONE,
            open_parentheses: 0,
            depth: 0,
            primary: None,
            function: None,
            calls_ahead: false,
            jumps: statement::Jumps::default(),
            folding: fold::Folding::default(),
            defaults: layout::Defaults::default(),
            sizes: array_size::Sizes::default(),
            holes: None,
        }
    }

    /// Takes the current token.
    #[inline(never)]
    fn advance(&mut self) {
        self.previous = self.token.span;
        match self.preprocessor.next_if_plain(self.shader) {
            Some(token) => self.set_token(token),
            None => self.advance_through_preprocessor(),
        }
    }

    #[inline(never)]
    fn advance_through_preprocessor(&mut self) {
        let token = self.preprocessor.next(self.shader);
        self.set_token(token);
    }

    #[inline(always)]
    fn set_token(&mut self, token: Token) {
        let words = &self.preprocessor.buffers.word_kinds;
        let known = words.get(token.name().index()).filter(|_| token.kind == TokenKind::Identifier);
        match known.copied().unwrap_or(Some(token.kind)) {
            Some(kind) => self.token = Token { kind, ..token },
            None => {
                self.token = token;
                self.token.kind = self.classify_word();
            }
        }
    }

    /// What the dialect makes of the current token, which is a word of the language.
    #[inline(never)]
    fn classify_word(&mut self) -> TokenKind {
        let name = self.token.name();
        let Some(word) = name.word() else { return TokenKind::Identifier };
        let kind = match word.meaning() {
            Meaning::Keyword(Keyword::Unsigned) if self.dialect().allows(word.availability()) => {
                return self.unsigned_int();
            }
            Meaning::Keyword(keyword) if self.allows(word.availability()) => {
                TokenKind::Keyword(keyword)
            }
            Meaning::Type(_) if self.allows(word.availability()) => TokenKind::Type,
            Meaning::Plain if !self.dialect().allows(word.reserved()) => TokenKind::Identifier,
            _ => return self.classify_foreign_word(word),
        };
        if Stage::ALL
            .into_iter()
            .all(|stage| kind == TokenKind::Identifier || word.availability().suits_stage(stage))
        {
            self.preprocessor.buffers.word_kinds[name.index()] = Some(kind);
        }
        kind
    }

    /// What to make of a word that is a keyword only elsewhere, or nowhere yet.
    #[cold]
    fn classify_foreign_word(&mut self, word: &Word) -> TokenKind {
        let Token { span, .. } = self.token;
        let name = self.token.name();
        let is_reserved = self.dialect().allows(word.reserved());
        if let Meaning::Keyword(
            keyword @ (Keyword::Lowp | Keyword::Mediump | Keyword::Highp | Keyword::Precision),
        ) = word.meaning()
            && !self.preprocessor.is_strict()
            && self.buffers.scopes.find(name).is_none()
            && self.peek().kind == TokenKind::Identifier
        {
            let fault = self.preprocessor.unavailable("a precision", word.availability(), span);
            self.report(fault.with_severity(Severity::Warning));
            return TokenKind::Keyword(keyword);
        }
        if matches!(word.meaning(), Meaning::Type(_))
            && !self.preprocessor.is_strict()
            && self.buffers.scopes.find(name).is_none()
            && (is_reserved || self.peek().kind == TokenKind::Identifier)
            && self.admit(word.availability(), span, &format!("`{}`", &self.shader[name]))
        {
            return TokenKind::Type;
        }
        if is_reserved
            || self.dialect().is_webgl()
                && self.shader[name].starts_with("image")
                && self.shader[name].ends_with("Shadow")
        {
            let error =
                Diagnostic::error(span, format!("`{}` is a reserved word", &self.shader[name]));
            self.report(
                word.availability()
                    .advice(self.dialect().version)
                    .into_iter()
                    .fold(error, Diagnostic::with_note),
            );
        }
        TokenKind::Identifier
    }

    /// The token after the current one, as the preprocessor sees it.
    fn peek(&mut self) -> Token {
        self.preprocessor.peek(self.shader)
    }

    #[inline(always)]
    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline(always)]
    fn accept(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.open_parentheses += i32::from(kind == TokenKind::OpenParenthesis)
                - i32::from(kind == TokenKind::CloseParenthesis);
            self.advance();
        }
        found
    }

    #[inline(always)]
    fn accept_keyword(&mut self, keyword: Keyword) -> bool {
        self.accept(TokenKind::Keyword(keyword))
    }

    #[inline(always)]
    fn expect(&mut self, kind: TokenKind) -> Result<()> {
        if self.accept(kind) { Ok(()) } else { self.missing_punctuation(kind) }
    }

    #[cold]
    fn expected(&self, wanted: &str) -> Diagnostic {
        self.preprocessor.expected(wanted, self.token, &self.shader.names)
    }

    #[inline]
    fn identifier(&mut self) -> Result<(Name, Span)> {
        let found = (Name(self.token.value), self.token.span);
        if self.accept(TokenKind::Identifier) { Ok(found) } else { Err(self.expected("a name")) }
    }

    /// From `start` to the last token taken.
    #[inline]
    fn since(&self, start: Span) -> Span {
        start.to(self.previous)
    }

    #[inline]
    fn dialect(&self) -> &Dialect {
        &self.preprocessor.dialect
    }

    #[inline]
    fn is_es(&self) -> bool {
        self.dialect().version.is_es()
    }

    /// Whether the version is at least ESSL `es`, or at least GLSL `gl`.
    #[inline]
    fn at_least(&self, es: u16, gl: u16) -> bool {
        self.dialect().version.at_least(es, gl)
    }

    #[inline]
    fn is_snippet(&self) -> bool {
        self.holes.is_some()
    }

    /// Whose symbols are being declared.
    #[inline]
    fn namespace(&self) -> Namespace {
        if self.is_snippet() { Namespace::Internal } else { Namespace::User }
    }

    /// Whether the source may use something. A snippet may use anything.
    #[inline]
    fn allows(&self, availability: &Availability) -> bool {
        self.dialect().allows(availability) || self.is_snippet()
    }

    #[inline]
    fn has(&self, feature: Feature) -> bool {
        self.allows(feature.availability())
    }

    #[inline]
    fn require(&mut self, feature: Feature, span: Span) -> Result<()> {
        self.require_available(feature.availability(), span, |_| feature.description().into())
    }

    /// Takes `feature` with a warning where the dialect lacks it, unless a specification binds.
    #[inline]
    fn tolerate(&mut self, feature: Feature, span: Span) -> Result<()> {
        if self.has(feature) { Ok(()) } else { self.preprocessor.tolerate(feature, span) }
    }

    /// Checks that the source may use what `describe` names.
    #[inline]
    fn require_available(
        &mut self,
        availability: &Availability,
        span: Span,
        describe: impl FnOnce(&Self) -> String,
    ) -> Result<()> {
        if self.allows(availability) && self.preprocessor.warned_extensions == Extensions::NONE {
            return Ok(());
        }
        let what = describe(self);
        if self.admit(availability, span, &what) {
            Ok(())
        } else {
            Err(self.preprocessor.unavailable(&what, availability, span))
        }
    }

    /// Whether something can be used, if need be by taking it as Vulkan's or by enabling a
    /// forgotten extension.
    #[cold]
    fn admit(&mut self, availability: &Availability, span: Span, what: &str) -> bool {
        let dialect = *self.dialect();
        if self.allows(availability) {
            let is_warned = |it: &&_| self.preprocessor.warned_extensions.contains(**it);
            if let Some(extension) = availability
                .extensions
                .iter()
                .find(is_warned)
                .filter(|_| !availability.is_core_in(dialect.version))
            {
                self.report(Diagnostic::warning(
                    span,
                    format!("{what} uses the extension `{extension}`"),
                ));
            }
            return true;
        }
        if self.preprocessor.takes_vulkan
            && (Dialect { api: Api::Vulkan, ..dialect }).allows(availability)
        {
            self.shader.dialect.api = Api::Vulkan;
            return true;
        }
        let is_forgivable =
            !self.preprocessor.is_strict() && availability.suits(dialect.stage, dialect.api);
        let Some(extension) =
            availability.extensions_for(dialect.version).next().filter(|_| is_forgivable)
        else {
            return false;
        };
        self.report(Diagnostic::warning(
            span,
            format!("{what} needs `#extension {extension} : enable`"),
        ));
        self.preprocessor.set_extension(extension, "enable");
        self.preprocessor.settle_dialect(self.shader);
        true
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        self.preprocessor.log.report(diagnostic);
    }

    /// Reports a fault after which the construct can still be taken as it is.
    #[inline]
    fn report_failure(&mut self, checked: Result<()>) {
        checked.unwrap_or_else(|error| self.report(error));
    }

    /// Reads something that may hold its own kind.
    #[inline(always)]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        let result = if self.depth > self.shader.limits.count(Limit::MaxNesting) {
            Err(self.too_deep(self.token.span))
        } else {
            read(self)
        };
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&mut self, span: Span) -> Diagnostic {
        let error =
            self.shader.limits.exceeded(Limit::MaxNesting, span, "the code nests too deeply");
        self.preprocessor.log.stop(error.clone());
        error
    }

    /// Makes a node of the children that wait above `mark`.
    #[inline]
    fn collect(&mut self, op: Op, ty: Type, span: Span, mark: usize) -> NodeId {
        let node = self.shader.add_node(op, ty, span, &self.buffers.stack[mark..]);
        self.buffers.stack.truncate(mark);
        node
    }

    /// An error that starts with a name in backquotes.
    #[cold]
    fn name_error(&self, name: Name, span: Span, predicate: &str) -> Diagnostic {
        Diagnostic::error(span, format!("`{}` {predicate}", &self.shader[name]))
    }

    fn quoted_type(&self, ty: Type) -> String {
        format!("`{}`", self.shader.type_name(ty))
    }
}

/// `Err` with `message` at `span` if `is_wrong`.
#[inline(always)]
fn forbid(is_wrong: bool, span: Span, message: &str) -> Result<()> {
    if is_wrong { Err(Diagnostic::error(span, message)) } else { Ok(()) }
}
