//! The pattern matcher: structural [`Shape`]s, [`Pattern`]s in GLSL, and the [`Rules`] that replace
//! them.
//!
//! A text is read once (`reader`, `expression`, `statement`, `helper`) into untyped terms, and
//! `flow` notes when each side of a rule evaluates its holes. For each match, `site` says what may
//! stand there, `ahead` saves the operands that need it, and `instance` builds the typed
//! replacement. `lint` and `possible_types` find the rules that can never match.
//!
//! The front end's parser cannot read a rule, because it types each node as it reads it, and a hole
//! has no type until it matches. So rules have a small grammar of their own. It gets its tokens,
//! numbers, operator precedence, choice of built-in overloads and constant folding from the front
//! end, which also parses the functions of a rule file.

mod ahead;
mod constraint;
mod expression;
mod flow;
mod helper;
mod index;
mod instance;
mod lint;
mod pattern;
mod possible_types;
mod reader;
mod rule;
mod rules;
mod shape;
mod site;
mod statement;
mod term;

pub use pattern::{Match, Pattern};
pub use rules::Rules;
pub use shape::Shape;

/// Applies rules to a shader: `rewrite!(shader, "abs($i: int) => $i * sign($i);")?`.
///
/// The text is that of a rule file, and is read once. More holes are filled from the arguments, as
/// in [`expression!`](crate::expression):
/// `rewrite!(shader, "gl_VertexID => gl_VertexID + $base;", base)`.
///
/// # Panics
/// If the text is not rules.
#[doc(hidden)]
#[macro_export]
macro_rules! rewrite {
    ($shader:expr, $text:expr $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        static RULES: ::std::sync::LazyLock<$crate::tree_util::Rules> =
            ::std::sync::LazyLock::new(|| {
                let parameters = [$(concat!("$", stringify!($name))),*];
                $crate::tree_util::Rules::with_parameters(module_path!(), $text, &parameters)
                    .unwrap_or_else(|report| panic!("{report}"))
            });
        let arguments = [$($crate::snippet!(@hole $name $(= $value)?)),*];
        RULES.apply_with($shader, &arguments)
    }};
}

/// A [`Pattern`] that is read once: `pattern!("pow($x, $k: const)").find(shader)`.
///
/// # Panics
/// If the text is not a pattern.
#[doc(hidden)]
#[macro_export]
macro_rules! pattern {
    ($text:expr $(,)?) => {{
        static PATTERN: ::std::sync::LazyLock<$crate::tree_util::Pattern> =
            ::std::sync::LazyLock::new(|| {
                $crate::tree_util::Pattern::parse($text).unwrap_or_else(|report| panic!("{report}"))
            });
        &*PATTERN
    }};
}
