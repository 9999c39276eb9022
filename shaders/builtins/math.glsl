// Functions of numbers alone: GLSL 4.60, 8.1 to 8.8.

@effect Pure constant
@in es=100 gl=110
genSingle radians(genSingle degrees);
genSingle degrees(genSingle radians);
genSingle sin(genSingle angle);
genSingle cos(genSingle angle);
genSingle tan(genSingle angle);
genSingle asin(genSingle x);
genSingle acos(genSingle x);
genSingle atan(genSingle y [, genSingle x]);
genSingle pow(genSingle x, genSingle y);
genSingle exp(genSingle x);
genSingle log(genSingle x);
genSingle exp2(genSingle x);
genSingle log2(genSingle x);
genReal sqrt(genReal x);
genReal inversesqrt(genReal x);
genReal abs(genReal x);
genReal sign(genReal x);
genReal floor(genReal x);
genReal ceil(genReal x);
genReal fract(genReal x);
genReal mod(genReal x, genReal y);
realVec mod(realVec x, real y);
genReal min(genReal x, genReal y);
realVec min(realVec x, real y);
genReal max(genReal x, genReal y);
realVec max(realVec x, real y);
genReal clamp(genReal x, genReal minVal, genReal maxVal);
realVec clamp(realVec x, real minVal, real maxVal);
genReal mix(genReal x, genReal y, genReal a);
realVec mix(realVec x, realVec y, real a);
genReal step(genReal edge, genReal x);
realVec step(real edge, realVec x);
genReal smoothstep(genReal edge0, genReal edge1, genReal x);
realVec smoothstep(real edge0, real edge1, realVec x);
real length(genReal x);
real distance(genReal p0, genReal p1);
real dot(genReal x, genReal y);
realVec3 cross(realVec3 x, realVec3 y);
genReal normalize(genReal x);
genReal faceforward(genReal N, genReal I, genReal Nref);
genReal reflect(genReal I, genReal N);
genReal refract(genReal I, genReal N, real eta);
realMat matrixCompMult(realMat x, realMat y);
@for ordering | lessThan | lessThanEqual | greaterThan | greaterThanEqual
@for equality | equal | notEqual
@for comparison | ordering | equality
bvec comparison(realVec x, realVec y);
bvec comparison(ivec x, ivec y);
bvec equality(bvec x, bvec y);
bool any(bvec x);
bool all(bvec x);
bvec not(bvec x);

@in es=300 gl=120
realMatCxR matrixCompMult(realMatCxR x, realMatCxR y);
realMat outerProduct(realColumn c, realColumn r);
realMatCxR outerProduct(realVecR c, realVecC r);
realMat transpose(realMat m);
realMatRxC transpose(realMatCxR m);
@in es=300 gl=140
realMat inverse(realMat m);
@in es=300 gl=150
real determinant(realMat m);

@in es=300 gl=130
genSingle sinh(genSingle x);
genSingle cosh(genSingle x);
genSingle tanh(genSingle x);
genSingle asinh(genSingle x);
genSingle acosh(genSingle x);
genSingle atanh(genSingle x);
genReal trunc(genReal x);
genReal roundEven(genReal x);
genReal mix(genReal x, genReal y, genBType a);
genBType isnan(genReal x);
genBType isinf(genReal x);
@in es=300 gl=130 EXT_gpu_shader4
genSigned abs(genSigned x);
genSigned sign(genSigned x);
genReal round(genReal x);
genInteger min(genInteger x, genInteger y);
integerVec min(integerVec x, integer y);
genInteger max(genInteger x, genInteger y);
integerVec max(integerVec x, integer y);
genInteger clamp(genInteger x, genInteger minVal, genInteger maxVal);
integerVec clamp(integerVec x, integer minVal, integer maxVal);
@for laterVec | uvec | i64vec | u64vec | i16vec | u16vec | i8vec | u8vec
bvec comparison(laterVec x, laterVec y);

@in es=310 gl=450 EXT_shader_integer_mix ARB_ES3_1_compatibility
genBits mix(genBits x, genBits y, genBType a);
@in es=320 gl=400 EXT_gpu_shader5 OES_gpu_shader5 ARB_gpu_shader5
genReal fma(genReal a, genReal b, genReal c);

@in es=300 gl=330 ARB_shader_bit_encoding ARB_gpu_shader5
highp genIType floatBitsToInt(genFType value) : Bitcast;
highp genUType floatBitsToUint(genFType value) : Bitcast;
highp genFType intBitsToFloat(genIType value) : Bitcast;
highp genFType uintBitsToFloat(genUType value) : Bitcast;

@in es=300 gl=400 ARB_shading_language_packing ARB_gpu_shader5
highp uint packUnorm2x16(vec2 v);
highp vec2 unpackUnorm2x16(uint p);
@in es=300 gl=420 ARB_shading_language_packing
highp uint packSnorm2x16(vec2 v);
highp vec2 unpackSnorm2x16(uint p);
highp uint packHalf2x16(vec2 v);
mediump vec2 unpackHalf2x16(uint v);
@in es=310 gl=400 ARB_shading_language_packing ARB_gpu_shader5
highp uint packUnorm4x8(vec4 v);
highp uint packSnorm4x8(vec4 v);
mediump vec4 unpackUnorm4x8(uint p);
mediump vec4 unpackSnorm4x8(uint p);
@in gl=400
double packDouble2x32(uvec2 v);
uvec2 unpackDouble2x32(double v);

@in es=310 gl=400 ARB_gpu_shader5 MESA_shader_integer_functions
highp genReal ldexp(genReal x, genIType exp);
leading1 gen32 bitfieldExtract(gen32 value, int offset, int bits);
leading2 gen32 bitfieldInsert(gen32 base, gen32 insert, int offset, int bits);
highp gen32 bitfieldReverse(gen32 value);
lowp genIType bitCount(gen32 value);
lowp genIType findLSB(gen32 value);
lowp genIType findMSB(gen32 value);

@in ARB_gpu_shader_int64 EXT_shader_explicit_arithmetic_types_int64
genI64Type doubleBitsToInt64(genDType value) : Bitcast;
genU64Type doubleBitsToUint64(genDType value) : Bitcast;
genDType int64BitsToDouble(genI64Type value) : Bitcast;
genDType uint64BitsToDouble(genU64Type value) : Bitcast;
int64_t packInt2x32(ivec2 v) : Bitcast;
uint64_t packUint2x32(uvec2 v) : Bitcast;
highp ivec2 unpackInt2x32(int64_t v) : Bitcast;
highp uvec2 unpackUint2x32(uint64_t v) : Bitcast;
@in EXT_shader_explicit_arithmetic_types_int64
@for gen64 | genI64Type | genU64Type
genI64Type bitCount(gen64 value);
genI64Type findLSB(gen64 value);
genI64Type findMSB(gen64 value);

@in EXT_shader_explicit_arithmetic_types_float16
highp uint packFloat2x16(f16vec2 v) : Bitcast;
f16vec2 unpackFloat2x16(uint v) : Bitcast;
genI16Type float16BitsToInt16(genF16Type value) : Bitcast;
genU16Type float16BitsToUint16(genF16Type value) : Bitcast;
genF16Type int16BitsToFloat16(genI16Type value) : Bitcast;
genF16Type uint16BitsToFloat16(genU16Type value) : Bitcast;
genI16Type halfBitsToInt16(genF16Type value) = float16BitsToInt16 : Bitcast;
genU16Type halfBitsToUint16(genF16Type value) = float16BitsToUint16 : Bitcast;
genF16Type int16BitsToHalf(genI16Type value) = int16BitsToFloat16 : Bitcast;
genF16Type uint16BitsToHalf(genU16Type value) = uint16BitsToFloat16 : Bitcast;

@in EXT_shader_explicit_arithmetic_types_int16
highp int packInt2x16(i16vec2 v) : Bitcast;
highp uint packUint2x16(u16vec2 v) : Bitcast;
int64_t packInt4x16(i16vec4 v) : Bitcast;
uint64_t packUint4x16(u16vec4 v) : Bitcast;
i16vec2 unpackInt2x16(int v) : Bitcast;
u16vec2 unpackUint2x16(uint v) : Bitcast;
i16vec4 unpackInt4x16(int64_t v) : Bitcast;
u16vec4 unpackUint4x16(uint64_t v) : Bitcast;

@in EXT_shader_explicit_arithmetic_types_int8 EXT_shader_explicit_arithmetic_types_int16
    EXT_shader_explicit_arithmetic_types_int32 EXT_shader_explicit_arithmetic_types_int64
@for packer unpacker whole parts
    | pack16 unpack8 int16_t i8vec2 | pack16 unpack8 uint16_t u8vec2
    | pack32 unpack8 int i8vec4 | pack32 unpack8 uint u8vec4
    | pack32 unpack16 int i16vec2 | pack32 unpack16 uint u16vec2
    | pack64 unpack16 int64_t i16vec4 | pack64 unpack16 uint64_t u16vec4
    | pack64 unpack32 int64_t ivec2 | pack64 unpack32 uint64_t uvec2
highp whole packer(parts v) : Bitcast;
highp parts unpacker(whole v) : Bitcast;

// `shaders/retarget/vendor.glsl` defines these for every target.
@in AMD_shader_trinary_minmax
@for genWord | genFType | genIType | genUType
genWord min3(genWord x, genWord y, genWord z);
genWord max3(genWord x, genWord y, genWord z);
genWord mid3(genWord x, genWord y, genWord z);
@in INTEL_shader_integer_functions2
genUType countLeadingZeros(genUType value);
genUType countTrailingZeros(genUType value);
gen32 multiply32x16(gen32 x, gen32 y);
@for genWide genMagnitude | genIType genUType | genUType genUType | genI64Type genU64Type | genU64Type genU64Type
genMagnitude absoluteDifference(genWide x, genWide y);
genWide addSaturate(genWide x, genWide y);
genWide subtractSaturate(genWide x, genWide y);
genWide average(genWide x, genWide y);
genWide averageRounded(genWide x, genWide y);

// A call with an `out` argument is never a constant expression.
@effect Pure
@in es=300 gl=130
leading1 genReal modf(genReal x, out genReal i);
@in es=310 gl=400 ARB_gpu_shader5 MESA_shader_integer_functions
highp genReal frexp(genReal x, out genIType exp);
highp genUType uaddCarry(genUType x, genUType y, out genUType carry);
highp genUType usubBorrow(genUType x, genUType y, out genUType borrow);
void umulExtended(genUType x, genUType y, out genUType msb, out genUType lsb);
void imulExtended(genIType x, genIType y, out genIType msb, out genIType lsb);

@in gl=110 OpenGl
float noise1(genFType x);
vec2 noise2(genFType x);
vec3 noise3(genFType x);
vec4 noise4(genFType x);

@effect Pure
@in EXT_integer_dot_product
@for Signed Unsigned SignedSum UnsignedSum
    | ivec uvec int uint | i8vec u8vec int uint | i16vec u16vec int uint
    | i64vec u64vec int64_t uint64_t
@for A B Sum
    | Unsigned Unsigned UnsignedSum | Signed Signed SignedSum
    | Signed Unsigned SignedSum | Unsigned Signed SignedSum
highp Sum dotEXT(A a, B b);
highp Sum dotAccSatEXT(A a, B b, Sum c);
@for A B Sum | uint uint uint | int int int | int uint int | uint int int
highp Sum dotPacked4x8EXT(A a, B b);
highp Sum dotPacked4x8AccSatEXT(A a, B b, Sum c);
