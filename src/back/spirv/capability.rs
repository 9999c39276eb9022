//! Which extension each capability comes from.

use std::collections::BTreeSet;

use spirv::Capability::{self, *};

use super::version::Version::{self, *};
use crate::dialect;

struct Extension {
    name: &'static str,
    /// The version from which it is part of the core.
    core_since: Option<Version>,
}

const fn promoted(name: &'static str, version: Version) -> Extension {
    Extension { name, core_since: Some(version) }
}

const fn unpromoted(name: &'static str) -> Extension {
    Extension { name, core_since: None }
}

/// An extension that has no capability.
pub(super) const EXPLICIT_VERTEX_PARAMETER: &str = "SPV_AMD_shader_explicit_vertex_parameter";

/// The capabilities that the `spirv` crate does not have yet.
pub(super) mod newer {
    pub const FLOAT_6: u32 = 4228;
    pub const FLOAT_4: u32 = 4229;
    pub const FLOAT_8_UNSIGNED_E8M0: u32 = 4230;
    pub const MX_INT_8: u32 = 4231;
    pub const BITCAST_EXTRACT: u32 = 4232;
    pub const ABORT: u32 = 5120;
    pub const CONSTANT_DATA: u32 = 5146;
    pub const COOPERATIVE_MATRIX_CONVERSIONS: u32 = 5429;
    pub const COOPERATIVE_MATRIX_GET_COORDINATE: u32 = 5438;
    pub const COOPERATIVE_MATRIX_DECODE_VECTOR: u32 = 5447;
    pub const OPACITY_MICROMAP_MODE: u32 = 6032;
}

fn extension_by_number(capability: u32) -> Option<Extension> {
    use newer::*;
    Some(unpromoted(match capability {
        FLOAT_6 | FLOAT_4 | FLOAT_8_UNSIGNED_E8M0 | MX_INT_8 | BITCAST_EXTRACT => {
            "SPV_EXT_ocp_microscaling_types"
        }
        ABORT => "SPV_KHR_abort",
        CONSTANT_DATA => "SPV_KHR_constant_data",
        COOPERATIVE_MATRIX_GET_COORDINATE => "SPV_EXT_cooperative_matrix_maintenance1",
        COOPERATIVE_MATRIX_DECODE_VECTOR => "SPV_NV_cooperative_matrix_decode_vector",
        OPACITY_MICROMAP_MODE => "SPV_KHR_opacity_micromap",
        _ => return extension(Capability::from_u32(capability)?),
    }))
}

/// A capability that a vendor's extension had before a standard one.
pub(super) struct Twofold {
    pub capability: Capability,
    standard: &'static str,
    vendor: &'static str,
    /// A shader that enables this is for devices with the vendor's extension.
    in_glsl: dialect::Extension,
}

impl Twofold {
    pub fn extension_for(&self, enabled: dialect::Extensions) -> &'static str {
        if enabled.contains(self.in_glsl) { self.vendor } else { self.standard }
    }
}

const DERIVATIVES: Twofold = Twofold {
    capability: ComputeDerivativeGroupQuadsKHR,
    standard: "SPV_KHR_compute_shader_derivatives",
    vendor: "SPV_NV_compute_shader_derivatives",
    in_glsl: dialect::Extension::NV_compute_shader_derivatives,
};

pub(super) const TWOFOLD: [Twofold; 4] = [
    DERIVATIVES,
    Twofold { capability: ComputeDerivativeGroupLinearKHR, ..DERIVATIVES },
    Twofold {
        capability: FragmentBarycentricKHR,
        standard: "SPV_KHR_fragment_shader_barycentric",
        vendor: "SPV_NV_fragment_shader_barycentric",
        in_glsl: dialect::Extension::NV_fragment_shader_barycentric,
    },
    Twofold {
        capability: FragmentDensityEXT,
        standard: "SPV_EXT_fragment_invocation_density",
        vendor: "SPV_NV_shading_rate",
        in_glsl: dialect::Extension::NV_shading_rate_image,
    },
];

/// Those that are [`Twofold`] are left out.
fn extension(capability: Capability) -> Option<Extension> {
    Some(match capability {
        DrawParameters => promoted("SPV_KHR_shader_draw_parameters", V1_3),
        MultiView => promoted("SPV_KHR_multiview", V1_3),
        DeviceGroup => promoted("SPV_KHR_device_group", V1_3),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => promoted("SPV_KHR_16bit_storage", V1_3),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            promoted("SPV_KHR_8bit_storage", V1_5)
        }
        // The capabilities for non-uniform indexing always come with `ShaderNonUniform`.
        ShaderNonUniform
        | RuntimeDescriptorArray
        | InputAttachmentArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing => promoted("SPV_EXT_descriptor_indexing", V1_5),
        PhysicalStorageBufferAddresses => promoted("SPV_KHR_physical_storage_buffer", V1_5),
        DemoteToHelperInvocation => promoted("SPV_EXT_demote_to_helper_invocation", V1_6),
        DotProduct => promoted("SPV_KHR_integer_dot_product", V1_6),
        ShaderViewportIndexLayerEXT => unpromoted("SPV_EXT_shader_viewport_index_layer"),
        StencilExportEXT => unpromoted("SPV_EXT_shader_stencil_export"),
        SampleMaskPostDepthCoverage => unpromoted("SPV_KHR_post_depth_coverage"),
        FragmentShadingRateKHR => unpromoted("SPV_KHR_fragment_shading_rate"),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            unpromoted("SPV_EXT_fragment_shader_interlock")
        }
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => unpromoted("SPV_EXT_shader_atomic_float_add"),
        AtomicFloat16AddEXT => unpromoted("SPV_EXT_shader_atomic_float16_add"),
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            unpromoted("SPV_EXT_shader_atomic_float_min_max")
        }
        VulkanMemoryModel => promoted("SPV_KHR_vulkan_memory_model", V1_5),
        VariablePointers => promoted("SPV_KHR_variable_pointers", V1_3),
        SubgroupBallotKHR => unpromoted("SPV_KHR_shader_ballot"),
        SubgroupVoteKHR => unpromoted("SPV_KHR_subgroup_vote"),
        GroupNonUniformRotateKHR => unpromoted("SPV_KHR_subgroup_rotate"),
        QuadControlKHR => unpromoted("SPV_KHR_quad_control"),
        MeshShadingEXT => unpromoted("SPV_EXT_mesh_shader"),
        RayTracingKHR => unpromoted("SPV_KHR_ray_tracing"),
        RayQueryKHR => unpromoted("SPV_KHR_ray_query"),
        RayCullMaskKHR => unpromoted("SPV_KHR_ray_cull_mask"),
        RayTracingPositionFetchKHR | RayQueryPositionFetchKHR => {
            unpromoted("SPV_KHR_ray_tracing_position_fetch")
        }
        RayTracingOpacityMicromapEXT => unpromoted("SPV_EXT_opacity_micromap"),
        RayTracingMotionBlurNV => unpromoted("SPV_NV_ray_tracing_motion_blur"),
        ShaderInvocationReorderEXT => unpromoted("SPV_EXT_shader_invocation_reorder"),
        RayTracingNV => unpromoted("SPV_NV_ray_tracing"),
        ShaderInvocationReorderNV => unpromoted("SPV_NV_shader_invocation_reorder"),
        RayTracingClusterAccelerationStructureNV => {
            unpromoted("SPV_NV_cluster_acceleration_structure")
        }
        RayTracingSpheresGeometryNV | RayTracingLinearSweptSpheresGeometryNV => {
            unpromoted("SPV_NV_linear_swept_spheres")
        }
        DisplacementMicromapNV | RayTracingDisplacementMicromapNV => {
            unpromoted("SPV_NV_displacement_micromap")
        }
        ShaderSMBuiltinsNV => unpromoted("SPV_NV_shader_sm_builtins"),
        GroupNonUniformPartitionedEXT => unpromoted("SPV_NV_shader_subgroup_partitioned"),
        FragmentFullyCoveredEXT => unpromoted("SPV_EXT_fragment_fully_covered"),
        CoreBuiltinsARM => unpromoted("SPV_ARM_core_builtins"),
        // Vulkan has this core capability only through the extension.
        Groups => unpromoted("SPV_AMD_shader_ballot"),
        TextureSampleWeightedQCOM | TextureBoxFilterQCOM | TextureBlockMatchQCOM => {
            unpromoted("SPV_QCOM_image_processing")
        }
        TextureBlockMatch2QCOM => unpromoted("SPV_QCOM_image_processing2"),
        CooperativeMatrixKHR => unpromoted("SPV_KHR_cooperative_matrix"),
        CooperativeMatrixLayoutsARM => unpromoted("SPV_ARM_cooperative_matrix_layouts"),
        CooperativeMatrixTensorAddressingNV => unpromoted("SPV_NV_cooperative_matrix2"),
        TensorAddressingNV => unpromoted("SPV_NV_tensor_addressing"),
        BFloat16TypeKHR => unpromoted("SPV_KHR_bfloat16"),
        Float8EXT => unpromoted("SPV_EXT_float8"),
        LongVectorEXT => unpromoted("SPV_EXT_long_vector"),
        ReplicatedCompositesEXT => unpromoted("SPV_EXT_replicated_composites"),
        ExpectAssumeKHR => unpromoted("SPV_KHR_expect_assume"),
        Int64ImageEXT => unpromoted("SPV_EXT_shader_image_int64"),
        Shader64BitIndexingEXT => unpromoted("SPV_EXT_shader_64bit_indexing"),
        SplitBarrierINTEL => unpromoted("SPV_EXT_split_barrier"),
        WorkgroupMemoryExplicitLayoutKHR => unpromoted("SPV_KHR_workgroup_memory_explicit_layout"),
        TileImageColorReadAccessEXT
        | TileImageDepthReadAccessEXT
        | TileImageStencilReadAccessEXT => unpromoted("SPV_EXT_shader_tile_image"),
        AtomicStorageOps => unpromoted("SPV_KHR_shader_atomic_counter_ops"),
        ShaderClockKHR => unpromoted("SPV_KHR_shader_clock"),
        UntypedPointersKHR => unpromoted("SPV_KHR_untyped_pointers"),
        DescriptorHeapEXT => unpromoted("SPV_EXT_descriptor_heap"),
        _ => return None,
    })
}

/// The extensions that a module of `version` must declare, sorted and each once. Those that are
/// `stated` are among them, and are sorted too.
pub(super) fn extensions<'a>(
    capabilities: &[u32],
    stated: &'a BTreeSet<String>,
    has_non_semantic_info: bool,
    version: Version,
) -> Vec<&'a str> {
    let mut names: Vec<&str> = stated.iter().map(String::as_str).collect();
    let mut declare = |extension: Extension| {
        let is_core = extension.core_since.is_some_and(|since| version >= since);
        if !is_core && let Err(position) = names.binary_search(&extension.name) {
            names.insert(position, extension.name);
        }
    };
    for &capability in capabilities {
        if let Some(extension) = extension_by_number(capability) {
            declare(extension);
        }
    }
    if has_non_semantic_info {
        declare(promoted("SPV_KHR_non_semantic_info", V1_6));
    }
    names
}
