//! The part of `retarget-dialect` that deals with a fragment shader's outputs.

use super::lacks_old_builtins;
use crate::diagnostic::Result;
use crate::dialect::{Feature, Version};
use crate::target::glsl::{Construct, GlslTarget};
use crate::tree::BuiltinVariable::{
    FragColor, FragData, FragDepth, LastFragData, SecondaryFragColorEXT, SecondaryFragDataEXT,
};
use crate::tree::{
    LayoutKey, Length, Op, Qualifiers, Scalar, Shader, StaticUse, Storage, Subtree, Type, Variable,
    VariableId,
};
use crate::tree_util::{
    colors_in_use, declare_global, divert_to_global, drop_globals, element, expression, is_read,
    make_private, run_at_end_of_main, run_at_start_of_main, uses_of,
};

pub(super) fn retarget(shader: &mut Shader, version: Version) -> Result<()> {
    let is_modern = |version| Feature::InOut.availability().is_core_in(version);
    if lacks_old_builtins(version) {
        declare_outputs(shader, version)?;
    } else if !has_declared_outputs(shader, version) {
        use_builtin_outputs(shader)?;
    }
    if version.is_es() && is_modern(version) && !shader.dialect.version.is_es() {
        locate_outputs(shader);
        divert_ignored_depth(shader)?;
    }
    Ok(())
}

/// After early tests a store to `gl_FragDepth` has no effect, and in ESSL it is an error.
fn divert_ignored_depth(shader: &mut Shader) -> Result<()> {
    let Some(depth) = shader.find_builtin(FragDepth) else { return Ok(()) };
    if shader.properties.input.has(LayoutKey::EarlyFragmentTests) {
        shader[depth].static_use = StaticUse::empty();
        shader[depth].qualifiers = Qualifiers::empty();
        divert_to_global(shader, depth)?;
    }
    Ok(())
}

/// A source that goes down to before GLSL 1.30 keeps them only by the extension that has integer
/// outputs too.
fn has_declared_outputs(shader: &Shader, version: Version) -> bool {
    let feature = if shader.dialect.version == version {
        Feature::EarlyInOut
    } else {
        Feature::IntegerInterface
    };
    GlslTarget::new(shader, version).has(Construct::Feature(feature))
}

fn outputs(shader: &Shader) -> Vec<VariableId> {
    let is_output = |id: &VariableId| matches!(shader[*id].storage, Storage::Out | Storage::InOut);
    shader.globals().map(|(id, _)| id).filter(is_output).collect()
}

/// How many buffers `output` takes.
fn length(shader: &Shader, output: VariableId) -> u32 {
    shader.types.array_length(shader[output].ty).unwrap_or(1)
}

/// Replaces the built-in colours with outputs that reflection lists under the `gl_` names.
fn declare_outputs(shader: &mut Shader, version: Version) -> Result<()> {
    let is_dual = shader.uses(SecondaryFragColorEXT) || shader.uses(SecondaryFragDataEXT);
    let has_locations =
        GlslTarget::new(shader, version).has(Construct::Feature(Feature::InterfaceLocations));
    for (builtin, source) in
        [(FragColor, 0), (FragData, 0), (SecondaryFragColorEXT, 1), (SecondaryFragDataEXT, 1)]
    {
        let Some(old) = shader.find_builtin(builtin) else { continue };
        let uses = uses_of(shader, old);
        let &Variable { name, ty, precision, qualifiers, .. } = &shader[old];
        (shader[old].qualifiers, shader[old].static_use) = Default::default();
        if uses.is_empty() {
            continue;
        }
        let ty = colors_in_use(shader, &uses)
            .map_or(ty, |it| shader.types.array(Type::VEC4, Length::Fixed(it)));
        let mut output = Variable::internal(name, ty, precision, Storage::Out);
        (output.qualifiers, output.static_use) = (qualifiers, StaticUse::NAMED);
        if has_locations || is_dual {
            output.layout.set(LayoutKey::Location, 0);
        }
        if is_dual {
            output.layout.set(LayoutKey::Index, source);
        }
        let output = declare_global(shader, output, None)?;
        shader.set_ops(uses.into_iter().map(|node| (node, Op::Symbol(output))))?;
        if let Some(last) = shader.find_builtin(LastFragData).filter(|_| source == 0) {
            fetch_through(shader, last, output)?;
        }
    }
    Ok(())
}

/// Makes `gl_LastFragData` a copy of what `output` holds as the shader starts.
fn fetch_through(shader: &mut Shader, last: VariableId, output: VariableId) -> Result<()> {
    let layout = shader[last].layout.clone();
    shader[output].layout.merge(&layout);
    shader[output].storage = Storage::InOut;
    shader[last].static_use = StaticUse::empty();
    let copy = divert_to_global(shader, last)?;
    let loads = (0..length(shader, output)).map(|buffer| {
        expression!(
            shader,
            "$copy = $output",
            copy = element(shader, copy, buffer)?,
            output = element(shader, output, buffer)?
        )
    });
    let loads: Vec<Subtree> = loads.collect::<Result<_>>()?;
    run_at_start_of_main(shader, loads)
}

/// ESSL wants a location on each of several outputs.
fn locate_outputs(shader: &mut Shader) {
    let outputs = outputs(shader);
    let location = |shader: &Shader, id: VariableId| shader[id].layout.get(LayoutKey::Location);
    let mut next = outputs
        .iter()
        .filter_map(|&id| Some(location(shader, id)?.saturating_add(length(shader, id))))
        .max()
        .unwrap_or(0);
    for &id in outputs.iter().filter(|_| outputs.len() > 1) {
        if location(shader, id).is_none() {
            shader[id].layout.set(LayoutKey::Location, next);
            next = next.saturating_add(length(shader, id));
        }
    }
}

/// Replaces the declared outputs with built-in colours. If some are not of `float`, the writer will
/// refuse them.
fn use_builtin_outputs(shader: &mut Shader) -> Result<()> {
    let outputs = outputs(shader);
    let is_float =
        |&id: &VariableId| shader.types.innermost(shader[id].ty).scalar() == Some(Scalar::Float);
    if outputs.is_empty() || !outputs.iter().all(is_float) {
        return Ok(());
    }
    locate_outputs(shader);
    let first =
        |shader: &Shader, id: VariableId| shader[id].layout.get(LayoutKey::Location).unwrap_or(0);
    let buffers = outputs
        .iter()
        .map(|&id| first(shader, id).saturating_add(length(shader, id)))
        .max()
        .unwrap_or(0);
    let mut loads = Vec::new();
    let mut stores = Vec::new();
    for output in outputs {
        let is_secondary = shader[output].layout.get(LayoutKey::Index) == Some(1);
        let builtin = [[FragColor, FragData], [SecondaryFragColorEXT, SecondaryFragDataEXT]];
        let colors = shader.builtin(builtin[usize::from(is_secondary)][usize::from(buffers > 1)]);
        let first = first(shader, output);
        let is_fetched = shader[output].storage == Storage::InOut;
        let uses = uses_of(shader, output);
        make_private(shader, output);
        // The built-in is `mediump`, so what is read back needs a variable of its own.
        if shader[output].ty == Type::VEC4
            && !is_fetched
            && !uses.iter().any(|&node| is_read(shader, node))
        {
            drop_globals(shader, |_, id| id == output);
            for node in uses {
                shader.wrap(node, |shader, _| element(shader, colors, first))?;
            }
            continue;
        }
        for position in 0..length(shader, output) {
            shader.check_growth("copying this output would take too much code")?;
            let [color, value] =
                [element(shader, colors, first + position)?, element(shader, output, position)?];
            stores.push(store_padded(shader, color, value)?);
            if is_fetched {
                let value = element(shader, output, position)?;
                let last = shader.builtin(LastFragData);
                let ty = shader.ty(value.id());
                let last = element(shader, last, first + position)?;
                loads.push(expression!(shader, "$value = $T($last)", value, T = ty, last)?);
            }
        }
    }
    run_at_start_of_main(shader, loads)?;
    run_at_end_of_main(shader, stores)
}

fn store_padded(shader: &mut Shader, color: Subtree, value: Subtree) -> Result<Subtree> {
    const BY_SIZE: [&str; 4] = [
        "$color = vec4($value, 0.0, 0.0, 1.0)",
        "$color = vec4($value, 0.0, 1.0)",
        "$color = vec4($value, 1.0)",
        "$color = $value",
    ];
    let text = BY_SIZE[shader.ty(value.id()).rows() as usize - 1];
    expression!(shader, text, color, value)
}
