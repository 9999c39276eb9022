//! Writes the tables as Rust. Rows refer to each other by index, so that a process starts without
//! relocating them.

use std::collections::HashMap;

use super::declarations::{Availability, Language, Meaning, NAMED_WORDS, Overload, Variable, Word};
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
    text: String,
    types: Pool,
    availabilities: Pool,
    parameters: Pool,
}

/// The source of `src/tree/builtin/tables.rs`'s body.
pub fn write(language: &Language) -> String {
    let (types, availabilities, parameters) = Default::default();
    let mut tables = Tables {
        language,
        code: String::new(),
        text: String::new(),
        types,
        availabilities,
        parameters,
    };
    tables.words();
    tables.slots();
    tables.keywords();
    tables.functions();
    tables.variables();
    tables.finish()
}

impl Tables<'_> {
    fn table(&mut self, name: &str, ty: &str, rows: impl IntoIterator<Item = String>) {
        let rows: Vec<_> = rows.into_iter().collect();
        self.code += &format!(
            "pub(super) static {name}: [{ty}; {}] = [\n{}\n];\n",
            rows.len(),
            rows.join(",\n")
        );
    }

    fn enumeration(&mut self, name: &str, documentation: &str, spellings: &[&str]) {
        let variants: String =
            spellings.iter().map(|text| format!("/// `{text}`\n{},\n", variant(text))).collect();
        self.code += &format!(
            "/// {documentation}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\n\
             pub enum {name} {{\n{variants}}}\n"
        );
    }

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
        let [(es, es_end), (gl, gl_end)] = [es, gl].map(|versions| {
            let versions = versions.as_deref().unwrap_or("NO");
            versions.split_once("..").unwrap_or((versions, "NO"))
        });
        let list = |ty: &str, items: &[String]| {
            items.iter().map(|item| format!("{ty}::{item},")).collect::<String>()
        };
        let mut row = format!("Availability::since({es}, {gl}).until({es_end}, {gl_end})");
        row += &format!(".or(&[{}])", list("Extension", extensions));
        row.extend(
            (!stages.is_empty()).then(|| format!(".in_stages(&[{}])", list("Stage", stages))),
        );
        row.extend(api.iter().map(|api| format!(".only(Api::{api})")));
        self.availabilities.add(vec![row])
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
                "Word {{ text: {}, meaning: Meaning::{meaning}, availability: {}, reserved: {}, overloads: {}, \
                 variables: {} }}",
                self.text(&word.text),
                self.availability(&word.availability),
                self.availability(&word.reserved),
                run(overloads.len(), word.overloads.len()),
                run(variables.len(), word.variables.len()),
            ));
            overloads.extend(word.overloads.iter().map(|overload| self.overload(index, overload)));
            variables.extend(word.variables.iter().map(|variable| self.variable(variable)));
        }
        self.code += &format!("pub(in crate::tree) const WORD_COUNT: usize = {};\n", words.len());
        self.table("WORDS", "Word", words);
        self.table("OVERLOADS", "OverloadRow", overloads);
        self.table("VARIABLES", "VariableRow", variables);
        for (index, (constant, text)) in NAMED_WORDS.iter().enumerate() {
            self.code += &format!(
                "impl Name {{\n/// `\"{text}\"`\npub const {constant}: Self = Self({index});\n}}\n"
            );
        }
    }

    fn slots(&mut self) {
        let mut slots = [0; SLOT_COUNT];
        for (index, word) in self.language.words.iter().enumerate().skip(1) {
            let mut slot = first_slot(word.text.as_bytes());
            while slots[slot] != 0 {
                slot = (slot + 1) % SLOT_COUNT;
            }
            slots[slot] = index;
        }
        self.table("SLOTS", "u16", slots.iter().map(usize::to_string));
    }

    fn keywords(&mut self) {
        let words = self.language.words.iter();
        let is_keyword = |word: &&Word| matches!(word.meaning, Meaning::Keyword);
        let keywords: Vec<_> =
            words.clone().filter(is_keyword).map(|word| word.text.as_str()).collect();
        self.enumeration("Keyword", "A keyword that is not a type.", &keywords);
        self.table(
            "KEYWORDS",
            "u16",
            keywords.iter().map(|text| self.name(text).to_string()).collect::<Vec<_>>(),
        );
        // A type's first spelling is its canonical one.
        let mut types: Vec<(String, usize)> = Vec::new();
        for (index, word) in words.enumerate() {
            let Meaning::Type(ty) = &word.meaning else { continue };
            let ty = self.ty(ty);
            if types.iter().all(|(other, _)| *other != ty) {
                types.push((ty, index));
            }
        }
        let arms: String =
            types.iter().map(|(ty, index)| format!("{ty} => Some(Name({index})),\n")).collect();
        self.code += &format!(
            "#[inline]\npub(super) const fn type_keyword(ty: Type) -> Option<Name> {{ \
             match ty {{\n{arms}_ => None }} }}\n"
        );
    }

    fn overload(&mut self, word: usize, overload: &Overload) -> String {
        let parameters = overload.parameters.iter().map(|parameter| {
            let ty = self.ty(&parameter.ty);
            let direction = parameter.direction;
            let requirement = &parameter.requirement;
            format!(
                "BuiltinParameter {{ ty: {ty}, direction: Direction::{direction}, \
                 requirement: Requirement::{requirement} }}"
            )
        });
        let parameters = parameters.collect();
        format!(
            "OverloadRow {{ function: Builtin::{}, word: {word}, availability: {}, result: {}, parameters: {}, \
             precision: PrecisionRule::{} }}",
            variant(&overload.function),
            self.availability(&overload.availability),
            self.ty(&overload.result),
            run(self.parameters.add(parameters), overload.parameters.len()),
            overload.precision,
        )
    }

    fn functions(&mut self) {
        let functions = &self.language.functions;
        let names: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
        self.enumeration(
            "Builtin",
            "What a built-in function does, whatever its spelling and its types.",
            &names,
        );
        let all: String = names.iter().map(|name| format!("Self::{},", variant(name))).collect();
        self.code += &format!(
            "impl Builtin {{\n/// Every function.\npub const ALL: &[Self] = &[{all}];\n}}\n"
        );
        let mut spellings = Vec::new();
        let rows = functions.iter().map(|function| {
            let means_it = |word: &Word| word.overloads.iter().any(|overload| overload.function == function.name);
            let spellings = self.spellings(&function.name, means_it, &mut spellings);
            let effect = &function.effect;
            let is_constant = function.is_constant;
            format!("FunctionRow {{ spellings: {spellings}, effect: Effect::{effect}, is_constant: {is_constant} }}")
        });
        self.table("FUNCTIONS", "FunctionRow", rows.collect::<Vec<_>>());
        self.table("FUNCTION_SPELLINGS", "u16", spellings);
    }

    /// Appends the word `modern`, then the other words that mean the same, and returns their run.
    fn spellings(
        &self,
        modern: &str,
        means_it: impl Fn(&Word) -> bool,
        spellings: &mut Vec<String>,
    ) -> String {
        let start = spellings.len();
        let aliases =
            self.language.words.iter().filter(|word| word.text != modern && means_it(word));
        let texts = [modern].into_iter().chain(aliases.map(|word| word.text.as_str()));
        spellings.extend(texts.map(|text| self.name(text).to_string()));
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
            "VariableRow {{ variable: BuiltinVariable::{builtin}, availability: {}, source: Source::{source}, \
             is_patch: {}, shape: {} }}",
            self.availability(&variable.availability),
            variable.is_patch,
            self.shape(variable),
        )
    }

    fn variables(&mut self) {
        let is_modern =
            |word: &&Word| word.variables.iter().any(|variable| variable.canonical == word.text);
        let names: Vec<_> =
            self.language.words.iter().filter(is_modern).map(|word| word.text.as_str()).collect();
        self.enumeration(
            "BuiltinVariable",
            "A built-in variable or constant, whatever its spelling.",
            &names,
        );
        let mut spellings = Vec::new();
        let runs = names.iter().map(|&name| {
            self.spellings(
                name,
                |word| word.variables.iter().any(|it| it.canonical == name),
                &mut spellings,
            )
        });
        self.table("VARIABLE_RUNS", "Run", runs.collect::<Vec<_>>());
        self.table("VARIABLE_SPELLINGS", "u16", spellings);
        let mut rows = Vec::new();
        for (owner, fields) in &self.language.structs {
            for field in fields {
                let is_builtin = names.contains(&field.name.as_str());
                rows.push(format!(
                    "FieldRow {{ owner: {}, text: {}, availability: {}, builtin: {}, shape: {} }}",
                    self.name(owner),
                    self.text(&field.name),
                    self.availability(&field.availability),
                    if is_builtin {
                        format!("Some(BuiltinVariable::{})", variant(&field.name))
                    } else {
                        "None".to_owned()
                    },
                    self.shape(field),
                ));
            }
        }
        self.table("FIELDS", "FieldRow", rows);
    }

    fn finish(mut self) -> String {
        self.table("AVAILABILITIES", "Availability", self.availabilities.rows.clone());
        self.table("PARAMETERS", "BuiltinParameter", self.parameters.rows.clone());
        let types = self
            .types
            .rows
            .iter()
            .enumerate()
            .map(|(index, ty)| format!("const TYPE_{index}: Type = {ty};\n"));
        self.code.extend(types);
        self.code + &format!("pub(super) static TEXT: &str = {:?};\n", self.text)
    }
}

fn run(start: usize, length: usize) -> String {
    format!("Run({start}, {})", start + length)
}

/// `gl_ViewID_OVR` is `ViewIDOVR`, and `dFdx` is `DFdx`.
fn variant(spelling: &str) -> String {
    let mut variant = spelling.trim_start_matches("gl_").replace('_', "");
    variant[..1].make_ascii_uppercase();
    variant
}
