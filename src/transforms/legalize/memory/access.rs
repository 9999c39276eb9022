//! Loads from places and stores to them, whatever their form.

use super::place::{Form, Index, Place, Root};
use crate::diagnostic::{Diagnostic, Result};
use crate::target::operands::is_repeatable;
use crate::transforms::legalize::{
    make_repeatable, make_target_repeatable, take_update, with_statements,
};
use crate::tree::{Builtin, Direction, NodeId, Op, Requirement, Shader, Subtree, Type};
use crate::tree_util::{
    assign, call_builtin, counting_loop, declare_local, deep_copy, indices, int, part, sequence,
};

/// A longer array is copied in a loop.
const MOST_UNROLLED: u32 = 4;

/// Rewrites the access that starts at `symbol`, whose variable now lies at `root`. Behind a
/// reference, `symbol` is the selection of the first member.
pub(super) fn rewrite(shader: &mut Shader, symbol: NodeId, root: &Place) -> Result<()> {
    let (node, place) = follow(shader, symbol, root);
    let Some(user) = shader.parent(node) else { return Ok(()) };
    let is_first = shader.position(node) == 0;
    match shader.op(user) {
        Op::Length => length(shader, user, &place),
        Op::Builtin(overload)
            if is_first && overload.parameters()[0].requirement == Requirement::Memory =>
        {
            atomic(shader, user, &place)
        }
        _ if place.form.is_plain() => shader.wrap(node, |shader, _| place.path(shader)),
        _ if shader.direction(user, shader.position(node)) != Direction::In => {
            with_statements(shader, user, |shader, _, statements| {
                update(shader, user, symbol, root, statements)
            })
        }
        _ => with_statements(shader, node, |shader, _, statements| {
            if !place.is_one_selection() {
                for index in indices(shader, node) {
                    make_repeatable(shader, index, statements)?;
                }
            }
            let (_, place) = follow(shader, symbol, root);
            load(shader, &place, statements)
        }),
    }
}

/// The selection from `symbol` beyond which nothing needs to change, and its place.
fn follow(shader: &Shader, symbol: NodeId, root: &Place) -> (NodeId, Place) {
    let mut node = match root.root {
        Root::Variable(_) => symbol,
        Root::Referent { member, .. } => shader.children(member)[0],
    };
    let mut place = root.clone();
    while let Some(parent) = shader.parent(node)
        && shader.position(node) == 0
        && !place.form.is_plain()
        && !place.ty.is_scalar()
        && !place.ty.is_reference()
    {
        let index = match (shader.op(parent), shader.children(parent)) {
            (Op::Field(position), _) => Index::Fixed(position),
            (Op::Swizzle(swizzle), _) if swizzle.size() == 1 => Index::Fixed(swizzle.get(0).into()),
            (Op::Index, &[_, index]) => {
                let length = shader.types.length(place.ty).unwrap_or(u32::MAX);
                match shader.integer(index).and_then(|it| u32::try_from(it).ok()) {
                    Some(position) if position < length => Index::Fixed(position),
                    _ if matches!(place.form, Form::Members(_)) => break,
                    _ => Index::Computed(index),
                }
            }
            _ => break,
        };
        place = place.part(shader, index);
        node = parent;
    }
    (node, place)
}

fn length(shader: &mut Shader, node: NodeId, place: &Place) -> Result<()> {
    shader.wrap(node, |shader, _| match (&place.form, shader.types.array_length(place.ty)) {
        (Form::Words(_) | Form::Members(_), Some(length)) => Ok(int(shader, length as i32)),
        (Form::Words(address), None) => address.length(shader, place),
        _ => {
            let array = place.path(shader)?;
            shader.build(Op::Length, [array])
        }
    })
}

/// A word is unsigned, which makes no difference to any atomic function but `min` and `max`.
fn atomic(shader: &mut Shader, call: NodeId, place: &Place) -> Result<()> {
    let [target] = shader.operands(call);
    let (Form::Words(address), false) = (&place.form, place.is_one_selection()) else {
        return shader.wrap(target, |shader, _| place.selection(shader));
    };
    let function = shader.called_builtin(call).unwrap_or(Builtin::AtomicAdd);
    let compares = matches!(function, Builtin::AtomicMin | Builtin::AtomicMax);
    if place.ty != Type::UINT && (place.ty != Type::INT || compares) {
        let message = format!(
            "WGSL has no `{}` for `{}` in a block that shares its binding or has this layout",
            function.name(),
            shader.type_name(place.ty)
        );
        return Err(Diagnostic::error(shader.span(call), message));
    }
    shader.wrap(call, |shader, _| {
        let mut arguments = vec![address.word(shader, place, 0)?];
        for argument in shader.take_children(call).into_iter().skip(1) {
            arguments.push(converted(shader, argument, Type::UINT)?);
        }
        let old = call_builtin(shader, function, arguments)?;
        converted(shader, old, place.ty)
    })
}

pub(super) fn converted(shader: &mut Shader, value: Subtree, ty: Type) -> Result<Subtree> {
    if shader.ty(value.id()) == ty { Ok(value) } else { shader.construct(ty, [value]) }
}

/// Adds the statements for an assignment, `++` or `--`, but for the last, which it returns.
fn update(
    shader: &mut Shader,
    node: NodeId,
    symbol: NodeId,
    root: &Place,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let (_, place) = follow(shader, symbol, root);
    if shader.op(node) != Op::Assign(None) || !place.is_one_selection() {
        make_target_repeatable(shader, node, statements)?;
    }
    let (_, place) = follow(shader, symbol, root);
    let (op, mut value) = take_update(shader, node);
    if let Some(op) = op {
        let old = load(shader, &place, statements)?;
        value = shader.build(Op::Binary(op), [old, value])?;
    }
    store(shader, &place, value, statements)?;
    match statements.pop() {
        Some(last) if shader.op(last.id()).is_expression() => Ok(last),
        last => {
            statements.extend(last);
            Ok(int(shader, 0))
        }
    }
}

fn load(shader: &mut Shader, place: &Place, statements: &mut Vec<Subtree>) -> Result<Subtree> {
    shader.check_growth("copying this out of its layout takes too much code")?;
    let count = shader.types.part_count(place.ty);
    match &place.form {
        _ if place.is_one_selection() => {
            let stored = place.selection(shader)?;
            converted(shader, stored, place.ty)
        }
        Form::Words(address) if place.ty.is_scalar() => address.load(shader, place),
        Form::Rows(row) => {
            let rows = load(shader, &place.transposed(row), statements)?;
            call_builtin(shader, Builtin::Transpose, [rows])
        }
        form if place.ty.is_array()
            && count > MOST_UNROLLED
            && !matches!(form, Form::Members(_)) =>
        {
            let precision = shader.highest_precision(place.ty);
            let copy = declare_local(shader, (place.ty, precision), None, statements)?;
            let whole = shader.name(copy).id();
            for_each_element(shader, place, whole, statements, |shader, from, to, body| {
                let value = load(shader, &from, body)?;
                body.push(assign(shader, to, value)?);
                Ok(())
            })?;
            Ok(shader.name(copy))
        }
        _ => {
            let mut parts = Vec::new();
            for position in 0..count {
                let part = place.clone().part(shader, Index::Fixed(position));
                let mut before = Vec::new();
                let value = load(shader, &part, &mut before)?;
                parts.push(sequence(shader, before, value)?);
            }
            shader.construct(place.ty, parts)
        }
    }
}

fn store(
    shader: &mut Shader,
    place: &Place,
    mut value: Subtree,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    shader.check_growth("copying this into its layout takes too much code")?;
    match &place.form {
        _ if place.is_one_selection() => {
            let target = place.selection(shader)?;
            let value = converted(shader, value, shader.ty(target.id()))?;
            statements.push(assign(shader, target, value)?);
            return Ok(());
        }
        Form::Words(address) if place.ty.is_scalar() => {
            return address.store(shader, place, value, statements);
        }
        Form::Rows(row) => {
            let rows = call_builtin(shader, Builtin::Transpose, [value])?;
            return store(shader, &place.transposed(row), rows, statements);
        }
        _ => {}
    }
    if !is_repeatable(shader, value.id()) {
        let ty = (place.ty, shader.precision(value.id()));
        let copy = declare_local(shader, ty, Some(value), statements)?;
        value = shader.name(copy);
    }
    let count = shader.types.part_count(place.ty);
    if place.ty.is_array() && count > MOST_UNROLLED {
        return for_each_element(
            shader,
            place,
            value.id(),
            statements,
            |shader, to, from, body| store(shader, &to, from, body),
        );
    }
    for position in 0..count {
        let from = part(shader, value.id(), position as usize)?;
        let to = place.clone().part(shader, Index::Fixed(position));
        store(shader, &to, from, statements)?;
    }
    Ok(())
}

/// Adds a loop whose body `build` makes, from an element of `place` and that of `array`.
fn for_each_element(
    shader: &mut Shader,
    place: &Place,
    array: NodeId,
    statements: &mut Vec<Subtree>,
    build: impl FnOnce(&mut Shader, Place, Subtree, &mut Vec<Subtree>) -> Result<()>,
) -> Result<()> {
    let count = int(shader, shader.types.part_count(place.ty) as i32);
    statements.push(counting_loop(shader, count, |shader, counter| {
        let index = shader.name(counter);
        let stored = place.clone().part(shader, Index::Computed(index.id()));
        let operands = [deep_copy(shader, array), shader.name(counter)];
        let plain = shader.build(Op::Index, operands)?;
        let mut body = Vec::new();
        build(shader, stored, plain, &mut body)?;
        Ok(body)
    })?);
    Ok(())
}
