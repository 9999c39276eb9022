// The floating-point types of 16 bits and fewer that are stored and converted, and have no
// operators.

@effect Pure

@in EXT_bfloat16
type bfloat16_t bf16vec2 bf16vec3 bf16vec4;
@for Float Int Uint
    | bfloat16_t int16_t uint16_t | bf16vec2 i16vec2 u16vec2
    | bf16vec3 i16vec3 u16vec3 | bf16vec4 i16vec4 u16vec4
Int bfloat16BitsToIntEXT(Float value) : Bitcast;
Uint bfloat16BitsToUintEXT(Float value) : Bitcast;
Float intBitsToBFloat16EXT(Int value) : Bitcast;
Float uintBitsToBFloat16EXT(Uint value) : Bitcast;
@capability BFloat16DotProductKHR
@for Vector | bf16vec2 | bf16vec3 | bf16vec4
bfloat16_t dot(Vector x, Vector y) : Dot;

@in EXT_float_e5m2
type floate5m2_t fe5m2vec2 fe5m2vec3 fe5m2vec4;
@for Float Int Uint
    | floate5m2_t int8_t uint8_t | fe5m2vec2 i8vec2 u8vec2
    | fe5m2vec3 i8vec3 u8vec3 | fe5m2vec4 i8vec4 u8vec4
Int floate5m2BitsToIntEXT(Float value) : Bitcast;
Uint floate5m2BitsToUintEXT(Float value) : Bitcast;
Float intBitsToFloate5m2EXT(Int value) : Bitcast;
Float uintBitsToFloate5m2EXT(Uint value) : Bitcast;
@for Float Brain Half Single Double
    | floate5m2_t bfloat16_t float16_t float double | fe5m2vec2 bf16vec2 f16vec2 vec2 dvec2
    | fe5m2vec3 bf16vec3 f16vec3 vec3 dvec3 | fe5m2vec4 bf16vec4 f16vec4 vec4 dvec4
@for Source | Brain | Half | Single | Double
void saturatedConvertEXT(out Float result, Source value);

@in EXT_float_e4m3
type floate4m3_t fe4m3vec2 fe4m3vec3 fe4m3vec4;
@for Float Int Uint
    | floate4m3_t int8_t uint8_t | fe4m3vec2 i8vec2 u8vec2
    | fe4m3vec3 i8vec3 u8vec3 | fe4m3vec4 i8vec4 u8vec4
Int floate4m3BitsToIntEXT(Float value) : Bitcast;
Uint floate4m3BitsToUintEXT(Float value) : Bitcast;
Float intBitsToFloate4m3EXT(Int value) : Bitcast;
Float uintBitsToFloate4m3EXT(Uint value) : Bitcast;
@for Float Brain Half Single Double
    | floate4m3_t bfloat16_t float16_t float double | fe4m3vec2 bf16vec2 f16vec2 vec2 dvec2
    | fe4m3vec3 bf16vec3 f16vec3 vec3 dvec3 | fe4m3vec4 bf16vec4 f16vec4 vec4 dvec4
@for Source | Brain | Half | Single | Double
void saturatedConvertEXT(out Float result, Source value);
@in EXT_float_e5m2 EXT_float_e4m3
void saturatedConvertEXT(out coopmat result, coopmat value);

@in EXT_float_ue8m0
type floatue8m0_t fue8m0vec2 fue8m0vec3 fue8m0vec4;
@for Float Int Uint
    | floatue8m0_t int8_t uint8_t | fue8m0vec2 i8vec2 u8vec2
    | fue8m0vec3 i8vec3 u8vec3 | fue8m0vec4 i8vec4 u8vec4
Int floatue8m0BitsToIntEXT(Float value) : Bitcast;
Uint floatue8m0BitsToUintEXT(Float value) : Bitcast;
Float intBitsToFloatue8m0EXT(Int value) : Bitcast;
Float uintBitsToFloatue8m0EXT(Uint value) : Bitcast;

@in EXT_float_mxint8
type floatmxint8_t fmxint8vec2 fmxint8vec3 fmxint8vec4;
@for Float Int Uint
    | floatmxint8_t int8_t uint8_t | fmxint8vec2 i8vec2 u8vec2
    | fmxint8vec3 i8vec3 u8vec3 | fmxint8vec4 i8vec4 u8vec4
Int floatmxint8BitsToIntEXT(Float value) : Bitcast;
Uint floatmxint8BitsToUintEXT(Float value) : Bitcast;
Float intBitsToFloatmxint8EXT(Int value) : Bitcast;
Float uintBitsToFloatmxint8EXT(Uint value) : Bitcast;

@in EXT_float_e2m1
type floate2m1_t fe2m1vec2 fe2m1vec3 fe2m1vec4;
fe2m1vec2 unpackFloat2xfe2m1EXT(uint8_t value) : Bitcast;
uint8_t packFloat2xfe2m1EXT(fe2m1vec2 value) : Bitcast;
fe2m1vec4 unpackFloat4xfe2m1EXT(uint16_t value) : Bitcast;
uint16_t packFloat4xfe2m1EXT(fe2m1vec4 value) : Bitcast;
fe2m1vec8 unpackFloat8xfe2m1EXT(uint value) : Bitcast;
uint packFloat8xfe2m1EXT(fe2m1vec8 value) : Bitcast;
fe2m1vec16 unpackFloat16xfe2m1EXT(uvec2 value) : Bitcast;
uvec2 packFloat16xfe2m1EXT(fe2m1vec16 value) : Bitcast;
@capability 4232 // BitcastExtractEXT
@for Float Byte | floate2m1_t uint8_t | fe2m1vec2 u8vec2 | fe2m1vec3 u8vec3 | fe2m1vec4 u8vec4
Float bitcastExtractfe2m1EXT(Byte value, uint offset) : 4195; // OpBitcastExtractEXT

@in EXT_float_e3m2
type floate3m2_t fe3m2vec2 fe3m2vec3 fe3m2vec4;
fe3m2vec4 unpackFloat4xfe3m2EXT(u8vec3 value) : Bitcast;
u8vec3 packFloat4xfe3m2EXT(fe3m2vec4 value) : Bitcast;
fe3m2vec8 unpackFloat8xfe3m2EXT(u16vec3 value) : Bitcast;
u16vec3 packFloat8xfe3m2EXT(fe3m2vec8 value) : Bitcast;
fe3m2vec16 unpackFloat16xfe3m2EXT(uvec3 value) : Bitcast;
uvec3 packFloat16xfe3m2EXT(fe3m2vec16 value) : Bitcast;
@capability 4232 // BitcastExtractEXT
@for Float Byte | floate3m2_t uint8_t | fe3m2vec2 u8vec2 | fe3m2vec3 u8vec3 | fe3m2vec4 u8vec4
Float bitcastExtractfe3m2EXT(Byte value, uint offset) : 4195; // OpBitcastExtractEXT

@in EXT_float_e2m3
type floate2m3_t fe2m3vec2 fe2m3vec3 fe2m3vec4;
fe2m3vec4 unpackFloat4xfe2m3EXT(u8vec3 value) : Bitcast;
u8vec3 packFloat4xfe2m3EXT(fe2m3vec4 value) : Bitcast;
fe2m3vec8 unpackFloat8xfe2m3EXT(u16vec3 value) : Bitcast;
u16vec3 packFloat8xfe2m3EXT(fe2m3vec8 value) : Bitcast;
fe2m3vec16 unpackFloat16xfe2m3EXT(uvec3 value) : Bitcast;
uvec3 packFloat16xfe2m3EXT(fe2m3vec16 value) : Bitcast;
@capability 4232 // BitcastExtractEXT
@for Float Byte | floate2m3_t uint8_t | fe2m3vec2 u8vec2 | fe2m3vec3 u8vec3 | fe2m3vec4 u8vec4
Float bitcastExtractfe2m3EXT(Byte value, uint offset) : 4195; // OpBitcastExtractEXT
