// The functions of vendors' extensions, written with the core's. `common.glsl` says how this file is read.

genType min3(genType x, genType y, genType z) { return min(min(x, y), z); }

genIType min3(genIType x, genIType y, genIType z) { return min(min(x, y), z); }

genUType min3(genUType x, genUType y, genUType z) { return min(min(x, y), z); }

genType max3(genType x, genType y, genType z) { return max(max(x, y), z); }

genIType max3(genIType x, genIType y, genIType z) { return max(max(x, y), z); }

genUType max3(genUType x, genUType y, genUType z) { return max(max(x, y), z); }

genType mid3(genType x, genType y, genType z) { return max(min(x, y), min(max(x, y), z)); }

genIType mid3(genIType x, genIType y, genIType z) { return max(min(x, y), min(max(x, y), z)); }

genUType mid3(genUType x, genUType y, genUType z) { return max(min(x, y), min(max(x, y), z)); }

genUType countLeadingZeros(genUType x) { return genUType(31 - findMSB(x)); }

// `findLSB(0u)` is -1, the greatest `uint`.
genUType countTrailingZeros(genUType x) { return min(genUType(findLSB(x)), 32u); }

genUType absoluteDifference(genUType x, genUType y) { return max(x, y) - min(x, y); }

genUType absoluteDifference(genIType x, genIType y) { return genUType(max(x, y)) - genUType(min(x, y)); }

uint64_t absoluteDifference(uint64_t x, uint64_t y) { return max(x, y) - min(x, y); }

uint64_t absoluteDifference(int64_t x, int64_t y) { return uint64_t(max(x, y)) - uint64_t(min(x, y)); }

// Each of these limits `y` to the room that `x` leaves, so nothing overflows.
genUType addSaturate(genUType x, genUType y) { return x + min(y, ~x); }

uint64_t addSaturate(uint64_t x, uint64_t y) { return x + min(y, ~x); }

genIType addSaturate(genIType x, genIType y) {
    return x + clamp(y, ~0x7fffffff - min(x, 0), 0x7fffffff - max(x, 0));
}

int64_t addSaturate(int64_t x, int64_t y) {
    return x + clamp(y, ~0x7fffffffffffffffl - min(x, 0l), 0x7fffffffffffffffl - max(x, 0l));
}

genUType subtractSaturate(genUType x, genUType y) { return x - min(y, x); }

uint64_t subtractSaturate(uint64_t x, uint64_t y) { return x - min(y, x); }

genIType subtractSaturate(genIType x, genIType y) {
    return x - clamp(y, max(x, -1) - 0x7fffffff, min(x, -1) - ~0x7fffffff);
}

int64_t subtractSaturate(int64_t x, int64_t y) {
    return x - clamp(y, max(x, -1l) - 0x7fffffffffffffffl, min(x, -1l) - ~0x7fffffffffffffffl);
}

// `x + y` is twice the bits that both have, plus the bits that one has.
genUType average(genUType x, genUType y) { return (x & y) + ((x ^ y) >> 1); }

genIType average(genIType x, genIType y) { return (x & y) + ((x ^ y) >> 1); }

uint64_t average(uint64_t x, uint64_t y) { return (x & y) + ((x ^ y) >> 1); }

int64_t average(int64_t x, int64_t y) { return (x & y) + ((x ^ y) >> 1); }

genUType averageRounded(genUType x, genUType y) { return (x | y) - ((x ^ y) >> 1); }

genIType averageRounded(genIType x, genIType y) { return (x | y) - ((x ^ y) >> 1); }

uint64_t averageRounded(uint64_t x, uint64_t y) { return (x | y) - ((x ^ y) >> 1); }

int64_t averageRounded(int64_t x, int64_t y) { return (x | y) - ((x ^ y) >> 1); }

genUType multiply32x16(genUType x, genUType y) { return x * (y & 0xffffu); }

genIType multiply32x16(genIType x, genIType y) { return x * (y << 16 >> 16); }
