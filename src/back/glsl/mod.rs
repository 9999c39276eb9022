//! Writes a tree as GLSL or ESSL, of any version.
//!
//! The tree does not record how the source spelled things, so the writer picks the spelling that
//! the target has: `varying` or `out`, `texture2D` or `texture`. If only an extension has one, the
//! writer enables that extension. Anything that needs more than a new spelling is rewritten by the
//! passes in `transforms::retarget`. What the target still cannot express is an error.
//!
//! The output has one shape, whatever the source had, because drivers get the other shapes wrong:
//! structs are defined first and alone, globals precede functions, a function precedes its callers,
//! and no name hides another.

mod constant;
mod declaration;
mod expression;
mod function;
mod preamble;
pub(crate) mod print;
mod unit;

use super::text::{self, Language, Overloading, Precedence, Symbols};
use crate::diagnostic::Result;
use crate::dialect::{Feature, Version};
use crate::interface::Naming;
use crate::target::glsl::Spellings;
use crate::tree::{FunctionId, NodeId, Op, Precision, Qualifiers, Shader, Type, Value};
use unit::Definitions;

/// Writes shaders as text. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    symbols: Symbols,
    spellings: Spellings,
    definitions: Definitions,
    calls: Vec<FunctionId>,
    text: text::Text,
}

impl Writer {
    /// Appends `shader` to `out`, in `version`.
    ///
    /// # Errors
    /// If `version` cannot express some construct.
    pub fn write(
        &mut self,
        shader: &Shader,
        version: Version,
        naming: &Naming,
        out: &mut String,
    ) -> Result<()> {
        self.spellings.choose_all(shader, version)?;
        let naming = Naming { target: Some(version), ..*naming };
        self.symbols.name_globals(shader, Some(naming), Overloading::Yes);
        let mut definitions = std::mem::take(&mut self.definitions);
        let written = self.printer(shader, version).unit(&mut definitions, out);
        self.definitions = definitions;
        written
    }

    fn printer<'a>(&'a mut self, shader: &'a Shader, version: Version) -> Printer<'a> {
        self.calls.clear();
        let glsl = Glsl {
            version,
            has_in_out: self.spellings.has_in_out(version),
            precisions: version.is_es().then(|| preamble::default_precisions(shader)),
            spellings: &self.spellings,
            calls: &mut self.calls,
        };
        Printer::new(shader, &mut self.symbols, &mut self.text, glsl)
    }
}

/// The default precisions of ESSL output, which declarations need not repeat.
#[derive(Clone, Copy, Debug)]
struct DefaultPrecisions {
    float: Precision,
    int: Precision,
    /// The precision to write where the tree has none.
    highest: Precision,
}

/// What the printer knows of the GLSL that it writes.
struct Glsl<'a> {
    version: Version,
    /// Whether the target says `in` and `out`, rather than `attribute` and `varying`.
    has_in_out: bool,
    /// `None` in desktop GLSL.
    precisions: Option<DefaultPrecisions>,
    spellings: &'a Spellings,
    /// The callee of each call so far.
    calls: &'a mut Vec<FunctionId>,
}

type Printer<'a> = text::Printer<'a, Glsl<'a>>;

impl<'a> Language<'a> for Glsl<'a> {
    const NAME: &'static str = "GLSL";

    #[inline]
    fn expression(printer: &mut Printer<'a>, node: NodeId, context: Precedence) {
        printer.name_or_operation(node, context);
    }

    #[inline]
    fn statement(printer: &mut Printer<'a>, node: NodeId) {
        match (printer.shader.op(node), printer.shader.children(node)) {
            (Op::Function(function), &[body]) => printer.function(function, Some(body)),
            _ => printer.common_statement(node),
        }
    }

    fn type_name(printer: &mut Printer<'a>, ty: Type) {
        printer.type_name(ty);
    }

    fn constant(printer: &mut Printer<'a>, ty: Type, values: &[Value], context: Precedence) {
        printer.constant(ty, values, context);
    }

    fn simple_statement(printer: &mut Printer<'a>, node: NodeId) {
        let Some(variable) = printer.shader.declared(node) else {
            return printer.expression(node, Precedence::COMMA);
        };
        printer.declaration(variable);
        if let &[value] = printer.shader.children(node) {
            printer.put(" = ");
            printer.argument(value);
        }
    }
}

impl Printer<'_> {
    fn keywords(&mut self, qualifiers: Qualifiers) {
        if qualifiers.is_empty() {
            return;
        }
        for keyword in qualifiers.keywords() {
            self.keyword(keyword);
        }
    }

    fn has_in_core(&self, feature: Feature) -> bool {
        feature.availability().is_core_in(self.language.version)
    }
}
