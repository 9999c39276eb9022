//! What the text needs besides the core of WGSL, and the directives that ask for it.

use super::{Environment, Printer};
use crate::diagnostic::Span;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Extensions: u16 {
        const F16 = 1;
        const CLIP_DISTANCES = 1 << 1;
        const DUAL_SOURCE_BLENDING = 1 << 2;
        const PRIMITIVE_INDEX = 1 << 3;
        const SUBGROUPS = 1 << 4;
        const F64 = 1 << 5;
        const INT16 = 1 << 6;
        const BINDING_ARRAYS = 1 << 7;
        const PER_VERTEX = 1 << 8;
        /// Derivatives, which WGSL otherwise rejects wherever control flow may diverge. GLSL only
        /// leaves them undefined where it does.
        const DERIVATIVES = 1 << 9;
        /// The function that makes infinities and NaNs.
        const FLOAT_FROM_BITS = 1 << 10;
    }
}

const ENABLED: [(Extensions, &str); 8] = [
    (Extensions::F16, "f16"),
    (Extensions::CLIP_DISTANCES, "clip_distances"),
    (Extensions::DUAL_SOURCE_BLENDING, "dual_source_blending"),
    (Extensions::PRIMITIVE_INDEX, "primitive_index"),
    (Extensions::F64, "wgpu_f64"),
    (Extensions::INT16, "wgpu_int16"),
    (Extensions::BINDING_ARRAYS, "wgpu_binding_array"),
    (Extensions::PER_VERTEX, "wgpu_per_vertex"),
];

impl Printer<'_> {
    #[inline]
    pub(super) fn enable(&mut self, extension: Extensions) {
        self.language.extensions |= extension;
    }

    /// Warns that no browser has `what`, unless the text is for wgpu.
    #[cold]
    pub(super) fn needs_wgpu(&mut self, span: Span, what: &str) {
        if self.language.environment != Environment::Wgpu {
            self.warn(span, &format!("only wgpu has {what} in WGSL, and browsers do not"));
        }
    }

    /// Fails unless the text is for wgpu. It is for what a browser lacks although it could well be
    /// thought to have it.
    #[cold]
    pub(super) fn refuse_unless_for_wgpu(&mut self, span: Span, what: &str) {
        if self.language.environment != Environment::Wgpu {
            self.refuse_with_note(span, what, "wgpu has: give `--target-env wgpu`");
        }
    }

    pub(super) fn directives(&mut self) {
        let extensions = self.language.extensions;
        for (extension, name) in ENABLED {
            if extensions.contains(extension) {
                self.put_all(&["enable ", name, ";\n"]);
            }
        }
        let is_for_wgpu = self.language.environment == Environment::Wgpu;
        if extensions.contains(Extensions::SUBGROUPS) && !is_for_wgpu {
            self.put("enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n");
        }
        if extensions.contains(Extensions::DERIVATIVES) {
            self.put("diagnostic(off, derivative_uniformity);\n");
        }
    }
}
