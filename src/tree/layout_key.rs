//! The table of layout qualifiers.

use super::Scalar;
use crate::dialect::Extension::*;
use crate::dialect::Stage::*;
use crate::dialect::{Api, Availability, Extension, Stage};

const NO: u16 = Availability::NO_VERSION;
const ALWAYS: Availability = Availability::ALWAYS;
const VULKAN: Availability = since(310, 140).only(Api::Vulkan);
/// No source can state it. It says where the parts of a resource are bound, for a target that binds
/// them one by one, or which intrinsics stand on a declaration.
const INTERNAL: Availability = since(NO, NO);
const BLOCKS: Availability = since(300, 140).or(&[ARB_uniform_buffer_object]);
const ENHANCED: Availability = since(NO, 440).or(&[ARB_enhanced_layouts]);
const GEOMETRY: Availability = ALWAYS.in_stages(&[Geometry]);
const EVALUATION: Availability = ALWAYS.in_stages(&[TessEvaluation]);
const IMAGES: Availability = since(310, 420).or(&[ARB_shader_image_load_store]);
const DESKTOP_IMAGES: Availability = since(NO, 420).or(&[ARB_shader_image_load_store]);
const INTERLOCK: Availability =
    with(&[ARB_fragment_shader_interlock, NV_fragment_shader_interlock]).in_stages(&[Fragment]);
const DEPTH: Availability = since(NO, 420)
    .or(&[EXT_conservative_depth, ARB_conservative_depth, AMD_conservative_depth])
    .in_stages(&[Fragment]);
const BLEND: Availability =
    since(320, NO).or(&[KHR_blend_equation_advanced]).in_stages(&[Fragment]);

const WORK_GROUPS: Availability = since(310, 430).or(&[ARB_compute_shader]).in_stages(IN_GROUPS);
const IN_GROUPS: &[Stage] = &[Compute, Task, Mesh];
const PRIMITIVES: Availability = ALWAYS.in_stages(&[Geometry, Mesh]);
const INT64_IMAGES: Availability = with(&[EXT_shader_image_int64]);
const QUAD_CONTROL: Availability = with(&[EXT_shader_quad_control]);
const TILE_IMAGES: Availability = with(&[EXT_shader_tile_image]).in_stages(&[Fragment]);

const fn with(extensions: &'static [Extension]) -> Availability {
    since(NO, NO).or(extensions)
}

const fn since(es: u16, gl: u16) -> Availability {
    Availability::since(es, gl)
}

/// What sort of layout qualifier a [`LayoutKey`] is. From `Packing` on, the keys of a group exclude
/// each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayoutGroup {
    /// It takes `= N`.
    Number,
    /// It stands alone.
    Flag,
    /// An advanced blend equation that the outputs support.
    Blend,
    /// A block's memory layout.
    Packing,
    /// `row_major` or `column_major`.
    MatrixOrder,
    /// What a geometry or tessellation stage consumes or produces.
    Primitive,
    /// How tessellation spaces vertices.
    Spacing,
    /// `cw` or `ccw`.
    Winding,
    /// The scope of a fragment interlock.
    Interlock,
    /// Which invocations of a work group are neighbours in a derivative.
    DerivativeGroup,
    /// Which way `gl_FragDepth` moves.
    Depth,
    /// An image's format, by the type of its texels.
    Format(Scalar),
}

macro_rules! layout_keys {
    ($($key:ident $name:literal $group:ident $(($texel:expr))?: $availability:expr;)*) => {
        /// A name in `layout(...)`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum LayoutKey { $(#[doc = concat!("`", $name, "`")] $key),* }

        impl LayoutKey {
            /// Every key.
            pub const ALL: &[Self] = &[$(Self::$key),*];

            /// Its spelling.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$key => $name),* }
            }

            /// The key that is spelled `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$key),)* _ => None }
            }

            /// What sort of key it is.
            pub const fn group(self) -> LayoutGroup {
                match self { $(Self::$key => LayoutGroup::$group $(($texel))?),* }
            }

            /// Where it exists, on at least some kind of declaration.
            pub const fn availability(self) -> &'static Availability {
                match self { $(Self::$key => &const { $availability }),* }
            }
        }
    };
}

layout_keys! {
    Location "location" Number:
        since(300, 330).or(&[ARB_explicit_attrib_location, ARB_separate_shader_objects]);
    Index "index" Number:
        since(NO, 330).or(&[EXT_blend_func_extended, ARB_explicit_attrib_location]);
    Binding "binding" Number:
        since(310, 420).or(&[ARB_shading_language_420pack, ARB_shader_atomic_counters]);
    Offset "offset" Number: since(310, 420).or(&[ARB_shader_atomic_counters, ARB_enhanced_layouts]);
    Component "component" Number: ENHANCED;
    Align "align" Number: ENHANCED;
    XfbBuffer "xfb_buffer" Number: ENHANCED;
    XfbOffset "xfb_offset" Number: ENHANCED;
    XfbStride "xfb_stride" Number: ENHANCED;
    Stream "stream" Number: since(NO, 400).or(&[ARB_gpu_shader5]).in_stages(&[Geometry]);
    Set "set" Number: VULKAN;
    ElementBinding "element_binding" Number: INTERNAL;
    DefaultBlock "default_block" Number: INTERNAL;
    Padding "padding" Number: INTERNAL;
    Size "size" Number: INTERNAL;
    Atomic "atomic" Number: INTERNAL;
    SamplerSet "sampler_set" Number: INTERNAL;
    SamplerBinding "sampler_binding" Number: INTERNAL;
    MetalSlot "metal_slot" Number: INTERNAL;
    Intrinsics "intrinsics" Number: INTERNAL;
    InputAttachmentIndex "input_attachment_index" Number: VULKAN;
    ConstantId "constant_id" Number: VULKAN;
    PushConstant "push_constant" Flag: VULKAN;
    BufferReference "buffer_reference" Flag: since(NO, NO).or(&[EXT_buffer_reference]);
    BufferReferenceAlign "buffer_reference_align" Number: since(NO, NO).or(&[EXT_buffer_reference]);
    DescriptorHeap "descriptor_heap" Flag: since(NO, NO).or(&[EXT_descriptor_heap]);
    DescriptorStride "descriptor_stride" Number: with(&[EXT_descriptor_heap]);
    ShaderRecord "shaderRecordEXT" Flag: with(&[EXT_ray_tracing]);
    ShaderRecordNV "shaderRecordNV" Flag: with(&[NV_ray_tracing]);
    HitObjectShaderRecordNV "hitobjectshaderrecordnv" Flag: with(&[NV_shader_invocation_reorder]);
    HitObjectShaderRecord "hitobjectshaderrecordext" Flag: with(&[EXT_shader_invocation_reorder]);
    Shared "shared" Packing: BLOCKS.only(Api::OpenGl);
    Packed "packed" Packing: BLOCKS.only(Api::OpenGl);
    Std140 "std140" Packing: BLOCKS;
    Std430 "std430" Packing:
        since(310, 430).or(&[ARB_shader_storage_buffer_object, EXT_scalar_block_layout]);
    Scalar "scalar" Packing: since(NO, NO).or(&[EXT_scalar_block_layout]);
    RowMajor "row_major" MatrixOrder: BLOCKS;
    ColumnMajor "column_major" MatrixOrder: BLOCKS;
    LocalSizeX "local_size_x" Number: WORK_GROUPS;
    LocalSizeY "local_size_y" Number: WORK_GROUPS;
    LocalSizeZ "local_size_z" Number: WORK_GROUPS;
    LocalSizeXId "local_size_x_id" Number: VULKAN.in_stages(IN_GROUPS);
    LocalSizeYId "local_size_y_id" Number: VULKAN.in_stages(IN_GROUPS);
    LocalSizeZId "local_size_z_id" Number: VULKAN.in_stages(IN_GROUPS);
    DerivativeGroupQuads "derivative_group_quadsKHR" DerivativeGroup:
        with(&[KHR_compute_shader_derivatives]).in_stages(IN_GROUPS);
    DerivativeGroupLinear "derivative_group_linearKHR" DerivativeGroup:
        with(&[KHR_compute_shader_derivatives]).in_stages(IN_GROUPS);
    DerivativeGroupQuadsNV "derivative_group_quadsNV" DerivativeGroup:
        with(&[NV_compute_shader_derivatives]).in_stages(&[Compute]);
    DerivativeGroupLinearNV "derivative_group_linearNV" DerivativeGroup:
        with(&[NV_compute_shader_derivatives]).in_stages(&[Compute]);
    QuadDerivatives "quad_derivatives" Flag: QUAD_CONTROL;
    FullQuads "full_quads" Flag: QUAD_CONTROL.in_stages(&[Fragment]);
    PrimitiveCulling "primitive_culling" Flag: with(&[EXT_ray_flags_primitive_culling]);
    NonCoherentColorRead "non_coherent_color_attachment_readEXT" Flag: TILE_IMAGES;
    NonCoherentDepthRead "non_coherent_depth_attachment_readEXT" Flag: TILE_IMAGES;
    NonCoherentStencilRead "non_coherent_stencil_attachment_readEXT" Flag: TILE_IMAGES;
    NumViews "num_views" Number:
        since(NO, NO).or(&[OVR_multiview2, OVR_multiview]).in_stages(&[Vertex]);
    Vertices "vertices" Number: ALWAYS.in_stages(&[TessControl]);
    MaxVertices "max_vertices" Number: PRIMITIVES;
    MaxPrimitives "max_primitives" Number: ALWAYS.in_stages(&[Mesh]);
    Invocations "invocations" Number: since(310, 400).or(&[ARB_gpu_shader5]).in_stages(&[Geometry]);
    Points "points" Primitive: PRIMITIVES;
    Lines "lines" Primitive: PRIMITIVES;
    LinesAdjacency "lines_adjacency" Primitive: GEOMETRY;
    TrianglesAdjacency "triangles_adjacency" Primitive: GEOMETRY;
    LineStrip "line_strip" Primitive: GEOMETRY;
    TriangleStrip "triangle_strip" Primitive: GEOMETRY;
    Triangles "triangles" Primitive: ALWAYS.in_stages(&[Geometry, TessEvaluation, Mesh]);
    Quads "quads" Primitive: EVALUATION;
    Isolines "isolines" Primitive: EVALUATION;
    EqualSpacing "equal_spacing" Spacing: EVALUATION;
    FractionalEvenSpacing "fractional_even_spacing" Spacing: EVALUATION;
    FractionalOddSpacing "fractional_odd_spacing" Spacing: EVALUATION;
    Cw "cw" Winding: EVALUATION;
    Ccw "ccw" Winding: EVALUATION;
    PointMode "point_mode" Flag: EVALUATION;
    OriginUpperLeft "origin_upper_left" Flag:
        since(NO, 150).or(&[ARB_fragment_coord_conventions]).in_stages(&[Fragment]);
    PixelCenterInteger "pixel_center_integer" Flag:
        since(NO, 150).or(&[ARB_fragment_coord_conventions]).in_stages(&[Fragment]);
    EarlyFragmentTests "early_fragment_tests" Flag: IMAGES.in_stages(&[Fragment]);
    PostDepthCoverage "post_depth_coverage" Flag:
        with(&[ARB_post_depth_coverage, EXT_post_depth_coverage]).in_stages(&[Fragment]);
    PixelInterlockOrdered "pixel_interlock_ordered" Interlock: INTERLOCK;
    PixelInterlockUnordered "pixel_interlock_unordered" Interlock: INTERLOCK;
    SampleInterlockOrdered "sample_interlock_ordered" Interlock: INTERLOCK;
    SampleInterlockUnordered "sample_interlock_unordered" Interlock: INTERLOCK;
    Noncoherent "noncoherent" Flag:
        since(NO, NO).or(&[EXT_shader_framebuffer_fetch_non_coherent]).in_stages(&[Fragment]);
    Yuv "yuv" Flag: with(&[EXT_YUV_target]).in_stages(&[Fragment]);
    DepthAny "depth_any" Depth: DEPTH;
    DepthGreater "depth_greater" Depth: DEPTH;
    DepthLess "depth_less" Depth: DEPTH;
    DepthUnchanged "depth_unchanged" Depth: DEPTH;
    BlendSupportMultiply "blend_support_multiply" Blend: BLEND;
    BlendSupportScreen "blend_support_screen" Blend: BLEND;
    BlendSupportOverlay "blend_support_overlay" Blend: BLEND;
    BlendSupportDarken "blend_support_darken" Blend: BLEND;
    BlendSupportLighten "blend_support_lighten" Blend: BLEND;
    BlendSupportColordodge "blend_support_colordodge" Blend: BLEND;
    BlendSupportColorburn "blend_support_colorburn" Blend: BLEND;
    BlendSupportHardlight "blend_support_hardlight" Blend: BLEND;
    BlendSupportSoftlight "blend_support_softlight" Blend: BLEND;
    BlendSupportDifference "blend_support_difference" Blend: BLEND;
    BlendSupportExclusion "blend_support_exclusion" Blend: BLEND;
    BlendSupportHslHue "blend_support_hsl_hue" Blend: BLEND;
    BlendSupportHslSaturation "blend_support_hsl_saturation" Blend: BLEND;
    BlendSupportHslColor "blend_support_hsl_color" Blend: BLEND;
    BlendSupportHslLuminosity "blend_support_hsl_luminosity" Blend: BLEND;
    BlendSupportAllEquations "blend_support_all_equations" Blend: BLEND;
    Rgba32f "rgba32f" Format(Scalar::Float): IMAGES;
    Rgba16f "rgba16f" Format(Scalar::Float): IMAGES;
    R32f "r32f" Format(Scalar::Float): IMAGES;
    Rgba8 "rgba8" Format(Scalar::Float): IMAGES;
    Rgba8Snorm "rgba8_snorm" Format(Scalar::Float): IMAGES;
    Rg32f "rg32f" Format(Scalar::Float): DESKTOP_IMAGES;
    Rg16f "rg16f" Format(Scalar::Float): DESKTOP_IMAGES;
    R11fG11fB10f "r11f_g11f_b10f" Format(Scalar::Float): DESKTOP_IMAGES;
    R16f "r16f" Format(Scalar::Float): DESKTOP_IMAGES;
    Rgba16 "rgba16" Format(Scalar::Float): DESKTOP_IMAGES;
    Rgb10A2 "rgb10_a2" Format(Scalar::Float): DESKTOP_IMAGES;
    Rg16 "rg16" Format(Scalar::Float): DESKTOP_IMAGES;
    Rg8 "rg8" Format(Scalar::Float): DESKTOP_IMAGES;
    R16 "r16" Format(Scalar::Float): DESKTOP_IMAGES;
    R8 "r8" Format(Scalar::Float): DESKTOP_IMAGES;
    Rgba16Snorm "rgba16_snorm" Format(Scalar::Float): DESKTOP_IMAGES;
    Rg16Snorm "rg16_snorm" Format(Scalar::Float): DESKTOP_IMAGES;
    Rg8Snorm "rg8_snorm" Format(Scalar::Float): DESKTOP_IMAGES;
    R16Snorm "r16_snorm" Format(Scalar::Float): DESKTOP_IMAGES;
    R8Snorm "r8_snorm" Format(Scalar::Float): DESKTOP_IMAGES;
    Rgba32i "rgba32i" Format(Scalar::Int): IMAGES;
    Rgba16i "rgba16i" Format(Scalar::Int): IMAGES;
    Rgba8i "rgba8i" Format(Scalar::Int): IMAGES;
    R32i "r32i" Format(Scalar::Int): IMAGES;
    Rg32i "rg32i" Format(Scalar::Int): DESKTOP_IMAGES;
    Rg16i "rg16i" Format(Scalar::Int): DESKTOP_IMAGES;
    Rg8i "rg8i" Format(Scalar::Int): DESKTOP_IMAGES;
    R16i "r16i" Format(Scalar::Int): DESKTOP_IMAGES;
    R8i "r8i" Format(Scalar::Int): DESKTOP_IMAGES;
    Rgba32ui "rgba32ui" Format(Scalar::Uint): IMAGES;
    Rgba16ui "rgba16ui" Format(Scalar::Uint): IMAGES;
    Rgba8ui "rgba8ui" Format(Scalar::Uint): IMAGES;
    R32ui "r32ui" Format(Scalar::Uint): IMAGES;
    Rgb10A2ui "rgb10_a2ui" Format(Scalar::Uint): DESKTOP_IMAGES;
    Rg32ui "rg32ui" Format(Scalar::Uint): DESKTOP_IMAGES;
    Rg16ui "rg16ui" Format(Scalar::Uint): DESKTOP_IMAGES;
    Rg8ui "rg8ui" Format(Scalar::Uint): DESKTOP_IMAGES;
    R16ui "r16ui" Format(Scalar::Uint): DESKTOP_IMAGES;
    R8ui "r8ui" Format(Scalar::Uint): DESKTOP_IMAGES;
    R64i "r64i" Format(Scalar::Int64): INT64_IMAGES;
    R64ui "r64ui" Format(Scalar::Uint64): INT64_IMAGES;
}

impl LayoutKey {
    /// Whether its value is the id of a specialisation constant.
    pub const fn specializes(self) -> bool {
        use LayoutKey::*;
        matches!(self, ConstantId | LocalSizeXId | LocalSizeYId | LocalSizeZId)
    }

    /// The key that the tree has for it. A vendor's extension may have its own name for a key.
    pub(crate) const fn canonical(self) -> Self {
        match self {
            Self::ShaderRecordNV => Self::ShaderRecord,
            Self::HitObjectShaderRecordNV => Self::HitObjectShaderRecord,
            _ => self,
        }
    }

    /// Whether a declaration can have only one of `self` and `other`.
    pub fn excludes(self, other: Self) -> bool {
        match (self.group(), other.group()) {
            (LayoutGroup::Number | LayoutGroup::Flag | LayoutGroup::Blend, _) => self == other,
            (LayoutGroup::Format(_), LayoutGroup::Format(_)) => true,
            (group, other) => group == other,
        }
    }

    /// Whether it is an image format with one component that atomic functions can work on.
    pub const fn allows_atomics(self) -> bool {
        matches!(self, Self::R32f | Self::R32i | Self::R32ui | Self::R64i | Self::R64ui)
    }

    /// The vertices of a geometry shader's input primitive.
    pub const fn input_vertices(self) -> Option<u32> {
        match self {
            Self::Points => Some(1),
            Self::Lines => Some(2),
            Self::Triangles => Some(3),
            Self::LinesAdjacency => Some(4),
            Self::TrianglesAdjacency => Some(6),
            _ => None,
        }
    }
}
