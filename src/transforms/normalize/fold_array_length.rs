//! Folds `.length()` of an operand with side effects, which drivers forget to evaluate.
//!
//! `n = g().length();` becomes `g(); n = 3;`

use crate::diagnostic::Result;
use crate::tree::{Kind, Length, Shader};
use crate::tree_util::{int, sequence};

/// Folds each length that is known. Those of runtime-sized arrays stay.
pub fn fold_array_length(shader: &mut Shader) -> Result<()> {
    for node in shader.find(Kind::Length) {
        let [array] = shader.operands(node);
        if let Some((_, Length::Fixed(length))) = shader.types.element(shader.ty(array)) {
            let effects = shader.take(array);
            let length = int(shader, length as i32);
            let folded = sequence(shader, vec![effects], length)?;
            shader.replace(node, folded);
        }
    }
    Ok(())
}
