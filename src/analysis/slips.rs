//! The lints that need no analysis, since the shape of the code shows the mistake.

use hashbrown::HashMap;

use crate::diagnostic::{Diagnostic, Span, codes};
use crate::interface::interface_name;
use crate::tree::{
    Direction, Kind, LoopKind, Namespace, NodeId, Op, Shader, Storage, VariableId, find_main,
};
use crate::tree_util::{access, globals_of, uses_where, written_variables};

/// A shader without `main` is a part of a program, and another part may write its outputs.
pub(super) fn warn_of_unwritten_outputs(shader: &Shader, warnings: &mut Vec<Diagnostic>) {
    if find_main(shader).is_none() {
        return;
    }
    let is_written = written_variables(shader, |id| shader[id].storage == Storage::Out);
    for id in globals_of(shader, Storage::Out) {
        let output = &shader[id];
        if !is_written[id.index()] && output.namespace == Namespace::User {
            let name = &shader[interface_name(shader, output)];
            let message = format!("the output `{name}` is never written");
            warnings
                .push(Diagnostic::warning(output.span, message).with_code(codes::UNWRITTEN_OUTPUT));
        }
    }
}

/// `if (x);`. With an `else`, or a macro that leaves only the `;`, it is surely meant.
pub(super) fn empty_branch(shader: &Shader, node: NodeId) -> Option<Diagnostic> {
    let (Op::If, arms) = (shader.op(node), shader.children(node)) else { return None };
    let (&[.., [condition, body]], []) = arms.as_chunks() else { return None };
    if !shader.children(body).is_empty() {
        return None;
    }
    let rest = Span { start: shader.span(condition).end, end: shader.span(body).end };
    let characters = shader.sources.text(rest).chars().filter(|it| !it.is_whitespace());
    let message = "this `;` ends the `if`, so what follows always runs";
    characters
        .eq([')', ';'])
        .then(|| Diagnostic::warning(shader.span(body), message).with_code(codes::EMPTY_IF))
}

/// What the source does with a variable that the header of a `for` declares without a value.
struct Counter {
    /// The condition of that `for`.
    condition: NodeId,
    is_used: bool,
    is_tested_first: bool,
    is_assigned: bool,
}

/// The `i` of each `for (int i; ...)` whose first round reads it before anything sets it.
///
/// The analysis of initialisation misses these, since the later rounds do see a value.
pub(super) fn unset_counters(shader: &Shader) -> Vec<VariableId> {
    let mut counters = HashMap::new();
    for node in shader.find_where(Kind::Loop, |it| shader.op(it) == Op::Loop(LoopKind::For)) {
        let [_, condition] = shader.operands(node);
        for declaration in header_declarations(shader, node) {
            if let (Some(id), []) = (shader.declared(declaration), shader.children(declaration)) {
                let (is_used, is_tested_first, is_assigned) = (false, false, false);
                counters.insert(id, Counter { condition, is_used, is_tested_first, is_assigned });
            }
        }
    }
    for (node, id) in uses_where(shader, |id| counters.contains_key(&id)) {
        let Some(counter) = counters.get_mut(&id) else { continue };
        let is_assigned = access(shader, node) == Direction::Out;
        if !counter.is_used && !is_assigned {
            counter.is_tested_first = shader.ancestors(node).any(|it| it == counter.condition);
        }
        counter.is_used = true;
        counter.is_assigned |= is_assigned;
    }
    counters.retain(|_, it| it.is_tested_first || it.is_used && !it.is_assigned);
    counters.into_keys().collect()
}

/// A header that declares several variables has them as the statements before its loop.
fn header_declarations(shader: &Shader, node: NodeId) -> impl Iterator<Item = NodeId> {
    let [start] = shader.operands(node);
    let siblings = shader.parent(node).map_or(&[][..], |parent| shader.children(parent));
    let before = siblings[..shader.position(node)].iter().rev().copied();
    let loop_start = shader.span(node).start;
    before.take_while(move |&it| shader.span(it).start > loop_start).chain([start])
}

pub(super) fn unset_counter(shader: &Shader, id: VariableId) -> Diagnostic {
    let name = &shader[shader[id].name];
    let warning = Diagnostic::warning(shader[id].span, format!("`{name}` starts without a value"));
    warning
        .with_note("only WebGL makes it zero: give it a value here")
        .with_code(codes::UNSET_COUNTER)
}
