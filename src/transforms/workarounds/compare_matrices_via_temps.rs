//! Adreno 5xx and 6xx compare matrices wrongly, unless both are variables of a stated precision.
//!
//! `a == b * c` becomes `mat2 s = a; mat2 t = b * c;` and `s == t`.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, NodeId, Shader};
use crate::tree_util::{find_computed, sequence, temporary};

/// Saves the operands of each `==` and `!=` of matrices.
pub fn compare_matrices_via_temps(shader: &mut Shader) -> Result<()> {
    for op in [BinaryOp::Equal, BinaryOp::NotEqual] {
        let compares_matrices = |node| shader.ty(shader.children(node)[0]).is_matrix();
        for comparison in find_computed(shader, op, compares_matrices) {
            save_operands(shader, comparison)?;
        }
    }
    Ok(())
}

fn save_operands(shader: &mut Shader, comparison: NodeId) -> Result<()> {
    let mut declarations = Vec::new();
    for operand in shader.operands::<2>(comparison) {
        shader.wrap(operand, |shader, matrix| {
            let (saved, declaration) = temporary(shader, matrix)?;
            declarations.push(declaration);
            Ok(shader.name(saved))
        })?;
    }
    shader.wrap(comparison, |shader, comparison| sequence(shader, declarations, comparison))
}
