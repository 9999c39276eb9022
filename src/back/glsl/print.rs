//! A part of a tree as text, whether or not a target would accept it.

use super::Writer;
use crate::back::text::{Overloading, Precedence};
use crate::tree::{NodeId, Shader};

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
    printer.out.trim_end().to_owned()
}
