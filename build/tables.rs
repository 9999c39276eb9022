//! Writes the tables as Rust. Rows refer to each other by index and not by pointer, so that the
//! loader need not relocate them.

use std::collections::{HashMap, HashSet};

use super::declarations::{Function, Language, Meaning, NAMED_WORDS, Overload, Variable, Word};
use super::syntax::Availability;
use super::types::Type;
use crate::hash::{SLOT_COUNT, first_slot};

/// Rows in which a run is stored once, however often it is added.
#[derive(Default)]
struct Pool {
    rows: Vec<String>,
    starts: HashMap<Vec<String>, usize>,
}

impl Pool {
    fn add(&mut self, run: Vec<String>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.rows.extend_from_slice(run);
            self.rows.len() - run.len()
        })
    }
}

struct Tables<'a> {
    language: &'a Language,
    code: String,
    /// The spellings of all words and fields, end to end.
    text: String,
    types: Pool,
    availabilities: Pool,
    parameters: Pool,
    spirv_forms: Pool,
}

/// The source of `src/tree/builtin/tables.rs`'s body.
pub fn write(language: &Language) -> String {
    let mut tables = Tables {
        language,
        code: String::new(),
        text: String::new(),
        types: Pool::default(),
        availabilities: Pool::default(),
        parameters: Pool::default(),
        spirv_forms: Pool::default(),
    };
    tables.words();
    tables.slots();
    tables.keywords();
    tables.type_keywords();
    tables.functions();
    tables.variables();
    tables.finish()
}

impl Tables<'_> {
    fn table(&mut self, name: &str, ty: &str, rows: &[String]) {
        let length = rows.len();
        let rows = rows.join(",\n");
        self.code += &format!("pub(super) static {name}: [{ty}; {length}] = [\n{rows}\n];\n");
    }

    fn enumeration(&mut self, name: &str, documentation: &str, spellings: &[&str]) {
        self.code += &format!("/// {documentation}\n");
        self.code += "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\n";
        self.code += &format!("pub enum {name} {{\n");
        for text in spellings {
            self.code += &format!("/// `{text}`\n{},\n", variant(text));
        }
        self.code += "}\n";
    }

    /// The index of the word `text`.
    fn name(&self, text: &str) -> usize {
        *self.language.word_indices.get(text).unwrap_or_else(|| panic!("`{text}` is not declared"))
    }

    fn text(&mut self, text: &str) -> String {
        self.text += text;
        run(self.text.len() - text.len(), text.len())
    }

    fn ty(&mut self, ty: &Type) -> String {
        format!("TYPE_{}", self.types.add(vec![ty.expression.clone()]))
    }

    fn availability(&mut self, availability: &Availability) -> usize {
        let Availability { es, gl, extensions, stages, api } = availability;
        let (es, es_end) = version_range(es.as_deref());
        let (gl, gl_end) = version_range(gl.as_deref());
        let mut row = format!("Availability::since({es}, {gl}).until({es_end}, {gl_end})");
        row += &format!(".or(&[{}])", variant_list("Extension", extensions));
        if !stages.is_empty() {
            row += &format!(".in_stages(&[{}])", variant_list("Stage", stages));
        }
        if let Some(api) = api {
            row += &format!(".only(Api::{api})");
        }
        self.availabilities.add(vec![row])
    }

    /// The number of a `SpirvForm`, or 0 for none.
    fn spirv(&mut self, form: Option<&String>) -> usize {
        form.map_or(0, |form| self.spirv_forms.add(vec![form.clone()]) + 1)
    }

    fn words(&mut self) {
        let mut words = Vec::new();
        let mut overloads = Vec::new();
        let mut variables = Vec::new();
        for (index, word) in self.language.words.iter().enumerate() {
            let meaning = match &word.meaning {
                Meaning::Plain => "Plain".to_owned(),
                Meaning::Keyword => format!("Keyword(Keyword::{})", variant(&word.text)),
                Meaning::Type(ty) => format!("Type({})", self.ty(ty)),
            };
            words.push(format!(
                "Word {{ text: {}, meaning: Meaning::{meaning}, availability: {}, \
                 reserved: {}, overloads: {}, variables: {} }}",
                self.text(&word.text),
                self.availability(&word.availability),
                self.availability(&word.reserved),
                run(overloads.len(), word.overloads.len()),
                run(variables.len(), word.variables.len()),
            ));
            for overload in &word.overloads {
                overloads.push(self.overload(index, overload));
            }
            for variable in &word.variables {
                variables.push(self.variable(variable));
            }
        }
        self.code += &format!("pub(in crate::tree) const WORD_COUNT: usize = {};\n", words.len());
        self.table("WORDS", "Word", &words);
        self.table("OVERLOADS", "OverloadRow", &overloads);
        self.table("VARIABLES", "VariableRow", &variables);
        for (index, (constant, text)) in NAMED_WORDS.iter().enumerate() {
            self.code += &format!(
                "impl Name {{\n/// `\"{text}\"`\npub const {constant}: Self = Self({index});\n}}\n"
            );
        }
    }

    /// The hash table that finds a word by its text.
    fn slots(&mut self) {
        let mut slots = [0; SLOT_COUNT];
        for (index, word) in self.language.words.iter().enumerate().skip(1) {
            let mut slot = first_slot(word.text.as_bytes());
            while slots[slot] != 0 {
                slot = (slot + 1) % SLOT_COUNT;
            }
            slots[slot] = index;
        }
        let rows: Vec<String> = slots.iter().map(usize::to_string).collect();
        self.table("SLOTS", "u16", &rows);
    }

    fn keywords(&mut self) {
        let mut keywords = Vec::new();
        let mut rows = Vec::new();
        for (index, word) in self.language.words.iter().enumerate() {
            if matches!(word.meaning, Meaning::Keyword) {
                keywords.push(word.text.as_str());
                rows.push(index.to_string());
            }
        }
        self.enumeration("Keyword", "A keyword that is not a type.", &keywords);
        self.table("KEYWORDS", "u16", &rows);
    }

    /// Writes the function from a type to its first spelling, which is its canonical one.
    fn type_keywords(&mut self) {
        let mut seen = HashSet::new();
        let mut arms = String::new();
        for (index, word) in self.language.words.iter().enumerate() {
            let Meaning::Type(ty) = &word.meaning else { continue };
            let constant = self.ty(ty);
            if seen.insert(constant.clone()) {
                arms += &format!("{constant} => Some(Name({index})),\n");
            }
        }
        self.code += &format!(
            "#[inline]\npub(super) const fn type_keyword(ty: Type) -> Option<Name> {{ \
             match ty {{\n{arms}_ => None }} }}\n"
        );
    }

    fn overload(&mut self, word: usize, overload: &Overload) -> String {
        let mut parameters = Vec::new();
        for parameter in &overload.parameters {
            parameters.push(format!(
                "BuiltinParameter {{ ty: {}, direction: Direction::{}, \
                 requirement: Requirement::{} }}",
                self.ty(&parameter.ty),
                parameter.direction,
                parameter.requirement,
            ));
        }
        format!(
            "OverloadRow {{ function: Builtin::{}, word: {word}, availability: {}, result: {}, \
             parameters: {}, precision: PrecisionRule::{}, spirv: {}, is_variadic: {}, \
             takes_long_vectors: {} }}",
            variant(&overload.function),
            self.availability(&overload.availability),
            self.ty(&overload.result),
            run(self.parameters.add(parameters), overload.parameters.len()),
            overload.precision,
            self.spirv(overload.spirv.as_ref()),
            overload.is_variadic,
            overload.takes_long_vectors,
        )
    }

    fn functions(&mut self) {
        let functions = &self.language.functions;
        let names: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
        let documentation = "What a built-in function does, whatever its spelling and its types.";
        self.enumeration("Builtin", documentation, &names);
        let all: String = names.iter().map(|name| format!("Self::{},", variant(name))).collect();
        self.code += &format!(
            "impl Builtin {{\n/// Every function.\npub const ALL: &[Self] = &[{all}];\n}}\n"
        );
        let mut spellings = Vec::new();
        let mut rows = Vec::new();
        for Function { name, effect } in functions {
            let is_alias = |word: &Word| word.overloads.iter().any(|it| it.function == *name);
            rows.push(format!(
                "FunctionRow {{ spellings: {}, effect: Effect::{}, is_constant: {} }}",
                self.spellings(name, is_alias, &mut spellings),
                effect.variant,
                effect.is_constant,
            ));
        }
        self.table("FUNCTIONS", "FunctionRow", &rows);
        self.table("FUNCTION_SPELLINGS", "u16", &spellings);
    }

    /// Appends the word `modern` and then its aliases, and returns their run.
    fn spellings(
        &self,
        modern: &str,
        is_alias: impl Fn(&Word) -> bool,
        spellings: &mut Vec<String>,
    ) -> String {
        let start = spellings.len();
        spellings.push(self.name(modern).to_string());
        for (index, word) in self.language.words.iter().enumerate() {
            if word.text != modern && is_alias(word) {
                spellings.push(index.to_string());
            }
        }
        run(start, spellings.len() - start)
    }

    fn shape(&mut self, variable: &Variable) -> String {
        let element = match Type::parse(&variable.ty) {
            Ok(ty) => format!("Plain({})", self.ty(&ty)),
            Err(_) => format!("Struct({})", self.name(&variable.ty)),
        };
        let size = match variable.length.as_deref() {
            None => "Single".to_owned(),
            Some("") => "Unsized".to_owned(),
            Some(limit) if limit.starts_with("gl_") => format!("Limit(Limit::{})", variant(limit)),
            Some(length) if length.parse::<u8>().is_ok() => format!("Fixed({length})"),
            Some(computed) => computed.to_owned(),
        };
        format!(
            "Shape {{ element: Element::{element}, size: Size::{size}, precision: Precision::{} }}",
            variable.precision
        )
    }

    fn variable(&mut self, variable: &Variable) -> String {
        let builtin = variant(&variable.canonical);
        let source = match (variable.storage.as_str(), variable.ty.as_str(), variable.value) {
            (_, _, Some(value)) => format!("Number({value})"),
            ("const", "int", _) => format!("Limit(Limit::{})", builtin.trim_end_matches("EXT")),
            ("const", "ivec3", _) => {
                format!("Limits([Limit::{builtin}X, Limit::{builtin}Y, Limit::{builtin}Z])")
            }
            ("const", ..) => builtin.clone(),
            (storage, ..) => format!("Interface(Storage::{})", variant(storage)),
        };
        format!(
            "VariableRow {{ variable: BuiltinVariable::{builtin}, availability: {}, \
             source: Source::{source}, qualifiers: {}, shape: {}, spirv: {} }}",
            self.availability(&variable.availability),
            variable.qualifiers,
            self.shape(variable),
            self.spirv(variable.spirv.as_ref()),
        )
    }

    fn variables(&mut self) {
        let mut names = Vec::new();
        for word in &self.language.words {
            if word.variables.iter().any(|variable| variable.canonical == word.text) {
                names.push(word.text.as_str());
            }
        }
        let documentation = "A built-in variable or constant, whatever its spelling.";
        self.enumeration("BuiltinVariable", documentation, &names);
        let mut spellings = Vec::new();
        let mut runs = Vec::new();
        for &name in &names {
            let is_alias = |word: &Word| word.variables.iter().any(|it| it.canonical == name);
            runs.push(self.spellings(name, is_alias, &mut spellings));
        }
        self.table("VARIABLE_RUNS", "RowRange", &runs);
        self.table("VARIABLE_SPELLINGS", "u16", &spellings);
        self.fields(&names);
    }

    /// A field that has the name of one of `variables` stands for it, as in `gl_PerVertex`.
    fn fields(&mut self, variables: &[&str]) {
        let mut rows = Vec::new();
        for (owner, fields) in &self.language.structs {
            for field in fields {
                let builtin = if variables.contains(&field.name.as_str()) {
                    format!("Some(BuiltinVariable::{})", variant(&field.name))
                } else {
                    "None".to_owned()
                };
                rows.push(format!(
                    "FieldRow {{ owner: {}, text: {}, availability: {}, builtin: {builtin}, \
                     shape: {} }}",
                    self.name(owner),
                    self.text(&field.name),
                    self.availability(&field.availability),
                    self.shape(field),
                ));
            }
        }
        self.table("FIELDS", "FieldRow", &rows);
    }

    fn finish(mut self) -> String {
        let availabilities = std::mem::take(&mut self.availabilities);
        let parameters = std::mem::take(&mut self.parameters);
        self.table("AVAILABILITIES", "Availability", &availabilities.rows);
        self.table("PARAMETERS", "BuiltinParameter", &parameters.rows);
        // A `match` needs no relocation, as a table of rows with slices would.
        self.code +=
            "pub(super) fn spirv_form(number: u16) -> Option<SpirvForm> { match number {\n";
        for (index, form) in self.spirv_forms.rows.iter().enumerate() {
            self.code += &format!("{} => Some({form}),\n", index + 1);
        }
        self.code += "_ => None } }\n";
        for (index, ty) in self.types.rows.iter().enumerate() {
            self.code += &format!("const TYPE_{index}: Type = {ty};\n");
        }
        self.code + &format!("pub(super) static TEXT: &str = {:?};\n", self.text)
    }
}

/// The first version and the one that removes something, from `300` or `100..300`.
fn version_range(versions: Option<&str>) -> (&str, &str) {
    let versions = versions.unwrap_or("NO");
    versions.split_once("..").unwrap_or((versions, "NO"))
}

fn variant_list(enumeration: &str, variants: &[String]) -> String {
    variants.iter().map(|variant| format!("{enumeration}::{variant},")).collect()
}

fn run(start: usize, length: usize) -> String {
    format!("RowRange({start}, {length})")
}

/// `gl_ViewID_OVR` is `ViewIDOVR`, and `dFdx` is `DFdx`.
fn variant(spelling: &str) -> String {
    let mut variant = spelling.trim_start_matches("gl_").replace('_', "");
    variant[..1].make_ascii_uppercase();
    variant
}
