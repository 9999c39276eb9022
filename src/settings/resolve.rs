//! From settings to [`Options`] and a [`Translator`].

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::trace::{self, Listener, Trace};
use super::{Error, OPTIONS, Result, Settings};
use crate::dialect::Limits;
use crate::pipeline::{Device, Driver, Fix, Os, Profiles, lean};
use crate::{Includer, Options, Translator};

/// Supplies the files that options name. [`FileSystem`](crate::files::FileSystem) reads real ones.
pub trait Files {
    /// The text of a file of rules, profiles or limits.
    ///
    /// # Errors
    /// If it cannot be read.
    fn read(&mut self, path: &Path) -> io::Result<String>;

    /// What finds the files of `#include`, given the `-I` folders. An untrusted shader must read
    /// nothing outside them. By default there is no includer.
    fn includer(&mut self, folders: &[PathBuf], is_untrusted: bool) -> Option<Arc<dyn Includer>> {
        let _ = (folders, is_untrusted);
        None
    }

    /// What is given the changes that `--print-after` asks for. By default they go to standard
    /// error.
    fn listener(&mut self) -> Listener {
        Box::new(trace::print_change)
    }
}

/// What [`Settings`] mean, once their files have been read.
pub struct Resolved {
    /// They may be changed before the translator is made.
    pub options: Options,
    /// What the driver's profiles have turned on, if an option has described a driver.
    pub fixes: Option<Vec<Fix>>,
    print_after: Vec<String>,
}

/// What the rows of the table write to: the options, and what can only go into them at the end.
#[derive(Default)]
pub(crate) struct Draft {
    pub(super) options: Options,
    pub(super) include_folders: Vec<PathBuf>,
    pub(super) print_after: Vec<String>,
    pub(super) shows_timings: bool,
    driver: Option<DriverDraft>,
}

#[derive(Default)]
pub(super) struct DriverDraft {
    pub strings: String,
    pub vendor_id: Option<u32>,
    pub os: Option<Os>,
    /// The built-in profiles with those of files, if a file has been named.
    pub profiles: Option<Profiles>,
}

impl Settings {
    /// Applies each option, and reads the files that they name.
    ///
    /// # Errors
    /// If a value is wrong, or a file cannot be read or has a fault.
    pub fn resolve(&self, files: &mut dyn Files) -> Result<Resolved> {
        let mut draft = Draft::default();
        for given in &self.uses {
            let option = &OPTIONS[given.row];
            if option.needs_target && self.target().is_none() {
                return Err(Error::new(format!("`{}` needs `--target`", option.spelling())));
            }
            option.apply(&given.value, &mut draft, files)?;
        }
        if lean::IS_LEAN && draft.driver.is_some() {
            return Err(lean::lacks("the profiles of drivers").into());
        }
        Ok(draft.finish(files))
    }
}

impl Draft {
    /// The limits so far, which start as those of the specification.
    pub(super) fn limits(&mut self) -> &mut Limits {
        let spec = self.options.spec;
        self.options.limits.get_or_insert_with(|| Limits::for_spec(spec))
    }

    pub(super) fn driver(&mut self) -> &mut DriverDraft {
        self.driver.get_or_insert_default()
    }

    fn finish(self, files: &mut dyn Files) -> Resolved {
        let Self { mut options, include_folders, print_after, shows_timings, driver } = self;
        options.includer = files.includer(&include_folders, options.is_hardened());
        if shows_timings || !print_after.is_empty() {
            let trace = Trace::new(print_after.clone(), shows_timings, files.listener());
            options.observer = Some(Arc::new(trace));
        }
        // The profiles come last, since they depend on the target and defer to `--disable`.
        let fixes = driver.map(|driver| driver.apply(&mut options));
        Resolved { options, fixes, print_after }
    }
}

impl DriverDraft {
    fn apply(self, options: &mut Options) -> Vec<Fix> {
        let driver = Driver { strings: &self.strings, os: self.os };
        let profiles = self.profiles.unwrap_or_else(Profiles::built_in);
        profiles.apply(Device { driver, vendor_id: self.vendor_id }, options)
    }
}

impl Resolved {
    /// A translator for the options.
    ///
    /// # Errors
    /// If [`Translator::new`] rejects them, or `--print-after` names a pass that does not run.
    pub fn translator(self) -> Result<Translator> {
        let translator = Translator::new(self.options)?;
        trace::check_passes(&self.print_after, &translator)?;
        Ok(translator)
    }
}

/// The name that diagnostics give the file at `path`, and its text.
pub(super) fn read(path: &Path, files: &mut dyn Files) -> Result<(String, String)> {
    let name = path.display().to_string();
    match files.read(path) {
        Ok(text) => Ok((name, text)),
        Err(error) => Err(Error::new(format!("cannot read {name}: {error}"))),
    }
}
