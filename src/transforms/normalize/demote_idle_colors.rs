//! Leaves a fragment shader one kind of colour: `gl_FragColor`, `gl_FragData` or declared outputs.
//!
//! It may name several kinds as long as it assigns only one (GLSL 1.30, 7.2). But they all start at
//! location 0, and later passes assign every output.
//!
//! `out vec4 o; ... gl_FragColor = c;` becomes `vec4 o; ... gl_FragColor = c;`

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::BuiltinVariable::{FragColor, FragData};
use crate::tree::{Shader, Storage, VariableId};
use crate::tree_util::{divert_to_global, globals_of, make_private, written_variables};

/// Where there are several kinds, makes a plain global of each colour that is never assigned.
///
/// # Errors
/// If several kinds are assigned.
pub fn demote_idle_colors(shader: &mut Shader) -> Result<()> {
    let named = [FragColor, FragData].into_iter().filter(|&builtin| shader.uses(builtin));
    let mut colors: Vec<VariableId> =
        named.filter_map(|builtin| shader.find_builtin(builtin)).collect();
    if colors.is_empty() {
        return Ok(());
    }
    colors.extend(globals_of(shader, Storage::Out));
    if colors.len() == 1 {
        return Ok(());
    }
    let is_written = written_variables(shader, |id| shader[id].storage == Storage::Out);
    let (assigned, unused): (Vec<_>, Vec<_>) =
        colors.into_iter().partition(|color| is_written[color.index()]);
    if let [first, second, ..] = assigned[..]
        && let Some(builtin) = shader[first].builtin
    {
        let other = &shader[shader[second].name];
        let message = format!("`{}` and `{other}` cannot both be assigned", builtin.name());
        return Err(Diagnostic::error(shader[second].span, message));
    }
    for color in unused {
        match shader[color].builtin {
            Some(_) => _ = divert_to_global(shader, color)?,
            None => make_private(shader, color),
        }
    }
    Ok(())
}
