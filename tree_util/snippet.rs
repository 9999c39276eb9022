//! Code from GLSL text with holes.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::{Hole, SnippetKind, parse_snippet};
use crate::tree::{FunctionId, Op, Shader, Subtree};

/// What [`expression!`](crate::expression) calls, for text or holes that are known only at run
/// time.
///
/// # Errors
/// If `text` is not one well-typed expression.
pub fn parse_expression<'a>(
    shader: &mut Shader,
    text: &str,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
) -> Result<Subtree> {
    Ok(parse_snippet(shader, SnippetKind::Expression, text, holes)?.remove(0))
}

/// What [`statements!`](crate::statements) calls.
///
/// # Errors
/// If `text` is not well-typed statements.
pub fn parse_statements<'a>(
    shader: &mut Shader,
    text: &str,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
) -> Result<Vec<Subtree>> {
    parse_snippet(shader, SnippetKind::Statements, text, holes)
}

/// What [`statement!`](crate::statement) calls.
///
/// # Errors
/// If `text` is not well-typed statements.
pub fn parse_statement<'a>(
    shader: &mut Shader,
    text: &str,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
) -> Result<Subtree> {
    let statements = parse_statements(shader, text, holes)?;
    into_one_statement(shader, statements)
}

fn into_one_statement(shader: &mut Shader, mut statements: Vec<Subtree>) -> Result<Subtree> {
    if statements.len() == 1 {
        Ok(statements.remove(0))
    } else {
        shader.build(Op::Block, statements)
    }
}

/// What [`function!`](crate::function) calls.
///
/// # Errors
/// If `text` is not well-typed functions and globals, with a function last.
pub fn parse_function<'a>(
    shader: &mut Shader,
    text: &str,
    holes: impl IntoIterator<Item = (&'a str, Hole)>,
) -> Result<FunctionId> {
    find_or_define_function(shader, text, holes.into_iter().collect())
}

fn find_or_define_function(
    shader: &mut Shader,
    text: &str,
    holes: Vec<(&str, Hole)>,
) -> Result<FunctionId> {
    let key = format!("{text}{holes:?}");
    // A pass may have removed the function since it was defined.
    if let Some(&function) = shader.helpers.get(&key)
        && shader.body(function).is_some()
    {
        return Ok(function);
    }
    let first_new = shader.children(Shader::ROOT).len();
    parse_snippet(shader, SnippetKind::Globals, text, holes)?;
    let last = shader.children(Shader::ROOT)[first_new..].last();
    let Some(Op::Function(function)) = last.map(|&node| shader.op(node)) else {
        let message = "the snippet must end with a function's definition";
        return Err(Diagnostic::error(Span::NONE, message));
    };
    shader.helpers.insert(key, function);
    Ok(function)
}

#[doc(hidden)]
#[macro_export]
macro_rules! snippet {
    (@hole $name:ident) => { $crate::tree_util::Hole::from($name) };
    (@hole $name:ident = $value:expr) => { $crate::tree_util::Hole::from($value) };
    ($parse:ident, $shader:expr, $text:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        // The holes come first, since they may borrow the shader too.
        let holes = [$((stringify!($name), $crate::snippet!(@hole $name $(= $value)?))),*];
        $crate::tree_util::$parse($shader, $text, holes)
    }};
}

/// An expression from GLSL: `expression!(shader, "clamp($x, 0.0, $top)", x, top = 1.0)?`.
///
/// Each `$name` is filled from the arguments, which are `name` or `name = value`, of any type that
/// converts to a [`Hole`]. The text is GLSL 4.60 with every built-in of every version. It sees
/// those and its holes, and none of the user's names. What it declares is internal, and without a
/// stated precision has the highest.
#[doc(hidden)]
#[macro_export]
macro_rules! expression {
    ($($arguments:tt)*) => { $crate::snippet!(parse_expression, $($arguments)*) };
}

/// One statement from GLSL, or a block if the text has several. See [`expression!`].
#[doc(hidden)]
#[macro_export]
macro_rules! statement {
    ($($arguments:tt)*) => { $crate::snippet!(parse_statement, $($arguments)*) };
}

/// A list of statements from GLSL. See [`expression!`].
#[doc(hidden)]
#[macro_export]
macro_rules! statements {
    ($($arguments:tt)*) => { $crate::snippet!(parse_statements, $($arguments)*) };
}

/// An internal function from GLSL:
/// `function!(shader, "$T twice($T x) { return x + x; }", T = (ty, precision))?`.
///
/// The same text and holes give the same function again. Functions and globals before the last are
/// added with it. Call it from a snippet as `$f(...)`. See [`expression!`].
#[doc(hidden)]
#[macro_export]
macro_rules! function {
    ($($arguments:tt)*) => { $crate::snippet!(parse_function, $($arguments)*) };
}
