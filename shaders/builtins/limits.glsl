// The constants that tell a shader the device's limits: GLSL 4.60, 7.3. Each has the value of the `Limit` of its name.

@in es=100 gl=110
const mediump int gl_MaxVertexAttribs;
const mediump int gl_MaxVertexTextureImageUnits;
const mediump int gl_MaxCombinedTextureImageUnits;
const mediump int gl_MaxTextureImageUnits;
const mediump int gl_MaxDrawBuffers;

@in es=100 gl=410
const mediump int gl_MaxVertexUniformVectors;
const mediump int gl_MaxFragmentUniformVectors;

@in es=100..300 gl=410
const mediump int gl_MaxVaryingVectors;

@in es=300
const mediump int gl_MaxVertexOutputVectors;
const mediump int gl_MaxFragmentInputVectors;

@in es=300 gl=130
const mediump int gl_MinProgramTexelOffset;
const mediump int gl_MaxProgramTexelOffset;

@in gl=110
const mediump int gl_MaxVertexUniformComponents;
const mediump int gl_MaxFragmentUniformComponents;

@in gl=110..420
const mediump int gl_MaxVaryingFloats;

@in gl=130
const mediump int gl_MaxVaryingComponents;

@in gl=110..140
const mediump int gl_MaxLights;
const mediump int gl_MaxClipPlanes;
const mediump int gl_MaxTextureUnits;
const mediump int gl_MaxTextureCoords;

@in gl=130 EXT_clip_cull_distance ANGLE_clip_cull_distance APPLE_clip_distance
const mediump int gl_MaxClipDistances;

@in gl=450 ARB_cull_distance EXT_clip_cull_distance ANGLE_clip_cull_distance
const mediump int gl_MaxCullDistances;
const mediump int gl_MaxCombinedClipAndCullDistances;

@in es=320 gl=450 OES_sample_variables
const mediump int gl_MaxSamples;

@in gl=410 ARB_viewport_array
const mediump int gl_MaxViewports;

@in gl=440 ARB_enhanced_layouts
const mediump int gl_MaxTransformFeedbackBuffers;
const mediump int gl_MaxTransformFeedbackInterleavedComponents;

@in gl=150
const mediump int gl_MaxVertexOutputComponents;
const mediump int gl_MaxFragmentInputComponents;
const mediump int gl_MaxGeometryVaryingComponents;

@in es=320 gl=150 EXT_geometry_shader OES_geometry_shader
const mediump int gl_MaxGeometryInputComponents;
const mediump int gl_MaxGeometryOutputComponents;
const mediump int gl_MaxGeometryTextureImageUnits;
const mediump int gl_MaxGeometryOutputVertices;
const mediump int gl_MaxGeometryTotalOutputComponents;
const mediump int gl_MaxGeometryUniformComponents;

@in es=320 gl=400 EXT_tessellation_shader OES_tessellation_shader ARB_tessellation_shader
const mediump int gl_MaxTessControlInputComponents;
const mediump int gl_MaxTessControlOutputComponents;
const mediump int gl_MaxTessControlTextureImageUnits;
const mediump int gl_MaxTessControlUniformComponents;
const mediump int gl_MaxTessControlTotalOutputComponents;
const mediump int gl_MaxTessEvaluationInputComponents;
const mediump int gl_MaxTessEvaluationOutputComponents;
const mediump int gl_MaxTessEvaluationTextureImageUnits;
const mediump int gl_MaxTessEvaluationUniformComponents;
const mediump int gl_MaxTessPatchComponents;
const mediump int gl_MaxPatchVertices;
const mediump int gl_MaxTessGenLevel;

@in es=310 gl=430 ARB_compute_shader
const ivec3 gl_MaxComputeWorkGroupCount;
const ivec3 gl_MaxComputeWorkGroupSize;
const mediump int gl_MaxComputeUniformComponents;
const mediump int gl_MaxComputeTextureImageUnits;
const mediump int gl_MaxComputeImageUniforms;
const mediump int gl_MaxComputeAtomicCounters;
const mediump int gl_MaxComputeAtomicCounterBuffers;

@in es=310 gl=430
const mediump int gl_MaxCombinedShaderOutputResources;

@in es=310 gl=420 ARB_shader_image_load_store
const mediump int gl_MaxImageUnits;
const mediump int gl_MaxVertexImageUniforms;
const mediump int gl_MaxFragmentImageUniforms;
const mediump int gl_MaxCombinedImageUniforms;

@in gl=420 ARB_shader_image_load_store
const mediump int gl_MaxImageSamples;
const mediump int gl_MaxCombinedImageUnitsAndFragmentOutputs;

@in es=320 gl=420 EXT_geometry_shader OES_geometry_shader ARB_shader_image_load_store
const mediump int gl_MaxGeometryImageUniforms;

@in es=320 gl=420 EXT_tessellation_shader OES_tessellation_shader ARB_shader_image_load_store
const mediump int gl_MaxTessControlImageUniforms;
const mediump int gl_MaxTessEvaluationImageUniforms;

@in es=310 gl=420 ARB_shader_atomic_counters
const mediump int gl_MaxVertexAtomicCounters;
const mediump int gl_MaxFragmentAtomicCounters;
const mediump int gl_MaxCombinedAtomicCounters;
const mediump int gl_MaxAtomicCounterBindings;
const mediump int gl_MaxVertexAtomicCounterBuffers;
const mediump int gl_MaxFragmentAtomicCounterBuffers;
const mediump int gl_MaxCombinedAtomicCounterBuffers;
const mediump int gl_MaxAtomicCounterBufferSize;

@in es=320 gl=420 EXT_geometry_shader OES_geometry_shader ARB_shader_atomic_counters
const mediump int gl_MaxGeometryAtomicCounters;
const mediump int gl_MaxGeometryAtomicCounterBuffers;

@in es=320 gl=420 EXT_tessellation_shader OES_tessellation_shader ARB_shader_atomic_counters
const mediump int gl_MaxTessControlAtomicCounters;
const mediump int gl_MaxTessEvaluationAtomicCounters;
const mediump int gl_MaxTessControlAtomicCounterBuffers;
const mediump int gl_MaxTessEvaluationAtomicCounterBuffers;

@in EXT_blend_func_extended
const mediump int gl_MaxDualSourceDrawBuffersEXT;
