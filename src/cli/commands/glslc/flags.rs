//! glslc's flags. They follow a C compiler's grammar, in which `-MD` is one flag and `-DM` is
//! `-D M`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Stage;
use crate::files::failure::{Failure, Result};
use crate::settings::Settings;

pub const HELP: &str = "\
Usage: glslc [options] file...

chamfer, with glslc's command line. An input file of - is standard input.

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

/// The flags whose value is joined to them, or is the next argument.
const FLAGS_WITH_VALUE: [&str; 5] = ["-o", "-I", "-D", "-MF", "-MT"];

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

impl Goal {
    pub fn only_preprocesses(self) -> bool {
        matches!(self, Self::Preprocessed | Self::Rule)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Binary,
    Numbers,
    Initializer,
}

pub struct InputFile {
    pub path: PathBuf,
    /// What the last `-fshader-stage` before it says.
    pub stage: Option<Stage>,
}

#[derive(Default)]
pub struct Flags {
    pub files: Vec<InputFile>,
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
    /// From `--target-env`.
    environment: Option<String>,
    /// From `--target-spv`, which overrides that.
    environment_of_version: Option<&'static str>,
    stage: Option<Stage>,
    /// The flags so far that have a counterpart among chamfer's options, in chamfer's words.
    words: Vec<OsString>,
}

/// A stage as glslc names it: `vert`, `vertex` or `tesscontrol`.
pub fn stage(name: &str) -> Option<Stage> {
    let by_name = || Stage::ALL.iter().copied().find(|it| it.name().replace('-', "") == name);
    Stage::from_suffix(name).or_else(by_name)
}

/// The environment with the latest version of SPIR-V that is not above `version`.
fn environment_of(version: &str) -> Option<&'static str> {
    match version {
        "spv1.0" | "spv1.1" | "spv1.2" => Some("vulkan1.0"),
        "spv1.3" => Some("vulkan1.1"),
        "spv1.4" => Some("vulkan1.1spv1.4"),
        "spv1.5" => Some("vulkan1.2"),
        "spv1.6" => Some("vulkan1.3"),
        _ => None,
    }
}

impl Flags {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let mut flags = Self::default();
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            match argument.to_str() {
                Some(flag) if flag.starts_with('-') && flag != "-" => {
                    flags.add(flag, &mut arguments)?;
                }
                _ => flags.files.push(InputFile { path: argument.into(), stage: flags.stage }),
            }
        }
        Ok(flags)
    }

    /// Checks that the flags fit each other and the number of files.
    pub fn check(&self) -> Result {
        if self.files.is_empty() {
            return Err(Failure::call("there are no input files"));
        }
        let has_one_output =
            self.goal == Goal::Linked || self.output.is_some() || self.depfile.is_some();
        if has_one_output && self.files.len() > 1 {
            return Err(Failure::call("several files need `-c`, and allow neither `-o` nor `-MF`"));
        }
        let writes_rule = self.goal == Goal::Rule || self.has_depfile;
        if !writes_rule && (self.depfile.is_some() || self.rule_target.is_some()) {
            return Err(Failure::call("`-MF` and `-MT` need `-M` or `-MD`"));
        }
        Ok(())
    }

    /// The same as chamfer's own options.
    pub fn settings(&self) -> Result<Settings> {
        let environment =
            self.environment_of_version.or(self.environment.as_deref()).unwrap_or("vulkan1.0");
        let mut words = self.words.clone();
        words.push("--target=spirv".into());
        words.push("--api=vulkan".into());
        words.push("--like-glslang".into());
        words.push(format!("--target-env={environment}").into());
        if self.optimizes {
            words.push("-O".into());
        }
        Ok(Settings::from_words(&words)?)
    }

    fn add(&mut self, flag: &str, rest: &mut impl Iterator<Item = OsString>) -> Result {
        match flag {
            "-c" => self.goal = self.goal.max(Goal::Modules),
            "-E" => self.goal = self.goal.max(Goal::Preprocessed),
            "-M" => self.goal = self.goal.max(Goal::Rule),
            "--version" => self.goal = self.goal.max(Goal::Version),
            "-h" | "--help" => self.goal = Goal::Help,
            "-O" | "-Os" => self.optimizes = true,
            "-O0" => self.optimizes = false,
            "-g" => self.words.push(flag.into()),
            "-w" => self.hides_warnings = true,
            "-Werror" => self.fails_on_warning = true,
            "-MD" => self.has_depfile = true,
            "-fauto-bind-uniforms" | "-fauto-map-locations" => {}
            _ => match FLAGS_WITH_VALUE.iter().find(|&name| flag.starts_with(name)) {
                Some(name) => self.add_value(name, value_of(name, flag, rest)?),
                None => self.add_assignment(flag)?,
            },
        }
        Ok(())
    }

    fn add_value(&mut self, name: &str, mut value: OsString) {
        match name {
            "-o" => self.output = Some(value.into()),
            "-MF" => self.depfile = Some(value.into()),
            "-MT" => self.rule_target = Some(value.display().to_string()),
            _ => {
                // glslc defines a macro without a value as nothing, where chamfer defines it as 1.
                if name == "-D" && !value.as_encoded_bytes().contains(&b'=') {
                    value.push("=");
                }
                self.words.push(name.into());
                self.words.push(value);
            }
        }
    }

    /// A flag with an `=`.
    fn add_assignment(&mut self, flag: &str) -> Result {
        let unsupported = || {
            let advice = "`--help` lists what it accepts";
            Failure::call(format!("chamfer does not accept glslc's `{flag}`; {advice}"))
        };
        match flag.split_once('=').ok_or_else(unsupported)? {
            ("-std", version) => self.words.push(format!("--source-version={version}").into()),
            ("-fshader-stage", name) => self.stage = Some(stage(name).ok_or_else(unsupported)?),
            ("--target-env", "vulkan") => self.environment = None,
            ("--target-env", name) if name.starts_with("vulkan") => {
                self.environment = Some(name.into());
            }
            ("--target-spv", version) => {
                self.environment_of_version =
                    Some(environment_of(version).ok_or_else(unsupported)?);
            }
            ("-mfmt", "bin") => self.format = Format::Binary,
            ("-mfmt", "num") => self.format = Format::Numbers,
            ("-mfmt", "c") => self.format = Format::Initializer,
            _ => return Err(unsupported()),
        }
        Ok(())
    }
}

/// What follows `name` in `flag`, or else the next argument.
fn value_of(name: &str, flag: &str, rest: &mut impl Iterator<Item = OsString>) -> Result<OsString> {
    match &flag[name.len()..] {
        "" => rest.next().ok_or_else(|| Failure::call(format!("`{name}` needs a value"))),
        joined => Ok(joined.into()),
    }
}
