//! Makes a combined sampler for each pair of a texture and a sampler that the code puts together.
//!
//! `texture(sampler2D(t, s[i]), p)` becomes `texture(t_s[i], p)`, and `subpassLoad(a)` becomes
//! `texelFetch(a, ivec2(gl_FragCoord.xy), 0)`.

use hashbrown::HashMap;

use super::bindings::{Place, place_of, unused_name};
use crate::diagnostic::Result;
use crate::transforms::lowering::{Descriptors, specialise_opaque_calls};
use crate::tree::{
    Builtin, Dimension, Image, ImageKind, Kind, LayoutKey, Length, Namespace, NodeId, Op, Shader,
    Storage, Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{
    call_builtin, declare_global, drop_globals, fetch_own_texel, indices, unnamed_variables,
    whole_selection,
};

/// For each combined uniform that was made with a sampler, where that was bound.
pub(super) type SamplerPlaces = HashMap<VariableId, Place>;

/// The combined uniform for a texture, a sampler if it has one, and a type.
type Pairs = HashMap<(VariableId, Option<VariableId>, Type), VariableId>;

pub(super) fn is_separate(shader: &Shader, variable: VariableId) -> bool {
    let ty = shader.types.innermost(shader[variable].ty);
    matches!(ty, Type::SAMPLER | Type::SAMPLER_SHADOW)
        || ty
            .image()
            .is_some_and(|image| matches!(image.kind, ImageKind::Texture | ImageKind::Subpass))
}

pub(super) fn combine(shader: &mut Shader) -> Result<SamplerPlaces> {
    let mut pairs = Pairs::new();
    if !shader.globals().any(|(id, _)| is_separate(shader, id)) {
        return Ok(SamplerPlaces::new());
    }
    let function_count = shader.function_ids().len();
    specialise_opaque_calls(shader, Descriptors::Split { longest: u32::MAX })?;
    // Copies may have the same parameters, so they cannot be overloads. Internal functions get
    // names of their own.
    for copy in shader.function_ids().skip(function_count) {
        shader[copy].namespace = Namespace::Internal;
    }
    for node in shader.find_where(Kind::Construct, |node| shader.ty(node).is_opaque()) {
        let [texture, sampler] = shader.operands(node);
        if uniform_of(shader, texture).and(uniform_of(shader, sampler)).is_some() {
            shader.wrap(node, |shader, _| {
                combined(shader, &mut pairs, shader.ty(node), texture, Some(sampler))
            })?;
        }
    }
    let is_separate_use =
        |shader: &Shader, node| shader.symbol(node).is_some_and(|id| is_separate(shader, id));
    for node in shader.find_where(Kind::Symbol, |node| is_separate_use(shader, node)) {
        fetch_without_sampler(shader, &mut pairs, whole_selection(shader, node))?;
    }
    // What is still named goes to a function that nothing defines, and the writer will refuse it.
    let is_unnamed = unnamed_variables(shader, |id| is_separate(shader, id));
    drop_globals(shader, |_, id| is_unnamed[id.index()]);
    Ok(pairs
        .into_iter()
        .filter_map(|((_, sampler, _), id)| Some((id, place_of(&shader[sampler?])?)))
        .collect())
}

/// The uniform that `node` is, or is an element of.
fn uniform_of(shader: &Shader, node: NodeId) -> Option<VariableId> {
    shader
        .root_variable(node)
        .filter(|&id| shader[id].storage == Storage::Uniform && is_separate(shader, id))
}

/// Rewrites the built-in call that `texture` is the first argument of, if there is one.
fn fetch_without_sampler(shader: &mut Shader, pairs: &mut Pairs, texture: NodeId) -> Result<()> {
    let call = shader.parent(texture).and_then(|call| Some((call, shader.called_builtin(call)?)));
    let (Some((call, function)), Some(image), Some(_)) =
        (call, shader.ty(texture).image(), uniform_of(shader, texture))
    else {
        return Ok(());
    };
    let dimension = if image.kind == ImageKind::Subpass { Dimension::D2 } else { image.dimension };
    let ty = Type::of_image(Image { kind: ImageKind::Combined, dimension, ..image });
    shader.wrap(call, |shader, _| {
        let mut arguments = shader.take_children(call);
        arguments[0] = combined(shader, pairs, ty, texture, None)?;
        match function {
            Builtin::SubpassLoad => fetch_own_texel(shader, image, arguments),
            _ => call_builtin(shader, function, arguments),
        }
    })
}

/// The element of a combined uniform that stands for `texture` with `sampler`. It has the indices
/// of both.
fn combined(
    shader: &mut Shader,
    pairs: &mut Pairs,
    ty: Type,
    texture: NodeId,
    sampler: Option<NodeId>,
) -> Result<Subtree> {
    let root = |node: NodeId| shader.root_variable(node).expect("the caller has found the uniform");
    let key = (root(texture), sampler.map(root), ty);
    let uniform = match pairs.get(&key) {
        Some(&uniform) => uniform,
        None => declare_pair(shader, key)?,
    };
    pairs.insert(key, uniform);
    let indices =
        Vec::from_iter([texture].into_iter().chain(sampler).flat_map(|it| indices(shader, it)));
    indices.into_iter().try_fold(shader.name(uniform), |array, index| {
        let index = shader.take(index);
        shader.build(Op::Index, [array, index])
    })
}

fn declare_pair(
    shader: &mut Shader,
    (texture, sampler, ty): (VariableId, Option<VariableId>, Type),
) -> Result<VariableId> {
    let lengths: Vec<Length> = [texture]
        .into_iter()
        .chain(sampler)
        .flat_map(|id| shader.types.dimensions(shader[id].ty))
        .collect();
    let ty = lengths.into_iter().rfold(ty, |element, length| shader.types.array(element, length));
    let mut uniform = Variable { ty, ..shader[texture].clone() };
    uniform.layout.remove(LayoutKey::InputAttachmentIndex);
    if let Some(sampler) = sampler {
        let name = format!("{}_{}", &shader[uniform.name], &shader[shader[sampler].name]);
        (uniform.name, uniform.namespace) = (unused_name(shader, name), Namespace::User);
    }
    declare_global(shader, uniform, None)
}
