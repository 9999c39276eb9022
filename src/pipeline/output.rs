//! What a translation gives.

use std::borrow::Cow;

use crate::diagnostic::Report;
use crate::dialect::Stage;
use crate::interface::Reflection;

/// A translated stage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Code {
    /// Source text.
    Text(String),
    /// A SPIR-V module.
    Words(Vec<u32>),
}

impl Code {
    /// The text, if the target is a text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Words(_) => None,
        }
    }

    /// The words, if the target is SPIR-V.
    pub fn as_words(&self) -> Option<&[u32]> {
        match self {
            Self::Text(_) => None,
            Self::Words(words) => Some(words),
        }
    }

    /// The contents of a file.
    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Text(text) => text.as_bytes().into(),
            Self::Words(words) => {
                let bytes: Vec<[u8; 4]> = words.iter().map(|word| word.to_le_bytes()).collect();
                bytes.into_flattened().into()
            }
        }
    }
}

/// One stage of a [`Translation`].
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// Which stage it is.
    pub stage: Stage,
    /// Its code.
    pub code: Code,
}

/// A translated program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// The stages, in the order of the pipeline.
    pub outputs: Vec<Output>,
    /// What the host needs in order to feed them.
    pub reflection: Reflection,
    /// What was accepted with a warning.
    pub warnings: Report,
}

impl Translation {
    /// The text of `stage`, if there is such a stage and the target is a text.
    pub fn text(&self, stage: Stage) -> Option<&str> {
        self.outputs.iter().find(|output| output.stage == stage)?.code.as_str()
    }
}
