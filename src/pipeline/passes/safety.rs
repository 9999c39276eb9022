//! When the safety passes run.

use crate::diagnostic::{Diagnostic, Span};
use crate::interface::check_uniform_packing;
use crate::pipeline::{Context, Options, Pass, Phase};
use crate::transforms::safety::*;
use crate::tree_util::Zeroing;

pub(super) fn checks() -> Vec<Pass> {
    vec![
        Pass::new(Phase::FrontEnd, "limit-variable-sizes", "refuses huge variables", |shader, _| {
            limit_variable_sizes(shader)
        })
        .when(Options::is_hardened),
        Pass::new(Phase::FrontEnd, "reject-endless-loops", "refuses loops that plainly never end", |shader, _| {
            reject_endless_loops(shader)
        })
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

fn zeroing(context: &Context<'_>) -> Zeroing {
    if context.is_on("unrolled-init") { Zeroing::Unrolled } else { Zeroing::Loops }
}

pub(super) fn passes() -> Vec<Pass> {
    let passes = [
        Pass::new(Phase::Shader, "clamp-indices", "keeps computed indices in range", |shader, _| clamp_indices(shader)),
        Pass::new(Phase::Shader, "zero-locals", "zeroes variables that have no initialiser", |shader, context| {
            zero_locals(shader, zeroing(context))
        }),
        Pass::new(Phase::Shader, "zero-outputs", "zeroes outputs as main starts", |shader, context| {
            zero_outputs(shader, zeroing(context))
        }),
        Pass::new(Phase::Shader, "zero-position", "zeroes gl_Position as main starts", |shader, _| {
            zero_position(shader)
        }),
        Pass::new(Phase::Shader, "zero-shared", "zeroes a compute shader's shared memory", |shader, context| {
            zero_shared(shader, zeroing(context))
        }),
    ];
    passes.map(|pass| pass.when(Options::is_hardened)).into()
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
                let missing = || Diagnostic::error(Span::NONE, "`hash-names` needs a hash function in the options");
                context.naming.hash = Some(context.options.hash_names.ok_or_else(missing)?);
                Ok(())
            },
        )
        .when(|options| options.hash_names.is_some()),
    ]
}
