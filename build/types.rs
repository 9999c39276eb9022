//! Reads a type from its keyword.

/// Each scalar type's variant, keyword and prefix of `vec` and `mat`, the commonest first.
const SCALARS: [(&str, &str, &str); 16] = [
    ("Float", "float", ""),
    ("Int", "int", "i"),
    ("Uint", "uint", "u"),
    ("Bool", "bool", "b"),
    ("Double", "double", "d"),
    ("Float16", "float16_t", "f16"),
    ("Int64", "int64_t", "i64"),
    ("Uint64", "uint64_t", "u64"),
    ("Int16", "int16_t", "i16"),
    ("Uint16", "uint16_t", "u16"),
    ("Int8", "int8_t", "i8"),
    ("Uint8", "uint8_t", "u8"),
    ("Float", "float32_t", "f32"),
    ("Double", "float64_t", "f64"),
    ("Int", "int32_t", "i32"),
    ("Uint", "uint32_t", "u32"),
];
/// How many of [`SCALARS`] need no extension in any modern version.
const BASIC_SCALARS: usize = 4;
const SPECIAL: [(&str, &str); 5] = [
    ("void", "VOID"),
    ("atomic_uint", "ATOMIC_UINT"),
    ("sampler", "SAMPLER"),
    ("samplerShadow", "SAMPLER_SHADOW"),
    ("string", "TEXT"),
];
const IMAGE_KINDS: [(&str, &str); 4] = [
    ("sampler", "Combined"),
    ("texture", "Texture"),
    ("image", "Storage"),
    ("subpassInput", "Subpass"),
];
const DIMENSIONS: [(&str, &str); 8] = [
    ("1D", "D1"),
    ("2D", "D2"),
    ("3D", "D3"),
    ("Cube", "Cube"),
    ("2DRect", "Rect"),
    ("Buffer", "Buffer"),
    ("ExternalOES", "External"),
    ("", "D2"),
];

/// A type that needs no shader to hold it.
#[derive(Clone, PartialEq)]
pub struct Type {
    /// The Rust expression for it.
    pub expression: String,
    /// The place of its components' type in [`SCALARS`], if it is numeric.
    pub rarity: Option<usize>,
}

impl Type {
    pub fn parse(keyword: &str) -> Result<Self, String> {
        let opaque = || {
            special(keyword)
                .or_else(|| image(keyword))
                .map(|expression| Self { expression, rarity: None })
        };
        numeric(keyword).or_else(opaque).ok_or_else(|| format!("`{keyword}` is no type"))
    }

    pub fn array(self, length: &str) -> Self {
        Self { expression: format!("Type::short_array({}, {length})", self.expression), ..self }
    }
}

/// The keyword of the scalar type of this rarity, if it is `double` or a sized type.
pub fn rare_scalar(rarity: usize) -> Option<&'static str> {
    (rarity >= BASIC_SCALARS).then_some(SCALARS[rarity].1)
}

fn numeric(keyword: &str) -> Option<Type> {
    SCALARS.iter().enumerate().find_map(|(rarity, &(variant, scalar, prefix))| {
        let (columns, rows) =
            if keyword == scalar { ("1", "1") } else { shape(keyword.strip_prefix(prefix)?)? };
        Some(Type {
            expression: format!("Type::matrix(Scalar::{variant}, {columns}, {rows})"),
            rarity: Some(rarity),
        })
    })
}

fn shape(keyword: &str) -> Option<(&str, &str)> {
    match keyword.split_at_checked(3)? {
        ("vec", rows) => Some(("1", rows)),
        ("mat", size) => size.split_once('x').or(Some((size, size))),
        _ => None,
    }
}

fn special(keyword: &str) -> Option<String> {
    SPECIAL
        .iter()
        .find(|(text, _)| *text == keyword)
        .map(|(_, constant)| format!("Type::{constant}"))
}

fn image(keyword: &str) -> Option<String> {
    let (texel, kind, mut rest) = SCALARS[..3].iter().find_map(|&(texel, _, prefix)| {
        let rest = keyword.strip_prefix(prefix)?;
        IMAGE_KINDS.iter().find_map(|&(text, kind)| Some((texel, kind, rest.strip_prefix(text)?)))
    })?;
    let [shadow, arrayed, multisampled] = ["Shadow", "Array", "MS"]
        .map(|suffix| rest.strip_suffix(suffix).map(|shorter| rest = shorter).is_some());
    let (_, dimension) = DIMENSIONS.iter().find(|(text, _)| *text == rest)?;
    Some(format!(
        "Type::of_image(Image {{ kind: ImageKind::{kind}, texel: Scalar::{texel}, dimension: Dimension::{dimension}, \
         arrayed: {arrayed}, multisampled: {multisampled}, shadow: {shadow} }})"
    ))
}
