//! Gives each function that returns an array an `out` parameter for it.
//!
//! `float[2] f() { return a; }` becomes `void f(out float[2] result) { result = a; return; }`, and
//! `g(f())` becomes `float[2] t; f(t); g(t)`.

use super::{find_rare, with_statements};
use crate::diagnostic::Result;
use crate::tree::{Direction, Kind, Op, Shader, Storage, Type, Variable};
use crate::tree_util::{assign, block, declare_local};

/// Rewrites each such function and its calls.
pub fn return_arrays_by_parameter(shader: &mut Shader) -> Result<()> {
    let functions: Vec<_> =
        shader.definitions().filter(|&(id, _)| shader[id].result.is_array()).collect();
    if functions.is_empty() {
        return Ok(());
    }
    let calls = find_rare(shader, [Kind::Call], |call| {
        shader.ty(call).is_array()
            && matches!(shader.op(call), Op::Call(it) if shader.body(it).is_some())
    });
    for (function, body) in functions {
        let ty = std::mem::replace(&mut shader[function].result, Type::VOID);
        let name = shader.names.intern("result");
        let storage = Storage::Parameter(Direction::Out);
        let result =
            shader.add_variable(Variable::internal(name, ty, shader[function].precision, storage));
        shader[function].parameters.push(result);
        let returns: Vec<_> =
            shader.descendants(body).filter(|&it| shader.op(it) == Op::Return).collect();
        for node in returns {
            shader.wrap(node, |shader, _| {
                let [value] = shader.take_operands(node);
                let target = shader.name(result);
                let statements = [assign(shader, target, value)?, shader.build(Op::Return, [])?];
                block(shader, statements)
            })?;
        }
    }
    for call in calls {
        with_statements(shader, call, |shader, _, statements| {
            let ty = (shader.ty(call), shader.precision(call));
            let result = declare_local(shader, ty, None, statements)?;
            let mut arguments = shader.take_children(call);
            arguments.push(shader.name(result));
            statements.push(shader.build(shader.op(call), arguments)?);
            Ok(shader.name(result))
        })?;
    }
    Ok(())
}
