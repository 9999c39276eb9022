//! The inputs and outputs of a target that has one function for a stage.

use crate::tree::{BuiltinVariable, Shader, Storage, Type, Variable, VariableId};

pub(in crate::back) fn is_sample_mask(variable: &Variable) -> bool {
    matches!(variable.builtin, Some(BuiltinVariable::SampleMask | BuiltinVariable::SampleMaskIn))
}

/// The type in which `variable` enters or leaves the shader.
pub(in crate::back) fn port_type(variable: &Variable) -> Type {
    let is_unsigned =
        is_sample_mask(variable) || variable.builtin.is_some() && variable.ty == Type::INT;
    if is_unsigned { Type::UINT } else { variable.ty }
}

/// The built-in outputs that `shader` uses, and all that it declares.
pub(in crate::back) fn outputs(shader: &Shader) -> Vec<VariableId> {
    let is_output = |id: &VariableId| shader[*id].storage == Storage::Out;
    const USUAL_COUNT: usize = 8;
    let mut outputs = Vec::with_capacity(USUAL_COUNT);
    for (builtin, id) in shader.builtins() {
        if is_output(&id) && (builtin == BuiltinVariable::Position || shader.uses(builtin)) {
            outputs.push(id);
        }
    }
    outputs.extend(shader.globals().map(|(id, _)| id).filter(is_output));
    outputs
}
