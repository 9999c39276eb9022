//! Entering and leaving files.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{LexedText, Preprocessor};
use crate::diagnostic::{
    BYTE_ORDER_MARK, Diagnostic, Result, SourceFile, Span, codes, reject_utf_16,
};
use crate::dialect::{Feature, Limit};
use crate::front::lexer::Lexer;
use crate::front::log::error;
use crate::front::splice::{Continuation, join_lines, trail_bytes};
use crate::tree::Shader;

/// Finds the text of an `#include`.
pub trait Includer: Send + Sync {
    /// The file that `#include "name"`, or without `is_quoted` `#include <name>`, means in the file
    /// called `from`.
    ///
    /// # Errors
    /// Why there is none, in words for the user.
    fn include(&self, name: &str, is_quoted: bool, from: &str) -> Result<Included, String>;
}

/// A file that an [`Includer`] has found.
#[derive(Clone, Debug)]
pub struct Included {
    /// What diagnostics call it. `#pragma once` goes by this, so one file should always get one
    /// name.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// A file that waits for an include to end.
#[derive(Debug)]
struct OuterFile {
    lexer: Lexer,
    /// How many `#if`s were open at the `#include`.
    conditions: usize,
}

#[derive(Debug, Default)]
pub(super) struct Includes {
    outer: Vec<OuterFile>,
    /// The files that have had `#pragma once`.
    once: HashSet<Arc<str>>,
    seen: HashSet<Arc<str>>,
    /// The bytes of the files that had been seen before.
    repeated: usize,
}

impl Includes {
    /// Leaves out the files that `other` would leave out.
    #[cold]
    pub fn adopt_once(&mut self, other: Self) {
        self.once.extend(other.once);
    }

    /// How many of the open `#if`s belong to other files.
    pub fn outer_conditions(&self) -> usize {
        self.outer.last().map_or(0, |file| file.conditions)
    }
}

/// The `"name"` or `<name>` of an `#include`.
struct HeaderName {
    name: String,
    is_quoted: bool,
    span: Span,
}

fn file_of<'a>(lexer: &Lexer, shader: &'a Shader) -> &'a SourceFile {
    let files = shader.sources.files();
    &files[files.partition_point(|file| file.start < lexer.base)]
}

impl Preprocessor<'_, '_> {
    fn current_file(&self) -> &SourceFile {
        file_of(&self.stream.lexer, self.shader)
    }

    /// Adds a file to the shader's sources. `at` is the `#include` that asks for it.
    pub(super) fn add_file(&mut self, name: &str, text: &str, at: Span) -> Result<SourceFile> {
        // Each file counts for more than its text, so that empty ones cannot multiply without end.
        const FILE_COST: usize = 1024;
        let sources = &self.shader.sources;
        let size = sources.end() as usize + text.len() + FILE_COST * sources.files().len();
        self.check_limit(size, Limit::MaxSourceBytes, at, "the source is too large")?;
        let file = self.shader.sources.add(name.into(), text.into(), at).clone();
        reject_utf_16(text, file.start)?;
        if self.context.dialect.is_webgl() && text.starts_with(BYTE_ORDER_MARK) {
            return Err(error(byte_of(&file, 0), "WebGL does not allow a byte order mark"));
        }
        Ok(file)
    }

    /// A lexer for `file` with its lines joined by `rule`, and the first joint.
    pub(super) fn joined_lexer(
        &mut self,
        file: &SourceFile,
        rule: Option<Continuation>,
    ) -> (Lexer, Option<Span>) {
        let mut text = Arc::clone(&file.text);
        let mut joint = None;
        if let Some(rule) = rule
            && let Some((joined, at)) = join_lines(&text, rule, self.context.is_strict())
        {
            text = joined.into();
            joint = Some(byte_of(file, at));
        }
        let lexed = LexedText { base: file.start, text: Arc::clone(&text) };
        match self.stream.texts.binary_search_by_key(&file.start, |it| it.base) {
            Ok(index) => self.stream.texts[index] = lexed,
            Err(index) => self.stream.texts.insert(index, lexed),
        }
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
        (Lexer::new(text, file.start, start), joint)
    }

    /// A lexer for `file` under the dialect's rule for line continuation.
    fn open(&mut self, file: &SourceFile) -> Result<Lexer> {
        let dialect = self.context.dialect;
        let is_strict = self.context.is_strict();
        // Browsers join lines in ESSL 1.00 too.
        if dialect.has(Feature::LineContinuation) || dialect.is_webgl() {
            let (lexer, joint) = self.joined_lexer(file, Some(Continuation::Everywhere));
            if is_strict && joint.is_some() {
                self.warn_of_trail_byte(file);
            }
            return Ok(lexer);
        }
        let rule = if is_strict { None } else { Some(Continuation::OutsideComments) };
        let (lexer, joint) = self.joined_lexer(file, rule);
        if let Some(span) = joint {
            self.context.tolerate(Feature::LineContinuation, span)?;
        }
        Ok(lexer)
    }

    fn warn_of_trail_byte(&mut self, file: &SourceFile) {
        let Some(at) = trail_bytes(&file.text).next() else { return };
        let message = "this byte is a backslash, and joins the next line to this one";
        let warning = Diagnostic::warning(byte_of(file, at), message);
        self.context.log.report(warning.with_note("if the file is in Shift-JIS, save it as UTF-8"));
    }

    /// Reads the rest of the file by the rule for line continuation that holds now.
    pub(super) fn reopen(&mut self) -> Result<()> {
        let Lexer { base, position, in_directive, .. } = self.stream.lexer;
        if self.stream.texts.binary_search_by_key(&base, |it| it.base).is_err() {
            return Ok(());
        }
        let mut lexer = self.open(&self.current_file().clone())?;
        // Joining moves nothing across white space, where a directive ends.
        lexer.position = position.min(lexer.text.len());
        lexer.in_directive = in_directive;
        self.stream.lexer = lexer;
        Ok(())
    }

    /// Obeys an `#include`.
    pub(super) fn include(&mut self, directive: Span) {
        let included = match self.open_included(directive) {
            Ok(included) => included,
            // Without the file, most of what follows would be wrong too.
            Err(error) => return self.context.log.stop(error),
        };
        self.stream.lexer.in_directive = false;
        if let Some(included) = included {
            self.enter_file(included);
        }
    }

    /// Reads the options' preamble next, as if it were included here.
    pub(super) fn open_preamble(&mut self) -> Result<()> {
        let file = self.add_file("<preamble>", &self.context.options.preamble, Span::NONE)?;
        let lexer = self.open(&file)?;
        self.enter_file(lexer);
        Ok(())
    }

    #[cold]
    fn enter_file(&mut self, inner: Lexer) {
        let stream = &mut *self.stream;
        let lexer = std::mem::replace(&mut stream.lexer, inner);
        stream.includes.outer.push(OuterFile { lexer, conditions: stream.conditions.len() });
    }

    /// What an `#include` in the current file means.
    #[cold]
    fn find_included(&self, name: &str, is_quoted: bool) -> Result<Included, String> {
        let options = self.context.options;
        let includer = options.includer.as_ref().ok_or("no includer is set")?;
        let found = includer.include(name, is_quoted, &self.current_file().name);
        if found.is_ok() || !options.like_glslang {
            return found;
        }
        // glslang also looks beside each file that has led here.
        let beside = |outer: &OuterFile| {
            includer.include(name, is_quoted, &file_of(&outer.lexer, self.shader).name).ok()
        };
        self.stream.includes.outer.iter().rev().find_map(beside).map_or(found, Ok)
    }

    /// The lexer of the file that an `#include` names, unless `#pragma once` leaves that out.
    fn open_included(&mut self, directive: Span) -> Result<Option<Lexer>> {
        self.check_glslc_feature(Feature::Include, directive)?;
        let HeaderName { name, is_quoted, span } = self.header_name(directive)?;
        let found = self.find_included(&name, is_quoted);
        let included =
            found.map_err(|why| error(span, &format!("cannot include `{name}`: {why}")))?;
        if self.stream.includes.once.contains(included.name.as_str()) {
            return Ok(None);
        }
        // A file may come again inside itself, since its include guard then ends the cycle.
        if self.times_open(&included.name) >= 2 {
            let error = Diagnostic::error(span, format!("`{name}` includes itself in a cycle"));
            return Err(error.with_note("add `#pragma once` to it"));
        }
        let depth = self.stream.includes.outer.len() + 1;
        self.check_limit(depth, Limit::MaxIncludeDepth, span, "includes nest too deeply")?;
        let file = self.add_file(&included.name, &included.text, span)?;
        if !self.stream.includes.seen.insert(Arc::clone(&file.name)) {
            self.count_repeated_file(&file, span)?;
        }
        self.open(&file).map(Some)
    }

    fn times_open(&self, name: &str) -> usize {
        let is_it = |lexer: &Lexer| &*file_of(lexer, self.shader).name == name;
        let outer = self.stream.includes.outer.iter().filter(|file| is_it(&file.lexer));
        outer.count() + usize::from(is_it(&self.stream.lexer))
    }

    /// Keeps the tree in proportion to the text of the distinct files.
    fn count_repeated_file(&mut self, file: &SourceFile, span: Span) -> Result<()> {
        self.stream.includes.repeated += file.text.len();
        let distinct = self.shader.sources.end() as usize - self.stream.includes.repeated;
        let generated = self.shader.node_count().saturating_sub(distinct);
        let message = "including files again and again makes too much code";
        self.check_limit(generated, Limit::MaxGeneratedNodes, span, message)
    }

    fn header_name(&mut self, directive: Span) -> Result<HeaderName> {
        let lexer = &mut self.stream.lexer;
        let rest = lexer.text[lexer.position..].trim_start_matches([' ', '\t']);
        let Some((name, is_quoted)) = delimited_name(rest) else {
            return Err(error(directive, "expected `\"file\"` or `<file>` after `#include`"));
        };
        let name = name.to_owned();
        lexer.position = lexer.text.len() - rest.len();
        let start = lexer.offset();
        lexer.position += name.len() + 2;
        let span = Span { start, end: lexer.offset() };
        self.end_of_directive()?;
        Ok(HeaderName { name, is_quoted, span })
    }

    pub(super) fn include_once(&mut self) {
        let name = Arc::clone(&self.current_file().name);
        self.stream.includes.once.insert(name);
    }

    /// Goes back to the including file. `false` at the end of the main one.
    pub(super) fn leave_file(&mut self) -> bool {
        let stream = &mut *self.stream;
        if let Some(open) = stream.conditions.get(stream.includes.outer_conditions()) {
            self.context.log.stop(
                error(open.span, "this conditional has no `#endif`").with_code(codes::PREPROCESSOR),
            );
        }
        let Some(outer) = stream.includes.outer.pop() else { return false };
        stream.lexer = outer.lexer;
        stream.is_reading_options &=
            stream.prelude.is_being_read || !stream.includes.outer.is_empty();
        true
    }
}

fn byte_of(file: &SourceFile, position: usize) -> Span {
    let start = file.start + position as u32;
    Span { start, end: start + 1 }
}

/// The name in the `"name"` or `<name>` that `text` starts with, and whether it is the former.
fn delimited_name(text: &str) -> Option<(&str, bool)> {
    let is_quoted = text.starts_with('"');
    let closing = if is_quoted { '"' } else { '>' };
    let inside = text.strip_prefix(['"', '<'])?;
    let (name, rest) = inside.split_at(inside.find([closing, '\n', '\r'])?);
    rest.starts_with(closing).then_some((name, is_quoted))
}
