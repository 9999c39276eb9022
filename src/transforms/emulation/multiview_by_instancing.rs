//! Emulates `GL_OVR_multiview`: the host multiplies the instance count by the views, and each
//! instance draws to one layer.
//!
//! `gl_ViewID_OVR` becomes `gl_InstanceID % views`, and `gl_InstanceID` the quotient. The view
//! reaches the fragment shader as a `flat` varying, and `gl_Layer` is the view plus the uniform
//! `baseLayer`.

use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Extension, Stage};
use crate::tree::{
    BuiltinVariable, LayoutKey, Precision, Qualifiers, Shader, StaticUse, Storage, Type, Variable,
    VariableId,
};
use crate::tree_util::{
    declare_global, declare_uniform, expression, replace_variable, run_at_start_of_main,
    statements, uses_of,
};

/// Takes the extension out of a shader that enables it.
///
/// # Errors
/// If a stage between the vertex and the fragment shader reads the view.
pub fn multiview_by_instancing(shader: &mut Shader) -> Result<()> {
    let is_enabled = shader.dialect.extensions.contains(Extension::OVR_multiview)
        || shader.dialect.extensions.contains(Extension::OVR_multiview2);
    if shader.stage() == Stage::Vertex && is_enabled {
        return split_instance(shader);
    }
    let Some(view) = shader.find_builtin(BuiltinVariable::ViewIDOVR) else { return Ok(()) };
    if shader.stage() == Stage::Fragment {
        view_varying(shader, Storage::In)?;
    } else if let Some(node) = uses_of(shader, view).pop() {
        let message = "instancing cannot give this stage its view";
        return Err(Diagnostic::error(shader.span(node), message));
    }
    Ok(())
}

/// Declares the varying that stands for `gl_ViewID_OVR`.
fn view_varying(shader: &mut Shader, storage: Storage) -> Result<VariableId> {
    let name = shader.names.intern("view");
    let mut view = Variable::internal(name, Type::UINT, Precision::None, storage);
    view.qualifiers = Qualifiers::FLAT;
    view.static_use = StaticUse::NAMED;
    let view = declare_global(shader, view, None)?;
    if let Some(builtin) = shader.find_builtin(BuiltinVariable::ViewIDOVR) {
        replace_variable(shader, builtin, view)?;
    }
    Ok(view)
}

fn split_instance(shader: &mut Shader) -> Result<()> {
    let views = shader.properties.input.remove(LayoutKey::NumViews).unwrap_or(1) as i32;
    let instance = shader.builtin(BuiltinVariable::InstanceID);
    for node in uses_of(shader, instance) {
        shader.wrap(node, |shader, instance| {
            expression!(shader, "$instance / $views", instance, views)
        })?;
    }
    let view = view_varying(shader, Storage::Out)?;
    let base = declare_uniform(shader, "baseLayer", Type::INT)?;
    let layer = shader.builtin(BuiltinVariable::Layer);
    let text = "$view = uint($instance % $views); $layer = int($view) + $base;";
    let stores = statements!(shader, text, view, instance, views, layer, base)?;
    run_at_start_of_main(shader, stores)
}
