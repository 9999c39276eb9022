//! A type in 32 bits. Only structs and large arrays need a table, so other types can be constants.

use crate::dialect::listed_enum;

listed_enum! {
    /// The type of one component.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[expect(missing_docs, reason = "the specification's names")]
    #[non_exhaustive]
    pub enum Scalar {
        Bool,
        Int,
        Uint,
        Float,
        Double,
        Int8,
        Uint8,
        Int16,
        Uint16,
        Int64,
        Uint64,
        Float16,
        BFloat16,
        FloatE5M2,
        FloatE4M3,
        FloatE3M2,
        FloatE2M3,
        FloatE2M1,
        FloatUE8M0,
        FloatMxInt8,
    }
}

impl Scalar {
    /// Whether it is a floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double | Self::Float16) || self.is_storage_float()
    }

    /// Whether it is one of the floating-point types for machine learning, which can be stored and
    /// converted, and have no operators.
    #[inline]
    pub const fn is_storage_float(self) -> bool {
        self as u8 >= Self::BFloat16 as u8
    }

    /// Whether it is a signed integer type.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Int | Self::Int8 | Self::Int16 | Self::Int64)
    }

    /// Whether it is an unsigned integer type.
    #[inline]
    pub const fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint | Self::Uint8 | Self::Uint16 | Self::Uint64)
    }

    /// Whether it is an integer type.
    #[inline]
    pub const fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    /// Its width in memory. A `bool` takes 32 bits there.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::FloatE2M1 => 4,
            Self::FloatE3M2 | Self::FloatE2M3 => 6,
            Self::FloatE5M2 | Self::FloatE4M3 | Self::FloatUE8M0 | Self::FloatMxInt8 => 8,
            Self::Int8 | Self::Uint8 => 8,
            Self::Int16 | Self::Uint16 | Self::Float16 | Self::BFloat16 => 16,
            Self::Bool | Self::Int | Self::Uint | Self::Float => 32,
            Self::Double | Self::Int64 | Self::Uint64 => 64,
        }
    }
}

listed_enum! {
    /// How a shader accesses an [`Image`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum ImageKind {
        /// `sampler2D`: a texture with its sampler.
        Combined,
        /// `texture2D`.
        Texture,
        /// `image2D`.
        Storage,
        /// `subpassInput`.
        Subpass,
    }
}

listed_enum! {
    /// The shape of an [`Image`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[expect(missing_docs, reason = "the specification's names")]
    #[non_exhaustive]
    pub enum Dimension {
        D1,
        D2,
        D3,
        Cube,
        Rect,
        Buffer,
        External,
        /// An external texture whose lookups give luma and chroma, and not red, green and blue.
        ExternalYuv,
    }
}

impl Dimension {
    /// Whether the texture is an image from outside OpenGL, such as a frame of video.
    pub const fn is_external(self) -> bool {
        matches!(self, Self::External | Self::ExternalYuv)
    }
}

/// A combined sampler, texture, image or subpass input type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    /// Which of the four it is.
    pub kind: ImageKind,
    /// `Float`, `Int` or `Uint`, or for a storage image `Int64` or `Uint64` too.
    pub texel: Scalar,
    /// Its shape.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
    /// Whether lookups compare with a reference.
    pub shadow: bool,
}

/// A type. Equal types have equal words. [`Types`](super::Types) knows the inside of arrays and
/// structs.
///
/// The top four bits are a tag, and the rest is the tag's own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(super) u32);

// Each must fit into its bits of a type.
const _: () = assert!(Scalar::COUNT <= 32 && ImageKind::COUNT <= 4 && Dimension::COUNT <= 8);

/// What the top bits of a [`Type`] say.
pub(super) mod tag {
    pub const NUMERIC: u32 = 0;
    pub const SPECIAL: u32 = 1;
    pub const IMAGE: u32 = 2;
    /// An array of a numeric type, with its length above the element's bits.
    pub const SHORT_ARRAY: u32 = 3;
    pub const ARRAY: u32 = 4;
    pub const STRUCT: u32 = 5;
    pub const REFERENCE: u32 = 6;
    pub const SUBROUTINE: u32 = 7;
    pub const TEMPLATE: u32 = 8;
    pub const INTRINSIC: u32 = 9;
    /// Stands for many types, in the declaration of a built-in function.
    pub const ANY: u32 = 10;
}

#[expect(missing_docs, reason = "the specification's names")]
impl Type {
    pub const VOID: Self = Self::tagged(tag::SPECIAL, 0);
    pub const ATOMIC_UINT: Self = Self::tagged(tag::SPECIAL, 2);
    pub const SAMPLER: Self = Self::tagged(tag::SPECIAL, 3);
    pub const SAMPLER_SHADOW: Self = Self::tagged(tag::SPECIAL, 4);
    /// The format of `debugPrintfEXT`.
    pub const TEXT: Self = Self::tagged(tag::SPECIAL, 5);
    /// What the parser gives an expression that it has rejected. No finished tree has it.
    pub(crate) const INVALID: Self = Self::tagged(tag::SPECIAL, 6);
    /// A function that is passed to a built-in one.
    pub const FUNCTION: Self = Self::tagged(tag::SPECIAL, 7);
    pub const RAY_QUERY: Self = Self::tagged(tag::SPECIAL, 8);
    pub const HIT_OBJECT: Self = Self::tagged(tag::SPECIAL, 9);
    pub const ACCELERATION_STRUCTURE: Self = Self::tagged(tag::SPECIAL, 10);
    pub const ATTACHMENT: Self = Self::tagged(tag::SPECIAL, 11);
    pub const IATTACHMENT: Self = Self::tagged(tag::SPECIAL, 12);
    pub const UATTACHMENT: Self = Self::tagged(tag::SPECIAL, 13);
    pub const HIT_OBJECT_NV: Self = Self::tagged(tag::SPECIAL, 14);
    pub const PIXEL_LOCAL: Self = Self::tagged(tag::SPECIAL, 15);
    pub const IPIXEL_LOCAL: Self = Self::tagged(tag::SPECIAL, 16);
    pub const UPIXEL_LOCAL: Self = Self::tagged(tag::SPECIAL, 17);
    pub const BOOL: Self = Self::of(Scalar::Bool);
    pub const INT: Self = Self::of(Scalar::Int);
    pub const UINT: Self = Self::of(Scalar::Uint);
    pub const FLOAT: Self = Self::of(Scalar::Float);
    pub const DOUBLE: Self = Self::of(Scalar::Double);
    pub const VEC2: Self = Self::vector(Scalar::Float, 2);
    pub const VEC3: Self = Self::vector(Scalar::Float, 3);
    pub const VEC4: Self = Self::vector(Scalar::Float, 4);
    pub const IVEC2: Self = Self::vector(Scalar::Int, 2);
    pub const IVEC3: Self = Self::vector(Scalar::Int, 3);
    pub const IVEC4: Self = Self::vector(Scalar::Int, 4);
    pub const UVEC2: Self = Self::vector(Scalar::Uint, 2);
    pub const UVEC3: Self = Self::vector(Scalar::Uint, 3);
    pub const UVEC4: Self = Self::vector(Scalar::Uint, 4);
    pub const MAT2: Self = Self::matrix(Scalar::Float, 2, 2);
    pub const MAT3: Self = Self::matrix(Scalar::Float, 3, 3);
    pub const MAT4: Self = Self::matrix(Scalar::Float, 4, 4);
}

impl Type {
    pub(super) const NUMERIC_BITS: u32 = 9;
    pub(super) const SHORT_ARRAY_LIMIT: u32 = 1 << 19;

    pub(super) const fn tagged(tag: u32, payload: u32) -> Self {
        Self(tag << 28 | payload)
    }

    #[inline]
    pub(super) const fn tag(self) -> u32 {
        self.0 >> 28
    }

    #[inline]
    pub(super) const fn payload(self) -> u32 {
        self.0 & ((1 << 28) - 1)
    }

    /// A scalar type.
    #[inline]
    pub const fn of(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    /// A vector type, or for a `size` of 1 the scalar.
    #[inline]
    pub const fn vector(scalar: Scalar, size: u32) -> Self {
        Self::matrix(scalar, 1, size)
    }

    /// A matrix type, or for one column the vector. Both counts are 1 to 4.
    #[inline]
    pub const fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        Self((scalar as u32) << 4 | (columns - 1) << 2 | (rows - 1))
    }

    /// An array of fewer than 2¹⁹ scalars, vectors or matrices.
    pub const fn short_array(element: Self, length: u32) -> Self {
        assert!(element.is_numeric() && length < Self::SHORT_ARRAY_LIMIT);
        Self::tagged(tag::SHORT_ARRAY, length << Self::NUMERIC_BITS | element.0)
    }

    /// The type of an image.
    pub const fn of_image(image: Image) -> Self {
        let flags =
            image.arrayed as u32 | (image.multisampled as u32) << 1 | (image.shadow as u32) << 2;
        let dimension = image.dimension as u32;
        let kind = image.kind as u32;
        let texel = image.texel as u32;
        Self::tagged(tag::IMAGE, flags | dimension << 3 | kind << 6 | texel << 8)
    }

    /// The parts of an image type.
    #[inline]
    pub const fn image(self) -> Option<Image> {
        if self.tag() != tag::IMAGE {
            return None;
        }
        let bits = self.payload() as usize;
        Some(Image {
            kind: ImageKind::ALL[bits >> 6 & 3],
            texel: Scalar::ALL[bits >> 8],
            dimension: Dimension::ALL[bits >> 3 & 7],
            arrayed: bits & 1 != 0,
            multisampled: bits & 2 != 0,
            shadow: bits & 4 != 0,
        })
    }

    /// Whether it is a scalar, a vector or a matrix, of `bool` too.
    #[inline]
    pub const fn is_numeric(self) -> bool {
        self.tag() == tag::NUMERIC
    }

    /// The type of the components of a scalar, vector or matrix.
    #[inline]
    pub const fn scalar(self) -> Option<Scalar> {
        // The tag of any other type puts this out of range.
        let index = (self.0 >> 4) as usize;
        if index < Scalar::ALL.len() { Some(Scalar::ALL[index]) } else { None }
    }

    /// The size of a vector or of a matrix's column. For all other types, 1.
    #[inline]
    pub const fn rows(self) -> u32 {
        if self.is_numeric() { (self.0 & 3) + 1 } else { 1 }
    }

    /// The columns of a matrix. For all other types, 1.
    #[inline]
    pub const fn columns(self) -> u32 {
        if self.is_numeric() { (self.0 >> 2 & 3) + 1 } else { 1 }
    }

    /// Rows times columns.
    #[inline]
    pub const fn components(self) -> u32 {
        self.rows() * self.columns()
    }

    /// Whether it is a scalar.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.is_numeric() && self.0 & 15 == 0
    }

    /// Whether it is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.is_numeric() & (self.0 & 12 == 0) & (self.0 & 3 != 0)
    }

    /// Whether it is a matrix.
    #[inline]
    pub const fn is_matrix(self) -> bool {
        self.is_numeric() & (self.0 & 12 != 0)
    }

    /// Whether it is a scalar, vector or matrix of floating-point numbers.
    #[inline]
    pub fn is_float(self) -> bool {
        self.scalar().is_some_and(Scalar::is_float)
    }

    /// Whether it is a scalar or vector of integers.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.scalar().is_some_and(Scalar::is_integer)
    }

    /// Whether it is a scalar or vector of `bool`.
    #[inline]
    pub fn is_bool(self) -> bool {
        self.scalar() == Some(Scalar::Bool)
    }

    /// Whether it is an array.
    #[inline]
    pub const fn is_array(self) -> bool {
        matches!(self.tag(), tag::SHORT_ARRAY | tag::ARRAY)
    }

    /// Whether it is a struct or a block.
    #[inline]
    pub const fn is_struct(self) -> bool {
        self.tag() == tag::STRUCT
    }

    /// Whether it is a buffer reference.
    #[inline]
    pub const fn is_reference(self) -> bool {
        self.tag() == tag::REFERENCE
    }

    /// Whether it is an image, a sampler, an atomic counter or an acceleration structure.
    #[inline]
    pub const fn is_opaque(self) -> bool {
        self.tag() == tag::IMAGE
            || matches!(self, Self::ATOMIC_UINT | Self::SAMPLER | Self::SAMPLER_SHADOW)
            || matches!(self, Self::ACCELERATION_STRUCTURE)
            || self.attachment_texel().is_some()
            || self.plane_texel().is_some()
    }

    /// The type of the values of `pixelLocalANGLE` and its kin.
    #[inline]
    pub const fn plane_texel(self) -> Option<Scalar> {
        match self {
            Self::PIXEL_LOCAL => Some(Scalar::Float),
            Self::IPIXEL_LOCAL => Some(Scalar::Int),
            Self::UPIXEL_LOCAL => Some(Scalar::Uint),
            _ => None,
        }
    }

    /// The type of the texels of `attachmentEXT` and its kin.
    #[inline]
    pub const fn attachment_texel(self) -> Option<Scalar> {
        match self {
            Self::ATTACHMENT => Some(Scalar::Float),
            Self::IATTACHMENT => Some(Scalar::Int),
            Self::UATTACHMENT => Some(Scalar::Uint),
            _ => None,
        }
    }

    /// Whether it is a ray query or a hit object. Those cannot be copied, so a function gets the
    /// variable itself.
    #[inline]
    pub const fn is_object(self) -> bool {
        matches!(self, Self::RAY_QUERY | Self::HIT_OBJECT | Self::HIT_OBJECT_NV)
    }

    /// Whether a precision qualifier applies to it.
    #[inline]
    pub const fn takes_precision(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Int | Scalar::Uint | Scalar::Float))
            || self.is_opaque() && !matches!(self, Self::ACCELERATION_STRUCTURE)
    }

    /// The shape of a numeric type, a long vector or a cooperative matrix, with other components.
    #[inline]
    #[must_use]
    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        if self.tag() == tag::TEMPLATE {
            return self.with_template_component(scalar);
        }
        Self::matrix(scalar, self.columns(), self.rows())
    }

    /// A vector of `size` of a numeric type's components, or for 1 the scalar.
    #[inline]
    #[must_use]
    pub const fn resized(self, size: u32) -> Self {
        Self(self.0 & !15 | (size - 1))
    }

    /// A matrix's column.
    #[inline]
    #[must_use]
    pub const fn column(self) -> Self {
        self.resized(self.rows())
    }
}
