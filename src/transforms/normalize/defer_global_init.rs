//! Moves the initialisers of globals that are not constant to the start of `main`, in their order.
//!
//! ESSL allows none, and desktop drivers disagree on when they run.
//!
//! `float g = k * 2.0;` becomes `float g;` and `g = k * 2.0;`

use crate::diagnostic::Result;
use crate::tree::{NodeId, Qualifiers, Shader, VariableId};
use crate::tree_util::{assign, find_main, run_at_start_of_main};

/// Defers each computed initialiser. A shader without `main` stays as it is.
pub fn defer_global_init(shader: &mut Shader) -> Result<()> {
    let computed: Vec<(VariableId, NodeId)> =
        shader.globals().filter(|&it| shader.is_computed(it)).collect();
    if computed.is_empty() || find_main(shader).is_none() {
        return Ok(());
    }
    let mut stores = Vec::new();
    for (variable, declaration) in computed {
        shader[variable].qualifiers.remove(Qualifiers::CONST);
        let target = shader.name(variable);
        let value = shader.take_children(declaration).remove(0);
        stores.push(assign(shader, target, value)?);
    }
    run_at_start_of_main(shader, stores)
}
