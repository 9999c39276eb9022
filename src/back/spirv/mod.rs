//! Writes a tree as SPIR-V for Vulkan or OpenGL, in one pass.
//!
//! The interface is glslang's: every declared input, output and resource is there, with the same
//! decorations and names. Behind it, only what `main` reaches is written, and a local that is never
//! written again is a plain value.
//!
//! Earlier passes lower what OpenGL has and Vulkan lacks. Whatever is left of that is an error. The
//! first error is kept and writing goes on with a null id, so that no step needs a `Result`.

// Sections are those of the SPIR-V specification, unless a comment names GLSL.

mod abort;
mod access;
mod aggregate;
mod builtin;
mod builtin_variable;
mod capability;
mod constant;
mod construct;
mod cooperative;
mod debug;
mod debug_types;
mod dot_product;
mod entry_point;
mod expression;
mod feedback;
mod forward;
mod function;
mod heap;
mod hint;
mod image;
mod image_processing;
mod instruction;
mod interface;
mod intrinsic;
mod long_vector;
mod lvalue;
mod math;
mod memory_model;
mod module;
mod narrow;
mod opengl;
mod operator;
mod options;
mod precise;
mod print;
mod statement;
mod subgroup;
mod synchronization;
mod texture;
mod types;
mod variable;
mod version;

pub(crate) use options::Workarounds;
pub use options::{DebugInfo, Environment, Options};

use spirv::{Capability, Decoration, Op as Opcode};

use super::addressed::AddressedVariables;
use crate::diagnostic::{Diagnostic, Report, Span};
use crate::interface::{Layouts, Naming};
use crate::tree::{Shader, Type, find_main};
use module::{Id, Module, NO_ID};
use version::{Version, Versions};

/// Writes programs as SPIR-V modules. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    options: Options,
    workarounds: Workarounds,
    entry_name: String,
    module: Module,
    tables: Tables,
}

impl Writer {
    /// A writer with these settings.
    pub fn new(options: Options, workarounds: Workarounds, entry_name: &str) -> Self {
        Self { options, workarounds, entry_name: entry_name.into(), ..Self::default() }
    }

    /// The words of one module for each stage of a program, in order. All have the same version.
    ///
    /// # Errors
    /// The first construct that Vulkan, or the chosen environment, cannot express.
    pub fn write(&mut self, program: &[Shader], naming: &Naming) -> Result<Vec<Vec<u32>>, Report> {
        let versions = Versions::choose(program, self.options.environment, self.workarounds);
        let mut modules = Vec::with_capacity(program.len());
        for shader in program {
            self.emit(shader, naming, versions).map_err(|error| shader.report(error))?;
            modules.push(self.module.assemble(versions.needed_by(shader)));
        }
        Ok(modules)
    }

    fn emit(
        &mut self,
        shader: &Shader,
        naming: &Naming,
        versions: Versions,
    ) -> Result<(), Diagnostic> {
        self.module.reset(versions.program());
        self.module.has_vulkan_model = memory_model::needs_vulkan_model(shader);
        self.tables.reset(shader);
        let mut emitter = Emitter {
            shader,
            naming,
            options: self.options,
            workarounds: self.workarounds,
            entry_name: &self.entry_name,
            has_storage_buffer_class: versions.has_storage_buffer_class(shader),
            layouts: Layouts::new(&shader.types),
            module: &mut self.module,
            tables: &mut self.tables,
            flow: statement::Flow::default(),
            result_decorations: operator::ResultDecorations::default(),
            debugger: None,
            is_specializing: false,
            span: Span::NONE,
            error: None,
        };
        emitter.unit();
        emitter.error.map_or(Ok(()), Err)
    }
}

/// What is known of the parts of one shader, and what has been written for them.
#[derive(Debug, Default)]
struct Tables {
    types: types::Table,
    functions: function::Table,
    forward: forward::Table,
    addressed: AddressedVariables,
    precise: precise::PreciseNodes,
    /// By variable.
    definitions: Vec<variable::Definition>,
    /// The built-in variables that have been written.
    builtins: Vec<(spirv::BuiltIn, Id)>,
    per_vertex: Option<builtin_variable::PerVertexBlock>,
    /// The constants that `LocalSizeId` takes.
    work_group_size: Option<[Id; 3]>,
    /// The narrow types that the shader computes with, once that has been asked.
    computed_scalars: Option<crate::target::narrow::ScalarSet>,
    /// The decorations that image processing has given to uniforms.
    processed_images: hashbrown::HashSet<(Id, spirv::Decoration)>,
    /// For each constant that is indexed at run time, the variable that holds it.
    lookup_tables: hashbrown::HashMap<Id, Id>,
    /// The operands of the unfinished instructions, innermost last. One stack for all of them saves
    /// an allocation each.
    stack: Vec<Id>,
    /// A buffer for the name that is being spelled.
    name: String,
}

impl Tables {
    fn reset(&mut self, shader: &Shader) {
        self.types.reset();
        self.functions.reset(shader);
        self.forward.reset(shader);
        self.addressed.survey(shader);
        self.precise.survey(shader);
        refill(&mut self.definitions, shader.variable_ids().len(), variable::Definition::Missing);
        self.builtins.clear();
        self.per_vertex = None;
        self.work_group_size = None;
        self.computed_scalars = None;
        self.processed_images.clear();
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
    entry_name: &'a str,
    /// See [`Versions::has_storage_buffer_class`].
    has_storage_buffer_class: bool,
    layouts: Layouts<'a>,
    module: &'a mut Module,
    tables: &'a mut Tables,
    flow: statement::Flow,
    result_decorations: operator::ResultDecorations,
    debugger: Option<Box<debug::Debugger>>,
    /// Whether instructions become operations on specialisation constants.
    is_specializing: bool,
    /// The current statement or declaration, for an error that has no span of its own.
    span: Span,
    error: Option<Diagnostic>,
}

impl Emitter<'_> {
    fn unit(&mut self) {
        let shader = self.shader;
        let Some((main, _)) = find_main(shader) else {
            self.reject(Span::NONE, "a SPIR-V module needs a function `main`");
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
        let main = self.reachable_functions(main);
        self.decorate_captures();
        self.entry_point(main);
        self.require_narrow_capabilities();
        if self.options.debug_info == DebugInfo::Stripped {
            self.module.strip_names();
        }
        self.check_limits();
    }

    /// Keeps `error` if it is the first, and returns an id to go on with.
    #[cold]
    fn fail(&mut self, error: Diagnostic) -> Id {
        if self.error.is_none() {
            self.error = Some(error.or_at(self.span));
        }
        NO_ID
    }

    #[cold]
    fn reject(&mut self, span: Span, message: &str) -> Id {
        self.fail(Diagnostic::error(span, message))
    }

    #[cold]
    fn reject_with_note(&mut self, span: Span, message: &str, note: &str) -> Id {
        self.fail(Diagnostic::error(span, message).with_note(note))
    }

    /// Rejects a type, a variable or a function that the environment lacks.
    #[cold]
    fn reject_missing(&mut self, span: Span, name: &str) -> Id {
        let api = if self.is_for_opengl() { "SPIR-V for OpenGL" } else { "Vulkan" };
        self.reject(span, &format!("{api} has no `{name}`"))
    }

    fn check_limits(&mut self) {
        if let Some(limit) = self.module.exceeded_limit() {
            self.reject(Span::NONE, &format!("this is too large for SPIR-V, where {limit}"));
        } else if let Err(error) = self.shader.limits.check_output(self.module.growing_bytes()) {
            self.fail(error);
        }
    }

    /// Any step whose output can be far larger than its source checks this as it goes.
    fn has_failed(&mut self) -> bool {
        self.check_limits();
        self.error.is_some()
    }

    /// Rejects `feature` if the user has chosen Vulkan 1.0. [`Versions::choose`] must foresee each
    /// call of this.
    fn require_vulkan_1_1(&mut self, span: Span, feature: &str) {
        if self.is_for_opengl() {
            self.reject(span, &format!("SPIR-V for OpenGL has no {feature}"));
        } else if self.module.version() < Version::V1_3 {
            let message = format!("Vulkan 1.0 has no {feature}");
            self.reject_with_note(span, &message, "give `--target-env vulkan1.1` or later");
        }
    }

    /// The same for SPIR-V 1.4.
    fn require_spirv_1_4(&mut self, span: Span, feature: &str) {
        if self.module.version() < Version::V1_4 {
            let message = format!("{feature} needs SPIR-V 1.4");
            self.reject_with_note(span, &message, "give `--target-env vulkan1.2` or later");
        }
    }

    /// Writes an instruction whose result is a value of `ty`.
    fn emit(&mut self, opcode: Opcode, ty: Type, operands: &[Id]) -> Id {
        let ty = self.ty(ty);
        if self.is_specializing {
            self.module.spec_constant_op(opcode, ty, operands)
        } else {
            self.module.value(opcode, ty, operands)
        }
    }

    /// Where the operands that are pushed next start on the stack.
    #[inline]
    fn stack_top(&self) -> usize {
        self.tables.stack.len()
    }

    #[inline]
    fn push(&mut self, operand: Id) {
        self.tables.stack.push(operand);
    }

    /// Drops the operands from `start` on.
    #[inline]
    fn pop_from(&mut self, start: usize) {
        self.tables.stack.truncate(start);
    }

    /// Writes an instruction with the operands from `start` on, and drops them.
    fn emit_stack(&mut self, opcode: Opcode, ty: Id, start: usize) -> Id {
        let id = self.module.value(opcode, ty, &self.tables.stack[start..]);
        self.pop_from(start);
        id
    }

    fn decorate_nonuniform(&mut self, id: Id) {
        self.module.require(Capability::ShaderNonUniform);
        self.module.decorate(id, Decoration::NonUniform, &[]);
    }
}
