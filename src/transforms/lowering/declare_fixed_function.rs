//! Declares the variables of the fixed-function pipeline as ordinary ones, which the host feeds
//! under their `gl_` names.
//!
//! `ftransform()` becomes `gl_ModelViewProjectionMatrix * gl_Vertex`, a uniform times an attribute.
//! The fragment shader's `gl_Color` becomes the varying `gl_FrontColor`, which is clamped as OpenGL
//! clamps it by default. `gl_FogParameters` and its like become the structs `FogParameters` and so
//! on.

use super::fixed_function_blocks::{connect_by_block, has_fixed_members, trim_redeclared_blocks};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::dialect::{Api, Stage, Version};
use crate::tree::BuiltinVariable::{self, *};
use crate::tree::{
    Builtin, Namespace, Op, Qualifiers, Shader, StaticUse, Storage, StructId, StructKind, Type,
    Variable, VariableId,
};
use crate::tree_util::{
    adjust_vertex_output, builtin_variable, declare_global, expression, statements, uses_of,
    uses_where,
};

/// Each output with the fragment shader's input that it feeds.
const VARYINGS: [(BuiltinVariable, BuiltinVariable); 4] = [
    (FrontColor, Color),
    (FrontSecondaryColor, SecondaryColor),
    (TexCoord, TexCoord),
    (FogFragCoord, FogFragCoord),
];

/// Outputs that count only in a state of OpenGL which is off by default, and what that state is.
const IGNORED: [(BuiltinVariable, &str); 3] = [
    (BackColor, "two-sided colours"),
    (BackSecondaryColor, "two-sided colours"),
    (ClipVertex, "user clip planes"),
];

/// Declares those that the stages of a program use. `gl_FragColor` and its like have been replaced.
///
/// # Errors
/// If a stage that writes a colour has no `main`.
pub fn declare_fixed_function(shaders: &mut [Shader]) -> Result<(), Report> {
    if !shaders.iter().any(names_any) {
        return Ok(());
    }
    for consumer in 1..shaders.len() {
        if let [.., producer, consumer] = &mut shaders[..=consumer] {
            connect_by_block(producer, consumer)?;
        }
    }
    let mut outputs = Vec::new();
    if let [.., producer, fragment] = shaders
        && fragment.stage() == Stage::Fragment
    {
        outputs = match_varyings(producer, fragment);
    }
    let producer = shaders.len().checked_sub(2);
    for (position, shader) in shaders.iter_mut().enumerate() {
        let needed = if Some(position) == producer { &outputs[..] } else { &[] };
        declare_all(shader, needed).map_err(|error| shader.report(error))?;
    }
    adopt_structs(shaders);
    Ok(())
}

fn names_any(shader: &Shader) -> bool {
    let is_fixed = |(builtin, id): (BuiltinVariable, VariableId)| {
        shader[id].storage.is_interface() && is_fixed_function(builtin)
            || matches!(builtin, In | Out) && has_fixed_members(shader, id)
    };
    shader.may_contain(Builtin::Ftransform)
        || shader.builtins().any(is_fixed)
        || shader.types.struct_ids().any(|id| is_state_struct(shader, id))
}

fn is_state_struct(shader: &Shader, id: StructId) -> bool {
    let definition = &shader[id];
    definition.namespace == Namespace::Builtin
        && definition.kind == StructKind::Global
        && &shader[definition.name] != "gl_DepthRangeParameters"
}

/// Makes the structs of fixed-function state the user's, so that their members keep their names.
fn adopt_structs(shaders: &mut [Shader]) {
    let mut renamed = Vec::new();
    for (position, shader) in shaders.iter().enumerate() {
        for id in shader.types.struct_ids().filter(|&id| is_state_struct(shader, id)) {
            // Linkers compare the names of structs, so this one must be free in every stage.
            let stem = shader[shader[id].name].trim_start_matches("gl_");
            let mut name = stem.to_owned();
            let mut suffix = 0;
            while shaders.iter().any(|other| other.names.find(&name).is_some()) {
                suffix += 1;
                name = format!("{stem}{suffix}");
            }
            renamed.push((position, id, name));
        }
    }
    for (position, id, name) in renamed {
        let shader = &mut shaders[position];
        let name = shader.names.intern(&name);
        shader.types.edit_struct(id, |definition| {
            definition.name = name;
            definition.namespace = Namespace::User;
        });
    }
}

/// Whether only the compatibility profile keeps `builtin`, and no other pass replaces it.
pub(super) fn is_fixed_function(builtin: BuiltinVariable) -> bool {
    let is_legacy = builtin.spellings().all(|(_, availability)| {
        availability.api == Some(Api::OpenGl) && availability.is_core_in(Version::gl(110))
    });
    is_legacy && !matches!(builtin, FragColor | FragData | DepthRange)
}

/// The fixed-function variables that the shader uses, or that are `needed`.
pub(super) fn in_use(
    shader: &Shader,
    needed: &[BuiltinVariable],
) -> Vec<(BuiltinVariable, VariableId)> {
    let mut found = Vec::new();
    for (builtin, id) in shader.builtins() {
        if shader[id].storage.is_interface()
            && is_fixed_function(builtin)
            && (shader.uses(builtin) || needed.contains(&builtin))
        {
            found.push((builtin, id));
        }
    }
    found
}

/// Gives each input an output, and both one type: each stage sizes `gl_TexCoord` by its own
/// indices. Returns those outputs, which `producer` may never name.
fn match_varyings(producer: &mut Shader, fragment: &mut Shader) -> Vec<BuiltinVariable> {
    let mut outputs = Vec::new();
    for (output, input) in VARYINGS {
        if !fragment.uses(input) {
            continue;
        }
        outputs.push(output);
        let input = fragment.builtin(input);
        let output = producer.builtin(output);
        let length = |shader: &Shader, id: VariableId| shader.types.array_length(shader[id].ty);
        if let Some(length) = length(producer, output).max(length(fragment, input)) {
            let ty = Type::short_array(Type::VEC4, length);
            producer[output].ty = ty;
            fragment[input].ty = ty;
        }
    }
    outputs
}

fn declare_all(shader: &mut Shader, needed: &[BuiltinVariable]) -> Result<()> {
    for call in shader.find(Builtin::Ftransform) {
        let matrix = builtin_variable(shader, ModelViewProjectionMatrix);
        let vertex = builtin_variable(shader, Vertex);
        shader.wrap(call, |shader, _| expression!(shader, "$matrix * $vertex", matrix, vertex))?;
    }
    let mut declared = vec![None; shader.variable_ids().len()];
    for (builtin, old) in in_use(shader, needed) {
        declared[old.index()] = Some(declare(shader, builtin, old)?);
    }
    declared.resize(shader.variable_ids().len(), None);
    let mut changes = Vec::new();
    for (node, old) in uses_where(shader, |id| declared[id.index()].is_some()) {
        if let Some(new) = declared[old.index()] {
            changes.push((node, Op::Symbol(new)));
        }
    }
    shader.set_ops(changes)?;
    forget_redeclarations(shader);
    trim_redeclared_blocks(shader)
}

/// A writer would otherwise repeat them, although nothing uses the variables any more.
fn forget_redeclarations(shader: &mut Shader) {
    for (builtin, id) in Vec::from_iter(shader.builtins()) {
        if shader[id].storage.is_interface() && is_fixed_function(builtin) {
            shader[id].static_use = StaticUse::empty();
            shader[id].qualifiers = Qualifiers::empty();
        }
    }
}

/// Declares the variable that stands for `builtin`, whose own is `old`.
fn declare(shader: &mut Shader, builtin: BuiltinVariable, old: VariableId) -> Result<VariableId> {
    let Variable { name, ty, precision, storage, qualifiers, span, .. } = shader[old];
    let static_use = (shader[old].static_use & StaticUse::WRITTEN) | StaticUse::NAMED;
    let mut new = Variable {
        qualifiers,
        static_use,
        span,
        ..Variable::internal(name, ty, precision, storage)
    };
    // An input links by the name of the output that feeds it.
    if shader.stage() == Stage::Fragment
        && let Some((output, _)) = VARYINGS.iter().find(|&&(_, input)| input == builtin)
    {
        new.name = shader.names.intern(output.name());
    }
    if let Some((_, state)) = IGNORED.iter().find(|&&(ignored, _)| ignored == builtin) {
        let message =
            format!("`{}` has no effect, since this target has no {state}", builtin.name());
        let first_use = uses_of(shader, old).first().map_or(span, |&node| shader.span(node));
        shader.warnings.push(Diagnostic::warning(first_use, message));
        new.storage = Storage::Global;
        new.qualifiers = Qualifiers::empty();
    }
    let new = declare_global(shader, new, None)?;
    if matches!(builtin, FrontColor | FrontSecondaryColor) {
        let clamp = statements!(shader, "$new = clamp($new, 0.0, 1.0);", new)?;
        adjust_vertex_output(shader, new, clamp)?;
    }
    Ok(new)
}
