//! The passes that make an untrusted shader safe to run.

use crate::diagnostic::Result;
use crate::pipeline::{Context, Options, Pass, Switch, Target};
use crate::transforms::safety::*;
use crate::tree::{Contents, Shader};
use crate::tree_util::Zeroing;

pub(super) const SAFETY: &[Pass] = &[
    Pass::each("check-main", "reports a missing main", check_main),
    Pass::plain("clamp-indices", "keeps computed indices in range", clamp_indices)
        .when(Options::is_hardened),
    Pass::each("zero-locals", "zeroes variables that have no initialiser", |shader, context| {
        zero_locals(shader, zeroing(context))
    })
    .when(Options::zeroes_variables),
    Pass::each("zero-outputs", "zeroes outputs as main starts", |shader, context| {
        zero_outputs(shader, zeroing(context))
    })
    .when(Options::is_hardened),
    Pass::plain("zero-position", "zeroes gl_Position as main starts", zero_position)
        .when(Options::is_hardened),
    Pass::each("zero-shared", "zeroes a compute shader's shared memory", |shader, context| {
        zero_shared(shader, zeroing(context))
    })
    .when(Options::is_hardened)
    .only_for(&[Contents::SHARED]),
    Pass::switch("unrolled-init", "makes zeroing use stores, not loops", Switch::UnrolledInit),
];

fn check_main(shader: &mut Shader, context: &mut Context<'_>) -> Result<()> {
    let options = context.options;
    if !options.capabilities().has_libraries {
        return require_main(shader);
    }
    // In OpenGL ES a stage is one shader, so no other can bring the `main` that it has misspelled.
    if options.target == Target::Essl {
        reject_misspelled_main(shader)?;
    }
    // `lint-main` has given this warning already.
    if !options.lint {
        warn_of_missing_main(shader);
    }
    Ok(())
}

fn zeroing(context: &Context<'_>) -> Zeroing {
    if context.schedule.is_set(Switch::UnrolledInit) { Zeroing::Unrolled } else { Zeroing::Loops }
}
