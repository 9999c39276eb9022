//! The languages that chamfer writes, and what each can express.
//!
//! Passes and writers ask here what a target has, and never which target it is.

pub(crate) mod builtins;
mod capabilities;
pub(crate) mod glsl;
mod keywords;
pub(crate) mod narrow;
pub(crate) mod operands;

pub(crate) use capabilities::{
    Capabilities, HLSL_FOR_FXC, Lacks, SPIRV_FOR_OPENGL, SPIRV_FOR_SDL, Writer,
};
pub use capabilities::{NativeLayout, SdlGpuFormat};

/// The language to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// GLSL ES.
    #[default]
    Essl,
    /// Desktop GLSL.
    Glsl,
    /// SPIR-V, for Vulkan.
    Spirv,
    /// WGSL, for WebGPU.
    Wgsl,
    /// HLSL, for Direct3D 11 and 12.
    Hlsl,
    /// The Metal Shading Language.
    Msl,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] =
        &[Self::Essl, Self::Glsl, Self::Spirv, Self::Wgsl, Self::Hlsl, Self::Msl];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        self.capabilities().name
    }

    /// The extension of its files.
    pub const fn extension(self) -> &'static str {
        self.capabilities().file_extension
    }

    /// The target that is called `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|target| target.name() == name)
    }

    /// Whether it is GLSL or ESSL, for OpenGL.
    pub const fn is_glsl(self) -> bool {
        matches!(self.capabilities().writer, Writer::Glsl)
    }
}
