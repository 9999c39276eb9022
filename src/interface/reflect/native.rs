//! Where Direct3D and Metal take each resource. Neither binds by group and binding alone.

use crate::dialect::Stage;
use crate::tree::Type;

/// Where a function of MSL takes the resource that has this group and binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MetalSlot {
    /// The function's stage.
    pub stage: Stage,
    /// The resource's group.
    pub group: u32,
    /// The resource's binding.
    pub binding: u32,
    /// The argument table.
    pub table: MetalTable,
    /// The index in it.
    pub index: u32,
}

/// One of Metal's argument tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum MetalTable {
    /// Buffers, and binding arrays as argument buffers.
    Buffer,
    /// Textures and images.
    Texture,
    /// Samplers.
    Sampler,
}

impl MetalTable {
    /// The table of a resource of the type `ty`. An array is an argument buffer.
    pub(crate) fn of(ty: Type) -> Self {
        match ty {
            Type::SAMPLER | Type::SAMPLER_SHADOW => Self::Sampler,
            _ if ty.image().is_some() => Self::Texture,
            _ => Self::Buffer,
        }
    }

    /// The attribute of MSL that takes an index in it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Buffer => "buffer",
            Self::Texture => "texture",
            Self::Sampler => "sampler",
        }
    }
}

/// The register in which a shader of HLSL takes something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct HlslRegister {
    /// The shader's stage.
    pub stage: Stage,
    /// What the register holds.
    pub contents: RegisterContents,
    /// The group of a resource. Otherwise 0.
    pub group: u32,
    /// The binding of a resource. Otherwise 0.
    pub binding: u32,
    /// The letter of the register.
    pub class: RegisterClass,
    /// Its number.
    pub register: u32,
    /// Its space, which is 0 in shader model 5.0.
    pub space: u32,
}

/// What a register of HLSL holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum RegisterContents {
    /// The resource that has the group and the binding.
    Resource,
    /// The push constants.
    PushConstants,
    /// Three `uint`s: the first vertex and the first instance of the draw, or the numbers of work
    /// groups.
    DrawParameters,
}

/// One of Direct3D's kinds of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum RegisterClass {
    /// `b`: constant buffers.
    #[cfg_attr(feature = "serde", serde(rename = "b"))]
    ConstantBuffer,
    /// `t`: textures, and buffers that are only read.
    #[cfg_attr(feature = "serde", serde(rename = "t"))]
    ShaderResource,
    /// `s`: samplers.
    #[cfg_attr(feature = "serde", serde(rename = "s"))]
    Sampler,
    /// `u`: images, and buffers that are written.
    #[cfg_attr(feature = "serde", serde(rename = "u"))]
    UnorderedAccess,
}
