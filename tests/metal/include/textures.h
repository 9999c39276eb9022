// Textures (sections 2.9 and 6.12). One template stands for them all, and each member says which of
// them have it. The runtime does the filtering.

namespace metal {

enum class access { sample, read, write, read_write };

enum class __shape { buffer, line, plane, multisample, volume, cube };

// A cube's texels are addressed by face, and an array's by layer. Each list is empty or one `uint`.
template <class...> struct __list;
template <class T, access Access, __shape Shape, bool IsDepth, class Face, class Layer>
struct __texture;

template <class T, access Access, __shape Shape, bool IsDepth, class... Face, class... Layer>
struct __texture<T, Access, Shape, IsDepth, __list<Face...>, __list<Layer...>> {
    enum : bool {
        __is_buffer = Shape == __shape::buffer,
        __is_line = Shape == __shape::line,
        __is_plane = Shape == __shape::plane,
        __is_multisample = Shape == __shape::multisample,
        __is_volume = Shape == __shape::volume,
        __is_cube = Shape == __shape::cube,
        __reads = Access != access::write,
        __writes = Access == access::write || Access == access::read_write,
        __samples = Access == access::sample && !__is_buffer && !__is_multisample,
        __gathers = __samples && (__is_plane || __is_cube),
        __has_atomics = __METAL_VERSION__ >= 310 && Access == access::read_write &&
                        __is_integral(T) && sizeof(T) == 4,
    };
    static_assert(IsDepth ? __is_same(T, float) : __count(T) == 1 && sizeof(T) >= 2,
                  "a texture cannot hold this type");
    static_assert(!__is_buffer || Access != access::sample, "a texture buffer is not sampled");
    static_assert(!__is_multisample || Access == access::read, "it can only be read");
    static_assert(!IsDepth || !__writes, "a depth texture is not written");

    enum : int { __axes = __is_buffer || __is_line ? 1 : __is_volume ? 3 : 2 };
    typedef vec<T, 4> __texel;
    typedef conditional_t<IsDepth, T, __texel> __result;
    typedef __vector<float, __axes + __is_cube> __point;
    typedef __vector<int, __axes> __offset;
    typedef conditional_t<__is_volume, gradient3d, gradient2d> __flat_gradient;
    typedef conditional_t<__is_cube, gradientcube, __flat_gradient> __gradient;

    unsigned long __handle;

#define __HAS(condition) __requires(condition, "this texture has no such function, or no access")

    uint get_width(uint lod = 0) const { return __extent(__handle, lod, 0); }
    uint get_height(uint lod = 0) const __HAS(__axes > 1) { return __extent(__handle, lod, 1); }
    uint get_depth(uint lod = 0) const __HAS(__is_volume) { return __extent(__handle, lod, 2); }
    uint get_array_size() const __HAS(sizeof...(Layer) > 0) {
        return __extent(__handle, 0, 2) / (__is_cube ? 6 : 1);
    }
    uint get_num_mip_levels() const __HAS(!__is_buffer && !__is_multisample) {
        return __level_count(__handle);
    }
    // The runtime keeps the samples as levels of one size.
    uint get_num_samples() const __HAS(__is_multisample) { return __level_count(__handle); }
    void fence() __HAS(Access == access::read_write) {}

#define __TEXEL_PARAMETERS(U) __vector<U, __axes> at, Face... face, Layer... layer
#define __TEXEL_ATOMIC(U, name, ...)                                                               \
    __texel atomic_##name(__TEXEL_PARAMETERS(U), __texel y) const __HAS(__has_atomics) {           \
        __texel x = read(at, face..., layer...);                                                   \
        write(__VA_ARGS__, at, face..., layer...);                                                 \
        return x;                                                                                  \
    }
#define __TEXEL_FUNCTIONS(U)                                                                       \
    __result read(__TEXEL_PARAMETERS(U)) const __HAS(__reads && !__is_multisample) {               \
        return __narrow(__load(__address(at, face..., layer..., 0)));                              \
    }                                                                                              \
    __result read(__TEXEL_PARAMETERS(U), U lod) const __HAS(__reads && !__is_buffer)               \
        __requires(!__is_line || lod == 0, "the level of a 1D texture is the constant 0") {        \
        return __narrow(__load(__address(at, face..., layer..., lod)));                            \
    }                                                                                              \
    void write(__texel value, __TEXEL_PARAMETERS(U), U lod = 0) const __HAS(__writes) {            \
        __store(__address(at, face..., layer..., lod), value);                                     \
    }                                                                                              \
    __texel atomic_load(__TEXEL_PARAMETERS(U)) const __HAS(__has_atomics) {                        \
        return read(at, face..., layer...);                                                        \
    }                                                                                              \
    void atomic_store(__TEXEL_PARAMETERS(U), __texel value) const __HAS(__has_atomics) {           \
        write(value, at, face..., layer...);                                                       \
    }                                                                                              \
    bool atomic_compare_exchange_weak(__TEXEL_PARAMETERS(U), thread __texel *expected,             \
                                      __texel desired) const __HAS(__has_atomics) {                \
        __texel found = read(at, face..., layer...);                                               \
        bool matches = found.x == expected->x;                                                     \
        write(matches ? desired : found, at, face..., layer...);                                   \
        *expected = found;                                                                         \
        return matches;                                                                            \
    }                                                                                              \
    __TEXEL_ATOMIC(U, exchange, y)                                                                 \
    __TEXEL_ATOMIC(U, fetch_add, x + y)                                                            \
    __TEXEL_ATOMIC(U, fetch_sub, x - y)                                                            \
    __TEXEL_ATOMIC(U, fetch_and, x & y)                                                            \
    __TEXEL_ATOMIC(U, fetch_or, x | y)                                                             \
    __TEXEL_ATOMIC(U, fetch_xor, x ^ y)                                                            \
    __TEXEL_ATOMIC(U, fetch_min, min(x, y))                                                        \
    __TEXEL_ATOMIC(U, fetch_max, max(x, y))
    __TEXEL_FUNCTIONS(uint)
    __TEXEL_FUNCTIONS(ushort)

    // The options are a level of detail, a clamp and an offset, in that order. Any may be left out.
    template <class... Options>
    __result sample(sampler s, __point at, Layer... layer, Options... options) const
        __HAS(__samples) {
        return __narrow(__look_up(__start(s, at, layer...), options...));
    }
    template <class... Options>
    T sample_compare(sampler s, __point at, Layer... layer, float value, Options... options) const
        __HAS(__samples && IsDepth) {
        return __look_up(__comparing(__start(s, at, layer...), value), options...).x;
    }

    __texel gather(sampler s, __point at, Layer... layer) const __HAS(__gathers) {
        return __gather(__start(s, at, layer...), 0, component::x);
    }
    __texel gather(sampler s, __point at, Layer... layer, int2 offset) const
        __HAS(__gathers && __is_plane) {
        return __gather(__start(s, at, layer...), offset, component::x);
    }
#define __CONSTANT(c) __requires(int(c) >= 0, "the component must be a constant")
    __texel gather(sampler s, __point at, Layer... layer, int2 offset, component c) const
        __HAS(__gathers && __is_plane && !IsDepth) __CONSTANT(c) {
        return __gather(__start(s, at, layer...), offset, c);
    }
    __texel gather(sampler s, __point at, Layer... layer, component c) const
        __HAS(__gathers && __is_cube && !IsDepth) __CONSTANT(c) {
        return __gather(__start(s, at, layer...), 0, c);
    }
    __texel gather_compare(sampler s, __point at, Layer... layer, float value) const
        __HAS(__gathers && IsDepth) {
        return __gather(__comparing(__start(s, at, layer...), value), 0, component::x);
    }
    __texel gather_compare(sampler s, __point at, Layer... layer, float value, int2 offset) const
        __HAS(__gathers && __is_plane && IsDepth) {
        return __gather(__comparing(__start(s, at, layer...), value), offset, component::x);
    }

#if __METAL_VERSION__ >= 220
    float calculate_unclamped_lod(sampler s, __point at) const __HAS(__samples && !__is_line) {
        __lookup lookup = __start(s, at, Layer(0)...);
        __differentiate(lookup);
        return __level_of_detail(__handle, &lookup);
    }
    float calculate_clamped_lod(sampler s, __point at) const __HAS(__samples && !__is_line) {
        return clamp(calculate_unclamped_lod(s, at), 0.0f, float(get_num_mip_levels() - 1));
    }
#endif

private:
    // The runtime's texels are four words.
    typedef vec<conditional_t<__is_integral(T), conditional_t<__is_signed(T), int, uint>, float>, 4>
        __words;

    template <class V> static void __copy(__component<V> *to, V from) {
        for (int i = 0; i < __count(V); i++) to[i] = __lane(from, i);
    }
    static __result __narrow(__texel texel) {
        if constexpr (IsDepth)
            return texel.x;
        else
            return texel;
    }

    template <class V> __words *__address(V at, Face... face, Layer... layer, uint lod) const {
        uint place[3] = {0, 0, (face + ... + 0) + (layer + ... + 0) * (__is_cube ? 6 : 1)};
        for (int axis = 0; axis < __axes; axis++) place[axis] = __lane(at, axis);
        return (__words *)__find_texel(__handle, place, lod);
    }
    static __texel __load(__words *texel) { return __make<__texel>(*texel); }
    void __store(__words *texel, __texel value) const {
        if (__is_helper()) return;
        for (uint i = 0; i < __channel_count(__handle); i++) (*texel)[i] = value[i];
    }

    static __lookup __start(sampler s, __point at, Layer... layer) {
        __lookup lookup = {s.__state, __axes, __is_cube, __is_integral(T), (layer + ... + 0)};
        __copy(lookup.point, at);
        return lookup;
    }
    static __lookup __comparing(__lookup lookup, float value) {
        lookup.compares = true;
        lookup.reference = value;
        return lookup;
    }
    static void __differentiate(__lookup &lookup) {
        if (!__is_fragment()) return;
        float3 at = {lookup.point[0], lookup.point[1], lookup.point[2]};
        __copy(lookup.dx, dfdx(at));
        __copy(lookup.dy, dfdy(at));
    }

    template <class Option> static constexpr int __position() {
        if (__is_line) return 0;
        if (__is_same(Option, bias) || __is_same(Option, level) || __is_same(Option, __gradient))
            return 1;
#if __METAL_VERSION__ >= 220
        if (__is_same(Option, min_lod_clamp)) return 2;
#endif
        return __is_same(__unpacked<Option>, __offset) && !__is_cube ? 3 : 0;
    }
    template <class... Options> static constexpr bool __are_in_order() {
        int last = 0;
        return ((__position<Options>() > last && (last = __position<Options>())) && ...);
    }

    template <class Option> static void __apply(__lookup &lookup, Option option) {
        if constexpr (__is_same(Option, __gradient)) {
            __copy(lookup.dx, option.__x);
            __copy(lookup.dy, option.__y);
        } else if constexpr (__position<Option>() == 1) {
            lookup.lod = option.__value;
            lookup.has_level = __is_same(Option, level);
        } else if constexpr (__position<Option>() == 2) {
            lookup.min_lod = option.__value;
        } else if constexpr (__position<Option>() == 3) {
            __copy(lookup.offset, option);
        }
    }

    template <class... Options> __texel __look_up(__lookup lookup, Options... options) const {
        static_assert(__are_in_order<Options...>(), "the lookup has no such options");
        if (!((__is_same(Options, level) || __is_same(Options, __gradient)) || ...))
            __differentiate(lookup);
        (__apply(lookup, options), ...);
        __words texel;
        __sample(__handle, &lookup, &texel);
        return __load(&texel);
    }

    __texel __gather(__lookup lookup, int2 offset, component c) const {
        __copy(lookup.offset, offset);
        __words texel;
        __gather_four(__handle, &lookup, int(c), &texel);
        return __load(&texel);
    }
};

#define __TEXTURE(name, usual, shape, is_depth, Face, Layer)                                       \
    template <class T, access Access = access::usual>                                              \
    using name = __texture<T, Access, __shape::shape, is_depth, __list<Face>, __list<Layer>>;
#define __TEXTURE_AND_ARRAY(name, usual, shape, is_depth, Face)                                    \
    __TEXTURE(name, usual, shape, is_depth, Face, )                                                \
    __TEXTURE(name##_array, usual, shape, is_depth, Face, uint)
__TEXTURE(texture_buffer, read, buffer, false, , )
__TEXTURE(texture3d, sample, volume, false, , )
__TEXTURE_AND_ARRAY(texture1d, sample, line, false, )
__TEXTURE_AND_ARRAY(texture2d, sample, plane, false, )
__TEXTURE_AND_ARRAY(texture2d_ms, read, multisample, false, )
__TEXTURE_AND_ARRAY(texturecube, sample, cube, false, uint)
__TEXTURE_AND_ARRAY(depth2d, sample, plane, true, )
__TEXTURE_AND_ARRAY(depth2d_ms, read, multisample, true, )
__TEXTURE_AND_ARRAY(depthcube, sample, cube, true, uint)

} // namespace metal
