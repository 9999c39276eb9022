// Functions of floating-point numbers that other languages lack. `../retarget/common.glsl` says how this file is read.

genType mod(genType x, genType y) { return x - y * floor(x / y); }

genType mod(genType x, genScalar y) { return x - y * floor(x / y); }

genType modf(genType x, out genType whole) {
    whole = trunc(x);
    return x - whole;
}

// A number too small to have an exponent of its own counts as zero, as GLSL allows.
genFType frexp(genFType x, out genIType exponent) {
    genUType bits = floatBitsToUint(x);
    genUType biased = bits >> 23 & 0xffu;
    genUType is_normal = min(biased, 1u);
    exponent = (genIType(biased) - 126) * genIType(is_normal);
    return uintBitsToFloat(bits & 0x80000000u | (bits & 0x7fffffu | 0x3f000000u) * is_normal);
}

// These go by the bits, since a compiler may assume that no comparison meets a NaN or an infinity.
genBType isnan(genType x) { return genBType(max(floatBitsToUint(genFType(x)) & 0x7fffffffu, 0x7f800000u) - 0x7f800000u); }

bool isinf(double x) { return abs(x) > 1.7976931348623157e308lf; }

genBType isinf(genDType x) { return greaterThan(abs(x), genDType(1.7976931348623157e308lf)); }

bool isinf(genScalar x) { return (floatBitsToUint(float(x)) & 0x7fffffffu) == 0x7f800000u; }

genBType isinf(genType x) { return equal(floatBitsToUint(genFType(x)) & 0x7fffffffu, genUType(0x7f800000u)); }

genScalar dot(genScalar x, genScalar y) { return x * y; }

genScalar normalize(genScalar x) { return sign(x); }

genScalar reflect(genScalar i, genScalar n) { return i - genScalar(2) * n * i * n; }

genScalar refract(genScalar i, genScalar n, genScalar eta) {
    genScalar k = genScalar(1) - eta * eta * (genScalar(1) - n * i * n * i);
    return k < genScalar(0) ? genScalar(0) : eta * i - (eta * n * i + sqrt(k)) * n;
}

genScalar faceforward(genScalar n, genScalar i, genScalar reference) { return reference * i < genScalar(0) ? n : -n; }

genScalar length(genScalar x) { return abs(x); }

genScalar distance(genScalar x, genScalar y) { return abs(x - y); }

genType radians(genType x) { return x * genScalar(0.017453292); }

genType degrees(genType x) { return x * genScalar(57.29578); }
