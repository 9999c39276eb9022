//! Options by name, as the command, a manifest, the C library and the npm package spell them.
//!
//! One table describes every option. [`Settings`] are a list of uses of its rows, read from words
//! or from keys and values, and they resolve to [`Options`](crate::Options). Nothing here opens a
//! file: the caller supplies [`Files`].
//!
//! ```
//! use chamfer::Target;
//! use chamfer::files::FileSystem;
//! use chamfer::settings::{Settings, Value};
//!
//! let mut settings = Settings::from_words(["--target=spirv", "-DLIGHTS=4"])?;
//! settings.set("optimize", Value::Boolean(true))?;
//! let translator = settings.resolve(&mut FileSystem)?.translator()?;
//! assert_eq!(translator.options().target, Target::Spirv);
//! assert!(translator.options().optimize);
//! # Ok::<(), chamfer::settings::Error>(())
//! ```

mod definition;
mod description;
mod keys;
mod resolve;
mod syntax;
mod table;
mod trace;
mod words;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub(crate) use definition::{Definition, Kind};
pub use description::{Accepts, Description, descriptions};
pub use keys::Value;
pub use resolve::{Files, Resolved};
pub(crate) use table::OPTIONS;
pub use trace::{Change, Listener};

use crate::Target;
use crate::diagnostic::{Diagnostic, Report, Span, codes};

/// The value of `--prelude` that names no file.
const SHADERTOY: &str = "shadertoy";

/// A wrong option, or a fault in a file that an option names.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] pub Report);

type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    fn new(message: String) -> Self {
        Diagnostic::error(Span::NONE, message).into()
    }

    fn with_note(message: String, note: Option<String>) -> Self {
        match note {
            Some(note) => Diagnostic::error(Span::NONE, message).with_note(note).into(),
            None => Self::new(message),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(diagnostic.or_code(codes::OPTION).into())
    }
}

/// The options that have been given, with their values still as text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings {
    /// In the order of the table, and for one option in the order in which they were given.
    uses: Vec<Use>,
}

/// One use of an option.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Use {
    /// An index into [`OPTIONS`].
    row: usize,
    /// Empty for a flag.
    value: OsString,
}

impl Settings {
    /// Adds `later`. It extends the options that may be repeated, and replaces the others.
    pub fn append(&mut self, later: &Self) {
        for given in &later.uses {
            self.push(given.row, &given.value);
        }
    }

    /// The language that `--target` names, if it has been given.
    pub fn target(&self) -> Option<Target> {
        let given = self.uses.iter().find(|given| OPTIONS[given.row].long == Some("target"))?;
        Target::from_name(given.value.to_str()?)
    }

    /// Replaces each value that is a path, for example to make it start at another folder.
    pub fn map_paths(&mut self, map: &dyn Fn(&Path) -> PathBuf) {
        for given in &mut self.uses {
            let option = &OPTIONS[given.row];
            let is_built_in = option.long == Some("prelude") && given.value == SHADERTOY;
            if matches!(option.kind, Kind::Path(_) | Kind::Paths(_)) && !is_built_in {
                given.value = map(Path::new(&given.value)).into();
            }
        }
    }

    /// Adds a use of the option in `row` of the table. Its value is checked later.
    pub(crate) fn push(&mut self, row: usize, value: &OsStr) {
        let option = &OPTIONS[row];
        if !option.kind.is_repeatable() {
            self.remove(row);
        }
        match (option.kind, value.to_str()) {
            (Kind::CommaList(_), Some(list)) => {
                for item in list.split(',') {
                    self.insert(row, item.as_ref());
                }
            }
            _ => self.insert(row, value),
        }
    }

    fn insert(&mut self, row: usize, value: &OsStr) {
        let end = self.uses.partition_point(|given| given.row <= row);
        self.uses.insert(end, Use { row, value: value.into() });
    }

    fn remove(&mut self, row: usize) {
        self.uses.retain(|given| given.row != row);
    }
}
