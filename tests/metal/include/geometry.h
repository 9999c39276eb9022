// The geometric functions (section 6.8). None of them takes scalars.

#define __LENGTH_FUNCTIONS(T, N, ...)                                                              \
    inline T length(T##N x) { return sqrt(dot(x, x)); }                                            \
    inline T distance(T##N x, T##N y) { return length(x - y); }                                    \
    inline T##N normalize(T##N x) { return x / length(x); }

#define __DIRECTION_FUNCTIONS(T, N, ...)                                                           \
    inline T dot(T##N x, T##N y) {                                                                 \
        T sum = x[0] * y[0];                                                                       \
        for (int i = 1; i < N; i++) sum += x[i] * y[i];                                            \
        return sum;                                                                                \
    }                                                                                              \
    inline T length_squared(T##N x) { return dot(x, x); }                                          \
    inline T distance_squared(T##N x, T##N y) { return length_squared(x - y); }                    \
    inline T##N faceforward(T##N n, T##N i, T##N reference) {                                      \
        return dot(reference, i) < 0 ? n : -n;                                                     \
    }                                                                                              \
    inline T##N reflect(T##N i, T##N n) { return i - 2 * dot(n, i) * n; }                          \
    inline T##N refract(T##N i, T##N n, T eta) {                                                   \
        T k = 1 - eta * eta * (1 - dot(n, i) * dot(n, i));                                         \
        return k < 0 ? T##N(0) : eta * i - (eta * dot(n, i) + sqrt(k)) * n;                        \
    }

#define __CROSS(T, ...)                                                                            \
    inline T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

namespace metal {

__FLOATS(__LENGTHS, __DIRECTION_FUNCTIONS)
__FLOATS(__LENGTHS, __LENGTH_FUNCTIONS)
__FLOATS(__CROSS)
namespace fast {
__LENGTHS(float, __LENGTH_FUNCTIONS)
}
namespace precise {
__LENGTHS(float, __LENGTH_FUNCTIONS)
}

} // namespace metal
