//! Rewrites arrays as values, which ESSL 1.00 can only index and pass. Structs that hold one count
//! too.
//!
//! - `float a[2] = float[](x, y);` becomes `float a[2]; a[0] = x; a[1] = y;`
//! - `a = b` becomes `copy(a, b)`, and `a == b` becomes `equal(a, b)`
//! - a function returns its array through one more parameter, and `?:` becomes an `if`, for any
//!   struct too

use super::goes_down_to_appendix_a;
use crate::diagnostic::Result;
use crate::dialect::Version;
use crate::transforms::normalize::flatten_sequences;
use crate::tree::{
    BinaryOp, Direction, FunctionId, Holds, Kind, Known, Name, Namespace, NodeId, Op, Precision,
    Qualifiers, Shader, Storage, Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{
    Edits, assign, block, counting_loop, declare_local, deep_copy, enclosing_statement, expression,
    find_main, function, int, part, pin_indices, run_at_start_of_main, sequence, split_constant,
    statement, update_tree,
};

/// Lowers them, if the shader goes down to ESSL 1.00.
///
/// # Errors
/// If that takes too much code.
pub fn lower_arrays(shader: &mut Shader, version: Version) -> Result<()> {
    if !goes_down_to_appendix_a(shader, version) {
        return Ok(());
    }
    return_through_parameters(shader)?;
    lower_values(shader)?;
    // Flattening saves operands in temporaries, which may be arrays in their turn.
    if shader.may_contain(Kind::Sequence) {
        flatten_sequences(shader)?;
        lower_values(shader)?;
    }
    Ok(())
}

fn lower_values(shader: &mut Shader) -> Result<()> {
    split_declarations(shader)?;
    // Users come before their operands, so that a constructor inside another is stored straight
    // into its place.
    for node in shader.node_ids().rev() {
        let is_value = is_whole(shader, shader.ty(node));
        let lower = match (shader.op(node), shader.children(node)) {
            (Op::Constant(_) | Op::Construct, _) if is_value => through_temporary,
            (Op::Ternary, _) if is_value || shader.ty(node).is_struct() => choice,
            (Op::Assign(None), _) if is_value => assignment,
            (Op::Binary(_), &[left, _]) if is_whole(shader, shader.ty(left)) => comparison,
            (Op::Comma, _) if is_value => |shader: &mut Shader, comma: Subtree| {
                shader.set_ops([(comma.id(), Op::Sequence)]).map(|()| comma)
            },
            _ => continue,
        };
        if shader.is_attached(node) && !initializes_uniform(shader, node) {
            shader.wrap(node, lower)?;
        }
    }
    Ok(())
}

fn is_whole(shader: &Shader, ty: Type) -> bool {
    shader.types.holds(ty).contains(Holds::ARRAY) && !shader.types.holds(ty).contains(Holds::OPAQUE)
}

/// Such an initialiser cannot become statements.
fn initializes_uniform(shader: &Shader, node: NodeId) -> bool {
    shader.parent(node).is_some_and(
        |it| matches!(shader.op(it), Op::Declaration(id) if shader[id].storage == Storage::Uniform),
    )
}

fn return_through_parameters(shader: &mut Shader) -> Result<()> {
    let mut results = vec![None; shader.function_ids().len()];
    for function in shader.function_ids() {
        let ty = shader[function].result;
        let precision = shader[function].precision;
        if is_whole(shader, ty) {
            let result = shader.add_variable(Variable::internal(
                Name::TEMPORARY,
                ty,
                precision,
                Storage::Parameter(Direction::Out),
            ));
            shader[function].parameters.push(result);
            (shader[function].result, shader[function].precision) = (Type::VOID, Precision::None);
            // With one more parameter it may look like another overload.
            shader[function].namespace = Namespace::Internal;
            results[function.index()] = Some(result);
        }
    }
    for node in shader.find_any(&[Kind::Return.into(), Kind::Call.into()]) {
        let function = if let Op::Call(callee) = shader.op(node) {
            Some(callee)
        } else {
            shader.enclosing_function(node)
        };
        let Some((function, result)) = function.and_then(|it| Some((it, results[it.index()]?)))
        else {
            continue;
        };
        shader.wrap(node, |shader, _| {
            let mut operands = shader.take_children(node);
            let mut statements = Vec::new();
            if shader.op(node) == Op::Return {
                let target = shader.name(result);
                store(shader, target, operands.remove(0), &mut statements)?;
                return statement!(shader, "$statements; return;", statements);
            }
            let value = declare_local(
                shader,
                (shader[result].ty, shader[result].precision),
                None,
                &mut statements,
            )?;
            operands.push(shader.name(value));
            statements.push(shader.build(Op::Call(function), operands)?);
            let value = shader.name(value);
            sequence(shader, statements, value)
        })?;
    }
    Ok(())
}

fn split_declarations(shader: &mut Shader) -> Result<()> {
    let mut edits = Edits::default();
    let mut at_start = Vec::new();
    let has_main = find_main(shader).is_some();
    for node in shader.find_where(Kind::Declaration, |node| {
        shader.children(node).iter().any(|&it| is_whole(shader, shader.ty(it)))
    }) {
        let Op::Declaration(variable) = shader.op(node) else { continue };
        let storage = shader[variable].storage;
        if !(storage == Storage::Global && has_main
            || storage == Storage::Local && enclosing_statement(shader, node) == Some(node))
        {
            continue;
        }
        shader[variable].qualifiers -= Qualifiers::CONST;
        shader[variable].known = Known::Nothing;
        let target = shader.name(variable);
        let value = shader.take_children(node).remove(0);
        let mut stores = Vec::new();
        store(shader, target, value, &mut stores)?;
        if storage == Storage::Global {
            at_start.extend(stores)
        } else {
            edits.insert_after(node, stores)
        }
    }
    update_tree(shader, edits)?;
    run_at_start_of_main(shader, at_start)
}

/// Appends what stores `value` in `target`, which has no side effects and which `value` does not
/// read.
fn store(
    shader: &mut Shader,
    target: Subtree,
    value: Subtree,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    shader.check_growth("storing this array would take too much code")?;
    let ty = shader.ty(value.id());
    let parts = match shader.op(value.id()) {
        _ if !is_whole(shader, ty) => {
            return assign(shader, target, value).map(|it| statements.push(it));
        }
        Op::Construct => shader.take_children(value.id()),
        Op::Constant(_) => {
            let types = Vec::from_iter(
                (0..shader.types.part_count(ty)).map(|at| shader.types.part_type(ty, at)),
            );
            split_constant(shader, value.id(), types)
        }
        _ => return copy(shader, target, value).map(|it| statements.push(it)),
    };
    parts.into_iter().enumerate().try_for_each(|(position, value)| {
        let target = part(shader, target.id(), position)?;
        store(shader, target, value, statements)
    })
}

fn through_temporary(shader: &mut Shader, value: Subtree) -> Result<Subtree> {
    let mut statements = Vec::new();
    let result = declare_local(
        shader,
        (shader.ty(value.id()), shader.precision(value.id())),
        None,
        &mut statements,
    )?;
    let target = shader.name(result);
    let result = shader.name(result);
    store(shader, target, value, &mut statements)?;
    sequence(shader, statements, result)
}

fn choice(shader: &mut Shader, ternary: Subtree) -> Result<Subtree> {
    let node = ternary.id();
    let mut statements = Vec::new();
    let result =
        declare_local(shader, (shader.ty(node), shader.precision(node)), None, &mut statements)?;
    let [condition, then, otherwise] = shader.take_operands(node);
    let mut arm = |value: Subtree| {
        let target = shader.name(result);
        let mut stores = Vec::new();
        store(shader, target, value, &mut stores)?;
        block(shader, stores)
    };
    let parts = [condition, arm(then)?, arm(otherwise)?];
    statements.push(shader.build(Op::If, parts)?);
    let result = shader.name(result);
    sequence(shader, statements, result)
}

fn assignment(shader: &mut Shader, assignment: Subtree) -> Result<Subtree> {
    let [target, value] = shader.take_operands(assignment.id());
    let mut statements = Vec::new();
    pin_indices(shader, target.id(), &mut statements)?;
    let result = deep_copy(shader, target.id());
    statements.push(copy(shader, target, value)?);
    sequence(shader, statements, result)
}

fn comparison(shader: &mut Shader, comparison: Subtree) -> Result<Subtree> {
    let [left, right] = shader.take_operands(comparison.id());
    let is_equal = equal(shader, left, right)?;
    if shader.op(comparison.id()) == Op::Binary(BinaryOp::Equal) {
        Ok(is_equal)
    } else {
        expression!(shader, "!$is_equal", is_equal)
    }
}

fn copy(shader: &mut Shader, target: Subtree, value: Subtree) -> Result<Subtree> {
    let ty = shader.ty(target.id());
    if !is_whole(shader, ty) {
        return assign(shader, target, value);
    }
    let function = function!(shader, "void copy(out $T a, $T b) { return; }", T = ty)?;
    for_each_part(shader, function, copy)?;
    shader.build(Op::Call(function), [target, value])
}

fn equal(shader: &mut Shader, left: Subtree, right: Subtree) -> Result<Subtree> {
    let ty = shader.ty(left.id());
    if !is_whole(shader, ty) {
        return shader.build(Op::Binary(BinaryOp::Equal), [left, right]);
    }
    let function = function!(shader, "bool same($T a, $T b) { return true; }", T = ty)?;
    for_each_part(shader, function, |shader, a, b| {
        statement!(shader, "if (!$same) return false;", same = equal(shader, a, b)?)
    })?;
    shader.build(Op::Call(function), [left, right])
}

/// Makes a function that so far only returns first run `step` on each pair of parts of its two
/// parameters.
fn for_each_part(
    shader: &mut Shader,
    function: FunctionId,
    step: fn(&mut Shader, Subtree, Subtree) -> Result<Subtree>,
) -> Result<()> {
    let Some(body) = shader.body(function).filter(|&body| shader.children(body).len() == 1) else {
        return Ok(());
    };
    let [a, b]: [VariableId; 2] = [0, 1].map(|position| shader[function].parameters[position]);
    let ty = shader[a].ty;
    let [whole_a, whole_b] = [a, b].map(|it| shader.name(it));
    let mut statements = Vec::new();
    for position in 0..shader.types.fields(ty).len() {
        let a = part(shader, whole_a.id(), position)?;
        let b = part(shader, whole_b.id(), position)?;
        statements.push(step(shader, a, b)?);
    }
    if let Some(count) = shader.types.array_length(ty) {
        let count = int(shader, count as i32);
        statements.push(counting_loop(shader, count, |shader, i| {
            let a = expression!(shader, "$a[$i]", a, i)?;
            let b = expression!(shader, "$b[$i]", b, i)?;
            Ok(vec![step(shader, a, b)?])
        })?);
    }
    shader.splice(body, 0..0, statements);
    Ok(())
}
