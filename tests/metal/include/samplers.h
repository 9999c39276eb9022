// Samplers, and the options of a lookup (sections 2.10 and 6.12).

namespace metal {

enum class coord { normalized, pixel };
enum class filter { nearest, linear };
enum class min_filter { nearest, linear };
enum class mag_filter { nearest, linear };
enum class mip_filter { none, nearest, linear };
#define __ADDRESS_MODES clamp_to_edge, repeat, mirrored_repeat, clamp_to_zero, clamp_to_border
enum class address { __ADDRESS_MODES };
enum class s_address { __ADDRESS_MODES };
enum class t_address { __ADDRESS_MODES };
enum class r_address { __ADDRESS_MODES };
// The bits say whether the comparison passes if the reference is less, equal or greater.
enum class compare_func {
    never,
    less,
    equal,
    less_equal,
    greater,
    not_equal,
    greater_equal,
    always,
    none
};

struct sampler {
    __sampler_state __state = {};

    constexpr sampler() {}
    template <class... Options, class = enable_if_t<(__is_enum(Options) && ...)>>
    constexpr explicit sampler(Options... options) {
        (set(options), ...);
    }

private:
    constexpr void set(coord value) { __state.in_pixels = int(value); }
    constexpr void set(filter value) { __state.min_linear = __state.mag_linear = int(value); }
    constexpr void set(min_filter value) { __state.min_linear = int(value); }
    constexpr void set(mag_filter value) { __state.mag_linear = int(value); }
    constexpr void set(mip_filter value) { __state.mip_filter = int(value); }
    constexpr void set(s_address value) { __state.address[0] = int(value); }
    constexpr void set(t_address value) { __state.address[1] = int(value); }
    constexpr void set(r_address value) { __state.address[2] = int(value); }
    constexpr void set(address value) {
        for (int axis = 0; axis < 3; axis++) __state.address[axis] = int(value);
    }
    constexpr void set(compare_func value) { __state.compare = int(value); }
};

enum class component { x, y, z, w };

#define __FLOAT_OPTION(name)                                                                       \
    struct name {                                                                                  \
        float __value;                                                                             \
        constexpr name(float value) : __value(value) {}                                            \
    };
__FLOAT_OPTION(bias)
__FLOAT_OPTION(level)
#if __METAL_VERSION__ >= 220
__FLOAT_OPTION(min_lod_clamp)
#endif

#define __GRADIENT(name, V)                                                                        \
    struct name {                                                                                  \
        V __x, __y;                                                                                \
        constexpr name(V x, V y) : __x(x), __y(y) {}                                               \
    };
__GRADIENT(gradient2d, float2)
__GRADIENT(gradient3d, float3)
__GRADIENT(gradientcube, float3)

} // namespace metal
