//! The way from sources to output: the options, the passes in their order, and the translator that
//! runs them.

mod api;
mod body;
mod chosen;
mod context;
mod edits;
mod guarantee;
pub(crate) mod lean;
mod meaning;
#[cfg(feature = "naga")]
mod naga;
mod observer;
mod options;
mod output;
mod pass;
mod passes;
mod profiles;
mod program;
mod reader;
mod schedule;
mod survey;
mod translator;
mod writers;

pub use crate::target::Target;
pub use crate::transforms::lowering::{
    BindingModel, BindingShift, Bindings, ChosenBinding, ResourceKind,
};
use body::Switch;
pub(crate) use chosen::ChosenPasses;
pub use context::Context;
pub use guarantee::Guarantee;
#[cfg(feature = "naga")]
pub use naga::NagaTranslation;
pub use observer::{Observer, Step, Work};
pub use options::Options;
pub use output::{Code, Output, Translation};
pub use pass::{Insertion, Pass, Phase};
pub(crate) use profiles::parse_vendor_id;
pub use profiles::{Device, Driver, Fix, Os, Profiles};
pub use translator::Translator;
