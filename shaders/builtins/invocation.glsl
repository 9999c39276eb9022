// Functions of one stage, and functions of several invocations: GLSL 4.60, 8.13, 8.14 and 8.18.

// The derivative of a constant is a constant: 0.
@effect Derivative constant
@in es=300 gl=110 OES_standard_derivatives Fragment
genSingle dFdx(genSingle p);
genSingle dFdy(genSingle p);
genSingle fwidth(genSingle p);
@in gl=450 ARB_derivative_control Fragment
@for derivative | dFdxFine | dFdyFine | fwidthFine | dFdxCoarse | dFdyCoarse | fwidthCoarse
genSingle derivative(genSingle p);

@effect Pure
@in es=320 gl=400 OES_shader_multisample_interpolation ARB_gpu_shader5 Fragment
genFType interpolateAtCentroid(Interpolant genFType interpolant);
leading1 genFType interpolateAtSample(Interpolant genFType interpolant, int sample);
leading1 genFType interpolateAtOffset(Interpolant genFType interpolant, vec2 offset);
@in AMD_gpu_shader_half_float Fragment
genF16Type interpolateAtCentroid(Interpolant genF16Type interpolant);
genF16Type interpolateAtSample(Interpolant genF16Type interpolant, int sample);
genF16Type interpolateAtOffset(Interpolant genF16Type interpolant, f16vec2 offset);
@effect ReadsMemory
@in EXT_demote_to_helper_invocation Fragment
@capability DemoteToHelperInvocation
bool helperInvocationEXT() : IsHelperInvocationEXT;

@effect SideEffect
@in es=310 gl=150 Geometry
void EmitVertex() : EmitVertex;
void EndPrimitive() : EndPrimitive;
@in gl=400 ARB_gpu_shader5 Geometry
@capability GeometryStreams
void EmitStreamVertex(Constant int stream) : EmitStreamVertex;
void EndStreamPrimitive(Constant int stream) : EndStreamPrimitive;
// No code may move across the reading of a clock.
@in ARB_shader_clock
@capability ShaderClockKHR
highp uvec2 clock2x32ARB() : ReadClockKHR scope=Subgroup;
uint64_t clockARB() : ReadClockKHR scope=Subgroup;
@in EXT_shader_realtime_clock
@capability ShaderClockKHR
highp uvec2 clockRealtime2x32EXT() : ReadClockKHR scope=Device;
uint64_t clockRealtimeEXT() : ReadClockKHR scope=Device;
@in EXT_debug_printf
void debugPrintfEXT(string format, ...) : 1 set=NonSemantic.DebugPrintf;

@in KHR_shader_subgroup_basic
void subgroupBarrier();
void subgroupMemoryBarrier();
void subgroupMemoryBarrierBuffer();
void subgroupMemoryBarrierImage();
@in KHR_shader_subgroup_basic Compute Task Mesh
void subgroupMemoryBarrierShared();

@effect Derivative
@in KHR_shader_subgroup_basic
bool subgroupElect();
@in KHR_shader_subgroup_vote
bool subgroupAll(bool value);
bool subgroupAny(bool value);
bool subgroupAllEqual(Exchanged genAny value);
@in KHR_shader_subgroup_ballot
leading1 genAny subgroupBroadcast(Exchanged genAny value, Invocation uint id);
genAny subgroupBroadcastFirst(Exchanged genAny value);
highp uvec4 subgroupBallot(bool value);
bool subgroupInverseBallot(uvec4 value);
bool subgroupBallotBitExtract(uvec4 value, uint index);
@for operation
    | subgroupBallotBitCount | subgroupBallotInclusiveBitCount | subgroupBallotExclusiveBitCount
    | subgroupBallotFindLSB | subgroupBallotFindMSB
highp uint operation(uvec4 value);
@in KHR_shader_subgroup_shuffle
leading1 genAny subgroupShuffle(Exchanged genAny value, uint id);
leading1 genAny subgroupShuffleXor(Exchanged genAny value, uint mask);
@in KHR_shader_subgroup_shuffle_relative
leading1 genAny subgroupShuffleUp(Exchanged genAny value, uint delta);
leading1 genAny subgroupShuffleDown(Exchanged genAny value, uint delta);
@for Operand reduce inclusive exclusive clustered
    | genNumber subgroupAdd subgroupInclusiveAdd subgroupExclusiveAdd subgroupClusteredAdd
    | genNumber subgroupMul subgroupInclusiveMul subgroupExclusiveMul subgroupClusteredMul
    | genNumber subgroupMin subgroupInclusiveMin subgroupExclusiveMin subgroupClusteredMin
    | genNumber subgroupMax subgroupInclusiveMax subgroupExclusiveMax subgroupClusteredMax
    | genBits subgroupAnd subgroupInclusiveAnd subgroupExclusiveAnd subgroupClusteredAnd
    | genBits subgroupOr subgroupInclusiveOr subgroupExclusiveOr subgroupClusteredOr
    | genBits subgroupXor subgroupInclusiveXor subgroupExclusiveXor subgroupClusteredXor
@in KHR_shader_subgroup_arithmetic
Operand reduce(Exchanged Operand value);
Operand inclusive(Exchanged Operand value);
Operand exclusive(Exchanged Operand value);
@in KHR_shader_subgroup_clustered
leading1 Operand clustered(Exchanged Operand value, ClusterSize uint clusterSize);
@in KHR_shader_subgroup_quad
leading1 genAny subgroupQuadBroadcast(Exchanged genAny value, Invocation uint id);
genAny subgroupQuadSwapHorizontal(Exchanged genAny value);
genAny subgroupQuadSwapVertical(Exchanged genAny value);
genAny subgroupQuadSwapDiagonal(Exchanged genAny value);
@in KHR_shader_subgroup_rotate
@capability GroupNonUniformRotateKHR
leading1 genAny subgroupRotate(Exchanged genAny value, uint delta)
    : GroupNonUniformRotateKHR scope=Subgroup;
leading1 genAny subgroupClusteredRotate(Exchanged genAny value, uint delta,
    ClusterSize uint clusterSize) : GroupNonUniformRotateKHR scope=Subgroup;
@in EXT_shader_quad_control
@capability QuadControlKHR GroupNonUniform
bool subgroupQuadAll(bool value) : GroupNonUniformQuadAllKHR;
bool subgroupQuadAny(bool value) : GroupNonUniformQuadAnyKHR;

@in gl=460
bool anyInvocation(bool value);
bool allInvocations(bool value);
bool allInvocationsEqual(bool value);
@in ARB_shader_group_vote
bool anyInvocationARB(bool value) = anyInvocation;
bool allInvocationsARB(bool value) = allInvocations;
bool allInvocationsEqualARB(bool value) = allInvocationsEqual;
@in ARB_shader_ballot
@for Operand | genFType | genIType | genUType
uint64_t ballotARB(bool value);
Operand readInvocationARB(Operand value, uint invocationIndex);
Operand readFirstInvocationARB(Operand value);
