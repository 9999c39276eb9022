//! The extensions that chamfer knows. What each declares is in `shaders/builtins`.

use std::fmt;

use super::{Availability, Spec, Version};

const NO: u16 = Availability::NO_VERSION;
const ESSL_100: Availability = since(100, NO).until(300, NO);

const fn since(es: u16, gl: u16) -> Availability {
    Availability::since(es, gl)
}

/// Who has an extension that OpenGL lacks.
enum Reach {
    /// Vulkan, and perhaps the other APIs in some form.
    Vulkan,
    /// Of the targets, only SPIR-V.
    Spirv,
}

/// Each row has a name and the versions that it applies to. Then come the versions of WebGL that
/// offer it, or its [`Reach`] if no OpenGL driver has it.
macro_rules! extensions {
    ($($name:ident: $availability:expr $(, in [$($webgl:ident),*])? $(, for $reach:ident)?;)*) => {
        /// An extension, named as in `#extension` less the `GL_`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, non_camel_case_types, reason = "the registry's names")]
        #[non_exhaustive]
        pub enum Extension { $($name),* }

        impl Extension {
            /// Every extension.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its name in `#extension`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$name => concat!("GL_", stringify!($name))),* }
            }

            /// The extension that `#extension` calls `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name.strip_prefix("GL_")? {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// The versions that its specification applies to.
            pub const fn availability(self) -> &'static Availability {
                match self { $(Self::$name => &const { $availability }),* }
            }

            /// Whether a page can enable it in this version of WebGL.
            pub fn is_in_webgl(self, spec: Spec) -> bool {
                let specs: &[Spec] = match self { $(Self::$name => &[$($(Spec::$webgl),*)?]),* };
                specs.contains(&spec)
            }

            const fn reach(self) -> &'static [Reach] {
                match self { $(Self::$name => &[$(Reach::$reach)?]),* }
            }
        }
    };
}

extensions! {
    OES_standard_derivatives: ESSL_100, in [WebGl1];
    EXT_frag_depth: ESSL_100, in [WebGl1];
    EXT_shader_texture_lod: ESSL_100, in [WebGl1];
    EXT_draw_buffers: ESSL_100, in [WebGl1];
    OES_texture_3D: ESSL_100;
    EXT_shadow_samplers: ESSL_100;
    OES_EGL_image_external: since(100, NO);
    OES_EGL_image_external_essl3: since(300, NO);
    EXT_blend_func_extended: since(100, NO), in [WebGl1, WebGl2];
    ANGLE_multi_draw: since(100, NO), in [WebGl1, WebGl2];
    ANGLE_base_vertex_base_instance_shader_builtin: since(300, NO);
    ANGLE_clip_cull_distance: since(300, NO), in [WebGl2];
    ANGLE_shader_pixel_local_storage: since(300, NO), in [WebGl2];
    ANGLE_texture_multisample: since(300, NO);
    APPLE_clip_distance: since(100, NO);
    EXT_texture_query_lod: since(300, NO);
    EXT_YUV_target: since(300, NO);
    NV_EGL_stream_consumer_external: since(100, NO);
    NV_fragment_shader_interlock: since(310, 420);
    EXT_clip_cull_distance: since(300, NO);
    OVR_multiview: since(300, 330);
    OVR_multiview2: since(300, 330), in [WebGl2];
    EXT_conservative_depth: since(300, NO), in [WebGl2];
    NV_shader_noperspective_interpolation: since(300, NO), in [WebGl2];
    OES_sample_variables: since(300, NO), in [WebGl2];
    OES_shader_multisample_interpolation: since(300, NO), in [WebGl2];
    EXT_shader_framebuffer_fetch: since(100, 130);
    EXT_shader_framebuffer_fetch_non_coherent: since(100, 130);
    ARM_shader_framebuffer_fetch: since(100, NO);
    EXT_shader_non_constant_global_initializers: since(100, NO);
    EXT_shader_integer_mix: since(300, 130);
    EXT_texture_shadow_lod: since(300, 130);
    ANDROID_extension_pack_es31a: since(310, NO);
    KHR_blend_equation_advanced: since(300, 150);
    OES_shader_image_atomic: since(310, NO);
    OES_texture_storage_multisample_2d_array: since(310, NO);
    EXT_geometry_shader: since(310, NO);
    OES_geometry_shader: since(310, NO);
    EXT_geometry_point_size: since(310, NO);
    OES_geometry_point_size: since(310, NO);
    EXT_gpu_shader5: since(310, NO);
    OES_gpu_shader5: since(310, NO);
    EXT_primitive_bounding_box: since(310, NO);
    OES_primitive_bounding_box: since(310, NO);
    EXT_shader_io_blocks: since(310, NO);
    OES_shader_io_blocks: since(310, NO);
    EXT_tessellation_shader: since(310, NO);
    OES_tessellation_shader: since(310, NO);
    EXT_tessellation_point_size: since(310, NO);
    OES_tessellation_point_size: since(310, NO);
    EXT_texture_buffer: since(310, NO);
    OES_texture_buffer: since(310, NO);
    EXT_texture_cube_map_array: since(310, NO);
    OES_texture_cube_map_array: since(310, NO);
    EXT_shader_implicit_conversions: since(310, NO);
    ARB_ES3_1_compatibility: since(NO, 440);
    ARB_arrays_of_arrays: since(NO, 120);
    ARB_compute_shader: since(NO, 140);
    ARB_conservative_depth: since(NO, 110);
    ARB_cull_distance: since(NO, 130);
    ARB_derivative_control: since(NO, 150);
    ARB_draw_buffers: since(NO, 110);
    ARB_draw_instanced: since(NO, 110);
    ARB_enhanced_layouts: since(NO, 140);
    ARB_explicit_attrib_location: since(NO, 110);
    ARB_explicit_uniform_location: since(NO, 110);
    ARB_fragment_coord_conventions: since(NO, 110);
    ARB_fragment_layer_viewport: since(NO, 150);
    ARB_fragment_shader_interlock: since(NO, 420);
    ARB_gpu_shader5: since(NO, 150);
    ARB_gpu_shader_fp64: since(NO, 150);
    ARB_gpu_shader_int64: since(NO, 400);
    ARB_post_depth_coverage: since(NO, 420);
    ARB_sample_shading: since(NO, 130);
    ARB_separate_shader_objects: since(NO, 110);
    ARB_shader_atomic_counters: since(NO, 130);
    ARB_shader_atomic_counter_ops: since(NO, 140);
    ARB_shader_ballot: since(NO, 400);
    ARB_shader_bit_encoding: since(NO, 130);
    ARB_shader_clock: since(NO, 400);
    ARB_shader_draw_parameters: since(NO, 140);
    ARB_shader_group_vote: since(NO, 140);
    ARB_shader_image_load_store: since(NO, 130);
    ARB_shader_image_size: since(NO, 130);
    ARB_shader_precision: since(NO, 400);
    ARB_shader_stencil_export: since(NO, 140);
    ARB_shader_storage_buffer_object: since(NO, 140);
    ARB_shader_subroutine: since(NO, 150);
    ARB_shader_texture_image_samples: since(NO, 150);
    ARB_shader_texture_lod: since(NO, 110);
    ARB_shader_viewport_layer_array: since(NO, 410);
    ARB_shading_language_420pack: since(NO, 110);
    ARB_shading_language_include: since(NO, 110);
    ARB_shading_language_packing: since(NO, 130);
    ARB_sparse_texture2: since(NO, 450);
    ARB_sparse_texture_clamp: since(NO, 450);
    ARB_tessellation_shader: since(NO, 150);
    ARB_texture_cube_map_array: since(NO, 130);
    ARB_texture_gather: since(NO, 130);
    ARB_texture_multisample: since(NO, 130);
    ARB_texture_query_levels: since(NO, 130);
    ARB_texture_query_lod: since(NO, 130);
    ARB_texture_rectangle: since(NO, 110);
    ARB_uniform_buffer_object: since(NO, 110);
    ARB_vertex_attrib_64bit: since(NO, 150);
    ARB_viewport_array: since(NO, 150);
    EXT_texture_array: since(NO, 110);
    EXT_gpu_shader4: since(NO, 110);
    AMD_conservative_depth: since(NO, 110);
    AMD_gpu_shader_half_float: since(NO, 450);
    AMD_gpu_shader_int16: since(NO, 450);
    AMD_shader_stencil_export: since(NO, 120);
    AMD_shader_trinary_minmax: since(NO, 110);
    AMD_texture_texture4: since(NO, 110);
    AMD_vertex_shader_layer: since(NO, 130);
    AMD_vertex_shader_viewport_index: since(NO, 110);
    INTEL_shader_atomic_float_minmax: since(NO, 140);
    INTEL_shader_integer_functions2: since(NO, 130);
    MESA_shader_integer_functions: since(NO, 130);
    NV_shader_atomic_float: since(NO, 130);
    NV_shader_atomic_int64: since(NO, 140);
    GOOGLE_include_directive: since(100, 110);
    GOOGLE_cpp_style_line_directive: since(100, 110);
    EXT_control_flow_attributes: since(100, 110);
    EXT_control_flow_attributes2: since(100, 110);
    EXT_demote_to_helper_invocation: since(310, 140);
    KHR_vulkan_glsl: since(310, 140);
    KHR_shader_subgroup_basic: since(310, 140);
    KHR_shader_subgroup_vote: since(310, 140);
    KHR_shader_subgroup_arithmetic: since(310, 140);
    KHR_shader_subgroup_ballot: since(310, 140);
    KHR_shader_subgroup_shuffle: since(310, 140);
    KHR_shader_subgroup_shuffle_relative: since(310, 140);
    KHR_shader_subgroup_clustered: since(310, 140);
    KHR_shader_subgroup_quad: since(310, 140);
    EXT_shader_explicit_arithmetic_types: since(310, 450);
    EXT_shader_explicit_arithmetic_types_int8: since(310, 450);
    EXT_shader_explicit_arithmetic_types_int16: since(310, 450);
    EXT_shader_explicit_arithmetic_types_int32: since(310, 450);
    EXT_shader_explicit_arithmetic_types_int64: since(310, 450);
    EXT_shader_explicit_arithmetic_types_float16: since(310, 450);
    EXT_shader_explicit_arithmetic_types_float32: since(310, 450);
    EXT_shader_explicit_arithmetic_types_float64: since(310, 450);
    EXT_shader_subgroup_extended_types_int8: since(310, 140);
    EXT_shader_subgroup_extended_types_int16: since(310, 140);
    EXT_shader_subgroup_extended_types_int64: since(310, 140);
    EXT_shader_subgroup_extended_types_float16: since(310, 140);
    EXT_shader_8bit_storage: since(310, 450);
    EXT_shader_16bit_storage: since(310, 450);
    EXT_shader_atomic_int64: since(310, 450);
    EXT_shader_atomic_float: since(310, 450);
    EXT_shader_image_load_formatted: since(NO, 130);
    EXT_integer_dot_product: since(300, 450), for Vulkan;
    EXT_scalar_block_layout: since(310, 140), for Vulkan;
    EXT_buffer_reference: since(320, 450), for Vulkan;
    EXT_buffer_reference2: since(320, 450);
    EXT_buffer_reference_uvec2: since(320, 450);
    EXT_debug_printf: since(310, 140), for Vulkan;
    EXT_descriptor_heap: since(320, 450), for Vulkan;
    EXT_device_group: since(310, 140), for Vulkan;
    EXT_multiview: since(310, 140), for Vulkan;
    EXT_nonuniform_qualifier: since(310, 450), for Vulkan;
    EXT_samplerless_texture_functions: since(310, 140), for Vulkan;
    EXT_fragment_shader_barycentric: since(320, 450);
    EXT_fragment_shading_rate: since(310, 450);
    EXT_draw_instanced: since(100, 110);
    EXT_post_depth_coverage: since(310, 420);
    EXT_shader_realtime_clock: since(310, 400);
    EXT_mesh_shader: since(320, 450);
    KHR_shader_subgroup_rotate: since(310, 140);
    KHR_compute_shader_derivatives: since(320, 450), for Spirv;
    NV_compute_shader_derivatives: since(320, 450), for Spirv;
    KHR_memory_scope_semantics: since(310, 420), for Spirv;
    KHR_cooperative_matrix: since(NO, 450), for Spirv;
    EXT_cooperative_matrix_maintenance1: since(NO, 450), for Spirv;
    NV_cooperative_matrix2: since(NO, 450), for Spirv;
    NV_cooperative_matrix_decode_vector: since(NO, 450), for Spirv;
    EXT_ray_tracing: since(NO, 460), for Spirv;
    EXT_ray_query: since(NO, 460), for Spirv;
    EXT_ray_flags_primitive_culling: since(NO, 460), for Spirv;
    EXT_ray_cull_mask: since(NO, 460), for Spirv;
    EXT_ray_tracing_position_fetch: since(NO, 460), for Spirv;
    EXT_opacity_micromap: since(NO, 460), for Spirv;
    EXT_opacity_micromap_ray_query_mode: since(NO, 460), for Spirv;
    EXT_shader_invocation_reorder: since(NO, 460), for Spirv;
    NV_ray_tracing_motion_blur: since(NO, 460), for Spirv;
    NV_ray_tracing: since(NO, 460), for Spirv;
    NV_shader_invocation_reorder: since(NO, 460), for Spirv;
    NV_cluster_acceleration_structure: since(NO, 460), for Spirv;
    NV_linear_swept_spheres: since(NO, 460), for Spirv;
    NV_displacement_micromap: since(NO, 460), for Spirv;
    NV_conservative_raster_underestimation: since(310, 430);
    NV_fragment_shader_barycentric: since(320, 450);
    NV_shader_sm_builtins: since(310, 140);
    NV_shader_subgroup_partitioned: since(310, 140);
    NV_shading_rate_image: since(320, 450);
    AMD_gcn_shader: since(NO, 400);
    AMD_shader_ballot: since(NO, 400);
    AMD_shader_explicit_vertex_parameter: since(NO, 450), for Spirv;
    ARM_shader_core_builtins: since(310, 140);
    QCOM_image_processing: since(310, 140), for Spirv;
    QCOM_image_processing2: since(310, 140), for Spirv;
    EXT_bfloat16: since(310, 450), for Spirv;
    EXT_float_e5m2: since(310, 450), for Spirv;
    EXT_float_e4m3: since(310, 450), for Spirv;
    EXT_float_e3m2: since(310, 450), for Spirv;
    EXT_float_e2m3: since(310, 450), for Spirv;
    EXT_float_e2m1: since(310, 450), for Spirv;
    EXT_float_ue8m0: since(310, 450), for Spirv;
    EXT_float_mxint8: since(310, 450), for Spirv;
    EXT_long_vector: since(310, 450), for Spirv;
    EXT_abort: since(310, 140), for Spirv;
    EXT_expect_assume: since(310, 140), for Spirv;
    EXT_fragment_invocation_density: since(310, 450), for Spirv;
    EXT_function_control_attributes: since(310, 140), for Vulkan;
    EXT_maximal_reconvergence: since(310, 140), for Spirv;
    EXT_subgroup_uniform_control_flow: since(310, 140), for Spirv;
    EXT_nontemporal_keyword: since(310, 420), for Spirv;
    EXT_null_initializer: since(310, 140), for Vulkan;
    EXT_optional_input_attachment_index: since(310, 140), for Spirv;
    EXT_shader_64bit_indexing: since(310, 450), for Spirv;
    EXT_shader_atomic_float2: since(310, 450), for Spirv;
    EXT_shader_image_int64: since(310, 420), for Spirv;
    EXT_shader_quad_control: since(310, 140), for Spirv;
    EXT_shader_tile_image: since(310, 450), for Spirv;
    EXT_shared_memory_block: since(310, 140), for Spirv;
    EXT_spec_constant_composites: since(310, 140), for Vulkan;
    EXT_spirv_intrinsics: since(310, 140), for Spirv;
    EXT_split_barrier: since(310, 430), for Spirv;
    EXT_terminate_invocation: since(310, 140), for Spirv;
    EXT_texture_offset_non_const: since(300, 130), for Spirv;
    EXT_uniform_buffer_unsized_array: since(310, 140), for Spirv;
}

/// When GLSL or ESSL output may enable an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputUse {
    /// Whenever the output needs it.
    Freely,
    /// Only if the source enables it, since many compilers lack it or have only a part of it.
    IfSourceDoes,
    /// Never: only Vulkan has it, or chamfer defines its functions itself.
    Never,
}

impl Extension {
    /// Whether drivers let a shader of `version` enable it. They offer the ARB's extensions in
    /// every version of desktop GLSL, and not only in those that the specification names.
    pub(crate) fn is_offered_by_drivers(self, version: Version) -> bool {
        self.availability().is_core_in(version)
            || !version.is_es() && self.name().starts_with("GL_ARB_")
    }

    /// Whether no OpenGL driver has it.
    pub(crate) const fn is_only_in_vulkan(self) -> bool {
        !self.reach().is_empty()
    }

    /// Whether no other target can express what it adds.
    pub(crate) const fn is_only_in_spirv(self) -> bool {
        matches!(self.reach(), [Reach::Spirv])
    }

    /// When output in `version` may enable it.
    pub(crate) const fn output_use(self, version: Version) -> OutputUse {
        use Extension::*;
        match self {
            // No compiler has these in ESSL.
            EXT_shader_explicit_arithmetic_types_int64
            | EXT_shader_atomic_int64
            | EXT_shader_atomic_float
                if version.is_es() =>
            {
                OutputUse::Never
            }
            ANGLE_shader_pixel_local_storage
            | ANGLE_texture_multisample
            | APPLE_clip_distance
            | EXT_texture_query_lod
            | EXT_YUV_target
            | NV_EGL_stream_consumer_external
            | ARB_ES3_1_compatibility
            | ARB_arrays_of_arrays
            | ARB_compute_shader
            | ARB_shader_clock
            | ARB_shader_storage_buffer_object
            | ARB_uniform_buffer_object
            | EXT_draw_instanced
            | EXT_gpu_shader4
            | AMD_conservative_depth
            | AMD_gpu_shader_half_float
            | AMD_gpu_shader_int16
            | AMD_shader_stencil_export
            | AMD_texture_texture4
            | AMD_vertex_shader_layer
            | AMD_vertex_shader_viewport_index
            | INTEL_shader_atomic_float_minmax
            | MESA_shader_integer_functions
            | NV_fragment_shader_barycentric
            | NV_shading_rate_image
            | NV_shader_atomic_float
            | NV_shader_atomic_int64 => OutputUse::IfSourceDoes,
            EXT_fragment_shading_rate
            | EXT_shader_explicit_arithmetic_types_float64
            | AMD_shader_trinary_minmax
            | INTEL_shader_integer_functions2 => OutputUse::Never,
            _ if self.is_only_in_vulkan() => OutputUse::Never,
            _ => OutputUse::Freely,
        }
    }

    /// The extensions that enabling this one enables too.
    pub const fn implies(self) -> &'static [Self] {
        use Extension::*;
        match self {
            ANDROID_extension_pack_es31a => &[
                KHR_blend_equation_advanced,
                OES_sample_variables,
                OES_shader_image_atomic,
                OES_shader_multisample_interpolation,
                OES_texture_storage_multisample_2d_array,
                EXT_geometry_shader,
                EXT_gpu_shader5,
                EXT_primitive_bounding_box,
                EXT_shader_io_blocks,
                EXT_tessellation_shader,
                EXT_texture_buffer,
                EXT_texture_cube_map_array,
            ],
            EXT_geometry_shader | EXT_tessellation_shader => &[EXT_shader_io_blocks],
            OES_geometry_shader | OES_tessellation_shader => &[OES_shader_io_blocks],
            EXT_buffer_reference2 | EXT_buffer_reference_uvec2 => &[EXT_buffer_reference],
            GOOGLE_include_directive => &[GOOGLE_cpp_style_line_directive],
            KHR_shader_subgroup_vote
            | KHR_shader_subgroup_arithmetic
            | KHR_shader_subgroup_ballot
            | KHR_shader_subgroup_shuffle
            | KHR_shader_subgroup_shuffle_relative
            | KHR_shader_subgroup_clustered
            | KHR_shader_subgroup_rotate
            | NV_shader_subgroup_partitioned
            | KHR_shader_subgroup_quad => &[KHR_shader_subgroup_basic],
            EXT_shader_subgroup_extended_types_int8 => &[EXT_shader_explicit_arithmetic_types_int8],
            EXT_shader_subgroup_extended_types_int16 | AMD_gpu_shader_int16 => {
                &[EXT_shader_explicit_arithmetic_types_int16]
            }
            EXT_shader_subgroup_extended_types_int64 => {
                &[EXT_shader_explicit_arithmetic_types_int64]
            }
            EXT_shader_subgroup_extended_types_float16 | AMD_gpu_shader_half_float => {
                &[EXT_shader_explicit_arithmetic_types_float16]
            }
            NV_cooperative_matrix2 | EXT_cooperative_matrix_maintenance1 => {
                &[KHR_cooperative_matrix]
            }
            NV_cooperative_matrix_decode_vector => &[NV_cooperative_matrix2],
            EXT_shader_explicit_arithmetic_types => &[
                EXT_shader_explicit_arithmetic_types_int8,
                EXT_shader_explicit_arithmetic_types_int16,
                EXT_shader_explicit_arithmetic_types_int32,
                EXT_shader_explicit_arithmetic_types_int64,
                EXT_shader_explicit_arithmetic_types_float16,
                EXT_shader_explicit_arithmetic_types_float32,
                EXT_shader_explicit_arithmetic_types_float64,
            ],
            _ => &[],
        }
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

const WORD_COUNT: usize = Extension::ALL.len().div_ceil(64);

/// A set of extensions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extensions([u64; WORD_COUNT]);

impl Extensions {
    /// The empty set.
    pub const NONE: Self = Self([0; WORD_COUNT]);

    /// Whether `extension` is in the set.
    #[inline]
    pub const fn contains(&self, extension: Extension) -> bool {
        self.0[extension as usize / 64] & (1 << (extension as usize % 64)) != 0
    }

    /// Adds `extension`.
    pub const fn insert(&mut self, extension: Extension) {
        self.0[extension as usize / 64] |= 1 << (extension as usize % 64);
    }

    /// Removes `extension`.
    pub const fn remove(&mut self, extension: Extension) {
        self.0[extension as usize / 64] &= !(1 << (extension as usize % 64));
    }

    /// The members, in the order of the table.
    pub fn iter(self) -> impl Iterator<Item = Extension> {
        // Most shaders enable none, and should not pay for a search.
        let candidates = if self == Self::NONE { &[] } else { Extension::ALL };
        candidates.iter().copied().filter(move |&extension| self.contains(extension))
    }
}

impl FromIterator<Extension> for Extensions {
    fn from_iter<I: IntoIterator<Item = Extension>>(extensions: I) -> Self {
        let mut set = Self::NONE;
        for extension in extensions {
            set.insert(extension);
        }
        set
    }
}
