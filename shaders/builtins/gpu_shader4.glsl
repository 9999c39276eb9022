// The functions of GL_EXT_gpu_shader4, which became GLSL 1.30. Here the name of a lookup still says its sampler.

@in EXT_gpu_shader4 OpenGl
genFType truncate(genFType x) = trunc;

@for Sampler Point Offset Gradient plain shifted lod shiftedLod grad shiftedGrad
    | gsampler1D float int float texture1D texture1DOffset
        texture1DLod texture1DLodOffset texture1DGrad texture1DGradOffset
    | gsampler2D vec2 ivec2 vec2 texture2D texture2DOffset
        texture2DLod texture2DLodOffset texture2DGrad texture2DGradOffset
    | gsampler3D vec3 ivec3 vec3 texture3D texture3DOffset
        texture3DLod texture3DLodOffset texture3DGrad texture3DGradOffset
    | gsampler1DArray vec2 int float texture1DArray texture1DArrayOffset
        texture1DArrayLod texture1DArrayLodOffset texture1DArrayGrad texture1DArrayGradOffset
    | gsampler2DArray vec3 ivec2 vec2 texture2DArray texture2DArrayOffset
        texture2DArrayLod texture2DArrayLodOffset texture2DArrayGrad texture2DArrayGradOffset
gvec4 plain(Sampler s, Point P [, float bias]) = texture;
gvec4 shifted(Sampler s, Point P, TexelOffset Offset offset [, float bias]) = textureOffset;
gvec4 lod(Sampler s, Point P, float level) = textureLod;
gvec4 shiftedLod(Sampler s, Point P, float level, TexelOffset Offset offset) = textureLodOffset;
gvec4 grad(Sampler s, Point P, Gradient dPdx, Gradient dPdy) = textureGrad;
gvec4 shiftedGrad(Sampler s, Point P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset) = textureGradOffset;

gvec4 textureCube(gsamplerCube s, vec3 P [, float bias]) = texture;
gvec4 textureCubeLod(gsamplerCube s, vec3 P, float level) = textureLod;
gvec4 textureCubeGrad(gsamplerCube s, vec3 P, vec3 dPdx, vec3 dPdy) = textureGrad;

@for Sampler Point Offset Gradient plain shifted lod shiftedLod grad shiftedGrad
    | gsampler1D Projected1D int float texture1DProj texture1DProjOffset
        texture1DProjLod texture1DProjLodOffset texture1DProjGrad texture1DProjGradOffset
    | gsampler2D Projected ivec2 vec2 texture2DProj texture2DProjOffset
        texture2DProjLod texture2DProjLodOffset texture2DProjGrad texture2DProjGradOffset
    | gsampler3D vec4 ivec3 vec3 texture3DProj texture3DProjOffset
        texture3DProjLod texture3DProjLodOffset texture3DProjGrad texture3DProjGradOffset
gvec4 plain(Sampler s, Point P [, float bias]) = textureProj;
gvec4 shifted(Sampler s, Point P, TexelOffset Offset offset [, float bias]) = textureProjOffset;
gvec4 lod(Sampler s, Point P, float level) = textureProjLod;
gvec4 shiftedLod(Sampler s, Point P, float level, TexelOffset Offset offset) = textureProjLodOffset;
gvec4 grad(Sampler s, Point P, Gradient dPdx, Gradient dPdy) = textureProjGrad;
gvec4 shiftedGrad(Sampler s, Point P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset)
    = textureProjGradOffset;

gvec4 texture2DRect(gsampler2DRect s, vec2 P) = texture;
gvec4 texture2DRectOffset(gsampler2DRect s, vec2 P, TexelOffset ivec2 offset) = textureOffset;
gvec4 texture2DRectGrad(gsampler2DRect s, vec2 P, vec2 dPdx, vec2 dPdy) = textureGrad;
gvec4 texture2DRectGradOffset(gsampler2DRect s, vec2 P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset)
    = textureGradOffset;
gvec4 texture2DRectProj(gsampler2DRect s, Projected P) = textureProj;
gvec4 texture2DRectProjOffset(gsampler2DRect s, Projected P, TexelOffset ivec2 offset) = textureProjOffset;
gvec4 texture2DRectProjGrad(gsampler2DRect s, Projected P, vec2 dPdx, vec2 dPdy) = textureProjGrad;
gvec4 texture2DRectProjGradOffset(gsampler2DRect s, Projected P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset)
    = textureProjGradOffset;

// Fetches and sizes.
@for Sampler Point Offset fetch shiftedFetch size
    | gsampler1D int int texelFetch1D texelFetch1DOffset textureSize1D
    | gsampler2D ivec2 ivec2 texelFetch2D texelFetch2DOffset textureSize2D
    | gsampler3D ivec3 ivec3 texelFetch3D texelFetch3DOffset textureSize3D
    | gsampler1DArray ivec2 int texelFetch1DArray texelFetch1DArrayOffset textureSize1DArray
    | gsampler2DArray ivec3 ivec2 texelFetch2DArray texelFetch2DArrayOffset textureSize2DArray
gvec4 fetch(Sampler s, Point P, int level) = texelFetch;
gvec4 shiftedFetch(Sampler s, Point P, int level, TexelOffset Offset offset) = texelFetchOffset;
highp Point size(Sampler s, int level) = textureSize;
gvec4 texelFetch2DRect(gsampler2DRect s, ivec2 P) = texelFetch;
gvec4 texelFetch2DRectOffset(gsampler2DRect s, ivec2 P, TexelOffset ivec2 offset) = texelFetchOffset;
gvec4 texelFetchBuffer(gsamplerBuffer s, int P) = texelFetch;
highp ivec2 textureSizeCube(gsamplerCube s, int level) = textureSize;
highp ivec2 textureSize2DRect(gsampler2DRect s) = textureSize;
highp int textureSizeBuffer(gsamplerBuffer s) = textureSize;

// Shadow lookups return a `vec4`, as `shadow2D` does.
@for Sampler Offset Gradient shifted shiftedLod grad shiftedGrad
    | sampler2DShadow ivec2 vec2 shadow2DOffset shadow2DLodOffset shadow2DGrad shadow2DGradOffset
    | sampler1DShadow int float shadow1DOffset shadow1DLodOffset shadow1DGrad shadow1DGradOffset
    | sampler1DArrayShadow int float shadow1DArrayOffset shadow1DArrayLodOffset
        shadow1DArrayGrad shadow1DArrayGradOffset
@effect Derivative
vec4 shifted(Sampler s, vec3 P, TexelOffset Offset offset [, float bias]) = shadow2DOffset;
@effect Pure
vec4 shiftedLod(Sampler s, vec3 P, float level, TexelOffset Offset offset) = shadow2DLodOffset;
vec4 grad(Sampler s, vec3 P, Gradient dPdx, Gradient dPdy) = shadow2DGradARB;
vec4 shiftedGrad(Sampler s, vec3 P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset) = shadow2DGradOffset;
vec4 shadow1DLod(sampler1DShadow s, vec3 P, float level) = shadow2DLod;
vec4 shadow2DLod(sampler2DShadow s, vec3 P, float level);
vec4 shadow1DArray(sampler1DArrayShadow s, vec3 P [, float bias]) = shadow2D;
vec4 shadow1DArrayLod(sampler1DArrayShadow s, vec3 P, float level) = shadow2DLod;
vec4 shadow2DArray(sampler2DArrayShadow s, vec4 P) = shadow2D;
vec4 shadowCube(samplerCubeShadow s, vec4 P) = shadow2D;
vec4 shadowCubeGrad(samplerCubeShadow s, vec4 P, vec3 dPdx, vec3 dPdy) = shadow2DGradARB;

@for Sampler Point shifted grad shiftedGrad
    | sampler2DArrayShadow vec4 shadow2DArrayOffset shadow2DArrayGrad shadow2DArrayGradOffset
    | sampler2DRectShadow vec3 shadow2DRectOffset shadow2DRectGrad shadow2DRectGradOffset
vec4 shifted(Sampler s, Point P, TexelOffset ivec2 offset) = shadow2DOffset;
vec4 grad(Sampler s, Point P, vec2 dPdx, vec2 dPdy) = shadow2DGradARB;
vec4 shiftedGrad(Sampler s, Point P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset) = shadow2DGradOffset;

@for Sampler Offset Gradient shifted lod shiftedLod grad shiftedGrad
    | sampler2DShadow ivec2 vec2 shadow2DProjOffset
        shadow2DProjLod shadow2DProjLodOffset shadow2DProjGrad shadow2DProjGradOffset
    | sampler1DShadow int float shadow1DProjOffset
        shadow1DProjLod shadow1DProjLodOffset shadow1DProjGrad shadow1DProjGradOffset
@effect Derivative
vec4 shifted(Sampler s, vec4 P, TexelOffset Offset offset [, float bias]) = shadow2DProjOffset;
@effect Pure
vec4 lod(Sampler s, vec4 P, float level) = shadow2DProjLod;
vec4 shiftedLod(Sampler s, vec4 P, float level, TexelOffset Offset offset) = shadow2DProjLodOffset;
vec4 grad(Sampler s, vec4 P, Gradient dPdx, Gradient dPdy) = shadow2DProjGradARB;
vec4 shiftedGrad(Sampler s, vec4 P, Gradient dPdx, Gradient dPdy, TexelOffset Offset offset)
    = shadow2DProjGradOffset;
vec4 shadow2DRectProjOffset(sampler2DRectShadow s, vec4 P, TexelOffset ivec2 offset) = shadow2DProjOffset;
vec4 shadow2DRectProjGrad(sampler2DRectShadow s, vec4 P, vec2 dPdx, vec2 dPdy) = shadow2DProjGradARB;
vec4 shadow2DRectProjGradOffset(sampler2DRectShadow s, vec4 P, vec2 dPdx, vec2 dPdy, TexelOffset ivec2 offset)
    = shadow2DProjGradOffset;
