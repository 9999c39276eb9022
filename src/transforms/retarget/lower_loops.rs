//! Gives every loop the one form that WebGL 1 accepts (ESSL 1.00, Appendix A). No loop gets a
//! bound that it did not have.
//!
//! - `for (int i = 0; i < n; i++) b` becomes
//!   `for (int i = 0; i >= 0; i++) { if (!(i < n)) break; b }`, in which `i` may still index arrays
//! - `while (c) b` becomes `for (int t = 0; t < 1; t += 0) { if (!c) break; b }`, and so does any
//!   other loop

use super::goes_down_to_appendix_a;
use crate::diagnostic::Result;
use crate::dialect::Version;
use crate::transforms::normalize::flatten_sequences;
use crate::tree::{BinaryOp, CountedLoop, Kind, NodeId, Op, Shader, Subtree, Value, counted_loop};
use crate::tree_util::{block, deep_copy, is_written, statement};

/// Lowers the loops, if the shader goes down to ESSL 1.00.
pub fn lower_loops(shader: &mut Shader, version: Version) -> Result<()> {
    if !goes_down_to_appendix_a(shader, version) || !shader.may_contain(Kind::Loop) {
        return Ok(());
    }
    let writes = count_writes(shader);
    for node in shader.find(Kind::Loop) {
        let is_counted = as_counted_loop(shader, shader.operands(node), &writes).is_some();
        if !is_counted && !move_test_into_body(shader, node, &writes)? {
            mark_header(shader, node)?;
        }
    }
    flatten_sequences(shader)?;
    for node in shader.find(Kind::Loop) {
        let [_, test, _, body] = shader.operands(node);
        if test == NodeId::NONE {
            shader.wrap(node, |shader, _| endless_loop(shader, body))?;
        }
    }
    Ok(())
}

/// For each variable, how many places write it.
fn count_writes(shader: &Shader) -> Vec<u32> {
    let mut writes = vec![0; shader.variable_ids().len()];
    for node in shader.find(Kind::Symbol) {
        if let Some(variable) = shader.symbol(node)
            && is_written(shader, node)
        {
            writes[variable.index()] += 1;
        }
    }
    writes
}

/// The loop with this start, test and step, if it is counted and only the step writes its index.
fn as_counted_loop(shader: &Shader, header: [NodeId; 3], writes: &[u32]) -> Option<CountedLoop> {
    let counted = counted_loop(shader, header).ok()?;
    (writes[counted.index.index()] == 1).then_some(counted)
}

/// If only its test keeps a loop from being counted, moves the test into the body and puts one that
/// always holds in its place. Returns whether it did.
fn move_test_into_body(shader: &mut Shader, node: NodeId, writes: &[u32]) -> Result<bool> {
    const TEST_POSITION: usize = 1;
    let [start, test, step, body] = shader.operands(node);
    let Op::Declaration(index) = shader.op(start) else { return Ok(false) };
    let &[first_value] = shader.children(start) else { return Ok(false) };
    let operands = [shader.name(index), deep_copy(shader, first_value)];
    let Ok(always) = shader.build(Op::Binary(BinaryOp::GreaterEqual), operands) else {
        return Ok(false);
    };
    let Some(counted) = as_counted_loop(shader, [start, always.id(), step], writes) else {
        return Ok(false);
    };
    if counts_down(shader, &counted) {
        shader.set_ops([(always.id(), Op::Binary(BinaryOp::LessEqual))])?;
    }
    let test = shader.take(test);
    shader.set_child(node, TEST_POSITION, always);
    if let Some(test) = test.present() {
        let exit = statement!(shader, "if (!$test) break;", test)?;
        shader.splice(body, 0..0, [exit]);
    }
    Ok(true)
}

fn counts_down(shader: &Shader, counted: &CountedLoop) -> bool {
    let is_negative = |value: &Value| matches!(*value, Value::Int(..0) | Value::Float(..0.0));
    let step = counted.step.and_then(|step| shader.constant(step));
    let is_step_negative = step.is_some_and(|values| values.iter().any(is_negative));
    let subtracts = counted.direction == BinaryOp::Subtract;
    subtracts != is_step_negative
}

/// Moves the start before the loop. It also makes sequences of the test and the step, which
/// flattening then moves into the body.
fn mark_header(shader: &mut Shader, node: NodeId) -> Result<()> {
    let [start, test, step] = shader.operands(node);
    for part in [test, step] {
        if part != NodeId::NONE {
            shader.wrap(part, |shader, part| shader.build(Op::Sequence, [part]))?;
        }
    }
    if start != NodeId::NONE {
        let start = shader.take(start);
        shader.wrap(node, |shader, rest| block(shader, [start, rest]))?;
    }
    Ok(())
}

fn endless_loop(shader: &mut Shader, body: NodeId) -> Result<Subtree> {
    let body = shader.take_children(body);
    statement!(shader, "for (int forever = 0; forever < 1; forever += 0) { $body; }", body)
}
