//! Zeroes every output as `main` starts, so that one which the shader leaves alone shows nothing of
//! other programs.

use super::limit_dual_source;
use crate::analysis::retain_read_unwritten;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, Qualifiers, Shader, Storage, VariableId};
use crate::tree_util::{Zeroing, expression, find_main, run_at_start_of_main, store_zero};

/// Zeroes the declared outputs and the built-in ones that are used, unless they are surely written.
/// `inout` outputs keep their colour.
///
/// # Errors
/// If that takes too much code, or would write past the limit of dual-source blending.
pub fn zero_outputs(shader: &mut Shader, how: Zeroing) -> Result<()> {
    use BuiltinVariable::*;
    limit_dual_source(shader)?;
    // Fragment outputs take only constant indices.
    let how = if shader.stage() == Stage::Fragment { Zeroing::Unrolled } else { how };
    let is_cleared = |builtin: BuiltinVariable| {
        matches!(
            builtin,
            FragColor
                | FragData
                | SecondaryFragColorEXT
                | SecondaryFragDataEXT
                | FragDepth
                | PointSize
                | ClipDistance
                | CullDistance
        )
    };
    let builtins =
        shader.builtins().filter(|&(builtin, _)| is_cleared(builtin) && shader.uses(builtin));
    let variables = shader
        .globals()
        .map(|(variable, _)| variable)
        .chain(builtins.map(|(_, variable)| variable));
    // All invocations share a patch's outputs, so one that zeroed them late would undo another's
    // work.
    let is_own = |&it: &VariableId| {
        shader[it].storage == Storage::Out && !shader[it].qualifiers.contains(Qualifiers::PATCH)
    };
    let (mut outputs, mut stores): (Vec<VariableId>, _) =
        (variables.filter(is_own).collect(), Vec::new());
    retain_read_unwritten(shader, &mut outputs);
    for output in outputs {
        let target = match shader[output].is_per_vertex(shader.stage()) {
            true => expression!(shader, "$output[gl_InvocationID]", output)?,
            false => shader.name(output),
        };
        store_zero(shader, target, how, &mut stores)
            .map_err(|error| error.or_at(shader[output].span))?;
    }
    if find_main(shader).is_some() { run_at_start_of_main(shader, stores) } else { Ok(()) }
}
