// The vendors' extensions that add only functions and variables.

@in NV_shader_sm_builtins
@capability ShaderSMBuiltinsNV
in uint gl_WarpsPerSMNV : WarpsPerSMNV;
in uint gl_SMCountNV : SMCountNV;
in uint gl_WarpIDNV : WarpIDNV;
in uint gl_SMIDNV : SMIDNV;

@in ARM_shader_core_builtins
@capability CoreBuiltinsARM
in uint gl_CoreIDARM : CoreIDARM;
in uint gl_CoreCountARM : CoreCountARM;
in uint gl_CoreMaxIDARM : CoreMaxIDARM;
in uint gl_WarpIDARM : WarpIDARM;
in uint gl_WarpMaxIDARM : WarpMaxIDARM;

@in NV_fragment_shader_barycentric
keyword pervertexNV;
@in NV_fragment_shader_barycentric Fragment
@capability FragmentBarycentricKHR
in vec3 gl_BaryCoordNV = gl_BaryCoordEXT : BaryCoordKHR;
in vec3 gl_BaryCoordNoPerspNV = gl_BaryCoordNoPerspEXT : BaryCoordNoPerspKHR;

@in NV_shading_rate_image Fragment
@capability FragmentDensityEXT
in ivec2 gl_FragmentSizeNV = gl_FragSizeEXT : FragSizeEXT;
in int gl_InvocationsPerPixelNV = gl_FragInvocationCountEXT : FragInvocationCountEXT;

@in NV_conservative_raster_underestimation Fragment
@capability FragmentFullyCoveredEXT
in bool gl_FragFullyCoveredNV : FullyCoveredEXT;

@effect Derivative
@in NV_shader_subgroup_partitioned
@capability GroupNonUniformPartitionedEXT
highp uvec4 subgroupPartitionNV(Exchanged genAny value) : GroupNonUniformPartitionEXT;
@for add multiply minimum maximum and or xor operation
    | subgroupPartitionedAddNV subgroupPartitionedMulNV
        subgroupPartitionedMinNV subgroupPartitionedMaxNV
        subgroupPartitionedAndNV subgroupPartitionedOrNV subgroupPartitionedXorNV
        group=PartitionedReduceEXT
    | subgroupPartitionedInclusiveAddNV subgroupPartitionedInclusiveMulNV
        subgroupPartitionedInclusiveMinNV subgroupPartitionedInclusiveMaxNV
        subgroupPartitionedInclusiveAndNV subgroupPartitionedInclusiveOrNV
        subgroupPartitionedInclusiveXorNV group=PartitionedInclusiveScanEXT
    | subgroupPartitionedExclusiveAddNV subgroupPartitionedExclusiveMulNV
        subgroupPartitionedExclusiveMinNV subgroupPartitionedExclusiveMaxNV
        subgroupPartitionedExclusiveAndNV subgroupPartitionedExclusiveOrNV
        subgroupPartitionedExclusiveXorNV group=PartitionedExclusiveScanEXT
@for Operand function instruction
    | genReal add GroupNonUniformFAdd | genInteger add GroupNonUniformIAdd
    | genReal multiply GroupNonUniformFMul | genInteger multiply GroupNonUniformIMul
    | genReal minimum GroupNonUniformFMin | genReal maximum GroupNonUniformFMax
    | genSigned minimum GroupNonUniformSMin | genSigned maximum GroupNonUniformSMax
    | genUnsigned minimum GroupNonUniformUMin | genUnsigned maximum GroupNonUniformUMax
    | genInteger and GroupNonUniformBitwiseAnd | genBType and GroupNonUniformLogicalAnd
    | genInteger or GroupNonUniformBitwiseOr | genBType or GroupNonUniformLogicalOr
    | genInteger xor GroupNonUniformBitwiseXor | genBType xor GroupNonUniformLogicalXor
leading1 Operand function(Exchanged Operand value, uvec4 ballot)
    : instruction scope=Subgroup operation;

@in AMD_shader_ballot
@for Operand | genFType | genIType | genUType
Operand swizzleInvocationsAMD(Operand data, Constant uvec4 offset) : 1 set=SPV_AMD_shader_ballot;
Operand swizzleInvocationsMaskedAMD(Operand data, Constant uvec3 mask)
    : 2 set=SPV_AMD_shader_ballot;
Operand writeInvocationAMD(Operand inputValue, Operand writeValue, uint invocationIndex)
    : 3 set=SPV_AMD_shader_ballot;
uint mbcntAMD(uint64_t mask) : 4 set=SPV_AMD_shader_ballot;
@capability Groups
@for add minimum maximum operation
    | addInvocationsAMD minInvocationsAMD maxInvocationsAMD group=Reduce
    | addInvocationsInclusiveScanAMD minInvocationsInclusiveScanAMD maxInvocationsInclusiveScanAMD
        group=InclusiveScan
    | addInvocationsExclusiveScanAMD minInvocationsExclusiveScanAMD maxInvocationsExclusiveScanAMD
        group=ExclusiveScan
@for Operand function instruction
    | genReal add GroupFAdd | genInteger add GroupIAdd
    | genReal minimum GroupFMin | genSigned minimum GroupSMin | genUnsigned minimum GroupUMin
    | genReal maximum GroupFMax | genSigned maximum GroupSMax | genUnsigned maximum GroupUMax
Operand function(Operand value) : instruction scope=Subgroup operation;
@for add minimum maximum operation
    | addInvocationsNonUniformAMD minInvocationsNonUniformAMD maxInvocationsNonUniformAMD
        group=Reduce
    | addInvocationsInclusiveScanNonUniformAMD minInvocationsInclusiveScanNonUniformAMD
        maxInvocationsInclusiveScanNonUniformAMD group=InclusiveScan
    | addInvocationsExclusiveScanNonUniformAMD minInvocationsExclusiveScanNonUniformAMD
        maxInvocationsExclusiveScanNonUniformAMD group=ExclusiveScan
@for Operand function instruction
    | genReal add GroupFAddNonUniformAMD | genInteger add GroupIAddNonUniformAMD
    | genReal minimum GroupFMinNonUniformAMD | genReal maximum GroupFMaxNonUniformAMD
    | genSigned minimum GroupSMinNonUniformAMD | genSigned maximum GroupSMaxNonUniformAMD
    | genUnsigned minimum GroupUMinNonUniformAMD | genUnsigned maximum GroupUMaxNonUniformAMD
Operand function(Operand value) : instruction scope=Subgroup operation;

@in AMD_gcn_shader
@effect Pure
float cubeFaceIndexAMD(vec3 P) : 1 set=SPV_AMD_gcn_shader;
vec2 cubeFaceCoordAMD(vec3 P) : 2 set=SPV_AMD_gcn_shader;
@effect SideEffect
uint64_t timeAMD() : 3 set=SPV_AMD_gcn_shader;

@effect Pure
@in AMD_shader_explicit_vertex_parameter
keyword __explicitInterpAMD;
@in AMD_shader_explicit_vertex_parameter Fragment
in vec2 gl_BaryCoordNoPerspAMD : BaryCoordNoPerspAMD;
in vec2 gl_BaryCoordNoPerspCentroidAMD : BaryCoordNoPerspCentroidAMD;
in vec2 gl_BaryCoordNoPerspSampleAMD : BaryCoordNoPerspSampleAMD;
in vec2 gl_BaryCoordSmoothAMD : BaryCoordSmoothAMD;
in vec2 gl_BaryCoordSmoothCentroidAMD : BaryCoordSmoothCentroidAMD;
in vec2 gl_BaryCoordSmoothSampleAMD : BaryCoordSmoothSampleAMD;
in vec3 gl_BaryCoordPullModelAMD : BaryCoordPullModelAMD;
@for Operand | genSingle | gen32
leading1 Operand interpolateAtVertexAMD(Interpolant Operand interpolant, Constant uint vertex)
    : 1 set=SPV_AMD_shader_explicit_vertex_parameter;

@in QCOM_image_processing
@capability TextureSampleWeightedQCOM
@for Weights | sampler2DArray | sampler1DArray
vec4 textureWeightedQCOM(sampler2D s, vec2 P, Weights weights) : ImageSampleWeightedQCOM;
@capability TextureBoxFilterQCOM
vec4 textureBoxFilterQCOM(sampler2D s, vec2 P, vec2 boxSize) : ImageBoxFilterQCOM;
@capability TextureBlockMatchQCOM
@for function instruction
    | textureBlockMatchSADQCOM ImageBlockMatchSADQCOM
    | textureBlockMatchSSDQCOM ImageBlockMatchSSDQCOM
vec4 function(sampler2D target, uvec2 targetCoord, sampler2D reference, uvec2 refCoord,
    uvec2 blockSize) : instruction;
@in QCOM_image_processing2
@capability TextureBlockMatchQCOM TextureBlockMatch2QCOM
@for function instruction
    | textureBlockMatchWindowSADQCOM ImageBlockMatchWindowSADQCOM
    | textureBlockMatchWindowSSDQCOM ImageBlockMatchWindowSSDQCOM
    | textureBlockMatchGatherSADQCOM ImageBlockMatchGatherSADQCOM
    | textureBlockMatchGatherSSDQCOM ImageBlockMatchGatherSSDQCOM
vec4 function(sampler2D target, uvec2 targetCoord, sampler2D reference, uvec2 refCoord,
    uvec2 blockSize) : instruction;
