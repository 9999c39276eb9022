//! Which extension each capability comes from.

use spirv::Capability::{self, *};

use super::module::Version::{self, *};

/// An extension, and the version that has it in its core.
type Extension = (&'static str, Option<Version>);

fn extension(capability: Capability) -> Option<Extension> {
    Some(match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", Some(V1_3)),
        MultiView => ("SPV_KHR_multiview", Some(V1_3)),
        DeviceGroup => ("SPV_KHR_device_group", Some(V1_3)),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", Some(V1_3)),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", Some(V1_5))
        }
        // Whatever is indexed non-uniformly also needs the first.
        ShaderNonUniform | RuntimeDescriptorArray => ("SPV_EXT_descriptor_indexing", Some(V1_5)),
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", Some(V1_5)),
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", Some(V1_6)),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", None),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", None),
        SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", None),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", None),
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", None),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", None)
        }
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", None),
        AtomicFloat32MinMaxEXT => ("SPV_EXT_shader_atomic_float_min_max", None),
        ShaderClockKHR => ("SPV_KHR_shader_clock", None),
        UntypedPointersKHR => ("SPV_KHR_untyped_pointers", None),
        DescriptorHeapEXT => ("SPV_EXT_descriptor_heap", None),
        _ => return None,
    })
}

/// The extensions that a module of `version` must declare, each once.
pub(super) fn extensions(
    capabilities: &[Capability],
    is_non_semantic: bool,
    version: Version,
) -> Vec<&'static str> {
    let non_semantic = is_non_semantic.then_some(("SPV_KHR_non_semantic_info", Some(V1_6)));
    let needed =
        capabilities.iter().filter_map(|&capability| extension(capability)).chain(non_semantic);
    let mut names = Vec::from_iter(
        needed.filter(|(_, core)| core.is_none_or(|core| version < core)).map(|it| it.0),
    );
    names.sort_unstable();
    names.dedup();
    names
}
