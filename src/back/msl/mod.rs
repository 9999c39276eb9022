//! Writes a tree as the Metal Shading Language.
//!
//! The passes in `transforms::legalize` have rewritten all that MSL does not have in some spelling.
//! The output holds the entry point `main_`, and only what that uses.
//!
//! MSL has no globals but constants. So the others are parameters or locals of the entry point, and
//! each function takes those that it or its callees name.
#![cfg_attr(doctest, doc = include_str!("../../../docs/translating/msl.md"))]

mod builtin;
mod constant;
mod entry_point;
mod expression;
mod function;
mod interface;
mod interpolant;
mod mesh;
mod ray_query;
mod resource;
mod subgroup;
mod synchronization;
mod texture;
mod types;

use std::collections::BTreeSet;
use std::ops::Range;

use super::text::{self, Helpers, Language, Overloading, Precedence, Symbols, Usages};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Stage;
use crate::interface::{Naming, Reflection};
use crate::tree::{FunctionId, NodeId, Shader, Type, Value, VariableId, find_main};

/// C++ reserves `main`.
pub(crate) const ENTRY_POINT: &str = "main_";
/// The version that is written if none is asked for, unless the shader needs more.
const OLDEST_VERSION: u16 = 21;

/// Writes shaders as MSL. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    symbols: Symbols,
    usages: Usages,
    pub text: text::Buffer,
}

/// What the entry point has, and hands down to the functions that need it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Inputs,
    Outputs,
    /// The sizes of the buffers that end in an array without one.
    Sizes,
    /// The number of the sample, as Metal gives it.
    SampleIndex,
    /// The number of the invocation in its quad.
    QuadIndex,
    Variable(VariableId),
}

/// What the printer knows of the MSL that it writes.
struct Msl<'a> {
    /// The version of Metal: 23 for 2.3.
    version: u16,
    /// Whether the user has chosen it. Otherwise it rises with what the shader needs.
    is_version_fixed: bool,
    usages: &'a mut Usages,
    helpers: Helpers,
    /// The members of what the entry point returns.
    outputs: Vec<VariableId>,
    /// The constants that are locals of the entry point.
    computed: BTreeSet<VariableId>,
    /// By function.
    needs: Vec<Vec<Need>>,
    /// Those of the function that is being written.
    own_needs: BTreeSet<Need>,
    /// The inputs that `interpolateAt*` reads.
    interpolants: BTreeSet<VariableId>,
    mesh: mesh::Mesh,
    has_argument_buffers: bool,
    has_rays: bool,
}

type Printer<'a> = text::Printer<'a, Msl<'a>>;

impl<'a> Language<'a> for Msl<'a> {
    const NAME: &'static str = "MSL";

    #[inline]
    fn expression(printer: &mut Printer<'a>, node: NodeId, context: Precedence) {
        printer.value(node, context);
    }

    fn statement(printer: &mut Printer<'a>, node: NodeId) {
        printer.any_statement(node);
    }

    fn simple_statement(printer: &mut Printer<'a>, node: NodeId) {
        match printer.shader.declared(node) {
            Some(id) => printer.local(id, node),
            None => printer.discarded_expression(node),
        }
    }

    fn type_name(printer: &mut Printer<'a>, ty: Type) {
        printer.type_name(ty);
    }

    fn constant(printer: &mut Printer<'a>, ty: Type, values: &[Value], context: Precedence) {
        printer.constant(ty, values, context);
    }
}

impl Writer {
    /// Returns the text of `shader`, and the warnings. Its version goes into `reflection`.
    ///
    /// # Errors
    /// The first construct that MSL, or the `version` that is asked for, cannot express.
    pub fn write(
        &mut self,
        shader: &Shader,
        version: Option<u16>,
        naming: Naming,
        reflection: &mut Reflection,
    ) -> Result<(String, Vec<Diagnostic>)> {
        let (main, body) = find_main(shader)
            .ok_or_else(|| Diagnostic::error(Span::NONE, "the shader has no `main`"))?;
        self.symbols.name_globals(shader, Some(naming), Overloading::No);
        self.symbols.check_hashes(shader)?;
        self.usages.reset(shader);
        let msl = Msl {
            version: version.unwrap_or(OLDEST_VERSION),
            is_version_fixed: version.is_some(),
            usages: &mut self.usages,
            helpers: Helpers::default(),
            outputs: if shader.stage() == Stage::Mesh { Vec::new() } else { text::outputs(shader) },
            computed: constant::computed_constants(shader),
            needs: vec![Vec::new(); shader.function_ids().len()],
            own_needs: BTreeSet::new(),
            interpolants: interpolant::interpolants(shader),
            mesh: mesh::Mesh::default(),
            has_argument_buffers: false,
            has_rays: false,
        };
        let mut printer = Printer::new(shader, &mut self.symbols, &mut self.text, msl);
        let parts = printer.unit(main, body);
        reflection.target_version = reflection.target_version.max(Some(printer.language.version));
        printer.finish(&parts)
    }
}

impl Printer<'_> {
    /// Writes all parts of the shader, and returns them in their order. Only writing the code
    /// tells what it needs declared, so that comes first.
    fn unit(&mut self, main: FunctionId, body: NodeId) -> [Range<usize>; 8] {
        if matches!(self.shader.stage(), Stage::Task | Stage::Mesh) {
            self.require_version(30, self.shader[main].span, "task and mesh shaders");
        }
        let start = self.out.len();
        for (function, body) in self.reached_functions(main) {
            self.section(|this| this.function(function, body));
        }
        let functions = start..self.out.len();
        let [head, rest] = self.entry_point(body);
        let interface = self.interface();
        let constants = self.constants();
        let structs = self.structs();
        let helpers = self.section(|this| this.out.push_str(this.language.helpers.text()));
        let preamble = self.section(|this| {
            let version = this.language.version;
            this.put(&format!("// Metal {}.{}\n", version / 10, version % 10));
            this.put("#include <metal_stdlib>\n");
            this.put(if this.language.has_rays { "#include <metal_raytracing>\n" } else { "" });
            this.put("using namespace metal;\n");
        });
        [preamble, structs, interface, constants, helpers, functions, head, rest]
    }

    /// Notes that `what` needs the version `lowest`.
    fn require_version(&mut self, lowest: u16, span: Span, what: &str) {
        if lowest <= self.language.version {
            return;
        }
        if !self.language.is_version_fixed {
            return self.language.version = lowest;
        }
        let message = format!("MSL has {what} from Metal {}.{} on", lowest / 10, lowest % 10);
        let note = format!("give `--target-version {lowest}`");
        self.fail(Diagnostic::error(span, message).with_note(note));
    }

    /// Writes the name of a function of the writer's own, which is defined if it is new.
    fn helper(&mut self, stem: &str, result: &str, rest: &str) {
        let name = self.language.helpers.name(stem, result, rest);
        self.out.push_str(name);
    }

    fn type_text(&mut self, ty: Type) -> String {
        self.captured(|this| this.type_name(ty))
    }
}
