//! Gives every loop the one form that WebGL 1 takes (ESSL 1.00, Appendix A). No loop gets a bound
//! that it did not have.
//!
//! - `for (int i = 0; i < n; i++) b` becomes
//!   `for (int i = 0; i >= 0; i++) { if (!(i < n)) break; b }`, in which `i` may still index arrays
//! - `while (c) b` becomes `for (int t = 0; t < 1; t += 0) { if (!c) break; b }`, and so does any
//!   other loop

use super::goes_down_to_appendix_a;
use crate::diagnostic::Result;
use crate::dialect::Version;
use crate::transforms::normalize::flatten_sequences;
use crate::tree::{BinaryOp, CountedLoop, Kind, NodeId, Op, Shader, Value, counted_loop};
use crate::tree_util::{block, deep_copy, is_written, statement};

/// Lowers the loops, if the shader goes down to ESSL 1.00.
pub fn lower_loops(shader: &mut Shader, version: Version) -> Result<()> {
    if !goes_down_to_appendix_a(shader, version) || !shader.may_contain(Kind::Loop) {
        return Ok(());
    }
    let mut writes = vec![0_u32; shader.variable_ids().len()];
    for node in shader.find_where(Kind::Symbol, |node| is_written(shader, node)) {
        shader.symbol(node).into_iter().for_each(|variable| writes[variable.index()] += 1);
    }
    let is_only_stepped = |it: &CountedLoop| writes[it.index.index()] == 1;
    for node in shader.find(Kind::Loop) {
        let is_counted =
            counted_loop(shader, shader.operands(node)).is_ok_and(|it| is_only_stepped(&it));
        if !is_counted && !move_test_into_body(shader, node, is_only_stepped)? {
            mark_header(shader, node)?;
        }
    }
    flatten_sequences(shader)?;
    for node in
        shader.find_where(Kind::Loop, |node| shader.children(node).get(1) == Some(&NodeId::NONE))
    {
        shader.wrap(node, |shader, _| {
            let body = shader.take_children(shader.children(node)[3]);
            statement!(shader, "for (int forever = 0; forever < 1; forever += 0) { $body; }", body)
        })?;
    }
    Ok(())
}

/// If only its test keeps a loop from being counted, puts one that always holds in its place. Says
/// whether it did.
fn move_test_into_body(
    shader: &mut Shader,
    node: NodeId,
    is_only_stepped: impl Fn(&CountedLoop) -> bool,
) -> Result<bool> {
    let [start, test, step, body] = shader.operands(node);
    let (Op::Declaration(index), &[first]) = (shader.op(start), shader.children(start)) else {
        return Ok(false);
    };
    let operands = [shader.name(index), deep_copy(shader, first)];
    let Ok(always) = shader.build(Op::Binary(BinaryOp::GreaterEqual), operands) else {
        return Ok(false);
    };
    let Some(counted) =
        counted_loop(shader, [start, always.id(), step]).ok().filter(is_only_stepped)
    else {
        return Ok(false);
    };
    let is_negative = |value: &Value| matches!(*value, Value::Int(..0) | Value::Float(..0.0));
    let steps_by_negative = counted
        .step
        .and_then(|step| shader.constant(step))
        .is_some_and(|it| it.iter().any(is_negative));
    if (counted.direction == BinaryOp::Subtract) != steps_by_negative {
        shader.set_ops([(always.id(), Op::Binary(BinaryOp::LessEqual))])?;
    }
    let test = shader.take(test);
    shader.set_child(node, 1, always);
    if let Some(test) = test.present() {
        let exit = statement!(shader, "if (!$test) break;", test)?;
        shader.splice(body, 0..0, [exit]);
    }
    Ok(true)
}

/// Moves the start before the loop, and makes sequences of the test and the step, so that
/// flattening moves them in.
fn mark_header(shader: &mut Shader, node: NodeId) -> Result<()> {
    let [start, test, step] = shader.operands(node);
    for part in [test, step].into_iter().filter_map(NodeId::present) {
        shader.wrap(part, |shader, part| shader.build(Op::Sequence, [part]))?;
    }
    if start != NodeId::NONE {
        let start = shader.take(start);
        shader.wrap(node, |shader, rest| block(shader, [start, rest]))?;
    }
    Ok(())
}
