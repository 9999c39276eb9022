//! The names that a user's symbol cannot have in WGSL.

use super::starts_with_any;
use super::word_set::WordSet;

/// Whether `name` is a keyword or a reserved word, or would hide something that the writer names.
pub(crate) fn is_keyword(name: &str) -> bool {
    WORDS.contains(name) || is_in_predeclared_family(name)
}

static WORDS: WordSet = WordSet::new(concat!(
    // WGSL, "Keyword Summary" and "Reserved Words".
    "NULL Self abstract active alias alignas alignof as asm asm_fragment async attribute auto
     await become binding_array break case cast catch class co_await co_return co_yield coherent
     column_major common compile compile_fragment concept const const_assert const_cast consteval
     constexpr constinit continue continuing crate debugger decltype default delete demote
     demote_to_helper diagnostic discard do dynamic_cast else enable enum explicit export extends
     extern external fallthrough false filter final finally fn for friend from fxgroup get goto
     groupshared highp if impl implements import inline instanceof interface layout let loop lowp
     macro macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept
     noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator
     override package packoffset partition pass patch pixelfragment precise precision premerge
     priv protected pub public readonly ref regardless register reinterpret_cast require requires
     resource restrict return self set shared sizeof smooth snorm static static_assert
     static_cast std struct subroutine super switch target template this thread_local throw trait
     true try type typedef typeid typename typeof union unless unorm unsafe unsized use using var
     varying virtual volatile wgsl where while with writeonly yield ",
    // What is predeclared.
    "Outputs abs acos acosh all any array arrayLength asin asinh atan atan2 atanh atomic bitcast
     bool ceil clamp cos cosh countOneBits cross degrees determinant distance dot dpdx dpdxCoarse
     dpdxFine dpdy dpdyCoarse dpdyFine exp exp2 extractBits f16 f32 f64 faceForward
     firstLeadingBit firstTrailingBit floor fma fract function fwidth fwidthCoarse fwidthFine i16
     i32 i64 immediate insertBits inverseSqrt ldexp length log log2 main max min mix normalize
     out pow private ptr quadBroadcast quadSwapDiagonal quadSwapX quadSwapY radians read
     read_write reflect refract reverseBits round sampler sampler_comparison saturate select sign
     sin sinh smoothstep sqrt step storage storageBarrier tan tanh transpose trunc u16 u32 u64
     uniform workgroup workgroupBarrier workgroupUniformLoad write",
));

/// The likes of `vec3f`, `mat2x4h`, `rgba8unorm`, `texture_2d` and `textureSample`.
fn is_in_predeclared_family(name: &str) -> bool {
    let ends_like_format = || ["norm", "int", "float"].iter().any(|ending| name.ends_with(ending));
    match name.as_bytes() {
        [b'v', b'e', b'c', b'2'..=b'4', rest @ ..] => rest.len() <= 1,
        [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4', rest @ ..] => rest.len() <= 1,
        [b'r', ..] => name.contains(|it: char| it.is_ascii_digit()) && ends_like_format(),
        [b'a', ..] => is_in_family(name, "atomic", &ATOMIC),
        [b'd', ..] => is_in_family(name, "dot4", &["I8Packed", "U8Packed"]),
        [b'p', ..] => is_in_family(name, "pack", &PACKED),
        [b's', ..] => is_in_family(name, "subgroup", &SUBGROUP),
        [b't', ..] => is_in_family(name, "texture", &TEXTURE),
        [b'u', ..] => is_in_family(name, "unpack", &PACKED),
        _ => false,
    }
}

const ATOMIC: [&str; 10] =
    ["Add", "And", "Compare", "Exchange", "Load", "Max", "Min", "Or", "Store", "Xor"];
const PACKED: [&str; 2] = ["2x16", "4x8"];
const SUBGROUP: [&str; 14] = [
    "Add",
    "All",
    "And",
    "Any",
    "Ba",
    "Broadcast",
    "Exclusive",
    "Inclusive",
    "Max",
    "Min",
    "Mul",
    "Or",
    "Shuffle",
    "Xor",
];
const TEXTURE: [&str; 14] = [
    "_2d",
    "_3d",
    "_cube",
    "_depth_",
    "_multisampled_",
    "_storage_",
    "Atomic",
    "Barrier",
    "Dimensions",
    "Gather",
    "Load",
    "Num",
    "Sample",
    "Store",
];

fn is_in_family(name: &str, family: &str, members: &[&str]) -> bool {
    name.strip_prefix(family).is_some_and(|rest| starts_with_any(rest, members))
}
