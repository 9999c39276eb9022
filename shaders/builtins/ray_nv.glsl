// NVIDIA's ray tracing: the forerunners of `ray.glsl`, and more kinds of geometry.

@in NV_ray_tracing
keyword rayPayloadNV rayPayloadInNV hitAttributeNV callableDataNV callableDataInNV;
type accelerationStructureNV;
const uint gl_RayFlagsNoneNV = 0;
const uint gl_RayFlagsOpaqueNV = 1;
const uint gl_RayFlagsNoOpaqueNV = 2;
const uint gl_RayFlagsTerminateOnFirstHitNV = 4;
const uint gl_RayFlagsSkipClosestHitShaderNV = 8;
const uint gl_RayFlagsCullBackFacingTrianglesNV = 16;
const uint gl_RayFlagsCullFrontFacingTrianglesNV = 32;
const uint gl_RayFlagsCullOpaqueNV = 64;
const uint gl_RayFlagsCullNoOpaqueNV = 128;

@in NV_ray_tracing RayGen AnyHit ClosestHit Miss Intersection Callable
in uvec3 gl_LaunchIDNV = gl_LaunchIDEXT : LaunchIdKHR;
in uvec3 gl_LaunchSizeNV = gl_LaunchSizeEXT : LaunchSizeKHR;
@in NV_ray_tracing AnyHit ClosestHit Miss Intersection
in vec3 gl_WorldRayOriginNV = gl_WorldRayOriginEXT : WorldRayOriginKHR;
in vec3 gl_WorldRayDirectionNV = gl_WorldRayDirectionEXT : WorldRayDirectionKHR;
in float gl_RayTminNV = gl_RayTminEXT : RayTminKHR;
in float gl_RayTmaxNV = gl_RayTmaxEXT : RayTmaxKHR;
in uint gl_IncomingRayFlagsNV = gl_IncomingRayFlagsEXT : IncomingRayFlagsKHR;
@in NV_ray_tracing AnyHit ClosestHit Intersection
in int gl_PrimitiveID : PrimitiveId;
in int gl_InstanceID = gl_HitInstanceID : InstanceId;
in int gl_InstanceCustomIndexNV = gl_InstanceCustomIndexEXT : InstanceCustomIndexKHR;
in vec3 gl_ObjectRayOriginNV = gl_ObjectRayOriginEXT : ObjectRayOriginKHR;
in vec3 gl_ObjectRayDirectionNV = gl_ObjectRayDirectionEXT : ObjectRayDirectionKHR;
in mat4x3 gl_ObjectToWorldNV = gl_ObjectToWorldEXT : ObjectToWorldKHR;
in mat4x3 gl_WorldToObjectNV = gl_WorldToObjectEXT : WorldToObjectKHR;
@in NV_ray_tracing AnyHit ClosestHit
in float gl_HitTNV = gl_RayTmaxEXT : RayTmaxKHR;
in uint gl_HitKindNV = gl_HitKindEXT : HitKindKHR;

@effect SideEffect
@in NV_ray_tracing RayGen ClosestHit Miss
@capability RayTracingNV
void traceNV(accelerationStructureNV topLevel, uint rayFlags, uint cullMask, uint sbtRecordOffset,
    uint sbtRecordStride, uint missIndex, vec3 origin, float Tmin, vec3 direction, float Tmax,
    Payload int payload) : TraceNV;
@in NV_ray_tracing RayGen ClosestHit Miss Callable
@capability RayTracingNV
void executeCallableNV(uint sbtRecordIndex, CallableData int callable) : ExecuteCallableNV;
@in NV_ray_tracing Intersection
bool reportIntersectionNV(float hitT, uint hitKind) = reportIntersectionEXT : ReportIntersectionKHR;
@in NV_ray_tracing AnyHit
@capability RayTracingNV
void ignoreIntersectionNV() : IgnoreIntersectionNV;
void terminateRayNV() : TerminateRayNV;

// Hit objects.
@in NV_shader_invocation_reorder
keyword hitObjectAttributeNV;
type hitObjectNV;
@in NV_shader_invocation_reorder RayGen ClosestHit Miss
@effect ReadsMemory
@for Result getter instruction
    | bool hitObjectIsEmptyNV HitObjectIsEmptyNV
    | bool hitObjectIsMissNV HitObjectIsMissNV
    | bool hitObjectIsHitNV HitObjectIsHitNV
    | float hitObjectGetRayTMinNV HitObjectGetRayTMinNV
    | float hitObjectGetRayTMaxNV HitObjectGetRayTMaxNV
    | float hitObjectGetCurrentTimeNV HitObjectGetCurrentTimeNV
    | vec3 hitObjectGetObjectRayOriginNV HitObjectGetObjectRayOriginNV
    | vec3 hitObjectGetObjectRayDirectionNV HitObjectGetObjectRayDirectionNV
    | vec3 hitObjectGetWorldRayOriginNV HitObjectGetWorldRayOriginNV
    | vec3 hitObjectGetWorldRayDirectionNV HitObjectGetWorldRayDirectionNV
    | mat4x3 hitObjectGetObjectToWorldNV HitObjectGetObjectToWorldNV
    | mat4x3 hitObjectGetWorldToObjectNV HitObjectGetWorldToObjectNV
    | int hitObjectGetInstanceCustomIndexNV HitObjectGetInstanceCustomIndexNV
    | int hitObjectGetInstanceIdNV HitObjectGetInstanceIdNV
    | int hitObjectGetGeometryIndexNV HitObjectGetGeometryIndexNV
    | int hitObjectGetPrimitiveIndexNV HitObjectGetPrimitiveIndexNV
    | uint hitObjectGetHitKindNV HitObjectGetHitKindNV
    | uvec2 hitObjectGetShaderRecordBufferHandleNV HitObjectGetShaderRecordBufferHandleNV
    | uint hitObjectGetShaderBindingTableRecordIndexNV HitObjectGetShaderBindingTableRecordIndexNV
Result getter(Object hitObjectNV h) : instruction;
@effect SideEffect
void hitObjectGetAttributesNV(Object hitObjectNV h, HitAttributesNV int attributes)
    : HitObjectGetAttributesNV;
void hitObjectTraceRayNV(Object hitObjectNV h, accelerationStructureEXT topLevel, uint rayFlags,
    uint cullMask, uint sbtRecordOffset, uint sbtRecordStride, uint missIndex, vec3 origin,
    float Tmin, vec3 direction, float Tmax, Payload int payload) : HitObjectTraceRayNV;
void hitObjectRecordHitNV(Object hitObjectNV h, accelerationStructureEXT topLevel, int instance,
    int primitive, int geometry, uint hitKind, uint sbtRecordOffset, uint sbtRecordStride,
    vec3 origin, float Tmin, vec3 direction, float Tmax, HitAttributesNV int attributes)
    : HitObjectRecordHitNV;
void hitObjectRecordHitWithIndexNV(Object hitObjectNV h, accelerationStructureEXT topLevel,
    int instance, int primitive, int geometry, uint hitKind, uint sbtRecordIndex, vec3 origin,
    float Tmin, vec3 direction, float Tmax, HitAttributesNV int attributes)
    : HitObjectRecordHitWithIndexNV;
void hitObjectRecordMissNV(Object hitObjectNV h, uint sbtRecordIndex, vec3 origin, float Tmin,
    vec3 direction, float Tmax) : HitObjectRecordMissNV;
void hitObjectRecordEmptyNV(Object hitObjectNV h) : HitObjectRecordEmptyNV;
void hitObjectExecuteShaderNV(Object hitObjectNV h, Payload int payload) : HitObjectExecuteShaderNV;
@capability RayTracingMotionBlurNV
void hitObjectTraceRayMotionNV(Object hitObjectNV h, accelerationStructureEXT topLevel,
    uint rayFlags, uint cullMask, uint sbtRecordOffset, uint sbtRecordStride, uint missIndex,
    vec3 origin, float Tmin, vec3 direction, float Tmax, float currentTime, Payload int payload)
    : HitObjectTraceRayMotionNV;
void hitObjectRecordHitMotionNV(Object hitObjectNV h, accelerationStructureEXT topLevel,
    int instance, int primitive, int geometry, uint hitKind, uint sbtRecordOffset,
    uint sbtRecordStride, vec3 origin, float Tmin, vec3 direction, float Tmax, float currentTime,
    HitAttributesNV int attributes) : HitObjectRecordHitMotionNV;
void hitObjectRecordHitWithIndexMotionNV(Object hitObjectNV h, accelerationStructureEXT topLevel,
    int instance, int primitive, int geometry, uint hitKind, uint sbtRecordIndex, vec3 origin,
    float Tmin, vec3 direction, float Tmax, float currentTime, HitAttributesNV int attributes)
    : HitObjectRecordHitWithIndexMotionNV;
void hitObjectRecordMissMotionNV(Object hitObjectNV h, uint sbtRecordIndex, vec3 origin, float Tmin,
    vec3 direction, float Tmax, float currentTime) : HitObjectRecordMissMotionNV;
@in NV_shader_invocation_reorder RayGen
@capability ShaderInvocationReorderNV
void reorderThreadNV(uint hint, uint bits) : ReorderThreadWithHintNV;
void reorderThreadNV(Object hitObjectNV h [, uint hint, uint bits]) : ReorderThreadWithHitObjectNV;

// Clusters of triangles.
@effect ReadsMemory
@in NV_cluster_acceleration_structure
const int gl_ClusterIDNoneNV = -1;
@capability RayTracingClusterAccelerationStructureNV
int rayQueryGetIntersectionClusterIdNV(Object rayQueryEXT q, Committed bool committed)
    : RayQueryGetIntersectionClusterIdNV;
@in NV_cluster_acceleration_structure RayGen ClosestHit Miss
@capability RayTracingClusterAccelerationStructureNV
int hitObjectGetClusterIdNV(Object hitObjectNV h) : HitObjectGetClusterIdNV;
@in NV_cluster_acceleration_structure AnyHit ClosestHit
@capability RayTracingClusterAccelerationStructureNV
in int gl_ClusterIDNV : ClusterIDNV;

// Spheres, and spheres that are swept along a line.
@in NV_linear_swept_spheres
const uint gl_RayFlagsSkipBuiltinPrimitivesNV = 256;
@capability RayTracingSpheresGeometryNV
@for Result getter instruction
    | bool rayQueryIsSphereHitNV RayQueryIsSphereHitNV
    | vec3 rayQueryGetIntersectionSpherePositionNV RayQueryGetIntersectionSpherePositionNV
    | float rayQueryGetIntersectionSphereRadiusNV RayQueryGetIntersectionSphereRadiusNV
Result getter(Object rayQueryEXT q, Committed bool committed) : instruction;
@capability RayTracingLinearSweptSpheresGeometryNV
bool rayQueryIsLSSHitNV(Object rayQueryEXT q, Committed bool committed) : RayQueryIsLSSHitNV;
float rayQueryGetIntersectionLSSHitValueNV(Object rayQueryEXT q, Committed bool committed)
    : RayQueryGetIntersectionLSSHitValueNV;
void rayQueryGetIntersectionLSSPositionsNV(Object rayQueryEXT q, Committed bool committed,
    out vec3 positions[2]) : RayQueryGetIntersectionLSSPositionsNV;
void rayQueryGetIntersectionLSSRadiiNV(Object rayQueryEXT q, Committed bool committed,
    out float radii[2]) : RayQueryGetIntersectionLSSRadiiNV;
@in NV_linear_swept_spheres RayGen ClosestHit Miss
@capability RayTracingSpheresGeometryNV
bool hitObjectIsSphereHitNV(Object hitObjectNV h) : HitObjectIsSphereHitNV;
vec3 hitObjectGetSpherePositionNV(Object hitObjectNV h) : HitObjectGetSpherePositionNV;
float hitObjectGetSphereRadiusNV(Object hitObjectNV h) : HitObjectGetSphereRadiusNV;
@capability RayTracingLinearSweptSpheresGeometryNV
bool hitObjectIsLSSHitNV(Object hitObjectNV h) : HitObjectIsLSSHitNV;
void hitObjectGetLSSPositionsNV(Object hitObjectNV h, out vec3 positions[2])
    : HitObjectGetLSSPositionsNV;
void hitObjectGetLSSRadiiNV(Object hitObjectNV h, out float radii[2]) : HitObjectGetLSSRadiiNV;
@in NV_linear_swept_spheres AnyHit ClosestHit
@capability RayTracingSpheresGeometryNV
in bool gl_HitIsSphereNV : HitIsSphereNV;
in vec3 gl_HitSpherePositionNV : HitSpherePositionNV;
in float gl_HitSphereRadiusNV : HitSphereRadiusNV;
@capability RayTracingLinearSweptSpheresGeometryNV
in bool gl_HitIsLSSNV : HitIsLSSNV;
in vec3 gl_HitLSSPositionsNV[2] : HitLSSPositionsNV;
in float gl_HitLSSRadiiNV[2] : HitLSSRadiiNV;

// Displaced micro-triangles.
@in NV_displacement_micromap RayGen Compute Mesh
@capability DisplacementMicromapNV
vec3 fetchMicroTriangleVertexPositionNV(accelerationStructureEXT topLevel, int instance,
    int geometry, int primitive, ivec2 barycentrics) : FetchMicroTriangleVertexPositionNV;
vec2 fetchMicroTriangleVertexBarycentricNV(accelerationStructureEXT topLevel, int instance,
    int geometry, int primitive, ivec2 barycentrics) : FetchMicroTriangleVertexBarycentricNV;
@in NV_displacement_micromap AnyHit ClosestHit
@capability RayTracingDisplacementMicromapNV
in vec3 gl_HitMicroTriangleVertexPositionsNV[3] : HitMicroTriangleVertexPositionsNV;
in vec2 gl_HitMicroTriangleVertexBarycentricsNV[3] : HitMicroTriangleVertexBarycentricsNV;
in uint gl_HitKindFrontFacingMicroTriangleNV : HitKindFrontFacingMicroTriangleNV;
in uint gl_HitKindBackFacingMicroTriangleNV : HitKindBackFacingMicroTriangleNV;
