//! Reads the framebuffer through input attachments, one for each location.
//!
//! `inout vec4 color;` becomes `out vec4 color;`, and `main` starts with `color = subpassLoad(cf_attachment0);`.
//! `gl_LastFragData` and `gl_LastFragColorARM` become plain variables that are loaded in the same way.

use std::collections::BTreeMap;

use super::declared;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, Dimension, Image, ImageKind, LayoutKey, Precision, Scalar, Shader, StaticUse, Storage,
    Type, Variable, VariableId,
};
use crate::tree_util::{
    call_builtin, declare_global, expression, index, replace_variable, run_at_start_of_main, uses_of,
};

/// Lowers framebuffer fetch. Locations have been assigned.
///
/// # Errors
/// If the shader has no `main`.
pub fn fetch_to_input_attachment(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Fragment {
        return Ok(());
    }
    // Each variable, with how many of its elements to load.
    let mut fetched: Vec<(VariableId, u32)> = Vec::new();
    for output in Vec::from_iter(declared(shader, Storage::InOut)) {
        shader[output].storage = Storage::Out;
        shader[output].layout.remove(LayoutKey::Noncoherent);
        fetched.push((output, length(shader, output)));
    }
    for builtin in [BuiltinVariable::LastFragData, BuiltinVariable::LastFragColorARM] {
        let Some(old) = shader.find_builtin(builtin) else { continue };
        let Some(count) = elements_in_use(shader, old) else { continue };
        let &Variable { name, ty, precision, .. } = &shader[old];
        let copy = declare_global(shader, Variable::internal(name, ty, precision, Storage::Global), None)?;
        replace_variable(shader, old, copy)?;
        fetched.push((copy, count));
    }
    let (mut attachments, mut loads) = (BTreeMap::new(), Vec::new());
    for (variable, count) in fetched {
        for element in 0..count {
            let location = shader[variable].layout.get(LayoutKey::Location).unwrap_or(0).saturating_add(element);
            let whole = shader.name(variable);
            let color = if shader[variable].ty.is_array() { index(shader, whole, element)? } else { whole };
            let ty = shader.ty(color.id());
            let known = attachments.get(&location).copied();
            let attachment = known.map_or_else(|| declare_attachment(shader, location, ty), Ok)?;
            attachments.insert(location, attachment);
            let attachment = shader.name(attachment);
            let texel = call_builtin(shader, Builtin::SubpassLoad, attachment)?;
            loads.push(expression!(shader, "$color = $T($texel)", color, T = ty, texel)?);
        }
    }
    run_at_start_of_main(shader, loads)
}

fn length(shader: &Shader, variable: VariableId) -> u32 {
    shader.types.as_array(shader[variable].ty).and_then(|(_, length)| length.get()).unwrap_or(1)
}

/// One more than the highest index that can be read, if `variable` is used at all.
fn elements_in_use(shader: &Shader, variable: VariableId) -> Option<u32> {
    let needed = uses_of(shader, variable).into_iter().map(|node| {
        let constant = shader.parent(node).filter(|&it| shader.op(it) == crate::tree::Op::Index);
        let constant = constant.and_then(|it| shader.integer(shader.children(it)[1]));
        constant.filter(|_| shader[variable].ty.is_array()).map_or(length(shader, variable), |it| it as u32 + 1)
    });
    needed.max()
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
