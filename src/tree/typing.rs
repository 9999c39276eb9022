//! What each operation accepts and returns. The parser, the builders and the verifier all ask here.
//!
//! These are the rules of all GLSL together, after implicit conversions. What a dialect lacks is
//! the front end's job.

use super::{
    BinaryOp, FunctionId, Holds, Image, ImageKind, LoopKind, NodeId, Op, Precision, PrecisionRule,
    Scalar, Shader, Template, Type, TypeKind, Types, UnaryOp,
};
use crate::diagnostic::{Diagnostic, Result, Span};

/// The type of `op operand`.
#[inline]
pub(crate) fn unary(op: UnaryOp, operand: Type) -> Option<Type> {
    let accepted = match op {
        UnaryOp::Not => operand == Type::BOOL,
        UnaryOp::Nonuniform => operand != Type::VOID,
        _ if operand.is_cooperative_matrix() => op == UnaryOp::Negate && has_operators(operand),
        UnaryOp::BitNot => operand.stand_in().is_integer(),
        _ => has_operators(operand),
    };
    accepted.then_some(operand)
}

/// Whether `ty` has arithmetic operators.
#[inline]
fn has_operators(ty: Type) -> bool {
    ty.component().is_some_and(|scalar| scalar != Scalar::Bool && !scalar.is_storage_float())
}

/// The type of `left op right`.
#[inline]
pub(crate) fn binary(types: &Types, op: BinaryOp, left: Type, right: Type) -> Option<Type> {
    if op.is_equality() {
        let is_comparable = left == right
            && is_plain_data(types, left)
            && !left.is_reference()
            && !types.holds(left).intersects(Holds::ABSTRACT | Holds::STORAGE_FLOAT);
        return is_comparable.then_some(Type::BOOL);
    }
    let (Some(scalar), Some(other)) = (left.scalar(), right.scalar()) else {
        return rare_binary(types, op, left, right);
    };
    if op.is_shift() {
        let fits = scalar.is_integer()
            && other.is_integer()
            && (right.is_scalar() || right.rows() == left.rows());
        return fits.then_some(left);
    }
    if matches!(op, BinaryOp::And | BinaryOp::Xor | BinaryOp::Or) {
        return (left == Type::BOOL && right == Type::BOOL).then_some(Type::BOOL);
    }
    if scalar != other || !has_operators(left) || op.is_integer_only() && !scalar.is_integer() {
        None
    } else if op.is_ordering() {
        (left.is_scalar() && right.is_scalar()).then_some(Type::BOOL)
    } else if left.is_scalar() {
        Some(right)
    } else if right.is_scalar() {
        Some(left)
    } else if op == BinaryOp::Multiply && left.is_matrix() {
        (left.columns() == right.rows()).then(|| Type::matrix(scalar, right.columns(), left.rows()))
    } else if op == BinaryOp::Multiply && right.is_matrix() {
        (left.rows() == right.rows()).then(|| Type::vector(scalar, right.columns()))
    } else {
        (left == right).then_some(left)
    }
}

/// [`binary`], where an operand is a buffer reference, a cooperative matrix or a long vector.
#[cold]
fn rare_binary(types: &Types, op: BinaryOp, left: Type, right: Type) -> Option<Type> {
    use BinaryOp::{Add, Divide, Multiply, Subtract};
    if left.is_reference() || right.is_reference() {
        return match op {
            Add | Subtract if is_integer_scalar(right) => Some(left),
            Add if is_integer_scalar(left) => Some(right),
            Subtract if left == right => Some(Type::of(Scalar::Int64)),
            _ => None,
        };
    }
    let (whole, other) = if left.is_scalar() { (right, left) } else { (left, right) };
    if whole.is_cooperative_matrix() {
        let scales = op == Multiply && other == whole.stand_in();
        let is_elementwise = matches!(op, Add | Subtract | Multiply | Divide) && other == whole;
        return (has_operators(whole) && (scales || is_elementwise)).then_some(whole);
    }
    let has_same_shape = other.component().is_some_and(|it| whole.with_scalar(it) == other);
    if !whole.is_long_vector() || !other.is_scalar() && !has_same_shape {
        return None;
    }
    Some(binary(types, op, left.stand_in(), right.stand_in())?.lengthened_like(whole))
}

/// The type of `target = value` or `target op= value`.
#[inline]
pub(crate) fn assignment(
    types: &Types,
    op: Option<BinaryOp>,
    target: Type,
    value: Type,
) -> Option<Type> {
    let stored = match op {
        Some(op) => binary(types, op, target, value)?,
        None => value,
    };
    (stored == target && is_plain_data(types, target)).then_some(target)
}

/// Whether values of `ty` can be copied and compared.
#[inline]
pub fn is_plain_data(types: &Types, ty: Type) -> bool {
    if ty.is_numeric() {
        return true;
    }
    let kind = types.kind(types.innermost(ty));
    !matches!(kind, TypeKind::Special | TypeKind::Subroutine(_))
        && !types.holds(ty).intersects(Holds::OPAQUE | Holds::UNSIZED | Holds::OBJECT)
}

/// Why `arguments` do not construct `ty`.
pub(crate) fn constructor_fault(
    shader: &Shader,
    ty: Type,
    arguments: &[NodeId],
) -> Option<&'static str> {
    let given = || arguments.iter().map(|&argument| shader.ty(argument));
    let is_address =
        |ty: Type| ty.is_reference() || ty == Type::UVEC2 || ty == Type::of(Scalar::Uint64);
    let is_cast = || arguments.len() == 1 && is_address(ty) && given().all(is_address);
    match shader.types.kind(ty) {
        // Only the empty initialiser list gives this, which stands for zero.
        _ if arguments.is_empty() && !ty.is_numeric() && is_plain_data(&shader.types, ty) => None,
        _ if arguments.is_empty() => Some("there are no arguments"),
        TypeKind::Numeric if given().all(Type::is_numeric) => {
            numeric_constructor_fault(ty, given())
        }
        TypeKind::Numeric | TypeKind::Reference(_) if is_cast() => None,
        TypeKind::Numeric | TypeKind::Template(Template::Vector)
            if given().all(|it| it.is_numeric() || it.is_long_vector()) =>
        {
            shader.types.long_constructor_fault(ty, given())
        }
        TypeKind::Template(Template::CooperativeMatrix) => match *arguments {
            [argument] => shader.types.cooperative_constructor_fault(ty, shader.ty(argument)),
            _ => Some("it takes one scalar or one cooperative matrix"),
        },
        _ if ty == Type::ACCELERATION_STRUCTURE => {
            let fits = given().eq([Type::UVEC2]) || given().eq([Type::of(Scalar::Uint64)]);
            (!fits).then_some("it takes an address, as a `uint64_t` or a `uvec2`")
        }
        TypeKind::Numeric => Some("only scalars, vectors and matrices can supply components"),
        TypeKind::Image(image) if image.kind == ImageKind::Combined => {
            let texture =
                Type::of_image(Image { kind: ImageKind::Texture, shadow: false, ..image });
            let fits =
                given().eq([texture, Type::SAMPLER]) || given().eq([texture, Type::SAMPLER_SHADOW]);
            (!fits).then_some("it takes a texture of the same shape and a sampler")
        }
        _ if !is_plain_data(&shader.types, ty) => Some("this type has no constructor"),
        TypeKind::Array(_, length) if length.get() != Some(arguments.len() as u32) => {
            Some("it takes one argument for each element")
        }
        TypeKind::Array(element, _) => {
            given().any(|it| it != element).then_some("an argument has the wrong type")
        }
        TypeKind::Struct(id) => {
            let fits = given().eq(shader[id].fields.iter().map(|field| field.ty));
            (!fits).then_some("it takes one argument for each field, of that field's type")
        }
        _ => Some("this type has no such constructor"),
    }
}

#[inline]
fn numeric_constructor_fault(
    ty: Type,
    given: impl ExactSizeIterator<Item = Type>,
) -> Option<&'static str> {
    let is_alone = given.len() == 1;
    let mut supplied = 0;
    for argument in given {
        if is_alone && (argument.is_scalar() || argument.is_matrix() && ty.is_matrix()) {
            return None;
        } else if argument.is_matrix() && ty.is_matrix() {
            return Some("a matrix that is made from a matrix takes no other argument");
        } else if supplied >= ty.components() {
            return Some("there are too many arguments");
        }
        supplied += argument.components();
    }
    (supplied < ty.components()).then_some("the arguments supply too few components")
}

/// The type of a node that does `op` with `children`. A constant or constructor has the type that
/// is `stated`.
///
/// # Errors
/// If `op` does not accept these children.
pub(crate) fn result_type(
    shader: &Shader,
    op: Op,
    stated: Option<Type>,
    children: &[NodeId],
) -> Result<Type> {
    let found = if op.is_expression() {
        expression_type(shader, op, stated, children)
    } else {
        is_well_formed_statement(shader, op, children).then_some(Type::VOID)
    };
    found.ok_or_else(|| {
        let what = match (op, stated) {
            (Op::Construct, Some(ty)) => format!("the constructor of `{}`", shader.type_name(ty)),
            _ => format!("`{}`", super::dump::describe(shader, op)),
        };
        let given = shader.type_list(children.iter().map(|&child| shader.ty(child)));
        Diagnostic::error(Span::NONE, format!("{what} does not take ({given})"))
    })
}

fn expression_type(
    shader: &Shader,
    op: Op,
    stated: Option<Type>,
    children: &[NodeId],
) -> Option<Type> {
    let types = &shader.types;
    let ty = |node: NodeId| shader.ty(node);
    let operands = match (op, children) {
        (Op::Sequence, [.., value]) => std::slice::from_ref(value),
        _ => children,
    };
    if !operands.iter().all(|&operand| shader.op(operand).is_expression()) {
        return None;
    }
    let call = |function: FunctionId, arguments: &[NodeId]| {
        let wanted = shader[function].parameters.iter().map(|&parameter| shader[parameter].ty);
        wanted.eq(arguments.iter().copied().map(ty)).then_some(shader[function].result)
    };
    match (op, children) {
        (Op::Constant(_), []) => stated,
        (Op::Symbol(variable), []) => Some(shader[variable].ty),
        (Op::Text(_), []) => Some(Type::TEXT),
        (Op::Unary(op), &[operand]) => unary(op, ty(operand)),
        (Op::Binary(op), &[left, right]) => binary(types, op, ty(left), ty(right)),
        (Op::Assign(op), &[target, value]) => assignment(types, op, ty(target), ty(value)),
        (Op::Ternary, &[condition, then, otherwise]) => {
            (ty(condition) == Type::BOOL && ty(then) == ty(otherwise)).then(|| ty(then))
        }
        (Op::Swizzle(swizzle), &[base]) => {
            let fits =
                ty(base).is_vector() && swizzle.iter().all(|it| u32::from(it) < ty(base).rows());
            fits.then(|| ty(base).resized(swizzle.size()))
        }
        (Op::Index, &[base, index]) if is_integer_scalar(ty(index)) => {
            Some(types.element(ty(base))?.0)
        }
        (Op::Field(field), &[base]) => Some(types.fields(ty(base)).get(field as usize)?.ty),
        (Op::Length, &[base]) => types.element(ty(base)).map(|_| Type::INT),
        (Op::Call(function), arguments) => call(function, arguments),
        (Op::CallSubroutine(prototype), [callee, arguments @ ..])
            if ty(*callee) == Type::subroutine(prototype) =>
        {
            call(prototype, arguments)
        }
        (Op::Callback(_), []) => Some(Type::FUNCTION),
        (Op::Builtin(overload), arguments) => {
            let given = arguments.iter().copied().map(ty);
            let result = overload.result_for(given.clone());
            // The arguments of `createTensorLayoutNV` give its type by their values.
            let result = stated.filter(|&ty| result.stands_for(ty)).unwrap_or(result);
            overload.accepts_generically(given).then_some(result)
        }
        (Op::Construct, arguments) => {
            stated.filter(|&ty| constructor_fault(shader, ty, arguments).is_none())
        }
        (Op::Comma, &[_, .., last]) | (Op::Sequence, &[.., last]) => Some(ty(last)),
        _ => None,
    }
}

/// Whether `ty` can be an index or the selector of a `switch`.
#[inline]
pub(crate) fn is_integer_scalar(ty: Type) -> bool {
    ty.is_scalar() && ty.is_integer()
}

fn is_well_formed_statement(shader: &Shader, op: Op, children: &[NodeId]) -> bool {
    let is_block = |node: NodeId| shader.op(node) == Op::Block;
    let is_expression = |node: NodeId| shader.op(node).is_expression();
    let is_condition = |node: NodeId| shader.ty(node) == Type::BOOL;
    match (op, children) {
        (Op::Empty | Op::Default | Op::Jump(_) | Op::Return | Op::Declaration(_), []) => true,
        (Op::Block, _) => children
            .iter()
            .all(|&it| !matches!(shader.op(it), Op::Empty | Op::Function(_) | Op::Unit)),
        (Op::Declaration(variable), &[value]) => shader.ty(value) == shader[variable].ty,
        (Op::If, [_, _, ..]) => children.chunks(2).all(|arm| match *arm {
            [condition, block] => is_condition(condition) && is_block(block),
            _ => is_block(arm[0]),
        }),
        (Op::Switch, &[selector, block]) => {
            is_integer_scalar(shader.ty(selector)) && is_block(block)
        }
        (Op::Case, &[label]) => shader.integer(label).is_some(),
        (Op::Loop(kind), &[start, condition, step, block]) => {
            is_loop_header(shader, kind, start, condition, step) && is_block(block)
        }
        (Op::Return, &[value]) => is_expression(value),
        (Op::Function(_), &[block]) => is_block(block),
        (Op::Unit, _) => {
            children.iter().all(|&it| matches!(shader.op(it), Op::Declaration(_) | Op::Function(_)))
        }
        _ => false,
    }
}

fn is_loop_header(
    shader: &Shader,
    kind: LoopKind,
    start: NodeId,
    condition: NodeId,
    step: NodeId,
) -> bool {
    let has_condition = shader.ty(condition) == Type::BOOL;
    if kind != LoopKind::For {
        return has_condition && start == NodeId::NONE && step == NodeId::NONE;
    }
    let is_optional_expression = |node| node == NodeId::NONE || shader.op(node).is_expression();
    (is_optional_expression(start) || shader.declared(start).is_some())
        && (has_condition || condition == NodeId::NONE)
        && is_optional_expression(step)
}

/// The precision of a node of type `ty` that does `op` with `children` (ESSL 3.00, 4.5.2).
#[inline(always)]
pub fn precision(shader: &Shader, op: Op, ty: Type, children: &[NodeId]) -> Precision {
    let highest = |nodes: &[NodeId]| {
        nodes.iter().map(|&node| shader.precision(node)).max().unwrap_or_default()
    };
    match op {
        Op::Symbol(variable) => shader[variable].precision,
        Op::Constant(_) => Precision::None,
        _ if !op.is_expression() || !shader.types.innermost(ty).takes_precision() => {
            Precision::None
        }
        Op::Field(field) => shader.types.fields(shader.ty(children[0]))[field as usize].precision,
        Op::Call(function) | Op::CallSubroutine(function) => shader[function].precision,
        Op::Builtin(overload) => match overload.precision() {
            PrecisionRule::Fixed(precision) => precision,
            PrecisionRule::Leading(count) => highest(&children[..children.len().min(count.into())]),
        },
        Op::Length => Precision::High,
        Op::Index | Op::Assign(_) => shader.precision(children[0]),
        Op::Binary(op) if op.is_shift() => shader.precision(children[0]),
        Op::Comma | Op::Sequence => highest(&children[children.len() - 1..]),
        _ => highest(children),
    }
}
