// Integer functions that other languages lack. `../retarget/common.glsl` says how this file is read.

genUType uaddCarry(genUType x, genUType y, out genUType carry) {
    genUType sum = x + y;
    carry = (x & y | (x | y) & ~sum) >> 31;
    return sum;
}

genUType usubBorrow(genUType x, genUType y, out genUType borrow) {
    genUType difference = x - y;
    borrow = (~x & y | (~x | y) & difference) >> 31;
    return difference;
}

// Long multiplication with digits of 16 bits. No partial sum passes 32 bits.
void umulExtended(genUType x, genUType y, out genUType msb, out genUType lsb) {
    genUType first = (x >> 16) * (y & 0xffffu) + ((x & 0xffffu) * (y & 0xffffu) >> 16);
    genUType second = (x & 0xffffu) * (y >> 16) + (first & 0xffffu);
    msb = (x >> 16) * (y >> 16) + (first >> 16) + (second >> 16);
    lsb = x * y;
}

// Read as unsigned, a negative factor is too large by 2^32, and so the upper word by the other factor.
void imulExtended(genIType x, genIType y, out genIType msb, out genIType lsb) {
    genUType high, low;
    umulExtended(genUType(x), genUType(y), high, low);
    msb = genIType(high) - (x >> 31 & y) - (y >> 31 & x);
    lsb = genIType(low);
}

// Every target has the product of two words of one signedness. Flipping its top bit takes 128 from an unsigned byte.
int dotPacked4x8EXT(int a, uint b) { return dotPacked4x8EXT(a, int(b ^ 0x80808080u)) + 128 * dotPacked4x8EXT(a, 0x01010101); }

int dotPacked4x8EXT(uint a, int b) { return dotPacked4x8EXT(int(a ^ 0x80808080u), b) + 128 * dotPacked4x8EXT(0x01010101, b); }

uint dotPacked4x8AccSatEXT(uint a, uint b, uint c) { return c + min(dotPacked4x8EXT(a, b), ~c); }

int dotPacked4x8AccSatEXT(int a, int b, int c) {
    return c + clamp(dotPacked4x8EXT(a, b), -0x7fffffff - 1 - min(c, 0), 0x7fffffff - max(c, 0));
}

int dotPacked4x8AccSatEXT(int a, uint b, int c) {
    return c + clamp(dotPacked4x8EXT(a, b), -0x7fffffff - 1 - min(c, 0), 0x7fffffff - max(c, 0));
}

int dotPacked4x8AccSatEXT(uint a, int b, int c) {
    return c + clamp(dotPacked4x8EXT(a, b), -0x7fffffff - 1 - min(c, 0), 0x7fffffff - max(c, 0));
}
