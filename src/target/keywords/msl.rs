//! The names that a user's symbol cannot have in MSL.

use super::is_numeric_type;
use super::word_set::WordSet;

/// Whether `name` is a keyword, or is declared by Metal's library or by the writer.
pub(crate) fn is_keyword(name: &str) -> bool {
    RESERVED.contains(name)
        || PREDECLARED.contains(name)
        || is_numeric_type(name.strip_prefix("packed_").unwrap_or(name), &SCALARS)
        || name.contains(['_', '1', '2', '3', 'b'])
            && FAMILIES.iter().any(|it| name.starts_with(it))
}

const SCALARS: [&str; 12] = [
    "bfloat", "bool", "char", "float", "half", "int", "long", "short", "uchar", "uint", "ulong",
    "ushort",
];

/// How the names of other types, functions and macros start.
const FAMILIES: [&str; 35] = [
    "CHAR_",
    "FLT_",
    "FP_",
    "HALF_",
    "HUGE_",
    "INT_",
    "LONG_",
    "METAL_",
    "M_",
    "SHRT_",
    "UINT_",
    "_msl",
    "atomic_",
    "depth2d",
    "depthcube",
    "get_",
    "gradient2d",
    "gradient3d",
    "gradientcube",
    "is_function_",
    "is_null_",
    "memory_order",
    "pack_",
    "quad_",
    "simd_",
    "simdgroup_",
    "texture1d",
    "texture2d",
    "texture3d",
    "texture_buffer",
    "texturecube",
    "thread_scope",
    "threadgroup_",
    "ULONG_",
    "unpack_",
];

static RESERVED: WordSet = WordSet::new(
    "INFINITY MAXFLOAT MAXHALF NAN NULL alignas alignof and and_eq asm assert auto bitand bitor
     bool break case catch char char16_t char32_t class compl const const_cast constant constexpr
     continue decltype default defined delete device do double dynamic_cast else enum explicit
     export extern false float for fragment friend goto if inline int int16_t int32_t int64_t
     int8_t intptr_t kernel long main mesh metal mutable namespace new noexcept not not_eq nullptr
     object_data operator or or_eq private protected ptrdiff_t public ray_data register
     reinterpret_cast restrict return short signed size_t sizeof static static_assert static_cast
     struct switch template this thread thread_local threadgroup threadgroup_imageblock throw true
     try typedef typeid typename typeof uint16_t uint32_t uint64_t uint8_t uintptr_t union
     unsigned using vertex virtual void volatile wchar_t while xor xor_eq",
);

static PREDECLARED: WordSet = WordSet::new(
    "Inputs Outputs abs absdiff access acos acosh address addsat all any array array_ref as_type
     asin asinh atan atan2 atanh atomic bias border_color ceil clamp clz compare_func component
     coord copysign cos cosh cospi cross ctz determinant dfdx dfdy discard_fragment distance
     distance_squared divide dot exp exp10 exp2 extract_bits fabs faceforward fast fdim filter
     floor fma fmax fmax3 fmedian3 fmin fmin3 fmod fract frexp fwidth
     get_sample_position hadd ilogb in insert_bits
     interpolant interpolation isfinite isinf isnan isnormal isordered isunordered ldexp length
     length_squared level lod_clamp log log10 log2 mad24 madhi madsat mag_filter matrix max max3
     max_anisotropy median3 mem_flags mesh_grid_properties
     min min3 min_filter min_lod_clamp mip_filter mix modf mul24
     mulhi nextafter normalize out popcount pow powr precise raytracing reflect refract
     reverse_bits rhadd rint rotate round rsqrt sampler saturate select sign signbit sin sincos
     sinh sinpi smoothstep sqrt step subsat tan tanh tanpi topology transpose trunc uniform vec",
);
