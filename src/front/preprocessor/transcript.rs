//! The preprocessor's output as text, which only `glslc -E` and its like want.

use super::Preprocessor;
use crate::diagnostic::Span;
use crate::dialect::Profile;
use crate::front::token::{Flags, TokenKind};
use crate::tree::Shader;

/// Text that keeps the line breaks of its source.
struct Transcript {
    text: String,
    /// The start of the file that the last token came from, and its line there.
    at: (u32, i64),
    /// Where the last token ended.
    end: u32,
}

impl Transcript {
    /// Goes to the line `at`, and says whether that is a new one.
    fn move_to(&mut self, at: (u32, i64), wants_break: bool) -> bool {
        const MOST_BREAKS: i64 = 8;
        let breaks = if at.0 == self.at.0 {
            (at.1 - self.at.1).clamp(wants_break.into(), MOST_BREAKS)
        } else {
            1
        };
        self.text.extend((0..breaks).map(|_| '\n'));
        self.at = at;
        breaks > 0
    }
}

impl Preprocessor<'_> {
    /// All tokens, among the directives that a compiler still needs: `#version`, `#extension` and
    /// `#pragma`.
    pub fn transcribe(&mut self, shader: &mut Shader) -> String {
        let version = self.dialect.version;
        let profile = match version.profile {
            Profile::Es if version.number > 100 => " es",
            Profile::Compatibility => " compatibility",
            Profile::Es | Profile::Core => "",
        };
        let mut out = Transcript {
            text: format!("#version {}{profile}", version.number),
            at: (1, 1),
            end: 0,
        };
        let mut ends_line = true;
        let mut follows_macro = false;
        self.kept_directives = Some(Vec::new());
        loop {
            let token = self.next(shader);
            for directive in self.kept_directives.replace(Vec::new()).unwrap_or_default() {
                out.move_to(self.place(directive, shader), true);
                // A backslash that spaces kept from the line break must not come to continue the
                // line.
                let is_loose = |it: char| it.is_whitespace() || matches!(it, '\\' | '\0');
                out.text.push_str(shader.sources.text(directive).trim_end_matches(is_loose));
                ends_line = true;
            }
            if token.kind == TokenKind::End {
                return out.text + "\n";
            }
            // A macro that expands to nothing leaves no flag, but it does leave a gap.
            let is_from_macro = token.flags.contains(Flags::FROM_MACRO);
            let is_apart = is_from_macro || follows_macro || out.end != token.span.start;
            if !out.move_to(self.place(token.span, shader), ends_line) && is_apart {
                out.text.push(' ');
            }
            out.text.push_str(&self.spelling(token, &shader.names));
            (ends_line, follows_macro, out.end) = (false, is_from_macro, token.span.end);
        }
    }

    fn place(&mut self, span: Span, shader: &Shader) -> (u32, i64) {
        let files = shader.sources.files();
        let file = files[..files.partition_point(|file| file.start <= span.start)].last();
        (file.map_or(0, |file| file.start), self.physical_line(span.start, shader))
    }
}
