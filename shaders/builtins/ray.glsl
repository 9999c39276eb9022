// Ray tracing, ray queries and hit objects: GL_EXT_ray_tracing, GL_EXT_ray_query and their
// additions.

@in EXT_ray_tracing
keyword rayPayloadEXT rayPayloadInEXT hitAttributeEXT callableDataEXT callableDataInEXT
    shadercallcoherent ignoreIntersectionEXT terminateRayEXT;
const int gl_ScopeShaderCallEXT = 6;
const uint gl_HitKindFrontFacingTriangleEXT = 254;
const uint gl_HitKindBackFacingTriangleEXT = 255;

@in EXT_ray_tracing EXT_ray_query NV_ray_tracing NV_displacement_micromap
type accelerationStructureEXT;
@in EXT_ray_tracing EXT_ray_query
const uint gl_RayFlagsNoneEXT = 0;
const uint gl_RayFlagsOpaqueEXT = 1;
const uint gl_RayFlagsNoOpaqueEXT = 2;
const uint gl_RayFlagsTerminateOnFirstHitEXT = 4;
const uint gl_RayFlagsSkipClosestHitShaderEXT = 8;
const uint gl_RayFlagsCullBackFacingTrianglesEXT = 16;
const uint gl_RayFlagsCullFrontFacingTrianglesEXT = 32;
const uint gl_RayFlagsCullOpaqueEXT = 64;
const uint gl_RayFlagsCullNoOpaqueEXT = 128;
@in EXT_ray_flags_primitive_culling
@capability RayTraversalPrimitiveCullingKHR
const uint gl_RayFlagsSkipTrianglesEXT = 256;
const uint gl_RayFlagsSkipAABBEXT = 512;
@in EXT_opacity_micromap
@capability RayTracingOpacityMicromapEXT
const uint gl_RayFlagsForceOpacityMicromap2StateEXT = 1024;
@in EXT_opacity_micromap_ray_query_mode
const bool gl_EnableOpacityMicromapEXT = 0;

// The inputs of the six stages.
@in EXT_ray_tracing RayGen AnyHit ClosestHit Miss Intersection Callable
in uvec3 gl_LaunchIDEXT : LaunchIdKHR;
in uvec3 gl_LaunchSizeEXT : LaunchSizeKHR;
@in EXT_ray_tracing AnyHit ClosestHit Miss Intersection
in vec3 gl_WorldRayOriginEXT : WorldRayOriginKHR;
in vec3 gl_WorldRayDirectionEXT : WorldRayDirectionKHR;
in float gl_RayTminEXT : RayTminKHR;
in float gl_RayTmaxEXT : RayTmaxKHR;
in uint gl_IncomingRayFlagsEXT : IncomingRayFlagsKHR;
@in EXT_ray_tracing AnyHit ClosestHit Intersection
in int gl_PrimitiveID : PrimitiveId;
in int gl_InstanceID = gl_HitInstanceID : InstanceId;
in int gl_InstanceCustomIndexEXT : InstanceCustomIndexKHR;
in int gl_GeometryIndexEXT : RayGeometryIndexKHR;
in vec3 gl_ObjectRayOriginEXT : ObjectRayOriginKHR;
in vec3 gl_ObjectRayDirectionEXT : ObjectRayDirectionKHR;
in mat4x3 gl_ObjectToWorldEXT : ObjectToWorldKHR;
in mat4x3 gl_WorldToObjectEXT : WorldToObjectKHR;
// The parser reads these two as the transposes of the two before.
in mat3x4 gl_ObjectToWorld3x4EXT;
in mat3x4 gl_WorldToObject3x4EXT;
@in EXT_ray_tracing AnyHit ClosestHit
in float gl_HitTEXT = gl_RayTmaxEXT : RayTmaxKHR;
in uint gl_HitKindEXT : HitKindKHR;
// No shader spells it so. It keeps the instance of a hit apart from that of a vertex.
@in
in int gl_HitInstanceID : InstanceId;
@in EXT_ray_cull_mask AnyHit ClosestHit Miss Intersection
@capability RayCullMaskKHR
in uint gl_CullMaskEXT : CullMaskKHR;
@in EXT_ray_tracing_position_fetch AnyHit ClosestHit
@capability RayTracingPositionFetchKHR
in vec3 gl_HitTriangleVertexPositionsEXT[3] : HitTriangleVertexPositionsKHR;
@in NV_ray_tracing_motion_blur AnyHit ClosestHit Miss Intersection
@capability RayTracingMotionBlurNV
in float gl_CurrentRayTimeNV : CurrentRayTimeNV;

@effect SideEffect
@in EXT_ray_tracing RayGen ClosestHit Miss
void traceRayEXT(accelerationStructureEXT topLevel, uint rayFlags, uint cullMask,
    uint sbtRecordOffset, uint sbtRecordStride, uint missIndex, vec3 origin, float Tmin,
    vec3 direction, float Tmax, Payload int payload) : TraceRayKHR;
@in NV_ray_tracing_motion_blur RayGen ClosestHit Miss
@capability RayTracingMotionBlurNV
void traceRayMotionNV(accelerationStructureEXT topLevel, uint rayFlags, uint cullMask,
    uint sbtRecordOffset, uint sbtRecordStride, uint missIndex, vec3 origin, float Tmin,
    vec3 direction, float Tmax, float currentTime, Payload int payload) : TraceRayMotionNV;
@in EXT_ray_tracing RayGen ClosestHit Miss Callable
void executeCallableEXT(uint sbtRecordIndex, CallableData int callable) : ExecuteCallableKHR;
@in EXT_ray_tracing Intersection
bool reportIntersectionEXT(float hitT, uint hitKind) : ReportIntersectionKHR;

// Ray queries.
@in EXT_ray_query
type rayQueryEXT;
const uint gl_RayQueryCandidateIntersectionEXT = 0;
const uint gl_RayQueryCommittedIntersectionEXT = 1;
const uint gl_RayQueryCommittedIntersectionNoneEXT = 0;
const uint gl_RayQueryCommittedIntersectionTriangleEXT = 1;
const uint gl_RayQueryCommittedIntersectionGeneratedEXT = 2;
const uint gl_RayQueryCandidateIntersectionTriangleEXT = 0;
const uint gl_RayQueryCandidateIntersectionAABBEXT = 1;
void rayQueryInitializeEXT(Object rayQueryEXT q, accelerationStructureEXT topLevel, uint rayFlags,
    uint cullMask, vec3 origin, float tMin, vec3 direction, float tMax) : RayQueryInitializeKHR;
bool rayQueryProceedEXT(Object rayQueryEXT q) : RayQueryProceedKHR;
void rayQueryTerminateEXT(Object rayQueryEXT q) : RayQueryTerminateKHR;
void rayQueryGenerateIntersectionEXT(Object rayQueryEXT q, float tHit)
    : RayQueryGenerateIntersectionKHR;
void rayQueryConfirmIntersectionEXT(Object rayQueryEXT q) : RayQueryConfirmIntersectionKHR;
@effect ReadsMemory
@for Result getter instruction
    | float rayQueryGetRayTMinEXT RayQueryGetRayTMinKHR
    | uint rayQueryGetRayFlagsEXT RayQueryGetRayFlagsKHR
    | vec3 rayQueryGetWorldRayOriginEXT RayQueryGetWorldRayOriginKHR
    | vec3 rayQueryGetWorldRayDirectionEXT RayQueryGetWorldRayDirectionKHR
    | bool rayQueryGetIntersectionCandidateAABBOpaqueEXT
        RayQueryGetIntersectionCandidateAABBOpaqueKHR
Result getter(Object rayQueryEXT q) : instruction;
@for Result getter instruction
    | uint rayQueryGetIntersectionTypeEXT RayQueryGetIntersectionTypeKHR
    | float rayQueryGetIntersectionTEXT RayQueryGetIntersectionTKHR
    | int rayQueryGetIntersectionInstanceCustomIndexEXT
        RayQueryGetIntersectionInstanceCustomIndexKHR
    | int rayQueryGetIntersectionInstanceIdEXT RayQueryGetIntersectionInstanceIdKHR
    | uint rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT
        RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
    | int rayQueryGetIntersectionGeometryIndexEXT RayQueryGetIntersectionGeometryIndexKHR
    | int rayQueryGetIntersectionPrimitiveIndexEXT RayQueryGetIntersectionPrimitiveIndexKHR
    | vec2 rayQueryGetIntersectionBarycentricsEXT RayQueryGetIntersectionBarycentricsKHR
    | bool rayQueryGetIntersectionFrontFaceEXT RayQueryGetIntersectionFrontFaceKHR
    | vec3 rayQueryGetIntersectionObjectRayDirectionEXT RayQueryGetIntersectionObjectRayDirectionKHR
    | vec3 rayQueryGetIntersectionObjectRayOriginEXT RayQueryGetIntersectionObjectRayOriginKHR
    | mat4x3 rayQueryGetIntersectionObjectToWorldEXT RayQueryGetIntersectionObjectToWorldKHR
    | mat4x3 rayQueryGetIntersectionWorldToObjectEXT RayQueryGetIntersectionWorldToObjectKHR
Result getter(Object rayQueryEXT q, Committed bool committed) : instruction;
@in EXT_ray_tracing_position_fetch
@capability RayQueryPositionFetchKHR
void rayQueryGetIntersectionTriangleVertexPositionsEXT(Object rayQueryEXT q,
    Committed bool committed, out vec3 positions[3])
    : RayQueryGetIntersectionTriangleVertexPositionsKHR;

// Hit objects.
@in EXT_shader_invocation_reorder
keyword hitObjectAttributeEXT;
type hitObjectEXT;
@in EXT_shader_invocation_reorder RayGen ClosestHit Miss
@for Result getter instruction
    | bool hitObjectIsEmptyEXT HitObjectIsEmptyEXT
    | bool hitObjectIsMissEXT HitObjectIsMissEXT
    | bool hitObjectIsHitEXT HitObjectIsHitEXT
    | float hitObjectGetRayTMinEXT HitObjectGetRayTMinEXT
    | float hitObjectGetRayTMaxEXT HitObjectGetRayTMaxEXT
    | uint hitObjectGetRayFlagsEXT HitObjectGetRayFlagsEXT
    | vec3 hitObjectGetObjectRayOriginEXT HitObjectGetObjectRayOriginEXT
    | vec3 hitObjectGetObjectRayDirectionEXT HitObjectGetObjectRayDirectionEXT
    | vec3 hitObjectGetWorldRayOriginEXT HitObjectGetWorldRayOriginEXT
    | vec3 hitObjectGetWorldRayDirectionEXT HitObjectGetWorldRayDirectionEXT
    | mat4x3 hitObjectGetObjectToWorldEXT HitObjectGetObjectToWorldEXT
    | mat4x3 hitObjectGetWorldToObjectEXT HitObjectGetWorldToObjectEXT
    | int hitObjectGetInstanceCustomIndexEXT HitObjectGetInstanceCustomIndexEXT
    | int hitObjectGetInstanceIdEXT HitObjectGetInstanceIdEXT
    | int hitObjectGetGeometryIndexEXT HitObjectGetGeometryIndexEXT
    | int hitObjectGetPrimitiveIndexEXT HitObjectGetPrimitiveIndexEXT
    | uint hitObjectGetHitKindEXT HitObjectGetHitKindEXT
    | uvec2 hitObjectGetShaderRecordBufferHandleEXT HitObjectGetShaderRecordBufferHandleEXT
    | uint hitObjectGetShaderBindingTableRecordIndexEXT HitObjectGetShaderBindingTableRecordIndexEXT
Result getter(Object hitObjectEXT h) : instruction;
void hitObjectGetIntersectionTriangleVertexPositionsEXT(Object hitObjectEXT h,
    out vec3 positions[3]) : HitObjectGetIntersectionTriangleVertexPositionsEXT;
@effect SideEffect
void hitObjectGetAttributesEXT(Object hitObjectEXT h, HitAttributes int attributes)
    : HitObjectGetAttributesEXT;
void hitObjectSetShaderBindingTableRecordIndexEXT(Object hitObjectEXT h, uint index)
    : HitObjectSetShaderBindingTableRecordIndexEXT;
void hitObjectTraceRayEXT(Object hitObjectEXT h, accelerationStructureEXT topLevel, uint rayFlags,
    uint cullMask, uint sbtRecordOffset, uint sbtRecordStride, uint missIndex, vec3 origin,
    float Tmin, vec3 direction, float Tmax, Payload int payload) : HitObjectTraceRayEXT;
void hitObjectRecordFromQueryEXT(Object hitObjectEXT h, Object rayQueryEXT q, uint sbtRecordIndex,
    HitAttributes int attributes [, uint hitKind]) : HitObjectRecordFromQueryEXT;
void hitObjectRecordMissEXT(Object hitObjectEXT h, uint rayFlags, uint sbtRecordIndex, vec3 origin,
    float Tmin, vec3 direction, float Tmax) : HitObjectRecordMissEXT;
void hitObjectRecordEmptyEXT(Object hitObjectEXT h) : HitObjectRecordEmptyEXT;
void hitObjectExecuteShaderEXT(Object hitObjectEXT h, Payload int payload)
    : HitObjectExecuteShaderEXT;
@capability RayTracingMotionBlurNV
float hitObjectGetCurrentTimeEXT(Object hitObjectEXT h) : HitObjectGetCurrentTimeEXT;
void hitObjectTraceRayMotionEXT(Object hitObjectEXT h, accelerationStructureEXT topLevel,
    uint rayFlags, uint cullMask, uint sbtRecordOffset, uint sbtRecordStride, uint missIndex,
    vec3 origin, float Tmin, vec3 direction, float Tmax, float currentTime, Payload int payload)
    : HitObjectTraceRayMotionEXT;
void hitObjectRecordMissMotionEXT(Object hitObjectEXT h, uint rayFlags, uint sbtRecordIndex,
    vec3 origin, float Tmin, vec3 direction, float Tmax, float currentTime)
    : HitObjectRecordMissMotionEXT;
@in EXT_shader_invocation_reorder RayGen
@capability ShaderInvocationReorderEXT
void reorderThreadEXT(uint hint, uint bits) : ReorderThreadWithHintEXT;
void reorderThreadEXT(Object hitObjectEXT h [, uint hint, uint bits])
    : ReorderThreadWithHitObjectEXT;
