//! Reading the prelude, between a shader's `#version` and the rest of its text.

use std::mem::replace;
use std::ops::Range;

use super::Preprocessor;
use super::include::Includes;
use crate::diagnostic::{Result, Span};
use crate::front::Prelude;
use crate::front::lexer::Lexer;
use crate::front::splice::Continuation;

#[derive(Debug, Default)]
pub(super) struct PreludeState {
    /// Its lexer before it is read, and the shader's meanwhile.
    waiting: Option<(Lexer, Includes)>,
    pub is_being_read: bool,
    /// Where its macros are among all definitions.
    pub macros: Range<usize>,
}

impl Preprocessor<'_, '_> {
    /// Adds `prelude` to the sources, and takes its version unless the shader `has_version`.
    pub(super) fn add_prelude(&mut self, prelude: &Prelude, has_version: bool) -> Result<()> {
        let file = self.add_file(&prelude.name, &prelude.text, Span::NONE)?;
        let (lexer, _) = self.joined_lexer(&file, Some(Continuation::Everywhere));
        let shaders_lexer = replace(&mut self.stream.lexer, lexer);
        let shaders_version = self.context.dialect.version;
        self.version_directive()?;
        if has_version {
            self.context.dialect.version = shaders_version;
        }
        self.stream.lexer.in_directive = false;
        let lexer = replace(&mut self.stream.lexer, shaders_lexer);
        self.stream.prelude.waiting = Some((lexer, Includes::default()));
        Ok(())
    }

    /// Gives the tokens of the prelude next, and then the end. `false` if there is no prelude.
    pub fn enter_prelude(&mut self) -> bool {
        let Some((lexer, includes)) = self.stream.prelude.waiting.take() else { return false };
        let stream = &mut *self.stream;
        let shaders = (replace(&mut stream.lexer, lexer), replace(&mut stream.includes, includes));
        stream.prelude.waiting = Some(shaders);
        stream.prelude.is_being_read = true;
        stream.prelude.macros.start = stream.macros.definitions.len();
        true
    }

    /// Goes on with the shader.
    pub fn leave_prelude(&mut self) {
        let stream = &mut *self.stream;
        let Some((lexer, includes)) = stream.prelude.waiting.take() else { return };
        stream.lexer = lexer;
        let preludes = replace(&mut stream.includes, includes);
        stream.includes.adopt_once(preludes);
        stream.prelude.is_being_read = false;
        stream.prelude.macros.end = stream.macros.definitions.len();
        stream.pending.clear();
    }

    /// Reads the prelude only for its macros.
    pub(super) fn skip_prelude(&mut self) {
        if self.enter_prelude() {
            while !self.next().is_last() {}
            self.leave_prelude();
        }
    }
}
