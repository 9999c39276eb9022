//! What the name of a texture lookup says of it (GLSL 4.60, 8.9).

use super::Builtin;

bitflags::bitflags! {
    /// The parts of a lookup's name. Those that have arguments are in the order of these.
    #[derive(Clone, Copy)]
    pub(crate) struct Lookup: u16 {
        const LOD = 1;
        const GRAD = 1 << 1;
        const OFFSET = 1 << 2;
        const OFFSETS = 1 << 3;
        const CLAMP = 1 << 4;
        const PROJ = 1 << 5;
        const FETCH = 1 << 6;
        const GATHER = 1 << 7;
        const SPARSE = 1 << 8;
    }
}

impl Builtin {
    /// What kind of lookup it is, if it is one.
    #[inline]
    pub(crate) fn lookup(self) -> Option<Lookup> {
        use {Builtin::*, Lookup as L};
        Some(match self {
            Texture => L::empty(),
            TextureOffset => L::OFFSET,
            TextureLod => L::LOD,
            TextureLodOffset => L::LOD | L::OFFSET,
            TextureGrad => L::GRAD,
            TextureGradOffset => L::GRAD | L::OFFSET,
            TextureProj => L::PROJ,
            TextureProjOffset => L::PROJ | L::OFFSET,
            TextureProjLod => L::PROJ | L::LOD,
            TextureProjLodOffset => L::PROJ | L::LOD | L::OFFSET,
            TextureProjGrad => L::PROJ | L::GRAD,
            TextureProjGradOffset => L::PROJ | L::GRAD | L::OFFSET,
            TexelFetch => L::FETCH,
            TexelFetchOffset => L::FETCH | L::OFFSET,
            TextureGather => L::GATHER,
            TextureGatherOffset => L::GATHER | L::OFFSET,
            TextureGatherOffsets => L::GATHER | L::OFFSETS,
            TextureClampARB => L::CLAMP,
            TextureOffsetClampARB => L::OFFSET | L::CLAMP,
            TextureGradClampARB => L::GRAD | L::CLAMP,
            TextureGradOffsetClampARB => L::GRAD | L::OFFSET | L::CLAMP,
            SparseTextureARB => L::SPARSE,
            SparseTextureOffsetARB => L::SPARSE | L::OFFSET,
            SparseTextureClampARB => L::SPARSE | L::CLAMP,
            SparseTextureOffsetClampARB => L::SPARSE | L::OFFSET | L::CLAMP,
            SparseTextureLodARB => L::SPARSE | L::LOD,
            SparseTextureLodOffsetARB => L::SPARSE | L::LOD | L::OFFSET,
            SparseTextureGradARB => L::SPARSE | L::GRAD,
            SparseTextureGradOffsetARB => L::SPARSE | L::GRAD | L::OFFSET,
            SparseTextureGradClampARB => L::SPARSE | L::GRAD | L::CLAMP,
            SparseTextureGradOffsetClampARB => L::SPARSE | L::GRAD | L::OFFSET | L::CLAMP,
            SparseTexelFetchARB => L::SPARSE | L::FETCH,
            SparseTexelFetchOffsetARB => L::SPARSE | L::FETCH | L::OFFSET,
            SparseTextureGatherARB => L::SPARSE | L::GATHER,
            SparseTextureGatherOffsetARB => L::SPARSE | L::GATHER | L::OFFSET,
            SparseTextureGatherOffsetsARB => L::SPARSE | L::GATHER | L::OFFSETS,
            _ => return None,
        })
    }
}
