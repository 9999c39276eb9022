//! Defines the built-in functions and integer operators that the target lacks, from
//! `shaders/retarget`.
//!
//! `inverse(m)` becomes `cf_inverse(m)`, and in ESSL 1.00 `i % 3` becomes `cf_remainder(i, 3)`.

use hashbrown::HashMap;

use super::broadcasts_to_shuffles::broadcasts_to_shuffles;
use crate::diagnostic::Result;
use crate::dialect::{Feature, Version};
use crate::target::glsl::{Construct, GlslTarget, integer_operations};
use crate::tree::{
    BinaryOp, Builtin, FunctionId, Kind, NodeId, Op, Overload, Scalar, Shader, Type,
};
use crate::tree_util::{evaluate_value_first, from_library, function};

const LIBRARY: [&str; 4] = [
    include_str!("../../../shaders/retarget/common.glsl"),
    include_str!("../../../shaders/retarget/matrix.glsl"),
    include_str!("../../../shaders/retarget/bits.glsl"),
    include_str!("../../../shaders/retarget/vendor.glsl"),
];

/// Replaces each use of what `version` lacks and the library has.
pub fn fill_missing_builtins(shader: &mut Shader, version: Version) -> Result<()> {
    broadcasts_to_shuffles(shader)?;
    use_library(shader, version, |_| false)
}

/// An operation on particular types.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    op: Op,
    result: Type,
    operands: Vec<Type>,
}

impl Signature {
    fn of(shader: &Shader, node: NodeId) -> Self {
        let mut operands = Vec::new();
        for &operand in shader.children(node) {
            operands.push(shader.ty(operand));
        }
        Self { op: shader.op(node), result: shader.ty(node), operands }
    }

    fn involves(&self, scalar: Scalar) -> bool {
        let has_scalar = |ty: &Type| ty.scalar() == Some(scalar);
        has_scalar(&self.result) || self.operands.iter().any(has_scalar)
    }
}

/// Replaces each use of what the library has, if `version` lacks it or `is_faulty` holds for it.
pub(in crate::transforms) fn use_library(
    shader: &mut Shader,
    version: Version,
    is_faulty: fn(Builtin) -> bool,
) -> Result<()> {
    let target = GlslTarget::new(shader, version);
    let mut replacements: HashMap<Signature, Option<FunctionId>> = HashMap::new();
    // The bodies of the replacements may need others, so each round looks at the new nodes.
    let mut first_new = 0;
    loop {
        let mut nodes = missing(shader, &target, is_faulty);
        nodes.retain(|&node| node.index() >= first_new && shader.is_attached(node));
        if nodes.is_empty() {
            return Ok(());
        }
        nodes.sort_unstable();
        first_new = shader.node_count();
        for node in nodes {
            let signature = Signature::of(shader, node);
            let found = match replacements.get(&signature) {
                Some(&known) => known,
                None => replacement(shader, &target, &signature)?,
            };
            replacements.insert(signature, found);
            if let Op::Assign(_) = shader.op(node) {
                evaluate_value_first(shader, node)?;
            }
            if let Some(function) = found {
                shader.set_ops([(node, Op::Call(function))])?;
            }
        }
    }
}

/// The nodes for something that is faulty, or that `target` lacks. Some may be detached.
fn missing(shader: &Shader, target: &GlslTarget, is_faulty: fn(Builtin) -> bool) -> Vec<NodeId> {
    let mut nodes = Vec::new();
    for builtin in shader.builtins_ever_called() {
        let is_faulty = is_faulty(builtin);
        for node in shader.find_including_detached(builtin) {
            if is_faulty || matches!(shader.op(node), Op::Builtin(called) if lacks(target, called))
            {
                nodes.push(node);
            }
        }
    }
    if !target.has_feature(Feature::IntegerOperators) {
        nodes.append(&mut integer_operations(shader));
    }
    if !target.has_in_core(Feature::MatrixFromMatrix.availability()) {
        let is_matrix = |node: &NodeId| shader.ty(*node).is_matrix();
        for node in shader.find_including_detached(Kind::Construct) {
            if is_matrix(&node) && shader.children(node).iter().any(is_matrix) {
                nodes.push(node);
            }
        }
    }
    nodes
}

/// Whether `target` has no spelling of `overload`. Texture lookups are skipped: they are most of
/// the calls, and the library has none.
fn lacks(target: &GlslTarget, overload: Overload) -> bool {
    !target.has_as_spelled(overload)
        && overload.parameters().first().is_some_and(|first| first.ty.is_numeric())
        && !target.has(Construct::Function(overload))
}

/// A function that computes `signature`, if the library has one.
fn replacement(
    shader: &mut Shader,
    target: &GlslTarget,
    signature: &Signature,
) -> Result<Option<FunctionId>> {
    let operands = &signature.operands;
    if let Op::Assign(Some(op)) = signature.op {
        let text = format!("$T assign(inout $T x, $U y) {{ return x = x {} y; }}", op.symbol());
        return function!(shader, &text, T = operands[0], U = operands[1]).map(Some);
    }
    let Some(name) = library_name(signature) else { return Ok(None) };
    // The error belongs at the user's call, and not inside a function that needs `uint` or
    // `floatBitsToUint`.
    let lacks_uint = signature.involves(Scalar::Uint) && !target.has_feature(Feature::Unsigned);
    let lacks_bit_casts = name.contains("Half") && !target.version.at_least(300, 330);
    if lacks_uint || lacks_bit_casts {
        return Ok(None);
    }
    match from_library(shader, &LIBRARY, name, operands)? {
        Some(function) => Ok(Some(function)),
        None if signature.result.is_vector() => by_component(shader, name, signature),
        None => Ok(None),
    }
}

fn library_name(signature: &Signature) -> Option<&'static str> {
    Some(match signature.op {
        Op::Builtin(overload) => overload.function().name(),
        Op::Construct => match (signature.result.columns(), signature.result.rows()) {
            (2, 2) => "toMat2",
            (3, 3) => "toMat3",
            (4, 4) => "toMat4",
            _ => return None,
        },
        Op::Binary(BinaryOp::Remainder) => "remainder",
        Op::Binary(BinaryOp::ShiftLeft) => "shiftLeft",
        Op::Binary(BinaryOp::ShiftRight) => "shiftRight",
        Op::Binary(BinaryOp::BitAnd) => "bitAnd",
        Op::Binary(BinaryOp::BitOr) => "bitOr",
        Op::Binary(BinaryOp::BitXor) => "bitXor",
        _ => "complement",
    })
}

/// A function of vectors, made from the library's function of scalars, such as
/// `ivec2 each(ivec2 x, int y) { return ivec2(scalar(x.x, y), scalar(x.y, y)); }`.
fn by_component(
    shader: &mut Shader,
    name: &str,
    signature: &Signature,
) -> Result<Option<FunctionId>> {
    const PARAMETERS: [&str; 3] = ["x", "y", "z"];
    const COMPONENTS: [&str; 4] = [".x", ".y", ".z", ".w"];
    let Signature { result, ref operands, .. } = *signature;
    let mut scalars = Vec::new();
    for ty in operands {
        scalars.push(ty.resized(1));
    }
    let Some(scalar) = from_library(shader, &LIBRARY, name, &scalars)? else { return Ok(None) };

    let mut parameters = Vec::new();
    for (&ty, parameter) in operands.iter().zip(PARAMETERS) {
        parameters.push(format!("{} {parameter}", shader.type_name(ty)));
    }
    let mut calls = Vec::new();
    for &component in &COMPONENTS[..result.rows() as usize] {
        let mut arguments = Vec::new();
        for (ty, parameter) in operands.iter().zip(PARAMETERS) {
            let selection = if ty.is_vector() { component } else { "" };
            arguments.push(format!("{parameter}{selection}"));
        }
        calls.push(format!("$scalar({})", arguments.join(", ")));
    }
    let text = format!("$T each({}) {{ return $T({}); }}", parameters.join(", "), calls.join(", "));
    let function = function!(shader, &text, T = result, scalar)?;
    shader[function].name = shader[scalar].name;
    Ok(Some(function))
}
