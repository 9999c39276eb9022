// The integer functions (section 6.3).

#define CHAR_BIT 8
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 4294967295u

namespace metal {

// Wide enough for the sum or the product of any two integers.
typedef __int128 __exact;

template <class T> constexpr int __width(T) { return 8 * sizeof(T); }
template <class T> constexpr unsigned long __low_bits(T count) {
    return count >= 64 ? ~0ul : (1ul << count) - 1;
}
template <class T> unsigned long __bits(T x) { return x & __low_bits(__width(x)); }

template <class T> T __saturated(T like, __exact value) {
    __exact highest = __low_bits(__width(like) - __is_signed(T));
    __exact lowest = __is_signed(T) ? -highest - 1 : 0;
    return value < lowest ? lowest : value > highest ? highest : value;
}

template <class T> T __extract_bits(T x, uint offset, uint bits) {
    if (bits == 0) return 0;
    unsigned long field = __bits(x) >> offset & __low_bits(bits);
    bool is_negative = __is_signed(T) && field >> (bits - 1);
    return is_negative ? field | ~__low_bits(bits) : field;
}

template <class T> T __insert_bits(T base, T insert, uint offset, uint bits) {
    unsigned long mask = __low_bits(bits) << offset;
    return (__bits(base) & ~mask) | (__bits(insert) << offset & mask);
}

template <class T> T __rotate(T x, T by) {
    int left = by & (__width(x) - 1);
    return left == 0 ? x : __bits(x) << left | __bits(x) >> (__width(x) - left);
}

__INTEGERS(__UNARY, abs, x < 0 ? -x : x)
__INTEGERS(__UNARY, clz, x == 0 ? __width(x) : __builtin_clzl(__bits(x)) - 64 + __width(x))
__INTEGERS(__UNARY, ctz, x == 0 ? __width(x) : __builtin_ctzl(__bits(x)))
__INTEGERS(__UNARY, popcount, __builtin_popcountl(__bits(x)))
__INTEGERS(__UNARY, reverse_bits, __builtin_bitreverse64(__bits(x)) >> (64 - __width(x)))
__INTEGERS(__BINARY, absdiff, x < y ? y - x : x - y)
__INTEGERS(__BINARY, addsat, __saturated(x, __exact(x) + y))
__INTEGERS(__BINARY, subsat, __saturated(x, __exact(x) - y))
__INTEGERS(__BINARY, hadd, (__exact(x) + y) >> 1)
__INTEGERS(__BINARY, rhadd, (__exact(x) + y + 1) >> 1)
__INTEGERS(__BINARY, max, x < y ? y : x)
__INTEGERS(__BINARY, min, y < x ? y : x)
__INTEGERS(__BINARY, mulhi, __exact(x) * y >> __width(x))
__INTEGERS(__BINARY, rotate, __rotate(x, y))
__INTEGERS(__TERNARY, clamp, min(max(x, y), z))
__INTEGERS(__TERNARY, madhi, mulhi(x, y) + z)
__INTEGERS(__TERNARY, madsat, __saturated(x, __exact(x) * y + z))
__INTEGERS(__TERNARY, max3, max(max(x, y), z))
__INTEGERS(__TERNARY, min3, min(min(x, y), z))
__INTEGERS(__TERNARY, median3, max(min(x, y), min(max(x, y), z)))
__BINARY(int, mul24, (x * y))
__BINARY(uint, mul24, (x * y))
__TERNARY(int, mad24, (x * y + z))
__TERNARY(uint, mad24, (x * y + z))

#define __BIT_FIELD_VECTORS(T, N, ...)                                                             \
    inline T##N extract_bits(T##N x, uint offset, uint bits)                                       \
        __EACH(N, T##N, __extract_bits<T>(x[i], offset, bits))                                     \
    inline T##N insert_bits(T##N base, T##N insert, uint offset, uint bits)                        \
        __EACH(N, T##N, __insert_bits<T>(base[i], insert[i], offset, bits))
#define __BIT_FIELDS(T, ...)                                                                       \
    inline T extract_bits(T x, uint offset, uint bits) { return __extract_bits(x, offset, bits); } \
    inline T insert_bits(T base, T insert, uint offset, uint bits) {                               \
        return __insert_bits(base, insert, offset, bits);                                          \
    }                                                                                              \
    __LENGTHS(T, __BIT_FIELD_VECTORS)
__INTEGERS(__BIT_FIELDS)

} // namespace metal
