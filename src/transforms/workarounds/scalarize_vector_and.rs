//! ARM's driver gets `&` of vectors wrong.
//!
//! `a & b` becomes `ivec2(a.x & b.x, a.y & b.y)`, and `a &= b` likewise.

use crate::diagnostic::Result;
use crate::tree::{BinaryOp, Kind, Op, Shader};
use crate::tree_util::{
    deep_copy, evaluate_value_first, expression, find_computed, outline_by_component, pin_indices,
    sequence,
};

/// Replaces each `&` that gives a vector.
pub fn scalarize_vector_and(shader: &mut Shader) -> Result<()> {
    let is_and =
        |node| shader.op(node) == Op::Assign(Some(BinaryOp::BitAnd)) && shader.ty(node).is_vector();
    for node in find_computed(shader, Kind::Assign, is_and) {
        evaluate_value_first(shader, node)?;
        let mut pins = Vec::new();
        pin_indices(shader, shader.children(node)[0], &mut pins)?;
        let [target, mask] = shader.take_operands(node);
        let old = deep_copy(shader, target.id());
        let store = expression!(shader, "$target = $old & $mask", old, target, mask)?;
        let store = sequence(shader, pins, store)?;
        shader.replace(node, store);
    }
    let nodes = find_computed(shader, BinaryOp::BitAnd, |node| shader.ty(node).is_vector());
    outline_by_component(shader, nodes, "bitAnd", &["a", "b"], "$a & $b")
}
