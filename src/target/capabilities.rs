//! The table of targets: one row each.

use super::Target;
use crate::dialect::Api;

/// The writer that produces a target's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writer {
    Glsl,
    Spirv,
    #[cfg(feature = "naga")]
    Naga,
}

/// What a target is called, what it can express, and what its API demands.
#[derive(Debug)]
pub(crate) struct Capabilities {
    pub name: &'static str,
    pub file_extension: &'static str,
    /// What a driver's profile calls the API that accepts it.
    pub api_name: &'static str,
    pub writer: Writer,
    /// Whether `minify` knows its tokens.
    pub can_be_minified: bool,

    /// The API whose depth range, provoking vertex and tessellation domain it has.
    pub conventions: Api,
    /// Whether the top of clip space is the first row of the framebuffer.
    pub has_top_row_first: bool,

    /// Whether precision qualifiers decide what is computed.
    pub has_precision: bool,
    /// Whether another shader of the same stage can supply `main`.
    pub has_libraries: bool,
    /// Whether its compilers assume that every loop ends.
    #[cfg(feature = "naga")]
    pub assumes_loops_end: bool,

    /// Whether resources are bound by group and binding, and so uniforms must be in blocks.
    pub has_bind_groups: bool,
    /// If textures and samplers are bound apart, and arrays of them one element at a time: the
    /// longest such array.
    pub longest_split_array: Option<u32>,
    /// Whether the host must know which storage buffers are only read.
    pub binds_read_only_buffers: bool,
    /// Whether it has subpass inputs.
    #[cfg(feature = "naga")]
    pub has_input_attachments: bool,
    /// Whether it has `gl_DrawID`, `gl_BaseVertex` and `gl_BaseInstance`.
    pub has_draw_parameters: bool,

    /// Whether varyings must fit into 16 locations.
    pub has_few_varyings: bool,
    /// Whether both ends of a varying must have the same interpolation.
    pub needs_equal_interpolation: bool,
    /// Whether a fragment output must have every component of its render target.
    pub needs_full_outputs: bool,
}

const GLSL: Capabilities = Capabilities {
    name: "glsl",
    file_extension: "glsl",
    api_name: "opengl",
    writer: Writer::Glsl,
    can_be_minified: true,
    conventions: Api::OpenGl,
    has_top_row_first: false,
    has_precision: false,
    has_libraries: true,
    #[cfg(feature = "naga")]
    assumes_loops_end: false,
    has_bind_groups: false,
    longest_split_array: None,
    binds_read_only_buffers: false,
    #[cfg(feature = "naga")]
    has_input_attachments: true,
    has_draw_parameters: true,
    has_few_varyings: false,
    needs_equal_interpolation: false,
    needs_full_outputs: false,
};

const ESSL: Capabilities =
    Capabilities { name: "essl", file_extension: "essl", has_precision: true, ..GLSL };

const SPIRV: Capabilities = Capabilities {
    name: "spirv",
    file_extension: "spv",
    api_name: "vulkan",
    writer: Writer::Spirv,
    can_be_minified: false,
    conventions: Api::Vulkan,
    has_libraries: false,
    has_bind_groups: true,
    ..GLSL
};

/// What takes the place of [`SPIRV`] in the environment of `GL_ARB_gl_spirv`.
pub(crate) const SPIRV_FOR_OPENGL: Capabilities =
    Capabilities { api_name: "opengl", conventions: Api::OpenGl, has_bind_groups: false, ..SPIRV };

#[cfg(feature = "naga")]
const WGSL: Capabilities = Capabilities {
    name: "wgsl",
    file_extension: "wgsl",
    api_name: "webgpu",
    writer: Writer::Naga,
    can_be_minified: true,
    has_top_row_first: true,
    // Only a device with binding arrays can have more.
    longest_split_array: Some(64),
    binds_read_only_buffers: true,
    has_input_attachments: false,
    has_draw_parameters: false,
    has_few_varyings: true,
    needs_equal_interpolation: true,
    needs_full_outputs: true,
    ..SPIRV
};

#[cfg(feature = "naga")]
const HLSL: Capabilities = Capabilities {
    name: "hlsl",
    file_extension: "hlsl",
    api_name: "direct3d",
    can_be_minified: false,
    assumes_loops_end: true,
    ..WGSL
};

#[cfg(feature = "naga")]
const MSL: Capabilities = Capabilities {
    name: "msl",
    file_extension: "metal",
    api_name: "metal",
    // Metal has 16 slots for samplers.
    longest_split_array: Some(16),
    ..HLSL
};

impl Target {
    pub(crate) const fn capabilities(self) -> &'static Capabilities {
        match self {
            Self::Essl => &ESSL,
            Self::Glsl => &GLSL,
            Self::Spirv => &SPIRV,
            #[cfg(feature = "naga")]
            Self::Wgsl => &WGSL,
            #[cfg(feature = "naga")]
            Self::Hlsl => &HLSL,
            #[cfg(feature = "naga")]
            Self::Msl => &MSL,
        }
    }
}
