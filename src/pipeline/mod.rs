//! The way from sources to output: the options, the passes in their order, and the translator that
//! runs them.

mod api;
mod edits;
mod guarantee;
mod insertion;
mod meaning;
#[cfg(feature = "naga")]
mod naga;
mod observer;
mod options;
mod output;
mod pass;
mod passes;
mod profiles;
mod translator;

pub use crate::target::Target;
pub use crate::transforms::lowering::{Bindings, ChosenBinding};
pub use guarantee::Guarantee;
pub use insertion::Insertion;
#[cfg(feature = "naga")]
pub use naga::NagaTranslation;
pub use observer::{Observer, Step, Work};
pub use options::Options;
pub use output::{Code, Output, Translation};
pub use pass::{Context, Pass, Phase};
#[cfg(feature = "cli")]
pub(crate) use profiles::parse_vendor_id;
pub use profiles::{Device, Driver, Fix, Os, Profiles};
pub use translator::Translator;
