//! Finds names to which the host's hash function gives one result.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Name, Namespace, Shader};

#[derive(Clone, Copy)]
struct HashedName {
    hash: u64,
    name: Name,
    span: Span,
}

/// Fails if two of the user's names in `shader` have the same hash.
pub(super) fn check_collisions(shader: &Shader, hash: &dyn Fn(&str) -> u64) -> Result<()> {
    let mut names = Vec::new();
    for_each_name(shader, &mut |name, namespace, span| {
        if namespace == Namespace::User && name != Name::EMPTY && name != Name::MAIN {
            names.push(HashedName { hash: hash(&shader[name]), name, span });
        }
    });
    tiny_sort::stable::sort_by_key(&mut names, |it| (it.hash, it.name));
    for pair in names.windows(2) {
        let first = pair[0];
        let second = pair[1];
        if first.hash == second.hash && first.name != second.name {
            let first_name = &shader[first.name];
            let second_name = &shader[second.name];
            let message = format!("`{first_name}` and `{second_name}` have the same hash");
            return Err(Diagnostic::error(second.span, message));
        }
    }
    Ok(())
}

fn for_each_name(shader: &Shader, visit: &mut dyn FnMut(Name, Namespace, Span)) {
    for id in shader.variable_ids() {
        let variable = &shader[id];
        visit(variable.name, variable.namespace, variable.span);
    }
    for id in shader.function_ids() {
        let function = &shader[id];
        visit(function.name, function.namespace, function.span);
    }
    for id in shader.types.struct_ids() {
        let definition = &shader[id];
        for field in &definition.fields {
            visit(field.name, definition.namespace, field.span);
        }
        visit(definition.name, definition.namespace, definition.span);
    }
}
