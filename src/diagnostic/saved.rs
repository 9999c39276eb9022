//! What editors and tools do to a text when they save it.

use super::{Diagnostic, Report, Result, Span, codes};

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Rejects a `text` that has been read as UTF-8 but was UTF-16. It starts at the offset `start`.
pub(crate) fn reject_utf_16(text: &str, start: u32) -> Result<()> {
    match text.trim_start_matches(char::REPLACEMENT_CHARACTER).as_bytes() {
        [1..=255, 0, 1..=255, ..] | [0, 1..=255, 0, ..] => {
            let first = Span { start, end: start + 1 };
            let error = Diagnostic::error(first, "this file is in UTF-16");
            Err(error.with_note("save it as UTF-8").with_code(codes::ENCODING))
        }
        _ => Ok(()),
    }
}

/// The file called `name` without a byte order mark or a trailing NUL, and with LF for each line
/// break.
///
/// This is for files of settings. Shaders are not copied, and follow their specification's rules.
pub(crate) fn plain_text(name: &str, text: &str) -> Result<String, Report> {
    reject_utf_16(text, Span::of(0..0).start).map_err(|error| Report::about(name, text, error))?;
    Ok(text
        .trim_start_matches(BYTE_ORDER_MARK)
        .trim_end_matches('\0')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}
