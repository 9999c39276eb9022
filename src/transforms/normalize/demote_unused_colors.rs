//! Leaves a fragment shader one kind of colour: `gl_FragColor`, `gl_FragData` or declared outputs.
//!
//! It may name several kinds as long as it assigns only one (GLSL 1.30, 7.2). But they all start at
//! location 0, and later passes assign every output.
//!
//! `out vec4 o; ... gl_FragColor = c;` becomes `vec4 o; ... gl_FragColor = c;`

use crate::diagnostic::{Diagnostic, Result};
use crate::tree::BuiltinVariable::{FragColor, FragData};
use crate::tree::{Shader, Storage};
use crate::tree_util::{divert_to_global, globals_of, make_private, written_variables};

/// Where there are several kinds, makes a plain global of each colour that is never assigned.
///
/// # Errors
/// If several kinds are assigned.
pub fn demote_unused_colors(shader: &mut Shader) -> Result<()> {
    let mut colors = Vec::new();
    for builtin in [FragColor, FragData] {
        if shader.uses(builtin) {
            colors.push(shader.builtin(builtin));
        }
    }
    if colors.is_empty() {
        return Ok(());
    }
    colors.extend(globals_of(shader, Storage::Out));
    if colors.len() == 1 {
        return Ok(());
    }
    let is_written = written_variables(shader, |id| shader[id].storage == Storage::Out);
    // The built-ins come first, so two kinds are assigned only if the first colour is one.
    let mut assigned = colors.iter().filter(|color| is_written[color.index()]);
    if let Some(&first) = assigned.next()
        && let Some(builtin) = shader[first].builtin
        && let Some(&second) = assigned.next()
    {
        let other = &shader[shader[second].name];
        let message = format!("`{}` and `{other}` cannot both be assigned", builtin.name());
        return Err(Diagnostic::error(shader[second].span, message));
    }
    for color in colors {
        if is_written[color.index()] {
            continue;
        }
        if shader[color].builtin.is_some() {
            divert_to_global(shader, color)?;
        } else {
            make_private(shader, color);
        }
    }
    Ok(())
}
