//! A compilation as glslc or glslang is asked for it, and the same as chamfer's settings.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::limits;
use crate::back::spirv::Environment;
use crate::files::failure::{Failure, Result};
use crate::files::reading::read_plain_text;
use crate::settings::Settings;

/// The API that a module is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Client {
    Vulkan(Environment),
    OpenGl,
}

impl Client {
    pub const OLDEST_VULKAN: Self = Self::Vulkan(Environment::Vulkan1_0);

    /// The value of `--target-env`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "vulkan" => Some(Self::OLDEST_VULKAN),
            "opengl" | "opengl4.5" => Some(Self::OpenGl),
            _ => Environment::ALL.iter().find(|it| it.name() == name).copied().map(Self::Vulkan),
        }
    }
}

#[derive(Clone, Default)]
pub struct Request {
    /// Without one, shaders are only checked, as OpenGL's.
    pub client: Option<Client>,
    /// The Vulkan that has the version of SPIR-V which was asked for.
    pub version: Option<Environment>,
    pub optimizes: bool,
    /// The flags that have a counterpart among chamfer's options, in chamfer's words.
    words: Vec<OsString>,
}

impl Request {
    /// The Vulkan with the latest version of SPIR-V that is not above `version`, such as `1.4`.
    pub fn vulkan_with(version: &str) -> Option<Environment> {
        match version {
            "1.0" | "1.1" | "1.2" => Some(Environment::Vulkan1_0),
            "1.3" => Some(Environment::Vulkan1_1),
            "1.4" => Some(Environment::Vulkan1_1Spirv1_4),
            "1.5" => Some(Environment::Vulkan1_2),
            "1.6" => Some(Environment::Vulkan1_3),
            _ => None,
        }
    }

    /// Adds one of chamfer's options that has no value.
    pub fn flag(&mut self, option: &str) {
        self.words.push(option.into());
    }

    /// Adds one of chamfer's long options, with its value.
    pub fn option(&mut self, option: &str, value: impl AsRef<OsStr>) {
        let mut word = OsString::from(format!("{option}="));
        word.push(value);
        self.words.push(word);
    }

    pub fn enable(&mut self, pass: &str) {
        self.option("--enable", pass);
    }

    /// Sets the limits that `text` gives in glslang's names.
    pub fn limits(&mut self, text: &str) -> Result {
        for (limit, value) in limits::parse(text)? {
            self.option("--limit", format!("{}={value}", limit.name()));
        }
        Ok(())
    }

    pub fn limits_file(&mut self, path: &Path) -> Result {
        let text = read_plain_text(path)?;
        self.limits(&text).map_err(|failure| failure.within(&path.display().to_string()))
    }

    pub fn settings(&self) -> Result<Settings> {
        let mut all = self.clone();
        all.flag("--like-glslang");
        let is_for_vulkan = matches!(self.client, Some(Client::Vulkan(_)));
        all.option("--api", if is_for_vulkan { "vulkan" } else { "opengl" });
        if let Some(client) = self.client {
            all.option("--target", "spirv");
            all.option("--target-env", self.environment(client)?.name());
        }
        if self.optimizes {
            all.flag("-O");
        }
        Ok(Settings::from_words(all.words)?)
    }

    fn environment(&self, client: Client) -> Result<Environment> {
        match (client, self.version) {
            (Client::Vulkan(environment), version) => Ok(version.unwrap_or(environment)),
            (Client::OpenGl, None | Some(Environment::Vulkan1_0)) => Ok(Environment::OpenGl4_5),
            (Client::OpenGl, Some(_)) => {
                Err(Failure::call("for OpenGL, chamfer writes only SPIR-V 1.0"))
            }
        }
    }
}
