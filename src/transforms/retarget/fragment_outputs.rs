//! The part of `retarget-dialect` that deals with a fragment shader's outputs.

use super::lacks_old_builtins;
use crate::diagnostic::Result;
use crate::dialect::{Feature, Version};
use crate::target::glsl::GlslTarget;
use crate::tree::BuiltinVariable::{
    FragColor, FragData, FragDepth, LastFragData, SecondaryFragColorEXT, SecondaryFragDataEXT,
};
use crate::tree::{
    BuiltinVariable, LayoutKey, Length, Op, Qualifiers, Scalar, Shader, StaticUse, Storage,
    Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{
    colors_in_use, declare_global, divert_to_global, drop_globals, element, expression, is_read,
    make_private, pad_color, run_at_end_of_main, run_at_start_of_main, uses_of,
};

pub(super) fn retarget(shader: &mut Shader, version: Version) -> Result<()> {
    if lacks_old_builtins(version) {
        declare_outputs(shader, version)?;
    } else if !has_declared_outputs(shader, version) {
        use_builtin_outputs(shader)?;
    }
    if version.is_es() && version.number >= 300 && !shader.dialect.version.is_es() {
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

/// Whether the output can keep declared fragment outputs. When going down to before GLSL 1.30, that
/// needs the extension that has integer outputs too.
fn has_declared_outputs(shader: &Shader, version: Version) -> bool {
    let is_same_version = shader.dialect.version == version;
    let feature = if is_same_version { Feature::EarlyInOut } else { Feature::IntegerInterface };
    GlslTarget::new(shader, version).has_feature(feature)
}

fn declared_outputs(shader: &Shader) -> Vec<VariableId> {
    let mut outputs = Vec::new();
    for (id, _) in shader.globals() {
        if matches!(shader[id].storage, Storage::Out | Storage::InOut) {
            outputs.push(id);
        }
    }
    outputs
}

/// How many draw buffers `output` writes.
fn buffer_count(shader: &Shader, output: VariableId) -> u32 {
    shader.types.array_length(shader[output].ty).unwrap_or(1)
}

fn first_buffer(shader: &Shader, output: VariableId) -> u32 {
    shader[output].layout.get(LayoutKey::Location).unwrap_or(0)
}

/// The draw buffer after the last one of `output`.
fn end_buffer(shader: &Shader, output: VariableId) -> u32 {
    first_buffer(shader, output).saturating_add(buffer_count(shader, output))
}

/// The built-in colours, each with its `index` in dual-source blending.
const BUILTIN_COLORS: [(BuiltinVariable, u32); 4] =
    [(FragColor, 0), (FragData, 0), (SecondaryFragColorEXT, 1), (SecondaryFragDataEXT, 1)];

/// Replaces the built-in colours with outputs that reflection lists under the `gl_` names.
fn declare_outputs(shader: &mut Shader, version: Version) -> Result<()> {
    let is_dual_source = shader.uses(SecondaryFragColorEXT) || shader.uses(SecondaryFragDataEXT);
    let has_locations = GlslTarget::new(shader, version).has_feature(Feature::InterfaceLocations);
    for (builtin, index) in BUILTIN_COLORS {
        let Some(old) = shader.find_builtin(builtin) else { continue };
        let uses = uses_of(shader, old);
        let qualifiers = std::mem::take(&mut shader[old].qualifiers);
        shader[old].static_use = StaticUse::empty();
        if uses.is_empty() {
            continue;
        }
        let ty = match colors_in_use(shader, &uses) {
            Some(count) => shader.types.array(Type::VEC4, Length::Fixed(count)),
            None => shader[old].ty,
        };
        let &Variable { name, precision, .. } = &shader[old];
        let mut output = Variable::internal(name, ty, precision, Storage::Out);
        output.qualifiers = qualifiers;
        output.static_use = StaticUse::NAMED;
        if has_locations || is_dual_source {
            output.layout.set(LayoutKey::Location, 0);
        }
        if is_dual_source {
            output.layout.set(LayoutKey::Index, index);
        }
        let output = declare_global(shader, output, None)?;
        shader.set_ops(uses.into_iter().map(|node| (node, Op::Symbol(output))))?;
        if index == 0
            && let Some(last) = shader.find_builtin(LastFragData)
        {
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
    let mut loads = Vec::new();
    for buffer in 0..buffer_count(shader, output) {
        let target = element(shader, copy, buffer)?;
        let value = element(shader, output, buffer)?;
        loads.push(expression!(shader, "$target = $value", target, value)?);
    }
    run_at_start_of_main(shader, loads)
}

/// ESSL needs a location on each of several outputs. Those without one follow the others.
fn locate_outputs(shader: &mut Shader) {
    let outputs = declared_outputs(shader);
    if outputs.len() < 2 {
        return;
    }
    let mut next = 0;
    for &output in &outputs {
        if shader[output].layout.has(LayoutKey::Location) {
            next = next.max(end_buffer(shader, output));
        }
    }
    for output in outputs {
        if !shader[output].layout.has(LayoutKey::Location) {
            shader[output].layout.set(LayoutKey::Location, next);
            next = end_buffer(shader, output);
        }
    }
}

/// Replaces the declared outputs with built-in colours. If some are not of `float`, it leaves them
/// all for the writer to reject.
fn use_builtin_outputs(shader: &mut Shader) -> Result<()> {
    let outputs = declared_outputs(shader);
    let is_float =
        |&id: &VariableId| shader.types.innermost(shader[id].ty).scalar() == Some(Scalar::Float);
    if outputs.is_empty() || !outputs.iter().all(is_float) {
        return Ok(());
    }
    locate_outputs(shader);
    let has_several_buffers = outputs.iter().any(|&output| end_buffer(shader, output) > 1);
    let mut copies = Copies::default();
    for output in outputs {
        let is_secondary = shader[output].layout.get(LayoutKey::Index) == Some(1);
        let builtin = match (is_secondary, has_several_buffers) {
            (false, false) => FragColor,
            (false, true) => FragData,
            (true, false) => SecondaryFragColorEXT,
            (true, true) => SecondaryFragDataEXT,
        };
        let colors = shader.builtin(builtin);
        replace_output(shader, output, colors, &mut copies)?;
    }
    run_at_start_of_main(shader, copies.loads)?;
    run_at_end_of_main(shader, copies.stores)
}

/// The statements that connect former outputs to the built-in colours.
#[derive(Default)]
struct Copies {
    /// For the start of `main`.
    loads: Vec<Subtree>,
    /// For its end.
    stores: Vec<Subtree>,
}

fn replace_output(
    shader: &mut Shader,
    output: VariableId,
    colors: VariableId,
    copies: &mut Copies,
) -> Result<()> {
    let first = first_buffer(shader, output);
    let is_fetched = shader[output].storage == Storage::InOut;
    let uses = uses_of(shader, output);
    make_private(shader, output);
    // The built-in is `mediump`, so an output that is read back needs a variable of its own.
    let is_only_written = !is_fetched && !uses.iter().any(|&node| is_read(shader, node));
    if shader[output].ty == Type::VEC4 && is_only_written {
        drop_globals(shader, |_, id| id == output);
        for node in uses {
            shader.wrap(node, |shader, _| element(shader, colors, first))?;
        }
        return Ok(());
    }
    for position in 0..buffer_count(shader, output) {
        shader.check_growth("copying this output would take too much code")?;
        let color = element(shader, colors, first + position)?;
        let value = element(shader, output, position)?;
        let value = pad_color(shader, value)?;
        copies.stores.push(expression!(shader, "$color = $value", color, value)?);
        if is_fetched {
            let target = element(shader, output, position)?;
            let ty = shader.ty(target.id());
            let last_colors = shader.builtin(LastFragData);
            let last = element(shader, last_colors, first + position)?;
            copies.loads.push(expression!(shader, "$target = $T($last)", target, T = ty, last)?);
        }
    }
    Ok(())
}
