//! What the parser does as it reads, done again for a tree that a user has edited.

use hashbrown::HashSet;

use super::{is_written, uses_where};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::{Naming, interface_name};
use crate::tree::{
    Kind, Known, Name, Namespace, NodeId, Op, Shader, StaticUse, StructKind, Type, VariableId,
};

/// Forgets which variables are named and written, except where folding has removed the uses.
pub(crate) fn forget_static_use(shader: &mut Shader) {
    for id in shader.variable_ids() {
        let variable = &mut shader[id];
        if variable.known == Known::Nothing && !variable.static_use.contains(StaticUse::MEASURED) {
            variable.static_use -= StaticUse::NAMED | StaticUse::WRITTEN;
        }
    }
}

/// Adds what the tree does now to the [`StaticUse`] of its variables and members.
pub(crate) fn record_static_use(shader: &mut Shader) {
    for (node, id) in uses_where(shader, |_| true) {
        shader[id].static_use |= StaticUse::NAMED;
        if is_written(shader, node) {
            shader[id].static_use |= StaticUse::WRITTEN;
            if !is_loop_step(shader, node, id) {
                shader[id].static_use -= StaticUse::LOOP_INDEX;
            }
        }
    }
    for node in shader.find(Kind::Field) {
        if let (Op::Field(position), &[base]) = (shader.op(node), shader.children(node)) {
            shader.types.select_field(shader.ty(base), position);
        }
    }
}

/// Whether `node` is written by the step of the loop that declares `index`.
fn is_loop_step(shader: &Shader, node: NodeId, index: VariableId) -> bool {
    let Some(step) = shader.parent(node) else { return false };
    let Some(owner) = shader.parent(step) else { return false };
    let (Op::Loop(_), &[start, _, own_step, _]) = (shader.op(owner), shader.children(owner)) else {
        return false;
    };
    own_step == step && shader.declared(start) == Some(index)
}

/// Checks that the user's names are identifiers, and that those which no writer may change are
/// unique.
pub(crate) fn check_names(shader: &Shader) -> Result<()> {
    for node in shader.find(Kind::Declaration) {
        let Some(id) = shader.declared(node) else { continue };
        let variable = &shader[id];
        let may_be_empty =
            shader.types.block(variable.ty).is_some() || variable.storage.is_in_function();
        if variable.name != Name::EMPTY || !may_be_empty {
            check_identifier(shader, variable.name, variable.namespace, variable.span)?;
        }
    }
    check_functions(shader)?;
    check_structs(shader)?;
    check_interface(shader)
}

pub(super) fn check_identifier(
    shader: &Shader,
    name: Name,
    namespace: Namespace,
    span: Span,
) -> Result<()> {
    // The writers spell any hint as an identifier.
    let fault = if namespace == Namespace::User { name_fault(&shader[name]) } else { None };
    fault.map_or(Ok(()), |message| Err(Diagnostic::error(span, message)))
}

/// Why a user cannot call anything `text`, if that is so.
pub(crate) fn name_fault(text: &str) -> Option<String> {
    let is_identifier = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let fault = match text {
        _ if !is_identifier => "is not an identifier",
        _ if text.starts_with("gl_") => "starts with `gl_`, which is reserved",
        _ if text.len() > Naming::LONGEST => "is too long",
        _ => return None,
    };
    Some(format!("the name `{}` {fault}", text.escape_debug()))
}

fn check_functions(shader: &Shader) -> Result<()> {
    let mut signatures: HashSet<(Name, Vec<Type>)> = HashSet::new();
    for (id, _) in shader.definitions() {
        let function = &shader[id];
        check_identifier(shader, function.name, function.namespace, function.span)?;
        let mut types = Vec::new();
        for &id in function.parameters.iter() {
            let parameter = &shader[id];
            if parameter.name != Name::EMPTY {
                check_identifier(shader, parameter.name, parameter.namespace, parameter.span)?;
            }
            types.push(parameter.ty);
        }
        if function.namespace == Namespace::User && !signatures.insert((function.name, types)) {
            return Err(declared_twice(shader, function.name, function.span));
        }
    }
    Ok(())
}

fn check_structs(shader: &Shader) -> Result<()> {
    for id in shader.types.struct_ids() {
        let definition = &shader[id];
        if definition.name != Name::EMPTY || definition.kind == StructKind::Block {
            check_identifier(shader, definition.name, definition.namespace, definition.span)?;
        }
        let mut names = HashSet::new();
        for field in &definition.fields {
            check_identifier(shader, field.name, definition.namespace, field.span)?;
            if !names.insert(field.name) {
                return Err(declared_twice(shader, field.name, field.span));
            }
        }
    }
    Ok(())
}

/// The host and the other stages know these by name. Each kind of block has names of its own.
fn check_interface(shader: &Shader) -> Result<()> {
    let mut names = HashSet::new();
    names.insert((Name::MAIN, Namespace::User, None));
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if !variable.storage.is_interface() {
            continue;
        }
        let mut declare = |name, namespace, block_storage| {
            if names.insert((name, namespace, block_storage)) {
                Ok(())
            } else {
                Err(declared_twice(shader, name, variable.span))
            }
        };
        let Some(block) = shader.types.block(variable.ty) else {
            declare(variable.name, variable.namespace, None)?;
            continue;
        };
        let namespace = shader[block].namespace;
        if variable.name == Name::EMPTY {
            for field in &shader[block].fields {
                declare(field.name, namespace, None)?;
            }
        } else {
            declare(variable.name, variable.namespace, None)?;
        }
        declare(interface_name(shader, variable), namespace, Some(variable.storage))?;
    }
    Ok(())
}

fn declared_twice(shader: &Shader, name: Name, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("the name `{}` is declared twice", shader[name].escape_debug()))
}
