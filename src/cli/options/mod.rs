//! The groups of options that subcommands share.

mod bindings;
mod driver;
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

use chamfer::pipeline::Fix;
use chamfer::{Options, Translator};
use clap::builder::{PossibleValuesParser, TypedValueParser};

pub use inputs::{Input, Inputs, stage_of};
pub use reporting::Reporting;
pub use spelled::{Given, Spelled};

use super::include::Folders;
use super::{Failure, Result};

// Everything that makes a `Translator`. clap would show a doc comment as the help of each subcommand.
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
    pub fn options(&self) -> Result<Options> {
        self.options_and_fixes().map(|(options, _)| options)
    }

    /// The options, and what a driver's profile has turned on in them if one was asked for.
    pub fn options_and_fixes(&self) -> Result<(Options, Option<Vec<Fix>>)> {
        let mut options = Options::default();
        self.language.apply(&mut options)?;
        self.target.apply(&mut options);
        self.bindings.apply(&mut options);
        self.passes.apply(&mut options);
        self.optimizing.apply(&mut options);
        self.rewriting.apply(&mut options)?;
        self.preprocessing.apply(&mut options);
        options.includer = Some(Arc::new(self.folders(&options)));
        self.driver.apply(&mut options).map(|fixes| (options, fixes))
    }

    pub fn folders(&self, options: &Options) -> Folders {
        self.preprocessing.folders(options)
    }

    pub fn translator(&self) -> Result<Translator> {
        self.translator_for(self.options()?)
    }

    /// A translator that also warns of likely mistakes.
    pub fn linter(&self) -> Result<Translator> {
        self.translator_for(Options { lint: true, ..self.options()? })
    }

    /// A translator, and what notes the files that it includes.
    pub fn recording_translator(&self) -> Result<(Translator, Arc<Folders>)> {
        let options = self.options()?;
        let folders = self.folders(&options).recording();
        Ok((self.translator_for(Options { includer: Some(folders.clone()), ..options })?, folders))
    }

    pub fn translator_for(&self, options: Options) -> Result<Translator> {
        let translator = Translator::new(options);
        translator.and_then(|translator| self.rewriting.check(&translator).map(|()| translator)).map_err(|error| {
            let lines = std::iter::once(error.message()).chain(error.notes().iter().map(String::as_str));
            Failure::Call(Vec::from_iter(lines).join("\n  = "))
        })
    }
}

/// Parses one of the names in `choices`, which the help lists.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices = Vec::from_iter(choices);
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name))
        .map(move |given| choices.iter().find(|(name, _)| *name == given).expect("clap has checked the name").1)
}
