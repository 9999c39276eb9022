//! glslc's flags. They follow a C compiler's grammar, in which `-MD` is one flag and `-DM` is
//! `-D M`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Stage;
use crate::cli::{Failure, Result};

pub const HELP: &str = "\
Usage: glslc [options] file...

chamfer, taking glslc's command line. An input file of - is standard input.

  -c                      Write NAME.spv for each file
  -o FILE                 Write here; - is standard output
  -E                      Only preprocess
  -I DIR                  Look for includes in this folder too
  -D NAME[=VALUE]         Define a macro, as nothing if there is no value
  -O, -Os, -O0            Optimise, or do not
  -g                      Put the source and its lines into the module
  -w, -Werror             Show no warnings; fail on one
  -M, -MD                 Write a rule for Make: instead of the module, or beside it
  -MF FILE, -MT TARGET    The file of that rule; its target
  -std=VERSION[PROFILE]   Read the source as, say, 450core or 310es
  -fshader-stage=STAGE    The stage of the files that follow
  --target-env=ENV        vulkan, or vulkan1.0 to vulkan1.4
  --target-spv=VERSION    spv1.0 to spv1.6
  -mfmt=bin|num|c         Write the module as bytes, as a list of numbers, or as a C initialiser
  -fauto-bind-uniforms    Give a binding to each resource that states none
  -fauto-map-locations    Give a location to each input and output that states none
";

/// Each version of SPIR-V, and the environment with the latest version that is not above it.
const VERSIONS: [(&str, &str); 7] = [
    ("spv1.0", "vulkan1.0"),
    ("spv1.1", "vulkan1.0"),
    ("spv1.2", "vulkan1.0"),
    ("spv1.3", "vulkan1.1"),
    ("spv1.4", "vulkan1.1spv1.4"),
    ("spv1.5", "vulkan1.2"),
    ("spv1.6", "vulkan1.3"),
];

/// What is written. Of several, the last here wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// `a.spv`, from one file.
    #[default]
    Linked,
    Modules,
    Preprocessed,
    Rule,
    Version,
    Help,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Binary,
    Numbers,
    Initializer,
}

#[derive(Default)]
pub struct Flags {
    pub files: Vec<(PathBuf, Option<Stage>)>,
    pub goal: Goal,
    pub output: Option<PathBuf>,
    pub format: Format,
    pub hides_warnings: bool,
    pub fails_on_warning: bool,
    /// Whether a rule is written beside the output.
    pub has_depfile: bool,
    pub depfile: Option<PathBuf>,
    pub rule_target: Option<String>,
    optimizes: bool,
    environment: Option<String>,
    environment_of_version: Option<&'static str>,
    stage: Option<Stage>,
    words: Vec<OsString>,
}

pub fn stage(name: &str) -> Option<Stage> {
    Stage::from_suffix(name)
        .or(Stage::ALL.into_iter().find(|stage| stage.name().replace('-', "") == name))
}

impl Flags {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let mut flags = Self::default();
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            match argument.to_str().filter(|it| it.starts_with('-') && *it != "-") {
                Some(flag) => flags.add(flag, &mut arguments)?,
                None => flags.files.push((argument.into(), flags.stage)),
            }
        }
        Ok(flags)
    }

    /// Whether the flags fit each other and the number of files.
    pub fn check(&self) -> Result {
        let has_one_output =
            self.goal == Goal::Linked || self.output.is_some() || self.depfile.is_some();
        let writes_rule = self.goal == Goal::Rule || self.has_depfile;
        match self.files.len() {
            0 => Err(Failure::call("there are no input files")),
            2.. if has_one_output => {
                Err(Failure::call("several files need `-c`, and take neither `-o` nor `-MF`"))
            }
            _ if !writes_rule && (self.depfile.is_some() || self.rule_target.is_some()) => {
                Err(Failure::call("`-MF` and `-MT` need `-M` or `-MD`"))
            }
            _ => Ok(()),
        }
    }

    /// The same in chamfer's own options.
    pub fn words(&self) -> Vec<OsString> {
        let environment =
            self.environment_of_version.or(self.environment.as_deref()).unwrap_or("vulkan1.0");
        let fixed = ["--target=spirv", "--api=vulkan", "--target-env", environment];
        fixed
            .into_iter()
            .chain(self.optimizes.then_some("-O"))
            .map(OsString::from)
            .chain(self.words.clone())
            .collect()
    }

    fn add(&mut self, flag: &str, rest: &mut impl Iterator<Item = OsString>) -> Result {
        match flag {
            "-c" => self.goal = self.goal.max(Goal::Modules),
            "-E" => self.goal = self.goal.max(Goal::Preprocessed),
            "-M" => self.goal = self.goal.max(Goal::Rule),
            "--version" => self.goal = self.goal.max(Goal::Version),
            "-h" | "--help" => self.goal = Goal::Help,
            "-O" | "-Os" | "-O0" => self.optimizes = flag != "-O0",
            "-g" => self.words.push(flag.into()),
            "-w" => self.hides_warnings = true,
            "-Werror" => self.fails_on_warning = true,
            "-MD" => self.has_depfile = true,
            "-fauto-bind-uniforms" | "-fauto-map-locations" => {}
            _ => {
                let Some(name) =
                    ["-o", "-I", "-D", "-MF", "-MT"].into_iter().find(|it| flag.starts_with(it))
                else {
                    return self.add_setting(flag);
                };
                let value = Some(&flag[name.len()..])
                    .filter(|it| !it.is_empty())
                    .map(OsString::from)
                    .or_else(|| rest.next());
                self.add_value(
                    name,
                    value.ok_or_else(|| Failure::call(format!("`{name}` needs a value")))?,
                );
            }
        }
        Ok(())
    }

    fn add_value(&mut self, name: &str, mut value: OsString) {
        match name {
            "-o" => self.output = Some(value.into()),
            "-MF" => self.depfile = Some(value.into()),
            "-MT" => self.rule_target = Some(value.display().to_string()),
            _ => {
                if name == "-D" && !value.as_encoded_bytes().contains(&b'=') {
                    value.push("=");
                }
                self.words.extend([name.into(), value]);
            }
        }
    }

    /// A flag with an `=`.
    fn add_setting(&mut self, flag: &str) -> Result {
        let refused = || {
            Failure::call(format!(
                "chamfer does not take glslc's `{flag}`; `--help` lists what it takes"
            ))
        };
        match flag.split_once('=').ok_or_else(refused)? {
            ("-std", version) => self.words.extend(["--source-version".into(), version.into()]),
            ("-fshader-stage", name) => self.stage = Some(stage(name).ok_or_else(refused)?),
            ("--target-env", "vulkan") => self.environment = None,
            ("--target-env", name) if name.starts_with("vulkan") => {
                self.environment = Some(name.into())
            }
            ("--target-spv", name) => {
                self.environment_of_version =
                    Some(VERSIONS.iter().find(|it| it.0 == name).ok_or_else(refused)?.1);
            }
            ("-mfmt", "bin") => self.format = Format::Binary,
            ("-mfmt", "num") => self.format = Format::Numbers,
            ("-mfmt", "c") => self.format = Format::Initializer,
            _ => return Err(refused()),
        }
        Ok(())
    }
}
