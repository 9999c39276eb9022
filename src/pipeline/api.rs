//! Whose GLSL a program is, where neither `spec` nor `api` says.

use super::Options;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::dialect::{Api, Extension, Profile, Stage};
use crate::interface::{Layouts, Packing, Rules, element_count};
use crate::transforms::emulation::sees_window_axes;
use crate::tree::{
    BuiltinVariable, Holds, LayoutKey, Name, Shader, Storage, StructId, Variable, VariableId,
};

fn is_stated(options: &Options) -> bool {
    options.spec.is_some() || options.api.is_some()
}

/// Whether Vulkan's shaders are commonly written in its version.
fn has_late_version(shader: &Shader) -> bool {
    shader.dialect.version.at_least(310, 450)
}

/// Whether the front end starts to read `shader` as Vulkan's for want of an option.
pub(super) fn is_vulkan_by_default(shader: &Shader, options: &Options) -> bool {
    !is_stated(options)
        && options.capabilities().conventions == Api::Vulkan
        && has_late_version(shader)
}

/// The API of all stages, if they were read as different ones and what they use settles it.
pub(super) fn inferred(shaders: &[Shader], options: &Options) -> Option<Api> {
    if is_stated(options) {
        return None;
    }
    let uses = |api: Api| shaders.iter().any(|shader| uses_only_in(api, shader, options));
    match (uses(Api::OpenGl), uses(Api::Vulkan)) {
        (true, true) => None,
        (false, true) => Some(Api::Vulkan),
        (true, false) => Some(Api::OpenGl),
        (false, false) => (!shaders.iter().all(has_late_version)).then_some(Api::OpenGl),
    }
}

/// Whether `shader` uses something that only `api` has.
fn uses_only_in(api: Api, shader: &Shader, options: &Options) -> bool {
    let dialect = &shader.dialect;
    let default = if is_vulkan_by_default(shader, options) { Api::Vulkan } else { Api::OpenGl };
    let by_dialect = match api {
        Api::OpenGl => {
            !dialect.version.at_least(310, 140) || dialect.version.profile == Profile::Compatibility
        }
        Api::Vulkan => dialect.extensions.iter().any(Extension::is_only_in_vulkan),
    };
    let is_own_builtin =
        |builtin: BuiltinVariable| builtin.spellings().all(|(_, it)| it.api == Some(api));
    by_dialect
        || dialect.api == api && api != default
        || shader.properties.input.iter().any(|(key, _)| key.availability().api == Some(api))
        || shader.builtins().any(|(builtin, _)| is_own_builtin(builtin))
        || shader.globals().any(|(id, _)| declared_only_in(shader, &shader[id]) == Some(api))
}

fn declared_only_in(shader: &Shader, variable: &Variable) -> Option<Api> {
    let ty = shader.types.innermost(variable.ty);
    if variable.storage == Storage::Uniform && !ty.is_opaque() && shader.types.block(ty).is_none() {
        return Some(Api::OpenGl);
    }
    let by_type = || ty.keyword().and_then(Name::word)?.availability().api;
    variable.layout.iter().find_map(|(key, _)| key.availability().api).or_else(by_type)
}

/// Warns if what the stages use does not settle the API, and the output depends on it.
pub(super) fn warn_of_guess(shaders: &mut [Shader], options: &Options) {
    if is_stated(options) || inferred(shaders, options).is_some() {
        return;
    }
    let last_vertex_stage = shaders.iter().map(Shader::stage).rfind(|it| it.is_pre_rasterization());
    for shader in shaders {
        let is_last = Some(shader.stage()) == last_vertex_stage;
        if let Some((span, what)) = find_dependence(shader, options, is_last) {
            let owner = if shader.dialect.api == Api::Vulkan { "Vulkan" } else { "OpenGL" };
            let message = format!("this is read as {owner}'s GLSL, and {what} depends on that");
            let advice = "say whose it is with `--api opengl` or `--api vulkan`";
            let warning = Diagnostic::warning(span, message).with_note(advice);
            shader.warnings.push(warning.with_code(codes::GUESSED_API));
            return;
        }
    }
}

/// Something in `shader` that the two APIs translate differently.
#[cold]
fn find_dependence(
    shader: &Shader,
    options: &Options,
    is_last_vertex_stage: bool,
) -> Option<(Span, &'static str)> {
    let target = options.capabilities();
    if is_last_vertex_stage
        && target.conventions == Api::Vulkan
        && shader.uses(BuiltinVariable::Position)
    {
        return Some((Span::NONE, "the range of depth"));
    }
    if shader.stage() == Stage::TessEvaluation {
        return Some((Span::NONE, "the winding of tessellated triangles"));
    }
    if target.has_top_row_first && sees_window_axes(shader) {
        return Some((Span::NONE, "the direction of y"));
    }
    let mut globals = shader.globals().map(|(id, _)| id);
    if let Some(block) = globals.find(|&id| has_open_layout(shader, id, options)) {
        return Some((shader[block].span, "the layout of this block"));
    }
    find_overlapping_binding(shader).map(|id| (shader[id].span, "this binding"))
}

/// A block that states no packing is `shared` in OpenGL, and in Vulkan std140 or, as a storage
/// block, std430.
fn has_open_layout(shader: &Shader, id: VariableId, options: &Options) -> bool {
    let variable = &shader[id];
    let is_buffer = matches!(variable.storage, Storage::Uniform | Storage::Buffer);
    let Some(block) = shader.types.block(variable.ty).filter(|_| is_buffer) else { return false };
    if shader.dialect.api == Api::OpenGl && options.target.is_glsl() {
        return !variable.layout.has(LayoutKey::Std140) && !variable.layout.has(LayoutKey::Std430);
    }
    if variable.storage != Storage::Buffer || !shader.properties.has_default_packing {
        return false;
    }
    let mut layouts = Layouts::new(&shader.types);
    let loose = footprint(shader, &mut layouts, block, Packing::Std140);
    let tight = footprint(shader, &mut layouts, block, Packing::Std430);
    loose != tight
}

/// The offset and size of each member of `block`, and the stride of an unsized last one.
fn footprint(
    shader: &Shader,
    layouts: &mut Layouts<'_>,
    block: StructId,
    packing: Packing,
) -> Vec<u32> {
    let rules = Rules::new(packing);
    let mut numbers = Vec::new();
    for member in layouts.members(block, rules).iter() {
        numbers.extend([member.offset, member.extent.size]);
    }
    if let Some(last) = shader[block].fields.last()
        && shader.types.holds(last.ty).contains(Holds::UNSIZED)
        && let Some((element, _)) = shader.types.as_array(last.ty)
    {
        numbers.push(layouts.array_stride(element, rules));
    }
    numbers
}

/// OpenGL gives each element of an array a binding, and Vulkan the whole array.
fn find_overlapping_binding(shader: &Shader) -> Option<VariableId> {
    let mut bound = Vec::new();
    for (id, _) in shader.globals() {
        if let Some(binding) = shader[id].layout.get(LayoutKey::Binding) {
            bound.push((binding, id));
        }
    }
    tiny_sort::unstable::sort(&mut bound);
    let mut end = 0;
    for (binding, id) in bound {
        if binding < end {
            return Some(id);
        }
        end = binding.saturating_add(element_count(&shader.types, shader[id].ty));
    }
    None
}
