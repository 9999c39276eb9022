//! What the host binds to a function.

use std::collections::BTreeMap;

use super::Words;

/// The argument tables of one function, by index. Running it updates the buffers and textures.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// The bytes of each buffer. In an argument buffer, a texture is its index as a `u64`.
    ///
    /// An acceleration structure is a `uint` that counts triangles, and then for each nine `float`s
    /// and a `uint` that says whether it is opaque.
    pub buffers: BTreeMap<u32, Vec<u8>>,
    /// The levels of each texture, or its samples if it has several.
    pub textures: BTreeMap<u32, Vec<Level>>,
    /// The samplers.
    pub samplers: BTreeMap<u32, Sampler>,
    /// The bytes of each function constant that is defined.
    pub constants: BTreeMap<u32, Vec<u8>>,
    /// The buffers whose first bytes are replaced by pointers, with the buffers that those reach.
    pub pointers: BTreeMap<u32, Vec<u32>>,
}

impl Resources {
    /// The buffer that stands for the payload of an object or mesh function.
    pub const PAYLOAD: u32 = 31;
}

/// One level of a texture.
#[derive(Clone, Debug)]
pub struct Level {
    /// Its width, its height, and its depth or its count of layers. A cube has six.
    pub size: [u32; 3],
    /// How many words of a texel a store changes.
    pub channels: u32,
    /// Row after row. A depth is the first word of its texel.
    pub texels: Vec<Words>,
}

/// How a texture is filtered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// Whether neighbouring texels are blended.
    pub is_linear: bool,
    /// How a level is chosen.
    pub mip_filter: MipFilter,
    /// What lies past the edges.
    pub address: Address,
    /// When a comparison with a depth passes.
    pub compare: Compare,
}

impl Sampler {
    /// Itself in an argument buffer: the fields of `__sampler_state`.
    pub fn bytes(&self) -> Vec<u8> {
        let (filter, address) = (u32::from(self.is_linear), self.address as u32);
        let (mip_filter, compare) = (self.mip_filter as u32, self.compare as u32);
        let fields = [filter, filter, mip_filter, address, address, address, compare, 0];
        fields.into_iter().flat_map(u32::to_ne_bytes).collect()
    }
}

/// Metal's `mip_filter`.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub enum MipFilter {
    #[default]
    None,
    Nearest,
    Linear,
}

/// Metal's `address`.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub enum Address {
    #[default]
    ClampToEdge,
    Repeat,
    MirroredRepeat,
    ClampToZero,
}

/// Metal's `compare_func`.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub enum Compare {
    #[default]
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}
