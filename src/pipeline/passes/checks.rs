//! The passes that check a parsed shader.

use crate::analysis::lint;
use crate::interface::check_uniform_packing;
use crate::pipeline::meaning::check_rules;
use crate::pipeline::{Options, Pass, Switch};
use crate::transforms::normalize::match_uniform_sizes;
use crate::transforms::safety::*;
use crate::transforms::workarounds::cap_declarations;

pub(super) const CHECKS: &[Pass] = &[
    Pass::program("lint-rules", "warns of rules that can never match", |shaders, context| {
        if let Some(first) = shaders.first_mut() {
            for rules in &context.options.rules {
                rules.add_warnings_to(first);
            }
        }
        Ok(())
    })
    .when(|options| !options.rules.is_empty()),
    Pass::program("lint-main", "warns of a lone shader without main", |shaders, _| {
        // Several stages are linked, which needs a `main` in each.
        if let [shader] = shaders {
            warn_of_missing_main(shader);
        }
        Ok(())
    })
    .when(|options| options.lint),
    Pass::plain("limit-dual-source", "limits all outputs of dual-source blending", |shader| {
        limit_dual_source(shader)
    })
    .when(Options::is_hardened),
    Pass::plain("limit-variable-sizes", "rejects huge variables and temporaries", |shader| {
        limit_variable_sizes(shader)
    })
    .when(Options::is_hardened),
    Pass::plain("reject-endless-loops", "rejects loops that plainly never end", |shader| {
        reject_endless_loops(shader)
    })
    .when(Options::is_hardened),
    Pass::plain(
        "check-uniform-packing",
        "holds each shader alone to the uniform limits, for a host that links in the driver",
        |shader| check_uniform_packing(shader),
    )
    .off(),
    Pass::plain(
        "cap-declarations",
        "rejects more than 1024 output components, or too many uniform blocks",
        cap_declarations,
    )
    .unless_lean()
    .off(),
    Pass::plain(
        "no-rectangle-textures",
        "withholds GL_ARB_texture_rectangle, and rejects its types",
        |shader| no_rectangle_textures(shader),
    )
    .unless_lean()
    .off(),
    Pass::switch(
        "allow-late-disable",
        "lets WebGL 1 disable an extension after code",
        Switch::AllowLateDisable,
    ),
    Pass::plain("lint", "warns of likely mistakes", |shader| {
        shader.warnings.extend(lint(shader));
        Ok(())
    })
    .when(|options| options.lint),
    Pass::each("check-rules", "checks that each rule keeps the meaning", |shader, context| {
        check_rules(shader, &context.options.rules)
    })
    .unless_lean()
    .when(|options| options.check_meaning && !options.rules.is_empty()),
    Pass::program(
        "match-uniform-sizes",
        "gives an unsized uniform array one size in all stages",
        |shaders, _| match_uniform_sizes(shaders),
    )
    .when(|options| !options.is_webgl()),
];
