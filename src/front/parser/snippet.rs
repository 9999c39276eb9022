//! GLSL with holes, parsed into an existing shader. It sees built-ins and its holes, and nothing of
//! the user's.

use super::{Buffers, Parser};
use crate::diagnostic::{Result, Severity, Span};
use crate::dialect::{Dialect, Version};
use crate::front::Options;
use crate::front::preprocessor::Preprocessor;
use crate::front::token::TokenKind;
use crate::tree::{
    FunctionId, Name, NodeId, Precision, Shader, Subtree, Type, Value, VariableId, deep_copy,
    deep_copy_all, has_side_effects,
};

/// What a `$name` in a snippet stands for. Most things convert to one.
#[derive(Debug)]
pub enum Hole {
    /// An expression or a statement. It may be named more than once only if it has no side effects.
    Subtree(Subtree),
    /// Statements, as `$body;`.
    Statements(Vec<Subtree>),
    /// A variable.
    Variable(VariableId),
    /// A function, as `$f(x)`.
    Function(FunctionId),
    /// A type, and the precision of what is declared with it.
    Type(Type, Precision),
    /// A scalar literal.
    Literal(Type, Value),
}

macro_rules! conversions {
    ($($from:ty: $value:pat => $hole:expr;)*) => {$(
        impl From<$from> for Hole {
            fn from($value: $from) -> Self {
                $hole
            }
        }
    )*};
}

conversions! {
    Subtree: subtree => Hole::Subtree(subtree);
    Vec<Subtree>: statements => Hole::Statements(statements);
    VariableId: variable => Hole::Variable(variable);
    FunctionId: function => Hole::Function(function);
    Type: ty => Hole::Type(ty, Precision::None);
    (Type, Precision): (ty, precision) => Hole::Type(ty, precision);
    bool: value => Hole::Literal(Type::BOOL, Value::Bool(value));
    i32: value => Hole::Literal(Type::INT, Value::Int(value.into()));
    u32: value => Hole::Literal(Type::UINT, Value::Uint(value.into()));
    f32: value => Hole::Literal(Type::FLOAT, Value::Float(value.into()));
}

pub(super) struct Filling {
    name: Name,
    hole: Hole,
    is_used: bool,
}

/// What a snippet is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Expression,
    Statements,
    /// Functions and globals, which are added to the root.
    Globals,
}

/// Parses `text` into `shader`. Returns the expression or the statements.
pub(crate) fn parse_snippet<'a>(
    shader: &mut Shader,
    form: Form,
    text: &str,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
) -> Result<Vec<Subtree>> {
    read(shader, form, text, holes, &[]).map_err(|error| {
        error.moved_to(Span::NONE).with_note(format!(
            "in the snippet `{}`",
            text.trim().lines().next().unwrap_or_default()
        ))
    })
}

/// Adds to `shader` the one function that `text` defines, which may call `others` by their names.
/// An error has its place in a file where `text` starts at the offset `start`.
pub(crate) fn parse_function_among<'a>(
    shader: &mut Shader,
    text: &str,
    start: u32,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
    others: &[FunctionId],
) -> Result<FunctionId> {
    let function = FunctionId(shader.function_ids().len() as u32);
    read(shader, Form::Globals, text, holes, others)
        .map(|_| function)
        .map_err(|error| error.moved_to(error.span().rebased(start)))
}

/// The first error has its place in `text`.
fn read<'a>(
    shader: &mut Shader,
    form: Form,
    text: &str,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
    functions: &[FunctionId],
) -> Result<Vec<Subtree>> {
    let holes = holes
        .into_iter()
        .map(|(name, hole)| Filling { name: shader.names.intern(name), hole, is_used: false })
        .collect();
    let options = Options::default();
    let since = shader.extent();
    let dialect = Dialect::new(shader.stage(), Version::gl(460));
    let preprocessor = Preprocessor::bare(&options, dialect, text.into(), Default::default());
    let mut parser = Parser::new(shader, preprocessor, Buffers::default());
    parser.holes = Some(holes);
    functions.iter().for_each(|&function| parser.reveal_function(function));
    parser.advance();
    match form {
        Form::Expression => {
            let read =
                parser.full_expression().map(|expression| parser.buffers.stack.push(expression));
            parser.report_failure(read);
        }
        Form::Statements => parser.scoped(|this| {
            while !this.at(TokenKind::End) && !this.at(TokenKind::CloseBrace) {
                this.statement();
            }
        }),
        Form::Globals => parser.globals(),
    }
    if !parser.at(TokenKind::End) {
        parser.report(parser.expected("the end of the snippet"));
    }
    let nodes = parser.buffers.stack;
    let diagnostics = parser.preprocessor.log.diagnostics;
    // The snippet's offsets mean nothing in the shader's sources.
    shader.forget_spans(since);
    match diagnostics.into_iter().find(|diagnostic| diagnostic.severity() == Severity::Error) {
        Some(error) => Err(error),
        None => Ok(nodes.into_iter().map(Subtree).collect()),
    }
}

impl Parser<'_> {
    fn filling(&mut self) -> Option<&mut Filling> {
        let name = self.token.name();
        self.holes.as_mut()?.iter_mut().find(|filling| filling.name == name)
    }

    pub(super) fn at_type_hole(&mut self) -> bool {
        matches!(self.filling(), Some(Filling { hole: Hole::Type(..), .. }))
    }

    pub(super) fn hole_type(&mut self) -> Result<(Type, Precision)> {
        let Some(&mut Filling { hole: Hole::Type(ty, precision), .. }) = self.filling() else {
            return Err(self.expected("a type"));
        };
        self.advance();
        Ok((ty, precision))
    }

    /// Pushes what the hole holds, if that is statements.
    pub(super) fn hole_statements(&mut self) -> bool {
        let name = self.token.name();
        let Some(filling) = self.holes.iter_mut().flatten().find(|filling| filling.name == name)
        else {
            return false;
        };
        let mut nodes: Vec<NodeId> = match &filling.hole {
            Hole::Statements(all) => all.iter().map(Subtree::id).collect(),
            Hole::Subtree(one) if !self.shader.op(one.id()).is_expression() => vec![one.id()],
            _ => return false,
        };
        if std::mem::replace(&mut filling.is_used, true) {
            nodes = deep_copy_all(self.shader, &nodes).iter().map(Subtree::id).collect();
        }
        self.buffers.stack.extend(nodes);
        self.advance();
        self.accept(TokenKind::Semicolon);
        true
    }

    pub(super) fn hole_expression(&mut self) -> Result<NodeId> {
        let name = self.token.name();
        let span = self.token.span;
        let Some(filling) = self.holes.iter_mut().flatten().find(|filling| filling.name == name)
        else {
            return Err(self.name_error(name, span, "is not one of the holes"));
        };
        let was_used = std::mem::replace(&mut filling.is_used, true);
        let node = match filling.hole {
            Hole::Subtree(Subtree(node)) if !was_used => node,
            Hole::Subtree(Subtree(node)) if has_side_effects(self.shader, node) => {
                return Err(self
                    .name_error(name, span, "has side effects, and is named twice")
                    .with_note("put it in a temporary first"));
            }
            Hole::Subtree(Subtree(node)) => deep_copy(self.shader, node).id(),
            Hole::Variable(variable) => self.use_variable(variable, span),
            Hole::Literal(ty, value) => self.constant(ty, value, span),
            Hole::Type(..) => return self.type_call(),
            Hole::Function(function) => {
                self.advance();
                return self.direct_call(function, span);
            }
            Hole::Statements(_) => {
                return Err(self.name_error(name, span, "holds statements, not an expression"));
            }
        };
        self.advance();
        Ok(node)
    }
}
