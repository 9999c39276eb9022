//! Passes that rewrite what the version of GLSL or ESSL that is written does not have.
//!
//! The writer picks spellings by itself. These passes do everything that changes the tree. What
//! they cannot lower, they leave for the writer to reject.

mod broadcasts_to_shuffles;
mod define_vendor_functions;
mod drop_qualifiers;
mod fill_missing_builtins;
mod fragment_outputs;
mod interpolants;
mod lower_arrays;
mod lower_indices;
mod lower_loops;
mod lower_switch;
mod retarget_dialect;
mod spread_invariant_all;

pub use define_vendor_functions::define_vendor_functions;
pub use drop_qualifiers::drop_qualifiers;
pub use fill_missing_builtins::fill_missing_builtins;
pub(super) use fill_missing_builtins::use_library;
pub use lower_arrays::lower_arrays;
pub use lower_indices::lower_indices;
pub use lower_loops::lower_loops;
pub use lower_switch::lower_switch;
pub(super) use lower_switch::switches_to_ifs;
pub use retarget_dialect::retarget_dialect;
pub use spread_invariant_all::spread_invariant_all;

use crate::dialect::{Profile, Version};
use crate::tree::Shader;

/// Whether the output must keep to ESSL 1.00's Appendix A, as WebGL 1 demands. A source that is
/// already in ESSL 1.00 is not restricted any further.
fn goes_down_to_appendix_a(shader: &Shader, version: Version) -> bool {
    version == Version::es(100) && shader.dialect.version != version
}

/// Whether drivers may lack `gl_FragColor` and `shadow2D` in `version`. macOS drops them as
/// soon as they are deprecated.
fn lacks_old_builtins(version: Version) -> bool {
    version.at_least(300, 140) && version.profile != Profile::Compatibility
}
