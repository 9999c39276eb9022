//! Replaces a computed index with a choice among the possible ones, where the target does not allow
//! it.
//!
//! `texture(s[i], p)` becomes `switch (i) { case 0: t = texture(s[0], p); break; default: t =
//! texture(s[1], p); }`, and so for arrays of images, of blocks and of fragment outputs. Older
//! versions allow a loop's index, so there, and for any array in WebGL 1, `a[k]` becomes
//! `for (int i = 0; i < 2; ++i) if (i == k) t = a[i];`

use super::goes_down_to_appendix_a;
use crate::diagnostic::Result;
use crate::dialect::{Feature, Stage, Version};
use crate::target::glsl::{Construct, GlslTarget};
use crate::tree::{Holds, ImageKind, Kind, NodeId, Op, Shader, Storage, Type, counted_loop};
use crate::tree_util::{Choice, choose_elements, whole_selection};

/// Lowers each index that `version` does not allow.
///
/// # Errors
/// If that takes too much code.
pub fn lower_indices(shader: &mut Shader, version: Version) -> Result<()> {
    if shader.dialect.version == version || !shader.may_contain(Kind::Index) {
        return Ok(());
    }
    let target = GlslTarget::new(shader, version);
    let by_loop = target.has_in_core(Feature::LoopSamplerIndex.availability());
    choose_elements(shader, if by_loop { Choice::Loop } else { Choice::Switch }, |shader| {
        let loop_indices = if by_loop { loop_indices(shader) } else { Vec::new() };
        let is_loop_constant = |index: NodeId| {
            by_loop
                && shader.descendants(index).all(|part| match shader.op(part) {
                    Op::Symbol(variable) => {
                        shader.constant(part).is_some() || loop_indices[variable.index()]
                    }
                    op => !matches!(op, Op::Call(_) | Op::Sequence),
                })
        };
        shader.find_where(Kind::Index, |node| match *shader.children(node) {
            [base, index] => {
                shader.constant(index).is_none()
                    && is_restricted(shader, base, &target)
                    && !is_loop_constant(index)
            }
            _ => false,
        })
    })
}

/// For each variable, whether it is the index of a counted loop.
fn loop_indices(shader: &Shader) -> Vec<bool> {
    let mut is_index = vec![false; shader.variable_ids().len()];
    for counted in shader
        .find(Kind::Loop)
        .into_iter()
        .filter_map(|node| counted_loop(shader, shader.operands(node)).ok())
    {
        is_index[counted.index.index()] = true;
    }
    is_index
}

/// Whether the target takes no freely computed index into `base`.
fn is_restricted(shader: &Shader, base: NodeId, target: &GlslTarget) -> bool {
    let types = &shader.types;
    let version = target.version;
    if types.length(shader.ty(base)).is_none() {
        return false;
    }
    let storage = shader.root_variable(base).map(|variable| shader[variable].storage);
    let selected = shader.ty(whole_selection(shader, base));
    let is_block = types.block(shader.ty(base)).is_some();
    let is_image = selected.image().is_some_and(|image| image.kind == ImageKind::Storage);
    match storage {
        _ if is_image || is_block && storage == Some(Storage::Buffer) => version.is_es(),
        _ if selected == Type::ATOMIC_UINT => false,
        _ if types.holds(selected).contains(Holds::OPAQUE)
            || is_block && storage == Some(Storage::Uniform) =>
        {
            !target.has(Construct::Feature(Feature::DynamicSamplerIndex))
        }
        Some(Storage::Out | Storage::InOut)
            if shader.stage() == Stage::Fragment && version.is_es() && version.number >= 300 =>
        {
            // glslang holds the components of a vector to the rule for arrays.
            let is_indexable = shader.ty(base).is_vector() && shader.dialect.version.is_es();
            !is_indexable
                && shader.symbol(base).is_some_and(|variable| shader[variable].builtin.is_none())
        }
        Some(Storage::Uniform) if shader.stage() == Stage::Vertex => false,
        _ => goes_down_to_appendix_a(shader, version),
    }
}
