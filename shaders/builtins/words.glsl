// Keywords, types and reserved words. A type's first spelling is the one that is written out.

@in es=100 gl=110
keyword const uniform in out inout struct if else for while do break continue return discard true false;
type void float vec2 vec3 vec4 int ivec2 ivec3 ivec4 bool bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler2D samplerCube;
@in es=100..300 gl=110..420
keyword attribute varying;
@in es=100 gl=120
keyword invariant;
@in es=100 gl=130
keyword lowp mediump highp precision;
@in es=300 gl=120 EXT_gpu_shader4
keyword centroid;
@in es=300 gl=120
type mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4;
@in es=300 gl=130
keyword smooth switch case default;
type uint;
@in EXT_gpu_shader4
keyword unsigned;
@in es=300 gl=130 EXT_gpu_shader4
keyword flat;
type uvec2 uvec3 uvec4 samplerCubeShadow isampler2D isampler3D isamplerCube isampler2DArray
    usampler2D usampler3D usamplerCube usampler2DArray;
@in gl=130 NV_shader_noperspective_interpolation EXT_gpu_shader4
keyword noperspective;
@in es=300 gl=140 ARB_explicit_attrib_location ARB_explicit_uniform_location ARB_uniform_buffer_object
    ARB_fragment_coord_conventions ARB_separate_shader_objects ARB_shading_language_420pack ARB_conservative_depth
    ARB_shader_image_load_store ARB_shader_atomic_counters EXT_shader_framebuffer_fetch_non_coherent
    AMD_conservative_depth
keyword layout;
@in es=310 gl=430 ARB_shader_storage_buffer_object
keyword buffer;
@in es=310 gl=430 ARB_compute_shader
keyword shared;
@in es=310 gl=420 ARB_shader_image_load_store ARB_shader_storage_buffer_object
keyword coherent volatile restrict readonly writeonly;
@in es=320 gl=400 OES_shader_multisample_interpolation ARB_gpu_shader5
keyword sample;
@in es=320 gl=400 EXT_tessellation_shader OES_tessellation_shader ARB_tessellation_shader
keyword patch;
@in es=320 gl=400 EXT_gpu_shader5 OES_gpu_shader5 ARB_gpu_shader5
keyword precise;
@in gl=400 ARB_shader_subroutine OpenGl
keyword subroutine;
@in EXT_fragment_shader_barycentric
keyword pervertexEXT;
@in EXT_nonuniform_qualifier
keyword nonuniformEXT;
@in EXT_demote_to_helper_invocation
keyword demote;

// Samplers.
@in es=300 gl=110 OES_texture_3D
type sampler3D;
@in es=300 gl=110 EXT_shadow_samplers
type sampler2DShadow;
@in es=300 gl=130 EXT_texture_array EXT_gpu_shader4
type sampler2DArray sampler2DArrayShadow;
@in gl=110
type sampler1D sampler1DShadow;
@in gl=130 EXT_texture_array EXT_gpu_shader4
type sampler1DArray sampler1DArrayShadow;
@in gl=130 EXT_gpu_shader4
type isampler1D usampler1D isampler1DArray usampler1DArray;
@in gl=140 ARB_texture_rectangle EXT_gpu_shader4
type sampler2DRect sampler2DRectShadow;
@in gl=140 EXT_gpu_shader4
type isampler2DRect usampler2DRect;
@in es=320 gl=140 EXT_texture_buffer OES_texture_buffer EXT_gpu_shader4
type gsamplerBuffer;
@in es=310 gl=150 ARB_texture_multisample ANGLE_texture_multisample
type gsampler2DMS;
@in es=320 gl=150 OES_texture_storage_multisample_2d_array ARB_texture_multisample
type gsampler2DMSArray;
@in es=320 gl=400 EXT_texture_cube_map_array OES_texture_cube_map_array ARB_texture_cube_map_array
type gsamplerCubeArray samplerCubeArrayShadow;
@in OES_EGL_image_external OES_EGL_image_external_essl3 NV_EGL_stream_consumer_external
type samplerExternalOES;

// Images and counters.
@in es=310 gl=420 ARB_shader_image_load_store
type gimage2D gimage3D gimageCube gimage2DArray;
@in es=320 gl=420 EXT_texture_buffer OES_texture_buffer ARB_shader_image_load_store
type gimageBuffer;
@in es=320 gl=420 EXT_texture_cube_map_array OES_texture_cube_map_array ARB_shader_image_load_store
type gimageCubeArray;
@in gl=420 ARB_shader_image_load_store
type gimage1D gimage1DArray gimage2DRect gimage2DMS gimage2DMSArray;
@in es=310 gl=420 ARB_shader_atomic_counters OpenGl
type atomic_uint;

// GL_KHR_vulkan_glsl.
@in es=310 gl=140 Vulkan
type sampler samplerShadow gtexture2D gtexture3D gtextureCube gtexture2DArray gtexture2DMS gtexture2DMSArray
    gtextureBuffer gtextureCubeArray gsubpassInput gsubpassInputMS;
@in gl=140 Vulkan
type gtexture1D gtexture1DArray gtexture2DRect;

// Wide and narrow numbers.
@in gl=400 ARB_gpu_shader_fp64 ARB_vertex_attrib_64bit EXT_shader_explicit_arithmetic_types_float64
type double dvec2 dvec3 dvec4 dmat2 dmat3 dmat4 dmat2x2 dmat2x3 dmat2x4 dmat3x2 dmat3x3 dmat3x4 dmat4x2 dmat4x3 dmat4x4;
@in ARB_gpu_shader_int64 EXT_shader_explicit_arithmetic_types_int64
type int64_t i64vec2 i64vec3 i64vec4 uint64_t u64vec2 u64vec3 u64vec4;
@in EXT_shader_explicit_arithmetic_types_int32
type int32_t i32vec2 i32vec3 i32vec4 uint32_t u32vec2 u32vec3 u32vec4;
@in EXT_shader_explicit_arithmetic_types_int16 EXT_shader_16bit_storage
type int16_t i16vec2 i16vec3 i16vec4 uint16_t u16vec2 u16vec3 u16vec4;
@in EXT_shader_explicit_arithmetic_types_int8 EXT_shader_8bit_storage
type int8_t i8vec2 i8vec3 i8vec4 uint8_t u8vec2 u8vec3 u8vec4;
@in EXT_shader_explicit_arithmetic_types_float16 EXT_shader_16bit_storage
type float16_t f16vec2 f16vec3 f16vec4;
@in EXT_shader_explicit_arithmetic_types_float16
type f16mat2 f16mat3 f16mat4 f16mat2x2 f16mat2x3 f16mat2x4 f16mat3x2 f16mat3x3 f16mat3x4 f16mat4x2 f16mat4x3 f16mat4x4;
@in EXT_shader_explicit_arithmetic_types_float32
type float32_t f32vec2 f32vec3 f32vec4 f32mat2 f32mat3 f32mat4
    f32mat2x2 f32mat2x3 f32mat2x4 f32mat3x2 f32mat3x3 f32mat3x4 f32mat4x2 f32mat4x3 f32mat4x4;
@in EXT_shader_explicit_arithmetic_types_float64
type float64_t f64vec2 f64vec3 f64vec4 f64mat2 f64mat3 f64mat4
    f64mat2x2 f64mat2x3 f64mat2x4 f64mat3x2 f64mat3x3 f64mat3x4 f64mat4x2 f64mat4x3 f64mat4x4;

// Reserved words. Where one is also a keyword or a type, that comes first.
@in es=100 gl=110
reserved asm class union enum typedef template this goto switch default inline noinline volatile public static
    extern external interface long short double half fixed unsigned input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4
    fvec2 fvec3 fvec4 sampler1D sampler3D sampler1DShadow sampler2DShadow sampler2DRect sampler3DRect
    sampler2DRectShadow sizeof cast namespace using;
@in es=100..300 gl=110..140
reserved packed;
@in gl=120
reserved lowp mediump highp precision;
@in es=100
reserved flat;
@in es=100 gl=130
reserved superp;
@in es=300 gl=420
reserved attribute varying resource;
@in es=300 gl=130
reserved common partition active filter gimage1D gimage2D gimage3D gimageCube gimage1DArray gimage2DArray
    gimageBuffer gsamplerBuffer;
@in es=300
reserved coherent restrict readonly writeonly atomic_uint noperspective patch sample sampler1DArray
    sampler1DArrayShadow isampler1D isampler1DArray usampler1D usampler1DArray isampler2DRect usampler2DRect
    gsampler2DMS gsampler2DMSArray;
@in es=300 gl=400
reserved subroutine;
@in es=310
reserved precise gsamplerCubeArray samplerCubeArrayShadow gimageCubeArray gimage2DRect gimage2DMS gimage2DMSArray;
@in gl=130..420
reserved image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow;
