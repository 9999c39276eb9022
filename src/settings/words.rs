//! Settings as the words of a command line.

use std::ffi::OsString;

use lexopt::{Arg, Parser};

use super::{Definition, Error, OPTIONS, Result, Settings};
use crate::diagnostic::did_you_mean;

impl Settings {
    /// Reads options in the words of the command, such as `--target=spirv` and `-DLIGHTS=4`. Of two
    /// values for an option that accepts one, the later counts.
    ///
    /// # Errors
    /// If a word is not an option, or a value is missing or invalid.
    pub fn from_words(words: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self> {
        parse(Parser::from_args(words))
    }

    /// The same settings as words, in one spelling and one order however they were given.
    pub fn to_words(&self) -> Vec<OsString> {
        let mut words = Vec::new();
        for given in &self.uses {
            let option = &OPTIONS[given.row];
            let mut word = OsString::from(option.spelling());
            if !option.kind.is_flag() {
                word.push("=");
                word.push(&given.value);
            }
            words.push(word);
        }
        words
    }
}

fn parse(mut parser: Parser) -> Result<Settings> {
    let mut settings = Settings::default();
    while let Some(argument) = parser.next().map_err(|error| Error::new(error.to_string()))? {
        let row = find_row(&argument).ok_or_else(|| unknown(&argument))?;
        let option = &OPTIONS[row];
        let value = if option.kind.is_flag() {
            OsString::new()
        } else {
            next_value(&mut parser).ok_or_else(|| option.missing_value())?
        };
        option.check(&value)?;
        settings.push(row, &value);
    }
    Ok(settings)
}

fn find_row(argument: &Arg<'_>) -> Option<usize> {
    OPTIONS.iter().position(|option| match *argument {
        Arg::Long(name) => option.long == Some(name),
        Arg::Short(letter) => option.short == Some(letter),
        Arg::Value(_) => false,
    })
}

/// The value that is joined to the option, or else the next word unless that is an option.
fn next_value(parser: &mut Parser) -> Option<OsString> {
    parser.optional_value().or_else(|| parser.values().ok()?.next())
}

fn unknown(argument: &Arg<'_>) -> Error {
    let word = match argument {
        Arg::Long(name) => format!("--{name}"),
        Arg::Short(letter) => format!("-{letter}"),
        Arg::Value(word) => word.display().to_string(),
    };
    let spellings: Vec<String> = OPTIONS.iter().map(Definition::spelling).collect();
    let long_ones = spellings.iter().map(String::as_str).filter(|it| it.starts_with("--"));
    Error::with_note(format!("there is no option `{word}`"), did_you_mean(&word, long_ones))
}
