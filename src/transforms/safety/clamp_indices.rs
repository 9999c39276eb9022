//! Clamps each computed index to its array, matrix or vector.
//!
//! `a[i]` becomes `a[int(clamp(float(i), 0.0, 7.0))]`. It goes through `float` because ESSL 1.00
//! has no integer `clamp`, and Qualcomm's is faulty. Runtime-sized arrays are left to robust buffer
//! access.

use crate::analysis::retain_unproved_indices;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::tree::{
    Builtin, Kind, Known, Length, Name, NodeId, Op, Precision, Qualifiers, Shader, Storage,
    Subtree, Type, UnaryOp, Value, Variable, VariableId,
};
use crate::tree_util::{array_length, call_builtin, declare_global, expression, float};

/// Clamps every index that is not proved to be in range.
pub fn clamp_indices(shader: &mut Shader) -> Result<()> {
    let mut precise_zero = None;
    let mut indexings = shader.find_where(Kind::Index, |node| needs_clamp(shader, node));
    retain_unproved_indices(shader, &mut indexings);
    for node in indexings {
        let [base, mut index] = shader.operands(node);
        let Some((_, length)) = shader.types.element(shader.ty(base)) else { continue };
        // The mark must stay on the value that indexes.
        let mark = (shader.op(index) == Op::Unary(UnaryOp::Nonuniform)).then_some(index);
        index = mark.map_or(index, |mark| shader.children(mark)[0]);
        shader.wrap(index, |shader, index| clamped(shader, index, length, &mut precise_zero))?;
        shader.retype(mark)?;
    }
    Ok(())
}

fn needs_clamp(shader: &Shader, node: NodeId) -> bool {
    let [base, index] = shader.operands(node);
    let is_own_vertex = |variable: VariableId| {
        shader.stage() == Stage::TessControl
            && shader[variable].storage == Storage::Out
            && crate::tree_util::is_written(shader, node)
    };
    shader.constant(index).is_none()
        && shader
            .types
            .element(shader.ty(base))
            .is_some_and(|(_, length)| length != Length::Unsized)
        && !shader.symbol(base).is_some_and(|variable| {
            shader[variable].is_per_vertex(shader.stage()) && is_own_vertex(variable)
        })
        && shader.enclosing_function(node).is_some()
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
            return expression!(
                shader,
                "clamp(int($index), 0, $length - 1)",
                index,
                length = array_length(shader, length)?
            );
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

fn declare_precise_zero(shader: &mut Shader) -> Result<VariableId> {
    let value = shader.add_values(&[Value::Int(0)]);
    let zero = Variable::internal(Name::TEMPORARY, Type::INT, Precision::None, Storage::Global);
    let zero = Variable { qualifiers: Qualifiers::CONST, known: Known::Constant(value), ..zero };
    let initializer = crate::tree_util::int(shader, 0);
    declare_global(shader, zero, Some(initializer))
}
