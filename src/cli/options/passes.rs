//! Which passes run.

use crate::Options;

#[derive(clap::Args)]
#[command(next_help_heading = "Passes")]
pub struct PassOptions {
    /// Apply the safety passes and limits for untrusted shaders. WebGL implies it
    #[arg(long)]
    harden: bool,
    /// Turn a pass on. `chamfer passes` lists them
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    enable: Vec<String>,
    /// Turn a pass off
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable: Vec<String>,
    /// Run the verifier after every pass
    #[arg(long)]
    verify: bool,
    /// Run the shader on the CPU before and after every pass, and fail if a result changes
    #[arg(long)]
    check_meaning: bool,
}

impl PassOptions {
    pub fn apply(&self, options: &mut Options) {
        options.harden = self.harden;
        options.enable.clone_from(&self.enable);
        options.disable.clone_from(&self.disable);
        options.verify = self.verify;
        options.check_meaning = self.check_meaning;
    }
}
