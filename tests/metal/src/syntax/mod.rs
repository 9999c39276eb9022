//! As much of a source's syntax as the checks and the rewriting need. clang reads the rest.
//!
//! Directives are skipped and macros are not expanded, so both arms of an `#if` are seen.

mod declarations;
mod tokens;
mod types;

pub use declarations::{Attribute, Function, Stage, Struct, Variable};
pub use tokens::{Token, Tokens};
pub use types::{Numeric, is_matrix, is_texture, is_vector};

use crate::{Complaint, Result};

/// A source, and what it declares outside functions.
pub struct Source<'a> {
    pub text: &'a str,
    pub tokens: Tokens<'a>,
    pub structs: Vec<Struct<'a>>,
    /// Those with a body, the member functions of structs among them.
    pub functions: Vec<Function<'a>>,
    pub globals: Vec<Variable<'a>>,
}

impl<'a> Source<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let tokens = Tokens::read(text)?;
        let all = 0..tokens.len();
        let mut source =
            Source { text, tokens, structs: vec![], functions: vec![], globals: vec![] };
        source.globals = source.read_scope(all);
        Ok(source)
    }

    pub fn find_struct(&self, name: &str) -> Option<&Struct<'a>> {
        self.structs.iter().find(|found| found.name == name)
    }

    /// A complaint about the token with this index.
    pub fn error<T>(&self, at: usize, message: impl AsRef<str>) -> Result<T> {
        let token = self.tokens.get(at).or(self.tokens.last());
        Err(complaint(self.text, token.map_or(1, |token| token.line), message.as_ref()))
    }
}

/// An error, with the line that it is about.
pub fn complaint(text: &str, line: usize, message: &str) -> Complaint {
    let quoted = text.lines().nth(line - 1).unwrap_or_default().trim();
    Complaint(format!("line {line}: error: {message}\n    {quoted}"))
}
