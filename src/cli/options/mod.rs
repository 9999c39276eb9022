//! The groups of options that subcommands share.

mod bindings;
mod driver;
mod files;
mod inputs;
mod language;
mod limits;
mod optimizing;
mod passes;
mod preprocessing;
mod reporting;
mod rewriting;
mod spelled;
mod target;

use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub use files::OptionFiles;
pub use inputs::{Input, Inputs, sources, stage_of, stage_of_extension};
pub use reporting::{Reporting, heading};
pub use spelled::{Given, Spelled};

use super::include::Folders;
use super::{Failure, Result};
use crate::pipeline::Fix;
use crate::{Options, Translator};

// Everything that makes a `Translator`. clap would show a doc comment as the help of each
// subcommand.
#[derive(clap::Args)]
pub struct Settings {
    #[command(flatten)]
    language: language::Language,
    #[command(flatten)]
    preprocessing: preprocessing::Preprocessing,
    #[command(flatten)]
    pub target: target::Targeting,
    #[command(flatten)]
    bindings: bindings::BindingOptions,
    #[command(flatten)]
    passes: passes::PassOptions,
    #[command(flatten)]
    optimizing: optimizing::Optimizing,
    #[command(flatten)]
    rewriting: rewriting::Rewriting,
    #[command(flatten)]
    driver: driver::DriverOptions,
}

impl Settings {
    /// The options, and what a driver's profile has turned on in them if one was asked for.
    pub fn options(&self, files: &mut OptionFiles) -> Result<(Options, Option<Vec<Fix>>)> {
        let mut options = Options::default();
        self.language.apply(&mut options, files)?;
        self.target.apply(&mut options);
        self.bindings.apply(&mut options);
        self.passes.apply(&mut options);
        self.optimizing.apply(&mut options);
        self.rewriting.apply(&mut options, files)?;
        self.preprocessing.apply(&mut options);
        options.includer = Some(Arc::new(self.preprocessing.folders(&options)));
        self.driver.apply(&mut options, files).map(|fixes| (options, fixes))
    }

    pub fn translator(&self) -> Result<Translator> {
        self.translator_for(self.options(&mut OptionFiles::default())?.0)
    }

    /// A translator, and what notes the files that it includes.
    pub fn recording_translator(
        &self,
        files: &mut OptionFiles,
    ) -> Result<(Translator, Arc<Folders>)> {
        let (options, _) = self.options(files)?;
        let folders = self.preprocessing.folders(&options).recording();
        Ok((self.translator_for(Options { includer: Some(folders.clone()), ..options })?, folders))
    }

    pub fn translator_for(&self, options: Options) -> Result<Translator> {
        let translator =
            Translator::new(options).and_then(|it| self.rewriting.check(&it).map(|()| it));
        translator.map_err(|error| Failure::Call(error.into()))
    }
}

/// Parses one of the names in `choices`, which the help lists.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices = Vec::from_iter(choices);
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(move |given| {
        choices.iter().find(|(name, _)| *name == given).expect("clap has checked the name").1
    })
}
