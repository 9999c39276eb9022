//! Adreno 5xx and 6xx compare matrices wrongly, unless both are variables of a stated precision.
//!
//! `a == b * c` becomes `mat2 s = a; mat2 t = b * c;` and `s == t`.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Shader};
use crate::tree_util::{declare_local, find_computed, sequence};

/// Saves the operands of each `==` and `!=` of matrices.
pub fn compare_matrices_via_temps(shader: &mut Shader) -> Result<()> {
    for op in [BinaryOp::Equal, BinaryOp::NotEqual] {
        for node in
            find_computed(shader, op, |node| shader.ty(shader.children(node)[0]).is_matrix())
        {
            let mut declarations = Vec::new();
            for operand in shader.operands::<2>(node) {
                shader.wrap(operand, |shader, matrix| {
                    let typed = (shader.ty(operand), shader.precision(operand));
                    declare_local(shader, typed, Some(matrix), &mut declarations)
                        .map(|saved| shader.name(saved))
                })?;
            }
            shader.wrap(node, |shader, comparison| sequence(shader, declarations, comparison))?;
        }
    }
    Ok(())
}
