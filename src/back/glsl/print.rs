//! A part of a tree as text, whether or not a target would accept it.

use super::{DefaultPrecisions, Printer, Writer};
use crate::back::text::{Overloading, Precedence, Precedences};
use crate::dialect::Extensions;
use crate::target::glsl::Spellings;
use crate::tree::{FunctionId, NodeId, Op, Precision, Shader, StructId};

/// Any node as GLSL, with the names and the spellings of the source. For tests and messages.
///
/// The root gives the declarations and functions in the tree's order. A sequence, which GLSL lacks,
/// is written `({ statement; value })`.
pub fn to_glsl(shader: &Shader, node: NodeId) -> String {
    let mut writer = Writer::default();
    writer.symbols.name_globals(shader, None, Overloading::Yes);
    let mut printer = writer.printer(shader, shader.dialect.version);
    if shader.op(node).is_expression() {
        printer.expression(node, Precedence::COMMA);
    } else {
        printer.statement(node);
    }
    printer.out.as_str().trim_end().to_owned()
}

/// Prints parts of a tree as text for its own source: in its version, and with its names.
pub(crate) struct Fragments {
    writer: Writer,
    /// The precisions of `float` and `int` that need not be written, if there are any.
    defaults: [Precision; 2],
}

impl Fragments {
    pub fn new(shader: &Shader, defaults: [Precision; 2]) -> Self {
        let mut writer = Writer { spellings: own_spellings(shader), ..Writer::default() };
        writer.symbols.name_globals(shader, None, Overloading::Yes);
        Self { writer, defaults }
    }

    fn print(&mut self, shader: &Shader, write: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut printer = self.writer.printer(shader, shader.dialect.version);
        if let Some(DefaultPrecisions { float, int, .. }) = &mut printer.language.precisions {
            [*float, *int] = self.defaults;
        }
        write(&mut printer);
        printer.out.as_str().trim_end().to_owned()
    }

    pub fn expression(&mut self, shader: &Shader, node: NodeId, context: Precedence) -> String {
        self.print(shader, |printer| printer.expression(node, context))
    }

    pub fn statement(&mut self, shader: &Shader, node: NodeId) -> String {
        self.print(shader, |printer| printer.statement(node))
    }

    pub fn prototype(&mut self, shader: &Shader, function: FunctionId) -> String {
        self.print(shader, |printer| printer.function(function, None))
    }

    /// The name of a struct, and its members in braces.
    pub fn members(&mut self, shader: &Shader, id: StructId) -> String {
        self.print(shader, |printer| printer.members(id))
    }
}

/// What the version of the source cannot express keeps its usual spelling.
fn own_spellings(shader: &Shader) -> Spellings {
    let mut spellings = Spellings::default();
    _ = spellings.choose_all(shader, shader.dialect.version);
    spellings
}

/// The extensions that `shader` needs in the version of its source.
pub(crate) fn needed_extensions(shader: &Shader) -> Extensions {
    own_spellings(shader).extensions
}

/// How tightly an expression must bind to stand where `operand` does.
pub(crate) fn operand_precedence(shader: &Shader, operand: NodeId) -> Precedence {
    let Some(parent) = shader.parent(operand) else { return Precedence::COMMA };
    match (shader.op(parent), shader.position(operand)) {
        (Op::Binary(op), 0) => Precedences::in_c(op).left,
        (Op::Binary(op), _) => Precedences::in_c(op).right,
        (Op::Assign(_), 0) => Precedence::PREFIX,
        (Op::Ternary, 0 | 1) => Precedence::TERNARY.tighter(),
        (Op::Ternary, _) => Precedence::TERNARY,
        (Op::Unary(_) | Op::Swizzle(_) | Op::Index | Op::Field(_) | Op::Length, 0) => {
            Precedence::POSTFIX
        }
        (Op::Declaration(_), _) => Precedence::ASSIGNMENT,
        (op, _) if op.is_expression() => Precedence::ASSIGNMENT,
        _ => Precedence::COMMA,
    }
}
