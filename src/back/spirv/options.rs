//! What a user can ask of the SPIR-V writer.

use super::version::Version;

/// The API that a module is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Environment {
    /// Vulkan 1.0, with SPIR-V 1.0.
    Vulkan1_0,
    /// Vulkan 1.1, with SPIR-V 1.3.
    Vulkan1_1,
    /// Vulkan 1.1 and `VK_KHR_spirv_1_4`, with SPIR-V 1.4.
    Vulkan1_1Spirv1_4,
    /// Vulkan 1.2, with SPIR-V 1.5.
    Vulkan1_2,
    /// Vulkan 1.3, with SPIR-V 1.6.
    Vulkan1_3,
    /// Vulkan 1.4, with SPIR-V 1.6.
    Vulkan1_4,
    /// OpenGL 4.5 with `GL_ARB_gl_spirv`, or OpenGL 4.6, with SPIR-V 1.0.
    OpenGl4_5,
}

impl Environment {
    /// Every environment: Vulkan's, oldest first, and then OpenGL's.
    pub const ALL: &[Self] = &[
        Self::Vulkan1_0,
        Self::Vulkan1_1,
        Self::Vulkan1_1Spirv1_4,
        Self::Vulkan1_2,
        Self::Vulkan1_3,
        Self::Vulkan1_4,
        Self::OpenGl4_5,
    ];

    /// What `--target-env` calls it, here and in `spirv-val`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Vulkan1_0 => "vulkan1.0",
            Self::Vulkan1_1 => "vulkan1.1",
            Self::Vulkan1_1Spirv1_4 => "vulkan1.1spv1.4",
            Self::Vulkan1_2 => "vulkan1.2",
            Self::Vulkan1_3 => "vulkan1.3",
            Self::Vulkan1_4 => "vulkan1.4",
            Self::OpenGl4_5 => "opengl4.5",
        }
    }

    pub(crate) fn has_spirv_1_5(self) -> bool {
        self.version() >= Version::V1_5
    }

    /// Whether its SPIR-V has `OpDemoteToHelperInvocation` without an extension.
    pub(crate) fn has_demote(self) -> bool {
        self.version() >= Version::V1_6
    }

    pub(super) const fn version(self) -> Version {
        match self {
            Self::Vulkan1_0 | Self::OpenGl4_5 => Version::V1_0,
            Self::Vulkan1_1 => Version::V1_3,
            Self::Vulkan1_1Spirv1_4 => Version::V1_4,
            Self::Vulkan1_2 => Version::V1_5,
            Self::Vulkan1_3 | Self::Vulkan1_4 => Version::V1_6,
        }
    }
}

/// How much debug information a module has. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DebugInfo {
    /// None, and not even names.
    Stripped,
    /// The names of variables, members and functions, which reflection tools read.
    #[default]
    Names,
    /// The source, and the line of each statement. Every local has a variable of its own.
    Lines,
    /// `NonSemantic.Shader.DebugInfo.100`: types, scopes and variables, for stepping through the
    /// source.
    Full,
}

/// How to write SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// By default, the lowest that can express every stage of the program.
    pub environment: Option<Environment>,
    /// How much debug information is written.
    pub debug_info: DebugInfo,
}

/// What some drivers and builds need. The user turns each on by its name, like a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Workarounds {
    /// `stay-on-spirv-1.3`: no later version, whatever the environment allows.
    pub stay_on_1_3: bool,
    /// `branch-for-select`: `?:` is always written as branches.
    pub branch_for_select: bool,
    /// `guard-switch`: each `switch` is written inside an `if (true)`.
    pub guard_switch: bool,
    /// `nan-clamp`: of a number and a NaN, `min`, `max` and `clamp` give the number.
    pub nan_clamp: bool,
    /// `drop-precisions`: nothing is `RelaxedPrecision`, not even a built-in.
    pub full_precision: bool,
    /// `omit-source-text`: debug information names the files, but does not hold them.
    pub omit_source_text: bool,
}
