//! Declares the variables of the fixed-function pipeline as ordinary ones, which the host feeds
//! under their `gl_` names.
//!
//! `ftransform()` becomes `gl_ModelViewProjectionMatrix * gl_Vertex`, a uniform times an attribute.
//! The fragment shader's `gl_Color` becomes the varying `gl_FrontColor`, which is clamped as OpenGL
//! clamps it by default.

use crate::diagnostic::{Diagnostic, Report, Result};
use crate::dialect::{Api, Stage, Version};
use crate::tree::BuiltinVariable::{self, *};
use crate::tree::{Builtin, Op, Shader, StaticUse, Storage, Type, Variable, VariableId};
use crate::tree_util::{
    adjust_vertex_output, builtin_variable, declare_global, expression, statements, uses_where,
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
    if !shaders.iter().any(|shader| {
        shader.may_contain(Builtin::Ftransform) || in_use(shader, &[]).next().is_some()
    }) {
        return Ok(());
    }
    let last = shaders.len() - 1;
    let mut outputs = Vec::new();
    if let [.., producer, fragment] = shaders
        && fragment.stage() == Stage::Fragment
    {
        outputs = match_varyings(producer, fragment);
    }
    for (position, shader) in shaders.iter_mut().enumerate() {
        let needed = if position + 1 == last { &outputs[..] } else { &[] };
        declare_all(shader, needed).map_err(|error| shader.report(error))?;
    }
    Ok(())
}

/// The built-ins that only the compatibility profile keeps, and that the shader uses or that are
/// `needed`.
fn in_use(
    shader: &Shader,
    needed: &[BuiltinVariable],
) -> impl Iterator<Item = (BuiltinVariable, VariableId)> {
    let is_fixed_function = |builtin: BuiltinVariable| {
        builtin
            .spellings()
            .all(|(_, it)| it.api == Some(Api::OpenGl) && it.is_core_in(Version::gl(110)))
            && !matches!(builtin, FragColor | FragData | DepthRange)
    };
    shader.builtins().filter(move |&(builtin, id)| {
        shader[id].storage.is_interface()
            && is_fixed_function(builtin)
            && (shader.uses(builtin) || needed.contains(&builtin))
    })
}

/// Gives each input an output, and both one type: each stage sizes `gl_TexCoord` by its own
/// indices. Returns those outputs, which `producer` may never name.
fn match_varyings(producer: &mut Shader, fragment: &mut Shader) -> Vec<BuiltinVariable> {
    let mut outputs = Vec::new();
    for (output, input) in VARYINGS {
        let Some(input) = fragment.find_builtin(input).filter(|_| fragment.uses(input)) else {
            continue;
        };
        outputs.push(output);
        let output = producer.builtin(output);
        let length = |shader: &Shader, id: VariableId| shader.types.array_length(shader[id].ty);
        if let Some(length) = length(producer, output).max(length(fragment, input)) {
            (producer[output].ty, fragment[input].ty) =
                [Type::short_array(Type::VEC4, length); 2].into();
        }
    }
    outputs
}

fn declare_all(shader: &mut Shader, needed: &[BuiltinVariable]) -> Result<()> {
    for call in shader.find(Builtin::Ftransform) {
        let [matrix, vertex] =
            [ModelViewProjectionMatrix, Vertex].map(|it| builtin_variable(shader, it));
        shader.wrap(call, |shader, _| expression!(shader, "$matrix * $vertex", matrix, vertex))?;
    }
    let mut declared = vec![None; shader.variable_ids().len()];
    for (builtin, old) in Vec::from_iter(in_use(shader, needed)) {
        declared[old.index()] = Some(declare(shader, builtin, old)?);
    }
    let new = |old: VariableId| declared.get(old.index()).copied().flatten();
    let uses = uses_where(shader, |id| new(id).is_some());
    shader.set_ops(uses.into_iter().filter_map(|(node, old)| Some((node, Op::Symbol(new(old)?)))))
}

fn declare(shader: &mut Shader, builtin: BuiltinVariable, old: VariableId) -> Result<VariableId> {
    let Variable { mut name, ty, precision, mut storage, qualifiers, span, .. } = shader[old];
    if let Some((output, _)) =
        VARYINGS.iter().find(|it| it.1 == builtin && shader.stage() == Stage::Fragment)
    {
        name = shader.names.intern(output.name());
    }
    if let Some((_, state)) = IGNORED.iter().find(|it| it.0 == builtin) {
        let message =
            format!("`{}` has no effect, since this target has no {state}", builtin.name());
        let first =
            uses_where(shader, |id| id == old).first().map_or(span, |&(node, _)| shader.span(node));
        shader.warnings.push(Diagnostic::warning(first, message));
        storage = Storage::Global;
    }
    let static_use = std::mem::take(&mut shader[old].static_use) | StaticUse::NAMED;
    let qualifiers = if storage == Storage::Global { Default::default() } else { qualifiers };
    let new = Variable {
        qualifiers,
        static_use,
        span,
        ..Variable::internal(name, ty, precision, storage)
    };
    let new = declare_global(shader, new, None)?;
    if matches!(builtin, FrontColor | FrontSecondaryColor) {
        let clamp = statements!(shader, "$new = clamp($new, 0.0, 1.0);", new)?;
        adjust_vertex_output(shader, new, clamp)?;
    }
    Ok(new)
}
