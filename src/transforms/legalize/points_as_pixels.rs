//! Makes do without `gl_PointSize` and `gl_PointCoord`, where every point is one pixel.
//!
//! `gl_PointSize` becomes a plain variable, and `gl_PointCoord` the centre, `vec2(0.5)`.

use super::find_rare;
use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{
    BuiltinVariable, Field, Kind, NodeId, Op, Precision, Shader, Storage, Type, Value, Variable,
};
use crate::tree_util::{declare_global, divert_to_global, float, replace_builtin, uses_of};

const MESSAGE: &str = "every point is one pixel on this target";

/// Replaces both, with a warning.
pub fn points_as_pixels(shader: &mut Shader) -> Result<()> {
    let members = size_members(shader);
    if let Some(&first) = members.first() {
        shader.warnings.push(Diagnostic::warning(shader.span(first), MESSAGE));
        let name = shader.names.intern("point_size");
        let size = Variable::internal(name, Type::FLOAT, Precision::None, Storage::Global);
        let one = float(shader, 1.0);
        let size = declare_global(shader, size, Some(one))?;
        for member in members {
            let size = shader.name(size);
            shader.replace(member, size);
        }
    }
    for builtin in [BuiltinVariable::PointSize, BuiltinVariable::PointCoord] {
        let Some(variable) = shader.find_builtin(builtin) else { continue };
        let Some(&first) = uses_of(shader, variable).first() else { continue };
        shader.warnings.push(Diagnostic::warning(shader.span(first), MESSAGE));
        if builtin == BuiltinVariable::PointSize {
            divert_to_global(shader, variable)?;
        } else {
            let centre = [Value::Float(0.5); 2];
            replace_builtin(shader, builtin, |shader| Ok(shader.literal(Type::VEC2, &centre)))?;
        }
    }
    Ok(())
}

/// Each selection of `gl_PointSize` from a block.
fn size_members(shader: &Shader) -> Vec<NodeId> {
    let is_size = |member: &Field| member.builtin == Some(BuiltinVariable::PointSize);
    if !shader.types.struct_ids().any(|id| shader[id].fields.iter().any(is_size)) {
        return Vec::new();
    }
    find_rare(shader, [Kind::Field], |node| match (shader.op(node), shader.children(node)) {
        (Op::Field(position), &[block]) => {
            shader.types.fields(shader.ty(block)).get(position as usize).is_some_and(is_size)
        }
        _ => false,
    })
}
