//! The part of `retarget-dialect` that deals with a fragment shader's colours.

use super::lacks_old_builtins;
use crate::back::glsl::{Construct, Target};
use crate::diagnostic::Result;
use crate::dialect::{Feature, Version};
use crate::tree::BuiltinVariable::{FragColor, FragData, LastFragData, SecondaryFragColorEXT, SecondaryFragDataEXT};
use crate::tree::{
    Layout, LayoutKey, Length, NodeId, Op, Qualifiers, Scalar, Shader, StaticUse, Storage, Subtree, Type, Variable,
    VariableId,
};
use crate::tree_util::{
    builtin_variable, declare_global, drop_globals, expression, index, is_read, replace_variable, run_at_end_of_main,
    run_at_start_of_main, uses_of,
};

pub(super) fn retarget(shader: &mut Shader, version: Version) -> Result<()> {
    let is_modern = |version| Feature::InOut.availability().is_core_in(version);
    if lacks_old_builtins(version) {
        declare_outputs(shader, version)?;
    } else if !is_modern(version) && shader.dialect.version != version {
        use_builtin_outputs(shader)?;
    }
    if version.is_es() && is_modern(version) && !shader.dialect.version.is_es() {
        locate_outputs(shader);
    }
    Ok(())
}

fn outputs(shader: &Shader) -> Vec<VariableId> {
    let is_output = |id: &VariableId| matches!(shader[*id].storage, Storage::Out | Storage::InOut);
    shader.globals().map(|(id, _)| id).filter(is_output).collect()
}

fn length(shader: &Shader, variable: VariableId) -> Option<u32> {
    shader.types.as_array(shader[variable].ty).and_then(|(_, length)| length.get())
}

/// `variable[position]`, or if it is no array, `variable`.
fn element(shader: &mut Shader, variable: VariableId, position: u32) -> Result<Subtree> {
    let whole = shader.name(variable);
    if shader[variable].ty.is_array() { index(shader, whole, position) } else { Ok(whole) }
}

/// Replaces the built-in colours with outputs that reflection lists under the `gl_` names.
fn declare_outputs(shader: &mut Shader, version: Version) -> Result<()> {
    let is_dual = shader.uses(SecondaryFragColorEXT) || shader.uses(SecondaryFragDataEXT);
    let has_locations = Target::new(shader, version).has(Construct::Feature(Feature::InterfaceLocations));
    for (builtin, source) in [(FragColor, 0), (FragData, 0), (SecondaryFragColorEXT, 1), (SecondaryFragDataEXT, 1)] {
        let Some(old) = shader.find_builtin(builtin) else { continue };
        let uses = uses_of(shader, old);
        let &Variable { name, ty, precision, qualifiers, .. } = &shader[old];
        (shader[old].qualifiers, shader[old].static_use) = Default::default();
        if uses.is_empty() {
            continue;
        }
        let ty = buffers_in_use(shader, old, &uses).map_or(ty, |it| shader.types.array(Type::VEC4, Length::Fixed(it)));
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

/// How long an array of colours has to be. The limit that it was parsed under may be more than the device has.
fn buffers_in_use(shader: &Shader, array: VariableId, uses: &[NodeId]) -> Option<u32> {
    const ON_EVERY_DESKTOP: u32 = 8;
    let declared = length(shader, array)?;
    let needed = |&node: &NodeId| match shader.parent(node).map(|it| (shader.op(it), shader.children(it))) {
        Some((Op::Index, &[_, index])) => {
            shader.integer(index).map_or(declared.min(ON_EVERY_DESKTOP), |it| it as u32 + 1)
        }
        _ => declared,
    };
    uses.iter().map(needed).max()
}

/// Makes `gl_LastFragData` a copy of what `output` holds as the shader starts.
fn fetch_through(shader: &mut Shader, last: VariableId, output: VariableId) -> Result<()> {
    let &Variable { name, ty, precision, ref layout, .. } = &shader[last];
    let layout = layout.clone();
    shader[output].layout.merge(&layout);
    shader[output].storage = Storage::InOut;
    shader[last].static_use = StaticUse::empty();
    let copy = declare_global(shader, Variable::internal(name, ty, precision, Storage::Global), None)?;
    replace_variable(shader, last, copy)?;
    let loads = (0..length(shader, output).unwrap_or(1)).map(|buffer| {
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
    let (outputs, location) =
        (outputs(shader), |shader: &Shader, id: VariableId| shader[id].layout.get(LayoutKey::Location));
    let size = |shader: &Shader, id| length(shader, id).unwrap_or(1);
    let mut next = outputs.iter().filter_map(|&id| Some(location(shader, id)? + size(shader, id))).max().unwrap_or(0);
    for &id in outputs.iter().filter(|_| outputs.len() > 1) {
        if location(shader, id).is_none() {
            shader[id].layout.set(LayoutKey::Location, next);
            next += size(shader, id);
        }
    }
}

/// Replaces the declared outputs with built-in colours. If some are not of `float`, the writer will refuse them.
fn use_builtin_outputs(shader: &mut Shader) -> Result<()> {
    let outputs = outputs(shader);
    if !outputs.iter().all(|&id| shader.types.innermost(shader[id].ty).scalar() == Some(Scalar::Float)) {
        return Ok(());
    }
    locate_outputs(shader);
    let first = |shader: &Shader, id: VariableId| shader[id].layout.get(LayoutKey::Location).unwrap_or(0);
    let buffers = outputs.iter().map(|&id| first(shader, id) + length(shader, id).unwrap_or(1)).max().unwrap_or(0);
    let (mut loads, mut stores) = (Vec::new(), Vec::new());
    for output in outputs {
        let is_secondary = shader[output].layout.get(LayoutKey::Index) == Some(1);
        let builtin = [[FragColor, FragData], [SecondaryFragColorEXT, SecondaryFragDataEXT]];
        let colors = shader.builtin(builtin[usize::from(is_secondary)][usize::from(buffers > 1)]);
        let (first, is_fetched, uses) =
            (first(shader, output), shader[output].storage == Storage::InOut, uses_of(shader, output));
        let variable = &mut shader[output];
        (variable.storage, variable.layout, variable.qualifiers) =
            (Storage::Global, Layout::default(), Qualifiers::empty());
        // The built-in is `mediump`, so what is read back needs a variable of its own.
        if variable.ty == Type::VEC4 && !is_fetched && !uses.iter().any(|&node| is_read(shader, node)) {
            drop_globals(shader, |_, id| id == output);
            for node in uses {
                shader.wrap(node, |shader, _| element(shader, colors, first))?;
            }
            continue;
        }
        for position in 0..length(shader, output).unwrap_or(1) {
            let (color, value) = (element(shader, colors, first + position)?, element(shader, output, position)?);
            let ty = shader.ty(value.id());
            let padded = [
                "$color = vec4($value, 0.0, 0.0, 1.0)",
                "$color = vec4($value, 0.0, 1.0)",
                "$color = vec4($value, 1.0)",
                "$color = $value",
            ];
            stores.push(expression!(shader, padded[ty.rows() as usize - 1], color, value)?);
            if is_fetched {
                let (value, last) = (element(shader, output, position)?, builtin_variable(shader, LastFragData));
                loads.push(expression!(
                    shader,
                    "$value = $T($last)",
                    value,
                    T = ty,
                    last = index(shader, last, first + position)?
                )?);
            }
        }
    }
    run_at_start_of_main(shader, loads)?;
    run_at_end_of_main(shader, stores)
}
