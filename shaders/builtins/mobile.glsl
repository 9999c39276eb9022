// Extensions of OpenGL ES that bring types of their own.

@in ANGLE_shader_pixel_local_storage Fragment
type gpixelLocalANGLE;
@effect ReadsMemory
gvec4 pixelLocalLoadANGLE(gpixelLocalANGLE plane);
@effect SideEffect
void pixelLocalStoreANGLE(gpixelLocalANGLE plane, gvec4 value);

@in EXT_YUV_target
type __samplerExternal2DY2YEXT;
vec4 texture(__samplerExternal2DY2YEXT s, vec2 P [, float bias]);
vec4 textureProj(__samplerExternal2DY2YEXT s, vec3 P [, float bias]);
vec4 textureProj(__samplerExternal2DY2YEXT s, vec4 P [, float bias]);
vec4 texelFetch(__samplerExternal2DY2YEXT s, ivec2 P, int lod);
highp ivec2 textureSize(__samplerExternal2DY2YEXT s, int lod);
// As a struct, it can be copied and passed, and converts to nothing. No shader can select its member.
struct yuvCscStandardEXT { int number; };
const yuvCscStandardEXT itu_601 = 0;
const yuvCscStandardEXT itu_601_full_range = 1;
const yuvCscStandardEXT itu_709 = 2;
@effect Pure
vec3 rgb_2_yuv(vec3 color, YuvStandard structure standard);
vec3 yuv_2_rgb(vec3 color, YuvStandard structure standard);
