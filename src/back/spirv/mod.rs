//! Writes a tree as SPIR-V for Vulkan, in one pass.
//!
//! The interface is glslang's: every declared input, output and resource is there, with the same
//! decorations and names. Behind it, only what `main` reaches is written, and a local that is never
//! written again is a plain value.
//!
//! What OpenGL has and Vulkan lacks is the work of earlier passes, and what is left of it is an
//! error. The first error is kept and writing goes on with the id 0, so that no step needs a
//! `Result`.

mod access;
mod aggregate;
mod builtin;
mod builtin_variable;
mod capability;
mod constant;
mod construct;
mod debug;
mod entry_point;
mod expression;
mod feedback;
mod forward;
mod function;
mod heap;
mod image;
mod interface;
mod module;
mod narrow;
mod operator;
mod options;
mod place;
mod print;
mod statement;
mod survey;
mod synchronization;
mod texture;
mod types;
mod variable;

pub(crate) use options::Workarounds;
pub use options::{DebugInfo, Environment, Options};

use spirv::{Decoration, Op as Opcode};

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::{Layouts, Naming};
use crate::tree::{Shader, Type, find_main};
use module::{Id, Module, Version};

/// Writes shaders as SPIR-V modules. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    options: Options,
    workarounds: Workarounds,
    module: Module,
    tables: Tables,
}

impl Writer {
    /// A writer with these settings.
    pub fn new(options: Options, workarounds: Workarounds) -> Self {
        Self { options, workarounds, ..Self::default() }
    }

    /// The words of a module whose entry point is the `main` of `shader`.
    ///
    /// # Errors
    /// If Vulkan, or the chosen environment, cannot express some construct.
    pub fn write(&mut self, shader: &Shader, naming: &Naming) -> Result<Vec<u32>> {
        let version = self.options.version(self.workarounds);
        self.module.reset(version);
        self.tables.reset(shader);
        let mut emitter = Emitter {
            shader,
            naming,
            options: self.options,
            workarounds: self.workarounds,
            has_buffer_class: version >= Version::V1_3,
            layouts: Layouts::new(&shader.types),
            module: &mut self.module,
            tables: &mut self.tables,
            flow: statement::Flow::default(),
            marks: operator::Marks::default(),
            debugger: None,
            is_specializing: false,
            span: Span::NONE,
            error: None,
        };
        emitter.unit();
        emitter.error.map_or_else(|| Ok(self.module.assemble()), Err)
    }
}

/// Gives the modules of one program, which were written with the same options, the highest of their
/// versions.
pub(crate) fn agree_on_version<'a>(modules: impl Iterator<Item = &'a mut Vec<u32>>) {
    let versions = Vec::from_iter(modules.map(|words| &mut words[1]));
    let highest = versions.iter().map(|version| **version).max().unwrap_or_default();
    versions.into_iter().for_each(|version| *version = highest);
}

/// What has been written for the parts of one shader.
#[derive(Debug, Default)]
struct Tables {
    types: types::Table,
    functions: function::Table,
    survey: survey::Survey,
    forward: forward::Table,
    /// By variable.
    bindings: Vec<variable::Binding>,
    /// The variables of the built-ins so far.
    builtins: Vec<(spirv::BuiltIn, Id)>,
    /// The variable and the type of the output `gl_PerVertex`.
    vertex_block: Option<(Id, Id)>,
    /// The variable that holds each constant which is indexed at run time.
    lookup_tables: hashbrown::HashMap<Id, Id>,
    /// The operands of the instructions that are under way, innermost last.
    stack: Vec<Id>,
    name: String,
}

impl Tables {
    fn reset(&mut self, shader: &Shader) {
        self.types.reset();
        self.functions.reset(shader);
        self.survey.take(shader);
        self.forward.reset(shader);
        refill(&mut self.bindings, shader.variable_ids().len(), variable::Binding::Unset);
        self.builtins.clear();
        self.vertex_block = None;
        self.lookup_tables.clear();
        self.stack.clear();
    }
}

fn refill<T: Clone>(table: &mut Vec<T>, length: usize, entry: T) {
    table.clear();
    table.resize(length, entry);
}

/// A value with its type.
#[derive(Clone, Copy, Debug)]
struct Typed {
    id: Id,
    ty: Type,
}

/// The state of writing one shader.
struct Emitter<'a> {
    shader: &'a Shader,
    naming: &'a Naming,
    options: Options,
    workarounds: Workarounds,
    /// Whether storage buffers have their own class, as from SPIR-V 1.3 on. Raising the version
    /// later leaves this.
    has_buffer_class: bool,
    layouts: Layouts<'a>,
    module: &'a mut Module,
    tables: &'a mut Tables,
    flow: statement::Flow,
    marks: operator::Marks,
    debugger: Option<Box<debug::Debugger>>,
    /// Whether instructions become operations on specialisation constants.
    is_specializing: bool,
    /// The statement or declaration under way.
    span: Span,
    error: Option<Diagnostic>,
}

impl Emitter<'_> {
    fn unit(&mut self) {
        let shader = self.shader;
        let Some((main, _)) = find_main(shader) else {
            self.refuse(Span::NONE, "a SPIR-V module needs a function `main`");
            return;
        };
        self.check_type_nesting();
        if self.has_failed() {
            return;
        }
        self.source();
        for (variable, declaration) in shader.globals() {
            self.global(variable, declaration);
            self.check_limits();
        }
        let main = self.functions(main);
        self.decorate_captures();
        self.entry_point(main);
        self.narrow_capabilities();
        self.check_limits();
    }

    /// Keeps the first error, and gives an id to go on with.
    #[cold]
    fn fail(&mut self, error: Diagnostic) -> Id {
        self.error.get_or_insert(error.or_at(self.span));
        0
    }

    #[cold]
    fn refuse(&mut self, span: Span, message: impl Into<String>) -> Id {
        self.fail(Diagnostic::error(span, message))
    }

    #[inline]
    fn check_limits(&mut self) {
        if let Some(limit) = self.module.exceeded_limit() {
            self.refuse(Span::NONE, format!("this is too large for SPIR-V, {limit}"));
        } else if let Err(error) = self.shader.limits.check_output(self.module.growing_bytes()) {
            self.fail(error);
        }
    }

    /// Whatever can write more than its source is long asks this as it goes.
    #[inline]
    fn has_failed(&mut self) -> bool {
        self.check_limits();
        self.error.is_some()
    }

    /// Raises the module to SPIR-V 1.3, unless the user has chosen less. Nothing that is written
    /// for 1.0 has gone there.
    fn require_vulkan_1_1(&mut self, span: Span, what: &str) {
        if self.options.environment == Some(Environment::Vulkan1_0) {
            let error = Diagnostic::error(span, format!("Vulkan 1.0 has no {what}"));
            self.fail(error.with_note("give `--target-env vulkan1.1` or later"));
        }
        self.module.version = self.module.version.max(Version::V1_3);
    }

    /// An instruction whose result is a value of `ty`.
    #[inline]
    fn emit(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> Id {
        let ty = self.ty(ty);
        if self.is_specializing {
            return self.module.specialized(opcode, ty, operands);
        }
        self.module.value(opcode, ty, operands)
    }

    /// Lends `work` the operands on the stack from `start` on, and takes them off.
    #[inline]
    fn with_stack<T>(&mut self, start: usize, work: impl FnOnce(&mut Module, &[Id]) -> T) -> T {
        let result = work(self.module, &self.tables.stack[start..]);
        self.tables.stack.truncate(start);
        result
    }

    /// An instruction whose operands are on the stack from `start` on.
    #[inline]
    fn emit_stack(&mut self, opcode: Opcode, ty: Id, start: usize) -> Id {
        self.with_stack(start, |module, operands| module.value(opcode, ty, operands))
    }

    #[inline]
    fn push(&mut self, operand: Id) {
        self.tables.stack.push(operand);
    }

    fn decorate_nonuniform(&mut self, id: Id) {
        self.module.require(spirv::Capability::ShaderNonUniform);
        self.module.decorate(id, Decoration::NonUniform, &[]);
    }
}
