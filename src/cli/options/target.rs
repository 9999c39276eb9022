//! What is written.

use super::one_of;
use crate::back::spirv::{DebugInfo, Environment};
use crate::{Options, Target};

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct Targeting {
    /// The language to write
    #[arg(long, value_parser = one_of(Target::ALL.iter().map(|&target| (target.name(), target))))]
    pub target: Option<Target>,
    /// The GLSL or ESSL version to write, such as 330 [default: the input's own, or the lowest that
    /// can express it]
    #[arg(long, value_name = "N", requires = "target")]
    target_version: Option<u16>,
    /// The Vulkan that SPIR-V is for [default: the lowest that can express the shader]
    #[arg(long, value_name = "ENV", requires = "target")]
    #[arg(value_parser = one_of(Environment::ALL.iter().map(|&environment| (environment.name(), environment))))]
    target_env: Option<Environment>,
    /// Put the source and its lines into SPIR-V
    #[arg(short = 'g', requires = "target")]
    lines: bool,
    /// Put the source, types, scopes and variables into SPIR-V, as NonSemantic.Shader.DebugInfo.100
    #[arg(long, requires = "target")]
    debug_info: bool,
}

impl Targeting {
    pub fn apply(&self, options: &mut Options) {
        options.target = self.target.unwrap_or(options.target);
        options.target_version = self.target_version;
        options.spirv.environment = self.target_env;
        options.spirv.debug_info = match (self.debug_info, self.lines) {
            (true, _) => DebugInfo::Full,
            (false, true) => DebugInfo::Lines,
            (false, false) => DebugInfo::Names,
        };
    }
}
