//! The text that names a symbol which has been renamed or removed.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::layout::Layout;
use super::text;
use crate::diagnostic::{Diagnostic, Report, Span, codes};
use crate::tree::{Kind, Name, Op, Shader};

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

/// The globals and functions of `before` whose names nothing in `after` has.
pub(super) fn lost_names(before: &Shader, after: &Shader) -> HashSet<String> {
    let globals = before.globals().map(|(id, _)| before[id].name);
    let mut lost = HashSet::<Name>::from_iter(
        globals.chain(before.definitions().map(|(id, _)| before[id].name)),
    );
    for id in after.find(Kind::Declaration).into_iter().filter_map(|node| after.declared(node)) {
        lost.remove(&after[id].name);
    }
    for (id, _) in after.definitions() {
        lost.remove(&after[id].name);
    }
    lost.into_iter().map(|name| before[name].to_owned()).collect()
}

/// A warning for each of the `lost` names that the files of `found` still have, although its tree
/// does not. That is in code which no set of defines reaches.
pub(super) fn stale_uses(found: &Shader, mut lost: HashSet<String>) -> Report {
    let variables = found.variable_ids().map(|id| found[id].name);
    let members = found.types.struct_ids().flat_map(|id| &found[id].fields).map(|it| it.name);
    for name in variables.chain(members).chain(found.function_ids().map(|id| found[id].name)) {
        lost.remove(&found[name]);
    }
    let mut warnings = Vec::new();
    for file in found.sources.files() {
        let tokens = if lost.is_empty() { Vec::new() } else { text::tokens(&file.text) };
        for (_, range) in tokens {
            if let Some(name) = lost.take(&file.text[range.clone()]) {
                let message =
                    format!("`{name}` is gone, but code that was not read still names it");
                let warning = Diagnostic::warning(Span::of(range).rebased(file.start), message);
                warnings.push(warning.with_note("add the `--defines` that reach this"));
            }
        }
    }
    Report::new(&found.sources, warnings).or_code(codes::STALE_NAME)
}
