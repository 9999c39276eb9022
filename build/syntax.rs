//! The parts that declarations are made of.

use super::types::Type;

/// Splits a line at spaces and around punctuation, and drops its comment.
pub fn tokenize(line: &str) -> Vec<&str> {
    let code = line.split("//").next().unwrap_or_default();
    let mut tokens = Vec::new();
    for mut rest in code.split_whitespace() {
        while !rest.is_empty() {
            let length = match rest.find(|character| "()[]{},;|".contains(character)) {
                Some(0) => 1,
                Some(punctuation) => punctuation,
                None => rest.len(),
            };
            tokens.push(&rest[..length]);
            rest = &rest[length..];
        }
    }
    tokens
}

/// What an `@in` says. The default is nowhere.
#[derive(Clone, Default, PartialEq)]
pub struct Availability {
    pub es: Option<String>,
    pub gl: Option<String>,
    pub extensions: Vec<String>,
    pub stages: Vec<String>,
    pub api: Option<String>,
}

impl Availability {
    /// Every extension's name has an underscore, and no stage's has. So neither needs a list here.
    pub fn parse(terms: &[&str]) -> Self {
        let mut availability = Self::default();
        for &term in terms {
            if let Some(versions) = term.strip_prefix("es=") {
                availability.es = Some(versions.to_owned());
            } else if let Some(versions) = term.strip_prefix("gl=") {
                availability.gl = Some(versions.to_owned());
            } else if matches!(term, "OpenGl" | "Vulkan") {
                availability.api = Some(term.to_owned());
            } else if term.contains('_') {
                availability.extensions.push(term.to_owned());
            } else {
                availability.stages.push(term.to_owned());
            }
        }
        availability
    }
}

pub struct Parameter {
    pub ty: Type,
    pub direction: &'static str,
    pub requirement: String,
}

impl Parameter {
    pub fn parse(tokens: &[&str]) -> Result<Self, String> {
        let (tokens, length) = split_length(tokens);
        let (direction, requirement, ty) = match *tokens {
            [ty, _] => ("In", "None", ty),
            ["out", ty, _] => ("Out", "None", ty),
            [requirement @ ("Memory" | "Object"), ty, _] => ("InOut", requirement, ty),
            ["in", requirement, ty, _] => ("In", requirement, ty),
            ["out", requirement, ty, _] => ("Out", requirement, ty),
            ["inout", ty, _] => ("InOut", "None", ty),
            [requirement, ty, _] => ("In", requirement, ty),
            _ => return Err(format!("`{}` is not a parameter", tokens.join(" "))),
        };
        let mut ty = Type::parse(ty)?;
        if let Some(length) = length {
            ty = ty.array(length);
        }
        Ok(Self { ty, direction, requirement: requirement.to_owned() })
    }
}

/// Splits off a final `= alias`.
pub fn split_alias<'a, 'b>(tokens: &'a [&'b str]) -> (&'a [&'b str], Option<&'b str>) {
    match tokens {
        [rest @ .., "=", alias] => (rest, Some(alias)),
        _ => (tokens, None),
    }
}

/// Splits off a final `[length]`. The length of `[]` is empty.
pub fn split_length<'a, 'b>(tokens: &'a [&'b str]) -> (&'a [&'b str], Option<&'b str>) {
    match tokens {
        [rest @ .., "[", "]"] => (rest, Some("")),
        [rest @ .., "[", length, "]"] => (rest, Some(length)),
        _ => (tokens, None),
    }
}

/// The variant of `Precision` for `keyword`.
pub fn precision(keyword: &str) -> Option<&'static str> {
    match keyword {
        "lowp" => Some("Low"),
        "mediump" => Some("Medium"),
        "highp" => Some("High"),
        _ => None,
    }
}

/// The variant of `PrecisionRule` for the words before a prototype's result type.
pub fn precision_rule(words: &[&str], parameters: &[Parameter]) -> Result<String, String> {
    if words.is_empty() {
        // A lookup has the precision of its sampler alone.
        let starts_with_opaque = parameters.first().is_some_and(|first| first.ty.rarity.is_none());
        let count = if starts_with_opaque { 1 } else { parameters.len() };
        return Ok(format!("Leading({count})"));
    }
    if let [word] = words {
        if let Some(fixed) = precision(word) {
            return Ok(format!("Fixed(Precision::{fixed})"));
        }
        if let Some(count) = word.strip_prefix("leading") {
            return Ok(format!("Leading({count})"));
        }
    }
    Err(format!("`{}` is not a rule of precision", words.join(" ")))
}
