//! Follows each page from top to bottom in a folder of its own, as a reader would.
//! `CONTRIBUTING.md` describes the kinds of code block that are checked.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde_json::Value;

use super::{is_markdown, repository, text_files};
use crate::command::Folder;

struct CodeBlock {
    language: String,
    text: String,
}

impl CodeBlock {
    /// The file name in a comment at the end of the first line.
    fn file_name(&self) -> Option<&str> {
        let first_line = self.text.lines().next()?;
        let (_, name) = first_line.rsplit_once("// ").or(first_line.split_once("# "))?;
        (name.contains('.') && !name.contains(' ')).then_some(name)
    }
}

fn code_blocks(markdown: &str) -> Vec<CodeBlock> {
    let mut blocks = Vec::new();
    let mut open = None;
    for event in Parser::new(markdown) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                open = Some(CodeBlock { language: language.into_string(), text: String::new() });
            }
            (Event::Text(text), Some(block)) => block.text += &text,
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// Whether `shown` is `actual`, where a line of `...` stands for any number of lines.
fn lines_match(shown: &[&str], actual: &[&str]) -> bool {
    match shown {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skip| lines_match(rest, &actual[skip..])),
        [line, rest @ ..] => actual.first() == Some(line) && lines_match(rest, &actual[1..]),
    }
}

fn text_matches(shown: &str, actual: &str) -> bool {
    let shown: Vec<_> = shown.trim_end().lines().map(str::trim_end).collect();
    let actual: Vec<_> = actual.trim_end().lines().map(str::trim_end).collect();
    lines_match(&shown, &actual)
}

/// Whether `shown` is `actual` with some keys left out.
fn json_matches(shown: &Value, actual: &Value) -> bool {
    match (shown, actual) {
        (Value::Object(shown), Value::Object(actual)) => shown
            .iter()
            .all(|(key, value)| actual.get(key).is_some_and(|it| json_matches(value, it))),
        (Value::Array(shown), Value::Array(actual)) => {
            shown.len() == actual.len() && shown.iter().zip(actual).all(|(a, b)| json_matches(a, b))
        }
        _ => shown == actual,
    }
}

/// Runs a command, and checks its output if the page shows any.
fn run(folder: &Folder, line: &str, shown: &str) {
    let words = shlex::split(line).unwrap();
    let actual = match words[0].as_str() {
        "ls" => folder.list(&words[1]).join("\n"),
        "chamfer" => {
            let output = folder.command("").args(&words[1..]).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            let shows_error = shown.starts_with("error") || shown.contains(": error: ");
            assert_eq!(output.status.success(), !shows_error, "{line}: {stderr}");
            assert!(shown.contains("warning") || !stderr.contains("warning"), "{line}: {stderr}");
            format!("{stderr}{}", String::from_utf8_lossy(&output.stdout))
        }
        // `js/tests` follows these pages too.
        "node" | "npx" => return,
        _ => panic!("`{line}` cannot be run. Put it in an `sh` block"),
    };
    assert!(shown.is_empty() || text_matches(shown, &actual), "`{line}` prints:\n{actual}");
}

fn check_output_file(folder: &Folder, name: &str, block: &CodeBlock) {
    let (_, shown) = block.text.split_once('\n').unwrap();
    let actual = folder.read(name);
    let matches = if name.ends_with(".json") {
        let parse = |text| serde_json::from_str(text).unwrap();
        json_matches(&parse(shown), &parse(&actual))
    } else {
        text_matches(shown, &actual)
    };
    assert!(matches, "{name} is:\n{actual}");
}

/// Returns the number of commands that were run.
fn follow(page: &str) -> usize {
    let folder = Folder::with(&[]);
    let mut commands = 0;
    for block in code_blocks(page) {
        if block.language == "console" {
            let session = block.text.strip_prefix("$ ").expect("it starts with a command");
            for step in session.split("\n$ ") {
                let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
                run(&folder, line, shown);
                commands += 1;
            }
        } else if let Some(name) = block.file_name() {
            if name.starts_with("out/") {
                check_output_file(&folder, name, &block);
            } else {
                folder.write(name, &block.text);
            }
        }
    }
    commands
}

#[test]
fn commands_print_what_the_pages_show() {
    let mut commands = 0;
    for (path, text) in text_files(&repository().join("docs")) {
        if is_markdown(&path) {
            println!("{}", path.display());
            commands += follow(&text);
        }
    }
    assert!(commands > 30);
}

#[test]
#[should_panic(expected = "prints:\n#version 100")]
fn a_page_that_shows_other_output_fails() {
    follow("```console\n$ chamfer translate a.frag --target essl\n...\n#version 330\n...\n```");
}

#[test]
#[should_panic(expected = "out/reflection.json is:")]
fn a_page_that_shows_other_reflection_fails() {
    follow(
        "```console\n$ chamfer translate a.vert --target essl --out-dir out\n```\n\
        ```jsonc\n// out/reflection.json\n{ \"attributes\": [{ \"name\": \"other\" }] }\n```",
    );
}

#[test]
fn the_readme_opens_with_real_output() {
    let blocks = code_blocks(include_str!("../../../README.md"));
    let [shader, command, output, ..] = &blocks[..] else { panic!("the example is missing") };
    assert_eq!(shader.text, include_str!("../../../examples/tint.frag"));
    let folder = Folder::with(&[("examples/tint.frag", &shader.text)]);
    let arguments = command.text.strip_prefix("cargo run -- ").unwrap();
    assert_eq!(folder.succeeds(arguments), output.text);
}

/// `tests/embedding` compiles and runs the example.
#[test]
fn the_c_excerpt_is_from_the_example() {
    let blocks = code_blocks(include_str!("../../../docs/hosting/c-api.md"));
    let excerpt = blocks.iter().find(|block| block.language == "c").unwrap();
    let indented = excerpt.text.trim_end().replace('\n', "\n    ");
    assert!(include_str!("../../../examples/c/translate.c").contains(&indented));
}
