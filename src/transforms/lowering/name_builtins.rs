//! Gives the user's names to the variables that other passes have declared for built-ins.
//!
//! With `gl_Vertex=position`, the attribute `cf_Vertex` becomes `position`. With
//! `gl_Fog.color=fogColor`, that member becomes a uniform of its own.

use super::declare_fixed_function::is_fixed_function;
use crate::diagnostic::{Diagnostic, Report, Result, Span, did_you_mean};
use crate::dialect::Stage;
use crate::front::with_advice;
use crate::interface::is_color;
use crate::tree::BuiltinVariable::{
    FragColor, FragData, SecondaryFragColorEXT, SecondaryFragDataEXT,
};
use crate::tree::{
    LayoutKey, Name, Names, Namespace, NodeId, Op, Shader, Storage, Type, Variable, VariableId,
};
use crate::tree_util::{check_names, declare_global, drop_globals, name_fault, uses_of};

/// What to call the variables that stand for built-ins, or for parts of them.
///
/// ```
/// use chamfer::transforms::BuiltinNames;
///
/// let mut names = BuiltinNames::new([("gl_Vertex", "position"), ("gl_Fog.color", "fogColor")])?;
/// names.insert("gl_FragData[1]", "normal")?;
/// assert_eq!(names.get("gl_Fog.color"), Some("fogColor"));
/// assert!(names.insert("gl_Position", "position").is_err());
/// # Ok::<(), chamfer::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuiltinNames(Vec<Entry>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    builtin: &'static str,
    path: Vec<Step>,
    name: String,
    namespace: Namespace,
}

/// A selection from a struct or an array.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Member(String),
    Element(u32),
}

impl BuiltinNames {
    /// The names in `pairs`.
    ///
    /// # Errors
    /// As for [`insert`](Self::insert).
    pub fn new<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let mut names = Self::default();
        for (builtin, name) in pairs {
            names.insert(builtin, name)?;
        }
        Ok(names)
    }

    /// Calls `builtin` `name`. It may be a part, such as `gl_LightSource[0].position`.
    ///
    /// # Errors
    /// If the core profile has `builtin` too, no profile has it, or `name` is not an identifier.
    pub fn insert(&mut self, builtin: &str, name: &str) -> Result<()> {
        let (builtin, path) = parse(builtin)?;
        if let Some(fault) = name_fault(name) {
            return Err(Diagnostic::error(Span::NONE, fault));
        }
        self.0.retain(|entry| entry.builtin != builtin || entry.path != path);
        self.0.push(Entry { builtin, path, name: name.into(), namespace: Namespace::User });
        Ok(())
    }

    /// The name for exactly this built-in or part.
    pub fn get(&self, builtin: &str) -> Option<&str> {
        let (builtin, path) = parse(builtin).ok()?;
        let entry = self.0.iter().find(|entry| entry.builtin == builtin && entry.path == path)?;
        Some(&entry.name)
    }

    /// Whether it has no name.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The built-in that `word` spells, if a pass declares a variable for it.
fn declared_builtin(word: Name) -> Option<&'static str> {
    let (builtin, _) = word.word()?.variables().next()?;
    let is_color =
        matches!(builtin, FragColor | FragData | SecondaryFragColorEXT | SecondaryFragDataEXT);
    let is_limit = builtin.name().starts_with("gl_Max");
    (is_color || is_fixed_function(builtin) && !is_limit).then(|| builtin.name())
}

fn parse(text: &str) -> Result<(&'static str, Vec<Step>)> {
    let until_step = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
    let (root, mut rest) = text.split_at(until_step(text));
    let Some(builtin) = Names::default().find(root).and_then(declared_builtin) else {
        let message = format!("`{root}` is no variable that the core profile has removed");
        let advice = did_you_mean(root, Name::words().filter_map(declared_builtin));
        return Err(with_advice(Diagnostic::error(Span::NONE, message), advice));
    };
    let mut path = Vec::new();
    while !rest.is_empty() {
        let (step, after) = rest.split_at(1 + until_step(&rest[1..]));
        let index = || step.strip_prefix('[')?.strip_suffix(']')?.parse().ok();
        let member = step.strip_prefix('.').map(|name| Step::Member(name.into()));
        let Some(step) = member.or_else(|| index().map(Step::Element)) else {
            let message = format!("`{step}` is neither a member nor a constant index");
            return Err(Diagnostic::error(Span::NONE, message));
        };
        path.push(step);
        rest = after;
    }
    Ok((builtin, path))
}

/// Names what `declare-fixed-function` and its like have declared in the stages of a program.
///
/// A uniform or an attribute of that name and type, which the shader has already, serves for both.
///
/// # Errors
/// If a name is taken by anything else, a built-in has no such part, or a part with a name is also
/// reached through the whole or through a computed index.
pub fn name_builtins(shaders: &mut [Shader], names: &BuiltinNames) -> Result<(), Report> {
    let mut read_later = Vec::new();
    for shader in shaders.iter_mut().rev() {
        read_later = name_all(shader, names, &read_later).map_err(|error| shader.report(error))?;
    }
    check_uniform_types(shaders, names)
}

/// `read_later` has the built-ins that the next stage still reads whole. Returns those of this one.
fn name_all(
    shader: &mut Shader,
    names: &BuiltinNames,
    read_later: &[&'static str],
) -> Result<Vec<&'static str>> {
    let mut read = Vec::new();
    for (root, _) in Vec::from_iter(shader.globals()) {
        let Variable { name, namespace, storage, .. } = shader[root];
        if namespace != Namespace::Internal || !storage.is_interface() {
            continue;
        }
        let own = names.0.iter().filter(|entry| *entry.builtin == shader[name]);
        let (whole, mut parts): (Vec<Entry>, Vec<Entry>) =
            own.cloned().partition(|entry| entry.path.is_empty());
        let Some(builtin) = whole.iter().chain(&parts).next().map(|entry| entry.builtin) else {
            continue;
        };
        if is_color(shader, &shader[root]) && !parts.is_empty() {
            add_other_colors(shader, root, builtin, &mut parts);
        }
        let rest = name_parts(shader, root, &parts)?;
        let is_read_later = storage == Storage::Out && read_later.contains(&builtin);
        if !rest.is_empty() || parts.is_empty() || is_read_later {
            read.extend((storage == Storage::In).then_some(builtin));
            let Some(entry) = whole.first() else { continue };
            let new = variable_for(shader, root, entry, shader[root].ty)?;
            shader.set_ops(rest.into_iter().map(|node| (node, Op::Symbol(new))))?;
        }
        drop_globals(shader, |_, id| id == root);
    }
    check_names(shader)?;
    Ok(read)
}

/// An array of outputs would share locations with the elements that have left it, so all leave.
fn add_other_colors(
    shader: &Shader,
    root: VariableId,
    builtin: &'static str,
    parts: &mut Vec<Entry>,
) {
    for index in 0..shader.types.array_length(shader[root].ty).unwrap_or(0) {
        let path = vec![Step::Element(index)];
        if parts.iter().all(|part| part.path != path) {
            let name = format!("{builtin}{index}");
            parts.push(Entry { builtin, path, name, namespace: Namespace::Internal });
        }
    }
}

/// Replaces the `parts` of `root` with variables, and returns the other uses of `root`.
fn name_parts(shader: &mut Shader, root: VariableId, parts: &[Entry]) -> Result<Vec<NodeId>> {
    // The next stage may read a part that this one never writes.
    let is_varying = shader[root].storage == Storage::Out && shader.stage() != Stage::Fragment;
    let mut variables = vec![None; parts.len()];
    for (part, variable) in parts.iter().zip(&mut variables) {
        if let Some(ty) = type_of_part(shader, root, part)?
            && is_varying
        {
            *variable = Some(variable_for(shader, root, part, ty)?);
        }
    }
    let mut rest = Vec::new();
    for node in uses_of(shader, root) {
        let Some((selection, position)) = selected_part(shader, node, parts)? else {
            rest.push(node);
            continue;
        };
        let variable = match variables[position] {
            Some(variable) => variable,
            None => variable_for(shader, root, &parts[position], shader.ty(selection))?,
        };
        variables[position] = Some(variable);
        let name = shader.name(variable);
        shader.replace(selection, name);
    }
    Ok(rest)
}

/// `None` if the part lies past the end of an array, which each shader may size for itself.
fn type_of_part(shader: &Shader, root: VariableId, part: &Entry) -> Result<Option<Type>> {
    let mut ty = shader[root].ty;
    for step in &part.path {
        let members = shader.types.fields(ty);
        ty = match (step, shader.types.as_array(ty)) {
            (&Step::Element(index), Some((_, length))) if Some(index) >= length.get() => {
                return Ok(None);
            }
            (Step::Element(_), Some((element, _))) => element,
            (Step::Member(name), _) if members.iter().any(|it| shader[it.name] == **name) => {
                let position = members.iter().take_while(|it| shader[it.name] != **name).count();
                members[position].ty
            }
            _ => {
                let message = format!("`{}` has no part to call `{}`", part.builtin, part.name);
                let error = Diagnostic::error(shader[root].span, message);
                return Err(
                    error.with_note("a part is a member of a struct, or an array's element")
                );
            }
        };
    }
    Ok(Some(ty))
}

/// The smallest of `parts` that is selected from the variable at `node`: its selection, and its
/// position.
fn selected_part(
    shader: &Shader,
    mut node: NodeId,
    parts: &[Entry],
) -> Result<Option<(NodeId, usize)>> {
    let mut found = None;
    let mut path = Vec::new();
    while let Some(inner) =
        parts.iter().find(|part| part.path.len() > path.len() && part.path.starts_with(&path))
    {
        let Some((selection, step)) = step_from(shader, node) else {
            let Entry { builtin, name, .. } = inner;
            let message = format!(
                "a part of `{builtin}` is called `{name}`, but this takes the whole or computes \
                 an index"
            );
            let error = Diagnostic::error(shader.span(node), message);
            return Err(error.with_note(format!("give a name only to all of `{builtin}`")));
        };
        node = selection;
        path.push(step);
        if let Some(position) = parts.iter().position(|part| part.path == path) {
            found = Some((node, position));
        }
    }
    Ok(found)
}

/// The selection of a member or of a constant element from `base`, if that is its use.
fn step_from(shader: &Shader, base: NodeId) -> Option<(NodeId, Step)> {
    let parent = shader.parent(base)?;
    let step = match (shader.op(parent), shader.children(parent)) {
        (Op::Field(position), _) => {
            let member = &shader.types.fields(shader.ty(base))[position as usize];
            Step::Member(shader[member.name].into())
        }
        (Op::Index, &[_, index]) => Step::Element(shader.integer(index)?.try_into().ok()?),
        _ => return None,
    };
    Some((parent, step))
}

/// The user's input, output or uniform that is called `name`.
fn find_interface(shader: &Shader, name: &str) -> Option<VariableId> {
    shader.globals().map(|(id, _)| id).find(|&id| {
        let variable = &shader[id];
        variable.storage.is_interface()
            && variable.namespace == Namespace::User
            && shader[variable.name] == *name
    })
}

/// The variable for the part of `root` that `entry` names, which has the type `ty`.
fn variable_for(
    shader: &mut Shader,
    root: VariableId,
    entry: &Entry,
    ty: Type,
) -> Result<VariableId> {
    let name = shader.names.intern(&entry.name);
    let (namespace, span) = (entry.namespace, Span::NONE);
    let mut new = Variable { name, namespace, ty, span, ..shader[root].clone() };
    if let [Step::Element(index)] = entry.path[..]
        && is_color(shader, &shader[root])
    {
        new.layout.set(LayoutKey::Location, index);
    }
    let own = find_interface(shader, &entry.name).filter(|_| entry.namespace == Namespace::User);
    let Some(own) = own else { return declare_global(shader, new, None) };
    let is_from_host = new.storage == Storage::Uniform
        || new.storage == Storage::In && shader.stage() == Stage::Vertex;
    if !is_from_host || shader[own].storage != new.storage || shader[own].ty != ty {
        return Err(taken(shader, own, entry, new.storage, &shader.type_name(ty)));
    }
    shader[own].static_use |= new.static_use;
    Ok(own)
}

fn taken(
    shader: &Shader,
    own: VariableId,
    entry: &Entry,
    storage: Storage,
    ty: &str,
) -> Diagnostic {
    let Entry { builtin, name, .. } = entry;
    let message = format!("`{name}` cannot stand for `{builtin}`, since it is another variable");
    let note = format!("the built-in needs `{} {ty} {name}`", storage.keyword());
    Diagnostic::error(shader[own].span, message).with_note(note)
}

/// A stage that does not use a built-in may have a uniform of its name.
fn check_uniform_types(shaders: &[Shader], names: &BuiltinNames) -> Result<(), Report> {
    for entry in &names.0 {
        let mut uniforms = Vec::new();
        for shader in shaders {
            let own = find_interface(shader, &entry.name);
            if let Some(id) = own.filter(|&id| shader[id].storage == Storage::Uniform) {
                uniforms.push((shader, id, shader.type_name(shader[id].ty)));
            }
        }
        if let Some([(shader, id, ty), (other, _, other_ty)]) =
            uniforms.windows(2).find(|pair| pair[0].2 != pair[1].2)
        {
            let message = format!(
                "`{}` stands for `{}`, but is `{ty}` here and `{other_ty}` in the {} shader",
                entry.name,
                entry.builtin,
                other.stage()
            );
            return Err(shader.report(Diagnostic::error(shader[*id].span, message)));
        }
    }
    Ok(())
}
