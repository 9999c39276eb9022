// Packing and bit fields, for versions that have `uint`. `common.glsl` says how this file is read.

uint packUnorm2x16(vec2 v) {
    uvec2 parts = uvec2(round(clamp(v, 0.0, 1.0) * 65535.0));
    return parts.x | parts.y << 16;
}

uint packSnorm2x16(vec2 v) {
    uvec2 parts = uvec2(ivec2(round(clamp(v, -1.0, 1.0) * 32767.0)) & 0xffff);
    return parts.x | parts.y << 16;
}

uint packUnorm4x8(vec4 v) {
    uvec4 parts = uvec4(round(clamp(v, 0.0, 1.0) * 255.0));
    return parts.x | parts.y << 8 | parts.z << 16 | parts.w << 24;
}

uint packSnorm4x8(vec4 v) {
    uvec4 parts = uvec4(ivec4(round(clamp(v, -1.0, 1.0) * 127.0)) & 0xff);
    return parts.x | parts.y << 8 | parts.z << 16 | parts.w << 24;
}

vec2 unpackUnorm2x16(uint p) { return vec2(p & 0xffffu, p >> 16) / 65535.0; }

vec2 unpackSnorm2x16(uint p) { return max(vec2(ivec2(p << 16, p) >> 16) / 32767.0, -1.0); }

vec4 unpackUnorm4x8(uint p) { return vec4(uvec4(p, p >> 8, p >> 16, p >> 24) & 0xffu) / 255.0; }

vec4 unpackSnorm4x8(uint p) { return max(vec4(ivec4(p << 24, p << 16, p << 8, p) >> 24) / 127.0, -1.0); }

// A normal number has its exponent rebased and is rounded to even, which carries into the exponent and at last into
// infinity. A subnormal one counts steps of 2^-24.
uint packHalf2x16(vec2 v) {
    uvec2 bits = floatBitsToUint(v);
    uvec2 size = bits & 0x7fffffffu;
    uvec2 normal = min(size - 0x38000000u + 0xfffu + (size >> 13 & 1u) >> 13, 0x7c00u);
    uvec2 small = uvec2(roundEven(min(abs(v), 1.0) * 16777216.0));
    uvec2 parts = mix(normal, small, lessThan(size, uvec2(0x38800000u)));
    parts = mix(parts, uvec2(0x7e00u), greaterThan(size, uvec2(0x7f800000u))) | bits >> 16 & 0x8000u;
    return parts.x | parts.y << 16;
}

vec2 unpackHalf2x16(uint p) {
    uvec2 parts = uvec2(p & 0xffffu, p >> 16);
    uvec2 size = parts & 0x7fffu;
    uvec2 normal = (size << 13) + 0x38000000u * (1u + uvec2(greaterThanEqual(size, uvec2(0x7c00u))));
    uvec2 small = floatBitsToUint(vec2(size) / 16777216.0);
    return uintBitsToFloat(mix(normal, small, lessThan(size, uvec2(0x400u))) | (parts & 0x8000u) << 16);
}

genIType bitfieldExtract(genIType value, int offset, int bits) {
    return bits == 0 ? genIType(0) : value << 32 - offset - bits >> 32 - bits;
}

genUType bitfieldExtract(genUType value, int offset, int bits) {
    return bits == 0 ? genUType(0u) : value << 32 - offset - bits >> 32 - bits;
}

genUType bitfieldInsert(genUType base, genUType insert, int offset, int bits) {
    uint mask = 0xffffffffu >> 32 - bits << offset;
    return bits == 0 ? base : base & ~mask | insert << offset & mask;
}

genIType bitfieldInsert(genIType base, genIType insert, int offset, int bits) {
    return genIType(bitfieldInsert(genUType(base), genUType(insert), offset, bits));
}

genUType bitfieldReverse(genUType x) {
    x = (x & 0x55555555u) << 1 | x >> 1 & 0x55555555u;
    x = (x & 0x33333333u) << 2 | x >> 2 & 0x33333333u;
    x = (x & 0x0f0f0f0fu) << 4 | x >> 4 & 0x0f0f0f0fu;
    x = (x & 0x00ff00ffu) << 8 | x >> 8 & 0x00ff00ffu;
    return x << 16 | x >> 16;
}

genIType bitfieldReverse(genIType x) { return genIType(bitfieldReverse(genUType(x))); }

genIType bitCount(genUType x) {
    x -= x >> 1 & 0x55555555u;
    x = (x & 0x33333333u) + (x >> 2 & 0x33333333u);
    return genIType((x + (x >> 4) & 0x0f0f0f0fu) * 0x01010101u >> 24);
}

genIType bitCount(genIType x) { return bitCount(genUType(x)); }

genIType findMSB(genUType x) {
    for (int distance = 1; distance < 32; distance *= 2) x |= x >> distance;
    return bitCount(x) - 1;
}

genIType findMSB(genIType x) { return findMSB(genUType(x ^ x >> 31)); }

genIType findLSB(genUType x) { return findMSB(x & ~x + 1u); }

genIType findLSB(genIType x) { return findLSB(genUType(x)); }
