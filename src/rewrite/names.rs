//! Names for what passes have made.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::text::is_in_word;
use crate::diagnostic::{Sources, Span};
use crate::interface::Naming;
use crate::tree::{FunctionId, Name, Namespace, NodeId, Op, Shader, Struct, StructKind, Variable};
use crate::tree_util::is_glsl_word;

/// What tells one new symbol from another, whichever macros are defined.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    hint: String,
    /// The types of a global or a function.
    types: String,
    /// The file and the offset of the code that a local is made for.
    place: Option<(Arc<str>, u32)>,
    /// How many symbols of the shader have come before it with all of the above.
    number: usize,
}

/// Gives a new symbol one name under every set of defines, and in every shader that shares its
/// file.
#[derive(Default)]
pub(super) struct Namer {
    given: HashMap<Identity, String>,
}

/// The names of one shader, under all of its sets of defines.
#[derive(Default)]
pub(super) struct TakenNames {
    /// Each word of its files, in live code or not.
    words: HashSet<String>,
    /// Those of them that follow a `#define`.
    macros: HashSet<String>,
    given: HashSet<String>,
    /// For each hint, the last number that was tried.
    numbers: HashMap<String, usize>,
}

struct ShaderNamer<'a> {
    namer: &'a mut Namer,
    taken: &'a mut TakenNames,
    before: &'a Shader,
    after: &'a mut Shader,
    counts: HashMap<Identity, usize>,
}

impl Namer {
    /// Gives each symbol that passes have made or moved a name that can be written as it is.
    pub fn name_all(&mut self, before: &Shader, after: &mut Shader, taken: &mut TakenNames) {
        if after.node_count() > before.node_count() {
            taken.read_words(&before.sources);
        }
        let mut namer = ShaderNamer { namer: self, taken, before, after, counts: HashMap::new() };
        namer.name_globals();
        for (function, _) in Vec::from_iter(namer.after.definitions()) {
            namer.name_locals(function);
        }
    }
}

impl TakenNames {
    fn read_words(&mut self, sources: &Sources) {
        for file in sources.files() {
            let mut previous = "";
            for word in file.text.split(|it| !is_in_word(it)).filter(|word| !word.is_empty()) {
                if std::mem::replace(&mut previous, word) == "define" {
                    self.macros.insert(word.into());
                }
                self.words.get_or_insert_with(word, str::to_owned);
            }
        }
    }
}

impl ShaderNamer<'_> {
    fn name_globals(&mut self) {
        for (id, _) in Vec::from_iter(self.after.globals()) {
            let Variable { name, namespace, storage, ty, .. } = self.after[id];
            if namespace != Namespace::Internal || name == Name::EMPTY && storage.is_interface() {
                continue;
            }
            self.after[id].name = if storage.is_interface() {
                // The host knows it by the name that a translation gives it.
                let mut text = String::new();
                Naming::default().global(self.after, id, &mut text);
                self.after.names.intern(&text)
            } else {
                self.name(name, self.after.type_name(ty), Span::NONE)
            };
        }
        for (id, _) in Vec::from_iter(self.after.definitions()) {
            let is_parsers = id.index() < self.before.function_ids().len()
                && self.before[id].namespace == Namespace::Internal;
            if self.after[id].namespace == Namespace::Internal && !is_parsers {
                let after = &*self.after;
                let types = after.type_list(after[id].parameters.iter().map(|&it| after[it].ty));
                self.after[id].name = self.name(after[id].name, types, Span::NONE);
                self.after[id].namespace = Namespace::User;
            }
        }
        for id in self.after.types.struct_ids() {
            let Struct { name, namespace, ref kind, .. } = self.after[id];
            if namespace == Namespace::Internal && *kind != StructKind::Block {
                let name = self.name(name, String::new(), Span::NONE);
                self.after.types.edit_struct(id, |definition| definition.name = name);
            }
        }
    }

    /// A local that a pass has brought into `function` keeps its name if nothing else there has
    /// that. One that it has made up does so only in a function that is all new.
    fn name_locals(&mut self, function: FunctionId) {
        let (before, after) = (self.before, &*self.after);
        let Some(body) = after.body(function) else { return };
        let is_old = |node: NodeId| node.index() < before.node_count();
        let mut locals = Vec::from_iter(after[function].parameters.iter().map(|&id| (id, body)));
        let mut owners: HashMap<Name, HashSet<Op>> = HashMap::new();
        for node in after.descendants(body) {
            match after.op(node) {
                Op::Declaration(id) => locals.push((id, node)),
                op @ Op::Symbol(id) => drop(owners.entry(after[id].name).or_default().insert(op)),
                op @ Op::Call(id) => drop(owners.entry(after[id].name).or_default().insert(op)),
                _ => {}
            }
        }
        for &(id, _) in &locals {
            owners.entry(after[id].name).or_default().insert(Op::Symbol(id));
        }
        let is_all_new = !after.descendants(body).any(is_old);
        for (id, node) in locals {
            let after = &*self.after;
            let Variable { name, namespace, ty, .. } = after[id];
            let is_unique = owners[&name].len() == 1;
            let can_keep = if namespace == Namespace::Internal {
                let text = &after[name];
                is_all_new
                    && is_unique
                    && stem(text) == text
                    && name.word().is_none()
                    && !self.taken.macros.contains(text)
            } else {
                let is_at_home = node == body
                    || is_old(node) && before.enclosing_function(node) == Some(function);
                is_unique || is_at_home
            };
            if !can_keep {
                let place = after.span(after.children(node).first().copied().unwrap_or(node));
                self.after[id].name = self.name(name, after.type_name(ty), place);
            }
        }
    }

    fn name(&mut self, hint: Name, types: String, place: Span) -> Name {
        let file = self.before.sources.file_at(place.start);
        let place = file.map(|file| (Arc::clone(&file.name), place.start - file.start));
        let mut identity = Identity { hint: stem(&self.after[hint]), types, place, number: 0 };
        let count = self.counts.entry(identity.clone()).or_default();
        identity.number = *count;
        *count += 1;
        let known = self.namer.given.get(&identity).filter(|&it| !self.taken.words.contains(it));
        let text = known.cloned().unwrap_or_else(|| self.free_name(&identity.hint));
        self.taken.given.insert(text.clone());
        let name = self.after.names.intern(&text);
        self.namer.given.insert(identity, text);
        name
    }

    fn free_name(&mut self, stem: &str) -> String {
        let number = self.taken.numbers.entry_ref(stem).or_insert(0);
        loop {
            *number += 1;
            let text = if *number == 1 { stem.to_owned() } else { format!("{stem}_{number}") };
            let is_glsl =
                self.after.names.find(&text).is_some_and(|name| is_glsl_word(self.after, name));
            if !is_glsl && !self.taken.words.contains(&text) && !self.taken.given.contains(&text) {
                return text;
            }
        }
    }
}

/// A legal name that is like `hint`, which may be any text.
fn stem(hint: &str) -> String {
    let words = hint.trim_start_matches("gl_").split(|it: char| !it.is_ascii_alphanumeric());
    let stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    if stem.starts_with(|it: char| it.is_ascii_alphabetic()) { stem } else { format!("v{stem}") }
}
