//! Takes the spaces, comments and needless zeros out of a writer's text.

/// `text` on as few bytes as keep its tokens. Directives keep their own lines.
pub(crate) fn minify(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.lines() {
        append_minified(&mut out, line);
    }
    out + "\n"
}

/// Appends the tokens of one line.
pub(super) fn append_minified(out: &mut String, line: &str) {
    let line = line.trim();
    if line.starts_with('#') {
        out.extend([if out.is_empty() || out.ends_with('\n') { "" } else { "\n" }, line, "\n"]);
        return;
    }
    let mut rest = line;
    let mut is_spaced = true;
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let (token, after) = rest.split_at(token_length(rest, first));
        if is_spaced && out.chars().next_back().is_some_and(|last| would_merge(last, first)) {
            out.push(' ');
        }
        out.push_str(short_number(token));
        rest = after.trim_start();
        is_spaced = rest.len() < after.len();
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn token_length(rest: &str, first: char) -> usize {
    let mut is_escaped = false;
    let ends_string = |it: char| {
        let ends = it == '"' && !is_escaped;
        is_escaped = it == '\\' && !is_escaped;
        ends
    };
    let end = match first {
        '"' => rest[1..].find(ends_string).map(|quote| quote + 2),
        _ if is_in_word(first) => {
            rest.find(|it| !(is_in_word(it) || it == '.' && first.is_ascii_digit()))
        }
        _ => Some(first.len_utf8()),
    };
    end.unwrap_or(rest.len())
}

fn would_merge(last: char, next: char) -> bool {
    (is_in_word(last) || last == '.') && is_in_word(next)
        || last == next && "+-&|<>/".contains(last)
        || matches!((last, next), ('>' | '<', '=') | ('/', '*') | ('-', '>'))
}

/// `1.` for `1.0`, and `.5` for `0.5`.
fn short_number(token: &str) -> &str {
    match token
        .split_once('.')
        .filter(|_| token.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
    {
        Some((_, "0")) => &token[..token.len() - 1],
        Some(("0", fraction)) if !fraction.is_empty() => &token[1..],
        _ => token,
    }
}
