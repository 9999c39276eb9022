//! The vendors' extensions. `tests/gpu` validates the calls of their functions.

use chamfer::Stage::{Fragment, RayGen};
use chamfer::Target;
use spirv::{GroupOperation, Op, Scope, StorageClass};

use super::{compute, shader};
use crate::writer::assert_has;

#[test]
fn nvidias_rays_name_their_payloads_by_location_in_spirv_1_0() {
    let text = "layout(binding = 0) uniform accelerationStructureNV scene;
        layout(location = 7) rayPayloadNV vec4 color;
        layout(shaderRecordNV) buffer Record { vec3 origin; };
        @ traceNV(scene, gl_RayFlagsOpaqueNV, gl_LaunchIDNV.x, 0, 0, 0, origin, 0, vec3(1), 9, 7);";
    let module = shader(RayGen, "NV_ray_tracing", text).optimized().module();
    assert_eq!((module.0[1], &*module.needs()), (0x1_0000, "RayTracingNV SPV_NV_ray_tracing"));
    assert_eq!(module.value(module.only(Op::TraceNV)[10]), 7);
    assert_eq!(module.decorations("color"), "Location 7");
}

#[test]
fn nvidias_hit_objects_are_not_the_standard_ones() {
    let extensions = "EXT_ray_tracing NV_shader_invocation_reorder EXT_shader_invocation_reorder";
    let text = "layout(location = 3) hitObjectAttributeNV vec2 attributes;
        @ hitObjectNV h; hitObjectRecordEmptyNV(h); hitObjectGetAttributesNV(h, 3);";
    let module = shader(RayGen, extensions, text).module();
    let attributes = module.only(Op::HitObjectGetAttributesNV)[1];
    assert_eq!(module.storage_class(attributes), StorageClass::HitObjectAttributeNV);
    assert!(!module.needs().contains("ReorderEXT"));
    shader(RayGen, extensions, &text.replace("AttributeNV", "AttributeEXT")).fails("location 3");
    shader(RayGen, extensions, "@ hitObjectNV h; reorderThreadEXT(h);").fails("no overload");
}

#[test]
fn a_forerunner_keeps_its_own_extension() {
    let text = "layout(location = 0) pervertexNV in float corner[];
        layout(location = 0) out vec3 color; @ color = gl_BaryCoordNV * corner[2];";
    let old = shader(Fragment, "NV_fragment_shader_barycentric", text).module();
    assert_eq!(old.needs(), "FragmentBarycentricKHR SPV_NV_fragment_shader_barycentric");
    let new = shader(Fragment, "EXT_fragment_shader_barycentric", &text.replace("NV", "EXT"));
    assert_eq!(new.module().needs(), "FragmentBarycentricKHR SPV_KHR_fragment_shader_barycentric");
}

#[test]
fn the_type_and_the_name_choose_a_group_instruction() {
    let text = "layout(binding = 0) buffer B { uint u; int i; };
        @ u = subgroupPartitionedExclusiveMinNV(u, subgroupPartitionNV(i));
        i = maxInvocationsInclusiveScanNonUniformAMD(i);";
    let case = compute("NV_shader_subgroup_partitioned AMD_shader_ballot", text);
    let module = case.module();
    for (op, operation) in [
        (Op::GroupNonUniformUMin, GroupOperation::PartitionedExclusiveScanEXT),
        (Op::GroupSMaxNonUniformAMD, GroupOperation::InclusiveScan),
    ] {
        let operands = module.only(op);
        assert_eq!(
            (module.value(operands[2]), operands[3]),
            (Scope::Subgroup as u32, operation as u32)
        );
    }
    let parts =
        ["GL_NV_shader_subgroup_partitioned", "GL_AMD_shader_ballot", "subgroupPartitionNV(i)"];
    assert_has(&case.to(Target::Glsl).code(), &parts);
}

#[test]
fn amds_inputs_are_read_at_a_vertex() {
    let case = |text| shader(Fragment, "AMD_shader_explicit_vertex_parameter", text);
    let text = "layout(location = 0) __explicitInterpAMD in float id;
        layout(location = 0) out float color; @ color = interpolateAtVertexAMD(id, 2);";
    let module = case(text).optimized().module();
    let call = module.only(Op::ExtInst);
    assert_eq!((module.storage_class(call[4]), module.value(call[5])), (StorageClass::Input, 2));
    assert_eq!(module.decorations("id"), "ExplicitInterpAMD, Location 0");
    shader(
        Fragment,
        "AMD_shader_explicit_vertex_parameter",
        &text.replace("__explicitInterpAMD", ""),
    )
    .fails("must be `__explicitInterpAMD`");
    let text = "layout(location = 0) out vec2 color; @ color = gl_BaryCoordSmoothAMD;";
    assert_eq!(case(text).module().needs(), "SPV_AMD_shader_explicit_vertex_parameter");
}

#[test]
fn image_processing_marks_its_textures_once() {
    let text = "layout(binding = 0) uniform texture2D blocks;
        layout(binding = 1) uniform sampler window;
        layout(binding = 2) uniform sampler2D plain;
        layout(binding = 3) uniform sampler2DArray weights;
        layout(location = 0) out vec4 color;
        @ color = textureWeightedQCOM(plain, vec2(0), weights) + textureBlockMatchWindowSADQCOM(
            sampler2D(blocks, window), uvec2(0), sampler2D(blocks, window), uvec2(4), uvec2(4));";
    let module = shader(Fragment, "QCOM_image_processing QCOM_image_processing2", text).module();
    assert_eq!(
        ["blocks", "window", "plain", "weights"].map(|name| module.decorations(name)),
        [
            "Binding 0, BlockMatchTextureQCOM, DescriptorSet 0",
            "Binding 1, BlockMatchSamplerQCOM, DescriptorSet 0",
            "Binding 2, DescriptorSet 0",
            "Binding 3, DescriptorSet 0, WeightTextureQCOM",
        ]
    );
}
