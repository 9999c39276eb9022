//! PowerVR's driver miscompiles a struct's constructor whose arguments are more than names and
//! literals.
//!
//! - `S(a, b + c)` becomes `make(a, b + c)`, a function that only constructs.
//! - `S(float[2](1.0, 2.0))` must stay a constant expression, so it becomes
//!   `const float t[2] = float[2](1.0, 2.0);` and `S(t)`. So does a struct inside a struct.

use crate::diagnostic::Result;
use crate::transforms::normalize::global_constant;
use crate::tree::{Kind, NodeId, Precision, Shader, Storage, Subtree, Type};
use crate::tree_util::{declare, find_computed, outline, split_constant};

/// Wraps each constructor of a struct that is no constant expression, and names the arrays and
/// structs within the constant ones.
pub fn wrap_struct_constructors(shader: &mut Shader) -> Result<()> {
    name_constant_members(shader)?;
    let nodes = find_computed(shader, Kind::Construct, |node| shader.ty(node).is_struct());
    outline(shader, nodes, "make", |shader, ty, parameters| {
        let arguments: Vec<Subtree> =
            parameters.iter().map(|&parameter| shader.name(parameter)).collect();
        shader.construct(ty, arguments)
    })
}

/// Whether `ty` is a struct with an array or struct among its members, or an array of such.
fn has_aggregate_member(shader: &Shader, ty: Type) -> bool {
    let fields = shader.types.fields(shader.types.innermost(ty));
    fields.iter().any(|field| !field.ty.is_numeric())
}

fn name_constant_members(shader: &mut Shader) -> Result<()> {
    let is_wanted = |node: NodeId| {
        // Reflection reads a uniform's initial value from the folded constant.
        let initialized = shader.parent(node).and_then(|parent| shader.declared(parent));
        has_aggregate_member(shader, shader.ty(node))
            && initialized.is_none_or(|variable| shader[variable].storage != Storage::Uniform)
    };
    let mut declarations = Vec::new();
    for node in shader.find_where(Kind::Constant, is_wanted) {
        shader.wrap(node, |shader, constant| unfold(shader, constant, &mut declarations))?;
    }
    if !declarations.is_empty() {
        shader.splice(Shader::ROOT, 0..0, declarations);
    }
    Ok(())
}

/// `constant` with a name for each member that is an array or struct. Those go to `declarations`.
fn unfold(
    shader: &mut Shader,
    constant: Subtree,
    declarations: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let ty = shader.ty(constant.id());
    if !has_aggregate_member(shader, ty) {
        return Ok(constant);
    }
    let part_types: Vec<Type> =
        (0..shader.types.part_count(ty)).map(|at| shader.types.part_type(ty, at)).collect();
    let parts = split_constant(shader, constant.id(), part_types);
    let mut arguments = Vec::new();
    for (position, part) in parts.into_iter().enumerate() {
        let argument = match shader.types.fields(ty).get(position) {
            Some(field) if !field.ty.is_numeric() => {
                named(shader, part, field.precision, declarations)?
            }
            _ => unfold(shader, part, declarations)?,
        };
        arguments.push(argument);
    }
    shader.construct(ty, arguments)
}

fn named(
    shader: &mut Shader,
    constant: Subtree,
    precision: Precision,
    declarations: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let variable = global_constant(shader, constant.id(), precision);
    let value = unfold(shader, constant, declarations)?;
    let (variable, declaration) = declare(shader, variable, Some(value))?;
    declarations.push(declaration);
    Ok(shader.name(variable))
}
