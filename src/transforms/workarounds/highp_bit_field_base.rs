//! Mesa computes a bit field of a constant in 16 bits, whatever takes the result.
//!
//! `bitfieldExtract(0xdeadbeefu, i, 4)` becomes
//! `highp uint t = 0xdeadbeefu; bitfieldExtract(t, i, 4)`.

use crate::diagnostic::Result;
use crate::tree::{Builtin, Precision, Shader};
use crate::tree_util::{declare_local, sequence};

/// Puts each such constant into a variable.
pub fn highp_bit_field_base(shader: &mut Shader) -> Result<()> {
    for call in shader.find_any(&[Builtin::BitfieldExtract.into(), Builtin::BitfieldInsert.into()])
    {
        let base = shader.children(call)[0];
        let mut statements = Vec::new();
        if shader.constant(base).is_some() && !shader.is_constant_expression(call) {
            shader.wrap(base, |shader, value| {
                let variable = declare_local(
                    shader,
                    (shader.ty(base), Precision::High),
                    Some(value),
                    &mut statements,
                )?;
                Ok(shader.name(variable))
            })?;
            shader.wrap(call, |shader, call| sequence(shader, statements, call))?;
        }
    }
    Ok(())
}
