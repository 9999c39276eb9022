// The common, relational and math functions, and their constants (sections 6.2, 6.4 and 6.5).

#define MAXFLOAT __FLT_MAX__
#define HUGE_VALF __builtin_inff()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define MAXHALF 65504.0h
#define HALF_MAX 65504.0h
#define HALF_MIN 0x1.0p-14h
#define HALF_EPSILON 0x1.0p-10h
#define HUGE_VALH half(INFINITY)
#define M_E_F 2.718281828459f
#define M_LOG2E_F 1.442695040889f
#define M_LOG10E_F 0.434294481903f
#define M_LN2_F 0.693147180560f
#define M_LN10_F 2.302585092994f
#define M_PI_F 3.141592653590f
#define M_PI_2_F 1.570796326795f
#define M_PI_4_F 0.785398163397f
#define M_1_PI_F 0.318309886184f
#define M_2_PI_F 0.636619772368f
#define M_2_SQRTPI_F 1.128379167096f
#define M_SQRT2_F 1.414213562373f
#define M_SQRT1_2_F 0.707106781187f
#define M_PI_H half(M_PI_F)

#define __FROM_C_1(T, name) __UNARY(T, name, __builtin_##name##f(x))
#define __FROM_C_2(T, name) __BINARY(T, name, __builtin_##name##f(x, y))

// A function with a second result, of type `Second`.
#define __TWO_RESULTS_VECTOR(T, N, name, Second)                                                   \
    inline T##N name(T##N x, thread Second##N &second) {                                           \
        for (int i = 0; i < N; i++) {                                                              \
            Second part;                                                                           \
            x[i] = name(T(x[i]), part);                                                            \
            second[i] = part;                                                                      \
        }                                                                                          \
        return x;                                                                                  \
    }
#define __TWO_RESULTS(T, name, Second, first_value, second_value)                                  \
    inline T name(T x, thread Second &second) {                                                    \
        second = second_value;                                                                     \
        return first_value;                                                                        \
    }                                                                                              \
    __LENGTHS(T, __TWO_RESULTS_VECTOR, name, Second)

#define __EXPONENT_VECTORS(T, N, ...)                                                              \
    inline T##N ldexp(T##N x, int##N k) __EACH(N, T##N, ldexp(T(x[i]), k[i]))                      \
    inline int##N ilogb(T##N x) __EACH(N, int##N, ilogb(T(x[i])))

#define __MATH(T, ...)                                                                             \
    __FROM_C_1(T, acos) __FROM_C_1(T, acosh) __FROM_C_1(T, asin) __FROM_C_1(T, asinh)              \
    __FROM_C_1(T, atan) __FROM_C_1(T, atanh) __FROM_C_1(T, ceil) __FROM_C_1(T, cos)                \
    __FROM_C_1(T, cosh) __FROM_C_1(T, exp) __FROM_C_1(T, exp2) __FROM_C_1(T, fabs)                 \
    __FROM_C_1(T, floor) __FROM_C_1(T, log) __FROM_C_1(T, log2) __FROM_C_1(T, log10)               \
    __FROM_C_1(T, rint) __FROM_C_1(T, round) __FROM_C_1(T, sin) __FROM_C_1(T, sinh)                \
    __FROM_C_1(T, sqrt) __FROM_C_1(T, tan) __FROM_C_1(T, tanh) __FROM_C_1(T, trunc)                \
    __FROM_C_2(T, atan2) __FROM_C_2(T, copysign) __FROM_C_2(T, fdim) __FROM_C_2(T, fmax)           \
    __FROM_C_2(T, fmin) __FROM_C_2(T, fmod) __FROM_C_2(T, pow)                                     \
    __UNARY(T, abs, fabs(x))                                                                       \
    __UNARY(T, cospi, __builtin_cosf(M_PI_F * x))                                                  \
    __UNARY(T, sinpi, __builtin_sinf(M_PI_F * x))                                                  \
    __UNARY(T, tanpi, __builtin_tanf(M_PI_F * x))                                                  \
    __UNARY(T, exp10, __builtin_powf(10, x))                                                       \
    __UNARY(T, rsqrt, 1 / __builtin_sqrtf(x))                                                      \
    __UNARY(T, fract, fmin(x - floor(x), T(sizeof(T) == 2 ? 0x1.ffcp-1f : 0x1.fffffep-1f)))        \
    __BINARY(T, divide, x / y)                                                                     \
    __BINARY(T, max, fmax(x, y))                                                                   \
    __BINARY(T, min, fmin(x, y))                                                                   \
    __BINARY(T, powr, x < 0 ? T(NAN) : pow(x, y))                                                  \
    __TERNARY(T, fma, __builtin_fmaf(x, y, z))                                                     \
    __TERNARY(T, fmax3, fmax(fmax(x, y), z))                                                       \
    __TERNARY(T, fmin3, fmin(fmin(x, y), z))                                                       \
    __TERNARY(T, fmedian3, fmax(fmin(x, y), fmin(fmax(x, y), z)))                                  \
    __TERNARY(T, max3, fmax3(x, y, z))                                                             \
    __TERNARY(T, min3, fmin3(x, y, z))                                                             \
    __TERNARY(T, median3, fmedian3(x, y, z))                                                       \
    __TERNARY(T, clamp, fmin(fmax(x, y), z))                                                       \
    __UNARY(T, saturate, clamp(x, T(0), T(1)))                                                     \
    inline int ilogb(T x) { return __builtin_ilogbf(x); }                                          \
    inline T ldexp(T x, int k) { return __builtin_ldexpf(x, k); }                                  \
    __LENGTHS(T, __EXPONENT_VECTORS)                                                               \
    __TWO_RESULTS(T, modf, T, x - second, trunc(x))                                                \
    __TWO_RESULTS(T, sincos, T, sin(x), cos(x))                                                    \
    __TWO_RESULTS(T, frexp, int, ldexp(x, -second), x == 0 ? 0 : ilogb(x) + 1)

#define __TEST_VECTOR(T, N, name) inline bool##N name(T##N x) __EACH(N, bool##N, name(T(x[i])))
#define __TEST(T, name)                                                                            \
    inline bool name(T x) { return __builtin_##name(float(x)); }                                   \
    __LENGTHS(T, __TEST_VECTOR, name)

#define __SELECT_VECTOR(T, N, ...)                                                                 \
    inline T##N select(T##N a, T##N b, bool##N c) __EACH(N, T##N, c[i] ? b[i] : a[i])
#define __SELECT(T, ...)                                                                           \
    inline T select(T a, T b, bool c) { return c ? b : a; }                                        \
    __LENGTHS(T, __SELECT_VECTOR)

#define __ANY_AND_ALL(T, N, ...)                                                                   \
    inline bool any(bool##N x) {                                                                   \
        for (int i = 0; i < N; i++)                                                                \
            if (x[i]) return true;                                                                 \
        return false;                                                                              \
    }                                                                                              \
    inline bool all(bool##N x) { return !any(!x); }

namespace metal {

__FLOATS(__MATH)
namespace fast {
__MATH(float)
}
namespace precise {
__MATH(float)
}

__FLOATS(__TERNARY, mix, x + (y - x) * z)
__FLOATS(__UNARY, sign, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)
__FLOATS(__BINARY, step, y < x ? 0 : 1)
template <class T> T __hermite(T t) { return t * t * (3 - 2 * t); }
__FLOATS(__TERNARY, smoothstep, __hermite(saturate((z - x) / (y - x))))
#if __METAL_VERSION__ >= 310
__BINARY(float, nextafter, __builtin_nextafterf(x, y))
#endif

__FLOATS(__TEST, isfinite)
__FLOATS(__TEST, isinf)
__FLOATS(__TEST, isnan)
__FLOATS(__TEST, isnormal)
__FLOATS(__TEST, signbit)
__NUMBERS(__SELECT)
__SELECT(bool)
inline bool any(bool x) { return x; }
inline bool all(bool x) { return x; }
__LENGTHS(bool, __ANY_AND_ALL)

} // namespace metal
