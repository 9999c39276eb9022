//! The arguments of a texture lookup, by their meaning (GLSL 4.60, 8.9).

use super::{Builtin, Overload};
use crate::tree::{Dimension, Image};

/// A call of `texture`, `texelFetch`, `textureGather` or one of their variants, taken apart.
///
/// `T` is whatever stands for an argument: its node, or the value that a writer has made of it. The
/// sampler is always the first argument. The fields from `coordinates` on are in the order of the
/// other arguments, so a writer that goes down the fields evaluates them from left to right.
///
/// `textureProjLodOffset(shadow_map, p, level, shift)` is a [`LookupKind::Sample`] that
/// `is_projective`. It has the `coordinates` `p`, the `reference` `Component(2)`, the `lod` `level`
/// and the `offset` `shift`. All other fields are `None`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureLookup<T> {
    pub kind: LookupKind,
    /// The type of the sampler.
    pub image: Image,
    /// Whether the last component of `coordinates` divides the others, the reference included.
    pub is_projective: bool,
    /// Whether it is of the `shadow2D` family, which returns a comparison as a `vec4`.
    pub is_legacy_shadow: bool,

    /// The position, followed by any array layer, reference and divisor.
    pub coordinates: T,
    /// What a shadow sampler compares the depth with.
    pub reference: Option<DepthReference<T>>,
    /// The level of detail. It is an `int` for a fetch, and otherwise a `float`.
    pub lod: Option<T>,
    /// Which sample of a multisampled texture is fetched.
    pub sample: Option<T>,
    /// The derivatives of the position in x and in y.
    pub gradients: Option<[T; 2]>,
    /// In texels. Only that of a gather may be computed.
    pub offset: Option<T>,
    /// The constant array of `textureGatherOffsets`, with an offset for each of the four texels.
    pub offsets: Option<T>,
    /// The lowest level of detail that may be used.
    pub min_lod: Option<T>,
    /// The `out` argument of a sparse lookup, whose result is then the residency code.
    pub sparse_texel: Option<T>,
    /// The constant that says which component is gathered. The default is 0.
    pub component: Option<T>,
    /// What is added to an implicit level of detail.
    pub bias: Option<T>,
}

/// How a lookup reads its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LookupKind {
    /// It filters them. Without a `lod` or `gradients`, the level of detail is implicit.
    Sample,
    /// It reads one, by integer coordinates.
    Fetch,
    /// It reads one component of each of four, at the base level.
    Gather,
}

/// Where the reference of a depth comparison is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DepthReference<T> {
    /// In this component of the coordinates.
    Component(u32),
    /// In an argument of its own.
    Argument(T),
}

impl<T: Copy> TextureLookup<T> {
    /// Sorts all `arguments` of a call of `overload`, the sampler included, if that is a lookup.
    pub fn new(overload: Overload, arguments: &[T]) -> Option<Self> {
        let name = name_parts(overload.function())?;
        let image = overload.parameters().first()?.ty.image()?;
        let kind = if name.contains(NameParts::FETCH) {
            LookupKind::Fetch
        } else if name.contains(NameParts::GATHER) {
            LookupKind::Gather
        } else {
            LookupKind::Sample
        };
        let fetches_level = kind == LookupKind::Fetch && has_levels(image);

        let mut rest = arguments.iter().copied().skip(1);
        let mut next_if = |is_present: bool| if is_present { rest.next() } else { None };
        let coordinates = next_if(true)?;
        let reference = match reference_component(kind, image) {
            _ if !image.shadow => None,
            Some(component) => Some(DepthReference::Component(component)),
            None => Some(DepthReference::Argument(next_if(true)?)),
        };
        let has_gradients = name.contains(NameParts::GRAD);
        Some(Self {
            kind,
            image,
            is_projective: name.contains(NameParts::PROJ),
            is_legacy_shadow: name.contains(NameParts::SHADOW),
            coordinates,
            reference,
            lod: next_if(name.contains(NameParts::LOD) || fetches_level),
            sample: next_if(image.multisampled),
            gradients: if has_gradients { Some([next_if(true)?, next_if(true)?]) } else { None },
            offset: next_if(name.contains(NameParts::OFFSET)),
            offsets: next_if(name.contains(NameParts::OFFSETS)),
            min_lod: next_if(name.contains(NameParts::CLAMP)),
            sparse_texel: next_if(name.contains(NameParts::SPARSE)),
            component: next_if(kind == LookupKind::Gather),
            bias: next_if(true),
        })
    }

    /// Whether the call states the level of detail, or the gradients that it follows from.
    pub fn has_explicit_lod(&self) -> bool {
        self.lod.is_some() || self.gradients.is_some()
    }
}

fn has_levels(image: Image) -> bool {
    !image.multisampled && !matches!(image.dimension, Dimension::Rect | Dimension::Buffer)
}

/// The component of the coordinates that holds the reference, unless that is an argument.
fn reference_component(kind: LookupKind, image: Image) -> Option<u32> {
    match image.dimension {
        _ if kind == LookupKind::Gather => None,
        Dimension::Cube if image.arrayed => None,
        Dimension::Cube => Some(3),
        Dimension::D2 if image.arrayed => Some(3),
        // A 1D texture that is no array leaves the second component unused.
        _ => Some(2),
    }
}

bitflags::bitflags! {
    /// The words that a lookup's name is made of.
    #[derive(Clone, Copy)]
    struct NameParts: u16 {
        const LOD = 1;
        const GRAD = 1 << 1;
        const OFFSET = 1 << 2;
        const OFFSETS = 1 << 3;
        const CLAMP = 1 << 4;
        const PROJ = 1 << 5;
        const FETCH = 1 << 6;
        const GATHER = 1 << 7;
        const SPARSE = 1 << 8;
        const SHADOW = 1 << 9;
    }
}

fn name_parts(function: Builtin) -> Option<NameParts> {
    use {Builtin::*, NameParts as N};
    Some(match function {
        Texture => N::empty(),
        TextureOffset => N::OFFSET,
        TextureLod => N::LOD,
        TextureLodOffset => N::LOD | N::OFFSET,
        TextureGrad => N::GRAD,
        TextureGradOffset => N::GRAD | N::OFFSET,
        TextureProj => N::PROJ,
        TextureProjOffset => N::PROJ | N::OFFSET,
        TextureProjLod => N::PROJ | N::LOD,
        TextureProjLodOffset => N::PROJ | N::LOD | N::OFFSET,
        TextureProjGrad => N::PROJ | N::GRAD,
        TextureProjGradOffset => N::PROJ | N::GRAD | N::OFFSET,
        TexelFetch => N::FETCH,
        TexelFetchOffset => N::FETCH | N::OFFSET,
        TextureGather => N::GATHER,
        TextureGatherOffset => N::GATHER | N::OFFSET,
        TextureGatherOffsets => N::GATHER | N::OFFSETS,
        TextureClampARB => N::CLAMP,
        TextureOffsetClampARB => N::OFFSET | N::CLAMP,
        TextureGradClampARB => N::GRAD | N::CLAMP,
        TextureGradOffsetClampARB => N::GRAD | N::OFFSET | N::CLAMP,
        SparseTextureARB => N::SPARSE,
        SparseTextureOffsetARB => N::SPARSE | N::OFFSET,
        SparseTextureClampARB => N::SPARSE | N::CLAMP,
        SparseTextureOffsetClampARB => N::SPARSE | N::OFFSET | N::CLAMP,
        SparseTextureLodARB => N::SPARSE | N::LOD,
        SparseTextureLodOffsetARB => N::SPARSE | N::LOD | N::OFFSET,
        SparseTextureGradARB => N::SPARSE | N::GRAD,
        SparseTextureGradOffsetARB => N::SPARSE | N::GRAD | N::OFFSET,
        SparseTextureGradClampARB => N::SPARSE | N::GRAD | N::CLAMP,
        SparseTextureGradOffsetClampARB => N::SPARSE | N::GRAD | N::OFFSET | N::CLAMP,
        SparseTexelFetchARB => N::SPARSE | N::FETCH,
        SparseTexelFetchOffsetARB => N::SPARSE | N::FETCH | N::OFFSET,
        SparseTextureGatherARB => N::SPARSE | N::GATHER,
        SparseTextureGatherOffsetARB => N::SPARSE | N::GATHER | N::OFFSET,
        SparseTextureGatherOffsetsARB => N::SPARSE | N::GATHER | N::OFFSETS,
        Shadow2D => N::SHADOW,
        Shadow2DOffset => N::SHADOW | N::OFFSET,
        Shadow2DLod => N::SHADOW | N::LOD,
        Shadow2DLodOffset => N::SHADOW | N::LOD | N::OFFSET,
        Shadow2DGradARB => N::SHADOW | N::GRAD,
        Shadow2DGradOffset => N::SHADOW | N::GRAD | N::OFFSET,
        Shadow2DProj => N::SHADOW | N::PROJ,
        Shadow2DProjOffset => N::SHADOW | N::PROJ | N::OFFSET,
        Shadow2DProjLod => N::SHADOW | N::PROJ | N::LOD,
        Shadow2DProjLodOffset => N::SHADOW | N::PROJ | N::LOD | N::OFFSET,
        Shadow2DProjGradARB => N::SHADOW | N::PROJ | N::GRAD,
        Shadow2DProjGradOffset => N::SHADOW | N::PROJ | N::GRAD | N::OFFSET,
        _ => return None,
    })
}
