//! Makes the stages of a program agree on what their sources leave open in a uniform.
//!
//! `uniform float a[];` takes the size that the hungriest stage needs (GLSL 4.60, 4.1.9). And where
//! linking has let `uniform mediump float k;` meet `uniform highp float k;`, both become `highp`,
//! since a driver may refuse the pair.

use hashbrown::HashMap;

use crate::diagnostic::Report;
use crate::dialect::Api;
use crate::interface::interface_name;
use crate::tree::{
    Kind, Length, Precision, Shader, StaticUse, Storage, StructId, Type, VariableId,
};

/// A uniform, with the position of its shader.
type Declared = (usize, VariableId);

/// Each uniform that an earlier stage declares too, after that declaration.
fn pairs(shaders: &[Shader]) -> Vec<[Declared; 2]> {
    let mut latest = HashMap::new();
    let mut pairs = Vec::new();
    for (at, shader) in shaders
        .iter()
        .enumerate()
        .filter(|(_, it)| shaders.len() > 1 && it.dialect.api == Api::OpenGl)
    {
        for (id, _) in shader.globals().filter(|&(id, _)| shader[id].storage == Storage::Uniform) {
            let variable = &shader[id];
            let key = (
                &shader[interface_name(shader, variable)],
                variable.namespace,
                shader.types.block(variable.ty).is_some(),
            );
            pairs.extend(latest.insert(key, (at, id)).map(|earlier| [earlier, (at, id)]));
        }
    }
    pairs
}

/// Lets `raise` change the second of each pair to suit the first, down the pipeline and back, and
/// retypes what it changed.
fn spread(
    shaders: &mut [Shader],
    mut raise: impl FnMut(&mut [Shader], [Declared; 2]) -> bool,
) -> Result<(), Report> {
    let pairs = pairs(shaders);
    let mut is_changed = [false; 6];
    for [from, to] in
        pairs.iter().copied().chain(pairs.iter().rev().map(|&[earlier, later]| [later, earlier]))
    {
        is_changed[shaders[to.0].stage() as usize] |= raise(shaders, [from, to]);
    }
    for shader in shaders.iter_mut().filter(|it| is_changed[it.stage() as usize]) {
        let stale = shader.find_any(&[Kind::Symbol.into(), Kind::Field.into()]);
        shader.retype(stale).map_err(|error| shader.report(error))?;
    }
    Ok(())
}

/// Lengthens each uniform array that only its indices have sized to the length that it has in
/// another stage.
///
/// # Errors
/// If the tree was ill-typed.
pub fn match_uniform_sizes(shaders: &mut [Shader]) -> Result<(), Report> {
    let is_open = |shader: &Shader, id: VariableId| {
        shader[id].static_use.contains(StaticUse::SIZED_BY_INDICES)
    };
    let has_open = |shader: &Shader| {
        !shader.dialect.version.is_es() && shader.globals().any(|(id, _)| is_open(shader, id))
    };
    if shaders.len() < 2 || !shaders.iter().any(has_open) {
        return Ok(());
    }
    spread(shaders, |shaders, pair| {
        let arrays = pair.map(|(at, id)| shaders[at].types.as_array(shaders[at][id].ty));
        let shader = &mut shaders[pair[1].0];
        let id = pair[1].1;
        let [Some((_, Length::Fixed(wanted))), Some((element, Length::Fixed(own)))] = arrays else {
            return false;
        };
        let grows = own < wanted && is_open(shader, id);
        if grows {
            shader[id].ty = shader.types.array(element, Length::Fixed(wanted));
        }
        grows
    })
}

/// Gives each uniform, and each member of one, the highest precision that a stage gives it. The
/// program has linked.
///
/// # Errors
/// If the tree was ill-typed.
pub fn match_uniform_precisions(shaders: &mut [Shader]) -> Result<(), Report> {
    let mut seen = hashbrown::HashSet::new();
    spread(shaders, |shaders, [from, to]| {
        let [source, shader] =
            shaders.get_disjoint_mut([from.0, to.0]).expect("a stage declares a uniform once");
        let wanted = source[from.1].precision;
        let own = shader[to.1].precision;
        let precision = raised(shader, shader[to.1].ty, own, wanted);
        shader[to.1].precision = precision;
        let mut is_changed = precision != own;
        let mut pending = Vec::new();
        pending.extend(structs(source, shader, [source[from.1].ty, shader[to.1].ty]));
        while let Some([theirs, ours]) = pending.pop() {
            if seen.insert((from.0, theirs, to.0, ours)) {
                is_changed |= raise_members(source, shader, [theirs, ours]);
                let members = source[theirs].fields.iter().zip(&shader[ours].fields);
                pending.extend(members.filter_map(|(a, b)| structs(source, shader, [a.ty, b.ty])));
            }
        }
        is_changed
    })
}

fn structs(source: &Shader, shader: &Shader, [theirs, ours]: [Type; 2]) -> Option<[StructId; 2]> {
    Some([source.types.innermost(theirs).struct_id()?, shader.types.innermost(ours).struct_id()?])
}

fn raise_members(source: &Shader, shader: &mut Shader, [theirs, ours]: [StructId; 2]) -> bool {
    let members = source[theirs].fields.iter().zip(&shader[ours].fields);
    let precisions = Vec::from_iter(
        members.map(|(other, own)| raised(shader, own.ty, own.precision, other.precision)),
    );
    let differs =
        shader[ours].fields.iter().zip(&precisions).any(|(field, &it)| field.precision != it);
    if differs {
        shader.types.edit_struct(ours, |it| {
            it.fields.iter_mut().zip(precisions).for_each(|(field, it)| field.precision = it)
        });
    }
    differs
}

/// Desktop GLSL that states no precision is written with the highest.
fn raised(shader: &Shader, ty: Type, own: Precision, wanted: Precision) -> Precision {
    let most = shader.highest_precision(ty).or(Precision::High);
    if own == Precision::None { own } else { own.max(wanted.or(Precision::High).min(most)) }
}
