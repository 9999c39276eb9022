//! Zeroes every output as `main` starts, so that one which the shader leaves alone shows nothing of
//! other programs.
//!
//! `void main() { if (c) o = v; }` becomes `void main() { o = vec4(0.0); if (c) o = v; }`

use super::limit_dual_source;
use crate::analysis::retain_read_unwritten;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, Qualifiers, Shader, Storage, VariableId};
use crate::tree_util::{
    Zeroing, expression, find_main, globals_of, run_at_start_of_main, store_zero,
};

/// Zeroes the declared outputs and the built-in ones that are used, unless they are surely written.
/// `inout` outputs keep their colour.
///
/// # Errors
/// If that takes too much code, or would write past the limit of dual-source blending.
pub fn zero_outputs(shader: &mut Shader, how: Zeroing) -> Result<()> {
    limit_dual_source(shader)?;
    // Fragment outputs accept only constant indices.
    let how = if shader.stage() == Stage::Fragment { Zeroing::Unrolled } else { how };
    let mut outputs = own_outputs(shader);
    retain_read_unwritten(shader, &mut outputs);
    let mut stores = Vec::new();
    for output in outputs {
        let target = if shader[output].is_per_vertex(shader.stage()) {
            expression!(shader, "$output[gl_InvocationID]", output)?
        } else {
            shader.name(output)
        };
        store_zero(shader, target, how, &mut stores)
            .map_err(|error| error.or_at(shader[output].span))?;
    }
    if find_main(shader).is_none() {
        return Ok(());
    }
    run_at_start_of_main(shader, stores)
}

/// The outputs that belong to one invocation. All invocations share the outputs of a patch or a
/// mesh, so one that zeroed them late would undo another's work.
fn own_outputs(shader: &Shader) -> Vec<VariableId> {
    if shader.stage() == Stage::Mesh {
        return Vec::new();
    }
    let mut outputs: Vec<VariableId> = globals_of(shader, Storage::Out).collect();
    for (builtin, id) in shader.builtins() {
        if is_zeroed(builtin) && shader[id].storage == Storage::Out && shader.uses(builtin) {
            outputs.push(id);
        }
    }
    outputs.retain(|&id| !shader[id].qualifiers.contains(Qualifiers::PATCH));
    outputs
}

fn is_zeroed(builtin: BuiltinVariable) -> bool {
    use BuiltinVariable::*;
    let is_color =
        matches!(builtin, FragColor | FragData | SecondaryFragColorEXT | SecondaryFragDataEXT);
    is_color || matches!(builtin, FragDepth | PointSize | ClipDistance | CullDistance)
}
