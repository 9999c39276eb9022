//! chamfer's own passes, in their order.

mod analysis;
mod emulation;
mod lowering;
#[cfg(feature = "naga")]
mod naga;
mod normalize;
mod optimize;
mod reflection;
mod retarget;
mod safety;
pub(super) mod spirv;
mod workarounds;

use super::{Guarantee, Options, Pass, Phase, Target};
use crate::dialect::Version;
use crate::target::glsl::lowest_version;

pub(super) fn all() -> Vec<Pass> {
    let groups = [
        safety::checks(),
        workarounds::checks(),
        analysis::checks(),
        normalize::on_program(),
        normalize::early(),
        emulation::passes(),
        optimize::passes(),
        safety::passes(),
        workarounds::on_each_shader(),
        workarounds::on_program(),
        emulation::vertex_outputs(),
        emulation::conventions(),
        retarget::before_version(),
        vec![choose_version()],
        retarget::before_reflection(),
        workarounds::before_reflection(),
        lowering::before_reflection(),
        safety::names(),
        vec![reflection::pass()],
        retarget::after_reflection(),
        workarounds::after_reflection(),
        lowering::after_reflection(),
        #[cfg(feature = "naga")]
        naga::passes(),
        spirv::passes(),
        normalize::late(),
        workarounds::last(),
        normalize::last(),
        optimize::names(),
    ];
    groups.into_iter().flatten().collect()
}

fn choose_version() -> Pass {
    Pass::on_program(
        Phase::BackEnd,
        "choose-version",
        "picks the one version of GLSL or ESSL for all stages",
        |shaders, context| {
            let is_es = context.options.target == Target::Essl;
            context.naming.target = Some(match context.options.target_version {
                Some(number) if is_es => Version::es(number),
                Some(number) => Version::gl(number),
                None => lowest_version(&*shaders, is_es),
            });
            Ok(())
        },
    )
    .when(|options: &Options| options.target.is_glsl())
    .guarantees(Guarantee::VERSION_CHOSEN)
}
