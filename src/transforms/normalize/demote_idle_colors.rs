//! Leaves a fragment shader one kind of colour: `gl_FragColor`, `gl_FragData` or declared outputs.
//!
//! It may name several kinds as long as it assigns only one (GLSL 1.30, 7.2). But they all start at location 0, and
//! later passes assign every output.
//!
//! `out vec4 o; ... gl_FragColor = c;` becomes `vec4 o; ... gl_FragColor = c;`

use crate::diagnostic::Result;
use crate::tree::BuiltinVariable::{FragColor, FragData};
use crate::tree::{Shader, StaticUse, Storage};
use crate::tree_util::{divert_to_global, globals_of, make_private};

/// Where there are several kinds, makes a plain global of each colour that the source never assigns.
///
/// # Errors
/// If the tree is ill formed.
pub fn demote_idle_colors(shader: &mut Shader) -> Result<()> {
    let builtins = [FragColor, FragData].map(|it| shader.find_builtin(it).filter(|_| shader.uses(it)));
    if builtins == [None; 2] {
        return Ok(());
    }
    let declared = Vec::from_iter(globals_of(shader, Storage::Out));
    if declared.is_empty() && builtins.contains(&None) {
        return Ok(());
    }
    for color in builtins.into_iter().flatten().chain(declared) {
        match shader[color].builtin {
            _ if shader[color].static_use.contains(StaticUse::WRITTEN) => {}
            Some(_) => {
                divert_to_global(shader, color)?;
                shader[color].static_use = StaticUse::empty();
            }
            None => make_private(shader, color),
        }
    }
    Ok(())
}
