//! The passes that fit a shader to a version of GLSL or ESSL.

use crate::diagnostic::{Report, Result};
use crate::dialect::Version;
use crate::pipeline::guarantee::Term::{Guarantees, Needs};
use crate::pipeline::{Context, Guarantee, Options, Pass, Target};
use crate::target::glsl::{lowest_version, require_core_profile};
use crate::transforms::lowering::{plain_shared_variables, reject_spirv_only};
use crate::transforms::retarget::*;
use crate::transforms::vulkan_to_opengl;
use crate::tree::{Contents, Shader};

pub(super) const VERSION_AND_INTERFACE: &[Pass] = &[
    Pass::plain(
        "plain-shared-variables",
        "rewrites the initialisers of shared variables, and a lone shared block",
        plain_shared_variables,
    )
    .when(|options| options.target != Target::Spirv)
    .only_for(&[Contents::SHARED]),
    Pass::each(
        "reject-spirv-only",
        "rejects ray tracing, cooperative matrices and their like",
        |shader, context| {
            reject_spirv_only(shader, context.options.capabilities().spirv_extensions)
        },
    )
    .when(|options| options.target != Target::Spirv),
    Pass::plain(
        "define-vendor-functions",
        "defines min3, addSaturate and their like",
        define_vendor_functions,
    ),
    Pass::program(
        "vulkan-to-opengl",
        "rewrites sets, push constants, separate samplers and subpass inputs for OpenGL",
        |shaders, _| vulkan_to_opengl(shaders),
    )
    .when(Options::writes_glsl),
    Pass::program("choose-version", "picks one version of GLSL or ESSL", choose_version)
        .when(Options::writes_glsl)
        .contract(&[Guarantees(Guarantee::VERSION_CHOSEN)]),
    Pass::for_version(
        "spread-invariant-all",
        "turns the pragma invariant(all) into qualifiers",
        |shader, version| {
            spread_invariant_all(shader, version);
            Ok(())
        },
    ),
    Pass::for_version(
        "retarget-dialect",
        "exchanges gl_FragColor and shadow2D for their successors, or back",
        retarget_dialect,
    ),
];

pub(super) const CODE: &[Pass] = &[
    Pass::program(
        "drop-qualifiers",
        "drops the locations and bindings that the version lacks",
        |shaders, context| {
            if let Some(version) = context.version() {
                drop_qualifiers(shaders, version, &context.naming, context.reflection);
            }
            Ok(())
        },
    )
    .when(Options::writes_glsl)
    .contract(&[Needs(Guarantee::VERSION_CHOSEN), Needs(Guarantee::REFLECTED)]),
    Pass::for_version(
        "fill-missing-builtins",
        "defines the functions and operators that the version lacks",
        fill_missing_builtins,
    ),
    Pass::for_version("lower-switch", "turns switch into if, where there is none", lower_switch)
        .only_for(&[Contents::SWITCH]),
    Pass::for_version("lower-loops", "gives loops the form that WebGL 1 accepts", lower_loops)
        .only_for(&[Contents::LOOP]),
    Pass::for_version(
        "lower-indices",
        "chooses among constant indices where the version allows no other",
        lower_indices,
    ),
    Pass::for_version(
        "lower-arrays",
        "rewrites arrays as values, for versions without them",
        lower_arrays,
    ),
];

pub(super) const PROFILE: &[Pass] = &[Pass::for_version(
    "require-core-profile",
    "rejects what would need the compatibility profile",
    |shader, version| require_core_profile(shader, version),
)
.when(|options| options.core_profile && options.target == Target::Glsl)];

fn choose_version(shaders: &mut [Shader], context: &mut Context<'_>) -> Result<(), Report> {
    let options = context.options;
    // It goes by the options and not by the shaders, so that separately translated stages agree.
    let writes_memory = options.enables("pls-to-images") || options.enables("feedback-to-buffers");
    let lowest = || match lowest_version(&*shaders, options.target == Target::Essl) {
        version if version == Version::es(300) && writes_memory => Version::es(310),
        version if options.core_profile => version.for_core_profile(),
        version => version,
    };
    context.naming.target = Some(options.requested_version().unwrap_or_else(lowest));
    Ok(())
}
