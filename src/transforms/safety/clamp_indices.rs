//! Clamps each computed index to its array, matrix or vector.
//!
//! `a[i]` becomes `a[int(clamp(float(i), 0.0, 7.0))]`. It goes through `float` because ESSL 1.00
//! has no integer `clamp`, and Qualcomm's is faulty. Runtime-sized arrays are left to robust buffer
//! access. An index into the vertices of an input patch is clamped to `gl_PatchVerticesIn`.

use crate::analysis::retain_unproved_indices;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::transforms::normalize::global_constant;
use crate::tree::{
    Builtin, Kind, Length, NodeId, Op, Precision, Shader, Storage, Subtree, Type, UnaryOp,
    VariableId,
};
use crate::tree_util::{
    array_length, call_builtin, declare_global, expression, float, int, is_written,
};

/// Clamps every index that is not proved to be in range.
pub fn clamp_indices(shader: &mut Shader) -> Result<()> {
    let mut precise_zero = None;
    let mut indexings = shader.find_where(Kind::Index, |node| needs_clamp(shader, node));
    for node in Vec::from_iter(indexings.extract_if(.., |node| reads_patch(shader, *node))) {
        let [_, index] = shader.operands(node);
        shader.wrap(index, |shader, index| {
            expression!(shader, "clamp(int($index), 0, gl_PatchVerticesIn - 1)", index)
        })?;
    }
    retain_unproved_indices(shader, &mut indexings);
    for node in indexings {
        let [base, mut index] = shader.operands(node);
        let Some((_, length)) = shader.types.element(shader.ty(base)) else { continue };
        // `nonuniformEXT` must stay on the value that indexes.
        let mut mark = None;
        if shader.op(index) == Op::Unary(UnaryOp::Nonuniform) {
            mark = Some(index);
            index = shader.children(index)[0];
        }
        shader.wrap(index, |shader, index| clamped(shader, index, length, &mut precise_zero))?;
        shader.retype(mark)?;
    }
    Ok(())
}

fn needs_clamp(shader: &Shader, node: NodeId) -> bool {
    let [base, index] = shader.operands(node);
    if shader.constant(index).is_some() {
        return false;
    }
    let Some((_, length)) = shader.types.element(shader.ty(base)) else { return false };
    length != Length::Unsized
        && !writes_own_vertex(shader, node)
        && shader.enclosing_function(node).is_some()
}

/// Whether `node` selects a vertex of the input patch, which may have fewer than its type says.
fn reads_patch(shader: &Shader, node: NodeId) -> bool {
    let [base] = shader.operands(node);
    matches!(shader.stage(), Stage::TessControl | Stage::TessEvaluation)
        && shader.symbol(base).is_some_and(|id| {
            shader[id].storage == Storage::In && shader[id].is_per_vertex(shader.stage())
        })
}

/// Whether `node` is a store to a per-vertex output, whose index must be exactly `gl_InvocationID`.
fn writes_own_vertex(shader: &Shader, node: NodeId) -> bool {
    let [base] = shader.operands(node);
    let Some(id) = shader.symbol(base) else { return false };
    shader.stage() == Stage::TessControl
        && shader[id].storage == Storage::Out
        && shader[id].is_per_vertex(shader.stage())
        && is_written(shader, node)
}

/// The longest array whose every index a `float` of `precision` holds exactly.
fn exact_range(precision: Precision) -> u32 {
    match precision {
        Precision::Low => 2,
        Precision::Medium => 1 << 10,
        Precision::High | Precision::None => 1 << 24,
    }
}

fn clamped(
    shader: &mut Shader,
    mut index: Subtree,
    length: Length,
    precise_zero: &mut Option<VariableId>,
) -> Result<Subtree> {
    let count = match length {
        Length::Fixed(count) if count <= exact_range(Precision::High) => count,
        _ => {
            let length = array_length(shader, length)?;
            return expression!(shader, "clamp(int($index), 0, $length - 1)", index, length);
        }
    };
    // The conversion has the precision of its operand, and only an operand of a higher one can
    // raise that.
    if count > exact_range(shader.precision(index.id())) {
        let zero = match *precise_zero {
            Some(zero) => zero,
            None => *precise_zero.insert(declare_precise_zero(shader)?),
        };
        index = expression!(shader, "int($index) + $zero", index, zero)?;
    }
    let arguments = [
        shader.construct(Type::FLOAT, [index])?,
        float(shader, 0.0),
        float(shader, (count - 1) as f32),
    ];
    let inside = call_builtin(shader, Builtin::Clamp, arguments)?;
    shader.construct(Type::INT, [inside])
}

/// Declares an `int` constant of 0 with the highest precision.
fn declare_precise_zero(shader: &mut Shader) -> Result<VariableId> {
    let value = int(shader, 0);
    let zero = global_constant(shader, value.id(), Precision::None);
    declare_global(shader, zero, Some(value))
}
