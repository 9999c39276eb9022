//! A source map (ECMA-426), inside a comment. It holds the sources, so it needs no other file.

use std::fmt::Write;

use base64::Engine;
use base64::alphabet;
use base64::engine::general_purpose::STANDARD;

use super::places::Place;
use crate::diagnostic::{SourceFile, Sources};

#[derive(Default)]
pub(super) struct SourceMap {
    mappings: String,
    /// The line of the output that `mappings` has reached.
    line: usize,
    /// The last segment: the column in the output, then the file, the line and the column.
    last: [usize; 4],
}

impl SourceMap {
    /// Says that the output at `line` and `column`, which count from 0, comes from `place`.
    pub fn add(&mut self, line: usize, column: usize, place: Place) {
        if line > self.line {
            self.mappings.extend(std::iter::repeat_n(';', line - self.line));
            self.line = line;
            self.last[0] = 0;
        } else if !self.mappings.is_empty() {
            self.mappings.push(',');
        }
        let segment = [column, place.file, place.line, place.column];
        for (new, old) in segment.into_iter().zip(self.last) {
            self.number(new as i64 - old as i64);
        }
        self.last = segment;
    }

    /// Five bits a digit, lowest first, with the sign as the lowest bit of all.
    fn number(&mut self, number: i64) {
        const CONTINUES: u64 = 32;
        let digits = alphabet::STANDARD.as_str().as_bytes();
        let mut rest = number.unsigned_abs() << 1 | u64::from(number < 0);
        while rest >= CONTINUES {
            self.mappings.push(digits[((rest % CONTINUES) | CONTINUES) as usize].into());
            rest /= CONTINUES;
        }
        self.mappings.push(digits[rest as usize].into());
    }

    pub fn into_comment(self, sources: &Sources) -> String {
        let list = |part: fn(&SourceFile) -> &str| {
            Vec::from_iter(sources.files().iter().map(|file| json_string(part(file)))).join(",")
        };
        let json = format!(
            r#"{{"version":3,"sources":[{}],"sourcesContent":[{}],"names":[],"mappings":"{}"}}"#,
            list(|file| &file.name),
            list(|file| &file.text),
            self.mappings
        );
        let mut comment = "//# sourceMappingURL=data:application/json;charset=utf-8;base64,".into();
        STANDARD.encode_string(json, &mut comment);
        comment
    }
}

fn json_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            ..' ' => _ = write!(quoted, "\\u{:04x}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
