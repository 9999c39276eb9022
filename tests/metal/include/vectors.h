// Vectors, packed vectors, their constructors, and `as_type` (sections 2.2 and 2.22).

namespace metal {
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));
}

// clang packs its vectors of `bool` into bits, and pads those of three components. So Boolean and
// packed vectors are structs, whose swizzles are properties.
template <class T, int N> struct __lanes;
template <class T, int N> struct __vector_of {
    typedef metal::vec<T, N> type;
};
template <int N> struct __vector_of<bool, N> {
    typedef __lanes<bool, N> type;
};
template <class T> struct __vector_of<T, 1> {
    typedef T type;
};
template <> struct __vector_of<bool, 1> {
    typedef bool type;
};
template <class T, int N> using __vector = typename __vector_of<T, N>::type;

// How many components a type has, and of what. The count is 0 for a struct or a pointer.
template <class T> struct __components {
    typedef T type;
    enum { count = __is_arithmetic(T) || __is_enum(T) };
};
template <class T, int N> struct __components<metal::vec<T, N>> {
    typedef T type;
    enum { count = N };
};
template <class T, int N> struct __components<__lanes<T, N>> : __components<T> {
    enum { count = N };
};
template <class T> struct __components<thread T> : __components<T> {};
template <class T> using __component = typename __components<T>::type;
#define __count(...) int(__components<__VA_ARGS__>::count)

template <class V> constexpr __component<V> __lane(V v, int index) {
    if constexpr (__count(V) == 1)
        return v;
    else
        return v[index];
}

// A vector among several arguments is not converted.
template <class V, class... Parts> constexpr bool __can_make() {
    if constexpr (sizeof...(Parts) <= 1)
        return ((__count(Parts) == 1 || __count(Parts) == __count(V)) && ...);
    else
        return (__count(Parts) + ...) == __count(V) &&
               ((__count(Parts) == 1 || __is_same(__component<Parts>, __component<V>)) && ...);
}

// What a call of a vector's constructor becomes.
template <class V, class... Parts>
constexpr V __make(Parts... parts)
    __requires((__can_make<V, Parts...>()), "the vector has no such constructor") {
    typedef __component<V> T;
    constexpr bool from_scalars = !__is_class(V) && ((__count(Parts) == 1) && ...);
    if constexpr (from_scalars && sizeof...(Parts) == 1) {
        return V(T(parts)...);
    } else if constexpr (from_scalars) {
        return V{T(parts)...};
    } else {
        V made = {};
        int filled = 0;
        auto append = [&](auto part) {
            int count = sizeof...(Parts) == 1 ? __count(V) : __count(decltype(part));
            for (int i = 0; i < count; i++) made[filled++] = T(__lane(part, i));
        };
        (append(parts), ...);
        return made;
    }
}

#define __SWIZZLE(name, other_name, ...)                                                           \
    auto __get_##name() const __requires(__within(__VA_ARGS__), "no such component") {             \
        return __pick<__VA_ARGS__>();                                                              \
    }                                                                                              \
    void __put_##name(__picked<__VA_ARGS__> value)                                                 \
        __requires(__within(__VA_ARGS__), "no such component") {                                   \
        __place<__VA_ARGS__>(value);                                                               \
    }                                                                                              \
    __declspec(property(get = __get_##name, put = __put_##name)) __picked<__VA_ARGS__> name,       \
        other_name;
// A macro cannot expand itself, so each length has its own.
#define __SWIZZLES_4(n, o, ...)                                                                    \
    __SWIZZLE(n, o, __VA_ARGS__)                                                                   \
    __SWIZZLE(n##x, o##r, __VA_ARGS__, 0) __SWIZZLE(n##y, o##g, __VA_ARGS__, 1)                    \
    __SWIZZLE(n##z, o##b, __VA_ARGS__, 2) __SWIZZLE(n##w, o##a, __VA_ARGS__, 3)
#define __SWIZZLES_3(n, o, ...)                                                                    \
    __SWIZZLE(n, o, __VA_ARGS__)                                                                   \
    __SWIZZLES_4(n##x, o##r, __VA_ARGS__, 0) __SWIZZLES_4(n##y, o##g, __VA_ARGS__, 1)              \
    __SWIZZLES_4(n##z, o##b, __VA_ARGS__, 2) __SWIZZLES_4(n##w, o##a, __VA_ARGS__, 3)
#define __SWIZZLES(n, o, first)                                                                    \
    __SWIZZLE(n, o, first)                                                                         \
    __SWIZZLES_3(n##x, o##r, first, 0) __SWIZZLES_3(n##y, o##g, first, 1)                          \
    __SWIZZLES_3(n##z, o##b, first, 2) __SWIZZLES_3(n##w, o##a, first, 3)

template <class T, int N> struct __lanes {
    static constexpr int __stored() { return __is_same(T, bool) && N == 3 ? 4 : N; }
    alignas(__is_same(T, bool) ? __stored() : sizeof(T)) T __values[__stored()];

    __lanes() = default;
    constexpr __lanes(T all) : __values{} {
        for (int i = 0; i < N; i++) __values[i] = all;
    }
    template <class... Rest, class = metal::enable_if_t<sizeof...(Rest) + 2 == N>>
    constexpr __lanes(T a, T b, Rest... rest) : __values{a, b, T(rest)...} {}

    // Only a packed vector converts to and from a plain one.
    struct __nothing {};
    typedef metal::conditional_t<__is_same(T, bool), __nothing, __vector<T, N>> __plain;
    __lanes(__plain unpacked) {
        for (int i = 0; i < N; i++) __values[i] = unpacked[i];
    }
    operator __plain() const { return __make<__plain>(*this); }

    constexpr T &operator[](int index) { return __values[index]; }
    constexpr T operator[](int index) const { return __values[index]; }

    template <int... I> using __picked = __vector<T, sizeof...(I)>;
    template <class... I> static constexpr bool __within(I... i) { return ((i < N) && ...); }
    template <int... I> __picked<I...> __pick() const { return __picked<I...>{__values[I]...}; }
    template <int... I> void __place(__picked<I...> value) {
        int next = 0;
        ((__values[I] = __lane(value, next++)), ...);
    }
    __SWIZZLES(x, r, 0)
    __SWIZZLES(y, g, 1)
    __SWIZZLES(z, b, 2)
    __SWIZZLES(w, a, 3)
};

// clang's comparisons of vectors give masks of integers, so each comparison is wrapped in this.
constexpr bool __relation(bool holds) { return holds; }
template <class V> __lanes<bool, __count(V)> __relation(V mask) {
    return __make<__lanes<bool, __count(V)>>(mask);
}

// The body of a function that computes each of `N` components with `expression`, which uses `i`.
#define __EACH(N, Result, ...)                                                                     \
    {                                                                                              \
        Result result;                                                                             \
        for (int i = 0; i < N; i++) result[i] = __VA_ARGS__;                                       \
        return result;                                                                             \
    }

#define __BOOL_OPERATOR(N, op)                                                                     \
    inline bool##N operator op(bool##N a, bool##N b) __EACH(N, bool##N, a[i] op b[i])
#define __BOOL_VECTOR(N)                                                                           \
    typedef __lanes<bool, N> bool##N;                                                              \
    inline bool##N operator!(bool##N a) __EACH(N, bool##N, !a[i])                                  \
    __BOOL_OPERATOR(N, ==) __BOOL_OPERATOR(N, !=) __BOOL_OPERATOR(N, &&) __BOOL_OPERATOR(N, ||)    \
    __BOOL_OPERATOR(N, &) __BOOL_OPERATOR(N, |) __BOOL_OPERATOR(N, ^)                              \
    namespace metal { using ::bool##N; }
__BOOL_VECTOR(2)
__BOOL_VECTOR(3)
__BOOL_VECTOR(4)

// An operator with a packed operand works on the unpacked one.
template <class V> struct __unpacked_of {
    typedef V type;
};
template <class T, int N> struct __unpacked_of<__lanes<T, N>> {
    typedef __vector<T, N> type;
};
template <class V> using __unpacked = typename __unpacked_of<V>::type;
template <class... V>
using __if_packed =
    metal::enable_if_t<(!__is_same(V, __unpacked<V>) || ...) && (__count(V) && ...)>;

#define __PACKED_OPERATOR(op)                                                                      \
    template <class A, class B, class = __if_packed<A, B>> auto operator op(A a, B b) {            \
        return __unpacked<A>(a) op __unpacked<B>(b);                                               \
    }
#define __PACKED_ARITHMETIC(op)                                                                    \
    __PACKED_OPERATOR(op)                                                                          \
    template <class T, int N, class B> void operator op##=(__lanes<T, N> &a, B b) { a = a op b; }
__PACKED_ARITHMETIC(+)
__PACKED_ARITHMETIC(-)
__PACKED_ARITHMETIC(*)
__PACKED_ARITHMETIC(/)
__PACKED_ARITHMETIC(%)
__PACKED_ARITHMETIC(&)
__PACKED_ARITHMETIC(|)
__PACKED_ARITHMETIC(^)
__PACKED_ARITHMETIC(<<)
__PACKED_ARITHMETIC(>>)
__PACKED_OPERATOR(==)
__PACKED_OPERATOR(!=)
__PACKED_OPERATOR(<)
__PACKED_OPERATOR(>)
__PACKED_OPERATOR(<=)
__PACKED_OPERATOR(>=)
template <class A, class = __if_packed<A>> auto operator-(A a) { return -__unpacked<A>(a); }
template <class A, class = __if_packed<A>> auto operator~(A a) { return ~__unpacked<A>(a); }

// `M(T, ...)` for each scalar type of a kind.
#define __FLOATS(M, ...) M(float, __VA_ARGS__) M(half, __VA_ARGS__)
#define __SHORT_INTEGERS(M, ...)                                                                   \
    M(char, __VA_ARGS__) M(uchar, __VA_ARGS__) M(short, __VA_ARGS__) M(ushort, __VA_ARGS__)        \
    M(int, __VA_ARGS__) M(uint, __VA_ARGS__)
#if __METAL_VERSION__ >= 220
#define __INTEGERS(M, ...)                                                                         \
    __SHORT_INTEGERS(M, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__)
#else
#define __INTEGERS __SHORT_INTEGERS
#endif
#define __NUMBERS(M, ...) __FLOATS(M, __VA_ARGS__) __INTEGERS(M, __VA_ARGS__)
// `M(T, N, ...)` for each length.
#define __LENGTHS(T, M, ...) M(T, 2, __VA_ARGS__) M(T, 3, __VA_ARGS__) M(T, 4, __VA_ARGS__)

#define __VECTOR_NAMES(T, N, ...)                                                                  \
    typedef metal::vec<T, N> T##N;                                                                 \
    typedef __lanes<T, N> packed_##T##N;                                                           \
    namespace metal { using ::T##N; using ::packed_##T##N; }
__NUMBERS(__LENGTHS, __VECTOR_NAMES)

template <class To, class From>
constexpr To as_type(From from)
    __requires(sizeof(To) == sizeof(From) && (__count(From) || __is_pointer(From)),
               "as_type needs scalars or vectors of one size") {
    return __builtin_bit_cast(To, from);
}

namespace metal {
using ::__make;
using ::as_type;
using ::uchar;
using ::uint;
using ::ushort;
#if __METAL_VERSION__ >= 220
using ::ulong;
#endif
template <class T, int N> using packed_vec = __lanes<T, N>;
template <class T> struct is_integral {
    enum : bool { value = __is_integral(__component<T>) };
};
} // namespace metal

// The library's functions are plain overloads, so that the calls that Metal finds ambiguous are
// ambiguous here. These define one for `T` from an expression in `x`, `y` and `z`, and for its
// vectors by components.
#define __VECTOR_1(T, N, name) inline T##N name(T##N x) __EACH(N, T##N, name(T(x[i])))
#define __VECTOR_2(T, N, name)                                                                     \
    inline T##N name(T##N x, T##N y) __EACH(N, T##N, name(T(x[i]), T(y[i])))
#define __VECTOR_3(T, N, name)                                                                     \
    inline T##N name(T##N x, T##N y, T##N z) __EACH(N, T##N, name(T(x[i]), T(y[i]), T(z[i])))
#define __UNARY(T, name, ...)                                                                      \
    inline T name(T x) { return __VA_ARGS__; }                                                     \
    __LENGTHS(T, __VECTOR_1, name)
#define __BINARY(T, name, ...)                                                                     \
    inline T name(T x, T y) { return __VA_ARGS__; }                                                \
    __LENGTHS(T, __VECTOR_2, name)
#define __TERNARY(T, name, ...)                                                                    \
    inline T name(T x, T y, T z) { return __VA_ARGS__; }                                           \
    __LENGTHS(T, __VECTOR_3, name)
