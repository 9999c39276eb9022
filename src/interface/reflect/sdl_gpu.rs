//! What SDL's GPU API must be told of a shader. It binds each kind of resource by slot, and each
//! stage apart.

use super::DefaultBlock;
use crate::dialect::Stage;

/// One stage, for `SDL_CreateGPUShader` or `SDL_CreateGPUComputePipeline`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SdlGpuShader {
    /// The stage.
    pub stage: Stage,
    /// How many textures it has with a sampler.
    pub num_samplers: u32,
    /// How many storage textures it only reads.
    pub num_storage_textures: u32,
    /// How many storage buffers it only reads.
    pub num_storage_buffers: u32,
    /// How many storage textures a compute shader writes.
    pub num_readwrite_storage_textures: u32,
    /// How many storage buffers a compute shader writes.
    pub num_readwrite_storage_buffers: u32,
    /// How many uniform buffers it has.
    pub num_uniform_buffers: u32,
    /// The buffer of this stage's loose uniforms, which is in slot 0.
    pub default_block: Option<DefaultBlock>,
    /// Its resources, by kind and slot.
    pub resources: Vec<SdlGpuResource>,
}

/// A resource of one stage.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SdlGpuResource {
    /// The name of a block or of an opaque uniform, without indices. The default block is
    /// `gl_uniforms`.
    pub name: String,
    /// Which of SDL's functions binds it.
    pub kind: SdlGpuKind,
    /// Its slot among those of its kind.
    pub slot: u32,
    /// How many slots it takes. An array has one for each element.
    pub count: u32,
}

/// The kinds of resources that SDL numbers apart, in the order in which they share a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum SdlGpuKind {
    /// A texture with its sampler.
    Sampler,
    /// An image that is only read, or a texture without a sampler.
    StorageTexture,
    /// A storage buffer that is only read.
    StorageBuffer,
    /// An image that a compute shader writes.
    ReadwriteStorageTexture,
    /// A storage buffer that a compute shader writes.
    ReadwriteStorageBuffer,
    /// A uniform block, the loose uniforms, or push constants.
    UniformBuffer,
}

impl SdlGpuShader {
    pub(crate) fn new(
        stage: Stage,
        resources: Vec<SdlGpuResource>,
        default_block: Option<DefaultBlock>,
    ) -> Self {
        let count = |kind| resources.iter().filter(|it| it.kind == kind).map(|it| it.count).sum();
        Self {
            stage,
            num_samplers: count(SdlGpuKind::Sampler),
            num_storage_textures: count(SdlGpuKind::StorageTexture),
            num_storage_buffers: count(SdlGpuKind::StorageBuffer),
            num_readwrite_storage_textures: count(SdlGpuKind::ReadwriteStorageTexture),
            num_readwrite_storage_buffers: count(SdlGpuKind::ReadwriteStorageBuffer),
            num_uniform_buffers: count(SdlGpuKind::UniformBuffer),
            default_block,
            resources,
        }
    }

    /// The counts, each by the name of its field in `SDL_GPUShaderCreateInfo`, or for a compute
    /// shader in `SDL_GPUComputePipelineCreateInfo`.
    pub fn counts(&self) -> Vec<(&'static str, u32)> {
        let mut counts = vec![("num_samplers", self.num_samplers)];
        if self.stage == Stage::Compute {
            counts.extend([
                ("num_readonly_storage_textures", self.num_storage_textures),
                ("num_readonly_storage_buffers", self.num_storage_buffers),
                ("num_readwrite_storage_textures", self.num_readwrite_storage_textures),
                ("num_readwrite_storage_buffers", self.num_readwrite_storage_buffers),
            ]);
        } else {
            counts.extend([
                ("num_storage_textures", self.num_storage_textures),
                ("num_storage_buffers", self.num_storage_buffers),
            ]);
        }
        counts.push(("num_uniform_buffers", self.num_uniform_buffers));
        counts
    }
}
