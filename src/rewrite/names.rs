//! Names for what passes have made, and the tokens that a renamed symbol changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::layout::Layout;
use crate::diagnostic::{Sources, Span};
use crate::interface::Naming;
use crate::tree::{Kind, Name, Namespace, Op, Shader, StructKind};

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
    given: HashSet<String>,
    /// For each hint, the last number that was tried.
    numbers: HashMap<String, usize>,
}

struct ShaderNamer<'a> {
    namer: &'a mut Namer,
    taken: &'a mut TakenNames,
    counts: HashMap<Identity, usize>,
    sources: &'a Sources,
    has_read_words: bool,
}

impl Namer {
    /// Gives each internal symbol of `after` a name that is written as it is. `before` is the
    /// shader as it was parsed.
    pub fn name_all(&mut self, before: &Shader, after: &mut Shader, taken: &mut TakenNames) {
        let sources = &before.sources;
        let mut namer = ShaderNamer {
            namer: self,
            taken,
            counts: HashMap::new(),
            sources,
            has_read_words: false,
        };
        namer.name_variables(after);
        for id in Vec::from_iter(after.definitions().map(|(id, _)| id)) {
            let is_parsers = id.index() < before.function_ids().len()
                && before[id].namespace == Namespace::Internal;
            if after[id].namespace == Namespace::Internal && !is_parsers {
                let types = after.type_list(after[id].parameters.iter().map(|&it| after[it].ty));
                after[id].name = namer.name(after, after[id].name, types, Span::NONE);
                after[id].namespace = Namespace::User;
            }
            for parameter in after[id].parameters.clone() {
                if after[parameter].namespace == Namespace::Internal {
                    let function = after[after[id].name].to_owned();
                    after[parameter].name =
                        namer.name(after, after[parameter].name, function, Span::NONE);
                }
            }
        }
        for id in after.types.struct_ids() {
            if after[id].namespace == Namespace::Internal && after[id].kind != StructKind::Block {
                let name = namer.name(after, after[id].name, String::new(), Span::NONE);
                after.types.edit_struct(id, |definition| definition.name = name);
            }
        }
    }
}

impl ShaderNamer<'_> {
    fn name_variables(&mut self, after: &mut Shader) {
        let mut declarations = after.find(Kind::Declaration);
        declarations.sort_unstable();
        for node in declarations {
            let Some(id) = after.declared(node) else { continue };
            let variable = &after[id];
            let is_bare_block =
                variable.name == Name::EMPTY && after.types.block(variable.ty).is_some();
            if variable.namespace != Namespace::Internal || is_bare_block {
                continue;
            }
            after[id].name = if variable.storage.is_interface() {
                // The host knows it by the name that a translation gives it.
                let mut text = String::new();
                Naming::default().global(after, id, &mut text);
                after.names.intern(&text)
            } else {
                let value = after.children(node).first().copied().unwrap_or(node);
                let place =
                    if variable.storage.is_in_function() { after.span(value) } else { Span::NONE };
                self.name(after, variable.name, after.type_name(variable.ty), place)
            };
        }
    }

    fn name(&mut self, shader: &mut Shader, hint: Name, types: String, place: Span) -> Name {
        if !std::mem::replace(&mut self.has_read_words, true) {
            for file in self.sources.files() {
                self.taken.words.extend(file.text.split(|it| !is_in_word(it)).map(String::from));
            }
        }
        let place = self
            .sources
            .file_at(place.start)
            .map(|it| (Arc::clone(&it.name), place.start - it.start));
        let mut identity = Identity { hint: stem(&shader[hint]), types, place, number: 0 };
        let count = self.counts.entry(identity.clone()).or_default();
        identity.number = *count;
        *count += 1;
        let known = self.namer.given.get(&identity).filter(|&it| !self.taken.words.contains(it));
        let text = known.cloned().unwrap_or_else(|| self.free_name(shader, &identity.hint));
        self.taken.given.insert(text.clone());
        let name = shader.names.intern(&text);
        self.namer.given.insert(identity, text);
        name
    }

    fn free_name(&mut self, shader: &Shader, stem: &str) -> String {
        let number = self.taken.numbers.entry_ref(stem).or_insert(0);
        loop {
            *number += 1;
            let text = if *number == 1 { stem.to_owned() } else { format!("{stem}_{number}") };
            let is_glsl = shader.names.find(&text).is_some_and(|name| name.word().is_some());
            if !is_glsl && !self.taken.words.contains(&text) && !self.taken.given.contains(&text) {
                return text;
            }
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// A legal name that is like `hint`, which may be any text.
fn stem(hint: &str) -> String {
    let words = hint.trim_start_matches("gl_").split(|it: char| !it.is_ascii_alphanumeric());
    let stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    if stem.starts_with(|it: char| it.is_ascii_alphabetic()) { stem } else { format!("v{stem}") }
}

/// The new spelling of each token that names a renamed symbol, in folded code too.
pub(super) fn renamed_tokens(
    before: &Shader,
    after: &Shader,
    layout: &Layout,
) -> BTreeMap<usize, String> {
    let tree = &layout.tree;
    let mut renamed = BTreeMap::new();
    let mut note = |token: Option<usize>, old: Name, new: Name| {
        if old != new
            && let Some(token) = token.filter(|&token| layout.spelling(token) == &before[old])
        {
            renamed.insert(token, after[new].to_owned());
        }
    };
    let at = |span: Span| layout.tokens_in(span).map(|tokens| tokens.start);
    for id in before.variable_ids() {
        note(at(tree[id].span), before[id].name, after[id].name);
    }
    let definitions = before.function_ids().map(|id| (id, tree[id].span));
    for (id, span) in definitions.chain(layout.outline.prototypes.iter().copied()) {
        note(at(span), before[id].name, after[id].name);
    }
    let structs = before.types.struct_ids().map(|id| (id, tree[id].span));
    for (id, span) in structs.chain(layout.outline.struct_names.iter().copied()) {
        note(at(span), before[id].name, after[id].name);
    }
    for id in before.types.struct_ids() {
        let names = before[id].fields.iter().zip(&after[id].fields);
        for (written, (old, new)) in tree[id].fields.iter().zip(names) {
            note(at(written.span), old.name, new.name);
        }
    }
    for node in before.node_ids() {
        let Some(tokens) = layout.bare_tokens(node) else { continue };
        match (before.op(node), before.children(node)) {
            (Op::Symbol(id), _) => note(Some(tokens.start), before[id].name, after[id].name),
            (Op::Call(id), _) => note(Some(tokens.start), before[id].name, after[id].name),
            (Op::Field(position), &[base]) => {
                let name = |shader: &Shader| {
                    shader.types.fields(before.ty(base)).get(position as usize).map(|it| it.name)
                };
                if let Some((old, new)) = name(before).zip(name(after)) {
                    note(Some(tokens.end - 1), old, new);
                }
            }
            _ => {}
        }
    }
    renamed
}
