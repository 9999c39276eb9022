//! macOS reads `row_major` matrices wrongly, and so does DXC.
//!
//! A `row_major mat2x3 m` becomes the `column_major mat3x2` that has the same bytes.
//!
//! The host must take layouts from reflection: the driver now describes the transposed matrix. So
//! blocks that only the driver can lay out, `shared` and `packed` ones, stay as they are.

use crate::diagnostic::Result;
use crate::dialect::Api;
use crate::transforms::lowering::{MatrixChange, change_matrices};
use crate::tree::{LayoutGroup, LayoutKey, Shader, VariableId};

/// Transposes each such member, and every access to it.
///
/// # Errors
/// If that takes too much code.
pub fn row_to_column_major(shader: &mut Shader) -> Result<()> {
    change_matrices(shader, has_standard_layout, |_, is_row_major| {
        is_row_major.then_some(MatrixChange::Transpose)
    })
}

/// Whether the layout of the block `variable` is specified, and not the driver's choice.
fn has_standard_layout(shader: &Shader, variable: VariableId) -> bool {
    match shader[variable].layout.choice(LayoutGroup::Packing) {
        Some(LayoutKey::Shared | LayoutKey::Packed) => false,
        Some(_) => true,
        None => shader.dialect.api == Api::Vulkan,
    }
}
