//! Rewrites Vulkan's GLSL as OpenGL's.
//!
//! - a `push_constant` block becomes a uniform of a struct type
//! - a specialisation constant becomes a constant with its default value
//! - `gl_VertexIndex` becomes `gl_VertexID`, and `gl_InstanceIndex` becomes `gl_InstanceID` plus a
//!   uniform that reflection lists as `gl_BaseInstance`
//! - separate textures, samplers and subpass inputs become combined samplers
//! - the members of a block are sorted by their offsets
//! - sets go away, and bindings are renumbered where they would then collide

mod bindings;
mod member_order;
mod samplers;

use crate::diagnostic::{Report, Result};
use crate::dialect::{Api, Spec};
use crate::tree::{
    BuiltinVariable, Layout, LayoutKey, Name, Namespace, Qualifiers, Shader, StructKind, Type,
    VariableId,
};
use crate::tree_util::{declare_uniform, expression, replace_builtin, replace_variable};

/// Rewrites the stages of a program, if they use any of Vulkan's constructs.
pub fn vulkan_to_opengl(shaders: &mut [Shader]) -> Result<(), Report> {
    if shaders.iter().all(|shader| shader.dialect.spec.is_some_and(|spec| spec != Spec::Vulkan)) {
        return Ok(());
    }
    let is_vulkan = shaders
        .iter()
        .any(|shader| shader.dialect.api == Api::Vulkan || uses_vulkan_resources(shader));
    let mut sampler_bindings = Vec::new();
    for shader in shaders.iter_mut() {
        sampler_bindings.push(rewrite(shader).map_err(|error| shader.report(error))?);
    }
    if is_vulkan {
        bindings::renumber(shaders, &sampler_bindings);
        bindings::separate_names(shaders);
    }
    Ok(())
}

fn uses_vulkan_resources(shader: &Shader) -> bool {
    let is_vulkan_key = |(key, _): (LayoutKey, u32)| key.availability().api == Some(Api::Vulkan);
    shader.globals().any(|(id, _)| {
        shader[id].layout.iter().any(is_vulkan_key) || samplers::is_separate(shader, id)
    })
}

/// Rewrites one stage, except for its bindings.
fn rewrite(shader: &mut Shader) -> Result<samplers::SamplerBindings> {
    shader.dialect.api = Api::OpenGl;
    for key in [LayoutKey::LocalSizeXId, LayoutKey::LocalSizeYId, LayoutKey::LocalSizeZId] {
        shader.properties.input.remove(key);
    }
    for id in shader.variable_ids() {
        shader[id].layout.remove(LayoutKey::ConstantId);
        if shader[id].layout.has(LayoutKey::PushConstant) {
            push_constants_to_uniform(shader, id);
        }
    }
    member_order::sort_by_offset(shader)?;
    replace_indices(shader)?;
    samplers::combine(shader)
}

fn replace_indices(shader: &mut Shader) -> Result<()> {
    if let Some(index) = shader.find_builtin(BuiltinVariable::VertexIndex) {
        let id = shader.builtin(BuiltinVariable::VertexID);
        replace_variable(shader, index, id)?;
    }
    // Unlike `gl_InstanceIndex`, `gl_InstanceID` does not include the base instance.
    if shader.uses(BuiltinVariable::InstanceIndex) {
        let base = declare_uniform(shader, BuiltinVariable::BaseInstance.name(), Type::INT)?;
        replace_builtin(shader, BuiltinVariable::InstanceIndex, |shader| {
            expression!(shader, "gl_InstanceID + $base", base)
        })?;
    }
    Ok(())
}

fn push_constants_to_uniform(shader: &mut Shader, id: VariableId) {
    let Some(block) = shader.types.block(shader[id].ty) else { return };
    shader.types.edit_struct(block, |block| {
        block.kind = StructKind::Global;
        for field in &mut block.fields {
            field.layout = Layout::default();
            field.qualifiers = Qualifiers::empty();
        }
    });
    shader[id].layout = Layout::default();
    if shader[id].name == Name::EMPTY {
        shader[id].name = shader.names.intern("push_constants");
        shader[id].namespace = Namespace::Internal;
    }
}
