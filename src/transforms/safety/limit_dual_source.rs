//! Holds every colour output to `MaxDualSourceDrawBuffers` once any is a second source of blending
//! (`GL_EXT_blend_func_extended`).
//!
//! With a limit of 1, `gl_FragData` becomes a `vec4[1]`, and `gl_FragData[1]` is rejected.

use hashbrown::HashMap;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Limit, Stage};
use crate::interface::element_count;
use crate::tree::{BuiltinVariable, LayoutKey, Length, Op, Shader, Storage, Type, VariableId};
use crate::tree_util::uses_of;

/// Checks the declared outputs, and shortens `gl_FragData` so that clamping and zeroing keep within
/// the limit too.
///
/// # Errors
/// At the first output or constant index that is past the limit, and at a second source whose
/// components have another type than those of its first.
pub fn limit_dual_source(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Fragment || !is_dual_source(shader) {
        return Ok(());
    }
    let limit = shader.limits.count(Limit::MaxDualSourceDrawBuffers) as u32;
    for id in outputs(shader) {
        let output = &shader[id];
        let first = output.layout.get(LayoutKey::Location).unwrap_or(0);
        if first.saturating_add(element_count(&shader.types, output.ty)) > limit {
            return Err(past_limit(shader, output.span));
        }
    }
    check_sources_match(shader)?;
    match shader.find_builtin(BuiltinVariable::FragData) {
        Some(colors) => shorten(shader, colors, limit),
        None => Ok(()),
    }
}

fn outputs(shader: &Shader) -> impl Iterator<Item = VariableId> {
    let globals = shader.globals().map(|(id, _)| id);
    globals.filter(|&id| {
        shader[id].builtin.is_none() && matches!(shader[id].storage, Storage::Out | Storage::InOut)
    })
}

fn is_dual_source(shader: &Shader) -> bool {
    shader.uses(BuiltinVariable::SecondaryFragColorEXT)
        || shader.uses(BuiltinVariable::SecondaryFragDataEXT)
        || outputs(shader).any(|id| shader[id].layout.get(LayoutKey::Index) == Some(1))
}

/// Both sources go to one attachment, and a browser checks its format against only one of them.
fn check_sources_match(shader: &Shader) -> Result<()> {
    let mut scalars = HashMap::new();
    for id in outputs(shader) {
        let output = &shader[id];
        let scalar = shader.types.innermost(output.ty).scalar();
        let first = output.layout.get(LayoutKey::Location).unwrap_or(0);
        for location in first..first + element_count(&shader.types, output.ty) {
            if *scalars.entry(location).or_insert(scalar) != scalar {
                let message = "the two sources of a location must have one type of component";
                return Err(Diagnostic::error(output.span, message));
            }
        }
    }
    Ok(())
}

fn shorten(shader: &mut Shader, colors: VariableId, limit: u32) -> Result<()> {
    if shader.types.array_length(shader[colors].ty).is_none_or(|length| length <= limit) {
        return Ok(());
    }
    let uses = uses_of(shader, colors);
    for &node in &uses {
        let Some(user) = shader.parent(node) else { continue };
        let highest = match (shader.op(user), shader.children(user)) {
            (Op::Index, &[_, index]) => shader.integer(index).unwrap_or(0),
            // Any other use is of the whole array.
            _ => limit.into(),
        };
        if highest >= limit.into() {
            return Err(past_limit(shader, shader.span(user)));
        }
    }
    shader[colors].ty = shader.types.array(Type::VEC4, Length::Fixed(limit));
    shader.retype(uses)
}

fn past_limit(shader: &Shader, span: Span) -> Diagnostic {
    let message = "this output is past the last draw buffer that dual-source blending allows";
    shader.limits.exceeded(Limit::MaxDualSourceDrawBuffers, span, message)
}
