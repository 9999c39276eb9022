//! Defines the built-in functions and integer operators that the target lacks, from
//! `shaders/retarget`.
//!
//! `inverse(m)` becomes `cf_inverse(m)`, and in ESSL 1.00 `i % 3` becomes `cf_remainder(i, 3)`.

use std::fmt::Write;

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::dialect::{Feature, Version};
use crate::target::glsl::{Construct, GlslTarget, integer_operations};
use crate::tree::{
    BinaryOp, Builtin, FunctionId, Kind, NodeId, Op, Overload, Scalar, Shader, Type,
};
use crate::tree_util::{
    Hole, evaluate_once, from_library, function, has_side_effects, parse_function, pin_indices,
    sequence,
};

const LIBRARY: [&str; 4] = [
    include_str!("../../../shaders/retarget/common.glsl"),
    include_str!("../../../shaders/retarget/matrix.glsl"),
    include_str!("../../../shaders/retarget/bits.glsl"),
    include_str!("../../../shaders/retarget/vendor.glsl"),
];

/// Replaces each use of what `version` lacks and the library has.
pub fn fill_missing_builtins(shader: &mut Shader, version: Version) -> Result<()> {
    use_library(shader, version, |_| false)
}

/// The same, and also for the functions that `version` has but that `is_faulty` names.
pub(in crate::transforms) fn use_library(
    shader: &mut Shader,
    version: Version,
    is_faulty: impl Fn(Builtin) -> bool,
) -> Result<()> {
    let target = GlslTarget::new(shader, version);
    let mut stand_ins: HashMap<(Op, Type, Vec<Type>), Option<FunctionId>> = HashMap::new();
    // The bodies of the stand-ins may need others.
    let mut first_new = 0;
    loop {
        let mut nodes = missing(shader, &target, &is_faulty);
        nodes.retain(|&node| node.index() >= first_new && shader.is_attached(node));
        if nodes.is_empty() {
            return Ok(());
        }
        nodes.sort_unstable();
        first_new = shader.node_count();
        for node in nodes {
            let types: Vec<Type> =
                shader.children(node).iter().map(|&operand| shader.ty(operand)).collect();
            let key = (shader.op(node), shader.ty(node), types);
            let found = match stand_ins.get(&key) {
                Some(&known) => known,
                None => stand_in(shader, &target, key.0, key.1, &key.2)?,
            };
            stand_ins.insert(key, found);
            if let (Op::Assign(_), &[target, value]) = (shader.op(node), shader.children(node))
                && has_side_effects(shader, value)
            {
                evaluate_ahead(shader, node, target, value)?;
            }
            shader.set_ops(found.map(|function| (node, Op::Call(function))))?;
        }
    }
}

/// `x <<= f()` reads `x` last, but a call would copy it in first.
fn evaluate_ahead(
    shader: &mut Shader,
    assignment: NodeId,
    target: NodeId,
    value: NodeId,
) -> Result<()> {
    let mut statements = Vec::new();
    pin_indices(shader, target, &mut statements)?;
    shader.wrap(value, |shader, value| evaluate_once(shader, value, &mut statements))?;
    shader.wrap(assignment, |shader, assignment| sequence(shader, statements, assignment))
}

/// The nodes that were ever made for something that is faulty, or that `target` lacks.
fn missing(
    shader: &Shader,
    target: &GlslTarget,
    is_faulty: impl Fn(Builtin) -> bool,
) -> Vec<NodeId> {
    // Lookups, which are most of the calls, have only other spellings.
    let is_lacking = |overload: Overload| {
        !target.has_as_spelled(overload)
            && overload.parameters().first().is_some_and(|it| it.ty.is_numeric())
            && !target.has(Construct::Function(overload))
    };
    let mut nodes = Vec::new();
    for builtin in shader.builtins_ever_called() {
        let is_missing = |&node: &NodeId| {
            is_faulty(builtin) || matches!(shader.op(node), Op::Builtin(it) if is_lacking(it))
        };
        nodes.extend(shader.find_including_detached(builtin).filter(is_missing));
    }
    if !target.has(Construct::Feature(Feature::IntegerOperators)) {
        nodes.extend(integer_operations(shader));
    }
    if !target.has_in_core(Feature::MatrixFromMatrix.availability()) {
        let is_matrix = |&node: &NodeId| shader.ty(node).is_matrix();
        nodes.extend(
            shader
                .find_including_detached(Kind::Construct)
                .filter(|node| is_matrix(node) && shader.children(*node).iter().any(is_matrix)),
        );
    }
    nodes
}

/// A function that does `op` with arguments of `types`, if the library has one.
fn stand_in(
    shader: &mut Shader,
    target: &GlslTarget,
    op: Op,
    result: Type,
    types: &[Type],
) -> Result<Option<FunctionId>> {
    let name = match op {
        Op::Builtin(overload) => overload.function().name(),
        Op::Assign(Some(op)) => {
            let text = format!("$T assign(inout $T x, $U y) {{ return x = x {} y; }}", op.symbol());
            return function!(shader, &text, T = types[0], U = types[1]).map(Some);
        }
        Op::Construct => ["toMat2", "toMat3", "toMat4"][result.columns() as usize - 2],
        Op::Binary(BinaryOp::Remainder) => "remainder",
        Op::Binary(BinaryOp::ShiftLeft) => "shiftLeft",
        Op::Binary(BinaryOp::ShiftRight) => "shiftRight",
        Op::Binary(BinaryOp::BitAnd) => "bitAnd",
        Op::Binary(BinaryOp::BitOr) => "bitOr",
        Op::Binary(BinaryOp::BitXor) => "bitXor",
        _ => "complement",
    };
    // The error belongs at the user's call, and not inside a function that needs `uint` or
    // `floatBitsToUint`.
    let is_too_old = !target.has(Construct::Feature(Feature::Unsigned))
        && types.iter().chain([&result]).any(|ty| ty.scalar() == Some(Scalar::Uint))
        || name.contains("Half") && !target.version.at_least(300, 330);
    if is_too_old || op == Op::Construct && result.columns() != result.rows() {
        return Ok(None);
    }
    match from_library(shader, &LIBRARY, name, types)? {
        Some(function) => Ok(Some(function)),
        None => by_component(shader, name, result, types),
    }
}

/// A function of vectors, made from the library's function of scalars.
fn by_component(
    shader: &mut Shader,
    name: &str,
    result: Type,
    types: &[Type],
) -> Result<Option<FunctionId>> {
    let scalars: Vec<Type> = types.iter().map(|ty| ty.resized(1)).collect();
    let Some(scalar) =
        (if result.is_vector() { from_library(shader, &LIBRARY, name, &scalars)? } else { None })
    else {
        return Ok(None);
    };
    let list = |item: &dyn Fn(usize, Type) -> String| {
        types.iter().enumerate().map(|(at, &ty)| item(at, ty)).collect::<Vec<_>>().join(", ")
    };
    let parameters = list(&|at, ty| format!("{} {}", shader.type_name(ty), ["x", "y", "z"][at]));
    let mut text = format!("$T each({parameters}) {{ return $T(");
    for component in 0..result.rows() {
        let arguments = list(&|at, ty| {
            ["x", "y", "z"][at].to_owned()
                + if ty.is_vector() { [".x", ".y", ".z", ".w"][component as usize] } else { "" }
        });
        let _ = write!(text, "{}$scalar({arguments})", if component > 0 { ", " } else { "" });
    }
    let function = parse_function(
        shader,
        &(text + "); }"),
        [("T", Hole::from(result)), ("scalar", Hole::from(scalar))],
    )?;
    shader[function].name = shader[scalar].name;
    Ok(Some(function))
}
