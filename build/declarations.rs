//! Reads declarations. Names of variants, extensions and limits pass through as text, for rustc to
//! check.

use std::collections::HashMap;

use super::families::{Families, is_for_every_length};
use super::spirv::{Namespace, spirv_form, split_spirv};
use super::syntax::{
    Availability, Parameter, precision, precision_rule, split_alias, split_length, tokenize,
};
use super::types::{Type, rare_scalar};

/// The words that `Name` has a constant for. The empty one is first, so that 0 can mark an empty
/// slot.
pub const NAMED_WORDS: [(&str, &str); 15] = [
    ("EMPTY", ""),
    ("MAIN", "main"),
    ("LENGTH", "length"),
    ("LENGTH_64", "length64"),
    ("DEFINED", "defined"),
    ("LINE", "__LINE__"),
    ("FILE", "__FILE__"),
    ("VERSION", "__VERSION__"),
    ("VULKAN", "VULKAN"),
    ("VULKAN_VERSION", "100"),
    ("PER_VERTEX", "gl_PerVertex"),
    ("MESH_PER_VERTEX", "gl_MeshPerVertexEXT"),
    ("MESH_PER_PRIMITIVE", "gl_MeshPerPrimitiveEXT"),
    ("TEMPORARY", "t"),
    ("YUV_STANDARD", "yuvCscStandardEXT"),
];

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

/// What an `@effect` says.
#[derive(Clone, Default)]
pub struct Effect {
    /// Its variant of the library's `Effect`.
    pub variant: String,
    /// Whether a call may be part of a constant expression.
    pub is_constant: bool,
}

pub struct Function {
    pub name: String,
    pub effect: Effect,
}

pub struct Overload {
    pub function: String,
    pub availability: Availability,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    /// The Rust expression for its `PrecisionRule`.
    pub precision: String,
    /// That of its rarest type. Overloads are sorted by it, so common calls resolve soonest.
    pub rarity: usize,
    /// The Rust expression for its `SpirvForm`.
    pub spirv: Option<String>,
    pub is_variadic: bool,
    pub takes_long_vectors: bool,
}

/// A variable, a constant, or a field of a struct.
pub struct Variable {
    pub name: String,
    /// The modern name of what it is.
    pub canonical: String,
    pub availability: Availability,
    /// `in`, `out`, `uniform`, `const`, or for a field nothing.
    pub storage: String,
    /// The Rust expression for its `Qualifiers`.
    pub qualifiers: &'static str,
    pub precision: &'static str,
    /// A type's keyword or a struct's name.
    pub ty: String,
    /// What stands between the brackets of an array.
    pub length: Option<String>,
    /// The number that a constant is equal to.
    pub value: Option<i32>,
    /// The Rust expression for its `SpirvForm`.
    pub spirv: Option<String>,
}

/// All that the files declare.
#[derive(Default)]
pub struct Language {
    pub words: Vec<Word>,
    pub word_indices: HashMap<String, usize>,
    pub functions: Vec<Function>,
    pub structs: Vec<(String, Vec<Variable>)>,
    families: Families,
    /// The `@in`, the `@capability` and the `@effect` in force.
    availability: Availability,
    capabilities: Vec<String>,
    effect: Effect,
}

impl Language {
    pub fn new() -> Self {
        let mut language = Self::default();
        for (_, text) in NAMED_WORDS {
            language.word(text);
        }
        language
    }

    /// Adds what one file declares. An error starts with the number of its line.
    pub fn read(&mut self, source: &str) -> Result<(), String> {
        let mut lines = source.lines().zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let mut tokens = tokenize(line);
            while let Some((continuation, _)) = lines.next_if(|(line, _)| line.starts_with(' ')) {
                tokens.extend(tokenize(continuation));
            }
            self.statement(&tokens).map_err(|error| format!("{number}: {error}"))?;
        }
        self.families.end_file();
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
            ["@in", ref terms @ ..] => {
                self.availability = Availability::parse(terms);
                self.capabilities.clear();
            }
            ["@capability", ref names @ ..] => {
                self.capabilities = names.iter().map(|&name| name.to_owned()).collect();
            }
            ["@effect", variant, ref flags @ ..] if matches!(flags, [] | ["constant"]) => {
                let is_constant = !flags.is_empty();
                self.effect = Effect { variant: variant.to_owned(), is_constant };
            }
            ["@share"] => self.families.share(),
            ["@for", ref table @ ..] => self.families.define(table)?,
            [sort @ ("keyword" | "type" | "reserved"), ref generics @ .., ";"] => {
                for &generic in generics {
                    for plain in self.families.expand(&[generic]) {
                        self.declare_word(sort, &plain[0])?;
                    }
                }
            }
            ["struct", name, "{", ref fields @ .., ";", "}", ";"] => {
                for field in fields.split(|&token| token == ";") {
                    self.declare_field(name, field)?;
                }
            }
            ["member", block, ref field @ .., ";"] => self.declare_field(block, field)?,
            [ref declaration @ .., ";"] if declaration.contains(&"(") => {
                let all = self.families.expand(declaration);
                for plain in &all {
                    let tokens: Vec<&str> = plain.iter().map(String::as_str).collect();
                    self.declare_overload(&tokens, is_for_every_length(plain, &all))?;
                }
            }
            [ref declaration @ .., ";"] => {
                let variable = self.variable(declaration)?;
                self.word(&variable.name.clone()).variables.push(variable);
            }
            _ => return Err("this is not a declaration".to_owned()),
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
        let (tokens, spirv) = split_spirv(tokens);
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
            qualifiers: match qualifiers.first() {
                Some(&"patch") => "Qualifiers::PATCH",
                Some(&"perprimitiveEXT") => "Qualifiers::PER_PRIMITIVE",
                _ => "Qualifiers::empty()",
            },
            spirv: spirv_form(Namespace::BuiltIn, spirv, &self.capabilities)?,
            precision: qualifiers.iter().find_map(|it| precision(it)).unwrap_or("High"),
            ty: ty.to_owned(),
            length: length.map(str::to_owned),
        })
    }

    fn declare_overload(
        &mut self,
        tokens: &[&str],
        takes_long_vectors: bool,
    ) -> Result<(), String> {
        let (tokens, spirv) = split_spirv(tokens);
        let (tokens, alias) = split_alias(tokens);
        let parts: Vec<_> = tokens.split(|&token| token == "(" || token == ")").collect();
        let [&[ref rule @ .., result, name], list, []] = parts[..] else {
            return Err("this is not a prototype".to_owned());
        };
        let result = Type::parse(result)?;
        let mut rarity = result.rarity.unwrap_or(0);
        let mut parameters = Vec::new();
        for tokens in list.split(|&token| token == ",") {
            if !matches!(tokens, [] | ["..."]) {
                let parameter = Parameter::parse(tokens)?;
                rarity = rarity.max(parameter.ty.rarity.unwrap_or(0));
                parameters.push(parameter);
            }
        }
        let mut availability = self.availability_with(rarity);
        // A bias needs derivatives.
        if list.contains(&"bias") {
            availability.stages = vec!["Fragment".to_owned()];
        }
        let function = alias.unwrap_or(name).to_owned();
        if !self.functions.iter().any(|known| known.name == function) {
            self.functions.push(Function { name: function.clone(), effect: self.effect.clone() });
        }
        let precision = precision_rule(rule, &parameters)?;
        let overload = Overload {
            function,
            availability,
            result,
            parameters,
            precision,
            rarity,
            spirv: spirv_form(Namespace::Opcode, spirv, &self.capabilities)?,
            is_variadic: list.contains(&"..."),
            takes_long_vectors,
        };
        let overloads = &mut self.word(name).overloads;
        let position = overloads.partition_point(|other| other.rarity <= rarity);
        overloads.insert(position, overload);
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
