//! glslang's flags.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Stage;
use crate::cli::drop_in::{
    Arguments, Client, Request, joined_or_next, next_value, shift, stage, text, unsupported,
};
use crate::files::STANDARD_STREAM;
use crate::files::failure::{Failure, Result};
use crate::pipeline::ResourceKind;

pub const HELP: &str = "\
Usage: glslang [options] file...

chamfer, with glslang's command line. Without -V or -G it only checks. A file's suffix gives its
stage, and a file that ends in .conf holds limits.

  -V, -G                    Write SPIR-V for Vulkan or for OpenGL, to STAGE.spv
  --client API              vulkan100 is -V, and opengl100 is -G
  --target-env ENV          vulkan1.0 to vulkan1.4, opengl, or spirv1.0 to spirv1.6
  -o FILE                   Write here; - is standard output
  -x, --vn NAME             Write the module as numbers, or as a C array of this name
  --depfile FILE            Write a rule for Make
  -E                        Only preprocess
  -l                        Check that the stages fit each other
  -S STAGE                  The stage of every file
  --stdin                   Read standard input, which needs -S
  -IDIR                     Look for includes in this folder too
  -DNAME[=VALUE], -UNAME    Define a macro, as nothing if there is no value; undefine one
  -PTEXT                    Read this line right after #version
  --glsl-version VERSION    Read the source as, say, 450 or 310es
  -e NAME --sep main        Give the entry point this name
  -O, -Os, -Od              Optimise, or do not
  -g, -gV, -gVS, -g0        Lines and source; variables; variables and source; not even names
  --amb, --aml              Give a binding, or a location, to whatever states none
  --shift-KIND-binding [STAGE] N [SET N SET...]
                            Add N to the bindings of each sampler, texture, combined-sampler,
                            image, ubo, ssbo or as (acceleration structure)
  --invert-y                Negate gl_Position.y
  --nan-clamp               Make min, max and clamp ignore a NaN
  --discard-is-terminate    Let discard end the invocation in SPIR-V 1.6 too
  --quiet, -w, -s           Show no file names; no warnings; no diagnostics at all
  --error-column            Show the column of each diagnostic
";

/// For each `--shift-NAME-binding`: its names, its abbreviations, and what it shifts.
const SHIFTS: [(&[&str], &[&str], &[ResourceKind]); 8] = [
    (&["sampler"], &["--ssb"], &[ResourceKind::Sampler]),
    (&["texture"], &["--stb"], &[ResourceKind::Texture]),
    (&["combined-sampler"], &["--scsb"], &[ResourceKind::CombinedSampler]),
    (&["image"], &["--sib"], &[ResourceKind::Image]),
    (&["ubo", "cbuffer"], &["--sub", "--scb"], &[ResourceKind::UniformBuffer]),
    (&["ssbo"], &["--sbb"], &[ResourceKind::StorageBuffer]),
    (&["as"], &["--sab"], &[ResourceKind::AccelerationStructure]),
    // Only HLSL has these.
    (&["uav"], &["--suavb"], &[]),
];

#[derive(Default)]
pub struct Flags {
    pub files: Vec<PathBuf>,
    pub limit_files: Vec<PathBuf>,
    pub request: Request,
    /// What is printed instead of any work.
    pub answer: Option<&'static str>,
    pub stage: Option<Stage>,
    pub preprocesses: bool,
    pub links: bool,
    pub output: Option<PathBuf>,
    pub depfile: Option<PathBuf>,
    pub writes_numbers: bool,
    pub array_name: Option<String>,
    pub hides_names: bool,
    pub hides_warnings: bool,
    pub hides_diagnostics: bool,
    pub shows_columns: bool,
    pub include_folders: Vec<OsString>,
    entry_point: Option<OsString>,
    renames_main: bool,
    never_optimizes: bool,
    debug_info: DebugFlags,
}

#[derive(Default)]
struct DebugFlags {
    has_source: bool,
    has_variables: bool,
    is_stripped: bool,
}

impl Flags {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self> {
        let mut flags = Self::default();
        let mut arguments = arguments.into_iter().peekable();
        while let Some(argument) = arguments.next() {
            match argument.to_str() {
                Some(flag) if flag.starts_with('-') => flags.add(flag, &mut arguments)?,
                _ => flags.add_file(argument.into())?,
            }
        }
        if flags.answer.is_none() {
            flags.check()?;
            flags.finish_request();
        }
        Ok(flags)
    }

    pub fn writes_modules(&self) -> bool {
        self.request.client.is_some()
    }

    fn add_file(&mut self, path: PathBuf) -> Result {
        if path.extension().is_some_and(|suffix| suffix == "conf") {
            self.request.limits_file(&path)?;
            self.limit_files.push(path);
        } else {
            self.files.push(path);
        }
        Ok(())
    }

    fn add(&mut self, flag: &str, rest: &mut Arguments) -> Result {
        // Long flags are the same in either case, but for the three of one letter.
        let is_long = flag.starts_with("--") && flag.len() > "--D".len();
        let name = if is_long { flag.to_ascii_lowercase() } else { flag.into() };
        match name.as_str() {
            "-h" | "--help" => self.answer = Some(HELP),
            "-v" | "--version" => self.answer = Some(super::VERSION),
            "-dumpversion" | "-dumpfullversion" => self.answer = Some(super::BARE_VERSION),
            "-V" | "-V100" => self.choose_vulkan(),
            "-G" | "-G100" => self.request.client = Some(Client::OpenGl),
            "-E" => self.preprocesses = true,
            "-l" => self.links = true,
            "-x" => self.writes_numbers = true,
            "--stdin" => self.files.push(STANDARD_STREAM.into()),
            "--quiet" => self.hides_names = true,
            "-w" | "--suppress-warnings" => self.hides_warnings = true,
            "-s" => self.hides_diagnostics = true,
            "--error-column" => self.shows_columns = true,
            "-O" | "-Os" => self.request.optimizes = true,
            "-Od" => self.never_optimizes = true,
            "-g" => self.debug_info.has_source = true,
            "-gV" => self.debug_info.has_variables = true,
            "-gVS" => (self.debug_info.has_variables, self.debug_info.has_source) = (true, true),
            "-g0" => self.debug_info.is_stripped = true,
            "--amb" | "--auto-map-binding" | "--auto-map-bindings" => {
                self.request.enable("map-bindings");
            }
            "--aml" | "--auto-map-locations" => self.request.enable("map-locations"),
            "--iy" | "--invert-y" => self.request.enable("invert-y"),
            "--nan-clamp" => self.request.enable("nan-clamp"),
            "--discard-is-terminate" => self.request.flag("--discard-is-terminate"),
            // chamfer always reports every error in its own words, and threads change no result.
            "-C" | "--enhanced-msgs" | "-t" => {}
            _ => match shifted_by(&name) {
                Some(kinds) => shift::read(flag, kinds, rest, &mut self.request)?,
                None => self.add_with_value(&name, rest)?,
            },
        }
        Ok(())
    }

    fn add_with_value(&mut self, flag: &str, rest: &mut Arguments) -> Result {
        let mut value = || next_value(flag, rest);
        match flag {
            "-o" => self.output = Some(value()?.into()),
            "--depfile" => self.depfile = Some(value()?.into()),
            "-e" | "--entry-point" => self.entry_point = Some(value()?),
            "--vn" | "--variable-name" => self.array_name = Some(text(flag, &value()?)?.into()),
            "--glsl-version" => self.request.option("--source-version", value()?),
            "-S" | "--client" | "--target-env" | "--sep" | "--source-entrypoint" => {
                self.add_choice(flag, text(flag, &value()?)?)?;
            }
            "--D" | "--define-macro" => self.define(text(flag, &value()?)?),
            "--U" | "--undef-macro" => self.undefine(text(flag, &value()?)?),
            "--P" | "--preamble-text" => self.request.option("--preamble", value()?),
            _ if flag.starts_with("-I") => {
                self.include_folders.push(joined_or_next("-I", flag, rest)?);
            }
            // Alone, `-D` says that the input is HLSL.
            _ => match flag.split_at_checked(2).filter(|(_, joined)| !joined.is_empty()) {
                Some(("-D", definition)) => self.define(definition),
                Some(("-U", name)) => self.undefine(name),
                Some(("-P", line)) => self.request.option("--preamble", line),
                _ => return Err(unsupported("glslang", flag)),
            },
        }
        Ok(())
    }

    /// A flag whose value is one of a few words.
    fn add_choice(&mut self, flag: &str, word: &str) -> Result {
        let unsupported = || unsupported("glslang", &format!("{flag} {word}"));
        match (flag, word) {
            ("-S", _) => self.stage = Some(stage(word).ok_or_else(unsupported)?),
            ("--client", "vulkan100") => self.choose_vulkan(),
            ("--client", "opengl100") => self.request.client = Some(Client::OpenGl),
            ("--target-env", _) => match word.strip_prefix("spirv") {
                Some(version) => {
                    let vulkan = Request::vulkan_with(version);
                    self.request.version = Some(vulkan.ok_or_else(unsupported)?);
                }
                None => {
                    self.request.client = Some(Client::from_name(word).ok_or_else(unsupported)?)
                }
            },
            ("--sep" | "--source-entrypoint", "main") => self.renames_main = true,
            _ => return Err(unsupported()),
        }
        Ok(())
    }

    /// An earlier `--target-env` keeps its version.
    fn choose_vulkan(&mut self) {
        if !matches!(self.request.client, Some(Client::Vulkan(_))) {
            self.request.client = Some(Client::OLDEST_VULKAN);
        }
    }

    /// `-D`, `-U` and `-P` take effect in their order, so all become lines of the preamble.
    fn define(&mut self, definition: &str) {
        let line = definition.replacen('=', " ", 1).replace(['\n', '\r'], " ");
        self.request.option("--preamble", format!("#define {line}"));
    }

    fn undefine(&mut self, name: &str) {
        self.request.option("--preamble", format!("#undef {name}"));
    }

    /// Checks that the flags fit each other.
    fn check(&self) -> Result {
        let describes_module = self.output.is_some()
            || self.depfile.is_some()
            || self.writes_numbers
            || self.array_name.is_some()
            || self.request.version.is_some();
        let message = if self.files.is_empty() {
            "there are no input files"
        } else if describes_module && !self.writes_modules() {
            "`-o`, `-x`, `--vn`, `--depfile` and a version of SPIR-V need `-V` or `-G`"
        } else if self.preprocesses && (self.links || self.writes_modules()) {
            "`-E` goes with none of `-l`, `-V`, `-G` and `--target-env`"
        } else if self.renames_main && self.entry_point.is_none() {
            "`--source-entrypoint` needs `-e`"
        } else {
            return Ok(());
        };
        Err(Failure::call(message))
    }

    /// Adds what depends on several flags.
    fn finish_request(&mut self) {
        self.request.optimizes &= !self.never_optimizes;
        if !self.writes_modules() {
            return;
        }
        // Without `--source-entrypoint`, glslang too leaves the name `main`.
        if let Some(name) = self.entry_point.as_ref().filter(|_| self.renames_main) {
            self.request.option("--entry-point", name);
        }
        let DebugFlags { has_source, has_variables, is_stripped } = self.debug_info;
        if is_stripped {
            self.request.flag("--strip");
        } else if has_variables {
            self.request.flag("--debug-info");
            if !has_source {
                self.request.enable("omit-source-text");
            }
        } else if has_source {
            self.request.flag("-g");
        }
    }
}

/// The resources that `flag` is for, if it is a `--shift-*-binding` or stands for one.
fn shifted_by(flag: &str) -> Option<&'static [ResourceKind]> {
    let name = flag
        .strip_prefix("--shift-")
        .and_then(|rest| rest.strip_suffix("-binding").or(rest.strip_suffix("-bindings")));
    let (_, _, kinds) = SHIFTS.iter().find(|(names, abbreviations, _)| {
        name.is_some_and(|name| names.contains(&name)) || abbreviations.contains(&flag)
    })?;
    Some(kinds)
}
