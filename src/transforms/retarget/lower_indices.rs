//! Replaces a computed index with a choice among the possible ones, where the target does not allow
//! it.
//!
//! `texture(s[i], p)` becomes a `switch`, and so do arrays of images, blocks and fragment outputs:
//!
//! ```glsl
//! switch (i) { case 0: t = texture(s[0], p); break; default: t = texture(s[1], p); }
//! ```
//!
//! Older versions allow a loop's index. So there, and for any array in WebGL 1, `a[k]` becomes
//!
//! ```glsl
//! for (int i = 0; i < 2; ++i) if (i == k) t = a[i];
//! ```

use super::goes_down_to_appendix_a;
use crate::diagnostic::Result;
use crate::dialect::{Feature, Stage, Version};
use crate::target::glsl::GlslTarget;
use crate::tree::{
    BuiltinVariable, Holds, ImageKind, Kind, NodeId, Op, Shader, Storage, Type, counted_loop,
};
use crate::tree_util::{Choice, choose_elements, whole_selection};

/// Lowers each index that `version` does not allow.
///
/// # Errors
/// If that takes too much code.
pub fn lower_indices(shader: &mut Shader, version: Version) -> Result<()> {
    let was_checked = shader.dialect.version == version
        && (has_outputs_of_essl_3(shader) || !has_constant_output_indices(version));
    if was_checked || !shader.may_contain(Kind::Index) {
        return Ok(());
    }
    let target = GlslTarget::new(shader, version);
    let allows_loop_index = target.has_in_core(Feature::LoopSamplerIndex.availability());
    let choice = if allows_loop_index { Choice::Loop } else { Choice::Switch };
    choose_elements(shader, choice, |shader| forbidden_indices(shader, &target, allows_loop_index))
}

fn has_constant_output_indices(version: Version) -> bool {
    version.is_es() && version.number >= 300
}

/// Whether the front end has held the outputs to that rule. It forgives `gl_FragData`, for which a
/// declared output stands now.
fn has_outputs_of_essl_3(shader: &Shader) -> bool {
    has_constant_output_indices(shader.dialect.version)
        && shader.find_builtin(BuiltinVariable::FragData).is_none()
}

/// The index nodes that `target` does not allow.
fn forbidden_indices(shader: &Shader, target: &GlslTarget, allows_loop_index: bool) -> Vec<NodeId> {
    let is_loop_index = if allows_loop_index { loop_indices(shader) } else { Vec::new() };
    shader.find_where(Kind::Index, |node| {
        let &[base, index] = shader.children(node) else { return false };
        shader.constant(index).is_none()
            && is_restricted(shader, base, target)
            && !(allows_loop_index && is_constant_index_expression(shader, index, &is_loop_index))
    })
}

/// For each variable, whether it is the index of a counted loop.
fn loop_indices(shader: &Shader) -> Vec<bool> {
    let mut is_loop_index = vec![false; shader.variable_ids().len()];
    for node in shader.find(Kind::Loop) {
        if let Ok(counted) = counted_loop(shader, shader.operands(node)) {
            is_loop_index[counted.index.index()] = true;
        }
    }
    is_loop_index
}

/// Whether `index` is made of constants and loop indices alone (ESSL 1.00, Appendix A.5).
fn is_constant_index_expression(shader: &Shader, index: NodeId, is_loop_index: &[bool]) -> bool {
    shader.descendants(index).all(|part| match shader.op(part) {
        Op::Symbol(variable) => shader.constant(part).is_some() || is_loop_index[variable.index()],
        Op::Call(_) | Op::Sequence => false,
        _ => true,
    })
}

/// Whether the target rejects a freely computed index into `base`.
fn is_restricted(shader: &Shader, base: NodeId, target: &GlslTarget) -> bool {
    let types = &shader.types;
    let version = target.version;
    if types.length(shader.ty(base)).is_none() {
        return false;
    }
    let storage = shader.root_variable(base).map(|variable| shader[variable].storage);
    let selected = shader.ty(whole_selection(shader, base));
    let is_block = types.block(shader.ty(base)).is_some();
    let is_uniform = storage == Some(Storage::Uniform);

    let is_image = selected.image().is_some_and(|image| image.kind == ImageKind::Storage);
    if is_image || is_block && storage == Some(Storage::Buffer) {
        return version.is_es();
    }
    if selected == Type::ATOMIC_UINT {
        return false;
    }
    if types.holds(selected).contains(Holds::OPAQUE) || is_block && is_uniform {
        return !target.has_feature(Feature::DynamicSamplerIndex);
    }
    let is_fragment_output =
        shader.stage() == Stage::Fragment && matches!(storage, Some(Storage::Out | Storage::InOut));
    if is_fragment_output && has_constant_output_indices(version) {
        // glslang holds the components of a vector to the rule for arrays.
        let is_indexable = shader.ty(base).is_vector() && has_outputs_of_essl_3(shader);
        let is_declared = shader.symbol(base).is_some_and(|id| shader[id].builtin.is_none());
        return is_declared && !is_indexable;
    }
    // Appendix A lets only a vertex shader index its uniforms freely.
    let is_vertex_uniform = is_uniform && shader.stage() == Stage::Vertex;
    goes_down_to_appendix_a(shader, version) && !is_vertex_uniform
}
