//! The table of options, for a binding that generates its types from it.

use super::{Definition, Kind, OPTIONS};

/// What an option is called and what it accepts.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Description {
    /// What [`Settings::set`](super::Settings::set) calls it.
    pub key: String,
    /// The group that the command's help lists it under.
    pub heading: &'static str,
    /// What it does, in a line.
    pub help: &'static str,
    /// What stands for a value in help, such as `FILE`.
    pub value_name: &'static str,
    /// The kind of its values.
    pub accepts: Accepts,
    /// Whether it may have several.
    pub is_repeatable: bool,
}

/// The kind of an option's values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Accepts {
    /// It is a flag.
    Nothing,
    /// A string or a number.
    Text,
    /// One of these names.
    Choice(Vec<&'static str>),
    /// `NAME=VALUE`.
    Pair,
    /// A file or a folder.
    Path,
}

/// Every option, in the order of the table.
pub fn descriptions() -> impl Iterator<Item = Description> {
    OPTIONS.iter().map(describe)
}

fn describe(option: &Definition) -> Description {
    let accepts = match option.kind {
        Kind::Flag(_) => Accepts::Nothing,
        Kind::Value(_) | Kind::List(_) | Kind::CommaList(_) => Accepts::Text,
        Kind::Choice(names, _) => Accepts::Choice(names()),
        Kind::Pairs(_) => Accepts::Pair,
        Kind::Path(_) | Kind::Paths(_) => Accepts::Path,
    };
    Description {
        key: option.spelling().trim_start_matches('-').into(),
        heading: option.heading,
        help: option.help,
        value_name: option.value_name,
        accepts,
        is_repeatable: option.kind.is_repeatable(),
    }
}
