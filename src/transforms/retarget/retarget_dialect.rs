//! Exchanges the built-ins of one generation of GLSL for those of the other, where that takes more
//! than a new name.
//!
//! - `gl_FragColor` and `gl_FragData` become declared outputs, or the other way round
//! - `shadow2D(s, p)` becomes `vec4(vec3(texture(s, p)), 1.0)`, and `texture(s, p)` becomes
//!   `shadow2D(s, p).x`
//! - `gl_BoundingBox`, which is only a hint, becomes a plain variable in desktop GLSL
//! - a swizzle moves out of `interpolateAtSample` and its like, before GLSL 4.40
//! - varyings gain what the version's linker demands: `flat` on integers, and a store if they have
//!   none

use super::{fragment_outputs, interpolants, lacks_old_builtins};
use crate::diagnostic::Result;
use crate::dialect::{Availability, Stage, Version};
use crate::interface::reject_aliased_attributes;
use crate::target::glsl::{Construct, GlslTarget};
use crate::tree::{
    Builtin, BuiltinVariable, Holds, Op, Qualifiers, Shader, StaticUse, Storage, Type,
};
use crate::tree_util::{
    Zeroing, call_builtin, divert_to_global, expression, find_main, globals_of,
    run_at_start_of_main, store_zero,
};

/// The old shadow lookups, which give a `vec4`, each with the lookup that gives a `float`.
const SHADOW_LOOKUPS: [(Builtin, Builtin); 12] = [
    (Builtin::Shadow2D, Builtin::Texture),
    (Builtin::Shadow2DProj, Builtin::TextureProj),
    (Builtin::Shadow2DLod, Builtin::TextureLod),
    (Builtin::Shadow2DProjLod, Builtin::TextureProjLod),
    (Builtin::Shadow2DGradARB, Builtin::TextureGrad),
    (Builtin::Shadow2DProjGradARB, Builtin::TextureProjGrad),
    (Builtin::Shadow2DOffset, Builtin::TextureOffset),
    (Builtin::Shadow2DProjOffset, Builtin::TextureProjOffset),
    (Builtin::Shadow2DLodOffset, Builtin::TextureLodOffset),
    (Builtin::Shadow2DProjLodOffset, Builtin::TextureProjLodOffset),
    (Builtin::Shadow2DGradOffset, Builtin::TextureGradOffset),
    (Builtin::Shadow2DProjGradOffset, Builtin::TextureProjGradOffset),
];

/// Gives `shader` the built-ins of `version`.
///
/// # Errors
/// If it needs code at the end of a `main` that it does not have, or goes to ESSL with attributes
/// that alias.
pub fn retarget_dialect(shader: &mut Shader, version: Version) -> Result<()> {
    if shader.stage() == Stage::Fragment {
        fragment_outputs::retarget(shader, version)?;
        if !version.at_least(Availability::NO_VERSION, 440) {
            interpolants::swizzle_afterwards(shader)?;
        }
    } else if version.is_es() && !shader.dialect.version.is_es() {
        reject_aliased_attributes(shader)?;
    }
    if lacks_old_builtins(version) || version.is_es() {
        to_new_shadow_lookups(shader)?;
    } else if !version.at_least(300, 130) {
        to_old_shadow_lookups(shader, version)?;
    }
    if shader.stage() == Stage::Vertex && shader.dialect.version != version {
        make_integer_outputs_flat(shader);
        if !version.at_least(100, 130) {
            write_all_varyings(shader)?;
        }
    }
    if !version.is_es()
        && let Some(bounding_box) = shader.find_builtin(BuiltinVariable::BoundingBox)
    {
        divert_to_global(shader, bounding_box)?;
    }
    Ok(())
}

fn to_new_shadow_lookups(shader: &mut Shader) -> Result<()> {
    for (old, new) in SHADOW_LOOKUPS {
        for call in shader.find(old) {
            shader.wrap(call, |shader, _| {
                let arguments = shader.take_children(call);
                let result = call_builtin(shader, new, arguments)?;
                // The default depth texture mode is luminance.
                expression!(shader, "vec4(vec3($result), 1.0)", result)
            })?;
        }
    }
    Ok(())
}

fn to_old_shadow_lookups(shader: &mut Shader, version: Version) -> Result<()> {
    let target = GlslTarget::new(shader, version);
    for (old, new) in SHADOW_LOOKUPS {
        for call in shader.find_where(new, |call| shader.ty(call) == Type::FLOAT) {
            let mut types = Vec::new();
            for &argument in shader.children(call) {
                types.push(shader.ty(argument));
            }
            let Some(overload) = old.resolve(&types) else { continue };
            if !target.can_have(Construct::Function(overload)) {
                continue;
            }
            shader.wrap(call, |shader, _| {
                let arguments = shader.take_children(call);
                let result = shader.build(Op::Builtin(overload), arguments)?;
                expression!(shader, "$result.x", result)
            })?;
        }
    }
    Ok(())
}

/// Up to GLSL 1.20 it is a link error to read a varying that is declared but not written.
fn write_all_varyings(shader: &mut Shader) -> Result<()> {
    let mut stores = Vec::new();
    for varying in Vec::from_iter(globals_of(shader, Storage::Out)) {
        if !shader[varying].static_use.contains(StaticUse::WRITTEN) {
            let target = shader.name(varying);
            store_zero(shader, target, Zeroing::Loops, &mut stores)?;
        }
    }
    if find_main(shader).is_some() {
        run_at_start_of_main(shader, stores)?;
    }
    Ok(())
}

/// From GLSL 1.50 and ESSL 3.10 on, only the fragment shader has to declare an integer varying
/// `flat`. Older versions need both stages to.
fn make_integer_outputs_flat(shader: &mut Shader) {
    for id in shader.variable_ids() {
        let variable = &shader[id];
        let is_varying = variable.storage == Storage::Out && variable.builtin.is_none();
        if is_varying
            && shader.types.holds(variable.ty).contains(Holds::INTEGER)
            && shader.types.block(variable.ty).is_none()
        {
            shader[id].qualifiers -= Qualifiers::INTERPOLATION;
            shader[id].qualifiers |= Qualifiers::FLAT;
        }
    }
}
