//! A module as text for a C compiler.

use crate::Code;

/// The words of a module in hexadecimal with commas between them, `per_line` after each `indent`.
pub fn numbers(code: &Code, per_line: usize, indent: &str) -> String {
    let mut lines = Vec::new();
    for words in code.as_words().unwrap_or_default().chunks(per_line) {
        let numbers: Vec<String> = words.iter().map(|word| format!("{word:#010x}")).collect();
        lines.push(format!("{indent}{}", numbers.join(",")));
    }
    lines.join(",\n")
}
