//! Makes each store of a vector of three to a buffer a plain assignment of its own.
//!
//! In MSL such a vector has the size of one of four, and a store may overwrite the fourth word,
//! which the host or another block may use. The writer spares it, one vector at a time.
//!
//! With a `mat2x3 m` in a buffer, `m = n;` becomes `m[0] = n[0]; m[1] = n[1];`, and `m[0] *= 2.0`
//! becomes `m[0] = m[0] * 2.0`.

use hashbrown::HashMap;

use super::{STEPS, find_rare, make_repeatable, make_target_repeatable};
use super::{spell_out_update, with_statements};
use crate::diagnostic::Result;
use crate::target::operands::{has_references, is_in_buffer, is_padded_vector};
use crate::tree::{Key, Kind, LayoutKey, NodeId, Op, Shader, Storage, Subtree, Type, Types};
use crate::tree_util::{assign, counting_loop, deep_copy, globals_of, int, part};

/// Rewrites the stores, of a shader whose blocks have their stored types.
///
/// # Errors
/// If that takes too much code.
pub fn split_padded_stores(shader: &mut Shader) -> Result<()> {
    if globals_of(shader, Storage::Buffer).next().is_none() && !has_references(shader) {
        return Ok(());
    }
    let mut known = HashMap::new();
    let keys = STEPS.map(Key::from).into_iter().chain([Kind::Assign.into()]);
    let target_of = |shader: &Shader, store: NodeId| shader.children(store).first().copied();
    let is_to_buffer = |store| {
        !shader.ty(store).is_scalar()
            && shader.is_attached(store)
            && target_of(shader, store).is_some_and(|target| is_in_buffer(shader, target))
    };
    for store in find_rare(shader, keys, is_to_buffer) {
        let [target] = shader.operands(store);
        let is_padded = match shader.ty(target).is_vector() {
            true => is_padded_vector(shader, target),
            false => has_padding(&shader.types, shader.ty(target), &mut known),
        };
        if !is_padded {
            continue;
        }
        let store = match shader.op(store) {
            Op::Assign(None) => store,
            _ => spell_out_update(shader, store)?,
        };
        if !shader.ty(store).is_vector() {
            with_statements(shader, store, |shader, _, statements| {
                make_target_repeatable(shader, store, statements)?;
                make_repeatable(shader, shader.children(store)[1], statements)?;
                store_parts(shader, shader.operands(store), &mut known, statements)?;
                Ok(int(shader, 0))
            })?;
        }
    }
    Ok(())
}

/// Whether a `ty` holds a vector of three that is not packed.
fn has_padding(types: &Types, ty: Type, known: &mut HashMap<Type, bool>) -> bool {
    let ty = types.innermost(ty);
    if !ty.is_struct() {
        return ty.is_numeric() && ty.rows() == 3;
    } else if let Some(&answer) = known.get(&ty) {
        return answer;
    }
    let mut unpacked = types.fields(ty).iter().filter(|it| !it.layout.has(LayoutKey::Packed));
    let answer = unpacked.any(|member| has_padding(types, member.ty, known));
    known.insert(ty, answer);
    answer
}

fn store_parts(
    shader: &mut Shader,
    [target, value]: [NodeId; 2],
    known: &mut HashMap<Type, bool>,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    shader.check_growth("copying this into a buffer takes too much code")?;
    let ty = shader.ty(target);
    let count = shader.types.part_count(ty);
    if ty.is_vector() || !has_padding(&shader.types, ty, known) {
        let [target, value] = [target, value].map(|it| deep_copy(shader, it));
        statements.push(assign(shader, target, value)?);
    } else if ty.is_array() {
        let count = int(shader, count as i32);
        statements.push(counting_loop(shader, count, |shader, counter| {
            let mut element = |array| {
                let operands = [deep_copy(shader, array), shader.name(counter)];
                shader.build(Op::Index, operands).map(|it| it.id())
            };
            let elements = [element(target)?, element(value)?];
            let mut body = Vec::new();
            store_parts(shader, elements, known, &mut body)?;
            Ok(body)
        })?);
    } else {
        for position in 0..count as usize {
            let parts = [part(shader, target, position)?.id(), part(shader, value, position)?.id()];
            store_parts(shader, parts, known, statements)?;
        }
    }
    Ok(())
}
