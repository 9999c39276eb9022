//! What a declaration says besides a type and a name.

use crate::dialect::{Feature, Stage};

/// A precision qualifier. The order is that of the rule that an operation takes its operands'
/// highest.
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
        ["", "lowp", "mediump", "highp"][self as usize]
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
}

impl Storage {
    /// Whether the host or another stage can see the variable.
    #[inline]
    pub const fn is_interface(self) -> bool {
        matches!(self, Self::In | Self::Out | Self::InOut | Self::Uniform | Self::Buffer)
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

    /// What it takes to give a `location` to such a variable in `stage`.
    pub const fn location_feature(self, stage: Stage) -> Feature {
        match (self, stage) {
            (Self::Uniform, _) => Feature::UniformLocations,
            (Self::In, Stage::Vertex) | (Self::Out | Self::InOut, Stage::Fragment) => {
                Feature::InterfaceLocations
            }
            _ => Feature::VaryingLocations,
        }
    }

    /// The keyword that declares it from ESSL 3.00 and GLSL 1.30 on, if it takes one.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Local | Self::Global | Self::Parameter(Direction::In) => "",
            Self::In => "in",
            Self::Out | Self::Parameter(Direction::Out) => "out",
            Self::InOut | Self::Parameter(Direction::InOut) => "inout",
            Self::Uniform => "uniform",
            Self::Buffer => "buffer",
            Self::Shared => "shared",
        }
    }
}

bitflags::bitflags! {
    /// The qualifiers that are a single keyword, in the order in which every version takes them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u16 {
        /// `precise`.
        const PRECISE = 1;
        /// `invariant`.
        const INVARIANT = 1 << 1;
        /// `smooth`.
        const SMOOTH = 1 << 2;
        /// `flat`.
        const FLAT = 1 << 3;
        /// `noperspective`.
        const NOPERSPECTIVE = 1 << 4;
        /// `pervertexEXT`.
        const PER_VERTEX = 1 << 5;
        /// `centroid`.
        const CENTROID = 1 << 6;
        /// `sample`.
        const SAMPLE = 1 << 7;
        /// `patch`.
        const PATCH = 1 << 8;
        /// `coherent`.
        const COHERENT = 1 << 9;
        /// `volatile`.
        const VOLATILE = 1 << 10;
        /// `restrict`.
        const RESTRICT = 1 << 11;
        /// `readonly`.
        const READONLY = 1 << 12;
        /// `writeonly`.
        const WRITEONLY = 1 << 13;
        /// `nonuniformEXT`.
        const NONUNIFORM = 1 << 14;
        /// `const`.
        const CONST = 1 << 15;
    }
}

impl Qualifiers {
    /// How a varying is interpolated. At most one is set.
    pub const INTERPOLATION: Self =
        Self::SMOOTH.union(Self::FLAT).union(Self::NOPERSPECTIVE).union(Self::PER_VERTEX);
    /// Where a varying is taken. At most one is set.
    pub const AUXILIARY: Self = Self::CENTROID.union(Self::SAMPLE).union(Self::PATCH);
    /// How an image or a buffer is reached.
    pub const MEMORY: Self = Self::COHERENT
        .union(Self::VOLATILE)
        .union(Self::RESTRICT)
        .union(Self::READONLY)
        .union(Self::WRITEONLY);

    /// The keyword of each qualifier that is set.
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        const KEYWORDS: [&str; 16] = [
            "precise",
            "invariant",
            "smooth",
            "flat",
            "noperspective",
            "pervertexEXT",
            "centroid",
            "sample",
            "patch",
            "coherent",
            "volatile",
            "restrict",
            "readonly",
            "writeonly",
            "nonuniformEXT",
            "const",
        ];
        self.iter().map(|flag| KEYWORDS[flag.bits().trailing_zeros() as usize])
    }
}
