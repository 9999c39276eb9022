//! Mesa computes a bit field of a constant in 16 bits, whatever the result is stored in.
//!
//! `bitfieldExtract(0xdeadbeefu, i, 4)` becomes
//! `highp uint t = 0xdeadbeefu; bitfieldExtract(t, i, 4)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Precision, Shader};
use crate::tree_util::{declare_local, sequence};

/// Puts each such constant into a variable.
pub fn highp_bit_field_base(shader: &mut Shader) -> Result<()> {
    let functions = [Builtin::BitfieldExtract.into(), Builtin::BitfieldInsert.into()];
    for call in shader.find_any(&functions) {
        let [base] = shader.operands(call);
        if shader.constant(base).is_none() || shader.is_constant_expression(call) {
            continue;
        }
        let highp = (shader.ty(base), Precision::High);
        let mut statements = Vec::new();
        shader.wrap(base, |shader, value| {
            let variable = declare_local(shader, highp, Some(value), &mut statements)?;
            Ok(shader.name(variable))
        })?;
        shader.wrap(call, |shader, call| sequence(shader, statements, call))?;
    }
    Ok(())
}
