//! The result of a build as source code for the host: each program's code, its bindings, and a
//! struct for each of its blocks.
//!
//! [`module`] and [`structs`] decide what is declared, in no language. [`rust`] and [`c`] spell it.

mod blocks;
mod c;
mod module;
mod names;
mod rust;
mod structs;

use std::path::Path;

use self::module::Declarations;
use super::store::in_the_way;
use super::{Dependencies, Request, index};
use crate::files::failure::Result;
use crate::files::reading::read_regular;
use crate::files::writing::OutputFile;

/// The first line of each file.
const HEADER: &str = "// Written by chamfer.\n";

/// The language of a host.
#[derive(Clone, Copy)]
pub enum Language {
    Rust { derives_bytemuck: bool },
    C,
}

impl Request<'_> {
    /// The files that declare what has been built, each in its language. Those that are up to date
    /// are left out, so that the host is not compiled again.
    pub fn host_files(
        &self,
        wanted: &[(&Path, Language)],
        dependencies: &Dependencies,
    ) -> Result<Vec<OutputFile<'static>>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let entries: Vec<_> = index::Reader::open(&self.index()).collect();
        let declarations = Declarations::of(self.out, &entries)?;
        let mut files = Vec::new();
        for &(path, language) in wanted {
            self.check_is_no_output(path)?;
            self.guard_for(dependencies).check_is_no_input(path)?;
            let text = match language {
                Language::Rust { derives_bytemuck } => rust::text(&declarations, derives_bytemuck),
                Language::C => {
                    c::text(&declarations, &path.file_stem().unwrap_or_default().to_string_lossy())
                }
            };
            match read_regular(path) {
                Ok(old) if old == text.as_bytes() => {}
                Ok(old) if !old.is_empty() && !old.starts_with(HEADER.trim_end().as_bytes()) => {
                    return Err(in_the_way(path));
                }
                _ => files.push(OutputFile::text(path.into(), text)),
            }
        }
        Ok(files)
    }
}
