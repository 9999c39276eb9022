//! Finding and changing a shader's symbols by the names that its author gave them.

use super::{declare_global, whole_selection};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::front::with_advice;
use crate::tree::{
    CallGraph, FunctionId, Kind, Meaning, Name, Namespace, NodeId, Op, Qualifiers, Shader, Storage,
    StructKind, Type, Variable, VariableId,
};
use crate::tree_util::{are_equal, deep_copy, expression_at, uses_of};

/// The variable called `name` that is declared outside functions.
pub fn find_global(shader: &Shader, name: &str) -> Option<VariableId> {
    let name = shader.names.find(name)?;
    let mut globals = shader.globals().map(|(id, _)| id);
    globals.find(|&id| shader[id].name == name && shader[id].namespace == Namespace::User)
}

/// Each overload of the function called `name`, whether it has a body or only a prototype.
pub fn find_functions(shader: &Shader, name: &str) -> Vec<FunctionId> {
    shader.own_functions().filter(|&id| &shader[shader[id].name] == name).collect()
}

/// The one function called `name`.
///
/// # Errors
/// If there is none, or it has several overloads.
pub fn find_function(shader: &Shader, name: &str) -> Result<FunctionId> {
    match find_functions(shader, name)[..] {
        [] => Err(no_such_function(shader, name)),
        [function] => Ok(function),
        [_, second, ..] => {
            let message = format!("`{name}` has several overloads");
            Err(Diagnostic::error(shader[second].span, message))
        }
    }
}

pub(super) fn no_such_function(shader: &Shader, name: &str) -> Diagnostic {
    let error = Diagnostic::error(Span::NONE, format!("there is no function `{name}`"));
    let names = shader.definitions().map(|(id, _)| &shader[shader[id].name]);
    with_advice(error, did_you_mean(name, names))
}

/// Renames the global variable, struct or function called `old`, with all of its overloads.
///
/// # Errors
/// If there is none, or `new` is no identifier, is a word of GLSL, or is declared anywhere in the
/// shader, where it could hide the symbol or be hidden by it.
pub fn rename(shader: &mut Shader, old: &str, new: &str) -> Result<()> {
    let name = free_name(shader, new)?;
    let variable = find_global(shader, old);
    let functions = find_functions(shader, old);
    let structure = shader.types.struct_ids().find(|&id| {
        shader[id].kind == StructKind::Global && &shader[shader[id].name] == old && !old.is_empty()
    });
    if variable.is_none() && functions.is_empty() && structure.is_none() {
        let message = format!("there is no global variable, struct or function `{old}`");
        return Err(Diagnostic::error(Span::NONE, message));
    }
    if let Some(id) = variable {
        shader[id].name = name;
    }
    for id in functions {
        shader[id].name = name;
    }
    if let Some(id) = structure {
        shader.types.edit_struct(id, |definition| definition.name = name);
    }
    Ok(())
}

/// `text` as a name that the user could declare, and that `shader` does not use.
fn free_name(shader: &mut Shader, text: &str) -> Result<Name> {
    let name = shader.names.intern(text);
    super::review::check_identifier(shader, name, Namespace::User, Span::NONE)?;
    if is_glsl_word(shader, name) {
        return Err(Diagnostic::error(Span::NONE, format!("`{text}` is a word of GLSL")));
    }
    match declaration_of(shader, name) {
        Some(span) => Err(Diagnostic::error(span, format!("`{text}` is already declared"))),
        None => Ok(name),
    }
}

/// Whether `name` is a keyword, a reserved word or a built-in function.
pub(crate) fn is_glsl_word(shader: &Shader, name: Name) -> bool {
    name.word().is_some_and(|word| {
        word.meaning() != Meaning::Plain
            || word.overloads().len() > 0
            || shader.dialect.allows(word.reserved())
    })
}

/// Where anything but a member of a struct is declared as `name`.
fn declaration_of(shader: &Shader, name: Name) -> Option<Span> {
    let variables = shader.find(Kind::Declaration).into_iter().filter_map(|it| shader.declared(it));
    let parameters = shader.definitions().flat_map(|(id, _)| shader[id].parameters.clone());
    let mut declared = Vec::new();
    for variable in variables.chain(parameters).map(|id| &shader[id]) {
        declared.push((variable.name, variable.namespace, variable.span));
        if variable.name == Name::EMPTY {
            let members = shader.types.fields(variable.ty).iter();
            declared.extend(members.map(|it| (it.name, variable.namespace, it.span)));
        }
    }
    for id in find_functions(shader, &shader[name]) {
        declared.push((name, Namespace::User, shader[id].span));
    }
    for definition in shader.types.struct_ids().map(|id| &shader[id]) {
        declared.push((definition.name, definition.namespace, definition.span));
    }
    let found =
        declared.iter().find(|&&(it, namespace, _)| it == name && namespace == Namespace::User);
    found.map(|&(_, _, span)| span)
}

/// Declares an output `name` in `earlier`, and the input that receives it in `later`. Returns the
/// two. An integer is `flat`.
///
/// # Errors
/// If `name` is not [free](rename) in both, or either stage has arrays of vertices there.
pub fn add_varying(
    earlier: &mut Shader,
    later: &mut Shader,
    name: &str,
    ty: Type,
) -> Result<[VariableId; 2]> {
    let output = varying(earlier, name, ty, Storage::Out)?;
    let input = varying(later, name, ty, Storage::In)?;
    Ok([declare_global(earlier, output, None)?, declare_global(later, input, None)?])
}

fn varying(shader: &mut Shader, name: &str, ty: Type, storage: Storage) -> Result<Variable> {
    let name = free_name(shader, name)?;
    let mut variable = Variable::internal(name, ty, shader.highest_precision(ty), storage);
    variable.namespace = Namespace::User;
    variable.qualifiers.set(Qualifiers::FLAT, ty.is_integer());
    let message = if !ty.is_numeric() || ty.is_bool() {
        "a varying that is added must be a number, a vector or a matrix"
    } else if variable.is_per_vertex(shader.stage()) {
        "this stage needs an array of vertices: declare it with `inject`"
    } else {
        return Ok(variable);
    };
    Err(Diagnostic::error(Span::NONE, message))
}

/// Makes each call of `old` a call of `new`. Calls that `new` itself comes to make stay, so it can
/// wrap `old`. If `old` is `main`, the two exchange their names.
///
/// # Errors
/// If the two differ in their parameters or their results.
pub fn override_function(shader: &mut Shader, old: FunctionId, new: FunctionId) -> Result<()> {
    let parameters = |id: FunctionId| {
        shader[id].parameters.iter().map(|&it| (shader[it].ty, shader[it].storage))
    };
    if shader[old].result != shader[new].result || parameters(old).ne(parameters(new)) {
        let [old_name, new_name] = [old, new].map(|id| &shader[shader[id].name]);
        let message = format!("`{new_name}` does not take and return what `{old_name}` does");
        return Err(
            Diagnostic::error(shader[new].span, message).with_label(shader[old].span, "here")
        );
    }
    if shader[old].is_main() {
        let (name, namespace) = (shader[new].name, shader[new].namespace);
        (shader[new].name, shader[new].namespace) = (Name::MAIN, Namespace::User);
        (shader[old].name, shader[old].namespace) = (name, namespace);
        return Ok(());
    }
    let is_inside = CallGraph::new(shader).reachable([new]);
    let calls = shader.find_where(Kind::Call, |call| {
        shader.op(call) == Op::Call(old)
            && shader.enclosing_function(call).is_none_or(|caller| !is_inside[caller.index()])
    });
    shader.set_ops(calls.into_iter().map(|call| (call, Op::Call(new))))
}

/// Replaces a variable or a part of one, such as `gl_FragData[1]` or `gl_Fog.color`, wherever it is
/// read or written. Both are GLSL that sees the shader's globals. Returns how many there were.
///
/// # Errors
/// If the two differ in type, if `new` cannot be assigned where `old` is, or if `old` is also
/// reached another way, as through a computed index.
pub fn replace_expression(shader: &mut Shader, old: &str, new: &str) -> Result<usize> {
    let old_model = expression_at(shader, Shader::ROOT, old)?.id();
    let new_model = expression_at(shader, Shader::ROOT, new)?.id();
    let Some(root) = shader.root_variable(old_model) else {
        let message = format!("`{old}` is not a variable, or a part of one");
        return Err(Diagnostic::error(Span::NONE, message));
    };
    if shader.ty(old_model) != shader.ty(new_model) {
        let [was, is] = [old_model, new_model].map(|it| shader.type_name(shader.ty(it)));
        return Err(Diagnostic::error(
            Span::NONE,
            format!("`{new}` is `{is}`, but `{old}` is `{was}`"),
        ));
    }
    let steps = Vec::from_iter(shader.selections(old_model));
    let mut found = Vec::new();
    for node in uses_of(shader, root) {
        let Some(part) = follow(shader, node, &steps).map_err(|span| {
            Diagnostic::error(span, format!("this may reach `{old}` too, and cannot be replaced"))
        })?
        else {
            continue;
        };
        if super::is_written(shader, part) && !shader.is_lvalue(new_model) {
            let span = shader.span(whole_selection(shader, part));
            return Err(Diagnostic::error(span, format!("`{new}` cannot be assigned to")));
        }
        found.push(part);
    }
    for &node in &found {
        let copy = deep_copy(shader, new_model);
        let top = copy.id();
        shader.replace(node, copy);
        shader.retype(shader.parent(top))?;
    }
    Ok(found.len())
}

/// The node that selects from the variable at `node` as `steps` do, outermost first. `None` if it
/// selects another part, and an error at a use that may overlap.
fn follow(shader: &Shader, mut node: NodeId, steps: &[NodeId]) -> Result<Option<NodeId>, Span> {
    for &step in steps.iter().rev().skip(1) {
        let selection = shader.parent(node).filter(|&it| shader.op(it).is_selection());
        let Some(selection) = selection.filter(|_| shader.position(node) == 0) else {
            return Err(shader.span(node));
        };
        let indices = shader.children(selection).get(1).zip(shader.children(step).get(1));
        match (shader.op(selection), indices) {
            (_, Some((&index, &wanted))) if are_equal(shader, index, wanted) => {}
            (_, Some((&index, &wanted))) => match shader.integer(index).zip(shader.integer(wanted))
            {
                Some((index, wanted)) if index == wanted => {}
                Some(_) => return Ok(None),
                None => return Err(shader.span(selection)),
            },
            (op, None) if op == shader.op(step) => {}
            (Op::Field(_), None) => return Ok(None),
            _ => return Err(shader.span(selection)),
        }
        node = selection;
    }
    Ok(Some(node))
}
