//! The device's limits, and chamfer's own.

use std::ops::{Index, IndexMut};

use super::Spec;
use crate::diagnostic::{Diagnostic, Result, Span, codes};

macro_rules! webgl_default {
    ($native:expr) => {
        $native
    };
    ($native:expr, $webgl:expr) => {
        $webgl
    };
}

/// Each row has a name, its default, and its default in WebGL if that differs.
macro_rules! limits {
    ($($name:ident = $value:expr $(, webgl $webgl:expr)?;)*) => {
        /// One limit. Those that a shader can read are named as their constant is, less the `gl_`.
        /// `docs/hosting/limits.md` says what the others bound.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[expect(missing_docs, reason = "the specification's names")]
        #[non_exhaustive]
        pub enum Limit { $($name),* }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its name in a file of limits.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name)),* }
            }
        }

        impl Limits {
            const NATIVE: Self = Self([$($value),*]);
            const WEBGL: Self = Self([$(webgl_default!($value $(, $webgl)?)),*]);
        }
    };
}

limits! {
    // The device's limits.
    MaxVertexAttribs = 64, webgl 16;
    MaxVertexUniformVectors = 4096;
    MaxFragmentUniformVectors = 4096;
    MaxVaryingVectors = 32, webgl 31;
    MaxVertexOutputVectors = 32;
    MaxFragmentInputVectors = 32;
    MaxVertexTextureImageUnits = 32;
    MaxTextureImageUnits = 32;
    MaxCombinedTextureImageUnits = 192, webgl 64;
    MaxDrawBuffers = 32, webgl 8;
    MaxDualSourceDrawBuffers = 1;
    MinProgramTexelOffset = -8;
    MaxProgramTexelOffset = 7;
    MinProgramTextureGatherOffset = -32;
    MaxProgramTextureGatherOffset = 31;
    MaxUniformBlocks = 16, webgl 14;
    MaxUniformBlockSize = 65536;
    MaxUniformBufferBindings = 96, webgl 72;
    MaxShaderStorageBufferBindings = 96;
    MaxUniformLocations = 65536;
    MaxClipDistances = 8;
    MaxCullDistances = 8;
    MaxCombinedClipAndCullDistances = 16;
    MaxViews = 4;
    MaxSamples = 4;
    MinPointSize = 1;
    MaxPointSize = 1023;
    MaxLights = 32;
    MaxClipPlanes = 8;
    MaxTextureUnits = 32;
    MaxTextureCoords = 32;
    MaxVertexUniformComponents = 16384;
    MaxFragmentUniformComponents = 16384;
    MaxVaryingFloats = 128;
    MaxVaryingComponents = 128;
    MaxVertexOutputComponents = 128;
    MaxFragmentInputComponents = 128;
    MaxComputeWorkGroupCountX = 65535;
    MaxComputeWorkGroupCountY = 65535;
    MaxComputeWorkGroupCountZ = 65535;
    MaxComputeWorkGroupSizeX = 1024;
    MaxComputeWorkGroupSizeY = 1024;
    MaxComputeWorkGroupSizeZ = 64;
    MaxComputeUniformComponents = 1024;
    MaxComputeTextureImageUnits = 32;
    MaxComputeImageUniforms = 8;
    MaxComputeAtomicCounters = 8;
    MaxComputeAtomicCounterBuffers = 8;
    MaxGeometryInputComponents = 128;
    MaxGeometryOutputComponents = 128;
    MaxGeometryTextureImageUnits = 32;
    MaxGeometryOutputVertices = 256;
    MaxGeometryTotalOutputComponents = 1024;
    MaxGeometryUniformComponents = 1024;
    MaxGeometryVaryingComponents = 64;
    MaxGeometryShaderInvocations = 32;
    MaxVertexStreams = 4;
    MaxMeshOutputVertices = 256;
    MaxMeshOutputPrimitives = 256;
    MaxMeshOutputComponents = 128;
    MaxTessControlInputComponents = 128;
    MaxTessControlOutputComponents = 128;
    MaxTessControlTextureImageUnits = 32;
    MaxTessControlUniformComponents = 1024;
    MaxTessControlTotalOutputComponents = 4096;
    MaxTessEvaluationInputComponents = 128;
    MaxTessEvaluationOutputComponents = 128;
    MaxTessEvaluationTextureImageUnits = 32;
    MaxTessEvaluationUniformComponents = 1024;
    MaxTessPatchComponents = 120;
    MaxPatchVertices = 32;
    MaxTessGenLevel = 64;
    MaxViewports = 16;
    MaxImageUnits = 32;
    MaxImageSamples = 0;
    MaxCombinedImageUnitsAndFragmentOutputs = 40;
    MaxCombinedShaderOutputResources = 40;
    MaxVertexImageUniforms = 8;
    MaxTessControlImageUniforms = 8;
    MaxTessEvaluationImageUniforms = 8;
    MaxGeometryImageUniforms = 8;
    MaxFragmentImageUniforms = 8;
    MaxCombinedImageUniforms = 48;
    MaxVertexAtomicCounters = 8;
    MaxTessControlAtomicCounters = 8;
    MaxTessEvaluationAtomicCounters = 8;
    MaxGeometryAtomicCounters = 8;
    MaxFragmentAtomicCounters = 8;
    MaxCombinedAtomicCounters = 48;
    MaxAtomicCounterBindings = 8;
    MaxVertexAtomicCounterBuffers = 8;
    MaxTessControlAtomicCounterBuffers = 8;
    MaxTessEvaluationAtomicCounterBuffers = 8;
    MaxGeometryAtomicCounterBuffers = 8;
    MaxFragmentAtomicCounterBuffers = 8;
    MaxCombinedAtomicCounterBuffers = 48;
    MaxAtomicCounterBufferSize = 16384;
    MaxTransformFeedbackBuffers = 4;
    MaxTransformFeedbackInterleavedComponents = 64;
    MaxPixelLocalStoragePlanes = 8;
    MaxCombinedDrawBuffersAndPixelLocalStoragePlanes = 8;
    FragmentPrecisionHigh = 1;

    // chamfer's own, which bound its time and memory.
    MaxSourceBytes = 64 << 20;
    MaxTokenLength = 1024;
    MaxIncludeDepth = 64;
    MaxMacroNesting = 256;
    MaxMacroTokens = 2 << 20;
    MaxNesting = 256;
    MaxStructNesting = 64, webgl 4;
    MaxStructFields = 16383;
    MaxArrayDimensions = 32;
    MaxTypeNesting = 128;
    MaxConstantComponents = 2 << 20;
    MaxInterfaceEntries = 1 << 18;
    MaxGeneratedNodes = 1 << 20;
    MaxOutputBytes = 64 << 20;
    MaxDiagnostics = 50;
    MaxCallDepth = 256;
    MaxParameters = 255;
    MaxVariableBytes = i32::MAX;
    MaxPrivateVariableBytes = 64 << 10;
    MaxPrivateBytes = 16 << 20;
}

impl Limit {
    /// The limit that a file of limits calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|limit| limit.name() == name)
    }
}

/// A value for each [`Limit`]: `limits[Limit::MaxDrawBuffers] = 4`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limits([i32; Limit::ALL.len()]);

impl Limits {
    /// The defaults under `spec`.
    pub fn for_spec(spec: Option<Spec>) -> Self {
        let mut limits = if spec.is_some_and(Spec::is_webgl) { Self::WEBGL } else { Self::NATIVE };
        if spec == Some(Spec::WebGl1) {
            limits[Limit::MaxTokenLength] = 256;
        }
        limits
    }

    /// Checks that `amount` is within `limit`.
    ///
    /// # Errors
    /// `message` at `span`, with the limit's name and value.
    #[inline]
    pub fn check(&self, amount: usize, limit: Limit, span: Span, message: &str) -> Result<()> {
        if amount <= self.count(limit) { Ok(()) } else { Err(self.exceeded(limit, span, message)) }
    }

    /// The error for exceeding `limit`.
    #[cold]
    pub fn exceeded(&self, limit: Limit, span: Span, message: &str) -> Diagnostic {
        let note = format!("the limit `{}` is {}", limit.name(), self[limit]);
        Diagnostic::error(span, message).with_note(note).with_code(codes::LIMIT)
    }

    /// Checks that a writer may make `bytes`.
    #[inline]
    pub(crate) fn check_output(&self, bytes: usize) -> Result<()> {
        self.check(bytes, Limit::MaxOutputBytes, Span::NONE, "the output is too large")
    }

    /// `limit` as a count. A negative one allows nothing.
    #[inline]
    pub fn count(&self, limit: Limit) -> usize {
        self[limit].max(0) as usize
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::NATIVE
    }
}

impl Index<Limit> for Limits {
    type Output = i32;

    #[inline]
    fn index(&self, limit: Limit) -> &i32 {
        &self.0[limit as usize]
    }
}

impl IndexMut<Limit> for Limits {
    fn index_mut(&mut self, limit: Limit) -> &mut i32 {
        &mut self.0[limit as usize]
    }
}
