//! A job: one program, for one target, under one permutation of defines.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::index::Defines;
use super::stems::{Siblings, Stem};
use crate::files::recording::RecordingIncluder;
use crate::{Options, Stage};

#[derive(Clone, PartialEq, Eq)]
pub struct ShaderFile {
    pub stage: Stage,
    /// Relative to the folder of sources.
    pub path: PathBuf,
}

/// A program, with all that is made of it.
pub struct Program {
    pub name: String,
    pub stages: Vec<ShaderFile>,
    pub siblings: Siblings,
    pub axes: Vec<Axis>,
    pub targets: Arc<[TargetSetup]>,
}

/// A macro that varies between permutations.
pub struct Axis {
    pub name: String,
    /// Sorted, and never empty. `None` leaves the macro undefined.
    pub values: Vec<Option<String>>,
}

/// A target, with the options that a program has for it.
pub struct TargetSetup {
    pub name: String,
    pub options: Options,
    pub includer: Arc<RecordingIncluder>,
    /// A hash of chamfer's version, the options, and the files that they name.
    pub fingerprint: u128,
}

pub struct Job<'a> {
    pub program: &'a Program,
    pub target: &'a TargetSetup,
    pub defines: Defines,
}

impl Program {
    pub fn stem(&self) -> Option<&Stem> {
        match &self.siblings {
            Siblings::Stem(stem) => Some(stem),
            Siblings::None | Siblings::Ambiguous => None,
        }
    }

    /// The files that its jobs read.
    pub fn sources(&self) -> &[ShaderFile] {
        match self.stem() {
            Some(stem) => stem,
            None => &self.stages,
        }
    }

    /// How many jobs it has, unless that overflows.
    pub fn job_count(&self) -> Option<u64> {
        let mut permutations: u64 = 1;
        for axis in &self.axes {
            permutations = permutations.checked_mul(axis.values.len() as u64)?;
        }
        permutations.checked_mul(self.targets.len() as u64)
    }

    /// Reads `number` as digits, one for each axis and the highest for the target. The last macro
    /// changes fastest, so that jobs come sorted.
    fn job(&self, mut number: u64) -> Option<Job<'_>> {
        let mut defines = Defines::new();
        for axis in self.axes.iter().rev() {
            let base = axis.values.len() as u64;
            defines.insert(axis.name.clone(), axis.values[(number % base) as usize].clone());
            number /= base;
        }
        Some(Job { program: self, target: self.targets.get(number as usize)?, defines })
    }
}

/// The jobs of some programs, in the order of the index.
pub struct Jobs<'a> {
    programs: &'a [Program],
    /// The number of the next job within the first program.
    number: u64,
}

impl<'a> Jobs<'a> {
    pub fn of(programs: &'a [Program]) -> Self {
        Self { programs, number: 0 }
    }
}

impl<'a> Iterator for Jobs<'a> {
    type Item = Job<'a>;

    fn next(&mut self) -> Option<Job<'a>> {
        loop {
            let (program, later_programs) = self.programs.split_first()?;
            if let Some(job) = program.job(self.number) {
                self.number += 1;
                return Some(job);
            }
            *self = Self::of(later_programs);
        }
    }
}

impl Job<'_> {
    pub fn shares_stem(&self, other: &Job<'_>) -> bool {
        self.program.stem().is_some() && self.program.stem() == other.program.stem()
    }

    /// The macros of the options, overridden by those of the permutation.
    pub fn all_defines(&self) -> Vec<(String, String)> {
        let mut defines = self.target.options.defines.clone();
        defines.retain(|(name, _)| !self.defines.contains_key(name));
        for (name, value) in &self.defines {
            if let Some(value) = value {
                defines.push((name.clone(), value.clone()));
            }
        }
        defines
    }
}

/// Such as "`mesh` for `web` with LIGHTS=2".
impl fmt::Display for Job<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` for `{}`", self.program.name, self.target.name)?;
        if self.defines.values().any(Option::is_some) {
            write!(formatter, " with")?;
        }
        for (name, value) in &self.defines {
            if let Some(value) = value {
                write!(formatter, " {name}={value}")?;
            }
        }
        Ok(())
    }
}
