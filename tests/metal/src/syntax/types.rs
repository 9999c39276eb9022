//! The names of Metal's own types.

const SCALARS: [&str; 11] =
    ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float"];

/// A scalar, or a vector that is not packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeric {
    pub scalar: &'static str,
    pub count: usize,
}

impl Numeric {
    pub fn named(name: &str) -> Option<Self> {
        let (stem, count) = match name.strip_suffix(['2', '3', '4']) {
            Some(stem) => (stem, name[stem.len()..].parse().ok()?),
            None => (name, 1),
        };
        let scalar = SCALARS.into_iter().find(|&scalar| scalar == stem)?;
        Some(Numeric { scalar, count })
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar, "half" | "float")
    }
}

pub fn is_vector(name: &str) -> bool {
    let plain = name.strip_prefix("packed_").unwrap_or(name);
    Numeric::named(plain).is_some_and(|numeric| numeric.count > 1)
}

pub fn is_matrix(name: &str) -> bool {
    let split = name.split_once('x');
    split.is_some_and(|(column, rows)| is_vector(column) && matches!(rows, "2" | "3" | "4"))
}

pub fn is_texture(name: &str) -> bool {
    let single = name.strip_suffix("_array").unwrap_or(name);
    let shape = single.strip_prefix("texture").or(single.strip_prefix("depth"));
    matches!(shape, Some("1d" | "2d" | "2d_ms" | "3d" | "cube" | "_buffer"))
}

/// Whether template arguments follow this name, whatever the source declares.
pub fn is_template(name: &str) -> bool {
    const NAMES: &str = "template static_cast reinterpret_cast const_cast as_type vec packed_vec \
        matrix array atomic interpolant mesh acceleration_structure intersection_query enable_if \
        enable_if_t conditional conditional_t is_same is_integral";
    is_texture(name) || NAMES.split(' ').any(|known| known == name)
}
