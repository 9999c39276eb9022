//! Metal on Intel before macOS 11 gets the conversion of a number to `bool` wrong.
//!
//! `bool(x)` becomes `bool(x != 0.0)`, and `bvec3(v, b)` becomes
//! `bvec3(notEqual(v, vec2(0.0)), b)`.

use crate::diagnostic::Result;
use crate::tree::{Kind, Shader, Subtree};
use crate::tree_util::{expression, find_computed, zero};

/// Compares each numeric argument of a constructor of `bool`s with zero.
pub fn explicit_bool_casts(shader: &mut Shader) -> Result<()> {
    for node in find_computed(shader, Kind::Construct, |node| shader.ty(node).is_bool()) {
        for argument in shader.children(node).to_vec() {
            if !shader.ty(argument).is_bool() {
                shader.wrap(argument, compared)?;
            }
        }
    }
    Ok(())
}

fn compared(shader: &mut Shader, mut x: Subtree) -> Result<Subtree> {
    // A `bvec` uses at most the first four components of a matrix.
    if shader.ty(x.id()).is_matrix() {
        x = shader.construct(shader.ty(x.id()).resized(4), [x])?;
    }
    let ty = shader.ty(x.id());
    let text = if ty.is_scalar() { "$x != $zero" } else { "notEqual($x, $zero)" };
    expression!(shader, text, x, zero = zero(shader, ty)?)
}
