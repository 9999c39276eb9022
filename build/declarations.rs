//! Reads declarations. Names of variants, extensions and limits pass through as text, for rustc to
//! check.

use std::collections::HashMap;

use super::families::Families;
use super::types::{Type, rare_scalar};

/// The words that `Name` has a constant for. The empty one is first, so that 0 can mark an empty
/// slot.
pub const NAMED_WORDS: [(&str, &str); 9] = [
    ("EMPTY", ""),
    ("MAIN", "main"),
    ("LENGTH", "length"),
    ("DEFINED", "defined"),
    ("LINE", "__LINE__"),
    ("FILE", "__FILE__"),
    ("VERSION", "__VERSION__"),
    ("PER_VERTEX", "gl_PerVertex"),
    ("TEMPORARY", "t"),
];
const STAGES: [&str; 6] =
    ["Vertex", "TessControl", "TessEvaluation", "Geometry", "Fragment", "Compute"];

/// What an `@in` says. The default is nowhere.
#[derive(Clone, Default, PartialEq)]
pub struct Availability {
    pub es: Option<String>,
    pub gl: Option<String>,
    pub extensions: Vec<String>,
    pub stages: Vec<String>,
    pub api: Option<String>,
}

#[derive(Default)]
pub enum Meaning {
    #[default]
    Plain,
    Keyword,
    Type(Type),
}

#[derive(Default)]
pub struct Word {
    pub text: String,
    pub meaning: Meaning,
    pub availability: Availability,
    pub reserved: Availability,
    pub overloads: Vec<Overload>,
    pub variables: Vec<Variable>,
}

pub struct Function {
    pub name: String,
    pub effect: String,
    pub is_constant: bool,
}

pub struct Parameter {
    pub ty: Type,
    pub direction: &'static str,
    pub requirement: String,
}

pub struct Overload {
    pub function: String,
    pub availability: Availability,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    /// The Rust expression for its `PrecisionRule`.
    pub precision: String,
    pub rarity: usize,
}

/// A variable, a constant, or a field of a struct.
pub struct Variable {
    pub name: String,
    /// The modern name of what it is.
    pub canonical: String,
    pub availability: Availability,
    /// `in`, `out`, `uniform`, `const`, or for a field nothing.
    pub storage: String,
    pub is_patch: bool,
    pub precision: &'static str,
    /// A type's keyword or a struct's name.
    pub ty: String,
    /// What stands between the brackets of an array.
    pub length: Option<String>,
    /// The number that a constant is equal to.
    pub value: Option<u8>,
}

/// All that the files declare.
#[derive(Default)]
pub struct Language {
    pub words: Vec<Word>,
    pub word_indices: HashMap<String, usize>,
    pub functions: Vec<Function>,
    pub structs: Vec<(String, Vec<Variable>)>,
    families: Families,
    /// The `@in` and the `@effect` in force.
    availability: Availability,
    effect: (String, bool),
}

impl Language {
    pub fn new() -> Self {
        let mut language = Self::default();
        for (_, text) in NAMED_WORDS {
            language.word(text);
        }
        language
    }

    /// Adds what one file declares. A fault starts with its line's number.
    pub fn read(&mut self, source: &str) -> Result<(), String> {
        let mut lines = source.lines().zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let mut tokens = tokenize(line);
            while let Some((continuation, _)) = lines.next_if(|(line, _)| line.starts_with(' ')) {
                tokens.extend(tokenize(continuation));
            }
            self.statement(&tokens).map_err(|fault| format!("{number}: {fault}"))?;
        }
        Ok(())
    }

    fn word(&mut self, text: &str) -> &mut Word {
        let index = *self.word_indices.entry(text.to_owned()).or_insert_with(|| {
            self.words.push(Word { text: text.to_owned(), ..Word::default() });
            self.words.len() - 1
        });
        &mut self.words[index]
    }

    fn statement(&mut self, tokens: &[&str]) -> Result<(), String> {
        match *tokens {
            [] => {}
            ["@in", ref terms @ ..] => self.availability = availability(terms),
            ["@effect", effect] => self.effect = (effect.to_owned(), false),
            ["@effect", effect, "constant"] => self.effect = (effect.to_owned(), true),
            ["@for", ref table @ ..] => self.families.define(table)?,
            [sort @ ("keyword" | "type" | "reserved"), ref texts @ .., ";"] => {
                for text in texts
                    .iter()
                    .flat_map(|&text| self.families.expand(vec![text.to_owned()]))
                    .collect::<Vec<_>>()
                {
                    self.declare_word(sort, &text[0])?;
                }
            }
            ["struct", name, "{", ref fields @ .., ";", "}", ";"] => {
                for field in fields.split(|&token| token == ";") {
                    self.declare_field(name, field)?;
                }
            }
            ["member", block, ref field @ .., ";"] => self.declare_field(block, field)?,
            [ref declaration @ .., ";"] if declaration.contains(&"(") => {
                for tokens in self
                    .families
                    .expand(declaration.iter().map(|&token| token.to_owned()).collect())
                {
                    self.declare_overload(&tokens.iter().map(String::as_str).collect::<Vec<_>>())?;
                }
            }
            [ref declaration @ .., ";"] => {
                let variable = self.variable(declaration)?;
                self.word(&variable.name.clone()).variables.push(variable);
            }
            _ => return Err("this is no declaration".to_owned()),
        }
        Ok(())
    }

    fn declare_word(&mut self, sort: &str, text: &str) -> Result<(), String> {
        let availability = self.availability.clone();
        let word = self.word(text);
        let slot = if sort == "reserved" { &mut word.reserved } else { &mut word.availability };
        if std::mem::replace(slot, availability) != Availability::default() {
            return Err(format!("`{text}` is declared twice"));
        }
        match sort {
            "keyword" => word.meaning = Meaning::Keyword,
            "type" => word.meaning = Meaning::Type(Type::parse(text)?),
            _ => {}
        }
        Ok(())
    }

    fn declare_field(&mut self, owner: &str, tokens: &[&str]) -> Result<(), String> {
        let field = self.variable(tokens)?;
        self.word(owner);
        match self.structs.iter_mut().find(|(name, _)| name == owner) {
            Some((_, fields)) => fields.push(field),
            None => self.structs.push((owner.to_owned(), vec![field])),
        }
        Ok(())
    }

    fn variable(&self, tokens: &[&str]) -> Result<Variable, String> {
        let (tokens, alias) = split_alias(tokens);
        let (tokens, length) = split_length(tokens);
        let [ref qualifiers @ .., ty, name] = *tokens else {
            return Err("a variable needs a type".to_owned());
        };
        let storage = qualifiers.iter().find(|it| ["in", "out", "uniform", "const"].contains(it));
        let value = alias.and_then(|number| number.parse().ok());
        Ok(Variable {
            value,
            name: name.to_owned(),
            canonical: alias.filter(|_| value.is_none()).unwrap_or(name).to_owned(),
            availability: self.availability.clone(),
            storage: storage.copied().unwrap_or_default().to_owned(),
            is_patch: qualifiers.contains(&"patch"),
            precision: qualifiers.iter().find_map(|it| precision(it)).unwrap_or("High"),
            ty: ty.to_owned(),
            length: length.map(str::to_owned),
        })
    }

    fn declare_overload(&mut self, tokens: &[&str]) -> Result<(), String> {
        let (tokens, alias) = split_alias(tokens);
        let parts: Vec<_> = tokens.split(|&token| token == "(" || token == ")").collect();
        let [&[ref rule @ .., result, name], list, []] = parts[..] else {
            return Err("this is no prototype".to_owned());
        };
        let parameters =
            list.split(|&token| token == ",").filter(|tokens| !matches!(tokens, [] | ["..."]));
        let parameters = parameters.map(parameter).collect::<Result<Vec<_>, _>>()?;
        let result = Type::parse(result)?;
        let rarity = parameters
            .iter()
            .map(|it| it.ty.rarity)
            .chain([result.rarity])
            .flatten()
            .max()
            .unwrap_or(0);
        let mut availability = self.availability_with(rarity);
        if list.contains(&"bias") {
            availability.stages = vec!["Fragment".to_owned()];
        }
        let function = alias.unwrap_or(name).to_owned();
        if !self.functions.iter().any(|known| known.name == function) {
            let (effect, is_constant) = self.effect.clone();
            self.functions.push(Function { name: function.clone(), effect, is_constant });
        }
        let precision = precision_rule(rule, &parameters)?;
        let overloads = &mut self.word(name).overloads;
        let place = overloads.partition_point(|other| other.rarity <= rarity);
        overloads.insert(
            place,
            Overload { function, availability, result, parameters, precision, rarity },
        );
        Ok(())
    }

    /// The overloads that a core function has for `double` or a sized type come with that type.
    fn availability_with(&self, rarity: usize) -> Availability {
        let section = self.availability.clone();
        match rare_scalar(rarity) {
            Some(scalar) if section.es.is_some() || section.gl.is_some() => {
                let mut with_type = self.words[self.word_indices[scalar]].availability.clone();
                // These only let a type be loaded, stored and converted.
                with_type.extensions.retain(|extension| !extension.ends_with("bit_storage"));
                Availability { stages: section.stages, ..with_type }
            }
            _ => section,
        }
    }
}

fn tokenize(line: &str) -> Vec<&str> {
    let is_punctuation = |character: char| "()[]{},;|".contains(character);
    let code = line.split("//").next().unwrap_or_default();
    let pieces = code.split_whitespace().flat_map(|chunk| chunk.split_inclusive(is_punctuation));
    let pairs = pieces.map(|piece| piece.split_at(piece.trim_end_matches(is_punctuation).len()));
    pairs.flat_map(<[&str; 2]>::from).filter(|token| !token.is_empty()).collect()
}

fn availability(terms: &[&str]) -> Availability {
    let mut availability = Availability::default();
    for &term in terms {
        match term.split_once('=') {
            Some(("es", versions)) => availability.es = Some(versions.to_owned()),
            Some(("gl", versions)) => availability.gl = Some(versions.to_owned()),
            _ if STAGES.contains(&term) => availability.stages.push(term.to_owned()),
            _ if ["OpenGl", "Vulkan"].contains(&term) => availability.api = Some(term.to_owned()),
            _ => availability.extensions.push(term.to_owned()),
        }
    }
    availability
}

fn split_alias<'a, 'b>(tokens: &'a [&'b str]) -> (&'a [&'b str], Option<&'b str>) {
    match tokens {
        [rest @ .., "=", alias] => (rest, Some(alias)),
        _ => (tokens, None),
    }
}

fn split_length<'a, 'b>(tokens: &'a [&'b str]) -> (&'a [&'b str], Option<&'b str>) {
    match tokens {
        [rest @ .., "[", "]"] => (rest, Some("")),
        [rest @ .., "[", length, "]"] => (rest, Some(length)),
        _ => (tokens, None),
    }
}

fn precision(keyword: &str) -> Option<&'static str> {
    match keyword {
        "lowp" => Some("Low"),
        "mediump" => Some("Medium"),
        "highp" => Some("High"),
        _ => None,
    }
}

fn precision_rule(rule: &[&str], parameters: &[Parameter]) -> Result<String, String> {
    let leading = |count: &dyn std::fmt::Display| format!("Leading({count})");
    match rule {
        [] if parameters.first().is_some_and(|first| first.ty.rarity.is_none()) => {
            Some(leading(&1))
        }
        [] => Some(leading(&parameters.len())),
        [rule] => precision(rule)
            .map(|fixed| format!("Fixed(Precision::{fixed})"))
            .or_else(|| Some(leading(&rule.strip_prefix("leading")?))),
        _ => None,
    }
    .ok_or_else(|| format!("`{}` is no rule of precision", rule.join(" ")))
}

fn parameter(tokens: &[&str]) -> Result<Parameter, String> {
    let (tokens, length) = split_length(tokens);
    let (direction, requirement, ty) = match *tokens {
        [ty, _] => ("In", "None", ty),
        ["out", ty, _] => ("Out", "None", ty),
        [requirement @ "Memory", ty, _] => ("InOut", requirement, ty),
        [requirement, ty, _] => ("In", requirement, ty),
        _ => return Err(format!("`{}` is no parameter", tokens.join(" "))),
    };
    let ty = length.into_iter().fold(Type::parse(ty)?, Type::array);
    Ok(Parameter { ty, direction, requirement: requirement.to_owned() })
}
