//! The table of options as clap's arguments, for parsing, help and completions.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::files::FileSystem;
use crate::files::failure::Result;
use crate::settings::{Definition, Kind, OPTIONS, Resolved, Settings};

/// The options that the subcommands share.
pub struct SharedOptions {
    pub settings: Settings,
}

impl SharedOptions {
    pub fn resolve(&self) -> Result<Resolved> {
        Ok(self.settings.resolve(&mut FileSystem)?)
    }
}

impl Args for SharedOptions {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SharedOptions {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let mut options = Self { settings: Settings::default() };
        options.update_from_arg_matches(matches)?;
        Ok(options)
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        for (row, option) in OPTIONS.iter().enumerate() {
            if option.kind.is_flag() {
                if matches.get_flag(id(option)) {
                    self.settings.push(row, OsStr::new(""));
                }
            } else if let Some(values) = matches.get_raw(id(option)) {
                for value in values {
                    self.settings.push(row, value);
                }
            }
        }
        Ok(())
    }
}

/// clap needs a unique text for each argument. An option without a long name goes by its help.
fn id(option: &Definition) -> &'static str {
    option.long.unwrap_or(option.help)
}

fn argument(option: &'static Definition) -> Arg {
    let mut argument = Arg::new(id(option))
        .long(option.long)
        .short(option.short)
        .help(option.help)
        .help_heading(option.heading);
    if option.needs_target {
        argument = argument.requires("target");
    }
    let parser: ValueParser = match option.kind {
        Kind::Flag(_) => return argument.action(ArgAction::SetTrue),
        Kind::Choice(names, _) => PossibleValuesParser::new(names()).into(),
        Kind::Path(_) | Kind::Paths(_) => clap::value_parser!(PathBuf),
        Kind::Value(apply) | Kind::List(apply) | Kind::CommaList(apply) | Kind::Pairs(apply) => {
            ValueParser::new(move |text: &str| apply(&mut Default::default(), text))
        }
    };
    let action = if option.kind.is_repeatable() { ArgAction::Append } else { ArgAction::Set };
    argument.value_name(option.value_name).value_parser(parser).action(action)
}
