//! What a declaration says of SPIR-V: the words after its `:`, and the `@capability` in force.

/// Where the first word after a `:` is from.
#[derive(Clone, Copy)]
pub enum Namespace {
    Opcode,
    BuiltIn,
}

/// Splits a declaration at its `:`.
pub fn split_spirv<'a, 'b>(tokens: &'a [&'b str]) -> (&'a [&'b str], &'a [&'b str]) {
    match tokens.iter().position(|&token| token == ":") {
        Some(colon) => (&tokens[..colon], &tokens[colon + 1..]),
        None => (tokens, &[]),
    }
}

/// The Rust expression for a `SpirvForm`, unless there is nothing to say.
pub fn spirv_form(
    namespace: Namespace,
    words: &[&str],
    capabilities: &[String],
) -> Result<Option<String>, String> {
    if words.is_empty() && capabilities.is_empty() {
        return Ok(None);
    }
    let enumeration = match namespace {
        Namespace::Opcode => "Op",
        Namespace::BuiltIn => "BuiltIn",
    };
    let optional = |enumeration, word: Option<&str>| {
        word.map_or("None".to_owned(), |word| format!("Some({})", number(enumeration, word)))
    };
    let (mut set, mut scope, mut group) = (None, None, None);
    for word in words.iter().skip(1) {
        match word.split_once('=') {
            Some(("set", name)) => set = Some(name),
            Some(("scope", name)) => scope = Some(name),
            Some(("group", name)) => group = Some(name),
            _ => return Err(format!("`{word}` is no `set=`, `scope=` or `group=`")),
        }
    }
    let capabilities: Vec<_> = capabilities.iter().map(|it| number("Capability", it)).collect();
    Ok(Some(format!(
        "SpirvForm {{ code: {}, set: {:?}, scope: {}, group: {}, capabilities: &[{}] }}",
        optional(enumeration, words.first().copied()),
        set.unwrap_or_default(),
        optional("Scope", scope),
        optional("GroupOperation", group),
        capabilities.join(", "),
    )))
}

/// What is newer than the `spirv` crate is given by its number.
fn number(enumeration: &str, word: &str) -> String {
    if word.parse::<u32>().is_ok() {
        return word.to_owned();
    }
    format!("spirv::{enumeration}::{word} as u32")
}
