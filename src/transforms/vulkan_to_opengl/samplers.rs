//! Makes a combined sampler for each pair of a texture and a sampler that the code puts together.
//!
//! `texture(sampler2D(t, s[i]), p)` becomes `texture(t_s[i], p)`, and `subpassLoad(a)` becomes
//! `texelFetch(a, ivec2(gl_FragCoord.xy), 0)`.

use hashbrown::HashMap;

use super::bindings::{DescriptorBinding, unused_name};
use crate::diagnostic::Result;
use crate::transforms::lowering::{Descriptors, specialise_opaque_calls};
use crate::tree::{
    Builtin, Dimension, Image, ImageKind, Kind, LayoutKey, Namespace, NodeId, Op, Shader, Storage,
    Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{
    call_builtin, declare_global, drop_globals, fetch_own_texel, indices, unnamed_variables,
    whole_selection,
};

/// For each combined uniform that was made with a sampler, where that sampler was bound.
pub(super) type SamplerBindings = HashMap<VariableId, DescriptorBinding>;

/// What one combined uniform stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pair {
    texture: VariableId,
    /// `None` for a lookup that needs none, such as `texelFetch`.
    sampler: Option<VariableId>,
    /// The combined type, without array dimensions.
    ty: Type,
}

type CombinedUniforms = HashMap<Pair, VariableId>;

/// Whether `variable` is a texture, a sampler or a subpass input, which OpenGL does not have.
pub(super) fn is_separate(shader: &Shader, variable: VariableId) -> bool {
    let ty = shader.types.innermost(shader[variable].ty);
    match ty.image() {
        Some(image) => matches!(image.kind, ImageKind::Texture | ImageKind::Subpass),
        None => matches!(ty, Type::SAMPLER | Type::SAMPLER_SHADOW),
    }
}

pub(super) fn combine(shader: &mut Shader) -> Result<SamplerBindings> {
    let mut bindings = SamplerBindings::new();
    if !shader.globals().any(|(id, _)| is_separate(shader, id)) {
        return Ok(bindings);
    }
    remove_opaque_parameters(shader)?;
    let mut uniforms = CombinedUniforms::new();
    for node in shader.find_where(Kind::Construct, |node| shader.ty(node).is_opaque()) {
        replace_constructor(shader, &mut uniforms, node)?;
    }
    let is_separate_use = |node| shader.symbol(node).is_some_and(|id| is_separate(shader, id));
    for node in shader.find_where(Kind::Symbol, is_separate_use) {
        fetch_without_sampler(shader, &mut uniforms, whole_selection(shader, node))?;
    }
    // What is still named goes to a function that nothing defines, and the writer will reject it.
    let is_unnamed = unnamed_variables(shader, |id| is_separate(shader, id));
    drop_globals(shader, |_, id| is_unnamed[id.index()]);

    for (pair, uniform) in uniforms {
        if let Some(sampler) = pair.sampler
            && let Some(binding) = DescriptorBinding::of(&shader[sampler])
        {
            bindings.insert(uniform, binding);
        }
    }
    Ok(bindings)
}

/// Copies each function for the uniforms that are passed to it, so that every use names one.
fn remove_opaque_parameters(shader: &mut Shader) -> Result<()> {
    let function_count = shader.function_ids().len();
    specialise_opaque_calls(shader, Descriptors::Split { longest: u32::MAX })?;
    // Copies may have the same parameters, so they cannot be overloads. Internal functions get
    // names of their own.
    for copy in shader.function_ids().skip(function_count) {
        shader[copy].namespace = Namespace::Internal;
    }
    Ok(())
}

/// Whether `node` is a separate uniform, or an element of one.
fn is_separate_uniform(shader: &Shader, node: NodeId) -> bool {
    let Some(id) = shader.root_variable(node) else { return false };
    shader[id].storage == Storage::Uniform && is_separate(shader, id)
}

fn replace_constructor(
    shader: &mut Shader,
    uniforms: &mut CombinedUniforms,
    node: NodeId,
) -> Result<()> {
    let [texture, sampler] = shader.operands(node);
    if !is_separate_uniform(shader, texture) || !is_separate_uniform(shader, sampler) {
        return Ok(());
    }
    let ty = shader.ty(node);
    shader.wrap(node, |shader, _| combined(shader, uniforms, ty, texture, Some(sampler)))
}

/// Rewrites the built-in call that `texture` is the first argument of, if there is one.
fn fetch_without_sampler(
    shader: &mut Shader,
    uniforms: &mut CombinedUniforms,
    texture: NodeId,
) -> Result<()> {
    let Some(call) = shader.parent(texture) else { return Ok(()) };
    let Some(function) = shader.called_builtin(call) else { return Ok(()) };
    let Some(image) = shader.ty(texture).image() else { return Ok(()) };
    if !is_separate_uniform(shader, texture) {
        return Ok(());
    }
    let dimension = if image.kind == ImageKind::Subpass { Dimension::D2 } else { image.dimension };
    let ty = Type::of_image(Image { kind: ImageKind::Combined, dimension, ..image });
    shader.wrap(call, |shader, _| {
        let mut arguments = shader.take_children(call);
        arguments[0] = combined(shader, uniforms, ty, texture, None)?;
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
    uniforms: &mut CombinedUniforms,
    ty: Type,
    texture: NodeId,
    sampler: Option<NodeId>,
) -> Result<Subtree> {
    let root = |node: NodeId| shader.root_variable(node).expect("the caller has found the uniform");
    let pair = Pair { texture: root(texture), sampler: sampler.map(root), ty };
    let uniform = match uniforms.get(&pair) {
        Some(&uniform) => uniform,
        None => declare_pair(shader, pair)?,
    };
    uniforms.insert(pair, uniform);

    let mut all_indices = indices(shader, texture);
    if let Some(sampler) = sampler {
        all_indices.append(&mut indices(shader, sampler));
    }
    let mut element = shader.name(uniform);
    for index in all_indices {
        let index = shader.take(index);
        element = shader.build(Op::Index, [element, index])?;
    }
    Ok(element)
}

/// Declares a uniform with the array dimensions of the texture, then those of the sampler.
fn declare_pair(shader: &mut Shader, pair: Pair) -> Result<VariableId> {
    let mut uniform = Variable { ty: pair.ty, ..shader[pair.texture].clone() };
    uniform.layout.remove(LayoutKey::InputAttachmentIndex);
    uniform.layout.remove(LayoutKey::Location);
    if let Some(sampler) = pair.sampler {
        uniform.ty = with_dimensions_of(shader, sampler, uniform.ty);
        let name = format!("{}_{}", &shader[uniform.name], &shader[shader[sampler].name]);
        uniform.name = unused_name(shader, name);
        uniform.namespace = Namespace::User;
    }
    uniform.ty = with_dimensions_of(shader, pair.texture, uniform.ty);
    declare_global(shader, uniform, None)
}

/// An array of `element` that has the dimensions of `variable`.
fn with_dimensions_of(shader: &mut Shader, variable: VariableId, element: Type) -> Type {
    let mut lengths = Vec::from_iter(shader.types.dimensions(shader[variable].ty));
    let mut ty = element;
    while let Some(length) = lengths.pop() {
        ty = shader.types.array(ty, length);
    }
    ty
}
