//! Text that leads back to its source: comments, `#line` and source maps.
//!
//! A writer writes the parts of a shader out of order, and moves them about. So it only puts a
//! *mark*, with an offset in the sources, at the start of a line. [`annotate`] then takes the marks
//! out of the finished text, and puts in what they call for.

mod comments;
mod line_directives;
mod places;
mod source_map;

use super::{Language, Printer, Text};
use crate::back::minify::append_minified;
use crate::diagnostic::{Result, Span};
use crate::dialect::Version;
use crate::tree::{FunctionId, NodeId, Shader, VariableId, find_main};
use comments::Comments;
use line_directives::LineDirectives;
use places::Places;
use source_map::SourceMap;

/// What stands around the offset of a mark. No line of code starts with a control character.
const MARK: [char; 2] = ['\u{1}', '\u{2}'];

impl<'a, L: Language<'a>> Printer<'a, L> {
    /// Says that the line which starts here, before or after its indentation, comes from `span`.
    #[inline]
    pub(in crate::back) fn mark(&mut self, span: Span) {
        if self.has_marks && span != Span::NONE {
            write_mark(self.out, span);
        }
    }

    #[inline]
    pub(super) fn mark_statement(&mut self, node: NodeId) {
        if self.has_marks {
            write_mark(self.out, statement_span(self.shader, node));
        }
    }

    #[inline]
    pub(in crate::back) fn mark_variable(&mut self, id: VariableId) {
        if self.has_marks {
            self.mark(variable_span(self.shader, id));
        }
    }

    #[inline]
    pub(in crate::back) fn mark_function(&mut self, id: FunctionId) {
        if self.has_marks {
            let definition = self.shader[id].definition;
            write_mark(self.out, definition.map_or(Span::NONE, |node| self.shader.span(node)));
        }
    }

    #[inline]
    pub(in crate::back) fn mark_main(&mut self) {
        if self.has_marks
            && let Some((main, _)) = find_main(self.shader)
        {
            self.mark_function(main);
        }
    }
}

#[cold]
fn write_mark(out: &mut Text, span: Span) {
    out.push_ascii([MARK[0] as u8]);
    out.push_str(itoa::Buffer::new().format(span.start));
    out.push_ascii([MARK[1] as u8]);
}

#[cold]
fn statement_span(shader: &Shader, node: NodeId) -> Span {
    let declared = shader.declared(node).map(|id| variable_span(shader, id));
    let is_global = shader.parent(node) == Some(Shader::ROOT);
    declared.filter(|_| is_global).unwrap_or_else(|| shader.span(node))
}

#[cold]
fn variable_span(shader: &Shader, id: VariableId) -> Span {
    let variable = &shader[id];
    match shader.types.block(variable.ty) {
        // A block starts with its own name, and that of its instance comes last.
        Some(block) => shader[block].span,
        // A built-in has the span of its first use, which is a part of another line.
        None if shader[variable.name].starts_with("gl_") => Span::NONE,
        None => variable.span,
    }
}

/// How a target says where a line comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineInfo {
    /// `#line 12 1`, as this version of GLSL counts.
    Numbered(Version),
    /// `#line 12 "a.frag"`.
    Named,
    /// A comment that holds a source map.
    SourceMap,
}

/// One line of a writer's text.
struct Line<'a> {
    /// The offset in its mark. It is 0 for what a pass has made from nothing.
    origin: Option<u32>,
    indentation: &'a str,
    code: &'a str,
}

impl<'a> Line<'a> {
    fn new(line: &'a str) -> Self {
        let split = |text: &'a str| text.split_at(text.len() - text.trim_start_matches(' ').len());
        let (before, rest) = split(line);
        let Some((offset, rest)) = rest.strip_prefix(MARK[0]).and_then(|it| it.split_once(MARK[1]))
        else {
            return Self { origin: None, indentation: before, code: rest };
        };
        let (after, code) = split(rest);
        let indentation = if before.is_empty() { after } else { before };
        Self { origin: offset.parse().ok(), indentation, code }
    }
}

/// The final text, as far as it has come.
#[derive(Default)]
struct Output {
    text: String,
    /// The lines that have ended.
    lines: usize,
    /// The bytes of the line that has not.
    column: usize,
}

impl Output {
    fn append(&mut self, write: impl FnOnce(&mut String)) {
        let start = self.text.len();
        write(&mut self.text);
        let new = &self.text[start..];
        self.lines += new.matches('\n').count();
        self.column = new.rfind('\n').map_or(self.column + new.len(), |at| new.len() - at - 1);
    }

    fn end_line(&mut self) {
        if self.column > 0 {
            self.append(|text| text.push('\n'));
        }
    }

    /// Writes a line of its own.
    fn line(&mut self, parts: &[&str]) {
        self.end_line();
        self.append(|text| text.extend(parts.iter().copied().chain(["\n"])));
    }
}

/// The `marked` text of `shader` without its marks, and with the comments that the front end has
/// collected and any `line_info`.
///
/// # Errors
/// If that passes the limit on the size of the output.
pub(crate) fn annotate(
    marked: &str,
    shader: &Shader,
    line_info: Option<LineInfo>,
    is_minified: bool,
) -> Result<String> {
    let lines: Vec<Line<'_>> = marked.lines().map(Line::new).collect();
    let places = Places::new(&shader.sources, &lines);
    let mut comments = Comments::new(&shader.sources, &places, &lines);
    let mut directives = line_info.and_then(|it| LineDirectives::new(it, &shader.sources, &places));
    let mut map = (line_info == Some(LineInfo::SourceMap)).then(SourceMap::default);

    let mut out = Output::default();
    for (position, line) in lines.iter().enumerate() {
        comments.write_above(position, line.indentation, &mut out);
        let place = line.origin.and_then(|offset| places.find(offset));
        // A part of the shader that starts without a mark is the writer's own.
        let starts_part = position > 0 && lines[position - 1].code.is_empty();
        if let Some(directives) = &mut directives
            && (line.origin.is_some() || starts_part)
        {
            directives.write(place, &mut out);
        }
        if let (Some(map), Some(place)) = (&mut map, place) {
            let indentation = if is_minified { 0 } else { line.indentation.len() };
            map.add(out.lines, out.column + indentation, place);
        }
        if is_minified {
            out.append(|text| append_minified(text, line.code));
        } else {
            out.append(|text| text.extend([line.indentation, line.code]));
        }
        let has_ended = comments.write_after(position, line.indentation, &mut out);
        if !is_minified && !has_ended {
            out.append(|text| text.push('\n'));
        }
        shader.limits.check_output(out.text.len())?;
    }
    out.end_line();
    if let Some(map) = map {
        out.line(&[&map.into_comment(&shader.sources)]);
    }
    shader.limits.check_output(out.text.len())?;
    Ok(out.text)
}
