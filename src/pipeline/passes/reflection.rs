//! The passes that settle names and collect the interface, with what the host must do besides
//! binding it.

use hashbrown::HashSet;

use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::dialect::{Api, Limit, Stage};
use crate::interface::{self, ProvokingVertex, Reflection, path_stem};
use crate::pipeline::guarantee::Term::Guarantees;
use crate::pipeline::{Context, Guarantee, Options, Pass, Target};
use crate::transforms::emulation::{is_frag_color_broadcast, is_render_area};
use crate::tree::{BuiltinVariable, Namespace, NodeId, Qualifiers, Shader, Storage};
use crate::tree_util::globals_of;

pub(super) const NAMES_AND_REFLECTION: &[Pass] = &[
    Pass::program(
        "prefix-names",
        "writes _u before the user's names, and _b before those of blocks",
        |_, context| {
            context.naming.prefix = true;
            Ok(())
        },
    )
    .when(Options::is_webgl),
    Pass::program("hash-names", "writes the host's hash of each of the user's names", hash_names)
        .when(|options| options.hash_names.is_some()),
    Pass::program("reflect", "collects the interface", reflect)
        .contract(&[Guarantees(Guarantee::REFLECTED)]),
];

fn hash_names(_: &mut [Shader], context: &mut Context<'_>) -> Result<(), Report> {
    if context.options.hash_names.is_none() {
        let message = "`hash-names` needs a hash function in the options";
        return Err(Diagnostic::error(Span::NONE, message).into());
    }
    context.naming.hash = context.options.hash_names;
    Ok(())
}

fn reflect(shaders: &mut [Shader], context: &mut Context<'_>) -> Result<(), Report> {
    let options = context.options;
    let collect =
        if options.is_for_sdl_gpu() { interface::reflect_stages_apart } else { interface::reflect };
    let mut reflection = collect(shaders, &context.naming)?;
    if let Some(first) = shaders.first()
        && options.is_hardened()
    {
        limit_leaves(first, &reflection).map_err(|error| first.report(error))?;
    }
    if context.source_api != options.capabilities().conventions && has_flat_varying(&reflection) {
        reflection.host.provoking_vertex = Some(match context.source_api {
            Api::OpenGl => ProvokingVertex::Last,
            Api::Vulkan => ProvokingVertex::First,
        });
    }
    if let Some(fragment) = shaders.iter().find(|shader| shader.stage() == Stage::Fragment) {
        reflection.host.render_area =
            globals_of(fragment, Storage::Uniform).any(|id| is_render_area(fragment, id));
        reflection.host.broadcast_color = loses_broadcast(fragment, &reflection, options);
    }
    *context.reflection = reflection;
    Ok(())
}

/// The leaves of blocks are listed on demand, and a host of untrusted shaders may ask for all.
fn limit_leaves(shader: &Shader, reflection: &Reflection) -> Result<()> {
    let mut leaves = 0_usize;
    for block in reflection.blocks() {
        leaves = leaves.saturating_add(block.members.leaf_count());
    }
    let message = "the program's interface has too many entries to list";
    shader.limits.check(leaves, Limit::MaxInterfaceEntries, Span::NONE, message)
}

fn has_flat_varying(reflection: &Reflection) -> bool {
    reflection.varyings.iter().any(|varying| varying.qualifiers.contains(Qualifiers::FLAT))
}

/// Whether the source's `gl_FragColor` goes to every draw buffer, and the output's colour only to
/// the first.
fn loses_broadcast(shader: &Shader, reflection: &Reflection, options: &Options) -> bool {
    if !is_frag_color_broadcast(shader) {
        return false;
    }
    let frag_color = BuiltinVariable::FragColor;
    let names = &options.builtin_names;
    let given = if names.is_empty() { None } else { names.get(frag_color.name()) };
    let name = given.unwrap_or(frag_color.name());
    let is_declared = reflection.outputs.iter().any(|output| output.name == name);
    is_declared || options.target == Target::Essl && shader.uses(frag_color)
}

/// The declaration of a loose uniform that the host cannot set, because reflection lacks it.
pub(in crate::pipeline) fn find_unreflected_uniform(
    shader: &Shader,
    context: &Context<'_>,
) -> Option<NodeId> {
    let uniforms = &context.reflection.uniforms;
    let listed: HashSet<&str> = uniforms.iter().map(|it| path_stem(&it.output_name)).collect();
    for (id, declaration) in shader.globals() {
        let variable = &shader[id];
        let is_loose_uniform = variable.storage == Storage::Uniform
            && variable.namespace != Namespace::Builtin
            && shader.types.innermost(variable.ty).is_numeric();
        if is_loose_uniform {
            let mut name = String::new();
            context.naming.global(shader, id, &mut name);
            if !listed.contains(name.as_str()) {
                return Some(declaration);
            }
        }
    }
    None
}
