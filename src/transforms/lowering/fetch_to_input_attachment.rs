//! Reads the framebuffer through input attachments, one for each location.
//!
//! `inout vec4 color;` becomes `out vec4 color;`, and `main` starts with
//! `color = subpassLoad(cf_attachment0);`. `gl_LastFragData` and `gl_LastFragColorARM` become plain
//! variables that are loaded in the same way.

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, Dimension, Image, ImageKind, LayoutKey, Precision, Scalar, Shader,
    StaticUse, Storage, Type, Variable, VariableId,
};
use crate::tree_util::{
    call_builtin, colors_in_use, declare_global, divert_to_global, element, expression, globals_of,
    run_at_start_of_main, uses_of,
};

/// Lowers framebuffer fetch. Locations have been assigned.
///
/// # Errors
/// If the shader has no `main`.
pub fn fetch_to_input_attachment(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Fragment {
        return Ok(());
    }
    let mut attachments = HashMap::new();
    let mut loads = Vec::new();
    for (variable, count) in make_plain(shader)? {
        let first = shader[variable].layout.get(LayoutKey::Location).unwrap_or(0);
        for position in 0..count {
            let location = first.saturating_add(position);
            let color = element(shader, variable, position)?;
            let ty = shader.ty(color.id());
            if !attachments.contains_key(&location) {
                attachments.insert(location, declare_attachment(shader, location, ty)?);
            }
            let attachment = shader.name(attachments[&location]);
            let texel = call_builtin(shader, Builtin::SubpassLoad, attachment)?;
            loads.push(expression!(shader, "$color = $T($texel)", color, T = ty, texel)?);
        }
    }
    run_at_start_of_main(shader, loads)
}

/// Turns the variables that read the framebuffer into plain ones. Returns each, with how many of
/// its elements to load.
fn make_plain(shader: &mut Shader) -> Result<Vec<(VariableId, u32)>> {
    let mut fetched = Vec::new();
    let outputs: Vec<VariableId> = globals_of(shader, Storage::InOut).collect();
    for output in outputs {
        shader[output].storage = Storage::Out;
        shader[output].layout.remove(LayoutKey::Noncoherent);
        fetched.push((output, shader.types.array_length(shader[output].ty).unwrap_or(1)));
    }
    for builtin in [BuiltinVariable::LastFragData, BuiltinVariable::LastFragColorARM] {
        let Some(old) = shader.find_builtin(builtin) else { continue };
        let uses = uses_of(shader, old);
        if !uses.is_empty() {
            let count = colors_in_use(shader, &uses).unwrap_or(1);
            fetched.push((divert_to_global(shader, old)?, count));
        }
    }
    Ok(fetched)
}

fn declare_attachment(shader: &mut Shader, location: u32, color: Type) -> Result<VariableId> {
    let ty = Type::of_image(Image {
        kind: ImageKind::Subpass,
        texel: color.scalar().filter(|it| it.is_integer()).unwrap_or(Scalar::Float),
        dimension: Dimension::D2,
        arrayed: false,
        multisampled: false,
        shadow: false,
    });
    let name = shader.names.intern(&format!("attachment{location}"));
    let mut attachment = Variable::internal(name, ty, Precision::None, Storage::Uniform);
    attachment.static_use = StaticUse::NAMED;
    attachment.layout.set(LayoutKey::InputAttachmentIndex, location);
    declare_global(shader, attachment, None)
}
