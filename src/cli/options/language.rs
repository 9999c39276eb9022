//! Which GLSL the source is in.

use std::path::PathBuf;

use super::{OptionFiles, limits, one_of};
use crate::Options;
use crate::cli::Result;
use crate::dialect::{Api, Extension, Limit, Limits, Profile, Spec, Version};

#[derive(clap::Args)]
#[command(next_help_heading = "Language")]
pub struct Language {
    /// Hold the source to exactly these rules. Without it, what desktop drivers forgive is a
    /// warning
    #[arg(long, value_parser = one_of(Spec::ALL.map(|spec| (spec.name(), spec))))]
    spec: Option<Spec>,
    /// Whose GLSL the source is, when there is no `--spec`
    #[arg(long, value_parser = one_of([("opengl", Api::OpenGl), ("vulkan", Api::Vulkan)]))]
    api: Option<Api>,
    /// Read the source as this version, whatever it says: `450`, `310es`, `150compatibility`
    #[arg(long, value_name = "VERSION", value_parser = version)]
    source_version: Option<Version>,
    /// An extension that the WebGL page has enabled
    #[arg(long, value_name = "GL_X", value_parser = extension)]
    extension: Vec<Extension>,
    /// A file of limits, one a line: `MaxDrawBuffers 4`
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
    /// Set one limit, such as `MaxDrawBuffers=4`
    #[arg(long, value_name = "NAME=VALUE", value_parser = limits::parse)]
    limit: Vec<(Limit, i32)>,
}

fn version(text: &str) -> std::result::Result<Version, &'static str> {
    let (number, word) =
        text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let version = number.parse().ok().and_then(|number| match word {
        "es" => Some(Version::es(number)),
        "" if Version::ES_NUMBERS.contains(&number) => Some(Version::es(number)),
        "" | "core" => Some(Version::gl(number)),
        "compatibility" => Some(Version { number, profile: Profile::Compatibility }),
        _ => None,
    });
    version
        .filter(|it| it.exists())
        .ok_or("write a version of GLSL and perhaps a profile, as in `450core` or `310es`")
}

fn extension(name: &str) -> std::result::Result<Extension, &'static str> {
    Extension::from_name(name).ok_or(
        "chamfer knows no such extension; give its name in GLSL, such as `GL_EXT_frag_depth`",
    )
}

impl Language {
    pub fn apply(&self, options: &mut Options, files: &mut OptionFiles) -> Result {
        options.spec = self.spec;
        options.api = self.api;
        options.source_version = self.source_version;
        options.extensions = self.extension.iter().copied().collect();
        let defaults = || Limits::for_spec(self.spec);
        if let Some(path) = &self.limits {
            options.limits = Some(
                files.parse(path, |name, text, _| limits::parse_file(name, text, defaults()))?,
            );
        }
        for &(limit, value) in &self.limit {
            options.limits.get_or_insert_with(defaults)[limit] = value;
        }
        Ok(())
    }
}
