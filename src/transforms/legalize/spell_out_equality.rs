//! Defines `==` and `!=` of matrices, arrays and structs, which other languages lack.
//!
//! `a != b` becomes `!cf_equal(a, b)`.

use hashbrown::HashMap;

use super::find_rare;
use crate::diagnostic::Result;
use crate::tree::{
    BinaryOp, Direction, Function, FunctionId, Op, Precision, Shader, Storage, Subtree, Type,
    UnaryOp, Variable, VariableId,
};
use crate::tree_util::{
    block, boolean, counting_loop, define_function, field, index, int, statement,
};

/// The function for each type.
type Functions = HashMap<Type, FunctionId>;

/// Rewrites each such comparison.
pub fn spell_out_equality(shader: &mut Shader) -> Result<()> {
    let comparisons = find_rare(shader, [BinaryOp::Equal, BinaryOp::NotEqual], |node| {
        shader.children(node).first().is_some_and(|&left| has_parts(shader.ty(left)))
    });
    let mut functions = Functions::new();
    for node in comparisons {
        shader.wrap(node, |shader, _| {
            let operands = shader.take_operands(node);
            let equal = equal(shader, operands, &mut functions)?;
            match shader.op(node) {
                Op::Binary(BinaryOp::Equal) => Ok(equal),
                _ => shader.build(Op::Unary(UnaryOp::Not), [equal]),
            }
        })?;
    }
    Ok(())
}

fn has_parts(ty: Type) -> bool {
    ty.is_matrix() || ty.is_array() || ty.is_struct()
}

fn equal(shader: &mut Shader, operands: [Subtree; 2], known: &mut Functions) -> Result<Subtree> {
    let ty = shader.ty(operands[0].id());
    if !has_parts(ty) {
        return shader.build(Op::Binary(BinaryOp::Equal), operands);
    }
    let function = match known.get(&ty) {
        Some(&function) => function,
        None => define(shader, ty, known)?,
    };
    known.insert(ty, function);
    shader.build(Op::Call(function), operands)
}

fn define(shader: &mut Shader, ty: Type, known: &mut Functions) -> Result<FunctionId> {
    let parameters = ["a", "b"].map(|name| {
        let name = shader.names.intern(name);
        let storage = Storage::Parameter(Direction::In);
        shader.add_variable(Variable::internal(name, ty, shader.highest_precision(ty), storage))
    });
    let mut compare =
        |shader: &mut Shader, select: &dyn Fn(&mut Shader, Subtree) -> Result<Subtree>| {
            let [a, b]: [VariableId; 2] = parameters;
            let [a, b] = [shader.name(a), shader.name(b)];
            let parts = [select(shader, a)?, select(shader, b)?];
            let equal = equal(shader, parts, known)?;
            let no = boolean(shader, false);
            let leave = shader.build(Op::Return, [no])?;
            statement!(shader, "if (!$equal) { $leave; }", equal, leave)
        };
    let count = shader.types.part_count(ty);
    let mut statements = Vec::new();
    if ty.is_array() {
        let count = int(shader, count as i32);
        statements.push(counting_loop(shader, count, |shader, position| {
            Ok(vec![compare(shader, &|shader, array| {
                let position = shader.name(position);
                shader.build(Op::Index, [array, position])
            })?])
        })?);
    } else {
        for position in 0..count {
            statements.push(compare(shader, &|shader, whole| match ty.is_struct() {
                true => field(shader, whole, position as usize),
                false => index(shader, whole, position),
            })?);
        }
    }
    let yes = boolean(shader, true);
    statements.push(shader.build(Op::Return, [yes])?);
    let body = block(shader, statements)?;
    let name = shader.names.intern("equal");
    let function = Function::internal(name, Type::BOOL, Precision::None, parameters.to_vec());
    define_function(shader, function, body)
}
