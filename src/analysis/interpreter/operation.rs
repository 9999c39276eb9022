//! The shapes of operations: their operands, their precision, and where each component goes.
//! Nothing here depends on the type of the facts.

use super::RUNTIME_LENGTH;
use super::call::direction;
use crate::analysis::Operation;
use crate::tree::evaluate::{self, Operand};
use crate::tree::{
    BinaryOp, Builtin, Direction, Length, NodeId, Op, Precision, Scalar, Shader, Type, Value,
};

pub(in crate::analysis) fn precision_of_operands(shader: &Shader, node: NodeId) -> Precision {
    let mut highest = Precision::None;
    for &operand in shader.children(node) {
        highest = highest.max(shader.precision(operand));
    }
    highest
}

/// What the operator or built-in call `node` does. `types` is a buffer for its operands' types.
pub(super) fn operation_of<'a>(
    shader: &Shader,
    node: NodeId,
    types: &'a mut Vec<Type>,
) -> Operation<'a> {
    types.clear();
    for (position, &operand) in shader.children(node).iter().enumerate() {
        if direction(shader, node, position) != Direction::Out {
            types.push(shader.ty(operand));
        }
    }
    let precision = shader.precision(node).or(precision_of_operands(shader, node));
    Operation { op: shader.op(node), ty: shader.ty(node), precision, operands: types }
}

/// The `op` that `node`, which is `+=`, `++` or the like, applies. `types` is a buffer.
pub(super) fn update_of<'a>(
    shader: &Shader,
    node: NodeId,
    op: BinaryOp,
    types: &'a mut [Type; 2],
) -> Operation<'a> {
    let ty = shader.ty(node);
    *types = match *shader.children(node) {
        [_, right] => [ty, shader.ty(right)],
        _ => [ty, ty.resized(1)],
    };
    let precision =
        if op.is_shift() { shader.precision(node) } else { precision_of_operands(shader, node) };
    Operation { op: Op::Binary(op), ty, precision, operands: types }
}

/// The step of `++` and `--` on a `ty`.
pub(super) fn one(ty: Type) -> Value {
    evaluate::convert(Value::Int(1), ty.scalar().unwrap_or(Scalar::Int))
}

/// The result of `.length()` on a `ty`. Only a run knows that of an array whose size is not fixed.
pub(super) fn known_length(shader: &Shader, ty: Type, is_run: bool) -> Option<Value> {
    let (_, length) = shader.types.element(ty)?;
    if !is_run && !matches!(length, Length::Fixed(_)) {
        return None;
    }
    Some(Value::Int(length.get().unwrap_or(RUNTIME_LENGTH).into()))
}

/// What a constructor does with the components of its arguments.
pub(super) enum Construction {
    /// They are the components of the array or struct as they stand.
    Aggregate,
    /// A combined sampler stands for its texture.
    Sampler,
    /// It converts from or to a buffer reference.
    Address,
    /// It converts them in order.
    InOrder,
    /// It converts a scalar, and repeats that.
    Splat,
    /// It makes a matrix from one scalar or matrix of this type. See [`matrix_sources`].
    Matrix(Type),
    Unknown,
}

impl Construction {
    pub fn of(shader: &Shader, node: NodeId) -> Self {
        let ty = shader.ty(node);
        // This is `{}` of a type whose zero the tree cannot hold.
        if shader.children(node).is_empty() {
            return Self::Unknown;
        }
        if ty.is_array() || ty.is_struct() {
            return Self::Aggregate;
        }
        if ty.is_opaque() {
            return Self::Sampler;
        }
        let arguments = shader.children(node);
        let mut has_reference = ty.is_reference();
        let mut is_numeric = ty.is_numeric();
        for &argument in arguments {
            has_reference |= shader.ty(argument).is_reference();
            is_numeric &= shader.ty(argument).is_numeric();
        }
        match *arguments {
            _ if has_reference => Self::Address,
            _ if !is_numeric => Self::Unknown,
            [only] if ty.is_matrix() && !shader.ty(only).is_vector() => {
                Self::Matrix(shader.ty(only))
            }
            [only] if shader.ty(only).is_scalar() => Self::Splat,
            _ => Self::InOrder,
        }
    }
}

/// Where a component of a constructed matrix comes from.
pub(super) enum MatrixSource {
    /// This component of the argument.
    Argument(usize),
    /// The identity matrix.
    Constant(Value),
}

/// The source of each component of a matrix `ty` that is constructed from one `argument`.
///
/// Evaluating the constructor on numbered components shows where each one goes.
pub(super) fn matrix_sources(shader: &Shader, ty: Type, argument: Type) -> Vec<MatrixSource> {
    // 0 and 1 are the components of the identity matrix.
    const FIRST_NUMBER: f64 = 2.0;
    let mut numbers = Vec::new();
    for component in 0..argument.components() {
        numbers.push(Value::Float(FIRST_NUMBER + f64::from(component)));
    }
    let operand = Operand { ty: argument, values: &numbers };
    let mut results = Vec::new();
    evaluate::operation(&shader.types, Op::Construct, ty, &[operand], &mut results);
    let mut sources = Vec::with_capacity(results.len());
    for &result in &results {
        sources.push(match numbers.iter().position(|&number| number == result) {
            Some(component) => MatrixSource::Argument(component),
            None => MatrixSource::Constant(result),
        });
    }
    sources
}

/// Whether each component of the result comes from the same component of each operand.
pub(super) fn goes_by_component(operation: &Operation<'_>) -> bool {
    match (operation.op, operation.operands) {
        (Op::Binary(BinaryOp::Multiply), &[left, right]) => {
            left.is_scalar() || right.is_scalar() || !left.is_matrix() && !right.is_matrix()
        }
        (Op::Binary(op), _) => !op.is_equality(),
        (Op::Builtin(overload), _) => is_componentwise(overload.function()),
        (op, _) => matches!(op, Op::Unary(_)),
    }
}

#[rustfmt::skip]
fn is_componentwise(function: Builtin) -> bool {
    use Builtin::*;
    matches!(
        function,
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan
        | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh
        | Pow | Exp | Log | Exp2 | Log2 | Sqrt | Inversesqrt | Ldexp
        | Abs | Sign | Floor | Trunc | Round | RoundEven | Ceil | Fract | Mod
        | Min | Max | Clamp | Mix | Step | Smoothstep | Isnan | Isinf | Fma
        | LessThan | LessThanEqual | GreaterThan | GreaterThanEqual | Equal | NotEqual | Not
    )
}
