//! Options as words. A manifest, `glslc`'s flags, a build script and the C library all come down to
//! the command's own words, so that each option is described once.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::Settings;
use crate::cli::{Failure, Result};

static GRAMMAR: LazyLock<Command> = LazyLock::new(|| {
    let command = Command::new("chamfer")
        .no_binary_name(true)
        .args_override_self(true)
        .disable_help_flag(true);
    Settings::augment_args(command)
});

/// [`Settings`] that remember the words that they came from.
pub struct Spelled {
    pub settings: Settings,
    matches: ArgMatches,
}

/// One use of an option.
pub struct Given {
    option: &'static Arg,
    value: Option<OsString>,
}

impl Given {
    /// The option `--name`, or for one letter `-n`, still without a value.
    pub fn named(name: &str) -> Option<Self> {
        let is_called = |it: &&Arg| {
            it.get_long() == Some(name) || it.get_short().is_some_and(|it| name.chars().eq([it]))
        };
        Some(Self { option: GRAMMAR.get_arguments().find(is_called)?, value: None })
    }

    pub fn with(&self, value: impl Into<OsString>) -> Self {
        Self { option: self.option, value: Some(value.into()) }
    }

    pub fn id(&self) -> &str {
        self.option.get_id().as_str()
    }

    /// Its value, if that names a file or a folder.
    pub fn path(&self) -> Option<&Path> {
        let takes_path =
            self.option.get_value_parser().type_id() == clap::value_parser!(PathBuf).type_id();
        self.value.as_deref().filter(|_| takes_path).map(Path::new)
    }

    pub fn word(&self) -> OsString {
        let short = || self.option.get_short().map(|letter| format!("-{letter}"));
        let mut word = OsString::from(
            self.option.get_long().map(|it| format!("--{it}")).or_else(short).unwrap_or_default(),
        );
        word.extend(self.value.iter().flat_map(|value| [OsStr::new("="), value]));
        word
    }
}

impl Spelled {
    /// Of two values for an option that takes one, the later counts.
    pub fn parse(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Self> {
        let parsed = GRAMMAR
            .clone()
            .try_get_matches_from(words)
            .and_then(|matches| Self::from_arg_matches(&matches));
        parsed.map_err(|error| Failure::of_words(&error))
    }

    pub fn given(&self) -> Vec<Given> {
        let mut all = Vec::new();
        for option in GRAMMAR.get_arguments() {
            let id = option.get_id().as_str();
            let bare = Given { option, value: None };
            match self.matches.value_source(id) {
                Some(ValueSource::CommandLine) if option.get_action().takes_values() => {
                    all.extend(
                        self.matches
                            .get_raw(id)
                            .into_iter()
                            .flatten()
                            .map(|value| bare.with(value)),
                    );
                }
                Some(ValueSource::CommandLine) => all.push(bare),
                _ => {}
            }
        }
        all
    }
}

impl FromArgMatches for Spelled {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        Ok(Self { settings: Settings::from_arg_matches(matches)?, matches: matches.clone() })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

impl Args for Spelled {
    fn augment_args(command: Command) -> Command {
        Settings::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Settings::augment_args_for_update(command)
    }
}
