//! Defines the operators and constructors of matrices that other languages lack.
//!
//! `m + 1.0` becomes `cf_add(m, 1.0)`, and `mat3(a * b)` becomes `cf_mat3(a * b)`. What is left is
//! sums and differences of two matrices, products, and constructors that are given each column,
//! each component, or a larger matrix by its name.

use super::{STEPS, find_rare, make_target_repeatable, take_update, with_statements};
use crate::diagnostic::Result;
use crate::target::operands::is_plain_crop;
use crate::tree::{
    BinaryOp, ComponentSource, Kind, NodeId, Op, Shader, Subtree, Type, UnaryOp, Value, VariableId,
};
use crate::tree_util::{
    assign, component, deep_copy, evaluate_once, has_side_effects, index, outline, swizzle,
};

const BY_COMPONENT: [(BinaryOp, &str); 3] =
    [(BinaryOp::Add, "add"), (BinaryOp::Subtract, "subtract"), (BinaryOp::Divide, "divide")];

/// Rewrites each such operation.
pub fn spell_out_matrices(shader: &mut Shader) -> Result<()> {
    let is_matrix = |shader: &Shader, node: NodeId| shader.ty(node).is_matrix();
    let is_compound = |node| match shader.op(node) {
        Op::Assign(Some(op)) => {
            let &[_, value] = shader.children(node) else { return false };
            is_matrix(shader, value) && op == BinaryOp::Multiply
                || is_missing(op, [shader.ty(node), shader.ty(value)])
        }
        _ => false,
    };
    let mut updates = find_rare(shader, [Kind::Assign], is_compound);
    updates.extend(find_rare(shader, STEPS, |node| is_matrix(shader, node)));
    for update in updates {
        with_statements(shader, update, |shader, _, statements| {
            expand(shader, update, statements)
        })?;
    }
    for (op, name) in BY_COMPONENT {
        let nodes = find_rare(shader, [op], |node| {
            is_matrix(shader, node)
                && matches!(*shader.children(node), [left, right]
                    if is_missing(op, [shader.ty(left), shader.ty(right)]))
        });
        by_columns(shader, nodes, name, Op::Binary(op))?;
    }
    let negations = find_rare(shader, [UnaryOp::Negate], |node| is_matrix(shader, node));
    by_columns(shader, negations, "negate", Op::Unary(UnaryOp::Negate))?;

    let mut constructors = find_rare(shader, [Kind::Construct], |node| reshapes(shader, node));
    while let Some(&first) = constructors.first() {
        let ty = shader.ty(first);
        let alike = constructors.extract_if(.., |node| shader.ty(*node) == ty).collect();
        outline(shader, alike, &shader.type_name(ty), construct)?;
    }
    Ok(())
}

fn is_missing(op: BinaryOp, [left, right]: [Type; 2]) -> bool {
    (left.is_matrix() || right.is_matrix())
        && (op == BinaryOp::Divide || op != BinaryOp::Multiply && left != right)
}

/// `m += x` as `m = m + x`, and `m++` likewise.
fn expand(shader: &mut Shader, update: NodeId, statements: &mut Vec<Subtree>) -> Result<Subtree> {
    make_target_repeatable(shader, update, statements)?;
    let [target] = shader.operands(update);
    let is_postfix = matches!(shader.op(update), Op::Unary(op) if op.is_postfix());
    let (op, mut value) = take_update(shader, update);
    if has_side_effects(shader, value.id()) {
        value = evaluate_once(shader, value, statements)?;
    }
    let mut old = deep_copy(shader, target);
    let mut result = None;
    if is_postfix {
        old = evaluate_once(shader, old, statements)?;
        result = Some(deep_copy(shader, old.id()));
    }
    let new = shader.build(Op::Binary(op.unwrap_or(BinaryOp::Add)), [old, value])?;
    let target = shader.take(target);
    let store = assign(shader, target, new)?;
    Ok(match result {
        Some(old) => {
            statements.push(store);
            old
        }
        None => store,
    })
}

/// Makes each of `nodes` a call of a function that applies `op` to each column.
fn by_columns(shader: &mut Shader, nodes: Vec<NodeId>, name: &str, op: Op) -> Result<()> {
    outline(shader, nodes, name, |shader, ty, parameters| {
        let mut columns = Vec::new();
        for column in 0..ty.columns() {
            let mut operands = Vec::new();
            for &parameter in parameters {
                let whole = shader.name(parameter);
                let is_matrix = shader[parameter].ty.is_matrix();
                operands.push(if is_matrix { index(shader, whole, column)? } else { whole });
            }
            columns.push(shader.build(op, operands)?);
        }
        shader.construct(ty, columns)
    })
}

/// Whether `constructor` makes or takes a matrix in another way than by its columns or components.
fn reshapes(shader: &Shader, constructor: NodeId) -> bool {
    let ty = shader.ty(constructor);
    let arguments = shader.children(constructor);
    let mut given = arguments.iter().map(|&argument| shader.ty(argument));
    if !ty.is_matrix() {
        return ty.is_numeric() && given.any(Type::is_matrix);
    }
    let count = arguments.len() as u32;
    let has_columns =
        count == ty.columns() && given.clone().all(|it| it.is_vector() && it.rows() == ty.rows());
    let has_components = count == ty.components() && given.clone().all(Type::is_scalar);
    !(has_columns || has_components || given.eq([ty]) || is_plain_crop(shader, constructor))
}

fn construct(shader: &mut Shader, ty: Type, parameters: &[VariableId]) -> Result<Subtree> {
    let types: Vec<Type> = parameters.iter().map(|&parameter| shader[parameter].ty).collect();
    let mut parts = Vec::new();
    if let [matrix] = types[..]
        && matrix.columns() >= ty.columns()
        && matrix.rows() >= ty.rows()
        && ty.is_matrix()
    {
        for column in 0..ty.columns() {
            let whole = shader.name(parameters[0]);
            let column = index(shader, whole, column)?;
            parts.push(swizzle(shader, column, &[0, 1, 2, 3][..ty.rows() as usize])?);
        }
        return shader.construct(ty, parts);
    }
    for position in 0..ty.components() {
        parts.push(match ComponentSource::of(ty, position, types.iter().copied()) {
            Some(ComponentSource::Argument { position, component: own }) => {
                component(shader, parameters[position], own)?
            }
            source => {
                let number = if source == Some(ComponentSource::One) { 1.0 } else { 0.0 };
                shader.literal(ty.resized(1), &[Value::Float(number)])
            }
        });
    }
    shader.construct(ty, parts)
}
