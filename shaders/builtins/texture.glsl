// Texture lookups and queries: GLSL 4.60, 8.9.
//
// An overload is declared from its function's first version on, since it cannot be called without its sampler type.

// A function takes the effect that is in force where it first appears.
@effect Derivative
@in es=300 gl=130
@for Sampler Texel Point Offset Gradient
    | gsampler2D gvec4 vec2 ivec2 vec2
    | gsampler3D gvec4 vec3 ivec3 vec3
    | gsampler2DArray gvec4 vec3 ivec2 vec2
    | sampler2DShadow float vec3 ivec2 vec2
    | gsampler1D gvec4 float int float
    | gsampler1DArray gvec4 vec2 int float
    | sampler1DShadow float vec3 int float
    | sampler1DArrayShadow float vec3 int float
Texel texture(Sampler s, Point P [, float bias]);
Texel textureOffset(Sampler s, Point P, TexelOffset Offset offset [, float bias]);
@effect Pure
Texel textureLod(Sampler s, Point P, float lod);
Texel textureLodOffset(Sampler s, Point P, float lod, TexelOffset Offset offset);
Texel textureGrad(Sampler s, Point P, Gradient dPdx, Gradient dPdy);
Texel textureGradOffset(Sampler s, Point P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset);

@for Sampler Point | gsamplerCube vec3 | gsamplerCubeArray vec4
gvec4 texture(Sampler s, Point P [, float bias]);
gvec4 textureLod(Sampler s, Point P, float lod);
gvec4 textureGrad(Sampler s, Point P, vec3 dPdx, vec3 dPdy);
float texture(samplerCubeShadow s, vec4 P [, float bias]);
float textureGrad(samplerCubeShadow s, vec4 P, vec3 dPdx, vec3 dPdy);
float texture(samplerCubeArrayShadow s, vec4 P, float compare);

@for Sampler Texel Point | sampler2DArrayShadow float vec4 | gsampler2DRect gvec4 vec2 | sampler2DRectShadow float vec3
Texel texture(Sampler s, Point P);
Texel textureGrad(Sampler s, Point P, vec2 dPdx, vec2 dPdy);
Texel textureGradOffset(Sampler s, Point P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset);
@in gl=130 EXT_texture_shadow_lod
Texel textureOffset(Sampler s, Point P, TexelOffset ivec2 offset);

@in EXT_texture_shadow_lod
float texture(sampler2DArrayShadow s, vec4 P, float bias);
float texture(samplerCubeArrayShadow s, vec4 P, float compare, float bias);
float textureOffset(sampler2DArrayShadow s, vec4 P, TexelOffset ivec2 offset, float bias);
float textureLod(sampler2DArrayShadow s, vec4 P, float lod);
float textureLod(samplerCubeShadow s, vec4 P, float lod);
float textureLod(samplerCubeArrayShadow s, vec4 P, float compare, float lod);
float textureLodOffset(sampler2DArrayShadow s, vec4 P, float lod, TexelOffset ivec2 offset);

// Projective lookups.
@effect Derivative
@in es=300 gl=130
@for Sampler Texel Point Offset Gradient
    | gsampler2D gvec4 vec3 ivec2 vec2
    | gsampler2D gvec4 vec4 ivec2 vec2
    | gsampler3D gvec4 vec4 ivec3 vec3
    | sampler2DShadow float vec4 ivec2 vec2
    | gsampler1D gvec4 vec2 int float
    | gsampler1D gvec4 vec4 int float
    | sampler1DShadow float vec4 int float
Texel textureProj(Sampler s, Point P [, float bias]);
Texel textureProjOffset(Sampler s, Point P, TexelOffset Offset offset [, float bias]);
@effect Pure
Texel textureProjLod(Sampler s, Point P, float lod);
Texel textureProjLodOffset(Sampler s, Point P, float lod, TexelOffset Offset offset);
Texel textureProjGrad(Sampler s, Point P, Gradient dPdx, Gradient dPdy);
Texel textureProjGradOffset(Sampler s, Point P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset);
@for Sampler Texel Point | gsampler2DRect gvec4 vec3 | gsampler2DRect gvec4 vec4 | sampler2DRectShadow float vec4
Texel textureProj(Sampler s, Point P);
Texel textureProjOffset(Sampler s, Point P, TexelOffset ivec2 offset);
Texel textureProjGrad(Sampler s, Point P, vec2 dPdx, vec2 dPdy);
Texel textureProjGradOffset(Sampler s, Point P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset);

// Fetches.
@for Sampler Texture Point Offset
    | gsampler2D gtexture2D ivec2 ivec2
    | gsampler3D gtexture3D ivec3 ivec3
    | gsampler2DArray gtexture2DArray ivec3 ivec2
    | gsampler1D gtexture1D int int
    | gsampler1DArray gtexture1DArray ivec2 int
gvec4 texelFetch(Sampler s, Point P, int lod);
gvec4 texelFetchOffset(Sampler s, Point P, int lod, TexelOffset Offset offset);
gvec4 texelFetch(gsampler2DRect s, ivec2 P);
gvec4 texelFetchOffset(gsampler2DRect s, ivec2 P, TexelOffset ivec2 offset);
gvec4 texelFetch(gtextureBuffer t, int P);
gvec4 texelFetch(gsampler2DMS s, ivec2 P, int sample);
gvec4 texelFetch(gsampler2DMSArray s, ivec3 P, int sample);
@in es=300 gl=140
gvec4 texelFetch(gsamplerBuffer s, int P);
@in EXT_samplerless_texture_functions
gvec4 texelFetch(Texture t, Point P, int lod);
gvec4 texelFetchOffset(Texture t, Point P, int lod, TexelOffset Offset offset);
gvec4 texelFetch(gtexture2DRect t, ivec2 P);
gvec4 texelFetchOffset(gtexture2DRect t, ivec2 P, TexelOffset ivec2 offset);
gvec4 texelFetch(gtexture2DMS t, ivec2 P, int sample);
gvec4 texelFetch(gtexture2DMSArray t, ivec3 P, int sample);

// Queries.
@for Sampler Size Point
    | gsampler2D ivec2 vec2 | gsampler3D ivec3 vec3 | gsamplerCube ivec2 vec3 | gsampler2DArray ivec3 vec2
    | gsamplerCubeArray ivec3 vec3 | gsampler1D int float | gsampler1DArray ivec2 float
    | sampler2DShadow ivec2 vec2 | samplerCubeShadow ivec2 vec3 | sampler2DArrayShadow ivec3 vec2
    | samplerCubeArrayShadow ivec3 vec3 | sampler1DShadow int float | sampler1DArrayShadow ivec2 float
@in es=300 gl=130
highp Size textureSize(Sampler s, int lod);
@in gl=430 ARB_texture_query_levels
int textureQueryLevels(Sampler s);
@effect Derivative
@in gl=400 Fragment
vec2 textureQueryLod(Sampler s, Point P);
@in ARB_texture_query_lod Fragment
vec2 textureQueryLod(Sampler s, Point P);
@in ARB_texture_query_lod EXT_texture_query_lod Fragment
vec2 textureQueryLOD(Sampler s, Point P) = textureQueryLod;
@effect Pure
@in es=300 gl=130
@for Sampler Size | gsampler2DMS ivec2 | gsampler2DMSArray ivec3 | gsampler2DRect ivec2 | sampler2DRectShadow ivec2
highp Size textureSize(Sampler s);
@in es=300 gl=140
highp int textureSize(gsamplerBuffer s);
@in gl=450 ARB_shader_texture_image_samples
int textureSamples(gsampler2DMS s);
int textureSamples(gsampler2DMSArray s);
@in EXT_samplerless_texture_functions
@for Texture Size
    | gtexture2D ivec2 | gtexture3D ivec3 | gtextureCube ivec2 | gtexture2DArray ivec3 | gtextureCubeArray ivec3
    | gtexture1D int | gtexture1DArray ivec2
highp Size textureSize(Texture t, int lod);
highp int textureQueryLevels(Texture t);
@for Texture Size | gtexture2DMS ivec2 | gtexture2DMSArray ivec3
highp Size textureSize(Texture t);
highp int textureSamples(Texture t);
highp ivec2 textureSize(gtexture2DRect t);
highp int textureSize(gtextureBuffer t);

// Gathers.
@in es=310 gl=400 ARB_texture_gather ARB_gpu_shader5
@for Sampler Point | gsampler2D vec2 | gsampler2DArray vec3 | gsamplerCube vec3 | gsamplerCubeArray vec4
gvec4 textureGather(Sampler s, Point P);
gvec4 textureGatherOffset(gsampler2D s, vec2 P, GatherOffset ivec2 offset);
gvec4 textureGatherOffset(gsampler2DArray s, vec3 P, GatherOffset ivec2 offset);
@in es=310 gl=400 ARB_gpu_shader5
gvec4 textureGather(Sampler s, Point P, Component int comp);
gvec4 textureGather(gsampler2DRect s, vec2 P [, Component int comp]);
vec4 textureGather(samplerCubeShadow s, vec3 P, float refZ);
vec4 textureGather(samplerCubeArrayShadow s, vec4 P, float refZ);
gvec4 textureGatherOffset(gsampler2DRect s, vec2 P, GatherOffset ivec2 offset);
@for Sampler Shadow Point
    | gsampler2D sampler2DShadow vec2 | gsampler2DArray sampler2DArrayShadow vec3
    | gsampler2DRect sampler2DRectShadow vec2
vec4 textureGather(Shadow s, Point P, float refZ);
gvec4 textureGatherOffset(Sampler s, Point P, GatherOffset ivec2 offset, Component int comp);
vec4 textureGatherOffset(Shadow s, Point P, float refZ, GatherOffset ivec2 offset);
@in es=320 gl=400 EXT_gpu_shader5 OES_gpu_shader5 ARB_gpu_shader5
gvec4 textureGatherOffsets(Sampler s, Point P, GatherOffsets ivec2 offsets[4] [, Component int comp]);
vec4 textureGatherOffsets(Shadow s, Point P, float refZ, GatherOffsets ivec2 offsets[4]);
@in AMD_texture_texture4
vec4 texture4(sampler2D s, vec2 P) = textureGather;

@in OES_EGL_image_external_essl3
vec4 texture(samplerExternalOES s, vec2 P [, float bias]);
vec4 textureProj(samplerExternalOES s, vec3 P [, float bias]);
vec4 textureProj(samplerExternalOES s, vec4 P [, float bias]);
vec4 texelFetch(samplerExternalOES s, ivec2 P, int lod);
highp ivec2 textureSize(samplerExternalOES s, int lod);

// The spellings that name their sampler.
@in es=100..300 gl=110..420 OpenGl
vec4 texture2D(sampler2D s, vec2 P [, float bias]) = texture;
vec4 texture2DProj(sampler2D s, Projected P [, float bias]) = textureProj;
vec4 textureCube(samplerCube s, vec3 P [, float bias]) = texture;
@in es=100..300 OpenGl
vec4 texture2D(samplerExternalOES s, vec2 P) = texture;
vec4 texture2DProj(samplerExternalOES s, Projected P) = textureProj;
@in es=100..300 gl=110..130 Vertex OpenGl
vec4 texture2DLod(sampler2D s, vec2 P, float lod) = textureLod;
vec4 texture2DProjLod(sampler2D s, Projected P, float lod) = textureProjLod;
vec4 textureCubeLod(samplerCube s, vec3 P, float lod) = textureLod;
@in gl=130..420 ARB_shader_texture_lod OpenGl
vec4 texture2DLod(sampler2D s, vec2 P, float lod) = textureLod;
vec4 texture2DProjLod(sampler2D s, Projected P, float lod) = textureProjLod;
vec4 textureCubeLod(samplerCube s, vec3 P, float lod) = textureLod;
@in gl=110..420 OES_texture_3D OpenGl
vec4 texture3D(sampler3D s, vec3 P [, float bias]) = texture;
vec4 texture3DProj(sampler3D s, vec4 P [, float bias]) = textureProj;
@in gl=110..130 OES_texture_3D Vertex OpenGl
vec4 texture3DLod(sampler3D s, vec3 P, float lod) = textureLod;
vec4 texture3DProjLod(sampler3D s, vec4 P, float lod) = textureProjLod;
@in gl=130..420 ARB_shader_texture_lod OpenGl
vec4 texture3DLod(sampler3D s, vec3 P, float lod) = textureLod;
vec4 texture3DProjLod(sampler3D s, vec4 P, float lod) = textureProjLod;

@in EXT_shader_texture_lod Fragment
vec4 texture2DLodEXT(sampler2D s, vec2 P, float lod) = textureLod;
vec4 texture2DProjLodEXT(sampler2D s, Projected P, float lod) = textureProjLod;
vec4 textureCubeLodEXT(samplerCube s, vec3 P, float lod) = textureLod;
@in EXT_shader_texture_lod
vec4 texture2DGradEXT(sampler2D s, vec2 P, vec2 dPdx, vec2 dPdy) = textureGrad;
vec4 texture2DProjGradEXT(sampler2D s, Projected P, vec2 dPdx, vec2 dPdy) = textureProjGrad;
vec4 textureCubeGradEXT(samplerCube s, vec3 P, vec3 dPdx, vec3 dPdy) = textureGrad;
@in EXT_shadow_samplers
float shadow2DEXT(sampler2DShadow s, vec3 P) = texture;
float shadow2DProjEXT(sampler2DShadow s, vec4 P) = textureProj;

// The old desktop shadow lookups return a `vec4`, so they are functions of their own.
@effect Derivative
@in gl=110..420 OpenGl
vec4 texture1D(sampler1D s, float P [, float bias]) = texture;
vec4 texture1DProj(sampler1D s, Projected1D P [, float bias]) = textureProj;
vec4 texture2DRect(sampler2DRect s, vec2 P) = texture;
vec4 texture2DRectProj(sampler2DRect s, Projected P) = textureProj;
vec4 shadow2D(sampler2DShadow s, vec3 P [, float bias]);
vec4 shadow2DProj(sampler2DShadow s, vec4 P [, float bias]);
vec4 shadow1D(sampler1DShadow s, vec3 P [, float bias]) = shadow2D;
vec4 shadow1DProj(sampler1DShadow s, vec4 P [, float bias]) = shadow2DProj;
vec4 shadow2DRect(sampler2DRectShadow s, vec3 P) = shadow2D;
vec4 shadow2DRectProj(sampler2DRectShadow s, vec4 P) = shadow2DProj;
@effect Pure
@for Result lookup Sampler Point modern
    | vec4 shadow2DLod sampler2DShadow vec3 shadow2DLod | vec4 shadow2DProjLod sampler2DShadow vec4 shadow2DProjLod
    | vec4 shadow1DLod sampler1DShadow vec3 shadow2DLod | vec4 shadow1DProjLod sampler1DShadow vec4 shadow2DProjLod
    | vec4 texture1DLod sampler1D float textureLod | vec4 texture1DProjLod sampler1D Projected1D textureProjLod
@in gl=110..130 Vertex OpenGl
Result lookup(Sampler s, Point P, float lod) = modern;
@in gl=130..420 ARB_shader_texture_lod OpenGl
Result lookup(Sampler s, Point P, float lod) = modern;

@in ARB_shader_texture_lod
@for lookup Sampler Point Gradient modern
    | texture1DGradARB sampler1D float float textureGrad
    | texture1DProjGradARB sampler1D Projected1D float textureProjGrad
    | texture2DGradARB sampler2D vec2 vec2 textureGrad
    | texture2DProjGradARB sampler2D Projected vec2 textureProjGrad
    | texture3DGradARB sampler3D vec3 vec3 textureGrad
    | texture3DProjGradARB sampler3D vec4 vec3 textureProjGrad
    | textureCubeGradARB samplerCube vec3 vec3 textureGrad
    | texture2DRectGradARB sampler2DRect vec2 vec2 textureGrad
    | texture2DRectProjGradARB sampler2DRect Projected vec2 textureProjGrad
    | shadow2DGradARB sampler2DShadow vec3 vec2 shadow2DGradARB
    | shadow2DProjGradARB sampler2DShadow vec4 vec2 shadow2DProjGradARB
    | shadow1DGradARB sampler1DShadow vec3 float shadow2DGradARB
    | shadow1DProjGradARB sampler1DShadow vec4 float shadow2DProjGradARB
    | shadow2DRectGradARB sampler2DRectShadow vec3 vec2 shadow2DGradARB
    | shadow2DRectProjGradARB sampler2DRectShadow vec4 vec2 shadow2DProjGradARB
vec4 lookup(Sampler s, Point P, Gradient dPdx, Gradient dPdy) = modern;

@in EXT_texture_array
vec4 texture1DArray(sampler1DArray s, vec2 P [, float bias]) = texture;
vec4 texture2DArray(sampler2DArray s, vec3 P [, float bias]) = texture;
vec4 texture1DArrayLod(sampler1DArray s, vec2 P, float lod) = textureLod;
vec4 texture2DArrayLod(sampler2DArray s, vec3 P, float lod) = textureLod;
vec4 shadow1DArray(sampler1DArrayShadow s, vec3 P [, float bias]) = shadow2D;
vec4 shadow2DArray(sampler2DArrayShadow s, vec4 P) = shadow2D;
vec4 shadow1DArrayLod(sampler1DArrayShadow s, vec3 P, float lod) = shadow2DLod;

// Sparse lookups return a code of residency, and the texel through a parameter.
@effect Derivative
@in ARB_sparse_texture2
@for Sampler Texel Point Offset Gradient
    | gsampler2D gvec4 vec2 ivec2 vec2 | gsampler3D gvec4 vec3 ivec3 vec3
    | gsampler2DArray gvec4 vec3 ivec2 vec2 | sampler2DShadow float vec3 ivec2 vec2
int sparseTextureARB(Sampler s, Point P, out Texel texel [, float bias]);
int sparseTextureOffsetARB(Sampler s, Point P, TexelOffset Offset offset, out Texel texel [, float bias]);
@in ARB_sparse_texture_clamp
int sparseTextureClampARB(Sampler s, Point P, float lodClamp, out Texel texel [, float bias]);
int sparseTextureOffsetClampARB(Sampler s, Point P, TexelOffset Offset offset, float lodClamp, out Texel texel
    [, float bias]);
@effect Pure
int sparseTextureGradClampARB(Sampler s, Point P, Gradient dPdx, Gradient dPdy, float lodClamp, out Texel texel);
int sparseTextureGradOffsetClampARB(Sampler s, Point P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset,
    float lodClamp, out Texel texel);
@in ARB_sparse_texture2
int sparseTextureLodARB(Sampler s, Point P, float lod, out Texel texel);
int sparseTextureLodOffsetARB(Sampler s, Point P, float lod, TexelOffset Offset offset, out Texel texel);
int sparseTextureGradARB(Sampler s, Point P, Gradient dPdx, Gradient dPdy, out Texel texel);
int sparseTextureGradOffsetARB(Sampler s, Point P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset,
    out Texel texel);
bool sparseTexelsResidentARB(int code);

@for Sampler Texel Point | sampler2DArrayShadow float vec4 | gsampler2DRect gvec4 vec2 | sampler2DRectShadow float vec3
int sparseTextureARB(Sampler s, Point P, out Texel texel);
int sparseTextureOffsetARB(Sampler s, Point P, TexelOffset ivec2 offset, out Texel texel);
int sparseTextureGradARB(Sampler s, Point P, vec2 dPdx, vec2 dPdy, out Texel texel);
int sparseTextureGradOffsetARB(Sampler s, Point P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset, out Texel texel);
int sparseTextureARB(samplerCubeArrayShadow s, vec4 P, float compare, out float texel);
int sparseTextureLodARB(gsamplerCube s, vec3 P, float lod, out gvec4 texel);
int sparseTextureLodARB(gsamplerCubeArray s, vec4 P, float lod, out gvec4 texel);
@for Sampler Texel Point | gsamplerCube gvec4 vec3 | gsamplerCubeArray gvec4 vec4 | samplerCubeShadow float vec4
int sparseTextureARB(Sampler s, Point P, out Texel texel [, float bias]);
int sparseTextureGradARB(Sampler s, Point P, vec3 dPdx, vec3 dPdy, out Texel texel);
@in ARB_sparse_texture_clamp
int sparseTextureClampARB(Sampler s, Point P, float lodClamp, out Texel texel [, float bias]);
int sparseTextureGradClampARB(Sampler s, Point P, vec3 dPdx, vec3 dPdy, float lodClamp, out Texel texel);
Texel textureGradClampARB(Sampler s, Point P, vec3 dPdx, vec3 dPdy, float lodClamp);
@effect Derivative
Texel textureClampARB(Sampler s, Point P, float lodClamp [, float bias]);
@for Sampler Texel Point Offset Gradient
    | gsampler2D gvec4 vec2 ivec2 vec2 | gsampler3D gvec4 vec3 ivec3 vec3 | gsampler2DArray gvec4 vec3 ivec2 vec2
    | sampler2DShadow float vec3 ivec2 vec2 | gsampler1D gvec4 float int float | gsampler1DArray gvec4 vec2 int float
    | sampler1DShadow float vec3 int float | sampler1DArrayShadow float vec3 int float
Texel textureClampARB(Sampler s, Point P, float lodClamp [, float bias]);
Texel textureOffsetClampARB(Sampler s, Point P, TexelOffset Offset offset, float lodClamp [, float bias]);
@effect Pure
Texel textureGradClampARB(Sampler s, Point P, Gradient dPdx, Gradient dPdy, float lodClamp);
Texel textureGradOffsetClampARB(Sampler s, Point P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset,
    float lodClamp);
float textureClampARB(samplerCubeArrayShadow s, vec4 P, float compare, float lodClamp);
float textureClampARB(sampler2DArrayShadow s, vec4 P, float lodClamp);
float textureOffsetClampARB(sampler2DArrayShadow s, vec4 P, TexelOffset ivec2 offset, float lodClamp);
float textureGradClampARB(sampler2DArrayShadow s, vec4 P, vec2 dPdx, vec2 dPdy, float lodClamp);
float textureGradOffsetClampARB(sampler2DArrayShadow s, vec4 P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset,
    float lodClamp);
int sparseTextureClampARB(samplerCubeArrayShadow s, vec4 P, float compare, float lodClamp, out float texel);
int sparseTextureClampARB(sampler2DArrayShadow s, vec4 P, float lodClamp, out float texel);
int sparseTextureOffsetClampARB(sampler2DArrayShadow s, vec4 P, TexelOffset ivec2 offset, float lodClamp,
    out float texel);
int sparseTextureGradClampARB(sampler2DArrayShadow s, vec4 P, vec2 dPdx, vec2 dPdy, float lodClamp, out float texel);
int sparseTextureGradOffsetClampARB(sampler2DArrayShadow s, vec4 P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset,
    float lodClamp, out float texel);

@in ARB_sparse_texture2
@for Sampler Point Offset | gsampler2D ivec2 ivec2 | gsampler3D ivec3 ivec3 | gsampler2DArray ivec3 ivec2
int sparseTexelFetchARB(Sampler s, Point P, int lod, out gvec4 texel);
int sparseTexelFetchOffsetARB(Sampler s, Point P, int lod, TexelOffset Offset offset, out gvec4 texel);
int sparseTexelFetchARB(gsampler2DRect s, ivec2 P, out gvec4 texel);
int sparseTexelFetchOffsetARB(gsampler2DRect s, ivec2 P, TexelOffset ivec2 offset, out gvec4 texel);
int sparseTexelFetchARB(gsampler2DMS s, ivec2 P, int sample, out gvec4 texel);
int sparseTexelFetchARB(gsampler2DMSArray s, ivec3 P, int sample, out gvec4 texel);
@for Sampler Shadow Point | gsamplerCube samplerCubeShadow vec3 | gsamplerCubeArray samplerCubeArrayShadow vec4
int sparseTextureGatherARB(Sampler s, Point P, out gvec4 texel [, Component int comp]);
int sparseTextureGatherARB(Shadow s, Point P, float refZ, out vec4 texel);
@for Sampler Shadow Point
    | gsampler2D sampler2DShadow vec2 | gsampler2DArray sampler2DArrayShadow vec3
    | gsampler2DRect sampler2DRectShadow vec2
int sparseTextureGatherARB(Sampler s, Point P, out gvec4 texel [, Component int comp]);
int sparseTextureGatherARB(Shadow s, Point P, float refZ, out vec4 texel);
int sparseTextureGatherOffsetARB(Sampler s, Point P, GatherOffset ivec2 offset, out gvec4 texel [, Component int comp]);
int sparseTextureGatherOffsetARB(Shadow s, Point P, float refZ, GatherOffset ivec2 offset, out vec4 texel);
int sparseTextureGatherOffsetsARB(Sampler s, Point P, GatherOffsets ivec2 offsets[4], out gvec4 texel
    [, Component int comp]);
int sparseTextureGatherOffsetsARB(Shadow s, Point P, float refZ, GatherOffsets ivec2 offsets[4], out vec4 texel);

// A rectangle has one level, so the extension leaves these out. glslang has them.
@in ARB_sparse_texture_clamp
@for Sampler Texel Point | gsampler2DRect gvec4 vec2 | sampler2DRectShadow float vec3
Texel textureOffsetClampARB(Sampler s, Point P, TexelOffset ivec2 offset, float lodClamp);
Texel textureGradOffsetClampARB(Sampler s, Point P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset,
    float lodClamp);
int sparseTextureOffsetClampARB(Sampler s, Point P, TexelOffset ivec2 offset, float lodClamp,
    out Texel texel);
int sparseTextureGradOffsetClampARB(Sampler s, Point P, vec2 dPdx, vec2 dPdy,
    TexelOffset ivec2 offset, float lodClamp, out Texel texel);
