//! GLSL with holes, parsed into an existing shader. It sees built-ins and its holes, and the user's
//! names only if it is injected.

use super::Options;
use super::check::Checker;
use super::context::Context;
use super::parser::Parser;
use super::preprocessor::TokenStream;
use crate::diagnostic::{Result, Severity, Span};
use crate::dialect::{Dialect, Version};
use crate::tree::{FunctionId, Name, NodeId, Precision, Shader, Subtree, Type, Value, VariableId};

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

/// A hole of the snippet that is being read.
pub(super) struct NamedHole {
    pub name: Name,
    pub hole: Hole,
    /// The first use moves the code in the hole, and later uses copy it.
    pub is_used: bool,
}

/// What a snippet is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SnippetKind {
    Expression,
    Statements,
    /// Functions and globals, which are added to the root.
    Globals,
}

/// Parses `text` into `shader`. Returns the expression or the statements.
pub(crate) fn parse_snippet<'a>(
    shader: &mut Shader,
    kind: SnippetKind,
    text: &str,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
) -> Result<Vec<Subtree>> {
    // Each number of holes is another type, so only this line is compiled for each.
    parse_quoting_errors(shader, kind, text, &mut holes.into_iter())
}

type Holes<'a, 'b> = &'a mut dyn Iterator<Item = (&'b str, Hole)>;

fn parse_quoting_errors(
    shader: &mut Shader,
    kind: SnippetKind,
    text: &str,
    holes: Holes<'_, '_>,
) -> Result<Vec<Subtree>> {
    parse(shader, kind, text, holes, Visible::Functions(&[])).map_err(|error| {
        let first_line = text.trim().lines().next().unwrap_or_default();
        error.moved_to(Span::NONE).with_note(format!("in the snippet `{first_line}`"))
    })
}

/// Adds to `shader` the one function that `text` defines, which may call `others` by their names.
/// An error points into a file where `text` starts at the offset `start`.
pub(crate) fn parse_function_among(
    shader: &mut Shader,
    text: &str,
    start: u32,
    holes: Holes<'_, '_>,
    others: &[FunctionId],
) -> Result<FunctionId> {
    let function = FunctionId(shader.function_ids().len() as u32);
    match parse(shader, SnippetKind::Globals, text, holes, Visible::Functions(others)) {
        Ok(_) => Ok(function),
        Err(error) => Err(error.moved_to(error.span().rebased(start))),
    }
}

/// Parses `text` with the user's names that are in scope at `place`. An error points into `text`,
/// which then joins the shader's sources.
pub(crate) fn parse_injected(
    shader: &mut Shader,
    kind: SnippetKind,
    text: &str,
    place: NodeId,
) -> Result<Vec<Subtree>> {
    parse(shader, kind, text, &mut std::iter::empty(), Visible::NamesAt(place)).map_err(|error| {
        let start = shader.sources.add("<injected>".into(), text.into(), Span::NONE).start;
        error.moved_to(error.span().rebased(start))
    })
}

/// What a snippet sees of its shader, besides its holes.
#[derive(Clone, Copy)]
enum Visible<'a> {
    Functions(&'a [FunctionId]),
    NamesAt(NodeId),
}

/// Fails with the first error, which points into `text`.
fn parse(
    shader: &mut Shader,
    kind: SnippetKind,
    text: &str,
    holes: Holes<'_, '_>,
    visible: Visible<'_>,
) -> Result<Vec<Subtree>> {
    let mut named_holes = Vec::with_capacity(holes.size_hint().0);
    for (name, hole) in holes {
        named_holes.push(NamedHole { name: shader.names.intern(name), hole, is_used: false });
    }
    let extent = shader.extent();
    let options = Options::default();
    let dialect = Dialect::new(shader.stage(), Version::gl(460));
    let context = Context::new(&options, dialect, Default::default());
    let mut checker = Checker::for_snippet(shader, context);
    match visible {
        Visible::Functions(functions) => checker.see_functions(functions.iter().copied()),
        Visible::NamesAt(place) => checker.see_names_at(place),
    }
    let mut parser = Parser::new(checker, TokenStream::bare(text.into()));
    parser.snippet(kind, named_holes);

    let nodes = parser.checker.take_stack();
    let (Context { log, .. }, _) = parser.checker.into_parts();
    // The snippet's offsets mean nothing in the shader's sources.
    shader.forget_spans(extent);
    for diagnostic in log.diagnostics {
        if diagnostic.severity() == Severity::Error {
            return Err(diagnostic);
        }
    }
    Ok(nodes.into_iter().map(Subtree).collect())
}
