// Small extensions of Vulkan's GLSL.

@in EXT_long_vector
keyword vector;
// The specification has these only for 32 bits. glslang has them for long vectors of any width.
@effect Pure
@for Signed Unsigned | i64vecN u64vecN | i16vecN u16vecN | i8vecN u8vecN
Unsigned uaddCarry(Unsigned x, Unsigned y, out Unsigned carry);
Unsigned usubBorrow(Unsigned x, Unsigned y, out Unsigned borrow);
void umulExtended(Unsigned x, Unsigned y, out Unsigned msb, out Unsigned lsb);
void imulExtended(Signed x, Signed y, out Signed msb, out Signed lsb);
f16vecN frexp(f16vecN x, out i16vecN exp);
@for Bits Count | i16vecN i16vecN | u16vecN i16vecN | i8vecN i8vecN | u8vecN i8vecN
Bits bitfieldExtract(Bits value, int offset, int bits);
Bits bitfieldInsert(Bits base, Bits insert, int offset, int bits);
Bits bitfieldReverse(Bits value);
Count bitCount(Bits value);

@in EXT_terminate_invocation
keyword terminateInvocation;
@in EXT_spirv_intrinsics
keyword spirv_instruction spirv_execution_mode spirv_execution_mode_id spirv_decorate
    spirv_decorate_id spirv_decorate_string spirv_storage_class spirv_type spirv_id
    spirv_by_reference spirv_literal;

@in EXT_fragment_invocation_density Fragment
@capability FragmentDensityEXT
in ivec2 gl_FragSizeEXT : FragSizeEXT;
in int gl_FragInvocationCountEXT : FragInvocationCountEXT;

@in EXT_shader_tile_image
keyword tileImageEXT;
type gattachmentEXT;
@effect ReadsMemory
@in EXT_shader_tile_image Fragment
gvec4 colorAttachmentReadEXT(gattachmentEXT attachment [, int sample]) : ColorAttachmentReadEXT;
@capability TileImageDepthReadAccessEXT
highp float depthAttachmentReadEXT([, int sample]) : DepthAttachmentReadEXT;
@capability TileImageStencilReadAccessEXT
lowp uint stencilAttachmentReadEXT([, int sample]) : StencilAttachmentReadEXT;

@in EXT_expect_assume
@capability ExpectAssumeKHR
@effect Pure
leading1 genBits expectEXT(genBits value, genBits expected) : ExpectKHR;
@effect SideEffect
void assumeEXT(bool condition) : AssumeTrueKHR;

@in EXT_abort
void abortEXT();
void abortEXT(string format, ...);

// No shader spells it so. It is the method `.length64()` of an array that the host sizes.
@in
@effect ReadsMemory
int64_t length64(in Memory array elements);
