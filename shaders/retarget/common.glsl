// Built-in functions and operators, written with what older versions have.
//
// A paragraph is one function, named as the built-in that it stands in for. `genType`, `genIType` and
// `genUType` take the size of the call's widest argument. A function of scalars serves vectors too, a component at a
// time. A body may use what is itself missing.

genType trunc(genType x) { return sign(x) * floor(abs(x)); }

genType round(genType x) { return roundEven(x); }

// `floor(x + 0.5)` would be wrong just below a half, and for odd numbers above 2^23.
float roundEven(float x) {
    float below = floor(x);
    float rest = x - below;
    return rest > 0.5 || rest == 0.5 && fract(below * 0.5) != 0.0 ? below + 1.0 : below;
}

genType modf(genType x, out genType whole) {
    whole = trunc(x);
    return x - whole;
}

genType fma(genType a, genType b, genType c) { return a * b + c; }

genType sinh(genType x) { return (exp(x) - exp(-x)) * 0.5; }

genType cosh(genType x) { return (exp(x) + exp(-x)) * 0.5; }

// With a negative exponent, nothing overflows.
genType tanh(genType x) {
    genType decay = exp(genScalar(-2) * abs(x));
    return sign(x) * (genScalar(1) - decay) / (genScalar(1) + decay);
}

genType asinh(genType x) { return sign(x) * log(abs(x) + sqrt(x * x + genScalar(1))); }

genType acosh(genType x) { return log(x + sqrt(x * x - genScalar(1))); }

genType atanh(genType x) { return genScalar(0.5) * log((genScalar(1) + x) / (genScalar(1) - x)); }

// Some compilers fold `x != x` to `false`, and Mesa does that to the rest.
bool isnan(float x) { return x != x || !(x > 0.0 || x < 0.0 || x == 0.0); }

bool isinf(float x) { return abs(x) > 3.4028235e38; }

float mix(float x, float y, bool a) { return a ? y : x; }

int mix(int x, int y, bool a) { return a ? y : x; }

uint mix(uint x, uint y, bool a) { return a ? y : x; }

bool mix(bool x, bool y, bool a) { return a ? y : x; }

int abs(int x) { return x < 0 ? -x : x; }

int sign(int x) { return int(x > 0) - int(x < 0); }

int min(int x, int y) { return y < x ? y : x; }

int max(int x, int y) { return x < y ? y : x; }

int clamp(int x, int low, int high) { return min(max(x, low), high); }

// The integer operators: `%`, `~`, `<<`, `>>`, `&`, `|` and `^`.

int remainder(int x, int y) { return x - x / y * y; }

int complement(int x) { return -1 - x; }

int shiftLeft(int x, int count) {
    for (int bit = 0; bit < 32; bit++) {
        if (bit >= count) break;
        x *= 2;
    }
    return x;
}

// Division may round a negative number either way, so only the complement is divided.
int shiftRight(int x, int count) {
    int rest = x < 0 ? -1 - x : x;
    for (int bit = 0; bit < 32; bit++) {
        if (bit >= count) break;
        rest /= 2;
    }
    return x < 0 ? -1 - rest : rest;
}

int bitAnd(int x, int y) {
    int a = x < 0 ? -1 - x : x;
    int b = y < 0 ? -1 - y : y;
    int p = a, q = b, both = 0, weight = 1;
    for (int bit = 0; bit < 31; bit++) {
        if (p == 0 || q == 0) break;
        both += (p - p / 2 * 2) * (q - q / 2 * 2) * weight;
        p /= 2;
        q /= 2;
        weight *= 2;
    }
    return x < 0 ? (y < 0 ? -1 - (a - both + b) : b - both) : (y < 0 ? a - both : both);
}

int bitOr(int x, int y) { return x - (x & y) + y; }

int bitXor(int x, int y) { return (x | y) - (x & y); }
