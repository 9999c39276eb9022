//! Makes a failing case small. It cuts the text blindly, and keeps a cut if the program is still
//! valid and still fails.

use crate::{Program, Recipe};

impl Program {
    /// A smaller program and recipe of which `fails` still holds.
    pub fn shrunk(
        &self,
        recipe: &Recipe,
        fails: impl Fn(&Self, &Recipe) -> bool,
    ) -> (Self, Recipe) {
        let fails = |program: &Self, recipe: &Recipe| {
            essentials(&program.text) == essentials(&self.text)
                && program.is_exact() == Ok(true)
                && fails(program, recipe)
        };
        let mut program = self.clone();
        let mut recipe = recipe.clone();
        loop {
            let length = program.text.len();
            for position in (0..recipe.steps.len()).rev() {
                let mut shorter = recipe.clone();
                shorter.steps.remove(position);
                if fails(&program, &shorter) {
                    recipe = shorter;
                }
            }
            for cuts in [statement_cuts, expression_cuts] {
                let mut at = 0;
                while at < program.text.len() {
                    let mut smaller =
                        cuts(&program.text, at).into_iter().map(|text| Self { text, ..program });
                    match smaller
                        .find(|it| it.text.len() < program.text.len() && fails(it, &recipe))
                    {
                        Some(smaller) => program = smaller,
                        None => at += 1,
                    }
                }
            }
            if program.text.len() == length {
                return (program, recipe);
            }
        }
    }
}

/// The place after the bracket that closes the first one of `text`.
fn end_of_brackets(text: &str, [open, close]: [char; 2]) -> Option<usize> {
    let mut depth = 0;
    let mut brackets = text.match_indices([open, close]);
    let last = brackets.find(|(_, bracket)| {
        depth += if bracket.starts_with(open) { 1 } else { -1 };
        depth == 0
    });
    last.map(|(at, _)| at + 1)
}

/// Counts what keeps a program from a race or an undefined colour, which the interpreter would not
/// notice.
fn essentials(text: &str) -> [usize; 4] {
    ["barrier()", "wait()", "local_size", "color = vec4(0);"].map(|it| text.matches(it).count())
}

/// `text` without the statement on the line that starts `at`, or with just that statement's body.
fn statement_cuts(text: &str, at: usize) -> Vec<String> {
    let (before, rest) = text.split_at(at);
    let Some((line, after)) = rest.split_once('\n').filter(|_| before.ends_with('\n')) else {
        return Vec::new();
    };
    let Some(end) = end_of_brackets(rest, ['{', '}']).filter(|_| line.ends_with('{')) else {
        return vec![[before, after].concat()];
    };
    let body = rest[line.len() + 1..end - 1].trim_end_matches(' ');
    let after = rest[end..].split_once('\n');
    ["", body].map(|kept| [before, kept, after.map_or("", |(_, after)| after)].concat()).into()
}

/// `text` with a literal or one of its operands for the call or the parentheses that start `at`.
fn expression_cuts(text: &str, at: usize) -> Vec<String> {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let (before, rest) = text.split_at(at);
    let name = rest.len() - rest.trim_start_matches(is_word).len();
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_fixed = line.starts_with("void see") || line.contains("pixel =");
    let brackets = match rest[name..].chars().next() {
        Some('(') if !before.ends_with(is_word) && !is_fixed => ['(', ')'],
        Some('[') if name == 0 => ['[', ']'],
        _ => return Vec::new(),
    };
    let Some(end) = end_of_brackets(rest, brackets) else { return Vec::new() };
    let mut depth = 0;
    let operands = rest[name + 1..end - 1].split(|it| {
        depth += i32::from(matches!(it, '(' | '[')) - i32::from(matches!(it, ')' | ']'));
        depth == 0 && matches!(it, ' ' | ',')
    });
    let literals =
        ["1", "1.0", "1u", "true", "false", "[0]", "(true)", "(false)"].map(String::from);
    let splat = format!("{}(1)", &rest[..name]);
    let replacements = literals
        .into_iter()
        .chain([splat])
        .chain(operands.filter(|it| !it.is_empty()).map(String::from));
    replacements.map(|replacement| [before, &replacement, &rest[end..]].concat()).collect()
}
