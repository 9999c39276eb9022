//! The part of `declare-fixed-function` that deals with the members of `gl_in` and `gl_out`.
//!
//! They move into a block of their own: `gl_in[i].gl_FrontColor` becomes
//! `cf_previous[i].cf_FrontColor`, and the stage before writes `cf_next.cf_FrontColor`. Plain
//! variables would not do, since a stage has an input and an output of each name, and an array of
//! `gl_TexCoord`s needs GLSL 4.30.

use super::declare_fixed_function::{in_use, is_fixed_function};
use crate::diagnostic::{Report, Result, Span};
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Field, Kind, Namespace, NodeId, Op, Precision, Shader, StaticUse, Storage,
    Struct, StructKind, Type, Types, Variable, VariableId,
};
use crate::tree_util::{declare_global, field, uses_of};

/// A place where a stage names a fixed-function varying.
struct Use {
    /// The variable, or the selection of a member of `gl_in` or `gl_out`.
    node: NodeId,
    builtin: BuiltinVariable,
    ty: Type,
}

fn fixed_builtin(member: &Field) -> Option<BuiltinVariable> {
    member.builtin.filter(|&builtin| is_fixed_function(builtin))
}

/// Whether the block `gl_in` or `gl_out` has a fixed-function member.
pub(super) fn has_fixed_members(shader: &Shader, block: VariableId) -> bool {
    let members = shader.types.fields(shader.types.innermost(shader[block].ty));
    members.iter().any(|member| fixed_builtin(member).is_some())
}

/// Connects `producer` with a tessellation or geometry shader that follows it.
pub(super) fn connect_by_block(producer: &mut Shader, consumer: &mut Shader) -> Result<(), Report> {
    if !matches!(consumer.stage(), Stage::TessControl | Stage::TessEvaluation | Stage::Geometry) {
        return Ok(());
    }
    let reads = member_uses(consumer, BuiltinVariable::In);
    let writes = match producer.stage() {
        Stage::TessControl => member_uses(producer, BuiltinVariable::Out),
        _ => output_uses(producer),
    };
    let members = members_for(&consumer.types, reads.iter().chain(&writes));
    if members.is_empty() {
        return Ok(());
    }
    redirect(producer, Storage::Out, &members, &writes).map_err(|error| producer.report(error))?;
    redirect(consumer, Storage::In, &members, &reads).map_err(|error| consumer.report(error))
}

/// Each selection of a member from an element of `array`, with the member's position.
fn selections(shader: &Shader, array: VariableId) -> Vec<(NodeId, usize)> {
    let block = shader.types.innermost(shader[array].ty);
    let mut found = Vec::new();
    for node in shader.find(Kind::Field) {
        if let (Op::Field(position), &[base]) = (shader.op(node), shader.children(node))
            && shader.ty(base) == block
        {
            found.push((node, position as usize));
        }
    }
    found
}

fn member_uses(shader: &Shader, array: BuiltinVariable) -> Vec<Use> {
    let Some(array) = shader.find_builtin(array) else { return Vec::new() };
    let members = shader.types.fields(shader.types.innermost(shader[array].ty));
    let mut uses = Vec::new();
    for (node, position) in selections(shader, array) {
        let member = &members[position];
        if let Some(builtin) = fixed_builtin(member) {
            uses.push(Use { node, builtin, ty: sized(shader, member.ty) });
        }
    }
    uses
}

fn output_uses(shader: &Shader) -> Vec<Use> {
    let mut uses = Vec::new();
    for (builtin, id) in in_use(shader, &[]) {
        if shader[id].storage == Storage::Out {
            let ty = sized(shader, shader[id].ty);
            uses.extend(uses_of(shader, id).into_iter().map(|node| Use { node, builtin, ty }));
        }
    }
    uses
}

/// `ty` in a form that means the same in every shader. The only array is `gl_TexCoord`.
fn sized(shader: &Shader, ty: Type) -> Type {
    match shader.types.as_array(ty) {
        Some((element, length)) => Type::short_array(element, length.get().unwrap_or(1)),
        None => ty,
    }
}

/// Each varying that is used, once, with the largest type that a use gives it.
fn members_for<'a>(
    types: &Types,
    uses: impl Iterator<Item = &'a Use>,
) -> Vec<(BuiltinVariable, Type)> {
    let mut members: Vec<(BuiltinVariable, Type)> = Vec::new();
    for &Use { builtin, ty, .. } in uses {
        match members.iter_mut().find(|(other, _)| *other == builtin) {
            Some((_, largest)) if types.components(ty) > types.components(*largest) => {
                *largest = ty;
            }
            Some(_) => {}
            None => members.push((builtin, ty)),
        }
    }
    members
}

/// Declares the block of `members` as an input or an output, and makes `uses` name its members.
fn redirect(
    shader: &mut Shader,
    storage: Storage,
    members: &[(BuiltinVariable, Type)],
    uses: &[Use],
) -> Result<()> {
    let block = declare_block(shader, storage, members)?;
    let mut changes = Vec::new();
    let mut stale = Vec::new();
    for &Use { node, builtin, .. } in uses {
        let position = members.iter().take_while(|&&(other, _)| other != builtin).count();
        match shader.selections(node).last() {
            Some(array) if array != node => {
                changes.extend([(array, Op::Symbol(block)), (node, Op::Field(position as u32))]);
            }
            _ => {
                stale.extend(shader.parent(node));
                shader.wrap(node, |shader, _| {
                    let base = shader.name(block);
                    field(shader, base, position)
                })?;
            }
        }
    }
    shader.set_ops(changes)?;
    shader.retype(stale)
}

fn declare_block(
    shader: &mut Shader,
    storage: Storage,
    members: &[(BuiltinVariable, Type)],
) -> Result<VariableId> {
    let mut fields = Vec::new();
    for &(builtin, ty) in members {
        fields.push(Field::new(shader.names.intern(builtin.name()), ty, Precision::None));
    }
    let name = shader.names.intern("FixedFunction");
    let (namespace, kind) = (Namespace::Internal, StructKind::Block);
    let block = shader.types.add_struct(Struct { name, namespace, kind, fields, span: Span::NONE });

    let (name, array) = match (storage, shader.stage()) {
        (Storage::In, _) => ("previous", Some(BuiltinVariable::In)),
        (_, Stage::TessControl) => ("next", Some(BuiltinVariable::Out)),
        _ => ("next", None),
    };
    let mut ty = Type::of_struct(block);
    if let Some(array) = array {
        let array = shader.builtin(array);
        ty = shader.types.with_innermost(shader[array].ty, ty);
    }
    let mut variable = Variable::internal(shader.names.intern(name), ty, Precision::None, storage);
    variable.static_use = StaticUse::NAMED;
    variable.static_use.set(StaticUse::WRITTEN, storage == Storage::Out);
    declare_global(shader, variable, None)
}

/// Takes the fixed-function members out of a redeclared `gl_in` or `gl_out`, unless one is in use.
pub(super) fn trim_redeclared_blocks(shader: &mut Shader) -> Result<()> {
    for builtin in [BuiltinVariable::In, BuiltinVariable::Out] {
        let Some(array) = shader.find_builtin(builtin) else { continue };
        let Some(block) = shader.types.block(shader[array].ty) else { continue };
        if !shader[array].static_use.contains(StaticUse::REDECLARED)
            || !member_uses(shader, builtin).is_empty()
        {
            continue;
        }
        let is_kept = |member: &Field| fixed_builtin(member).is_none();
        if !shader[block].fields.iter().any(is_kept) {
            shader[array].static_use = StaticUse::empty();
            continue;
        }
        let mut changes = Vec::new();
        for (node, position) in selections(shader, array) {
            let kept_before = shader[block].fields[..position].iter().filter(|it| is_kept(it));
            changes.push((node, Op::Field(kept_before.count() as u32)));
        }
        shader.types.edit_struct(block, |definition| definition.fields.retain(is_kept));
        shader.set_ops(changes)?;
    }
    Ok(())
}
