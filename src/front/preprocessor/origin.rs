//! Where each token of a preprocessed shader is written. Only rewriting the source asks.
//!
//! While origins are recorded, the span of a token that has been through a macro is the number of
//! its path.

use std::ops::Range;

use super::Preprocessor;
use super::transcript::version_directive;
use crate::diagnostic::Span;
use crate::front::token::{Flags, Token, TokenKind};

/// A path is cut after so many steps, so that memory grows in step with the tokens.
const LONGEST_PATH: usize = 32;

/// A piece of text that stands for some tokens: a token, the use of a macro, or a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StepKind {
    /// Outside any `#define`.
    InFile,
    /// In the body of a macro.
    InBody,
    /// A parameter in the body of a macro. The next step is in its argument.
    Parameter,
}

/// A token that the parser would get.
#[derive(Debug)]
pub(crate) struct ExpandedToken {
    pub kind: TokenKind,
    /// Where it is in [`Expansion::text`].
    pub range: Range<usize>,
    /// From the text of a file down to its own text. For the `a` of `SQUARE(a)`, that is the use of
    /// the macro, the parameter in its body, and the `a`.
    pub path: Vec<Step>,
}

/// A shader without its macros, conditionals and includes.
#[derive(Debug)]
pub(crate) struct Expansion {
    pub text: String,
    pub tokens: Vec<ExpandedToken>,
}

#[derive(Debug, Default)]
pub(super) struct Origins {
    paths: Vec<Vec<Step>>,
}

impl Origins {
    fn add(&mut self, mut path: Vec<Step>) -> Span {
        path.truncate(LONGEST_PATH);
        self.paths.push(path);
        Span { start: self.paths.len() as u32, end: 0 }
    }

    fn path(&self, span: Span) -> Vec<Step> {
        match span {
            Span { start: number @ 1.., end: 0 } => self.paths[number as usize - 1].clone(),
            _ => vec![Step { span, kind: StepKind::InFile }],
        }
    }

    /// What the span of a token would be if origins were not recorded.
    pub fn plain_span(&self, span: Span) -> Span {
        let in_file = self.path(span).into_iter().rfind(|step| step.kind == StepKind::InFile);
        in_file.map_or(span, |step| step.span)
    }

    /// The use of a macro, from its `name` to the `close` of its arguments.
    #[cold]
    pub fn call(&mut self, name: Span, close: Span) -> Span {
        let (mut path, close) = (self.path(name), self.path(close));
        let shared = path.iter().zip(&close).take_while(|(one, other)| one == other).count();
        if shared < path.len().min(close.len()) {
            path.truncate(shared + 1);
            path[shared].span = path[shared].span.to(close[shared].span);
            if path[shared].kind == StepKind::Parameter {
                path[shared].kind = StepKind::InBody;
            }
        }
        self.add(path)
    }

    /// Notes that `tokens` stand for the token `written` of a macro's body, in the use `call`.
    #[cold]
    pub fn substitute(&mut self, tokens: &mut [Token], written: Token, call: Span) {
        let call = self.path(call);
        let is_parameter = written.kind == TokenKind::Parameter;
        let kind = if is_parameter { StepKind::Parameter } else { StepKind::InBody };
        for token in tokens {
            let mut path = call.clone();
            path.push(Step { span: written.span, kind });
            if is_parameter {
                path.extend(self.path(token.span).iter().skip(call.len() - 1));
            }
            token.span = self.add(path);
            token.flags.insert(Flags::FROM_MACRO);
        }
    }
}

impl Preprocessor<'_, '_> {
    /// Those of the tokens in a directive are of no use.
    #[inline]
    pub(super) fn records_origins(&self) -> bool {
        self.stream.origins.is_some() && !self.stream.lexer.in_directive
    }

    /// All tokens with their origins, among the directives that a compiler still needs.
    pub fn expand_all(&mut self) -> Expansion {
        self.skip_prelude();
        self.stream.origins = Some(Origins::default());
        let mut text = version_directive(self.context.dialect.version) + "\n";
        let mut tokens = Vec::new();
        loop {
            let (directives, token) = self.next_with_directives();
            for directive in directives {
                text += &format!("\n{}\n", self.directive_text(directive));
            }
            if token.kind == TokenKind::End {
                return Expansion { text, tokens };
            }
            self.stream.has_code = true;
            let start = text.len();
            text += &self.spelling(token);
            let path = self.stream.origins.as_ref().map(|it| it.path(token.span));
            let range = start..text.len();
            tokens.push(ExpandedToken { kind: token.kind, range, path: path.unwrap_or_default() });
            text.push(' ');
        }
    }

    /// Forgets all macros, for a text that has been expanded already.
    pub fn forget_macros(&mut self) {
        self.stream.macros.clear();
    }
}
