//! Reads a type from its keyword.

struct Scalar {
    /// Its variant of the library's `Scalar`.
    variant: &'static str,
    keyword: &'static str,
    /// What comes before `vec`, `mat` or `sampler`.
    prefix: &'static str,
}

const fn scalar(variant: &'static str, keyword: &'static str, prefix: &'static str) -> Scalar {
    Scalar { variant, keyword, prefix }
}

/// The commonest come first.
const SCALARS: [Scalar; 24] = [
    scalar("Float", "float", ""),
    scalar("Int", "int", "i"),
    scalar("Uint", "uint", "u"),
    scalar("Bool", "bool", "b"),
    scalar("Double", "double", "d"),
    scalar("Float16", "float16_t", "f16"),
    scalar("Int64", "int64_t", "i64"),
    scalar("Uint64", "uint64_t", "u64"),
    scalar("Int16", "int16_t", "i16"),
    scalar("Uint16", "uint16_t", "u16"),
    scalar("Int8", "int8_t", "i8"),
    scalar("Uint8", "uint8_t", "u8"),
    scalar("Float", "float32_t", "f32"),
    scalar("Double", "float64_t", "f64"),
    scalar("Int", "int32_t", "i32"),
    scalar("Uint", "uint32_t", "u32"),
    scalar("BFloat16", "bfloat16_t", "bf16"),
    scalar("FloatE5M2", "floate5m2_t", "fe5m2"),
    scalar("FloatE4M3", "floate4m3_t", "fe4m3"),
    scalar("FloatE3M2", "floate3m2_t", "fe3m2"),
    scalar("FloatE2M3", "floate2m3_t", "fe2m3"),
    scalar("FloatE2M1", "floate2m1_t", "fe2m1"),
    scalar("FloatUE8M0", "floatue8m0_t", "fue8m0"),
    scalar("FloatMxInt8", "floatmxint8_t", "fmxint8"),
];
/// How many of [`SCALARS`] need no extension in any modern version.
const BASIC_SCALARS: usize = 4;
/// Words, with their constants of `Type`.
const SPECIAL: [(&str, &str); 22] = [
    ("void", "VOID"),
    ("atomic_uint", "ATOMIC_UINT"),
    ("sampler", "SAMPLER"),
    ("samplerShadow", "SAMPLER_SHADOW"),
    ("accelerationStructureEXT", "ACCELERATION_STRUCTURE"),
    ("accelerationStructureNV", "ACCELERATION_STRUCTURE"),
    ("hitObjectNV", "HIT_OBJECT_NV"),
    ("rayQueryEXT", "RAY_QUERY"),
    ("hitObjectEXT", "HIT_OBJECT"),
    ("attachmentEXT", "ATTACHMENT"),
    ("iattachmentEXT", "IATTACHMENT"),
    ("uattachmentEXT", "UATTACHMENT"),
    ("pixelLocalANGLE", "PIXEL_LOCAL"),
    ("ipixelLocalANGLE", "IPIXEL_LOCAL"),
    ("upixelLocalANGLE", "UPIXEL_LOCAL"),
    // Only a declaration of a built-in function has the rest.
    ("string", "TEXT"),
    ("function", "FUNCTION"),
    ("array", "ANY_ARRAY"),
    ("structure", "ANY_STRUCT"),
    ("coopmat", "any(Template::CooperativeMatrix)"),
    ("tensorLayoutNV", "any(Template::TensorLayout)"),
    ("tensorViewNV", "any(Template::TensorView)"),
];
const IMAGE_KINDS: [(&str, &str); 4] = [
    ("sampler", "Combined"),
    ("texture", "Texture"),
    ("image", "Storage"),
    ("subpassInput", "Subpass"),
];
const DIMENSIONS: [(&str, &str); 9] = [
    ("1D", "D1"),
    ("2D", "D2"),
    ("3D", "D3"),
    ("Cube", "Cube"),
    ("2DRect", "Rect"),
    ("Buffer", "Buffer"),
    ("ExternalOES", "External"),
    ("External2DY2YEXT", "ExternalYuv"),
    ("", "D2"),
];

/// A type that needs no shader to hold it.
#[derive(Clone, PartialEq)]
pub struct Type {
    /// The Rust expression for it.
    pub expression: String,
    /// The position of its components' type in [`SCALARS`], if it is numeric.
    pub rarity: Option<usize>,
}

impl Type {
    pub fn parse(keyword: &str) -> Result<Self, String> {
        if let Some(ty) = numeric(keyword) {
            return Ok(ty);
        }
        match special(keyword).or_else(|| image(keyword)) {
            Some(expression) => Ok(Self { expression, rarity: None }),
            None => Err(format!("`{keyword}` is not a type")),
        }
    }

    pub fn array(self, length: &str) -> Self {
        Self { expression: format!("Type::short_array({}, {length})", self.expression), ..self }
    }
}

/// The keyword of the scalar type of this rarity, if it is `double` or a sized type.
pub fn rare_scalar(rarity: usize) -> Option<&'static str> {
    (rarity >= BASIC_SCALARS).then_some(SCALARS[rarity].keyword)
}

fn numeric(keyword: &str) -> Option<Type> {
    for (rarity, scalar) in SCALARS.iter().enumerate() {
        let size = if keyword == scalar.keyword {
            Some(("1", "1"))
        } else {
            keyword.strip_prefix(scalar.prefix).and_then(shape)
        };
        if let Some((columns, rows)) = size {
            let expression = match rows {
                "N" => format!("Type::declared_vector(Scalar::{}, 8)", scalar.variant),
                "8" | "16" => format!("Type::declared_vector(Scalar::{}, {rows})", scalar.variant),
                _ => format!("Type::matrix(Scalar::{}, {columns}, {rows})", scalar.variant),
            };
            return Some(Type { expression, rarity: Some(rarity) });
        }
    }
    None
}

/// The columns and rows of a keyword such as `vec3` or `mat2x4`.
fn shape(keyword: &str) -> Option<(&str, &str)> {
    match keyword.split_at_checked(3)? {
        ("vec", rows) => Some(("1", rows)),
        ("mat", size) => size.split_once('x').or(Some((size, size))),
        _ => None,
    }
}

fn special(keyword: &str) -> Option<String> {
    let (_, constant) = SPECIAL.iter().find(|(text, _)| *text == keyword)?;
    Some(format!("Type::{constant}"))
}

fn image(keyword: &str) -> Option<String> {
    let (texel, kind, mut rest) = split_image(keyword.trim_start_matches('_'))?;
    let shadow = remove_suffix(&mut rest, "Shadow");
    let arrayed = remove_suffix(&mut rest, "Array");
    let multisampled = remove_suffix(&mut rest, "MS");
    let (_, dimension) = DIMENSIONS.iter().find(|(text, _)| *text == rest)?;
    Some(format!(
        "Type::of_image(Image {{ kind: ImageKind::{kind}, texel: Scalar::{texel}, \
         dimension: Dimension::{dimension}, arrayed: {arrayed}, multisampled: {multisampled}, \
         shadow: {shadow} }})"
    ))
}

/// Splits `isampler2DArray` into `Int`, `Combined` and `2DArray`.
fn split_image(keyword: &str) -> Option<(&'static str, &'static str, &str)> {
    for texel in &SCALARS {
        let Some(unprefixed) = keyword.strip_prefix(texel.prefix) else { continue };
        for (text, kind) in IMAGE_KINDS {
            if let Some(rest) = unprefixed.strip_prefix(text) {
                return Some((texel.variant, kind, rest));
            }
        }
    }
    None
}

/// Returns whether `text` had `suffix`.
fn remove_suffix(text: &mut &str, suffix: &str) -> bool {
    let Some(shorter) = text.strip_suffix(suffix) else { return false };
    *text = shorter;
    true
}
