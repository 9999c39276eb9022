//! When the checks of the input and the safety passes run.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::check_uniform_packing;
use crate::pipeline::{Context, Options, Pass, Phase, Target};
use crate::transforms::safety::*;
use crate::tree::Shader;
use crate::tree_util::Zeroing;

pub(super) fn checks() -> Vec<Pass> {
    vec![
        Pass::on_program(
            Phase::FrontEnd,
            "lint-rules",
            "warns of rules that can never match",
            |shaders, context| {
                if let Some(first) = shaders.first_mut() {
                    context.options.rules.iter().for_each(|rules| rules.add_warnings_to(first));
                }
                Ok(())
            },
        )
        .when(|options| !options.rules.is_empty()),
        Pass::on_program(
            Phase::FrontEnd,
            "lint-main",
            "warns of a lone shader without main",
            |shaders, _| {
                // Several stages are linked, which needs a `main` in each.
                if let [shader] = shaders {
                    warn_of_missing_main(shader);
                }
                Ok(())
            },
        )
        .when(|options| options.lint),
        Pass::new(
            Phase::FrontEnd,
            "limit-dual-source",
            "limits all outputs of dual-source blending",
            |shader, _| limit_dual_source(shader),
        )
        .when(Options::is_hardened),
        Pass::new(
            Phase::FrontEnd,
            "limit-variable-sizes",
            "rejects huge variables and temporaries",
            |shader, _| limit_variable_sizes(shader),
        )
        .when(Options::is_hardened),
        Pass::new(
            Phase::FrontEnd,
            "reject-endless-loops",
            "refuses loops that plainly never end",
            |shader, _| reject_endless_loops(shader),
        )
        .when(Options::is_hardened),
        Pass::new(
            Phase::FrontEnd,
            "check-uniform-packing",
            "holds each shader alone to the uniform limits, for a host that links in the driver",
            |shader, _| check_uniform_packing(shader),
        )
        .when(|_| false),
    ]
}

/// Only GLSL and ESSL can be a library. In OpenGL ES a stage is one shader, so no other can bring
/// the `main` that one has misspelled.
fn check_main(shader: &mut Shader, options: &Options) -> Result<()> {
    if !options.target.is_glsl() {
        return require_main(shader);
    }
    if options.target == Target::Essl {
        reject_misspelled_main(shader)?;
    }
    if !options.lint {
        warn_of_missing_main(shader);
    }
    Ok(())
}

fn zeroing(context: &Context<'_>) -> Zeroing {
    if context.is_on("unrolled-init") { Zeroing::Unrolled } else { Zeroing::Loops }
}

pub(super) fn passes() -> Vec<Pass> {
    let passes = [
        Pass::new(
            Phase::Shader,
            "clamp-indices",
            "keeps computed indices in range",
            |shader, _| clamp_indices(shader),
        ),
        Pass::new(
            Phase::Shader,
            "zero-locals",
            "zeroes variables that have no initialiser",
            |shader, context| zero_locals(shader, zeroing(context)),
        ),
        Pass::new(
            Phase::Shader,
            "zero-outputs",
            "zeroes outputs as main starts",
            |shader, context| zero_outputs(shader, zeroing(context)),
        ),
        Pass::new(
            Phase::Shader,
            "zero-position",
            "zeroes gl_Position as main starts",
            |shader, _| zero_position(shader),
        ),
        Pass::new(
            Phase::Shader,
            "zero-shared",
            "zeroes a compute shader's shared memory",
            |shader, context| zero_shared(shader, zeroing(context)),
        ),
    ];
    let main =
        Pass::new(Phase::Shader, "check-main", "reports a missing main", |shader, context| {
            check_main(shader, context.options)
        });
    [main].into_iter().chain(passes.map(|pass| pass.when(Options::is_hardened))).collect()
}

pub(super) fn names() -> Vec<Pass> {
    vec![
        Pass::on_program(
            Phase::BackEnd,
            "prefix-names",
            "writes _u before the user's names, and _b before those of blocks",
            |_, context| {
                context.naming.prefix = true;
                Ok(())
            },
        )
        .when(Options::is_webgl),
        Pass::on_program(
            Phase::BackEnd,
            "hash-names",
            "writes the host's hash of each of the user's names",
            |_, context| {
                let missing = || {
                    Diagnostic::error(
                        Span::NONE,
                        "`hash-names` needs a hash function in the options",
                    )
                };
                context.naming.hash = Some(context.options.hash_names.ok_or_else(missing)?);
                Ok(())
            },
        )
        .when(|options| options.hash_names.is_some()),
    ]
}
