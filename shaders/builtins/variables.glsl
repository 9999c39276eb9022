// Inputs, outputs and uniforms: GLSL 4.60, 7.1 and 7.4. Without a qualifier, the precision in ESSL is `highp`.
//
// A pass that asks for a variable which the dialect lacks gets the first declaration that suits the stage.

// What a vertex carries.
@in es=100 gl=110 Vertex TessEvaluation Geometry
out vec4 gl_Position : Position;
@in es=300 gl=110 Vertex
out float gl_PointSize : PointSize;
@in es=100..300 Vertex
out mediump float gl_PointSize : PointSize;
@in gl=150 EXT_tessellation_point_size OES_tessellation_point_size TessEvaluation
out float gl_PointSize : PointSize;
@in gl=150 EXT_geometry_point_size OES_geometry_point_size Geometry
out float gl_PointSize : PointSize;
@in gl=130 EXT_clip_cull_distance ANGLE_clip_cull_distance APPLE_clip_distance Vertex TessEvaluation Geometry
@capability ClipDistance
out float gl_ClipDistance[] : ClipDistance;
@in gl=130 EXT_clip_cull_distance ANGLE_clip_cull_distance Fragment
@capability ClipDistance
in float gl_ClipDistance[] : ClipDistance;
@in gl=450 ARB_cull_distance EXT_clip_cull_distance ANGLE_clip_cull_distance Vertex TessEvaluation Geometry
@capability CullDistance
out float gl_CullDistance[] : CullDistance;
@in gl=450 ARB_cull_distance EXT_clip_cull_distance ANGLE_clip_cull_distance Fragment
@capability CullDistance
in float gl_CullDistance[] : CullDistance;

@in es=100 gl=110
member gl_PerVertex vec4 gl_Position;
@in gl=110 EXT_tessellation_point_size OES_tessellation_point_size EXT_geometry_point_size OES_geometry_point_size
member gl_PerVertex float gl_PointSize;
@in gl=130 EXT_clip_cull_distance
member gl_PerVertex float gl_ClipDistance[];
@in gl=450 ARB_cull_distance EXT_clip_cull_distance
member gl_PerVertex float gl_CullDistance[];

// Vertex shaders.
@in es=300 gl=130 EXT_gpu_shader4 Vertex OpenGl
in int gl_VertexID : VertexId;
@in es=300 gl=140 ARB_draw_instanced EXT_gpu_shader4 Vertex OpenGl
in int gl_InstanceID : InstanceId;
@in EXT_draw_instanced Vertex OpenGl
in int gl_InstanceIDEXT = gl_InstanceID : InstanceId;
@in ARB_draw_instanced Vertex OpenGl
in int gl_InstanceIDARB = gl_InstanceID : InstanceId;
@in es=310 gl=140 Vertex Vulkan
in int gl_VertexIndex : VertexIndex;
in int gl_InstanceIndex : InstanceIndex;
@in gl=460 ANGLE_multi_draw Vertex Task Mesh
@capability DrawParameters
in int gl_DrawID : DrawIndex;
@in gl=460 ANGLE_base_vertex_base_instance_shader_builtin Vertex
@capability DrawParameters
in int gl_BaseVertex : BaseVertex;
in int gl_BaseInstance : BaseInstance;
@in ARB_shader_draw_parameters Vertex Task Mesh
@capability DrawParameters
in int gl_DrawIDARB = gl_DrawID : DrawIndex;
@in ARB_shader_draw_parameters Vertex
@capability DrawParameters
in int gl_BaseVertexARB = gl_BaseVertex : BaseVertex;
in int gl_BaseInstanceARB = gl_BaseInstance : BaseInstance;

// Fragment shaders.
@in es=300 gl=110 Fragment
in vec4 gl_FragCoord : FragCoord;
out float gl_FragDepth : FragDepth;
@in es=100..300 Fragment
in mediump vec4 gl_FragCoord : FragCoord;
@in es=100 gl=110 Fragment
in bool gl_FrontFacing : FrontFacing;
@in es=100 gl=120 Fragment
in mediump vec2 gl_PointCoord : PointCoord;
@in es=100..300 gl=110..420 Fragment OpenGl
out mediump vec4 gl_FragColor;
out mediump vec4 gl_FragData[DrawBuffers];
@in EXT_frag_depth Fragment
out float gl_FragDepthEXT = gl_FragDepth : FragDepth;
@in EXT_blend_func_extended Fragment
out mediump vec4 gl_SecondaryFragColorEXT;
out mediump vec4 gl_SecondaryFragDataEXT[gl_MaxDualSourceDrawBuffers];
@in EXT_shader_framebuffer_fetch EXT_shader_framebuffer_fetch_non_coherent Fragment
in mediump vec4 gl_LastFragData[DrawBuffers];
@in ARM_shader_framebuffer_fetch Fragment
in mediump vec4 gl_LastFragColorARM;
@in es=310 gl=450 ARB_ES3_1_compatibility Fragment
in bool gl_HelperInvocation : HelperInvocation;
@in es=320 gl=400 OES_sample_variables ARB_sample_shading Fragment
@capability SampleRateShading
in lowp int gl_SampleID : SampleId;
in mediump vec2 gl_SamplePosition : SamplePosition;
@capability
out int gl_SampleMask[SampleWords] : SampleMask;
@in es=320 gl=400 OES_sample_variables ARB_gpu_shader5 Fragment
in int gl_SampleMaskIn[SampleWords] : SampleMask;
@in es=320 gl=400 OES_sample_variables ARB_sample_shading OpenGl
uniform lowp int gl_NumSamples;
@in es=320 gl=150 EXT_geometry_shader OES_geometry_shader EXT_gpu_shader4 Fragment
in int gl_PrimitiveID : PrimitiveId;
@in es=320 gl=430 EXT_geometry_shader OES_geometry_shader ARB_fragment_layer_viewport Fragment
in int gl_Layer : Layer;
@in gl=430 ARB_fragment_layer_viewport Fragment
in int gl_ViewportIndex : ViewportIndex;
@in ARB_shader_stencil_export Fragment
@capability StencilExportEXT
out int gl_FragStencilRefARB : FragStencilRefEXT;
@in AMD_shader_stencil_export Fragment
@capability StencilExportEXT
out int gl_FragStencilRefAMD = gl_FragStencilRefARB : FragStencilRefEXT;
@in EXT_fragment_shader_barycentric Fragment
@capability FragmentBarycentricKHR
in vec3 gl_BaryCoordEXT : BaryCoordKHR;
in vec3 gl_BaryCoordNoPerspEXT : BaryCoordNoPerspKHR;
@in EXT_fragment_shading_rate Fragment
@capability FragmentShadingRateKHR
in int gl_ShadingRateEXT : ShadingRateKHR;
@in EXT_fragment_shading_rate Vertex Geometry
@capability FragmentShadingRateKHR
out int gl_PrimitiveShadingRateEXT : PrimitiveShadingRateKHR;

// Tessellation shaders.
@in es=310 gl=150 TessControl TessEvaluation
in gl_PerVertex gl_in[gl_MaxPatchVertices];
in int gl_PatchVerticesIn : PatchVertices;
in int gl_PrimitiveID : PrimitiveId;
@in es=310 gl=150 TessControl
in int gl_InvocationID : InvocationId;
out gl_PerVertex gl_out[];
patch out float gl_TessLevelOuter[4] : TessLevelOuter;
patch out float gl_TessLevelInner[2] : TessLevelInner;
@in es=320 TessControl
patch out vec4 gl_BoundingBox[2];
@in EXT_primitive_bounding_box TessControl
patch out vec4 gl_BoundingBoxEXT[2] = gl_BoundingBox;
@in OES_primitive_bounding_box TessControl
patch out vec4 gl_BoundingBoxOES[2] = gl_BoundingBox;
@in es=310 gl=150 TessEvaluation
in vec3 gl_TessCoord : TessCoord;
patch in float gl_TessLevelOuter[4] : TessLevelOuter;
patch in float gl_TessLevelInner[2] : TessLevelInner;

// Geometry shaders.
@in es=310 gl=150 Geometry
in gl_PerVertex gl_in[];
in int gl_PrimitiveIDIn : PrimitiveId;
out int gl_PrimitiveID : PrimitiveId;
out int gl_Layer : Layer;
@in es=310 gl=400 ARB_gpu_shader5 Geometry
in int gl_InvocationID : InvocationId;
@in gl=410 ARB_viewport_array Geometry
out int gl_ViewportIndex : ViewportIndex;
@in ARB_shader_viewport_layer_array Vertex TessEvaluation
out int gl_Layer : Layer;
out int gl_ViewportIndex : ViewportIndex;
@in AMD_vertex_shader_layer Vertex
out int gl_Layer : Layer;
@in AMD_vertex_shader_viewport_index Vertex
out int gl_ViewportIndex : ViewportIndex;

// Compute shaders.
@in es=310 gl=430 ARB_compute_shader Compute Task Mesh
in uvec3 gl_NumWorkGroups : NumWorkgroups;
const uvec3 gl_WorkGroupSize;
in uvec3 gl_WorkGroupID : WorkgroupId;
in uvec3 gl_LocalInvocationID : LocalInvocationId;
in uvec3 gl_GlobalInvocationID : GlobalInvocationId;
in uint gl_LocalInvocationIndex : LocalInvocationIndex;

// Any stage.
@in es=100 gl=110 OpenGl
struct gl_DepthRangeParameters { float near; float far; float diff; };
uniform gl_DepthRangeParameters gl_DepthRange;
@in OVR_multiview2 OVR_multiview Vertex TessControl TessEvaluation Geometry Fragment
in uint gl_ViewID_OVR;
@in EXT_multiview Vertex TessControl TessEvaluation Geometry Fragment Mesh
@capability MultiView
in int gl_ViewIndex : ViewIndex;
@in EXT_device_group
@capability DeviceGroup
in int gl_DeviceIndex : DeviceIndex;

@in KHR_shader_subgroup_basic
@capability GroupNonUniform
in mediump uint gl_SubgroupSize : SubgroupSize;
in mediump uint gl_SubgroupInvocationID : SubgroupLocalInvocationId;
@in KHR_shader_subgroup_basic Compute Task Mesh
@capability GroupNonUniform
in uint gl_NumSubgroups : NumSubgroups;
in uint gl_SubgroupID : SubgroupId;
@in KHR_shader_subgroup_ballot
@capability GroupNonUniformBallot
in uvec4 gl_SubgroupEqMask : SubgroupEqMask;
in uvec4 gl_SubgroupGeMask : SubgroupGeMask;
in uvec4 gl_SubgroupGtMask : SubgroupGtMask;
in uvec4 gl_SubgroupLeMask : SubgroupLeMask;
in uvec4 gl_SubgroupLtMask : SubgroupLtMask;
@in ARB_shader_ballot
@capability GroupNonUniform
in uint gl_SubGroupSizeARB = gl_SubgroupSize : SubgroupSize;
in uint gl_SubGroupInvocationARB = gl_SubgroupInvocationID : SubgroupLocalInvocationId;
@capability GroupNonUniformBallot
in uint64_t gl_SubGroupEqMaskARB : SubgroupEqMask;
in uint64_t gl_SubGroupGeMaskARB : SubgroupGeMask;
in uint64_t gl_SubGroupGtMaskARB : SubgroupGtMask;
in uint64_t gl_SubGroupLeMaskARB : SubgroupLeMask;
in uint64_t gl_SubGroupLtMaskARB : SubgroupLtMask;

// The bits of a shading rate.
@in EXT_fragment_shading_rate
const int gl_ShadingRateFlag2VerticalPixelsEXT = 1;
const int gl_ShadingRateFlag4VerticalPixelsEXT = 2;
const int gl_ShadingRateFlag2HorizontalPixelsEXT = 4;
const int gl_ShadingRateFlag4HorizontalPixelsEXT = 8;
