//! Defines the arithmetic functions that only a vendor's extension has, so that they run on every
//! driver and target.
//!
//! `min3(a, b, c)` becomes `cf_min3(a, b, c)`.

use super::use_library;
use crate::diagnostic::Result;
use crate::dialect::Version;
use crate::tree::{Builtin, Shader};

/// Replaces each call of such a function.
pub fn define_vendor_functions(shader: &mut Shader) -> Result<()> {
    if !shader.builtins_ever_called().any(is_vendor_function) {
        return Ok(());
    }
    // The latest version lacks nothing else that the library defines.
    use_library(shader, Version::gl(460), is_vendor_function)
}

fn is_vendor_function(function: Builtin) -> bool {
    use Builtin::*;
    matches!(
        function,
        Min3 | Max3
            | Mid3
            | CountLeadingZeros
            | CountTrailingZeros
            | AbsoluteDifference
            | AddSaturate
            | SubtractSaturate
            | Average
            | AverageRounded
            | Multiply32x16
    )
}
