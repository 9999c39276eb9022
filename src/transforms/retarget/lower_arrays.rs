//! Rewrites the uses of whole arrays, since ESSL 1.00 can only index an array or pass it to a
//! function. The same goes for a struct that holds an array.
//!
//! - `float a[2] = float[](x, y);` becomes `float a[2]; a[0] = x; a[1] = y;`
//! - `a = b` becomes `copy(a, b)`, and `a == b` becomes `equal(a, b)`
//! - a function returns its array through one more parameter
//! - `?:` becomes an `if`, for any struct too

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
        let ty = shader.ty(node);
        let is_array = is_array_value(shader, ty);
        let lower = match (shader.op(node), shader.children(node)) {
            (Op::Constant(_) | Op::Construct, _) if is_array => lower_constructor,
            (Op::Ternary, _) if is_array || ty.is_struct() => lower_ternary,
            (Op::Assign(None), _) if is_array => lower_assignment,
            (Op::Binary(_), &[left, _]) if is_array_value(shader, shader.ty(left)) => {
                lower_comparison
            }
            (Op::Comma, _) if is_array => lower_comma,
            _ => continue,
        };
        if shader.is_attached(node) && !initializes_uniform(shader, node) {
            shader.wrap(node, lower)?;
        }
    }
    Ok(())
}

/// Whether `ty` is or holds an array, and can be copied.
fn is_array_value(shader: &Shader, ty: Type) -> bool {
    let holds = shader.types.holds(ty);
    holds.contains(Holds::ARRAY) && !holds.contains(Holds::OPAQUE)
}

/// A uniform's initialiser cannot become statements.
fn initializes_uniform(shader: &Shader, node: NodeId) -> bool {
    let Some(parent) = shader.parent(node) else { return false };
    matches!(shader.op(parent), Op::Declaration(id) if shader[id].storage == Storage::Uniform)
}

fn return_through_parameters(shader: &mut Shader) -> Result<()> {
    // For each function, its new parameter.
    let mut results = vec![None; shader.function_ids().len()];
    for function in shader.function_ids() {
        if is_array_value(shader, shader[function].result) {
            results[function.index()] = Some(add_result_parameter(shader, function));
        }
    }
    for node in shader.find_any(&[Kind::Return.into(), Kind::Call.into()]) {
        if let Op::Call(callee) = shader.op(node) {
            if let Some(result) = results[callee.index()] {
                shader.wrap(node, |shader, _| lower_call(shader, node, callee, result))?;
            }
        } else if let Some(function) = shader.enclosing_function(node)
            && let Some(result) = results[function.index()]
        {
            shader.wrap(node, |shader, _| lower_return(shader, node, result))?;
        }
    }
    Ok(())
}

fn add_result_parameter(shader: &mut Shader, id: FunctionId) -> VariableId {
    let ty = shader[id].result;
    let precision = shader[id].precision;
    let storage = Storage::Parameter(Direction::Out);
    let result = shader.add_variable(Variable::internal(Name::TEMPORARY, ty, precision, storage));
    let function = &mut shader[id];
    function.parameters.push(result);
    function.result = Type::VOID;
    function.precision = Precision::None;
    // With one more parameter it may look like another overload, so it needs a name of its own.
    function.namespace = Namespace::Internal;
    result
}

fn lower_return(shader: &mut Shader, node: NodeId, result: VariableId) -> Result<Subtree> {
    let [value] = shader.take_operands(node);
    let target = shader.name(result);
    let mut stores = Vec::new();
    store(shader, target, value, &mut stores)?;
    statement!(shader, "$stores; return;", stores)
}

fn lower_call(
    shader: &mut Shader,
    call: NodeId,
    callee: FunctionId,
    result: VariableId,
) -> Result<Subtree> {
    let mut arguments = shader.take_children(call);
    let mut statements = Vec::new();
    let like_result = (shader[result].ty, shader[result].precision);
    let temporary = declare_local(shader, like_result, None, &mut statements)?;
    arguments.push(shader.name(temporary));
    statements.push(shader.build(Op::Call(callee), arguments)?);
    let value = shader.name(temporary);
    sequence(shader, statements, value)
}

/// Turns the initialisers of arrays into stores.
fn split_declarations(shader: &mut Shader) -> Result<()> {
    let mut edits = Edits::default();
    let mut at_start = Vec::new();
    let has_main = find_main(shader).is_some();
    for node in shader.find(Kind::Declaration) {
        let Op::Declaration(variable) = shader.op(node) else { continue };
        let &[initializer] = shader.children(node) else { continue };
        if !is_array_value(shader, shader.ty(initializer)) {
            continue;
        }
        let storage = shader[variable].storage;
        if storage == Storage::Global && has_main {
            at_start.append(&mut initializer_to_stores(shader, node, variable)?);
        } else if storage == Storage::Local && enclosing_statement(shader, node) == Some(node) {
            edits.insert_after(node, initializer_to_stores(shader, node, variable)?);
        }
    }
    update_tree(shader, edits)?;
    run_at_start_of_main(shader, at_start)
}

fn initializer_to_stores(
    shader: &mut Shader,
    declaration: NodeId,
    variable: VariableId,
) -> Result<Vec<Subtree>> {
    shader[variable].qualifiers -= Qualifiers::CONST;
    shader[variable].known = Known::Nothing;
    let target = shader.name(variable);
    let value = shader.take_children(declaration).remove(0);
    let mut stores = Vec::new();
    store(shader, target, value, &mut stores)?;
    Ok(stores)
}

/// Appends the statements that store `value` in `target`. `target` has no side effects, and `value`
/// does not read it.
fn store(
    shader: &mut Shader,
    target: Subtree,
    value: Subtree,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    shader.check_growth("storing this array would take too much code")?;
    let ty = shader.ty(value.id());
    let is_array = is_array_value(shader, ty);
    let parts = match shader.op(value.id()) {
        Op::Construct if is_array => shader.take_children(value.id()),
        Op::Constant(_) if is_array => {
            let mut types = Vec::new();
            for position in 0..shader.types.part_count(ty) {
                types.push(shader.types.part_type(ty, position));
            }
            split_constant(shader, value.id(), types)
        }
        _ => {
            statements.push(copy(shader, target, value)?);
            return Ok(());
        }
    };
    for (position, value) in parts.into_iter().enumerate() {
        let target = part(shader, target.id(), position)?;
        store(shader, target, value, statements)?;
    }
    Ok(())
}

/// Declares a local that can hold the value of `node`.
fn declare_like(
    shader: &mut Shader,
    node: NodeId,
    statements: &mut Vec<Subtree>,
) -> Result<VariableId> {
    declare_local(shader, (shader.ty(node), shader.precision(node)), None, statements)
}

fn lower_constructor(shader: &mut Shader, value: Subtree) -> Result<Subtree> {
    let mut statements = Vec::new();
    let temporary = declare_like(shader, value.id(), &mut statements)?;
    let target = shader.name(temporary);
    let result = shader.name(temporary);
    store(shader, target, value, &mut statements)?;
    sequence(shader, statements, result)
}

fn lower_comma(shader: &mut Shader, comma: Subtree) -> Result<Subtree> {
    shader.set_ops([(comma.id(), Op::Sequence)])?;
    Ok(comma)
}

fn lower_ternary(shader: &mut Shader, ternary: Subtree) -> Result<Subtree> {
    let node = ternary.id();
    let mut statements = Vec::new();
    let result = declare_like(shader, node, &mut statements)?;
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

fn lower_assignment(shader: &mut Shader, assignment: Subtree) -> Result<Subtree> {
    let [target, value] = shader.take_operands(assignment.id());
    let mut statements = Vec::new();
    pin_indices(shader, target.id(), &mut statements)?;
    let result = deep_copy(shader, target.id());
    statements.push(copy(shader, target, value)?);
    sequence(shader, statements, result)
}

fn lower_comparison(shader: &mut Shader, comparison: Subtree) -> Result<Subtree> {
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
    if !is_array_value(shader, ty) {
        return assign(shader, target, value);
    }
    let function = function!(shader, "void copy(out $T a, $T b) { return; }", T = ty)?;
    for_each_part(shader, function, copy)?;
    shader.build(Op::Call(function), [target, value])
}

fn equal(shader: &mut Shader, left: Subtree, right: Subtree) -> Result<Subtree> {
    let ty = shader.ty(left.id());
    if !is_array_value(shader, ty) {
        return shader.build(Op::Binary(BinaryOp::Equal), [left, right]);
    }
    let function = function!(shader, "bool same($T a, $T b) { return true; }", T = ty)?;
    for_each_part(shader, function, |shader, a, b| {
        let same = equal(shader, a, b)?;
        statement!(shader, "if (!$same) return false;", same)
    })?;
    shader.build(Op::Call(function), [left, right])
}

/// Fills in the body of `function`: before it returns, it runs `step` on each pair of parts of its
/// two parameters.
fn for_each_part(
    shader: &mut Shader,
    function: FunctionId,
    step: fn(&mut Shader, Subtree, Subtree) -> Result<Subtree>,
) -> Result<()> {
    let Some(body) = shader.body(function) else { return Ok(()) };
    // A function for one type is made once, so it may have been filled in already.
    if shader.children(body).len() != 1 {
        return Ok(());
    }
    let a = shader[function].parameters[0];
    let b = shader[function].parameters[1];
    let ty = shader[a].ty;
    let whole_a = shader.name(a);
    let whole_b = shader.name(b);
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
