// Task and mesh shaders: GL_EXT_mesh_shader.

@in EXT_mesh_shader
keyword perprimitiveEXT taskPayloadSharedEXT;

@in EXT_mesh_shader Mesh
member gl_MeshPerVertexEXT vec4 gl_Position;
member gl_MeshPerVertexEXT float gl_PointSize;
member gl_MeshPerVertexEXT float gl_ClipDistance[];
member gl_MeshPerVertexEXT float gl_CullDistance[];
member gl_MeshPerPrimitiveEXT int gl_PrimitiveID;
member gl_MeshPerPrimitiveEXT int gl_Layer;
member gl_MeshPerPrimitiveEXT int gl_ViewportIndex;
member gl_MeshPerPrimitiveEXT bool gl_CullPrimitiveEXT;
out gl_MeshPerVertexEXT gl_MeshVerticesEXT[];
perprimitiveEXT out gl_MeshPerPrimitiveEXT gl_MeshPrimitivesEXT[];
out uint gl_PrimitivePointIndicesEXT[] : PrimitivePointIndicesEXT;
out uvec2 gl_PrimitiveLineIndicesEXT[] : PrimitiveLineIndicesEXT;
out uvec3 gl_PrimitiveTriangleIndicesEXT[] : PrimitiveTriangleIndicesEXT;
@in EXT_fragment_shading_rate Mesh
member gl_MeshPerPrimitiveEXT int gl_PrimitiveShadingRateEXT;
// It exists only as a member.
@in
out bool gl_CullPrimitiveEXT : CullPrimitiveEXT;

@effect SideEffect
@in EXT_mesh_shader Mesh
void SetMeshOutputsEXT(uint vertexCount, uint primitiveCount) : SetMeshOutputsEXT;
@in EXT_mesh_shader Task
void EmitMeshTasksEXT(uint groupCountX, uint groupCountY, uint groupCountZ);
