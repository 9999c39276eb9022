//! The parts of the passes' order that matter, each with its reason.
//!
//! Where a pass needs a [`Guarantee`](crate::pipeline::Guarantee), its own row says so. These are
//! the orders that must hold whenever both passes are on, though either may be off.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::pipeline::Pass;

/// Each pass of `first` runs before each pass of `then`.
struct Order {
    first: &'static [&'static str],
    then: &'static [&'static str],
    reason: &'static str,
}

const ZEROING: &[&str] = &["zero-locals", "zero-outputs", "zero-position", "zero-shared"];

const ORDERS: &[Order] = &[
    Order {
        first: &["discard-to-demote"],
        then: &["prune-no-ops", "add-missing-return"],
        reason: "what follows a `discard` is unreachable only until then",
    },
    Order {
        first: &["drop-unused", "shift-bindings"],
        then: &["map-bindings"],
        reason: "it goes by which resources are used, and by the bindings that are taken",
    },
    Order {
        first: &["map-bindings"],
        then: &["drop-dead-branches", "drop-dead-stores"],
        reason: "optimising must not move a binding",
    },
    Order {
        first: &["demote-idle-colors", "demote-unread-inout"],
        then: &["zero-outputs"],
        reason: "zeroing an output would make it look assigned",
    },
    Order {
        first: &["defer-global-init"],
        then: ZEROING,
        reason: "both add to the start of `main`, and the zeroes must come first",
    },
    Order {
        first: &["copy-disturbed-arguments"],
        then: &["apply-rules", "inline-functions"],
        reason: "a call must not be rewritten while one of its arguments writes another",
    },
    Order {
        first: &["fix-uniforms", "inline-functions"],
        then: &["propagate-constants"],
        reason: "they make the constants that it folds",
    },
    Order {
        first: &["propagate-constants"],
        then: &["drop-dead-branches"],
        reason: "a branch is dead once its condition is folded",
    },
    Order {
        first: &["split-structs", "split-variables"],
        then: &["drop-dead-stores", "forward-values"],
        reason: "those follow whole variables",
    },
    Order {
        first: &["apply-rules", "inline-functions", "forward-values"],
        then: &["clamp-indices"],
        reason: "every index must be clamped, whichever pass has made it",
    },
    Order {
        first: &["apply-rules", "drop-dead-stores", "forward-values"],
        then: ZEROING,
        reason: "zeroing is left out where a store comes first, so the stores must be final",
    },
    Order {
        first: &["apply-rules", "propagate-constants", "forward-values", "simplify-expressions"],
        then: &[
            "highp-bit-field-base",
            "highp-pack-argument",
            "atan-negate-by-multiply",
            "ldexp-negate-by-multiply",
            "float-negate-by-subtract",
            "compare-matrices-via-temps",
            "splat-scalar-operands",
            "loop-and-true",
            "not-by-compare",
        ],
        reason: "simplifying would undo the workaround",
    },
    Order {
        first: &["capture-position"],
        then: &["clip-origin-uniform", "flip-and-rotate-position", "depth-to-zero-one"],
        reason: "transform feedback captures the position as the shader wrote it",
    },
    Order {
        first: &["feedback-to-buffers"],
        then: &[
            "clamp-point-size",
            "clip-distance-mask",
            "clip-origin-uniform",
            "flip-and-rotate-position",
            "depth-to-zero-one",
        ],
        reason: "transform feedback captures the outputs as the shader wrote them",
    },
    Order {
        first: &["flip-and-rotate-fragment", "opengl-window-origin"],
        then: &["pls-to-images"],
        reason: "a plane's image lies as the attachments do",
    },
    Order {
        first: &["zero-outputs"],
        then: &["advanced-blend", "drop-frag-depth"],
        reason: "they make outputs private, which would then not be zeroed",
    },
    Order {
        first: &["alpha-to-coverage", "alpha-to-written-mask"],
        then: &["advanced-blend"],
        reason: "coverage follows the alpha of the source",
    },
    Order {
        first: &["sample-external-texels", "yuv-channel-order"],
        then: &["rectangles-as-2d"],
        reason: "no texture is external afterwards",
    },
    Order {
        first: &[
            "feedback-to-buffers",
            "pls-to-fetch",
            "pls-to-images",
            "alpha-to-coverage",
            "alpha-to-written-mask",
            "advanced-blend",
        ],
        then: &["choose-version", "vertex-index-builtins", "fetch-to-input-attachment", "reflect"],
        reason: "it adds to the interface, in OpenGL's terms",
    },
    Order {
        first: &["clip-origin-uniform"],
        then: &["flip-and-rotate-position"],
        reason: "the clip origin is about the application's y, and the turn exchanges the axes",
    },
    Order {
        first: &["drop-dead-stores"],
        then: &["opengl-window-origin"],
        reason: "the host need not set `cf_renderArea` for code that is removed",
    },
    Order {
        first: &["opengl-window-origin"],
        then: &["replace-opengl-builtins", "fetch-to-input-attachment"],
        reason: "it must mirror only the source's own uses of `gl_FragCoord`",
    },
    Order {
        first: &["swap-tessellation-winding"],
        then: &["vulkan-to-opengl"],
        reason: "afterwards every shader is OpenGL's",
    },
    Order {
        first: &["vulkan-to-opengl", "define-vendor-functions", "unroll-sampler-loops"],
        then: &["choose-version"],
        reason: "they change which version is the lowest",
    },
    Order {
        first: &["choose-version"],
        then: &["explicit-output-location", "own-pack-helpers", "int-negate-by-not", "reflect"],
        reason: "what they do, and the names that are reflected, depend on the version",
    },
    Order {
        first: &["retarget-dialect", "replace-opengl-builtins", "declare-fixed-function"],
        then: &["name-builtins"],
        reason: "they declare the variables that get the names",
    },
    Order {
        first: &["replace-opengl-builtins", "declare-fixed-function", "name-builtins"],
        then: &["drop-inactive-interface", "assign-locations"],
        reason: "they declare inputs and outputs",
    },
    Order {
        first: &["drop-inactive-interface"],
        then: &["pack-varyings", "assign-locations"],
        reason: "an unused varying must not take up a location",
    },
    Order {
        first: &["pack-varyings"],
        then: &["assign-locations"],
        reason: "the packed varyings are the ones that get locations",
    },
    Order {
        first: &["assign-locations"],
        then: &["fetch-to-input-attachment"],
        reason: "an output's location is the index of its attachment",
    },
    Order {
        first: &[
            "apply-rules",
            "multiview-by-instancing",
            "draw-id-uniforms",
            "broadcast-frag-color",
            "depth-range-uniform",
            "flip-and-rotate-fragment",
            "fix-uniforms",
            "drop-unread-varyings",
            "vertex-id-plus-base",
            "capture-position",
            "clip-distance-mask",
            "clip-origin-uniform",
            "flip-and-rotate-position",
            "opengl-window-origin",
            "vulkan-to-opengl",
            "retarget-dialect",
            "explicit-output-location",
            "vertex-index-builtins",
            "replace-opengl-builtins",
            "declare-fixed-function",
            "name-builtins",
            "guard-layer-and-mask",
            "drop-inactive-interface",
            "assign-locations",
            "mark-read-only-buffers",
            "fetch-to-input-attachment",
            "half-uniforms",
            "push-constants-to-uniforms",
            "prefix-names",
            "hash-names",
        ],
        then: &["reflect"],
        reason: "the host must see what it does to the interface",
    },
    Order {
        first: &["reflect"],
        then: &["extract-struct-samplers", "flatten-opaque-arrays", "counters-to-buffer"],
        reason: "the host knows uniforms as the source declares them",
    },
    Order {
        first: &["gather-uniforms", "counters-to-buffer"],
        then: &["assign-bindings", "bind-for-sdl-gpu"],
        reason: "the blocks that they make need bindings",
    },
    Order {
        first: &["lower-switch"],
        then: &["lower-loops"],
        reason: "a `switch` with an early `break` becomes a loop",
    },
    Order {
        first: &["expand-integer-pow"],
        then: &["pow-by-exp2"],
        reason: "a product is exact for a negative base, and no `pow` would be left to expand",
    },
    Order {
        first: &["atan-negate-by-multiply"],
        then: &["atan2-by-quadrant"],
        reason: "no `atan` of two arguments is left afterwards",
    },
    Order {
        first: &["fill-missing-builtins", "isnan-by-compare"],
        then: &["logic-to-ternary"],
        reason: "it may make the `&&` that the driver gets wrong",
    },
    Order {
        first: &[
            "apply-rules",
            "fold-array-length",
            "inline-functions",
            "fill-missing-builtins",
            "lower-indices",
            "lower-arrays",
            "row-to-column-major",
            "expand-integer-pow",
            "compare-matrices-via-temps",
            "split-swizzle-chain",
        ],
        then: &["flatten-sequences"],
        reason: "it puts statements inside expressions, which GLSL cannot write",
    },
    Order {
        first: &["assign-bindings", "bind-for-sdl-gpu"],
        then: &["choose-split-resources", "split-resources", "keep-memory-layout"],
        reason: "they go by the bindings",
    },
    Order {
        first: &["spell-out-lookups", "split-resources", "keep-memory-layout"],
        then: &["assign-metal-slots"],
        reason: "it decides which variables stand for the resources, and which are used",
    },
    Order {
        first: &["assign-metal-slots"],
        then: &["sdl-gpu-metal-slots"],
        reason: "it changes the slots that are given",
    },
    Order {
        first: &["assign-locations"],
        then: &["flatten-varyings"],
        reason: "it numbers the parts from the location of the whole",
    },
    Order {
        first: &[
            "fetch-subpass-inputs",
            "choose-split-resources",
            "shadow-level-zero",
            "spell-out-lookups",
        ],
        then: &["split-resources"],
        reason: "it finds a texture by the one variable that the source declares",
    },
    Order {
        first: &["spell-out-lookups"],
        then: &["define-missing-builtins", "conditionals-to-branches"],
        reason: "it uses `mod` and `?:`",
    },
    Order {
        first: &["freeze-interface-lengths"],
        then: &["split-resources", "flatten-varyings"],
        reason: "they take the arrays apart",
    },
    Order {
        first: &["freeze-constants"],
        then: &["spell-out-equality", "keep-memory-layout"],
        reason: "they need the lengths of arrays",
    },
    Order {
        first: &["define-missing-builtins"],
        then: &["spell-out-matrices", "conditionals-to-branches", "copy-arguments"],
        reason: "the functions that it defines use all of GLSL",
    },
    Order {
        first: &[
            "spell-out-matrices",
            "spell-out-equality",
            "conditionals-to-branches",
            "copy-arguments",
        ],
        then: &["effects-to-statements"],
        reason: "it makes assignments, which may stand in expressions",
    },
    Order {
        first: &["copy-arguments", "effects-to-statements"],
        then: &["keep-memory-layout", "split-swizzle-stores"],
        reason: "they rewrite only the stores that are statements",
    },
    Order {
        first: &["spell-out-matrices", "effects-to-statements"],
        then: &["wrap-integers"],
        reason: "it clamps no matrix, and takes the value of `++` to be unused",
    },
    Order {
        first: &["effects-to-statements", "keep-memory-layout"],
        then: &["split-padded-stores"],
        reason: "it rewrites the statements that store to the stored types",
    },
    Order {
        first: &["serialize-patch"],
        then: &["flatten-varyings"],
        reason: "the outputs must be copied once, after all invocations",
    },
    Order {
        first: &["flatten-varyings"],
        then: &["detach-input-arrays"],
        reason: "it makes the copies of the inputs",
    },
    Order {
        first: &["merge-stored-swizzles"],
        then: &["choose-stored-components"],
        reason: "the cases would index the swizzle",
    },
    Order {
        first: &["negate-by-sign-bit"],
        then: &["conditionals-to-branches"],
        reason: "it looks for `?:`",
    },
    Order {
        first: &["return-arrays-by-parameter"],
        then: &["copy-arguments", "effects-to-statements"],
        reason: "it makes `out` arguments and assignments",
    },
    Order {
        first: &["effects-to-statements"],
        then: &["order-operands", "merge-stored-swizzles", "choose-stored-components"],
        reason: "they take every assignment to be a statement",
    },
    Order {
        first: &["transpose-uniforms"],
        then: &["keep-memory-layout"],
        reason: "no constant buffer has room for a `row_major` matrix",
    },
    Order {
        first: &["keep-memory-layout"],
        then: &["name-atomic-results"],
        reason: "the call must stay the whole initialiser of its variable",
    },
    Order {
        first: &["keep-memory-layout", "spell-out-equality"],
        then: &["name-aggregates"],
        reason: "it may construct arrays and structs",
    },
    Order {
        first: &["remove-fall-through"],
        then: &["name-aggregates"],
        reason: "it turns initialisers into assignments",
    },
    Order {
        first: &["choose-stored-components", "remove-fall-through"],
        then: &["continue-after-switches", "add-default-labels", "branch-switches"],
        reason: "it must see each `switch` that is written",
    },
    Order {
        first: &[
            "unfold-short-circuits",
            "return-arrays-by-parameter",
            "name-atomic-results",
            "order-operands",
            "choose-stored-components",
            "name-aggregates",
            "transpose-uniforms",
        ],
        then: &["flatten-sequences"],
        reason: "it puts statements inside expressions, which HLSL cannot write",
    },
    Order {
        first: &[
            "flatten-sequences",
            "one-body-switch-to-loop",
            "do-while-to-while",
            "returning-do-to-while",
        ],
        then: &["keep-gradient-loops", "keep-returning-loops"],
        reason: "it must see each loop that is written",
    },
    Order {
        first: &["mark-read-only-buffers"],
        then: &[
            "bind-for-sdl-gpu",
            "read-only-images-as-textures",
            "keep-memory-layout",
            "make-barriers-uniform",
        ],
        reason: "they go by which buffers are written",
    },
    Order {
        first: &["leave-loops-after-discard"],
        then: &["remove-fall-through"],
        reason: "it would take the loop that stands for a `switch` for one that may not end",
    },
    Order {
        first: &["remove-fall-through"],
        then: &["split-long-chains"],
        reason: "it may make a chain of `if`s",
    },
    Order {
        first: &[
            "spell-out-lookups",
            "split-resources",
            "define-missing-builtins",
            "spell-out-matrices",
            "conditionals-to-branches",
            "copy-arguments",
            "effects-to-statements",
            "wrap-integers",
            "keep-memory-layout",
            "split-padded-stores",
            "split-swizzle-stores",
            "split-deep-expressions",
            "split-long-chains",
        ],
        then: &["flatten-sequences"],
        reason: "it puts statements inside expressions, which WGSL cannot write",
    },
    Order {
        first: &["flatten-sequences", "do-while-to-while"],
        then: &["make-barriers-uniform"],
        reason: "its proof is about the control flow that is written",
    },
    Order {
        first: &["freeze-constants", "keep-memory-layout", "make-barriers-uniform"],
        then: &["hide-constants"],
        reason: "it makes constants, or operations on them",
    },
    Order {
        first: &["one-body-switch-to-loop"],
        then: &["do-while-to-while", "returning-do-to-while"],
        reason: "it makes a `do` loop",
    },
    Order {
        first: &["flatten-sequences", "do-while-to-while", "returning-do-to-while"],
        then: &["loop-and-true", "not-by-compare"],
        reason: "it makes loops with negated conditions",
    },
    Order {
        first: &["fill-missing-builtins", "clamp-indices", "pow-by-exp2", "int-abs-by-sign"],
        then: &["reach-hidden-builtins"],
        reason: "it calls built-in functions, which a uniform may hide",
    },
    Order {
        first: &["flatten-sequences", "continue-through-switches", "reach-hidden-builtins"],
        then: &["shorten-names"],
        reason: "it declares names",
    },
];

/// Checks that `passes` keep each declared order.
pub(in crate::pipeline) fn check_order(passes: &[Pass]) -> Result<()> {
    for order in ORDERS {
        let Some(start) = passes.iter().position(|pass| order.then.contains(&pass.name)) else {
            continue;
        };
        if let Some(late) = passes[start..].iter().find(|pass| order.first.contains(&pass.name)) {
            let message = format!("`{}` must run before `{}`", late.name, passes[start].name);
            return Err(Diagnostic::error(Span::NONE, message).with_note(order.reason));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::guarantee::{Term, check_needs};
    use crate::pipeline::passes::all;
    use crate::pipeline::schedule::position_of;

    #[test]
    fn the_passes_keep_each_order() {
        check_order(&all()).unwrap();
    }

    #[test]
    fn the_reverse_of_each_order_is_rejected() {
        let passes = all();
        let named = |name: &str| passes[position_of(&passes, name).unwrap()].clone();
        for order in ORDERS {
            for first in order.first {
                for then in order.then {
                    check_order(&[named(first), named(then)]).unwrap();
                    let error = check_order(&[named(then), named(first)]).unwrap_err();
                    assert_eq!(error.message(), format!("`{first}` must run before `{then}`"));
                }
            }
        }
    }

    #[test]
    fn a_pass_is_rejected_before_the_one_that_gives_what_it_needs() {
        let passes = all();
        check_needs(&passes, &passes).unwrap();
        for (position, pass) in passes.iter().enumerate() {
            if pass.contract.iter().any(|term| matches!(term, Term::Needs(_))) {
                let mut moved = passes.clone();
                moved[..=position].rotate_right(1);
                let error = check_needs(&moved, &moved).unwrap_err();
                assert!(error.message().contains("but it runs before"), "{}", error.message());
            }
        }
    }
}
