// What invocations do together: barriers, SIMD-group and quad functions, and the functions of
// fragments (sections 6.9 and 6.10).

namespace metal {

enum class mem_flags {
    mem_none = 0,
    mem_device = 1,
    mem_threadgroup = 2,
    mem_texture = 4,
    mem_threadgroup_imageblock = 8,
#if __METAL_VERSION__ >= 300
    mem_object_data = 16,
#endif
};
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }

#if __METAL_VERSION__ >= 320
enum thread_scope {
    thread_scope_thread,
    thread_scope_simdgroup,
    thread_scope_threadgroup,
    thread_scope_device,
};
inline void atomic_thread_fence(mem_flags, memory_order, thread_scope = thread_scope_device) {}
#endif

// The values of the `Size` neighbours of this invocation. Those that are not active read as zero.
template <class T, uint Size> struct __shared {
    T values[32] = {};
    uint first = __lane_index() / Size * Size;
    uint own = __lane_index() % Size;
    uint active;

    explicit __shared(T value) {
        active = __exchange(&value, sizeof(T), values) >> first & __low_bits(Size);
    }
    T operator[](uint lane) const { return values[first + lane % Size]; }
    T or_own(uint lane) const { return (*this)[lane < Size ? lane : own]; }

    // Combines the active values before lane `end`.
    template <class Combine> T fold(uint end, T none, Combine combine) const {
        bool is_first = true;
        for (uint lane = 0; lane < end; lane++) {
            if (!(active >> lane & 1)) continue;
            none = is_first ? (*this)[lane] : combine(none, (*this)[lane]);
            is_first = false;
        }
        return none;
    }
};

template <uint Size> uint __ballot(bool vote) {
    __shared<uint, Size> bits(uint(vote) << __lane_index() % Size);
    return bits.fold(Size, 0, [](uint a, uint b) { return a | b; });
}

inline void threadgroup_barrier(mem_flags) { __wait_for_threadgroup(); }
inline void simdgroup_barrier(mem_flags) { __ballot<32>(true); }

// The functions take neither `bool` nor 64-bit integers.
template <class T>
using __shareable =
    enable_if_t<__count(T) && !__is_same(__component<T>, bool) && sizeof(__component<T>) <= 4,
                __unpacked<T>>;
template <class T>
using __shareable_integer = enable_if_t<__is_integral(__component<T>), __shareable<T>>;

#define __SHUFFLE(name, Size, source)                                                              \
    template <class T> __shareable<T> name(T value, ushort operand) {                              \
        __shared<T, Size> all(value);                                                              \
        return all.or_own(source);                                                                 \
    }
#define __SHUFFLES(group, Size)                                                                    \
    __SHUFFLE(group##_broadcast, Size, operand)                                                    \
    __SHUFFLE(group##_shuffle, Size, operand)                                                      \
    __SHUFFLE(group##_shuffle_xor, Size, all.own ^ operand)                                        \
    __SHUFFLE(group##_shuffle_up, Size, all.own - operand)                                         \
    __SHUFFLE(group##_shuffle_down, Size, all.own + operand)                                       \
    __SHUFFLE(group##_shuffle_rotate_up, Size, (all.own - operand) % Size)                         \
    __SHUFFLE(group##_shuffle_rotate_down, Size, (all.own + operand) % Size)

#define __FOLD(Result, name, Size, end, none, ...)                                                 \
    template <class T> Result<T> name(T value) {                                                   \
        typedef Result<T> V;                                                                       \
        __shared<V, Size> all(value);                                                              \
        return all.fold(end, V(none), [](V a, V b) -> V { return __VA_ARGS__; });                  \
    }
#define __SCANS(group, Size, name, none, op)                                                       \
    __FOLD(__shareable, group##_##name, Size, Size, none, a op b)                                  \
    __FOLD(__shareable, group##_prefix_inclusive_##name, Size, all.own + 1, none, a op b)          \
    __FOLD(__shareable, group##_prefix_exclusive_##name, Size, all.own, none, a op b)

#define __VOTES(group, Size, Bits)                                                                 \
    class group##_vote {                                                                           \
        Bits bits;                                                                                 \
                                                                                                   \
      public:                                                                                      \
        typedef Bits vote_t;                                                                       \
        explicit constexpr group##_vote(vote_t bits = 0) : bits(bits) {}                           \
        explicit constexpr operator vote_t() const { return bits; }                                \
        bool all() const { return (bits & __low_bits(Size)) == __low_bits(Size); }                 \
        bool any() const { return bits & __low_bits(Size); }                                       \
    };                                                                                             \
    inline group##_vote group##_ballot(bool vote) { return group##_vote(__ballot<Size>(vote)); }   \
    inline group##_vote group##_active_threads_mask() { return group##_ballot(true); }             \
    inline bool group##_any(bool vote) { return __ballot<Size>(vote); }                            \
    inline bool group##_all(bool vote) { return !__ballot<Size>(!vote); }                          \
    inline bool group##_is_first() { return ctz(__ballot<Size>(true)) == __lane_index() % Size; }

#define __GROUP_FUNCTIONS(group, Size, Bits)                                                       \
    __SHUFFLES(group, Size)                                                                        \
    __VOTES(group, Size, Bits)                                                                     \
    __SCANS(group, Size, sum, 0, +)                                                                \
    __SCANS(group, Size, product, 1, *)                                                            \
    __FOLD(__shareable, group##_broadcast_first, Size, Size, 0, a)                                 \
    __FOLD(__shareable, group##_min, Size, Size, 0, min(a, b))                                     \
    __FOLD(__shareable, group##_max, Size, Size, 0, max(a, b))                                     \
    __FOLD(__shareable_integer, group##_and, Size, Size, 0, a & b)                                 \
    __FOLD(__shareable_integer, group##_or, Size, Size, 0, a | b)                                  \
    __FOLD(__shareable_integer, group##_xor, Size, Size, 0, a ^ b)
__GROUP_FUNCTIONS(simd, 32, unsigned long)
__GROUP_FUNCTIONS(quad, 4, ushort)

// The difference between the two invocations of the quad whose lanes differ in `bit`.
template <class T> T __derivative(T value, uint bit) {
    __shared<T, 4> quad(value);
    return quad[quad.own | bit] - quad[quad.own & ~bit];
}

#define __DERIVATIVES(T, N, ...)                                                                   \
    inline T##N dfdx(T##N value) { return __derivative(value, 1); }                                \
    inline T##N dfdy(T##N value) { return __derivative(value, 2); }                                \
    inline T##N fwidth(T##N value) { return abs(dfdx(value)) + abs(dfdy(value)); }
__FLOATS(__DERIVATIVES, )
__FLOATS(__LENGTHS, __DERIVATIVES)

// The invocation goes on, as a helper.
inline void discard_fragment() { __discard(); }

#if __METAL_VERSION__ >= 230
inline bool simd_is_helper_thread() { return __is_helper(); }
inline bool quad_is_helper_thread() { return __is_helper(); }
#endif

// The runner has one sample, at the centre of the pixel.
inline uint get_num_samples() { return 1; }
inline float2 get_sample_position(uint) { return 0.5f; }

#if __METAL_VERSION__ >= 230
namespace interpolation {
struct perspective;
struct no_perspective;
} // namespace interpolation

template <class T, class Perspective> struct interpolant {
    static_assert(!__is_integral(__component<T>), "an interpolant holds floats or halves");
    T __value;

    T interpolate_at_center() const { return __value; }
    T interpolate_at_centroid() const { return __value; }
    T interpolate_at_sample(uint) const { return __value; }
    // The offset counts from the pixel's corner.
    T interpolate_at_offset(float2 offset) const {
        auto step = __make<vec<__component<T>, 2>>(offset - 0.5f);
        return __value + step.x * dfdx(__value) + step.y * dfdy(__value);
    }
};
#endif

} // namespace metal
