// The generic types. Those of one table vary together, and each table varies by itself.

@for genFType genIType genUType genBType genDType genF16Type
    genI64Type genU64Type genI16Type genU16Type genI8Type genU8Type
    | float int uint bool double float16_t int64_t uint64_t int16_t uint16_t int8_t uint8_t
    | vec2 ivec2 uvec2 bvec2 dvec2 f16vec2 i64vec2 u64vec2 i16vec2 u16vec2 i8vec2 u8vec2
    | vec3 ivec3 uvec3 bvec3 dvec3 f16vec3 i64vec3 u64vec3 i16vec3 u16vec3 i8vec3 u8vec3
    | vec4 ivec4 uvec4 bvec4 dvec4 f16vec4 i64vec4 u64vec4 i16vec4 u16vec4 i8vec4 u8vec4

@for vec ivec uvec bvec dvec f16vec i64vec u64vec i16vec u16vec i8vec u8vec
    | vec2 ivec2 uvec2 bvec2 dvec2 f16vec2 i64vec2 u64vec2 i16vec2 u16vec2 i8vec2 u8vec2
    | vec3 ivec3 uvec3 bvec3 dvec3 f16vec3 i64vec3 u64vec3 i16vec3 u16vec3 i8vec3 u8vec3
    | vec4 ivec4 uvec4 bvec4 dvec4 f16vec4 i64vec4 u64vec4 i16vec4 u16vec4 i8vec4 u8vec4

// Square matrices, with their columns.
@for mat column dmat dcolumn f16mat f16column
    | mat2 vec2 dmat2 dvec2 f16mat2 f16vec2
    | mat3 vec3 dmat3 dvec3 f16mat3 f16vec3
    | mat4 vec4 dmat4 dvec4 f16mat4 f16vec4

// The other matrices, with their transposes, columns and rows.
@for matCxR matRxC vecR vecC dmatCxR dmatRxC dvecR dvecC f16matCxR f16matRxC f16vecR f16vecC
    | mat2x3 mat3x2 vec3 vec2 dmat2x3 dmat3x2 dvec3 dvec2 f16mat2x3 f16mat3x2 f16vec3 f16vec2
    | mat2x4 mat4x2 vec4 vec2 dmat2x4 dmat4x2 dvec4 dvec2 f16mat2x4 f16mat4x2 f16vec4 f16vec2
    | mat3x2 mat2x3 vec2 vec3 dmat3x2 dmat2x3 dvec2 dvec3 f16mat3x2 f16mat2x3 f16vec2 f16vec3
    | mat3x4 mat4x3 vec4 vec3 dmat3x4 dmat4x3 dvec4 dvec3 f16mat3x4 f16mat4x3 f16vec4 f16vec3
    | mat4x2 mat2x4 vec2 vec4 dmat4x2 dmat2x4 dvec2 dvec4 f16mat4x2 f16mat2x4 f16vec2 f16vec4
    | mat4x3 mat3x4 vec3 vec4 dmat4x3 dmat3x4 dvec3 dvec4 f16mat4x3 f16mat3x4 f16vec3 f16vec4

// Every floating-point type.
@for real genReal realVec realVec3 realMat realColumn realMatCxR realMatRxC realVecR realVecC
    | float genFType vec vec3 mat column matCxR matRxC vecR vecC
    | double genDType dvec dvec3 dmat dcolumn dmatCxR dmatRxC dvecR dvecC
    | float16_t genF16Type f16vec f16vec3 f16mat f16column f16matCxR f16matRxC f16vecR f16vecC

// Those that have transcendental functions.
@for genSingle | genFType | genF16Type

@for genSigned | genIType | genI64Type | genI16Type | genI8Type
@for genUnsigned | genUType | genU64Type | genU16Type | genU8Type

@for integer genInteger integerVec
    | int genIType ivec | uint genUType uvec | int64_t genI64Type i64vec | uint64_t genU64Type u64vec
    | int16_t genI16Type i16vec | uint16_t genU16Type u16vec | int8_t genI8Type i8vec | uint8_t genU8Type u8vec

@for genNumber | genReal | genInteger
@for genBits | genInteger | genBType
@for genAny | genReal | genInteger | genBType
@for int32 gen32 | int genIType | uint genUType

// The coordinates of a projective lookup.
@for Projected | vec3 | vec4
@for Projected1D | vec2 | vec4

@share
