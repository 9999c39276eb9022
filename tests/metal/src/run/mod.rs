//! Runs entry points on the CPU.
//!
//! Each is compiled into a shared library. The program in `runtime` loads it and runs its
//! invocations, so a shader that crashes or hangs costs only a complaint.

mod caller;
mod compute;
mod draw;
mod mesh;
mod process;
mod raster;
mod resources;

use tempfile::TempPath;

pub use draw::{Draw, Outputs};
pub use mesh::Mesh;
pub use resources::{Address, Compare, Level, MipFilter, Resources, Sampler};

use crate::syntax::{Source, Stage};
use crate::{Complaint, Result, Version, check, clang};
use caller::{Caller, Port};

/// The bits of four `float`s, `int`s or `uint`s. Narrower types travel as those.
pub type Words = [u32; 4];

/// As in the runtime. A quad of fragments has a SIMD-group to itself.
const SIMD_WIDTH: u32 = 32;

/// A compiled entry point.
pub struct Function {
    stage: Stage,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    primitive_outputs: Vec<Port>,
    library: TempPath,
}

impl Function {
    /// Checks `text`, and compiles its first entry point.
    pub fn compile(text: &str, version: Version) -> Result<Self> {
        let source = Source::parse(text)?;
        check::check(&source, version)?;
        let entry = source.functions.iter().find_map(|it| Some((it, it.stage?)));
        let (entry, stage) = entry.ok_or(Complaint("there is no entry point".into()))?;
        let Caller { code, inputs, outputs, primitive_outputs } = Caller::write(&source, entry);
        let library = clang::compile(&Source::parse(&format!("{text}\n{code}"))?, version)?;
        Ok(Function { stage, inputs, outputs, primitive_outputs, library })
    }

    fn require_stage(&self, stage: Stage) -> Result<()> {
        if self.stage != stage {
            return Err(Complaint(format!("this is not a {} function", stage.name())));
        }
        Ok(())
    }

    /// The inputs of one invocation, from a function that knows the value of each.
    fn arguments(&self, value: impl Fn(&Port) -> Option<Words>) -> Result<Vec<Words>> {
        let missing = |port: &Port| Complaint(format!("nothing gives `{}` a value", port.slot));
        self.inputs.iter().map(|port| value(port).ok_or_else(|| missing(port))).collect()
    }
}

fn scalar(value: u32) -> Words {
    [value, 0, 0, 0]
}
