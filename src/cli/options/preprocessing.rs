//! Macros and includes.

use std::path::PathBuf;

use crate::Options;
use crate::cli::include::Folders;

#[derive(clap::Args)]
#[command(next_help_heading = "Preprocessor")]
pub struct Preprocessing {
    /// Define a macro, as 1 if there is no value
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for includes in this folder too
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Preprocessing {
    pub fn apply(&self, options: &mut Options) {
        let defines =
            self.defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        options.defines = defines.map(|(name, value)| (name.into(), value.into())).collect();
    }

    /// `options` says whether the shader is trusted.
    pub fn folders(&self, options: &Options) -> Folders {
        Folders::new(self.folders.clone(), options.is_hardened())
    }
}
