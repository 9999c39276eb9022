//! The preprocessor's output as text, which only `glslc -E` and its like want.

use super::Preprocessor;
use crate::diagnostic::Span;
use crate::dialect::{Profile, Version};
use crate::front::token::{Flags, Token, TokenKind};

#[derive(Clone, Copy)]
struct SourceLine {
    /// The offset at which its file starts.
    file: u32,
    number: i64,
}

/// Text that keeps the line breaks of its source.
struct Transcript {
    text: String,
    /// Where the last token or directive came from.
    line: SourceLine,
    /// Whether the text ends in a directive.
    needs_break: bool,
    /// The end of the last token, unless it came from a macro.
    end: Option<u32>,
}

pub(super) fn version_directive(version: Version) -> String {
    let profile = match version.profile {
        Profile::Es if version.number > 100 => " es",
        Profile::Compatibility => " compatibility",
        Profile::Es | Profile::Core => "",
    };
    format!("#version {}{profile}", version.number)
}

impl Transcript {
    fn new(version: Version) -> Self {
        let text = version_directive(version);
        Self { text, line: SourceLine { file: 1, number: 1 }, needs_break: true, end: None }
    }

    /// Goes to `line`, and says whether that took a line break.
    fn move_to(&mut self, line: SourceLine) -> bool {
        const MOST_BREAKS: i64 = 8;
        let mut breaks = 1;
        if line.file == self.line.file {
            breaks = (line.number - self.line.number).clamp(self.needs_break.into(), MOST_BREAKS);
        }
        for _ in 0..breaks {
            self.text.push('\n');
        }
        self.line = line;
        breaks > 0
    }

    fn add_directive(&mut self, text: &str, line: SourceLine) {
        self.needs_break = true;
        self.move_to(line);
        self.text.push_str(text);
    }

    fn add_token(&mut self, token: Token, text: &str, line: SourceLine) {
        // A macro that expands to nothing leaves no flag, but it does leave a gap.
        let is_from_macro = token.flags.contains(Flags::FROM_MACRO);
        let is_apart = is_from_macro || self.end != Some(token.span.start);
        if !self.move_to(line) && is_apart {
            self.text.push(' ');
        }
        self.text.push_str(text);
        self.needs_break = false;
        self.end = if is_from_macro { None } else { Some(token.span.end) };
    }
}

impl Preprocessor<'_, '_> {
    /// All tokens, among the directives that a compiler still needs: `#version`, `#extension` and
    /// `#pragma`.
    pub fn transcribe(&mut self) -> String {
        let mut transcript = Transcript::new(self.context.dialect.version);
        self.skip_prelude();
        loop {
            let (directives, token) = self.next_with_directives();
            for directive in directives {
                let line = self.source_line(directive);
                transcript.add_directive(self.directive_text(directive), line);
            }
            if token.kind == TokenKind::End {
                return transcript.text + "\n";
            }
            let line = self.source_line(token.span);
            transcript.add_token(token, &self.spelling(token), line);
        }
    }

    /// The next token, after the `#extension`s and `#pragma`s that precede it.
    pub(super) fn next_with_directives(&mut self) -> (Vec<Span>, Token) {
        self.stream.kept_directives = Some(Vec::new());
        let token = self.next();
        (self.stream.kept_directives.take().unwrap_or_default(), token)
    }

    pub(super) fn directive_text(&self, directive: Span) -> &str {
        // A backslash that spaces kept from the line break must not come to continue the line.
        let is_loose =
            |character: char| character.is_whitespace() || matches!(character, '\\' | '\0');
        self.shader.sources.text(directive).trim_end_matches(is_loose)
    }

    fn source_line(&mut self, span: Span) -> SourceLine {
        let file =
            self.file_index(span.start).map_or(0, |index| self.shader.sources.files()[index].start);
        SourceLine { file, number: self.physical_line(span.start) }
    }
}
