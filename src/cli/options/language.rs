//! Which GLSL the source is in.

use std::path::PathBuf;

use chamfer::Options;
use chamfer::dialect::{Api, Extension, Spec};

use super::{limits, one_of};
use crate::cli::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Language")]
pub struct Language {
    /// Hold the source to exactly these rules. Without it, what desktop drivers forgive is a warning
    #[arg(long, value_parser = one_of(Spec::ALL.map(|spec| (spec.name(), spec))))]
    spec: Option<Spec>,
    /// Whose GLSL the source is, when there is no `--spec`
    #[arg(long, value_parser = one_of([("opengl", Api::OpenGl), ("vulkan", Api::Vulkan)]))]
    api: Option<Api>,
    /// An extension that the WebGL page has enabled
    #[arg(long, value_name = "GL_X", value_parser = extension)]
    extension: Vec<Extension>,
    /// A file of limits, one a line: `MaxDrawBuffers 4`
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
}

fn extension(name: &str) -> std::result::Result<Extension, &'static str> {
    Extension::from_name(name)
        .ok_or("chamfer knows no such extension; give its name in GLSL, such as `GL_EXT_frag_depth`")
}

impl Language {
    pub fn apply(&self, options: &mut Options) -> Result {
        options.spec = self.spec;
        options.api = self.api;
        options.extensions = self.extension.iter().copied().collect();
        options.limits = self.limits.as_ref().map(|path| limits::read(path, self.spec)).transpose()?;
        Ok(())
    }
}
