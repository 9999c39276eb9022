//! The kinds of resources that SDL has, and where each is bound.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::interface::SdlGpuKind::{self, *};
use crate::tree::{Dimension, ImageKind, Qualifiers, Shader, Storage, Type, Variable};

/// The stages that SDL has.
pub(super) const STAGES: [Stage; 3] = [Stage::Vertex, Stage::Fragment, Stage::Compute];

/// The descriptor set, which is also the register space.
pub(super) fn group(stage: Stage, kind: SdlGpuKind) -> u32 {
    match (stage, kind) {
        (Stage::Vertex, UniformBuffer) => 1,
        (Stage::Fragment, UniformBuffer) => 3,
        (Stage::Fragment, _) | (Stage::Compute, UniformBuffer) => 2,
        (_, ReadwriteStorageTexture | ReadwriteStorageBuffer) => 1,
        _ => 0,
    }
}

/// How many slots a stage has for `kind`, and what a message calls them.
pub(super) fn limit(kind: SdlGpuKind) -> (u32, &'static str) {
    match kind {
        Sampler => (16, "samplers"),
        StorageTexture => (8, "read-only storage textures"),
        StorageBuffer => (8, "read-only storage buffers"),
        ReadwriteStorageTexture => (8, "read-write storage textures"),
        ReadwriteStorageBuffer => (8, "read-write storage buffers"),
        UniformBuffer => (4, "uniform buffers"),
    }
}

/// The kind of the resource `variable`, which is marked if it is only read.
///
/// # Errors
/// If SDL cannot bind it.
pub(super) fn kind_of(shader: &Shader, variable: &Variable) -> Result<SdlGpuKind> {
    let refusal = |what: &str, advice: &str| {
        Err(Diagnostic::error(variable.span, format!("SDL has no {what}")).with_note(advice))
    };
    let ty = shader.types.innermost(variable.ty);
    let is_written = !variable.qualifiers.contains(Qualifiers::READONLY);
    if variable.ty.is_array() && shader.types.array_length(variable.ty).is_none() {
        return refusal("arrays of resources without a size", "state its length");
    }
    let kind = match ty.image() {
        Some(image) => match (image.kind, image.dimension) {
            (ImageKind::Subpass, _) => {
                return refusal("subpass inputs or framebuffer fetch", "draw to a texture first");
            }
            (_, Dimension::D1) => return refusal("1D textures", "use a 2D texture with one row"),
            (_, Dimension::Buffer) => return refusal("buffer textures", "use a storage buffer"),
            (ImageKind::Combined, _) => Sampler,
            (ImageKind::Storage, _) if is_written => ReadwriteStorageTexture,
            (ImageKind::Storage | ImageKind::Texture, _) => StorageTexture,
        },
        None if ty == Type::SAMPLER || ty == Type::SAMPLER_SHADOW => {
            return refusal("samplers without a texture", "declare both as one, as a `sampler2D`");
        }
        None if ty.is_opaque() => {
            let name = ty.spelling().unwrap_or("resource of this type");
            return refusal(&format!("`{name}`"), "it binds only textures and buffers");
        }
        None if variable.storage == Storage::Uniform => UniformBuffer,
        None if is_written => ReadwriteStorageBuffer,
        None => StorageBuffer,
    };
    let stage = shader.stage();
    if stage != Stage::Compute && matches!(kind, ReadwriteStorageTexture | ReadwriteStorageBuffer) {
        let what = format!("buffers or images that a {stage} shader can write");
        return refusal(&what, "write it in a compute shader");
    }
    Ok(kind)
}
