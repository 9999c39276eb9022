//! Running a shader on the CPU.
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
mod heap;
mod lane;
mod leaves;
mod seeded;
mod texture;
mod world;

use std::collections::BTreeMap;
use std::fmt;

pub(super) use arithmetic::Leeway;
pub use seeded::Seeded;
pub use texture::{Lookup, Textures};

use self::arithmetic::Arithmetic;
use self::lane::Lane;
use self::world::World;
pub use super::interpreter::Halt;
use super::interpreter::{Interpreter, Plan, Stop};
use crate::dialect::Stage;
use crate::tree::{FunctionId, NodeId, Scalar, Shader, Value, Variable};
use crate::tree_util::find_main;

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
}

/// Runs a quad of 2 by 2 fragments, the first work group of a compute shader, or one invocation of
/// another stage.
///
/// All arithmetic is at full precision. An array whose size only the host knows has 64 elements.
///
/// # Errors
/// If it takes too long, or code is missing.
pub fn run(shader: &Shader, environment: &Environment<'_>) -> Result<Vec<Invocation>, Halt> {
    let (main, _) = find_main(shader).ok_or(Halt::Incomplete)?;
    let size = shader.properties.work_group_size().map(|size| size as usize);
    let plan = Plan::for_run(shader);
    let mut runner = Runner {
        shader,
        plan: &plan,
        main,
        steps_left: environment.step_limit,
        world: World::new(shader, &plan, *environment, size),
    };
    match shader.stage() {
        Stage::Fragment => runner.quad(),
        stage if stage.has_work_groups() => {
            runner.group(size.into_iter().fold(1, usize::saturating_mul))
        }
        _ => runner.group(1),
    }
}

/// The interpreter cannot pause. So an invocation that needs something of the others runs again
/// once that is there.
struct Runner<'a> {
    shader: &'a Shader,
    plan: &'a Plan,
    main: FunctionId,
    steps_left: usize,
    world: World<'a>,
}

impl Runner<'_> {
    /// Each round knows the derivatives of the one before, until they stay the same.
    fn quad(&mut self) -> Result<Vec<Invocation>, Halt> {
        loop {
            let invocations = self.group(4)?;
            if !self.world.next_round() {
                return Ok(invocations);
            }
        }
    }

    /// Each phase takes every invocation one barrier further.
    fn group(&mut self, count: usize) -> Result<Vec<Invocation>, Halt> {
        self.world.start_group();
        // An entry is added at an invocation's first turn, since `count` is not to be trusted.
        let mut results: Vec<Option<Invocation>> = Vec::new();
        let mut unfinished = count;
        while unfinished > 0 {
            for number in 0..count {
                if number == results.len() {
                    results.push(None);
                }
                if results[number].is_none()
                    && let Some(invocation) = self.invocation(number, number + 1 == count)?
                {
                    results[number] = Some(invocation);
                    unfinished -= 1;
                }
            }
        }
        Ok(results.into_iter().flatten().collect())
    }

    /// `None` if it waits at a barrier.
    fn invocation(&mut self, number: usize, is_last: bool) -> Result<Option<Invocation>, Halt> {
        let rules = Arithmetic::new(self.shader, self.world.environment.leeway);
        let lane = Lane::new(&mut self.world, number, is_last);
        let mut interpreter =
            Interpreter::new(self.shader, self.plan, &rules, lane, self.steps_left);
        let ran = interpreter.start().and_then(|()| {
            interpreter.host.enter_phase(&mut interpreter.state);
            interpreter.declare_globals()?;
            interpreter.function(self.main)
        });
        self.steps_left = self.steps_left.saturating_sub(interpreter.budget.steps + 1);
        match ran {
            Err(Stop::Halt(halt)) => Err(halt),
            Err(Stop::Waiting) => Ok(None),
            Ok(()) => {
                interpreter.finish();
                Ok(Some(interpreter.host.finish(&interpreter.state, interpreter.discards)))
            }
        }
    }
}
