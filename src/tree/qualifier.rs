//! What a declaration says besides a type and a name.

use crate::dialect::{Feature, Stage, named_enum};

/// A precision qualifier. They are ordered, since an operation has the highest precision of its
/// operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    /// Literals, `bool`s and structs have none, nor has desktop code that states none.
    #[default]
    None,
    /// `lowp`.
    Low,
    /// `mediump`.
    Medium,
    /// `highp`.
    High,
}

impl Precision {
    /// The keyword, or for `None` nothing.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Low => "lowp",
            Self::Medium => "mediump",
            Self::High => "highp",
        }
    }

    /// `self`, or where there is none, `other`.
    #[inline]
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::None { other } else { self }
    }
}

/// Which way an argument is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Into the callee.
    In,
    /// Back to the caller.
    Out,
    /// Both.
    InOut,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Storage {
    /// In a function's body.
    Local,
    /// In a function's parameter list.
    Parameter(Direction),
    /// Outside functions, private to the invocation.
    Global,
    /// `in`, `attribute`, or a fragment shader's `varying`.
    In,
    /// `out`, or a vertex shader's `varying`.
    Out,
    /// A fragment output that starts as the framebuffer's colour.
    InOut,
    /// `uniform`.
    Uniform,
    /// `buffer`.
    Buffer,
    /// `shared`.
    Shared,
    /// A storage class that an extension adds, such as that of a ray's payload.
    Extended(ExtendedStorage),
}

named_enum! {
    /// Memory that a shader shares with the shaders that it starts or is started by, or with the
    /// framebuffer. It may change although no statement names it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ExtendedStorage as keyword {
        RayPayload => "rayPayloadEXT",
        IncomingRayPayload => "rayPayloadInEXT",
        HitAttribute => "hitAttributeEXT",
        CallableData => "callableDataEXT",
        IncomingCallableData => "callableDataInEXT",
        HitObjectAttribute => "hitObjectAttributeEXT",
        HitObjectAttributeNV => "hitObjectAttributeNV",
        TaskPayload => "taskPayloadSharedEXT",
        TileImage => "tileImageEXT",
        Intrinsic => "spirv_storage_class",
    }
}

impl Storage {
    /// Whether the host or another stage can see the variable.
    #[inline]
    pub const fn is_interface(self) -> bool {
        match self {
            Self::In | Self::Out | Self::InOut | Self::Uniform | Self::Buffer => true,
            Self::Extended(_) => true,
            Self::Local | Self::Parameter(_) | Self::Global | Self::Shared => false,
        }
    }

    /// Whether it is a local or a parameter.
    #[inline]
    pub const fn is_in_function(self) -> bool {
        matches!(self, Self::Local | Self::Parameter(_))
    }

    /// Which way a parameter is copied. Anything else is `In`.
    #[inline]
    pub const fn direction(self) -> Direction {
        if let Self::Parameter(direction) = self { direction } else { Direction::In }
    }

    /// The feature that allows a `location` on such a variable in `stage`.
    pub const fn location_feature(self, stage: Stage) -> Feature {
        match (self, stage) {
            (Self::Uniform, _) => Feature::UniformLocations,
            (Self::In, Stage::Vertex) | (Self::Out | Self::InOut, Stage::Fragment) => {
                Feature::InterfaceLocations
            }
            _ => Feature::VaryingLocations,
        }
    }

    /// The keyword that declares it from ESSL 3.00 and GLSL 1.30 on, if it has one.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Local | Self::Global | Self::Parameter(Direction::In) => "",
            Self::In => "in",
            Self::Out | Self::Parameter(Direction::Out) => "out",
            Self::InOut | Self::Parameter(Direction::InOut) => "inout",
            Self::Uniform => "uniform",
            Self::Buffer => "buffer",
            Self::Shared => "shared",
            Self::Extended(storage) => storage.keyword(),
        }
    }
}

/// Declares [`Qualifiers`] with a bit for each keyword, in the order given.
macro_rules! qualifiers {
    ($($flag:ident => $keyword:literal,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "the flags' names")]
        enum Bit {
            $($flag,)*
        }

        const KEYWORDS: &[&str] = &[$($keyword),*];

        bitflags::bitflags! {
            /// The qualifiers that are a single keyword, in the order that every version accepts.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Qualifiers: u32 {
                $(#[doc = concat!("`", $keyword, "`.")] const $flag = 1 << Bit::$flag as u32;)*
            }
        }
    };
}

qualifiers! {
    PRECISE => "precise",
    INVARIANT => "invariant",
    SMOOTH => "smooth",
    FLAT => "flat",
    NOPERSPECTIVE => "noperspective",
    PER_VERTEX => "pervertexEXT",
    CENTROID => "centroid",
    SAMPLE => "sample",
    PATCH => "patch",
    COHERENT => "coherent",
    VOLATILE => "volatile",
    RESTRICT => "restrict",
    READONLY => "readonly",
    WRITEONLY => "writeonly",
    NONUNIFORM => "nonuniformEXT",
    CONST => "const",
    PER_PRIMITIVE => "perprimitiveEXT",
    DEVICE_COHERENT => "devicecoherent",
    QUEUE_FAMILY_COHERENT => "queuefamilycoherent",
    WORKGROUP_COHERENT => "workgroupcoherent",
    SUBGROUP_COHERENT => "subgroupcoherent",
    SHADER_CALL_COHERENT => "shadercallcoherent",
    NONPRIVATE => "nonprivate",
    NONTEMPORAL => "nontemporal",
    BY_REFERENCE => "spirv_by_reference",
    LITERAL => "spirv_literal",
    EXPLICIT_INTERPOLATION => "__explicitInterpAMD",
}

impl Qualifiers {
    /// How a varying is interpolated. At most one is set.
    pub const INTERPOLATION: Self = Self::SMOOTH
        .union(Self::FLAT)
        .union(Self::NOPERSPECTIVE)
        .union(Self::PER_VERTEX)
        .union(Self::EXPLICIT_INTERPOLATION);
    /// Where a varying is sampled. At most one is set.
    pub const AUXILIARY: Self = Self::CENTROID.union(Self::SAMPLE).union(Self::PATCH);
    /// Which invocations see an access without a barrier. At most one is set.
    pub const COHERENCE: Self = Self::COHERENT
        .union(Self::DEVICE_COHERENT)
        .union(Self::QUEUE_FAMILY_COHERENT)
        .union(Self::WORKGROUP_COHERENT)
        .union(Self::SUBGROUP_COHERENT)
        .union(Self::SHADER_CALL_COHERENT);
    /// How an image or a buffer is accessed.
    pub const MEMORY: Self = Self::COHERENCE
        .union(Self::NONPRIVATE)
        .union(Self::NONTEMPORAL)
        .union(Self::VOLATILE)
        .union(Self::RESTRICT)
        .union(Self::READONLY)
        .union(Self::WRITEONLY);

    /// The keyword of each qualifier that is set.
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|flag| KEYWORDS[flag.bits().trailing_zeros() as usize])
    }
}
