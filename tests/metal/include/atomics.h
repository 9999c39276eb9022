// Atomic types and functions (sections 2.6 and 6.15). An invocation runs until it waits for others,
// so plain operations are atomic.

namespace metal {

enum memory_order {
    memory_order_relaxed,
#if __METAL_VERSION__ >= 320
    memory_order_seq_cst,
#endif
};

template <class T> struct atomic {
    atomic() = default;
    atomic(const atomic &) = delete;
    atomic &operator=(const atomic &) = delete;
    T __value;
};
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<bool> atomic_bool;
#if __METAL_VERSION__ >= 240
typedef atomic<ulong> atomic_ulong;
#endif
#if __METAL_VERSION__ >= 300
typedef atomic<float> atomic_float;
#endif

// Returns the old value. A helper invocation changes nothing.
template <class T> T __replace(volatile T &place, __given<T> value) {
    T old = place;
    if (!__is_helper()) place = value;
    return old;
}

#define __RELAXED(order) __requires(order == memory_order_relaxed, "the order must be relaxed")

#define __ATOMIC_UPDATE(T, space, name, ...)                                                       \
    inline T atomic_##name##_explicit(volatile space atomic<T> *object, T y, memory_order order)   \
        __RELAXED(order) {                                                                         \
        T x = object->__value;                                                                     \
        return __replace<T>(object->__value, __VA_ARGS__);                                         \
    }

#define __ATOMIC_ACCESS(T, space)                                                                  \
    inline T atomic_load_explicit(const volatile space atomic<T> *object, memory_order order)      \
        __RELAXED(order) {                                                                         \
        return object->__value;                                                                    \
    }                                                                                              \
    inline void atomic_store_explicit(volatile space atomic<T> *object, T y, memory_order order)   \
        __RELAXED(order) {                                                                         \
        __replace<T>(object->__value, y);                                                          \
    }                                                                                              \
    inline bool atomic_compare_exchange_weak_explicit(volatile space atomic<T> *object,            \
                                                      thread T *expected, T desired,               \
                                                      memory_order success, memory_order failure)  \
        __RELAXED(success) __RELAXED(failure) {                                                    \
        T found = object->__value;                                                                 \
        bool matches = found == *expected;                                                         \
        *expected = __replace<T>(object->__value, matches ? desired : found);                      \
        return matches;                                                                            \
    }                                                                                              \
    __ATOMIC_UPDATE(T, space, exchange, y)

#define __ATOMIC_NUMBER(T, space)                                                                  \
    __ATOMIC_ACCESS(T, space)                                                                      \
    __ATOMIC_UPDATE(T, space, fetch_add, x + y)                                                    \
    __ATOMIC_UPDATE(T, space, fetch_sub, x - y)

#define __ATOMICS_OF_INTEGER(T, space)                                                             \
    __ATOMIC_NUMBER(T, space)                                                                      \
    __ATOMIC_UPDATE(T, space, fetch_and, x & y)                                                    \
    __ATOMIC_UPDATE(T, space, fetch_or, x | y)                                                     \
    __ATOMIC_UPDATE(T, space, fetch_xor, x ^ y)                                                    \
    __ATOMIC_UPDATE(T, space, fetch_min, min(x, y))                                                \
    __ATOMIC_UPDATE(T, space, fetch_max, max(x, y))

#define __ATOMICS(space)                                                                           \
    __ATOMICS_OF_INTEGER(int, space) __ATOMICS_OF_INTEGER(uint, space) __ATOMIC_ACCESS(bool, space)
__ATOMICS(device)
__ATOMICS(threadgroup)

#if __METAL_VERSION__ >= 240
#define __ATOMIC_EXTREME(name)                                                                     \
    inline void atomic_##name##_explicit(volatile device atomic_ulong *object, ulong y,            \
                                         memory_order order) __RELAXED(order) {                    \
        __replace<ulong>(object->__value, name(object->__value, y));                               \
    }
__ATOMIC_EXTREME(min)
__ATOMIC_EXTREME(max)
#endif
#if __METAL_VERSION__ >= 300
__ATOMIC_NUMBER(float, device)
#endif

} // namespace metal
