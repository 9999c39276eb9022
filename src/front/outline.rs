//! What the text of a shader has and its tree does not, for rewriting that text.

use crate::diagnostic::Span;
use crate::tree::{FunctionId, NodeId, StructId};

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// The whole of each statement, label and global, with the nodes that it has become. A
    /// declaration has one for each variable, and a prototype has none.
    pub statements: Vec<(Span, Vec<NodeId>)>,
    /// The name in each prototype.
    pub prototypes: Vec<(FunctionId, Span)>,
    /// Each use of a struct's name.
    pub struct_names: Vec<(StructId, Span)>,
}
