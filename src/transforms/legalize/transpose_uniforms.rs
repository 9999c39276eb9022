//! Stores the `row_major` matrices of uniform blocks as their transposes. The other arrays and
//! structs of matrices there are only read matrix by matrix, and no variable shares the type of
//! such a struct.
//!
//! So all matrices in constant buffers are HLSL's `row_major`, and no others. DXC transposes an
//! array that is copied between the two orders, and a `row_major` part of an `inout` parameter. In
//! a buffer of the other order, it misplaces a computed column of a matrix that is not square.

use crate::diagnostic::Result;
use crate::transforms::lowering::{MatrixChange, change_matrices};
use crate::tree::{Shader, Storage, VariableId};

/// Rewrites each uniform block that holds a matrix.
///
/// # Errors
/// If that takes too much code.
pub fn transpose_uniforms(shader: &mut Shader) -> Result<()> {
    let is_uniform = |shader: &Shader, block: VariableId| shader[block].storage == Storage::Uniform;
    change_matrices(shader, is_uniform, |ty, is_row_major| match is_row_major {
        true => Some(MatrixChange::Transpose),
        false => (!ty.is_matrix()).then_some(MatrixChange::SetApart),
    })
}
