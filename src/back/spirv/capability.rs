//! Which extension each capability comes from.

use spirv::Capability::{self, *};

use super::version::Version::{self, *};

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
        ShaderNonUniform | RuntimeDescriptorArray => promoted("SPV_EXT_descriptor_indexing", V1_5),
        PhysicalStorageBufferAddresses => promoted("SPV_KHR_physical_storage_buffer", V1_5),
        DemoteToHelperInvocation => promoted("SPV_EXT_demote_to_helper_invocation", V1_6),
        DotProduct => promoted("SPV_KHR_integer_dot_product", V1_6),
        ShaderViewportIndexLayerEXT => unpromoted("SPV_EXT_shader_viewport_index_layer"),
        StencilExportEXT => unpromoted("SPV_EXT_shader_stencil_export"),
        SampleMaskPostDepthCoverage => unpromoted("SPV_KHR_post_depth_coverage"),
        FragmentBarycentricKHR => unpromoted("SPV_KHR_fragment_shader_barycentric"),
        FragmentShadingRateKHR => unpromoted("SPV_KHR_fragment_shading_rate"),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            unpromoted("SPV_EXT_fragment_shader_interlock")
        }
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => unpromoted("SPV_EXT_shader_atomic_float_add"),
        AtomicFloat32MinMaxEXT => unpromoted("SPV_EXT_shader_atomic_float_min_max"),
        ShaderClockKHR => unpromoted("SPV_KHR_shader_clock"),
        UntypedPointersKHR => unpromoted("SPV_KHR_untyped_pointers"),
        DescriptorHeapEXT => unpromoted("SPV_EXT_descriptor_heap"),
        _ => return None,
    })
}

/// The extensions that a module of `version` must declare, sorted and each once.
pub(super) fn extensions(
    capabilities: &[Capability],
    has_non_semantic_info: bool,
    version: Version,
) -> Vec<&'static str> {
    let mut names = Vec::new();
    let mut declare = |extension: Extension| {
        let is_core = extension.core_since.is_some_and(|since| version >= since);
        if !is_core && let Err(position) = names.binary_search(&extension.name) {
            names.insert(position, extension.name);
        }
    };
    for &capability in capabilities {
        if let Some(extension) = extension(capability) {
            declare(extension);
        }
    }
    if has_non_semantic_info {
        declare(promoted("SPV_KHR_non_semantic_info", V1_6));
    }
    names
}
