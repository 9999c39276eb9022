//! PowerVR's driver miscompiles a struct's constructor whose arguments are computed.
//!
//! `S(a, b + c)` becomes `make(a, b + c)`, a function that only constructs.

use crate::diagnostic::Result;
use crate::tree::{Kind, Shader, Subtree};
use crate::tree_util::{find_computed, outline};

/// Wraps each constructor of a struct that is no constant expression.
///
/// # Errors
/// If the tree is ill formed.
pub fn wrap_struct_constructors(shader: &mut Shader) -> Result<()> {
    let nodes = find_computed(shader, Kind::Construct, |node| shader.ty(node).is_struct());
    outline(shader, nodes, "make", |shader, ty, parameters| {
        let arguments: Vec<Subtree> = parameters.iter().map(|&parameter| shader.name(parameter)).collect();
        shader.construct(ty, arguments)
    })
}
