//! glslc's flags. They follow a C compiler's grammar, in which `-MD` is one flag and `-DM` is
//! `-D M`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Stage;
use crate::cli::drop_in::{Arguments, Client, Request, joined_or_next, shift, stage, unsupported};
use crate::files::failure::{Failure, Result};
use crate::pipeline::ResourceKind;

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
  -M, -MM, -MD            Write a rule for Make: instead of the module, or beside it
  -MF FILE, -MT TARGET    The file of that rule; its target
  -std=VERSION[PROFILE]   Read the source as, say, 450core or 310es
  -fshader-stage=STAGE    The stage of the files that follow
  -x glsl                 The files that follow are GLSL, whatever their names
  --target-env=ENV        vulkan, vulkan1.0 to vulkan1.4, or opengl
  --target-spv=VERSION    spv1.0 to spv1.6
  -mfmt=bin|num|c         Write the module as bytes, as a list of numbers, or as a C initialiser
  -fauto-bind-uniforms    Give a binding to each resource that states none
  -fauto-map-locations    Give a location to each input and output that states none
  -fKIND-binding-base [STAGE] N
                          Add N to the bindings of each sampler, texture, image, ubo or ssbo
  -finvert-y              Negate gl_Position.y
  -fnan-clamp             Make min, max and clamp ignore a NaN
  -flimit='NAME VALUE...' Set limits
  -flimit-file FILE       Set the limits in this file
  -fpreserve-bindings     Keep unused resources, as chamfer always does
  -fentry-point=NAME      Nothing: the entry point of GLSL is main
";

/// The flags whose value is joined to them, or is the next argument.
const FLAGS_WITH_VALUE: [&str; 7] = ["-o", "-I", "-D", "-MF", "-MT", "-x", "-flimit-file"];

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
    /// Whether `-x glsl` comes before it.
    pub is_glsl: bool,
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
    pub limit_files: Vec<PathBuf>,
    pub request: Request,
    stage: Option<Stage>,
    is_glsl: bool,
}

impl Flags {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let mut flags = Self::default();
        flags.request.client = Some(Client::OLDEST_VULKAN);
        let mut arguments = arguments.into_iter().peekable();
        while let Some(argument) = arguments.next() {
            match argument.to_str() {
                Some(flag) if flag.starts_with('-') && flag != "-" => {
                    flags.add(flag, &mut arguments)?;
                }
                _ => {
                    let Self { stage, is_glsl, .. } = flags;
                    flags.files.push(InputFile { path: argument.into(), stage, is_glsl });
                }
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

    fn add(&mut self, flag: &str, rest: &mut Arguments) -> Result {
        match flag {
            "-c" => self.goal = self.goal.max(Goal::Modules),
            "-E" => self.goal = self.goal.max(Goal::Preprocessed),
            "-M" | "-MM" => self.goal = self.goal.max(Goal::Rule),
            "--version" => self.goal = self.goal.max(Goal::Version),
            "-h" | "--help" => self.goal = Goal::Help,
            "-O" | "-Os" => self.request.optimizes = true,
            "-O0" => self.request.optimizes = false,
            "-g" => self.request.flag("-g"),
            "-w" => self.hides_warnings = true,
            "-Werror" => self.fails_on_warning = true,
            "-MD" => self.has_depfile = true,
            "-fauto-bind-uniforms" => self.request.enable("map-bindings"),
            "-fauto-map-locations" => self.request.enable("map-locations"),
            "-finvert-y" => self.request.enable("invert-y"),
            "-fnan-clamp" => self.request.enable("nan-clamp"),
            // chamfer never removes a resource.
            "-fpreserve-bindings" => {}
            _ => return self.add_with_value(flag, rest),
        }
        Ok(())
    }

    fn add_with_value(&mut self, flag: &str, rest: &mut Arguments) -> Result {
        if let Some(kinds) = shifted_by(flag) {
            return shift::read(flag, kinds, rest, &mut self.request);
        }
        let Some(&name) = FLAGS_WITH_VALUE.iter().find(|&name| flag.starts_with(name)) else {
            return self.add_assignment(flag);
        };
        let mut value = joined_or_next(name, flag, rest)?;
        match name {
            "-o" => self.output = Some(value.into()),
            "-MF" => self.depfile = Some(value.into()),
            "-MT" => self.rule_target = Some(value.display().to_string()),
            "-I" => self.request.option("--include", value),
            "-D" => {
                // glslc defines a macro without a value as nothing, where chamfer defines it as 1.
                if !value.as_encoded_bytes().contains(&b'=') {
                    value.push("=");
                }
                self.request.option("--define", value);
            }
            "-flimit-file" => {
                self.request.limits_file(value.as_ref())?;
                self.limit_files.push(value.into());
            }
            "-x" if value == "glsl" => self.is_glsl = true,
            _ => return Err(unsupported("glslc", &format!("{name} {}", value.display()))),
        }
        Ok(())
    }

    /// A flag with an `=`.
    fn add_assignment(&mut self, flag: &str) -> Result {
        let unsupported = || unsupported("glslc", flag);
        match flag.split_once('=').ok_or_else(unsupported)? {
            ("-std", version) => self.request.option("--source-version", version),
            ("-fshader-stage", name) => self.stage = Some(stage(name).ok_or_else(unsupported)?),
            ("--target-env", name) => {
                self.request.client = Some(Client::from_name(name).ok_or_else(unsupported)?);
            }
            ("--target-spv", version) => {
                let vulkan = version.strip_prefix("spv").and_then(Request::vulkan_with);
                self.request.version = Some(vulkan.ok_or_else(unsupported)?);
            }
            ("-flimit", limits) => self.request.limits(limits)?,
            // In glslc too, the entry point of GLSL stays `main`.
            ("-fentry-point", _) => {}
            ("-mfmt", "bin") => self.format = Format::Binary,
            ("-mfmt", "num") => self.format = Format::Numbers,
            ("-mfmt", "c") => self.format = Format::Initializer,
            _ => return Err(unsupported()),
        }
        Ok(())
    }
}

/// The resources that `flag` is for, if it is a `-f*-binding-base`.
fn shifted_by(flag: &str) -> Option<&'static [ResourceKind]> {
    use ResourceKind::*;
    Some(match flag.strip_prefix("-f")?.strip_suffix("-binding-base")? {
        "sampler" => &[Sampler],
        "texture" => &[Texture, CombinedSampler],
        "image" => &[Image],
        "ubo" | "cbuffer" => &[UniformBuffer],
        "ssbo" => &[StorageBuffer],
        // Only HLSL has these.
        "uav" => &[],
        _ => return None,
    })
}
