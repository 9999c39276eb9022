//! Passes that rewrite what the version of GLSL or ESSL that is written does not have.
//!
//! The writer picks spellings by itself. These do all that changes the tree, and leave what they cannot lower for
//! the writer to refuse.

mod drop_qualifiers;
mod fill_missing_builtins;
mod fragment_outputs;
mod lower_arrays;
mod lower_indices;
mod lower_loops;
mod lower_switch;
mod retarget_dialect;
mod spread_invariant_all;
mod vulkan;

pub use drop_qualifiers::drop_qualifiers;
pub use fill_missing_builtins::fill_missing_builtins;
pub(crate) use fill_missing_builtins::use_library;
pub use lower_arrays::lower_arrays;
pub use lower_indices::lower_indices;
pub use lower_loops::lower_loops;
pub use lower_switch::lower_switch;
pub use retarget_dialect::retarget_dialect;
pub use spread_invariant_all::spread_invariant_all;
pub use vulkan::vulkan_to_opengl;
#[cfg(feature = "naga")]
pub(super) use {fill_missing_builtins::from_library, lower_indices::choose_element};

use crate::diagnostic::Result;
use crate::dialect::{Profile, Version};
use crate::tree::{Name, Precision, Shader, Storage, Subtree, Type, Variable, VariableId};
use crate::tree_util::{declare, int, statement, temporary};

/// Whether the output is held to ESSL 1.00's Appendix A, as WebGL 1 demands. A source in ESSL 1.00 stays as free as it is.
fn goes_down_to_appendix_a(shader: &Shader, version: Version) -> bool {
    version == Version::es(100) && shader.dialect.version != version
}

/// Whether drivers may lack `gl_FragColor` and `shadow2D` in `version`. macOS does, as soon as they are deprecated.
fn lacks_old_builtins(version: Version) -> bool {
    version.at_least(300, 140) && version.profile != Profile::Compatibility
}

/// Declares a local without a value at the end of `statements`.
fn declare_local(
    shader: &mut Shader,
    ty: Type,
    precision: Precision,
    statements: &mut Vec<Subtree>,
) -> Result<VariableId> {
    let (variable, declaration) =
        declare(shader, Variable::internal(Name::TEMPORARY, ty, precision, Storage::Local), None)?;
    statements.push(declaration);
    Ok(variable)
}

/// A loop from 0 up to `count` in the form of Appendix A, with an empty body, and its index.
fn counting_loop(shader: &mut Shader, count: u32) -> Result<(Subtree, VariableId)> {
    let zero = int(shader, 0);
    let (i, start) = temporary(shader, zero)?;
    let each = statement!(shader, "for (; $i < $count; $i++) {}", i, count = count as i32)?;
    shader.set_child(each.id(), 0, start);
    Ok((each, i))
}
