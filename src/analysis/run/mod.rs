//! Running a shader on the CPU, with inputs of your choice. To draw a picture or to call one
//! function, [`chamfer::run`](../../run/index.html) is simpler.
//!
//! ```
//! use chamfer::analysis::run::{Content, Environment, Seeded, run};
//! use chamfer::tree::Value;
//! use chamfer::{Options, Source, Stage, Translator};
//!
//! let text = "void main() {
//!     gl_Position = vec4(1.0);
//!     for (int i = 0; i < 3; i++) gl_Position *= 2.0;
//! }";
//! let shader = Translator::new(Options::default())?.parse(Source::new(Stage::Vertex, text))?;
//! let invocations = run(&shader, &Environment::new(&Seeded(0), &Seeded(0)))?;
//! assert_eq!(invocations[0].outputs["gl_Position"], [Content::Known(Value::Float(8.0)); 4]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arithmetic;
mod exchange;
mod fact;
mod heap;
mod lane;
mod leaves;
mod neighbours;
pub(crate) mod sampling;
mod scheduler;
mod seeded;
mod shading;
mod texture;
mod world;

use std::collections::BTreeMap;
use std::fmt;

pub(super) use arithmetic::Leeway;
pub(crate) use fact::Fault;
pub(crate) use scheduler::Halted;
pub use seeded::Seeded;
pub(crate) use shading::{Ending, Setup, Shading, Worker};
pub use texture::{Lookup, Textures};

use self::scheduler::Scheduler;
pub use super::interpreter::Halt;
use super::interpreter::Plan;
use crate::dialect::Stage;
use crate::tree::{NodeId, Scalar, Shader, Value, Variable};

/// One component of a value in a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// A defined value.
    Known(Value),
    /// It belongs to a variable that nothing has written.
    Unwritten,
    /// GLSL leaves it undefined, or it depends on something that is.
    Undefined,
}

impl fmt::Display for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Known(value) => value.fmt(formatter),
            Self::Unwritten => formatter.write_str("unwritten"),
            Self::Undefined => formatter.write_str("undefined"),
        }
    }
}

/// One component of an input, a uniform or a buffer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Input<'a> {
    /// The input, uniform or buffer that it is part of.
    pub variable: &'a Variable,
    /// The scalar, vector or matrix that it is part of, as the host names it: `lights[1].color`.
    pub name: &'a str,
    /// Which component of that, matrices by columns.
    pub component: usize,
    /// Its type. The value that is given is converted to it.
    pub scalar: Scalar,
    /// The invocation that asks. In a quad, 1 is to the right of 0, and 2 and 3 are above those.
    pub invocation: usize,
}

/// The values of a shader's inputs, uniforms and buffers. A closure will do.
pub trait Inputs {
    /// The value of `input`. Without one, a uniform has its initialiser, and all else is zero.
    fn value(&self, input: &Input<'_>) -> Option<Value>;
}

impl<F: Fn(&Input<'_>) -> Option<Value>> Inputs for F {
    fn value(&self, input: &Input<'_>) -> Option<Value> {
        self(input)
    }
}

/// All that a run depends on.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    inputs: &'a dyn Inputs,
    textures: &'a dyn Textures,
    /// The steps that all invocations together may take. A step is about one node or one component.
    pub step_limit: usize,
    /// Whether to fill [`Invocation::trace`].
    pub traces: bool,
    pub(super) leeway: Leeway,
}

impl<'a> Environment<'a> {
    /// An environment with a limit of some millions of steps.
    pub fn new(inputs: &'a dyn Inputs, textures: &'a dyn Textures) -> Self {
        Self { inputs, textures, step_limit: 1 << 24, traces: false, leeway: Leeway::None }
    }
}

/// Values by the names of their scalars, vectors and matrices.
pub type Named = BTreeMap<String, Vec<Content>>;

/// What one invocation did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Invocation {
    /// The inputs that it read.
    pub inputs: Named,
    /// Its outputs. The last invocation has the buffers too. Each image store and each emitted
    /// vertex is listed under its number, as in `#0 imageStore`, and each store through a buffer
    /// reference under its address: `#memory[16]`.
    pub outputs: Named,
    /// Whether it was discarded, unless that depends on something undefined.
    pub is_discarded: Option<bool>,
    /// The value of each expression in turn, except in code that an undefined condition leads to.
    pub trace: Vec<(NodeId, Vec<Content>)>,
    /// Whether it has called a function whose result only a device knows, such as a subgroup's.
    pub(super) has_guessed: bool,
    /// All that a [`Worker`] asks for.
    ending: Option<Ending>,
}

/// Runs a quad of 2 by 2 fragments, the first work group of a compute shader, or one invocation of
/// another stage.
///
/// All arithmetic is at full precision. An array whose size only the host knows has 64 elements.
///
/// # Errors
/// If it takes too long, or code is missing.
pub fn run(shader: &Shader, environment: &Environment<'_>) -> Result<Vec<Invocation>, Halt> {
    let mut plan = Plan::for_run(shader);
    // What is prepared computes exactly.
    if !matches!(environment.leeway, Leeway::Rounding(_)) {
        plan.prepare(shader);
    }
    let mut scheduler = Scheduler::new(shader, &plan, *environment);
    let invocations = match shader.stage() {
        Stage::Fragment => scheduler.quad(),
        stage if stage.has_work_groups() => {
            let size = shader.properties.work_group_size().map(|size| size as usize);
            scheduler.alone(size.into_iter().fold(1, usize::saturating_mul))
        }
        _ => scheduler.alone(1),
    };
    invocations.map_err(|halted| halted.halt)
}
