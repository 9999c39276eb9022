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
@effect ReadsMemory
@in EXT_demote_to_helper_invocation Fragment
bool helperInvocationEXT();

@effect SideEffect
@in es=310 gl=150 Geometry
void EmitVertex();
void EndPrimitive();
@in gl=400 ARB_gpu_shader5 Geometry
void EmitStreamVertex(Constant int stream);
void EndStreamPrimitive(Constant int stream);
// No code may move across the reading of a clock.
@in ARB_shader_clock
highp uvec2 clock2x32ARB();
uint64_t clockARB();
@in EXT_debug_printf
void debugPrintfEXT(string format, ...);

@in KHR_shader_subgroup_basic
void subgroupBarrier();
void subgroupMemoryBarrier();
void subgroupMemoryBarrierBuffer();
void subgroupMemoryBarrierImage();
@in KHR_shader_subgroup_basic Compute
void subgroupMemoryBarrierShared();

@effect Derivative
@in KHR_shader_subgroup_basic
bool subgroupElect();
@in KHR_shader_subgroup_vote
bool subgroupAll(bool value);
bool subgroupAny(bool value);
bool subgroupAllEqual(genAny value);
@in KHR_shader_subgroup_ballot
leading1 genAny subgroupBroadcast(genAny value, uint id);
genAny subgroupBroadcastFirst(genAny value);
highp uvec4 subgroupBallot(bool value);
bool subgroupInverseBallot(uvec4 value);
bool subgroupBallotBitExtract(uvec4 value, uint index);
@for operation
    | subgroupBallotBitCount | subgroupBallotInclusiveBitCount | subgroupBallotExclusiveBitCount
    | subgroupBallotFindLSB | subgroupBallotFindMSB
highp uint operation(uvec4 value);
@in KHR_shader_subgroup_shuffle
leading1 genAny subgroupShuffle(genAny value, uint id);
leading1 genAny subgroupShuffleXor(genAny value, uint mask);
@in KHR_shader_subgroup_shuffle_relative
leading1 genAny subgroupShuffleUp(genAny value, uint delta);
leading1 genAny subgroupShuffleDown(genAny value, uint delta);
@for Operand reduce inclusive exclusive clustered
    | genNumber subgroupAdd subgroupInclusiveAdd subgroupExclusiveAdd subgroupClusteredAdd
    | genNumber subgroupMul subgroupInclusiveMul subgroupExclusiveMul subgroupClusteredMul
    | genNumber subgroupMin subgroupInclusiveMin subgroupExclusiveMin subgroupClusteredMin
    | genNumber subgroupMax subgroupInclusiveMax subgroupExclusiveMax subgroupClusteredMax
    | genBits subgroupAnd subgroupInclusiveAnd subgroupExclusiveAnd subgroupClusteredAnd
    | genBits subgroupOr subgroupInclusiveOr subgroupExclusiveOr subgroupClusteredOr
    | genBits subgroupXor subgroupInclusiveXor subgroupExclusiveXor subgroupClusteredXor
@in KHR_shader_subgroup_arithmetic
Operand reduce(Operand value);
Operand inclusive(Operand value);
Operand exclusive(Operand value);
@in KHR_shader_subgroup_clustered
leading1 Operand clustered(Operand value, Constant uint clusterSize);
@in KHR_shader_subgroup_quad
leading1 genAny subgroupQuadBroadcast(genAny value, uint id);
genAny subgroupQuadSwapHorizontal(genAny value);
genAny subgroupQuadSwapVertical(genAny value);
genAny subgroupQuadSwapDiagonal(genAny value);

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
