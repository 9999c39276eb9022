//! The pass that collects the interface, and what the host must do besides binding it.

use crate::diagnostic::{Report, Result, Span};
use crate::dialect::{Api, Limit, Stage};
use crate::interface::{self, ProvokingVertex, Reflection};
use crate::pipeline::{Context, Guarantee, Pass, Phase, Target};
use crate::transforms::emulation::{is_frag_color_broadcast, is_render_area};
use crate::tree::{BuiltinVariable, Qualifiers, Shader, Storage};
use crate::tree_util::globals_of;

pub(super) fn pass() -> Pass {
    Pass::on_program(Phase::BackEnd, "reflect", "collects the interface", reflect)
        .guarantees(Guarantee::REFLECTED)
}

fn reflect(shaders: &mut [Shader], context: &mut Context<'_>) -> Result<(), Report> {
    let mut reflection = interface::reflect(shaders, &context.naming)?;
    if let Some(first) = shaders.first().filter(|_| context.options.is_hardened()) {
        // A host may ask for all of them.
        let leaves = reflection
            .blocks()
            .map(|block| block.members.leaf_count())
            .fold(0, usize::saturating_add);
        let message = "the program's interface has too many entries to list";
        first
            .limits
            .check(leaves, Limit::MaxInterfaceEntries, Span::NONE, message)
            .map_err(|it| first.report(it))?;
    }
    if context.source_api != context.options.target.conventions() && has_flat_varying(&reflection) {
        let vertex = if context.source_api == Api::OpenGl {
            ProvokingVertex::Last
        } else {
            ProvokingVertex::First
        };
        reflection.host.provoking_vertex = Some(vertex);
    }
    if let Some(fragment) = shaders.iter().find(|shader| shader.stage() == Stage::Fragment) {
        reflection.host.render_area =
            globals_of(fragment, Storage::Uniform).any(|id| is_render_area(fragment, id));
        reflection.host.broadcast_color =
            loses_broadcast(fragment, &reflection, context.options.target);
    }
    *context.reflection = reflection;
    Ok(())
}

fn has_flat_varying(reflection: &Reflection) -> bool {
    reflection.varyings.iter().any(|varying| varying.qualifiers.contains(Qualifiers::FLAT))
}

/// Whether the source's `gl_FragColor` goes to every draw buffer, and the output's colour only to
/// the first.
fn loses_broadcast(shader: &Shader, reflection: &Reflection, target: Target) -> bool {
    let is_declared =
        || reflection.outputs.iter().any(|output| output.name == BuiltinVariable::FragColor.name());
    is_frag_color_broadcast(shader)
        && (is_declared() || target == Target::Essl && shader.uses(BuiltinVariable::FragColor))
}
