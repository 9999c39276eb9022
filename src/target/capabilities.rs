//! The table of targets: one row each.

use super::{Target, builtins};
use crate::dialect::{Api, Extension, Stage, StageSet};
use crate::tree::Builtin;

/// The writer that produces a target's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writer {
    Glsl,
    Spirv,
    Wgsl,
    Hlsl,
    Msl,
}

/// How a target lays out memory, where it has no choice of layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeLayout {
    /// WGSL's one layout.
    Wgsl,
    /// That of HLSL's buffers.
    Hlsl,
    /// That of structs in MSL.
    Metal,
}

/// The languages that SDL's GPU API has rules for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SdlGpuFormat {
    /// SPIR-V, where a texture and its sampler are one descriptor.
    Spirv,
    /// HLSL, where a sampler's register has the number of its texture's.
    Hlsl,
    /// MSL, where bindings become indices in the argument tables.
    Msl,
}

bitflags::bitflags! {
    /// What the tree has and a target does not. A pass rewrites each.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Lacks: u64 {
        /// Statements inside an expression.
        const SEQUENCES = 1;
        /// Offsets of any size, and one vector for position, layer and depth.
        const LOOKUPS = 1 << 1;
        const COMBINED_SAMPLERS = 1 << 2;
        const POINT_SIZES = 1 << 3;
        /// Matrices, arrays and structs as inputs and outputs.
        const AGGREGATE_VARYINGS = 1 << 4;
        /// Members and values whose length is a specialisation constant.
        const SPECIALIZED_LENGTHS = 1 << 5;
        /// `mod`, `inverse` and other functions.
        const BUILTINS = 1 << 6;
        /// Operators on each component of a matrix, and constructors that reshape one.
        const MATRIX_OPERATORS = 1 << 7;
        const AGGREGATE_EQUALITY = 1 << 8;
        const CONDITIONAL_OPERATOR = 1 << 9;
        /// Parameters that are copied in and out.
        const COPIED_ARGUMENTS = 1 << 10;
        /// A value for an assignment, `++` and `--`, and the comma operator.
        const ASSIGNMENT_EXPRESSIONS = 1 << 11;
        /// Parameters that a function can write.
        const MUTABLE_PARAMETERS = 1 << 12;
        /// Stores to several components at once.
        const SWIZZLE_STORES = 1 << 13;
        /// A `discard` that ends the invocation.
        const TERMINATING_DISCARD = 1 << 14;
        const FALL_THROUGH = 1 << 15;
        /// Any number of `else if`s in a row.
        const LONG_CHAINS = 1 << 16;
        /// A compiler that takes it on trust that barriers are uniform, and that an undefined
        /// operation is never run.
        const TRUST = 1 << 17;
        const BUFFER_REFERENCES = 1 << 18;
        /// `?:` of arrays and structs.
        const AGGREGATE_CONDITIONALS = 1 << 19;
        /// Constructors of arrays and structs, other than as initialisers.
        const AGGREGATE_CONSTRUCTORS = 1 << 20;
        const ARRAY_RESULTS = 1 << 21;
        /// Atomic functions as expressions.
        const ATOMIC_VALUES = 1 << 22;
        /// A compare-and-swap as an expression.
        const STRONG_EXCHANGE = 1 << 23;
        /// Operands that are evaluated from left to right.
        const OPERAND_ORDER = 1 << 24;
        /// Invocations of a tessellation control shader that work together.
        const PATCH_INVOCATIONS = 1 << 25;
        /// A compiler without FXC's gaps.
        const DXC = 1 << 26;
        /// Specialisation constants for the lengths of arrays outside shared memory.
        const SPECIALIZED_VARIABLES = 1 << 27;
        /// The same for shared memory.
        const SPECIALIZED_SHARED = 1 << 28;
        /// Stores to several components in memory that leave the others alone.
        const SHARED_SWIZZLE_STORES = 1 << 29;
        /// Accesses out of bounds, and divisions by zero, that do no harm.
        const ROBUSTNESS = 1 << 30;
        /// Loops that never end.
        const ENDLESS_LOOPS = 1 << 40;
        /// Stores to an element of a swizzle.
        const INDEXED_SWIZZLES = 1 << 41;
        /// Expressions that nest as deeply as GLSL's may.
        const DEEP_EXPRESSIONS = 1 << 31;
        /// Sampling a texture of integers.
        const INTEGER_SAMPLING = 1 << 32;
        /// Outputs of a mesh that can be written a part at a time.
        const MESH_ARRAYS = 1 << 50;
        /// Stores of a vector of three that leave the word after it alone.
        const TIGHT_STORES = 1 << 51;
        /// The promise that a texel out of range reads as zero, and cannot be written.
        const ZERO_TEXELS = 1 << 52;
        /// A second order of matrices in uniform blocks that its compilers get right.
        const ROW_MAJOR_UNIFORMS = 1 << 53;
    }
}

/// What a target is called, what it can express, and what its API demands.
#[derive(Debug)]
pub(crate) struct Capabilities {
    pub name: &'static str,
    /// What a message calls it.
    pub title: &'static str,
    pub stages: StageSet,
    pub file_extension: &'static str,
    /// What a driver's profile calls the API that accepts it.
    pub api_name: &'static str,
    pub writer: Writer,
    /// Whether `minify` knows its tokens.
    pub can_be_minified: bool,
    /// Whether it reserves a name, unless it is GLSL.
    pub is_keyword: Option<fn(&str) -> bool>,
    pub lacks: Lacks,
    /// The built-in functions that it lacks, besides those that all but GLSL and SPIR-V do.
    pub missing_builtins: &'static [Builtin],
    pub native_layout: Option<NativeLayout>,
    /// The extensions that it can express although OpenGL lacks them.
    pub spirv_extensions: &'static [Extension],

    /// The API whose depth range, provoking vertex and tessellation domain it has.
    pub conventions: Api,
    /// Whether the top of clip space is the first row of the framebuffer.
    pub has_top_row_first: bool,

    /// Whether precision qualifiers decide what is computed.
    pub has_precision: bool,
    /// Whether another shader of the same stage can supply `main`.
    pub has_libraries: bool,
    /// Whether its compilers assume that every loop ends.
    pub assumes_loops_end: bool,

    /// Whether resources are bound by group and binding, and so uniforms must be in blocks.
    pub has_bind_groups: bool,
    /// If textures and samplers are bound apart, and arrays of them one element at a time: the
    /// longest such array.
    pub longest_split_array: Option<u32>,
    /// Whether each stage binds resources by their indices in Metal's argument tables.
    pub has_argument_tables: bool,
    /// Whether the host must know which storage buffers are only read.
    pub binds_read_only_buffers: bool,
    /// What it is to SDL, if that takes it.
    pub sdl_gpu_format: Option<SdlGpuFormat>,
    /// Whether it has subpass inputs.
    pub has_input_attachments: bool,
    /// Whether a fragment shader can ask for the tests of depth and stencil to come before it.
    pub has_early_tests: bool,
    /// Whether a fragment can take a colour attachment as an input, without a binding.
    pub reads_framebuffer: bool,
    /// Whether it has `gl_DrawID`, `gl_BaseVertex` and `gl_BaseInstance`.
    pub has_draw_parameters: bool,

    /// The locations that varyings must fit into, if the target sets their number.
    pub varying_locations: Option<u32>,
    /// Whether both ends of a varying must have the same interpolation.
    pub needs_equal_interpolation: bool,
    /// Whether a fragment output must have every component of its render target.
    pub needs_full_outputs: bool,
}

const GLSL: Capabilities = Capabilities {
    name: "glsl",
    title: "GLSL",
    stages: StageSet::ALL,
    file_extension: "glsl",
    api_name: "opengl",
    writer: Writer::Glsl,
    can_be_minified: true,
    is_keyword: None,
    lacks: Lacks::SEQUENCES,
    missing_builtins: &[],
    native_layout: None,
    spirv_extensions: &[],
    conventions: Api::OpenGl,
    has_top_row_first: false,
    has_precision: false,
    has_libraries: true,
    assumes_loops_end: false,
    has_bind_groups: false,
    longest_split_array: None,
    has_argument_tables: false,
    binds_read_only_buffers: false,
    sdl_gpu_format: None,
    has_input_attachments: true,
    has_early_tests: true,
    reads_framebuffer: false,
    has_draw_parameters: true,
    varying_locations: None,
    needs_equal_interpolation: false,
    needs_full_outputs: false,
};

const ESSL: Capabilities = Capabilities {
    name: "essl",
    title: "ESSL",
    file_extension: "essl",
    has_precision: true,
    ..GLSL
};

const SPIRV: Capabilities = Capabilities {
    name: "spirv",
    title: "SPIR-V",
    file_extension: "spv",
    api_name: "vulkan",
    writer: Writer::Spirv,
    lacks: Lacks::empty(),
    can_be_minified: false,
    conventions: Api::Vulkan,
    has_libraries: false,
    has_bind_groups: true,
    sdl_gpu_format: Some(SdlGpuFormat::Spirv),
    ..GLSL
};

/// What takes the place of [`SPIRV`] in the environment of `GL_ARB_gl_spirv`.
pub(crate) const SPIRV_FOR_OPENGL: Capabilities = Capabilities {
    api_name: "opengl",
    conventions: Api::OpenGl,
    has_bind_groups: false,
    sdl_gpu_format: None,
    ..SPIRV
};

/// What takes the place of [`SPIRV`] for SDL, which flips the viewport and has no arrays of
/// descriptors.
pub(crate) const SPIRV_FOR_SDL: Capabilities = Capabilities {
    has_top_row_first: true,
    longest_split_array: Some(u32::MAX),
    binds_read_only_buffers: true,
    ..SPIRV
};

const LACKED_BY_ALL_THREE: Lacks = Lacks::SEQUENCES
    .union(Lacks::LOOKUPS)
    .union(Lacks::COMBINED_SAMPLERS)
    .union(Lacks::AGGREGATE_VARYINGS)
    .union(Lacks::SPECIALIZED_LENGTHS)
    .union(Lacks::BUILTINS)
    .union(Lacks::MATRIX_OPERATORS)
    .union(Lacks::AGGREGATE_EQUALITY)
    .union(Lacks::COPIED_ARGUMENTS)
    .union(Lacks::ASSIGNMENT_EXPRESSIONS)
    .union(Lacks::TERMINATING_DISCARD)
    .union(Lacks::FALL_THROUGH)
    .union(Lacks::STRONG_EXCHANGE);

const WGSL: Capabilities = Capabilities {
    name: "wgsl",
    title: "WGSL",
    stages: StageSet::of(&[Stage::Vertex, Stage::Fragment, Stage::Compute]),
    file_extension: "wgsl",
    api_name: "webgpu",
    writer: Writer::Wgsl,
    is_keyword: Some(super::keywords::wgsl::is_keyword),
    lacks: LACKED_BY_ALL_THREE
        .union(Lacks::ZERO_TEXELS)
        .union(Lacks::POINT_SIZES)
        .union(Lacks::INTEGER_SAMPLING)
        .union(Lacks::CONDITIONAL_OPERATOR)
        .union(Lacks::MUTABLE_PARAMETERS)
        .union(Lacks::SWIZZLE_STORES)
        .union(Lacks::LONG_CHAINS)
        .union(Lacks::DEEP_EXPRESSIONS)
        .union(Lacks::TRUST)
        .union(Lacks::BUFFER_REFERENCES)
        .union(Lacks::SPECIALIZED_VARIABLES),
    missing_builtins: builtins::MISSING_IN_WGSL,
    native_layout: Some(NativeLayout::Wgsl),
    can_be_minified: true,
    has_top_row_first: true,
    // Only a device with binding arrays can have more.
    longest_split_array: Some(64),
    binds_read_only_buffers: true,
    sdl_gpu_format: None,
    has_input_attachments: false,
    has_early_tests: false,
    has_draw_parameters: false,
    varying_locations: Some(16),
    needs_equal_interpolation: true,
    needs_full_outputs: true,
    ..SPIRV
};

const HLSL: Capabilities = Capabilities {
    name: "hlsl",
    title: "HLSL",
    file_extension: "hlsl",
    api_name: "direct3d",
    stages: StageSet::of(&[
        Stage::Vertex,
        Stage::TessControl,
        Stage::TessEvaluation,
        Stage::Geometry,
        Stage::Fragment,
        Stage::Compute,
        Stage::Task,
        Stage::Mesh,
    ]),
    writer: Writer::Hlsl,
    is_keyword: Some(super::keywords::hlsl::is_keyword),
    lacks: LACKED_BY_ALL_THREE
        .union(Lacks::POINT_SIZES)
        .union(Lacks::INTEGER_SAMPLING)
        .union(Lacks::BUFFER_REFERENCES)
        .union(Lacks::AGGREGATE_CONDITIONALS)
        .union(Lacks::AGGREGATE_CONSTRUCTORS)
        .union(Lacks::ARRAY_RESULTS)
        .union(Lacks::ATOMIC_VALUES)
        .union(Lacks::OPERAND_ORDER)
        .union(Lacks::ENDLESS_LOOPS)
        .union(Lacks::INDEXED_SWIZZLES)
        .union(Lacks::ROW_MAJOR_UNIFORMS)
        .union(Lacks::PATCH_INVOCATIONS),
    missing_builtins: builtins::MISSING_IN_HLSL,
    // The position takes the last of 32 registers.
    varying_locations: Some(31),
    native_layout: Some(NativeLayout::Hlsl),
    spirv_extensions: &[
        Extension::EXT_ray_query,
        Extension::EXT_ray_flags_primitive_culling,
        Extension::EXT_optional_input_attachment_index,
        Extension::EXT_terminate_invocation,
        Extension::EXT_texture_offset_non_const,
        Extension::KHR_compute_shader_derivatives,
        Extension::NV_compute_shader_derivatives,
    ],
    can_be_minified: false,
    assumes_loops_end: true,
    sdl_gpu_format: Some(SdlGpuFormat::Hlsl),
    has_early_tests: true,
    ..WGSL
};

/// What takes the place of [`HLSL`] for shader model 5.
pub(crate) const HLSL_FOR_FXC: Capabilities =
    Capabilities { lacks: HLSL.lacks.union(Lacks::CONDITIONAL_OPERATOR).union(Lacks::DXC), ..HLSL };

const MSL: Capabilities = Capabilities {
    name: "msl",
    title: "MSL",
    file_extension: "metal",
    api_name: "metal",
    stages: StageSet::of(&[
        Stage::Vertex,
        Stage::Fragment,
        Stage::Compute,
        Stage::Task,
        Stage::Mesh,
    ]),
    writer: Writer::Msl,
    is_keyword: Some(super::keywords::msl::is_keyword),
    lacks: LACKED_BY_ALL_THREE
        .union(Lacks::AGGREGATE_CONDITIONALS)
        .union(Lacks::OPERAND_ORDER)
        .union(Lacks::SPECIALIZED_VARIABLES)
        .union(Lacks::SPECIALIZED_SHARED)
        .union(Lacks::SHARED_SWIZZLE_STORES)
        .union(Lacks::MESH_ARRAYS)
        .union(Lacks::TIGHT_STORES)
        .union(Lacks::ZERO_TEXELS)
        .union(Lacks::ROBUSTNESS),
    spirv_extensions: &[
        Extension::EXT_ray_query,
        Extension::EXT_ray_flags_primitive_culling,
        Extension::EXT_opacity_micromap,
        Extension::EXT_opacity_micromap_ray_query_mode,
        Extension::EXT_fragment_invocation_density,
        Extension::EXT_nontemporal_keyword,
        Extension::EXT_optional_input_attachment_index,
        Extension::EXT_shader_quad_control,
        Extension::EXT_split_barrier,
        Extension::EXT_texture_offset_non_const,
        Extension::KHR_compute_shader_derivatives,
        Extension::NV_compute_shader_derivatives,
        Extension::EXT_terminate_invocation,
        Extension::KHR_memory_scope_semantics,
    ],
    missing_builtins: builtins::MISSING_IN_MSL,
    reads_framebuffer: true,
    sdl_gpu_format: Some(SdlGpuFormat::Msl),
    has_argument_tables: true,
    native_layout: Some(NativeLayout::Metal),
    // Metal has 16 slots for samplers.
    longest_split_array: Some(16),
    varying_locations: WGSL.varying_locations,
    ..HLSL
};

impl Target {
    pub(crate) const fn capabilities(self) -> &'static Capabilities {
        match self {
            Self::Essl => &ESSL,
            Self::Glsl => &GLSL,
            Self::Spirv => &SPIRV,
            Self::Wgsl => &WGSL,
            Self::Hlsl => &HLSL,
            Self::Msl => &MSL,
        }
    }
}
