//! Hides from WGSL's compiler the constants and overrides that would make it reject the shader.
//!
//! `if (N != 0) x = 8 / N;` becomes `if (N != 0) x = 8 / cf_runtime(N);`
//!
//! WGSL evaluates all that it can before the shader runs, in dead code too. What GLSL merely leaves
//! undefined is then an error. The result of a call is never known that early, and a driver still
//! folds it.

use hashbrown::HashMap;

use super::find_rare;
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, Builtin, FunctionId, Key, Kind, Known, Length, NodeId, Op, Scalar, Shader, Type,
    Value,
};
use crate::tree_util::{expression, function};

const ARITHMETIC: [BinaryOp; 7] = {
    use BinaryOp::*;
    [Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight]
};

const SHUFFLES: [Builtin; 6] = {
    use Builtin::*;
    [
        SubgroupShuffle,
        SubgroupShuffleXor,
        SubgroupShuffleUp,
        SubgroupShuffleDown,
        SubgroupBroadcast,
        ReadInvocationARB,
    ]
};

/// Wraps each such operand in a call.
pub fn hide_constants(shader: &mut Shader) -> Result<()> {
    let mut functions: HashMap<Type, FunctionId> = HashMap::new();
    if shader.variable_ids().any(|id| matches!(shader[id].known, Known::Specialized(_))) {
        let selections = [Kind::Index, Kind::Field, Kind::Swizzle, Kind::Ternary];
        for node in find_rare(shader, selections, |it| specialized_whole(shader, it).is_some()) {
            if let Some(whole) = specialized_whole(shader, node) {
                hide(shader, node, whole, &mut functions)?;
            }
        }
    }
    let keys = ARITHMETIC.map(Key::from).into_iter();
    let keys = keys.chain([Kind::Assign, Kind::Index, Kind::Construct].map(Key::from));
    let keys = keys.chain(shader.builtins_ever_called().map(Key::from));
    for node in find_rare(shader, keys, |node| risky_operand(shader, node).is_some()) {
        // Hiding an operand of an earlier node may have hidden this one too.
        if let Some(operand) = risky_operand(shader, node) {
            hide(shader, node, operand, &mut functions)?;
        }
    }
    Ok(())
}

/// Hides an `operand` of `node`. `functions` has the one for each type.
fn hide(
    shader: &mut Shader,
    node: NodeId,
    operand: NodeId,
    functions: &mut HashMap<Type, FunctionId>,
) -> Result<()> {
    if shader.enclosing_function(node).is_none() {
        return guard_divisor(shader, node);
    }
    let ty = shader.ty(operand);
    let identity = match functions.get(&ty) {
        Some(&identity) => identity,
        None => {
            let ty = (ty, shader.highest_precision(ty));
            function!(shader, "$ty runtime($ty value) { return value; }", ty)?
        }
    };
    functions.insert(ty, identity);
    shader.wrap(operand, |shader, operand| shader.build(Op::Call(identity), [operand]))
}

/// The initialiser of an override can call nothing. SPIR-V leaves this quotient undefined.
fn guard_divisor(shader: &mut Shader, node: NodeId) -> Result<()> {
    if !matches!(shader.op(node), Op::Binary(BinaryOp::Divide | BinaryOp::Remainder)) {
        return Ok(());
    }
    let [_, divisor] = shader.operands(node);
    let ty = shader.ty(divisor);
    if !ty.is_scalar() || !ty.is_integer() {
        return Ok(());
    }
    shader.wrap(divisor, |shader, divisor| {
        expression!(shader, "$divisor + $ty($divisor == $ty(0))", divisor, ty)
    })
}

/// The operand of `node` that must not be known early, if it is.
#[inline(always)]
fn risky_operand(shader: &Shader, node: NodeId) -> Option<NodeId> {
    match (shader.op(node), shader.children(node)) {
        (Op::Binary(op) | Op::Assign(Some(op)), &[left, right]) => {
            is_risky_operator(shader, op, [left, right]).then_some(right)
        }
        (Op::Index, &[base, index]) => is_risky_index(shader, base, index).then_some(index),
        (Op::Builtin(overload), arguments @ [_, ..]) => {
            risky_argument(shader, overload.function(), arguments)
        }
        // The conversion may overflow.
        (Op::Construct, &[argument]) => {
            let narrows = shader.ty(node).scalar().is_some_and(|to| {
                let is_from_float = shader.ty(argument).is_float();
                to.bits() < 32 || is_from_float && (to.is_integer() || to == Scalar::Float)
            }) && shader.ty(node).scalar() != shader.ty(argument).scalar();
            (narrows && is_early(shader, argument)).then_some(argument)
        }
        _ => None,
    }
}

#[inline]
fn is_early(shader: &Shader, node: NodeId) -> bool {
    match shader.op(node) {
        Op::Constant(_) => true,
        Op::Symbol(id) => shader[id].known != Known::Nothing,
        Op::Empty => false,
        _ => shader.is_constant_expression(node),
    }
}

/// The vector, array or struct of overrides that `node` selects from, or the condition that chooses
/// between two such vectors. naga fails on either once the overrides are set.
fn specialized_whole(shader: &Shader, node: NodeId) -> Option<NodeId> {
    let &whole = shader.children(node).first()?;
    if shader.op(node) == Op::Ternary {
        return (shader.ty(node).is_vector() && is_early(shader, node)).then_some(whole);
    }
    let is_builtin = shader.symbol(whole).is_some_and(|id| shader[id].builtin.is_some());
    let has_override =
        || !shader.is_computed_from(whole, |it| matches!(it.known, Known::Constant(_)));
    (is_early(shader, whole) && !is_builtin && has_override()).then_some(whole)
}

fn number(value: Value) -> f64 {
    if let Value::Float(value) = value { value } else { value.integer().unwrap_or(0) as f64 }
}

/// Whether `node` is a constant, and `is_harmless` accepts each of its components.
fn is_always(shader: &Shader, node: NodeId, is_harmless: impl Fn(f64) -> bool) -> bool {
    shader.constant(node).is_some_and(|values| values.iter().all(|&it| is_harmless(number(it))))
}

#[inline]
fn is_risky_operator(shader: &Shader, op: BinaryOp, [left, right]: [NodeId; 2]) -> bool {
    use BinaryOp::*;
    match op {
        // A pass has left these unfolded. Literals have no type yet, and so would not wrap around.
        Add | Subtract | Multiply => is_known(shader, left) && is_known(shader, right),
        Divide | Remainder | ShiftLeft | ShiftRight => is_risky_by(shader, op, [left, right]),
        _ => false,
    }
}

#[inline(always)]
fn is_known(shader: &Shader, node: NodeId) -> bool {
    shader.constant_id(node).is_some()
}

/// The same for the operators that only some values of `right` suit.
#[inline(never)]
fn is_risky_by(shader: &Shader, op: BinaryOp, [left, right]: [NodeId; 2]) -> bool {
    use BinaryOp::*;
    if !is_early(shader, right) {
        return false;
    }
    let ty = shader.ty(left);
    let width = f64::from(ty.scalar().map_or(32, Scalar::bits));
    match op {
        Divide | Remainder if ty.is_integer() => {
            !is_always(shader, right, |it| it > 0.0)
                && (!is_always(shader, right, |it| it != 0.0) || is_early(shader, left))
        }
        Divide => !is_always(shader, right, |it| it.abs() >= 1.0) && is_early(shader, left),
        ShiftLeft | ShiftRight => {
            !is_always(shader, right, |it| (0.0..width).contains(&it))
                || op == ShiftLeft && is_early(shader, left)
        }
        _ => is_known(shader, left) && is_known(shader, right),
    }
}

#[inline(never)]
fn is_risky_index(shader: &Shader, base: NodeId, index: NodeId) -> bool {
    if !is_early(shader, index) {
        return false;
    }
    let length = match shader.types.element(shader.ty(base)) {
        Some((_, Length::Fixed(length))) => length.into(),
        Some((_, Length::Specialized(..))) => 1.0,
        _ => f64::INFINITY,
    };
    !is_always(shader, index, |it| (0.0..length).contains(&it))
}

#[inline(never)]
fn risky_argument(shader: &Shader, function: Builtin, arguments: &[NodeId]) -> Option<NodeId> {
    let are_related = |one: NodeId, other: NodeId, is_harmless: fn(f64, f64) -> bool| {
        let (Some(one), Some(other)) = (shader.constant(one), shader.constant(other)) else {
            return false;
        };
        one.iter().zip(other).all(|(&a, &b)| is_harmless(number(a), number(b)))
    };
    let bounded = |one: NodeId, other: NodeId, is_harmless: fn(f64, f64) -> bool| {
        let is_risky = is_early(shader, one)
            && is_early(shader, other)
            && !are_related(one, other, is_harmless);
        is_risky.then_some(one)
    };
    let bound = match (function, arguments) {
        (Builtin::Clamp, &[_, low, high]) => bounded(low, high, |low, high| low <= high),
        (Builtin::Smoothstep, &[low, high, _]) => bounded(low, high, |low, high| low < high),
        (Builtin::BitfieldExtract | Builtin::BitfieldInsert, &[.., offset, bits]) => {
            bounded(offset, bits, |offset, bits| offset.min(bits) >= 0.0 && offset + bits <= 32.0)
        }
        (Builtin::Ldexp, &[_, exponent]) => bounded(exponent, exponent, |it, _| it <= 16.0),
        (function, &[_, invocation]) if SHUFFLES.contains(&function) => {
            bounded(invocation, invocation, |it, _| it < 128.0)
        }
        _ => None,
    };
    let cannot_fail = matches!(function, Builtin::Min | Builtin::Max | Builtin::Abs);
    let is_evaluated =
        || function.is_constant() && arguments.iter().all(|&argument| is_early(shader, argument));
    bound.or_else(|| (!cannot_fail && is_evaluated()).then_some(arguments[0]))
}
