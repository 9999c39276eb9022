// The pack and unpack functions (section 6.14).

namespace metal {

// Each component is scaled to the range of `Field`.
template <class Field, int N> uint __pack(vec<float, N> x) {
    float scale = __low_bits(__width(Field()) - __is_signed(Field));
    vec<float, N> lowest = __is_signed(Field) ? -1 : 0;
    return as_type<uint>(__make<vec<Field, N>>(rint(clamp(x, lowest, 1.0f) * scale)));
}

template <class Field, int N> vec<float, N> __unpack(uint x) {
    float scale = __low_bits(__width(Field()) - __is_signed(Field));
    return max(__make<vec<float, N>>(as_type<vec<Field, N>>(x)) / scale, -1.0f);
}

#define __PACKING(T, format, Field, N)                                                             \
    inline uint pack_##T##_to_##format(T##N x) { return __pack<Field>(__make<float##N>(x)); }      \
    inline T##N unpack_##format##_to_##T(uint x) { return __make<T##N>(__unpack<Field, N>(x)); }
__FLOATS(__PACKING, unorm4x8, uchar, 4)
__FLOATS(__PACKING, snorm4x8, char, 4)
__FLOATS(__PACKING, unorm2x16, ushort, 2)
__FLOATS(__PACKING, snorm2x16, short, 2)

} // namespace metal
