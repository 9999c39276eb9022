//! Entering and leaving files.

use std::sync::Arc;

use hashbrown::HashSet;

use super::Preprocessor;
use crate::diagnostic::{BYTE_ORDER_MARK, Diagnostic, Result, SourceFile, Span, refuse_utf_16};
use crate::dialect::{Feature, Limit};
use crate::front::lexer::Lexer;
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

#[derive(Default)]
pub(super) struct Includes {
    /// The files that wait for an include to end, each with the number of `#if`s that were open.
    outer: Vec<(Lexer, usize)>,
    once: HashSet<Arc<str>>,
    seen: HashSet<Arc<str>>,
    /// The bytes of the files that had been seen before.
    repeated: usize,
}

impl Includes {
    /// How many of the open `#if`s belong to other files.
    pub fn outer_conditions(&self) -> usize {
        self.outer.last().map_or(0, |&(_, conditions)| conditions)
    }
}

fn file_of<'a>(lexer: &Lexer, shader: &'a Shader) -> &'a SourceFile {
    let files = shader.sources.files();
    &files[files.partition_point(|file| file.start < lexer.base)]
}

impl Preprocessor<'_> {
    pub(super) fn current_file<'a>(&self, shader: &'a Shader) -> &'a SourceFile {
        file_of(&self.lexer, shader)
    }

    pub(super) fn add_file(
        &mut self,
        name: &str,
        text: &str,
        at: Span,
        shader: &mut Shader,
    ) -> Result<SourceFile> {
        // Each file is charged for more than its text, so that empty ones cannot multiply without
        // end.
        const FILE_COST: usize = 1024;
        let size =
            shader.sources.end() as usize + text.len() + FILE_COST * shader.sources.files().len();
        self.options.limits.check(size, Limit::MaxSourceBytes, at, "the source is too large")?;
        let file = shader.sources.add(name.into(), text.into(), at).clone();
        refuse_utf_16(text, file.start)?;
        if self.dialect.is_webgl() && text.starts_with(BYTE_ORDER_MARK) {
            let first = Span { start: file.start, end: file.start + 1 };
            return Err(Diagnostic::error(first, "WebGL does not allow a byte order mark"));
        }
        Ok(file)
    }

    /// A lexer for `file` with its lines joined, and the first joint.
    pub(super) fn joined_lexer(
        &mut self,
        file: &SourceFile,
        rule: Option<Continuation>,
    ) -> (Lexer, Option<Span>) {
        let (text, joint) =
            match rule.and_then(|rule| join_lines(&file.text, rule, self.is_strict())) {
                Some((text, at)) => (text.into(), Some(file.start + at as u32)),
                None => (Arc::clone(&file.text), None),
            };
        self.buffers.texts.pop_if(|(base, _)| *base == file.start);
        self.buffers.texts.push((file.start, Arc::clone(&text)));
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
        (Lexer::new(text, file.start, start), joint.map(|start| Span { start, end: start + 1 }))
    }

    /// A lexer for `file` under the dialect's rule for line continuation.
    pub(super) fn open(&mut self, file: &SourceFile) -> Result<Lexer> {
        // Browsers join lines in ESSL 1.00 too.
        if self.dialect.has(Feature::LineContinuation) || self.dialect.is_webgl() {
            let (lexer, joint) = self.joined_lexer(file, Some(Continuation::Everywhere));
            if let Some(at) =
                joint.filter(|_| self.is_strict()).and_then(|_| trail_bytes(&file.text).next())
            {
                let span = Span::of(at..at + 1).rebased(file.start);
                let warning = Diagnostic::warning(
                    span,
                    "this byte is a backslash, and joins the next line to this one",
                );
                self.log.report(warning.with_note("if the file is in Shift-JIS, save it as UTF-8"));
            }
            return Ok(lexer);
        }
        let (lexer, joint) =
            self.joined_lexer(file, (!self.is_strict()).then_some(Continuation::OutsideComments));
        joint.map_or(Ok(()), |span| self.tolerate(Feature::LineContinuation, span))?;
        Ok(lexer)
    }

    /// Reads the rest of the file by the rule for line continuation that holds now.
    pub(super) fn reopen(&mut self, shader: &Shader) -> Result<()> {
        let position = self.lexer.position;
        let in_directive = self.lexer.in_directive;
        if self.buffers.texts.last().is_some_and(|(base, _)| *base == self.lexer.base) {
            self.lexer = self.open(self.current_file(shader))?;
            // Joining moves nothing across white space, where a directive ends.
            (self.lexer.position, self.lexer.in_directive) =
                (position.min(self.lexer.text.len()), in_directive);
        }
        Ok(())
    }

    /// Reads an `#include`, and returns the lexer of its file unless `#pragma once` leaves that
    /// out.
    pub(super) fn include(
        &mut self,
        directive: Span,
        shader: &mut Shader,
    ) -> Result<Option<Lexer>> {
        // As in glslc, Vulkan's GLSL needs no extension for it.
        if self.is_strict() && self.dialect.api == crate::dialect::Api::OpenGl {
            self.lacks(Feature::Include, directive).map_or(Ok(()), Err)?;
        }
        let (name, is_quoted, span) = self.include_name(directive, shader)?;
        let includer = self.options.includer.as_ref();
        let included = includer
            .map_or(Err("no includer is set".into()), |it| {
                it.include(&name, is_quoted, &self.current_file(shader).name)
            })
            .map_err(|why| Diagnostic::error(span, format!("cannot include `{name}`: {why}")))?;
        if self.includes.once.contains(included.name.as_str()) {
            return Ok(None);
        }
        let open = self.includes.outer.iter().map(|(lexer, _)| lexer).chain([&self.lexer]);
        // A file may come again inside itself, since its include guard then ends the cycle.
        if open.filter(|lexer| *file_of(lexer, shader).name == included.name).count() >= 2 {
            let error = Diagnostic::error(span, format!("`{name}` includes itself in a cycle"));
            return Err(error.with_note("add `#pragma once` to it"));
        }
        self.options.limits.check(
            self.includes.outer.len() + 1,
            Limit::MaxIncludeDepth,
            span,
            "includes nest too deeply",
        )?;
        let file = self.add_file(&included.name, &included.text, span, shader)?;
        if !self.includes.seen.insert(Arc::clone(&file.name)) {
            self.includes.repeated += file.text.len();
            let beyond_source = shader
                .node_count()
                .saturating_sub(shader.sources.end() as usize - self.includes.repeated);
            let message = "including files again and again makes too much code";
            self.options.limits.check(beyond_source, Limit::MaxGeneratedNodes, span, message)?;
        }
        self.open(&file).map(Some)
    }

    fn include_name(
        &mut self,
        directive: Span,
        shader: &mut Shader,
    ) -> Result<(String, bool, Span)> {
        let rest = &self.lexer.text[self.lexer.position..];
        let start = rest.len() - rest.trim_start_matches([' ', '\t']).len();
        let is_quoted = rest[start..].starts_with('"');
        let name = rest[start..].strip_prefix(['"', '<']).and_then(|inside| {
            let end = inside.find([if is_quoted { '"' } else { '>' }, '\n', '\r'])?;
            (!inside[end..].starts_with(['\n', '\r'])).then(|| inside[..end].to_owned())
        });
        let name = name.ok_or_else(|| {
            Diagnostic::error(directive, "expected `\"file\"` or `<file>` after `#include`")
        })?;
        let first = self.lexer.offset() + start as u32;
        self.lexer.position += start + name.len() + 2;
        let span = Span { start: first, end: self.lexer.offset() };
        self.end_of_directive(shader)?;
        Ok((name, is_quoted, span))
    }

    pub(super) fn enter_file(&mut self, lexer: Lexer) {
        let outer = std::mem::replace(&mut self.lexer, lexer);
        self.includes.outer.push((outer, self.buffers.conditions.len()));
    }

    pub(super) fn include_once(&mut self, shader: &Shader) {
        self.includes.once.insert(Arc::clone(&self.current_file(shader).name));
    }

    /// Goes back to the including file. `false` at the end of the main one.
    pub(super) fn leave_file(&mut self) -> bool {
        if let Some(open) = self.buffers.conditions.get(self.includes.outer_conditions()) {
            self.log.stop(Diagnostic::error(open.span, "this conditional has no `#endif`"));
        }
        self.includes.outer.pop().map(|(lexer, _)| self.lexer = lexer).is_some()
    }
}
