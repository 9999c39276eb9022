//! Gives each binding a variable of its own, with a name.
//!
//! - `uniform sampler2D s;` becomes `uniform texture2D s; uniform sampler s_sampler;`, and each use
//!   `sampler2D(s, s_sampler)`
//! - `uniform image2D a[2];`, whose elements are bound one by one, becomes `a_0` and `a_1`
//! - `uniform Lights { ... };` becomes `uniform Lights { ... } lights;`

use hashbrown::{HashMap, HashSet};

use super::{fresh_name, make_repeatable, with_statements};
use crate::diagnostic::Result;
use crate::tree::{
    Image, ImageKind, Layout, LayoutKey, Name, Namespace, NodeId, Op, Shader, Storage, Subtree,
    Type, Variable, VariableId,
};
use crate::tree_util::{
    declare_global, deep_copy, drop_globals, int, unnamed_variables, uses_where,
};

/// Splits the resources of a shader whose bindings are assigned.
pub fn split_resources(shader: &mut Shader) -> Result<()> {
    let is_named_block =
        |it: &Variable| it.ty.is_struct() && it.name != Name::EMPTY && !is_default_block(it);
    if shader.globals().all(|(id, _)| !is_resource(&shader[id]) || is_named_block(&shader[id])) {
        return Ok(());
    }
    name_blocks(shader);
    for id in resources(shader, |it| it.namespace == Namespace::User && !it.ty.is_struct()) {
        if shader[shader[id].name].contains(['.', '[']) {
            let path = shader[shader[id].name].to_owned();
            shader[id].name = fresh_name(shader, &path);
        }
    }
    split_arrays(shader)?;
    split_samplers(shader)
}

fn is_resource(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Uniform | Storage::Buffer)
}

fn resources(shader: &Shader, is_wanted: impl Fn(&Variable) -> bool) -> Vec<VariableId> {
    let globals = shader.globals().map(|(id, _)| id);
    globals.filter(|&id| is_resource(&shader[id]) && is_wanted(&shader[id])).collect()
}

fn name_blocks(shader: &mut Shader) {
    for id in resources(shader, |it| it.name == Name::EMPTY || is_default_block(it)) {
        let Some(block) = shader.types.block(shader[id].ty) else { continue };
        let stem = match &shader[shader[block].name] {
            _ if is_default_block(&shader[id]) => "uniforms".to_owned(),
            name if name.bytes().any(|byte| byte.is_ascii_lowercase()) => {
                name[..1].to_ascii_lowercase() + &name[1..]
            }
            name => name.to_ascii_lowercase(),
        };
        // Only a pass has used the name of the default block, unless some variable has it too.
        let old = shader[id].name;
        let is_own = &shader[old] == stem.as_str()
            && shader.variable_ids().all(|other| other == id || shader[other].name != old)
            && shader.function_ids().all(|other| shader[other].name != old)
            && shader.types.struct_ids().all(|other| shader[other].name != old);
        if !is_own {
            shader[id].name = fresh_name(shader, &stem);
        }
        if is_default_block(&shader[id]) {
            shader[id].layout.set(LayoutKey::DefaultBlock, 0);
        }
        shader[id].namespace = Namespace::User;
    }
}

fn is_default_block(variable: &Variable) -> bool {
    variable.namespace == Namespace::Internal
        && variable.storage == Storage::Uniform
        && variable.ty.is_struct()
}

/// Whether `variable` is an array of resources that becomes a variable for each element.
pub(super) fn is_split(shader: &Shader, variable: &Variable) -> bool {
    variable.layout.has(LayoutKey::ElementBinding)
        || variable.layout.has(LayoutKey::Binding)
            && shader.types.array_length(variable.ty) == Some(1)
}

/// By now an index that is computed has no side effects, and only one element to choose.
fn split_arrays(shader: &mut Shader) -> Result<()> {
    let arrays = HashSet::<_>::from_iter(resources(shader, |it| is_split(shader, it)));
    if arrays.is_empty() {
        return Ok(());
    }
    let mut elements: HashMap<(VariableId, u32), VariableId> = HashMap::new();
    for (node, array) in uses_where(shader, |id| arrays.contains(&id)) {
        let Some(user) = shader.parent(node) else { continue };
        let count = shader.types.part_count(shader[array].ty);
        if shader.op(user) == Op::Length {
            shader.wrap(user, |shader, _| Ok(int(shader, count as i32)))?;
        }
        if shader.op(user) != Op::Index {
            continue;
        }
        let [_, index] = shader.operands(user);
        let last = count.saturating_sub(1);
        let position = shader.integer(index).map_or(0, |it| it.clamp(0, last.into()) as u32);
        let element = match elements.get(&(array, position)) {
            Some(&element) => element,
            None => declare_element(shader, array, position)?,
        };
        elements.insert((array, position), element);
        shader.wrap(user, |shader, _| Ok(shader.name(element)))?;
    }
    let unused = unnamed_variables(shader, |id| arrays.contains(&id));
    drop_globals(shader, |_, id| unused.get(id.index()) == Some(&true));
    Ok(())
}

fn declare_element(shader: &mut Shader, array: VariableId, position: u32) -> Result<VariableId> {
    let mut element = shader[array].clone();
    if shader.types.part_count(element.ty) > 1 {
        element.name = fresh_name(shader, &format!("{}_{position}", &shader[element.name]));
    }
    element.ty = shader.types.part_type(element.ty, 0);
    if let Some(binding) = element.layout.element_binding(position) {
        element.layout.set(LayoutKey::Binding, binding);
    }
    element.layout.remove(LayoutKey::ElementBinding);
    if let Some(first) = element.layout.get(LayoutKey::SamplerBinding) {
        element.layout.set(LayoutKey::SamplerBinding, first.saturating_add(position));
    }
    declare_global(shader, element, None)
}

fn split_samplers(shader: &mut Shader) -> Result<()> {
    let combined = resources(shader, |variable| {
        let image = shader.types.innermost(variable.ty).image();
        image.is_some_and(|image| image.kind == ImageKind::Combined)
            && variable.layout.has(LayoutKey::SamplerBinding)
    });
    if combined.is_empty() {
        return Ok(());
    }
    let mut samplers = vec![None; shader.variable_ids().len()];
    for id in combined {
        samplers[id.index()] = Some(take_sampler(shader, id)?);
    }
    let sampler_of = |id: VariableId| samplers.get(id.index()).copied().flatten();
    for (node, texture) in uses_where(shader, |id| sampler_of(id).is_some()) {
        let halves = [texture, sampler_of(texture).unwrap_or(texture)];
        let element = shader.parent(node).filter(|&parent| shader.op(parent) == Op::Index);
        with_statements(shader, element.unwrap_or(node), |shader, old, statements| {
            combine(shader, old.id(), halves, statements)
        })?;
    }
    Ok(())
}

/// Makes the combined sampler `id` a texture, and declares its sampler.
fn take_sampler(shader: &mut Shader, id: VariableId) -> Result<VariableId> {
    let ty = shader[id].ty;
    let mut sampler = Variable { layout: Layout::default(), ..shader[id].clone() };
    let keys =
        [(LayoutKey::SamplerSet, LayoutKey::Set), (LayoutKey::SamplerBinding, LayoutKey::Binding)];
    for (old, new) in keys {
        sampler.layout.set(new, shader[id].layout.remove(old).unwrap_or(0));
    }
    sampler.name = fresh_name(shader, &format!("{}_sampler", &shader[sampler.name]));
    if let Some(image) = shader.types.innermost(ty).image() {
        let texture = Type::of_image(Image { kind: ImageKind::Texture, shadow: false, ..image });
        shader[id].ty = shader.types.with_innermost(ty, texture);
        let kind = if image.shadow { Type::SAMPLER_SHADOW } else { Type::SAMPLER };
        sampler.ty = shader.types.with_innermost(ty, kind);
    }
    declare_global(shader, sampler, None)
}

/// What stands for `old`, which is a combined sampler or an element of an array of them.
fn combine(
    shader: &mut Shader,
    old: NodeId,
    halves: [VariableId; 2],
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let ty = shader.ty(old);
    let [texture, sampler] = halves.map(|half| shader.name(half));
    if ty.is_array() {
        return Ok(texture);
    }
    if shader.op(old) != Op::Index {
        return shader.construct(ty, [texture, sampler]);
    }
    make_repeatable(shader, shader.children(old)[1], statements)?;
    let mut elements = Vec::new();
    for array in [texture, sampler] {
        let index = deep_copy(shader, shader.children(old)[1]);
        elements.push(shader.build(Op::Index, [array, index])?);
    }
    shader.construct(ty, elements)
}
