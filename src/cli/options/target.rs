//! What is written.

use chamfer::{Options, Target};

use super::one_of;

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct Targeting {
    /// The language to write
    #[arg(long, value_parser = one_of(Target::ALL.iter().map(|&target| (target.name(), target))))]
    pub target: Option<Target>,
    /// The GLSL or ESSL version to write, such as 330 [default: the input's own, or the lowest that can express it]
    #[arg(long, value_name = "N", requires = "target")]
    target_version: Option<u16>,
}

impl Targeting {
    pub fn apply(&self, options: &mut Options) {
        options.target = self.target.unwrap_or(options.target);
        options.target_version = self.target_version;
    }
}
